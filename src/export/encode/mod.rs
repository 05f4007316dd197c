//! The encode stage: one picture into one file's bytes.

use std::sync::atomic::AtomicBool;

use serde::Serialize;

use super::png;
use crate::diagnostic::{Result, bail};
use crate::pixels::{Content, RgbaImage};
use crate::settings::{Container, ImageFormat};

/// All that decides a file's bytes, beside the pixels. It is part of the file's key.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Encoding {
    pub format: ImageFormat,
    pub content: Content,
    /// Set for a block format, and only then are the fields below.
    pub container: Option<Container>,
    /// Tags the blocks as sRGB. Colour is sRGB either way.
    pub tags_srgb: bool,
    pub alpha: Alpha,
    /// The rows run from the bottom up.
    pub flips: bool,
    pub has_mips: bool,
}

/// What a picture's alpha means to its mip levels and its blocks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub enum Alpha {
    #[default]
    Straight,
    /// The picture is straight, and the file's colour is to be multiplied by alpha.
    Premultiply,
    /// The picture's colour is already multiplied by alpha.
    Premultiplied,
    /// It is tested against this cutoff, and every level must keep its coverage.
    Cutoff(f32),
}

impl Encoding {
    pub fn png(content: Content) -> Self {
        Self {
            format: ImageFormat::PNG,
            content,
            container: None,
            tags_srgb: false,
            alpha: Alpha::Straight,
            flips: false,
            has_mips: false,
        }
    }
}

/// Once `stop` is set the result is no longer wanted, and a slow encoder ends early with an error.
pub fn encode(image: &RgbaImage, encoding: &Encoding, _stop: &AtomicBool) -> Result<Vec<u8>> {
    if encoding.format != ImageFormat::PNG {
        bail!("there is no encoder for `{}`", encoding.format.codec.name());
    }
    Ok(png::encode(image))
}

/// The bytes that a picture takes on the GPU. For a format with no mip levels of its own, the engine makes them.
pub fn video_memory(size: [u32; 2], format: ImageFormat, has_mips: bool) -> u64 {
    let (side, bytes) = format.block_side().map_or((1, 4), |side| (side, 16));
    let levels = if has_mips {
        size[0].max(size[1]).ilog2() + 1
    } else {
        1
    };
    let level = |level: u32| {
        let [across, down] = size.map(|length| (length >> level).max(1).div_ceil(side));
        u64::from(across) * u64::from(down) * bytes
    };
    (0..levels).map(level).sum()
}
