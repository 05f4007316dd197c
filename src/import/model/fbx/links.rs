//! The files that an FBX, an OBJ or its material library names. Their paths are often those of their maker's disk.

use serde::{Deserialize, Serialize};

use super::maps::{Maps, embedded, written_path};
use super::materials::name_of;
use super::{load, options};
use crate::diagnostic::Result;
use crate::import::model::{Purpose, Reading};
use crate::manifest::paths::has_extension;

#[derive(Serialize, Deserialize)]
pub struct Link {
    /// The path as the file has it.
    pub written: String,
    pub role: Role,
}

#[derive(PartialEq, Serialize, Deserialize)]
pub enum Role {
    /// An OBJ's `.mtl`, which has links of its own.
    Library,
    /// The base colour map of the material of this name.
    BaseColor(String),
    OtherMap,
}

/// The links of an `.fbx`, an `.obj` or an `.mtl`. A picture that the file holds is not among them.
pub fn links(path: &str, bytes: &[u8]) -> Result<Vec<Link>> {
    if has_extension(path, &["obj"]) {
        let link = |written| Link {
            written,
            role: Role::Library,
        };
        return Ok(libraries(bytes).into_iter().map(link).collect());
    }
    let mut options = options(path, bytes);
    (options.ignore_geometry, options.ignore_animation) = (true, true);
    let scene = load(bytes, options)?;
    let mut links = Vec::new();
    for material in &scene.materials {
        let maps = Maps::of(material);
        let base = maps
            .base_color
            .map(|map| (map, Role::BaseColor(name_of(material))));
        let others = maps.others().map(|map| (map, Role::OtherMap));
        for (map, role) in base.into_iter().chain(others) {
            let written = written_path(map).to_owned();
            links.extend(embedded(map).is_none().then_some(Link { written, role }));
        }
    }
    Ok(links)
}

/// The files of an OBJ's `mtllib` lines. A line may have several, and a name may have spaces.
fn libraries(obj: &[u8]) -> Vec<String> {
    let text = String::from_utf8_lossy(obj);
    let lines = text.match_indices("mtllib").filter_map(|(at, word)| {
        let before = text[..at].trim_end_matches([' ', '\t', '\u{feff}']);
        let starts_line = before.is_empty() || before.ends_with(['\n', '\r']);
        starts_line.then(|| text[at + word.len()..].split(['\n', '\r']).next())?
    });
    let names = lines.flat_map(|line| line.split_inclusive(".mtl "));
    let mut names = Vec::from_iter(names.map(|name| name.trim().trim_matches('"').to_owned()));
    names.retain(|name| !name.is_empty());
    names.sort();
    names.dedup();
    names
}

/// All of an OBJ's `.mtl` files as one.
#[derive(Default)]
pub struct Library {
    pub text: Vec<u8>,
    /// One that was not found.
    pub missing: Option<String>,
}

impl Library {
    pub fn of(path: &str, bytes: &[u8], reading: &Reading, purpose: Purpose) -> Result<Self> {
        let mut library = Self::default();
        if purpose != Purpose::Drawing || !has_extension(path, &["obj"]) {
            return Ok(library);
        }
        for written in libraries(bytes) {
            match reading.found(path, &written) {
                Some(found) => {
                    let text = (reading.read)(found)?;
                    let text = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&text);
                    library.text.extend(text.iter().chain(b"\n"));
                }
                None => library.missing = Some(written),
            }
        }
        Ok(library)
    }
}
