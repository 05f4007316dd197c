//! BC7, through the `dds` crate.

use dds::{ColorFormat, CompressionQuality, EncodeOptions, Format, ImageView, Size};

use super::encoding::Encoding;
use crate::diagnostic::{Diagnostic, Result};
use crate::pixels::RgbaImage;

pub fn encode(image: &RgbaImage, _: &Encoding) -> Result<Vec<u8>> {
    let view = ImageView::new(
        image,
        Size::new(image.width(), image.height()),
        ColorFormat::RGBA_U8,
    )
    .expect("a picture has all its pixels");
    let mut options = EncodeOptions::default();
    (options.quality, options.parallel) = (CompressionQuality::Normal, false);
    let mut blocks = Vec::new();
    dds::encode(&mut blocks, view, Format::BC7_UNORM, None, &options)
        .map_err(|error| Diagnostic::new(format!("cannot encode BC7: {error}")))?;
    Ok(blocks)
}
