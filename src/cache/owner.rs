//! Which manifest a target's folder belongs to. The header of the folder's record holds the relative path to that manifest.

use std::path::{Component, Path, PathBuf};

use super::outputs::Outputs;
use super::record::{self, Header};
use crate::files::Files;
use crate::manifest::Manifest;
use crate::manifest::spelling::folded;

pub enum Owner {
    This,
    /// Another manifest, which exists.
    Other(PathBuf),
    /// A manifest that has moved or is not on this machine, or that the header does not name.
    Unknown,
}

/// The header that this manifest gives the folder `path`.
pub fn header(outputs: &Outputs, path: &str) -> Header {
    let manifest = normalized(&outputs.place(outputs.manifest));
    Header {
        version: record::VERSION,
        target: path.rsplit('/').next().unwrap_or_default().to_owned(),
        manifest: relative(&normalized(&outputs.place(path)), &manifest),
    }
}

pub fn owner(outputs: &Outputs, path: &str, found: &Header) -> Owner {
    let Some(way_back) = &found.manifest else {
        return Owner::Unknown;
    };
    if found.manifest == header(outputs, path).manifest {
        return Owner::This;
    }
    match normalized(&outputs.place(path).join(way_back)) {
        manifest if is_same_file(&manifest, &outputs.place(outputs.manifest)) => Owner::This,
        manifest if manifest.is_file() => Owner::Other(manifest),
        _ => Owner::Unknown,
    }
}

/// Whether `manifest` has a target or an index whose folder is `folder`. A manifest that cannot be read is assumed to have one.
pub fn bakes_into(manifest: &Path, folder: &Path) -> bool {
    let root = manifest.parent().unwrap_or(manifest);
    let name = manifest.file_name().unwrap_or_default().to_string_lossy();
    let Ok(manifest) = Manifest::load(&Files::new(root), &name) else {
        return true;
    };
    if manifest.index().is_some() && is_same_file(folder, &root.join(&manifest.output)) {
        return true;
    }
    let target = folded(&folder.file_name().unwrap_or_default().to_string_lossy());
    manifest
        .targets
        .iter()
        .any(|other| folded(&other.name) == target)
        && folder
            .parent()
            .is_some_and(|output| is_same_file(output, &root.join(&manifest.output)))
}

/// The path of the manifest `other` for messages, relative to this manifest's folder if possible.
pub fn shown(outputs: &Outputs, other: &Path) -> String {
    relative(&normalized(outputs.files.root()), other)
        .unwrap_or_else(|| other.display().to_string())
}

/// Whether `path` leaves the manifest's folder, as `../assets` does. The path back to the manifest then holds the name
/// of the project's folder, which differs between clones.
pub fn is_outside(path: &str) -> bool {
    !Path::new(path)
        .components()
        .all(|part| matches!(part, Component::Normal(_)))
}

pub fn is_same_file(one: &Path, other: &Path) -> bool {
    one.canonicalize()
        .is_ok_and(|one| other.canonicalize().is_ok_and(|other| one == other))
}

/// `path` with each `..` resolved as text. Links are not followed, so that a relative path means the same in both directions.
pub fn normalized(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for part in path.components() {
        match part {
            Component::ParentDir => drop(normal.pop()),
            part => normal.push(part),
        }
    }
    normal
}

fn relative(folder: &Path, file: &Path) -> Option<String> {
    let (climbed, common) = folder
        .ancestors()
        .enumerate()
        .find(|(_, above)| file.starts_with(above))?;
    let rest = file.strip_prefix(common).ok()?.to_str()?;
    Some("../".repeat(climbed) + &rest.replace(std::path::MAIN_SEPARATOR, "/"))
}
