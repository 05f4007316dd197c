//! BC7's mode 6, which puts colour and alpha on one line of 16 steps. It suits a sprite's soft edge better than any
//! other, and the `dds` crate never tries it on a block that is partly opaque.

use glam::Vec4;
use multiversion::multiversion;

pub type Pixels = [[u8; 4]; 16];

/// Where each index lies on the line, in 64ths.
const STEPS: [u32; 16] = [0, 4, 9, 13, 17, 21, 26, 30, 34, 38, 43, 47, 51, 55, 60, 64];
const ROUNDS: usize = 3;

/// The block and its squared error, of which each pixel's channels count by their `weights`.
pub fn encode(pixels: &Pixels, weights: &[Vec4; 16]) -> ([u8; 16], f32) {
    let values = pixels.map(|pixel| Vec4::from(pixel.map(f32::from)));
    let [by_channel, weights_by_channel] = [&values, weights]
        .map(|pixels| [0, 1, 2, 3].map(|channel| pixels.map(|pixel| pixel[channel])));
    let alpha = |pixel: &&Vec4| pixel.w as u8;
    let mut ends = [
        values.iter().min_by_key(alpha),
        values.iter().max_by_key(alpha),
    ]
    .map(|end| *end.expect("a block has pixels"));
    let (mut best, mut tried) = (([[0; 4]; 2], [0; 16], f32::MAX), None);
    for _ in 0..ROUNDS {
        let stored = ends.map(quantize);
        if tried.replace(stored) == Some(stored) {
            break;
        }
        let (indices, error) = nearest(stored, &by_channel, &weights_by_channel);
        if error < best.2 {
            best = (stored, indices, error);
        }
        ends = least_squares(&values, weights, &indices).unwrap_or(ends);
    }
    (pack(best.0, best.1), best.2)
}

/// Each pixel's nearest step between `ends`, and the error of them all. It goes channel by channel, so that a vector holds
/// several pixels.
#[multiversion(targets("x86_64+avx2"))]
fn nearest(
    ends: [[u32; 4]; 2],
    values: &[[f32; 16]; 4],
    weights: &[[f32; 16]; 4],
) -> ([u32; 16], f32) {
    let (mut indices, mut least) = ([0; 16], [f32::MAX; 16]);
    for (index, step) in (0..).zip(STEPS) {
        let mut errors = [0.0; 16];
        for channel in 0..4 {
            let color = ((ends[0][channel] * (64 - step) + ends[1][channel] * step + 32) >> 6)
                as i32 as f32;
            for pixel in 0..16 {
                let miss = color - values[channel][pixel];
                errors[pixel] += miss * miss * weights[channel][pixel];
            }
        }
        for pixel in 0..16 {
            let is_nearer = errors[pixel] < least[pixel];
            indices[pixel] = if is_nearer { index } else { indices[pixel] };
            least[pixel] = if is_nearer {
                errors[pixel]
            } else {
                least[pixel]
            };
        }
    }
    (indices, least.iter().sum())
}

/// The four channels of an endpoint share their lowest bit. Alpha chooses it, so that 0 and 255 stay exact.
fn quantize(end: Vec4) -> [u32; 4] {
    let bit = u32::from((end.w + 0.5) as u8) % 2;
    let halves = (end - bit as f32) * 0.5 + 0.5;
    halves
        .to_array()
        .map(|half| (half as u32).min(127) * 2 + bit)
}

/// The endpoints that fit best, unless all the pixels have one index.
fn least_squares(
    values: &[Vec4; 16],
    weights: &[Vec4; 16],
    indices: &[u32; 16],
) -> Option<[Vec4; 2]> {
    let [mut total, mut steps, mut squares, mut sum, mut products] = [Vec4::ZERO; 5];
    for ((&value, &weight), &index) in values.iter().zip(weights).zip(indices) {
        let step = STEPS[index as usize] as f32 / 64.0;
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

fn pack(mut ends: [[u32; 4]; 2], mut indices: [u32; 16]) -> [u8; 16] {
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
        push(index, if pixel == 0 { 3 } else { 4 });
    }
    bits.to_le_bytes()
}
