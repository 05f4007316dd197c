//! What each operation does to one lane. Constant folding and the processor's vector loops share this one definition.
//!
//! Every operation is defined for all operands, so a lane that is not in use may hold anything. None uses a fused
//! multiply-add or the system's maths library, so every instruction set gives the same bits.
//! A boolean is all ones or all zeros.

use std::hint::select_unpredictable;

pub const TRUE: u32 = u32::MAX;

macro_rules! operations {
    (|$a:ident, $b:ident, $c:ident, $x:ident, $y:ident, $z:ident| $($name:ident => $body:expr,)*) => {
        #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
        pub enum Op { $($name),* }

        impl Op {
            /// In the order of their numbers.
            pub const ALL: &[Self] = &[$(Self::$name),*];

            #[inline(always)]
            pub fn eval(self, $a: u32, $b: u32, $c: u32) -> u32 {
                let ($x, $y, $z) = (f32::from_bits($a), f32::from_bits($b), f32::from_bits($c));
                match self { $(Self::$name => Bits::bits($body)),* }
            }
        }
    };
}

// `a`, `b` and `c` are the operands' bits; `x`, `y` and `z` are the same operands as floats.
operations! { |a, b, c, x, y, z|
    Copy => a,
    Select => (a & b) | (!a & c),
    And => a & b,
    Or => a | b,
    Xor => a ^ b,
    FAdd => x + y,
    FSub => x - y,
    FMul => x * y,
    FDiv => x / y,
    FMulAdd => x * y + z,
    FMix => x + (y - x) * z,
    FMin => lesser(x, y),
    FMax => greater(x, y),
    FClamp => lesser(greater(x, y), z),
    FLess => x < y,
    FLessEqual => x <= y,
    FEqual => x == y,
    Floor => x.floor(),
    Ceil => x.ceil(),
    Trunc => x.trunc(),
    Round => x.round_ties_even(),
    Sqrt => x.sqrt(),
    Exp2 => exp2(x),
    Log2 => log2(x),
    CosTurns => cos_turns(x),
    IAdd => a.wrapping_add(b),
    ISub => a.wrapping_sub(b),
    IMul => a.wrapping_mul(b),
    IDiv => if b == 0 { a } else { truncate(f64::from(a as i32) / f64::from(b as i32)) },
    UDiv => if b == 0 { a } else { truncate(f64::from(a) / f64::from(b)) },
    IMin => (a as i32).min(b as i32),
    IMax => (a as i32).max(b as i32),
    UMin => a.min(b),
    UMax => a.max(b),
    ILess => (a as i32) < (b as i32),
    ULess => a < b,
    IEqual => a == b,
    Shl => a << (b & 31),
    IShr => (a as i32) >> (b & 31),
    UShr => a >> (b & 31),
    CountOnes => a.count_ones(),
    LeadingZeros => a.leading_zeros(),
    ReverseBits => a.reverse_bits(),
    IToF => a as i32 as f32,
    UToF => a as f32,
    FToI => truncate(clamp_for_integer(x, -2_147_483_648.0, 2_147_483_520.0).into()),
    FToU => truncate(clamp_for_integer(x, 0.0, 4_294_967_040.0).into()),
    WholeToI => (x + ROUNDER).to_bits().wrapping_sub(ROUNDER.to_bits()),
    ToHalf => to_half(a),
    FromHalf => from_half(a),
}

impl Op {
    /// Whether its first two operands can change places without changing a bit of any result that is a number.
    pub fn commutes(self) -> bool {
        use Op::*;
        matches!(
            self,
            FAdd | FMul | FMulAdd | FEqual | IAdd | IMul | And | Or | Xor | IMin | IMax | IEqual
        )
    }
}

trait Bits {
    fn bits(self) -> u32;
}

macro_rules! bits {
    ($($type:ty: $convert:expr),*) => {$(
        impl Bits for $type {
            #[inline(always)]
            fn bits(self) -> u32 { $convert(self) }
        }
    )*};
}
bits!(u32: std::convert::identity, i32: i32::cast_unsigned, f32: f32::to_bits, bool: |is| u32::from(is).wrapping_neg());

/// One instruction, where `f32::min` takes three and an `if` on words takes two. A NaN in `x` gives `y`.
#[inline(always)]
pub fn lesser(x: f32, y: f32) -> f32 {
    select_unpredictable(x < y, x, y)
}

/// One instruction, like [`lesser`]. A NaN in `x` gives `y`.
#[inline(always)]
pub fn greater(x: f32, y: f32) -> f32 {
    select_unpredictable(x > y, x, y)
}

#[inline(always)]
fn clamp_for_integer(x: f32, low: f32, high: f32) -> f32 {
    lesser(greater(x, low), high)
}

/// The low 32 bits of a number's whole part. Rust's `as` saturates one lane at a time, which does not vectorise.
#[inline(always)]
fn truncate(x: f64) -> u32 {
    (x.trunc() + 1.5 * (1u64 << 52) as f64).to_bits() as u32
}

/// Adding this to a small float leaves its nearest integer in the low bits.
pub const ROUNDER: f32 = 1.5 * (1 << 23) as f32;

/// `coefficients[0] + x * coefficients[1] + x² * coefficients[2]` and so on.
#[inline(always)]
pub fn polynomial<const N: usize>(x: f32, coefficients: [f32; N]) -> f32 {
    let mut sum = coefficients[N - 1];
    for index in (0..N - 1).rev() {
        sum = sum * x + coefficients[index];
    }
    sum
}

#[inline(always)]
fn exp2(x: f32) -> f32 {
    let x = lesser(greater(x, -127.0), 128.0);
    let shifted = x + ROUNDER;
    let rest = (x - (shifted - ROUNDER)) * std::f32::consts::LN_2;
    let taylor = [
        1.0,
        1.0,
        0.5,
        1.0 / 6.0,
        1.0 / 24.0,
        1.0 / 120.0,
        1.0 / 720.0,
    ];
    polynomial(rest, taylor) * f32::from_bits(shifted.to_bits().wrapping_add(127) << 23)
}

/// Of the magnitude of `x`, so that `pow(x, 2.0)` is a square for a negative `x` too, as GPUs' compilers make it.
#[inline(always)]
fn log2(x: f32) -> f32 {
    let bits = x.abs().to_bits();
    let exponent =
        (bits as i32).wrapping_sub(std::f32::consts::FRAC_1_SQRT_2.to_bits() as i32) >> 23;
    let mantissa = f32::from_bits(bits.wrapping_sub((exponent as u32) << 23));
    let ratio = (mantissa - 1.0) / (mantissa + 1.0);
    let series = polynomial(
        ratio * ratio,
        [2.885_39, 0.961_796_7, 0.577_078, 0.412_198_6],
    );
    let logarithm = exponent as f32 + ratio * series;
    if bits == 0 {
        f32::NEG_INFINITY
    } else {
        logarithm
    }
}

/// The cosine of an angle that is given in whole turns.
#[inline(always)]
fn cos_turns(turns: f32) -> f32 {
    let angle = (0.25 - (turns - turns.round_ties_even()).abs()) * std::f32::consts::TAU;
    let taylor = [
        1.0,
        -1.0 / 6.0,
        1.0 / 120.0,
        -1.0 / 5040.0,
        1.0 / 362_880.0,
        -1.0 / 39_916_800.0,
        1.0 / 6_227_020_800.0,
    ];
    lesser(
        greater(angle * polynomial(angle * angle, taylor), -1.0),
        1.0,
    )
}

#[inline(always)]
fn to_half(bits: u32) -> u32 {
    let size = lesser(f32::from_bits(bits & 0x7fff_ffff), 65504.0);
    let to_even = 0xfff + (size.to_bits() >> 13 & 1);
    let normal = size.to_bits().wrapping_sub((112 << 23) - to_even) >> 13;
    let subnormal = (size + 0.5).to_bits().wrapping_sub(0.5f32.to_bits());
    (if size < 1.0 / 16384.0 {
        subnormal
    } else {
        normal
    }) | (bits >> 16 & 0x8000)
}

#[inline(always)]
fn from_half(bits: u32) -> u32 {
    let size = bits & 0x7fff;
    let subnormal = (size as i32 as f32 * (1.0 / 16_777_216.0)).to_bits();
    let normal = (size << 13) + (112 << 23);
    (if size < 0x400 { subnormal } else { normal }) | (bits & 0x8000) << 16
}
