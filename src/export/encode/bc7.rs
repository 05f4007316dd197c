//! BC7. A quick encoder takes every block, and slower ones try again on the blocks that it leaves poor.

use basisu::fastenc::bc7f;
use dds::{
    ColorFormat, CompressionQuality, DecodeOptions, EncodeOptions, Format, ImageView, ImageViewMut,
    Size,
};
use glam::Vec4;

use super::bc7_mode6::{self, Pixels};
use super::encoding::Encoding;
use crate::diagnostic::{Diagnostic, Result};
use crate::pixels::RgbaImage;
use crate::settings::Effort;

type Block = [u8; 16];

/// The squared errors of a block above which each slower encoder is worth its time: our mode 6, the `dds` crate's quick
/// search, and its search of every partition. The last takes over ten times as long as bc7f.
const WORTH_TRYING: [f32; 3] = [32.0, 400.0, 1400.0];
/// How much the colour of a clear pixel still counts, since filtering shows some of it.
const LEAST_WEIGHT: f32 = 0.02;

/// One block's pixels, and the best encoding of them so far.
struct Best<'a> {
    pixels: &'a Pixels,
    weights: [Vec4; 16],
    block: Block,
    error: f32,
}

/// `image` is one block wide.
pub fn encode(image: &RgbaImage, encoding: &Encoding) -> Result<Vec<u8>> {
    let is_weighted = encoding.may_change_hidden_color() && !encoding.premultiplies;
    let blocks = bytemuck::cast_slice::<u8, Pixels>(image).iter();
    let mut blocks = Vec::from_iter(blocks.map(|pixels| Best::new(pixels, is_weighted)));
    let [poor, hard, hardest] = match encoding.format.effort {
        Some(Effort::Low) => [f32::MAX; 3],
        None => WORTH_TRYING,
        Some(Effort::High) => [0.0; 3],
    };
    improve(&mut Vec::from_iter(&mut blocks), |pixels| {
        Ok(by_bc7f(pixels, bc7f::flags::DEFAULT))
    })?;
    for best in blocks.iter_mut().filter(|best| best.error > poor) {
        if best
            .pixels
            .iter()
            .any(|pixel| pixel[3] != best.pixels[0][3])
        {
            best.offer(bc7_mode6::encode(best.pixels, &best.weights));
        }
    }
    // The quick search lacks the modes that the hardest blocks need, and may trade their colour for their alpha.
    let (mut worst, mut rest): (Vec<_>, Vec<_>) =
        blocks.iter_mut().partition(|best| best.error > hardest);
    rest.retain(|best| best.error > hard);
    improve(&mut rest, |pixels| by_dds(pixels, CompressionQuality::Fast))?;
    let thorough = bc7f::flags::DEFAULT_PARTIALLY_ANALYTICAL;
    improve(&mut worst, |pixels| Ok(by_bc7f(pixels, thorough)))?;
    improve(&mut worst, |pixels| {
        by_dds(pixels, CompressionQuality::Normal)
    })?;
    Ok(blocks.iter().flat_map(|best| best.block).collect())
}

/// Offers `encoder`'s result to each block.
fn improve(blocks: &mut [&mut Best], encoder: impl Fn(&[Pixels]) -> Result<Vec<u8>>) -> Result<()> {
    if blocks.is_empty() {
        return Ok(());
    }
    let encoded = encoder(&Vec::from_iter(blocks.iter().map(|best| *best.pixels)))?;
    let decoded = decode(&encoded, [4, 4 * blocks.len() as u32])?;
    let results = encoded
        .as_chunks()
        .0
        .iter()
        .zip(bytemuck::cast_slice(&decoded));
    for (best, (&block, found)) in blocks.iter_mut().zip(results) {
        best.offer((block, best.error_of(found)));
    }
    Ok(())
}

impl<'a> Best<'a> {
    fn new(pixels: &'a Pixels, is_weighted: bool) -> Self {
        // A faint pixel's colour counts less. What is wholly clear or opaque should stay so.
        let weight = |[.., alpha]: [u8; 4]| {
            let color = match is_weighted {
                true => (f32::from(alpha) / 255.0).powi(2).max(LEAST_WEIGHT),
                false => 1.0,
            };
            Vec4::splat(color).with_w(if alpha % 255 == 0 { 4.0 } else { 2.0 })
        };
        Self {
            pixels,
            weights: pixels.map(weight),
            block: [0; 16],
            error: f32::MAX,
        }
    }

    fn error_of(&self, found: &Pixels) -> f32 {
        let error_at = |at: usize| {
            let miss =
                Vec4::from(self.pixels[at].map(f32::from)) - Vec4::from(found[at].map(f32::from));
            (miss * miss).dot(self.weights[at])
        };
        (0..16).map(error_at).sum()
    }

    fn offer(&mut self, (block, error): (Block, f32)) {
        if error < self.error {
            (self.block, self.error) = (block, error);
        }
    }
}

fn by_bc7f(blocks: &[Pixels], flags: u32) -> Vec<u8> {
    let encode = |pixels| {
        let mut block = [0; 16];
        bc7f::fast_pack_bc7_auto_rgba(&mut block, pixels, flags);
        block
    };
    blocks.iter().flat_map(encode).collect()
}

fn by_dds(blocks: &[Pixels], quality: CompressionQuality) -> Result<Vec<u8>> {
    let size = Size::new(4, 4 * blocks.len() as u32);
    let view = ImageView::new(bytemuck::cast_slice(blocks), size, ColorFormat::RGBA_U8);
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
