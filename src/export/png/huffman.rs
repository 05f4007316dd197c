//! Literals and matches as one deflate block with its own Huffman codes (RFC 1951).

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::matcher::Match;

const END_OF_BLOCK: usize = 256;
const LITERAL_SYMBOLS: usize = 286;
const DISTANCE_SYMBOLS: usize = 30;
/// Short enough that four literals and the bits left over fit one 64-bit word.
const LONGEST_CODE: u32 = 14;
/// The order in which the header gives the code for code lengths.
const LENGTH_ORDER: [usize; 19] = [
    16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15,
];

#[derive(Clone, Copy, Default)]
struct Bits {
    value: u32,
    count: u32,
}

/// The block ends on a whole byte, so that blocks made apart can be joined.
pub fn block(data: &[u8], matches: &[Match]) -> Vec<u8> {
    let mut literal_counts = [0; LITERAL_SYMBOLS];
    let mut distance_counts = [0; DISTANCE_SYMBOLS];
    literal_counts[END_OF_BLOCK] = 1;
    let mut literal_total = 0;
    for (literals, found) in pieces(data, matches) {
        literal_total += literals.len();
        literals
            .iter()
            .for_each(|&byte| literal_counts[usize::from(byte)] += 1);
        if let Some(found) = found {
            literal_counts[length_symbol(found).0] += 1;
            distance_counts[distance_symbol(found).0] += 1;
        }
    }
    let literal_code = code(literal_counts, LONGEST_CODE);
    let distance_code = code(distance_counts, LONGEST_CODE);

    let mut writer = Writer::new(literal_total * 2 + matches.len() * 6 + 512);
    writer.header(&literal_code, &distance_code);
    for (literals, found) in pieces(data, matches) {
        for group in literals.chunks(4) {
            group
                .iter()
                .for_each(|&byte| writer.push(literal_code[usize::from(byte)]));
            writer.flush();
        }
        if let Some(found) = found {
            let (length, distance) = (length_symbol(found), distance_symbol(found));
            writer.push(literal_code[length.0]);
            writer.push(length.1);
            writer.push(distance_code[distance.0]);
            writer.push(distance.1);
            writer.flush();
        }
    }
    writer.push(literal_code[END_OF_BLOCK]);
    writer.finish()
}

/// Each match with the literals before it, and then the literals after the last.
fn pieces<'a>(
    data: &'a [u8],
    matches: &'a [Match],
) -> impl Iterator<Item = (&'a [u8], Option<Match>)> {
    let mut done = 0;
    (0..=matches.len()).map(move |index| {
        let found = matches.get(index).copied();
        let literals = &data[done..found.map_or(data.len(), |found| found.at as usize)];
        done += literals.len() + found.map_or(0, |found| usize::from(found.length));
        (literals, found)
    })
}

#[inline(always)]
fn length_symbol(found: Match) -> (usize, Bits) {
    match found.length {
        258 => (285, Bits::default()),
        length => symbol(u32::from(length) - 3, 2, 257),
    }
}

#[inline(always)]
fn distance_symbol(found: Match) -> (usize, Bits) {
    symbol(u32::from(found.distance) - 1, 1, 0)
}

/// A number's symbol tells its magnitude and its next `precision` bits. The rest follow as they are.
#[inline(always)]
fn symbol(number: u32, precision: u32, first: usize) -> (usize, Bits) {
    let count = (number | 1 << precision).ilog2() - precision;
    let value = number & ((1 << count) - 1);
    let symbol = (count << precision) + (number >> count);
    (first + symbol as usize, Bits { value, count })
}

/// The canonical Huffman code for symbols that come so many times each.
fn code<const N: usize>(mut counts: [u32; N], longest: u32) -> [Bits; N] {
    // A code must have two symbols to be complete.
    counts[0] = counts[0].max(1);
    counts[1] = counts[1].max(1);
    let mut lengths = code_lengths(&counts);
    while lengths.iter().any(|&length| length > longest) {
        // Evening the counts out makes the tree shallower.
        counts = counts.map(|count| count.div_ceil(4));
        lengths = code_lengths(&counts);
    }

    let mut code = [Bits::default(); N];
    let mut next: u32 = 0;
    for count in 1..=longest {
        next <<= 1;
        for symbol in (0..N).filter(|&symbol| lengths[symbol] == count) {
            let value = next.reverse_bits() >> (32 - count);
            code[symbol] = Bits { value, count };
            next += 1;
        }
    }
    code
}

/// Each symbol's depth in Huffman's tree, or 0 if it never comes.
fn code_lengths(counts: &[u32]) -> Vec<u32> {
    let used = counts
        .iter()
        .copied()
        .zip(0..)
        .filter(|&(count, _)| count > 0);
    let mut trees: BinaryHeap<Reverse<(u32, usize)>> = used.map(Reverse).collect();
    let mut parents = vec![None; counts.len()];
    while let (Some(Reverse(one)), Some(Reverse(other))) = (trees.pop(), trees.pop()) {
        let parent = parents.len();
        (parents[one.1], parents[other.1]) = (Some(parent), Some(parent));
        parents.push(None);
        trees.push(Reverse((one.0 + other.0, parent)));
    }
    let mut depths = vec![0; parents.len()];
    for node in (0..parents.len()).rev() {
        depths[node] = parents[node].map_or(0, |parent| depths[parent] + 1);
    }
    depths.truncate(counts.len());
    depths
}

struct Writer {
    bytes: Vec<u8>,
    length: usize,
    pending: u64,
    pending_count: u32,
}

impl Writer {
    fn new(most_bytes: usize) -> Self {
        Self {
            bytes: vec![0; most_bytes],
            length: 0,
            pending: 0,
            pending_count: 0,
        }
    }

    /// At most 56 bits may be pushed between flushes.
    #[inline(always)]
    fn push(&mut self, bits: Bits) {
        self.pending |= u64::from(bits.value) << self.pending_count;
        self.pending_count += bits.count;
    }

    #[inline(always)]
    fn flush(&mut self) {
        self.bytes[self.length..][..8].copy_from_slice(&self.pending.to_le_bytes());
        self.length += self.pending_count as usize / 8;
        self.pending >>= self.pending_count & !7;
        self.pending_count &= 7;
    }

    fn write(&mut self, value: usize, count: u32) {
        self.push(Bits {
            value: value as u32,
            count,
        });
        self.flush();
    }

    fn header(&mut self, literal_code: &[Bits], distance_code: &[Bits]) {
        let lengths = literal_code
            .iter()
            .chain(distance_code)
            .map(|bits| bits.count as usize);
        let mut counts = [0; LENGTH_ORDER.len()];
        lengths.clone().for_each(|length| counts[length] += 1);
        let length_code = code(counts, 7);

        // Not the last block, and with codes of its own.
        self.write(0b100, 3);
        self.write(literal_code.len() - 257, 5);
        self.write(distance_code.len() - 1, 5);
        self.write(LENGTH_ORDER.len() - 4, 4);
        for symbol in LENGTH_ORDER {
            self.write(length_code[symbol].count as usize, 3);
        }
        for length in lengths {
            self.push(length_code[length]);
            self.flush();
        }
    }

    /// Ends with an empty stored block, which pads to a whole byte.
    fn finish(mut self) -> Vec<u8> {
        self.write(0, 3);
        self.write(0, (8 - self.pending_count) % 8);
        self.write(0xffff_0000, 32);
        self.bytes[..self.length].to_vec()
    }
}
