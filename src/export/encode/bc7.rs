//! BC7, through the `dds` crate.

use dds::{
    ColorFormat, CompressionQuality, DecodeOptions, EncodeOptions, Format, ImageView, ImageViewMut,
    Size,
};

use glam::Vec4;

use super::bc7_mode6::{self, Pixels};
use super::encoding::Encoding;
use crate::diagnostic::{Diagnostic, Result};
use crate::pixels::RgbaImage;

/// The squared error of a block above which a second try is worth its time.
const POOR: f32 = 16.0;
/// How much the colour of a clear pixel still counts, since filtering shows some of it.
const LEAST_WEIGHT: f32 = 0.02;

/// `image` is one block wide.
pub fn encode(image: &RgbaImage, encoding: &Encoding) -> Result<Vec<u8>> {
    let mut blocks = by_crate(image)?;
    let decoded = decode(&blocks, image.dimensions().into())?;
    let is_weighted = encoding.may_change_hidden_color() && !encoding.premultiplies;
    // A faint pixel's colour counts less. What is wholly clear or opaque should stay so.
    let weight = |[.., alpha]: [u8; 4]| {
        let color = if is_weighted {
            (f32::from(alpha) / 255.0).powi(2).max(LEAST_WEIGHT)
        } else {
            1.0
        };
        Vec4::splat(color).with_w(if alpha % 255 == 0 { 4.0 } else { 2.0 })
    };
    let [sources, found] = [image, &decoded].map(|image| bytemuck::cast_slice::<u8, Pixels>(image));
    for ((block, source), found) in blocks.as_chunks_mut().0.iter_mut().zip(sources).zip(found) {
        let weights = source.map(weight);
        let error_at = |at: usize| {
            let miss = Vec4::from(source[at].map(f32::from)) - Vec4::from(found[at].map(f32::from));
            (miss * miss).dot(weights[at])
        };
        let error: f32 = (0..16).map(error_at).sum();
        if error > POOR
            && source.iter().any(|pixel| pixel[3] != source[0][3])
            && let (other, other_error) = bc7_mode6::encode(source, &weights)
            && other_error < error
        {
            *block = other;
        }
    }
    Ok(blocks)
}

fn by_crate(image: &RgbaImage) -> Result<Vec<u8>> {
    let view = ImageView::new(
        image,
        Size::new(image.width(), image.height()),
        ColorFormat::RGBA_U8,
    );
    let mut options = EncodeOptions::default();
    (options.quality, options.parallel) = (CompressionQuality::Normal, false);
    let mut blocks = Vec::new();
    dds::encode(
        &mut blocks,
        view.expect("blocks stack into a column"),
        Format::BC7_UNORM,
        None,
        &options,
    )
    .map_err(|error| Diagnostic::new(format!("cannot encode BC7: {error}")))?;
    Ok(blocks)
}

pub fn decode(mut blocks: &[u8], [width, height]: [u32; 2]) -> Result<RgbaImage> {
    let mut image = RgbaImage::new(width, height);
    let view = ImageViewMut::new(&mut image, Size::new(width, height), ColorFormat::RGBA_U8);
    dds::decode(
        &mut blocks,
        view.expect("a picture has all its pixels"),
        Format::BC7_UNORM,
        &DecodeOptions::default(),
    )
    .map_err(|error| Diagnostic::new(format!("cannot decode BC7: {error}")))?;
    Ok(image)
}
