//! One input of one target, with the result that it should have.

use super::keys::InputMethod;
use crate::cache::RecordEntry;
use crate::diagnostic::Result;
use crate::files::Digest;
use crate::plan::{Input, Source, Target};
use crate::settings::TargetKind;

pub struct Task<'a> {
    pub target: &'a Target,
    pub input: &'a Input,
    pub method: Result<InputMethod>,
    /// Its entry in the record, without outputs.
    pub wanted: Result<RecordEntry>,
}

impl Task<'_> {
    pub fn is_in_atlas(&self) -> bool {
        matches!(self.target.kind, TargetKind::Atlas(_))
    }

    /// The cache entries that hold all that its target needs of it: drawings for an atlas, and otherwise finished files.
    pub fn result_keys<'e>(&self, entry: &'e RecordEntry) -> &'e [Digest] {
        if self.is_in_atlas() {
            &entry.drawings
        } else {
            std::slice::from_ref(&entry.key)
        }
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

/// The files that a picture needs after its own.
pub fn picture_files(input: &Input) -> impl Iterator<Item = &str> {
    let normal = match &input.source {
        Source::Picture(settings) => settings.normal_file(),
        Source::Model(_) => None,
    };
    input.later_paths.iter().map(String::as_str).chain(normal)
}

pub fn recipe_files(input: &Input) -> impl Iterator<Item = &str> {
    input
        .variants()
        .iter()
        .flat_map(|variant| variant.recipe.files())
}
