//! The settings of a texture target's models.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct TextureSettings {
    pub size: u32,
    pub uv: UvMode,
    /// `None` writes all that apply.
    pub maps: Option<Vec<TextureMap>>,
}

impl Default for TextureSettings {
    fn default() -> Self {
        Self {
            size: 1024,
            uv: UvMode::Auto,
            maps: None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum UvMode {
    Auto,
    Keep,
    Unwrap,
    Second,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum TextureMap {
    BaseColor,
    Mask,
    Normal,
    Orm,
    Emissive,
    Glb,
}
