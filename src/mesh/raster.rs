//! Triangles on a grid of cells.

use std::ops::Range;

use glam::Vec2;

/// The cells whose centres a triangle covers, as one range of row-major indices for each row. `corners` are in cells. Two
/// triangles that share an edge never share a cell.
pub fn spans(
    corners: [Vec2; 3],
    [width, height]: [usize; 2],
) -> impl Iterator<Item = Range<usize>> {
    let mut corners = corners.map(|corner| corner - 0.5);
    corners.sort_by(|a, b| a.y.total_cmp(&b.y));
    let [top, middle, bottom] = corners;
    let cell = |at: f32, count: usize| (at.ceil() as usize).min(count);
    (cell(top.y, height)..cell(bottom.y, height)).map(move |row| {
        let y = row as f32;
        let cross = |from: Vec2, to: Vec2| {
            cell(
                from.x + (to.x - from.x) * (y - from.y) / (to.y - from.y),
                width,
            )
        };
        let long = cross(top, bottom);
        let short = if y < middle.y {
            cross(top, middle)
        } else {
            cross(middle, bottom)
        };
        row * width + long.min(short)..row * width + long.max(short)
    })
}
