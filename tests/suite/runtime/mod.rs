//! Effects that the game plays: the maps, the shaders, and real engines playing them.

mod engines;
mod errors;
mod files;
mod models;
mod sprites;

use image::{Rgba, RgbaImage};

use crate::support::Random;

/// A few overlapping discs of two hues, off the middle of a clear canvas. Pixel art has hard edges and flat colours.
fn blob([width, height]: [u32; 2], is_pixel_art: bool, seed: u64) -> RgbaImage {
    let mut random = Random(seed);
    let side = width.min(height);
    let discs = [(); 4].map(|()| {
        let middle =
            [width, height].map(|length| (length * 3 / 8 + random.below(length / 4)) as f32);
        (middle, (side / 6 + random.below(side / 6)) as f32)
    });
    RgbaImage::from_fn(width, height, |x, y| {
        let depth = |([across, down], radius): ([f32; 2], f32)| {
            radius - (x as f32 + 0.5 - across).hypot(y as f32 + 0.5 - down)
        };
        let cover = (discs.map(depth).into_iter().fold(f32::MIN, f32::max) + 0.5).clamp(0.0, 1.0);
        let (alpha, shade) = match is_pixel_art {
            true => (255.0 * cover.round(), 0),
            false => (255.0 * cover, (40 * y / height) as u8),
        };
        match x < width / 2 {
            _ if alpha < 1.0 => Rgba([0; 4]),
            true => Rgba([200 + shade, 40, 30, alpha as u8]),
            false => Rgba([30, 90 + shade, 200, alpha as u8]),
        }
    })
}
