//! Pictures through image effects. Jobs that have the same recipe and times share their batches, so that hundreds
//! of small sprites take a few draws.

use std::borrow::Cow;
use std::sync::Arc;

use wgpu::TextureFormat;

use super::frame_input::FrameInput;
use super::image_chain::ImageChain;
use super::pending::{DeviceOutput, PendingFrames, Readback};
use crate::diagnostic::Result;
use crate::pixels::{
    AlphaSummary, Frame, FrameSpec, Frames, Plane, RgbaImage, is_opaque, regions, texels,
};
use crate::render::device::batch::{self, BatchTexture, COLOR_FORMAT};
use crate::render::device::gpu::Gpu;
use crate::render::device::program::JobContext;
use crate::render::jobs::PictureJob;

/// One frame of one job's result.
#[derive(Clone, Copy)]
struct Wanted {
    job: usize,
    index: usize,
    spec: FrameSpec,
}

impl Wanted {
    /// Whether the two differ only in their time.
    fn shares_source(&self, other: &Self) -> bool {
        (self.job, self.spec.source, self.spec.run)
            == (other.job, other.spec.source, other.spec.run)
            && self.spec.time != other.spec.time
    }
}

pub fn render(gpu: &Gpu, jobs: &[&PictureJob]) -> Vec<Result<PendingFrames>> {
    let mut groups: Vec<(_, Vec<usize>)> = Vec::new();
    for (index, job) in jobs.iter().enumerate() {
        let likeness = (
            Arc::as_ptr(&job.recipe),
            job.context,
            job.cell.is_some(),
            job.timeline.times(),
        );
        match groups.iter_mut().find(|(known, _)| *known == likeness) {
            Some((_, members)) => members.push(index),
            None => groups.push((likeness, vec![index])),
        }
    }
    let mut results = Vec::new();
    for (_, members) in groups {
        let group: Vec<&PictureJob> = members.iter().map(|&index| jobs[index]).collect();
        let alone = |job: &&PictureJob| {
            gpu.guard(|| render_alike(gpu, &[job]))
                .map(|mut results| results.remove(0))
        };
        let outcomes: Vec<_> = match gpu.guard(|| render_alike(gpu, &group)) {
            Ok(drawn) => drawn.into_iter().map(Ok).collect(),
            Err(error) if group.len() == 1 || gpu.is_lost() => {
                group.iter().map(|_| Err(error.clone())).collect()
            }
            // One job's fault must not fail those that happen to be drawn with it.
            Err(_) => group.iter().map(alone).collect(),
        };
        results.extend(members.into_iter().zip(outcomes));
    }
    results.sort_by_key(|(index, _)| *index);
    results.into_iter().map(|(_, result)| result).collect()
}

fn render_alike(gpu: &Gpu, jobs: &[&PictureJob]) -> Result<Vec<PendingFrames>> {
    let first = jobs[0];
    let (steps, times) = (
        first.recipe.recipe.prepare(first.context).image,
        first.timeline.times(),
    );
    let context = JobContext {
        gpu,
        recipe: &first.recipe,
        step_context: first.context,
        times: &times,
    };
    let mut chain = ImageChain::new(context, &steps, first.cell.is_none(), COLOR_FORMAT)?;

    let in_order = |(job, own): (usize, &&PictureJob)| {
        Vec::from_iter(drawing_order(own).into_iter().map(|index| Wanted {
            job,
            index,
            spec: own.timeline.specs[index],
        }))
    };
    let wanted: Vec<Wanted> = jobs.iter().enumerate().flat_map(in_order).collect();
    let mut sizes = Vec::new();
    for run in wanted.chunk_by(Wanted::shares_source) {
        let job = jobs[run[0].job];
        let size = chain.grown(
            job.source.frames[run[0].spec.source].size(),
            job.timeline.specs.len(),
        )?;
        let later = if chain.shares_moments() { [0, 0] } else { size };
        sizes.extend(std::iter::once(size).chain(std::iter::repeat_n(later, run.len() - 1)));
    }
    let mut results: Vec<PendingFrames> = jobs
        .iter()
        .map(|job| without_colors(job, chain.growth()).into())
        .collect();
    let summarizes_alpha = steps
        .first()
        .is_some_and(|step| chain.draws() && step.effect.image().calls("peak_alpha"));
    for range in batch::batches(gpu, &sizes) {
        let mut rest = &wanted[range];
        let readbacks = match chain.draws() {
            true => run_batch(context, &mut chain, jobs, rest, summarizes_alpha)?,
            false => rest
                .iter()
                .map(|one| undrawn(context, &chain, jobs[one.job], one.spec))
                .collect(),
        };
        for readback in readbacks {
            let shown;
            (shown, rest) = rest.split_at(readback.frames.len());
            results[shown[0].job].add(readback, shown.iter().map(|one| one.index).collect());
        }
    }
    Ok(results)
}

/// A frame whose every step is left to the CPU.
fn undrawn(context: JobContext, chain: &ImageChain, job: &PictureJob, spec: FrameSpec) -> Readback {
    let input = FrameInput {
        size: job.source.frames[spec.source].size(),
        moment: context.moment(spec.time),
        style: job.context.style,
        cell: job.cell.unwrap_or_default(),
        ..FrameInput::default()
    };
    chain.readback(
        DeviceOutput::Source(job.source.clone(), spec.source),
        &[input],
    )
}

fn run_batch(
    context: JobContext,
    chain: &mut ImageChain,
    jobs: &[&PictureJob],
    batch: &[Wanted],
    summarizes_alpha: bool,
) -> Result<Vec<Readback>> {
    let (mut colors, mut auxes, mut inputs) = (Vec::new(), Vec::new(), Vec::new());
    for run in batch.chunk_by(Wanted::shares_source) {
        let (job, spec) = (jobs[run[0].job], run[0].spec);
        let frame = &job.source.frames[spec.source];
        let (size, normal) = (
            frame.size(),
            frame.plane(Plane::Normal).filter(|_| job.shows_normals),
        );
        let regions = job
            .cell
            .filter(|_| normal.is_none())
            .map(|cell| regions::of_tileset(&frame.image, cell));
        let (has_regions, aux) = (
            regions.is_some(),
            regions.map(Cow::Owned).or(normal.map(Cow::Borrowed)),
        );
        let is_opaque = is_opaque(&frame.image);
        let alphas = || texels(&frame.image).iter().map(|pixel| pixel[3]);
        let input = FrameInput {
            source: colors.len(),
            size,
            crop: [0, 0, size[0], size[1]],
            aux: aux.as_ref().map(|_| auxes.len()),
            is_opaque,
            has_regions,
            rank_group: job
                .timeline
                .is_timed
                .then_some(spec.run * jobs.len() + run[0].job),
            style: job.context.style,
            tiles_vertically: is_opaque && wraps_around(&frame.image),
            cell: job.cell.unwrap_or_default(),
            alpha: summarizes_alpha
                .then(|| AlphaSummary::of(&Vec::from_iter(alphas()), size[0] as usize)),
            ..FrameInput::default()
        };
        colors.push((size, &frame.image.as_raw()[..]));
        auxes.extend(aux);
        inputs.extend(run.iter().map(|one| FrameInput {
            moment: context.moment(one.spec.time),
            ..input
        }));
    }
    let auxes = Vec::from_iter(
        auxes
            .iter()
            .map(|aux| (aux.dimensions().into(), &aux.as_raw()[..])),
    );
    let aux = (!auxes.is_empty()).then(|| {
        BatchTexture::upload(
            context.gpu,
            "normal maps and regions",
            TextureFormat::Rgba8Uint,
            &auxes,
        )
    });
    chain.run(
        &BatchTexture::upload(context.gpu, "pictures", TextureFormat::Rgba8Unorm, &colors),
        aux.as_ref(),
        &inputs,
    )
}

/// Whether the step from the last row to the first is at most a quarter sharper than the sharpest between other rows.
fn wraps_around(image: &RgbaImage) -> bool {
    let rows: Vec<&[u8]> = image
        .as_raw()
        .chunks_exact(image.width() as usize * 4)
        .collect();
    let step = |one: &[u8], next: &[u8]| -> u32 {
        one.iter()
            .zip(next)
            .map(|(one, next)| u32::from(one.abs_diff(*next)))
            .sum()
    };
    let sharpest = rows
        .windows(2)
        .map(|pair| step(pair[0], pair[1]))
        .max()
        .unwrap_or(0);
    step(rows[0], rows[rows.len() - 1]) <= sharpest + sharpest / 4
}

/// Each run of time starts with its most covered frame, because that one ranks patterns for all.
fn drawing_order(job: &PictureJob) -> Vec<usize> {
    if !job.timeline.is_timed || job.source.frames.len() == 1 {
        return (0..job.timeline.specs.len()).collect();
    }
    let coverage: Vec<usize> = job
        .source
        .frames
        .iter()
        .map(|frame| visible_pixels(&frame.image))
        .collect();
    let runs = job.timeline.runs().map(|run| {
        let most_covered = most_covered(run.clone(), |index| {
            coverage[job.timeline.specs[index].source]
        });
        (most_covered..run.end).chain(run.start..most_covered)
    });
    runs.flatten().collect()
}

pub fn visible_pixels(image: &RgbaImage) -> usize {
    texels(image).iter().filter(|pixel| pixel[3] > 0).count()
}

/// Of the most covered frames of a run, the one nearest to its middle.
pub fn most_covered(run: std::ops::Range<usize>, coverage: impl Fn(usize) -> usize) -> usize {
    let middle = run.start + run.len() / 2;
    run.min_by_key(|&index| (usize::MAX - coverage(index), index.abs_diff(middle)))
        .unwrap_or(middle)
}

/// The result with everything but its colour planes.
fn without_colors(job: &PictureJob, growth: u32) -> Frames {
    let mut result = job.timeline.frames.clone();
    for (frame, spec) in result.frames.iter_mut().zip(&job.timeline.specs) {
        let source = &job.source.frames[spec.source];
        *frame = Frame {
            maps: source.maps.clone(),
            ..frame.without_planes()
        }
        .grown(source.size(), growth, RgbaImage::default());
    }
    result
}
