//! What several formats need of a sheet.

use std::collections::HashSet;

use crate::export::sprites::naming::{claim, underscored};
use crate::export::sprites::sheet::{Clip, Sheet, SheetFrame};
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

/// An animation's frames as `<animation>/00`, `<animation>/01`, ..., in the order that they play.
pub fn numbered<'a>(sheet: &'a Sheet, clip: &Clip) -> Vec<(String, &'a SheetFrame<'a>)> {
    let played = clip.animation.played();
    let digits = played.len().saturating_sub(1).to_string().len();
    let name = |number| format!("{}/{number:0digits$}", clip.animation.name);
    let entries = played.iter().map(|&index| &sheet.entries[index]);
    (0..played.len()).map(name).zip(entries).collect()
}

/// A frame's pivot as a share of its trimmed rectangle, from the bottom left. It is for engines that know no trim.
pub fn pivot_in_trim(entry: &SheetFrame) -> [f64; 2] {
    let share = |axis: usize, start: u32, side: u32| {
        let pixels = f64::from(entry.pivot[axis]) * f64::from(entry.source_size[axis]);
        (pixels - f64::from(start)) / f64::from(side)
    };
    let trim = entry.trim;
    let shares = [
        share(0, trim.x, trim.width),
        1.0 - share(1, trim.y, trim.height),
    ];
    // Adding zero turns a negative zero into a plain one.
    shares.map(|share| (share * 1e6).round() / 1e6 + 0.0)
}
