//! Rasterises a batch of views of a model, with depth peeling for anything translucent.
//!
//! Each pass keeps the nearest fragments behind the last layer and blends them under it, so the order is right at
//! every sample without sorting triangles. An occlusion query tells when a pass has drawn nothing.

use std::rc::Rc;

use wgpu::{QuerySet, RenderPipeline, TextureFormat};

use super::batch::{BatchTexture, RenderTargets, WORKING_FORMAT};
use super::bindings::Bindings;
use super::gpu::Gpu;
use super::meshes::{Mesh, VERTEX_LAYOUT};
use super::pipelines::{DEPTH_FORMAT, PipelineDescription};
use super::scene_info;
use super::sky::SkyMaps;
use super::surface::SurfaceShader;
use crate::diagnostic::Result;
use crate::scene::{AlphaMode, Material};
use crate::shader::interface::SceneInfo;

/// Behind this many layers even glass of alpha 0.1 hides all but a thousandth.
const MOST_LAYERS: usize = 64;

/// One pose through one camera.
pub struct MeshView {
    pub meshes: Rc<[Mesh]>,
    pub scene: SceneInfo,
    /// In samples.
    pub size: [u32; 2],
    pub moment: usize,
}

/// How much of the G-buffer later passes need.
#[derive(Clone, Copy, PartialEq)]
pub enum GBuffer {
    Unused,
    DepthAndNormal,
    WithMappedNormal,
}

pub struct Rasterizer<'a> {
    gpu: &'a Gpu,
    surface: &'a SurfaceShader<'a>,
    pipeline: RenderPipeline,
    gbuffer_format: Option<TextureFormat>,
    /// Whether anything may be translucent.
    pub peels: bool,
}

/// The targets of one pass, and what it reads.
struct Layer<'a> {
    color: &'a BatchTexture,
    gbuffer: Option<&'a BatchTexture>,
    depth: &'a BatchTexture,
    bindings: Bindings<'a>,
    /// Counts its samples, for every layer but the first.
    query: Option<&'a QuerySet>,
}

impl<'a> Rasterizer<'a> {
    pub fn new(gpu: &'a Gpu, surface: &'a SurfaceShader, gbuffer: GBuffer) -> Result<Self> {
        let materials = surface.scene.peak_materials();
        let any_step_writes = |member| {
            surface
                .steps
                .iter()
                .any(|step| step.effect.surface().writes(member))
        };
        let peels = materials.iter().any(Material::is_translucent)
            || surface.steps.iter().any(|step| step.effect.fades_surface());
        let culls_back =
            !any_step_writes("culled") && materials.iter().all(|material| !material.double_sided);
        // A shader that cannot discard keeps its early depth test.
        let may_discard = peels
            || any_step_writes("culled")
            || any_step_writes("gone")
            || materials.iter().any(|material| {
                material.alpha != AlphaMode::Opaque || !(material.double_sided || culls_back)
            });
        let gbuffer_format = match gbuffer {
            GBuffer::WithMappedNormal => Some(TextureFormat::Rgba32Uint),
            _ => (gbuffer != GBuffer::Unused || peels).then_some(TextureFormat::Rg32Uint),
        };
        let pipeline = surface.pipeline(PipelineDescription {
            vertex: "place_in_view",
            fragment: Some("shade_in_view"),
            constants: vec![
                ("PEELS".into(), peels.into()),
                ("MAY_DISCARD".into(), may_discard.into()),
            ],
            buffers: &[Some(VERTEX_LAYOUT)],
            targets: [WORKING_FORMAT].into_iter().chain(gbuffer_format).collect(),
            tests_depth: true,
            culls_back,
            ..PipelineDescription::default()
        })?;
        Ok(Self {
            gpu,
            surface,
            pipeline,
            gbuffer_format,
            peels,
        })
    }

    /// The colour of every sample, and the G-buffer of the nearest layer.
    pub fn draw(
        &self,
        sky: &SkyMaps,
        views: &[&MeshView],
    ) -> Result<(BatchTexture, Option<BatchTexture>)> {
        // The shader tells the first layer by a G-buffer of one texel, so a real one must be wider.
        let sizes: Vec<[u32; 2]> = views
            .iter()
            .map(|view| view.size)
            .chain(self.peels.then_some([2, 1]))
            .collect();
        let target = |label, format| BatchTexture::new(self.gpu, label, format, &sizes);
        let (color, depth) = (
            target("samples", WORKING_FORMAT),
            target("depth", DEPTH_FORMAT),
        );
        let gbuffer = self.gbuffer_format.map(|format| target("G-buffer", format));
        let in_front = self
            .peels
            .then(|| target("layers in front", WORKING_FORMAT));
        let scenes = scene_info::upload(
            self.gpu,
            &views.iter().map(|view| view.scene).collect::<Vec<_>>(),
        );
        let bindings = Bindings {
            scene: Some(&scenes),
            sky: sky.texture.as_ref(),
            source: in_front.as_ref(),
            ..self.surface.bindings()
        };
        let first = Layer {
            color: &color,
            gbuffer: gbuffer.as_ref(),
            depth: &depth,
            bindings,
            query: None,
        };
        self.draw_layer(&first, views);

        if let Some((in_front, format)) = in_front.as_ref().zip(self.gbuffer_format) {
            // Each layer reads the last one's G-buffer while it writes its own.
            let ping_pong = [
                target("peeled G-buffer", format),
                target("peeled G-buffer", format),
            ];
            let query = self.gpu.device.create_query_set(&wgpu::QuerySetDescriptor {
                label: Some("peeled samples"),
                ty: wgpu::QueryType::Occlusion,
                count: 1,
            });
            let mut last = gbuffer.as_ref();
            for next in ping_pong.iter().cycle().take(MOST_LAYERS - 1) {
                self.gpu.submit("layers in front", |encoder| {
                    color.copy_to(encoder, in_front)
                });
                self.draw_layer(
                    &Layer {
                        gbuffer: Some(next),
                        bindings: Bindings {
                            aux: last,
                            ..bindings
                        },
                        query: Some(&query),
                        ..first
                    },
                    views,
                );
                if !self.drew_anything(&query)? {
                    break;
                }
                last = Some(next);
            }
        }
        Ok((color, gbuffer))
    }

    fn draw_layer(&self, layer: &Layer, views: &[&MeshView]) {
        let group = layer.bindings.group(self.gpu);
        let colors: Vec<&BatchTexture> = [layer.color].into_iter().chain(layer.gbuffer).collect();
        let targets = RenderTargets {
            colors: &colors,
            depth: Some(layer.depth),
            keeps_first: layer.query.is_some(),
            queries: layer.query,
        };
        self.gpu.submit("mesh layer", |encoder| {
            let mut pass = targets.begin("mesh layer", encoder);
            self.surface.program.start(&mut pass, &self.pipeline);
            layer.query.inspect(|_| pass.begin_occlusion_query(0));
            for (index, (view, rect)) in views.iter().zip(&layer.color.rects).enumerate() {
                let [x, y, width, height] = rect.map(|length| length as f32);
                pass.set_viewport(x, y, width, height, 0.0, 1.0);
                pass.set_scissor_rect(rect[0], rect[1], rect[2], rect[3]);
                let scene = layer
                    .bindings
                    .scene
                    .map_or(0, |scenes| scenes.offset(index));
                pass.set_bind_group(
                    0,
                    &group,
                    &[self.surface.program.offset(view.moment), scene],
                );
                view.meshes.iter().for_each(|mesh| mesh.draw(&mut pass, 1));
            }
            layer.query.inspect(|_| pass.end_occlusion_query());
        });
    }

    fn drew_anything(&self, query: &QuerySet) -> Result<bool> {
        let count = self.gpu.buffer(
            "peeled samples",
            wgpu::BufferUsages::QUERY_RESOLVE | wgpu::BufferUsages::COPY_SRC,
            &[0; 8],
        );
        let copy = |encoder: &mut wgpu::CommandEncoder, buffers: &[wgpu::Buffer]| {
            encoder.resolve_query_set(query, 0..1, &count, 0);
            encoder.copy_buffer_to_buffer(&count, 0, &buffers[0], 0, 8);
        };
        self.gpu.read_back([8], copy, |views| *views[0] != [0; 8])
    }
}
