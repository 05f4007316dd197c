//! One target on its way through a build: its inputs' results as they arrive, and then its new record.

use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::budget;
use super::target::{Composition, OpenTarget, Slot};
use crate::bake::compose::product::{Baked, Product};
use crate::bake::report::{Event, InputReport, InputState, Stage, TargetReport};
use crate::bake::survey::explain;
use crate::bake::survey::task::Task;
use crate::cache::{Commit, Record, RecordEntry};
use crate::diagnostic::{Diagnostic, Result};
use crate::files::{Digest, lock};

pub struct TargetBuild<'a> {
    pub open: OpenTarget<'a>,
    composition: Box<dyn Composition + 'a>,
    slots: Mutex<Vec<Slot>>,
    /// Whoever brings the last awaited result finishes the target, so that its frames need not wait for other targets.
    awaited: AtomicUsize,
    finished: Mutex<Option<Finished>>,
}

pub struct Finished {
    pub report: TargetReport,
    pub commit: Commit,
    pub over_budget: Vec<Diagnostic>,
    /// The cache entries that the record names.
    pub keys: Vec<Digest>,
}

impl<'a> TargetBuild<'a> {
    pub fn new(open: OpenTarget<'a>, composition: Box<dyn Composition + 'a>) -> Self {
        let slots = Mutex::new(
            (0..open.tasks.len())
                .map(|index| open.first_slot(index))
                .collect(),
        );
        Self {
            open,
            composition,
            slots,
            awaited: AtomicUsize::new(0),
            finished: Mutex::default(),
        }
    }

    /// Why files that belong to no one input must be made again, if they must.
    pub fn staleness(&self) -> Option<String> {
        self.composition.staleness(&self.open, &lock(&self.slots))
    }

    /// The inputs whose results are needed, each of which must then be given. With none, the target is finished.
    pub fn start(&self) -> Vec<usize> {
        // Not under the lock, since rayon may run another target's work on this thread meanwhile.
        let mut slots = std::mem::take(&mut *lock(&self.slots));
        let needed = self.composition.needed(&self.open, &mut slots);
        *lock(&self.slots) = slots;
        self.awaited.store(needed.len(), Ordering::Release);
        if needed.is_empty() {
            self.finish();
        }
        needed
    }

    /// Takes an input's result from the cache, and says whether it was there.
    pub fn take_cached(&self, index: usize) -> bool {
        let wanted = self.open.tasks[index]
            .wanted
            .as_ref()
            .ok()
            .filter(|_| !self.open.context.force);
        let Some((entry, product)) = wanted
            .and_then(|entry| Some((entry, self.composition.cached(self.open.context, entry)?)))
        else {
            return false;
        };
        self.receive(
            index,
            self.place(index, InputState::Cached, entry.clone(), product),
        );
        true
    }

    pub fn take_baked(&self, index: usize, baked: Result<Baked>) {
        let slot = baked.and_then(|baked| {
            let reason = self.open.staleness(index).unwrap_or_else(|| {
                "the atlas must be packed again, and its frames are not cached".into()
            });
            let (task, previous) = (&self.open.tasks[index], self.open.previous(index));
            let has_drawn = baked.has_drawn || task.is_in_atlas();
            let stage = if has_drawn {
                Stage::Draw
            } else {
                explain::stage(previous, &baked.entry, baked.has_encoded)
            };
            // Not by what the cache had, or the count of equal inputs would depend on which was drawn first.
            let is_baked = has_drawn
                || previous.is_none_or(|previous| {
                    !baked
                        .entry
                        .drawings
                        .iter()
                        .all(|key| previous.drawings.contains(key))
                });
            if is_baked {
                baked.announce(self.open.context, task, stage, &reason);
            } else {
                (self.open.context.on_event)(Event::Exported {
                    target: &task.target.name,
                    input: Some(&task.input.name),
                    stage,
                    reason: &reason,
                });
            }
            self.place(
                index,
                if is_baked {
                    InputState::Baked
                } else {
                    InputState::Cached
                },
                baked.entry,
                baked.product,
            )
        });
        self.receive(index, slot);
    }

    fn place(
        &self,
        index: usize,
        state: InputState,
        mut entry: RecordEntry,
        product: Product,
    ) -> Result<Slot> {
        self.composition
            .place(&self.open, index, &mut entry, &product)?;
        Ok(Slot {
            state,
            entry: Some(entry),
            drawings: product.drawings,
        })
    }

    fn receive(&self, index: usize, slot: Result<Slot>) {
        let slot = slot.unwrap_or_else(|error| self.open.failed_slot(index, error));
        lock(&self.slots)[index] = slot;
        if self.awaited.fetch_sub(1, Ordering::AcqRel) == 1 {
            self.finish();
        }
    }

    fn finish(&self) {
        let OpenTarget {
            target,
            tasks,
            folder,
            ..
        } = &self.open;
        let mut slots = std::mem::take(&mut *lock(&self.slots));
        let record = self.composition.finish(&self.open, &mut slots);
        let commit = folder.commit(&record);
        let inputs = tasks.iter().zip(slots).map(|(task, slot)| InputReport {
            name: task.input.name.clone(),
            path: task.input.path.clone(),
            state: slot.state,
            outputs: slot.entry.map(|entry| entry.outputs).unwrap_or_default(),
        });
        let entries = record.inputs.values().flat_map(|entry| {
            entry
                .drawings
                .iter()
                .chain((!entry.outputs.is_empty()).then_some(&entry.key))
        });
        let (keys, sizes) = (entries.copied().collect(), budget::sizes(&record));
        let over_budget = budget::check(target, &sizes, &record);
        let outputs = record.atlas.map(|atlas| atlas.outputs).unwrap_or_default();
        let report = TargetReport {
            name: target.name.clone(),
            folder: folder.path.clone(),
            inputs: inputs.collect(),
            outputs,
            sizes,
        };
        *lock(&self.finished) = Some(Finished {
            report,
            commit,
            over_budget,
            keys,
        });
    }

    /// The record that a build would leave if nothing needed baking.
    pub fn unchanged_record(&self) -> Record {
        let found = &self.open.folder.record;
        let is_atlas = self.open.tasks.iter().any(Task::is_composed_with_others);
        let mut record = self
            .open
            .record(&lock(&self.slots), found.atlas.clone().filter(|_| is_atlas));
        for (entry, previous) in record
            .inputs
            .iter_mut()
            .filter_map(|(name, entry)| Some((entry, found.inputs.get(name)?)))
        {
            (entry.outputs, entry.sizes) = (previous.outputs.clone(), previous.sizes.clone());
        }
        record
    }

    pub fn into_finished(self) -> Finished {
        lock(&self.finished)
            .take()
            .expect("every needed input has its result")
    }
}
