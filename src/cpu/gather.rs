//! Loads at addresses that are computed.
//!
//! Clamped, shifted, enlarged and halved coordinates keep a row's addresses within 16 words of each other, and then the
//! row takes two loads and a shuffle. Every address is clamped, since a lane that is not in use may hold anything.

use bytemuck::cast;

use super::unchecked::{Operand, Vectors};
use super::{Lanes, TILE_HEIGHT, TILE_WIDTH};
use crate::dataflow::SHORT_TABLE;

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

/// A row's addresses, as the least of its two ends and each one's distance from that.
#[derive(Clone, Copy)]
struct Offsets {
    least: u32,
    steps: Row,
    /// At least the greatest of the steps, and below the next power of two.
    spread: u32,
}

impl Offsets {
    #[inline(always)]
    fn of(addresses: Row) -> Self {
        let least = (addresses[0] as i32).min(addresses[TILE_WIDTH - 1] as i32) as u32;
        let (mut steps, mut bits) = (addresses, 0);
        for step in &mut steps {
            *step = step.wrapping_sub(least);
            bits |= *step;
        }
        Self {
            least,
            steps,
            spread: bits,
        }
    }
}

/// Each row goes straight to the register. Put together on the stack, a tile would be read back before its rows were stored.
impl Words<'_> {
    #[inline(always)]
    pub fn gather(self, across: Lanes, down: Lanes, result: Operand, tile: usize) {
        let rows: [Row; TILE_HEIGHT] = cast(super::each_lane(|lane| {
            across[lane].wrapping_add(down[lane])
        }));
        for (index, row) in rows.into_iter().enumerate() {
            self.row(Offsets::of(row), 0, result, [tile, index]);
        }
    }

    /// For when every row of `across` is the same, and every column of `down`.
    #[inline(always)]
    pub fn grid(self, across: Lanes, down: Lanes, result: Operand, tile: usize) {
        let offsets = Offsets::of(cast::<_, [Row; TILE_HEIGHT]>(across)[0]);
        let first = self.start.wrapping_add(offsets.least);
        let starts = [0, 1, 2, 3].map(|row| first.wrapping_add(down[row * TILE_WIDTH]) as usize);
        let farthest = starts[0].max(starts[1]).max(starts[2].max(starts[3]));
        // Shifted and enlarged coordinates stay within one load.
        if offsets.spread < TILE_WIDTH as u32 && farthest + TILE_WIDTH <= self.words.len() {
            for (row, start) in starts.into_iter().enumerate() {
                if let Some(words) = self.words[start..].first_chunk() {
                    result.set_row(tile, row, self.vectors.shuffle(words, offsets.steps));
                }
            }
            return;
        }
        for index in 0..TILE_HEIGHT {
            self.row(offsets, down[index * TILE_WIDTH], result, [tile, index]);
        }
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

    #[inline(always)]
    fn row(
        self,
        Offsets {
            least,
            steps,
            spread,
        }: Offsets,
        more: u32,
        result: Operand,
        [tile, row]: [usize; 2],
    ) {
        let first = self.start.wrapping_add(least).wrapping_add(more);
        match self
            .words
            .get(first as usize..)
            .and_then(<[u32]>::first_chunk)
        {
            Some(window) if spread < WINDOW as u32 => {
                result.set_row(tile, row, self.vectors.permute(window, steps))
            }
            _ => {
                let mut addresses = steps;
                for address in &mut addresses {
                    *address = address.wrapping_add(first);
                }
                result.set_row(tile, row, self.vectors.gather(self.words, addresses));
            }
        }
    }
}
