//! How much of the sky each point of a model sees, by shadow mapping.
//!
//! The model is drawn into one depth map for each of many rays around "up". Each map is sheared so that its ray is
//! vertical. A point sees the sky along a ray if it is the nearest thing in that ray's map.

use glam::{Mat3, Mat4, Vec3};

use super::batch::{BatchTexture, RenderTargets};
use super::bindings::Bindings;
use super::gpu::Gpu;
use super::meshes::{Mesh, VERTEX_LAYOUT};
use super::pipelines::{DEPTH_FORMAT, PipelineDescription};
use super::scene_info;
use super::surface::SurfaceShader;
use crate::diagnostic::Result;
use crate::limits::SKIES;
use crate::scene::{AlphaMode, Part};
use crate::shader::interface::{SKY_COLUMNS, SKY_RAYS, SKY_SIDE, SKY_SPREAD, SceneInfo};

#[derive(Default)]
pub struct SkyMaps {
    pub texture: Option<BatchTexture>,
    /// For [`SceneInfo::to_skies`].
    pub to_skies: [Mat4; SKIES],
}

impl SkyMaps {
    /// There is one sky for each of `ups`.
    pub fn new<'a>(
        gpu: &Gpu,
        surface: &SurfaceShader,
        ups: &[Vec3],
        parts: &[&Part],
        meshes: impl Iterator<Item = &'a Mesh>,
    ) -> Result<Self> {
        if ups.is_empty() {
            return Ok(Self::default());
        }
        let to_skies =
            std::array::from_fn(|index| ups.get(index).map_or(Mat4::ZERO, |&up| to_sky(parts, up)));
        let maps = ups.len() as u32 * SKY_RAYS;
        let texture = BatchTexture::new(
            gpu,
            "sky maps",
            DEPTH_FORMAT,
            &[[SKY_COLUMNS * SKY_SIDE, maps / SKY_COLUMNS * SKY_SIDE]],
        );
        let has_cutouts = surface
            .scene
            .materials
            .iter()
            .any(|material| material.alpha != AlphaMode::Opaque);
        let pipeline = surface.pipeline(PipelineDescription {
            vertex: "place_under_sky",
            fragment: has_cutouts.then_some("block_sky"),
            constants: vec![("SKY_ROWS".into(), maps / SKY_COLUMNS)],
            buffers: &[Some(VERTEX_LAYOUT)],
            tests_depth: true,
            ..PipelineDescription::default()
        })?;
        let scene = scene_info::upload(
            gpu,
            &[SceneInfo {
                to_skies,
                ..SceneInfo::default()
            }],
        );
        let group = Bindings {
            scene: Some(&scene),
            ..Bindings::default()
        }
        .group(gpu);
        gpu.submit("sky maps", |encoder| {
            let mut pass = RenderTargets {
                depth: Some(&texture),
                ..RenderTargets::default()
            }
            .begin("sky maps", encoder);
            surface.program.start(&mut pass, &pipeline);
            pass.set_bind_group(0, &group, &[0, 0]);
            meshes.for_each(|mesh| mesh.draw(&mut pass, maps));
        });
        Ok(Self {
            texture: Some(texture),
            to_skies,
        })
    }
}

fn to_sky(parts: &[&Part], up: Vec3) -> Mat4 {
    let (across, along) = up.any_orthonormal_pair();
    let turn = Mat3::from_cols(across, along, up).transpose();
    let (low, high) = scene_info::bounds(parts, |vertex| turn * Vec3::from(vertex.position));
    let half = (high - low) / 2.0;
    // The shear moves the top and the bottom sideways, and all of that must fit the map.
    let reach = (1.02 * (half.x.max(half.y) + SKY_SPREAD * half.z)).max(f32::MIN_POSITIVE);
    Mat4::from_scale(Vec3::splat(reach.recip()))
        * Mat4::from_translation(-low.midpoint(high))
        * Mat4::from_mat3(turn)
}
