//! The work on one input before and after the device draws it.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::context::Context;
use super::describe;
use super::device::{Draw, Drawn};
use super::looks::Looks;
use super::product::Product;
use super::survey::Task;
use crate::cache::Entry;
use crate::diagnostic::{Diagnostic, Result};
use crate::export::{self, OutputFile};
use crate::files::Contents;
use crate::pixels::Frames;
use crate::plan::{Input, Source, Variant};
use crate::render::{Look, PictureJob, TextureJob, ViewJob};
use crate::scene::Scene;
use crate::settings::{PictureSettings, TargetKind, TextureSettings, ViewSettings};
use crate::{import, mesh};

/// An input that is decoded and ready to draw.
pub struct Loaded {
    /// It describes the bytes that were decoded, even if a file was saved again after the survey.
    pub entry: Entry,
    /// One for each variant.
    pub draws: Vec<Draw>,
}

pub fn needs_device(input: &Input) -> bool {
    let variants = input.variants.as_deref().unwrap_or_default();
    matches!(input.source, Source::Model(_))
        || matches!(*input.kind, TargetKind::Flipbook(_))
        || variants
            .iter()
            .any(|variant| !variant.recipe.steps.is_empty())
}

impl Task<'_> {
    pub fn variants(&self) -> &[Variant] {
        self.input.variants.as_deref().unwrap_or_default()
    }

    pub fn is_model(&self) -> bool {
        matches!(self.input.source, Source::Model(_))
    }

    fn flipbook_frames(&self) -> Option<u32> {
        match &*self.input.kind {
            TargetKind::Flipbook(settings) => Some(settings.frames),
            _ => None,
        }
    }

    pub fn load(&self, context: &Context, looks: &Looks) -> Result<Loaded> {
        let method = &self.wanted.as_ref().map_err(Clone::clone)?.method;
        let path = &self.input.path;
        let source = context.files.read(path)?;
        let variants = self
            .variants()
            .iter()
            .map(|variant| looks.of(&variant.recipe));
        let variants = variants.collect::<Result<Vec<_>>>()?;
        let mut files = vec![(path.clone(), Some(source.digest))];

        let draws = match &self.input.source {
            Source::Picture(settings) => {
                let normal = settings
                    .normal
                    .as_ref()
                    .map(|path| context.files.read(path))
                    .transpose()?;
                files.extend(
                    settings
                        .normal
                        .clone()
                        .map(|path| (path, normal.as_ref().map(|file| file.digest))),
                );
                self.load_picture(&source, normal.as_ref(), settings, variants)?
            }
            Source::Model(view) => {
                let side_paths = import::model::side_files(path, &source.bytes)?;
                let sides: BTreeMap<_, _> = side_paths
                    .iter()
                    .map(|path| (path.as_str(), context.files.read(path)))
                    .collect();
                let digest = |path: &str| sides[path].as_ref().ok().map(|file| file.digest);
                files.extend(side_paths.iter().map(|path| (path.clone(), digest(path))));
                let read = |path: &str| match sides.get(path) {
                    Some(file) => Ok(file.clone()?.bytes),
                    None => Err(Diagnostic::new(format!(
                        "{path} is not one of the model's side files"
                    ))),
                };
                let scene = Arc::new(import::model::scene(path, &source.bytes, &read)?);
                let draw = |look| self.draw_model(context, &scene, view, look);
                variants.into_iter().map(draw).collect::<Result<_>>()?
            }
        };

        let pictures = self
            .variants()
            .iter()
            .flat_map(|variant| variant.recipe.pictures());
        files.extend(pictures.map(|path| (path.to_owned(), looks.digest(path))));
        let entry = describe::input_entry(self.target, self.input, method, files);
        Ok(Loaded { entry, draws })
    }

    fn load_picture(
        &self,
        source: &Contents,
        normal: Option<&Contents>,
        settings: &PictureSettings,
        looks: Vec<Arc<Look>>,
    ) -> Result<Vec<Draw>> {
        let normal = normal.map(|file| &*file.bytes);
        let frames = import::picture::frames(&self.input.path, &source.bytes, normal, settings)?;
        let flipbook = self.flipbook_frames();
        let draw = |(frames, look): (Frames, Arc<Look>)| {
            if look.recipe.steps.is_empty() && flipbook.is_none() {
                Draw::Nothing(frames)
            } else {
                Draw::Picture(PictureJob {
                    frames,
                    look,
                    flipbook,
                })
            }
        };
        Ok(std::iter::repeat_n(frames, looks.len())
            .zip(looks)
            .map(draw)
            .collect())
    }

    fn draw_model(
        &self,
        context: &Context,
        scene: &Arc<Scene>,
        view: &ViewSettings,
        look: Arc<Look>,
    ) -> Result<Draw> {
        let maps = match &*self.input.kind {
            TargetKind::Texture(settings) => return draw_texture(context, scene, settings, look),
            TargetKind::Atlas(settings) => settings.maps.clone(),
            TargetKind::Flipbook(_) => Vec::new(),
        };
        Ok(Draw::View(Box::new(ViewJob {
            scene: scene.clone(),
            shoot: mesh::shoot(scene, view, self.flipbook_frames())?,
            look,
            light: view.light.clone(),
            antialias: view.camera.antialias,
            maps,
        })))
    }

    /// Turns what was drawn, one for each variant, into an atlas's frames or another target's files.
    pub fn finish(&self, drawn: Vec<Drawn>) -> Result<Product> {
        let mut product = Product::default();
        for (drawn, variant) in drawn.into_iter().zip(self.variants()) {
            match (drawn, &*self.input.kind) {
                (Drawn::Frames(frames), TargetKind::Atlas(_)) => {
                    product
                        .variants
                        .push((variant.name.clone(), Arc::new(frames.finish())));
                }
                (drawn, _) => product.files.extend(self.export(drawn, variant)?),
            }
        }
        Ok(product)
    }

    fn export(&self, drawn: Drawn, variant: &Variant) -> Result<Vec<OutputFile>> {
        let (name, recipe) = (&self.input.name, &variant.recipe);
        match (drawn, &*self.input.kind) {
            (Drawn::Frames(frames), TargetKind::Flipbook(settings)) => {
                export::sprites::flipbook(name, &frames.finish(), settings)
            }
            (Drawn::Frames(frames), _) => {
                let Source::Picture(settings) = &self.input.source else {
                    unreachable!("a texture target draws a model as maps")
                };
                export::sprites::picture(name, &frames.finish(), settings, !recipe.steps.is_empty())
            }
            (Drawn::Maps(job, maps), TargetKind::Texture(settings)) => {
                export::model::files(name, &job.scene, &job.layout, &maps, settings, recipe)
            }
            (Drawn::Maps(..), _) => unreachable!("only a texture target draws maps"),
        }
    }
}

fn draw_texture(
    context: &Context,
    scene: &Arc<Scene>,
    settings: &TextureSettings,
    look: Arc<Look>,
) -> Result<Draw> {
    let remember = |key: &str, make: &dyn Fn() -> Result<Vec<u8>>| {
        let key = Context::key(&[b"unwrap", key.as_bytes()]);
        context.recall(key).map_or_else(
            || make().inspect(|bytes| context.keep(key, bytes.clone())),
            Ok,
        )
    };
    let layout = mesh::layout(
        scene,
        settings,
        look.recipe.varies_over_surface(),
        &remember,
    )?;
    Ok(Draw::Texture(TextureJob {
        scene: scene.clone(),
        layout: Arc::new(layout),
        maps: export::model::maps_to_draw(scene, settings, &look.recipe),
        look,
        size: settings.size,
    }))
}
