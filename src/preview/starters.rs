//! What a new variant or target can start from: the gallery's recipes, and the project's folders.

use walkdir::{DirEntry, WalkDir};

use super::project::Project;
use super::protocol::{Starter, Starters};
use crate::manifest::keys::Family;
use crate::manifest::paths::tidy;
use crate::manifest::values_of;

const GALLERY: &str = include_str!("../../docs/recipes/gallery.toml");
/// The folders are only suggestions, so a large project need not be walked to its end.
const FOLDER_DEPTH: usize = 3;
const MOST_FOLDERS: usize = 500;

pub fn starters(project: &Project) -> Starters {
    let manifest = values_of(GALLERY).expect("the gallery is a manifest");
    let variants = manifest["atlas"]["gallery"]["variants"].as_object();
    let gallery = variants
        .into_iter()
        .flatten()
        .map(|(name, variant)| Starter {
            name: name.clone(),
            variant: variant.clone(),
        });
    Starters {
        kinds: Family::ALL.map(Family::name).into(),
        gallery: gallery.collect(),
        folders: folders(project),
    }
}

fn folders(project: &Project) -> Vec<String> {
    let planned = project.read().and_then(|text| project.plan(&text, &[]));
    let output = planned
        .map(|(manifest, _)| project.root.join(manifest.output))
        .ok();
    let may_hold_art = |entry: &DirEntry| {
        let name = entry.file_name().to_string_lossy();
        entry.file_type().is_dir()
            && !name.starts_with('.')
            && name != "node_modules"
            && Some(entry.path()) != output.as_deref()
    };
    let walk = WalkDir::new(&project.root)
        .min_depth(1)
        .max_depth(FOLDER_DEPTH)
        .sort_by_file_name();
    let folders = walk.into_iter().filter_entry(may_hold_art).flatten();
    let path = |entry: DirEntry| {
        Some(tidy(
            entry.path().strip_prefix(&project.root).ok()?.to_str()?,
        ))
    };
    folders.filter_map(path).take(MOST_FOLDERS).collect()
}
