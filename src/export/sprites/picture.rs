//! A texture target's picture, and the grids that flipbooks share with it.

use super::bleed::{Canvas, copy_visible};
use crate::diagnostic::Result;
use crate::export::{OutputFile, png};
use crate::limits;
use crate::pack::Grid;
use crate::pixels::{Frame, Frames};

/// A texture target's `<name>.png`: a still, a sheet put together again, or an APNG.
/// `baked` says that effects ran, so clear pixels have no colour of their own to keep.
pub fn picture(name: &str, frames: &Frames, baked: bool) -> Result<Vec<OutputFile>> {
    let cells: Vec<&Frame> = frames.frames.iter().collect();
    let count = cells.len() as u32;
    let grid = Grid::with_columns(
        count,
        largest(&cells),
        frames.sheet_columns.unwrap_or(count),
    );
    let [width, height] = grid.size();
    limits::check_frames(width, height, 1)?;
    Ok(vec![OutputFile {
        name: format!("{name}.png"),
        bytes: draw_grid(&cells, &grid, 0, baked),
    }])
}

/// The size that holds any of the frames.
pub fn largest(frames: &[&Frame]) -> [u32; 2] {
    frames.iter().fold([1, 1], |[width, height], frame| {
        let image = &frame.image;
        [width.max(image.width()), height.max(image.height())]
    })
}

pub fn draw_grid(cells: &[&Frame], grid: &Grid, padding: u32, bleed: bool) -> Vec<u8> {
    let mut canvas = Canvas::new(grid.size(), 0);
    for (index, frame) in cells.iter().enumerate() {
        let [x, y] = grid
            .position(index as u32)
            .map(|at| (at + padding) as usize);
        for (row, bytes) in frame
            .image
            .as_raw()
            .chunks(frame.image.width() as usize * 4)
            .enumerate()
        {
            let to = &mut canvas.row_mut(y + row)[x..][..bytes.len() / 4];
            if bleed {
                copy_visible(bytes, to)
            } else {
                bytemuck::cast_slice_mut(to).copy_from_slice(bytes)
            }
        }
    }
    if bleed {
        canvas.bleed(1);
    }
    png::encode(&canvas.into_image())
}
