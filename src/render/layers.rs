//! Rasterises takes of a model onto a page, peeling translucent layers from front to back.

use std::rc::Rc;

use wgpu::{QuerySet, RenderPipeline, TextureFormat};

use super::bindings::Bindings;
use super::gpu::Gpu;
use super::materials::is_translucent;
use super::meshes::{Mesh, VERTEX_LAYOUT};
use super::page::{Page, Targets, WORKING_FORMAT};
use super::pipelines::{DEPTH_FORMAT, Spec};
use super::sky::Sky;
use super::stage::Stage;
use super::surface::Surface;
use crate::diagnostic::Result;
use crate::effects::Step;
use crate::scene::AlphaMode;

/// Behind this many layers even glass of alpha 0.1 hides all but a thousandth.
const MOST_LAYERS: usize = 64;

/// One frame to draw.
pub struct Take {
    pub meshes: Rc<[Mesh]>,
    pub stage: Stage,
    /// In samples.
    pub size: [u32; 2],
    pub moment: usize,
}

pub struct Layers<'a> {
    gpu: &'a Gpu,
    surface: &'a Surface<'a>,
    pipeline: RenderPipeline,
    geometry_format: Option<TextureFormat>,
    /// Whether anything may be translucent.
    pub peels: bool,
}

/// The pages of one draw, and what it reads.
struct Layer<'a> {
    color: &'a Page,
    geometry: Option<&'a Page>,
    depth: &'a Page,
    bindings: Bindings<'a>,
    /// Counts its samples, for every layer but the first.
    query: Option<&'a QuerySet>,
}

impl<'a> Layers<'a> {
    pub fn new(
        gpu: &'a Gpu,
        surface: &'a Surface,
        steps: &[Step],
        keeps_geometry: bool,
        keeps_mapped_normals: bool,
    ) -> Result<Self> {
        let materials = || surface.scene.materials.iter();
        let behaviours = || steps.iter().map(|step| &step.effect.behaviour);
        let peels =
            materials().any(is_translucent) || behaviours().any(|effect| effect.is_translucent);
        let shows_inside = behaviours().any(|effect| effect.shows_inside);
        let culls_back = !shows_inside && materials().all(|material| !material.double_sided);
        let may_discard = peels
            || shows_inside
            || behaviours().any(|effect| effect.cuts_holes)
            || materials().any(|material| {
                material.alpha != AlphaMode::Opaque || !(material.double_sided || culls_back)
            });
        let geometry_format = match keeps_mapped_normals {
            true => Some(TextureFormat::Rgba32Uint),
            false => (keeps_geometry || peels).then_some(TextureFormat::Rg32Uint),
        };
        let spec = Spec {
            vertex: "place_in_view",
            fragment: Some("see"),
            constants: vec![
                ("PEELS".into(), peels.into()),
                ("MAY_DISCARD".into(), may_discard.into()),
            ],
            buffers: &[Some(VERTEX_LAYOUT)],
            targets: [WORKING_FORMAT]
                .into_iter()
                .chain(geometry_format)
                .collect(),
            tests_depth: true,
            culls_back,
            ..Spec::default()
        };
        Ok(Self {
            gpu,
            surface,
            pipeline: surface.pipeline(gpu, spec)?,
            geometry_format,
            peels,
        })
    }

    /// The colour of every sample, and the geometry of the nearest layer.
    pub fn draw(&self, sky: &Sky, takes: &[&Take]) -> Result<(Page, Option<Page>)> {
        // The spare rectangle makes every page wider than the blank that stands for "no layer yet".
        let sizes: Vec<[u32; 2]> = takes
            .iter()
            .map(|take| take.size)
            .chain(self.peels.then_some([2, 1]))
            .collect();
        let page = |format| Page::new(self.gpu, format, &sizes);
        let (color, depth, geometry) = (
            page(WORKING_FORMAT),
            page(DEPTH_FORMAT),
            self.geometry_format.map(page),
        );
        let in_front = self.peels.then(|| page(WORKING_FORMAT));
        let stages = Stage::upload(
            self.gpu,
            &takes.iter().map(|take| take.stage).collect::<Vec<_>>(),
        );
        let bindings = Bindings {
            stage: Some(&stages),
            sky: sky.page.as_ref(),
            source: in_front.as_ref(),
            ..self.surface.bindings()
        };
        let first = Layer {
            color: &color,
            geometry: geometry.as_ref(),
            depth: &depth,
            bindings,
            query: None,
        };
        self.draw_layer(&first, takes);

        if let Some((in_front, format)) = in_front.as_ref().zip(self.geometry_format) {
            let turns = [page(format), page(format)];
            let descriptor = wgpu::QuerySetDescriptor {
                label: None,
                ty: wgpu::QueryType::Occlusion,
                count: 1,
            };
            let query = self.gpu.device.create_query_set(&descriptor);
            let mut last = geometry.as_ref();
            for next in turns.iter().cycle().take(MOST_LAYERS - 1) {
                self.gpu.submit(|encoder| color.copy_to(encoder, in_front));
                let bindings = Bindings {
                    side: last,
                    ..bindings
                };
                self.draw_layer(
                    &Layer {
                        geometry: Some(next),
                        bindings,
                        query: Some(&query),
                        ..first
                    },
                    takes,
                );
                if !self.drew_anything(&query)? {
                    break;
                }
                last = Some(next);
            }
        }
        Ok((color, geometry))
    }

    fn draw_layer(&self, layer: &Layer, takes: &[&Take]) {
        let group = layer.bindings.group(self.gpu);
        let colors: Vec<&Page> = [layer.color].into_iter().chain(layer.geometry).collect();
        let targets = Targets {
            colors: &colors,
            depth: Some(layer.depth),
            keeps_first: layer.query.is_some(),
            queries: layer.query,
        };
        self.gpu.submit(|encoder| {
            let mut pass = targets.begin(encoder);
            pass.set_pipeline(&self.pipeline);
            layer.query.inspect(|_| pass.begin_occlusion_query(0));
            for (index, (take, rect)) in takes.iter().zip(&layer.color.rects).enumerate() {
                let [x, y, width, height] = rect.map(|length| length as f32);
                pass.set_viewport(x, y, width, height, 0.0, 1.0);
                pass.set_scissor_rect(rect[0], rect[1], rect[2], rect[3]);
                let stage = layer
                    .bindings
                    .stage
                    .map_or(0, |stages| stages.offset(index));
                pass.set_bind_group(
                    0,
                    &group,
                    &[self.surface.program.offset(take.moment), stage],
                );
                take.meshes
                    .iter()
                    .for_each(|mesh| mesh.draw(&mut pass, &self.surface.materials, 1));
            }
            layer.query.inspect(|_| pass.end_occlusion_query());
        });
    }

    fn drew_anything(&self, query: &QuerySet) -> Result<bool> {
        let count = self.gpu.buffer(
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
