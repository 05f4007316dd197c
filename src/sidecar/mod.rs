//! Sidecars: the files beside a picture in which an editor keeps that picture's import settings.
//!
//! fxbake, the editor and the editor's users all write to a sidecar. It is therefore merged and never replaced,
//! and a change to it is no damage as long as fxbake's part still holds.

mod conflict;
mod godot;
pub mod unity;

use std::collections::BTreeMap;

/// The values that fxbake put into a sidecar, by name. The record keeps them, so that the next merge
/// can tell which values somebody else has changed since.
pub type Written = BTreeMap<String, String>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sidecar {
    /// `hero.png.meta`
    Unity,
    /// `hero.png.import`
    Godot,
}

/// What is known of the last time that fxbake wrote a sidecar.
#[derive(Clone, Copy)]
pub enum Base<'a> {
    Written(&'a Written),
    /// The record lists the file but not its values, as the records of fxbake 0.2.0 do.
    Unknown,
    /// The editor made the file.
    Never,
}

impl Sidecar {
    pub fn named(name: &str) -> Option<Self> {
        match name.rsplit_once('.')?.1 {
            "meta" => Some(Self::Unity),
            "import" => Some(Self::Godot),
            _ => None,
        }
    }

    pub fn written(self, ours: &str) -> Written {
        match self {
            Self::Unity => unity::written(&lines_of(ours)),
            Self::Godot => godot::written(&lines_of(ours)),
        }
    }

    /// Whether `text` still describes the picture as it was when fxbake wrote `written`.
    pub fn is_current(self, text: &str, written: &Written) -> bool {
        let lines = lines_of(text);
        !conflict::has_markers(&lines)
            && match self {
                Self::Unity => unity::is_current(&lines, written),
                Self::Godot => godot::is_current(&lines, written),
            }
    }

    /// Puts fxbake's part of `ours` into the `existing` text, whose line ends stay.
    pub fn merge(self, existing: &str, base: Base, ours: &str) -> String {
        let (sides, ours) = (conflict::sides(lines_of(existing)), lines_of(ours));
        let merged = match self {
            Self::Unity => unity::merge(sides, base, ours),
            Self::Godot => godot::merge(sides.current, &ours),
        };
        let line_end = if existing.contains("\r\n") {
            "\r\n"
        } else {
            "\n"
        };
        merged.join(line_end) + line_end
    }
}

fn lines_of(text: &str) -> Vec<String> {
    let lines = text.trim_start_matches('\u{feff}').lines();
    lines.map(str::to_owned).collect()
}
