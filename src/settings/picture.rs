//! The settings of one picture file.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::pixels::{Color, Filter};

/// How one picture file becomes frames.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct PictureSettings {
    pub cell: Option<[u32; 2]>,
    pub margin: u32,
    pub spacing: u32,
    /// When set, it replaces an animated file's own timing.
    pub fps: Option<f32>,
    /// When set, it replaces an Aseprite slice's pivot.
    pub pivot: Option<[f32; 2]>,
    #[serde(rename = "loop")]
    pub looping: Option<bool>,
    pub filter: Option<Filter>,
    /// Globs of the Aseprite layers to leave out.
    pub hide: Vec<String>,
    pub scale: Option<f32>,
    pub color_key: Option<Color>,
    /// The picture's normal map, relative to the manifest, or [`AUTO_NORMAL`].
    pub normal: Option<String>,
    pub animations: BTreeMap<String, AnimationSettings>,
    pub frame: Option<u32>,
    /// Left, top, right and bottom.
    pub borders: Option<[u32; 4]>,
    pub tileset: bool,
}

pub const AUTO_NORMAL: &str = "auto";

impl PictureSettings {
    pub fn normal_file(&self) -> Option<&str> {
        self.normal.as_deref().filter(|path| *path != AUTO_NORMAL)
    }

    pub fn is_tileset(&self) -> bool {
        self.tileset && self.cell.is_some()
    }
}

/// Which frames of a sheet or of an animated file make one animation.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct AnimationSettings {
    /// The first and last of each range. With `row` or `column`, they count along that.
    pub cells: Option<Vec<[u32; 2]>>,
    pub row: Option<u32>,
    pub column: Option<u32>,
    pub fps: Option<f32>,
    #[serde(rename = "loop")]
    pub looping: Option<bool>,
}

/// How one input's frames go into an atlas.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct SpriteSettings {
    pub trim: Option<bool>,
    /// Whether it may join numbered files in an animation.
    pub animate: bool,
}

impl Default for SpriteSettings {
    fn default() -> Self {
        Self {
            trim: None,
            animate: true,
        }
    }
}

/// The time over which a flipbook or a timed variant runs. What is not set follows the source.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Timing {
    pub frames: Option<u32>,
    pub fps: Option<f32>,
    #[serde(rename = "loop")]
    pub looping: Option<bool>,
}
