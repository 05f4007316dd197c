//! Steps linked into one shader, with their parameters at every moment on the device.
//!
//! A *moment* is an index into the sorted times at which a job's frames lie. Each has its own slice of one uniform buffer.

use std::sync::Arc;

use wgpu::{BindGroupLayout, ComputePipeline, RenderPass};

use super::batch::BatchTexture;
use super::bindings::{Bindings, Uniforms};
use super::gpu::Gpu;
use super::loop_guard::{self, LoopGuard};
use super::pipelines::{Pipeline, PipelineDescription, Request, Shader};
use crate::diagnostic::Result;
use crate::effects::{Effect, Step, StepContext};
use crate::files::Digest;
use crate::graph::Parameters;
use crate::render::LoadedRecipe;
use crate::shader::{self, Space, linked_name};

/// What every program of one job shares.
#[derive(Clone, Copy)]
pub struct JobContext<'a> {
    pub gpu: &'a Gpu,
    pub recipe: &'a LoadedRecipe,
    pub step_context: StepContext,
    pub times: &'a [f32],
}

/// The shader alone. Its text is put together only if it must be compiled.
pub struct Linked<'a> {
    gpu: &'a Gpu,
    effects: Vec<Arc<Effect>>,
    entry_points: String,
    space: Space,
    shader: Shader,
    constants: Vec<(String, u32)>,
    pub loop_guard: Option<&'a LoopGuard>,
}

pub struct Program<'a> {
    linked: Linked<'a>,
    pub uniforms: Uniforms,
    /// How many moments have a slice in `uniforms`. Later moments use the last.
    moments: usize,
    pub lookups: BatchTexture,
}

impl JobContext<'_> {
    pub fn moment(&self, time: f32) -> usize {
        self.times.partition_point(|&earlier| earlier < time)
    }
}

impl<'a> Linked<'a> {
    pub fn new(
        gpu: &'a Gpu,
        steps: &[Step],
        parameters: &Parameters,
        entry_points: &str,
        resolution: f32,
        space: Space,
    ) -> Self {
        // The ranges of built-in parameters keep their loops short, unless a resolution multiplies them.
        let may_overrun = |step: &Step| {
            (!step.effect.is_built_in || resolution > 1.0)
                && (step.effect.image().has_loops || step.effect.surface().has_loops)
        };
        let loop_guard = gpu
            .loop_guard
            .as_ref()
            .filter(|_| steps.iter().any(may_overrun));
        let entry_points = [loop_guard::wgsl(loop_guard.is_some()), entry_points].concat();
        let label = format!(
            "[{}]",
            Vec::from_iter(steps.iter().map(|step| &*step.effect.name)).join(", ")
        );
        let shader = Shader {
            id: Digest::of_parts([&label, &entry_points]),
            label,
            version: Digest::of_parts(steps.iter().map(|step| step.effect.text.as_bytes())),
        };
        let constants = parameters
            .constants
            .iter()
            .enumerate()
            .flat_map(|(step, constants)| {
                constants
                    .iter()
                    .map(move |(name, value)| (linked_name(step, name), *value))
            });
        Self {
            gpu,
            effects: steps.iter().map(|step| step.effect.clone()).collect(),
            entry_points,
            space,
            shader,
            constants: constants.collect(),
            loop_guard,
        }
    }

    fn text(&self) -> String {
        let effects = self.effects.iter();
        let effects = effects.map(|effect| (effect.analysis(), effect.params_size));
        shader::link(&Vec::from_iter(effects), &self.entry_points, self.space)
    }

    fn request<'s>(
        &'s self,
        first: &'s BindGroupLayout,
        second: Option<&'s BindGroupLayout>,
    ) -> Request<'s> {
        let mut groups = vec![
            Some(first),
            second,
            self.loop_guard.map(|guard| &guard.layout),
        ];
        groups.truncate(groups.iter().rposition(Option::is_some).unwrap_or(0) + 1);
        Request {
            gpu: self.gpu,
            shader: &self.shader,
            text: Box::new(|| self.text()),
            groups,
            constants: &self.constants,
        }
    }

    /// Whether this version of the shader is in the pipeline cache.
    pub fn is_compiled(&self) -> bool {
        self.gpu.pipelines.has(&self.shader)
    }

    pub fn compute_pipeline(
        &self,
        entry: &str,
        layout: &BindGroupLayout,
    ) -> Result<ComputePipeline> {
        self.gpu
            .pipelines
            .compute(&self.request(layout, None), entry)
    }
}

pub fn upload_lookups(gpu: &Gpu, parameters: &Parameters) -> Result<BatchTexture> {
    let lookups = &parameters.lookups;
    gpu.check_side(lookups.size[0].max(lookups.size[1]))?;
    let texels = [(lookups.size, bytemuck::cast_slice(&lookups.texels))];
    Ok(BatchTexture::upload(
        gpu,
        "lookups",
        wgpu::TextureFormat::Rgba16Float,
        &texels,
    ))
}

impl<'a> Program<'a> {
    pub fn new(
        gpu: &'a Gpu,
        steps: &[Step],
        parameters: &Parameters,
        entry_points: &str,
        resolution: f32,
    ) -> Result<Self> {
        let (size, moments) = (size_of_val(parameters.at(0)), parameters.moments());
        let fill = |moment, bytes: &mut [u8]| {
            bytes.copy_from_slice(bytemuck::cast_slice(parameters.at(moment)))
        };
        Ok(Self {
            linked: Linked::new(
                gpu,
                steps,
                parameters,
                entry_points,
                resolution,
                Space::Uniform,
            ),
            lookups: upload_lookups(gpu, parameters)?,
            uniforms: Uniforms::new(gpu, "parameters", size, moments, fill),
            moments,
        })
    }

    /// Sets an `override` of one step, if it has one of that name.
    pub fn set_constant(&mut self, step: usize, name: &str, value: u32) {
        let name = linked_name(step, name);
        self.linked
            .constants
            .iter_mut()
            .filter(|(known, _)| *known == name)
            .for_each(|constant| constant.1 = value);
    }

    pub fn offset(&self, moment: usize) -> u32 {
        self.uniforms.offset(moment.min(self.moments - 1))
    }

    pub fn bindings(&self) -> Bindings<'_> {
        Bindings {
            steps: Some(&self.uniforms),
            lookups: Some(&self.lookups),
            ..Bindings::default()
        }
    }

    pub fn pipeline(&self, description: PipelineDescription) -> Result<Pipeline> {
        let Gpu {
            layouts, pipelines, ..
        } = self.linked.gpu;
        let first = match description.reads_planes {
            true => &layouts.planes,
            false => &layouts.prelude,
        };
        let material = description.uses_material.then_some(&layouts.material);
        pipelines.render(&self.linked.request(first, material), &description)
    }

    /// Binds what all of this program's pipelines need.
    pub fn start(&self, pass: &mut RenderPass) {
        if let Some(guard) = self.linked.loop_guard {
            pass.set_bind_group(loop_guard::GROUP, guard.group(), &[]);
        }
    }
}
