//! Deflates the rows of an indexed flipbook.
//!
//! Pixel art has so few distinct bytes that zlib's hash chains grow very long. Looking only at the frame before, the
//! row above and three hashes gives about the size of zlib's level 6, in a third of the time.

use std::ops::Range;

use super::huffman::{self, Content};
use super::matcher::{WINDOW, bytes};
use super::token::{LONGEST, SHORTEST, Token};

const TABLE_BITS: u32 = 14;
/// The most bytes that a hash covers.
const HASHED: usize = 16;
/// A shorter match gives way to a better one that starts a byte later.
const LONG_ENOUGH: usize = 16;

/// Whole deflate blocks for `part` of `rows`, none of them the last. The rows are `stride` bytes apart, and a near copy
/// lies `period` bytes to the left.
pub fn deflate_flipbook(rows: &[u8], part: Range<usize>, stride: usize, period: usize) -> Vec<u8> {
    let mut finder = Finder {
        rows,
        // There is no room for a hash at the very last bytes, so they stay literal.
        end: part.end.min(rows.len().saturating_sub(HASHED)),
        usual: [1, stride, period],
        seen: [[0; _]; _],
    };
    let literal = |at: usize| Token::literals(rows[at].into(), 1);
    let (mut at, mut tokens) = (part.start, Vec::with_capacity(part.len() / 16));
    let mut next = None;
    while at < finder.end {
        let found = next.take().unwrap_or_else(|| finder.find(at));
        if (SHORTEST..LONG_ENOUGH).contains(&found.length) {
            next = Some(finder.find(at + 1)).filter(|next| next.worth() > found.worth() + 1);
        }
        if found.length < SHORTEST || next.is_some() {
            tokens.push(literal(at));
            at += 1;
            continue;
        }
        tokens.push(Token::repeat(found.length, found.distance));
        let end = at + found.length;
        // New sequences begin only near a match's end. The rest can be found where the match came from.
        if found.length < LONGEST {
            for inside in (at + 1).max(end.saturating_sub(HASHED))..end {
                finder.remember(inside);
            }
        }
        at = end;
    }
    tokens.extend((at..part.end).map(literal));
    huffman::block(&Content::Tokens(tokens))
}

#[derive(Clone, Copy, Default)]
struct Match {
    length: usize,
    distance: usize,
    /// About how many literals take as many bits as its distance does.
    cost: usize,
}

impl Match {
    fn worth(self) -> usize {
        self.length - self.cost
    }
}

struct Finder<'a> {
    rows: &'a [u8],
    /// No match goes beyond this.
    end: usize,
    /// The distances at which repeats are likely.
    usual: [usize; 3],
    /// Where each hash of 4, 8 and 16 bytes was last seen, less any multiple of 65,536.
    seen: [[u16; 1 << TABLE_BITS]; 3],
}

impl Finder<'_> {
    /// The best match at `at`, whose length is 0 if there is none. It also remembers that place.
    #[inline(always)]
    fn find(&mut self, at: usize) -> Match {
        let (usual, hashed) = (self.usual, self.remember(at));
        let (most, mut best) = ((self.end - at).min(LONGEST), Match::default());
        for (&distance, cost) in [usual, hashed]
            .as_flattened()
            .iter()
            .zip([0, 1, 1, 2, 2, 2])
        {
            if (1..=at.min(WINDOW)).contains(&distance) {
                let length = common(self.rows, at, distance, most).min(most);
                if length >= SHORTEST && length - cost > best.worth() {
                    best = Match {
                        length,
                        distance,
                        cost,
                    };
                }
            }
        }
        best
    }

    /// Returns how far back each hash of the bytes at `at` was last seen.
    #[inline(always)]
    fn remember(&mut self, at: usize) -> [usize; 3] {
        let mix = |word: u64| word.wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let word = |at: usize| u64::from_le_bytes(*bytes(self.rows, at));
        let (first, second) = (word(at), word(at + 8));
        let keys = [first << 32, first, mix(first).rotate_left(29) ^ second];
        let mut distances = [0; 3];
        for ((distance, key), seen) in distances.iter_mut().zip(keys).zip(&mut self.seen) {
            let slot = &mut seen[(mix(key) >> (64 - TABLE_BITS)) as usize];
            *distance = (at as u16)
                .wrapping_sub(std::mem::replace(slot, at as u16))
                .into();
        }
        distances
    }
}

/// How many bytes at `at` equal those `distance` before them, until that is at least `most`.
#[inline(always)]
fn common(rows: &[u8], at: usize, distance: usize, most: usize) -> usize {
    let words = |from: usize| {
        rows[from..]
            .as_chunks::<16>()
            .0
            .iter()
            .map(|bytes| u128::from_le_bytes(*bytes))
    };
    let mut length = 0;
    for (here, there) in words(at).zip(words(at - distance)).take(most.div_ceil(16)) {
        if here != there {
            return length + (here ^ there).trailing_zeros() as usize / 8;
        }
        length += 16;
    }
    length
}
