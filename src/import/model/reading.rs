//! What reading a model takes beside its own bytes.

use super::buffers::ReadSideFile;
use super::textures::TextureFile;
use crate::diagnostic::Result;
use crate::plan::names::closest_glob;
use crate::settings::ViewSettings;

pub struct Reading<'a> {
    /// For `textures`, and for where linked files were found.
    pub settings: &'a ViewSettings,
    pub read: ReadSideFile<'a>,
    pub warn: &'a dyn Fn(String),
    /// Whether an FBX's takes that only hold a pose become clips.
    pub keeps_poses: bool,
}

impl<'a> Reading<'a> {
    /// The path that `textures` has for a material.
    pub(super) fn picture_for(&self, material: &str) -> Option<&'a str> {
        closest_glob(&self.settings.textures, material).map(String::as_str)
    }

    /// Where the file is that `model` names as `written`.
    pub(super) fn found(&self, model: &str, written: &str) -> Option<&'a str> {
        Some(self.settings.links.get(model)?.get(written)?)
    }

    pub(super) fn picture(&self, path: &str) -> Result<TextureFile> {
        Ok(TextureFile::new(path, (self.read)(path)?))
    }

    pub(super) fn warn_of(&self, model: &str, what: String) {
        (self.warn)(format!("{model}: {what}"));
    }
}
