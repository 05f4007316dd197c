//! The colour under clear pixels, which an encoder may choose as long as filtering draws no fringe.

use glam::Vec4;
use rayon::prelude::*;

use crate::pixels::{RgbaImage, texels};

/// The side of the largest block of any format.
const LARGEST_SIDE: usize = 8;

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

/// For each pixel, whether it is clear and touches one of at least [`FRINGE_ALPHA`]. Filtering mixes those two.
pub fn border_pixels(image: &RgbaImage) -> Vec<bool> {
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
                *is_border = rows[1][x][3] == 0 && near >= FRINGE_ALPHA;
            }
        });
    border
}

/// Beside a pixel fainter than this, the wrong colour under a clear one shifts what is drawn by about a tenth at most.
const FRINGE_ALPHA: u8 = 96;

/// Gives every clear pixel but those that could draw a fringe the one colour, which costs almost nothing to store.
pub fn flatten(image: &mut RgbaImage, color: [u8; 3]) {
    let border = border_pixels(image);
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
    let mut sums = [0_u64; 4];
    for &[red, green, blue, alpha] in texels(image) {
        let weight = if alpha < FRINGE_ALPHA { alpha } else { 0 };
        for (sum, value) in sums.iter_mut().zip([red, green, blue, 1]) {
            *sum += u64::from(value) * u64::from(weight);
        }
    }
    [0, 1, 2].map(|at| ((sums[at] + sums[3] / 2) / sums[3].max(1)) as u8)
}

/// Colours the clear pixels of a square `block` that was cut from `image` at `left` and `top`. A clear pixel that touches the
/// art continues the art. The rest take the mean of the block's other pixels, so that they cost the block's endpoints nothing.
pub fn suit_block(image: &RgbaImage, [left, top]: [usize; 2], side: usize, block: &mut [[u8; 4]]) {
    if block.iter().all(|pixel| pixel[3] > 0) {
        return;
    }
    let (pixels, width, height) = (
        texels(image),
        image.width() as usize,
        image.height() as usize,
    );
    // These sums are whole numbers, and small enough for floats to hold exactly.
    let counted =
        |[red, green, blue, _]: [u8; 4]| Vec4::new(red.into(), green.into(), blue.into(), 1.0);
    let mean = |sum: Vec4| {
        let mean = (sum / sum.w + 0.5).as_uvec4();
        [mean.x as u8, mean.y as u8, mean.z as u8, 0]
    };
    // For the block's rows and one more at each end, the sum of each pixel and the two beside it, weighed by their alphas.
    let mut across = [[Vec4::ZERO; LARGEST_SIDE]; LARGEST_SIDE + 2];
    for (y, sums) in (top..).zip(&mut across[..side + 2]) {
        let row = &pixels[y.saturating_sub(1).min(height - 1) * width..][..width];
        let weighed =
            |x: usize| counted(row[x.min(width - 1)]) * f32::from(row[x.min(width - 1)][3]);
        let (mut before, mut own) = (weighed(left.saturating_sub(1)), weighed(left));
        for (x, sum) in (left..).zip(&mut sums[..side]) {
            let next = weighed(x + 1);
            (*sum, before, own) = (before + own + next, own, next);
        }
    }
    let (mut known, mut unknown) = (Vec4::ZERO, 0_u64);
    for (y, row) in block.chunks_exact_mut(side).enumerate() {
        for (x, pixel) in row.iter_mut().enumerate() {
            match (pixel[3], across[y][x] + across[y + 1][x] + across[y + 2][x]) {
                (0, sum) if sum.w == 0.0 => {
                    unknown |= 1 << (y * side + x);
                    continue;
                }
                (0, sum) => *pixel = mean(sum),
                _ => {}
            }
            known += counted(*pixel);
        }
    }
    let fill = mean(known.max(Vec4::W));
    for (place, pixel) in block.iter_mut().enumerate() {
        *pixel = if unknown >> place & 1 == 0 {
            *pixel
        } else {
            fill
        };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn clear_pixels_continue_the_art_and_the_rest_take_the_mean_of_the_block() {
        for seed in 0..300_u32 {
            let side = [4, 5, 6, 8][seed as usize % 4];
            let image = RgbaImage::from_fn(side + 2, side + 2, |x, y| {
                let hash = xxhash_rust::xxh3::xxh3_64(bytemuck::bytes_of(&[seed, x, y]));
                let [red, green, blue, alpha, luck, ..] = hash.to_le_bytes();
                [red, green, blue, alpha * u8::from(u32::from(luck) < seed)].into()
            });
            // In whole numbers, with each pixel counting by its alpha.
            let mean = |pixels: Vec<[u8; 4]>| {
                let sum = |value: &dyn Fn([u8; 4]) -> u8| -> u32 {
                    pixels
                        .iter()
                        .map(|&pixel| u32::from(value(pixel)) * u32::from(pixel[3]))
                        .sum()
                };
                let total = sum(&|_| 1);
                let channel = |at: usize| ((sum(&|pixel| pixel[at]) + total / 2) / total) as u8;
                (total > 0).then(|| [channel(0), channel(1), channel(2), 0])
            };
            let places = |side: u32| (0..side * side).map(move |at| (at % side, at / side));
            let mut block = Vec::from_iter(places(side).map(|(x, y)| image[(x + 1, y + 1)].0));
            let known = Vec::from_iter(places(side).zip(&block).map(|((x, y), &pixel)| {
                match pixel[3] {
                    0 => mean(
                        places(3)
                            .map(|(dx, dy)| image[(x + dx, y + dy)].0)
                            .collect(),
                    ),
                    _ => Some(pixel),
                }
            }));
            let evenly = known
                .iter()
                .flatten()
                .map(|&[red, green, blue, _]| [red, green, blue, 1]);
            let fill = mean(evenly.collect()).unwrap_or_default();

            suit_block(&image, [1, 1], side as usize, &mut block);
            assert_eq!(
                block,
                Vec::from_iter(known.iter().map(|pixel| pixel.unwrap_or(fill))),
                "{seed}"
            );
        }
    }
}
