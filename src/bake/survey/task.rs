//! One input of one target, with the result that it should have.

use super::keys::InputMethod;
use crate::cache::RecordEntry;
use crate::diagnostic::Result;
use crate::export::model::Cell;
use crate::files::Digest;
use crate::plan::{Input, Source, Target};
use crate::settings::TargetKind;

pub struct Task<'a> {
    pub target: &'a Target,
    pub input: &'a Input,
    pub method: Result<InputMethod>,
    /// Its entry in the record, without outputs.
    pub wanted: Result<RecordEntry>,
    /// Its square, if it is a model of a shared set.
    pub cell: Option<Cell>,
}

impl Task<'_> {
    pub fn is_in_atlas(&self) -> bool {
        matches!(self.target.kind, TargetKind::Atlas(_))
    }

    /// The cache entries that hold all that its target needs of it: drawings to compose, and files of its own.
    pub fn result_keys(&self, entry: &RecordEntry) -> Vec<Digest> {
        let drawings = entry
            .drawings
            .iter()
            .filter(|_| self.is_composed_with_others());
        drawings
            .copied()
            .chain((!self.is_in_atlas()).then_some(entry.key))
            .collect()
    }

    pub fn is_composed_with_others(&self) -> bool {
        self.is_in_atlas() || self.cell.is_some()
    }
}

/// Whether drawing it takes a device.
pub fn needs_device(input: &Input) -> bool {
    input.is_model()
        || input
            .variants()
            .iter()
            .any(|variant| !variant.recipe.steps.is_empty())
}

/// The files that its settings name: a picture's later frames and normal map, or a model's environment and companions.
pub fn named_files(input: &Input) -> impl Iterator<Item = &str> {
    let named = match &input.source {
        Source::Picture(settings) => Vec::from_iter(settings.normal_file()),
        Source::Model(view) => view
            .light
            .environment
            .as_deref()
            .into_iter()
            .chain(view.companions())
            .collect(),
    };
    input.later_paths.iter().map(String::as_str).chain(named)
}

/// The glTF files that it reads, its own first.
pub fn model_files(input: &Input) -> Vec<&str> {
    match &input.source {
        Source::Picture(_) => Vec::new(),
        Source::Model(view) => [&*input.path]
            .into_iter()
            .chain(view.companions())
            .collect(),
    }
}

pub fn recipe_files(input: &Input) -> impl Iterator<Item = &str> {
    input
        .variants()
        .iter()
        .flat_map(|variant| variant.recipe.files())
}
