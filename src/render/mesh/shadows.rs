//! The sun's depth map for each view, and the shadow that it casts on the ground.

use glam::{Mat4, Vec3};
use wgpu::TextureFormat;

use super::meshes::VERTEX_LAYOUT;
use super::rasterizer::MeshView;
use super::scene_info;
use super::surface::SurfaceShader;
use super::viewports::{self, Viewport};
use crate::diagnostic::Result;
use crate::mesh::basis_with_z_up;
use crate::pixels::RgbaImage;
use crate::render::device::batch::BatchTexture;
use crate::render::device::bindings::Bindings;
use crate::render::device::gpu::Gpu;
use crate::render::device::pipelines::{DEPTH_FORMAT, Pipeline, PipelineDescription};
use crate::render::device::render_targets::RenderTargets;
use crate::scene::{AlphaMode, Part};
use crate::shader::interface::SceneInfo;

const LARGEST_MAP: f32 = 2048.0;
/// Empty texels around the model.
const BORDER: f32 = 2.0;

/// Fits a shadow map to a pose, with texels about `texel` world units wide. They are snapped to one grid for every pose, so
/// that the shadow of a part that stands still does not shimmer.
pub fn fit_shadow_map(scene: &mut SceneInfo, parts: &[&Part], texel: f32) {
    let rotation = basis_with_z_up(
        scene
            .to_view
            .inverse()
            .transform_vector3(scene.sun_direction.truncate())
            .normalize(),
    );
    let (low, high) = scene_info::bounds(parts, |vertex| rotation * Vec3::from(vertex.position));
    let texel = texel
        * ((high - low).max_element() / texel / LARGEST_MAP)
            .max(1.0)
            .log2()
            .ceil()
            .exp2();
    let (start, end) = (
        (low / texel).floor() - BORDER,
        (high / texel).ceil() + BORDER,
    );
    let (size, depth) = ((end - start).truncate().as_uvec2(), end.z - start.z);
    scene.to_sun = Mat4::from_scale(Vec3::new(1.0, 1.0, -1.0 / depth))
        * Mat4::from_translation(-start.with_z(end.z))
        * Mat4::from_scale(Vec3::splat(texel.recip()))
        * Mat4::from_mat3(rotation);
    (scene.shadow_map_rect, scene.sun_texel) = ([0, 0, size.x, size.y], [texel, depth.recip()]);
}

pub struct Shadows<'a> {
    gpu: &'a Gpu,
    surface: &'a SurfaceShader<'a>,
    casting: Pipeline,
}

impl<'a> Shadows<'a> {
    pub fn new(gpu: &'a Gpu, surface: &'a SurfaceShader) -> Result<Self> {
        let has_holes = surface.writes("gone")
            || surface.writes("culled")
            || surface.culls_in_shader()
            || surface.may_be_translucent()
            || surface
                .scene
                .materials
                .iter()
                .any(|material| material.alpha != AlphaMode::Opaque);
        let casting = surface.pipeline(PipelineDescription {
            vertex: "vs_shadow_map",
            fragment: has_holes.then_some("fs_shadow_alpha_test"),
            constants: vec![("MAY_TRANSMIT".into(), surface.may_transmit().into())],
            buffers: &[Some(VERTEX_LAYOUT)],
            tests_depth: true,
            culls_back: surface.culls_back(),
            ..PipelineDescription::default()
        })?;
        Ok(Self {
            gpu,
            surface,
            casting,
        })
    }

    /// Draws each view's shadow map as `fit_shadow_map` placed it, and stores its rectangle in `shadow_map_rect`.
    pub fn depth_maps(&self, bindings: Bindings, views: &mut [MeshView]) -> BatchTexture {
        let maps = BatchTexture::new(
            self.gpu,
            "shadow maps",
            DEPTH_FORMAT,
            &Vec::from_iter(
                views
                    .iter()
                    .map(|view| [view.scene.shadow_map_rect[2], view.scene.shadow_map_rect[3]]),
            ),
        );
        views
            .iter_mut()
            .zip(&maps.rects)
            .for_each(|(view, &rect)| view.scene.shadow_map_rect = rect);
        let viewports = Vec::from_iter(
            views
                .iter()
                .map(|view| view.viewport(&self.casting, view.scene.shadow_map_rect)),
        );
        viewports::draw(
            self.gpu,
            "shadow maps",
            &self.surface.program,
            &RenderTargets {
                depth: Some(&maps),
                ..RenderTargets::default()
            },
            bindings,
            &viewports,
        );
        maps
    }

    /// For each view, a whole frame of `size` that is black, with the shadow in its alpha.
    pub fn on_ground(
        &self,
        bindings: Bindings,
        views: &[MeshView],
        size: [u32; 2],
        is_hard: bool,
    ) -> Result<Vec<RgbaImage>> {
        let frames = BatchTexture::new(
            self.gpu,
            "ground shadows",
            TextureFormat::Rgba8Unorm,
            &vec![size; views.len()],
        );
        let pipeline = self.surface.program.pipeline(PipelineDescription {
            vertex: "vs_fullscreen",
            fragment: Some("fs_ground_shadow"),
            constants: vec![("IS_PIXEL_ART".into(), is_hard.into())],
            targets: vec![TextureFormat::Rgba8Unorm],
            ..PipelineDescription::default()
        })?;
        let viewports =
            Vec::from_iter(
                views
                    .iter()
                    .zip(&frames.rects)
                    .map(|(view, &rect)| Viewport {
                        meshes: None,
                        ..view.viewport(&pipeline, rect)
                    }),
            );
        viewports::draw(
            self.gpu,
            "ground shadows",
            &self.surface.program,
            &RenderTargets {
                colors: &[&frames],
                ..RenderTargets::default()
            },
            bindings,
            &viewports,
        );
        Ok(frames
            .download(self.gpu)?
            .into_iter()
            .filter_map(|bytes| RgbaImage::from_raw(size[0], size[1], bytes))
            .collect())
    }
}
