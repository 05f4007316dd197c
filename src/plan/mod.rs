//! A manifest and the files on disk into the inputs of each target.

mod gather;
mod idle_keys;
mod model;
pub mod names;
pub mod numbering;
pub mod pattern;
mod played;
mod search;
mod sequences;
mod side_pictures;
#[cfg(test)]
mod tests;
mod unread;

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use foldhash::{HashMap, HashMapExt};

use crate::diagnostic::{Diagnostic, Result};
use crate::effects::{Recipe, Runtime, Subject};
use crate::files::Files;
use crate::manifest::keys::Family;
use crate::manifest::paths::{has_extension, join, tidy};
use crate::manifest::spelling::{composed, folded, suggest, unportable};
use crate::manifest::{
    FileSettings, Indexed, Manifest, Steps, WrittenTarget, in_order, variant_chains,
};
use crate::settings::{
    Codec, Format, NamedContent, PictureSettings, TargetKind, TextureMap, Unpacking, UvMode,
    ViewSettings,
};
use gather::{Found, Gatherer, NAME};
pub use model::{Input, Source, Target, Variant, variant_key};
pub use played::{Played, ShaderLanguage};
pub use search::is_model;
use search::{Search, is_packed};

pub struct Plan {
    /// The selected targets, sorted by name.
    pub targets: Vec<Target>,
    /// Every target in the manifest, selected or not.
    pub all_names: Vec<String>,
    pub index: Option<Indexed>,
    /// Keys that do nothing where they stand, and art that cannot be read.
    pub warnings: Vec<Diagnostic>,
}

/// Which targets to plan, and where they are baked.
#[derive(Clone, Copy, Default)]
pub struct Selection<'a> {
    /// With none, all.
    pub targets: &'a [String],
    /// In place of the manifest's `output`.
    pub out_dir: Option<&'a Path>,
}

impl Selection<'_> {
    pub fn includes(&self, target: &WrittenTarget) -> bool {
        self.targets.is_empty()
            || self
                .targets
                .iter()
                .any(|name| composed(name) == target.name)
    }
}

impl Plan {
    /// Reads the manifest called `name` and plans its targets. One run reports the errors of both.
    pub fn load(
        files: &Files,
        name: &str,
        selection: Selection,
    ) -> Result<(Manifest, Self), Vec<Diagnostic>> {
        let text = files.read_text(name).map_err(|error| vec![error])?;
        Self::of_text(files, name, &text, selection)
    }

    pub fn of_text(
        files: &Files,
        name: &str,
        text: &Arc<str>,
        selection: Selection,
    ) -> Result<(Manifest, Self), Vec<Diagnostic>> {
        let (manifest, errors) = Manifest::read(files, name, text);
        let plan = Self::new(files, &manifest, errors, selection)?;
        Ok((manifest, plan))
    }

    /// `errors` are those of the manifest. They are returned together with the plan's.
    pub fn new(
        files: &Files,
        manifest: &Manifest,
        errors: Vec<Diagnostic>,
        selection: Selection,
    ) -> Result<Self, Vec<Diagnostic>> {
        let planner = Planner {
            manifest,
            is_whole: errors.is_empty(),
            search: Search::new(manifest, files, selection.out_dir),
            errors,
            warnings: manifest.warnings.clone(),
            unread: BTreeSet::new(),
        };
        planner.plan(selection)
    }
}

struct Planner<'a> {
    manifest: &'a Manifest,
    /// False when the manifest has errors, and so may lack entries or targets that it means to have.
    is_whole: bool,
    search: Search<'a>,
    errors: Vec<Diagnostic>,
    warnings: Vec<Diagnostic>,
    unread: BTreeSet<String>,
}

impl Planner<'_> {
    fn plan(mut self, selection: Selection) -> Result<Plan, Vec<Diagnostic>> {
        let written = &self.manifest.targets;
        let all_names: Vec<String> = written.iter().map(|target| target.name.clone()).collect();
        let selected: Vec<String> = selection
            .targets
            .iter()
            .map(|name| composed(name))
            .collect();
        for name in selected.iter().filter(|name| !all_names.contains(name)) {
            let report = Diagnostic::new(format!("the manifest has no target called `{name}`"));
            let names = all_names.iter().map(String::as_str);
            self.errors.push(suggest(report, name, names));
        }
        let targets: Vec<_> = written
            .iter()
            .filter(|target| selection.includes(target))
            .map(|target| self.target(target))
            .collect();
        self.warnings
            .extend(idle_keys::warnings(self.manifest, &targets));
        self.warnings.extend(unread::warnings(&self.unread));
        if self.errors.is_empty() {
            Ok(Plan {
                targets,
                all_names,
                index: self.manifest.index(),
                warnings: in_order(self.warnings),
            })
        } else {
            Err(in_order(self.errors))
        }
    }

    fn target(&mut self, written: &WrittenTarget) -> Target {
        let errors_before = self.errors.len();
        let found = Gatherer {
            manifest: self.manifest,
            target: written,
            search: &mut self.search,
            errors: &mut self.errors,
            unread: &mut self.unread,
        }
        .gather();
        if found.is_empty() && self.errors.len() == errors_before && self.is_whole {
            let message = format!(
                "target `{}` matches nothing that is not excluded",
                written.name
            );
            self.errors
                .push(self.manifest.error(&written.span, message));
        }
        self.check_names(written, &found);

        let mut known = HashMap::new();
        let manifest = Arc::new(self.manifest.error(&written.span, ""));
        let input = |mut found: Found| {
            let is_model = is_model(&found.path);
            let entries = std::mem::take(&mut found.entries);
            let (settings, view, variants) =
                known
                    .entry((entries, is_model))
                    .or_insert_with_key(|(entries, _)| {
                        let settings = Arc::new(written.settings(entries));
                        let variants = self.variants(written, &settings, &found.path);
                        let view = self.with_clip_files(written, &settings);
                        (settings, view, variants)
                    });
            Input {
                prefix: if found.has_own_names {
                    String::new()
                } else {
                    found.name.clone()
                },
                series: None,
                folder: found
                    .usual_name
                    .split_once('/')
                    .map(|(folder, _)| folder.into()),
                kind: settings.kind.clone(),
                source: match is_model {
                    _ if written.family == Family::Copy => Source::File,
                    true => Source::Model(view.clone()),
                    false => Source::Picture(self.own_settings(settings, &found)),
                },
                variants: check_file_name(&found, settings)
                    .and_then(|()| variants.clone())
                    .map(|variants| self.own_masks(variants, &found)),
                written: settings.clone(),
                manifest: manifest.clone(),
                name: found.name,
                path: found.path,
            }
        };
        let mut inputs: Vec<Input> = found.into_iter().map(input).collect();
        self.check_normal_patterns(&inputs);
        sequences::link(&mut inputs);
        if written.family == Family::Atlas {
            let warnings = sequences::gather_timed_variants(&written.name, &mut inputs);
            self.warnings.extend(warnings);
        }
        let (kind, delivery) = (written.kind(), written.layer.delivery(written.family));
        let target = Target {
            name: written.name.clone(),
            played: Played::new(&kind, &delivery, &inputs),
            kind,
            delivery,
            inputs,
        };
        self.check_gltf_images(written, &target);
        target
    }

    /// Replaces the globs of `clips_from` with the files that they match.
    fn with_clip_files(
        &mut self,
        target: &WrittenTarget,
        settings: &FileSettings,
    ) -> Arc<ViewSettings> {
        let mut clips_from = Vec::new();
        for glob in &settings.view.clips_from {
            let files = self.search.matches(&tidy(glob), target).and_then(|found| {
                let mut models = Vec::from_iter(
                    found
                        .files
                        .iter()
                        .filter(|file| is_model(file))
                        .map(|file| join(&found.folder, file)),
                );
                models.sort();
                (!models.is_empty())
                    .then_some(models)
                    .ok_or_else(|| Diagnostic::new(format!("`{glob}` matches no model")))
            });
            match files {
                Ok(files) => clips_from.extend(files),
                Err(error) => self.errors.push(
                    self.manifest
                        .error(&settings.keys["clips_from"], error.message),
                ),
            }
        }
        Arc::new(ViewSettings {
            clips_from,
            ..(*settings.view).clone()
        })
    }

    /// The settings with what follows from a file's name. Most files go on sharing theirs.
    fn own_settings(&mut self, settings: &FileSettings, found: &Found) -> Arc<PictureSettings> {
        let shared = &settings.picture;
        let mut own = (**shared).clone();
        if let Some(path) = shared.normal.as_ref().filter(|path| path.contains(NAME)) {
            // If there is no such map, the file has none.
            own.normal = self
                .search
                .find_file(&path.replace(NAME, &found.usual_name));
        }
        own.implied.has_marks = found.has_marks;
        own.implied.content = NamedContent::of(&found.path);
        own.implied.unpacking = is_packed(&found.path).then(|| match *settings.kind {
            TargetKind::Atlas(_) => Unpacking::Together,
            TargetKind::Flipbook(_) => Unpacking::ByAnimation,
            TargetKind::Texture(_) | TargetKind::Copy => Unpacking::ByFrame,
        });
        // An animation would add regions to a Spine atlas, whose `leg1` and `leg2` are two legs.
        let may_be_spine = has_extension(&found.path, &["atlas"])
            && matches!(&*settings.kind, TargetKind::Atlas(atlas) if atlas.formats.contains(&Format::Libgdx));
        own.implied.stays_apart = may_be_spine || (own.has_parts() && !settings.sprite.animate);
        if own == **shared {
            shared.clone()
        } else {
            Arc::new(own)
        }
    }

    /// The recipes with this file's name in the path of each selector's picture. Most files go on sharing theirs.
    fn own_masks(&mut self, variants: Arc<[Variant]>, found: &Found) -> Arc<[Variant]> {
        let has_name = |variant: &Variant| {
            variant
                .recipe
                .all_selections()
                .flat_map(|selection| selection.files())
                .any(|path| path.contains(NAME))
        };
        if !variants.iter().any(has_name) {
            return variants;
        }
        let own = |variant: &Variant| {
            let mut recipe = (*variant.recipe).clone();
            let selections = recipe
                .all_steps_mut()
                .filter_map(|step| step.selection.as_mut());
            for path in selections
                .flat_map(|selection| selection.tables_mut())
                .filter_map(|table| table.picture.as_mut())
            {
                let named = path.replace(NAME, &found.usual_name);
                // One that is missing fails the input when it is read.
                *path = self.search.find_file(&named).unwrap_or(named);
            }
            Variant {
                recipe: Arc::new(recipe),
                ..variant.clone()
            }
        };
        variants.iter().map(own).collect()
    }

    /// Reports a `normal` with `{name}` that finds a map for no file at all.
    fn check_normal_patterns(&mut self, inputs: &[Input]) {
        let mut patterns = HashMap::new();
        for input in inputs {
            if let (Source::Picture(own), Some(path)) =
                (&input.source, &input.written.picture.normal)
                && path.contains(NAME)
            {
                *patterns
                    .entry((&input.written.keys["normal"], path))
                    .or_insert(false) |= own.normal.is_some();
            }
        }
        for ((span, path), _) in patterns.into_iter().filter(|(_, is_found)| !is_found) {
            self.errors.push(
                self.manifest
                    .error(span, format!("`{path}` is a file for none of these inputs")),
            );
        }
    }

    fn check_gltf_images(&mut self, written: &WrittenTarget, target: &Target) {
        let writes_glb = |input: &&Input| {
            input.is_model()
                && matches!(&*input.kind, TargetKind::Texture(texture) if texture.allows(TextureMap::Glb) && texture.uv != UvMode::Second)
        };
        if let (None, Some(input)) = (
            target.delivery.gltf_image(),
            target.inputs.iter().find(writes_glb),
        ) {
            let allowed = target.delivery.engine().in_gltf.iter().copied();
            let for_engine = match target.delivery.engine {
                Some(engine) => format!(" for `{}`", engine.traits().name),
                None => String::new(),
            };
            let message = format!(
                "a .glb{for_engine} cannot hold `{}`, and target `{}` writes one for `{}`",
                target.delivery.images[0].codec.name(),
                target.name,
                input.path
            );
            let hint = format!(
                "add one of `{}` to `images`, or leave `glb` out of `maps`",
                Vec::from_iter(allowed.map(Codec::name)).join("`, `")
            );
            self.errors.push(
                self.manifest
                    .error(&written.layer.keys["images"], message)
                    .hint(hint),
            );
        }
    }

    /// Reports two inputs with one name, or whose outputs would be one file on a case-blind disk.
    fn check_names(&mut self, target: &WrittenTarget, found: &[Found]) {
        let mut seen: HashMap<Cow<str>, &Found> = HashMap::with_capacity(found.len());
        for file in found {
            let key = match target.family {
                Family::Atlas => Cow::from(&file.name),
                _ => folded(&file.name).into(),
            };
            let Some(twin) = seen.insert(key, file) else {
                continue;
            };
            let clash = if twin.name == file.name {
                format!("are both called `{}`", file.name)
            } else {
                "differ only in letter case, so their outputs would clash on Windows and macOS"
                    .into()
            };
            let message = format!("`{}` and `{}` {clash}", twin.path, file.path);
            let entry = &target.entries[file.entries[0].max(twin.entries[0])];
            let hint = "give one another `name`, exclude one, or list a folder that is above both";
            self.errors
                .push(self.manifest.error(&entry.span, message).hint(hint));
        }
    }

    /// The recipes of every file of the kind of `path` that has these settings.
    fn variants(
        &mut self,
        target: &WrittenTarget,
        settings: &FileSettings,
        path: &str,
    ) -> Result<Arc<[Variant]>> {
        let timing = match &*settings.kind {
            TargetKind::Flipbook(flipbook) => Some(flipbook.timing()),
            _ => None,
        };
        let plain = self
            .recipe(&settings.steps, settings, target, path)
            .map(|recipe| Variant {
                recipe,
                timing,
                ..Variant::default()
            });
        let mut variants = vec![plain];
        for chain in variant_chains(&settings.variants) {
            let (names, written): (Vec<&str>, Vec<_>) = (chain.into_iter())
                .map(|(name, written)| (name.as_str(), written))
                .unzip();
            let added = written.iter().flat_map(|variant| &variant.steps);
            let steps = settings.steps.iter().chain(added).cloned().collect();
            let only = written.iter().map(|variant| variant.only.clone());
            variants.push(
                self.recipe(&steps, settings, target, path)
                    .map(|recipe| Variant {
                        name: Some(names.join("@")),
                        recipe,
                        timing: written.iter().rev().find_map(|variant| variant.timing),
                        only: only.filter(|globs| !globs.is_empty()).collect(),
                    }),
            );
        }
        variants.into_iter().collect()
    }

    fn recipe(
        &mut self,
        steps: &Steps,
        settings: &FileSettings,
        target: &WrittenTarget,
        path: &str,
    ) -> Result<Arc<Recipe>> {
        let read = |steps: &Steps| {
            steps
                .iter()
                .map(|written| written.step.clone())
                .collect::<Result<_>>()
        };
        let recipe = Recipe {
            steps: read(steps)?,
            runtime: Runtime {
                steps: read(&settings.runtime)?,
            },
        };
        let subject = match target.family {
            _ if !is_model(path) => Subject::Picture,
            Family::Texture => Subject::Texture,
            _ => Subject::View,
        };
        let hint = format!("target `{}` uses this step on `{path}`", target.name);
        self.errors.extend(
            recipe
                .errors(subject)
                .into_iter()
                .map(|error| error.hint(&hint)),
        );
        Ok(Arc::new(recipe))
    }
}

/// An input's name, or in a split atlas its folder's, becomes the name of outputs, which must work on every system.
fn check_file_name(found: &Found, settings: &FileSettings) -> Result<()> {
    let (stem, hint) = match (&*settings.kind, found.usual_name.split_once('/')) {
        (TargetKind::Atlas(atlas), Some((folder, _))) if atlas.split.is_some() => {
            (folder, "rename the folder")
        }
        (TargetKind::Atlas(_), _) => return Ok(()),
        _ => (&*found.name, "rename the file"),
    };
    if *settings.kind == TargetKind::Copy && stem.split('/').any(|part| part.starts_with('.')) {
        let message = format!("its copy cannot be called `{stem}`: a dot would hide it");
        return Err(Diagnostic::new(message)
            .in_file(&found.path)
            .hint("give its entry a `name`"));
    }
    let ending = if *settings.kind == TargetKind::Copy {
        ""
    } else {
        ".png"
    };
    match format!("{stem}{ending}").split('/').find_map(unportable) {
        Some(reason) => {
            let message = format!("its outputs cannot be called `{stem}`: {reason}");
            Err(Diagnostic::new(message).in_file(&found.path).hint(hint))
        }
        None => Ok(()),
    }
}
