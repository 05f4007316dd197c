//! Steps linked into one shader, with their parameters at every moment on the device.
//!
//! A *moment* is an index into the sorted times at which a job's frames lie. Each has its own slice of one uniform buffer.

use wgpu::RenderPass;

use super::batch::BatchTexture;
use super::bindings::{Bindings, Uniforms};
use super::gpu::Gpu;
use super::loop_guard::{self, LoopGuard};
use super::pipelines::{Pipeline, PipelineDescription, Shader};
use crate::diagnostic::Result;
use crate::effects::{Step, StepContext};
use crate::files::Digest;
use crate::graph::Parameters;
use crate::render::LoadedRecipe;
use crate::shader::{self, linked_name};

/// What every program of one job shares.
#[derive(Clone, Copy)]
pub struct JobContext<'a> {
    pub gpu: &'a Gpu,
    pub recipe: &'a LoadedRecipe,
    pub step_context: StepContext,
    pub times: &'a [f32],
}

pub struct Program<'a> {
    gpu: &'a Gpu,
    shader: Shader,
    constants: Vec<(String, u32)>,
    pub uniforms: Uniforms,
    /// How many moments have parameters of their own.
    moments: usize,
    pub lookups: BatchTexture,
    loop_guard: Option<&'a LoopGuard>,
}

impl JobContext<'_> {
    pub fn moment(&self, time: f32) -> usize {
        self.times.partition_point(|&earlier| earlier < time)
    }
}

impl<'a> Program<'a> {
    pub fn new(
        gpu: &'a Gpu,
        steps: &[Step],
        parameters: &Parameters,
        entry_points: &str,
        resolution: f32,
    ) -> Result<Self> {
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
        let effects: Vec<_> = steps
            .iter()
            .map(|step| (step.effect.analysis(), step.effect.params_size))
            .collect();
        let label = format!(
            "[{}]",
            Vec::from_iter(steps.iter().map(|step| &*step.effect.name)).join(", ")
        );
        let shader = Shader {
            id: Digest::of_parts([&label, &entry_points]),
            label,
            text: shader::link(&effects, &entry_points),
        };

        let lookups = &parameters.lookups;
        gpu.check_side(lookups.size[0].max(lookups.size[1]))?;
        let texels = [(lookups.size, bytemuck::cast_slice(&lookups.texels))];
        let (size, moments) = (size_of_val(parameters.at(0)), parameters.moments());
        let fill = |moment, bytes: &mut [u8]| {
            bytes.copy_from_slice(bytemuck::cast_slice(parameters.at(moment)))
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
        Ok(Self {
            gpu,
            shader,
            constants: constants.collect(),
            uniforms: Uniforms::new(gpu, "parameters", size, moments, fill),
            moments,
            lookups: BatchTexture::upload(
                gpu,
                "lookups",
                wgpu::TextureFormat::Rgba16Float,
                &texels,
            ),
            loop_guard,
        })
    }

    /// Sets an `override` of one step, if it has one of that name.
    pub fn set_constant(&mut self, step: usize, name: &str, value: u32) {
        let name = linked_name(step, name);
        self.constants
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

    pub fn pipeline(&self, mut description: PipelineDescription) -> Result<Pipeline> {
        let Gpu {
            device,
            layouts,
            pipelines,
            ..
        } = self.gpu;
        description.constants.extend(self.constants.iter().cloned());
        let groups = [
            Some(if description.reads_planes {
                &layouts.planes
            } else {
                &layouts.prelude
            }),
            description.uses_material.then_some(&layouts.material),
            self.loop_guard.map(|guard| &guard.layout),
        ];
        let count = groups.iter().rposition(Option::is_some).unwrap_or(0) + 1;
        pipelines.get(device, &groups[..count], &self.shader, &description, || {
            self.gpu.check()
        })
    }

    /// Binds what all of this program's pipelines need.
    pub fn start(&self, pass: &mut RenderPass) {
        self.loop_guard.inspect(|guard| guard.bind(pass));
    }
}
