//! The jobs of a model seen through a camera.

use std::sync::Arc;

use super::job::{Job, LoadedVariant, Work};
use super::limits::FrameCount;
use super::timing;
use crate::diagnostic::Result;
use crate::effects::Subject;
use crate::mesh::ShotList;
use crate::pixels::Style;
use crate::plan::Input;
use crate::render::ViewJob;
use crate::scene::Scene;
use crate::settings::{Resolution, TargetKind, ViewSettings};

/// The work for each variant at one resolution, and what its clips animate in vain.
pub fn work(
    input: &Input,
    view: &ViewSettings,
    scene: &Arc<Scene>,
    variants: &[LoadedVariant],
    resolution: Resolution,
    count: &mut FrameCount,
) -> Result<(Vec<Work>, Option<String>)> {
    let flipbook = match &*input.kind {
        TargetKind::Flipbook(flipbook) => Some(flipbook.timing()),
        _ => None,
    };
    let view = ViewSettings {
        looping: flipbook.map_or(view.looping, |timing| timing.looping),
        ..view.at(resolution)
    };
    let shots = Arc::new(ShotList::new(scene, &view, flipbook)?);
    let antialias = view.camera.antialias;
    let work = |loaded: &LoadedVariant| {
        let timeline = if flipbook.is_some() {
            shots.timeline.clone()
        } else {
            timing::variant(&shots.timeline, &input.name, loaded.variant)?
        };
        let context = loaded.context(
            Subject::View,
            Style {
                has_hard_edges: !antialias,
                has_palette: false,
            },
            resolution,
        );
        count.add(loaded.variant, context, shots.size, &timeline)?;
        if timeline.samples.is_empty() {
            return Ok(Work::Done(timeline.frames));
        }
        let job = ViewJob {
            scene: scene.clone(),
            shots: shots.clone(),
            timeline,
            recipe: loaded.recipe.clone(),
            context,
            light: view.light.clone(),
            antialias,
            maps: input.kind.maps().to_vec(),
        };
        Ok(Work::Draw(Job::View(Box::new(job))))
    };
    let note = shots.unplayed.first().map(|pointer| {
        format!("its clips also animate what a picture of it does not show, such as {pointer}")
    });
    Ok((variants.iter().map(work).collect::<Result<_>>()?, note))
}
