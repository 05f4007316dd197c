//! A Photoshop file's channels, unpacked to one byte a pixel.

use rayon::prelude::*;

use super::FORMAT;
use super::document::Document;
use crate::diagnostic::Result;
use crate::import::picture::decode::{damaged, inflate, narrow};
use crate::import::picture::reader::Reader;

const RAW: u16 = 0;
const RLE: u16 = 1;
const ZIP: u16 = 2;
/// Each sample is stored as its difference from the one to its left.
const ZIP_PREDICTED: u16 = 3;

/// The first `count` channels of the flattened picture.
pub fn of_flat_picture(document: &Document, count: usize) -> Result<Vec<Vec<u8>>> {
    let (mut file, layout) = (document.flat_picture, Layout::new(document, document.size));
    let rows = match file.be16()? {
        RAW => return (0..count).map(|_| layout.raw(&mut file)).collect(),
        RLE => layout.rows(&mut file, document.channels, count)?,
        _ => return Err(damaged(FORMAT, "its compression is neither raw nor RLE")),
    };
    let planes = rows
        .par_chunks(layout.height)
        .map(|rows| layout.unpack(rows));
    planes.collect::<Vec<_>>().into_iter().collect()
}

/// One channel of a layer or of a mask.
pub fn of_layer(document: &Document, mut data: Reader, size: [u32; 2]) -> Result<Vec<u8>> {
    let layout = Layout::new(document, size);
    if size.contains(&0) {
        return Ok(Vec::new());
    }
    match data.be16()? {
        RAW => layout.raw(&mut data),
        RLE => layout.unpack(&layout.rows(&mut data, 1, 1)?),
        method @ (ZIP | ZIP_PREDICTED) => {
            let mut samples = inflate(FORMAT, data.rest, layout.row_bytes * layout.height)?;
            if method == ZIP_PREDICTED {
                let rows = samples.chunks_exact_mut(layout.row_bytes);
                rows.for_each(|row| layout.add_up(row));
            }
            Ok(layout.narrowed(samples))
        }
        _ => Err(damaged(FORMAT, "a layer's compression is unknown")),
    }
}

struct Layout {
    row_bytes: usize,
    height: usize,
    sample_bytes: usize,
    is_large: bool,
}

impl Layout {
    fn new(document: &Document, [width, height]: [u32; 2]) -> Self {
        Self {
            row_bytes: width as usize * document.sample_bytes,
            height: height as usize,
            sample_bytes: document.sample_bytes,
            is_large: document.is_large,
        }
    }

    fn narrowed(&self, samples: Vec<u8>) -> Vec<u8> {
        match self.sample_bytes {
            1 => samples,
            _ => samples.as_chunks().0.iter().copied().map(narrow).collect(),
        }
    }

    fn raw(&self, file: &mut Reader) -> Result<Vec<u8>> {
        Ok(self.narrowed(file.bytes(self.row_bytes * self.height)?.into()))
    }

    /// The packed rows of the first `wanted` of `stored` channels. The lengths of all rows come first.
    fn rows<'a>(
        &self,
        file: &mut Reader<'a>,
        stored: usize,
        wanted: usize,
    ) -> Result<Vec<Reader<'a>>> {
        let mut lengths = file.part(stored * self.height * if self.is_large { 4 } else { 2 })?;
        let row = |_| match self.is_large {
            true => file.part(lengths.be32()? as usize),
            false => file.part(lengths.be16()?.into()),
        };
        (0..wanted * self.height).map(row).collect()
    }

    /// Undoes PackBits. Memory grows only as data comes, so a false size costs nothing.
    fn unpack(&self, rows: &[Reader]) -> Result<Vec<u8>> {
        /// Two bytes stand for at most 128.
        const MOST_GAIN: usize = 64;
        let packed: usize = rows.iter().map(|row| row.rest.len()).sum();
        let mut samples =
            Vec::with_capacity((packed * MOST_GAIN).min(self.row_bytes * self.height));
        for mut row in rows.iter().copied() {
            let end = samples.len() + self.row_bytes;
            while samples.len() < end {
                match usize::from(row.byte()?) {
                    128 => {}
                    code @ ..128 => samples.extend_from_slice(row.bytes(code + 1)?),
                    code => samples.extend(std::iter::repeat_n(row.byte()?, 257 - code)),
                }
            }
            if samples.len() > end {
                return Err(damaged(FORMAT, "a row is longer than the picture is wide"));
            }
        }
        Ok(self.narrowed(samples))
    }

    fn add_up(&self, row: &mut [u8]) {
        let mut sum = 0_u16;
        for sample in row.chunks_exact_mut(self.sample_bytes) {
            let difference = sample
                .iter()
                .fold(0, |value, &byte| value << 8 | u16::from(byte));
            sum = sum.wrapping_add(difference);
            sample.copy_from_slice(&sum.to_be_bytes()[2 - self.sample_bytes..]);
        }
    }
}
