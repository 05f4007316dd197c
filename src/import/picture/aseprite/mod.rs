//! Aseprite's own files, drawn as Aseprite exports them.
//!
//! The format is described in `docs/ase-file-specs.md` of Aseprite's repository.

mod blend;
mod document;
mod parse;
mod render;

use rayon::prelude::*;

use super::decode::{Decode, animated};
use crate::diagnostic::Result;
use crate::pixels::{Borders, Frame, Frames};
use document::{Document, SliceKey};

const FORMAT: &str = "Aseprite";

pub fn decode(bytes: &[u8], how: Decode) -> Result<Frames> {
    let document = parse::parse(bytes)?;
    let [width, height] = document.size;
    let count = how.frame_count(width, height, document.frames.len())?;
    render::check_work(&document)?;
    let drawn: Vec<Result<_>> = document.frames[..count]
        .par_iter()
        .map(|frame| {
            Ok((
                render::render(&document, frame)?,
                f32::from(frame.duration_ms),
            ))
        })
        .collect();

    let mut frames = animated(drawn.into_iter().collect::<Result<_>>()?, true);
    for (index, frame) in frames.frames.iter_mut().enumerate() {
        apply_slices(frame, index, &document);
    }
    if how == Decode::AllFrames {
        frames.animations.extend(document.tags);
    }
    Ok(frames)
}

/// The first slice that has a pivot on this frame gives it, and likewise for the nine-slice.
fn apply_slices(frame: &mut Frame, index: usize, document: &Document) {
    let keys = document.slices.iter().filter_map(|keys| {
        let started = keys.iter().filter(|key| key.frame as usize <= index);
        started.max_by_key(|key| key.frame).filter(|key| key.shown)
    });
    let [width, height] = document.size;
    if let Some([x, y]) = keys.clone().find_map(|key: &SliceKey| key.pivot) {
        frame.pivot = [x as f32 / width as f32, y as f32 / height as f32];
    }
    frame.nine_slice =
        keys.filter_map(|key| key.center)
            .next()
            .map(|[left, top, right, bottom]| {
                let inside = |at: i64, side: u32| at.clamp(0, side.into()) as u32;
                Borders {
                    left: inside(left, width),
                    top: inside(top, height),
                    right: width - inside(right, width),
                    bottom: height - inside(bottom, height),
                }
            });
}
