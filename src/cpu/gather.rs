//! Loads at addresses that are computed.
//!
//! Clamped, shifted, enlarged and halved coordinates keep a row's addresses within 16 words of each other, and then the
//! row takes two loads and a shuffle. Every address is clamped, since a lane that is not in use may hold anything.

use bytemuck::cast;

use super::unchecked::Vectors;
use super::{Lanes, TILE_HEIGHT, TILE_WIDTH};

type Row = [u32; TILE_WIDTH];
const WINDOW: usize = 2 * TILE_WIDTH;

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
    are_near: bool,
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
            are_near: bits < WINDOW as u32,
        }
    }
}

impl Words<'_> {
    #[inline(always)]
    pub fn gather(self, across: Lanes, down: Lanes) -> Lanes {
        let mut rows: [Row; TILE_HEIGHT] = cast(super::each_lane(|lane| {
            across[lane].wrapping_add(down[lane])
        }));
        for row in &mut rows {
            *row = self.row(Offsets::of(*row), 0);
        }
        cast(rows)
    }

    /// For when every row of `across` is the same, and every column of `down`.
    #[inline(always)]
    pub fn grid(self, across: Lanes, down: Lanes) -> Lanes {
        let offsets = Offsets::of(cast::<_, [Row; TILE_HEIGHT]>(across)[0]);
        let row = |index: usize| down[index * TILE_WIDTH];
        cast([
            self.row(offsets, row(0)),
            self.row(offsets, row(1)),
            self.row(offsets, row(2)),
            self.row(offsets, row(3)),
        ])
    }

    #[inline(always)]
    fn row(
        self,
        Offsets {
            least,
            mut steps,
            are_near,
        }: Offsets,
        more: u32,
    ) -> Row {
        let first = self.start.wrapping_add(least).wrapping_add(more);
        if are_near
            && let Some(window) = self
                .words
                .get(first as usize..)
                .and_then(<[u32]>::first_chunk)
        {
            return self.vectors.permute(window, steps);
        }
        for step in &mut steps {
            *step = self
                .words
                .get(first.wrapping_add(*step) as usize)
                .copied()
                .unwrap_or(0);
        }
        steps
    }
}
