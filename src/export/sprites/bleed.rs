//! Colour for a page's clear pixels, so that neither filtering nor an engine's own mip levels draw a dark fringe.
//!
//! A clear pixel beside the art takes its most opaque neighbour's colour. The rest of each 8 x 8 block, which is one
//! pixel of the third mip level, takes the mean of the art in it or in a block beside it. Flat blocks cost few bytes.

use std::ops::Range;

use multiversion::multiversion;

use super::canvas::{ALPHA, Pixel};
use crate::export::encode::Rows;
use crate::pixels::Filter;

const BLOCK: usize = 8;
/// Marks a block that has a colour, which may be black.
const KNOWN: Pixel = ALPHA;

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
    let top = (rows.start / BLOCK).saturating_sub(1) * BLOCK;
    let bottom = height.min(rows.end.next_multiple_of(BLOCK) + BLOCK);
    let mut pixels = vec![0; width * (bottom - top)];
    draw(top..bottom, &mut pixels);

    let own: Vec<_> = pixels
        .chunks(width * BLOCK)
        .map(|band| block_colors(band, width, filter))
        .collect();
    let (mut fill, mut columns) = (vec![0; width.next_multiple_of(BLOCK)], vec![0; width + 2]);
    let row = |y: usize| &pixels[(y.clamp(top, bottom - 1) - top) * width..][..width];
    for y in rows.clone() {
        if y == rows.start || y % BLOCK == 0 {
            let band = (y - top) / BLOCK;
            for (column, run) in fill.as_chunks_mut::<BLOCK>().0.iter_mut().enumerate() {
                *run = [nearest_known(&own, band, column) & !KNOWN; BLOCK];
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

fn nearest_known(blocks: &[Vec<Pixel>], band: usize, column: usize) -> Pixel {
    const NEAREST_FIRST: [(isize, isize); 9] = [
        (0, 0),
        (-1, 0),
        (0, -1),
        (0, 1),
        (1, 0),
        (-1, -1),
        (-1, 1),
        (1, -1),
        (1, 1),
    ];
    let at = |&(down, across): &(isize, isize)| {
        blocks
            .get(band.wrapping_add_signed(down))?
            .get(column.wrapping_add_signed(across))
            .copied()
    };
    NEAREST_FIRST
        .iter()
        .filter_map(at)
        .find(|&color| color != 0)
        .unwrap_or(0)
}

/// The colour of each block of one band of rows, or 0 where it has no art.
#[multiversion(targets("x86_64+avx2"))]
fn block_colors(band: &[Pixel], width: usize, filter: Filter) -> Vec<Pixel> {
    let mut sums = [(); 4].map(|()| vec![0_u32; width]);
    let [reds, greens, blues, alphas] = &mut sums;
    for row in band.chunks_exact(width) {
        let columns = reds
            .iter_mut()
            .zip(greens.iter_mut())
            .zip(blues.iter_mut().zip(alphas.iter_mut()));
        for (((red, green), (blue, alpha)), &pixel) in columns.zip(row) {
            let weight = pixel >> 24;
            *red += (pixel & 255) * weight;
            *green += (pixel >> 8 & 255) * weight;
            *blue += (pixel >> 16 & 255) * weight;
            *alpha += weight;
        }
    }
    let color = |left: usize| {
        let columns = left..width.min(left + BLOCK);
        let total = |channel: usize| sums[channel][columns.clone()].iter().sum::<u32>();
        let weight = total(3);
        if weight == 0 {
            return 0;
        }
        let mean = [0, 1, 2].map(|channel| ((total(channel) + weight / 2) / weight) as u8);
        let distance = |pixel: &&Pixel| {
            mean.iter()
                .zip(pixel.to_le_bytes())
                .map(|(mean, own)| u32::from(mean.abs_diff(own)))
                .sum::<u32>()
        };
        let visible = band
            .chunks_exact(width)
            .flat_map(|row| &row[columns.clone()])
            .filter(|&&pixel| pixel != 0);
        KNOWN
            | match filter {
                Filter::Nearest => visible.min_by_key(distance).copied().unwrap_or(0),
                Filter::Smooth => Pixel::from_le_bytes([mean[0], mean[1], mean[2], 0]),
            }
    };
    (0..width).step_by(BLOCK).map(color).collect()
}

// The oldest x86-64 has no instruction for the greater of two words.
#[multiversion(targets("x86_64+avx2"))]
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
