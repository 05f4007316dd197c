//! Resizing a frame: by the nearest pixel for pixel art, and with a cubic filter for the rest.

use image::imageops;

use super::svg::Svg;
use crate::diagnostic::{Result, bail};
use crate::limits::EFFECT_PIXELS;
use crate::pixels::resample::{Kernel, resize};
use crate::pixels::{Alpha, Borders, Content, Filter, Frame, RgbaImage, crop, is_empty};

pub fn scaled_size(size: [u32; 2], factor: f64) -> [u32; 2] {
    size.map(|side| scaled_length(side, factor))
}

/// A length that was not 0 stays at least 1.
pub fn scaled_length(length: u32, factor: f64) -> u32 {
    ((f64::from(length) * factor).round() as u32).max(length.min(1))
}

/// Resizes a frame whose picture holds `content`, with its maps and its borders.
/// A frame of an SVG comes with its corner there, and is drawn afresh.
pub fn scale(
    frame: &mut Frame,
    vector: Option<(&Svg, [u32; 2])>,
    factor: f64,
    filter: Filter,
    content: Content,
) -> Result<()> {
    let (before, after) = (frame.size(), scaled_size(frame.size(), factor));
    let area = |[width, height]: [u32; 2]| u64::from(width) * u64::from(height);
    let kernel = match filter {
        Filter::Nearest => Kernel::Nearest,
        Filter::Smooth if area(before).max(area(after)) <= EFFECT_PIXELS => Kernel::Cubic,
        Filter::Smooth => {
            bail!("a smooth `scale` is limited to {EFFECT_PIXELS} pixels a frame, before and after")
        }
    };
    let scaled = |borders| scaled_borders(borders, before, after);
    let slices = frame.nine_slice.map(|borders| [borders, scaled(borders)]);
    let resized = |image: &RgbaImage, content, alpha| {
        by_slices(before, after, slices, |corner, size, new_size| {
            Ok(match size == before {
                true => resize(image, new_size, content, alpha, kernel),
                false => resize(&crop(image, corner, size), new_size, content, alpha, kernel),
            })
        })
    };
    let mut image = match (vector, content) {
        (Some((svg, [left, top])), _) => {
            by_slices(before, after, slices, |[x, y], size, new_size| {
                svg.draw([left + x, top + y], size, new_size)
            })
        }
        (None, Content::Color) => resized(&frame.image, content, Alpha::Blend),
        (None, _) => resized(&frame.image, content, Alpha::Ignored),
    }?;
    keep_visible(&frame.image, &mut image);
    frame.image = image;
    for (plane, map) in &mut frame.maps {
        *map = resized(map, plane.content(), Alpha::Blend)?;
    }
    frame.nine_slice = frame.nine_slice.map(scaled);
    frame.padding = frame.padding.map(scaled);
    Ok(())
}

/// Resizes each of a nine-slice's parts alone, so that no border leaks into the middle, which an engine stretches.
/// `draw` is given a part's corner and size, and its new size.
fn by_slices(
    before: [u32; 2],
    after: [u32; 2],
    slices: Option<[Borders; 2]>,
    draw: impl Fn([u32; 2], [u32; 2], [u32; 2]) -> Result<RgbaImage>,
) -> Result<RgbaImage> {
    let Some([old, new]) = slices else {
        return draw([0, 0], before, after);
    };
    let cuts = |borders: Borders, [width, height]: [u32; 2]| {
        [
            [0, borders.left, width - borders.right, width],
            [0, borders.top, height - borders.bottom, height],
        ]
    };
    let (old, new) = (cuts(old, before), cuts(new, after));
    let mut whole = RgbaImage::new(after[0], after[1]);
    for part in (0..9).map(|part| [part % 3, part / 3]) {
        let corner = |cuts: [[u32; 4]; 2]| [0, 1].map(|axis| cuts[axis][part[axis]]);
        let size = |cuts: [[u32; 4]; 2]| {
            [0, 1].map(|axis| cuts[axis][part[axis] + 1] - cuts[axis][part[axis]])
        };
        if !size(new).contains(&0) {
            let ([x, y], drawn) = (corner(new), draw(corner(old), size(old), size(new))?);
            imageops::replace(&mut whole, &drawn, x.into(), y.into());
        }
    }
    Ok(whole)
}

/// A frame with art never shrinks to nothing, because an empty frame at an animation's end stops it from looping.
fn keep_visible(before: &RgbaImage, after: &mut RgbaImage) {
    if !is_empty(after) {
        return;
    }
    let strongest = before.enumerate_pixels().max_by_key(|(.., pixel)| pixel[3]);
    if let Some((x, y, &pixel)) = strongest.filter(|(.., pixel)| pixel[3] > 0) {
        let x = x * after.width() / before.width();
        let y = y * after.height() / before.height();
        after.put_pixel(x, y, pixel);
    }
}

fn scaled_borders(borders: Borders, before: [u32; 2], after: [u32; 2]) -> Borders {
    let [left, right] = scaled_pair([borders.left, borders.right], before[0], after[0]);
    let [top, bottom] = scaled_pair([borders.top, borders.bottom], before[1], after[1]);
    Borders {
        left,
        top,
        right,
        bottom,
    }
}

/// A border that was there stays at least a pixel, and so does the middle, as far as there is room.
fn scaled_pair(borders: [u32; 2], before: u32, after: u32) -> [u32; 2] {
    let factor = f64::from(after) / f64::from(before);
    let [mut first, mut second] = borders.map(|length| scaled_length(length, factor));
    if borders[0] + borders[1] == before {
        return [first, after - first];
    }
    while first + second >= after {
        if first > second {
            first -= 1;
        } else {
            second -= 1;
        }
    }
    [first, second]
}
