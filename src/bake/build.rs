//! The steps of a build, in order.

use std::collections::{HashMap, HashSet};
use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex};

use rayon::prelude::*;

use super::context::Context;
use super::draw::device::Device;
use super::draw::pipeline;
use super::publish::{Index, Memory, OpenTarget, TargetBuild};
use super::report::{InputState, Report, TargetReport};
use super::survey::Survey;
use crate::cache::{self, Commit, Outputs, Record, RecordEntry, TargetFolder};
use crate::diagnostic::Result;
use crate::files::{Digest, RECORD_NAME};
use crate::manifest::{Manifest, WrittenTarget};
use crate::plan::Selection;

/// What a watcher remembers of each target between builds, by the target's name.
pub type Memories = HashMap<String, Arc<Mutex<Memory>>>;

/// The folder of each of a plan's targets, in order.
pub type Folders<'a> = Vec<Result<TargetFolder<'a>>>;

/// A target and the index of one of its inputs.
type Needed<'b, 'a> = (&'b TargetBuild<'a>, usize);

/// Brings the surveyed targets up to date. Returns the cache entries that their records name.
pub fn build<'a>(
    context: &'a Context<'a>,
    outputs: &'a Outputs<'a>,
    (survey, folders): (Survey<'a>, Folders<'a>),
    device: &mut Device,
    memories: Option<&mut Memories>,
    report: &mut Report,
) -> HashSet<Digest> {
    let indexed = survey.index;
    let abandoned = survey
        .all_targets
        .map(|names| cache::abandoned(outputs, names, indexed.is_some()))
        .unwrap_or_default();
    let builds = open_targets(context, outputs, (survey, folders), memories, report);
    let needed = builds
        .par_iter()
        .flat_map_iter(|build| build.start().into_iter().map(move |index| (build, index)));

    // Every look-up comes before any bake, so that the counts do not depend on timing.
    let mut missing = take_cached(needed.collect());
    if context.shared.is_some() && !context.force {
        context.download(
            missing
                .iter()
                .flat_map(|needed| {
                    wanted(needed).map(|entry| needed.0.open.tasks[needed.1].result_keys(entry))
                })
                .flatten(),
        );
        missing = take_cached(missing);
        // The shared cache may lack the finished files and still have the drawings that they are made from.
        let per_input = missing
            .iter()
            .filter(|(build, index)| build.open.tasks[*index].has_own_files());
        context.download(
            per_input
                .filter_map(wanted)
                .flat_map(|entry| &*entry.drawings)
                .copied()
                .filter(|&key| !context.store.has(key)),
        );
        context.warn_about_shared_cache();
    }
    let tasks: Vec<_> = missing
        .iter()
        .map(|(build, index)| &build.open.tasks[*index])
        .collect();
    pipeline::bake(context, device, &tasks, &|position, baked| {
        let (build, index) = missing[position];
        build.take_baked(index, baked);
    });

    let (mut in_use, mut listings) = (HashSet::new(), HashMap::new());
    for finished in builds.into_iter().map(TargetBuild::into_finished) {
        report.guarded.push((
            format!("{}/{RECORD_NAME}", finished.report.folder),
            finished.commit.record,
        ));
        count(finished.commit, report)
            .into_iter()
            .for_each(|warning| context.warn(warning));
        report.errors.extend(finished.over_budget);
        listings.insert(
            finished.report.name.clone(),
            finished.record.listings().cloned().collect(),
        );
        report.add(finished.report);
        in_use.extend(finished.record.cache_keys());
        rayon::spawn(move || drop(finished.record));
    }
    if let Some(indexed) = indexed {
        let index = Index::new(context, outputs, indexed, listings);
        let written = index.and_then(|index| write_index(context, &index, report));
        report.errors.extend(written.err());
    }
    for folder in abandoned.ours {
        // Keep the old folder of a target that failed: after `output` changes, it holds that target's last good outputs.
        if !report
            .failures()
            .any(|(target, ..)| target.name == folder.target())
        {
            count(folder.commit(&Record::default()), report)
                .into_iter()
                .for_each(|warning| context.warn(warning));
        }
    }
    abandoned
        .unclaimed
        .iter()
        .for_each(|folder| context.warn(unclaimed(folder)));
    report.guarded.extend(outputs.obstacles());
    report.has_io_error |= outputs.has_io_error.load(Ordering::Relaxed);
    in_use
}

fn write_index(context: &Context, index: &Index, report: &mut Report) -> Result<()> {
    let commit = index.write()?;
    report.index = index.outputs();
    report
        .guarded
        .push((index.folder.path_of(RECORD_NAME), commit.record));
    let files = report
        .index
        .iter()
        .map(|(path, digest)| (path.clone(), Some(*digest)));
    report.guarded.extend(files);
    count(commit, report)
        .into_iter()
        .for_each(|warning| context.warn(warning));
    Ok(())
}

fn wanted<'b>(&(build, index): &Needed<'b, '_>) -> Option<&'b RecordEntry> {
    build.open.tasks[index].wanted.as_deref().ok()
}

/// Returns the inputs that the local cache lacks.
fn take_cached<'b, 'a>(inputs: Vec<Needed<'b, 'a>>) -> Vec<Needed<'b, 'a>> {
    inputs
        .into_par_iter()
        .filter(|(build, index)| !build.take_cached(*index))
        .collect()
}

/// Reads the record of each selected target. If the build `may_bake`, it also starts to analyse the shaders of a target that
/// has never been baked. Otherwise every worker would wait for that at its first input.
pub fn open_folders<'a>(
    outputs: &'a Outputs<'a>,
    manifest: &Manifest,
    selection: Selection,
    may_bake: bool,
) -> Folders<'a> {
    let open = |target: &WrittenTarget| {
        let folder = TargetFolder::open(outputs, &target.name)?;
        if may_bake && folder.record.inputs.is_empty() {
            let steps = target
                .layers()
                .flat_map(|layer| layer.steps.iter().flatten());
            for step in steps.flat_map(|written| &written.step) {
                let effect = step.effect.clone();
                rayon::spawn(move || _ = effect.analysis());
            }
        }
        Ok(folder)
    };
    let targets = manifest.targets.par_iter();
    targets
        .filter(|target| selection.includes(target))
        .map(open)
        .collect()
}

/// Joins each target to its folder. A target whose folder cannot be used is reported as failed.
pub fn open_targets<'a>(
    context: &'a Context<'a>,
    outputs: &'a Outputs<'a>,
    (survey, folders): (Survey<'a>, Folders<'a>),
    mut memories: Option<&mut Memories>,
    report: &mut Report,
) -> Vec<TargetBuild<'a>> {
    let mut earlier = memories
        .as_deref_mut()
        .map(std::mem::take)
        .unwrap_or_default();
    let mut builds = Vec::new();
    for ((target, tasks), folder) in survey.targets.into_iter().zip(folders) {
        let memory = earlier.remove(&target.name).unwrap_or_default();
        if let Some(memories) = &mut memories {
            memories.insert(target.name.clone(), memory.clone());
        }
        match folder {
            Ok(folder) => builds.push(TargetBuild::new(OpenTarget {
                context,
                target,
                tasks,
                folder,
                memory,
            })),
            Err(error) => report.add(TargetReport::without_outputs(
                outputs.path_of(&target.name),
                target,
                std::iter::repeat(InputState::Failed(error.into())),
            )),
        }
    }
    builds
}

pub fn unclaimed(folder: &TargetFolder) -> String {
    format!(
        "{} belongs to no target, and the manifest that baked it cannot be found; if that was this project before it moved, delete the folder",
        folder.path
    )
}

/// Removes all that the manifest's builds wrote.
pub fn clean<'a>(outputs: &'a Outputs<'a>, manifest: &Manifest, report: &mut Report) {
    let names: Vec<_> = manifest
        .targets
        .iter()
        .map(|target| target.name.clone())
        .collect();
    let abandoned = cache::abandoned(outputs, &names, false);
    report
        .warnings
        .extend(abandoned.unclaimed.iter().map(unclaimed));
    for folder in names
        .iter()
        .map(|name| TargetFolder::open(outputs, name))
        .chain(abandoned.ours.into_iter().map(Ok))
    {
        match folder {
            Ok(folder) => {
                let warnings = count(folder.commit(&Record::default()), report);
                report.warnings.extend(warnings);
            }
            Err(error) => report.errors.push(error),
        }
    }
}

/// Adds a commit to the report, and hands back its warnings.
fn count(commit: Commit, report: &mut Report) -> Vec<String> {
    report.written += commit.written;
    report.removed += commit.removed;
    report.errors.extend(commit.errors);
    commit.warnings
}
