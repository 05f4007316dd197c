//! PNGs of at most 256 colours.

use std::ops::Range;

use flate2::{Compress, Compression, FlushCompress};
use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::clear::premultiply;
use super::encoding::Encoding;
use super::png::{LAST_BLOCK, SIGNATURE, WINDOW, big_endian, chunk, deflate_flipbook};

pub const MOST_COLORS: usize = 256;
/// The most bytes deflated by one core at a time. A run may repeat the end of the one before.
const RUN_BYTES: usize = 3 << 17;
/// Up to this size zlib takes little time, and its shorter block headers count for much.
const SMALL_BYTES: usize = 1 << 16;

/// A picture, or a band of its rows.
pub struct Indexed {
    pub size: [u32; 2],
    pub palette: Vec<[u8; 4]>,
    pub indices: Vec<u8>,
}

/// The colours of all the bands in order of first use, except that the opaque ones come last. Their alpha then need
/// not be written.
pub fn joint_palette(bands: &[Indexed]) -> Vec<[u8; 4]> {
    let mut seen = HashSet::default();
    let all = bands.iter().flat_map(|band| &band.palette).copied();
    let mut palette = Vec::from_iter(all.filter(|&color| seen.insert(color)));
    palette.sort_by_key(|color| color[3] == 255);
    palette
}

/// The picture that `bands` make from the top down, which has at most [`MOST_COLORS`]. `period` is how many pixels to
/// the left a near copy lies.
pub fn encode(bands: &[Indexed], period: Option<u32>, encoding: &Encoding) -> Vec<u8> {
    let size = [
        bands[0].size[0],
        bands.iter().map(|band| band.size[1]).sum(),
    ];
    let palette = joint_palette(bands);
    let index_of: HashMap<_, _> = palette.iter().zip(0..=255).collect();
    let mut colors = palette.clone();
    for color in colors.iter_mut().filter(|_| encoding.premultiplies) {
        *color = premultiply(*color);
    }

    let depth = [1, 2, 4]
        .into_iter()
        .find(|depth| palette.len() <= 1 << depth)
        .unwrap_or(8);
    let pack_row = match depth {
        1 => pack_row::<8>,
        2 => pack_row::<4>,
        4 => pack_row::<2>,
        _ => pack_row::<1>,
    };
    let width = size[0] as usize;
    let stride = 1 + (width * depth).div_ceil(8);
    let mut lines = vec![0; stride * size[1] as usize];
    let mut free_lines = lines.chunks_exact_mut(stride);
    for band in bands {
        let mut renumbered = [0; MOST_COLORS];
        for (new, color) in renumbered.iter_mut().zip(&band.palette) {
            *new = index_of[color];
        }
        for (row, line) in band.indices.chunks(width).zip(&mut free_lines) {
            // Each line starts with its filter, which stays 0 since none helps indices.
            pack_row(&mut line[1..], row, &renumbered);
        }
    }

    let mut file = SIGNATURE.to_vec();
    chunk(
        &mut file,
        b"IHDR",
        &[&big_endian(&size), &[depth as u8, 3, 0, 0, 0]],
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
    let is_thorough = encoding.format.colors.is_some() && encoding.format.effort.is_none();
    // A single picture is laid out as a flipbook of one frame.
    let period = period.filter(|&pixels| 2 * pixels <= size[0] && lines.len() > SMALL_BYTES);
    let stream = zlib_stream(&lines, |run| match period {
        _ if is_thorough => deflate(&lines, run, Compression::best()),
        // An atlas may repeat anything anywhere, and zlib's longer search makes it 3 to 8% smaller.
        None => deflate(&lines, run, Compression::default()),
        Some(pixels) => {
            // The fewest periods that are a whole number of bytes.
            let bits = pixels as usize * depth;
            deflate_flipbook(&lines, run, stride, bits >> bits.trailing_zeros().min(3))
        }
    });
    chunk(&mut file, b"IDAT", &[&stream]);
    chunk(&mut file, b"IEND", &[]);
    file
}

/// Renumbers a row's indices, and puts `COUNT` of them in each byte from the highest bits down.
fn pack_row<const COUNT: usize>(line: &mut [u8], row: &[u8], renumbered: &[u8; MOST_COLORS]) {
    let pack = |group: &[u8]| {
        let shifts = (0..COUNT).rev().map(|place| place * 8 / COUNT);
        shifts.zip(group).fold(0, |byte, (shift, &index)| {
            byte | renumbered[usize::from(index)] << shift
        })
    };
    let (groups, rest) = row.as_chunks::<COUNT>();
    for (byte, group) in line.iter_mut().zip(groups) {
        *byte = pack(group);
    }
    if let Some(last) = line.get_mut(groups.len()) {
        *last = pack(rest);
    }
}

/// `deflate` gives whole blocks for a run of `bytes`.
fn zlib_stream(bytes: &[u8], deflate: impl Fn(Range<usize>) -> Vec<u8> + Sync) -> Vec<u8> {
    let count = bytes.len().div_ceil(RUN_BYTES);
    let start = |index: usize| bytes.len() * index / count;
    let runs: Vec<_> = (0..count)
        .into_par_iter()
        .map(|index| deflate(start(index)..start(index + 1)))
        .collect();
    let adler = simd_adler32::adler32(&bytes).to_be_bytes();
    [&[0x78, 0xda], &runs.concat()[..], LAST_BLOCK, &adler].concat()
}

fn deflate(bytes: &[u8], run: Range<usize>, level: Compression) -> Vec<u8> {
    let mut compressor = Compress::new(level, false);
    if run.start > 0 {
        compressor
            .set_dictionary(&bytes[run.start - WINDOW..run.start])
            .expect("a new stream takes a dictionary");
    }
    let mut deflated = Vec::with_capacity(run.len() + run.len() / 4 + 128);
    compressor
        .compress_vec(&bytes[run], &mut deflated, FlushCompress::Sync)
        .expect("there is room for bytes that do not shrink");
    deflated
}
