//! Finds the runs of pixels that repeat earlier ones.
//!
//! Each row is first compared with the three places where repeats are likely, which gives a bit for each pixel. In
//! edges and shading a processor cannot guess which candidate wins, so all are scored without a branch.

use std::hint::select_unpredictable;
use std::iter::StepBy;
use std::ops::Range;

use multiversion::multiversion;

use super::token::{LONGEST, Token};

/// How far back deflate can refer.
const WINDOW: usize = 32_768;
const TABLE_BITS: u32 = 13;
/// In bytes, the shortest match that beats literals.
const SHORTEST: usize = 4;
/// With a match of this many pixels in a likely place, no other is sought.
const LONG_ENOUGH: usize = 4;
/// The pixels whose bits are found at once, and the most that a match takes.
const RUN: usize = 64;

/// Where some rows start, in bytes.
pub type Starts = StepBy<Range<usize>>;

/// `rows` are `stride` bytes apart, and `period` is in pixels.
#[multiversion(targets("x86_64+avx2+bmi1+bmi2+lzcnt"))]
pub fn repeats<const CHANNELS: usize>(
    rows: &[u8],
    starts: Starts,
    stride: usize,
    period: Option<u32>,
) -> Vec<Token> {
    // The cheapest to write come first: to the left, a cell back and above.
    let usual = [CHANNELS, period.unwrap_or(1) as usize * CHANNELS, stride];
    let width = stride / CHANNELS;
    let mut equal = [(); 3].map(|()| vec![0_u64; width / RUN + 3]);
    // Where each hash of a pixel was last seen, less any multiple of 65,536.
    let mut seen = [0_u16; 1 << TABLE_BITS];
    let mut tokens = Vec::with_capacity(starts.len() * stride / 16);
    let mut row_tokens = vec![Token::literals(0, 1); width];
    // There is no room for a whole word at the very last pixels, so they stay literal.
    let last = rows.len().saturating_sub(8);
    for start in starts {
        // The filter's byte is literal, and so is the very first pixel, which has nothing to its left.
        let (first, end) = ((start + 1).max(1 + CHANNELS), start + stride);
        tokens.extend(literals(&rows[start..first]));
        for (bits, distance) in equal.iter_mut().zip(usual) {
            compare::<CHANNELS>(rows, first..end, distance, bits);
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
            let repeat = Token::repeat(
                step * CHANNELS,
                select_unpredictable(is_usual, distance, back),
            );
            let is_repeat = is_usual | (CHANNELS >= SHORTEST && difference as u32 == 0);
            row_tokens[count] =
                select_unpredictable(is_repeat, repeat, Token::literals(here as u32, CHANNELS));
            (at, x, count) = (at + step * CHANNELS, x + step, count + 1);
        }
        tokens.extend_from_slice(&row_tokens[..count]);
        tokens.extend(literals(&rows[at..end]));
    }
    tokens
}

/// Sets a bit for each pixel of `row` that equals the one `distance` bytes before it, and clears the rest.
#[inline(always)]
fn compare<const CHANNELS: usize>(
    rows: &[u8],
    row: Range<usize>,
    distance: usize,
    bits: &mut [u64],
) {
    bits.fill(0);
    // In the first row, whole runs are passed over until there is something that far before them.
    let skipped = distance.saturating_sub(row.start).div_ceil(RUN * CHANNELS);
    let start = row.start + skipped * RUN * CHANNELS;
    if distance > WINDOW || start >= row.end {
        return;
    }
    let pixels = |from: usize| {
        rows[from..][..row.end - start]
            .as_chunks::<CHANNELS>()
            .0
            .as_chunks::<RUN>()
    };
    let ((here, here_rest), (there, there_rest)) = (pixels(start), pixels(start - distance));

    for (bits, (here, there)) in bits[skipped..].iter_mut().zip(here.iter().zip(there)) {
        *bits = bits_of(here, there);
    }
    bits[skipped + here.len()] = bits_of(here_rest, there_rest);
}

/// A bit for each of up to 64 pixels.
#[inline(always)]
fn bits_of<const CHANNELS: usize>(here: &[[u8; CHANNELS]], there: &[[u8; CHANNELS]]) -> u64 {
    let mut flags = [0_u8; RUN];
    for (flag, (here, there)) in flags.iter_mut().zip(here.iter().zip(there)) {
        *flag = u8::from(here == there);
    }
    let mut bits = [0; 8];
    for (byte, eight) in bits.iter_mut().zip(flags.as_chunks().0) {
        // The product gathers the lowest bit of each byte in its highest byte.
        *byte = (u64::from_le_bytes(*eight).wrapping_mul(0x0102_0408_1020_4080) >> 56) as u8;
    }
    u64::from_ne_bytes(bits)
}

/// How many bits in a row are set from bit `at` on, up to 64.
#[inline(always)]
fn ones(bits: &[u8], at: usize) -> usize {
    (word(bits, at / 8) >> (at % 8)).trailing_ones() as usize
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

#[inline(always)]
fn word(bytes: &[u8], at: usize) -> u64 {
    u64::from_le_bytes(bytes[at..at + 8].try_into().expect("it has that length"))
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
