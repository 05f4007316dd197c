//! A panorama prefiltered for lighting: blurred for each of a few roughnesses, and once for diffuse light.

use glam::{Vec2, Vec3, Vec4};
use rayon::prelude::*;
use wgpu::TextureFormat;

use crate::pixels::Panorama;
use crate::render::device::batch::BatchTexture;
use crate::render::device::gpu::Gpu;
use crate::shader::interface::{ENVIRONMENT_LEVELS, ENVIRONMENT_SIDE};

/// Octahedral maps, one below the other.
pub struct Environment(Vec<Vec4>);

impl Environment {
    pub fn new(panorama: &Panorama) -> Self {
        // Each texel becomes a light: a direction, and a vector with radiance times solid angle in xyz and the solid angle in w.
        let lights = |width: usize| {
            let shrunk = panorama.shrunk(width);
            let light = |(index, &radiance): (usize, &Vec3)| {
                (
                    shrunk.direction(index),
                    radiance.extend(1.0) * shrunk.direction(index).with_y(0.0).length(),
                )
            };
            Vec::from_iter(shrunk.texels.iter().enumerate().map(light))
        };
        let (sharp, fine, coarse) = (
            panorama.shrunk(2 * ENVIRONMENT_SIDE as usize),
            lights(64),
            lights(32),
        );
        let texel = |index: u32| {
            let (level, x, y) = (
                index / ENVIRONMENT_SIDE.pow(2),
                index % ENVIRONMENT_SIDE,
                index / ENVIRONMENT_SIDE % ENVIRONMENT_SIDE,
            );
            let direction =
                octahedral_decode((Vec2::new(x as f32, y as f32) + 0.5) / ENVIRONMENT_SIDE as f32);
            if level == 0 {
                return sharp.towards(direction).extend(1.0);
            }
            // GGX with the view along the normal. At its roughest that is the cosine, which diffuse light needs too.
            let alpha_squared = (level as f32 / (ENVIRONMENT_LEVELS - 1) as f32)
                .min(1.0)
                .powi(4);
            let weighted = |&(towards, light): &(Vec3, Vec4)| {
                let cosine = towards.dot(direction).max(0.0);
                light * cosine / ((1.0 + cosine) / 2.0 * (alpha_squared - 1.0) + 1.0).powi(2)
            };
            let sum: Vec4 = if level < 3 { &fine } else { &coarse }
                .iter()
                .map(weighted)
                .sum();
            sum / sum.w
        };
        Self(
            (0..(ENVIRONMENT_LEVELS + 1) * ENVIRONMENT_SIDE.pow(2))
                .into_par_iter()
                .map(texel)
                .collect(),
        )
    }

    pub(super) fn upload(&self, gpu: &Gpu) -> BatchTexture {
        BatchTexture::upload(
            gpu,
            "environment",
            TextureFormat::Rgba32Uint,
            &[(
                [
                    ENVIRONMENT_SIDE,
                    (ENVIRONMENT_LEVELS + 1) * ENVIRONMENT_SIDE,
                ],
                bytemuck::cast_slice(&self.0),
            )],
        )
    }
}

/// The prelude's `octahedral_decode`.
fn octahedral_decode(folded: Vec2) -> Vec3 {
    let flat = folded * 2.0 - 1.0;
    let z = 1.0 - flat.abs().element_sum();
    (flat - flat.signum() * (-z).max(0.0)).extend(z).normalize()
}
