//! The picture of a uniform grid of frames.

use super::canvas::{Spreader, copy_out, copy_visible};
use crate::export::png::{self, Shape};
use crate::pack::Grid;
use crate::pixels::Frame;

/// The size that holds any of the frames.
pub fn largest(frames: &[&Frame]) -> [u32; 2] {
    frames.iter().fold([1, 1], |[width, height], frame| {
        let image = &frame.image;
        [width.max(image.width()), height.max(image.height())]
    })
}

/// A PNG with each frame `padding` from its cell's top left. With `bleed`, clear pixels lose their
/// own colour, and those beside a visible one take its colour.
pub fn draw_grid(
    cells: &[&Frame],
    grid: &Grid,
    [width, height]: [u32; 2],
    padding: u32,
    bleed: bool,
) -> Vec<u8> {
    let shape = Shape {
        period: Some(grid.cell[0]),
        ..Shape::rgba([width, height])
    };
    png::encode_drawn(shape, |rows, strip| {
        let runs = |y| runs(cells, grid, padding, y);
        if !bleed {
            for (row, y) in rows.enumerate() {
                for (x, bytes) in runs(y) {
                    strip.row_mut(row)[x * 4..][..bytes.len()].copy_from_slice(bytes);
                }
            }
            return;
        }
        let mut spreader = Spreader::new(width as usize, 0);
        for y in rows.start.saturating_sub(1)..=rows.end {
            spreader
                .advance(|row| runs(y).for_each(|(x, bytes)| copy_visible(bytes, &mut row[x..])));
            if y > rows.start {
                copy_out(spreader.middle(), strip.row_mut(y - 1 - rows.start));
            }
        }
    })
}

/// The row of each frame that lies on row `y` of the grid, with its x.
fn runs<'a>(
    cells: &[&'a Frame],
    grid: &Grid,
    padding: u32,
    y: usize,
) -> impl Iterator<Item = (usize, &'a [u8])> {
    let [width, height] = grid.cell.map(|side| side as usize);
    let padding = padding as usize;
    // Frames lie `padding` below their cells' tops.
    let place = y.checked_sub(padding).map(|y| (y / height, y % height));
    let frames = place.and_then(|(row, _)| cells.chunks(grid.columns as usize).nth(row));
    let lefts = (padding..).step_by(width);
    frames
        .into_iter()
        .flatten()
        .zip(lefts)
        .filter_map(move |(frame, x)| {
            let length = frame.image.width() as usize * 4;
            let start = place?.1 * length;
            Some((x, frame.image.as_raw().get(start..start + length)?))
        })
}
