//! Runs passes as compute shaders, which can use the whole GPU. On a server GPU, fragment shaders may get a sixtieth of it.
//!
//! Dispatches wait until a result is wanted. Their shaders then compile side by side, and they share a submission.

use std::collections::HashMap;

use wgpu::{BindGroup, BindingResource, Buffer, BufferUsages};

use super::quads::{self, Quad, Shading};
use super::raster;
use crate::diagnostic::Result;
use crate::graph::{Function, Parameters};
use crate::render::device::batch::{BatchTexture, Rect};
use crate::render::device::gpu::Gpu;
use crate::render::device::layouts::{ComputeLayouts, bind_group};
use crate::render::device::loop_guard;
use crate::render::device::program::{Linked, upload_lookups};
use crate::render::device::spares::Spares;
use crate::render::device::threads::on_threads;
use crate::shader::Space;

/// The pixels of a workgroup.
const GROUP: [u32; 2] = [16, 8];
/// The most workgroups that every adapter allows along one side of a dispatch.
const MOST_GROUPS: u32 = 65_535;

/// The passes of one batch.
pub struct Dispatches<'a> {
    gpu: &'a Gpu,
    waiting: Vec<Dispatch<'a>>,
    /// By the address of a stage's parameters: their values at every moment, and their lookups.
    parameters: HashMap<usize, (Buffer, BatchTexture)>,
    /// Textures that this batch has finished with. Other batches get them only in `finish`, once all their readers are submitted.
    spent: Spares<wgpu::Texture>,
}

struct Dispatch<'a> {
    linked: Linked<'a>,
    layout: &'a wgpu::BindGroupLayout,
    /// The dispatch cut into parts that each fit one submission: a bind group and a number of workgroups.
    parts: Vec<(BindGroup, u32)>,
}

impl<'a> Dispatches<'a> {
    pub fn new(gpu: &'a Gpu) -> Self {
        Self {
            gpu,
            waiting: Vec::new(),
            parameters: HashMap::new(),
            spent: Spares::default(),
        }
    }

    /// Draws a frame for each quad. The texture is ready for later passes at once, and for reading back after [`Dispatches::submit`].
    pub fn draw(&mut self, shading: &Shading, quads: &[Quad]) -> Result<BatchTexture> {
        let gpu = self.gpu;
        let needs_fragments = |function: &Function| matches!(function, Function::Own(step, _) if shading.steps[*step].effect.image().needs_fragments());
        let layouts = gpu.layouts.compute.as_ref();
        let Some(layouts) = layouts.filter(|_| !shading.functions.iter().any(needs_fragments))
        else {
            self.submit()?;
            return raster::draw(gpu, shading, quads);
        };
        let sizes = quads::sizes(gpu, quads, 1)?;
        let target = BatchTexture::for_storage(gpu, shading.format, &sizes, &self.spent);
        for alike in quads::groups(quads, &target) {
            self.add(layouts, shading, &alike, &target)?;
        }
        Ok(target)
    }

    /// Returns a texture that no later pass reads, so that a later pass can draw to it.
    pub fn release(&mut self, spent: BatchTexture) {
        let usage = spent.texture.usage();
        if usage.contains(wgpu::TextureUsages::STORAGE_BINDING) {
            self.spent.add(spent.texture);
        }
    }

    /// Hands the batch's textures to the device's spares. Call it once the result has been read back.
    pub fn finish(self) {
        self.gpu.spare_textures.take_over(self.spent);
    }

    fn add(
        &mut self,
        layouts: &'a ComputeLayouts,
        shading: &Shading,
        quads: &[(&Quad, Rect)],
        target: &BatchTexture,
    ) -> Result<()> {
        let (gpu, first, parameters) = (self.gpu, quads[0].0, shading.parameters);
        let (format, layout) = layouts.of(shading.format);
        let text = format!(
            "const GROUP_WIDTH = {}u; const GROUP_HEIGHT = {}u;
            @group(0) @binding(2) var drawn_texture: texture_storage_2d<{format}, write>;\n{}{}",
            GROUP[0],
            GROUP[1],
            include_str!("compute.wgsl"),
            quads::wgsl(shading, first)
        );
        let resolution = first.info.resolution;
        let linked = Linked::new(
            gpu,
            shading.steps,
            parameters,
            &text,
            resolution,
            Space::Private,
        );

        let (mut texels, mut groups) = (vec![[0; 4]], 0);
        for &(quad, drawn) in quads {
            let moment = quad.moment.min(parameters.moments() - 1) as u32;
            texels.extend(quad.texels(drawn, [groups, moment]));
            groups += drawn[2].div_ceil(GROUP[0]) * drawn[3].div_ceil(GROUP[1]);
        }
        let most = self.most_groups();
        let (values, lookups) = self.uploaded(parameters)?;
        let part = |start: u32| {
            texels[0] = [start, quads.len() as u32, 0, 0];
            let infos = gpu.buffer(
                "quads",
                BufferUsages::STORAGE,
                bytemuck::cast_slice(&texels),
            );
            let resources = [
                values.as_entire_binding(),
                BindingResource::TextureView(&lookups.view),
                BindingResource::TextureView(&target.view),
                infos.as_entire_binding(),
            ];
            let inputs = first.words(gpu).map(BindingResource::TextureView);
            let resources = resources.into_iter().chain(inputs);
            let group = bind_group(&gpu.device, "planes", layout, resources);
            (group, most.min(groups - start))
        };
        let parts = (0..groups).step_by(most as usize).map(part).collect();
        self.waiting.push(Dispatch {
            linked,
            layout,
            parts,
        });
        Ok(())
    }

    fn most_groups(&self) -> u32 {
        MOST_GROUPS.min(self.gpu.band_pixels as u32 / (GROUP[0] * GROUP[1]))
    }

    fn uploaded(&mut self, parameters: &Parameters) -> Result<&(Buffer, BatchTexture)> {
        let (gpu, address) = (self.gpu, std::ptr::from_ref(parameters).addr());
        if let std::collections::hash_map::Entry::Vacant(entry) = self.parameters.entry(address) {
            let moments = (0..parameters.moments()).map(|moment| parameters.at(moment));
            let words = Vec::from_iter(moments).concat();
            let values = gpu.buffer(
                "parameters",
                BufferUsages::STORAGE,
                bytemuck::cast_slice(&words),
            );
            entry.insert((values, upload_lookups(gpu, parameters)?));
        }
        Ok(&self.parameters[&address])
    }

    pub fn submit(&mut self) -> Result<()> {
        let (gpu, waiting) = (self.gpu, std::mem::take(&mut self.waiting));
        let pipeline = |one: &Dispatch| one.linked.compute_pipeline("cs_quad", one.layout);
        let new = waiting
            .iter()
            .filter(|one| !one.linked.is_compiled())
            .count();
        let pipelines = on_threads(new, &waiting, pipeline).into_iter();
        let pipelines: Vec<_> = pipelines.collect::<Result<_>>()?;

        let parts = waiting.iter().zip(&pipelines).flat_map(|(one, pipeline)| {
            let parts = one.parts.iter();
            parts.map(move |(group, count)| (one, pipeline, group, *count))
        });
        let mut parts = parts.peekable();
        while parts.peek().is_some() {
            gpu.submit("passes", |encoder| {
                let mut pass = encoder.begin_compute_pass(&Default::default());
                let mut room = self.most_groups();
                while let Some((one, pipeline, group, count)) = parts.next_if(|part| part.3 <= room)
                {
                    pass.set_pipeline(pipeline);
                    pass.set_bind_group(0, group, &[]);
                    if let Some(guard) = one.linked.loop_guard {
                        pass.set_bind_group(loop_guard::GROUP, guard.group(), &[]);
                    }
                    pass.dispatch_workgroups(count, 1, 1);
                    room -= count;
                }
            });
        }
        Ok(())
    }
}
