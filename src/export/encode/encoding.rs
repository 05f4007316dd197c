//! How a page is to be encoded.

use serde::Serialize;

use super::page::Page;
use crate::pixels::{Alpha, Content};
use crate::settings::{Codec, Container, Effort, EngineTraits, ImageFormat, SrgbTag};

/// Says that a result is no longer wanted. It may also keep an encoder waiting.
pub type ShouldStop<'a> = &'a (dyn Fn() -> bool + Sync);

/// All that decides a file's bytes, beside the pixels. It is part of the file's key.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Encoding {
    pub format: ImageFormat,
    pub content: Content,
    pub alpha: Alpha,
    pub keeps_hidden_color: bool,
    /// Whether a lossless WebP keeps the colour beside the art, which costs about a sixth more bytes.
    pub keeps_border_color: bool,
    /// Whether the file's colour is multiplied by alpha. A page's never is.
    pub premultiplies: bool,
    /// Whether a picture with no colour may be a greyscale file.
    pub allows_grey: bool,
    /// Set for a block format, and only then are the fields below.
    pub container: Option<Container>,
    /// Tags the blocks as sRGB. Colour is sRGB either way.
    pub tags_srgb: bool,
    /// The rows run from the bottom up.
    pub flips: bool,
    pub has_mips: bool,
    /// The number of which the page's sides must be multiples.
    #[serde(skip)]
    pub side_unit: u32,
}

impl Encoding {
    pub fn new(
        page: &Page,
        mut format: ImageFormat,
        engine: &EngineTraits,
        mipmaps: bool,
        premultiply: bool,
    ) -> Self {
        let is_color = page.content == Content::Color;
        let container = engine.container(format.codec);
        let is_blocks = container.is_some();
        format.colors = format.colors.filter(|_| is_color);
        if format.codec == Codec::Png && format.colors.is_none() {
            // A plain PNG is already as quick as can be.
            format.effort = format.effort.filter(|&effort| effort == Effort::High);
            format.dither = None;
        }
        Self {
            format,
            content: page.content,
            alpha: page.alpha,
            keeps_hidden_color: page.keeps_hidden_color,
            keeps_border_color: format.codec == Codec::Webp && engine.filters_hidden_color,
            premultiplies: page.alpha != Alpha::Ignored
                && (premultiply || (is_blocks && engine.premultiplies)),
            allows_grey: engine.draws_grey,
            container,
            tags_srgb: match engine.tags_srgb {
                SrgbTag::Never => false,
                SrgbTag::Color => is_blocks && is_color,
                SrgbTag::Astc => format.codec == Codec::Astc,
            },
            flips: is_blocks && engine.flips,
            has_mips: is_blocks && mipmaps,
            side_unit: engine.side_unit(format),
        }
    }

    /// Whether the file gives back exactly the page's pixels.
    pub fn is_plain_png(&self) -> bool {
        self.format == ImageFormat::PNG && !self.premultiplies
    }

    /// Whether it takes so long that `watch` does not wait for it.
    pub fn is_slow(&self) -> bool {
        ![ImageFormat::PNG, ImageFormat::QUICK_WEBP].contains(&self.format)
            && self.format.codec != Codec::Jpeg
    }

    /// Whether colour under clear pixels may be changed to suit the encoder.
    pub(super) fn may_change_hidden_color(&self) -> bool {
        self.alpha != Alpha::Ignored && !self.keeps_hidden_color
    }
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
