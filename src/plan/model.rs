//! What a plan is: each target's inputs, with their settings and recipes.

use std::sync::Arc;

use super::{Played, names};
use crate::diagnostic::{Diagnostic, Result};
use crate::effects::{Recipe, Subject};
use crate::manifest::FileSettings;
use crate::settings::{Delivery, PictureSettings, SeriesFile, TargetKind, Timing, ViewSettings};

#[derive(Clone)]
pub struct Target {
    pub name: String,
    pub kind: TargetKind,
    pub delivery: Delivery,
    pub played: Played,
    /// In natural order of name.
    pub inputs: Vec<Input>,
}

#[derive(Clone)]
pub struct Input {
    pub name: String,
    /// Relative to the manifest, with `/`.
    pub path: String,
    /// What its sprites' names start with: `name`, or nothing if they bring whole names of their own.
    pub prefix: String,
    /// For a numbered file, all the files that play with it.
    pub series: Option<Arc<[SeriesFile]>>,
    /// The folder just below its entry's own that it lies in, if it lies in one.
    pub folder: Option<String>,
    /// The target's settings under its entries' own, such as a texture's `size` or a flipbook's `fps`.
    pub kind: Arc<TargetKind>,
    pub source: Source,
    /// The plain recipe first, then one for each variant. An error, such as a shader that does
    /// not compile, fails only this input.
    pub variants: Result<Arc<[Variant]>>,
    pub written: Arc<FileSettings>,
    /// Points at the manifest, for errors that are found later.
    pub(super) manifest: Arc<Diagnostic>,
}

#[derive(Clone, Debug)]
pub enum Source {
    Picture(Arc<PictureSettings>),
    Model(Arc<ViewSettings>),
    /// A file of any type, which is copied and never decoded.
    File,
}

#[derive(Clone, Debug, Default)]
pub struct Variant {
    pub name: Option<String>,
    pub recipe: Arc<Recipe>,
    /// Set if the recipe runs over time, as it does in a flipbook.
    pub timing: Option<Timing>,
    /// Lists of globs. An input or an animation gets it if each list has a glob that matches.
    pub only: Vec<Vec<String>>,
}

/// The manifest's key for a variant. One that is `over` another, such as `blue@death`, is written under its last name.
pub fn variant_key(name: &str) -> String {
    format!("variants.{}", name.rsplit('@').next().unwrap_or(name))
}

impl Target {
    /// Points at the line of the key at fault, if there is one.
    pub fn blame(&self, error: Diagnostic) -> Diagnostic {
        let has_key = |input: &&Input| {
            error
                .key
                .as_deref()
                .is_some_and(|key| input.written.keys.contains_key(key))
        };
        match self.inputs.iter().find(has_key) {
            Some(input) => input.at_key(error),
            None => error,
        }
    }
}

impl Input {
    /// Whether it is a texture target's model that gets caps of snow, and keeps its own surface.
    pub fn only_takes_caps(&self) -> bool {
        let only_caps = |variant: &Variant| variant.recipe.only_adds_caps();
        self.subject() == Subject::Texture && self.variants().first().is_some_and(only_caps)
    }

    /// Whether it only takes caps, and has no runtime map either.
    pub fn draws_no_maps(&self) -> bool {
        self.only_takes_caps() && self.variants()[0].recipe.runtime.is_empty()
    }

    pub fn is_model(&self) -> bool {
        matches!(self.source, Source::Model(_))
    }

    /// The name of one of its sprites.
    pub fn name_of(&self, part: &str) -> String {
        names::join(&self.prefix, part)
    }

    pub fn subject(&self) -> Subject {
        match &*self.kind {
            _ if !self.is_model() => Subject::Picture,
            TargetKind::Texture(_) => Subject::Texture,
            _ => Subject::View,
        }
    }

    /// Whether the game plays effects on it.
    pub fn has_runtime(&self) -> bool {
        self.variants()
            .iter()
            .any(|variant| !variant.recipe.runtime.is_empty())
    }

    pub fn variants(&self) -> &[Variant] {
        self.variants.as_deref().unwrap_or_default()
    }

    /// Names this input in `error`, and points at the line of the key at fault if there is one.
    pub fn blame(&self, error: Diagnostic) -> Diagnostic {
        self.at_key(error.in_file(&self.path))
    }

    fn at_key(&self, error: Diagnostic) -> Diagnostic {
        match error
            .key
            .as_deref()
            .and_then(|key| self.written.keys.get(key))
        {
            Some(span) if error.line().is_none() => {
                error.moved_to(&(*self.manifest).clone().at_span(span))
            }
            _ => error,
        }
    }
}
