//! BC7, through the `dds` crate.

use dds::{
    ColorFormat, CompressionQuality, DecodeOptions, EncodeOptions, Format, ImageView, ImageViewMut,
    Size,
};

use super::blocks::BLOCK_BYTES;
use super::encoding::Encoding;
use crate::diagnostic::{Diagnostic, Result};
use crate::pixels::RgbaImage;

type Pixels = [[u8; 4]; 16];

/// The squared error of a block above which a second, slower try is worth its time.
const POOR: f32 = 160.0;
/// How much the colour of a clear pixel still counts, since filtering shows some of it.
const LEAST_WEIGHT: f32 = 0.02;

/// `image` is one block wide. The crate weighs all colour alike, so the second try lets faint pixels give way.
pub fn encode(image: &RgbaImage, encoding: &Encoding) -> Result<Vec<u8>> {
    let is_weighted = encoding.may_change_hidden_color() && !encoding.premultiplies;
    let weight = |alpha: u8| match is_weighted {
        true => (f32::from(alpha) / 255.0).powi(2).max(LEAST_WEIGHT),
        false => 1.0,
    };
    let error = |source: &Pixels, found: &Pixels| -> f32 {
        let of_pixel = |(source, found): (&[u8; 4], &[u8; 4])| {
            let square = |at: usize| f32::from(source[at].abs_diff(found[at])).powi(2);
            weight(source[3]) * (square(0) + square(1) + square(2)) + 2.0 * square(3)
        };
        source.iter().zip(found).map(of_pixel).sum()
    };
    let eased = |source: &Pixels, found: &Pixels| -> Pixels {
        std::array::from_fn(|index| {
            let (mut pixel, share) = (source[index], weight(source[index][3]).sqrt());
            for (value, &found) in pixel[..3].iter_mut().zip(&found[index]) {
                *value = (f32::from(found) * (1.0 - share) + f32::from(*value) * share + 0.5) as u8;
            }
            pixel
        })
    };

    let sources: &[Pixels] = bytemuck::cast_slice(image);
    let (mut blocks, decoded) = attempt(sources, CompressionQuality::Normal)?;
    let poor =
        Vec::from_iter((0..sources.len()).filter(|&at| error(&sources[at], &decoded[at]) > POOR));
    let targets = Vec::from_iter(poor.iter().map(|&at| eased(&sources[at], &decoded[at])));
    let (retried, redecoded) = attempt(&targets, CompressionQuality::High)?;
    for (index, at) in poor.into_iter().enumerate() {
        if error(&sources[at], &redecoded[index]) < error(&sources[at], &decoded[at]) {
            blocks[at] = retried[index];
        }
    }
    Ok(blocks.into_flattened())
}

/// The blocks, and the pixels that they decode to.
fn attempt(
    pixels: &[Pixels],
    quality: CompressionQuality,
) -> Result<(Vec<[u8; BLOCK_BYTES]>, Vec<Pixels>)> {
    if pixels.is_empty() {
        return Ok(Default::default());
    }
    let height = 4 * pixels.len() as u32;
    let view = ImageView::new(
        bytemuck::cast_slice(pixels),
        Size::new(4, height),
        ColorFormat::RGBA_U8,
    );
    let mut options = EncodeOptions::default();
    (options.quality, options.parallel) = (quality, false);
    let mut blocks = Vec::new();
    dds::encode(
        &mut blocks,
        view.expect("blocks stack into a column"),
        Format::BC7_UNORM,
        None,
        &options,
    )
    .map_err(|error| Diagnostic::new(format!("cannot encode BC7: {error}")))?;
    let decoded = decode(&blocks, [4, height])?;
    Ok((
        blocks.as_chunks().0.to_vec(),
        bytemuck::cast_slice(&decoded).to_vec(),
    ))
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
