//! A tiny bake with a known result, for adapters that accept work and then draw it wrongly.

use std::sync::Arc;

use super::pictures;
use super::steps::Executor;
use crate::diagnostic::{Result, bail};
use crate::effects::{Behaviour, Effect, Recipe, Step, StepContext};
use crate::pixels::{Frame, Frames, RgbaImage, Timeline};
use crate::render::{LoadedRecipe, PictureJob};

/// Not white, which is what a shader reads from a slot that nothing is bound to.
const DOT: [u8; 4] = [255, 0, 0, 255];
const MOVED: [u8; 4] = [0, 255, 0, 255];

/// Copies a pixel's red to green through an earlier pass, which takes several textures at once.
const SHADER: &str = "/// @pass
fn red(pixel: Pixel) -> vec4f { return vec4(pixel.color.r); }
fn image(pixel: Pixel) -> vec4f { return vec4(pixel.color.g, red_at(pixel.at).x, pixel.color.b, 1.0); }";

pub fn run(executor: Executor) -> Result<()> {
    let steps = vec![Step::with_defaults(Effect::own(
        "self test",
        SHADER,
        Behaviour::PLAIN,
    ))];
    let dot = Frame::still(RgbaImage::from_pixel(1, 1, DOT.into()));
    let mut timeline = Timeline::default();
    timeline.push(dot.without_planes(), 0);
    let job = PictureJob {
        source: Arc::new(Frames {
            frames: vec![dot],
            ..Frames::default()
        }),
        timeline,
        recipe: Arc::new(LoadedRecipe::new(Recipe::new(steps), Default::default())),
        context: StepContext {
            resolution: 1.0,
            ..StepContext::default()
        },
        shows_normals: false,
        cell: None,
        regions: None,
        art_bounds: [0.0, 0.0, 1.0, 1.0],
    };
    if pictures::render(executor, &[&job]).remove(0)?.frames[0].image[(0, 0)].0 != MOVED {
        bail!("it drew a test picture wrongly");
    }
    Ok(())
}
