//! Rasterises a batch of views of a model, with depth peeling for anything translucent.
//!
//! Each pass keeps the nearest fragments behind the last layer and blends them under it, so the order is right at
//! every sample without sorting triangles. An occlusion query tells when a pass has drawn nothing.

use std::rc::Rc;

use wgpu::{QuerySet, TextureFormat};

use super::meshes::{Mesh, VERTEX_LAYOUT};
use super::surface::SurfaceShader;
use super::viewports::{self, Viewport};
use crate::diagnostic::Result;
use crate::render::device::batch::{BatchTexture, Rect, WORKING_FORMAT};
use crate::render::device::bindings::Bindings;
use crate::render::device::gpu::Gpu;
use crate::render::device::pipelines::{DEPTH_FORMAT, Pipeline, PipelineDescription};
use crate::render::device::render_targets::RenderTargets;
use crate::scene::AlphaMode;
use crate::shader::interface::SceneInfo;

/// Behind this many layers even glass of alpha 0.1 hides all but a thousandth.
const MOST_LAYERS: usize = 64;
/// Samples along each side of a pixel without antialiasing, of which `pixel_art_resolve.wgsl` picks one.
pub const PIXEL_ART_SAMPLES: u32 = 3;

/// One pose through one camera.
pub struct MeshView {
    pub meshes: Rc<[Mesh]>,
    pub scene: SceneInfo,
    /// In samples.
    pub size: [u32; 2],
    pub moment: usize,
}

impl MeshView {
    pub fn viewport<'a>(&'a self, pipeline: &'a Pipeline, rect: Rect) -> Viewport<'a> {
        Viewport {
            pipeline,
            rect,
            scene: self.scene,
            moment: self.moment,
            meshes: Some(&self.meshes),
            instances: 1,
        }
    }
}

/// How much of the G-buffer later passes need.
#[derive(Clone, Copy, PartialEq)]
pub enum GBuffer {
    Unused,
    DepthAndNormal,
    WithMappedNormal,
}

/// What a sample's colour shows. `view.wgsl` has the same numbers.
#[derive(Clone, Copy, PartialEq)]
pub enum Shading {
    Lit,
    Albedo,
    Emission,
}

#[derive(Clone, Copy)]
pub struct RasterSettings {
    pub shading: Shading,
    pub gbuffer: GBuffer,
    pub has_shadows: bool,

    /// Whether each pixel's samples are reduced to one of them.
    pub is_pixel_art: bool,
}

pub struct Rasterizer<'a> {
    gpu: &'a Gpu,
    surface: &'a SurfaceShader<'a>,
    pipeline: Pipeline,
    pixel_art_resolve: Option<Pipeline>,
    gbuffer_format: Option<TextureFormat>,
    /// Whether anything may be translucent.
    pub peels: bool,
}

/// The colour of every sample, and the G-buffer of the nearest layer.
pub struct Samples {
    pub color: BatchTexture,
    pub gbuffer: Option<BatchTexture>,
}

impl<'a> Rasterizer<'a> {
    pub fn new(gpu: &'a Gpu, surface: &'a SurfaceShader, settings: RasterSettings) -> Result<Self> {
        let (materials, peels) = (&surface.scene.materials, surface.may_be_translucent());
        // A shader that cannot discard keeps its early depth test.
        let may_discard = peels
            || surface.writes("culled")
            || surface.writes("gone")
            || surface.culls_in_shader()
            || (materials.iter()).any(|material| material.alpha != AlphaMode::Opaque);
        let gbuffer_format = match settings.gbuffer {
            GBuffer::WithMappedNormal => Some(TextureFormat::Rgba32Uint),
            wanted => (wanted != GBuffer::Unused || peels || settings.is_pixel_art)
                .then_some(TextureFormat::Rg32Uint),
        };
        let targets = Vec::from_iter([WORKING_FORMAT].into_iter().chain(gbuffer_format));
        let flags = [
            ("PEELS", peels),
            ("MAY_DISCARD", may_discard),
            ("MAY_TRANSMIT", surface.may_transmit()),
            ("HAS_SHADOWS", settings.has_shadows),
        ];
        let numbers = [
            ("SHADING", settings.shading as u32),
            ("EXTENSION_BITS", surface.materials.extension_bits),
            ("EXTENSION_MAP_BITS", surface.materials.extension_maps),
        ];
        let constants = flags
            .map(|(name, flag)| (name, flag.into()))
            .into_iter()
            .chain(numbers);
        let pipeline = surface.pipeline(PipelineDescription {
            vertex: "vs_camera",
            fragment: Some("fs_camera"),
            constants: constants
                .map(|(name, value)| (name.into(), value))
                .collect(),
            buffers: &[Some(VERTEX_LAYOUT)],
            targets: targets.clone(),
            tests_depth: true,
            culls_back: surface.culls_back(),
            ..PipelineDescription::default()
        })?;
        let pixel_art_resolve = settings.is_pixel_art.then(|| {
            surface.program.pipeline(PipelineDescription {
                vertex: "vs_fullscreen",
                fragment: Some("fs_resolve_pixel_art"),
                targets,
                ..PipelineDescription::default()
            })
        });
        Ok(Self {
            gpu,
            surface,
            pipeline,
            pixel_art_resolve: pixel_art_resolve.transpose()?,
            gbuffer_format,
            peels,
        })
    }

    pub fn draw(&self, bindings: Bindings, views: &[MeshView]) -> Result<Samples> {
        // The shader detects the first layer by a G-buffer one texel wide, so add a spare rectangle to keep a real one wider.
        let sizes = Vec::from_iter(
            views
                .iter()
                .map(|view| view.size)
                .chain(self.peels.then_some([2, 1])),
        );
        let target = |label, format| BatchTexture::new(self.gpu, label, format, &sizes);
        let (samples, depth) = (self.new_samples(&sizes), target("depth", DEPTH_FORMAT));
        let in_front = self
            .peels
            .then(|| target("layers in front", WORKING_FORMAT));
        let viewports = Vec::from_iter(
            views
                .iter()
                .zip(&depth.rects)
                .map(|(view, &rect)| view.viewport(&self.pipeline, rect)),
        );
        // `queries` counts this layer's samples.
        let draw_layer = |gbuffer: Option<&BatchTexture>,
                          previous_gbuffer: Option<&BatchTexture>,
                          queries: Option<&QuerySet>| {
            let colors = Vec::from_iter([&samples.color].into_iter().chain(gbuffer));
            let targets = RenderTargets {
                colors: &colors,
                depth: Some(&depth),
                keeps_first: previous_gbuffer.is_some(),
                queries,
            };
            viewports::draw(
                self.gpu,
                "mesh layer",
                &self.surface.program,
                &targets,
                Bindings {
                    source: in_front.as_ref(),
                    aux: previous_gbuffer,
                    ..bindings
                },
                &viewports,
            );
        };
        draw_layer(samples.gbuffer.as_ref(), None, None);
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
            let mut last = samples.gbuffer.as_ref();
            for next in ping_pong
                .iter()
                .cycle()
                .take(self.surface.max_peel_layers().unwrap_or(MOST_LAYERS) - 1)
            {
                self.gpu.submit("layers in front", |encoder| {
                    samples.color.copy_to(encoder, in_front)
                });
                draw_layer(Some(next), last, Some(&query));
                if !self.drew_anything(&query)? {
                    break;
                }
                last = Some(next);
            }
        }
        Ok(match &self.pixel_art_resolve {
            Some(pipeline) => self.resolve_pixel_art(pipeline, &samples, views),
            None => samples,
        })
    }

    fn new_samples(&self, sizes: &[[u32; 2]]) -> Samples {
        Samples {
            color: BatchTexture::new(self.gpu, "samples", WORKING_FORMAT, sizes),
            gbuffer: self
                .gbuffer_format
                .map(|format| BatchTexture::new(self.gpu, "G-buffer", format, sizes)),
        }
    }

    /// One sample for each pixel.
    fn resolve_pixel_art(&self, pipeline: &Pipeline, all: &Samples, views: &[MeshView]) -> Samples {
        let resolved = self.new_samples(&Vec::from_iter(
            views
                .iter()
                .map(|view| view.size.map(|side| side / PIXEL_ART_SAMPLES)),
        ));
        let viewport = |(index, view): (usize, &MeshView)| Viewport {
            pipeline,
            rect: resolved.color.rects[index],
            scene: SceneInfo {
                source: all.color.rects[index],
                ..view.scene
            },
            moment: 0,
            meshes: None,
            instances: 1,
        };
        let colors = Vec::from_iter([&resolved.color].into_iter().chain(&resolved.gbuffer));
        let bindings = Bindings {
            source: Some(&all.color),
            aux: all.gbuffer.as_ref(),
            ..Bindings::default()
        };
        viewports::draw(
            self.gpu,
            "hard pixels",
            &self.surface.program,
            &RenderTargets {
                colors: &colors,
                ..RenderTargets::default()
            },
            bindings,
            &Vec::from_iter(views.iter().enumerate().map(viewport)),
        );
        resolved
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
