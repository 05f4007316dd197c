//! Composing the pages of atlases and of grids.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use super::bleed::{bleed_rows, rows_read};
use super::canvas::{Pixel, turned};
use super::tile::{Layer, Tile};
use crate::export::encode::png::{KeptStrips, Reuse};
use crate::export::encode::{Page, Pixels, Rows};
use crate::files::Digest;
use crate::pack;
use crate::pixels::{Filter, Plane};
use crate::settings::Turn;

/// What the pixels of a page depend on, beside its frames and where they lie.
#[derive(Clone, Copy, Debug)]
pub struct PageStyle {
    pub plane: Plane,
    pub filter: Filter,
    /// Turns a normal map's green over.
    pub flips_green: bool,
}

/// A page whose visible pixels `draw` gives. `layout` is a digest of those.
/// A map is made opaque, since engines multiply by alpha as they upload, which would bend its values.
pub fn bled_page<'a>(
    layout: Digest,
    size: [u32; 2],
    style: PageStyle,
    draw: impl Fn(Range<usize>, &mut [Pixel]) + Send + Sync + 'a,
) -> Page<'a> {
    let id = Digest::of_parts([
        layout.as_ref(),
        bytemuck::bytes_of(&size),
        format!("{style:?}").as_bytes(),
    ]);
    let PageStyle {
        plane,
        filter,
        flips_green,
    } = style;
    let draw_rows = move |rows: Range<usize>, target: &mut dyn Rows| {
        match plane {
            // The gaps stay blank, so that a shader which reads them finds no neighbour there.
            Plane::Runtime => copy_rows(size[0] as usize, rows.clone(), target, &draw),
            _ => bleed_rows(size, filter, rows.clone(), target, &draw),
        }
        for row in (0..rows.len()).filter(|_| !plane.has_alpha()) {
            for pixel in target.row_mut(row).as_chunks_mut::<4>().0 {
                let [red, green, blue, _] = if *pixel == [0; 4] {
                    plane.blank()
                } else {
                    *pixel
                };
                *pixel = [
                    red,
                    if flips_green { 255 - green } else { green },
                    blue,
                    255,
                ];
            }
        }
    };
    Page {
        is_exact: plane == Plane::Runtime,
        ..Page::new(id, size, plane.content(), Pixels::Rows(Arc::new(draw_rows)))
    }
}

fn copy_rows(
    width: usize,
    rows: Range<usize>,
    target: &mut dyn Rows,
    draw: impl Fn(Range<usize>, &mut [Pixel]),
) {
    let mut pixels = vec![0; width * rows.len()];
    draw(rows, &mut pixels);
    for (y, row) in pixels.chunks_exact(width).enumerate() {
        target.row_mut(y).copy_from_slice(bytemuck::cast_slice(row));
    }
}

/// One layer of the tiles on an atlas's page.
pub fn atlas_page(
    page: &pack::Page,
    tiles: &[&Tile],
    layer: usize,
    style: PageStyle,
    turn: Turn,
    kept: Arc<KeptStrips>,
) -> Page<'static> {
    let place =
        |&placement: &pack::Placement| (placement, tiles[placement.piece].layers[layer].clone());
    let (size, placed) = (
        page.size,
        Arc::<[_]>::from_iter(page.placements.iter().map(place)),
    );
    let for_ids = placed.clone();
    let id_of = move |rows: Range<usize>| {
        let mut layout = format!("{style:?} {size:?} {rows:?}").into_bytes();
        let rows = rows_read(rows, size[1] as usize);
        for (placement, layer) in &*for_ids {
            let (y, [_, height]) = (
                placement.position[1] as usize,
                stored_size(placement, layer),
            );
            if y < rows.end + layer.extrusion && y + height + layer.extrusion > rows.start {
                layout.extend(layer.hash.to_le_bytes());
                layout.extend(bytemuck::bytes_of(&placement.position));
                layout.push(if placement.rotated { 1 + turn as u8 } else { 0 });
            }
        }
        Digest::of(layout)
    };
    let (all_turned, width) = (OnceLock::<Vec<Option<Vec<Pixel>>>>::new(), size[0] as usize);
    let whole = bled_page(
        id_of(0..size[1] as usize),
        size,
        style,
        move |rows, pixels| {
            let all_turned = all_turned.get_or_init(|| {
                let if_rotated = |(placement, layer): &(pack::Placement, Layer)| {
                    placement.rotated.then(|| turned_layer(layer, turn))
                };
                placed.iter().map(if_rotated).collect()
            });
            for ((placement, layer), turned) in placed.iter().zip(all_turned) {
                let (extrude, [x, y]) = (layer.extrusion, placement.position.map(|at| at as usize));
                let [own_width, height] = stored_size(placement, layer);
                let right = x + own_width;
                // The extrusion may reach past the page's edge.
                let top = y.saturating_sub(extrude).max(rows.start);
                for row in top..rows.end.min(y + height + extrude) {
                    let from = row.saturating_sub(y).min(height - 1);
                    let to = &mut pixels[(row - rows.start) * width..][..width];
                    match turned {
                        Some(all) => {
                            to[x..right].copy_from_slice(&all[from * own_width..][..own_width])
                        }
                        None => layer.copy_row(from, &mut to[x..right]),
                    }
                    let (first, last) = (to[x], to[right - 1]);
                    to[x.saturating_sub(extrude)..x].fill(first);
                    to[right..width.min(right + extrude)].fill(last);
                }
            }
        },
    );
    Page {
        reuse: Some(Reuse {
            kept,
            id_of: Box::new(id_of),
        }),
        ..whole.detachable()
    }
}

/// The width and height that a layer has on its page.
fn stored_size(placement: &pack::Placement, layer: &Layer) -> [usize; 2] {
    let [width, height] = layer.trim.size().map(|side| side as usize);
    if placement.rotated {
        [height, width]
    } else {
        [width, height]
    }
}

fn turned_layer(layer: &Layer, turn: Turn) -> Vec<Pixel> {
    let [width, height] = layer.trim.size().map(|side| side as usize);
    let mut pixels = vec![0; width * height];
    for (y, row) in pixels.chunks_exact_mut(width).enumerate() {
        layer.copy_row(y, row);
    }
    turned(&pixels, width, turn)
}
