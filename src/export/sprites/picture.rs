//! A texture target's picture.

use super::cells::{draw_grid, largest};
use crate::diagnostic::Result;
use crate::export::{OutputFile, png};
use crate::limits;
use crate::pack::Grid;
use crate::pixels::{Frame, Frames};
use crate::settings::DEFAULT_FPS;

/// A texture target's `<name>.png`: a still, a sheet put together again, or an APNG.
/// `baked` says that effects ran, so clear pixels have no colour of their own to keep.
pub fn picture(name: &str, frames: &Frames, baked: bool) -> Result<Vec<OutputFile>> {
    let cells: Vec<&Frame> = frames.frames.iter().collect();
    let bytes = if cells.len() > 1 && frames.sheet_columns.is_none() {
        animation(frames)
    } else {
        let columns = frames.sheet_columns.unwrap_or(1);
        let grid = Grid::with_columns(cells.len() as u32, largest(&cells), columns);
        let [width, height] = grid.size();
        limits::check_frames(width, height, 1)?;
        draw_grid(&cells, &grid, 0, baked)
    };
    let name = format!("{name}.png");
    Ok(vec![OutputFile { name, bytes }])
}

fn animation(frames: &Frames) -> Vec<u8> {
    let timed = frames.frames.iter().map(|frame| {
        let duration_ms = frame.duration_ms.unwrap_or(1000.0 / DEFAULT_FPS);
        (&frame.image, duration_ms)
    });
    let looping = frames.animations.first().is_none_or(|whole| whole.looping);
    png::encode_animation(&timed.collect::<Vec<_>>(), looping)
}
