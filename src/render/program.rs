//! Steps linked into one shader, with their parameters at every moment on the device.

use wgpu::RenderPipeline;

use super::Look;
use super::bindings::{Bindings, Uniforms};
use super::gpu::Gpu;
use super::pipelines::Spec;
use super::swatches::Swatches;
use crate::diagnostic::Result;
use crate::effects::Step;
use crate::shader::{self, Values};

pub struct Program<'a> {
    /// Each step's values at each moment; only at the first if nothing changes over time.
    pub values: Vec<Vec<Values<'a>>>,
    text: String,
    constants: Vec<(String, u32)>,
    uniforms: Uniforms,
    swatches: Swatches,
    is_timed: bool,
}

impl<'a> Program<'a> {
    pub fn new(
        gpu: &Gpu,
        steps: &'a [Step],
        entry_points: &str,
        look: &Look,
        times: &[f32],
    ) -> Result<Self> {
        let is_timed = steps.iter().any(Step::changes_over_time);
        let times = if is_timed { times } else { &times[..1] };
        let values: Vec<Vec<Values>> = steps
            .iter()
            .map(|step| times.iter().map(|&time| step.at(time)).collect())
            .collect();

        let effects: Vec<_> = steps
            .iter()
            .map(|step| (&*step.effect.text, step.effect.params_size))
            .collect();
        let shader::Linked { text, offsets } = shader::link(&effects, entry_points);
        let swatches = Swatches::new(
            gpu,
            values.iter().flatten().flat_map(Values::swatches),
            look,
        )?;
        let uniforms = Uniforms::new(gpu, offsets[steps.len()], times.len(), |moment, bytes| {
            for (moments, &offset) in values.iter().zip(&offsets) {
                moments[moment].pack(&mut bytes[offset..], |swatch| swatches.locate(swatch));
            }
        });

        let mut constants = Vec::new();
        for (index, (step, moments)) in steps.iter().zip(&values).enumerate() {
            for name in &step.effect.overrides {
                let value = moments
                    .iter()
                    .filter_map(|values| values.specialisation(name))
                    .max();
                constants.extend(value.map(|value| (format!("step{index}_{name}"), value)));
            }
        }
        Ok(Self {
            values,
            text,
            constants,
            uniforms,
            swatches,
            is_timed,
        })
    }

    /// The moment whose values serve for `moment`.
    pub fn distinct(&self, moment: usize) -> usize {
        if self.is_timed { moment } else { 0 }
    }

    pub fn offset(&self, moment: usize) -> u32 {
        self.uniforms.offset(self.distinct(moment))
    }

    pub fn bindings(&self) -> Bindings<'_> {
        Bindings {
            steps: Some(&self.uniforms),
            swatches: self.swatches.page.as_ref(),
            ..Bindings::default()
        }
    }

    pub fn pipeline(&self, gpu: &Gpu, mut spec: Spec) -> Result<RenderPipeline> {
        spec.constants.extend(self.constants.iter().cloned());
        gpu.pipelines.get(gpu, &self.text, &spec)
    }
}
