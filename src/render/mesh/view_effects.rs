//! The image steps of a model's recipe, with what they need beside the rendered picture: masks, and maps to move.

use std::borrow::Cow;

use super::projection::projection_terms;
use super::view;
use crate::diagnostic::Result;
use crate::effects::{Canvas, Step};
use crate::graph::{FrameSpec, Source, Texels, masks_of};
use crate::pixels::{Frame, Frames, Plane};
use crate::render::device::gpu::Gpu;
use crate::render::image::maps;
use crate::render::image::steps::{Executor, ImageSteps};
use crate::render::jobs::ViewJob;
use crate::settings::Light;
use crate::shader::interface::FrameInfo;

pub struct ViewEffects<'a> {
    pub steps: ImageSteps<'a>,
    pub executor: Executor<'a>,
    growths: Vec<u32>,
    /// For each of the job's frames, a frame whose maps are its masks.
    masks: Vec<Frame>,
}

impl<'a> ViewEffects<'a> {
    /// `own` is the list of steps that `steps` runs. The model is rendered once more for the mask of each of their selections.
    pub fn new(
        gpu: &Gpu,
        executor: Executor<'a>,
        job: &ViewJob,
        steps: ImageSteps<'a>,
        own: &[Step],
    ) -> Result<Self> {
        let frames = &job.timeline.frames.frames;
        let mut masks = Vec::from_iter(frames.iter().map(Frame::without_planes));
        for selection in own.iter().filter_map(|step| step.selection.as_ref()) {
            if masks[0].maps.contains_key(&selection.plane()) {
                continue;
            }
            let painted = ViewJob {
                recipe: job.recipe.with_steps(selection.paint()),
                light: Light {
                    shadows: false,
                    occlusion: 0.0,
                    ground_shadow: 0.0,
                    ..job.light.clone()
                },
                environment: None,
                maps: Vec::new(),
                ..job.clone()
            };
            for (frame, painted) in masks
                .iter_mut()
                .zip(view::emission(gpu, executor, &painted)?.frames)
            {
                frame.maps.insert(selection.plane(), painted.image);
            }
        }
        let mut canvases = Vec::from_iter(
            frames
                .iter()
                .map(|frame| Canvas::new(job.shots.size, frame.pivot)),
        );
        canvases.dedup();
        Ok(Self {
            growths: steps.growths(&canvases),
            steps,
            executor,
            masks,
        })
    }

    /// The pixels by which the canvas grows on each side.
    pub fn growth(&self) -> u32 {
        self.growths.last().copied().unwrap_or(0)
    }

    /// One of the job's frames, showing `art`.
    pub fn source<'s>(&'s self, job: &ViewJob, index: usize, art: Texels<'s>) -> Source<'s> {
        let canvas = Canvas::new(job.shots.size, job.timeline.frames.frames[index].pivot);
        let info = FrameInfo {
            art_bounds: [0.0, 0.0, canvas.size.x, canvas.size.y],
            pivot: canvas.pivot.into(),
            ..projection_terms(job, &job.shots.shots[job.timeline.specs[index].source])
        };
        Source {
            art,
            aux: None,
            masks: masks_of(&self.masks[index]),
            info,
            growths: &self.growths,
        }
    }

    /// Moves the maps of drawn frames as the steps have moved their colours. The frames must have their opacity.
    pub fn carry_maps(&self, job: &ViewJob, drawn: &mut Frames) -> Result<()> {
        let times = job.timeline.times();
        // The albedo has been through the steps, and the shadow stays on the ground.
        for &plane in job
            .maps
            .iter()
            .filter(|map| !matches!(map, Plane::Albedo | Plane::Shadow))
        {
            let opacities = drawn
                .frames
                .iter()
                .map(|frame| Texels::Color(Cow::Borrowed(&frame.maps[&Plane::Opacity])));
            let sources = Vec::from_iter(
                opacities
                    .enumerate()
                    .map(|(index, art)| self.source(job, index, art)),
            );
            let specs = sources
                .iter()
                .zip(&job.timeline.specs)
                .map(|(source, spec)| FrameSpec {
                    source,
                    moment: times.partition_point(|&earlier| earlier < spec.time),
                    ranks: None,
                });
            let map_of = |index: usize| &drawn.frames[index].maps[&plane];
            let moved = maps::carry(
                &self.steps,
                self.executor,
                plane,
                &Vec::from_iter(specs),
                map_of,
            )?;
            for (frame, map) in drawn.frames.iter_mut().zip(moved) {
                frame.maps.insert(plane, map);
            }
        }
        Ok(())
    }
}
