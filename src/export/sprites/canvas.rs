//! Pixels as words.

use multiversion::multiversion;

use crate::settings::Turn;

/// Red is the lowest byte and alpha the highest.
pub type Pixel = u32;

pub const ALPHA: Pixel = 0xff00_0000;

#[derive(Clone)]
pub struct Canvas {
    pub width: usize,
    pub pixels: Vec<Pixel>,
}

impl Canvas {
    pub fn new([width, height]: [u32; 2], fill: Pixel) -> Self {
        Self {
            width: width as usize,
            pixels: vec![fill; width as usize * height as usize],
        }
    }

    pub fn height(&self) -> usize {
        self.pixels.len() / self.width
    }

    pub fn row(&self, y: usize) -> &[Pixel] {
        &self.pixels[y * self.width..][..self.width]
    }

    pub fn row_mut(&mut self, y: usize) -> &mut [Pixel] {
        &mut self.pixels[y * self.width..][..self.width]
    }

    pub fn turned(&self, turn: Turn) -> Self {
        let (width, height) = (self.height(), self.width);
        let pixel = |at: usize| match (turn, at % width, at / width) {
            (Turn::Clockwise, x, y) => self.row(width - 1 - x)[y],
            (Turn::Anticlockwise, x, y) => self.row(x)[height - 1 - y],
        };
        let pixels = (0..self.pixels.len()).map(pixel).collect();
        Self { width, pixels }
    }
}

/// Copies RGBA bytes, without the colour that clear pixels hide.
#[multiversion(targets("x86_64+avx2"))]
pub fn copy_visible(from: &[u8], to: &mut [Pixel]) {
    for (to, from) in to.iter_mut().zip(from.as_chunks::<4>().0) {
        let pixel = Pixel::from_le_bytes(*from);
        *to = if pixel & ALPHA == 0 { 0 } else { pixel };
    }
}
