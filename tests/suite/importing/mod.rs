//! Picture files as artists save them.

mod aseprite;
pub mod aseprite_file;
mod corpus;
mod damaged;
pub mod files;
mod formats;
mod layers;
mod leniency;
mod packed;
pub mod psd_file;
mod sheets;
mod svg;

use crate::sprites::art::atlas_project;
use crate::sprites::atlas::Atlas;
use crate::support::Project;

/// A project whose atlas holds one file.
fn project_of(file: &str, bytes: impl AsRef<[u8]>, keys: &str) -> Project {
    let project = atlas_project(keys, &[]);
    project.write(&format!("in/{file}"), bytes);
    project
}

#[track_caller]
fn imported(file: &str, bytes: impl AsRef<[u8]>, keys: &str) -> Atlas {
    Atlas::build(&project_of(file, bytes, keys))
}
