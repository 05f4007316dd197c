//! Pictures through image effects, many inputs to a page.

use std::sync::Arc;

use wgpu::TextureFormat;

use super::PictureJob;
use super::chain::Chain;
use super::gpu::Gpu;
use super::page::{self, COLOR_FORMAT, Page};
use super::prints::{PendingFrames, Print};
use super::tile::Tile;
use crate::diagnostic::Result;
use crate::effects::Subject;
use crate::keyframe::frame_time;
use crate::limits;
use crate::pixels::{Frame, Frames, Plane, RgbaImage, has_hard_alpha};

/// One frame of a result.
#[derive(Clone, Copy)]
struct Wanted {
    job: usize,
    /// The frame of the input that it shows.
    source: usize,
    /// Its place in the result.
    index: usize,
}

impl Wanted {
    fn shows_the_same(&self, other: &Self) -> bool {
        (self.job, self.source) == (other.job, other.source)
    }
}

pub fn render(gpu: &Gpu, jobs: Vec<PictureJob>) -> Vec<Result<PendingFrames>> {
    let mut results: Vec<_> = jobs.iter().map(|_| Ok(Frames::default().into())).collect();
    let mut order: Vec<usize> = (0..jobs.len()).collect();
    let likeness = |&index: &usize| (Arc::as_ptr(&jobs[index].look), jobs[index].flipbook);
    order.sort_by_key(likeness);
    for alike in order.chunk_by(|one, next| likeness(one) == likeness(next)) {
        let group: Vec<&PictureJob> = alike.iter().map(|&index| &jobs[index]).collect();
        let outcomes = gpu
            .guard(|| render_alike(gpu, &group))
            .unwrap_or_else(|error| group.iter().map(|_| Err(error.clone())).collect());
        for (&index, outcome) in alike.iter().zip(outcomes) {
            results[index] = outcome;
        }
    }
    results
}

fn render_alike(gpu: &Gpu, jobs: &[&PictureJob]) -> Result<Vec<Result<PendingFrames>>> {
    let PictureJob { look, flipbook, .. } = jobs[0];
    let (_, steps) = look.recipe.stages(Subject::Picture, flipbook.is_some());
    if steps.is_empty() {
        return Ok(jobs.iter().map(|job| unchanged(job)).collect());
    }
    let count = flipbook.unwrap_or(1);
    let times: Vec<f32> = (0..count).map(|index| frame_time(index, count)).collect();
    let mut chain = Chain::new(gpu, &steps, look, &times, COLOR_FORMAT)?;

    let mut wanted = Vec::new();
    let mut sizes = Vec::new();
    let mut results = Vec::new();
    for (job_index, job) in jobs.iter().enumerate() {
        let sources = sources(job);
        let size = |source: usize| {
            chain.grown(
                job.frames.frames[source].image.dimensions().into(),
                sources.len(),
            )
        };
        let order = drawing_order(job, &sources);
        results.push(
            order
                .iter()
                .map(|&index| size(sources[index]))
                .collect::<Result<Vec<_>>>()
                .map(|grown| {
                    sizes.extend(grown);
                    wanted.extend(order.iter().map(|&index| Wanted {
                        job: job_index,
                        source: sources[index],
                        index,
                    }));
                    PendingFrames::from(blank_result(job, &sources, chain.growth()))
                }),
        );
    }

    if chain.shares_moments() {
        let later = sizes.iter_mut().skip(1).zip(wanted.windows(2));
        later
            .filter(|(_, pair)| pair[0].shows_the_same(&pair[1]))
            .for_each(|(size, _)| *size = [0, 0]);
    }
    let is_hard = |job: &&PictureJob| {
        job.frames
            .frames
            .iter()
            .all(|frame| has_hard_alpha(&frame.image))
    };
    let hard: Vec<bool> = jobs.iter().map(is_hard).collect();
    for batch in page::batches(gpu, &sizes) {
        let mut rest = &wanted[batch];
        for print in run_batch(gpu, &mut chain, jobs, &hard, rest)? {
            let shown;
            (shown, rest) = rest.split_at(print.count());
            if let Ok(result) = &mut results[shown[0].job] {
                result.add(print, shown.iter().map(|one| one.index).collect());
            }
        }
    }
    Ok(results)
}

fn run_batch(
    gpu: &Gpu,
    chain: &mut Chain,
    jobs: &[&PictureJob],
    hard: &[bool],
    batch: &[Wanted],
) -> Result<Vec<Print>> {
    let (mut colors, mut normals, mut tiles) = (Vec::new(), Vec::new(), Vec::new());
    for run in batch.chunk_by(Wanted::shows_the_same) {
        let job = jobs[run[0].job];
        let frame = &job.frames.frames[run[0].source];
        let size = frame.image.dimensions().into();
        let alphas = || frame.image.pixels().map(|pixel| pixel[3]);
        let most = alphas()
            .find(|&alpha| alpha == 255)
            .or_else(|| alphas().max());
        let tile = Tile {
            source: colors.len(),
            size,
            side: frame.plane(Plane::Normal).map(|_| normals.len()),
            ranking: job.flipbook.map(|_| run[0].job),
            has_hard_alpha: hard[run[0].job],
            is_tiling: alphas().all(|alpha| alpha == 255) && wraps_around(&frame.image),
            peak_alpha: f32::from(most.unwrap_or(0)) / 255.0,
            ..Tile::default()
        };
        colors.push((size, &frame.image.as_raw()[..]));
        normals.extend(
            frame
                .plane(Plane::Normal)
                .map(|normal| (size, &normal.as_raw()[..])),
        );
        tiles.extend(run.iter().map(|one| Tile {
            moment: job.flipbook.map_or(0, |_| one.index),
            ..tile
        }));
    }
    let side = (!normals.is_empty()).then(|| Page::upload(gpu, TextureFormat::Rgba8Uint, &normals));
    chain.run(
        &Page::upload(gpu, TextureFormat::Rgba8Unorm, &colors),
        side.as_ref(),
        &tiles,
    )
}

/// Whether the step from the last row to the first is no sharper than the steps between other rows.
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

/// The frame of the input that each frame of the result shows.
fn sources(job: &PictureJob) -> Vec<usize> {
    let frames = &job.frames.frames;
    let Some(count) = job.flipbook else {
        return (0..frames.len()).collect();
    };
    let ends: Vec<f64> = frames
        .iter()
        .scan(0.0, |end, frame| {
            *end += f64::from(frame.duration_ms.unwrap_or(1.0));
            Some(*end)
        })
        .collect();
    let Some(total) = ends.last() else {
        return Vec::new();
    };
    let shown = |index: u32| {
        let middle = (f64::from(index) + 0.5) / f64::from(count) * total;
        ends.partition_point(|&end| end <= middle)
            .min(frames.len() - 1)
    };
    (0..count).map(shown).collect()
}

/// A flipbook starts with its fullest frame, nearest the middle, because that one ranks the pattern for all.
fn drawing_order(job: &PictureJob, sources: &[usize]) -> Vec<usize> {
    let mut order: Vec<usize> = (0..sources.len()).collect();
    if job.flipbook.is_some() {
        let visible = |frame: &Frame| frame.image.pixels().filter(|pixel| pixel[3] > 0).count();
        let fullness: Vec<usize> = match &job.frames.frames[..] {
            [_] => vec![0],
            frames => frames.iter().map(visible).collect(),
        };
        let badness = |&index: &usize| {
            (
                usize::MAX - fullness[sources[index]],
                index.abs_diff(sources.len() / 2),
            )
        };
        order.rotate_left((0..sources.len()).min_by_key(badness).unwrap_or(0));
    }
    order
}

/// The result with everything but its pixels.
fn blank_result(job: &PictureJob, sources: &[usize], growth: u32) -> Frames {
    let blank = |(index, &source): (usize, &usize)| {
        let frame = &job.frames.frames[source];
        let frame = frame.grown(
            frame.image.dimensions().into(),
            growth,
            RgbaImage::default(),
        );
        match job.flipbook {
            Some(_) => Frame {
                name: index.to_string(),
                duration_ms: None,
                maps: Default::default(),
                ..frame
            },
            None => frame,
        }
    };
    let frames = sources.iter().enumerate().map(blank).collect();
    match job.flipbook {
        Some(_) => Frames {
            frames,
            ..Frames::default()
        },
        None => Frames {
            frames,
            animations: job.frames.animations.clone(),
            sheet_columns: job.frames.sheet_columns,
        },
    }
}

fn unchanged(job: &PictureJob) -> Result<PendingFrames> {
    let sources = sources(job);
    let mut result = blank_result(job, &sources, 0);
    for (frame, &source) in result.frames.iter_mut().zip(&sources) {
        let image = &job.frames.frames[source].image;
        limits::check_frames(image.width(), image.height(), sources.len())?;
        frame.image = image.clone();
    }
    Ok(result.into())
}
