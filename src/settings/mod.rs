//! What the manifest can set for a target or an input, as checked plain data with its defaults.

mod atlas;
mod content;
mod delivery;
mod engines;
mod flipbook;
mod formats;
mod images;
mod picture;
mod support;
mod texture;
mod view;

pub use atlas::AtlasSettings;
pub use content::NamedContent;
pub use delivery::{Delivery, Resolution, format_bytes, parse_bytes};
pub use engines::{Engine, EngineTraits, GLTF, SrgbTag};
pub use flipbook::{FlipbookSettings, Preview};
pub use formats::{Format, Turn};
pub use images::{Codec, Container, Effort, ImageFormat};
pub use picture::{
    AUTO_NORMAL, AnimationSettings, Pick, PictureSettings, Series, SeriesFile, SpriteSettings,
    Timing, Unpacking,
};
use serde::Serialize;
pub use texture::{TextureMap, TextureSettings, UvMode};
pub use view::{Attachment, Camera, Light, Pivot, Projection, ViewSettings};

use crate::pixels::Plane;

/// The rate of sheets, numbered files and model clips when `fps` is not set.
pub const DEFAULT_FPS: f32 = 12.0;

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum TargetKind {
    Atlas(AtlasSettings),
    Texture(TextureSettings),
    Flipbook(FlipbookSettings),
    Copy,
}

impl TargetKind {
    /// The planes that frames have beside their colour.
    pub fn maps(&self) -> &[Plane] {
        match self {
            Self::Atlas(atlas) => &atlas.maps,
            Self::Flipbook(flipbook) => &flipbook.maps,
            Self::Texture(texture) if texture.names(TextureMap::Normal) => &[Plane::Normal],
            Self::Texture(_) | Self::Copy => &[],
        }
    }
}
