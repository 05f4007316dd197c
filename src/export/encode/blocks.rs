//! What the block formats share: mip levels, alpha, row order, and encoding on every core.

use rayon::prelude::*;

use super::encoding::{Encoding, ShouldStop};
use super::{clear, containers};
use crate::diagnostic::{Result, bail};
use crate::pixels::{RgbaImage, is_opaque, resample, texels};

pub const BLOCK_BYTES: usize = 16;
/// The most blocks that go to an encoder at once.
const BATCH_BLOCKS: usize = 256;

/// Encodes a picture whose sides are whole blocks, row by row.
pub type BlockEncoder = fn(&RgbaImage, &Encoding) -> Result<Vec<u8>>;

pub fn encode(
    image: &RgbaImage,
    encoding: &Encoding,
    encoder: BlockEncoder,
    stop: ShouldStop,
) -> Result<Vec<u8>> {
    let side = encoding.format.block_side().unwrap_or(4) as usize;
    let mut levels = vec![image.clone()];
    if encoding.has_mips {
        levels.extend(resample::mip_chain(image, encoding.content, encoding.alpha));
    }
    let encode_level = |mut level: RgbaImage| {
        if encoding.flips {
            image::imageops::flip_vertical_in_place(&mut level);
        }
        if encoding.premultiplies {
            level = clear::premultiplied(level);
        } else if encoding.may_change_hidden_color() {
            clear::suit_blocks(&mut level, side);
        }
        encode_blocks(&level, side, encoding, encoder, stop)
    };
    let levels: Vec<_> = levels
        .into_iter()
        .map(encode_level)
        .collect::<Result<_>>()?;
    containers::write(
        image.dimensions().into(),
        &levels,
        !is_opaque(image),
        encoding,
    )
}

/// Blocks do not depend on each other, so each distinct one is encoded once, and the threads change nothing.
fn encode_blocks(
    image: &RgbaImage,
    side: usize,
    encoding: &Encoding,
    encoder: BlockEncoder,
    stop: ShouldStop,
) -> Result<Vec<u8>> {
    let (pixels, width, height) = (
        texels(image),
        image.width() as usize,
        image.height() as usize,
    );
    let columns = width.div_ceil(side);
    // A block that reaches past the edge repeats it.
    let texel = |at: usize| {
        let (block, inside) = (at / (side * side), at % (side * side));
        let (x, y) = (
            block % columns * side + inside % side,
            block / columns * side + inside / side,
        );
        pixels[y.min(height - 1) * width + x.min(width - 1)]
    };
    let by_block: Vec<[u8; 4]> = (0..columns * height.div_ceil(side) * side * side)
        .into_par_iter()
        .map(texel)
        .collect();
    let (mut distinct, mut known) = (Vec::new(), std::collections::HashMap::new());
    let index_of = |block| {
        *known.entry(block).or_insert_with(|| {
            distinct.push(block);
            distinct.len() - 1
        })
    };
    let indices: Vec<usize> = by_block
        .as_flattened()
        .chunks_exact(side * side * 4)
        .map(index_of)
        .collect();

    let encode_batch = |blocks: &[&[u8]]| {
        if stop() {
            bail!("it is no longer wanted");
        }
        let column =
            RgbaImage::from_raw(side as u32, (side * blocks.len()) as u32, blocks.concat());
        encoder(&column.expect("blocks stack into a column"), encoding)
    };
    let encoded = distinct
        .par_chunks(BATCH_BLOCKS)
        .map(encode_batch)
        .collect::<Result<Vec<_>>>()?
        .concat();
    let encoded = encoded.as_chunks::<BLOCK_BYTES>().0;
    Ok(indices
        .into_iter()
        .flat_map(|index| encoded[index])
        .collect())
}
