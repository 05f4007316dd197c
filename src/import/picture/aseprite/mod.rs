//! Aseprite's own files, drawn as Aseprite exports them.
//!
//! The format is described in `docs/ase-file-specs.md` of Aseprite's repository.

mod blend;
mod document;
mod parse;
mod render;

use std::collections::{HashMap, HashSet};

use rayon::prelude::*;

use super::decode::{Decode, animated};
use crate::diagnostic::Result;
use crate::pixels::{Animation, Borders, Frame, Frames};
use crate::plan::names::NameGlobs;
use document::{Document, Layer, SliceKey};

pub fn is_aseprite(bytes: &[u8]) -> bool {
    matches!(bytes, [_, _, _, _, 0xe0, 0xa5, ..])
}

pub fn layer_names(bytes: &[u8]) -> Result<Vec<String>> {
    Ok(parse::parse(bytes)?
        .layers
        .into_iter()
        .map(|layer| layer.name)
        .collect())
}

pub fn profile(bytes: &[u8]) -> Result<Option<&[u8]>> {
    Ok(parse::parse(bytes)?.profile)
}

pub fn decode(bytes: &[u8], how: Decode, hide: &NameGlobs) -> Result<Frames> {
    let mut document = parse::parse(bytes)?;
    choose_layers(&mut document.layers, hide);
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

    let mut frames = animated(drawn.into_iter().collect::<Result<_>>()?, None);
    for (index, frame) in frames.frames.iter_mut().enumerate() {
        apply_slices(frame, index, &document);
    }
    if how == Decode::AllFrames {
        rename_twins(&mut document.tags);
        frames.animations.extend(document.tags);
    }
    Ok(frames)
}

fn choose_layers(layers: &mut [Layer], hide: &NameGlobs) {
    for index in 0..layers.len() {
        let layer = &layers[index];
        let by_default = layer.visible && layer.parent.is_none_or(|parent| layers[parent].exported);
        layers[index].exported = !layer.is_reference
            && hide
                .verdict(&layer.name)
                .map_or(by_default, |is_hidden| !is_hidden);
    }
    // A layer that `!` shows needs the groups around it.
    for index in (0..layers.len()).rev() {
        if let Some(parent) = layers[index].parent {
            layers[parent].exported |= layers[index].exported;
        }
    }
}

/// Of the tags that share a name, the second becomes `name_2`, and so on.
fn rename_twins(tags: &mut [Animation]) {
    let mut taken: HashSet<String> = tags.iter().map(|tag| tag.name.clone()).collect();
    let mut counts = HashMap::new();
    for tag in tags {
        let count = counts.entry(tag.name.clone()).or_insert(0);
        *count += 1;
        if *count > 1 {
            let mut names = (*count..).map(|number| format!("{}_{number}", tag.name));
            tag.name = names
                .find(|name| taken.insert(name.clone()))
                .expect("only so many names are taken");
        }
    }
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
