//! Cutting a sheet into its cells.

use super::decode::sequence;
use crate::diagnostic::{Diagnostic, Result};
use crate::limits;
use crate::pixels::{Frames, RgbaImage, crop};
use crate::settings::PictureSettings;

/// Cuts row by row from the top left. Every cell is a frame, blank ones included.
pub fn cut(
    file: &Frames,
    cell: [u32; 2],
    settings: &PictureSettings,
    duration_ms: f32,
) -> Result<Frames> {
    let [sheet] = &file.frames[..] else {
        let message = format!(
            "`cell` cuts a still sheet, but this file has {} frames",
            file.frames.len()
        );
        return Err(Diagnostic::new(message)
            .hint("leave `cell` out for this file")
            .about("cell"));
    };
    let [columns, rows] = count_cells(&sheet.image, cell, settings)?;
    let count = columns * rows;
    limits::check_frames(cell[0], cell[1], count as usize)?;

    let cut_out = |image: &RgbaImage, index: u32| {
        let x = settings.margin + index % columns * (cell[0] + settings.spacing);
        let y = settings.margin + index / columns * (cell[1] + settings.spacing);
        crop(image, [x, y], cell)
    };
    let pictures = (0..count).map(|index| (cut_out(&sheet.image, index), duration_ms));
    let mut frames = sequence(pictures.collect(), true);
    for (index, frame) in (0..).zip(&mut frames.frames) {
        let maps = sheet.maps.iter();
        frame.maps = maps
            .map(|(&plane, map)| (plane, cut_out(map, index)))
            .collect();
    }
    frames.sheet_columns = Some(columns);
    Ok(frames)
}

/// The columns and rows of whole cells in a sheet of `size`.
pub fn grid(size: [u32; 2], cell: [u32; 2], settings: &PictureSettings) -> [u32; 2] {
    let PictureSettings {
        margin, spacing, ..
    } = *settings;
    [0, 1].map(|axis| {
        let (side, step) = (size[axis].saturating_add(spacing), cell[axis] + spacing);
        // The margin on the far sides may be missing.
        match side.checked_sub(2 * margin) {
            Some(room) if room % step == 0 => room / step,
            _ => side.saturating_sub(margin) / step,
        }
    })
}

/// The columns and rows. Art that whole cells would leave out is an error.
fn count_cells(image: &RgbaImage, cell: [u32; 2], settings: &PictureSettings) -> Result<[u32; 2]> {
    let PictureSettings {
        margin, spacing, ..
    } = *settings;
    let size = [image.width(), image.height()];
    let steps = cell.map(|side| side + spacing);
    let counts = grid(size, cell, settings);
    let reach = [0, 1].map(|axis| 2 * margin + counts[axis] * steps[axis]);
    let left_out = |(x, y, pixel): (u32, u32, &image::Rgba<u8>)| {
        pixel[3] > 0 && (x >= reach[0] || y >= reach[1])
    };
    let spare = reach[0] < size[0] || reach[1] < size[1];
    if counts.contains(&0) || (spare && image.enumerate_pixels().any(left_out)) {
        let message = format!(
            "the sheet is {} x {} pixels, which is no whole number of {} x {} cells with `margin` {margin} and `spacing` {spacing}",
            size[0], size[1], cell[0], cell[1]
        );
        return Err(Diagnostic::new(message)
            .hint("check `cell`, `margin` and `spacing`")
            .about("cell"));
    }
    Ok(counts)
}
