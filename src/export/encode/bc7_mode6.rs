//! BC7's mode 6, which puts colour and alpha on one line of 16 steps. It suits a sprite's soft edge better than any
//! other, and the `dds` crate never tries it on a block that is partly opaque.

use glam::Vec4;

pub type Pixels = [[u8; 4]; 16];

/// Where each index lies on the line, in 64ths.
const STEPS: [u32; 16] = [0, 4, 9, 13, 17, 21, 26, 30, 34, 38, 43, 47, 51, 55, 60, 64];
const ROUNDS: usize = 3;

/// The block and its squared error, of which each pixel's channels count by their `weights`.
pub fn encode(pixels: &Pixels, weights: &[Vec4; 16]) -> ([u8; 16], f32) {
    let values = pixels.map(|pixel| Vec4::from(pixel.map(f32::from)));
    let mut by_alpha = *pixels;
    by_alpha.sort_unstable_by_key(|pixel| pixel[3]);
    let mut ends = [by_alpha[0], by_alpha[15]].map(|pixel| Vec4::from(pixel.map(f32::from)));
    let mut best = ([0; 16], f32::MAX);
    for _ in 0..ROUNDS {
        let stored = ends.map(quantize);
        let palette =
            STEPS.map(|step| {
                Vec4::from([0, 1, 2, 3].map(|at| {
                    ((stored[0][at] * (64 - step) + stored[1][at] * step + 32) >> 6) as f32
                }))
            });
        let nearest: [(usize, f32); 16] = std::array::from_fn(|pixel| {
            let errors = palette
                .map(|color| color - values[pixel])
                .map(|miss| (miss * miss).dot(weights[pixel]));
            (0..16).zip(errors).fold(
                (0, f32::MAX),
                |best, next| if next.1 < best.1 { next } else { best },
            )
        });
        let (indices, error) = (
            nearest.map(|pair| pair.0),
            nearest.iter().map(|pair| pair.1).sum(),
        );
        if error < best.1 {
            best = (pack(stored, indices), error);
        }
        ends = least_squares(&values, weights, &indices).unwrap_or(ends);
    }
    best
}

/// The four channels of an endpoint share their lowest bit. Alpha chooses it, so that 0 and 255 stay exact.
fn quantize(end: Vec4) -> [u32; 4] {
    let bit = end.w.clamp(0.0, 255.0).round() % 2.0;
    end.to_array()
        .map(|value| (((value - bit) / 2.0).round().clamp(0.0, 127.0) * 2.0 + bit) as u32)
}

/// The endpoints that fit best, unless all the pixels have one index.
fn least_squares(
    values: &[Vec4; 16],
    weights: &[Vec4; 16],
    indices: &[usize; 16],
) -> Option<[Vec4; 2]> {
    let [mut total, mut steps, mut squares, mut sum, mut products] = [Vec4::ZERO; 5];
    for ((&value, &weight), &index) in values.iter().zip(weights).zip(indices) {
        let step = STEPS[index] as f32 / 64.0;
        total += weight;
        steps += weight * step;
        squares += weight * step * step;
        sum += weight * value;
        products += weight * step * value;
    }
    let determinant = total * squares - steps * steps;
    let slope = (total * products - steps * sum) / determinant;
    let start = (sum - slope * steps) / total;
    (determinant.min_element() > 1e-4).then_some([start, start + slope])
}

fn pack(mut ends: [[u32; 4]; 2], mut indices: [usize; 16]) -> [u8; 16] {
    // The first index has no highest bit.
    if indices[0] >= 8 {
        ends.reverse();
        indices = indices.map(|index| 15 - index);
    }
    let (mut bits, mut length) = (1_u128 << 6, 7);
    let mut push = |value: u32, count| {
        bits |= u128::from(value) << length;
        length += count;
    };
    for channel in 0..4 {
        ends.iter().for_each(|end| push(end[channel] >> 1, 7));
    }
    ends.iter().for_each(|end| push(end[0] & 1, 1));
    for (pixel, &index) in indices.iter().enumerate() {
        push(index as u32, if pixel == 0 { 3 } else { 4 });
    }
    bits.to_le_bytes()
}
