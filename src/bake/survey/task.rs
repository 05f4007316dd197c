//! One input of one target, with the result that it should have.

use std::sync::Arc;

use super::keys::InputMethod;
use crate::cache::RecordEntry;
use crate::diagnostic::Result;
use crate::files::Digest;
use crate::mesh::Cell;
use crate::plan::{Input, Source, Target, Variant};
use crate::settings::{TargetKind, TextureSettings};

pub struct Task<'a> {
    pub target: &'a Target,
    pub input: &'a Input,
    pub method: Arc<Result<InputMethod>>,
    /// The record entry that the input should have, without its outputs.
    pub wanted: Result<Arc<RecordEntry>>,
    /// Its square, if it is a model of a shared set.
    pub cell: Option<Cell>,
}

impl<'a> Task<'a> {
    /// The input's entry before it has outputs. `files` are all that the input reads, with their digests.
    pub fn entry(&self, files: Vec<(String, Option<Digest>)>) -> Result<RecordEntry> {
        let method = Result::as_ref(&self.method).map_err(Clone::clone)?;
        Ok(method.entry(self.target, self.input, files, self.cell))
    }

    pub fn has_own_files(&self) -> bool {
        has_own_files(self.target)
    }

    /// Whether its drawings are composed with those of other inputs, into an atlas's pages or a shared set's maps.
    pub fn is_member(&self) -> bool {
        !self.has_own_files() || self.shared_settings().is_some()
    }

    /// The target's texture settings, if the input is a model of a shared set.
    pub fn shared_settings(&self) -> Option<&'a TextureSettings> {
        match &*self.input.kind {
            TargetKind::Texture(settings) if settings.shared && self.input.is_model() => {
                Some(settings).filter(|_| !self.input.only_takes_caps())
            }
            _ => None,
        }
    }

    /// The keys of the cache entries that hold the input's whole result: its drawings if it is a member, and its files if any.
    pub fn result_keys(&self, entry: &RecordEntry) -> Vec<Digest> {
        let drawings = entry.drawings.iter().filter(|_| self.is_member());
        drawings
            .copied()
            .chain(self.has_own_files().then_some(entry.key))
            .collect()
    }
}

/// Whether each input of `target` has output files to itself.
pub fn has_own_files(target: &Target) -> bool {
    !matches!(target.kind, TargetKind::Atlas(_))
}

/// Whether the input's pixels come from a camera or from effects, and so have no colour under transparent pixels.
pub fn is_redrawn(input: &Input) -> bool {
    needs_device(input) || input.has_runtime()
}

/// Whether the input's file may be copied to the output unchanged.
pub fn may_pass_through(input: &Input) -> bool {
    matches!(*input.kind, TargetKind::Texture(_) | TargetKind::Copy) && !is_redrawn(input)
}

/// Whether drawing it takes a device.
pub fn needs_device(input: &Input) -> bool {
    let has_steps = |Variant { recipe, .. }: &Variant| {
        !recipe.steps.is_empty() || recipe.all_selections().next().is_some()
    };
    (input.is_model() || input.variants().iter().any(has_steps)) && !input.draws_no_maps()
}

/// The files that its settings name: a picture's later frames and normal map, or a model's environment, textures and companions.
pub fn named_files(input: &Input) -> impl Iterator<Item = &str> {
    let named = match &input.source {
        Source::Picture(settings) => settings.files(),
        Source::File => Vec::new(),
        Source::Model(view) => view.files().collect(),
    };
    named.into_iter()
}

/// The paths of the models that the input reads, its main file first.
pub fn model_files(input: &Input) -> Vec<&str> {
    match &input.source {
        Source::Picture(_) | Source::File => Vec::new(),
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
