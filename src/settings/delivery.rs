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
    /// Whether `index.json` lists the target.
    pub index: bool,
}

impl Default for Delivery {
    fn default() -> Self {
        Self {
            engine: None,
            images: vec![ImageFormat::PNG],
            resolutions: vec![Resolution::FULL],
            mipmaps: None,
            budget: Budget::default(),
            index: false,
        }
    }
}

impl Delivery {
    pub fn engine(&self) -> &'static EngineTraits {
        self.engine.map_or(&ANY, Engine::traits)
    }

    /// The side of the squares of a page that no two frames may share: a block, and a pixel of the third mip level.
    pub fn alignment(&self) -> u32 {
        let blocks = self
            .images
            .iter()
            .filter_map(|image| image.block_side())
            .flat_map(|side| [side, 4]);
        let sides: Vec<u32> = blocks
            .chain((self.mipmaps == Some(true)).then_some(8))
            .collect();
        (1..)
            .find(|unit| sides.iter().all(|side| unit % side == 0))
            .expect("their product is a multiple of all")
    }

    /// The format of the pictures inside a `.glb`.
    pub fn gltf_image(&self) -> Option<ImageFormat> {
        let mut images = self.images.iter().copied();
        images.find(|image| self.engine().in_gltf.contains(&image.codec))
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

    /// The stem of a file of this resolution as resolution 1 has it: `rock_normal` for `rock@0.5x_normal`.
    pub fn plain_stem(self, stem: &str) -> String {
        let parts = stem.rsplit_once(&self.stem(""));
        parts.map_or(stem.into(), |(start, end)| format!("{start}{end}"))
    }
}

impl fmt::Display for Resolution {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// A size as people write it, such as `400 kB` or `2GiB`.
pub fn parse_bytes(text: &str) -> Option<u64> {
    let unit = text.trim_start_matches(|letter: char| !letter.is_alphabetic());
    let number: f64 = text[..text.len() - unit.len()].trim().parse().ok()?;
    let scale: u64 = match unit.trim().to_lowercase().as_str() {
        "" | "b" | "bytes" => 1,
        "k" | "kb" => 1_000,
        "m" | "mb" => 1_000_000,
        "g" | "gb" => 1_000_000_000,
        "kib" => 1 << 10,
        "mib" => 1 << 20,
        "gib" => 1 << 30,
        _ => return None,
    };
    (number >= 0.0).then(|| (number * scale as f64).round() as u64)
}

/// A size to three figures, in the decimal units that [`parse_bytes`] reads.
pub fn format_bytes(bytes: u64) -> String {
    let (scale, unit) = [(1e9, "GB"), (1e6, "MB"), (1e3, "kB")]
        .into_iter()
        .find(|(scale, _)| bytes as f64 >= *scale)
        .unwrap_or((1.0, "B"));
    let number = bytes as f64 / scale;
    let decimals = if scale == 1.0 {
        0
    } else {
        usize::from(number < 100.0) + usize::from(number < 10.0)
    };
    format!("{number:.decimals$} {unit}")
}
