//! Telling what is out of date without baking it.

use rayon::prelude::*;

use super::build::open_targets;
use super::context::Context;
use super::report::{InputState, Report, TargetReport};
use super::survey::Survey;
use super::target::TargetBuild;
use crate::cache::{Outputs, Record};
use crate::files::RECORD_NAME;

pub fn check<'a>(
    context: &'a Context<'a>,
    outputs: &'a Outputs<'a>,
    survey: Survey<'a>,
    report: &mut Report,
) {
    let all_targets = survey.all_targets;
    for build in open_targets(context, outputs, survey, None, report) {
        let reasons: Vec<_> = (0..build.tasks.len())
            .into_par_iter()
            .map(|index| build.staleness(index))
            .collect();
        let name = &build.target.name;
        report.outdated.extend(
            outdated(&build, &reasons)
                .into_iter()
                .map(|what| format!("{name}: {what}")),
        );

        let states =
            build
                .tasks
                .iter()
                .zip(reasons)
                .map(|(task, reason)| match (&task.wanted, reason) {
                    (Err(error), _) => InputState::Failed(error.clone()),
                    (Ok(_), Some(_)) => InputState::Skipped,
                    (Ok(_), None) => InputState::Cached,
                });
        report.add(TargetReport::without_outputs(
            build.folder.path.clone(),
            build.target,
            states,
        ));
    }
    for folder in all_targets
        .map(|names| outputs.abandoned(names))
        .unwrap_or_default()
    {
        if !folder.holds(&Record::default()) || !folder.leftovers(&Record::default()).is_empty() {
            report
                .outdated
                .push(format!("{} belongs to no target any more", folder.path));
        }
    }
}

/// All that a build would change in one target, given why each input is stale.
fn outdated(build: &TargetBuild, reasons: &[Option<String>]) -> Vec<String> {
    let inputs = build.target.inputs.iter().zip(reasons);
    let stale =
        inputs.filter_map(|(input, reason)| Some(format!("{}: {}", input.name, reason.as_ref()?)));
    let mut found: Vec<_> = stale.collect();

    let record = build.unchanged_record();
    let removed = build
        .folder
        .record
        .inputs
        .keys()
        .filter(|name| !record.inputs.contains_key(*name));
    found.extend(removed.map(|name| format!("{name} is no longer an input")));
    if found.is_empty() {
        found.extend(build.atlas_staleness());
    }
    found.extend(
        build
            .folder
            .leftovers(&record)
            .into_iter()
            .map(|path| format!("{path} is no longer an output")),
    );
    if found.is_empty() && !build.folder.holds(&record) {
        found.push(format!(
            "{} must be written again",
            build.folder.path_of(RECORD_NAME)
        ));
    }
    found
}
