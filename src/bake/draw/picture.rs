//! A picture's jobs.

use std::sync::Arc;

use super::job::{Job, LoadedVariant, Work};
use super::limits::FrameCount;
use super::tileset::Tileset;
use super::timing;
use crate::diagnostic::Result;
use crate::effects::{StepContext, Subject};
use crate::files::Contents;
use crate::import::picture::{self, Picture};
use crate::pixels::{Frame, Frames, Plane, Timeline};
use crate::plan::Input;
use crate::plan::numbering::Numbered;
use crate::render::PictureJob;
use crate::settings::{AUTO_NORMAL, PictureSettings, Resolution, TargetKind};

/// `files` are the input's own, any later ones of a numbered run, and then its normal map if it names one.
pub fn decode(
    input: &Input,
    settings: &PictureSettings,
    files: &[(&str, Contents)],
) -> Result<Picture> {
    let (own, normal) = files.split_at(1 + input.later_paths.len());
    let normal = normal.first().map(|(path, file)| (*path, &*file.bytes));
    let read =
        |(path, file): &(&str, Contents)| picture::read((path, &file.bytes), normal, settings);
    let duration = |path: &str| {
        Numbered::new(path.rsplit_once('.').map_or(path, |(stem, _)| stem)).duration_ms()
    };
    let frames = match own {
        [only] => read(only)?,
        run => picture::sequence(
            run.iter()
                .map(|file| Ok((read(file)?, duration(file.0))))
                .collect::<Result<_>>()?,
        ),
    };
    Picture::new(frames, settings)
}

/// The work for each variant at one resolution.
pub fn work(
    input: &Input,
    settings: &PictureSettings,
    picture: Picture,
    variants: &[LoadedVariant],
    resolution: Resolution,
    count: &mut FrameCount,
) -> Result<Vec<Work>> {
    let Picture { mut frames, style } = picture.scaled(settings, resolution)?;
    if settings.normal.as_deref() == Some(AUTO_NORMAL) || input.kind.maps().contains(&Plane::Normal)
    {
        picture::add_normals(&mut frames);
    }
    let selected = picture::select(&frames, settings)?;
    let largest = frames
        .frames
        .iter()
        .map(Frame::size)
        .max_by_key(|&[width, height]| u64::from(width) * u64::from(height))
        .unwrap_or_default();
    let mut timelines = Vec::new();
    for loaded in variants {
        let timeline = match &*input.kind {
            TargetKind::Flipbook(flipbook) => timing::flipbook(
                &selected,
                !settings.animations.is_empty(),
                flipbook.timing(),
            )?,
            _ => timing::variant(&selected, &input.name, loaded.variant)?,
        };
        count.add(
            loaded.variant,
            loaded.context(Subject::Picture, style, resolution),
            largest,
            &timeline,
        )?;
        timelines.push(timeline);
    }
    let mut source = Some(Arc::new(frames));
    let work = variants
        .iter()
        .zip(timelines)
        .enumerate()
        .map(|(index, (loaded, timeline))| {
            // The last one may then take the pixels without a copy.
            let source = if index + 1 == variants.len() {
                source.take()
            } else {
                source.clone()
            }
            .expect("it is taken last");
            if loaded.recipe.recipe.steps.is_empty() || timeline.specs.is_empty() {
                return Work::Done(unchanged(source, timeline));
            }
            // Normals that only `maps` asked for are a guess, which must not change what effects do.
            let (context, shows_normals) = (
                loaded.context(Subject::Picture, style, resolution),
                settings.normal.is_some(),
            );
            let context = StepContext {
                is_tileset: settings.is_tileset(),
                ..context
            };
            let job = |source, timeline, cell| {
                Job::Picture(PictureJob {
                    source,
                    timeline,
                    recipe: loaded.recipe.clone(),
                    context,
                    shows_normals,
                    cell,
                })
            };
            if !settings.is_tileset() {
                return Work::Draw(job(source, timeline, None));
            }
            let tileset = Tileset::new(&source, timeline);
            Work::Tileset(
                job(
                    Arc::new(tileset.join(&source)),
                    tileset.sheets(),
                    Some(tileset.cell()),
                ),
                tileset,
            )
        });
    Ok(work.collect())
}

fn unchanged(source: Arc<Frames>, timeline: Timeline) -> Frames {
    let is_in_order = timeline
        .specs
        .iter()
        .map(|spec| spec.source)
        .eq(0..source.frames.len());
    let sources = match is_in_order {
        true => Arc::unwrap_or_clone(source).frames,
        false => timeline
            .specs
            .iter()
            .map(|spec| source.frames[spec.source].clone())
            .collect(),
    };
    let mut result = timeline.frames;
    for (frame, source) in result.frames.iter_mut().zip(sources) {
        (frame.image, frame.maps) = (source.image, source.maps);
    }
    result
}
