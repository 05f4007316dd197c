//! The jobs of a model seen through a camera.

use std::sync::Arc;

use glam::{EulerRot, Quat};

use super::caps::{self, ViewCaps};
use super::cycle::view_is_cyclic;
use super::job::{Job, LoadedVariant, Work};
use super::limits::FrameCount;
use super::runtime_map::MapWork;
use super::timing;
use crate::bake::context::Context;
use crate::diagnostic::Result;
use crate::effects::Subject;
use crate::mesh::{Caps, ShotList};
use crate::pixels::{Plane, Style, Timeline};
use crate::plan::Input;
use crate::render::{Environment, ViewJob};
use crate::scene::document::list;
use crate::scene::{Scene, Transform};
use crate::settings::{Attachment, Light, Pick, Resolution, TargetKind, ViewSettings};

/// The material extensions that a camera shows.
const DRAWN_EXTENSIONS: [&str; 8] = [
    "clearcoat",
    "emissive_strength",
    "ior",
    "sheen",
    "specular",
    "transmission",
    "unlit",
    "volume",
];

/// About how much of a frame's longest side a model spans.
const MODEL_SHARE: f32 = 0.8;

/// A model with its attachments and borrowed clips, and what lights it.
pub struct LitModel {
    pub scene: Arc<Scene>,
    pub environment: Option<Arc<Environment>>,
}

/// Warns of material extensions that the camera does not draw. The warning names no file, so a build gives each only once.
pub fn name_undrawn_extensions(context: &Context, scene: &Scene) {
    let extensions = list(&scene.document.json["materials"])
        .iter()
        .filter_map(|material| material["extensions"].as_object())
        .flatten();
    for (name, _) in extensions.filter(|(name, _)| {
        name.contains("_materials_")
            && !DRAWN_EXTENSIONS.contains(&name.trim_start_matches("KHR_materials_"))
    }) {
        context.warn(format!(
            "the camera does not show the material extension {name}"
        ));
    }
}

pub fn transform(attachment: &Attachment) -> Transform {
    let [x, y, z] = attachment.rotation.map(f32::to_radians);
    Transform::new(
        attachment.position.into(),
        Quat::from_euler(EulerRot::ZYX, z, y, x).into(),
        attachment.scale.into(),
    )
}

/// The work for each variant at one resolution, and a note if the clips animate something that the frames cannot show.
pub fn work(
    input: &Input,
    view: &ViewSettings,
    LitModel { scene, environment }: &LitModel,
    variants: &[LoadedVariant],
    resolution: Resolution,
    count: &mut FrameCount,
) -> Result<(Vec<Work>, Option<String>)> {
    let flipbook = match &*input.kind {
        TargetKind::Flipbook(flipbook) => Some(flipbook.timing()),
        _ => None,
    };
    let view = ViewSettings {
        looping: (flipbook.and_then(|timing| timing.looping).map(Pick::All))
            .or(view.looping.clone()),
        ..view.at(resolution)
    };
    let plan = |caps: &[Caps]| {
        ShotList::new(
            scene,
            &view,
            flipbook,
            view.light.ground_shadow > 0.0 || input.kind.maps().contains(&Plane::Shadow),
            flipbook.is_some() && view_is_cyclic(&view) && variants[0].is_cyclic(Subject::View),
            caps,
        )
        .map(Arc::new)
    };
    let timeline_of = |shots: &ShotList, loaded: &LoadedVariant| -> Result<Timeline> {
        if flipbook.is_some() {
            return Ok(shots.timeline.clone());
        }
        let mut timeline = timing::variant(&shots.timeline, &input.name, loaded, Subject::View)?;
        timing::close_loops(&mut timeline, loaded, Subject::View, |_| false);
        Ok(timeline)
    };
    let mut shots = plan(&[])?;
    crate::render::prepare_views();
    let caps = caps::for_views(scene, &view, variants, |loaded| {
        Ok(timeline_of(&shots, loaded)?.times())
    })?;
    // The caps need the first plan's frame times. Now plan again, so that the frames have room for the caps.
    if caps.iter().any(Option::is_some) {
        let all = caps.iter().flatten().flat_map(|own| &own.over_time);
        shots = plan(&Vec::from_iter(all.map(|(_, caps)| caps.clone())))?;
    }
    let antialias = view.camera.antialias;
    let work = |(loaded, caps): (&LoadedVariant, Option<ViewCaps>)| {
        let mut timeline = timeline_of(&shots, loaded)?;
        let context = loaded.context(
            Subject::View,
            Style {
                has_hard_edges: !antialias,
                has_palette: false,
            },
            MODEL_SHARE * shots.size[0].max(shots.size[1]) as f32 / resolution.0,
            resolution,
        );
        count.add(loaded.variant, context, shots.size, &timeline)?;
        if timeline.specs.is_empty() {
            return Ok(Work::Done(timeline.frames));
        }
        let (shots, recipe) = match caps {
            Some(caps) => (
                Arc::new(shots.with_caps(&mut timeline, &caps.over_time)),
                caps.recipe,
            ),
            None => (shots.clone(), loaded.recipe.clone()),
        };
        let job = ViewJob {
            scene: scene.clone(),
            shots,
            timeline,
            recipe,
            context,
            light: view.light.clone(),
            environment: environment.clone(),
            antialias,
            maps: input.kind.maps().to_vec(),
        };
        let weighing = |recipe: &Arc<_>| {
            let light = Light {
                shadows: false,
                occlusion: 0.0,
                ground_shadow: 0.0,
                ..job.light.clone()
            };
            Some(Job::View(Box::new(ViewJob {
                recipe: Arc::clone(recipe),
                light,
                maps: Vec::new(),
                ..job.clone()
            })))
        };
        Ok(
            match (
                MapWork::new(loaded, context, None, weighing),
                Job::View(Box::new(job)),
            ) {
                (Some(map), job) => Work::Played(job, Box::new(map)),
                (None, job) => Work::Draw(job),
            },
        )
    };
    let note = shots.unplayed.first().map(|pointer| {
        format!("its clips also animate what a picture of it does not show, such as {pointer}")
    });
    Ok((
        variants.iter().zip(caps).map(work).collect::<Result<_>>()?,
        note,
    ))
}
