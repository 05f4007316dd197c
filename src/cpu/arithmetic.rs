//! The loops of [`Op`]s, alone and in pairs.
//!
//! Loading and storing registers costs more than most arithmetic. So a common operation has a loop for each way in which
//! its operands may be uniform, and a common pair of operations has a loop that stores nothing in between.

use super::registers::{Bank, Register};
use super::unchecked::{File, Kernel, Routine, Spreads, Vectors};
use super::{LANES, each_lane, for_tiles};
use crate::dataflow::Op;

/// The form for registers of any bank. In every other form, the bits from high to low say which operands vary.
const ANY: u8 = 0;

/// `THEN(FIRST(a, b, c), c)`, by the operations' numbers.
struct Arithmetic<const FIRST: usize, const THEN: usize, const FORM: u8>;

impl<const FIRST: usize, const THEN: usize, const FORM: u8> Kernel
    for Arithmetic<FIRST, THEN, FORM>
{
    #[inline(always)]
    fn run(file: File, spreads: &Spreads, registers: &[Register], active: u32) {
        let &[result, a, b, c, ..] = registers else {
            unreachable!("an instruction has more registers")
        };
        macro_rules! reader {
            ($register:expr, $bit:expr) => {{
                let operand = match FORM {
                    ANY => Ok(file.operand($register, spreads)),
                    _ if FORM & $bit != 0 => Ok(file.varying($register)),
                    _ => Err(file.uniform($register)),
                };
                #[inline(always)]
                move |tile| match operand {
                    Ok(operand) => operand.get(tile),
                    Err(word) => [word; LANES],
                }
            }};
        }
        let (a, b, c) = (reader!(a, 0b100), reader!(b, 0b010), reader!(c, 0b001));
        let result = match FORM {
            ANY => file.operand(result, spreads),
            _ => file.varying(result),
        };
        for_tiles!(tile in active => {
            let (a, b, c) = (a(tile), b(tile), c(tile));
            result.set(tile, each_lane(
                #[inline(always)]
                |lane| {
                    let first = const { Op::ALL[FIRST] }.eval(a[lane], b[lane], c[lane]);
                    const { Op::ALL[THEN] }.eval(first, c[lane], 0)
                },
            ));
        })
    }
}

/// Lists each operation, or pair, with the forms that it has beside [`ANY`].
macro_rules! routines {
    ($($forms:tt: $($first:ident $then:ident),*;)*) => {
        /// Whether there is a loop for `then(first(a, b), c)`.
        pub fn has_pair(first: Op, then: Op) -> bool {
            then != Op::Copy && matches!((first, then), $($((Op::$first, Op::$then))|*)|*)
        }

        fn find(vectors: Vectors, first: Op, then: Op, form: u8) -> Routine {
            match (first, then) {
                $($((Op::$first, Op::$then) => routines!(@choose vectors, form, $first, $then, $forms),)*)*
                _ => unreachable!("each operation is listed, and only listed pairs are joined"),
            }
        }
    };
    (@choose $vectors:ident, $form:ident, $first:ident, $then:ident, [$($own:literal),*]) => {
        match $form {
            $($own => $vectors.routine::<Arithmetic<{ Op::$first as usize }, { Op::$then as usize }, $own>>(),)*
            _ => $vectors.routine::<Arithmetic<{ Op::$first as usize }, { Op::$then as usize }, ANY>>(),
        }
    };
}

// A single operation is followed by `Copy`.
routines! {
    []: Ceil Copy, Sqrt Copy, Exp2 Copy, Log2 Copy, CosTurns Copy, IDiv Copy, UDiv Copy, UMin Copy, UMax Copy, ULess Copy,
        CountOnes Copy, LeadingZeros Copy, ReverseBits Copy, UToF Copy, FToI Copy, FToU Copy, ToHalf Copy, FromHalf Copy,
        Floor FToI;
    [0b100]: Copy Copy, Floor Copy, Trunc Copy, Round Copy, IToF Copy, WholeToI Copy, Shl Copy, IShr Copy, UShr Copy,
        IMin Copy, IMax Copy, ILess Copy, IEqual Copy, Floor WholeToI, Round WholeToI, Trunc WholeToI, FMul Round, FAdd Floor,
        IShr And, And IAdd, IMin IMax;
    [0b100, 0b110]: And Copy, Or Copy, Xor Copy, FAdd Copy, FMul Copy, FMin Copy, FMax Copy, FEqual Copy, IAdd Copy,
        IMul Copy, IMul IShr, IAdd IShr, FSub FMul, FSub FAdd;
    [0b100, 0b010, 0b110]: FSub Copy, FDiv Copy, FLess Copy, FLessEqual Copy, ISub Copy, FSub FMax;
    [0b100, 0b101]: FClamp Copy, UShr Xor, FMul FMax;
    [0b101, 0b011, 0b111]: FLess And, FSub FDiv, FMax FMax, FMin FMin, And And, ISub IMul;
    [0b100, 0b101, 0b110, 0b111]: Select Copy, FMulAdd Copy, FMix Copy, IMul IAdd, IAdd IAdd, FMul FMul;
}

/// `registers` are the result and then the operands.
pub fn routine(vectors: Vectors, first: Op, then: Op, registers: &[Register]) -> Routine {
    let operands = registers[1..4]
        .iter()
        .try_fold(0, |form, operand| match operand.bank {
            Bank::Uniform => Some(form << 1),
            Bank::Varying => Some(form << 1 | 1),
            Bank::Column | Bank::Row => None,
        });
    let form = operands.filter(|_| registers[0].bank == Bank::Varying);
    find(vectors, first, then, form.unwrap_or(ANY))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_operation_has_a_loop() {
        for &op in Op::ALL {
            find(Vectors::detect(true), op, Op::Copy, ANY);
        }
    }
}
