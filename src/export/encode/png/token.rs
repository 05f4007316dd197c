//! One step of a deflate stream. Literals and matches have the same shape, so writing them takes no branch.

/// Symbols 0 to 255 are bytes. Then come one for each length of a match, and deflate's own for distances.
pub const FIRST_LENGTH: usize = 256;
pub const FIRST_DISTANCE: usize = FIRST_LENGTH + LONGEST + 1;
/// A symbol with no bits.
const NOTHING: u16 = (FIRST_DISTANCE + DISTANCE_SYMBOLS) as u16;
/// Rounded up, so that an index needs a mask in place of a check.
pub const SYMBOLS: usize = (NOTHING as usize + 1).next_power_of_two();

pub const LONGEST: usize = 258;
pub const DISTANCE_SYMBOLS: usize = 30;

#[derive(Clone, Copy, Default)]
pub struct Bits {
    pub value: u32,
    pub count: u32,
}

/// Four symbols of 10 bits, then the count and the value of the bits that follow them as they are.
#[derive(Clone, Copy)]
pub struct Token(u64);

impl Token {
    const EMPTY: u64 = NOTHING as u64 * (1 | 1 << 10 | 1 << 20 | 1 << 30);

    /// The lowest `count` of `bytes`, up to 4.
    #[inline(always)]
    pub fn literals(bytes: u32, count: usize) -> Self {
        let bytes = u64::from(bytes);
        let spread = (0..count).fold(0, |all, index| {
            all | (bytes >> (8 * index) & 255) << (10 * index)
        });
        Self(spread | Self::EMPTY >> (10 * count) << (10 * count))
    }

    /// `length` bytes that repeat those `distance` before them.
    #[inline(always)]
    pub fn repeat(length: usize, distance: usize) -> Self {
        let (symbol, extra) = magnitude(distance.wrapping_sub(1) as u32, 1);
        let symbols = (FIRST_LENGTH + length) | (FIRST_DISTANCE + symbol) << 10;
        let rest = u64::from(extra.count) << 40 | u64::from(extra.value) << 48;
        Self(symbols as u64 | Self::EMPTY >> 20 << 20 | rest)
    }

    #[inline(always)]
    pub fn symbols(self) -> [usize; 4] {
        [0, 10, 20, 30].map(|shift| (self.0 >> shift) as usize % SYMBOLS)
    }

    #[inline(always)]
    pub fn extra(self) -> Bits {
        Bits {
            value: (self.0 >> 48) as u32,
            count: (self.0 >> 40) as u32 & 255,
        }
    }
}

/// A number's symbol tells its magnitude and its next `precision` bits. The rest follow as they are.
#[inline(always)]
pub fn magnitude(number: u32, precision: u32) -> (usize, Bits) {
    let count = (number | 1 << precision).ilog2() - precision;
    let value = number & ((1 << count) - 1);
    let symbol = (count << precision) + (number >> count);
    (symbol as usize, Bits { value, count })
}
