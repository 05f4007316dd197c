//! Atlases, flipbooks and single pictures, in each engine's format. Pictures come before the data that names them.

mod atlas;
mod canvas;
mod cells;
mod flipbook;
mod formats;
mod naming;
mod page;
mod picture;
mod preview;
mod sheet;
mod tile;

use std::sync::Arc;

pub use atlas::{AtlasMemory, atlas};
pub use flipbook::flipbook;
pub use picture::picture;

use crate::pixels::Frames;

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
