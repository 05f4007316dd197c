//! A run of rows, and the choice of how to filter them.

use super::huffman;
use super::matcher::{Matcher, zero_runs};
use super::token::Token;
use crate::export::encode::page::Rows;

const SUB: u8 = 1;
const PAETH: u8 = 4;
/// To choose the filter, a few rows out of every so many are deflated both ways.
const SAMPLE_ROWS: usize = 4;
const SAMPLE_SPACING: usize = 32;
/// A sample that shrinks this many times with no filter is flat art, which no filter helps.
const FLAT_RATIO: usize = 32;

/// Rows as PNG stores them, each after a byte that names its filter.
pub struct Strip {
    shape: Shape,
    stride: usize,
    bytes: Vec<u8>,
}

pub struct Deflated {
    /// Whole deflate blocks, none of them the last.
    pub bytes: Vec<u8>,
    pub adler: u32,
    pub plain_length: u64,
}

impl Strip {
    pub(super) fn new(shape: Shape, rows: usize) -> Self {
        let stride = shape.size[0] as usize * shape.channels + 1;
        Self {
            shape,
            stride,
            bytes: vec![0; stride * rows],
        }
    }

    pub fn row_mut(&mut self, index: usize) -> &mut [u8] {
        &mut self.bytes[index * self.stride..][1..self.stride]
    }

    pub(super) fn deflate(self) -> Deflated {
        let filtered = self.is_smooth().then(|| self.filter(&self.bytes));
        let (rows, tokens) = match &filtered {
            Some(rows) => (rows, zero_runs(rows)),
            None => (&self.bytes, self.repeats(&self.bytes)),
        };
        Deflated {
            bytes: huffman::block(&tokens),
            adler: simd_adler32::adler32(&rows.as_slice()),
            plain_length: rows.len() as u64,
        }
    }

    /// Flat art repeats whole pixels, and is best left as it is. Shading and photographs do not.
    fn is_smooth(&self) -> bool {
        let rows = self.bytes.len() / self.stride;
        let (count, height) = ((rows / SAMPLE_SPACING).max(1), SAMPLE_ROWS.min(rows));
        let band = |index| {
            &self.bytes[(rows - height) * (2 * index + 1) / (2 * count) * self.stride..]
                [..height * self.stride]
        };
        let sample = Vec::from_iter((0..count).map(band)).concat();
        let plain = huffman::block(&self.repeats(&sample)).len();
        plain * FLAT_RATIO > sample.len()
            && huffman::block(&zero_runs(&self.filter(&sample))).len() < plain
    }

    fn repeats(&self, rows: &[u8]) -> Vec<Token> {
        let (stride, period) = (self.stride, self.shape.period);
        match self.shape.channels {
            4 => Matcher::<4>::new(rows, stride, period).find_all(),
            _ => Matcher::<3>::new(rows, stride, period).find_all(),
        }
    }

    fn filter(&self, rows: &[u8]) -> Vec<u8> {
        let mut filtered = vec![0; rows.len()];
        // With nothing above it Paeth predicts as Sub does, which needs no row from another strip.
        let nothing = vec![0; self.stride];
        let mut above = (SUB, &nothing[1..]);
        let outputs = filtered.chunks_exact_mut(self.stride);
        for (output, row) in outputs.zip(rows.chunks_exact(self.stride)) {
            output[0] = above.0;
            paeth_row(&mut output[1..], &row[1..], above.1, self.shape.channels);
            above = (PAETH, &row[1..]);
        }
        filtered
    }
}

fn paeth_row(output: &mut [u8], row: &[u8], above: &[u8], channels: usize) {
    for at in 0..channels {
        output[at] = row[at].wrapping_sub(above[at]);
    }
    let values = output[channels..].iter_mut().zip(&row[channels..]);
    let neighbours = row.iter().zip(&above[channels..]).zip(above);
    for ((output, value), ((&left, &up), &corner)) in values.zip(neighbours) {
        *output = value.wrapping_sub(paeth(left, up, corner));
    }
}

/// PNG's predictor, with no arithmetic wider than a byte so that it vectorises well.
#[inline(always)]
fn paeth(left: u8, up: u8, corner: u8) -> u8 {
    let (from_left, from_up) = (up.abs_diff(corner), left.abs_diff(corner));
    let from_corner = if (left < corner) == (up < corner) {
        u8::MAX
    } else {
        from_left.abs_diff(from_up)
    };
    let (nearest, distance) = if from_left <= from_up {
        (left, from_left)
    } else {
        (up, from_up)
    };
    if distance <= from_corner {
        nearest
    } else {
        corner
    }
}

/// A picture's size, and how its rows are laid out.
#[derive(Clone, Copy)]
pub struct Shape {
    pub size: [u32; 2],
    /// 3 for RGB and 4 for RGBA. Greyscale is never written: some engines load it as alpha.
    pub channels: usize,
    /// How many pixels to the left a near copy lies, as it does in a flipbook.
    pub period: Option<u32>,
}

impl Shape {
    pub fn rgba(size: [u32; 2]) -> Self {
        Self {
            size,
            channels: 4,
            period: None,
        }
    }
}

impl Rows for Strip {
    fn row_mut(&mut self, index: usize) -> &mut [u8] {
        Strip::row_mut(self, index)
    }
}
