//! Loads at addresses that are computed.
//!
//! Clamped, shifted, enlarged and halved coordinates keep a row's addresses within 16 words of each other, and then the
//! row takes two loads and a shuffle. Every address is clamped, since a lane that is not in use may hold anything.

use bytemuck::cast;

use super::unchecked::{Operand, Vectors};
use super::{Lanes, TILE_HEIGHT, TILE_WIDTH, each_in_row};
use crate::dataflow::{Op, SHORT_TABLE};

type Row = [u32; TILE_WIDTH];
pub const WINDOW: usize = 2 * TILE_WIDTH;

/// One channel of a plane.
#[derive(Clone, Copy)]
pub struct Words<'a> {
    pub vectors: Vectors,
    /// They end in a window's length of padding.
    pub words: &'a [u32],
    /// What is added to every address.
    pub start: u32,
}

/// Each row goes straight to the register. Put together on the stack, a tile would be read back before its rows were stored.
impl Words<'_> {
    /// With `MIXES`, each word is mixed by its share with the next. In a grid, every row of `across` is the same, and every column of `down`.
    #[inline(always)]
    pub fn gather<const MIXES: bool>(
        self,
        is_grid: bool,
        [across, down, shares]: [&[Row; TILE_HEIGHT]; 3],
        result: Operand,
        tile: usize,
    ) {
        if is_grid {
            let (least, steps) = steps_of(across[0]);
            let first =
                |row: usize| self.start.wrapping_add(least).wrapping_add(down[row][0]) as usize;
            // Shifted and enlarged coordinates stay within one load.
            if !self.vectors.has_bits(steps, !(TILE_WIDTH as u32 - 1))
                && let [Some(one), Some(two), Some(three), Some(four)] = [
                    self.window(first(0)),
                    self.window(first(1)),
                    self.window(first(2)),
                    self.window(first(3)),
                ]
            {
                for (row, window) in [one, two, three, four].into_iter().enumerate() {
                    let load = |start: usize| {
                        self.vectors.shuffle(
                            window[start..].first_chunk().expect("a window is longer"),
                            steps,
                        )
                    };
                    result.set_row(tile, row, mixed::<MIXES>(load(0), load(1), shares[row]));
                }
                return;
            }
        }
        for row in 0..TILE_HEIGHT {
            let addresses = each_in_row(|lane| {
                across[row][lane]
                    .wrapping_add(down[row][lane])
                    .wrapping_add(self.start)
            });
            let (least, steps) = steps_of(addresses);
            match self.window(least as usize) {
                Some(window) if !self.vectors.has_bits(steps, !(WINDOW as u32 - 1)) => {
                    let load = |start: usize| {
                        self.vectors.permute(
                            window[start..].first_chunk().expect("a window is longer"),
                            steps,
                        )
                    };
                    result.set_row(tile, row, mixed::<MIXES>(load(0), load(1), shares[row]));
                }
                _ => {
                    let load = |more: u32| {
                        self.vectors.gather(
                            self.words,
                            each_in_row(|lane| addresses[lane].wrapping_add(more)),
                        )
                    };
                    result.set_row(tile, row, mixed::<MIXES>(load(0), load(1), shares[row]));
                }
            }
        }
    }

    /// With one more word, for the neighbour of the last.
    #[inline(always)]
    fn window(&self, start: usize) -> Option<&[u32; WINDOW + 1]> {
        self.words.get(start..)?.first_chunk()
    }

    /// For words that fill whole windows. An index past `last` gives that word.
    #[inline(always)]
    pub fn table(self, indices: Lanes, last: u32, result: Operand, tile: usize) {
        let rows: [Row; TILE_HEIGHT] = cast(super::each_lane(|lane| indices[lane].min(last)));
        for (index, row) in rows.into_iter().enumerate() {
            let mut found = [0; TILE_WIDTH];
            if self.words.len() > SHORT_TABLE {
                found = self.vectors.gather(self.words, row);
            } else {
                for (number, window) in (0..).zip(self.words.as_chunks().0) {
                    let own = self.vectors.permute(window, row);
                    for lane in 0..TILE_WIDTH {
                        let is_here = u32::from(row[lane] / WINDOW as u32 == number).wrapping_neg();
                        found[lane] |= own[lane] & is_here;
                    }
                }
            }
            result.set_row(tile, index, found);
        }
    }
}

/// The lesser of a row's two end addresses, and each address's distance from that.
#[inline(always)]
fn steps_of(addresses: Row) -> (u32, Row) {
    let least = (addresses[0] as i32).min(addresses[TILE_WIDTH - 1] as i32) as u32;
    (
        least,
        each_in_row(|lane| addresses[lane].wrapping_sub(least)),
    )
}

#[inline(always)]
fn mixed<const MIXES: bool>(own: Row, next: Row, shares: Row) -> Row {
    match MIXES {
        true => each_in_row(|lane| Op::FMix.eval(own[lane], next[lane], shares[lane])),
        false => own,
    }
}
