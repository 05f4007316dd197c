//! PNG encoding on every core.
//!
//! A picture is drawn, filtered and deflated in strips that know nothing of each other. The deflate
//! is our own because it can step by pixels and look straight at the places where baked pictures
//! repeat, which a general one has to search for byte by byte.

mod bits;
mod huffman;
mod indices;
mod matcher;
mod residuals;
mod reuse;
mod stream;
mod strip;
#[cfg(test)]
mod tests;
mod token;

use std::ops::Range;

use rayon::prelude::*;

use crate::pixels::RgbaImage;
pub(super) use indices::deflate_flipbook;
pub(super) use matcher::WINDOW;
pub use reuse::{KeptStrips, Reuse};
pub use stream::Draft;
pub use strip::{Shape, Strip};

pub(super) const SIGNATURE: &[u8] = b"\x89PNG\r\n\x1a\n";
/// A chunk's length, kind and checksum.
const CHUNK_FRAME_BYTES: usize = 12;
/// An empty block that is marked as the last of a deflate stream.
pub(super) const LAST_BLOCK: &[u8] = &[0x03, 0x00];

/// Leaves alpha out of an opaque picture.
/// The same pixels always give the same bytes, whatever the number of threads.
pub fn encode(image: &RgbaImage) -> Vec<u8> {
    let pixels = image.as_raw().as_chunks::<4>().0;
    let opaque = |run: &[[u8; 4]]| run.iter().fold(255, |all, pixel| all & pixel[3]) == 255;
    let shape = Shape::rgba(image.dimensions().into());
    if !pixels.par_chunks(1 << 16).all(opaque) {
        return Draft::new(shape, None, |rows, strip| copy_rows(image, rows, strip)).into_png();
    }
    let width = image.width() as usize;
    let draw = |rows: Range<usize>, strip: &mut Strip| {
        for (index, y) in rows.enumerate() {
            let row = strip.row_mut(index).as_chunks_mut::<3>().0;
            for (to, &[red, green, blue, _]) in row.iter_mut().zip(&pixels[y * width..]) {
                *to = [red, green, blue];
            }
        }
    };
    Draft::new(
        Shape {
            channels: 3,
            ..shape
        },
        None,
        draw,
    )
    .into_png()
}

/// An APNG of pictures of one size, each with its duration in milliseconds.
pub fn encode_animation(frames: &[(&RgbaImage, f32)], looping: bool) -> Vec<u8> {
    let shape = Shape::rgba(frames[0].0.dimensions().into());
    let streams: Vec<_> = frames
        .par_iter()
        .map(|(image, _)| {
            Draft::new(shape, None, |rows, strip| copy_rows(image, rows, strip)).into_stream()
        })
        .collect();

    let mut file = start(shape);
    let counts = [frames.len() as u32, (!looping).into()];
    chunk(&mut file, b"acTL", &[&big_endian(&counts)]);
    for (index, ((_, duration_ms), stream)) in (0_u32..).zip(frames.iter().zip(streams)) {
        // Control and data chunks share one numbering, in which the first frame's data has no part.
        let [width, height] = shape.size;
        let place = big_endian(&[(2 * index).saturating_sub(1), width, height, 0, 0]);
        // The two zeros say that a frame replaces the one before it.
        chunk(&mut file, b"fcTL", &[&place, &delay(*duration_ms), &[0, 0]]);
        match index {
            0 => chunk(&mut file, b"IDAT", &stream.parts(&[])),
            _ => chunk(&mut file, b"fdAT", &stream.parts(&big_endian(&[2 * index]))),
        }
    }
    chunk(&mut file, b"IEND", &[]);
    file
}

/// Seconds as a 16-bit fraction, over a denominator that suits the usual frame rates where it can.
fn delay(duration_ms: f32) -> Vec<u8> {
    let ticks = |per_second: u16| (duration_ms * f32::from(per_second) / 1000.0).round();
    let fits = |&per_second: &u16| ticks(per_second) <= f32::from(u16::MAX);
    let per_second = [6000, 1000, 100].into_iter().find(fits).unwrap_or(1);
    [(ticks(per_second) as u16).max(1), per_second]
        .map(u16::to_be_bytes)
        .concat()
}

fn copy_rows(image: &RgbaImage, rows: Range<usize>, strip: &mut Strip) {
    let length = image.width() as usize * 4;
    for (index, y) in rows.enumerate() {
        let row = &image.as_raw()[y * length..][..length];
        strip.row_mut(index).copy_from_slice(row);
    }
}

fn start(shape: Shape) -> Vec<u8> {
    let mut file = SIGNATURE.to_vec();
    let color_type = if shape.channels == 4 { 6 } else { 2 };
    chunk(
        &mut file,
        b"IHDR",
        &[&big_endian(&shape.size), &[8, color_type, 0, 0, 0]],
    );
    file
}

pub(super) fn chunk(file: &mut Vec<u8>, kind: &[u8; 4], parts: &[&[u8]]) {
    let length: usize = parts.iter().map(|part| part.len()).sum();
    // With room for the empty chunk that ends a file, so that a large one is not moved for that.
    file.reserve(length + 2 * CHUNK_FRAME_BYTES);
    file.extend((length as u32).to_be_bytes());
    let start = file.len();
    file.extend(kind);
    parts.iter().for_each(|part| file.extend_from_slice(part));
    file.extend(crc32fast::hash(&file[start..]).to_be_bytes());
}

pub(super) fn big_endian(numbers: &[u32]) -> Vec<u8> {
    numbers
        .iter()
        .flat_map(|number| number.to_be_bytes())
        .collect()
}
