//! Cutting a sheet into its cells, and putting it together again.

use std::sync::Arc;

use image::imageops;

use super::decode::sequence;
use super::scale::{scaled_length, scaled_size};
use crate::diagnostic::{Diagnostic, Result};
use crate::limits;
use crate::pixels::{Frame, Frames, Plane, RgbaImage, TileGrid, crop, is_empty};
use crate::settings::{DEFAULT_FPS, PictureSettings};

/// The step from a cell's edge outwards, for its left, top, right and bottom.
const OUTWARDS: [[i64; 2]; 4] = [[-1, 0], [0, -1], [1, 0], [0, 1]];

/// Where the cells of a sheet lie.
#[derive(Clone, Copy, PartialEq)]
struct Layout {
    size: [u32; 2],
    cell: [u32; 2],
    /// Columns and rows.
    grid: [u32; 2],
    margin: u32,
    spacing: u32,
}

/// A sheet as its file has it.
#[derive(Clone)]
pub struct Sheet {
    layout: Layout,
    image: Arc<RgbaImage>,
}

impl Layout {
    fn corner(self, index: u32) -> [u32; 2] {
        let place = [index % self.grid[0], index / self.grid[0]];
        [0, 1].map(|axis| self.margin + place[axis] * (self.cell[axis] + self.spacing))
    }

    fn corners(self) -> impl Iterator<Item = [u32; 2]> {
        (0..self.grid[0] * self.grid[1]).map(move |index| self.corner(index))
    }

    fn tiles(self) -> TileGrid {
        TileGrid {
            columns: self.grid[0],
            rows: self.grid[1],
            cell: self.cell,
            margin: self.margin,
            spacing: self.spacing,
        }
    }

    /// Where the last cell ends.
    fn end(self) -> [u32; 2] {
        [0, 1].map(|axis| {
            self.margin + self.grid[axis] * (self.cell[axis] + self.spacing) - self.spacing
        })
    }

    /// This layout with other cells, and with all that lies around them scaled by `factor`.
    fn resized(self, cell: [u32; 2], factor: f64) -> Self {
        let mut resized = Self {
            cell,
            margin: scaled_length(self.margin, factor),
            spacing: scaled_length(self.spacing, factor),
            ..self
        };
        let beyond = |axis: usize| scaled_length(self.size[axis] - self.end()[axis], factor);
        resized.size = [0, 1].map(|axis| resized.end()[axis] + beyond(axis));
        resized
    }

    /// The sheet's pixel at a point relative to a cell, if there is one and it belongs to no cell.
    fn gutter_pixel(self, corner: [u32; 2], point: [i64; 2]) -> Option<(u32, u32)> {
        let on_sheet = |axis: usize| {
            let at = u32::try_from(i64::from(corner[axis]) + point[axis]).ok();
            at.filter(|&at| at < self.size[axis])
        };
        let at = [on_sheet(0)?, on_sheet(1)?];
        let is_in_cell = |axis: usize| {
            (self.margin..self.end()[axis]).contains(&at[axis])
                && (at[axis] - self.margin) % (self.cell[axis] + self.spacing) < self.cell[axis]
        };
        (!is_in_cell(0) || !is_in_cell(1)).then_some(at.into())
    }
}

/// Cuts row by row from the top left. Every cell is a frame, but blank ones at the end are spare, and do not play.
pub fn cut(file: Frames, cell: [u32; 2], settings: &PictureSettings) -> Result<(Frames, Sheet)> {
    let [sheet] = <[Frame; 1]>::try_from(file.frames).map_err(|frames| {
        let count = frames.len();
        Diagnostic::new(format!(
            "`cell` cuts a still sheet, but this file has {count} frames"
        ))
        .hint("leave `cell` out for this file")
        .about("cell")
    })?;
    let layout = Layout {
        size: sheet.size(),
        cell,
        grid: count_cells(&sheet.image, cell, settings)?,
        margin: settings.margin,
        spacing: settings.spacing,
    };
    limits::check_frames(cell[0], cell[1], (layout.grid[0] * layout.grid[1]) as usize)?;

    let pictures = layout.corners().map(|at| crop(&sheet.image, at, cell));
    let timed = pictures.map(|picture| (picture, 1000.0 / DEFAULT_FPS));
    let mut cells = sequence(timed.collect(), None);
    for (corner, frame) in layout.corners().zip(&mut cells.frames) {
        for (&plane, map) in &sheet.maps {
            frame.maps.insert(plane, crop(map, corner, cell));
        }
    }
    if let Some(last) = cells.frames.iter().rposition(|cell| !is_empty(&cell.image)) {
        cells.animations[0].frames.truncate(last + 1);
    }
    (cells.part, cells.content) = (file.part, file.content);
    cells.tiles = settings.is_tileset().then(|| layout.tiles());
    let image = Arc::new(sheet.image);
    Ok((cells, Sheet { layout, image }))
}

impl Sheet {
    pub fn size(&self) -> [u32; 2] {
        self.layout.size
    }

    pub fn columns(&self) -> u32 {
        self.layout.grid[0]
    }

    pub fn corner(&self, cell: usize) -> [u32; 2] {
        self.layout.corner(cell as u32)
    }

    /// The sheet again as one still, from cells that were scaled by `factor` and then went through effects.
    /// Cells stay grown only if an effect has drawn outside one of them.
    pub fn assemble(&self, mut cells: Frames, factor: f64) -> Frames {
        crop_clear_growth(&mut cells.frames, scaled_size(self.layout.cell, factor));
        let layout = self.layout.resized(cells.frames[0].size(), factor);
        let extrusion = [0, 1, 2, 3].map(|side| scaled_length(self.extrusion(side), factor));
        let assemble = |plane: Plane| {
            let pictures = cells.frames.iter().filter_map(|cell| cell.plane(plane));
            let mut placed: Vec<_> = layout.corners().zip(pictures).collect();
            let mut sheet = RgbaImage::new(layout.size[0], layout.size[1]);
            // What lies between the cells, such as grid lines, stays if they have not moved.
            if layout == self.layout && plane == Plane::Color {
                sheet.clone_from(&self.image);
                placed.retain(|&(corner, cell)| crop(&sheet, corner, layout.cell) != *cell);
            }
            paste(&mut sheet, layout, &placed, extrusion);
            sheet
        };
        let mut frame = Frame::still(assemble(Plane::Color));
        for &plane in cells.frames[0].maps.keys() {
            frame.maps.insert(plane, assemble(plane));
        }
        Frames {
            frames: vec![frame],
            tiles: cells.tiles.map(|_| layout.tiles()),
            ..cells.without_frames()
        }
    }

    /// How many times the cells' edge pixels are repeated on one of their sides.
    fn extrusion(&self, side: usize) -> u32 {
        let room = self.layout.margin.max(self.layout.spacing);
        let repeats = (1..=room).take_while(|&distance| self.repeats_edge(side, distance));
        repeats.count() as u32
    }

    fn repeats_edge(&self, side: usize, distance: u32) -> bool {
        /// What lossy compression may have made of equal pixels.
        const ALIKE: u8 = 12;
        let (cell, axis) = (self.layout.cell, side % 2);
        let (mut visible, mut repeated) = (0_u64, 0_u64);
        for corner in self.layout.corners() {
            for along in 0..cell[1 - axis] {
                let mut edge = [along; 2];
                edge[axis] = if side < 2 { 0 } else { cell[axis] - 1 };
                let step = OUTWARDS[side].map(|step| step * i64::from(distance));
                let point = [0, 1].map(|axis| i64::from(edge[axis]) + step[axis]);
                let own = self.image[(corner[0] + edge[0], corner[1] + edge[1])];
                if let Some(outside) = self.layout.gutter_pixel(corner, point)
                    && own[3] > 0
                {
                    let outside = self.image[outside];
                    visible += 1;
                    repeated += u64::from((0..4).all(|at| own[at].abs_diff(outside[at]) <= ALIKE));
                }
            }
        }
        repeated * 10 > visible * 9
    }
}

/// Takes off what effects added to the canvas, if that is clear in every cell.
fn crop_clear_growth(cells: &mut [Frame], size: [u32; 2]) {
    let grown = cells[0].size();
    let corner = [0, 1].map(|axis| (grown[axis] - size[axis]) / 2);
    let is_inside = |at: u32, axis: usize| (corner[axis]..corner[axis] + size[axis]).contains(&at);
    let fits = |cell: &Frame| {
        let mut pixels = cell.image.enumerate_pixels();
        pixels.all(|(x, y, _)| !cell.may_show(x, y) || (is_inside(x, 0) && is_inside(y, 1)))
    };
    if grown != size && cells.iter().all(fits) {
        for cell in cells {
            for image in std::iter::once(&mut cell.image).chain(cell.maps.values_mut()) {
                *image = crop(image, corner, size);
            }
        }
    }
}

/// Pastes cells at their corners, with their edges repeated to the left, top, right and bottom.
fn paste(
    sheet: &mut RgbaImage,
    layout: Layout,
    cells: &[([u32; 2], &RgbaImage)],
    extrusion: [u32; 4],
) {
    let [width, height] = layout.cell.map(i64::from);
    // From the furthest ring inwards, so that a pixel between two cells goes to the nearer.
    for ring in (1..=extrusion.into_iter().max().unwrap_or(0)).rev() {
        let [left, top, right, bottom] = extrusion.map(|depth| i64::from(depth.min(ring)));
        let (columns, rows) = (-left..width + right, -top..height + bottom);
        let across = columns.clone().flat_map(|x| [[x, -top], [x, rows.end - 1]]);
        let down = rows
            .clone()
            .flat_map(|y| [[-left, y], [columns.end - 1, y]]);
        for [x, y] in across.chain(down) {
            let edge = (x.clamp(0, width - 1) as u32, y.clamp(0, height - 1) as u32);
            for &(corner, cell) in cells {
                if let Some(outside) = layout.gutter_pixel(corner, [x, y]) {
                    sheet[outside] = cell[edge];
                }
            }
        }
    }
    for &([x, y], cell) in cells {
        imageops::replace(sheet, cell, x.into(), y.into());
    }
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
