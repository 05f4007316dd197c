//! A sprite's normal map, made from its shape and its shading.
//!
//! The shape is inflated like a cushion by solving Poisson's equation inside it, which unlike a distance
//! field leaves no crease along its middle. Brightness, less its local mean, adds the relief.

use glam::{Vec2, Vec3};
use image::RgbaImage;
use multiversion::multiversion;
use rayon::prelude::*;

use super::frame::Frame;
use super::plane::Plane;
use super::style::Filter;
use super::texels;

/// How round the cushion is: 1 makes a disc a ball.
const BULGE: f32 = 0.75;
/// A shape is flat further than about this share of its longest side from its edge.
const BEVEL: f32 = 0.16;
/// The height of a step from black to white, in pixels.
const RELIEF: f32 = 3.2;
/// Sweeps over the shape at each size.
const RELAXATIONS: usize = 36;
/// The rows that one core shades at a time.
const BAND_ROWS: usize = 64;

/// A number for each pixel, with a border of zeros one pixel wide.
struct Field {
    width: usize,
    height: usize,
    values: Vec<f32>,
}

impl Field {
    /// `fill` is given each row of the picture with its y.
    fn new(width: usize, height: usize, fill: impl Fn(usize, &mut [f32]) + Sync) -> Self {
        let mut values = vec![0.0; (width + 2) * (height + 2)];
        let rows = values[width + 2..].par_chunks_mut(width + 2).take(height);
        rows.enumerate()
            .with_min_len(BAND_ROWS)
            .for_each(|(y, row)| fill(y, &mut row[1..=width]));
        Self {
            width,
            height,
            values,
        }
    }

    /// With the border, which is also row 0. So the picture's pixel (x, y) is `row(y + 1)[x + 1]`.
    fn row(&self, index: usize) -> &[f32] {
        &self.values[index * (self.width + 2)..][..self.width + 2]
    }
}

/// x is to the right, y up and z towards the viewer. Clear pixels stay clear.
pub fn from_sprite(image: &RgbaImage, filter: Filter) -> RgbaImage {
    from_shapes(image, filter, u32::MAX)
}

/// Makes a normal map flat under what effects drew beside the art, such as a glow.
/// A page would otherwise fill that with blocks of the nearest edge's normals.
pub fn flatten_halo(frame: &mut Frame) {
    if let Some(map) = frame.maps.get_mut(&Plane::Normal) {
        for (normal, color) in map.pixels_mut().zip(frame.image.pixels()) {
            if normal[3] == 0 && color[3] > 0 {
                normal.0 = Plane::Normal.blank();
            }
        }
    }
}

/// As [`from_sprite`], with no wider a bevel than a shape of `largest` pixels has.
pub fn from_shapes(image: &RgbaImage, filter: Filter, largest: u32) -> RgbaImage {
    let (width, height) = (image.width() as usize, image.height() as usize);
    let pixels = |y: usize| &texels(image)[y * width..][..width];
    let alphas = texels(image).iter().map(|pixel| pixel[3]);
    let peak = alphas.clone().fold(1, u8::max);
    // An opaque tile has no edge, and must still tile.
    let is_tile = alphas.fold(peak, u8::min) == peak;
    let mut cushion = if is_tile {
        Field::new(width, height, |_, _| ())
    } else {
        let cover = Field::new(width, height, |y, row| {
            for (cover, pixel) in row.iter_mut().zip(pixels(y)) {
                *cover = f32::from(pixel[3]) / f32::from(peak);
            }
        });
        let reach = BEVEL * visible_extent(&cover).min(largest as f32);
        inflate(cover, reach)
    };
    for value in &mut cushion.values {
        *value = 2.0 * BULGE * value.sqrt();
    }

    // Rows and columns count as a field's do. NaN is unknown, and a tile comes round again in the border.
    let brightness = |index: usize| {
        let mut row = vec![f32::NAN; width + 2];
        if is_tile || (1..=height).contains(&index) {
            for (value, pixel) in row[1..]
                .iter_mut()
                .zip(pixels((index + height - 1) % height))
            {
                let [red, green, blue, alpha] = pixel.map(f32::from);
                let own = (0.3 * red + 0.59 * green + 0.11 * blue) / 255.0;
                *value = if alpha * 2.0 >= f32::from(peak) {
                    own
                } else {
                    f32::NAN
                };
            }
        }
        if is_tile {
            (row[0], row[width + 1]) = (row[width], row[1]);
        }
        row
    };
    let relief = RELIEF * if filter == Filter::Nearest { 0.6 } else { 1.0 };

    let mut map = RgbaImage::new(image.width(), image.height());
    let bands = map
        .as_chunks_mut::<4>()
        .0
        .par_chunks_mut(BAND_ROWS * width.max(1));
    bands.enumerate().for_each(|(band, rows)| {
        let top = band * BAND_ROWS;
        let mut shades = [Vec::new(), brightness(top), brightness(top + 1)];
        let mut slopes = vec![Vec2::ZERO; width];
        for (y, row) in (top..).zip(rows.chunks_mut(width)) {
            shades[0] = brightness(y + 2);
            shades.rotate_left(1);
            let heights = [0, 1, 2].map(|down| cushion.row(y + down));
            find_slopes(
                heights,
                shades.each_ref().map(Vec::as_slice),
                relief,
                &mut slopes,
            );
            for ((to, pixel), slope) in row.iter_mut().zip(pixels(y)).zip(&slopes) {
                if pixel[3] > 0 {
                    let normal = Vec3::new(-slope.x, slope.y, 1.0).normalize();
                    let normal = if filter == Filter::Nearest {
                        snapped(normal)
                    } else {
                        normal
                    };
                    let [red, green, blue] =
                        (normal * 127.5 + 128.0).to_array().map(|value| value as u8);
                    *to = [red, green, blue, 255];
                }
            }
        }
    });
    map
}

/// For one row, given with the rows above and below it: the cushion's slope, plus the relief's.
#[multiversion(targets("x86_64+avx2"))]
fn find_slopes(heights: [&[f32]; 3], shades: [&[f32]; 3], relief: f32, slopes: &mut [Vec2]) {
    let count = slopes.len();
    let [heights, shades] = [heights, shades].map(|rows| rows.map(|row| &row[..count + 2]));
    for (x, slope) in slopes.iter_mut().enumerate() {
        let own = shades[1][x + 1];
        let known = |shade: f32| if shade.is_nan() { own } else { shade };
        let detail = sobel(|right, down| known(shades[down][x + right])) * relief;
        let detail = if own.is_nan() { Vec2::ZERO } else { detail };
        // A hard line between two colours is an edge of paint more often than a cliff.
        *slope = sobel(|right, down| heights[down][x + right]) + detail / (1.0 + detail.length());
    }
}

/// The slope in the middle of 3 x 3 values.
#[inline(always)]
fn sobel(at: impl Fn(usize, usize) -> f32) -> Vec2 {
    let across = |side| at(side, 0) + 2.0 * at(side, 1) + at(side, 2);
    let down = |side| at(0, side) + 2.0 * at(1, side) + at(2, side);
    Vec2::new(across(2) - across(0), down(2) - down(0)) / 8.0
}

fn visible_extent(cover: &Field) -> f32 {
    let (mut low, mut high) = (Vec2::MAX, Vec2::MIN);
    for y in 1..=cover.height {
        let (row, is_solid) = (cover.row(y), |cover: &f32| *cover >= 0.5);
        if let Some(first) = row.iter().position(is_solid) {
            let last = row.iter().rposition(is_solid).unwrap_or(first);
            low = low.min(Vec2::new(first as f32, y as f32));
            high = high.max(Vec2::new(last as f32, y as f32));
        }
    }
    (high - low + 1.0).max_element().max(1.0)
}

/// Solves `laplacian(u) - u / reach² = -1` inside the shape, with 0 outside, from a smaller copy's answer.
fn inflate(cover: Field, reach: f32) -> Field {
    let (width, height) = (cover.width, cover.height);
    let mut field = if width.max(height) > 8 {
        let halved = Field::new(width.div_ceil(2), height.div_ceil(2), |y, row| {
            let [upper, lower] = [1, 2].map(|down| cover.row(2 * y + down)[1..].as_chunks::<2>().0);
            for ((mean, upper), lower) in row.iter_mut().zip(upper).zip(lower) {
                *mean = (upper[0] + upper[1] + lower[0] + lower[1]) / 4.0;
            }
        });
        let coarse = inflate(halved, reach / 2.0);
        Field::new(width, height, |y, row| {
            let (near, far) = (coarse.row(y / 2 + 1), coarse.row(y / 2 + 2 * (y % 2)));
            for (x, value) in row.iter_mut().enumerate() {
                let (own, other) = (x / 2 + 1, x / 2 + 2 * (x % 2));
                *value = (9.0 * near[own] + 3.0 * (near[other] + far[own]) + far[other]) / 4.0;
            }
        })
    } else {
        Field::new(width, height, |_, _| ())
    };
    // Partial cover pulls a pixel towards 0, which puts the edge between pixels.
    let (mut weights, damping) = (cover, reach.max(1.0).powi(-2));
    for weight in &mut weights.values {
        *weight /= 4.0 + damping * *weight;
    }
    relax(&mut field, &weights);
    field
}

/// Each sweep goes down the rows, and makes a whole row from its neighbours at once.
/// A sweep follows one row behind the sweep before it, so that a large picture passes through the cache only once.
#[multiversion(targets("x86_64+avx2"))]
fn relax(field: &mut Field, weights: &Field) {
    let (width, height) = (field.width, field.height);
    let mut relaxed = vec![0.0; width];
    for front in 1..height + RELAXATIONS {
        for index in (front.saturating_sub(RELAXATIONS) + 1..=front.min(height)).rev() {
            let (above, row, below) =
                (field.row(index - 1), field.row(index), field.row(index + 1));
            let around = above[1..]
                .iter()
                .zip(&below[1..])
                .zip(row.iter().zip(&row[2..]));
            for ((to, weight), ((above, below), (left, right))) in
                relaxed.iter_mut().zip(&weights.row(index)[1..]).zip(around)
            {
                *to = ((above + below) + (left + right) + 1.0) * weight;
            }
            field.values[index * (width + 2) + 1..][..width].copy_from_slice(&relaxed);
        }
    }
}

/// The nearest of the directions that a pixel artist would paint: flat, or eight ways at three tilts.
fn snapped(normal: Vec3) -> Vec3 {
    const TILT_STEP: f32 = std::f32::consts::PI / 9.0;
    const TURN_STEP: f32 = std::f32::consts::FRAC_PI_4;
    let tilt = (normal.z.acos() / TILT_STEP).round().min(3.0) * TILT_STEP;
    let turn = (normal.truncate().to_angle() / TURN_STEP).round() * TURN_STEP;
    (Vec2::from_angle(turn) * tilt.sin()).extend(tilt.cos())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_disc_bulges_evenly_towards_its_rim() {
        let offset = |x: u32, y: u32| Vec2::new(x as f32 - 31.5, 31.5 - y as f32);
        let disc = RgbaImage::from_fn(64, 64, |x, y| {
            [90, 90, 90, ((30.0 - offset(x, y).length()) * 255.0) as u8].into()
        });
        for (x, y, pixel) in from_sprite(&disc, Filter::Smooth).enumerate_pixels() {
            let normal = Vec3::from_array([0, 1, 2].map(|at| f32::from(pixel[at]) / 127.5 - 1.0));
            match offset(x, y).length() {
                ..2.0 => assert!(normal.z > 0.99, "{normal}"),
                24.0..28.0 => assert!(
                    normal.z < 0.92 && normal.truncate().angle_to(offset(x, y)).abs() < 0.12,
                    "{normal}"
                ),
                _ => {}
            }
        }
    }
}
