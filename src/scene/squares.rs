//! Tells pixel art from a palette. Both are often filtered by the nearest texel, but a palette gives each face one colour or one gradient.

use glam::Vec2;

use super::{MapRef, Scene, triangles};
use crate::pixels::RgbaImage;

/// The most faces of one primitive that are looked at, and the points along each.
const FACES: usize = 256;
const POINTS: usize = 12;
/// A change in a channel between neighbouring points that is this much greater than the change before it is a texel's edge.
const JUMP: i32 = 12;
/// Pixel art has such an edge on more than one face in this many.
const ONE_IN: usize = 8;

impl Scene {
    /// Sets each material's `shows_squares`.
    pub fn find_squares(&mut self) {
        let mut counts = vec![[0, 0]; self.materials.len()];
        for primitive in self.meshes.iter().flatten() {
            let material = &self.materials[primitive.material];
            let Some(map) = material.maps().next().filter(|_| material.is_nearest()) else {
                continue;
            };
            let (locate, [faces, rough]) = (map.locator(), &mut counts[primitive.material]);
            let step = (primitive.indices.len() / 3).div_ceil(FACES).max(1);
            for corners in triangles(&primitive.indices).step_by(step) {
                let places = corners.map(|corner| locate(&primitive.vertices[corner].uv));
                *faces += 1;
                *rough += usize::from(crosses_edge(map, &self.images[map.image], places));
            }
        }
        for (material, [faces, rough]) in self.materials.iter_mut().zip(counts) {
            material.shows_squares = rough * ONE_IN > faces;
        }
    }
}

/// Looks along the line from each corner of a face to the middle of the opposite side.
fn crosses_edge(map: &MapRef, picture: &RgbaImage, [a, b, c]: [Vec2; 3]) -> bool {
    [(a, b + c), (b, c + a), (c, a + b)]
        .into_iter()
        .any(|(from, sum)| {
            let colors: [_; POINTS] = std::array::from_fn(|point| {
                let place = from.lerp(sum / 2.0, (point as f32 + 0.5) / POINTS as f32);
                picture[map.texel(place, picture.dimensions().into()).into()]
                    .0
                    .map(i32::from)
            });
            let jumps = |run: &[[i32; 4]]| {
                (0..4).any(|at| (run[0][at] - 2 * run[1][at] + run[2][at]).abs() > JUMP)
            };
            colors.windows(3).any(jumps)
        })
}
