//! The pictures of an atlas's page.

use std::borrow::Cow;

use super::canvas::{Canvas, copy_out};
use super::tile::{self, Tile};
use crate::export::png::{self, Shape};
use crate::pack::{Page, Placement};
use crate::pixels::Plane;
use crate::settings::{AtlasSettings, Turn};

/// Equal for pages on which the same tiles lie in the same places.
pub fn hash(page: &Page, tiles: &[&Tile]) -> blake3::Hash {
    let mut hasher = blake3::Hasher::new();
    hasher.update(bytemuck::bytes_of(&page.size));
    for placement in &page.placements {
        hasher.update(tiles[placement.piece].hash.as_bytes());
        hasher.update(bytemuck::bytes_of(&placement.position));
        hasher.update(&[placement.rotated.into()]);
    }
    hasher.finalize()
}

/// The PNG of one layer of the tiles. `map` is what that layer holds.
pub fn draw(
    page: &Page,
    tiles: &[&Tile],
    layer: usize,
    map: Plane,
    settings: &AtlasSettings,
) -> Vec<u8> {
    let turn = settings
        .formats
        .iter()
        .find_map(|format| format.traits().turn);
    let stored = |placement: &Placement| match &tiles[placement.piece].layers[layer] {
        canvas if placement.rotated => Cow::Owned(canvas.turned(turn.unwrap_or(Turn::Clockwise))),
        canvas => Cow::Borrowed(canvas),
    };
    let canvases: Vec<Cow<Canvas>> = page.placements.iter().map(stored).collect();
    let margin = tile::margin(settings) as usize;
    let background = vec![tile::background(map); page.size[0] as usize];

    png::encode_drawn(Shape::rgba(page.size), |rows, strip| {
        for row in (0..rows.len()).filter(|_| map != Plane::Color) {
            copy_out(&background, strip.row_mut(row));
        }
        for (placement, canvas) in page.placements.iter().zip(&canvases) {
            // A margin may reach past the page's edge.
            let [x, y] = placement.position.map(|at| at as usize);
            let (left, hidden) = (x.saturating_sub(margin), margin.saturating_sub(x));
            let top = y.saturating_sub(margin).max(rows.start);
            for row in top..rows.end.min(y + canvas.height() - margin) {
                let to = &mut strip.row_mut(row - rows.start)[left * 4..];
                copy_out(&canvas.row(row + margin - y)[hidden..], to);
            }
        }
    })
}
