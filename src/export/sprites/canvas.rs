//! Pixels as words, and colour for the clear ones, so that filtering draws no dark fringe around a sprite.

use multiversion::multiversion;

use crate::settings::Turn;

/// Red is the lowest byte and alpha the highest.
pub type Pixel = u32;

const ALPHA: Pixel = 0xff00_0000;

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

    /// Gives the clear pixels within `rings` of a visible one its colour. Clear pixels must be 0.
    pub fn bleed(&mut self, rings: u32) {
        let visible = (rings > 1).then(|| self.pixels.clone());
        for _ in 1..rings {
            // The least alpha marks a ring as coloured, for the next to draw on.
            self.spread(1 << 24);
        }
        self.spread(0);
        for (pixel, original) in self.pixels.iter_mut().zip(visible.iter().flatten()) {
            *pixel &= original | !ALPHA;
        }
    }

    fn spread(&mut self, alpha: Pixel) {
        let mut spreader = Spreader::new(self.width, alpha);
        spreader.advance(|row| row.copy_from_slice(self.row(0)));
        for y in 0..self.height() {
            spreader.advance(|row| {
                if y + 1 < self.height() {
                    row.copy_from_slice(self.row(y + 1));
                }
            });
            self.row_mut(y).copy_from_slice(spreader.middle());
        }
    }
}

/// Three rows that move down a picture, and give each clear pixel the colour of its most opaque neighbour.
pub struct Spreader {
    rows: [Vec<Pixel>; 3],
    /// The strongest pixel of each column, between two clear ones.
    columns: Vec<Pixel>,
    spread: Vec<Pixel>,
    alpha: Pixel,
}

impl Spreader {
    /// Pixels that take a colour get `alpha` with it.
    pub fn new(width: usize, alpha: Pixel) -> Self {
        Self {
            rows: [(); 3].map(|()| vec![0; width]),
            columns: vec![0; width + 2],
            spread: vec![0; width],
            alpha,
        }
    }

    /// Moves down to a clear row, which `draw` may fill. Clear pixels must stay 0.
    pub fn advance(&mut self, draw: impl FnOnce(&mut [Pixel])) {
        self.rows.rotate_left(1);
        self.rows[2].fill(0);
        draw(&mut self.rows[2]);
    }

    /// The row before the last that was drawn, with colour spread into it.
    pub fn middle(&mut self) -> &[Pixel] {
        spread_row(&self.rows, &mut self.columns, self.alpha, &mut self.spread);
        &self.spread
    }
}

// The oldest x86-64 has no instruction for the greater of two words.
#[multiversion(targets("x86_64+avx2"))]
fn spread_row(rows: &[Vec<Pixel>; 3], columns: &mut [Pixel], alpha: Pixel, spread: &mut [Pixel]) {
    let stack = rows[0].iter().zip(&rows[1]).zip(&rows[2]);
    for (column, ((above, middle), below)) in columns[1..].iter_mut().zip(stack) {
        *column = *middle.max(above).max(below);
    }
    let around = columns.iter().zip(&columns[1..]).zip(&columns[2..]);
    for ((to, &pixel), ((left, middle), right)) in spread.iter_mut().zip(&rows[1]).zip(around) {
        let strongest = *middle.max(left).max(right);
        let bled = if strongest == 0 {
            0
        } else {
            strongest & !ALPHA | alpha
        };
        *to = if pixel == 0 { bled } else { pixel };
    }
}

/// Copies RGBA bytes, without the colour that clear pixels hide.
pub fn copy_visible(from: &[u8], to: &mut [Pixel]) {
    for (to, from) in to.iter_mut().zip(from.as_chunks::<4>().0) {
        let pixel = Pixel::from_le_bytes(*from);
        *to = if pixel & ALPHA == 0 { 0 } else { pixel };
    }
}

/// Copies pixels out as RGBA bytes.
pub fn copy_out(from: &[Pixel], to: &mut [u8]) {
    for (to, from) in to.as_chunks_mut::<4>().0.iter_mut().zip(from) {
        *to = from.to_le_bytes();
    }
}
