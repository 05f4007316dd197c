//! One frame as it is stored on a page. A tile holds no pixels: it is trimmed and extruded as the page is drawn.

use std::sync::Arc;

use xxhash_rust::xxh3::Xxh3Default;

use super::canvas::{Pixel, copy_visible};
use crate::pack::{Rect, bounds, visible_bounds};
use crate::pixels::{Frame, Frames, Plane};
use crate::settings::AtlasSettings;

/// About how many pixels are hashed at once, which is few enough to stay in the first cache.
const HASHED_PIXELS: usize = 4096;

pub struct Tile {
    /// The part of the frame that is stored.
    pub trim: Rect,
    /// The colour and then each of the atlas's maps.
    pub layers: Vec<Layer>,
}

#[derive(Clone)]
pub struct Layer {
    frames: Arc<Frames>,
    index: usize,
    plane: Plane,
    pub trim: Rect,
    pub extrusion: usize,
    /// Equal for layers that put the same pixels on a page.
    pub hash: u128,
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
    /// The part `trim` of frame `index`.
    pub fn cut(frames: &Arc<Frames>, index: usize, trim: Rect, settings: &AtlasSettings) -> Self {
        let layer = |&plane: &Plane| {
            let mut layer = Layer {
                frames: frames.clone(),
                index,
                plane,
                trim,
                extrusion: settings.extrude as usize,
                hash: 0,
            };
            layer.hash = layer.hash_pixels();
            layer
        };
        let planes = [Plane::Color].iter().chain(&settings.maps);
        Self {
            trim,
            layers: planes.map(layer).collect(),
        }
    }

    /// Equal for tiles whose every layer is equal.
    pub fn hashes(&self) -> Vec<u128> {
        self.layers.iter().map(|layer| layer.hash).collect()
    }
}

impl Layer {
    /// Copies row `y` of the trimmed part. If the frame lacks this plane, `to` is left as it is.
    pub fn copy_row(&self, y: usize, to: &mut [Pixel]) {
        if let Some(image) = self.frames.frames[self.index].plane(self.plane) {
            let start = (self.trim.y as usize + y) * image.width() as usize + self.trim.x as usize;
            copy_visible(
                &image.as_raw()[4 * start..][..4 * self.trim.width as usize],
                to,
            );
        }
    }

    fn hash_pixels(&self) -> u128 {
        let [width, height] = self.trim.size().map(|side| side as usize);
        let mut hasher = Xxh3Default::new();
        hasher.update(bytemuck::bytes_of(&[width as u32, self.extrusion as u32]));
        let at_once = HASHED_PIXELS.div_ceil(width).min(height);
        let mut pixels = vec![0; at_once * width];
        for top in (0..height).step_by(at_once) {
            let rows = &mut pixels[..at_once.min(height - top) * width];
            for (y, row) in (top..).zip(rows.chunks_exact_mut(width)) {
                self.copy_row(y, row);
            }
            hasher.update(bytemuck::cast_slice(rows));
        }
        hasher.digest128()
    }
}
