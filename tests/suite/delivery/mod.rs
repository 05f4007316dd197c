//! Picture formats, resolutions, budgets and what each engine needs.

mod budgets;
mod copies;
mod editors;
#[cfg(all(feature = "astc", feature = "basis", feature = "webp"))]
pub mod engines;
#[cfg(all(feature = "astc", feature = "basis", feature = "webp"))]
mod formats;
#[cfg(all(unix, feature = "webp"))]
mod game;
#[cfg(feature = "webp")]
mod index;
#[cfg(all(feature = "astc", feature = "basis", feature = "webp"))]
mod peers;
mod resolutions;
#[cfg(all(feature = "astc", feature = "basis", feature = "webp"))]
mod smaller;
mod unity;

use image::{Rgba, RgbaImage};

/// A shaded blob with a soft edge, off the centre of a clear canvas. It is not symmetric, so a flip shows.
fn blob([width, height]: [u32; 2], seed: u32) -> RgbaImage {
    RgbaImage::from_fn(width, height, |x, y| {
        let (u, v) = (x as f32 / width as f32, y as f32 / height as f32);
        let inside = 0.3 + 0.01 * (seed % 7) as f32 - (u - 0.45).hypot(v - 0.55);
        let alpha = (inside * width as f32 * 80.0).clamp(0.0, 255.0) as u8;
        Rgba(if alpha == 0 {
            [0; 4]
        } else {
            [
                (v * 230.0) as u8,
                (40 + seed * 37 % 200) as u8,
                (250.0 - u * 200.0) as u8,
                alpha,
            ]
        })
    })
}

/// The peak signal-to-noise ratio in decibels, of colour times alpha and of alpha.
#[track_caller]
fn psnr(one: &RgbaImage, other: &RgbaImage) -> f64 {
    assert_eq!(one.dimensions(), other.dimensions());
    let shown = |pixel: &Rgba<u8>| {
        [pixel[0], pixel[1], pixel[2], 255]
            .map(|byte| f64::from(byte) * f64::from(pixel[3]) / 255.0)
    };
    let squares = one.pixels().zip(other.pixels()).flat_map(|(one, other)| {
        shown(one)
            .into_iter()
            .zip(shown(other))
            .map(|(one, other)| (one - other).powi(2))
    });
    10.0 * (255.0 * 255.0 * one.len() as f64 / squares.sum::<f64>()).log10()
}
