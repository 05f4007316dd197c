//! Whether a recipe ends as it starts. Only drawing can tell: a hue may turn full circle, and a shader may read the time.

use std::sync::Arc;

use super::pictures;
use super::steps::Executor;
use crate::effects::{Step, StepContext, Subject};
use crate::pixels::{Frame, FrameSpec, Frames, RgbaImage, Timeline, is_empty};
use crate::render::{LoadedRecipe, PictureJob};

const SIDE: u32 = 24;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Ends {
    Differ,
    Alike,
    /// There is nothing at either end.
    Empty,
}

/// Draws the steps that work on a picture at times 0 and 1, on a card that has many colours and no symmetry.
pub fn ends(recipe: &LoadedRecipe) -> Ends {
    let steps = recipe
        .recipe
        .steps
        .iter()
        .filter(|step| step.effect.works_on(Subject::Picture));
    let steps = Vec::from_iter(steps.map(|step| Step {
        selection: None,
        ..step.clone()
    }));
    if steps.is_empty() {
        return Ends::Alike;
    }
    let card = Frame::still(RgbaImage::from_fn(SIDE, SIDE, |x, y| {
        let inside = (10.5 - (x as f32 - 11.0).hypot(y as f32 - 12.0)).clamp(0.0, 1.0);
        [x * 11, y * 11, (x * y * 7) % 256, (inside * 255.0) as u32]
            .map(|level| level as u8)
            .into()
    }));
    let job = PictureJob {
        timeline: Timeline {
            frames: Frames {
                frames: vec![card.without_planes(); 2],
                ..Frames::default()
            },
            specs: [0.0, 1.0]
                .map(|time| FrameSpec {
                    source: 0,
                    time,
                    run: 0,
                })
                .into(),
            is_timed: true,
        },
        source: Arc::new(Frames {
            frames: vec![card],
            ..Frames::default()
        }),
        recipe: recipe.with_steps(steps),
        context: StepContext {
            is_timed: true,
            resolution: 1.0,
            art_size: SIDE as f32,
            ..StepContext::default()
        },
        shows_normals: false,
        cell: None,
        regions: None,
        art_bounds: [0.0, 0.0, SIDE as f32, SIDE as f32],
    };
    // A recipe that fails here fails again on its input, which reports it.
    let Ok(Frames { frames, .. }) = pictures::render(Executor::Cpu, &[&job]).remove(0) else {
        return Ends::Differ;
    };
    let shown = |pixel: &image::Rgba<u8>| {
        [0, 1, 2].map(|channel| u32::from(pixel[channel]) * u32::from(pixel[3]) / 255)
    };
    let is_alike = |(first, last): (&image::Rgba<u8>, &image::Rgba<u8>)| {
        first[3].abs_diff(last[3]) <= 1
            && shown(first)
                .into_iter()
                .zip(shown(last))
                .all(|(one, other)| one.abs_diff(other) <= 1)
    };
    match frames[0]
        .image
        .pixels()
        .zip(frames[1].image.pixels())
        .all(is_alike)
    {
        true if is_empty(&frames[0].image) => Ends::Empty,
        true => Ends::Alike,
        false => Ends::Differ,
    }
}
