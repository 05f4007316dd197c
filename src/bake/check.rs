//! Telling what is out of date without baking it.

use std::collections::HashMap;

use rayon::prelude::*;

use super::build::{Folders, open_targets, unclaimed};
use super::context::Context;
use super::publish::{Index, TargetBuild, budget};
use super::report::{InputState, Report, TargetReport};
use super::survey::Survey;
use crate::cache::{self, Outputs, Record};
use crate::files::RECORD_NAME;

pub fn check<'a>(
    context: &'a Context<'a>,
    outputs: &'a Outputs<'a>,
    survey: Survey<'a>,
    folders: Folders<'a>,
    report: &mut Report,
) {
    let (all_targets, indexed) = (survey.all_targets, survey.index);
    let mut listings = HashMap::new();
    for build in open_targets(context, outputs, (survey, folders), None, report) {
        let reasons: Vec<_> = (0..build.open.tasks.len())
            .into_par_iter()
            .map(|index| build.open.staleness(index))
            .collect();
        let name = &build.open.target.name;
        report.outdated.extend(
            outdated(&build, &reasons)
                .into_iter()
                .map(|what| format!("{name}: {what}")),
        );

        let states = build.open.tasks.iter().zip(reasons).map(|(task, reason)| {
            match (&task.wanted, reason) {
                (Err(error), _) => InputState::Failed(error.clone().into()),
                (Ok(_), Some(_)) => InputState::Skipped,
                (Ok(_), None) => InputState::Cached,
            }
        });
        let (target, folder) = (build.open.target, &build.open.folder);
        listings.insert(
            target.name.clone(),
            folder.record.listings().cloned().collect(),
        );
        let sizes = budget::sizes(&folder.record);
        report
            .errors
            .extend(budget::check(target, &sizes, &folder.record));
        report.add(TargetReport {
            sizes,
            ..TargetReport::without_outputs(folder.path.clone(), target, states)
        });
    }
    match indexed.map(|indexed| Index::new(context, outputs, indexed, listings)) {
        Some(Ok(index)) => report.outdated.extend(index.staleness()),
        Some(Err(error)) => report.errors.push(error),
        None => {}
    }
    let abandoned = all_targets
        .map(|names| cache::abandoned(outputs, names, indexed.is_some()))
        .unwrap_or_default();
    for folder in &abandoned.unclaimed {
        // If none of the record's inputs exists here, the folder is probably another project's, so only warn.
        match folder
            .record
            .input_paths()
            .any(|path| context.files.root().join(path).exists())
        {
            true => report.outdated.push(unclaimed(folder)),
            false => context.warn(unclaimed(folder)),
        }
    }
    for folder in abandoned.ours {
        if !folder.holds(&Record::default()) || !folder.leftovers(&Record::default()).is_empty() {
            report.outdated.push(match folder.record.is_of_index() {
                true => format!("the index in {} is no longer asked for", folder.path),
                false => format!("{} belongs to no target any more", folder.path),
            });
        }
    }
}

/// All that a build would change in one target, given why each input is stale.
fn outdated(build: &TargetBuild, reasons: &[Option<String>]) -> Vec<String> {
    let inputs = build.open.target.inputs.iter().zip(reasons);
    let stale =
        inputs.filter_map(|(input, reason)| Some(format!("{}: {}", input.name, reason.as_ref()?)));
    let mut found: Vec<_> = stale.collect();

    let record = build.unchanged_record();
    let removed = build
        .open
        .folder
        .record
        .inputs
        .keys()
        .filter(|name| !record.inputs.contains_key(*name));
    found.extend(removed.map(|name| format!("{name} is no longer an input")));
    if found.is_empty() {
        found.extend(build.staleness());
    }
    found.extend(
        build
            .open
            .folder
            .leftovers(&record)
            .into_iter()
            .map(|path| format!("{path} is no longer an output")),
    );
    if found.is_empty() && !build.open.folder.holds(&record) {
        found.push(format!(
            "{} must be written again",
            build.open.folder.path_of(RECORD_NAME)
        ));
    }
    found
}
