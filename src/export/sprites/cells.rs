//! The picture of a uniform grid of frames.

use std::ops::Range;

use super::canvas::{Canvas, copy_out, copy_visible};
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
        if !bleed {
            return each_run(cells, grid, padding, rows, |x, row, bytes| {
                strip.row_mut(row)[x * 4..][..bytes.len()].copy_from_slice(bytes);
            });
        }
        let wider = rows.start.saturating_sub(1)..(rows.end + 1).min(height as usize);
        let mut canvas = Canvas::new([width, wider.len() as u32], 0);
        each_run(cells, grid, padding, wider.clone(), |x, row, bytes| {
            copy_visible(bytes, &mut canvas.row_mut(row)[x..]);
        });
        canvas.bleed(1);
        for (row, y) in rows.enumerate() {
            copy_out(canvas.row(y - wider.start), strip.row_mut(row));
        }
    })
}

/// Visits each row of a frame that lies in `rows` of the grid, with its x and its index in `rows`.
fn each_run(
    cells: &[&Frame],
    grid: &Grid,
    padding: u32,
    rows: Range<usize>,
    mut visit: impl FnMut(usize, usize, &[u8]),
) {
    for (index, frame) in (0..).zip(cells) {
        let [x, top] = grid.position(index).map(|at| (at + padding) as usize);
        let length = frame.image.width() as usize * 4;
        for y in top.max(rows.start)..rows.end.min(top + frame.image.height() as usize) {
            let bytes = &frame.image.as_raw()[(y - top) * length..][..length];
            visit(x, y - rows.start, bytes);
        }
    }
}
