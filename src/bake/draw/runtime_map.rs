//! The runtime map of a sprite's finished frames, and the room around them for the effects that the game plays.
//!
//! The map is drawn on the processor, so that its bytes are the same on every machine.

use std::sync::Arc;

use rayon::prelude::*;

use super::job::{Job, LoadedVariant};
use crate::diagnostic::Result;
use crate::effects::{Step, StepContext, Subject};
use crate::pixels::{Frame, FrameSpec, Frames, Plane, RgbaImage, Timeline, srgb_to_linear};
use crate::render::{LoadedRecipe, PictureJob, on_cpu};

pub struct MapWork {
    recipe: Arc<LoadedRecipe>,
    context: StepContext,
    /// Set if the frames are whole tilesets.
    cell: Option<[u32; 2]>,
    /// If the runtime steps have a selection: the job that draws that selection's weights for the same frames.
    pub weighing: Option<Job>,
}

impl MapWork {
    /// `None` if the recipe has no runtime steps. `job_of` makes the job that would draw the same frames with a given recipe.
    pub fn new(
        loaded: &LoadedVariant,
        context: StepContext,
        cell: Option<[u32; 2]>,
        job_of: impl FnOnce(&Arc<LoadedRecipe>) -> Option<Job>,
    ) -> Option<Self> {
        let recipe = &loaded.recipe;
        (!recipe.recipe.runtime.is_empty()).then(|| Self {
            recipe: recipe.clone(),
            context: StepContext {
                subject: Subject::Picture,
                is_timed: false,
                ..context
            },
            cell,
            weighing: recipe.runtime().weighing.as_ref().and_then(job_of),
        })
    }

    /// `drawn` gives the result of [`MapWork::weighing`], and is called only if there is that job.
    pub fn finish(self, mut frames: Frames, drawn: impl FnOnce() -> Frames) -> Result<Frames> {
        if frames.frames.is_empty() {
            return Ok(frames);
        }
        let weights = self.weighing.is_some().then(|| {
            let pairs = frames.frames.iter().zip(drawn().frames);
            Vec::from_iter(pairs.map(|(frame, drawn)| weights(&frame.image, drawn.image)))
        });
        let (runtime, recipes) = (&self.recipe.recipe.runtime, self.recipe.runtime());
        let channel = |recipe: &Option<Arc<LoadedRecipe>>, step: Option<&Step>| {
            let is_limited = step.is_some_and(|step| step.selection.is_some());
            let weights = weights.as_deref().filter(|_| is_limited);
            let drawn = recipe
                .as_ref()
                .map(|recipe| self.draw(recipe, &frames, weights));
            drawn.transpose()
        };
        let places = channel(&recipes.order, runtime.step("dissolve"))?;
        let distances = &recipes.distances[usize::from(self.context.style.has_hard_edges)];
        let distances = channel(distances, runtime.shape_step())?;
        let steps = runtime.on_sprites(false);
        let is_noise = steps.iter().any(|step| step.at(0.0).is("pattern", "noise"));
        let channels = [places, distances, weights];
        frames
            .frames
            .par_iter_mut()
            .enumerate()
            .for_each(|(index, frame)| {
                add_map(
                    frame,
                    channels.each_ref().map(|all| Some(&all.as_ref()?[index])),
                    is_noise,
                );
            });
        Ok(frames)
    }

    /// Draws one channel of the map for each frame. With `weights`, only the selected part of the art is used.
    fn draw(
        &self,
        recipe: &Arc<LoadedRecipe>,
        frames: &Frames,
        weights: Option<&[RgbaImage]>,
    ) -> Result<Vec<RgbaImage>> {
        let mut source = frames.without_frames();
        for (index, frame) in frames.frames.iter().enumerate() {
            let mut image = frame.image.clone();
            let weights = weights.into_iter().flat_map(|all| all[index].pixels());
            for (pixel, weight) in image.pixels_mut().zip(weights) {
                pixel[3] = ((u32::from(pixel[3]) * u32::from(weight[0]) + 127) / 255) as u8;
            }
            source.frames.push(Frame::still(image));
        }
        let timeline = by_animation(frames);
        let order = Vec::from_iter(timeline.specs.iter().map(|spec| spec.source));
        let drawn = on_cpu(&PictureJob {
            source: Arc::new(source),
            timeline,
            recipe: recipe.clone(),
            context: self.context,
            shows_normals: false,
            cell: self.cell,
            regions: None,
            art_bounds: [0.0; 4],
        })?;
        let mut drawn = Vec::from_iter(order.into_iter().zip(drawn.frames));
        drawn.sort_by_key(|(index, _)| *index);
        Ok(drawn.into_iter().map(|(_, frame)| frame.image).collect())
    }
}

/// A timeline with one run for each animation. An animation's frames then share one ranking of their pixels, so a dissolved
/// pixel stays gone as it plays. A frame that is in several animations goes with the shortest.
fn by_animation(frames: &Frames) -> Timeline {
    let mut animations = Vec::from_iter(&frames.animations);
    animations.sort_by_key(|animation| std::cmp::Reverse(animation.frames.len()));
    let mut runs = Vec::from_iter((animations.len()..).take(frames.frames.len()));
    for (run, animation) in animations.iter().enumerate() {
        animation.frames.iter().for_each(|&index| runs[index] = run);
    }
    let spec = |(source, run)| FrameSpec {
        source,
        time: 0.0,
        run,
    };
    let mut timeline = Timeline {
        specs: runs.into_iter().enumerate().map(spec).collect(),
        is_timed: true,
        ..Timeline::default()
    };
    timeline.specs.sort_by_key(|spec| spec.run);
    timeline.frames.frames = vec![Frame::still(RgbaImage::default()); frames.frames.len()];
    timeline
}

/// Decodes the weights from the sRGB red channel of `drawn`. A clear pixel beside the art takes its most opaque neighbour's
/// weight, because an engine filters between the two.
fn weights(art: &RgbaImage, drawn: RgbaImage) -> RgbaImage {
    let levels: [u8; 256] =
        std::array::from_fn(|byte| (srgb_to_linear(byte as f32 / 255.0) * 255.0).round() as u8);
    let (width, height) = art.dimensions();
    RgbaImage::from_fn(width, height, |x, y| {
        let mut from = (x, y);
        if art[from][3] == 0 {
            for y in y.saturating_sub(1)..height.min(y + 2) {
                for x in x.saturating_sub(1)..width.min(x + 2) {
                    from = if art[(x, y)][3] > art[from][3] {
                        (x, y)
                    } else {
                        from
                    };
                }
            }
        }
        [levels[usize::from(drawn[from][0])]; 4].into()
    })
}

/// Grows the frame to the size of its largest channel. A smaller channel's border is repeated outwards, except that a
/// dissolve's noise is mirrored, since its border would become streaks.
fn add_map(frame: &mut Frame, channels: [Option<&RgbaImage>; 3], is_noise: bool) {
    let size = frame.size();
    let (width, height) = channels[1].map_or(size.into(), RgbaImage::dimensions);
    let growth = (width - size[0]) / 2;
    let mut map = RgbaImage::from_pixel(width, height, Plane::Runtime.blank().into());
    for (channel, image) in channels.into_iter().enumerate() {
        let Some(image) = image else { continue };
        let margin = (width - image.width()) / 2;
        let inside = |at: u32, side: u32| match is_noise && channel == 0 {
            true => {
                let folded = (at + margin * (2 * side - 1)) % (2 * side);
                folded.min(2 * side - 1 - folded)
            }
            false => at.saturating_sub(margin).min(side - 1),
        };
        for (x, y, pixel) in map.enumerate_pixels_mut() {
            pixel[channel] = image[(inside(x, image.width()), inside(y, image.height()))][0];
        }
    }
    let mut color = RgbaImage::new(width, height);
    for (x, y, pixel) in frame
        .image
        .enumerate_pixels()
        .filter(|(.., pixel)| pixel[3] > 0)
    {
        color[(x + growth, y + growth)] = *pixel;
    }
    *frame = frame.grown(size, growth, color);
    frame.maps.insert(Plane::Runtime, map);
}
