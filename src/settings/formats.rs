//! The data formats of atlases and flipbooks, and what each can carry.
//! The manifest's checks, the writers and the table in `docs/engines.md` all follow this one table.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Format {
    Json,
    Phaser,
    Aseprite,
    Godot,
    Libgdx,
    Sparrow,
    Unity,
    Unreal,
    Bevy,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum Turn {
    Clockwise,
    Anticlockwise,
}

pub struct FormatTraits {
    pub format: Format,
    pub name: &'static str,
    /// What follows the stem in a file's name.
    pub ending: &'static str,
    /// The way that its readers expect a rotated frame to be turned, if they can draw one.
    pub turn: Option<Turn>,
    /// Whether it can say that colour is multiplied by alpha.
    pub premultiplied: bool,
    /// Whether an animation may lie on several pages.
    pub spans_pages: bool,
    /// Why it cannot carry a frame's or an animation's name, if it cannot.
    pub refuses_name: fn(&str) -> Option<&'static str>,
}

#[rustfmt::skip]
const TABLE: [FormatTraits; 9] = [
    FormatTraits { format: Format::Json, name: "json", ending: ".json", turn: Some(Turn::Clockwise), premultiplied: true, spans_pages: true, refuses_name: reserved_in_javascript },
    FormatTraits { format: Format::Phaser, name: "phaser", ending: ".phaser.json", turn: None, premultiplied: false, spans_pages: true, refuses_name: reserved_in_javascript },
    FormatTraits { format: Format::Aseprite, name: "aseprite", ending: ".aseprite.json", turn: None, premultiplied: false, spans_pages: false, refuses_name: |_| None },
    FormatTraits { format: Format::Godot, name: "godot", ending: ".tres", turn: None, premultiplied: false, spans_pages: true, refuses_name: |_| None },
    FormatTraits { format: Format::Libgdx, name: "libgdx", ending: ".atlas", turn: Some(Turn::Anticlockwise), premultiplied: true, spans_pages: true, refuses_name: breaks_a_libgdx_line },
    FormatTraits { format: Format::Sparrow, name: "sparrow", ending: ".xml", turn: Some(Turn::Clockwise), premultiplied: false, spans_pages: false, refuses_name: illegal_in_xml },
    FormatTraits { format: Format::Unity, name: "unity", ending: ".meta", turn: None, premultiplied: false, spans_pages: true, refuses_name: |_| None },
    FormatTraits { format: Format::Unreal, name: "unreal", ending: ".paper2dsprites", turn: None, premultiplied: false, spans_pages: false, refuses_name: |_| None },
    FormatTraits { format: Format::Bevy, name: "bevy", ending: ".rs", turn: None, premultiplied: false, spans_pages: true, refuses_name: |_| None },
];

impl Format {
    pub fn all() -> impl Iterator<Item = Self> {
        TABLE.iter().map(|row| row.format)
    }

    pub fn traits(self) -> &'static FormatTraits {
        let row = TABLE.iter().find(|row| row.format == self);
        row.expect("every format has a row")
    }

    pub fn name(self) -> &'static str {
        self.traits().name
    }
}

/// Loaders keep frames in JavaScript objects, where these mean something else.
fn reserved_in_javascript(name: &str) -> Option<&'static str> {
    let is_reserved = ["__BASE", "__proto__", "hasOwnProperty"].contains(&name);
    is_reserved.then_some("Phaser reserves it")
}

fn breaks_a_libgdx_line(name: &str) -> Option<&'static str> {
    if name.contains(':') {
        return Some("a colon is read as a field");
    }
    (name.contains(char::is_control) || name.trim() != name)
        .then_some("it has a control character, or a space at one end")
}

fn illegal_in_xml(name: &str) -> Option<&'static str> {
    name.contains(|letter: char| letter.is_control() || matches!(letter, '\u{fffe}' | '\u{ffff}'))
        .then_some("it has a character that XML cannot hold")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_manual_has_the_same_table() {
        let manual = include_str!("../../docs/engines.md");
        let yes = |can| if can { "yes" } else { "no" };
        for row in &TABLE {
            let turn = row.turn.map(|turn| format!("{turn:?}").to_lowercase());
            let line = format!(
                "| `{}` | `{}` | {} | {} | {} |",
                row.name,
                row.ending,
                turn.as_deref().unwrap_or("no"),
                yes(row.premultiplied),
                yes(row.spans_pages)
            );
            assert!(manual.contains(&line), "docs/engines.md needs {line}");
        }
    }
}
