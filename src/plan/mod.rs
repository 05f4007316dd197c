//! A manifest and the files on disk into the inputs of each target.

mod gather;
pub mod pattern;
mod search;
mod side_pictures;
#[cfg(test)]
mod tests;

use std::collections::HashMap;
use std::sync::Arc;

use crate::diagnostic::{Diagnostic, Result};
use crate::effects::{Recipe, Subject};
use crate::files::Files;
use crate::manifest::spelling::{composed, folded, suggest, unportable};
use crate::manifest::{Entry, Manifest, Steps, WrittenTarget, in_order};
use crate::settings::{PictureSettings, TargetKind, ViewSettings};
use gather::Found;
use search::Search;
pub use search::is_model;

pub struct Plan {
    /// The selected targets, sorted by name.
    pub targets: Vec<Target>,
    /// Every target in the manifest, selected or not.
    pub all_names: Vec<String>,
}

pub struct Target {
    pub name: String,
    pub kind: TargetKind,
    /// In natural order of name.
    pub inputs: Vec<Input>,
}

pub struct Input {
    pub name: String,
    /// Relative to the manifest, with `/`.
    pub path: String,
    /// Which of the target's entries it came from.
    pub entry: usize,
    /// The target's settings under its entry's own, such as a texture's `size` or a flipbook's `fps`.
    pub kind: Arc<TargetKind>,
    pub source: Source,
    /// The plain recipe first, then one for each variant. An error, such as a shader that does
    /// not compile, fails only this input.
    pub variants: Result<Arc<[Variant]>>,
}

#[derive(Clone, Debug)]
pub enum Source {
    Picture(Arc<PictureSettings>),
    Model(Arc<ViewSettings>),
}

#[derive(Clone, Debug)]
pub struct Variant {
    pub name: Option<String>,
    pub recipe: Arc<Recipe>,
}

impl Plan {
    /// Reads the manifest called `name` and plans the targets `selected`, or all when there are none.
    /// One run reports the errors of both.
    pub fn load(
        files: &Files,
        name: &str,
        selected: &[String],
    ) -> Result<(Manifest, Self), Vec<Diagnostic>> {
        let text = files.read_text(name).map_err(|error| vec![error])?;
        Self::of_text(files, name, &text, selected)
    }

    pub fn of_text(
        files: &Files,
        name: &str,
        text: &Arc<str>,
        selected: &[String],
    ) -> Result<(Manifest, Self), Vec<Diagnostic>> {
        let (manifest, errors) = Manifest::read(files, name, text)?;
        let plan = Planner::new(&manifest, files, errors).plan(selected)?;
        Ok((manifest, plan))
    }
}

struct Planner<'a> {
    manifest: &'a Manifest,
    /// False when the manifest has errors, and so may lack entries or targets that it means to have.
    is_whole: bool,
    files: &'a Files,
    search: Search<'a>,
    errors: Vec<Diagnostic>,
}

impl<'a> Planner<'a> {
    fn new(manifest: &'a Manifest, files: &'a Files, errors: Vec<Diagnostic>) -> Self {
        Self {
            manifest,
            is_whole: errors.is_empty(),
            files,
            search: Search::new(manifest, files),
            errors,
        }
    }

    fn plan(mut self, selected: &[String]) -> Result<Plan, Vec<Diagnostic>> {
        let written = &self.manifest.targets;
        let all_names: Vec<String> = written.iter().map(|target| target.name.clone()).collect();
        let selected: Vec<String> = selected.iter().map(|name| composed(name)).collect();
        for name in selected.iter().filter(|name| !all_names.contains(name)) {
            let report = Diagnostic::new(format!("the manifest has no target called `{name}`"));
            let names = all_names.iter().map(String::as_str);
            self.errors.push(suggest(report, name, names));
        }
        let targets = written
            .iter()
            .filter(|target| selected.is_empty() || selected.contains(&target.name))
            .map(|target| self.target(target))
            .collect();
        if self.errors.is_empty() {
            Ok(Plan { targets, all_names })
        } else {
            Err(in_order(self.errors))
        }
    }

    fn target(&mut self, target: &WrittenTarget) -> Target {
        let found = self.gather(target);
        self.check_names(target, &found);
        let mut recipes = HashMap::new();
        let input = |found: Found| {
            let entry = &target.entries[found.entry];
            let is_model = is_model(&found.path);
            let variants = recipes
                .entry((found.entry, is_model))
                .or_insert_with(|| self.variants(target, &found));
            Input {
                variants: check_file_name(target, &found).and_then(|()| variants.clone()),
                kind: entry.kind.clone(),
                source: match is_model {
                    true => Source::Model(entry.view.clone()),
                    false => Source::Picture(entry.picture.clone()),
                },
                name: found.name,
                path: found.path,
                entry: found.entry,
            }
        };
        Target {
            name: target.name.clone(),
            kind: target.kind.clone(),
            inputs: found.into_iter().map(input).collect(),
        }
    }

    /// Reports two inputs with one name, or whose outputs would be one file on a case-blind disk.
    fn check_names(&mut self, target: &WrittenTarget, found: &[Found]) {
        let mut seen: HashMap<String, &Found> = HashMap::with_capacity(found.len());
        for file in found {
            let key = match target.kind {
                TargetKind::Atlas(_) => file.name.clone(),
                _ => folded(&file.name),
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
            let entry = &target.entries[file.entry.max(twin.entry)];
            let hint = "rename one, exclude one, or list a folder that is above both";
            self.errors
                .push(self.manifest.error(&entry.span, message).hint(hint));
        }
    }

    /// The recipes of `found`, and of every file of its kind from the same entry.
    fn variants(&mut self, target: &WrittenTarget, found: &Found) -> Result<Arc<[Variant]>> {
        let steps = &target.entries[found.entry].steps;
        let extra = target.variants.iter();
        let extra = extra.map(|(name, more)| (Some(name.clone()), [&steps[..], more].concat()));
        let variants: Vec<Result<Variant>> = std::iter::once((None, steps.clone()))
            .chain(extra)
            .map(|(name, steps)| {
                let recipe = Arc::new(self.recipe(&steps, target, &found.path)?);
                Ok(Variant { name, recipe })
            })
            .collect();
        variants.into_iter().collect()
    }

    fn recipe(&mut self, steps: &Steps, target: &WrittenTarget, path: &str) -> Result<Recipe> {
        let recipe = Recipe {
            steps: steps
                .iter()
                .map(|written| written.step.clone())
                .collect::<Result<_>>()?,
        };
        let subject = match target.kind {
            _ if !is_model(path) => Subject::Picture,
            TargetKind::Texture(_) => Subject::Texture,
            _ => Subject::View,
        };
        for misfit in recipe.misfits(subject) {
            let report = self.manifest.error(&steps[misfit.step].span, misfit.reason);
            let hint = format!("target `{}` uses this step on `{path}`", target.name);
            self.errors.push(report.hint(hint));
        }
        Ok(recipe)
    }

    /// Notes an error at the entry's line and carries on without the value.
    fn keep<T>(&mut self, outcome: Result<T>, entry: &Entry) -> Option<T> {
        let note = |error: Diagnostic| {
            let mut report = self.manifest.error(&entry.span, error.message);
            report.hints = error.hints;
            self.errors.push(report);
        };
        outcome.map_err(note).ok()
    }
}

/// Outside an atlas, an input's name becomes its outputs' names, which must work on every system.
fn check_file_name(target: &WrittenTarget, found: &Found) -> Result<()> {
    if matches!(target.kind, TargetKind::Atlas(_)) {
        return Ok(());
    }
    match format!("{}.png", found.name)
        .split('/')
        .find_map(unportable)
    {
        Some(reason) => {
            let message = format!("its outputs cannot be called `{}`: {reason}", found.name);
            Err(Diagnostic::new(message)
                .in_file(&found.path)
                .hint("rename the file"))
        }
        None => Ok(()),
    }
}
