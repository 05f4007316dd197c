//! Loads at addresses that are computed.
//!
//! Clamped, shifted, enlarged and halved coordinates keep a row's addresses within 16 words of each other, and then the
//! row takes a load or two and a shuffle. Every address is clamped, since a lane that is not in use may hold anything.
//!
//! In a *grid*, every row of a tile has the same addresses across, and all of a row's lanes have one address down.

use super::unchecked::{Operand, Vectors};
use super::{Row, TILE_HEIGHT, TILE_WIDTH, each_in_row, for_tiles};
use crate::dataflow::{Op, SHORT_TABLE};

pub const WINDOW: usize = 2 * TILE_WIDTH;

/// One channel of a plane.
#[derive(Clone, Copy)]
pub struct Words<'a> {
    pub vectors: Vectors,
    /// A plane's words start and end with more than a window of zeros, so a window that is moved inside them reads the same.
    pub words: &'a [u32],
    /// What is added to every address.
    pub start: u32,
}

/// The addresses of a row.
#[derive(Clone, Copy)]
struct Addresses {
    /// The lesser of the two at its ends, and each one's distance from that.
    least: u32,
    steps: Row,
    fit_row: bool,
    fit_window: bool,
}

/// With `MIXES`, each word is mixed by its share with the next.
impl Words<'_> {
    #[inline(always)]
    pub fn gather<const MIXES: bool>(
        self,
        active: u32,
        [result, across, down, shares]: [Operand; 4],
    ) {
        for_tiles!(tile in active => for row in 0..TILE_HEIGHT {
            let (across, down) = (across.row(tile, row), down.row(tile, row));
            let addresses = self.addresses(each_in_row(|lane| across[lane].wrapping_add(down[lane])));
            // Asking whether they fit a row too would be a branch that is hard to guess.
            let addresses = Addresses { fit_row: false, ..addresses };
            result.set_row(tile, row, self.row::<MIXES>(addresses, 0, shares.row(tile, row)));
        })
    }

    #[inline(always)]
    pub fn grid<const MIXES: bool>(
        self,
        active: u32,
        [result, across, down, shares]: [Operand; 4],
    ) {
        for_tiles!(tile in active => {
            let addresses = self.addresses(across.row(tile, 0));
            for row in 0..TILE_HEIGHT {
                let down = down.lane(tile, row * TILE_WIDTH);
                result.set_row(tile, row, self.row::<MIXES>(addresses, down, shares.row(tile, row)));
            }
        })
    }

    /// A grid of samples between two rows.
    #[inline(always)]
    pub fn smooth(
        self,
        active: u32,
        [result, across, upper, shares, lower, row_shares]: [Operand; 6],
    ) {
        for_tiles!(tile in active => {
            let (addresses, shares) = (self.addresses(across.row(tile, 0)), shares.row(tile, 0));
            let pair = |row: usize| [upper.lane(tile, row * TILE_WIDTH), lower.lane(tile, row * TILE_WIDTH)];
            let pairs @ [first, second, third, last] = [pair(0), pair(1), pair(2), pair(3)];
            // Each case is compiled apart, with no branch in its rows, since across a branch the compiler splits a row
            // into single words. Where a case names a row of the plane twice, the compiler loads and mixes it once.
            macro_rules! draw {
                ($addresses:expr, $pairs:expr) => {
                    self.smooth_tile(tile, $addresses, shares, $pairs, [result, row_shares])
                };
            }
            let (in_row, middle) = (Addresses { fit_row: true, ..addresses }, [first[1], last[0]]);
            if addresses.fit_row && second == middle && third == middle {
                // A plane that is enlarged twice.
                draw!(in_row, [first, middle, middle, last])
            } else if addresses.fit_row && second == first && third == last {
                // One that is enlarged more.
                draw!(in_row, [first, first, last, last])
            } else if addresses.fit_row {
                draw!(in_row, pairs)
            } else if addresses.fit_window {
                draw!(Addresses { fit_row: false, fit_window: true, ..addresses }, pairs)
            } else {
                draw!(Addresses { fit_row: false, fit_window: false, ..addresses }, pairs)
            }
        })
    }

    /// `pairs` are the addresses of the upper and the lower row that each of the tile's rows lies between.
    #[inline(always)]
    fn smooth_tile(
        self,
        tile: usize,
        addresses: Addresses,
        shares: Row,
        pairs: [[u32; 2]; TILE_HEIGHT],
        [result, row_shares]: [Operand; 2],
    ) {
        // Everything is read before anything is written, since the compiler must assume that a write changes the operands.
        let mut mixes = [[0; TILE_WIDTH]; TILE_HEIGHT];
        for (row, mix) in mixes.iter_mut().enumerate() {
            let top = self.row::<true>(addresses, pairs[row][0], shares);
            let bottom = self.row::<true>(addresses, pairs[row][1], shares);
            *mix = mixed::<true>(top, bottom, row_shares.row(tile, row));
        }
        result.set_rows(
            tile,
            #[inline(always)]
            |row| mixes[row],
        );
    }

    #[inline(always)]
    fn addresses(self, row: Row) -> Addresses {
        let least = (row[0] as i32).min(row[TILE_WIDTH - 1] as i32) as u32;
        let steps = each_in_row(|lane| row[lane].wrapping_sub(least));
        Addresses {
            least: least.wrapping_add(self.start),
            steps,
            fit_row: !self.vectors.has_bits(steps, !(TILE_WIDTH as u32 - 1)),
            fit_window: !self.vectors.has_bits(steps, !(WINDOW as u32 - 1)),
        }
    }

    #[inline(always)]
    fn row<const MIXES: bool>(self, addresses: Addresses, down: u32, shares: Row) -> Row {
        let (Self { vectors, words, .. }, steps) = (self, addresses.steps);
        let first = addresses.least.wrapping_add(down);
        // With one more word, for the neighbour of the last.
        let last = words.len().strict_sub(WINDOW + 1);
        let window = &words[last.min(first as usize)..][..WINDOW + 1];
        macro_rules! mix {
            (|$more:ident| $load:expr) => {{
                let $more = 0;
                let own = $load;
                let $more = 1;
                mixed::<MIXES>(own, if MIXES { $load } else { own }, shares)
            }};
        }
        if addresses.fit_row {
            mix!(|more| vectors.shuffle(chunk(window, more), steps))
        } else if addresses.fit_window {
            mix!(|more| vectors.permute(chunk(window, more), steps))
        } else {
            mix!(|more| vectors.gather(
                words,
                each_in_row(|lane| steps[lane].wrapping_add(first).wrapping_add(more))
            ))
        }
    }

    /// For words that fill whole windows. An index past `last` gives that word.
    #[inline(always)]
    pub fn table(self, active: u32, last: u32, [result, indices]: [Operand; 2]) {
        let Self { vectors, words, .. } = self;
        macro_rules! look_up {
            (|$row:ident| $found:expr) => {
                for_tiles!(tile in active => for row in 0..TILE_HEIGHT {
                    let $row = indices.row(tile, row);
                    let $row = each_in_row(|lane| $row[lane].min(last));
                    result.set_row(tile, row, $found);
                })
            };
        }
        let first: [u32; WINDOW] = *chunk(words, 0);
        match last as usize {
            ..TILE_WIDTH => look_up!(|row| vectors.shuffle(chunk(&first, 0), row)),
            TILE_WIDTH..WINDOW => look_up!(|row| vectors.permute(&first, row)),
            WINDOW..SHORT_TABLE => look_up!(|row| {
                let mut found = vectors.permute(&first, row);
                for (number, window) in (1..).zip(&words.as_chunks().0[1..]) {
                    let own = vectors.permute(window, row);
                    found = each_in_row(|lane| {
                        let is_here = u32::from(row[lane] / WINDOW as u32 == number).wrapping_neg();
                        Op::Select.eval(is_here, own[lane], found[lane])
                    });
                }
                found
            }),
            _ => look_up!(|row| vectors.gather(words, row)),
        }
    }
}

#[inline(always)]
fn chunk<const N: usize>(words: &[u32], start: usize) -> &[u32; N] {
    words[start..].first_chunk().expect("a window is longer")
}

#[inline(always)]
fn mixed<const MIXES: bool>(own: Row, next: Row, shares: Row) -> Row {
    match MIXES {
        true => each_in_row(|lane| Op::FMix.eval(own[lane], next[lane], shares[lane])),
        false => own,
    }
}
