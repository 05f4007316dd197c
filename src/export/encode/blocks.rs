//! What the block formats share: mip levels, alpha, row order, and encoding on every core.

use std::borrow::Cow;
use std::collections::HashMap;

use rayon::prelude::*;
use xxhash_rust::xxh3::xxh3_128;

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
    let mut levels = vec![Cow::Borrowed(image)];
    if encoding.has_mips {
        let mips = resample::mip_chain(image, encoding.content, encoding.alpha);
        levels.extend(mips.into_iter().map(Cow::Owned));
    }
    let encode_level = |mut level: Cow<RgbaImage>| {
        if encoding.flips {
            image::imageops::flip_vertical_in_place(level.to_mut());
        }
        if encoding.premultiplies {
            level = Cow::Owned(clear::premultiplied(level.into_owned()));
        } else if encoding.may_change_hidden_color() {
            level = Cow::Owned(clear::suited_to_blocks(&level, side));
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
    let append_block = |block: usize, to: &mut Vec<[u8; 4]>| {
        let (left, top) = (block % columns * side, block / columns * side);
        // A block that reaches past the edge repeats it.
        for y in top..top + side {
            let row = &pixels[y.min(height - 1) * width..][left..width.min(left + side)];
            to.extend_from_slice(row);
            to.extend(std::iter::repeat_n(row[row.len() - 1], side - row.len()));
        }
    };
    let hash = |own: &mut Vec<[u8; 4]>, block: usize| {
        own.clear();
        append_block(block, own);
        xxh3_128(own.as_flattened())
    };
    let blocks = (0..columns * height.div_ceil(side)).into_par_iter();
    let hashes: Vec<u128> = blocks.map_init(Vec::new, hash).collect();
    let (mut distinct, mut known, mut indices) = (Vec::new(), HashMap::new(), Vec::new());
    for run in hashes.chunk_by(|one, next| one == next) {
        let index = *known.entry(run[0]).or_insert_with(|| {
            distinct.push(indices.len());
            distinct.len() - 1
        });
        indices.resize(indices.len() + run.len(), index);
    }

    let encode_batch = |blocks: &[usize]| {
        if stop() {
            bail!("it is no longer wanted");
        }
        let mut column = Vec::new();
        blocks
            .iter()
            .for_each(|&block| append_block(block, &mut column));
        let column = RgbaImage::from_raw(
            side as u32,
            (side * blocks.len()) as u32,
            column.into_flattened(),
        );
        encoder(&column.expect("blocks stack into a column"), encoding)
    };
    let encoded = distinct
        .par_chunks(BATCH_BLOCKS)
        .map(encode_batch)
        .collect::<Result<Vec<_>>>()?
        .concat();
    let encoded = encoded.as_chunks::<BLOCK_BYTES>().0;
    Ok(Vec::from_iter(indices.into_iter().map(|index| encoded[index])).into_flattened())
}
