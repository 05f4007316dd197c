//! Runs image effects one after another over a batch of frames.
//!
//! Each step draws to a new half-float texture, and the last to an 8-bit one. Frames that have had the same source
//! and the same parameters so far are drawn once.

use std::collections::HashMap;
use std::mem::take;
use std::sync::Arc;

use half::f16;
use wgpu::TextureFormat;

use super::batch::{BatchTexture, WORKING_FORMAT};
use super::bindings::Bindings;
use super::frame_input::FrameInput;
use super::image_step::{ImageStep, Quad};
use super::pending::{CpuJob, Readback};
use super::program::JobContext;
use super::ranks::Ranks;
use super::sweep::{Sweep, SweepLayers};
use crate::diagnostic::Result;
use crate::effects::{CpuForm, Step};
use crate::limits;
use crate::pixels::AlphaSummary;
use crate::shader::interface::{
    FRAME_ALPHA_IS_COVERAGE, FRAME_HAS_HARD_EDGES, FRAME_HAS_HAZE, FRAME_HAS_PALETTE,
    FRAME_HAS_REGIONS, FRAME_SOURCE_WAS_OPAQUE, FRAME_TILES_VERTICALLY, FrameInfo,
};

pub struct ImageChain<'a> {
    job: JobContext<'a>,
    steps: Vec<ImageStep<'a>>,
    /// The step after `steps`, if that runs on the processor.
    cpu_step: Option<CpuStep>,
    /// Set if the last of `steps` runs as one.
    sweep: Option<Arc<Sweep>>,
    /// What the last of `steps` draws to.
    result_format: TextureFormat,
    /// By step and by [`FrameInput::rank_group`].
    shared_ranks: HashMap<(usize, usize), Ranks>,
}

struct CpuStep {
    /// For each moment.
    forms: Vec<Arc<CpuForm>>,
    reach: u32,
}

/// The textures that a step reads.
#[derive(Clone, Copy)]
struct Inputs<'a> {
    source: &'a BatchTexture,
    aux: Option<&'a BatchTexture>,
}

impl<'a> ImageChain<'a> {
    pub fn new(
        job: JobContext<'a>,
        steps: &'a [Step],
        may_grow: bool,
        result_format: TextureFormat,
    ) -> Result<Self> {
        let mut cpu_step = None;
        let mut drawn = steps;
        // The last step runs on the processor if the adapter is software, or if a sweep makes the frames there anyway.
        if let [earlier @ .., last] = steps
            && let Some(form) = last.effect.behaviour.on_cpu
            && !earlier.is_empty()
            && (job.gpu.is_software || Sweep::of(earlier, job.times).is_some())
        {
            let forms = job
                .times
                .iter()
                .map(|&time| Arc::new(form(&last.at(time))))
                .collect();
            cpu_step = Some(CpuStep {
                forms,
                reach: if may_grow { last.reach(job.times) } else { 0 },
            });
            drawn = earlier;
        }
        Ok(Self {
            job,
            steps: drawn
                .iter()
                .map(|step| ImageStep::new(job, step, may_grow))
                .collect::<Result<_>>()?,
            sweep: Sweep::of(drawn, job.times).map(Arc::new),
            result_format: if cpu_step.is_some() {
                WORKING_FORMAT
            } else {
                result_format
            },
            cpu_step,
            shared_ranks: HashMap::new(),
        })
    }

    /// The pixels by which every canvas grows on each side.
    pub fn growth(&self) -> u32 {
        let reaches = self.steps.iter().map(|step| step.reach);
        reaches
            .chain(self.cpu_step.iter().map(|step| step.reach))
            .sum()
    }

    /// The grown size of `count` frames, unless they are past a limit.
    pub fn grown(&self, size: [u32; 2], count: usize) -> Result<[u32; 2]> {
        let [width, height] = size.map(|side| side + 2 * self.growth());
        limits::check_frames(width, height, count)?;
        limits::check_effect_area([width, height])?;
        self.job.gpu.check_side(width.max(height))?;
        Ok([width, height])
    }

    /// Whether this many moments of one source take no more room in a batch than one does.
    pub fn shares_moments(&self, count: usize) -> bool {
        self.sweep
            .as_ref()
            .is_some_and(|sweep| sweep.pays(1, count))
    }

    /// The pictures of `frames`, in order. Frames that share a source must be neighbours.
    pub fn run(
        &mut self,
        source: &BatchTexture,
        aux: Option<&BatchTexture>,
        frames: &[FrameInput],
    ) -> Result<Vec<Readback>> {
        let drawn = self.draw(source, aux, frames)?;
        let Some(CpuStep { forms, reach }) = &self.cpu_step else {
            return Ok(drawn);
        };
        let growth = self.growth();
        let mut steps = frames.iter().map(|frame| CpuJob {
            form: forms[frame.moment].clone(),
            canvas: [
                frame.size[0] + 2 * growth,
                frame.size[1] + 2 * growth,
                *reach,
                *reach,
            ],
        });
        let unfinished = |readback: Readback| {
            let steps = steps.by_ref().take(readback.count()).collect();
            Readback::NeedsCpuStep(Box::new(readback), steps)
        };
        Ok(drawn.into_iter().map(unfinished).collect())
    }

    fn draw(
        &mut self,
        source: &BatchTexture,
        aux: Option<&BatchTexture>,
        frames: &[FrameInput],
    ) -> Result<Vec<Readback>> {
        let mut drawn = None;
        let mut rect_of: Vec<usize> = frames.iter().map(|frame| frame.source).collect();
        for index in 0..self.steps.len() {
            let inputs = Inputs {
                source: drawn.as_ref().unwrap_or(source),
                aux,
            };
            // Sweep only if that draws no more images than there are frames, which a moving source does not.
            let sources = rect_of.chunk_by(usize::eq).count();
            let is_swept = index + 1 == self.steps.len()
                && self
                    .sweep
                    .as_ref()
                    .is_some_and(|sweep| sweep.pays(sources, frames.len()));
            let moment = |frame: &FrameInput| {
                if is_swept {
                    0
                } else {
                    self.steps[index].program.value_index(frame.moment)
                }
            };
            let (firsts, quad_of) = deduplicate(
                frames
                    .iter()
                    .zip(&rect_of)
                    .map(|(frame, &rect)| (rect, moment(frame))),
            );
            let mut quads = self.quads(
                index,
                inputs,
                firsts
                    .iter()
                    .map(|&first| (frames[first], rect_of[first]))
                    .collect(),
            )?;
            if is_swept {
                let wanted = frames
                    .iter()
                    .zip(quad_of)
                    .map(|(frame, quad)| (quad, frame.moment));
                return self.run_sweep(inputs, &mut quads, &wanted.collect::<Vec<_>>());
            }
            drawn = Some(self.run_step(index, inputs, &mut quads)?);
            rect_of = quad_of;
        }
        self.read_back(drawn.as_ref().unwrap_or(source), &rect_of)
    }

    /// What a step is told of each frame, given with the index of its rectangle in the step's source.
    fn quads(
        &self,
        index: usize,
        inputs: Inputs,
        frames: Vec<(FrameInput, usize)>,
    ) -> Result<Vec<Quad>> {
        let (earlier, step) = (&self.steps[..index], &self.steps[index]);
        let growth = step.reach + earlier.iter().map(|step| step.reach).sum::<u32>();
        let keeps_opacity = earlier
            .iter()
            .all(|step| step.step.effect.behaviour.keeps_opacity);
        let alpha_is_coverage =
            keeps_opacity && frames.iter().all(|(frame, _)| frame.alpha_is_coverage);
        let must_read_alpha =
            index > 0 && !alpha_is_coverage && step.step.effect.image().calls("peak_alpha");
        let summaries = must_read_alpha
            .then(|| self.summarize_alpha(inputs.source))
            .transpose()?;
        let quad = |(input, rect): (FrameInput, usize)| {
            let [left, top] =
                if index == 0 { input.offset } else { [0, 0] }.map(|start| start + step.reach);
            let alpha = summaries
                .as_ref()
                .map(|summaries| summaries[rect])
                .or(input.alpha)
                .unwrap_or(AlphaSummary {
                    peak: 255,
                    has_haze: false,
                });
            let flags = [
                (FRAME_HAS_HARD_EDGES, input.style.has_hard_edges),
                (FRAME_HAS_PALETTE, input.style.has_palette),
                (
                    FRAME_TILES_VERTICALLY,
                    input.tiles_vertically && growth == 0,
                ),
                (FRAME_ALPHA_IS_COVERAGE, alpha_is_coverage),
                (FRAME_HAS_HAZE, alpha.has_haze),
                (FRAME_SOURCE_WAS_OPAQUE, input.is_opaque),
                (FRAME_HAS_REGIONS, input.has_regions),
            ];
            let flags = flags
                .iter()
                .map(|&(flag, is_set)| flag * u32::from(is_set))
                .sum();
            let [nearest, farthest] = input.projection.depth_range;
            let info = FrameInfo {
                source: inputs.source.rects[rect],
                canvas: [
                    input.size[0] + 2 * growth,
                    input.size[1] + 2 * growth,
                    left,
                    top,
                ],
                aux: inputs
                    .aux
                    .zip(input.aux)
                    .map_or([0; 4], |(texture, rect)| texture.rects[rect]),
                aux_origin_samples_flags: [
                    input.offset[0] + growth,
                    input.offset[1] + growth,
                    input.projection.samples.max(1),
                    flags,
                ],
                time_peak_near_far: [
                    self.job.times[input.moment],
                    f32::from(alpha.peak) / 255.0,
                    nearest,
                    farthest,
                ],
                projection_zw: input.projection.terms,
                pixel_width_resolution: [
                    input.projection.pixel_width,
                    self.job.step_context.resolution,
                ],
                ..FrameInfo::default()
            };
            Quad { input, info }
        };
        Ok(frames.into_iter().map(quad).collect())
    }

    fn run_step(
        &mut self,
        index: usize,
        inputs: Inputs,
        quads: &mut [Quad],
    ) -> Result<BatchTexture> {
        let step = &self.steps[index];
        let bindings = Bindings {
            source: Some(inputs.source),
            aux: inputs.aux,
            ..step.program.bindings()
        };
        let ranking = step.step.effect.behaviour.ranking;
        // A pattern is drawn once for all the moments at which it is the same.
        let is_constant = ranking.is_some_and(|ranking| {
            !ranking
                .depends_on
                .iter()
                .any(|name| step.step.is_keyed(name))
        });
        let moment = |quad: &Quad| {
            if is_constant {
                0
            } else {
                step.program.value_index(quad.input.moment)
            }
        };
        let (firsts, rect_of) =
            deduplicate(quads.iter().map(|quad| (quad.info.source, moment(quad))));
        let mut passes = Vec::new();
        for (slot, pass) in step.passes.iter().enumerate() {
            let drawn: Vec<Quad> = firsts.iter().map(|&first| quads[first]).collect();
            let mut texture = step.draw_pass(pass, bindings.with_passes(&passes), &drawn)?;
            if ranking.is_some() {
                let ranks = rank(
                    texture.download(self.job.gpu)?,
                    &drawn,
                    index,
                    &mut self.shared_ranks,
                );
                texture = texture.with_words(self.job.gpu, &ranks, |rank| rank);
            }
            for (quad, &rect) in quads.iter_mut().zip(&rect_of) {
                let corners = if slot < 2 {
                    &mut quad.info.early_passes
                } else {
                    &mut quad.info.late_passes
                };
                corners[slot % 2 * 2..][..2].copy_from_slice(&texture.rects[rect][..2]);
            }
            passes.push(texture);
        }
        let format = if index + 1 == self.steps.len() {
            self.result_format
        } else {
            WORKING_FORMAT
        };
        step.draw_image(format, bindings.with_passes(&passes), quads)
    }

    /// Runs the last step as a [`Sweep`]. Each of `wanted` is the index of a quad and a moment.
    fn run_sweep(
        &mut self,
        inputs: Inputs,
        quads: &mut [Quad],
        wanted: &[(usize, usize)],
    ) -> Result<Vec<Readback>> {
        let (gpu, index) = (self.job.gpu, self.steps.len() - 1);
        let (step, sweep) = (
            &self.steps[index],
            self.sweep.as_ref().expect("the caller has checked"),
        );
        let bindings = Bindings {
            source: Some(inputs.source),
            ..step.program.bindings()
        };
        let pattern = step.draw_pass(&step.passes[0], bindings, quads)?;
        let mut ranks = rank(pattern.download(gpu)?, quads, index, &mut self.shared_ranks);
        for (quad, rect) in quads.iter_mut().zip(&pattern.rects) {
            quad.info.early_passes = *rect;
            quad.input.moment = sweep.drawn_moment();
        }
        let draw_layer = |layer| {
            let shifted = sweep.ranks_for_layer(layer);
            let passes = [pattern.with_words(gpu, &ranks, |rank| shifted[rank as usize])];
            step.draw_image(self.result_format, bindings.with_passes(&passes), quads)
        };
        let layers: Vec<BatchTexture> = sweep.layers().map(draw_layer).collect::<Result<_>>()?;
        let mut layers: Vec<_> = layers
            .iter()
            .map(|layer| layer.download(gpu))
            .collect::<Result<_>>()?;
        let readback = |run: &[(usize, usize)]| {
            let quad = run[0].0;
            let [_, _, width, height] = pattern.rects[quad];
            Readback::Layers(SweepLayers {
                sweep: sweep.clone(),
                size: [width, height],
                ranks: take(&mut ranks[quad]),
                layers: layers
                    .iter_mut()
                    .map(|quads| take(&mut quads[quad]))
                    .collect(),
                moments: run.iter().map(|&(_, moment)| moment).collect(),
            })
        };
        Ok(wanted
            .chunk_by(|one, next| one.0 == next.0)
            .map(readback)
            .collect())
    }

    fn summarize_alpha(&self, texture: &BatchTexture) -> Result<Vec<AlphaSummary>> {
        let alpha = |texel: &[u8]| {
            (f16::from_le_bytes([texel[6], texel[7]]).to_f32() * 255.0).round() as u8
        };
        let summary = |(bytes, rect): (Vec<u8>, &[u32; 4])| {
            AlphaSummary::of(
                &Vec::from_iter(bytes.chunks_exact(8).map(alpha)),
                rect[2] as usize,
            )
        };
        Ok(texture
            .download(self.job.gpu)?
            .into_iter()
            .zip(&texture.rects)
            .map(summary)
            .collect())
    }

    fn read_back(&self, texture: &BatchTexture, rect_of: &[usize]) -> Result<Vec<Readback>> {
        let mut frames = texture.download(self.job.gpu)?;
        let mut uses = vec![0; frames.len()];
        rect_of.iter().for_each(|&rect| uses[rect] += 1);
        let picture = |&rect: &usize| {
            uses[rect] -= 1;
            let bytes = if uses[rect] == 0 {
                take(&mut frames[rect])
            } else {
                frames[rect].clone()
            };
            let [_, _, width, height] = texture.rects[rect];
            Readback::Whole([width, height], bytes)
        };
        Ok(rect_of.iter().map(picture).collect())
    }
}

/// The position of each key's first use, and for each key its index among those.
fn deduplicate<K: std::hash::Hash + Eq>(keys: impl Iterator<Item = K>) -> (Vec<usize>, Vec<usize>) {
    let (mut indices, mut firsts) = (HashMap::new(), Vec::new());
    let index_of = keys.enumerate().map(|(position, key)| {
        *indices.entry(key).or_insert_with(|| {
            firsts.push(position);
            firsts.len() - 1
        })
    });
    let index_of = index_of.collect();
    (firsts, index_of)
}

/// The rank of each pixel of each quad's pattern.
fn rank(
    patterns: Vec<Vec<u8>>,
    quads: &[Quad],
    step: usize,
    shared: &mut HashMap<(usize, usize), Ranks>,
) -> Vec<Vec<u32>> {
    let ranked = patterns.iter().zip(quads).map(|(bytes, quad)| {
        let mut pattern: Vec<u32> = bytemuck::pod_collect_to_vec(bytes);
        match quad.input.rank_group {
            Some(group) => shared
                .entry((step, group))
                .or_insert_with(|| Ranks::of(&pattern))
                .apply(&mut pattern),
            None => Ranks::of(&pattern).apply(&mut pattern),
        }
        pattern
    });
    ranked.collect()
}
