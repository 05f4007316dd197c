//! A sheet as Rust constants, for Bevy, which has no atlas file of its own.
//! The file names no crate, so that it compiles with any version of Bevy.

use std::collections::HashSet;

use super::common::{duration_ms, pivot_in_trim};
use crate::export::OutputFile;
use crate::export::sprites::naming::{claim, underscored};
use crate::export::sprites::sheet::{Clip, Sheet, SheetFrame};
use crate::pixels::{Borders, Filter, Plane};
use crate::settings::Format;

const TYPES: &str = "\
// Written by fxbake. The next build replaces any edit.

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Page {
    /// The picture's file, which lies beside this one.
    pub image: &'static str,
    /// The name and the file of each companion page, such as `normal`.
    pub maps: &'static [(&'static str, &'static str)],
    pub size: [u32; 2],
    /// The left, top, right and bottom of each frame, for a `TextureAtlasLayout`.
    pub rects: &'static [[u32; 4]],
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Frame {
    pub name: &'static str,
    /// An index into `PAGES`.
    pub page: usize,
    /// An index into that page's `rects`.
    pub index: usize,
    /// The `Anchor` that stands the trimmed frame on its pivot.
    pub anchor: [f32; 2],
    /// A nine-slice's left, top, right and bottom.
    pub borders: Option<[u32; 4]>,
    pub seconds: f32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Animation {
    pub name: &'static str,
    /// In the order that they play.
    pub frames: &'static [Frame],
    pub repeats: bool,
}
";

pub fn write(sheet: &Sheet) -> OutputFile {
    let frame_names = identifiers(sheet.entries.iter().map(|entry| &*entry.name));
    let clip_names = identifiers(sheet.clips.iter().map(|clip| &*clip.animation.name));
    let (mut rects, mut frames) = (vec![String::new(); sheet.pages().len()], Vec::new());
    let mut counts = vec![0; rects.len()];
    for entry in &sheet.entries {
        let (page, [x, y]) = (entry.places[0].page, entry.places[0].position);
        let [width, height] = entry.trim.size();
        rects[page] += &format!("            {:?},\n", [x, y, x + width, y + height]);
        frames.push(frame(entry, counts[page]));
        counts[page] += 1;
    }
    let pages = sheet
        .pages()
        .map(|number| page(sheet, number, &rects[number]));
    let clips = sheet.clips.iter().map(|clip| animation(clip, &frame_names));
    let text = format!(
        "{TYPES}\n\
         /// The resolution. A sprite has its size in the world when it is scaled by `1.0 / SCALE`.\n\
         pub const SCALE: f32 = {:?};\n\
         /// Whether the art is to be drawn with nearest filtering.\n\
         pub const IS_PIXEL_ART: bool = {};\n\n\
         pub const PAGES: &[Page] = &[\n{}];\n{}{}",
        sheet.names.resolution.0,
        sheet.filter == Filter::Nearest,
        pages.collect::<String>(),
        constants("Frame", &frame_names, frames.into_iter()),
        constants("Animation", &clip_names, clips),
    );
    OutputFile::new(sheet.data_file(0, Format::Bevy), text)
}

fn page(sheet: &Sheet, page: usize, rects: &str) -> String {
    let maps = sheet
        .maps
        .iter()
        .map(|&map| (map.name(), sheet.picture_link(page, map)));
    format!(
        "    Page {{\n        image: {:?},\n        maps: &{:?},\n        size: {:?},\n        rects: &[\n{rects}        ],\n    }},\n",
        sheet.picture_link(page, Plane::Color),
        Vec::from_iter(maps),
        sheet.page_sizes[page],
    )
}

fn frame(entry: &SheetFrame, index: usize) -> String {
    let sides = |borders: Borders| [borders.left, borders.top, borders.right, borders.bottom];
    format!(
        "Frame {{ name: {:?}, page: {}, index: {index}, anchor: {:?}, borders: {:?}, seconds: {:?} }}",
        entry.name,
        entry.places[0].page,
        pivot_in_trim(entry).map(|share| (share - 0.5) as f32),
        entry.nine_slice.map(sides),
        duration_ms(entry) / 1000.0,
    )
}

fn animation(clip: &Clip, frame_names: &[String]) -> String {
    let played = clip.animation.played().into_iter();
    let frames = played.map(|index| format!("super::frames::{}", frame_names[index]));
    format!(
        "Animation {{ name: {:?}, frames: &[{}], repeats: {} }}",
        clip.animation.name,
        Vec::from_iter(frames).join(", "),
        clip.animation.looping
    )
}

/// For the `kind` `Frame`: a module `frames` with a constant for each, and the list `FRAMES` of them all.
fn constants(kind: &str, names: &[String], values: impl Iterator<Item = String>) -> String {
    let (module, list) = (kind.to_lowercase() + "s", kind.to_uppercase() + "S");
    let (mut definitions, mut all) = (String::new(), String::new());
    for (name, value) in names.iter().zip(values) {
        definitions += &format!("    pub const {name}: super::{kind} = super::{value};\n");
        all += &format!("    {module}::{name},\n");
    }
    format!("\npub mod {module} {{\n{definitions}}}\n\npub const {list}: &[{kind}] = &[\n{all}];\n")
}

/// `knight/shield@red` is `KNIGHT_SHIELD_RED`. A name that comes again gets `_` after it.
fn identifiers<'a>(names: impl Iterator<Item = &'a str>) -> Vec<String> {
    let spell = |letter: char| match letter {
        _ if letter.is_ascii_alphanumeric() => letter.to_ascii_uppercase().into(),
        _ if letter.is_alphanumeric() => format!("U{:04X}", u32::from(letter)),
        _ => "_".to_owned(),
    };
    let mut taken = HashSet::from(["_".to_owned()]);
    let identifier = |name: &str| {
        let start = if name.starts_with(|letter: char| letter.is_ascii_digit()) {
            "_"
        } else {
            ""
        };
        let spelled = start.to_owned() + &name.chars().map(spell).collect::<String>();
        claim(underscored(&spelled), &mut taken)
    };
    names.map(identifier).collect()
}
