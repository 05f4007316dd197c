//! Fills in what surface effects know of the model, the camera and the light.

use glam::{Vec3, Vec4};

use crate::pixels::Color;
use crate::render::device::bindings::Uniforms;
use crate::render::device::gpu::Gpu;
use crate::scene::{Part, Vertex};
use crate::settings::Light;
use crate::shader::interface::SceneInfo;

/// A `SceneInfo` centred on the model's bounding box at rest.
pub fn around(parts: &[&Part], pixel_width: f32) -> SceneInfo {
    let (low, high) = bounds(parts, |vertex| vertex.rest.into());
    let extent = high - low;
    let longest = extent.max_element().max(f32::MIN_POSITIVE);
    SceneInfo {
        center: low.midpoint(high).extend(1.0),
        extent: extent.extend(longest),
        pixel_width,
        ..SceneInfo::default()
    }
}

pub fn lit(scene: SceneInfo, light: &Light, time: f32) -> SceneInfo {
    let radiance = |color: Color, strength: f32| Vec4::from(color.linear()) * strength;
    SceneInfo {
        sun_direction: Vec3::from(light.direction.at(time))
            .normalize_or(Vec3::Z)
            .extend(0.0),
        sun: radiance(light.color.at(time), light.intensity.at(time)),
        ambient: radiance(light.ambient_color.at(time), light.ambient.at(time)),
        time,
        ..scene
    }
}

pub fn upload(gpu: &Gpu, scenes: &[SceneInfo]) -> Uniforms {
    Uniforms::new(
        gpu,
        "scene",
        size_of::<SceneInfo>(),
        scenes.len(),
        |index, bytes| bytes.copy_from_slice(bytemuck::bytes_of(&scenes[index])),
    )
}

/// The bounding box of `point` over all vertices, or a point at the origin if there are none.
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
