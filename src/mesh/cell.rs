//! A model's square in a set of maps that several models share.

use crate::settings::Resolution;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cell {
    /// The side of the whole set, in texels.
    pub page: u32,
    pub position: [u32; 2],
    pub side: u32,
}

impl Cell {
    pub fn at(self, resolution: Resolution) -> Self {
        let down = |length: u32| (length as f32 * resolution.0) as u32;
        Self {
            page: resolution.pixels(self.page),
            position: self.position.map(down),
            side: down(self.side).max(1),
        }
    }

    /// Converts a UV within the square to a UV within the whole set.
    pub fn place(self, uv: [f32; 2]) -> [f32; 2] {
        [0, 1].map(|axis| {
            (self.position[axis] as f32 + uv[axis] * self.side as f32) / self.page as f32
        })
    }
}
