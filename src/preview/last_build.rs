//! What the page is told of the last build.

use std::collections::{BTreeSet, HashSet};
use std::path::PathBuf;
use std::sync::Arc;

use super::protocol::{self, Build};
use crate::bake::{InputReport, InputState, Report, TargetReport};
use crate::cache::{Output, Size};
use crate::diagnostic::{Diagnostic, Result};
use crate::plan::{Input, Target};
use crate::settings::{Format, ImageFormat, Resolution, TargetKind, TextureMap, Turn};

#[derive(Clone, Default)]
pub struct LastBuild {
    latest: Arc<Report>,
    /// The last one with a manifest that could be read, whose pictures stay on show.
    planned: Arc<Report>,
    /// The pages that it left to slow encoders.
    encoding: usize,
}

impl LastBuild {
    pub fn replace(&mut self, report: Arc<Report>, encoding: usize) {
        if report.plan.is_some() {
            (self.planned, self.encoding) = (report.clone(), encoding);
        }
        self.latest = report;
    }

    pub fn describe(&self) -> Build {
        let (latest, targets) = (&self.latest, self.planned.targets.iter());
        Build {
            errors: latest
                .errors
                .iter()
                .map(|error| error.render(false))
                .collect(),
            warnings: latest.warnings.clone(),
            targets: targets.filter_map(|target| self.target(target)).collect(),
            seconds: latest.seconds,
            adapter: latest.adapter.clone(),
            encoding: self.encoding,
        }
    }

    pub fn report(&self, target: &str) -> Option<&TargetReport> {
        self.planned
            .targets
            .iter()
            .find(|known| known.name == target)
    }

    /// A target as it was built.
    pub fn plan(&self, target: &str) -> Result<&Target> {
        let mut targets = self.planned.plan.iter().flat_map(|plan| &plan.targets);
        targets
            .find(|known| known.name == target)
            .ok_or_else(|| Diagnostic::new(format!("no target called `{target}` has been built")))
    }

    /// Where a target's output is, if it has one of that name.
    pub fn output(&self, target: &str, name: &str) -> Option<PathBuf> {
        let mut paths = self.report(target)?.output_paths();
        let (path, _) = paths.find(|(_, output)| output.name == name)?;
        Some(self.planned.root.join(path))
    }

    /// The names of a target's inputs that have failed.
    pub fn failed(&self, target: &str) -> HashSet<String> {
        let inputs = self
            .report(target)
            .into_iter()
            .flat_map(|target| &target.inputs);
        inputs
            .filter(|input| matches!(input.state, InputState::Failed(_)))
            .map(|input| input.name.clone())
            .collect()
    }

    /// The maps that a texture target wrote for these of its inputs.
    pub fn maps(&self, target: &str, inputs: &[&Input]) -> Vec<TextureMap> {
        let models: HashSet<_> = inputs
            .iter()
            .filter(|input| input.is_model())
            .map(|input| &input.name)
            .collect();
        let Some(report) = self.report(target).filter(|_| !models.is_empty()) else {
            return Vec::new();
        };
        let own = report
            .inputs
            .iter()
            .filter(|input| models.contains(&input.name));
        let owners = own
            .map(|input| (&input.name, &input.outputs))
            .chain([(&report.name, &report.outputs)]);
        let endings = Vec::from_iter(owners.flat_map(|(name, outputs)| {
            outputs
                .iter()
                .filter_map(move |output| output.name.strip_prefix(name.as_str()))
        }));
        let marks = TextureMap::PICTURES.map(|(map, _, suffix)| (map, format!("_{suffix}.")));
        let marks = marks.into_iter().chain([(TextureMap::Glb, ".glb".into())]);
        let written = marks.filter(|(_, mark)| {
            endings.is_empty() || endings.iter().any(|ending| ending.contains(mark))
        });
        written.map(|(map, _)| map).collect()
    }

    fn target(&self, target: &TargetReport) -> Option<protocol::Target> {
        let planned = self.plan(&target.name).ok()?;
        let delivery = &planned.delivery;
        let is_plain = |input: &Input| match &*input.kind {
            TargetKind::Atlas(atlas) => atlas.formats.contains(&Format::Json) && !atlas.premultiply,
            TargetKind::Flipbook(flipbook) => flipbook.formats.contains(&Format::Json),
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
        let is_copy = planned.kind == TargetKind::Copy;
        let is_encoding = self.encoding > 0 && delivery.images != [ImageFormat::PNG] && !is_copy;
        let is_lossless = |image: &ImageFormat| {
            ImageFormat {
                effort: None,
                ..*image
            } == ImageFormat::PNG
        };
        let resolution = match delivery.resolutions.contains(&Resolution::FULL) {
            true => 1.0,
            false => delivery
                .resolutions
                .iter()
                .map(|each| each.0)
                .fold(0.0, f32::max),
        };
        Some(protocol::Target {
            name: target.name.clone(),
            kind: written.family.name(),
            variants: Vec::from_iter(BTreeSet::from_iter(
                variants.filter_map(|variant| variant.name.clone()),
            )),
            inputs: target
                .inputs
                .iter()
                .zip(&planned.inputs)
                .map(input)
                .collect(),
            outputs: outputs(&target.outputs),
            is_plain: is_copy
                || (is_lossless(&delivery.images[0])
                    && resolution == 1.0
                    && !is_encoding
                    && planned.inputs.iter().all(is_plain)),
            is_encoding,
            image: (!is_copy && !delivery.images.iter().any(is_lossless))
                .then(|| delivery.images[0].codec.name()),
            resolution,
            is_anticlockwise: turn == Some(Turn::Anticlockwise),
            is_green_down: delivery.engine().normals_point_down,
            sizes: target.sizes.iter().map(size).collect(),
            most_download: delivery.budget.download,
            most_video_memory: delivery.budget.video_memory,
        })
    }
}

fn input((input, planned): (&InputReport, &Input)) -> protocol::Input {
    protocol::Input {
        name: input.name.clone(),
        path: input.path.clone(),
        is_model: planned.is_model(),
        is_cut: planned.written.picture.cell.is_some(),
        series: planned.series.as_ref().map(|files| files[0].name.clone()),
        is_baked: input.state == InputState::Baked,
        error: match &input.state {
            InputState::Failed(error) => Some(error.render(false)),
            _ => None,
        },
        outputs: outputs(&input.outputs),
    }
}

fn size(size: &Size) -> protocol::Size {
    protocol::Size {
        image: size.image.clone(),
        resolution: size.resolution,
        download: size.download,
        video_memory: size.video_memory,
    }
}

fn outputs(outputs: &[Output]) -> Vec<protocol::Output> {
    let describe = |output: &Output| protocol::Output {
        name: output.name.clone(),
        digest: output.digest.short(),
    };
    outputs.iter().map(describe).collect()
}
