//! Literals and matches as one deflate block with its own Huffman codes (RFC 1951).

use super::token::{
    Bits, DISTANCE_SYMBOLS, FIRST_DISTANCE, FIRST_LENGTH, LONGEST, SYMBOLS, Token, magnitude,
};

const END_OF_BLOCK: usize = 256;
const LITERAL_SYMBOLS: usize = 286;
/// Short enough that four literals and the bits left over fit one 64-bit word.
const LONGEST_CODE: u32 = 14;
/// The order in which the header gives the code for code lengths.
const LENGTH_ORDER: [usize; 19] = [
    16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15,
];

/// The block ends on a whole byte, so that blocks made apart can be joined.
pub fn block(tokens: &[Token]) -> Vec<u8> {
    // A table for each place in a token, so that one count need not wait for the last.
    let mut tables = [[0; SYMBOLS]; 4];
    for token in tokens {
        for (table, symbol) in tables.iter_mut().zip(token.symbols()) {
            table[symbol] += 1;
        }
    }
    let counts: [u32; SYMBOLS] =
        std::array::from_fn(|symbol| tables.iter().map(|table| table[symbol]).sum());
    let mut literal_counts = [0; LITERAL_SYMBOLS];
    literal_counts[..FIRST_LENGTH].copy_from_slice(&counts[..FIRST_LENGTH]);
    literal_counts[END_OF_BLOCK] = 1;
    for (length, symbol, _) in lengths() {
        literal_counts[symbol] += counts[FIRST_LENGTH + length];
    }
    let literal_code = code(literal_counts, LONGEST_CODE);
    let distance_counts = std::array::from_fn(|symbol| counts[FIRST_DISTANCE + symbol]);
    let distance_code: [_; DISTANCE_SYMBOLS] = code(distance_counts, LONGEST_CODE);

    let mut codes = [Bits::default(); SYMBOLS];
    codes[..FIRST_LENGTH].copy_from_slice(&literal_code[..FIRST_LENGTH]);
    for (length, symbol, extra) in lengths() {
        let Bits { value, count } = literal_code[symbol];
        codes[FIRST_LENGTH + length] = Bits {
            value: value | extra.value << count,
            count: count + extra.count,
        };
    }
    codes[FIRST_DISTANCE..][..DISTANCE_SYMBOLS].copy_from_slice(&distance_code);

    let mut writer = Writer::new(tokens.len() * 7 + 512);
    writer.header(&literal_code, &distance_code);
    for token in tokens {
        token
            .symbols()
            .into_iter()
            .for_each(|symbol| writer.push(codes[symbol]));
        writer.push(token.extra());
        writer.flush();
    }
    writer.push(literal_code[END_OF_BLOCK]);
    writer.finish()
}

/// Each length of a match, with deflate's symbol for it and the bits that follow that.
fn lengths() -> impl Iterator<Item = (usize, usize, Bits)> {
    let spelt = |length: usize| {
        let (symbol, extra) = magnitude(length as u32 - 3, 2);
        (length, END_OF_BLOCK + 1 + symbol, extra)
    };
    let longest = (LONGEST, LITERAL_SYMBOLS - 1, Bits::default());
    (3..LONGEST).map(spelt).chain([longest])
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

    let mut next = [0_u32; LONGEST_CODE as usize + 2];
    for &length in lengths.iter().filter(|&&length| length > 0) {
        next[length as usize + 1] += 1;
    }
    for length in 1..next.len() {
        next[length] = (next[length] + next[length - 1]) << 1;
    }
    lengths.map(|count| {
        let value = next[count as usize]
            .reverse_bits()
            .unbounded_shr(32 - count);
        next[count as usize] += 1;
        Bits { value, count }
    })
}

/// Each symbol's depth in Huffman's tree, or 0 if it never comes.
fn code_lengths<const N: usize>(counts: &[u32; N]) -> [u32; N] {
    let mut leaves: Vec<usize> = (0..N).filter(|&symbol| counts[symbol] > 0).collect();
    leaves.sort_by_key(|&symbol| counts[symbol]);
    // Joined trees come in rising order too, so the lightest tree heads one of the two runs.
    let mut weights: Vec<u32> = leaves.iter().map(|&symbol| counts[symbol]).collect();
    let nodes = 2 * leaves.len() - 1;
    weights.resize(nodes, u32::MAX);
    let mut parents = vec![0; nodes];
    let (mut leaf, mut joined) = (0, leaves.len());
    for parent in leaves.len()..nodes {
        let children = [(); 2].map(|()| {
            let is_leaf = leaf < leaves.len() && weights[leaf] <= weights[joined];
            let head = if is_leaf { &mut leaf } else { &mut joined };
            *head += 1;
            *head - 1
        });
        weights[parent] = weights[children[0]] + weights[children[1]];
        children
            .into_iter()
            .for_each(|child| parents[child] = parent);
    }
    let mut depths = vec![0; nodes];
    for node in (0..nodes - 1).rev() {
        depths[node] = depths[parents[node]] + 1;
    }
    let mut lengths = [0; N];
    for (symbol, depth) in leaves.into_iter().zip(depths) {
        lengths[symbol] = depth;
    }
    lengths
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
