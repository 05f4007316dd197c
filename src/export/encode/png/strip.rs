//! A run of rows, and the choice of how to filter them.

use std::borrow::Cow;

use multiversion::multiversion;

use super::huffman::{self, Content};
use super::matcher::{SPAN_BYTES, Starts, repeats};
use super::residuals::Residuals;
use crate::export::encode::rows::Rows;

const SUB: u8 = 1;
const PAETH: u8 = 4;
/// To choose the filter, one row in every so many is tried both ways. A prime does not fall in step with a grid's cells.
/// The longer step is for a strip that still has [`LEAST_SAMPLED_ROWS`] with it.
const SAMPLE_STEPS: [usize; 2] = [17, 37];
const LEAST_SAMPLED_ROWS: usize = 4;
/// A filter must bring a sample to this share of its plain size. A whole strip offers a plain row more to repeat than a sample does.
const FILTERED_SHARE: f32 = 0.9;

/// Rows as PNG stores them, each after a byte that names its filter.
#[cfg_attr(test, derive(Clone))]
pub struct Strip {
    shape: Shape,
    stride: usize,
    /// The rows' bytes. More follow them in `bytes`: the matcher reads past the end, and filtering moves each row down.
    length: usize,
    bytes: Vec<u8>,
}

pub struct Deflated {
    /// Whole deflate blocks, none of them the last.
    pub bytes: Vec<u8>,
    pub adler: u32,
    pub plain_length: u64,
    pub is_filtered: bool,
}

impl Strip {
    pub(super) fn new(shape: Shape, rows: usize) -> Self {
        let stride = shape.size[0] as usize * shape.channels + 1;
        Self {
            shape,
            stride,
            length: stride * rows,
            bytes: vec![0; stride * rows + stride.max(SPAN_BYTES)],
        }
    }

    pub fn row_mut(&mut self, index: usize) -> &mut [u8] {
        &mut self.bytes[index * self.stride..][1..self.stride]
    }

    pub(super) fn deflate(mut self, is_filtered: bool) -> Deflated {
        let plain_length = self.length as u64;
        let checksum = |bytes: &[u8]| simd_adler32::adler32(&bytes);
        let adler;
        let content = if is_filtered {
            let filtered = self.filter_in_place();
            adler = checksum(filtered);
            Content::Residuals(Residuals::new(filtered))
        } else {
            adler = checksum(&self.bytes[..self.length]);
            self.repeats((0..self.length).step_by(self.stride))
        };
        Deflated {
            bytes: huffman::block(&content),
            adler,
            plain_length,
            is_filtered,
        }
    }

    /// Flat art repeats whole pixels, and is best left as it is. Shading and photographs do not.
    pub(super) fn is_smooth(&self) -> bool {
        let (rows, [short, long]) = (self.length / self.stride, SAMPLE_STEPS);
        let step = if rows >= LEAST_SAMPLED_ROWS * long {
            long
        } else {
            short
        };
        let sample = (rows.min(step) / 2 * self.stride..self.length).step_by(step * self.stride);
        let plain = huffman::estimate_bytes(&self.repeats(sample.clone()));
        let mut filtered = self.filter(sample);
        let residuals = Content::Residuals(Residuals::new(&mut filtered));
        huffman::estimate_bytes(&residuals) < plain * FILTERED_SHARE
    }

    /// Of the rows that start at these bytes.
    fn repeats(&self, starts: Starts) -> Content<'_> {
        let (stride, period) = (self.stride, self.shape.period);
        Content::Tokens(match self.shape.channels {
            4 => repeats::<4>(&self.bytes, starts, stride, period),
            _ => repeats::<3>(&self.bytes, starts, stride, period),
        })
    }

    fn filter(&self, starts: Starts) -> Vec<u8> {
        let mut filtered = vec![0; starts.len() * self.stride];
        for (output, start) in filtered.chunks_exact_mut(self.stride).zip(starts) {
            filter_row(
                &self.bytes[..start + self.stride],
                output,
                self.shape.channels,
            );
        }
        filtered
    }

    /// From the bottom up, each row is written over the one below it, which is no longer needed.
    fn filter_in_place(&mut self) -> &mut [u8] {
        let (length, stride) = (self.length, self.stride);
        for start in (0..length).step_by(stride).rev() {
            let (rows, below) = self.bytes.split_at_mut(start + stride);
            filter_row(rows, &mut below[..stride], self.shape.channels);
        }
        &mut self.bytes[stride..][..length]
    }
}

/// Filters the last of `rows`, each of which is as long as `output`.
fn filter_row(rows: &[u8], output: &mut [u8], channels: usize) {
    let (earlier, row) = rows.split_at(rows.len() - output.len());
    let above;
    (output[0], above) = match earlier.rchunks_exact(row.len()).next() {
        Some(above) => (PAETH, Cow::from(above)),
        // With nothing above it Paeth predicts as Sub does, which needs no row from another strip.
        None => (SUB, vec![0; row.len()].into()),
    };
    paeth_row(&mut output[1..], &row[1..], &above[1..], channels);
}

#[multiversion(targets("x86_64+avx512bw", "x86_64+avx2"))]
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
    // `abs_diff` would widen them.
    let apart = |one: u8, other: u8| one.saturating_sub(other) | other.saturating_sub(one);
    let (from_left, from_up) = (apart(up, corner), apart(left, corner));
    let from_corner = if (left < corner) == (up < corner) {
        u8::MAX
    } else {
        apart(from_left, from_up)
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
    fn row(&self, index: usize) -> &[u8] {
        &self.bytes[index * self.stride..][1..self.stride]
    }

    fn row_mut(&mut self, index: usize) -> &mut [u8] {
        Strip::row_mut(self, index)
    }
}
