//! Atlases, flipbooks and single pictures, in each engine's format. Pictures come before the data that names them.

use std::sync::Arc;

use super::OutputFile;
use crate::diagnostic::Result;
use crate::pixels::Frames;
use crate::settings::{AtlasSettings, FlipbookSettings};

/// One input, or one variant of it, on its way into an atlas.
pub struct Sprite {
    pub name: String,
    /// The input's file, for errors.
    pub path: String,
    pub variant: Option<String>,
    /// The rate at which it plays if it is one of a run of numbered files.
    pub fps: Option<f32>,
    pub frames: Arc<Frames>,
}

/// What one atlas keeps between builds under `watch`, to save time. It never changes the result.
#[derive(Default)]
pub struct AtlasMemory {}

pub fn atlas(
    _target: &str,
    _sprites: &[Sprite],
    _settings: &AtlasSettings,
    _memory: &mut AtlasMemory,
) -> Result<Vec<OutputFile>> {
    todo!()
}

/// `frames` are in time order. Each of their animations, or all of them if there is none, is one run of time.
pub fn flipbook(
    _name: &str,
    _frames: &Frames,
    _settings: &FlipbookSettings,
) -> Result<Vec<OutputFile>> {
    todo!()
}

/// A texture target's `<name>.png`: a still, a sheet put together again, or an APNG.
/// `baked` says that effects ran, so clear pixels have no colour of their own to keep.
pub fn picture(_name: &str, _frames: &Frames, _baked: bool) -> Result<Vec<OutputFile>> {
    todo!()
}
