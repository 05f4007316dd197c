//! The data files that tell each engine where the frames are.

mod aseprite;
mod bevy;
mod common;
pub mod godot;
mod json;
mod libgdx;
mod phaser;
mod sparrow;
mod unity;
mod unreal;

use super::sheet::Sheet;
use crate::diagnostic::{Diagnostic, Result};
use crate::export::OutputFile;
use crate::pixels::Plane;
use crate::settings::Format;

pub fn write(sheet: &Sheet, formats: &[Format]) -> Result<Vec<OutputFile>> {
    let mut files = Vec::new();
    for &format in formats {
        files.extend(match format {
            Format::Json => json::write(sheet),
            Format::Phaser => vec![phaser::write(sheet)],
            Format::Aseprite => aseprite::write(sheet),
            Format::Godot => godot::write(sheet),
            Format::Libgdx => vec![libgdx::write(sheet)],
            Format::Sparrow => sparrow::write(sheet)?,
            Format::Unity => unity::write(sheet),
            Format::Unreal => unreal::write(sheet)?,
            Format::Bevy => vec![bevy::write(sheet)],
        });
    }
    Ok(files)
}

/// Refuses what the table of formats says that one of `formats` cannot carry.
pub fn check(sheet: &Sheet, formats: &[Format]) -> Result<()> {
    let picture = sheet.picture_link(0, Plane::Color);
    for format in formats.iter().map(|format| format.traits()) {
        let frames = sheet
            .entries
            .iter()
            .map(|entry| (&entry.name, Some(entry.path)));
        let clips = sheet
            .clips
            .iter()
            .map(|clip| (&clip.animation.name, Some(clip.path)));
        for (name, path) in clips.chain(frames).chain([(&picture, None)]) {
            if let Some(reason) = (format.refuses_name)(name) {
                let message = format!(
                    "the `{}` format cannot carry the name `{}`: {reason}",
                    format.name,
                    name.escape_debug()
                );
                let mut error =
                    Diagnostic::new(message).hint("rename it, or leave that format out");
                error.file = path.map(str::to_owned);
                return Err(error);
            }
        }
        if let Some(clip) = sheet
            .clips
            .iter()
            .find(|clip| clip.page.is_none() && !format.spans_pages)
        {
            let message = format!(
                "the animation `{}` does not fit one page, and the `{}` format cannot span pages",
                clip.animation.name, format.name
            );
            return Err(Diagnostic::new(message)
                .in_file(clip.path)
                .hint("raise `max_size`, or leave that format out"));
        }
    }
    Ok(())
}
