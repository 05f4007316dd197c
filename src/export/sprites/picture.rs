//! A texture target's picture.

use super::cells::{draw_grid, largest};
use crate::diagnostic::Result;
use crate::export::{OutputFile, png};
use crate::limits;
use crate::pack::Grid;
use crate::pixels::{Frame, Frames};
use crate::settings::{DEFAULT_FPS, PictureSettings};

/// A texture target's `<name>.png`: a still, a sheet put together again, or an APNG.
/// `baked` says that effects ran, so clear pixels have no colour of their own to keep.
pub fn picture(
    name: &str,
    frames: &Frames,
    settings: &PictureSettings,
    baked: bool,
) -> Result<Vec<OutputFile>> {
    let cells: Vec<&Frame> = frames.frames.iter().collect();
    let bytes = if cells.len() > 1 && frames.sheet_columns.is_none() {
        animation(frames)
    } else {
        let (columns, margin, spacing) = match frames.sheet_columns {
            Some(columns) => (columns, settings.margin, settings.spacing),
            None => (1, 0, 0),
        };
        let step = largest(&cells).map(|side| side + spacing);
        let grid = Grid::with_columns(cells.len() as u32, step, columns);
        let [width, height] = grid
            .size()
            .map(|side| (side - spacing).saturating_add(2 * margin));
        limits::check_frames(width, height, 1)?;
        draw_grid(&cells, &grid, [width, height], margin, baked)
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
