//! What several formats need of a sheet.

use std::collections::HashSet;

use crate::export::sprites::naming::{claim, underscored};
use crate::export::sprites::sheet::{Sheet, SheetFrame};
use crate::settings::DEFAULT_FPS;

/// The frames that need a name of their own in a format that otherwise knows only animations.
pub fn loose_entries<'a>(sheet: &'a Sheet) -> impl Iterator<Item = (usize, &'a SheetFrame<'a>)> {
    let mut played = vec![false; sheet.entries.len()];
    for &index in sheet.clips.iter().flat_map(|clip| &clip.animation.frames) {
        played[index] = true;
    }
    let entries = sheet.entries.iter().enumerate();
    entries.filter(move |(index, entry)| entry.still || !played[*index])
}

/// `names`, with `_` after each that is in `kept`, for a format that lists stills and animations together.
pub fn apart_from(kept: &[&str], names: &[&str]) -> Vec<String> {
    let mut taken: HashSet<String> = kept.iter().chain(names).map(|&name| name.into()).collect();
    let kept: HashSet<&str> = kept.iter().copied().collect();
    let apart = |&name: &&str| match kept.contains(name) {
        true => claim(underscored(name), &mut taken),
        false => name.to_owned(),
    };
    names.iter().map(apart).collect()
}

pub fn clip_names<'a>(sheet: &'a Sheet) -> Vec<&'a str> {
    let clips = sheet.clips.iter();
    clips.map(|clip| &*clip.animation.name).collect()
}

pub fn loose_names<'a>(sheet: &'a Sheet) -> Vec<&'a str> {
    let entries = loose_entries(sheet);
    entries.map(|(_, entry)| &*entry.name).collect()
}

/// A frame's duration, for a format in which every frame needs one.
pub fn duration_ms(entry: &SheetFrame) -> f32 {
    entry.duration_ms.unwrap_or(1000.0 / DEFAULT_FPS)
}

/// A frame's pivot in pixels from the top left of its untrimmed canvas.
pub fn pivot_pixels(entry: &SheetFrame) -> [f32; 2] {
    let pixels = |axis: usize| entry.pivot[axis] * entry.source_size[axis] as f32;
    [0, 1].map(|axis| (pixels(axis) * 1000.0).round() / 1000.0)
}
