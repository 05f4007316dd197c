//! PNGs of at most 256 colours.

use std::collections::HashMap;
use std::hash::{BuildHasherDefault, Hasher};

use flate2::{Compress, Compression, FlushCompress};
use rayon::prelude::*;

use super::clear::premultiply;
use super::encoding::Encoding;
use super::page::Page;
use super::png::{SIGNATURE, big_endian, chunk};
use super::rows::Rows;

const MOST_COLORS: usize = 256;
/// The bytes deflated by one core at a time, each run knowing the end of the one before.
const RUN_BYTES: usize = 1 << 19;
const WINDOW_BYTES: usize = 1 << 15;

pub struct Indexed {
    pub size: [u32; 2],
    pub palette: Vec<[u8; 4]>,
    pub indices: Vec<u8>,
}

/// One multiplication. The standard hasher would take most of the time of looking up pixels.
#[derive(Default)]
pub struct ColorHasher(u64);

impl Hasher for ColorHasher {
    fn finish(&self) -> u64 {
        self.0
    }
    fn write(&mut self, bytes: &[u8]) {
        bytes.iter().for_each(|&byte| self.write_u32(byte.into()));
    }
    fn write_u32(&mut self, color: u32) {
        self.0 = (self.0 ^ u64::from(color))
            .wrapping_mul(0x9e37_79b9_7f4a_7c15)
            .rotate_left(26);
    }
}

pub type ColorMap<T> = HashMap<u32, T, BuildHasherDefault<ColorHasher>>;

/// A quick look at some of `count` rows, which may miss colours.
pub fn has_too_many_colors(rows: &mut dyn Rows, count: usize) -> bool {
    let mut known = ColorMap::with_capacity_and_hasher(2 * MOST_COLORS, Default::default());
    (0..count).step_by(7).any(|row| {
        rows.row_mut(row)
            .as_chunks::<4>()
            .0
            .chunk_by(|one, next| one == next)
            .any(|run| {
                known.insert(u32::from_ne_bytes(run[0]), ());
                known.len() > MOST_COLORS
            })
    })
}

impl Indexed {
    /// `None`, usually after a few rows, if the page has too many colours.
    pub fn exact(page: &Page) -> Option<Self> {
        let (mut known, mut palette, mut indices) = (ColorMap::default(), Vec::new(), Vec::new());
        let (height, mut top) = (page.size[1] as usize, 0);
        while top < height {
            let rows = top..height.min(top + (2 * top).clamp(24, 256));
            top = rows.end;
            for run in page
                .rows(rows)
                .as_chunks::<4>()
                .0
                .chunk_by(|one, next| one == next)
            {
                let index = *known.entry(u32::from_ne_bytes(run[0])).or_insert_with(|| {
                    palette.push(run[0]);
                    palette.len() - 1
                });
                if index >= MOST_COLORS {
                    return None;
                }
                indices.resize(indices.len() + run.len(), index as u8);
            }
        }
        Some(Self {
            size: page.size,
            palette,
            indices,
        })
    }
}

pub fn encode(
    Indexed {
        size,
        palette,
        indices,
    }: &Indexed,
    encoding: &Encoding,
) -> Vec<u8> {
    // With the opaque colours last, their alpha need not be written.
    let mut order: Vec<usize> = (0..palette.len()).collect();
    order.sort_by_key(|&index| palette[index][3] == 255);
    let mut renumbered = [0; MOST_COLORS];
    (0..=255)
        .zip(&order)
        .for_each(|(new, &old)| renumbered[old] = new);
    let colors: Vec<_> = order
        .iter()
        .map(|&index| {
            if encoding.premultiplies {
                premultiply(palette[index])
            } else {
                palette[index]
            }
        })
        .collect();

    let depth = [1, 2, 4]
        .into_iter()
        .find(|depth| palette.len() <= 1 << depth)
        .unwrap_or(8);
    let mut lines = Vec::with_capacity(indices.len() * depth / 8 + 2 * size[1] as usize);
    for row in indices.chunks_exact(size[0] as usize) {
        // Each row starts with its filter, and none helps indices.
        lines.push(0);
        let pack = |group: &[u8]| {
            (1..).zip(group).fold(0, |byte, (place, &index)| {
                byte | renumbered[usize::from(index)] << (8 - place * depth)
            })
        };
        lines.extend(row.chunks(8 / depth).map(pack));
    }

    let mut file = SIGNATURE.to_vec();
    chunk(
        &mut file,
        b"IHDR",
        &[&big_endian(size), &[depth as u8, 3, 0, 0, 0]],
    );
    chunk(
        &mut file,
        b"PLTE",
        &Vec::from_iter(colors.iter().map(|color| &color[..3])),
    );
    let alphas: Vec<u8> = colors
        .iter()
        .map(|color| color[3])
        .take_while(|&alpha| alpha < 255)
        .collect();
    if !alphas.is_empty() {
        chunk(&mut file, b"tRNS", &[&alphas]);
    }
    // With a high effort, oxipng deflates the file again.
    let level = if encoding.format.colors.is_some() && encoding.format.effort.is_none() {
        Compression::best()
    } else {
        Compression::default()
    };
    chunk(&mut file, b"IDAT", &[&zlib_stream(&lines, level)]);
    chunk(&mut file, b"IEND", &[]);
    file
}

fn zlib_stream(bytes: &[u8], level: Compression) -> Vec<u8> {
    let deflate = |(index, run): (usize, &[u8])| {
        let start = index * RUN_BYTES;
        let mut compressor = Compress::new(level, false);
        if start > 0 {
            compressor
                .set_dictionary(&bytes[start - WINDOW_BYTES..start])
                .expect("a new stream takes a dictionary");
        }
        let flush = if start + run.len() == bytes.len() {
            FlushCompress::Finish
        } else {
            FlushCompress::Sync
        };
        let mut deflated = Vec::with_capacity(run.len() + run.len() / 4 + 128);
        compressor
            .compress_vec(run, &mut deflated, flush)
            .expect("there is room for bytes that do not shrink");
        deflated
    };
    let runs: Vec<Vec<u8>> = bytes
        .par_chunks(RUN_BYTES)
        .enumerate()
        .map(deflate)
        .collect();
    [
        &[0x78, 0xda][..],
        &runs.concat(),
        &simd_adler32::adler32(&bytes).to_be_bytes(),
    ]
    .concat()
}
