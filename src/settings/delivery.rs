//! How a target's pictures reach a game: its engine, formats, resolutions and budget.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::engines::{ANY, Engine, EngineTraits};
use super::images::ImageFormat;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Delivery {
    pub engine: Option<Engine>,
    pub images: Vec<ImageFormat>,
    pub resolutions: Vec<Resolution>,
    /// Unless set, only a model's maps have them.
    pub mipmaps: Option<bool>,
    pub budget: Budget,
}

impl Default for Delivery {
    fn default() -> Self {
        Self {
            engine: None,
            images: vec![ImageFormat::PNG],
            resolutions: vec![Resolution::FULL],
            mipmaps: None,
            budget: Budget::default(),
        }
    }
}

impl Delivery {
    pub fn engine(&self) -> &'static EngineTraits {
        self.engine.map_or(&ANY, Engine::traits)
    }

    /// The format of the pictures inside a `.glb`.
    pub fn gltf_image(&self) -> Option<ImageFormat> {
        let mut images = self.images.iter().copied();
        images.find(|image| image.codec.traits().in_gltf.is_some())
    }
}

/// The most bytes for each set of files that a game would load.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Budget {
    pub download: Option<u64>,
    pub video_memory: Option<u64>,
}

/// The factor by which every length in the manifest is multiplied.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Resolution(pub f32);

impl Resolution {
    pub const FULL: Self = Self(1.0);

    /// A length in whole pixels. One that was not 0 stays at least 1.
    pub fn pixels(self, length: u32) -> u32 {
        let scaled = (f64::from(length) * f64::from(self.0)).round() as u32;
        scaled.max(length.min(1))
    }

    /// `stem` as this resolution's files have it: `heroes`, or `heroes@0.5x`.
    pub fn stem(self, stem: &str) -> String {
        match self {
            Self::FULL => stem.to_owned(),
            _ => format!("{stem}@{self}x"),
        }
    }
}

impl fmt::Display for Resolution {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
