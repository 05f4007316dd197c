//! A picture's zlib stream, made of strips that are drawn and deflated on every core.

use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;

use super::reuse::Reuse;
use super::strip::{Deflated, Shape, Strip};
use super::{LAST_BLOCK, chunk, start};

/// About how many bytes of pixels a strip holds: few enough to stay in a core's cache.
const STRIP_BYTES: usize = 512 << 10;
const ADLER_MODULUS: u64 = 65_521;

/// A picture that is never whole in memory, and those of its strips that are deflated so far.
pub struct Draft<'a, D> {
    shape: Shape,
    reuse: Option<&'a Reuse<'a>>,
    draw: D,
    strips: Vec<(Range<usize>, Option<Arc<Deflated>>)>,
}

impl<'a, D: Fn(Range<usize>, &mut Strip) + Sync> Draft<'a, D> {
    /// `draw` fills a zeroed strip with the rows asked for.
    pub fn new(shape: Shape, reuse: Option<&'a Reuse<'a>>, draw: D) -> Self {
        let [width, height] = shape.size.map(|side| side as usize);
        let count = (width * shape.channels * height)
            .div_ceil(STRIP_BYTES)
            .min(height.div_ceil(8));
        // Colour is bled in blocks of 8 rows, which a strip would otherwise have to draw twice.
        let start = |index: usize| (height.div_ceil(8) * index / count * 8).min(height);
        let strips = (0..count).map(|index| (start(index)..start(index + 1), None));
        Self {
            shape,
            reuse,
            draw,
            strips: strips.collect(),
        }
    }

    /// Draws each strip that is not yet deflated, and shows it to `can_wait`. A strip that can wait is dropped without
    /// being deflated, unless a filter helps it.
    pub fn deflate(&mut self, can_wait: impl Fn(Range<usize>, &Strip) -> bool + Sync) {
        let left = self
            .strips
            .par_iter_mut()
            .filter(|(_, done)| done.is_none());
        left.for_each(|(rows, done)| {
            let deflate = || {
                let mut strip = Strip::new(self.shape, rows.len());
                (self.draw)(rows.clone(), &mut strip);
                let (can_wait, is_smooth) = (can_wait(rows.clone(), &strip), strip.is_smooth());
                (is_smooth || !can_wait).then(|| Arc::new(strip.deflate(is_smooth)))
            };
            *done = match self.reuse {
                Some(reuse) => reuse.find_or(rows.clone(), deflate),
                None => deflate(),
            };
        });
    }

    /// Whether a filter helps any strip. [`Draft::deflate`] must have run.
    pub fn is_smooth(&self) -> bool {
        let mut strips = self.strips.iter().flat_map(|(_, done)| done);
        strips.any(|strip| strip.is_filtered)
    }

    pub fn into_png(self) -> Vec<u8> {
        let mut file = start(self.shape);
        chunk(&mut file, b"IDAT", &self.into_stream().parts(&[]));
        chunk(&mut file, b"IEND", &[]);
        file
    }

    pub(super) fn into_stream(mut self) -> Stream {
        if self.strips.iter().any(|(_, done)| done.is_none()) {
            self.deflate(|_, _| false);
        }
        let strips = Vec::from_iter(self.strips.into_iter().flat_map(|(_, done)| done));
        let (mut sum, mut sum_of_sums) = (1, 0);
        for strip in &strips {
            // Each strip's Adler-32 began from a sum of 1, in place of the sum so far.
            let missed = sum + ADLER_MODULUS - 1;
            sum_of_sums += u64::from(strip.adler >> 16) + missed * strip.plain_length;
            sum_of_sums %= ADLER_MODULUS;
            sum = (missed + u64::from(strip.adler & 0xffff)) % ADLER_MODULUS;
        }
        let adler = ((sum_of_sums << 16 | sum) as u32).to_be_bytes();
        Stream { strips, adler }
    }
}

/// A zlib stream, which stays in its strips until they are copied into the file.
pub struct Stream {
    strips: Vec<Arc<Deflated>>,
    adler: [u8; 4],
}

impl Stream {
    /// `before`, and then the bytes of the stream.
    pub fn parts<'a>(&'a self, before: &'a [u8]) -> Vec<&'a [u8]> {
        let mut parts = vec![before, &[0x78, 0x01]];
        parts.extend(self.strips.iter().map(|strip| &strip.bytes[..]));
        parts.extend([LAST_BLOCK, &self.adler]);
        parts
    }
}
