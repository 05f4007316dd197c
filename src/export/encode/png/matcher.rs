//! Finds the runs of pixels that repeat earlier ones.
//!
//! In edges and shading a processor cannot guess which candidate wins, so all are scored without a branch.

use std::hint::select_unpredictable;

use super::token::{LONGEST, Token};

/// How far back deflate can refer.
const WINDOW: usize = 32_768;
const TABLE_BITS: u32 = 13;
/// The bytes that are compared at once. Most matches end within them.
const GLANCE: usize = 16;
/// In bytes, the shortest match that beats literals.
const SHORTEST: usize = 4;

pub struct Matcher<'a, const CHANNELS: usize> {
    rows: &'a [u8],
    stride: usize,
    /// Where repeats are likely, the cheapest to write first: to the left, a cell back and above.
    usual: [usize; 3],
    /// Where each hash of a short run of pixels was last seen, less any multiple of 65,536.
    seen: [u16; 1 << TABLE_BITS],
}

impl<'a, const CHANNELS: usize> Matcher<'a, CHANNELS> {
    /// `period` is in pixels.
    pub fn new(rows: &'a [u8], stride: usize, period: Option<u32>) -> Self {
        let cell = period.unwrap_or(1) as usize * CHANNELS;
        Self {
            rows,
            stride,
            usual: [CHANNELS, cell, stride],
            seen: [0; 1 << TABLE_BITS],
        }
    }

    pub fn find_all(mut self) -> Vec<Token> {
        let mut tokens = Vec::with_capacity(self.rows.len() / 16);
        // There is no room for a glance at the very last pixels, so they stay literal.
        let last = self.rows.len().saturating_sub(GLANCE);
        let longest = LONGEST / CHANNELS * CHANNELS;
        for start in (0..self.rows.len()).step_by(self.stride) {
            // The filter's byte is literal, and so is the very first pixel, which has nothing to its left.
            let (mut at, end) = ((start + 1).max(1 + CHANNELS), start + self.stride);
            tokens.extend(literals(&self.rows[start..at]));
            while at < end.min(last) {
                let here = self.glance(at);
                let (length, distance) = self.best(at, here, longest.min(end - at));
                let repeats = length >= SHORTEST;
                let literal = Token::literals(here as u32, CHANNELS);
                let repeat = Token::repeat(length, distance);
                tokens.push(select_unpredictable(repeats, repeat, literal));
                at += select_unpredictable(repeats, length, CHANNELS);
            }
            tokens.extend(literals(&self.rows[at..end]));
        }
        tokens
    }

    /// The length and distance of the longest match at `at`, in whole pixels up to `most` bytes.
    #[inline(always)]
    fn best(&mut self, at: usize, here: u128, most: usize) -> (usize, usize) {
        let head = (here as u64) << (64 - 8 * SHORTEST);
        let slot = (head >> 32 ^ head).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - TABLE_BITS);
        let seen = std::mem::replace(&mut self.seen[slot as usize], at as u16);

        let [left, cell, above] = self.usual;
        let within_reach = |distance: usize| {
            select_unpredictable(distance.wrapping_sub(1) < at.min(WINDOW), distance, left)
        };
        let distances = [
            left,
            within_reach(cell),
            within_reach(above),
            within_reach(usize::from((at as u16).wrapping_sub(seen))),
        ];
        // The length ranks a candidate, and then its place in the list.
        let score = |length: usize, index: usize| (length / CHANNELS * CHANNELS) << 2 | (3 - index);
        let (mut best, mut unfinished) = (0, 0_u32);
        for (index, distance) in distances.into_iter().enumerate() {
            let same = (here ^ self.glance(at - distance)).trailing_zeros() as usize / 8;
            unfinished |= ((same / GLANCE) as u32) << index;
            best = best.max(score(same, index));
        }
        while unfinished != 0 && best >> 2 < most {
            let index = unfinished.trailing_zeros() as usize % 4;
            unfinished &= unfinished - 1;
            best = best.max(score(self.common(at, distances[index], most), index));
        }
        ((best >> 2).min(most), distances[3 - best % 4])
    }

    /// How far a match that fills a glance goes on, until it is at least `most`.
    #[inline(always)]
    fn common(&self, at: usize, distance: usize, most: usize) -> usize {
        let glances = |from: usize| self.rows[from + GLANCE..].as_chunks::<GLANCE>().0.iter();
        let mut length = GLANCE;
        let pairs = glances(at).zip(glances(at - distance));
        for (here, there) in pairs.take((most - 1) / GLANCE) {
            if here != there {
                let difference = u128::from_le_bytes(*here) ^ u128::from_le_bytes(*there);
                length += difference.trailing_zeros() as usize / 8;
                break;
            }
            length += GLANCE;
        }
        length
    }

    #[inline(always)]
    fn glance(&self, at: usize) -> u128 {
        let bytes = self.rows[at..].first_chunk();
        u128::from_le_bytes(*bytes.expect("a glance is within the rows"))
    }
}

/// For filtered rows. Their small differences cost so few bits as literals that only runs of zeros are worth a match.
pub fn zero_runs(rows: &[u8]) -> Vec<Token> {
    let word = |at: usize| rows[at..].first_chunk().copied().map(u64::from_le_bytes);
    let mut tokens = Vec::with_capacity(rows.len() / 8);
    tokens.extend(literals(&rows[..1]));
    let mut at = 1;
    while let Some(here) = word(at) {
        if here != 0 || rows[at - 1] != 0 {
            tokens.push(Token::literals(here as u32, 4));
            at += 4;
            continue;
        }
        let mut length = 8;
        while length < LONGEST && word(at + length) == Some(0) {
            length += 8;
        }
        length += word(at + length).map_or(0, |next| next.trailing_zeros() as usize / 8);
        tokens.push(Token::repeat(length.min(LONGEST), 1));
        at += length.min(LONGEST);
    }
    tokens.extend(literals(&rows[at..]));
    tokens
}

fn literals(bytes: &[u8]) -> impl Iterator<Item = Token> {
    bytes.iter().map(|&byte| Token::literals(byte.into(), 1))
}
