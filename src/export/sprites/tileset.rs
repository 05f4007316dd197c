//! Tilesets for Godot, which takes its tiles only from a uniform grid.

use std::sync::Arc;

use super::cells::Cells;
use super::formats::godot::{TileSet, portable};
use super::naming::Sprite;
use super::picture::still;
use super::write::page_style;
use crate::diagnostic::Result;
use crate::export::{Exporter, FileSet};
use crate::files::Digest;
use crate::pack::Grid;
use crate::pixels::{Frames, Plane, TileGrid, crop, is_empty, is_opaque};

const FOLDER: &str = "tilesets";

/// The tiles of a texture target's picture, if that is a whole tileset.
pub fn of_sheet(frames: &Frames) -> Option<TileSet> {
    let (grid, sheet) = (frames.tiles?, &frames.frames[0].image);
    let corner = |cell: u32| {
        let place = [cell % grid.columns, cell / grid.columns];
        [0, 1].map(|axis| grid.margin + place[axis] * (grid.cell[axis] + grid.spacing))
    };
    let cells = 0..grid.columns * grid.rows;
    let [left, top] = corner(cells.end - 1);
    // With `frame`, the picture is one cell.
    let is_whole = left + grid.cell[0] <= sheet.width() && top + grid.cell[1] <= sheet.height();
    is_whole.then(|| TileSet {
        grid,
        is_used: cells
            .map(|cell| !is_empty(&crop(sheet, corner(cell), grid.cell)))
            .collect(),
    })
}

/// An atlas scatters a tileset's cells, so they are laid out once more in their own grid. Other sprites give no files.
pub fn of_atlas(
    exporter: &Exporter,
    sprite: &Sprite,
    maps: &[Plane],
) -> Result<Vec<FileSet<'static>>> {
    let frames = &sprite.frames.frames;
    let has_every_cell = |grid: &TileGrid| {
        let numbers = (0..grid.columns * grid.rows).map(|cell| cell.to_string());
        numbers.eq(frames.iter().map(|frame| &*frame.name))
    };
    let Some(tiles) = sprite.frames.tiles.filter(has_every_cell) else {
        return Ok(Vec::new());
    };
    let grid = Grid::with_columns(frames.len() as u32, frames[0].size(), tiles.columns);
    let cells = Cells {
        // A composed page takes its id from its pixels.
        id: Digest::of(FOLDER),
        frames: frames.iter().collect(),
        grid,
        margin: 0,
        size: grid.size(),
    };
    let tile_set = TileSet {
        grid: TileGrid {
            cell: grid.cell,
            margin: 0,
            spacing: 0,
            ..tiles
        },
        is_used: frames.iter().map(|frame| !is_empty(&frame.image)).collect(),
    };
    let variant = sprite.variant.as_ref().map(|variant| format!("@{variant}"));
    let name = portable(&(sprite.name.clone() + &variant.unwrap_or_default()));
    let (stem, filter) = (
        exporter.resolution.stem(&format!("{FOLDER}/{name}")),
        sprite.frames.filter,
    );
    let page = |plane| {
        cells
            .clone()
            .bled(page_style(exporter, plane, filter))
            .composed()
    };
    let mut colors = page(Plane::Color);
    colors.needs_alpha = !frames.iter().all(|frame| is_opaque(&frame.image));
    let maps = maps
        .iter()
        .filter(|map| matches!(map, Plane::Normal | Plane::Runtime));
    let maps = maps.map(|&map| (map, format!("{stem}_{}", map.name()), Arc::new(page(map))));
    let pages = Vec::from_iter(
        [(Plane::Color, stem.clone(), Arc::new(colors))]
            .into_iter()
            .chain(maps),
    );
    let images = exporter.delivery.images.iter();
    images
        .map(|&image| still(exporter, &pages, image, filter, Some(&tile_set)))
        .collect()
}
