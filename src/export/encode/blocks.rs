//! What the block formats share: mip levels, alpha, row order, and encoding on every core.

use std::borrow::Cow;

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
    let chooses_hidden_color = encoding.may_change_hidden_color() && !encoding.premultiplies;
    let append_block = |block: usize, to: &mut Vec<[u8; 4]>| {
        let start = to.len();
        let (left, top) = (block % columns * side, block / columns * side);
        // A block that reaches past the edge repeats it.
        for y in top..top + side {
            let row = &pixels[y.min(height - 1) * width..][..width];
            to.extend((left..left + side).map(|x| row[x.min(width - 1)]));
        }
        if chooses_hidden_color {
            clear::suit_block(image, [left, top], side, &mut to[start..]);
        }
    };
    let hash = |own: &mut Vec<[u8; 4]>, block: usize| {
        own.clear();
        append_block(block, own);
        xxh3_128(own.as_flattened())
    };
    let blocks = (0..columns * height.div_ceil(side)).into_par_iter();
    let firsts = first_equals(blocks.map_init(Vec::new, hash).collect());
    let distinct =
        Vec::from_iter((0..firsts.len()).filter(|&block| firsts[block] as usize == block));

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
    let batches = distinct.par_chunks(BATCH_BLOCKS).map(encode_batch);
    let batches = batches.collect::<Result<Vec<_>>>()?;
    let mut encoded = batches.iter().flat_map(|batch| batch.as_chunks().0);
    let mut all: Vec<[u8; BLOCK_BYTES]> = Vec::with_capacity(firsts.len());
    for first in firsts {
        let block = all.get(first as usize).or_else(|| encoded.next());
        all.push(*block.expect("each distinct block is encoded"));
    }
    Ok(all.into_flattened())
}

/// For each hash, the index of the first that equals it in its top 96 bits. Sorting uses every core, which a table would not.
fn first_equals(mut hashes: Vec<u128>) -> Vec<u32> {
    for (index, hash) in (0..).zip(&mut hashes) {
        *hash = *hash >> 32 << 32 | index;
    }
    hashes.par_sort_unstable();
    let mut firsts = vec![0; hashes.len()];
    for equals in hashes.chunk_by(|one, next| one >> 32 == next >> 32) {
        for &hash in equals {
            firsts[hash as u32 as usize] = equals[0] as u32;
        }
    }
    firsts
}
