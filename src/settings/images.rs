//! The picture formats that pages are written in.

use serde::{Deserialize, Serialize};

/// One item of `images`. An option that its codec does not take is never set.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct ImageFormat {
    #[serde(rename = "format")]
    pub codec: Codec,
    /// The most colours of an indexed PNG.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub colors: Option<u16>,
    /// From 1 to 100, for JPEG and for lossy WebP.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub quality: Option<u8>,
    /// The side of an ASTC block.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub block: Option<u32>,
    /// Unless set, between the two.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub effort: Option<Effort>,
    /// From 0 to 1, for a PNG with `colors`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dither: Option<f32>,
}

/// How long an encoder may take over a smaller or better file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Effort {
    Low,
    High,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Codec {
    Png,
    Webp,
    Jpeg,
    Bc7,
    Astc,
    Basis,
}

/// The file that holds a block format's levels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum Container {
    Dds,
    Ktx,
    Ktx2,
}

pub struct CodecTraits {
    pub codec: Codec,
    pub name: &'static str,
    /// The keys that it takes beside `format`.
    pub options: &'static [&'static str],
    /// A block format's container, when no engine asks for another.
    pub container: Option<Container>,
    /// Its MIME type, if a `.glb` can hold it.
    pub in_gltf: Option<&'static str>,
}

#[rustfmt::skip]
const TABLE: [CodecTraits; 6] = [
    CodecTraits { codec: Codec::Png, name: "png", options: &["colors", "dither", "effort"], container: None, in_gltf: Some("image/png") },
    CodecTraits { codec: Codec::Webp, name: "webp", options: &["quality", "effort"], container: None, in_gltf: Some("image/webp") },
    CodecTraits { codec: Codec::Jpeg, name: "jpeg", options: &["quality"], container: None, in_gltf: Some("image/jpeg") },
    CodecTraits { codec: Codec::Bc7, name: "bc7", options: &["effort"], container: Some(Container::Dds), in_gltf: None },
    CodecTraits { codec: Codec::Astc, name: "astc", options: &["block", "effort"], container: Some(Container::Ktx2), in_gltf: None },
    CodecTraits { codec: Codec::Basis, name: "basis", options: &["effort"], container: Some(Container::Ktx2), in_gltf: Some("image/ktx2") },
];

impl Codec {
    pub fn all() -> impl Iterator<Item = Self> {
        TABLE.iter().map(|row| row.codec)
    }

    pub fn traits(self) -> &'static CodecTraits {
        let row = TABLE.iter().find(|row| row.codec == self);
        row.expect("every codec has a row")
    }

    pub fn name(self) -> &'static str {
        self.traits().name
    }

    /// The cargo feature that it needs and that this build lacks.
    pub fn missing_feature(self) -> Option<&'static str> {
        let is_missing = match self {
            Self::Webp => !cfg!(feature = "webp"),
            Self::Astc => !cfg!(feature = "astc"),
            Self::Basis => !cfg!(feature = "basis"),
            Self::Png | Self::Jpeg | Self::Bc7 => false,
        };
        is_missing.then(|| self.name())
    }
}

impl ImageFormat {
    /// Lossless, and quick to write.
    pub const PNG: Self = Self {
        codec: Codec::Png,
        colors: None,
        quality: None,
        block: None,
        effort: None,
        dither: None,
    };

    /// Likewise, as a WebP.
    pub const QUICK_WEBP: Self = Self {
        codec: Codec::Webp,
        effort: Some(Effort::Low),
        ..Self::PNG
    };

    /// The side of a block format's blocks.
    pub fn block_side(self) -> Option<u32> {
        let container = self.codec.traits().container;
        container.map(|_| self.block.unwrap_or(4))
    }

    /// What follows the stem in a file's name. A block format says which it is, as its container may hold any.
    pub fn ending(self, container: Option<Container>) -> String {
        let name = self.codec.name();
        match (self.codec, container) {
            (_, Some(Container::Dds)) => format!(".{name}.dds"),
            (_, Some(Container::Ktx)) => format!(".{name}.ktx"),
            (_, Some(Container::Ktx2)) => format!(".{name}.ktx2"),
            (Codec::Jpeg, None) => ".jpg".into(),
            (_, None) => format!(".{name}"),
        }
    }
}
