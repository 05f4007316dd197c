//! A picture's jobs: one for each of its sprites in each variant.

use std::sync::Arc;

use rayon::prelude::*;

use super::job::{Job, LoadedVariant};
use super::limits::FrameCount;
use super::runtime_map::MapWork;
use super::sprite::{Sprite, join_numbered};
use super::tileset::Tileset;
use super::timing;
use crate::diagnostic::Result;
use crate::effects::{StepContext, Subject};
use crate::import::picture::{self, BytesOf, Picture, Sheet};
use crate::limits::FrameBudget;
use crate::pixels::{Frames, Plane, Timeline, is_empty};
use crate::plan::Input;
use crate::render::{LoadedRecipe, PictureJob};
use crate::settings::{PictureSettings, Resolution, TargetKind};

/// The work that produces the frames of one sprite in one variant at one resolution.
pub struct PictureWork {
    pixels: Pixels,
    map: Option<MapWork>,
    /// Set if the frames are drawn as whole sheets, which are then cut into tiles.
    tileset: Option<Tileset>,
    /// For a texture target: the sheet that the frames go back into, and the factor that they were scaled by.
    sheet: Option<(Sheet, f64)>,
    /// The pixels that its effects add on each side.
    growth: u32,
}

enum Pixels {
    /// There are no steps, so the timeline shows the source's frames as they are.
    Unchanged(Arc<Frames>, Timeline),
    Drawn(Job),
}

/// The sprites of an input's own file, or of each of its numbered files.
pub fn decode<'a>(
    input: &Input,
    settings: &'a PictureSettings,
    bytes_of: BytesOf,
) -> Result<Vec<Picture<'a>>> {
    let Some(series) = &settings.implied.series else {
        return picture::read(&input.path, settings, bytes_of);
    };
    let (mut pictures, mut budget) = (Vec::new(), FrameBudget::default());
    for file in &series.files {
        for mut picture in picture::read(&file.path, &file.settings, bytes_of)? {
            let frames = &picture.frames.frames;
            budget.add(frames[0].size(), frames.len(), 1)?;
            picture.frames.part.clone_from(&file.name);
            pictures.push(picture);
        }
    }
    Ok(pictures)
}

/// The work at one resolution, each with the index of its variant.
pub fn work<'a>(
    input: &Input,
    pictures: Vec<Picture<'a>>,
    variants: &[LoadedVariant],
    resolution: Resolution,
    count: &mut FrameCount,
) -> Result<Vec<(usize, PictureWork)>> {
    let mut budget = FrameBudget::default();
    for size in pictures.iter().flat_map(|one| one.sizes(resolution)) {
        budget.add(size, 1, 1)?;
    }
    let sprites_for = |pictures: Vec<Picture<'a>>, recipe: Option<&LoadedRecipe>| {
        let resized = |picture| Sprite::new(picture, &input.kind, recipe, resolution);
        let sprites: Vec<Result<Sprite>> = pictures.into_par_iter().map(resized).collect();
        sprites.into_iter().collect::<Result<Vec<_>>>()
    };
    // Variants share their resized sprites, unless a recipe must first see the art at its original size.
    let is_resampled = pictures
        .iter()
        .any(|picture| picture.is_resampled(resolution));
    let own_sprites = |LoadedVariant { recipe, .. }: &LoadedVariant| {
        let recipe = recipe.runtime().weighing.as_ref().unwrap_or(recipe);
        let sees_drawn =
            !recipe.judges().is_empty() || (is_resampled && recipe.around_resize().is_some());
        sees_drawn
            .then(|| sprites_for(pictures.clone(), Some(recipe)))
            .transpose()
    };
    let own: Vec<_> = variants.iter().map(own_sprites).collect::<Result<_>>()?;
    let shared = if own.iter().all(Option::is_some) {
        Vec::new()
    } else {
        sprites_for(pictures, None)?
    };

    let mut work = Vec::new();
    for (variant, (loaded, own)) in variants.iter().zip(&own).enumerate() {
        let sprites = own.as_ref().unwrap_or(&shared);
        let plays_runs =
            loaded.variant.timing.is_some() && matches!(*input.kind, TargetKind::Atlas(_));
        let runs = plays_runs.then(|| join_numbered(input, sprites));
        for sprite in runs.as_ref().unwrap_or(sprites) {
            let factor = sprite.settings.factor(resolution);
            let context = StepContext {
                is_tileset: sprite.settings.is_tileset(),
                pixel_side: if sprite.style.has_hard_edges && factor.fract() == 0.0 {
                    factor as u32
                } else {
                    1
                },
                ..loaded.context(
                    Subject::Picture,
                    sprite.style,
                    sprite.art_size(),
                    resolution,
                )
            };
            let timeline = timeline(input, sprite, loaded)?;
            let growth = count.add(loaded.variant, context, sprite.largest_size(), &timeline)?;
            let is_whole_sheet = matches!(*input.kind, TargetKind::Texture(_))
                && sprite.settings.frame.is_none()
                && sprite.settings.animations.is_empty();
            let sheet = sprite.sheet.clone().filter(|_| is_whole_sheet);
            let sheet = sheet.map(|sheet| (sheet, factor));
            let is_changed =
                loaded.recipe.recipe.all_steps().next().is_some() && !timeline.specs.is_empty();
            let (source, timeline, tileset) = match &sprite.sheet {
                Some(sheet) if context.is_tileset && is_changed => {
                    let tileset = Tileset::new(&sprite.source, sheet.columns(), timeline);
                    (
                        Arc::new(tileset.join(&sprite.source)),
                        tileset.sheets(),
                        Some(tileset),
                    )
                }
                _ => (sprite.source.clone(), timeline, None),
            };
            let cell = tileset.as_ref().map(Tileset::cell);
            let job_of =
                |recipe: &Arc<LoadedRecipe>| job(sprite, &source, &timeline, recipe, context, cell);
            let map = MapWork::new(loaded, context, cell, job_of);
            let pixels =
                job_of(&loaded.recipe).map_or(Pixels::Unchanged(source, timeline), Pixels::Drawn);
            work.push((
                variant,
                PictureWork {
                    pixels,
                    map,
                    tileset,
                    sheet,
                    growth,
                },
            ));
        }
    }
    Ok(work)
}

fn timeline(input: &Input, sprite: &Sprite, loaded: &LoadedVariant) -> Result<Timeline> {
    let mut timeline = match &*input.kind {
        TargetKind::Flipbook(flipbook) => {
            let has_animations = !sprite.settings.animations.is_empty();
            timing::flipbook(&sprite.timeline, has_animations, flipbook.timing())?
        }
        _ => {
            let name = input.name_of(&sprite.source.part);
            timing::variant(&sprite.timeline, &name, loaded, Subject::Picture)?
        }
    };
    timing::close_loops(&mut timeline, loaded, Subject::Picture, |source| {
        is_empty(&sprite.source.frames[source].image)
    });
    Ok(timeline)
}

/// `None` if there is nothing to draw. `source` is the sprite's frames or, for a tileset, its cells joined into one sheet.
fn job(
    sprite: &Sprite,
    source: &Arc<Frames>,
    timeline: &Timeline,
    recipe: &Arc<LoadedRecipe>,
    context: StepContext,
    cell: Option<[u32; 2]>,
) -> Option<Job> {
    let recipe = match sprite
        .is_recolored
        .then(|| recipe.around_resize())
        .flatten()
    {
        Some([_, late]) => late,
        None => recipe,
    };
    let factor = sprite.settings.factor(Resolution(context.resolution)) as f32;
    (!recipe.recipe.steps.is_empty() && !timeline.specs.is_empty()).then(|| {
        Job::Picture(PictureJob {
            source: source.clone(),
            timeline: timeline.clone(),
            recipe: recipe.clone(),
            context,
            // Effects see only normals that the input sets. Those generated for `maps` are a guess, and must not change the
            // result.
            shows_normals: sprite.settings.normal.is_some(),
            cell,
            regions: sprite.regions.clone(),
            art_bounds: sprite.bounds.map(|side| side as f32 * factor),
        })
    })
}

impl PictureWork {
    /// The job that draws the frames, and the job that draws the selection's weights for a runtime map.
    pub fn jobs(&self) -> [Option<&Job>; 2] {
        let own = match &self.pixels {
            Pixels::Unchanged(..) => None,
            Pixels::Drawn(job) => Some(job),
        };
        [own, self.map.as_ref().and_then(|map| map.weighing.as_ref())]
    }

    /// About how much memory it holds once it is drawn.
    pub fn bytes(&self) -> usize {
        let (source, timeline) = match (&self.pixels, self.jobs()[0]) {
            (Pixels::Unchanged(source, timeline), _) => (source, timeline),
            (_, Some(Job::Picture(job))) => (&job.source, &job.timeline),
            _ => return 0,
        };
        let shown = timeline.specs.iter().map(|spec| spec.source);
        let grown = |index: usize| {
            source.frames[index]
                .size()
                .map(|side| (side + 2 * self.growth) as usize)
        };
        shown
            .map(grown)
            .map(|[width, height]| 4 * width * height)
            .sum()
    }

    /// `drawn` gives the result of each of [`PictureWork::jobs`] in turn.
    pub fn finish(self, mut drawn: impl FnMut() -> Frames) -> Result<Frames> {
        let mut frames = match self.pixels {
            Pixels::Unchanged(source, timeline) => unchanged(source, timeline),
            Pixels::Drawn(_) => drawn(),
        };
        if let Some(map) = self.map {
            frames = map.finish(frames, drawn)?;
        }
        if let Some(tileset) = self.tileset {
            frames = tileset.cut(&frames);
        }
        Ok(match self.sheet {
            Some((sheet, factor)) => sheet.assemble(frames, factor),
            None => frames,
        })
    }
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
        frame
            .maps
            .retain(|plane, _| !matches!(plane, Plane::Selection(_)));
    }
    result
}
