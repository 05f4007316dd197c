//! Reading an input's files, and finding or planning its drawing at each resolution.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::drawing::Drawing;
use super::job::{Job, LoadedVariant, Work};
use super::limits::{FrameCount, check_header};
use super::recipes::Recipes;
use super::{caps, picture, texture, timing, view};
use crate::bake::context::Context;
use crate::bake::survey::task::{Task, may_pass_through, model_files, named_files, recipe_files};
use crate::cache::RecordEntry;
use crate::diagnostic::{Diagnostic, Result};
use crate::effects::Subject;
use crate::files::Contents;
use crate::import::{self, model::Reading};
use crate::mesh::Layout;
use crate::pixels::{Frames, Plane, normals};
use crate::plan::{Input, Source, Variant};
use crate::render::Environment;
use crate::scene::{Scene, file_stem};
use crate::settings::TargetKind;

/// An input that is decoded and ready to draw.
pub struct Loaded {
    /// The record entry for the bytes that were decoded. It differs from the survey's if a file was saved in between.
    pub entry: RecordEntry,
    /// One for each resolution.
    drawings: Vec<Planned>,
    model: Option<LaidOutModel>,
    source: Option<Arc<[u8]>>,
    notes: Vec<String>,
}

enum Planned {
    Cached(Drawing),
    /// The work to do, each item with the index of its variant.
    Work(Vec<(usize, Work)>),
}

/// What a texture target's export needs beside the drawings.
pub struct LaidOutModel {
    pub scene: Arc<Scene>,
    /// One for each resolution.
    pub layouts: Vec<Arc<Layout>>,
}

/// An input after the draw stage.
pub struct Drawn {
    pub entry: RecordEntry,
    /// One for each resolution, with `true` if it was newly drawn and not found in a cache.
    pub drawings: Vec<(Arc<Drawing>, bool)>,
    pub model: Option<LaidOutModel>,
    /// The bytes of the input's file, if that may be copied to the output unchanged.
    pub source: Option<Arc<[u8]>>,
    /// Notes for the user on what the baker decided.
    pub notes: Vec<String>,
}

pub fn load(context: &Context, recipes: &Recipes, task: &Task) -> Result<Loaded> {
    let (input, resolutions) = (task.input, &task.target.delivery.resolutions);
    let source = match input.source {
        Source::File => context.files.read_any(&input.path)?,
        _ => context.files.read(&input.path)?,
    };
    check_header(task, &source.bytes)?;
    let variants = load_variants(recipes, input)?;

    let contents = named_files(input).map(|path| Ok((path, context.files.read(path)?)));
    let contents: Vec<_> = std::iter::once(Ok((&*input.path, source.clone())))
        .chain(contents)
        .collect::<Result<_>>()?;
    let named = |path: &str| {
        &*contents
            .iter()
            .find(|(known, _)| *known == path)
            .expect("each was just read")
            .1
            .bytes
    };
    let side_files = read_side_files(context, input, &named)?;
    let files = contents
        .iter()
        .map(|(path, file)| ((*path).to_owned(), Some(file.digest)))
        .chain(
            side_files
                .values()
                .map(|(path, file)| (path.clone(), file.as_ref().ok().map(|file| file.digest))),
        )
        .chain(recipe_files(input).map(|path| (path.to_owned(), recipes.digest(path))));
    let entry = task.entry(files.collect())?;
    let cached = entry
        .drawings
        .iter()
        .map(|&key| (!context.force).then(|| context.drawing(key)).flatten());
    let cached: Vec<Option<Drawing>> = cached.collect();

    let read_side_file = |path: &str| match side_files.get(path) {
        Some((_, file)) => Ok(file.clone()?.bytes),
        None => match contents.iter().find(|(known, _)| *known == path) {
            Some((_, file)) => Ok(file.bytes.clone()),
            None => Err(Diagnostic::new(format!(
                "{path} is not one of the model's side files"
            ))),
        },
    };
    let warn = |warning| context.warn(warning);
    let reading = |settings| Reading {
        settings,
        read: &read_side_file,
        warn: &warn,
        keeps_poses: input.subject() == Subject::View,
    };
    let mut loaded = Loaded {
        entry,
        drawings: Vec::new(),
        model: None,
        source: may_pass_through(input).then(|| source.bytes.clone()),
        notes: Vec::new(),
    };
    let mut count = FrameCount::new(task);
    let missing = cached.iter().filter(|drawing| drawing.is_none()).count();
    match (&input.source, &*input.kind) {
        (Source::Model(view), TargetKind::Texture(settings)) => {
            let mut scene = import::model::scene(&input.path, &source.bytes, &reading(view))?;
            let (variant, caps) = caps::for_texture(&mut scene, &variants[0])?;
            scene.materials = scene.peak_materials();
            let mut model = LaidOutModel {
                scene: Arc::new(scene),
                layouts: Vec::new(),
            };
            for (&resolution, cached) in resolutions.iter().zip(cached) {
                let (scene, variant) = (&model.scene, &variant);
                let mut layout =
                    texture::layout(context, scene, settings, variant, resolution, task.cell)?;
                caps.add_to(&mut layout);
                let map = texture::add_runtime(
                    context,
                    scene,
                    &mut layout,
                    settings,
                    variant,
                    resolution,
                )?;
                let layout = Arc::new(layout);
                let maps = texture::work(scene, &layout, settings, variant, resolution);
                let work = [maps].into_iter().chain(map).map(|work| (0, work));
                // Cached maps must fit this layout: the machine that baked them may have unwrapped the model a little
                // differently.
                let cached = cached.filter(|drawing| drawing.layout == Some(layout.digest()));
                (loaded.drawings)
                    .push(cached.map_or(Planned::Work(work.collect()), Planned::Cached));
                model.layouts.push(layout);
            }
            loaded.notes.push(model.layouts[0].note.clone());
            loaded.model = Some(model);
        }
        _ if missing == 0 => {
            loaded.drawings = cached.into_iter().flatten().map(Planned::Cached).collect()
        }
        (Source::File, _) => loaded.drawings.push(Planned::Work(Vec::new())),
        (Source::Model(settings), _) => {
            let reading = reading(settings);
            let read_scene = |path: &str| import::model::scene(path, named(path), &reading);
            let mut scene = read_scene(&input.path)?;
            view::name_undrawn_extensions(context, &scene);
            for attachment in &settings.attach {
                let attached = read_scene(&attachment.path)?;
                view::name_undrawn_extensions(context, &attached);
                scene.attach(
                    attached,
                    file_stem(&attachment.path),
                    &attachment.to,
                    view::transform(attachment),
                )?;
            }
            for path in settings
                .clips_from
                .iter()
                .filter(|path| **path != input.path)
            {
                import::model::borrow_clips(&mut scene, path, named(path), &reading)?;
            }
            caps::add_materials(&mut scene, &variants)?;
            let panorama = settings
                .light
                .environment
                .as_ref()
                .map(|path| import::picture::panorama::read(path, named(path)))
                .transpose()?;
            let model = view::LitModel {
                scene: Arc::new(scene),
                environment: panorama.map(|panorama| Arc::new(Environment::new(&panorama))),
            };
            for (&resolution, cached) in resolutions.iter().zip(cached) {
                let (work, note) =
                    view::work(input, settings, &model, &variants, resolution, &mut count)?;
                loaded.notes = Vec::from_iter(note);
                let work = work.into_iter().enumerate().collect();
                loaded
                    .drawings
                    .push(cached.map_or(Planned::Work(work), Planned::Cached));
            }
        }
        (Source::Picture(settings), _) => {
            let decoded =
                std::iter::repeat_n(picture::decode(input, settings, &named)?, resolutions.len());
            for ((&resolution, cached), decoded) in resolutions.iter().zip(cached).zip(decoded) {
                let work = picture::work(input, decoded, &variants, resolution, &mut count)?;
                let boxed = |(variant, work)| (variant, Work::Picture(Box::new(work)));
                let work = work.into_iter().map(boxed).collect();
                loaded
                    .drawings
                    .push(cached.map_or(Planned::Work(work), Planned::Cached));
            }
        }
    }
    for job in loaded.jobs() {
        if let Job::Texture(job) = job {
            count.add_maps(job)?;
        }
    }
    Ok(loaded)
}

/// A recipe is checked again here, now that the colours of its palette files are known.
fn load_variants<'a>(recipes: &Recipes, input: &'a Input) -> Result<Vec<LoadedVariant<'a>>> {
    let subject = input.subject();
    let load = |variant: &'a Variant| {
        let recipe = recipes.of(&variant.recipe)?;
        match recipe.recipe.errors(subject).into_iter().next() {
            Some(error) => Err(error),
            None => Ok(LoadedVariant { variant, recipe }),
        }
    };
    input.variants().iter().map(load).collect()
}

/// Reads the files that a model refers to. Maps each path as the model spells it to the path on disk and the contents. A
/// read error is kept and not returned, because the file may never be needed.
fn read_side_files<'a>(
    context: &Context,
    input: &Input,
    bytes_of: &dyn Fn(&str) -> &'a [u8],
) -> Result<BTreeMap<String, (String, Result<Contents>)>> {
    let mut paths = Vec::new();
    for path in model_files(input) {
        paths.extend(import::model::side_files(path, bytes_of(path))?);
    }
    let read = |path: String| {
        let on_disk = context.locate(&path)?;
        let contents = context.files.read(&on_disk);
        Ok((path, (on_disk, contents)))
    };
    paths.into_iter().map(read).collect()
}

impl Loaded {
    fn work(&self) -> impl Iterator<Item = &Work> {
        let all = self.drawings.iter().flat_map(|planned| match planned {
            Planned::Work(work) => &work[..],
            Planned::Cached(_) => &[],
        });
        all.map(|(_, work)| work)
    }

    pub fn jobs(&self) -> impl Iterator<Item = &Job> {
        self.work().flat_map(Work::jobs)
    }

    /// About how much memory it holds once it is drawn.
    pub fn bytes(&self) -> usize {
        self.work().map(Work::bytes).sum::<usize>()
            + self.source.as_ref().map_or(0, |source| source.len())
    }

    /// `results` has one for each of [`Loaded::jobs`].
    pub fn finish(self, input: &Input, results: Vec<Frames>) -> Result<Drawn> {
        let mut results = results.into_iter();
        let mut next = || results.next().expect("each job has a result");
        let mut drawings = Vec::new();
        for (index, planned) in self.drawings.into_iter().enumerate() {
            let work = match planned {
                Planned::Cached(drawing) => {
                    drawings.push((Arc::new(drawing), false));
                    continue;
                }
                Planned::Work(work) => work,
            };
            let variants = work.into_iter().map(|(variant, work)| {
                let variant = &input.variants()[variant];
                let mut frames = match work {
                    Work::Done(frames) => frames,
                    Work::Draw(_) => next(),
                    Work::Picture(work) => work.finish(&mut next)?,
                    Work::Played(_, map) => map.finish(next(), &mut next)?,
                };
                if input.subject() != Subject::Texture
                    && variant.recipe.all_steps().next().is_some()
                {
                    frames.frames.iter_mut().for_each(normals::flatten_halo);
                }
                if !input.is_model() && input.kind.maps().contains(&Plane::Albedo) {
                    // A picture is not lit, so it is its own albedo.
                    frames.frames.iter_mut().for_each(|frame| {
                        drop(frame.maps.insert(Plane::Albedo, frame.image.clone()))
                    });
                }
                variant
                    .timing
                    .inspect(|timing| timing::end_loops(&mut frames, *timing));
                Ok((variant.name.clone(), Arc::new(frames)))
            });
            let layout = self
                .model
                .as_ref()
                .map(|model| model.layouts[index].digest());
            drawings.push((
                Arc::new(Drawing {
                    variants: variants.collect::<Result<_>>()?,
                    layout,
                }),
                true,
            ));
        }
        Ok(Drawn {
            entry: self.entry,
            drawings,
            model: self.model,
            source: self.source,
            notes: self.notes,
        })
    }
}
