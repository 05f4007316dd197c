//! The settings of a texture target's models.

use serde::{Deserialize, Serialize};

use crate::pixels::Plane;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct TextureSettings {
    pub size: Option<u32>,
    pub texels_per_unit: Option<f32>,
    pub shared: bool,
    pub uv: UvMode,
    /// `None` writes all that apply.
    pub maps: Option<Vec<TextureMap>>,
}

impl Default for TextureSettings {
    fn default() -> Self {
        Self {
            size: None,
            texels_per_unit: None,
            shared: false,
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

impl TextureMap {
    /// Each map that is a picture, with its plane and the end of its file's stem.
    pub const PICTURES: [(Self, Plane, &str); 5] = [
        (Self::BaseColor, Plane::Color, "basecolor"),
        (Self::Mask, Plane::Mask, "mask"),
        (Self::Normal, Plane::Normal, "normal"),
        (Self::Orm, Plane::Orm, "orm"),
        (Self::Emissive, Plane::Emissive, "emissive"),
    ];
}

impl TextureSettings {
    /// Whether `maps` names it.
    pub fn names(&self, map: TextureMap) -> bool {
        self.maps.as_ref().is_some_and(|maps| maps.contains(&map))
    }

    pub fn allows(&self, map: TextureMap) -> bool {
        self.maps.is_none() || self.names(map)
    }
}
