//! Sets of a plane's tiles.

use std::ops::Range;

use smallvec::{SmallVec, smallvec};

use super::{Corner, TILE_HEIGHT, TILE_WIDTH};

/// The 64-bit words of the widest vector.
const ROWS_AT_ONCE: usize = 8;

/// A bit for each tile of some rows of a plane.
#[derive(Clone, Default)]
pub struct TileSet {
    bits: Vec<u64>,
    words_per_row: usize,
    rows: Range<usize>,
}

impl TileSet {
    pub fn new(columns: usize, rows: Range<usize>) -> Self {
        let mut set = Self::default();
        set.reset(columns, rows);
        set
    }

    /// Makes it a new and empty set, in the memory that it has.
    pub fn reset(&mut self, columns: usize, rows: Range<usize>) {
        self.words_per_row = columns.div_ceil(64).max(1);
        self.bits.clear();
        self.bits.resize(self.words_per_row * rows.len(), 0);
        self.rows = rows;
    }

    #[inline(always)]
    pub fn rows(&self) -> Range<usize> {
        self.rows.clone()
    }

    /// Makes its rows stand for those from `first` on.
    pub fn move_to(&mut self, first: usize) {
        self.rows = first..first + self.rows.len();
    }

    /// Puts a tile in the set or takes it out, and says whether it was in the set.
    #[inline(always)]
    pub fn set(&mut self, [x, y]: Corner, is_in: bool) -> bool {
        let (column, row) = (
            x as usize / TILE_WIDTH,
            y as usize / TILE_HEIGHT - self.rows.start,
        );
        let (word, bit) = (
            &mut self.bits[row * self.words_per_row + column / 64],
            column % 64,
        );
        let was_in = *word >> bit & 1 != 0;
        *word ^= u64::from(was_in != is_in) << bit;
        was_in
    }

    pub fn has_any_in(&self, row: usize) -> bool {
        let words = &self.bits[(row - self.rows.start) * self.words_per_row..];
        words[..self.words_per_row].iter().any(|&word| word != 0)
    }

    pub fn insert_all(&mut self, columns: Range<usize>, row: usize) {
        for (word, bits) in words_of(columns) {
            self.bits[(row - self.rows.start) * self.words_per_row + word] |= bits;
        }
    }

    /// Adds each tile that can see a tile of `other`. A tile sees the columns and the rows that its own column and row list.
    /// The lists start at `first_column` and `first_row`.
    #[inline(always)]
    pub fn insert_near(
        &mut self,
        other: &Self,
        [first_column, first_row]: [usize; 2],
        [columns, rows]: &[Vec<Range<usize>>; 2],
    ) {
        // For each of this set's rows, `seen` joins the rows of `other` that it sees, and `found` gets the tiles to add. Both
        // list the first word of every row, then the second, and so on, so that a vector tests a column in several rows.
        let length = rows.len().next_multiple_of(ROWS_AT_ONCE);
        let mut seen: SmallVec<[u64; 64]> = smallvec![0; other.words_per_row * length];
        let mut found: SmallVec<[u64; 64]> = smallvec![0; self.words_per_row * length];
        let (seen, found) = (&mut seen[..], &mut found[..]);
        let stored = |row: usize| row.min(other.rows.end).saturating_sub(other.rows.start);
        for word in 0..other.words_per_row {
            for (seen, visible) in seen[word * length..].iter_mut().zip(rows) {
                for row in stored(visible.start)..stored(visible.end) {
                    *seen |= other.bits[row * other.words_per_row + word];
                }
            }
        }
        for (column, visible) in (first_column..).zip(columns) {
            let (found, own_bit) = (
                &mut found[column / 64 * length..][..length],
                1 << (column % 64),
            );
            for (word, bits) in words_of(visible.clone()) {
                let seen = seen[word * length..].as_chunks::<ROWS_AT_ONCE>().0;
                for (found, seen) in found.as_chunks_mut::<ROWS_AT_ONCE>().0.iter_mut().zip(seen) {
                    let mut all = *found;
                    for (all, seen) in all.iter_mut().zip(*seen) {
                        *all |= if seen & bits != 0 { own_bit } else { 0 };
                    }
                    *found = all;
                }
            }
        }
        let first = (first_row - self.rows.start) * self.words_per_row;
        for word in 0..self.words_per_row {
            for (row, found) in found[word * length..][..rows.len()].iter().enumerate() {
                self.bits[first + row * self.words_per_row + word] |= found;
            }
        }
    }

    /// Keeps the tiles that are also in `other`, which has the same rows, and gives each of the rest to `lose`.
    #[inline(always)]
    pub fn retain(&mut self, other: &Self, mut lose: impl FnMut(Corner)) {
        self.visit(|index| self.bits[index] & !other.bits[index], &mut lose);
        for (own, other) in self.bits.iter_mut().zip(&other.bits) {
            *own &= other;
        }
    }

    pub fn copy_rows(&mut self, band: &Self) {
        self.bits[(band.rows.start - self.rows.start) * self.words_per_row..][..band.bits.len()]
            .copy_from_slice(&band.bits);
    }

    /// Puts its tiles in `corners`, row by row, in place of what that held.
    pub fn list(&self, corners: &mut Vec<Corner>) {
        corners.clear();
        self.visit(|index| self.bits[index], |corner| corners.push(corner));
    }

    /// Visits the tiles whose bits `word` gives for the word at each index.
    #[inline(always)]
    fn visit(&self, word: impl Fn(usize) -> u64, mut visit: impl FnMut(Corner)) {
        for (place, row) in self.rows().enumerate() {
            for across in 0..self.words_per_row {
                let mut bits = word(place * self.words_per_row + across);
                while bits != 0 {
                    let column = across * 64 + bits.trailing_zeros() as usize;
                    bits &= bits - 1;
                    visit([(column * TILE_WIDTH) as i32, (row * TILE_HEIGHT) as i32]);
                }
            }
        }
    }
}

/// Each word of a row that holds some of `columns`, with their bits.
#[inline(always)]
fn words_of(columns: Range<usize>) -> impl Iterator<Item = (usize, u64)> {
    let words = if columns.is_empty() {
        0..0
    } else {
        columns.start / 64..columns.end.div_ceil(64)
    };
    words.map(move |word| {
        let below = columns.start.saturating_sub(word * 64);
        let above = (word * 64 + 64).saturating_sub(columns.end);
        (word, u64::MAX << below & u64::MAX >> above)
    })
}
