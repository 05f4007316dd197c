//! Filtered rows. Their small differences cost so few bits as literals that only runs of zeros are worth a match.
//!
//! Nearly every byte outside those runs is a literal, so the literals are coded with vectors, a word of four to each lane.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x16, u8x64, u16x32, u32x16, u64x8};

use super::bits::{Bits, Writer};
use super::token::{LONGEST, PIECES, SHORTEST, Token};

/// The bytes that stand for large differences. A vector looks up 16 entries at once, and not 256. So these bytes must have
/// codes of one length in each [`GROUP`], which makes the group's codes consecutive. That costs under 1% in size.
pub const LARGE: Range<usize> = 16..240;
pub const GROUP: usize = 16;

/// The words that are coded at once.
const LANES: usize = 16;
/// The words that are searched for zeros together.
const BLOCK: usize = 32;
/// The words that are coded before any is written.
const CHUNK: usize = 512;

pub struct Residuals<'a> {
    /// The words outside the runs, and a few words of each run as *slots* for the run's tokens.
    pub words: &'a [[u8; 4]],
    /// The index of each slot in `words`, in order, and the token that is written in its place.
    pub slots: Vec<(usize, Token)>,
    /// The literals after the last whole block.
    pub rest: &'a [u8],
}

impl<'a> Residuals<'a> {
    /// Leaves `rows` in disorder, since it moves the words that stay to the front.
    pub fn new(rows: &'a mut [u8]) -> Self {
        let (blocks, rest) = rows.as_chunks_mut::<{ 4 * BLOCK }>();
        let words = blocks.as_flattened_mut().as_chunks_mut().0;
        let (length, edges) = dispatch!(Level::new(), simd => drop_runs(simd, words));
        let (mut slots, mut dropped) = (Vec::with_capacity(edges.len()), 0);
        for run in edges.as_chunks().0 {
            let [first, end] = run.map(|edge| edge as usize);
            let count = (end - 1) / BLOCK - first / BLOCK + 1;
            // A match repeats the zero before it, so the first zero is a literal.
            let mut left = 4 * (end - first) - 1;
            for slot in 0..count {
                // What is left over must be long enough for a match too.
                let length = if left > LONGEST {
                    LONGEST.min(left - SHORTEST)
                } else {
                    left
                };
                slots.push((first - dropped + slot, Token::zeros(slot == 0, length)));
                left -= length;
            }
            dropped += end - first - count;
        }
        Self {
            words: &words[..length],
            slots,
            rest,
        }
    }

    /// In `pieces`, the codes of the [`LARGE`] bytes must have one length in each [`GROUP`].
    pub fn write(&self, writer: &mut Writer, pieces: &[Bits; PIECES]) {
        dispatch!(Level::new(), simd => self.write_words(simd, writer, pieces));
        for &byte in self.rest {
            writer.write(pieces[usize::from(byte)]);
        }
    }

    #[inline(always)]
    fn write_words<S: Simd>(&self, simd: S, writer: &mut Writer, pieces: &[Bits; PIECES]) {
        let (tables, mut slots) = (Tables::new(simd, pieces), self.slots.iter().peekable());
        let (mut values, mut counts) = ([0; CHUNK], [0; CHUNK]);
        for (start, words) in (0..).step_by(CHUNK).zip(self.words.chunks(CHUNK)) {
            let (vectors, rest) = words.as_chunks::<LANES>();
            let mut last = [[0; 4]; LANES];
            last[..rest.len()].copy_from_slice(rest);
            let outputs = values
                .as_chunks_mut()
                .0
                .iter_mut()
                .zip(counts.as_chunks_mut().0);
            for (words, (values, counts)) in vectors.iter().chain([&last]).zip(outputs) {
                tables.code(simd, words, values, counts);
            }
            while let Some((at, token)) = slots.next_if(|(at, _)| *at < start + CHUNK) {
                let bits = token.bits(pieces);
                (values[at % CHUNK], counts[at % CHUNK]) = (bits.value, bits.count.into());
            }
            values[words.len()..].fill(0);
            counts[words.len()..].fill(0);

            let (bytes, mut place) = writer.make_room(CHUNK);
            for (values, counts) in values
                .as_chunks::<2>()
                .0
                .iter()
                .zip(counts.as_chunks::<2>().0)
            {
                let bits = |index: usize| Bits {
                    value: values[index],
                    count: counts[index] as u32,
                };
                place.write_two(bytes, bits(0), bits(1));
            }
            writer.place = place;
        }
    }
}

/// Moves the words that stay to the front: those outside the runs of zeros, and a run's first word in each block.
/// Returns how many stay, and the places at which the runs started and ended, in turn.
#[inline(always)]
fn drop_runs<S: Simd>(simd: S, words: &mut [[u8; 4]]) -> (usize, Vec<u32>) {
    let lanes = S::u32s::LEN;
    let mut places = S::u32s::from_fn(simd, |lane| lane as u32);
    let (mut edges, mut edge_count) = (Vec::new(), 0);
    let (mut length, mut before) = (0, 0);
    for start in (0..words.len()).step_by(BLOCK) {
        let block: [u32; BLOCK] =
            bytemuck::pod_read_unaligned(words[start..][..BLOCK].as_flattened());
        let zeros = zero_words(simd, &block);
        // A run must be four words long to be worth its bits and its time, unless it goes on from the block before.
        let pairs = zeros & zeros >> 1;
        let starts = pairs & pairs >> 2;
        let in_runs =
            starts | starts << 1 | starts << 2 | starts << 3 | zeros & !zeros.wrapping_add(before);
        let (changes, kept) = (in_runs ^ (in_runs << 1 | before), !(in_runs & in_runs << 1));
        before = in_runs >> 31;
        if changes == 0 {
            words[length..][..BLOCK].copy_from_slice(bytemuck::cast_slice(&block));
            length += kept.count_ones() as usize;
            places += BLOCK as u32;
            continue;
        }
        if edges.len() < edge_count + BLOCK {
            edges.resize(2 * edges.len() + BLOCK, 0);
        }
        for (index, part) in block.chunks_exact(lanes).enumerate() {
            let own = |bits: u32| u64::from(bits) >> (index * lanes) & ((1 << lanes) - 1);
            let (kept, changes) = (own(kept), own(changes));
            let staying =
                S::u32s::from_slice(simd, part).compress(S::mask32s::from_bitmask(simd, kept));
            staying
                .to_bytes()
                .store_slice(words[length..][..lanes].as_flattened_mut());
            places
                .compress(S::mask32s::from_bitmask(simd, changes))
                .store_slice(&mut edges[edge_count..][..lanes]);
            length += kept.count_ones() as usize;
            edge_count += changes.count_ones() as usize;
            places += lanes as u32;
        }
    }
    edges.truncate(edge_count);
    edges.push(words.len() as u32);
    (length, edges)
}

/// A bit for each word, which says whether the word is zero.
#[inline(always)]
fn zero_words<S: Simd>(simd: S, block: &[u32; BLOCK]) -> u32 {
    let mut bits = 0;
    for (start, words) in (0..).step_by(LANES).zip(block.chunks_exact(LANES)) {
        bits |= (u32x16::from_slice(simd, words).simd_eq(0).to_bitmask() as u32) << start;
    }
    bits
}

/// The bytes' codes, for vectors to look up. Each table is the low and then the high bytes of 16 entries.
///
/// Subtracting a byte's low four bits from its entry gives the code's length in the top four bits. Below those is the code
/// with every bit inverted, which is a small number since long codes start with ones.
struct Tables<S: Simd> {
    /// By the low four bits, for differences from 0 to 15.
    positive: [u8x64<S>; 2],
    /// The same for differences from -16 to -1.
    negative: [u8x64<S>; 2],
    /// By the high four bits.
    large: [u8x64<S>; 2],
}

impl<S: Simd> Tables<S> {
    #[inline(always)]
    fn new(simd: S, pieces: &[Bits; PIECES]) -> Self {
        let table = |first: usize, step: usize| {
            let entries: [u16; 16] = std::array::from_fn(|index| {
                let byte = first + step * index;
                let Bits { value, count } = pieces[byte];
                let inverted = (!value).reverse_bits().unbounded_shr(64 - count);
                (count << 12) as u16 + inverted as u16 + (byte % GROUP) as u16
            });
            [0, 8].map(|shift| {
                u8x64::block_splat(u8x16::from_fn(simd, |index| {
                    (entries[index] >> shift) as u8
                }))
            })
        };
        Self {
            positive: table(0, 1),
            negative: table(LARGE.end, 1),
            large: table(0, GROUP),
        }
    }

    /// Gives each word's four codes, joined, and their length.
    #[inline(always)]
    fn code(
        &self,
        simd: S,
        words: &[[u8; 4]; LANES],
        values: &mut [u64; LANES],
        counts: &mut [u64; LANES],
    ) {
        let bytes = u8x64::from_slice(simd, words.as_flattened());
        let (low, high) = (bytes & 15, bytes >> 4);
        let (is_positive, is_negative) = (high.simd_eq(0), high.simd_eq(15));
        let mut halves = [bytes; 2];
        for (index, half) in halves.iter_mut().enumerate() {
            let positive = self.positive[index].swizzle_dyn_within_blocks(low);
            let negative = self.negative[index].swizzle_dyn_within_blocks(low);
            let large = self.large[index].swizzle_dyn_within_blocks(high);
            *half = is_positive.select(positive, is_negative.select(negative, large));
        }
        let (entries, within) = (halves[0].interleave(halves[1]), low.widen());
        for (start, entries, within) in [(0, entries.0, within.0), (8, entries.1, within.1)] {
            let entries: u32x16<S> = (entries.bitcast::<u16x32<S>>() - within).bitcast();
            // Codes are joined from their highest bits down, and then turned round.
            let second_count = entries >> 28;
            let pairs: u64x8<S> =
                ((entries & 0xfff) << second_count | entries >> 16 & 0xfff).bitcast();
            let pair_counts: u64x8<S> = ((entries >> 12 & 15) + second_count).bitcast();
            let second_count = pair_counts >> 32;
            let inverted = (pairs & 0xffff_ffff) << second_count | pairs >> 32;
            let count = (pair_counts & 0xffff_ffff) + second_count;
            let value = (!inverted).reverse_bits() >> (u64x8::splat(simd, 64) - count);
            value.store_slice(&mut values[start..][..8]);
            count.store_slice(&mut counts[start..][..8]);
        }
    }
}
