//! Runs a graph on the processor, with vectors. Needs no device.
//!
//! Each pass becomes a [`program::Program`] of instructions. One instruction runs over a *batch* of up to 16 *tiles* of
//! 8 x 4 pixels, which may lie anywhere in the frame, so the cost of interpreting it is shared by 512 pixels. The bytes
//! are the same for every instruction set and any number of threads.

mod arithmetic;
mod compiled;
mod convert;
mod gather;
mod machine;
mod plane;
mod program;
mod registers;
mod rewrite;
mod run;
mod tiles;
mod unchecked;

pub use compiled::Compiled;
pub use run::run;

const TILE_WIDTH: usize = 8;
const TILE_HEIGHT: usize = 4;
const LANES: usize = TILE_WIDTH * TILE_HEIGHT;
/// The tiles that share an instruction. A power of two, up to 32.
const BATCH: usize = 16;

/// One word for each pixel of a tile, row by row.
type Lanes = [u32; LANES];
type Row = [u32; TILE_WIDTH];

/// The top left pixel of a tile in its plane.
type Corner = [i32; 2];

/// Runs the body for each bit that is set.
macro_rules! for_tiles {
    ($tile:ident in $active:expr => $body:expr) => {{
        let mut left: u32 = $active;
        while left != 0 {
            let $tile = left.trailing_zeros() as usize;
            left &= left - 1;
            $body
        }
    }};
}
use for_tiles;

/// Like `std::array::from_fn`, which the compiler does not always inline, and so would not vectorise.
#[inline(always)]
fn each_lane(mut word: impl FnMut(usize) -> u32) -> Lanes {
    let mut lanes = [0; LANES];
    for (index, lane) in lanes.iter_mut().enumerate() {
        *lane = word(index);
    }
    lanes
}

#[inline(always)]
fn each_in_row(word: impl Fn(usize) -> u32) -> Row {
    let mut row = [0; TILE_WIDTH];
    for (lane, own) in row.iter_mut().enumerate() {
        *own = word(lane);
    }
    row
}
