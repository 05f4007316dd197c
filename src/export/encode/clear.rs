//! The colour under clear pixels, which an encoder may choose as long as filtering draws no fringe.

use rayon::prelude::*;

use crate::pixels::{RgbaImage, texels};

pub fn premultiply([red, green, blue, alpha]: [u8; 4]) -> [u8; 4] {
    let [red, green, blue] =
        [red, green, blue].map(|value| ((u32::from(value) * u32::from(alpha) + 127) / 255) as u8);
    [red, green, blue, alpha]
}

pub fn premultiplied(mut image: RgbaImage) -> RgbaImage {
    image
        .as_chunks_mut()
        .0
        .iter_mut()
        .for_each(|pixel| *pixel = premultiply(*pixel));
    image
}

/// For each pixel, whether it is clear and touches one of at least `least_alpha`. Filtering mixes those two.
pub fn border_pixels(image: &RgbaImage, least_alpha: u8) -> Vec<bool> {
    let (pixels, width, height) = (
        texels(image),
        image.width() as usize,
        image.height() as usize,
    );
    let mut border = vec![false; pixels.len()];
    border
        .par_chunks_mut(width)
        .enumerate()
        .with_min_len(32)
        .for_each(|(y, line)| {
            let rows = [y.saturating_sub(1), y, (y + 1).min(height - 1)]
                .map(|y| &pixels[y * width..][..width]);
            let strongest: Vec<u8> = (0..width)
                .map(|x| rows[0][x][3].max(rows[1][x][3]).max(rows[2][x][3]))
                .collect();
            for (x, is_border) in line.iter_mut().enumerate() {
                let near = strongest[x.saturating_sub(1)]
                    .max(strongest[x])
                    .max(strongest[(x + 1).min(width - 1)]);
                *is_border = rows[1][x][3] == 0 && near >= least_alpha;
            }
        });
    border
}

/// Beside a pixel fainter than this, the wrong colour under a clear one shifts what is drawn by about a tenth at most.
pub const FRINGE_ALPHA: u8 = 96;

/// Gives every clear pixel but those that could draw a fringe the one colour, which costs almost nothing to store.
pub fn flatten(image: &mut RgbaImage, color: [u8; 3]) {
    let border = border_pixels(image, FRINGE_ALPHA);
    for (pixel, _) in image
        .as_chunks_mut::<4>()
        .0
        .iter_mut()
        .zip(border)
        .filter(|(pixel, is_border)| pixel[3] == 0 && !is_border)
    {
        pixel[..3].copy_from_slice(&color);
    }
}

/// The mean colour of the faint pixels at the art's edges.
pub fn edge_color(image: &RgbaImage) -> [u8; 3] {
    let faint = texels(image)
        .iter()
        .filter(|pixel| (1..FRINGE_ALPHA).contains(&pixel[3]));
    mean(faint.copied()).unwrap_or_default()
}

fn mean(pixels: impl Iterator<Item = [u8; 4]>) -> Option<[u8; 3]> {
    let mut sums = [0_u64; 4];
    for [red, green, blue, alpha] in pixels {
        for (sum, value) in sums.iter_mut().zip([red, green, blue, 1]) {
            *sum += u64::from(value) * u64::from(alpha);
        }
    }
    (sums[3] > 0).then(|| [0, 1, 2].map(|at| ((sums[at] + sums[3] / 2) / sums[3]) as u8))
}

/// Makes each block's clear pixels depend on nothing but the art in and beside that block. Those that touch
/// the art continue it, and the rest take their mean, so that they cost the block's endpoints nothing.
pub fn suited_to_blocks(image: &RgbaImage, side: usize) -> RgbaImage {
    let (width, height) = (image.width() as usize, image.height() as usize);
    let (border, source) = (border_pixels(image, 1), texels(image));
    let mut suited = RgbaImage::new(image.width(), image.height());
    suited
        .as_chunks_mut::<4>()
        .0
        .par_chunks_mut(width * side)
        .enumerate()
        .for_each(|(band, pixels)| {
            let top = band * side;
            pixels.copy_from_slice(&source[top * width..][..pixels.len()]);
            for left in (0..width).step_by(side) {
                let mut rows = pixels
                    .chunks_exact(width)
                    .map(|row| &row[left..width.min(left + side)]);
                if rows.all(|row| row.iter().all(|pixel| pixel[3] > 0)) {
                    continue;
                }
                let block = || {
                    (top..height.min(top + side))
                        .flat_map(|y| (left..width.min(left + side)).map(move |x| (x, y)))
                };
                let place = |(x, y): (usize, usize)| (y - top) * width + x;
                for (x, y) in block().filter(|(x, y)| border[y * width + x]) {
                    let around = (y.saturating_sub(1)..height.min(y + 2))
                        .flat_map(|y| &source[y * width..][x.saturating_sub(1)..width.min(x + 2)]);
                    pixels[place((x, y))][..3]
                        .copy_from_slice(&mean(around.copied()).unwrap_or_default());
                }
                let is_known = |&(x, y): &(usize, usize)| {
                    border[y * width + x] || source[y * width + x][3] > 0
                };
                let known = block().filter(is_known).map(|at| pixels[place(at)]);
                let fill = mean(known.map(|[red, green, blue, _]| [red, green, blue, 1]))
                    .unwrap_or_default();
                for at in block().filter(|at| !is_known(at)) {
                    pixels[place(at)][..3].copy_from_slice(&fill);
                }
            }
        });
    suited
}
