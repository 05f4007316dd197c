//! What the page is told of the last build.

use std::path::PathBuf;
use std::sync::Arc;

use serde_json::{Value as Json, json};

use crate::bake::{InputReport, InputState, Report, TargetReport};
use crate::cache::Output;
use crate::plan::is_model;
use std::collections::BTreeSet;

#[derive(Clone, Default)]
pub struct LastBuild {
    latest: Arc<Report>,
    /// The last one with a manifest that could be read, whose pictures stay on show.
    planned: Arc<Report>,
}

impl LastBuild {
    pub fn replace(&mut self, report: Arc<Report>) {
        if report.plan.is_some() {
            self.planned = report.clone();
        }
        self.latest = report;
    }

    pub fn describe(&self) -> Json {
        let errors = self.latest.errors.iter().map(|error| error.render(false));
        let targets = self
            .planned
            .targets
            .iter()
            .filter_map(|target| self.target(target));
        json!({
            "errors": Vec::from_iter(errors),
            "targets": Vec::from_iter(targets),
            "seconds": self.latest.seconds,
            "adapter": self.latest.adapter,
        })
    }

    /// Where a target's output is, if it has one of that name.
    pub fn output(&self, target: &str, name: &str) -> Option<PathBuf> {
        let target = self
            .planned
            .targets
            .iter()
            .find(|known| known.name == target)?;
        let (path, _) = target
            .output_paths()
            .find(|(_, output)| output.name == name)?;
        Some(self.planned.root.join(path))
    }

    fn target(&self, target: &TargetReport) -> Option<Json> {
        let written = self.planned.manifest.as_ref()?.target(&target.name)?;
        Some(json!({
            "name": target.name,
            "kind": written.family.name(),
            "variants": BTreeSet::from_iter(written.variants().map(|(name, _)| name)),
            "inputs": Vec::from_iter(target.inputs.iter().map(input)),
            "outputs": outputs(&target.outputs),
        }))
    }
}

fn input(input: &InputReport) -> Json {
    let (state, error) = match &input.state {
        InputState::Baked => ("baked", None),
        InputState::Cached | InputState::Skipped => ("cached", None),
        InputState::Failed(error) => ("failed", Some(error.render(false))),
    };
    json!({
        "name": input.name,
        "path": input.path,
        "model": is_model(&input.path),
        "state": state,
        "error": error,
        "outputs": outputs(&input.outputs),
    })
}

fn outputs(outputs: &[Output]) -> Json {
    let describe =
        |output: &Output| json!({ "name": output.name, "digest": output.digest.short() });
    outputs.iter().map(describe).collect()
}
