//! Uniform grids, filled row by row from the top left.

use crate::limits::PICTURE_SIDE;

/// A grid this many times wider than tall, in cells, is still a reasonable one.
const WIDEST_RATIO: u32 = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Grid {
    pub columns: u32,
    pub rows: u32,
    pub cell: [u32; 2],
}

impl Grid {
    pub fn with_columns(count: u32, cell: [u32; 2], columns: u32) -> Self {
        Self {
            columns,
            rows: count.div_ceil(columns),
            cell,
        }
    }

    /// The squarest of the reasonable grids that leave the fewest cells empty.
    pub fn choose(count: u32, cell: [u32; 2]) -> Self {
        let grids = (1..=count).map(|columns| Self::with_columns(count, cell, columns));
        let best = grids.min_by_key(|grid| {
            let reasonable = (grid.rows..=grid.rows * WIDEST_RATIO).contains(&grid.columns);
            let empty = grid.columns * grid.rows - count;
            let skew = grid.columns.abs_diff(grid.rows);
            (!grid.within_limit(), !reasonable, empty, skew)
        });
        best.unwrap_or(Self::with_columns(1, cell, 1))
    }

    pub fn size(&self) -> [u32; 2] {
        [
            self.columns.saturating_mul(self.cell[0]),
            self.rows.saturating_mul(self.cell[1]),
        ]
    }

    pub fn within_limit(&self) -> bool {
        self.size().iter().all(|&side| side <= PICTURE_SIDE)
    }

    /// The top left of a cell.
    pub fn position(&self, index: u32) -> [u32; 2] {
        [
            index % self.columns * self.cell[0],
            index / self.columns * self.cell[1],
        ]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_default_grid_is_full_where_a_reasonable_one_exists() {
        for (count, expected) in [
            (1, (1, 1)),
            (7, (7, 1)),
            (10, (5, 2)),
            (16, (4, 4)),
            (17, (6, 3)),
            (24, (6, 4)),
            (32, (8, 4)),
        ] {
            let grid = Grid::choose(count, [64, 64]);
            assert_eq!((grid.columns, grid.rows), expected);
        }
    }

    #[test]
    fn the_default_grid_keeps_within_the_largest_picture() {
        let grid = Grid::choose(32, [4000, 100]);
        assert_eq!((grid.columns, grid.rows), (4, 8));
    }
}
