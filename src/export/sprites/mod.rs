//! Atlases, flipbooks and single pictures, in each engine's format.

mod atlas;
mod bleed;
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
mod tileset;
mod write;

pub use atlas::{AtlasMemory, atlas};
pub use flipbook::flipbook;
pub(super) use formats::godot;
pub use naming::{Playback, Sprite};
pub use picture::picture;
