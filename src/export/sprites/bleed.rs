//! Colour for a page's clear pixels, so that neither filtering nor an engine's own mip levels draw a dark fringe.
//!
//! A clear pixel beside the art takes its most opaque neighbour's colour. The rest of each 8 x 8 block, which is one
//! pixel of the third mip level, takes the mean of the art in it or in a block beside it. Flat blocks cost few bytes.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u32x8};
use multiversion::multiversion;

use super::canvas::{ALPHA, Pixel};
use crate::export::encode::Rows;
use crate::pixels::Filter;

const BLOCK: usize = 8;
const PLACES: u32 = (BLOCK * BLOCK) as u32;
/// In the order in which they lend their colour, as steps down and across.
const NEAREST_FIRST: [[isize; 2]; 9] = [
    [0, 0],
    [-1, 0],
    [0, -1],
    [0, 1],
    [1, 0],
    [-1, -1],
    [-1, 1],
    [1, -1],
    [1, 1],
];

/// The rows whose art bears on `rows`, in a page of this height.
pub fn rows_read(rows: Range<usize>, height: usize) -> Range<usize> {
    (rows.start / BLOCK).saturating_sub(1) * BLOCK
        ..height.min(rows.end.next_multiple_of(BLOCK) + BLOCK)
}

/// Writes `rows` of a page of `size`. `draw` puts the visible pixels of any rows into as many clear ones.
/// Pixel art is bled with its own colours, so that it can still be indexed.
pub fn bleed_rows(
    size: [u32; 2],
    filter: Filter,
    rows: Range<usize>,
    target: &mut dyn Rows,
    draw: impl FnOnce(Range<usize>, &mut [Pixel]),
) {
    let [width, height] = size.map(|side| side as usize);
    let Range {
        start: top,
        end: bottom,
    } = rows_read(rows.clone(), height);
    let mut pixels = vec![0; width * (bottom - top)];
    draw(top..bottom, &mut pixels);

    let mut blocks = Blocks::new(&pixels, width, filter);
    let (mut fill, mut columns) = (vec![0; width.next_multiple_of(BLOCK)], vec![0; width + 2]);
    let row = |y: usize| &pixels[(y.clamp(top, bottom - 1) - top) * width..][..width];
    for y in rows.clone() {
        if y == rows.start || y % BLOCK == 0 {
            let band = (y - top) / BLOCK;
            for (column, run) in fill.as_chunks_mut::<BLOCK>().0.iter_mut().enumerate() {
                *run = [blocks.fill(band, column); BLOCK];
            }
        }
        let around = [row(y.saturating_sub(1)), row(y), row(y + 1)];
        bleed_row(
            around,
            &fill,
            &mut columns,
            target.row_mut(y - rows.start).as_chunks_mut().0,
        );
    }
}

/// The blocks of some rows. Few lie at the art's edge, so a block's colour is found only when it is asked for.
struct Blocks<'a> {
    pixels: &'a [Pixel],
    width: usize,
    filter: Filter,
    /// With a border of empty blocks.
    blocks: Vec<Block>,
    stride: usize,
}

#[derive(Clone, Copy, Default)]
struct Block {
    has_art: bool,
    is_full: bool,
    color: Option<Pixel>,
}

impl Block {
    #[inline(always)]
    fn new<S: Simd>(simd: S, row: impl Fn(usize) -> [Pixel; BLOCK]) -> Self {
        let (mut least, mut greatest) = (u32x8::splat(simd, !0), u32x8::splat(simd, 0));
        for y in 0..BLOCK {
            let row = u32x8::simd_from(simd, row(y));
            (least, greatest) = (least.min(row), greatest.max(row));
        }
        Self {
            has_art: greatest.simd_eq(0).any_false(),
            is_full: least.simd_eq(0).all_false(),
            color: None,
        }
    }
}

impl<'a> Blocks<'a> {
    fn new(pixels: &'a [Pixel], width: usize, filter: Filter) -> Self {
        let stride = width.div_ceil(BLOCK) + 2;
        let mut blocks =
            vec![Block::default(); stride * (pixels.len().div_ceil(width * BLOCK) + 2)];
        for (blocks, band) in blocks[stride + 1..]
            .chunks_mut(stride)
            .zip(pixels.chunks(width * BLOCK))
        {
            dispatch!(Level::new(), simd => survey(simd, band, width, blocks));
        }
        Self {
            pixels,
            width,
            filter,
            blocks,
            stride,
        }
    }

    /// The colour for a block's clear pixels.
    fn fill(&mut self, band: usize, column: usize) -> Pixel {
        let index = |[down, across]: [isize; 2]| {
            ((band + 1) * self.stride + column + 1)
                .wrapping_add_signed(down * self.stride as isize + across)
        };
        if self.blocks[index([0, 0])].is_full {
            return 0;
        }
        let Some(step) = NEAREST_FIRST
            .into_iter()
            .find(|&step| self.blocks[index(step)].has_art)
        else {
            return 0;
        };
        *self.blocks[index(step)].color.get_or_insert_with(|| {
            let (top, left) = (
                band.wrapping_add_signed(step[0]) * BLOCK,
                column.wrapping_add_signed(step[1]) * BLOCK,
            );
            block_color(
                &self.pixels[top * self.width..],
                self.width,
                left,
                self.filter,
            )
        })
    }
}

/// The rows of the block that starts `left` pixels into `pixels`, made up with clear pixels.
#[inline(always)]
fn read_block(pixels: &[Pixel], width: usize, left: usize) -> [[Pixel; BLOCK]; BLOCK] {
    let mut block = [[0; BLOCK]; BLOCK];
    if left + BLOCK <= width && pixels.len() >= width * BLOCK {
        for (y, row) in block.iter_mut().enumerate() {
            row.copy_from_slice(&pixels[y * width + left..][..BLOCK]);
        }
    } else {
        for (to, row) in block.iter_mut().zip(pixels.chunks(width)) {
            to.iter_mut()
                .zip(&row[left..])
                .for_each(|(to, from)| *to = *from);
        }
    }
    block
}

#[inline(always)]
fn survey<S: Simd>(simd: S, band: &[Pixel], width: usize, blocks: &mut [Block]) {
    // A short band repeats its last row, and a narrow block is made up with clear pixels. Neither changes a colour.
    let (count, mut rows) = (width / BLOCK, [&[][..]; BLOCK]);
    for (y, row) in rows.iter_mut().enumerate() {
        *row = &band[(y * width).min(band.len() - width)..].as_chunks().0[..count];
    }
    for (column, block) in blocks[..count].iter_mut().enumerate() {
        *block = Block::new(simd, |y| rows[y][column]);
    }
    let last = read_block(band, width, count * BLOCK);
    blocks[count] = Block::new(simd, |y| last[y]);
}

/// The mean of a block's art, or in pixel art the nearest of its colours to that.
#[multiversion(targets("x86_64+avx2"))]
fn block_color(pixels: &[Pixel], width: usize, left: usize, filter: Filter) -> Pixel {
    let block = read_block(pixels, width, left);
    let (mut red, mut green, mut blue, mut alpha) = (0, 0, 0, 0);
    for &pixel in block.as_flattened() {
        let weight = pixel >> 24;
        red += (pixel & 255) * weight;
        green += (pixel >> 8 & 255) * weight;
        blue += (pixel >> 16 & 255) * weight;
        alpha += weight;
    }
    let [red, green, blue] = [red, green, blue].map(|total| (total + alpha / 2) / alpha);
    if filter == Filter::Smooth {
        return red | green << 8 | blue << 16;
    }
    // With each pixel's place below its distance, the least of these numbers names the first of the nearest pixels.
    let mut least = u32::MAX;
    for (place, &pixel) in (0..PLACES).zip(block.as_flattened()) {
        let distance = red.abs_diff(pixel & 255)
            + green.abs_diff(pixel >> 8 & 255)
            + blue.abs_diff(pixel >> 16 & 255);
        let if_clear = u32::from(pixel == 0).wrapping_neg();
        least = least.min((distance * PLACES + place) | if_clear);
    }
    block.as_flattened()[(least % PLACES) as usize] & !ALPHA
}

// The oldest x86-64 has no instruction for the greater of two words.
#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
fn bleed_row(rows: [&[Pixel]; 3], fill: &[Pixel], columns: &mut [Pixel], bled: &mut [[u8; 4]]) {
    let stack = rows[0].iter().zip(rows[1]).zip(rows[2]);
    for (column, ((above, middle), below)) in columns[1..].iter_mut().zip(stack) {
        *column = *middle.max(above).max(below);
    }
    let around = columns.iter().zip(&columns[1..]).zip(&columns[2..]);
    for ((to, (&pixel, &fill)), ((left, middle), right)) in
        bled.iter_mut().zip(rows[1].iter().zip(fill)).zip(around)
    {
        let strongest = *middle.max(left).max(right);
        let hidden = if strongest == 0 {
            fill
        } else {
            strongest & !ALPHA
        };
        *to = (if pixel == 0 { hidden } else { pixel }).to_le_bytes();
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Random;

    #[test]
    fn a_block_of_pixel_art_takes_the_first_colour_that_is_nearest_to_its_mean() {
        for seed in 0..500 {
            let random = &mut Random(seed);
            let (width, height) = (1 + random.below(8), 1 + random.below(8));
            // Few values, so that ties are common.
            let mut pixel = |_| match [3, 3, 3, 4].map(|count| random.below(count) as u8 * 85) {
                [.., 0] => [0; 4],
                visible => visible,
            };
            let mut pixels = Vec::from_iter((0..width * height).map(&mut pixel));
            pixels[0][3] = 255;
            let words = Vec::from_iter(pixels.iter().copied().map(Pixel::from_le_bytes));
            let color = |filter| block_color(&words, width as usize, 0, filter).to_le_bytes();

            let mean = color(Filter::Smooth);
            let distance = |pixel: &[u8; 4]| -> u32 {
                let apart = |channel: usize| u32::from(pixel[channel].abs_diff(mean[channel]));
                (0..3).map(apart).sum()
            };
            let visible = pixels.iter().copied().filter(|pixel| pixel[3] > 0);
            let [red, green, blue, _] = visible.min_by_key(distance).unwrap();
            assert_eq!(color(Filter::Nearest), [red, green, blue, 0], "{seed}");
        }
    }
}
