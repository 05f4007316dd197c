//! Runs image effects one after another over a batch of frames.
//!
//! Each step draws to a new half-float texture, and the last to an 8-bit one. Frames that have had the same source
//! and the same parameters so far are drawn once. The last steps may be left to a [`CpuChain`].

use std::collections::HashMap;
use std::mem::take;
use std::sync::Arc;

use wgpu::TextureFormat;

use super::cpu_chain::CpuChain;
use super::frame_input::FrameInput;
use super::image_step::{ImageStep, Quad};
use super::pending::{DeviceOutput, Readback};
use super::ranks::Ranks;
use crate::diagnostic::Result;
use crate::effects::Step;
use crate::limits;
use crate::pixels::AlphaSummary;
use crate::pixels::texel::{Linear, Texel};
use crate::pixels::working::{Texels, WorkingFrame};
use crate::render::device::batch::{BatchTexture, WORKING_FORMAT};
use crate::render::device::bindings::Bindings;
use crate::render::device::program::JobContext;
use crate::shader::interface::{
    FRAME_ALPHA_IS_COVERAGE, FRAME_HAS_HARD_EDGES, FRAME_HAS_HAZE, FRAME_HAS_PALETTE,
    FRAME_HAS_REGIONS, FRAME_SOURCE_WAS_OPAQUE, FRAME_TILES_VERTICALLY, FrameInfo,
};

pub struct ImageChain<'a> {
    job: JobContext<'a>,
    steps: Vec<ImageStep<'a>>,
    cpu_chain: Arc<CpuChain>,
    /// Whether the last of `steps` is also the first of `cpu_chain`, and only its pattern is drawn.
    ends_in_pattern: bool,
    /// What the last of `steps` draws to.
    result_format: TextureFormat,
    /// By step and by [`FrameInput::rank_group`].
    shared_ranks: HashMap<(usize, usize), Arc<Ranks>>,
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
        let lacks_kernel = steps
            .iter()
            .rposition(|step| step.effect.behaviour.on_cpu.is_none());
        let first_with_kernel = lacks_kernel.map_or(0, |last| last + 1);
        // A pattern comes back to be ranked, so its step and those after it are faster on the CPU with any adapter.
        let ranked = (first_with_kernel..steps.len())
            .rfind(|&index| steps[index].effect.behaviour.ranking.is_some());
        // Kernels for every step beat a GPU too, which must build their pipelines and copy the frames.
        let first_on_cpu = ranked.unwrap_or(if job.gpu.is_software || first_with_kernel == 0 {
            first_with_kernel
        } else {
            steps.len()
        });
        let drawn = first_on_cpu + usize::from(ranked.is_some());
        Ok(Self {
            job,
            steps: steps[..drawn]
                .iter()
                .map(|step| ImageStep::new(job, step, may_grow))
                .collect::<Result<_>>()?,
            cpu_chain: Arc::new(CpuChain::new(job, steps, first_on_cpu, may_grow)?),
            ends_in_pattern: ranked.is_some(),
            result_format: if drawn < steps.len() {
                WORKING_FORMAT
            } else {
                result_format
            },
            shared_ranks: HashMap::new(),
        })
    }

    /// The pixels by which every canvas grows on each side.
    pub fn growth(&self) -> u32 {
        self.steps.iter().map(|step| step.reach).sum::<u32>() + self.cpu_chain.growth()
    }

    /// The grown size of `count` frames, unless they are past a limit.
    pub fn grown(&self, size: [u32; 2], count: usize) -> Result<[u32; 2]> {
        let [width, height] = size.map(|side| side + 2 * self.growth());
        limits::check_frames(width, height, count)?;
        limits::check_effect_area([width, height])?;
        self.job.gpu.check_side(width.max(height))?;
        Ok([width, height])
    }

    /// Whether the device does the same at every moment, so that a source needs only one rectangle in a batch.
    pub fn shares_moments(&self) -> bool {
        self.steps.split_last().is_some_and(|(last, earlier)| {
            self.ends_in_pattern
                && !last.pattern_moves()
                && !earlier.iter().any(|step| step.step.changes_over_time())
        })
    }

    /// Whether any step runs on the device.
    pub fn draws(&self) -> bool {
        !self.steps.is_empty()
    }

    pub fn readback(&self, drawn: DeviceOutput, frames: &[FrameInput]) -> Readback {
        Readback {
            drawn,
            frames: frames.into(),
            rest: self.cpu_chain.clone(),
        }
    }

    /// The pictures of `frames`, in order. Frames that share a source must be neighbours.
    pub fn run(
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
            let (step, only_pattern) = (
                &self.steps[index],
                self.ends_in_pattern && index + 1 == self.steps.len(),
            );
            let moment = |frame: &FrameInput| {
                if only_pattern {
                    step.pass_moment(frame.moment)
                } else {
                    step.program.value_index(frame.moment)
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
            if only_pattern {
                return self.read_back_patterns(inputs, &quads, frames, &quad_of);
            }
            drawn = Some(self.run_step(index, inputs, &mut quads)?);
            rect_of = quad_of;
        }
        self.read_back(drawn.as_ref().unwrap_or(source), frames, &rect_of)
    }

    /// Whether a frame fills its canvas after this many steps, and not only its crop.
    fn fills_canvas(&self, steps: usize) -> bool {
        steps > 1 || (steps == 1 && !self.steps[0].step.effect.behaviour.stays_in_crop)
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
            let [x, y, width, height] = input.crop;
            let [left, top] = if self.fills_canvas(index) {
                [0, 0]
            } else {
                [x, y]
            }
            .map(|start| start + step.reach);
            let (canvas, aux_origin) = if self.fills_canvas(index + 1) {
                (
                    [
                        input.size[0] + 2 * growth,
                        input.size[1] + 2 * growth,
                        left,
                        top,
                    ],
                    [x + growth, y + growth],
                )
            } else {
                ([width, height, 0, 0], [0, 0])
            };
            let alpha = summaries
                .as_ref()
                .map(|summaries| summaries[rect])
                .or(input.alpha)
                .unwrap_or(AlphaSummary::SOLID);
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
                canvas,
                aux: inputs
                    .aux
                    .zip(input.aux)
                    .map_or([0; 4], |(texture, rect)| texture.rects[rect]),
                aux_origin_samples_flags: [
                    aux_origin[0],
                    aux_origin[1],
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
            Quad {
                input,
                source: rect,
                info,
            }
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
        let (firsts, rect_of) = deduplicate(
            quads
                .iter()
                .map(|quad| (quad.source, step.pass_moment(quad.input.moment))),
        );
        let mut passes = Vec::new();
        for (slot, pass) in step.passes.iter().enumerate() {
            let drawn: Vec<Quad> = firsts.iter().map(|&first| quads[first]).collect();
            let mut texture = step.draw_pass(pass, bindings.with_passes(&passes), &drawn)?;
            if step.step.effect.behaviour.ranking.is_some() {
                let patterns = rank(
                    texture.download(self.job.gpu)?,
                    &drawn,
                    index,
                    &mut self.shared_ranks,
                );
                let words: Vec<Vec<u32>> = patterns
                    .iter()
                    .map(|(pattern, ranks)| {
                        ranks.apply(pattern).into_iter().map(u32::from).collect()
                    })
                    .collect();
                let frames = texture
                    .rects
                    .iter()
                    .zip(&words)
                    .map(|(rect, words)| ([rect[2], rect[3]], bytemuck::cast_slice(words)));
                texture = BatchTexture::upload(
                    self.job.gpu,
                    "ranks",
                    TextureFormat::R32Uint,
                    &Vec::from_iter(frames),
                );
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

    /// The last step's source and pattern. `quad_of` has an index into `quads` for each frame.
    fn read_back_patterns(
        &mut self,
        inputs: Inputs,
        quads: &[Quad],
        frames: &[FrameInput],
        quad_of: &[usize],
    ) -> Result<Vec<Readback>> {
        let (gpu, index) = (self.job.gpu, self.steps.len() - 1);
        let step = &self.steps[index];
        let bindings = Bindings {
            source: Some(inputs.source),
            aux: inputs.aux,
            ..step.program.bindings()
        };
        let patterns = step
            .draw_pass(&step.passes[0], bindings, quads)?
            .download(gpu)?;
        let patterns = rank(patterns, quads, index, &mut self.shared_ranks);
        let sources = take_or_clone(
            inputs.source.download_texels(gpu)?,
            runs(quad_of, frames)
                .map(|(quad, _)| quads[quad].source)
                .collect(),
        );
        let readback = |((quad, frames), texels): ((usize, &[FrameInput]), Texels)| {
            let ([width, height, left, top], [_, _, own_width, own_height]) =
                (quads[quad].info.canvas, quads[quad].info.source);
            let source = WorkingFrame {
                canvas: [width, height].map(|side| side as usize),
                rect: [left, top, own_width, own_height].map(|length| length as usize),
                texels,
            };
            let (pattern, ranks) = patterns[quad].clone();
            self.readback(
                DeviceOutput::ImageAndPattern(source, pattern, ranks),
                frames,
            )
        };
        Ok(runs(quad_of, frames).zip(sources).map(readback).collect())
    }

    fn summarize_alpha(&self, texture: &BatchTexture) -> Result<Vec<AlphaSummary>> {
        let summary = |(texels, rect): (Vec<Linear>, &[u32; 4])| {
            AlphaSummary::of(
                &Vec::from_iter(texels.iter().map(Texel::alpha)),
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

    fn read_back(
        &self,
        texture: &BatchTexture,
        frames: &[FrameInput],
        rect_of: &[usize],
    ) -> Result<Vec<Readback>> {
        let drawn = take_or_clone(
            texture.download_texels(self.job.gpu)?,
            runs(rect_of, frames).map(|(rect, _)| rect).collect(),
        );
        let readback = |((rect, frames), texels): ((usize, &[FrameInput]), Texels)| {
            let [_, _, width, height] = texture.rects[rect].map(|length| length as usize);
            let frame = if self.fills_canvas(self.steps.len()) {
                WorkingFrame::new([width, height], texels)
            } else {
                WorkingFrame {
                    canvas: frames[0].size.map(|side| side as usize),
                    rect: frames[0].crop.map(|length| length as usize),
                    texels,
                }
            };
            self.readback(DeviceOutput::Image(frame), frames)
        };
        Ok(runs(rect_of, frames).zip(drawn).map(readback).collect())
    }
}

/// The frame of each of `indices`. Only one that is wanted again is copied.
fn take_or_clone(mut frames: Vec<Texels>, indices: Vec<usize>) -> impl Iterator<Item = Texels> {
    let mut uses = vec![0; frames.len()];
    indices.iter().for_each(|&index| uses[index] += 1);
    indices.into_iter().map(move |index| {
        uses[index] -= 1;
        if uses[index] == 0 {
            take(&mut frames[index])
        } else {
            frames[index].clone()
        }
    })
}

/// Each run of equal `indices`, with its part of `frames`.
fn runs<'a>(
    indices: &[usize],
    mut frames: &'a [FrameInput],
) -> impl Iterator<Item = (usize, &'a [FrameInput])> {
    indices.chunk_by(usize::eq).map(move |run| {
        (
            run[0],
            frames
                .split_off(..run.len())
                .expect("each frame has an index"),
        )
    })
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

/// Each quad's pattern, with what ranks it.
fn rank(
    patterns: Vec<Vec<u32>>,
    quads: &[Quad],
    step: usize,
    shared: &mut HashMap<(usize, usize), Arc<Ranks>>,
) -> Vec<(Arc<Vec<u32>>, Arc<Ranks>)> {
    let ranked = patterns
        .into_iter()
        .map(Arc::new)
        .zip(quads)
        .map(|(pattern, quad)| {
            let own = || Arc::new(Ranks::new(pattern.clone()));
            let ranks = quad.input.rank_group.map_or_else(own, |group| {
                shared.entry((step, group)).or_insert_with(own).clone()
            });
            (pattern, ranks)
        });
    ranked.collect()
}
