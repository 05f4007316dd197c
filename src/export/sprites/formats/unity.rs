//! A `.meta` beside each picture of a sheet. A colour page's lists its sprites.

use super::common::pivot_in_trim;
use crate::export::OutputFile;
use crate::export::sprites::sheet::{Sheet, SheetFrame};
use crate::export::unity::{Import, Sprite, meta};
use crate::pixels::Plane;
use crate::sidecar::unity::SECONDARY_TEXTURES;

pub fn write(sheet: &Sheet) -> Vec<OutputFile> {
    let file = |page: usize, plane: Plane| {
        let size = sheet.page_sizes[page];
        let here = sheet
            .entries
            .iter()
            .filter(|entry| entry.places[0].page == page && plane == Plane::Color);
        let maps = [Plane::Normal, Plane::Runtime]
            .into_iter()
            .zip(SECONDARY_TEXTURES);
        let maps = maps.filter(|(map, _)| plane == Plane::Color && sheet.maps.contains(map));
        let import = Import {
            size,
            content: plane.content(),
            filter: sheet.filter,
            has_mips: sheet.has_mips && plane != Plane::Runtime,
            scale: sheet.names.resolution.0,
            sprites: here.map(|entry| sprite(entry, size[1])).collect(),
            secondary: maps
                .map(|(map, name)| (name, sheet.picture_file(page, map)))
                .collect(),
            is_exact: plane == Plane::Runtime,
            repeats: false,
        };
        meta(&sheet.picture_file(page, plane), &import)
    };
    sheet
        .pages()
        .flat_map(|page| sheet.planes().map(move |plane| file(page, plane)))
        .collect()
}

/// Unity measures from the bottom, and knows no trim, so the pivot makes up for that.
fn sprite<'a>(entry: &'a SheetFrame, page_height: u32) -> Sprite<'a> {
    let ([x, y], [width, height]) = (entry.places[0].position, entry.trim.size());
    Sprite {
        name: &entry.name,
        rect: [x, page_height - y - height, width, height],
        pivot: pivot_in_trim(entry),
        border: entry.nine_slice.map_or([0; 4], |borders| {
            [borders.left, borders.bottom, borders.right, borders.top]
        }),
    }
}
