//! The data files that tell each engine where the frames are.

mod aseprite;
mod godot;
mod json;
mod libgdx;
mod phaser;
mod sparrow;

use std::collections::HashSet;

use super::naming::{claim, underscored};
use super::sheet::{Entry, Sheet};
use crate::diagnostic::{Diagnostic, Result};
use crate::export::OutputFile;
use crate::settings::{DEFAULT_FPS, Format};

pub fn write(sheet: &Sheet, formats: &[Format]) -> Result<Vec<OutputFile>> {
    let mut files = Vec::new();
    for &format in formats {
        files.extend(match format {
            Format::Json => json::write(sheet)?,
            Format::Phaser => vec![phaser::write(sheet)?],
            Format::Aseprite => aseprite::write(sheet)?,
            Format::Godot => vec![godot::write(sheet)],
            Format::Libgdx => vec![libgdx::write(sheet)?],
            Format::Sparrow => sparrow::write(sheet)?,
        });
    }
    Ok(files)
}

/// The error for a name that a format has no way to write.
fn unwritable(format: Format, name: &str, reason: &str) -> Diagnostic {
    let format = format.name();
    let name = name.escape_debug();
    let message = format!("the `{format}` format cannot carry the name `{name}`: {reason}");
    Diagnostic::new(message).hint("rename it, or leave that format out")
}

/// Refuses an animation that spans pages, for a format whose every file stands alone.
fn refuse_spanning(format: Format, sheet: &Sheet) -> Result<()> {
    let Some(clip) = sheet.clips.iter().find(|clip| clip.page.is_none()) else {
        return Ok(());
    };
    let message = format!(
        "the animation `{}` does not fit one page, and the `{}` format cannot span pages",
        clip.animation.name,
        format.name()
    );
    let error = Diagnostic::new(message).in_file(clip.path);
    Err(error.hint("raise `max_size`, or leave that format out"))
}

/// The frames that need a name of their own in a format that otherwise knows only animations.
fn loose_entries<'a>(sheet: &'a Sheet) -> impl Iterator<Item = (usize, &'a Entry<'a>)> {
    let mut played = vec![false; sheet.entries.len()];
    for &index in sheet.clips.iter().flat_map(|clip| &clip.animation.frames) {
        played[index] = true;
    }
    let entries = sheet.entries.iter().enumerate();
    entries.filter(move |(index, entry)| entry.still || !played[*index])
}

/// `names`, with `_` after each that is in `kept`, for a format that lists stills and animations together.
fn apart_from(kept: &[&str], names: &[&str]) -> Vec<String> {
    let mut taken: HashSet<String> = kept.iter().chain(names).map(|&name| name.into()).collect();
    let kept: HashSet<&str> = kept.iter().copied().collect();
    let apart = |&name: &&str| match kept.contains(name) {
        true => claim(underscored(name), &mut taken),
        false => name.to_owned(),
    };
    names.iter().map(apart).collect()
}

fn clip_names<'a>(sheet: &'a Sheet) -> Vec<&'a str> {
    let clips = sheet.clips.iter();
    clips.map(|clip| &*clip.animation.name).collect()
}

fn loose_names<'a>(sheet: &'a Sheet) -> Vec<&'a str> {
    let entries = loose_entries(sheet);
    entries.map(|(_, entry)| &*entry.name).collect()
}

/// A frame's duration, for a format in which every frame needs one.
fn duration_ms(entry: &Entry) -> f32 {
    entry.duration_ms.unwrap_or(1000.0 / DEFAULT_FPS)
}

/// A frame's pivot in pixels from the top left of its untrimmed canvas.
fn pivot_pixels(entry: &Entry) -> [f32; 2] {
    let pixels = |axis: usize| entry.pivot[axis] * entry.source_size[axis] as f32;
    [0, 1].map(|axis| (pixels(axis) * 1000.0).round() / 1000.0)
}
