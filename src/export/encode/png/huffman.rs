//! Literals and matches as one deflate block with its own Huffman codes (RFC 1951).

use std::ops::Range;

use multiversion::multiversion;

use super::bits::{Bits, MOST_BITS_AT_ONCE, Writer};
use super::residuals::{GROUP, LARGE, Residuals};
use super::token::{FAR, FAR_HIGH, FAR_LOW, LENGTHS, LONGEST, LOW_BITS, NEAR, PIECES, Token};

const END_OF_BLOCK: usize = 256;
const LITERAL_SYMBOLS: usize = 286;
const DISTANCE_SYMBOLS: usize = 30;
/// About this many of a block's tokens tell well enough how common each symbol is.
const SAMPLED_TOKENS: usize = 1 << 11;
const TOKENS_AT_ONCE: usize = 1 << 10;
/// Short enough that a token is written at once.
const LONGEST_CODE: u32 = MOST_BITS_AT_ONCE / 4;
/// The order in which the header gives the code for code lengths.
const LENGTH_ORDER: [usize; 19] = [
    16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15,
];

/// What a block holds.
pub enum Content<'a> {
    Tokens(Vec<Token>),
    Residuals(Residuals<'a>),
}

/// The block ends on a whole byte, so that blocks made apart can be joined.
pub fn block(content: &Content) -> Vec<u8> {
    let step = match content {
        Content::Tokens(tokens) => tokens.len() / SAMPLED_TOKENS,
        Content::Residuals(residuals) => residuals.words.len() / SAMPLED_TOKENS,
    };
    let (literal_counts, distance_counts) = count_symbols(content, step | 1);
    let grouped = match content {
        Content::Tokens(_) => 0..0,
        Content::Residuals(_) => LARGE,
    };
    let literal_code = code(literal_counts, LONGEST_CODE, grouped);
    let distance_code = code(distance_counts, LONGEST_CODE, 0..0);

    let mut pieces = [Bits::default(); PIECES];
    pieces[..LENGTHS].copy_from_slice(&literal_code[..LENGTHS]);
    for (length, symbol, extra) in lengths() {
        pieces[LENGTHS + length] = literal_code[symbol].then(extra);
    }
    for index in 0..256 {
        let ((near, near_extra), (far, far_extra)) = (
            magnitude(index as u32, 1),
            magnitude((index as u32) << LOW_BITS, 1),
        );
        pieces[NEAR + index] = distance_code[near].then(near_extra);
        pieces[FAR + index] = distance_code[far];
        pieces[FAR_HIGH + index] = Bits {
            value: far_extra.value >> LOW_BITS,
            count: far_extra.count.saturating_sub(LOW_BITS),
        };
    }
    for value in 0..1 << LOW_BITS {
        pieces[FAR_LOW + value as usize] = Bits {
            value,
            count: LOW_BITS,
        };
    }

    let mut writer = Writer::default();
    write_header(&mut writer, &literal_code, &distance_code);
    match content {
        Content::Tokens(tokens) => write_tokens(&mut writer, tokens, &pieces),
        Content::Residuals(residuals) => residuals.write(&mut writer, &pieces),
    }
    writer.write(literal_code[END_OF_BLOCK]);
    writer.finish()
}

/// About how long the block would be.
pub fn estimate_bytes(content: &Content) -> f32 {
    let (literals, distances) = count_symbols(content, 1);
    let entropy = |counts: &[u32]| {
        let total = counts.iter().sum::<u32>() as f32;
        let used = counts.iter().filter(|&&count| count > 0);
        used.map(|&count| count as f32 * (total / count as f32).log2().max(1.0))
            .sum::<f32>()
    };
    // Each pair of distance symbols has one more bit after it, and so has each four of the length symbols.
    let extra = |counts: &[u32], group: u32| {
        (0..)
            .zip(counts)
            .map(|(symbol, count)| count * u32::saturating_sub(symbol / group, 1))
            .sum::<u32>()
    };
    (entropy(&literals)
        + entropy(&distances)
        + (extra(&distances, 2) + extra(&literals[END_OF_BLOCK + 1..LITERAL_SYMBOLS - 1], 4))
            as f32)
        / 8.0
}

/// Of one token in every `step`.
fn count_symbols(
    content: &Content,
    step: usize,
) -> ([u32; LITERAL_SYMBOLS], [u32; DISTANCE_SYMBOLS]) {
    // Two tables, so that one count seldom waits for the last.
    let mut tables = [[0; PIECES]; 2];
    let mut add = |token: Token| {
        for (place, piece) in token.pieces().into_iter().enumerate() {
            tables[place % 2][piece] += 1;
        }
    };
    match content {
        Content::Tokens(tokens) => tokens.iter().copied().step_by(step).for_each(add),
        Content::Residuals(Residuals { words, slots, rest }) => {
            slots
                .iter()
                .step_by(step)
                .for_each(|&(_, token)| add(token));
            for &byte in rest.iter().step_by(step) {
                tables[0][usize::from(byte)] += 1;
            }
            for word in words.iter().step_by(step) {
                for (place, &byte) in word.iter().enumerate() {
                    tables[place % 2][usize::from(byte)] += 1;
                }
            }
            // The slots among the words hold zeros that are never written.
            let zeros = std::mem::take(&mut tables[1][0]) + tables[0][0];
            tables[0][0] = u32::saturating_sub(zeros, (4 * slots.len() / step) as u32);
        }
    }
    let count = |piece: usize| (tables[0][piece] + tables[1][piece]) * step as u32;
    // What a sample has missed needs a code too.
    let least = u32::from(step > 1);
    let (mut literals, mut distances) = ([least; LITERAL_SYMBOLS], [least; DISTANCE_SYMBOLS]);
    for index in 0..256 {
        literals[index] += count(index);
        distances[magnitude(index as u32, 1).0] += count(NEAR + index);
        distances[magnitude((index as u32) << LOW_BITS, 1).0] += count(FAR + index);
    }
    literals[END_OF_BLOCK] = 1;
    for (length, symbol, _) in lengths() {
        literals[symbol] += count(LENGTHS + length);
    }
    (literals, distances)
}

#[multiversion(targets("x86_64+avx2+bmi1+bmi2"))]
fn write_tokens(writer: &mut Writer, tokens: &[Token], pieces: &[Bits; PIECES]) {
    for tokens in tokens.chunks(TOKENS_AT_ONCE) {
        let (bytes, mut place) = writer.make_room(tokens.len());
        let (pairs, rest) = tokens.as_chunks();
        for [first, second] in pairs {
            place.write_two(bytes, first.bits(pieces), second.bits(pieces));
        }
        for token in rest {
            place.write(bytes, token.bits(pieces));
        }
        writer.place = place;
    }
}

/// A number's symbol tells its magnitude and its next `precision` bits. The rest follow as they are.
fn magnitude(number: u32, precision: u32) -> (usize, Bits) {
    let count = (number | 1 << precision).ilog2() - precision;
    let symbol = (count << precision) + (number >> count);
    (
        symbol as usize,
        Bits {
            value: (number & ((1 << count) - 1)).into(),
            count,
        },
    )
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

/// The canonical Huffman code for symbols that come so many times each. Among those that are `grouped`, the codes of each
/// [`GROUP`] have one length.
fn code<const N: usize>(mut counts: [u32; N], longest: u32, grouped: Range<usize>) -> [Bits; N] {
    // A code must have two symbols to be complete.
    counts[0] = counts[0].max(1);
    counts[1] = counts[1].max(1);
    // Taking rare symbols to be commoner makes the tree shallower.
    let mut least = (counts.iter().sum::<u32>() >> longest) + 1;
    let lengths = loop {
        let mut weights = counts.map(|count| if count == 0 { 0 } else { count.max(least) });
        for group in weights[grouped.clone()].as_chunks_mut::<GROUP>().0 {
            let sum = std::mem::take(group).iter().sum::<u32>();
            group[0] = if sum == 0 {
                0
            } else {
                sum.max(least * GROUP as u32)
            };
        }
        let mut lengths = code_lengths(&weights);
        for group in lengths[grouped.clone()].as_chunks_mut::<GROUP>().0 {
            *group = [if group[0] == 0 {
                0
            } else {
                group[0] + GROUP.ilog2()
            }; GROUP];
        }
        if lengths.iter().all(|&length| length <= longest) {
            break lengths;
        }
        least += least.div_ceil(2);
    };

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
        Bits {
            value: value.into(),
            count,
        }
    })
}

/// Each symbol's depth in Huffman's tree, or 0 if it never comes.
fn code_lengths<const N: usize>(counts: &[u32; N]) -> [u32; N] {
    let mut leaves: Vec<usize> = (0..N).filter(|&symbol| counts[symbol] > 0).collect();
    leaves.sort_unstable_by_key(|&symbol| (counts[symbol], symbol));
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

fn write_header(writer: &mut Writer, literal_code: &[Bits], distance_code: &[Bits]) {
    let lengths = literal_code
        .iter()
        .chain(distance_code)
        .map(|bits| bits.count as usize);
    let mut counts = [0; LENGTH_ORDER.len()];
    lengths.clone().for_each(|length| counts[length] += 1);
    let length_code = code(counts, 7, 0..0);

    // Not the last block, and with codes of its own.
    writer.number(0b100, 3);
    writer.number(literal_code.len() - 257, 5);
    writer.number(distance_code.len() - 1, 5);
    writer.number(LENGTH_ORDER.len() - 4, 4);
    for symbol in LENGTH_ORDER {
        writer.number(length_code[symbol].count as usize, 3);
    }
    for length in lengths {
        writer.write(length_code[length]);
    }
}
