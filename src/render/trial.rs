//! A tiny bake with a known result, for adapters that accept work and then draw it wrongly.

use std::sync::Arc;

use super::gpu::Gpu;
use super::{Look, PictureJob, pictures};
use crate::diagnostic::{Result, bail};
use crate::effects::{Effect, Recipe, Step};
use crate::pixels::{Frame, Frames, RgbaImage};

/// Not white, which is what a shader reads from a slot that nothing is bound to.
const DOT: [u8; 4] = [255, 0, 0, 255];
const STROKE: [u8; 4] = [0, 0, 0, 255];

/// Outlines one pixel, which takes several passes and several textures at once.
pub fn run(gpu: &Gpu) -> Result<()> {
    let steps = Vec::from_iter(Effect::built_in("outline").map(Step::with_defaults));
    let job = PictureJob {
        frames: Frames {
            frames: vec![Frame::still(RgbaImage::from_pixel(1, 1, DOT.into()))],
            ..Frames::default()
        },
        look: Arc::new(Look {
            recipe: Recipe { steps }.into(),
            ..Look::default()
        }),
        flipbook: None,
    };
    let baked = pictures::render(gpu, vec![job]).remove(0)?.finish();
    let expected = RgbaImage::from_fn(5, 5, |x, y| match (x.abs_diff(2), y.abs_diff(2)) {
        (0, 0) => DOT.into(),
        (2, 2) => [0; 4].into(),
        _ => STROKE.into(),
    });
    if baked.frames[0].image != expected {
        bail!("it drew a test picture wrongly");
    }
    Ok(())
}
