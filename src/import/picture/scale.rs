//! Resizing: nearest for pixel art, and a cubic filter in linear light for the rest.

use std::collections::HashSet;

use glam::Vec3;
use image::imageops::{self, FilterType};
use image::{Rgba, Rgba32FImage};
use rayon::prelude::*;

use crate::diagnostic::{Result, bail};
use crate::limits::{self, EFFECT_PIXELS};
use crate::pixels::{Borders, Frame, RgbaImage, has_hard_alpha, linear_to_srgb, srgb_to_linear};

/// An opaque picture with more colours than this is not pixel art.
const PALETTE_SIZE: usize = 256;

/// The frames are of one size, and all are scaled the same way so that an animation does not flicker.
pub fn scale(frames: &mut [Frame], scale: f32) -> Result<()> {
    let scaled = |length: u32| (f64::from(length) * f64::from(scale)).round() as u32;
    let source: [u32; 2] = frames[0].image.dimensions().into();
    let size = source.map(|side| scaled(side).max(1));
    limits::check_frames(size[0], size[1], frames.len())?;

    let crisp = is_pixel_art(frames, size);
    let area = |[width, height]: [u32; 2]| u64::from(width) * u64::from(height);
    if !crisp && area(source).max(area(size)) > EFFECT_PIXELS {
        bail!("a smooth `scale` is limited to {EFFECT_PIXELS} pixels a frame, before and after");
    }
    frames.par_iter_mut().for_each(|frame| {
        let resize = |image: &RgbaImage, smooth: fn(&RgbaImage, [u32; 2]) -> RgbaImage| {
            if crisp {
                nearest(image, size)
            } else {
                smooth(image, size)
            }
        };
        frame.image = resize(&frame.image, filter_color);
        for map in frame.maps.values_mut() {
            *map = resize(map, filter_normals);
        }
        frame.nine_slice = frame.nine_slice.map(|borders| Borders {
            left: scaled(borders.left),
            top: scaled(borders.top),
            right: scaled(borders.right).min(size[0].saturating_sub(scaled(borders.left))),
            bottom: scaled(borders.bottom).min(size[1].saturating_sub(scaled(borders.top))),
        });
    });
    Ok(())
}

/// A cut-out with hard edges is pixel art. So is an opaque picture of few colours, as long as
/// taking the nearest pixel loses nothing of it.
fn is_pixel_art(frames: &[Frame], size: [u32; 2]) -> bool {
    let mut images = frames.iter().map(|frame| &frame.image);
    if !images.clone().all(has_hard_alpha) {
        return false;
    }
    let mut pixels = images.clone().flat_map(RgbaImage::pixels);
    if pixels.clone().any(|pixel| pixel[3] == 0) {
        return true;
    }
    let mut colors = HashSet::new();
    let lossless = |image: &RgbaImage| {
        size[0] >= image.width()
            || nearest(&nearest(image, size), image.dimensions().into()) == *image
    };
    pixels.all(|pixel| !colors.insert(pixel.0) || colors.len() <= PALETTE_SIZE)
        && images.all(lossless)
}

fn nearest(image: &RgbaImage, [width, height]: [u32; 2]) -> RgbaImage {
    let source = |at: u32, from: u32, to: u32| (2 * at + 1) * from / (2 * to);
    RgbaImage::from_fn(width, height, |x, y| {
        *image.get_pixel(
            source(x, image.width(), width),
            source(y, image.height(), height),
        )
    })
}

fn filter_color(image: &RgbaImage, size: [u32; 2]) -> RgbaImage {
    filter(image, size, srgb_to_linear, |light| {
        light.map(linear_to_srgb)
    })
}

/// Normals are directions, not light: they are mixed as stored and given unit length again.
fn filter_normals(image: &RgbaImage, size: [u32; 2]) -> RgbaImage {
    let unit = |stored: Vec3| (stored * 2.0 - 1.0).normalize_or(Vec3::Z) * 0.5 + 0.5;
    filter(image, size, |value| value, unit)
}

/// Weighs colour by alpha, so that what clear pixels hide does not show.
fn filter(
    image: &RgbaImage,
    [width, height]: [u32; 2],
    decode: fn(f32) -> f32,
    encode: fn(Vec3) -> Vec3,
) -> RgbaImage {
    let decoded: [f32; 256] = std::array::from_fn(|value| decode(value as f32 / 255.0));
    // The filter clamps to 1, which would bend the ratio of colour to alpha where it overshoots.
    const HEADROOM: f32 = 2.0;
    let weighted = Rgba32FImage::from_fn(image.width(), image.height(), |x, y| {
        let Rgba([red, green, blue, alpha]) = *image.get_pixel(x, y);
        let alpha = f32::from(alpha) / 255.0 / HEADROOM;
        let [red, green, blue] =
            [red, green, blue].map(|value| decoded[usize::from(value)] * alpha);
        Rgba([red, green, blue, alpha])
    });
    let resized = imageops::resize(&weighted, width, height, FilterType::CatmullRom);
    RgbaImage::from_fn(width, height, |x, y| {
        let Rgba([red, green, blue, alpha]) = *resized.get_pixel(x, y);
        if alpha * HEADROOM < 0.5 / 255.0 {
            return Rgba([0; 4]);
        }
        let pixel = encode(Vec3::new(red, green, blue) / alpha).extend(alpha * HEADROOM);
        Rgba(pixel.to_array().map(|value| (value * 255.0).round() as u8))
    })
}
