//! One frame as it is stored on a page: trimmed. Its extrusion is added as the page is drawn, and so takes no memory.

use std::sync::Arc;

use super::canvas::{Canvas, copy_visible};
use crate::files::Digest;
use crate::pack::{Rect, bounds, visible_bounds};
use crate::pixels::{Frame, Plane, RgbaImage};
use crate::settings::AtlasSettings;

pub struct Tile {
    /// The part of the frame that is stored.
    pub trim: Rect,
    /// Equal for tiles whose every layer is equal.
    pub hash: Digest,
    /// The colour and then each of the atlas's maps.
    pub layers: Vec<Layer>,
}

#[derive(Clone)]
pub struct Layer {
    pub canvas: Arc<Canvas>,
    pub hash: Digest,
    pub extrusion: usize,
}

/// The part of a frame to store. An empty frame keeps one clear pixel.
pub fn stored_part(frame: &Frame, trims: bool) -> Rect {
    // Engines measure a nine-slice's borders on the stored rectangle.
    if !trims || frame.nine_slice.is_some() {
        return Rect::new([0, 0], frame.size());
    }
    let shapes = frame
        .planes()
        .filter(|(plane, _)| matches!(plane, Plane::Color | Plane::Shadow));
    // The map's green is blank beyond the reach of an outline and a glow.
    let room = frame
        .plane(Plane::Runtime)
        .and_then(|map| bounds(map, 1, Plane::Runtime.blank()[1]));
    shapes
        .filter_map(|(_, image)| visible_bounds(image))
        .chain(room)
        .reduce(Rect::union)
        .unwrap_or(Rect::new([0, 0], [1, 1]))
}

impl Tile {
    pub fn cut(frame: &Frame, trim: Rect, settings: &AtlasSettings) -> Self {
        let layer = |image| {
            let canvas = trimmed(image, trim);
            let shape = [trim.width, settings.extrude];
            Layer {
                hash: Digest::of_parts([
                    bytemuck::cast_slice(&canvas.pixels),
                    bytemuck::bytes_of(&shape),
                ]),
                canvas: Arc::new(canvas),
                extrusion: settings.extrude as usize,
            }
        };
        let maps = settings.maps.iter().map(|&map| layer(frame.plane(map)));
        let layers: Vec<_> = std::iter::once(layer(Some(&frame.image)))
            .chain(maps)
            .collect();
        Self {
            trim,
            hash: Digest::of_parts(layers.iter().map(|layer| layer.hash.as_ref())),
            layers,
        }
    }
}

fn trimmed(image: Option<&RgbaImage>, trim: Rect) -> Canvas {
    let mut canvas = Canvas::new(trim.size(), 0);
    let Some(image) = image else { return canvas };
    for y in 0..trim.height as usize {
        let start = ((trim.y as usize + y) * image.width() as usize + trim.x as usize) * 4;
        let row = &image.as_raw()[start..][..trim.width as usize * 4];
        copy_visible(row, canvas.row_mut(y));
    }
    canvas
}
