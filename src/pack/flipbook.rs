//! The grid of a flipbook.

use super::Grid;
use crate::diagnostic::{Diagnostic, Result};
use crate::limits::PICTURE_SIDE;
use crate::settings::{Delivery, FlipbookSettings, Resolution};

/// The grid for `count` frames of `size`, and the margin inside each cell.
pub fn flipbook_grid(
    count: usize,
    size: [u32; 2],
    settings: &FlipbookSettings,
    delivery: &Delivery,
    resolution: Resolution,
) -> Result<(Grid, u32)> {
    let unit = delivery.alignment();
    // Filtering reaches half a pixel, of the third mip level if there are mips.
    let least_margin = if delivery.mipmaps == Some(true) {
        4
    } else {
        u32::from(unit > 1)
    };
    let margin = resolution.pixels(settings.padding).max(least_margin);
    let unit = unit.next_multiple_of(delivery.engine().page_unit());
    let cell = size.map(|side| (side + 2 * margin).next_multiple_of(unit));
    let grid = match settings.columns {
        Some(columns) => Grid::with_columns(count as u32, cell, columns),
        None => Grid::choose(count as u32, cell),
    };
    if grid.within_limit() {
        return Ok((grid, margin));
    }
    let message = format!(
        "a grid of {} x {} cells, each {} x {} pixels, is past the limit of {PICTURE_SIDE} a side",
        grid.columns, grid.rows, cell[0], cell[1]
    );
    Err(Diagnostic::new(message).hint("use fewer `frames`, other `columns` or a smaller `scale`"))
}
