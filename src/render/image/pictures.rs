//! Pictures through image effects. On a GPU, jobs that have the same recipe and times share their batches, so that
//! hundreds of small sprites take a few draws.

use std::borrow::Cow;
use std::sync::Arc;

use super::maps;
use super::steps::{Executor, ImageSteps, check_growth};
use crate::diagnostic::Result;
use crate::effects::{Canvas, Step};
use crate::graph::{FrameSpec, RankTables, Setup, Source, Texels, masks_of};

use crate::pixels::{Frame, Frames, Plane, RgbaImage, is_opaque, texels};
use crate::render::device::threads::on_threads;
use crate::render::jobs::PictureJob;
use crate::shader::interface::{
    FRAME_HAS_NORMALS, FRAME_HAS_REGIONS, FRAME_SOURCE_WAS_OPAQUE, FRAME_TILES_VERTICALLY,
    FrameInfo,
};

/// The fewest pixels that are worth a separate thread and a round trip to the GPU.
const LEAST_SHARE: usize = 1 << 17;

/// Builds a job's graph ahead of time on a worker, so that the drawing thread need not.
pub fn prepare(job: &PictureJob) {
    let prepared = job.recipe.recipe.prepare(job.context).image;
    steps_of(job, &prepared).prepare();
}

/// One result for each job, which does not depend on the other jobs.
pub fn render(executor: Executor, jobs: &[&PictureJob]) -> Vec<Result<Frames>> {
    let Executor::Gpu(gpu) = executor else {
        return jobs
            .iter()
            .map(|job| Ok(render_alike(executor, &[job])?.remove(0)))
            .collect();
    };
    let shares = shares(jobs, gpu.threads);
    let draw = |share: &Vec<usize>| {
        render_alike(
            executor,
            &Vec::from_iter(share.iter().map(|&index| jobs[index])),
        )
    };
    let drawn = gpu.guard(|| Ok(on_threads(gpu.threads, &shares, draw)));
    let drawn = drawn.unwrap_or_else(|error| shares.iter().map(|_| Err(error.clone())).collect());
    let alone = |&index: &usize| Ok(gpu.guard(|| draw(&vec![index]))?.remove(0));
    let mut results = Vec::new();
    for (share, drawn) in shares.iter().zip(drawn) {
        let outcomes: Vec<_> = match drawn {
            Ok(drawn) => drawn.into_iter().map(Ok).collect(),
            Err(error) if jobs.len() == 1 || gpu.is_lost() => {
                share.iter().map(|_| Err(error.clone())).collect()
            }
            // Draw each job again alone, so that one faulty job does not fail the others in its batch.
            Err(_) => share.iter().map(alone).collect(),
        };
        results.extend(share.iter().zip(outcomes));
    }
    results.sort_by_key(|(index, _)| *index);
    results.into_iter().map(|(_, result)| result).collect()
}

/// The indices of `jobs`, in groups that can be drawn together and that keep some threads about equally busy.
fn shares(jobs: &[&PictureJob], threads: usize) -> Vec<Vec<usize>> {
    let pixels = |job: &&PictureJob| -> usize {
        let shown = job.timeline.specs.iter();
        shown
            .map(|spec| job.source.frames[spec.source].image.len() / 4)
            .sum()
    };
    let most = LEAST_SHARE.max(jobs.iter().map(pixels).sum::<usize>() / threads);
    let mut shares: Vec<(_, usize, Vec<usize>)> = Vec::new();
    for (index, job) in jobs.iter().enumerate() {
        let likeness = (Arc::as_ptr(&job.recipe), job.context, job.timeline.times());
        let open = shares
            .iter()
            .position(|(known, held, _)| *held < most && *known == likeness);
        let place = open.unwrap_or_else(|| {
            shares.push((likeness, 0, Vec::new()));
            shares.len() - 1
        });
        shares[place].1 += pixels(job);
        shares[place].2.push(index);
    }
    shares.into_iter().map(|(.., members)| members).collect()
}

fn steps_of<'a>(job: &'a PictureJob, prepared: &'a [Step]) -> ImageSteps<'a> {
    let setup = Setup {
        times: job.timeline.times(),
        ..Setup::default()
    };
    ImageSteps::new(&job.recipe, job.context, prepared, setup)
}

/// What a graph needs of one job.
struct Prepared<'a> {
    job: &'a PictureJob,
    /// By the index of the job's source frame, for each frame that is shown.
    sources: Vec<Option<Source<'a>>>,
    /// One for each run of frames.
    ranks: Vec<RankTables>,
    /// The indices of the job's output frames, in the order in which they are drawn.
    order: Vec<usize>,
}

fn render_alike(executor: Executor, jobs: &[&PictureJob]) -> Result<Vec<Frames>> {
    let prepared_steps = jobs[0].recipe.recipe.prepare(jobs[0].context).image;
    let (steps, times) = (steps_of(jobs[0], &prepared_steps), jobs[0].timeline.times());
    let growths = Vec::from_iter(jobs.iter().map(|job| steps.growths(&canvases(&job.source))));
    let prepared = jobs
        .iter()
        .zip(&growths)
        .map(|(job, growths)| Prepared::new(job, growths, steps.has_ranks()));
    let prepared: Vec<Prepared> = prepared.collect::<Result<_>>()?;
    let frames: Vec<FrameSpec> = prepared.iter().flat_map(|job| job.frames(&times)).collect();
    let mut pictures = steps.run(executor, &frames)?.into_iter();

    let finish = |(prepared, growths): (&Prepared, &Vec<u32>)| {
        let Prepared { job, order, .. } = prepared;
        let source_of =
            |position: usize| &job.source.frames[job.timeline.specs[order[position]].source];
        let is_kept = |plane: &&Plane| !matches!(plane, Plane::Selection(_));
        let mut result = job.timeline.frames.clone();
        for &plane in source_of(0).maps.keys().filter(is_kept) {
            let map_of = |position| {
                source_of(position)
                    .plane(plane)
                    .unwrap_or(&source_of(position).image)
            };
            let maps = match steps.moves_art() {
                true => maps::carry(
                    &steps,
                    executor,
                    plane,
                    &Vec::from_iter(prepared.frames(&times)),
                    map_of,
                )?,
                false => (0..order.len())
                    .map(|position| map_of(position).clone())
                    .collect(),
            };
            for (&index, map) in order.iter().zip(maps) {
                result.frames[index].maps.insert(plane, map);
            }
        }
        for (position, (&index, picture)) in order.iter().zip(&mut pictures).enumerate() {
            result.frames[index] = result.frames[index].grown(
                source_of(position).size(),
                growths[growths.len() - 1],
                picture,
            );
        }
        Ok(result)
    };
    prepared.iter().zip(&growths).map(finish).collect()
}

fn canvases(source: &Frames) -> Vec<Canvas> {
    let mut canvases = Vec::from_iter(
        source
            .frames
            .iter()
            .map(|frame| Canvas::new(frame.size(), frame.pivot)),
    );
    canvases.dedup();
    canvases
}

impl<'a> Prepared<'a> {
    fn new(job: &'a PictureJob, growths: &'a [u32], has_ranks: bool) -> Result<Self> {
        let specs = &job.timeline.specs;
        let mut sources: Vec<Option<Source>> = job.source.frames.iter().map(|_| None).collect();

        for spec in specs {
            let frame = &job.source.frames[spec.source];
            check_growth(frame.size(), growths[growths.len() - 1], specs.len())?;
            sources[spec.source].get_or_insert_with(|| source(job, frame, growths));
        }
        let ranks = RankTables::for_each_run(&job.timeline);
        let order = if has_ranks {
            drawing_order(job)
        } else {
            (0..specs.len()).collect()
        };
        Ok(Self {
            job,
            sources,
            ranks,
            order,
        })
    }

    fn frames(&'a self, times: &[f32]) -> impl Iterator<Item = FrameSpec<'a>> {
        self.order.iter().map(|&index| {
            let spec = self.job.timeline.specs[index];
            FrameSpec {
                source: self.sources[spec.source]
                    .as_ref()
                    .expect("each frame that is shown has a source"),
                moment: times.partition_point(|&earlier| earlier < spec.time),
                ranks: self.ranks.get(spec.run),
            }
        })
    }
}

fn source<'a>(job: &PictureJob, frame: &'a Frame, growths: &'a [u32]) -> Source<'a> {
    let normals = frame.plane(Plane::Normal).filter(|_| job.shows_normals);
    let regions = job
        .regions
        .as_ref()
        .zip(job.cell)
        .filter(|_| normals.is_none());
    let [width, height] = frame.size();
    let regions = regions.map(|(cells, cell)| {
        RgbaImage::from_fn(width, height, |x, y| cells[(x / cell[0], y / cell[1])])
    });
    let is_opaque = is_opaque(&frame.image);
    let flags = [
        (FRAME_HAS_NORMALS, normals.is_some()),
        (FRAME_HAS_REGIONS, regions.is_some()),
        (FRAME_SOURCE_WAS_OPAQUE, is_opaque),
        (
            FRAME_TILES_VERTICALLY,
            is_opaque && wraps_around(&frame.image),
        ),
    ];
    let info = FrameInfo {
        art_bounds: job.art_bounds,
        cell: job.cell.unwrap_or_default(),
        pivot: [0, 1].map(|axis| frame.pivot[axis] * frame.size()[axis] as f32),
        flags: flags
            .iter()
            .map(|&(flag, is_set)| flag * u32::from(is_set))
            .sum(),
        ..FrameInfo::default()
    };
    let aux = regions.map(Cow::Owned).or(normals.map(Cow::Borrowed));
    Source {
        art: Texels::Color(Cow::Borrowed(&frame.image)),
        aux: aux.map(Texels::Bytes),
        masks: masks_of(frame),
        info,
        growths,
    }
}

/// Whether the image tiles vertically: its last and first rows differ by at most 1.25 times as much as any two adjacent rows.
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

/// The order in which to draw the frames. Each run starts with the frame that has the most visible pixels, because the
/// first frame drawn sets the pattern ranks for the whole run.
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
