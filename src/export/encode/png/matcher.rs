//! Finds the runs of pixels that repeat earlier ones.
//!
//! Each row is first compared with the three places where repeats are likely, which gives a bit for each pixel. In
//! edges and shading a processor cannot guess which candidate wins, so all are scored without a branch.

use std::hint::select_unpredictable;
use std::iter::StepBy;
use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x64, u32x16};

use super::token::{SHORTEST, Token};

/// How far back deflate can refer.
pub const WINDOW: usize = 32_768;
const TABLE_BITS: u32 = 13;
/// With a match of this many pixels in a likely place, no other is sought.
const LONG_ENOUGH: usize = 2;
/// The most pixels that a match takes.
const RUN: usize = 64;
/// The pixels or words that are compared at once.
pub const WORDS_AT_ONCE: usize = 32;

/// Where some rows start, in bytes.
pub type Starts = StepBy<Range<usize>>;

/// `rows` are `stride` bytes apart, and `period` is in pixels.
pub fn repeats<const CHANNELS: usize>(
    rows: &[u8],
    starts: Starts,
    stride: usize,
    period: Option<u32>,
) -> Vec<Token> {
    dispatch!(Level::new(), simd => find_repeats::<_, CHANNELS>(simd, rows, starts, stride, period))
}

#[inline(always)]
fn find_repeats<S: Simd, const CHANNELS: usize>(
    simd: S,
    rows: &[u8],
    starts: Starts,
    stride: usize,
    period: Option<u32>,
) -> Vec<Token> {
    // The cheapest to write come first: to the left, a cell back and above.
    let usual = [CHANNELS, period.unwrap_or(1) as usize * CHANNELS, stride];
    let width = stride / CHANNELS;
    let mut equal = [(); 3].map(|()| vec![0_u32; width / WORDS_AT_ONCE + 6]);
    // Where each hash of a pixel was last seen, less any multiple of 65,536.
    let mut seen = [0_u16; 1 << TABLE_BITS];
    let mut tokens = Vec::with_capacity(starts.len() * stride / 16);
    // For each step along a row: a literal pixel in the low half, or a match's length and distance in the high half.
    let mut steps = vec![0_u64; width];
    let mut row_tokens = vec![Token::literals(0, 1); width];
    // There is no room for a whole word at the very last pixels, so they stay literal.
    let last = rows.len().saturating_sub(8);
    for start in starts {
        // The filter's byte is literal, and so is the very first pixel, which has nothing to its left.
        let (first, end) = ((start + 1).max(1 + CHANNELS), start + stride);
        tokens.extend(literals(&rows[start..first]));
        for (bits, distance) in equal.iter_mut().zip(usual) {
            compare::<_, CHANNELS>(simd, rows, first..end, distance, bits);
        }
        let equal = equal
            .each_ref()
            .map(|bits| bytemuck::cast_slice::<_, u8>(bits));
        let (mut at, mut x, mut count) = (first, 0, 0);
        while at < end.min(last) {
            let here = word(rows, at);
            let slot = ((here as u32).wrapping_mul(0x9e37_79b1) >> (32 - TABLE_BITS)) as usize;
            let back = usize::from(
                (at as u16).wrapping_sub(std::mem::replace(&mut seen[slot], at as u16)),
            );
            let back = select_unpredictable(back.wrapping_sub(1) < at.min(WINDOW), back, CHANNELS);
            let difference = here ^ word(rows, at - back);

            let [left, cell, above] = [ones(equal[0], x), ones(equal[1], x), ones(equal[2], x)];
            let mut distance = select_unpredictable(cell > left, usual[1], usual[0]);
            distance = select_unpredictable(above > left.max(cell), usual[2], distance);
            let mut pixels = left.max(cell).max(above);
            // Only this rare case makes the next step wait for the table.
            if difference | (pixels / LONG_ENOUGH) as u64 == 0 {
                let most = (end - at).min(RUN * CHANNELS);
                let found = common(rows, at, back, most).min(most) / CHANNELS;
                (distance, pixels) =
                    select_unpredictable(found > pixels, (back, found), (distance, pixels));
            }
            let is_usual = pixels * CHANNELS >= SHORTEST;
            let step = select_unpredictable(is_usual, pixels, 1);
            let distance = select_unpredictable(is_usual, distance, back);
            let is_repeat = is_usual | (CHANNELS >= SHORTEST && difference as u32 == 0);
            steps[count] = select_unpredictable(
                is_repeat,
                (distance as u64) << 48 | ((step * CHANNELS) as u64) << 32,
                u64::from(here as u32),
            );
            (at, x, count) = (at + step * CHANNELS, x + step, count + 1);
        }
        // Apart from the search, this is vectorised.
        for (token, &step) in row_tokens.iter_mut().zip(&steps[..count]) {
            let (length, distance) = (step >> 32 & 0xffff, (step >> 48).max(1));
            *token = select_unpredictable(
                length == 0,
                Token::literals(step as u32, CHANNELS),
                Token::repeat(length as usize, distance as usize),
            );
        }
        tokens.extend_from_slice(&row_tokens[..count]);
        tokens.extend(literals(&rows[at..end]));
    }
    tokens
}

/// Sets a bit for each pixel of `row` that equals the one `distance` bytes before it, and clears the rest.
#[inline(always)]
fn compare<S: Simd, const CHANNELS: usize>(
    simd: S,
    rows: &[u8],
    row: Range<usize>,
    distance: usize,
    bits: &mut [u32],
) {
    bits.fill(0);
    // In the first row, whole runs are passed over until there is something that far before them.
    let skipped = distance
        .saturating_sub(row.start)
        .div_ceil(WORDS_AT_ONCE * CHANNELS);
    let start = row.start + skipped * WORDS_AT_ONCE * CHANNELS;
    if distance > WINDOW || start >= row.end {
        return;
    }
    let pixels = |from: usize| {
        rows[from..][..row.end - start]
            .as_chunks::<CHANNELS>()
            .0
            .as_chunks::<WORDS_AT_ONCE>()
    };
    let ((here, here_rest), (there, there_rest)) = (pixels(start), pixels(start - distance));

    for (bits, (here, there)) in bits[skipped..].iter_mut().zip(here.iter().zip(there)) {
        *bits = match CHANNELS {
            4 => equal_words(simd, here.as_flattened(), there.as_flattened()),
            _ => bits_of(here, there),
        }
        .to_le();
    }
    bits[skipped + here.len()] = bits_of(here_rest, there_rest).to_le();
}

/// A bit for each of up to [`WORDS_AT_ONCE`] pixels, which says whether the two are equal.
#[inline(always)]
fn bits_of<const CHANNELS: usize>(here: &[[u8; CHANNELS]], there: &[[u8; CHANNELS]]) -> u32 {
    let mut bits = 0;
    for (at, (here, there)) in (0..WORDS_AT_ONCE).zip(here.iter().zip(there)) {
        bits |= u32::from(here == there).wrapping_neg() & 1 << at;
    }
    bits
}

/// [`bits_of`] for exactly that many words. Left to itself, the compiler gathers these one word at a time.
#[inline(always)]
pub fn equal_words<S: Simd>(simd: S, here: &[u8], there: &[u8]) -> u32 {
    let mut bits = 0;
    for half in 0..2 {
        let here: u32x16<S> = u8x64::from_slice(simd, &here[64 * half..][..64]).bitcast();
        let there: u32x16<S> = u8x64::from_slice(simd, &there[64 * half..][..64]).bitcast();
        bits |= (here.simd_eq(there).to_bitmask() as u32) << (16 * half);
    }
    bits
}

/// How many bits in a row are set from bit `at` on, up to 64.
#[inline(always)]
fn ones(bits: &[u8], at: usize) -> usize {
    (word(bits, at / 8) >> (at % 8)).trailing_ones() as usize
}

/// How many bytes at `at` equal those `distance` before them, until that is at least `most`.
#[inline(always)]
pub fn common(rows: &[u8], at: usize, distance: usize, most: usize) -> usize {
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

#[inline(always)]
pub fn word(bytes: &[u8], at: usize) -> u64 {
    // Known to be small, it needs no check for overflow.
    let at = at as u32 as usize;
    u64::from_le_bytes(bytes[at..at + 8].try_into().expect("it has that length"))
}

fn literals(bytes: &[u8]) -> impl Iterator<Item = Token> {
    bytes.iter().map(|&byte| Token::literals(byte.into(), 1))
}
