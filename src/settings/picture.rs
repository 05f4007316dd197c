//! The settings of one picture file.

use serde::{Deserialize, Serialize};

use crate::pixels::Color;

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
    pub scale: Option<f32>,
    pub color_key: Option<Color>,
    /// The picture's normal map, relative to the manifest.
    pub normal: Option<String>,
}
