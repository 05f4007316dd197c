//! Paths as the manifest has them into paths as the disk has them.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use super::spelling::{composed, folded};
use crate::diagnostic::{Result, bail};

pub const PICTURE_EXTENSIONS: [&str; 15] = [
    "png", "apng", "jpg", "jpeg", "tga", "bmp", "webp", "gif", "psd", "psb", "ase", "aseprite",
    "svg", "kra", "ora",
];
/// The pictures whose layers can be hidden or taken apart.
pub const LAYERED_EXTENSIONS: [&str; 4] = ["psd", "psb", "ase", "aseprite"];
/// The data files of packed atlases. A folder's search passes them over, as most such files are something else.
pub const PACKED_EXTENSIONS: [&str; 3] = ["json", "xml", "atlas"];
pub const PALETTE_EXTENSIONS: [&str; 4] = ["gpl", "hex", "pal", "txt"];
pub const MODEL_EXTENSIONS: [&str; 4] = ["glb", "gltf", "fbx", "obj"];
/// The models that are not glTF.
pub const CONVERTED_EXTENSIONS: [&str; 2] = ["fbx", "obj"];

/// `path` without its last extension, if it has one.
pub fn stem(path: &str) -> &str {
    let parts = path.rsplit_once('.');
    let parts = parts.filter(|(_, extension)| !extension.contains('/'));
    parts.map_or(path, |(stem, _)| stem)
}

#[inline]
pub fn has_extension(path: &str, extensions: &[&str]) -> bool {
    let dot = path.bytes().rposition(|byte| byte == b'.');
    dot.is_some_and(|dot| {
        extensions
            .iter()
            .any(|known| known.eq_ignore_ascii_case(&path[dot + 1..]))
    })
}

/// `path` with `/` between its parts, and none that is empty, `.` or undone by `..`.
/// The manifest's own folder is `.`.
pub fn tidy(path: &str) -> String {
    let path = path.replace('\\', "/");
    let mut parts: Vec<&str> = Vec::new();
    for part in path.split('/') {
        match part {
            "" | "." => {}
            ".." if parts.last().is_some_and(|last| *last != "..") => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    // Two slashes start the name of a network share.
    let slashes = path.bytes().take_while(|byte| *byte == b'/').count().min(2);
    match format!("{}{}", &path[..slashes], parts.join("/")) {
        empty if empty.is_empty() => ".".into(),
        path => path,
    }
}

/// `name` inside `folder`, both tidy.
pub fn join(folder: &str, name: &str) -> String {
    match folder {
        "." => name.into(),
        _ if name.is_empty() || folder.ends_with('/') => [folder, name].concat(),
        _ => [folder, "/", name].concat(),
    }
}

/// The folder that holds `path`, and its name there.
pub fn split(path: &str) -> (&str, &str) {
    match path.rsplit_once('/') {
        Some(("", name)) => ("/", name),
        Some(parts) => parts,
        None => (".", path),
    }
}

/// How much of a path exists.
pub struct Located {
    /// The part that exists, as the disk spells it.
    pub found: String,
    /// The rest, as written. Empty when it all exists.
    pub missing: String,
}

impl Located {
    pub fn path(&self) -> String {
        if self.missing.is_empty() {
            self.found.clone()
        } else {
            join(&self.found, &self.missing)
        }
    }
}

/// Finds files whatever their letter case or form of accent, so that a manifest written on one
/// system means the same on every other.
pub struct Disk {
    root: PathBuf,
    /// For each folder listed, its names by their folded form.
    listings: HashMap<String, HashMap<String, Vec<String>>>,
}

impl Disk {
    pub fn new(root: &Path) -> Self {
        Self {
            root: root.to_owned(),
            listings: HashMap::new(),
        }
    }

    /// Follows a tidy path as far as it exists.
    pub fn locate(&mut self, path: &str) -> Result<Located> {
        let anchor = Path::new(path).ancestors().last().and_then(Path::to_str);
        let (mut found, mut missing) = match anchor {
            _ if path == "." => (".".to_owned(), ""),
            Some("") | None => (".".to_owned(), path),
            Some(anchor) => {
                let (anchor, rest) = path.split_at(anchor.len());
                (anchor.to_owned(), rest.trim_start_matches('/'))
            }
        };
        while !missing.is_empty() {
            let (part, rest) = missing.split_once('/').unwrap_or((missing, ""));
            let Some(name) = self.spelling(&found, part)? else {
                break;
            };
            (found, missing) = (join(&found, &name), rest);
        }
        Ok(Located {
            found,
            missing: missing.into(),
        })
    }

    /// The names in a folder, in no order.
    pub fn names(&mut self, folder: &str) -> impl Iterator<Item = &str> {
        self.listing(folder).values().flatten().map(String::as_str)
    }

    fn spelling(&mut self, folder: &str, typed: &str) -> Result<Option<String>> {
        let place = self.root.join(folder).join(typed);
        let Some(names) = self.listing(folder).get(&folded(typed)) else {
            // `..`, and what lies in a folder that can be entered but not listed.
            return Ok(place.exists().then(|| typed.into()));
        };
        let same_case = |name: &&String| composed(name) == composed(typed);
        let exact = names.iter().find(|name| *name == typed);
        match (exact.or(names.iter().find(same_case)), &names[..]) {
            (Some(name), _) | (None, [name]) => Ok(Some(name.clone())),
            _ => bail!("`{typed}` could be `{}`", names.join("` or `")),
        }
    }

    fn listing(&mut self, folder: &str) -> &HashMap<String, Vec<String>> {
        self.listings.entry(folder.into()).or_insert_with(|| {
            let mut listing: HashMap<String, Vec<String>> = HashMap::new();
            let entries = fs::read_dir(self.root.join(folder)).into_iter().flatten();
            for name in entries.filter_map(|entry| entry.ok()?.file_name().into_string().ok()) {
                let alike = listing.entry(folded(&name)).or_default();
                alike.push(name);
                alike.sort();
            }
            listing
        })
    }
}
