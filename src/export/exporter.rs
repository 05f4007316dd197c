//! For whom pages are composed, and the pictures that they cannot load.

use std::sync::Arc;

use super::Picture;
use super::encode::{Encoding, Page};
use crate::diagnostic::{Diagnostic, Result};
use crate::pixels::Content;
use crate::settings::{Codec, Delivery, EngineTraits, ImageFormat, Resolution};

/// One resolution of a target.
#[derive(Clone, Copy)]
pub struct Exporter<'a> {
    pub target: &'a str,
    pub delivery: &'a Delivery,
    pub resolution: Resolution,
}

impl Exporter<'_> {
    pub fn engine(&self) -> &'static EngineTraits {
        self.delivery.engine()
    }

    /// What follows the stem in the name of a picture file.
    pub fn ending(&self, image: ImageFormat) -> String {
        image.ending(self.engine().container(image.codec))
    }

    /// Refuses a page that the format cannot hold, or that the engine could not load.
    pub fn picture<'a>(
        &self,
        name: String,
        page: &Arc<Page<'a>>,
        encoding: Encoding,
    ) -> Result<Picture<'a>> {
        let refuse =
            |message: String, hint: &str| Err(Diagnostic::new(message).hint(hint).about("images"));
        let codec = encoding.format.codec;
        if codec == Codec::Jpeg && page.needs_alpha {
            let what = if page.content == Content::Color {
                "is not opaque"
            } else {
                "holds data in its alpha"
            };
            return refuse(
                format!("`jpeg` has no alpha, and {name} {what}"),
                "use `webp` with a `quality`, or `png` with `colors`",
            );
        }
        let [width, height] = page.size;
        if encoding.needs_whole_blocks && (width % 4, height % 4) != (0, 0) {
            let message = format!(
                "{name} is {width} x {height}, but as `{}` it can be loaded only if its sides are multiples of 4",
                codec.name()
            );
            return refuse(
                message,
                "resize it, put it in an atlas, or use `png` or `webp`",
            );
        }
        if encoding.has_mips
            && self.engine().mips_need_power_of_two
            && !(width.is_power_of_two() && height.is_power_of_two())
        {
            let message = format!(
                "{name} is {width} x {height}, but `{}` loads mip levels only if its sides are powers of two",
                self.engine().name
            );
            return refuse(
                message,
                "resize it, put it in an atlas, or set `mipmaps = false`",
            );
        }
        Ok(Picture {
            name,
            page: page.clone(),
            encoding,
            is_loaded: true,
        })
    }
}
