//! A sprite's normal map, made from its shape and its shading.
//!
//! The shape is inflated like a cushion by solving Poisson's equation inside it, which unlike a distance
//! field leaves no crease along its middle. Brightness, less its local mean, adds the relief.

use glam::{Vec2, Vec3};
use image::RgbaImage;

use super::frame::Frame;
use super::plane::Plane;
use super::style::Filter;

/// How round the cushion is: 1 makes a disc a ball.
const BULGE: f32 = 0.75;
/// A shape is flat further than about this share of its longest side from its edge.
const BEVEL: f32 = 0.16;
/// The height of a step from black to white, in pixels.
const RELIEF: f32 = 3.2;
/// Passes of Gauss-Seidel at each size.
const RELAXATIONS: usize = 24;

struct Field {
    width: usize,
    values: Vec<f32>,
}

impl Field {
    fn height(&self) -> usize {
        self.values.len() / self.width
    }

    fn get(&self, x: isize, y: isize) -> Option<f32> {
        let (x, y) = (usize::try_from(x).ok()?, usize::try_from(y).ok()?);
        self.values
            .get(y * self.width + x)
            .copied()
            .filter(|_| x < self.width)
    }

    fn from_fn(width: usize, height: usize, value: impl Fn(isize, isize) -> f32) -> Self {
        let values =
            (0..width * height).map(|at| value((at % width) as isize, (at / width) as isize));
        Self {
            width,
            values: values.collect(),
        }
    }

    /// Sobel's operator. `missing` stands in for values outside.
    fn slope(&self, x: isize, y: isize, missing: f32) -> Vec2 {
        let at = |dx, dy| {
            self.get(x + dx, y + dy)
                .filter(|value| !value.is_nan())
                .unwrap_or(missing)
        };
        let across = |side| at(side, -1) + 2.0 * at(side, 0) + at(side, 1);
        let down = |side| at(-1, side) + 2.0 * at(0, side) + at(1, side);
        Vec2::new(across(1) - across(-1), down(1) - down(-1)) / 8.0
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
    let peak = image
        .pixels()
        .map(|pixel| pixel[3])
        .max()
        .unwrap_or(0)
        .max(1);
    let pixel = |x: isize, y: isize| image[(x as u32, y as u32)].0;
    let cover = Field::from_fn(width, height, |x, y| {
        f32::from(pixel(x, y)[3]) / f32::from(peak)
    });
    // An opaque tile has no edge, and must still tile.
    let is_tile = cover.values.iter().all(|&cover| cover == 1.0);
    let mut cushion = match is_tile {
        true => Field::from_fn(width, height, |_, _| 0.0),
        false => inflate(&cover, BEVEL * visible_extent(&cover).min(largest as f32)),
    };
    cushion
        .values
        .iter_mut()
        .for_each(|value| *value = 2.0 * BULGE * value.sqrt());

    // One pixel wider on every side, where a tile comes round again.
    let brightness = Field::from_fn(width + 2, height + 2, |x, y| {
        let (column, row) = (
            (x - 1).rem_euclid(width as isize),
            (y - 1).rem_euclid(height as isize),
        );
        let [red, green, blue, alpha] = pixel(column, row).map(f32::from);
        let is_known =
            alpha * 2.0 >= f32::from(peak) && (is_tile || (column, row) == (x - 1, y - 1));
        if is_known {
            (0.3 * red + 0.59 * green + 0.11 * blue) / 255.0
        } else {
            f32::NAN
        }
    });
    let relief = RELIEF * if filter == Filter::Nearest { 0.6 } else { 1.0 };

    RgbaImage::from_fn(image.width(), image.height(), |x, y| {
        let (x, y) = (x as isize, y as isize);
        if pixel(x, y)[3] == 0 {
            return [0; 4].into();
        }
        let own = brightness.get(x + 1, y + 1).filter(|own| !own.is_nan());
        let detail = own.map_or(Vec2::ZERO, |own| {
            brightness.slope(x + 1, y + 1, own) * relief
        });
        // A hard line between two colours is an edge of paint more often than a cliff.
        let slope = cushion.slope(x, y, 0.0) + detail / (1.0 + detail.length());
        let normal = Vec3::new(-slope.x, slope.y, 1.0).normalize();
        let normal = if filter == Filter::Nearest {
            snapped(normal)
        } else {
            normal
        };
        let [red, green, blue] = (normal * 127.5 + 128.0).to_array().map(|value| value as u8);
        [red, green, blue, 255].into()
    })
}

fn visible_extent(cover: &Field) -> f32 {
    let solid = (0..cover.values.len()).filter(|&at| cover.values[at] >= 0.5);
    let places = solid.map(|at| Vec2::new((at % cover.width) as f32, (at / cover.width) as f32));
    let (low, high) = places.fold((Vec2::MAX, Vec2::MIN), |(low, high), at| {
        (low.min(at), high.max(at))
    });
    (high - low + 1.0).max_element().max(1.0)
}

/// Solves `laplacian(u) - u / reach² = -1` inside the shape, with 0 outside, from a smaller copy's answer.
fn inflate(cover: &Field, reach: f32) -> Field {
    let (width, height) = (cover.width, cover.height());
    let mut field = if width.max(height) > 8 {
        let mean = |x: isize, y: isize| {
            let corners = [(0, 0), (1, 0), (0, 1), (1, 1)]
                .map(|(dx, dy)| cover.get(2 * x + dx, 2 * y + dy).unwrap_or(0.0));
            corners.iter().sum::<f32>() / 4.0
        };
        let coarse = inflate(
            &Field::from_fn(width.div_ceil(2), height.div_ceil(2), mean),
            reach / 2.0,
        );
        Field::from_fn(width, height, |x, y| {
            let near = |dx: isize, dy: isize| {
                coarse
                    .get((x + dx).div_euclid(2), (y + dy).div_euclid(2))
                    .unwrap_or(0.0)
            };
            let (dx, dy) = (2 * (x % 2) - 1, 2 * (y % 2) - 1);
            (9.0 * near(0, 0) + 3.0 * (near(dx, 0) + near(0, dy)) + near(dx, dy)) / 4.0
        })
    } else {
        Field::from_fn(width, height, |_, _| 0.0)
    };
    let damping = reach.max(1.0).powi(-2);
    for _ in 0..RELAXATIONS {
        for (at, &inside) in cover.values.iter().enumerate() {
            let (x, y) = ((at % width) as isize, (at / width) as isize);
            field.values[at] = if inside > 0.0 {
                let around: f32 = [(-1, 0), (1, 0), (0, -1), (0, 1)]
                    .iter()
                    .filter_map(|(dx, dy)| field.get(x + dx, y + dy))
                    .sum();
                // Partial cover pulls a pixel towards 0, which puts the edge between pixels.
                (around + 1.0) / (4.0 / inside + damping)
            } else {
                0.0
            };
        }
    }
    field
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
