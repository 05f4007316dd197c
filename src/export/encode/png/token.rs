//! One step of a deflate stream. Literals and matches have the same shape, so writing them takes no branch.
//!
//! A token is four *pieces*, each an index into a table of bits. A match is its length, and then its distance: whole
//! if that is near, and otherwise as its symbol and two parts of the bits that follow that.

use std::hint::select_unpredictable;

use super::bits::Bits;

/// The shortest match that beats literals of a byte each.
pub const SHORTEST: usize = 4;
pub const LONGEST: usize = 258;
/// Of a far distance less one, the bits that have a piece to themselves.
pub const LOW_BITS: u32 = 7;

/// Where each kind of piece starts. Before them come the 256 bytes.
pub const LENGTHS: usize = 256;
pub const NEAR: usize = LENGTHS + LONGEST + 1;
pub const FAR: usize = NEAR + 256;
pub const FAR_HIGH: usize = FAR + 256;
pub const FAR_LOW: usize = FAR_HIGH + 256;
/// A piece with no bits.
const NOTHING: usize = FAR_LOW + (1 << LOW_BITS);
/// Rounded up, so that an index needs a mask in place of a check.
pub const PIECES: usize = (NOTHING + 1).next_power_of_two();

#[derive(Clone, Copy)]
pub struct Token(u64);

impl Token {
    const EMPTY: u64 = Self::of([NOTHING; 4]);

    #[inline(always)]
    const fn of(pieces: [usize; 4]) -> u64 {
        pieces[0] as u64
            + ((pieces[1] as u64) << 16)
            + ((pieces[2] as u64) << 32)
            + ((pieces[3] as u64) << 48)
    }

    /// The lowest `count` of `bytes`, from 1 to 4.
    #[inline(always)]
    pub fn literals(bytes: u32, count: usize) -> Self {
        let pairs = (u64::from(bytes) | u64::from(bytes) << 16) & 0x0000_ffff_0000_ffff;
        let (spread, kept) = (
            (pairs | pairs << 8) & 0x00ff_00ff_00ff_00ff,
            u64::MAX >> (64 - 16 * count),
        );
        Self(spread & kept | Self::EMPTY & !kept)
    }

    /// `length` bytes that repeat those `distance` before them.
    #[inline(always)]
    pub fn repeat(length: usize, distance: usize) -> Self {
        let (back, high) = (distance as u64 - 1, (distance as u64 - 1) >> LOW_BITS);
        let near = Self::of([LENGTHS, NEAR, NOTHING, NOTHING]) + (back << 16);
        let far = Self::of([LENGTHS, FAR, FAR_LOW, FAR_HIGH])
            + high * Self::of([0, 1, 0, 1])
            + ((back % (1 << LOW_BITS)) << 32);
        Self(select_unpredictable(back < 256, near, far) + length as u64)
    }

    /// A literal zero if `is_first`, and then `length` more zeros, which may be none.
    #[inline(always)]
    pub fn zeros(is_first: bool, length: usize) -> Self {
        let literal = if is_first { 0 } else { NOTHING };
        Self(match length {
            0 => Self::EMPTY,
            _ => Self::of([literal, LENGTHS + length, NEAR, NOTHING]),
        })
    }

    /// Its pieces, one after another.
    #[inline(always)]
    pub fn bits(self, pieces: &[Bits; PIECES]) -> Bits {
        let mut all = Bits::default();
        for index in self.pieces() {
            all = all.then(pieces[index]);
        }
        all
    }

    #[inline(always)]
    pub fn pieces(self) -> [usize; 4] {
        [0, 16, 32, 48].map(|shift| (self.0 >> shift) as usize % PIECES)
    }
}
