//! A manifest and the files on disk into the inputs of each target.

use std::sync::Arc;

use crate::diagnostic::{Diagnostic, Result};
use crate::effects::Recipe;
use crate::files::Files;
use crate::manifest::Manifest;
use crate::settings::{PictureSettings, TargetKind, ViewSettings};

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
    /// Plans the targets called `selected`, or all when there are none.
    pub fn new(
        _manifest: &Manifest,
        _files: &Files,
        _selected: &[String],
    ) -> Result<Self, Vec<Diagnostic>> {
        todo!()
    }
}
