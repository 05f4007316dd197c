//! The light that comes from every direction, as an equirectangular picture.

use std::f32::consts::{PI, TAU};

use glam::Vec3;

/// In linear light, twice as wide as it is high. Its middle is towards -z, and its top towards +y.
#[derive(Clone)]
pub struct Panorama {
    pub width: usize,
    pub texels: Vec<Vec3>,
}

impl Panorama {
    /// Averages a picture of `size` down to `width`.
    pub fn new(size: [usize; 2], width: usize, pixel: impl Fn(usize, usize) -> Vec3) -> Self {
        let span = |at: usize, count: usize, length: usize| {
            at * length / count..((at + 1) * length / count).max(at * length / count + 1)
        };
        let mean = |index: usize| {
            let (columns, rows) = (
                span(index % width, width, size[0]),
                span(index / width, width / 2, size[1]),
            );
            let count = columns.len() * rows.len();
            rows.flat_map(|y| columns.clone().map(move |x| (x, y)))
                .map(|(x, y)| pixel(x, y))
                .sum::<Vec3>()
                / count as f32
        };
        Self {
            width,
            texels: (0..width * width / 2).map(mean).collect(),
        }
    }

    pub fn shrunk(&self, width: usize) -> Self {
        Self::new([self.width, self.width / 2], width, |x, y| {
            self.texels[y * self.width + x]
        })
    }

    pub fn direction(&self, index: usize) -> Vec3 {
        let (around, down) = (
            (index % self.width) as f32 + 0.5,
            (index / self.width) as f32 + 0.5,
        );
        let ((right, back), (out, up)) = (
            (around / self.width as f32 * TAU).sin_cos(),
            (down / self.width as f32 * TAU).sin_cos(),
        );
        Vec3::new(-right * out, up, back * out)
    }

    pub fn towards(&self, direction: Vec3) -> Vec3 {
        let x = ((direction.x.atan2(-direction.z) / TAU + 0.5) * self.width as f32) as usize;
        let y = (direction.y.clamp(-1.0, 1.0).acos() / PI * (self.width / 2) as f32) as usize;
        self.texels[y.min(self.width / 2 - 1) * self.width + x.min(self.width - 1)]
    }
}
