//! One target during a build: which inputs it needs, their results as they arrive, and its new record.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use rayon::prelude::*;

use super::atlas::{Atlas, Warm};
use super::context::Context;
use super::describe;
use super::pipeline::Baked;
use super::product::Product;
use super::report::{InputReport, InputState, TargetReport};
use super::survey::Task;
use crate::cache::{Commit, Entry, Output, Record, TargetFolder};
use crate::diagnostic::{Diagnostic, Result};
use crate::export::OutputFile;
use crate::files::{Digest, lock};
use crate::plan::Target;
use crate::settings::TargetKind;

pub struct TargetBuild<'a> {
    pub context: &'a Context<'a>,
    pub target: &'a Target,
    pub tasks: Vec<Task<'a>>,
    pub folder: TargetFolder<'a>,
    /// What an atlas keeps for the next build, if there will be one.
    pub warm: Mutex<Option<Warm>>,
    slots: Mutex<Vec<Slot>>,
    /// Whoever settles the last awaited input finishes the target, so that its frames need not wait for other targets.
    awaited: AtomicUsize,
    finished: Mutex<Option<Finished>>,
}

/// Where one input stands.
#[derive(Clone)]
pub struct Slot {
    pub state: InputState,
    /// For a failed input, its last good one.
    pub entry: Option<Entry>,
    /// An atlas input's frames, once they are loaded.
    pub product: Option<Arc<Product>>,
}

pub struct Finished {
    pub report: TargetReport,
    pub commit: Commit,
    /// The cache entries that the record names.
    pub keys: Vec<Digest>,
}

impl<'a> TargetBuild<'a> {
    pub fn new(
        context: &'a Context<'a>,
        target: &'a Target,
        tasks: Vec<Task<'a>>,
        folder: TargetFolder<'a>,
        warm: Option<Warm>,
    ) -> Self {
        let build = Self {
            context,
            target,
            tasks,
            folder,
            warm: Mutex::new(warm),
            slots: Mutex::default(),
            awaited: AtomicUsize::new(0),
            finished: Mutex::default(),
        };
        let slot = |index: usize| match &build.tasks[index].wanted {
            Ok(wanted) => Slot {
                state: InputState::Cached,
                entry: Some(wanted.clone()),
                product: None,
            },
            Err(error) => build.failed_slot(index, error.clone()),
        };
        *lock(&build.slots) = (0..build.tasks.len()).map(slot).collect();
        build
    }

    fn atlas(&self) -> Option<Atlas<'_>> {
        match &self.target.kind {
            TargetKind::Atlas(settings) => Some(Atlas {
                build: self,
                settings,
            }),
            _ => None,
        }
    }

    /// The input's entry in the record that was found, unless the target was of another kind then.
    fn previous(&self, index: usize) -> Option<&Entry> {
        let entry = self.folder.record.inputs.get(&self.tasks[index].input.name);
        entry.filter(|entry| entry.outputs.is_empty() == self.atlas().is_some())
    }

    pub fn failed_slot(&self, index: usize, error: Diagnostic) -> Slot {
        Slot {
            state: InputState::Failed(error),
            entry: self.previous(index).cloned(),
            product: None,
        }
    }

    /// Why an input's recorded result will not do, or `None` if it is up to date or has failed.
    pub fn staleness(&self, index: usize) -> Option<String> {
        let wanted = self.tasks[index].wanted.as_ref().ok()?;
        let previous = self.previous(index);
        let change = describe::change(previous, wanted);
        let reason = change.or_else(|| self.folder.damage(&previous?.outputs));
        reason.or_else(|| self.context.force.then(|| "it was forced".into()))
    }

    /// Why an atlas must be packed again, if it must.
    pub fn atlas_staleness(&self) -> Option<String> {
        self.atlas()?.staleness(&lock(&self.slots))
    }

    /// The inputs whose results are needed, each of which must then be settled. With none, the target is finished.
    pub fn start(&self) -> Vec<usize> {
        let all = (0..self.tasks.len()).into_par_iter();
        let needed: Vec<_> = match self.atlas() {
            Some(atlas) if self.atlas_staleness().is_none() => {
                self.finish_with(|slots| atlas.keep(slots));
                return Vec::new();
            }
            Some(_) => all
                .filter(|&index| self.tasks[index].wanted.is_ok())
                .collect(),
            None => all.filter(|&index| !self.keep_outputs(index)).collect(),
        };
        self.awaited.store(needed.len(), Ordering::Release);
        if needed.is_empty() {
            self.finish();
        }
        needed
    }

    /// Leaves an input's outputs as they are, if they are up to date or it has already failed.
    fn keep_outputs(&self, index: usize) -> bool {
        let task = &self.tasks[index];
        if task.wanted.is_ok() {
            let Some(previous) = self
                .previous(index)
                .filter(|_| self.staleness(index).is_none())
            else {
                return false;
            };
            if self
                .folder
                .reserve(&task.input.path, &previous.outputs)
                .is_err()
            {
                return false;
            }
            if let Some(entry) = &mut lock(&self.slots)[index].entry {
                entry.outputs.clone_from(&previous.outputs);
            }
        }
        true
    }

    /// A result that is still in memory, or else in the local cache.
    pub fn product(&self, key: Digest) -> Option<Arc<Product>> {
        let warm = lock(&self.warm)
            .as_ref()
            .and_then(|warm| warm.products.get(&key).cloned());
        warm.or_else(|| self.context.product(key).map(Arc::new))
    }

    /// Settles an input from the cache, and says whether it was there.
    pub fn settle_from_cache(&self, index: usize) -> bool {
        let wanted = self.tasks[index]
            .wanted
            .as_ref()
            .ok()
            .filter(|_| !self.context.force);
        let Some((entry, product)) =
            wanted.and_then(|entry| Some((entry, self.product(entry.key)?)))
        else {
            return false;
        };
        self.settle(
            index,
            self.place(index, InputState::Cached, entry.clone(), product),
        );
        true
    }

    pub fn settle_baked(&self, index: usize, baked: Result<Baked>) {
        let slot = baked.and_then(|baked| {
            let reason = self.staleness(index);
            let reason = reason
                .as_deref()
                .unwrap_or("the atlas must be packed again, and its frames are not cached");
            self.context.keep_baked(&self.tasks[index], &baked, reason);
            self.place(
                index,
                InputState::Baked,
                baked.entry,
                Arc::new(baked.product),
            )
        });
        self.settle(index, slot);
    }

    /// Writes an input's files, or holds its frames for the atlas.
    fn place(
        &self,
        index: usize,
        state: InputState,
        mut entry: Entry,
        product: Arc<Product>,
    ) -> Result<Slot> {
        let path = &self.tasks[index].input.path;
        entry.outputs = self
            .write(path, &product.files)
            .map_err(|error| error.in_file(path))?;
        Ok(Slot {
            state,
            entry: Some(entry),
            product: self.atlas().map(|_| product),
        })
    }

    pub fn write(&self, source: &str, files: &[OutputFile]) -> Result<Vec<Output>> {
        let files: Vec<_> = files
            .iter()
            .map(|file| (&*file.name, &*file.bytes))
            .collect();
        self.folder.write(source, &files)
    }

    fn settle(&self, index: usize, slot: Result<Slot>) {
        let slot = slot.unwrap_or_else(|error| self.failed_slot(index, error));
        lock(&self.slots)[index] = slot;
        if self.awaited.fetch_sub(1, Ordering::AcqRel) == 1 {
            self.finish();
        }
    }

    fn finish(&self) {
        self.finish_with(|slots| match self.atlas() {
            Some(atlas) => atlas.finish(slots),
            None => {
                self.restore_last_good(slots);
                self.record(slots, None)
            }
        });
    }

    fn finish_with(&self, record: impl FnOnce(&mut [Slot]) -> Record) {
        let mut slots = std::mem::take(&mut *lock(&self.slots));
        let record = record(&mut slots);
        let commit = self.folder.commit(&record);

        let inputs = self
            .tasks
            .iter()
            .zip(slots)
            .map(|(task, slot)| InputReport {
                name: task.input.name.clone(),
                path: task.input.path.clone(),
                state: slot.state,
                outputs: slot.entry.map(|entry| entry.outputs).unwrap_or_default(),
            });
        let report = TargetReport {
            name: self.target.name.clone(),
            folder: self.folder.path.clone(),
            inputs: inputs.collect(),
            outputs: record.atlas.map(|atlas| atlas.outputs).unwrap_or_default(),
        };
        let keys = record.inputs.values().map(|entry| entry.key).collect();
        *lock(&self.finished) = Some(Finished {
            report,
            commit,
            keys,
        });
    }

    /// Puts back the missing or edited outputs of failed inputs, where the cache still has them.
    fn restore_last_good(&self, slots: &[Slot]) {
        for (task, slot) in self.tasks.iter().zip(slots) {
            if let (InputState::Failed(_), Some(entry)) = (&slot.state, &slot.entry)
                && self.folder.damage(&entry.outputs).is_some()
                && let Some(product) = self.product(entry.key)
            {
                // The input's own error is the one to report.
                let _ = self.write(&task.input.path, &product.files);
            }
        }
    }

    pub fn record(&self, slots: &[Slot], atlas: Option<Entry>) -> Record {
        let entries = self.tasks.iter().zip(slots);
        let inputs =
            entries.filter_map(|(task, slot)| Some((task.input.name.clone(), slot.entry.clone()?)));
        Record {
            inputs: inputs.collect(),
            atlas,
        }
    }

    /// The record that a build would leave if nothing needed baking.
    pub fn unchanged_record(&self) -> Record {
        let mut record = self.record(
            &lock(&self.slots),
            self.atlas().and(self.folder.record.atlas.clone()),
        );
        for (name, entry) in &mut record.inputs {
            let previous = self.folder.record.inputs.get(name);
            entry.outputs = previous
                .map(|entry| entry.outputs.clone())
                .unwrap_or_default();
        }
        record
    }

    pub fn into_finished(self) -> (Finished, Option<Warm>) {
        let finished = lock(&self.finished)
            .take()
            .expect("every needed input was settled");
        (finished, lock(&self.warm).take())
    }
}
