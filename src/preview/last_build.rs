//! What the page is told of the last build.

use std::collections::{BTreeSet, HashSet};
use std::path::PathBuf;
use std::sync::Arc;

use serde_json::{Value as Json, json};

use crate::bake::{InputReport, InputState, Report, TargetReport};
use crate::cache::Output;
use crate::plan::Input;
use crate::settings::{Format, ImageFormat, Resolution, TargetKind, Turn};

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

    /// The names of a target's inputs that have failed.
    pub fn failed(&self, target: &str) -> HashSet<String> {
        let inputs = self
            .planned
            .targets
            .iter()
            .filter(|known| known.name == target)
            .flat_map(|target| &target.inputs);
        inputs
            .filter(|input| matches!(input.state, InputState::Failed(_)))
            .map(|input| input.name.clone())
            .collect()
    }

    fn target(&self, target: &TargetReport) -> Option<Json> {
        let planned = self
            .planned
            .plan
            .as_ref()?
            .targets
            .iter()
            .find(|known| known.name == target.name && known.kind != TargetKind::Copy)?;
        let (delivery, has_json) = (&planned.delivery, |formats: &[Format]| {
            formats.contains(&Format::Json)
        });
        let is_plain = |input: &Input| match &*input.kind {
            TargetKind::Atlas(atlas) => has_json(&atlas.formats) && !atlas.premultiply,
            TargetKind::Flipbook(flipbook) => has_json(&flipbook.formats),
            TargetKind::Texture(texture) => !texture.shared,
            TargetKind::Copy => true,
        };
        let turn = match &planned.kind {
            TargetKind::Atlas(atlas) => {
                atlas.formats.iter().find_map(|format| format.traits().turn)
            }
            _ => None,
        };
        let written = self.planned.manifest.as_ref()?.target(&target.name)?;
        let variants = planned.inputs.iter().flat_map(Input::variants);
        Some(json!({
            "name": target.name,
            "kind": written.family.name(),
            "variants": BTreeSet::from_iter(variants.filter_map(|variant| variant.name.as_ref())),
            "inputs": Vec::from_iter(target.inputs.iter().zip(&planned.inputs).map(input)),
            "outputs": outputs(&target.outputs),
            // Whether the page can show the outputs themselves.
            "plain": delivery.images[0] == ImageFormat::PNG && delivery.resolutions.contains(&Resolution::FULL) && planned.inputs.iter().all(is_plain),
            "anticlockwise": turn == Some(Turn::Anticlockwise),
            "greenDown": delivery.engine().normals_point_down,
            "sizes": target.sizes,
            "budget": delivery.budget,
        }))
    }
}

fn input((input, planned): (&InputReport, &Input)) -> Json {
    let (state, error) = match &input.state {
        InputState::Baked => ("baked", None),
        InputState::Cached | InputState::Skipped => ("cached", None),
        InputState::Failed(error) => ("failed", Some(error.render(false))),
    };
    json!({
        "name": input.name,
        "path": input.path,
        "model": planned.is_model(),
    "cut": planned.written.picture.cell.is_some(),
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
