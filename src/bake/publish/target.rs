//! One target's folder and inputs during a build, and what its record says of them.

use std::sync::Arc;

use crate::bake::compose::bundle::Bundle;
use crate::bake::compose::product::Product;
use crate::bake::context::Context;
use crate::bake::draw::drawing::Drawing;
use crate::bake::report::InputState;
use crate::bake::survey::explain;
use crate::bake::survey::keys;
use crate::bake::survey::task::Task;
use crate::cache::{NewFile, Record, RecordEntry, TargetFolder};
use crate::diagnostic::{Diagnostic, Result};
use crate::export::{OutputFile, merge_meta};
use crate::plan::Target;

pub struct OpenTarget<'a> {
    pub context: &'a Context<'a>,
    pub target: &'a Target,
    pub tasks: Vec<Task<'a>>,
    pub folder: TargetFolder<'a>,
}

/// Where one input stands.
#[derive(Clone)]
pub struct Slot {
    pub state: InputState,
    /// For a failed input, its last good one.
    pub entry: Option<RecordEntry>,
    /// An atlas input's frames at each resolution, once they are loaded.
    pub drawings: Vec<Arc<Drawing>>,
}

/// What differs between a target that gives each input its own files and one that packs them together.
pub trait Composition: Sync {
    /// The inputs whose products are needed.
    fn needed(&self, target: &OpenTarget, slots: &mut [Slot]) -> Vec<usize>;
    /// An input's product, if it is in memory or in the local cache.
    fn cached(&self, context: &Context, entry: &RecordEntry) -> Option<Product>;
    /// Writes what can be written of one input's product.
    fn place(
        &self,
        target: &OpenTarget,
        index: usize,
        entry: &mut RecordEntry,
        product: &Product,
    ) -> Result<()>;
    /// Writes the rest once every input has its result, and gives the new record.
    fn finish(&self, target: &OpenTarget, slots: &mut [Slot]) -> Record;
    /// Why files that belong to no one input must be made again, if they must.
    fn staleness(&self, target: &OpenTarget, slots: &[Slot]) -> Option<String>;
}

impl Slot {
    pub fn has_failed(&self) -> bool {
        matches!(self.state, InputState::Failed(_))
    }
}

impl OpenTarget<'_> {
    /// The input's entry in the record that was found, unless the target was of another kind then.
    pub fn previous(&self, index: usize) -> Option<&RecordEntry> {
        let task = &self.tasks[index];
        let entry = self.folder.record.inputs.get(&task.input.name);
        entry.filter(|entry| {
            (entry.method.facts.get("kind").map(String::as_str) == Some("atlas"))
                == task.is_in_atlas()
        })
    }

    pub fn first_slot(&self, index: usize) -> Slot {
        match &self.tasks[index].wanted {
            Ok(wanted) => Slot {
                state: InputState::Cached,
                entry: Some(wanted.clone()),
                drawings: Vec::new(),
            },
            Err(error) => self.failed_slot(index, error.clone()),
        }
    }

    pub fn failed_slot(&self, index: usize, error: Diagnostic) -> Slot {
        Slot {
            state: InputState::Failed(error),
            entry: self.previous(index).cloned(),
            drawings: Vec::new(),
        }
    }

    /// Why an input's recorded result will not do, or `None` if it is up to date or has failed.
    pub fn staleness(&self, index: usize) -> Option<String> {
        self.change(
            self.previous(index),
            self.tasks[index].wanted.as_ref().ok()?,
        )
    }

    pub fn change(&self, previous: Option<&RecordEntry>, wanted: &RecordEntry) -> Option<String> {
        let reason =
            explain::change(previous, wanted).or_else(|| self.folder.damage(&previous?.outputs));
        reason.or_else(|| self.context.force.then(|| "it was forced".into()))
    }

    /// Writes the files of `source`, and notes them in its entry. Until a slow format is ready, its old files stay.
    pub fn publish(
        &self,
        source: &str,
        bundle: &Bundle,
        previous: Option<&RecordEntry>,
        entry: &mut RecordEntry,
    ) -> Result<()> {
        entry.outputs = self
            .folder
            .write(source, &Vec::from_iter(bundle.files.iter().map(new_file)))?;
        entry.sizes.clone_from(&bundle.sizes);
        if bundle.is_incomplete {
            entry.key = keys::unfinished(entry.key);
            let old = previous
                .iter()
                .flat_map(|previous| &previous.outputs)
                .filter(|old| !bundle.files.iter().any(|file| file.name == old.name));
            entry.outputs.extend(old.cloned());
        }
        Ok(())
    }

    pub fn record(&self, slots: &[Slot], atlas: Option<RecordEntry>) -> Record {
        let inputs = self
            .tasks
            .iter()
            .zip(slots)
            .filter_map(|(task, slot)| Some((task.input.name.clone(), slot.entry.clone()?)));
        Record {
            inputs: inputs.collect(),
            atlas,
        }
    }
}

fn new_file(file: &OutputFile) -> NewFile<'_> {
    NewFile {
        name: &file.name,
        bytes: &file.bytes,
        merge: file.name.ends_with(".meta").then_some(merge_meta),
    }
}
