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
        let words_per_row = columns.div_ceil(64).max(1);
        Self {
            bits: vec![0; words_per_row * rows.len()],
            words_per_row,
            rows,
        }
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
    pub fn set(&mut self, [x, y]: Corner, is_in: bool) {
        let (column, row) = (
            x as usize / TILE_WIDTH,
            y as usize / TILE_HEIGHT - self.rows.start,
        );
        let word = &mut self.bits[row * self.words_per_row + column / 64];
        *word = *word & !(1 << (column % 64)) | u64::from(is_in) << (column % 64);
    }

    #[inline(always)]
    pub fn contains(&self, [x, y]: Corner) -> bool {
        let (column, row) = (
            x as usize / TILE_WIDTH,
            y as usize / TILE_HEIGHT - self.rows.start,
        );
        self.bits[row * self.words_per_row + column / 64] >> (column % 64) & 1 != 0
    }

    pub fn insert_all(&mut self, columns: Range<usize>, row: usize) {
        for (word, bits) in words_of(columns) {
            self.bits[(row - self.rows.start) * self.words_per_row + word] |= bits;
        }
    }

    /// Adds each tile that can see a tile of `other`. A tile sees the columns and the rows that its own column and row list.
    /// Each list starts with the index of the first column or row that it is for.
    pub fn insert_near(
        &mut self,
        other: &Self,
        [(first_column, columns), (first_row, rows)]: &[(usize, Vec<Range<usize>>); 2],
    ) {
        let mut seen = vec![0; other.words_per_row];
        let first_word =
            |visible: &Range<usize>| words_of(visible.clone()).next().map_or(0, |(_, bits)| bits);
        let masks = Vec::from_iter(columns.iter().map(first_word));
        for (row, visible) in (*first_row..).zip(rows) {
            seen.fill(0);
            for visible in visible.start.max(other.rows.start)..visible.end.min(other.rows.end) {
                let words = &other.bits[(visible - other.rows.start) * other.words_per_row..];
                seen.iter_mut()
                    .zip(words)
                    .for_each(|(all, word)| *all |= word);
            }
            if seen.iter().all(|&word| word == 0) {
                continue;
            }
            let own = &mut self.bits[(row - self.rows.start) * self.words_per_row..];
            // A sprite's row is one word, and this runs for every pass of every frame.
            if let ([seen], 1) = (&seen[..], self.words_per_row) {
                own[0] |= masks.iter().enumerate().fold(0, |bits, (index, mask)| {
                    bits | u64::from(seen & mask != 0) << index
                }) << first_column;
                continue;
            }
            for (column, visible) in (*first_column..).zip(columns) {
                let sees = words_of(visible.clone()).any(|(word, bits)| seen[word] & bits != 0);
                own[column / 64] |= u64::from(sees) << (column % 64);
            }
        }
    }

    /// Gives the tiles that were removed. `kept` has the same rows.
    pub fn remove_all_but(&mut self, kept: &Self) -> Vec<Corner> {
        let mut removed = self.clone();
        for ((own, removed), kept) in self.bits.iter_mut().zip(&mut removed.bits).zip(&kept.bits) {
            (*own, *removed) = (*own & kept, *own & !kept);
        }
        removed.corners()
    }

    pub fn copy_rows(&mut self, band: &Self) {
        self.bits[(band.rows.start - self.rows.start) * self.words_per_row..][..band.bits.len()]
            .copy_from_slice(&band.bits);
    }

    /// Row by row.
    pub fn corners(&self) -> Vec<Corner> {
        let mut corners = Vec::with_capacity(
            self.bits
                .iter()
                .map(|word| word.count_ones() as usize)
                .sum(),
        );
        for (row, words) in self.rows().zip(self.bits.chunks_exact(self.words_per_row)) {
            for (index, &word) in words.iter().enumerate() {
                let mut left = word;
                while left != 0 {
                    let column = index * 64 + left.trailing_zeros() as usize;
                    corners.push([(column * TILE_WIDTH) as i32, (row * TILE_HEIGHT) as i32]);
                    left &= left - 1;
                }
            }
        }
        corners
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
