//! Checks an input against the size limits from its settings and file header, before any memory is taken or adapter opened.

use crate::bake::context::Context;
use crate::bake::survey::task::Task;
use crate::diagnostic::Result;
use crate::effects::{Canvas, Recipe, StepContext, Subject, growths};
use crate::import;
use crate::limits::{self, FrameBudget};
use crate::pack::flipbook_grid;
use crate::pixels::{Style, Timeline};
use crate::plan::{Source, Variant};
use crate::render::TextureJob;
use crate::settings::{FlipbookSettings, Resolution, TargetKind};

/// Adds up the frames of one input.
pub struct FrameCount<'a> {
    task: &'a Task<'a>,
    budget: FrameBudget,
}

impl<'a> FrameCount<'a> {
    pub fn new(task: &'a Task<'a>) -> Self {
        Self {
            task,
            budget: FrameBudget::default(),
        }
    }

    /// Counts the frames that a variant makes from sources of `size`. Returns the pixels that effects add on each side.
    pub fn add(
        &mut self,
        variant: &Variant,
        context: StepContext,
        size: [u32; 2],
        timeline: &Timeline,
    ) -> Result<u32> {
        let frames = timeline.frames.frames.iter();
        let mut pivots = Vec::from_iter(frames.map(|frame| frame.pivot));
        pivots.dedup();
        self.add_frames(
            variant,
            context,
            (size, &pivots),
            timeline.specs.len(),
            &timeline.times(),
        )
    }

    /// Counts the maps of a model's texture bake, whose sizes may have been chosen automatically.
    pub fn add_maps(&mut self, job: &TextureJob) -> Result<()> {
        let mut sets = job.layout.sets.iter();
        sets.try_for_each(|set| self.budget.add(set.size, 1, job.planes.len()))
    }

    fn add_frames(
        &mut self,
        variant: &Variant,
        context: StepContext,
        (size, pivots): ([u32; 2], &[[f32; 2]]),
        count: usize,
        times: &[f32],
    ) -> Result<u32> {
        let input = self.task.input;
        let is_tileset =
            matches!(&input.source, Source::Picture(settings) if settings.is_tileset());
        limits::check_frames(size[0], size[1], count)?;
        let Recipe { steps, runtime } = &*variant.recipe;
        let has_steps = !steps.is_empty() || !runtime.is_empty();
        let mut steps = variant.recipe.prepare(context).image;
        let room = runtime.distance(context.style.has_hard_edges);
        steps.extend(
            Recipe::new(Vec::from_iter(room))
                .prepare(StepContext {
                    subject: Subject::Picture,
                    ..context
                })
                .image,
        );
        if has_steps {
            limits::check_effect_area(size)?;
        }
        let canvases = Vec::from_iter(pivots.iter().map(|&pivot| Canvas::new(size, pivot)));
        let (art, mut size) = (size, size);
        for (step, growth) in steps
            .iter()
            .zip(growths(&steps, times, &canvases))
            .filter(|_| !is_tileset)
        {
            size = art.map(|side| side.saturating_add(2 * growth));
            let checked = limits::check_frames(size[0], size[1], count)
                .and_then(|()| limits::check_effect_area(size));
            let hint = || {
                format!(
                    "`{}` grows the canvas of {} to that size",
                    step.effect.name, input.path
                )
            };
            checked.map_err(|error| step.blame(error.hint(hint())))?;
        }
        if let TargetKind::Flipbook(settings) = &*input.kind {
            flipbook_grid(
                count,
                size,
                settings,
                &self.task.target.delivery,
                Resolution(context.resolution),
            )?;
        }
        self.budget.add(
            size,
            count,
            1 + input.kind.maps().len() + usize::from(input.has_runtime()),
        )?;
        Ok((size[0] - art[0]) / 2)
    }
}

/// Checks a lower bound of the input's size against the limits, without decoding it. `bytes` is the input's main file.
pub fn check_header(task: &Task, bytes: &[u8]) -> Result<()> {
    let (input, mut total) = (task.input, FrameCount::new(task));
    let is_flipbook = matches!(*input.kind, TargetKind::Flipbook(_));
    for &resolution in &task.target.delivery.resolutions {
        let (subject, size, frames, runs) = match (&input.source, &*input.kind) {
            (Source::Model(_), TargetKind::Texture(settings)) => {
                limits::check_texture_size(resolution.pixels(settings.size.unwrap_or(1)))?;
                continue;
            }
            (Source::Model(view), _) => {
                let directions = view.camera.directions as usize;
                (
                    Subject::View,
                    view.camera
                        .height
                        .map_or(view.at(resolution).camera.size, |_| [1, 1]),
                    directions
                        * view.poses.filter(|_| !view.clips.is_empty()).unwrap_or(1) as usize,
                    directions,
                )
            }
            (Source::File, _) => return Ok(()),
            (Source::Picture(settings), _) => {
                let Some((size, count)) =
                    import::picture::measure(&input.path, bytes, settings, resolution)
                else {
                    return Ok(());
                };
                let count = if settings.frame.is_some() {
                    1
                } else if settings.animations.is_empty() {
                    count
                } else {
                    settings.animations.len()
                };
                (
                    Subject::Picture,
                    size,
                    count,
                    if settings.is_tileset() && !is_flipbook {
                        count
                    } else {
                        settings.animations.len().max(1)
                    },
                )
            }
        };
        for variant in input
            .variants()
            .iter()
            .filter(|variant| variant.only.is_empty())
        {
            let is_still = frames == 1
                && matches!(&input.source, Source::Picture(settings) if settings.animations.is_empty());
            let own = variant.timing.and_then(|timing| {
                timing
                    .frames
                    .or(is_still.then_some(FlipbookSettings::STILL_FRAMES))
            });
            // Assume pixel art, whose effects have the smaller defaults, so that this stays a lower bound.
            let context = StepContext {
                subject,
                is_timed: variant.timing.is_some(),
                style: Style {
                    has_hard_edges: true,
                    has_palette: true,
                },
                resolution: resolution.0,
                ..StepContext::default()
            };
            let times: &[f32] = if own > Some(1) { &[0.0, 1.0] } else { &[0.0] };
            total.add_frames(
                variant,
                context,
                // Assume a central pivot, about which effects move the art least.
                (size, &[[0.5, 0.5]]),
                own.map_or(frames, |own| own as usize * runs).max(1),
                times,
            )?;
        }
    }
    Ok(())
}

pub fn is_within_limits(context: &Context, task: &Task) -> bool {
    match task.input.source {
        Source::Model(_) | Source::File => check_header(task, &[]).is_ok(),
        Source::Picture(_) => context
            .files
            .read(&task.input.path)
            .is_ok_and(|file| check_header(task, &file.bytes).is_ok()),
    }
}
