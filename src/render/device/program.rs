//! Steps linked into one shader, with their parameters at every moment on the device.
//!
//! A *moment* is an index into the sorted times at which a job's frames lie. Each has its own slice of one uniform buffer.

use wgpu::RenderPass;

use super::bindings::{Bindings, Uniforms};
use super::gpu::Gpu;
use super::lookups::Lookups;
use super::loop_guard::{self, LoopGuard};
use super::pipelines::{Pipeline, PipelineDescription, Shader};
use crate::diagnostic::Result;
use crate::effects::{Step, StepContext};
use crate::files::Digest;
use crate::render::jobs::LoadedRecipe;
use crate::shader::{self, Values, linked_name};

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
    /// Each step's values at each moment; only at the first if nothing changes over time.
    pub values: Vec<Vec<Values<'a>>>,
    shader: Shader,
    constants: Vec<(String, u32)>,
    uniforms: Uniforms,
    lookups: Lookups,
    loop_guard: Option<&'a LoopGuard>,
    is_timed: bool,
}

impl JobContext<'_> {
    pub fn moment(&self, time: f32) -> usize {
        self.times.partition_point(|&earlier| earlier < time)
    }
}

impl<'a> Program<'a> {
    pub fn new(job: JobContext<'a>, steps: &'a [Step], entry_points: &str) -> Result<Self> {
        let is_timed = steps.iter().any(Step::changes_over_time);
        let times = if is_timed { job.times } else { &job.times[..1] };
        let values: Vec<Vec<Values>> = steps
            .iter()
            .map(|step| times.iter().map(|&time| step.at(time)).collect())
            .collect();
        // The ranges of built-in parameters keep their loops short, unless a resolution multiplies them.
        let may_overrun = |step: &Step| {
            (!step.effect.is_built_in || job.step_context.resolution > 1.0)
                && (step.effect.image().has_loops || step.effect.surface().has_loops)
        };
        let loop_guard = job
            .gpu
            .loop_guard
            .as_ref()
            .filter(|_| steps.iter().any(may_overrun));
        let entry_points = [loop_guard::wgsl(loop_guard.is_some()), entry_points].concat();
        let effects: Vec<_> = steps
            .iter()
            .map(|step| {
                (
                    &*step.effect.text,
                    step.effect.analysis(),
                    step.effect.params_size,
                )
            })
            .collect();
        let shader::Linked { text, offsets } = shader::link(&effects, &entry_points);
        let label = format!(
            "[{}]",
            Vec::from_iter(steps.iter().map(|step| &*step.effect.name)).join(", ")
        );
        let lookups = Lookups::new(
            job.gpu,
            values.iter().flatten().flat_map(Values::lookups),
            job.recipe,
        )?;
        let uniforms = Uniforms::new(
            job.gpu,
            "parameters",
            offsets[steps.len()],
            times.len(),
            |moment, bytes| {
                for (moments, &offset) in values.iter().zip(&offsets) {
                    moments[moment].pack(&mut bytes[offset..], |lookup| lookups.locate(lookup));
                }
            },
        );
        let mut constants = Vec::new();
        for (index, (step, moments)) in steps.iter().zip(&values).enumerate() {
            for name in &step.effect.overrides {
                let own = moments
                    .iter()
                    .filter_map(|values| values.specialisation(name))
                    .max();
                constants.push((
                    linked_name(index, name),
                    own.unwrap_or(if name == "STEP" { index as u32 } else { 0 }),
                ));
            }
        }
        let shader = Shader {
            id: Digest::of_parts([&label, &entry_points]),
            label,
            text,
        };
        Ok(Self {
            gpu: job.gpu,
            values,
            shader,
            constants,
            uniforms,
            lookups,
            loop_guard,
            is_timed,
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

    /// The moment whose values serve for `moment`.
    pub fn value_index(&self, moment: usize) -> usize {
        if self.is_timed { moment } else { 0 }
    }

    pub fn offset(&self, moment: usize) -> u32 {
        self.uniforms.offset(self.value_index(moment))
    }

    pub fn bindings(&self) -> Bindings<'_> {
        Bindings {
            steps: Some(&self.uniforms),
            lookups: self.lookups.texture.as_ref(),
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
            Some(&layouts.prelude),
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
