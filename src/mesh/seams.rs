//! The edges along which an isometric tile may adjoin another.
//!
//! Two antialiased edges that each cover half a pixel leave a quarter of it uncovered. So these edges are made hard,
//! and the rest of a model's outline stays smooth.

use std::f32::consts::PI;

use glam::{Mat4, UVec2, Vec2, Vec3, Vec3Swizzles};

use crate::pixels::RgbaImage;
use crate::scene::{Part, triangles};

/// The side of a square tile is a multiple of this, in world units.
const GRID: f32 = 0.5;
/// How far from a side of its tile a vertex may lie, in units.
const SLACK: f32 = 2e-3;
/// The least ratio of a hexagon's width across corners to its width across sides. It is under the exact 1.155 to allow a bevel.
const HEXAGON_CORNER: f32 = 1.1;

/// The pixels of a frame that such edges pass through.
pub struct Seams(Vec<UVec2>);

impl Seams {
    pub fn new(parts: &[Part], to_clip: Mat4, size: [u32; 2]) -> Self {
        let (sides, size) = (Sides::of(parts), UVec2::from(size));
        let on_screen = |point: Vec3| {
            (to_clip.project_point3(point).xy() * Vec2::new(0.5, -0.5) + 0.5) * size.as_vec2()
        };
        let mut is_crossed = vec![false; size.element_product() as usize];
        for part in parts {
            for corners in triangles(&part.indices) {
                let [a, b, c] = corners.map(|corner| Vec3::from(part.vertices[corner].position));
                for (from, to) in [(a, b), (b, c), (c, a)] {
                    if sides.hold(from.xz(), to.xz()) {
                        let crossed = pixels_along(on_screen(from), on_screen(to));
                        for at in crossed.filter(|at| at.cmplt(size).all()) {
                            is_crossed[(at.y * size.x + at.x) as usize] = true;
                        }
                    }
                }
            }
        }
        let crossed = (0..).zip(is_crossed).filter(|(_, is_crossed)| *is_crossed);
        Self(Vec::from_iter(
            crossed.map(|(at, _)| UVec2::new(at % size.x, at / size.x)),
        ))
    }

    /// Makes the alpha along the seams hard. An opaque tile fills every pixel that it touches. A translucent one must not
    /// overlap its neighbour, so it fills only pixels that it covers more than half of. `growth` is the pixels that effects
    /// have added on each side of the canvas.
    pub fn close(&self, image: &mut RgbaImage, growth: u32) {
        let alpha_at = |x: u32, y: u32| image.get_pixel_checked(x, y).map_or(0, |pixel| pixel[3]);
        let closed = self.0.iter().map(|at| {
            let UVec2 { x, y } = at + growth;
            let around = |middle: u32| middle.saturating_sub(2)..=middle + 2;
            let near = around(y).flat_map(|y| around(x).map(move |x| alpha_at(x, y)));
            let (own, inside) = (alpha_at(x, y), near.max().unwrap_or(0));
            let is_taken = if inside == 255 {
                own > 0
            } else {
                own > inside / 2
            };
            ((x, y), is_taken.then_some(inside))
        });
        for (at, alpha) in Vec::from_iter(closed) {
            match alpha {
                Some(alpha) => image[at][3] = alpha,
                None => image[at].0 = [0; 4],
            }
        }
    }
}

fn pixels_along(from: Vec2, to: Vec2) -> impl Iterator<Item = UVec2> {
    let steps = (from.distance(to) * 6.0).ceil().clamp(1.0, 1e5) as u32;
    let points = (0..=steps).map(move |step| from.lerp(to, step as f32 / steps as f32));
    points
        .filter(|point| point.min_element() >= 0.0)
        .map(|point| point.as_uvec2())
}

/// The vertical planes that bound a tile, beside those of the `GRID`. Each is a normal in xz and a distance from the origin.
struct Sides(Vec<(Vec2, f32)>);

impl Sides {
    fn of(parts: &[Part]) -> Self {
        // The model's extent in twelve directions, 30 degrees apart.
        let reaches: [(Vec2, f32); 12] = std::array::from_fn(|step| {
            let normal = Vec2::from_angle(step as f32 * PI / 6.0);
            let vertices = parts.iter().flat_map(|part| &part.vertices);
            let along = vertices.map(|vertex| Vec3::from(vertex.position).xz().dot(normal));
            (normal, along.fold(f32::MIN, f32::max))
        });
        let width = |step: usize| reaches[step].1 + reaches[step + 6].1;
        let mut sides = Vec::new();
        for step in [0, 3] {
            let fits_grid = width(step) > SLACK && is_on_grid(width(step));
            let pair = [reaches[step], reaches[step + 6]];
            sides.extend(
                pair.iter()
                    .filter(|(_, reach)| fits_grid || reach.abs() < SLACK),
            );
        }
        for first in [0, 1] {
            let is_hexagon = [0, 2, 4].into_iter().all(|step| {
                (width(step + first) / width(first) - 1.0).abs() < 0.01
                    && width(step + 1 - first) > HEXAGON_CORNER * width(first)
            });
            sides.extend(reaches[first..].iter().step_by(2).filter(|_| is_hexagon));
        }
        Self(sides)
    }

    /// Whether an edge lies in a side of the tile. A grid plane through the origin counts only if the model ends there.
    fn hold(&self, from: Vec2, to: Vec2) -> bool {
        let follows_grid = |axis: usize| {
            (from[axis] - to[axis]).abs() < SLACK
                && from[axis].abs() > SLACK
                && is_on_grid(from[axis])
        };
        let lies_in = |&(normal, reach): &(Vec2, f32)| {
            [from, to]
                .iter()
                .all(|end| (end.dot(normal) - reach).abs() < SLACK)
        };
        follows_grid(0) || follows_grid(1) || self.0.iter().any(lies_in)
    }
}

fn is_on_grid(length: f32) -> bool {
    (length - (length / GRID).round() * GRID).abs() < SLACK
}
