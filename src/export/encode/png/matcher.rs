//! Finds the runs of pixels that repeat earlier ones.
//!
//! In edges and shading a processor cannot guess where a match ends. So a row goes through short loops in which no
//! match waits for the length of the one before:
//!
//! 1. [`Row::compare`] tests every pixel against the three *usual* places: to the left, a cell back and above.
//! 2. [`Row::look_up`] seeks the pixels that equal none of the three in a hash table.
//! 3. [`cut`] parts the rest of the row into the longest usual matches, and lists all the matches and literals.
//!
//! The loops take a *span* of 64 pixels at a time, so that a set of a span's pixels is one word with a bit for each.

use std::hint::select_unpredictable;
use std::iter::StepBy;
use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x16, u8x32, u32x8};

use super::token::Token;

/// How far back deflate can refer.
pub const WINDOW: usize = 32_768;
const TABLE_BITS: u32 = 13;
/// The pixels of a span, which are also the most that a match takes.
const SPAN: usize = 64;
/// The pixels that are compared at once.
const LANES: usize = 8;
/// The bytes that may be read from the start of a span, even where the span runs past the last row.
pub const SPAN_BYTES: usize = 4 * (SPAN + LANES);

/// Where some rows start, in bytes.
pub type Starts = StepBy<Range<usize>>;

/// `rows` are `stride` bytes apart, and are followed by [`SPAN_BYTES`] more. `period` is in pixels.
pub fn repeats<const CHANNELS: usize>(
    rows: &[u8],
    starts: Starts,
    stride: usize,
    period: Option<u32>,
) -> Vec<Token> {
    // The cheapest to write come first.
    let usual = [CHANNELS, period.unwrap_or(1) as usize * CHANNELS, stride];
    let width = stride / CHANNELS;
    let mut spans = vec![Span::default(); width.div_ceil(SPAN) + 1];
    let [mut found, mut steps] = [(); 2].map(|()| vec![Step(0); spans.len() * SPAN]);
    let mut row_tokens = vec![Token::literals(0, 1); width];
    let mut seen = [0; _];
    let mut tokens = Vec::with_capacity(starts.len() * stride / 16);
    let level = Level::new();
    for start in starts {
        // The filter's byte is literal.
        tokens.push(Token::literals(rows[start].into(), 1));
        let row = Row::<CHANNELS> {
            rows,
            start: start + 1,
            width,
        };
        // Each loop is a function of its own, and so has all the registers to itself.
        dispatch!(level, simd => row.compare(simd, usual, &mut spans));
        dispatch!(level, simd => row.look_up(simd, &mut seen, &mut spans, &mut found));
        let count = dispatch!(level, _simd => cut(width, usual, &spans, &found, &mut steps));
        dispatch!(level, _simd => for (token, step) in row_tokens.iter_mut().zip(&steps[..count]) {
            *token = step.token(CHANNELS);
        });
        tokens.extend_from_slice(&row_tokens[..count]);
    }
    tokens
}

/// Sets of a span's pixels.
#[derive(Clone, Copy, Default)]
struct Span {
    /// Those that equal the pixel in each usual place.
    equal: [u64; 3],
    /// Those that lie in a match from the hash table, after its first pixel.
    tails: u64,
}

/// A literal pixel in the high half, or else a match's distance in bytes. The low 16 bits are the length in pixels.
#[derive(Clone, Copy)]
struct Step(u64);

impl Step {
    #[inline(always)]
    fn literal(pixel: u32) -> Self {
        Self(u64::from(pixel) << 32)
    }

    #[inline(always)]
    fn repeat(distance: usize) -> Self {
        Self(u64::from((distance as u32) << 16))
    }

    #[inline(always)]
    fn token(self, channels: usize) -> Token {
        let (length, distance) = (self.0 as usize & 0xffff, self.0 as usize >> 16 & 0xffff);
        select_unpredictable(
            distance == 0,
            Token::literals((self.0 >> 32) as u32, channels),
            Token::repeat(length * channels, distance.max(1)),
        )
    }
}

#[derive(Clone, Copy)]
struct Row<'a, const CHANNELS: usize> {
    rows: &'a [u8],
    /// The place of its first pixel in `rows`.
    start: usize,
    width: usize,
}

impl<'a, const CHANNELS: usize> Row<'a, CHANNELS> {
    /// Fills in each [`Span::equal`].
    #[inline(always)]
    fn compare<S: Simd>(self, simd: S, usual: [usize; 3], spans: &mut [Span]) {
        for (x, span) in (0..self.width).step_by(SPAN).zip(spans) {
            let at = self.start + x * CHANNELS;
            for (bits, distance) in span.equal.iter_mut().zip(usual) {
                let is_in_reach = distance <= at.min(WINDOW);
                let there = if is_in_reach { at - distance } else { at };
                let inside = inside(x, self.width) * u64::from(is_in_reach);
                *bits = self.equal_span(simd, at, there) & inside;
            }
        }
    }

    /// Fills in each [`Span::tails`], and the place in `found` of each pixel that it looks up. `seen` holds where each
    /// hash of a pixel last came.
    #[inline(always)]
    fn look_up<S: Simd>(
        self,
        simd: S,
        seen: &mut [u32; 1 << TABLE_BITS],
        spans: &mut [Span],
        found: &mut [Step],
    ) {
        let mut next_tails = 0_u64;
        let spans = spans.iter_mut().zip(found.as_chunks_mut::<SPAN>().0);
        for (x, (span, found)) in (0..self.width).step_by(SPAN).zip(spans) {
            let (start, [left, cell, above]) = (self.start + x * CHANNELS, span.equal);
            let (here, mut tails) = (self.span_at(start), std::mem::take(&mut next_tails));
            let mut pixels = inside(x, self.width) & !(left | cell | above | tails);
            while pixels != 0 {
                let place = pixels.trailing_zeros() as usize;
                pixels &= pixels - 1;
                let at = (start + place * CHANNELS) as u32;
                let pixel = u32::from_le_bytes(*bytes(here, place * CHANNELS));
                let hash = (pixel << (32 - 8 * CHANNELS)).wrapping_mul(0x9e37_79b1);
                let before = std::mem::replace(&mut seen[(hash >> (32 - TABLE_BITS)) as usize], at);
                let (distance, there) = ((at - before) as usize, self.span_at(before as usize));
                let equal = Self::words(simd, &here[place * CHANNELS..])
                    .simd_eq(Self::words(simd, there))
                    .to_bitmask();
                // Passing over the tails would make each look-up wait for the one before.
                let is_wanted = (distance <= WINDOW) & (tails >> place & 1 == 0);
                let mut run = first_run(select_unpredictable(is_wanted, equal, 0));
                found[place] =
                    select_unpredictable(run != 0, Step::repeat(distance), Step::literal(pixel));
                if run == (1 << LANES) - 1 {
                    run = first_run(self.equal_span(simd, at as usize, before as usize));
                    pixels &= !(run << place);
                    next_tails = run >> 1 >> (SPAN - 1 - place);
                }
                tails |= (run & !1) << place;
            }
            span.tails = tails & inside(x, self.width);
        }
    }

    /// The pixels of the span at `here` that equal those of the span at `there`.
    #[inline(always)]
    fn equal_span<S: Simd>(self, simd: S, here: usize, there: usize) -> u64 {
        let (here, there, mut bits) = (self.span_at(here), self.span_at(there), 0);
        for x in (0..SPAN / (2 * LANES)).map(|index| 2 * LANES * index) {
            let (low, high) = (x * CHANNELS, (x + LANES) * CHANNELS);
            let here = Self::words(simd, &here[low..]).combine(Self::words(simd, &here[high..]));
            let there = Self::words(simd, &there[low..]).combine(Self::words(simd, &there[high..]));
            bits |= here.simd_eq(there).to_bitmask() << x;
        }
        bits
    }

    #[inline(always)]
    fn span_at(self, at: usize) -> &'a [u8; SPAN_BYTES] {
        bytes(self.rows, at)
    }

    /// The first pixels of `bytes`, with one to a lane. A pixel of three bytes has its last byte twice.
    #[inline(always)]
    fn words<S: Simd>(simd: S, bytes: &[u8]) -> u32x8<S> {
        if CHANNELS == 4 {
            return u8x32::from_slice(simd, &bytes[..32]).bitcast();
        }
        let spread = u8x16::simd_from(simd, [0, 1, 2, 2, 3, 4, 5, 5, 6, 7, 8, 8, 9, 10, 11, 11]);
        u8x16::from_slice(simd, &bytes[..16])
            .combine(u8x16::from_slice(simd, &bytes[12..28]))
            .swizzle_dyn_within_blocks(spread.combine(spread))
            .bitcast()
    }
}

/// Puts the matches and literals of a row in `steps`, and returns how many there are.
#[inline(always)]
fn cut(
    width: usize,
    usual: [usize; 3],
    spans: &[Span],
    found: &[Step],
    steps: &mut [Step],
) -> usize {
    let (usual, mut x, mut count) = (usual.map(Step::repeat), 0, 0);
    while x < width {
        // This span starts where the last match ended, and so lies across two of `spans`.
        let [low, high] = &spans[x / SPAN..x / SPAN + 2] else {
            unreachable!("it has that length")
        };
        let join = |low: u64, high: u64| low >> (x % SPAN) | high << 1 << (!x % SPAN);
        let tails = join(low.tails, high.tails);
        let rest = |index: usize| join(low.equal[index], high.equal[index]) & !tails;
        let equal = [rest(0), rest(1), rest(2)];
        let won = longest_runs(equal);
        let mut lasts = won[0] | won[1] | won[2] | !(equal[0] | equal[1] | equal[2] | tails >> 1);
        // The last match may go on beyond the span, so it is left to the next span unless it fills this one.
        lasts &= select_unpredictable(lasts == 1 << (SPAN - 1), !0, !0 >> 1) & inside(x, width);

        let (found, mut first) = (&found[x..=x + SPAN], 0);
        x += SPAN - lasts.leading_zeros() as usize;
        while lasts != 0 {
            let last = lasts.trailing_zeros() as usize;
            lasts &= lasts - 1;
            let mut step = found[first];
            for index in [2, 1, 0] {
                step = select_unpredictable(won[index] >> last & 1 != 0, usual[index], step);
            }
            steps[count] = Step(step.0 + (last + 1 - first) as u64);
            (first, count) = (last + 1, count + 1);
        }
    }
    count
}

/// Parts the pixels that are in any of three sets into runs, each as long as one set allows. A run's last pixel is
/// returned in every set that holds the whole run.
///
/// Adding a run's first bit to a set clears the run, so one addition finds a run in each stretch of the span at once.
#[inline(always)]
fn longest_runs(equal: [u64; 3]) -> [u64; 3] {
    let any = equal[0] | equal[1] | equal[2];
    let (mut firsts, mut won) = (any & !(any << 1), [0; 3]);
    while firsts != 0 {
        let runs = equal.map(|bits| bits & !bits.wrapping_add(firsts & bits));
        let longest = runs[0] | runs[1] | runs[2];
        let lasts = longest & !(longest >> 1);
        for (won, run) in won.iter_mut().zip(runs) {
            *won |= run & lasts;
        }
        firsts = lasts << 1 & any;
    }
    won
}

/// The bits that are set in a row from the lowest on.
#[inline(always)]
fn first_run(bits: u64) -> u64 {
    bits & !bits.wrapping_add(1)
}

/// The pixels of the span from `x` on that lie in a row of `width`.
#[inline(always)]
fn inside(x: usize, width: usize) -> u64 {
    !0 >> (x + SPAN).saturating_sub(width)
}

#[inline(always)]
pub fn bytes<const COUNT: usize>(all: &[u8], at: usize) -> &[u8; COUNT] {
    // Known to be small, it needs no check for overflow.
    let at = at as u32 as usize;
    all[at..at + COUNT].try_into().expect("it has that length")
}
