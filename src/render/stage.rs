//! What surface effects know of the model, the camera and the light.

use bytemuck::{Pod, Zeroable};
use glam::{Mat4, Vec3, Vec4};

use super::bindings::Uniforms;
use super::gpu::Gpu;
use crate::limits::SKIES;
use crate::pixels::Color;
use crate::scene::{Part, Vertex};
use crate::settings::Light;

/// The prelude's `Stage`.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Stage {
    pub to_clip: Mat4,
    pub to_view: Mat4,
    pub to_skies: [Mat4; SKIES],
    pub eye: Vec4,
    pub sun_direction: Vec4,
    pub sun: Vec4,
    pub ambient: Vec4,
    pub center: Vec4,
    pub extent: Vec4,
    pub time: f32,
    pub pixel_width: f32,
    pub padding: [f32; 2],
}

impl Stage {
    /// Centred on a model's box at rest.
    pub fn around(parts: &[&Part], pixel_width: f32) -> Self {
        let (low, high) = bounds(parts, |vertex| vertex.rest.into());
        let extent = high - low;
        let longest = extent.max_element().max(f32::MIN_POSITIVE);
        Self {
            center: low.midpoint(high).extend(1.0),
            extent: extent.extend(longest),
            pixel_width,
            ..Self::default()
        }
    }

    pub fn lit_by(self, light: &Light, time: f32) -> Self {
        let radiance = |color: Color, strength: f32| Vec4::from(color.linear()) * strength;
        Self {
            sun_direction: Vec3::from(light.direction.at(time))
                .normalize_or(Vec3::Z)
                .extend(0.0),
            sun: radiance(light.color.at(time), light.intensity.at(time)),
            ambient: radiance(light.ambient_color.at(time), light.ambient.at(time)),
            time,
            ..self
        }
    }

    pub fn upload(gpu: &Gpu, stages: &[Self]) -> Uniforms {
        Uniforms::new(gpu, size_of::<Self>(), stages.len(), |index, bytes| {
            bytes.copy_from_slice(bytemuck::bytes_of(&stages[index]));
        })
    }
}

/// The box around some point of every vertex; at the origin if there are none.
pub fn bounds(parts: &[&Part], point: impl Fn(&Vertex) -> Vec3) -> (Vec3, Vec3) {
    let points = parts.iter().flat_map(|part| &part.vertices).map(point);
    let (low, high) = points.fold((Vec3::MAX, Vec3::MIN), |(low, high), point| {
        (low.min(point), high.max(point))
    });
    if low.x <= high.x {
        (low, high)
    } else {
        (Vec3::ZERO, Vec3::ZERO)
    }
}
