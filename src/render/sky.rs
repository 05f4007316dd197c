//! Height maps of a model from many directions around "up", which tell how much sky a point sees.

use glam::{Mat3, Mat4, Vec3};

use super::bindings::Bindings;
use super::gpu::Gpu;
use super::meshes::{Mesh, VERTEX_LAYOUT};
use super::page::{Page, Targets};
use super::pipelines::{DEPTH_FORMAT, Spec};
use super::stage::{self, Stage};
use super::surface::Surface;
use crate::diagnostic::Result;
use crate::limits::SKIES;
use crate::scene::{AlphaMode, Part};

/// These match the prelude's `SKY_` constants.
const RAYS: u32 = 32;
const COLUMNS: u32 = 8;
const SIDE: u32 = 512;
const SPREAD: f32 = 0.3;

#[derive(Default)]
pub struct Sky {
    pub page: Option<Page>,
    /// From the world to each sky's own space, in which z is up and every ray's map spans -1 to 1.
    pub frames: [Mat4; SKIES],
}

impl Sky {
    pub fn new<'a>(
        gpu: &Gpu,
        surface: &Surface,
        ups: &[Vec3],
        parts: &[&Part],
        meshes: impl Iterator<Item = &'a Mesh>,
    ) -> Result<Self> {
        if ups.is_empty() {
            return Ok(Self::default());
        }
        let frames =
            std::array::from_fn(|index| ups.get(index).map_or(Mat4::ZERO, |&up| frame(parts, up)));
        let maps = ups.len() as u32 * RAYS;
        let page = Page::new(
            gpu,
            DEPTH_FORMAT,
            &[[COLUMNS * SIDE, maps / COLUMNS * SIDE]],
        );

        let has_cutouts = surface
            .scene
            .materials
            .iter()
            .any(|material| material.alpha != AlphaMode::Opaque);
        let spec = Spec {
            vertex: "place_under_sky",
            fragment: has_cutouts.then_some("block_sky"),
            constants: vec![("SKY_ROWS".into(), maps / COLUMNS)],
            buffers: &[Some(VERTEX_LAYOUT)],
            tests_depth: true,
            ..Spec::default()
        };
        let pipeline = surface.pipeline(gpu, spec)?;
        let stage = Stage::upload(
            gpu,
            &[Stage {
                to_skies: frames,
                ..Stage::default()
            }],
        );
        let group = Bindings {
            stage: Some(&stage),
            ..Bindings::default()
        }
        .group(gpu);
        gpu.submit(|encoder| {
            let mut pass = Targets {
                depth: Some(&page),
                ..Targets::default()
            }
            .begin(encoder);
            pass.set_pipeline(&pipeline);
            pass.set_bind_group(0, &group, &[0, 0]);
            meshes.for_each(|mesh| mesh.draw(&mut pass, &surface.materials, maps));
        });
        Ok(Self {
            page: Some(page),
            frames,
        })
    }
}

fn frame(parts: &[&Part], up: Vec3) -> Mat4 {
    let (across, along) = up.any_orthonormal_pair();
    let turn = Mat3::from_cols(across, along, up).transpose();
    let (low, high) = stage::bounds(parts, |vertex| turn * Vec3::from(vertex.position));
    let half = (high - low) / 2.0;
    let reach = (1.02 * (half.x.max(half.y) + SPREAD * half.z)).max(f32::MIN_POSITIVE);
    Mat4::from_scale(Vec3::splat(reach.recip()))
        * Mat4::from_translation(-low.midpoint(high))
        * Mat4::from_mat3(turn)
}
