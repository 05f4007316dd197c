//! Sets of a plane's tiles.

use std::ops::Range;

use super::{Corner, TILE_HEIGHT, TILE_WIDTH};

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

    #[inline(always)]
    pub fn remove(&mut self, [x, y]: Corner) {
        let (column, row) = (
            x as usize / TILE_WIDTH,
            y as usize / TILE_HEIGHT - self.rows.start,
        );
        self.bits[row * self.words_per_row + column / 64] &= !(1 << (column % 64));
    }

    pub fn insert_all(&mut self, columns: Range<usize>, row: usize) {
        for (word, bits) in words_of(columns) {
            self.bits[(row - self.rows.start) * self.words_per_row + word] |= bits;
        }
    }

    /// Adds each tile that can see a tile of `other`. A tile sees the columns and the rows that its own column and row list.
    /// The lists start at `first_column` and `first_row`.
    pub fn insert_near(
        &mut self,
        other: &Self,
        [first_column, first_row]: [usize; 2],
        [columns, rows]: &[Vec<Range<usize>>; 2],
    ) {
        let first_word =
            |visible: &Range<usize>| words_of(visible.clone()).next().map_or(0, |(_, bits)| bits);
        let clamped = |visible: &Range<usize>| {
            let row = |row: usize| row.clamp(other.rows.start, other.rows.end) - other.rows.start;
            row(visible.start) * other.words_per_row..row(visible.end) * other.words_per_row
        };
        let own_rows = self.bits[(first_row - self.rows.start) * self.words_per_row..]
            .chunks_exact_mut(self.words_per_row);
        // A sprite's row is one word, and this runs for every pass of every frame.
        if (self.words_per_row, other.words_per_row) == (1, 1) {
            let mut masks = [0; 64];
            masks
                .iter_mut()
                .zip(columns)
                .for_each(|(mask, visible)| *mask = first_word(visible));
            let (masks, mut last) = (&masks[..columns.len()], (0, 0));
            for (own, visible) in own_rows.zip(rows) {
                let seen = other.bits[clamped(visible)]
                    .iter()
                    .fold(0, |all, word| all | word);
                if seen != last.0 {
                    let sees = masks
                        .iter()
                        .rfold(0, |bits, mask| bits << 1 | u64::from(seen & mask != 0));
                    last = (seen, sees << first_column);
                }
                own[0] |= last.1;
            }
            return;
        }
        let mut seen = vec![0; other.words_per_row];
        for (own, visible) in own_rows.zip(rows) {
            seen.fill(0);
            for words in other.bits[clamped(visible)].chunks_exact(other.words_per_row) {
                seen.iter_mut()
                    .zip(words)
                    .for_each(|(all, word)| *all |= word);
            }
            if seen.iter().all(|&word| word == 0) {
                continue;
            }
            for (column, visible) in (first_column..).zip(columns) {
                let sees = words_of(visible.clone()).any(|(word, bits)| seen[word] & bits != 0);
                own[column / 64] |= u64::from(sees) << (column % 64);
            }
        }
    }

    /// Becomes `other`, which has the same rows, and gives each tile that is lost by that to `lose`.
    #[inline(always)]
    pub fn replace(&mut self, other: &Self, mut lose: impl FnMut(Corner)) {
        self.visit(|index| self.bits[index] & !other.bits[index], &mut lose);
        self.bits.copy_from_slice(&other.bits);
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
