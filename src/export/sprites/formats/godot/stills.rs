//! A file for each still, which a user can drag from Godot's dock onto a node.

use std::collections::HashSet;

use super::text::{external_texture, header};
use super::{atlas_texture, canvas};
use crate::export::OutputFile;
use crate::export::sprites::formats::common::loose_entries;
use crate::export::sprites::naming::underscored;
use crate::export::sprites::sheet::Sheet;
use crate::manifest::spelling::{folded, unportable};
use crate::pixels::Plane;
use crate::settings::Format;

const FOLDER: &str = "sprites";

pub fn write(sheet: &Sheet) -> Vec<OutputFile> {
    let (mut files, mut taken) = (Vec::new(), HashSet::new());
    let mut textures = vec![None; sheet.pages().len()];
    for (_, entry) in loose_entries(sheet).filter(|(_, entry)| !entry.is_tile) {
        let page = entry.places[0].page;
        let texture = textures[page].get_or_insert_with(|| page_texture(sheet, page, &mut files));
        // Two names that differ only in letter case would be one file on most disks.
        let stem = underscored(&portable(&entry.name)).find(|stem| taken.insert(folded(stem)));
        let stem = sheet
            .names
            .resolution
            .stem(&format!("{FOLDER}/{}", stem.unwrap_or_default()));
        let name = sheet.names.data_file(&stem, Format::Godot);
        let path = "../".repeat(name.matches('/').count()) + texture;
        let text = header("AtlasTexture")
            + &external_texture(&path, "page")
            + "\n[resource]\n"
            + &atlas_texture(entry, "ExtResource(\"page\")");
        files.push(OutputFile::new(name, text));
    }
    files
}

/// The file that a page's stills draw from. They share one `CanvasTexture`, so that Godot can draw them in one batch.
fn page_texture(sheet: &Sheet, page: usize, files: &mut Vec<OutputFile>) -> String {
    let (canvas, picture) = (canvas(sheet, page), sheet.picture_file(page, Plane::Color));
    if !canvas.is_needed() {
        return picture;
    }
    let name = sheet.data_file(page, Format::Godot);
    let name = name.trim_end_matches(".tres").to_owned() + ".canvas.tres";
    files.push(OutputFile::new(name.clone(), canvas.resource()));
    name
}

/// A frame's name may hold what a file's name cannot. In such a part of it, all but letters and digits become `_`.
pub fn portable(name: &str) -> String {
    let plain = |letter: char| {
        if letter.is_alphanumeric() {
            letter
        } else {
            '_'
        }
    };
    let mend = |part: &str| match unportable(part) {
        Some(_) => part.chars().map(plain).take(60).chain(['_']).collect(),
        None => part.to_owned(),
    };
    Vec::from_iter(name.split('/').map(mend)).join("/")
}
