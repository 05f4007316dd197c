//! One frame as it is stored on a page: trimmed, extruded and bled.

use super::canvas::{Canvas, Pixel, copy_visible};
use crate::pack::{Rect, visible_bounds};
use crate::pixels::{Frame, Plane, RgbaImage};
use crate::settings::AtlasSettings;

/// How far colour reaches into clear pixels: enough for filtering and the first mip level.
const BLEED_RINGS: u32 = 2;

pub struct Tile {
    /// The part of the frame that is stored.
    pub trim: Rect,
    /// Equal for tiles whose every layer is equal.
    pub hash: blake3::Hash,
    /// The colour and then each of the atlas's maps, with a margin all round.
    pub layers: Vec<Canvas>,
}

/// The least distance between two frames' rectangles.
pub fn gap(settings: &AtlasSettings) -> u32 {
    settings.padding.max(2 * settings.extrude)
}

/// How much of the gap a tile draws on.
pub fn margin(settings: &AtlasSettings) -> u32 {
    (gap(settings) / 2).min(settings.extrude + BLEED_RINGS)
}

/// What a page holds where there is no frame.
pub fn background(plane: Plane) -> Pixel {
    Pixel::from_le_bytes(plane.blank())
}

/// The part of a frame to store. An empty frame keeps one clear pixel.
pub fn trim(frame: &Frame, settings: &AtlasSettings) -> Rect {
    // Engines measure a nine-slice's borders on the stored rectangle.
    if !settings.trim || frame.nine_slice.is_some() {
        return Rect::new([0, 0], frame.image.dimensions().into());
    }
    visible_bounds(&frame.image).unwrap_or(Rect::new([0, 0], [1, 1]))
}

impl Tile {
    pub fn cut(frame: &Frame, trim: Rect, settings: &AtlasSettings) -> Self {
        let mut color = extruded(&frame.image, trim, settings);
        if settings.premultiply {
            color.pixels.iter_mut().for_each(premultiply);
        } else {
            color.bleed(BLEED_RINGS);
        }
        let mut layers = vec![color];
        layers.extend(
            settings
                .maps
                .iter()
                .map(|&map| map_layer(frame.plane(map), map, trim, settings)),
        );

        let mut hasher = blake3::Hasher::new();
        for layer in &layers {
            hasher.update(bytemuck::cast_slice(&layer.pixels));
        }
        hasher.update(&trim.width.to_le_bytes());
        Self {
            trim,
            hash: hasher.finalize(),
            layers,
        }
    }
}

fn blank(trim: Rect, settings: &AtlasSettings) -> Canvas {
    Canvas::new(trim.size().map(|side| side + 2 * margin(settings)), 0)
}

fn extruded(image: &RgbaImage, trim: Rect, settings: &AtlasSettings) -> Canvas {
    let mut canvas = blank(trim, settings);
    let (margin, extrude) = (margin(settings) as usize, settings.extrude as usize);
    let (width, height) = (trim.width as usize, trim.height as usize);
    for y in margin - extrude..margin + height + extrude {
        let source_y = trim.y as usize + y.saturating_sub(margin).min(height - 1);
        let start = (source_y * image.width() as usize + trim.x as usize) * 4;
        let row = canvas.row_mut(y);
        copy_visible(&image.as_raw()[start..][..width * 4], &mut row[margin..]);
        let (first, last) = (row[margin], row[margin + width - 1]);
        row[margin - extrude..margin].fill(first);
        row[margin + width..][..extrude].fill(last);
    }
    canvas
}

/// A map is opaque, since engines multiply by alpha as they upload, which would bend its values.
fn map_layer(
    image: Option<&RgbaImage>,
    map: Plane,
    trim: Rect,
    settings: &AtlasSettings,
) -> Canvas {
    let mut canvas = match image {
        Some(image) => extruded(image, trim, settings),
        None => blank(trim, settings),
    };
    canvas.bleed(BLEED_RINGS);
    for pixel in &mut canvas.pixels {
        *pixel = match *pixel {
            0 => background(map),
            value => value | 0xff00_0000,
        };
    }
    canvas
}

fn premultiply(pixel: &mut Pixel) {
    let [red, green, blue, alpha] = pixel.to_le_bytes();
    let [red, green, blue] =
        [red, green, blue].map(|value| ((u32::from(value) * u32::from(alpha) + 127) / 255) as u8);
    *pixel = Pixel::from_le_bytes([red, green, blue, alpha]);
}
