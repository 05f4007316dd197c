//! Moves a frame's maps as a recipe moves its colours.

use std::borrow::Cow;
use std::collections::HashMap;

use super::steps::{Executor, ImageSteps};
use crate::diagnostic::Result;
use crate::graph::{FrameSpec, Source, Texels};
use crate::pixels::{Plane, RgbaImage};

/// Runs one map of each of `frames` through the steps that move the art. `map_of` returns the map for an index into
/// `frames`. The results have the canvas size of the last of those steps.
pub fn carry<'a>(
    steps: &ImageSteps,
    executor: Executor,
    plane: Plane,
    frames: &[FrameSpec],
    map_of: impl Fn(usize) -> &'a RgbaImage,
) -> Result<Vec<RgbaImage>> {
    let (indices, movers) = steps.movers();
    let address = |frame: &FrameSpec| std::ptr::from_ref(frame.source).addr();
    let mut firsts = HashMap::new();
    for (position, frame) in frames.iter().enumerate() {
        let growths = || Vec::from_iter(indices.iter().map(|&step| frame.source.growths[step]));
        firsts
            .entry(address(frame))
            .or_insert_with(|| (position, growths()));
    }
    let sources = firsts.iter().map(|(&address, (position, growths))| {
        let own = frames[*position].source;
        // Give the map the art's alpha, so that it blends and breaks up where the art does.
        let mut map = map_of(*position).clone();
        map.pixels_mut()
            .zip(own.art.alphas().bytes)
            .for_each(|(pixel, alpha)| pixel[3] = alpha);
        let source = Source {
            art: Texels::Color(Cow::Owned(map)),
            aux: None,
            masks: own.masks.clone(),
            info: own.info,
            growths,
        };
        (address, source)
    });
    let sources: HashMap<usize, Source> = sources.collect();
    let specs = frames.iter().map(|frame| FrameSpec {
        source: &sources[&address(frame)],
        moment: frame.moment,
        ranks: None,
    });
    let mut maps = steps
        .for_map(&movers, plane)
        .run(executor, &Vec::from_iter(specs))?;
    for pixel in maps
        .iter_mut()
        .filter(|_| plane != Plane::Emissive)
        .flat_map(|map| map.pixels_mut())
    {
        match pixel[3] {
            // Clear normals stay clear, because composing a page fills them from their neighbours.
            0 if plane == Plane::Normal => {}
            0 => pixel.0 = plane.blank(),
            _ => pixel[3] = 255,
        }
    }
    Ok(maps)
}
