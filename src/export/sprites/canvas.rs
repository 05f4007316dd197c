//! Pixels as words.

use multiversion::multiversion;

use crate::settings::Turn;

/// Red is the lowest byte and alpha the highest.
pub type Pixel = u32;

pub const ALPHA: Pixel = 0xff00_0000;

/// The pixels of a picture with rows of `width`, turned a quarter.
pub fn turned(pixels: &[Pixel], width: usize, turn: Turn) -> Vec<Pixel> {
    let height = pixels.len() / width;
    let pixel = |at: usize| match (turn, at % height, at / height) {
        (Turn::Clockwise, x, y) => pixels[(height - 1 - x) * width + y],
        (Turn::Anticlockwise, x, y) => pixels[x * width + width - 1 - y],
    };
    (0..pixels.len()).map(pixel).collect()
}

/// Copies RGBA bytes, without the colour that clear pixels hide.
#[multiversion(targets("x86_64+avx2"))]
pub fn copy_visible(from: &[u8], to: &mut [Pixel]) {
    for (to, from) in to.iter_mut().zip(from.as_chunks::<4>().0) {
        let pixel = Pixel::from_le_bytes(*from);
        *to = if pixel & ALPHA == 0 { 0 } else { pixel };
    }
}
