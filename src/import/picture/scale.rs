//! Resizing a picture's frames: by the nearest pixel for pixel art, and with a cubic filter for the rest.

use rayon::prelude::*;

use crate::diagnostic::{Result, bail};
use crate::limits::{self, EFFECT_PIXELS};
use crate::pixels::resample::{Kernel, resize};
use crate::pixels::{Alpha, Borders, Content, Filter, Frame, Frames, RgbaImage, is_opaque};
use crate::settings::{PictureSettings, Resolution};

fn factor(settings: &PictureSettings, resolution: Resolution) -> f64 {
    f64::from(settings.scale.unwrap_or(1.0)) * f64::from(resolution.0)
}

pub fn scaled_size(size: [u32; 2], settings: &PictureSettings, resolution: Resolution) -> [u32; 2] {
    size.map(|side| ((f64::from(side) * factor(settings, resolution)).round() as u32).max(1))
}

/// All frames are scaled the same way, so that an animation does not flicker. Says how, if they were.
pub fn scale(
    frames: &mut Frames,
    settings: &PictureSettings,
    resolution: Resolution,
) -> Result<Option<Filter>> {
    if factor(settings, resolution) == 1.0 {
        return Ok(None);
    }
    let size_at = |frame: &Frame, resolution| scaled_size(frame.size(), settings, resolution);
    let (source, size) = (
        frames.frames[0].size(),
        size_at(&frames.frames[0], resolution),
    );
    limits::check_frames(size[0], size[1], frames.frames.len())?;
    // A chart or a pattern passes for pixel art, and shrinking it by the nearest pixel would lose lines.
    let loses_detail = |frame: &Frame| {
        is_opaque(&frame.image) && !survives(&frame.image, size_at(frame, Resolution::FULL))
    };
    if frames.filter == Filter::Nearest
        && settings.filter.is_none()
        && frames.frames.iter().all(loses_detail)
    {
        frames.filter = Filter::Smooth;
    }
    let area = |[width, height]: [u32; 2]| u64::from(width) * u64::from(height);
    let kernel = match frames.filter {
        Filter::Nearest => Kernel::Nearest,
        Filter::Smooth if area(source).max(area(size)) <= EFFECT_PIXELS => Kernel::Cubic,
        Filter::Smooth => {
            bail!("a smooth `scale` is limited to {EFFECT_PIXELS} pixels a frame, before and after")
        }
    };
    frames.frames.par_iter_mut().for_each(|frame| {
        let (before, size) = (frame.size(), size_at(frame, resolution));
        frame.image = resize(&frame.image, size, Content::Color, Alpha::Blend, kernel);
        for (plane, map) in &mut frame.maps {
            *map = resize(map, size, plane.content(), Alpha::Blend, kernel);
        }
        frame.nine_slice = frame.nine_slice.map(|borders| {
            let [left, right] = scaled_borders([borders.left, borders.right], before[0], size[0]);
            let [top, bottom] = scaled_borders([borders.top, borders.bottom], before[1], size[1]);
            Borders {
                left,
                top,
                right,
                bottom,
            }
        });
    });
    Ok(Some(frames.filter))
}

/// Whether taking the nearest pixel loses nothing.
fn survives(image: &RgbaImage, size: [u32; 2]) -> bool {
    let nearest = |image: &RgbaImage, size| {
        resize(image, size, Content::Color, Alpha::Blend, Kernel::Nearest)
    };
    size[0] >= image.width() || nearest(&nearest(image, size), image.dimensions().into()) == *image
}

/// A border that was there stays at least a pixel, and so does the middle, as far as there is room.
fn scaled_borders(borders: [u32; 2], before: u32, after: u32) -> [u32; 2] {
    let scaled = |length: u32| {
        ((f64::from(length) * f64::from(after) / f64::from(before)).round() as u32)
            .max(length.min(1))
    };
    let [mut first, mut second] = borders.map(scaled);
    let room = after - u32::from(borders[0] + borders[1] < before);
    while first + second > room {
        *(if first > second {
            &mut first
        } else {
            &mut second
        }) -= 1;
    }
    [first, second]
}
