//! Unity's `.meta`. Its GUID and its sprites' IDs always stay, since scenes refer to those.

mod settings;
mod sprites;
mod yaml;

pub use settings::SECONDARY_TEXTURES;
pub use yaml::scalar;

use super::conflict::{self, Sides};
use super::{Base, Written, lines_of};

/// A key of the file, and of [`Written`].
pub const GUID: &str = "guid";
const IMPORTER: &str = "TextureImporter";

pub fn guid(text: &str) -> Option<&str> {
    let mut lines = text.trim_start_matches('\u{feff}').lines();
    let guid = lines.find_map(|line| line.strip_prefix("guid:"))?.trim();
    (guid.len() == 32).then_some(guid)
}

pub fn sprite_names(text: &str) -> Vec<String> {
    sprites::names(&conflict::sides(lines_of(text)).current)
}

pub(super) fn written(ours: &[String]) -> Written {
    let mut written = settings::written(ours);
    written.insert(GUID.into(), yaml::value(ours, &[GUID]));
    written.extend(sprites::written(ours));
    written
}

pub(super) fn is_current(lines: &[String], written: &Written) -> bool {
    is_whole(lines) && sprites::is_current(lines, written)
}

/// `ours` already has the GUID of the existing file.
pub(super) fn merge(sides: Sides, base: Base, ours: Vec<String>) -> Vec<String> {
    let mut lines = sides.current;
    if yaml::find(&lines, &[IMPORTER]).is_none() {
        return ours;
    }
    if !is_whole(&lines) {
        let importer = yaml::get(&lines, &[IMPORTER]).to_vec();
        lines.clone_from(&ours);
        yaml::set(&mut lines, &[IMPORTER], &importer);
    }
    yaml::drop_repeated_keys(&mut lines, IMPORTER);
    settings::merge(&mut lines, base, &ours);
    sprites::merge(&mut lines, &sides.incoming, base, &ours);
    lines
}

fn is_whole(lines: &[String]) -> bool {
    let keys = [GUID, IMPORTER];
    keys.iter().all(|key| yaml::find(lines, &[key]).is_some())
}
