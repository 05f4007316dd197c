//! Aseprite's own files, drawn as Aseprite exports them.
//!
//! The format is described in `docs/ase-file-specs.md` of Aseprite's repository.

mod document;
mod parse;
mod render;
mod slices;

use rayon::prelude::*;

use super::decode::{Decode, animated};
use super::layers::{Choice, Part, make_distinct, paint};
use crate::diagnostic::Result;
use crate::limits;
use crate::pixels::Frames;
use document::Document;

pub fn is_aseprite(bytes: &[u8]) -> bool {
    matches!(bytes, [_, _, _, _, 0xe0, 0xa5, ..])
}

pub fn layer_names(bytes: &[u8]) -> Result<Vec<String>> {
    let layers = parse::parse(bytes)?.layers.into_iter();
    Ok(layers.map(|layer| layer.name).collect())
}

pub fn slice_names(bytes: &[u8]) -> Result<Vec<String>> {
    let slices = parse::parse(bytes)?.slices.into_iter();
    Ok(slices.map(|slice| slice.name).collect())
}

pub fn profile(bytes: &[u8]) -> Result<Option<&[u8]>> {
    Ok(parse::parse(bytes)?.profile)
}

/// Cuts the sprites that were decoded from a file into its slices. A file that has none stays whole.
pub fn cut_slices(bytes: &[u8], sprites: Vec<Frames>, globs: &[String]) -> Result<Vec<Frames>> {
    let slices = parse::parse(bytes)?.slices;
    match slices.is_empty() {
        true => Ok(sprites),
        false => slices::cut(&sprites, slices, globs),
    }
}

pub fn decode(bytes: &[u8], how: Decode, choice: Choice) -> Result<Vec<Frames>> {
    let mut document = parse::parse(bytes)?;
    let [width, height] = document.size;
    let count = how.frame_count(width, height, document.frames.len())?;
    let parts = choice.parts(&document.layers)?;
    limits::check_frames(width, height, count * parts.len())?;
    render::check_work(&document, &parts)?;
    if how != Decode::AllFrames {
        document.tags.clear();
    }
    make_distinct(document.tags.iter_mut().map(|tag| &mut tag.name), "Tag");
    (parts.into_iter().map(|part| sprite(&document, part, count))).collect()
}

fn sprite(document: &Document, part: Part, count: usize) -> Result<Frames> {
    let drawn = document.frames[..count].par_iter().map(|frame| {
        let cels = render::FrameCels { document, frame };
        let image = paint(&document.layers, &part.shown, document.size, &cels)?;
        Ok((image, f32::from(frame.duration_ms)))
    });
    let drawn: Vec<Result<_>> = drawn.collect();
    let mut frames = animated(drawn.into_iter().collect::<Result<_>>()?, None);
    for (index, frame) in frames.frames.iter_mut().enumerate() {
        slices::mark_canvas(frame, index, &document.slices);
    }
    frames.animations.extend_from_slice(&document.tags);
    frames.part = part.name;
    Ok(frames)
}
