//! The steps of a build, in order.

use std::collections::{HashMap, HashSet};

use rayon::prelude::*;

use super::atlas::Warm;
use super::context::Context;
use super::device::Device;
use super::pipeline;
use super::report::{InputState, Report, TargetReport};
use super::survey::Survey;
use super::target::TargetBuild;
use crate::cache::{Commit, Outputs, Record};
use crate::files::{Digest, RECORD_NAME};
use crate::manifest::Manifest;

/// Brings the surveyed targets up to date. Returns the cache entries that their records name.
pub fn build<'a>(
    context: &'a Context<'a>,
    outputs: &'a Outputs<'a>,
    survey: Survey<'a>,
    device: &mut Device,
    mut warm: Option<&mut HashMap<String, Warm>>,
    report: &mut Report,
) -> HashSet<Digest> {
    let all_targets = survey.all_targets;
    let mut earlier = warm.as_deref_mut().map(std::mem::take);
    let builds = open_targets(context, outputs, survey, earlier.as_mut(), report);

    let needed: Vec<_> = builds
        .par_iter()
        .flat_map_iter(|build| build.start().into_iter().map(move |index| (build, index)))
        .collect();
    // Every look-up comes before any bake, so that the counts do not depend on timing.
    let mut missing = settle_from_cache(needed);
    if let Some(shared) = context.shared.filter(|_| !context.force) {
        let keys = missing
            .iter()
            .flat_map(|(build, index)| &build.tasks[*index].wanted);
        shared.download(keys.map(|entry| entry.key), context.store);
        context.warn_about_shared_cache();
        missing = settle_from_cache(missing);
    }
    let tasks: Vec<_> = missing
        .iter()
        .map(|(build, index)| &build.tasks[*index])
        .collect();
    pipeline::bake(context, device, &tasks, &|position, baked| {
        let (build, index) = missing[position];
        build.settle_baked(index, baked);
    });

    let mut in_use = HashSet::new();
    for build in builds {
        let (finished, kept) = build.into_finished();
        if let (Some(warm), Some(kept)) = (warm.as_deref_mut(), kept) {
            warm.insert(finished.report.name.clone(), kept);
        }
        report.guarded.push((
            format!("{}/{RECORD_NAME}", finished.report.folder),
            finished.commit.record,
        ));
        count(finished.commit, report)
            .into_iter()
            .for_each(|warning| context.warn(warning));
        report.add(finished.report);
        in_use.extend(finished.keys);
    }
    if let Some(all_targets) = all_targets {
        remove_abandoned(context, outputs, all_targets, report);
    }
    report.guarded.extend(outputs.obstacles());
    in_use
}

/// Returns the inputs that the local cache lacks.
fn settle_from_cache<'b, 'a>(
    inputs: Vec<(&'b TargetBuild<'a>, usize)>,
) -> Vec<(&'b TargetBuild<'a>, usize)> {
    inputs
        .into_par_iter()
        .filter(|(build, index)| !build.settle_from_cache(*index))
        .collect()
}

/// Reads each target's record. A target whose folder cannot be used is reported as failed.
pub fn open_targets<'a>(
    context: &'a Context<'a>,
    outputs: &'a Outputs<'a>,
    survey: Survey<'a>,
    mut warm: Option<&mut HashMap<String, Warm>>,
    report: &mut Report,
) -> Vec<TargetBuild<'a>> {
    let mut builds = Vec::new();
    for (target, tasks) in survey.targets {
        match outputs.open(&target.name) {
            Ok(folder) => {
                let warm = warm
                    .as_deref_mut()
                    .map(|warm| warm.remove(&target.name).unwrap_or_default());
                builds.push(TargetBuild::new(context, target, tasks, folder, warm));
            }
            Err(error) => {
                let states = std::iter::repeat(InputState::Failed(error));
                report.add(TargetReport::without_outputs(
                    outputs.path_of(&target.name),
                    target,
                    states,
                ));
            }
        }
    }
    builds
}

fn remove_abandoned<'a>(
    context: &Context,
    outputs: &'a Outputs<'a>,
    all_targets: &[String],
    report: &mut Report,
) {
    for folder in outputs.abandoned(all_targets) {
        // After `output` changes, the old folder has the last good outputs of a target that now fails.
        if !report
            .failures()
            .any(|(target, ..)| target.name == folder.target())
        {
            let warnings = count(folder.commit(&Record::default()), report);
            warnings
                .into_iter()
                .for_each(|warning| context.warn(warning));
        }
    }
}

/// Removes all that the manifest's builds wrote.
pub fn clean<'a>(outputs: &'a Outputs<'a>, manifest: &Manifest, report: &mut Report) {
    let names: Vec<_> = manifest
        .targets
        .iter()
        .map(|target| target.name.clone())
        .collect();
    let abandoned = outputs.abandoned(&names).into_iter().map(Ok);
    for folder in names.iter().map(|name| outputs.open(name)).chain(abandoned) {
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
