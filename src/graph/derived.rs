//! The parts of a blur and of a distance transform. Their code is in `shader/prelude`.

use super::Extent;
use crate::shader::interface::{DERIVE_BLUR, DISTANCE_STRIDE, PLANE_FIRST_PASS};

/// A pass's call of `host_derive`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Request {
    pub operation: u32,
    /// The number by which the shader names the plane that this is made of.
    pub plane: u32,
    pub arguments: [f32; 4],
}

pub struct Part {
    /// Its place among all the parts that its operation can have.
    pub position: usize,
    pub function: &'static str,
    pub extent: Extent,
}

impl Request {
    /// The parts that these arguments need, in order. Each reads the one before it, and the first reads the plane.
    pub fn parts(&self) -> Vec<Part> {
        let all = match self.operation {
            DERIVE_BLUR => {
                let side = (self.arguments[1] as u32).max(1);
                let coarse = |shrink| {
                    if side > 1 {
                        Extent { shrink, margin: 1 }
                    } else {
                        Extent::CANVAS
                    }
                };
                vec![
                    ("blur_shrink_down", coarse([1, side]), side > 2),
                    ("blur_shrink_across", coarse([side; 2]), side > 1),
                    ("blur_across", coarse([side; 2]), true),
                    ("blur_down", coarse([side; 2]), true),
                ]
            }
            _ => {
                let is_wide = self.arguments[1] > DISTANCE_STRIDE as f32;
                let parts = [
                    ("distance_shape", self.plane < PLANE_FIRST_PASS),
                    ("distance_seeds", true),
                    ("distance_near_rows", is_wide),
                    ("distance_rows", true),
                    ("distance_blocks", is_wide),
                    ("distance_columns", true),
                ];
                parts
                    .map(|(function, is_needed)| (function, Extent::CANVAS, is_needed))
                    .into()
            }
        };
        let needed = all
            .into_iter()
            .enumerate()
            .filter(|(_, (.., is_needed))| *is_needed);
        needed
            .map(|(position, (function, extent, _))| Part {
                position,
                function,
                extent,
            })
            .collect()
    }
}
