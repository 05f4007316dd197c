//! The steps that end a recipe, where they run on the CPU.

use std::borrow::Cow;
use std::sync::Arc;

use super::frame_input::FrameInput;
use crate::diagnostic::Result;
use crate::effects::{CpuKernel, FrameFacts, Step};
use crate::pixels::RgbaImage;
use crate::pixels::working::WorkingFrame;
use crate::render::device::lookups;
use crate::render::device::program::JobContext;

pub struct CpuChain {
    steps: Vec<CpuStep>,
    resolution: f32,
}

struct CpuStep {
    /// For each moment, or one for all.
    kernels: Vec<CpuKernel>,
    reach: u32,
    /// Whether every step before it keeps opacity.
    opacity_is_kept: bool,
}

impl CpuChain {
    /// Takes `steps` from `first` on, each of which must have a CPU kernel.
    pub fn new(job: JobContext, steps: &[Step], first: usize, may_grow: bool) -> Result<Self> {
        let cpu_step = |(index, step): (usize, &Step)| {
            Ok(CpuStep {
                kernels: kernels(job, step)?,
                reach: if may_grow { step.reach(job.times) } else { 0 },
                opacity_is_kept: steps[..index]
                    .iter()
                    .all(|step| step.effect.behaviour.keeps_opacity),
            })
        };
        Ok(Self {
            steps: steps
                .iter()
                .enumerate()
                .skip(first)
                .map(cpu_step)
                .collect::<Result<_>>()?,
            resolution: job.step_context.resolution,
        })
    }

    pub fn step_count(&self) -> usize {
        self.steps.len()
    }

    /// The pixels by which the canvas grows on each side.
    pub fn growth(&self) -> u32 {
        self.steps.iter().map(|step| step.reach).sum()
    }

    /// `ranks` are for a first step that has a pattern.
    pub fn run(
        &self,
        mut frame: Cow<WorkingFrame>,
        ranks: &[u16],
        input: &FrameInput,
    ) -> RgbaImage {
        for (index, step) in self.steps.iter().enumerate() {
            if step.reach > 0 {
                frame.to_mut().grow(step.reach as usize);
            }
            let facts = FrameFacts {
                style: input.style,
                resolution: self.resolution,
                pattern_size: if input.cell[0] > 0 {
                    input.cell.map(|side| side as usize)
                } else {
                    frame.canvas
                },
                ranks,
                alpha_is_coverage: input.alpha_is_coverage && step.opacity_is_kept,
                is_last_step: index + 1 == self.steps.len(),
            };
            frame = Cow::Owned(step.kernels[input.moment.min(step.kernels.len() - 1)](
                &frame, facts,
            ));
        }
        frame.into_owned().into_image()
    }
}

fn kernels(job: JobContext, step: &Step) -> Result<Vec<CpuKernel>> {
    let make = step
        .effect
        .behaviour
        .on_cpu
        .expect("the caller has checked");
    let (mut kernels, mut named, mut ramps) = (Vec::new(), Vec::new(), Vec::new());
    for &time in if step.moves() {
        job.times
    } else {
        &job.times[..1]
    } {
        let values = step.at(time);
        if !values.lookups().eq(named.iter().cloned()) {
            named = values.lookups().collect();
            ramps = named
                .iter()
                .filter_map(|lookup| lookups::ramp(lookup, job.recipe).transpose())
                .map(|ramp| ramp.map(Arc::new))
                .collect::<Result<_>>()?;
        }
        kernels.push(make(&values, &ramps));
    }
    Ok(kernels)
}
