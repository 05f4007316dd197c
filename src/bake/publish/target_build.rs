//! One target on its way through a build: its inputs' results as they arrive, and then its new record.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use rayon::prelude::*;

use super::budget;
use super::target::{OpenTarget, Slot};
use crate::bake::product::{Baked, Product};
use crate::bake::report::{Event, InputReport, InputState, Stage, TargetReport};
use crate::bake::survey::explain;
use crate::bake::survey::task::has_own_files;
use crate::cache::{Commit, Record, RecordEntry};
use crate::diagnostic::{Diagnostic, Result};
use crate::files::lock;

pub struct TargetBuild<'a> {
    pub open: OpenTarget<'a>,
    slots: Mutex<Vec<Slot>>,
    /// How many results have yet to arrive. The thread that brings the last one finishes the target, so that
    /// the target's frames are freed without waiting for other targets.
    awaited: AtomicUsize,
    finished: Mutex<Option<Finished>>,
}

pub struct Finished {
    pub report: TargetReport,
    pub commit: Commit,
    pub over_budget: Vec<Diagnostic>,
    pub record: Record,
}

impl<'a> TargetBuild<'a> {
    pub fn new(open: OpenTarget<'a>) -> Self {
        let slots = (0..open.tasks.len()).map(|index| open.first_slot(index));
        Self {
            slots: Mutex::new(slots.collect()),
            open,
            awaited: AtomicUsize::new(0),
            finished: Mutex::default(),
        }
    }

    /// Why files that belong to no one input must be made again, if they must.
    pub fn staleness(&self) -> Option<String> {
        self.open.joint_staleness(&lock(&self.slots))
    }

    /// The inputs whose results are needed. Each must then be given to [`Self::take_cached`] or [`Self::take_baked`].
    pub fn start(&self) -> Vec<usize> {
        let needs_members = self.staleness().is_some();
        let is_needed = |(index, slot): (usize, &mut Slot)| {
            let task = &self.open.tasks[index];
            let is_needed = !slot.has_failed()
                && ((task.is_member() && needs_members)
                    || (task.has_own_files() && !self.keep_outputs(index, slot)));
            is_needed.then_some(index)
        };
        // An atlas's inputs have no files to look at, so waking other threads would take longer than the loop.
        let per_thread = if has_own_files(self.open.target) {
            1
        } else {
            usize::MAX
        };
        // The lock is not held during the loop, since rayon may run another target's work on this thread meanwhile.
        let mut slots = std::mem::take(&mut *lock(&self.slots));
        let needed: Vec<_> = slots
            .par_iter_mut()
            .with_min_len(per_thread)
            .enumerate()
            .filter_map(is_needed)
            .collect();
        *lock(&self.slots) = slots;
        self.awaited.store(needed.len(), Ordering::Release);
        if needed.is_empty() {
            self.finish(!needs_members);
        }
        needed
    }

    /// Leaves an input's outputs as they are if they are up to date, and says whether they were.
    fn keep_outputs(&self, index: usize, slot: &mut Slot) -> bool {
        let open = &self.open;
        let current = open
            .previous(index)
            .filter(|_| open.staleness(index).is_none());
        let Some((previous, entry)) = current.zip(slot.entry.as_mut()) else {
            return false;
        };
        Arc::make_mut(entry).keep_outputs_of(previous);
        open.folder
            .reserve(&open.tasks[index].input.path, &previous.outputs)
            .is_ok()
    }

    /// Takes an input's result from the cache, and says whether it was there.
    pub fn take_cached(&self, index: usize) -> bool {
        if let Ok(entry) = &self.open.tasks[index].wanted
            && !self.open.context.force
            && let Some(product) = self.open.cached(index, entry)
        {
            self.receive(
                index,
                self.place(
                    index,
                    InputState::Cached,
                    RecordEntry::clone(entry),
                    product,
                ),
            );
            return true;
        }
        false
    }

    pub fn take_baked(&self, index: usize, baked: Result<Baked>) {
        let slot = baked.and_then(|baked| {
            let state = self.announce(index, &baked);
            self.place(index, state, baked.entry, baked.product)
        });
        self.receive(index, slot);
    }

    /// Tells the listener whether the input was baked, or only had its files made again from the drawings that it had.
    fn announce(&self, index: usize, baked: &Baked) -> InputState {
        let (open, task) = (&self.open, &self.open.tasks[index]);
        let reason = open.staleness(index);
        let reason = reason
            .as_deref()
            .unwrap_or("its target must be composed again, and its frames are not cached");
        let (previous, has_drawn) = (
            open.previous(index),
            baked.has_drawn || !task.has_own_files(),
        );
        let stage = match has_drawn {
            true => Stage::Draw,
            false => explain::stage(previous, &baked.entry, baked.product.bundle.has_encoded),
        };
        // Compare with the record, not the cache. Otherwise, of two identical inputs, only the first would count as baked.
        let had = |key| previous.is_some_and(|previous| previous.drawings.contains(key));
        if has_drawn || !baked.entry.drawings.iter().all(had) {
            baked.announce(open.context, task, stage, reason);
            return InputState::Baked;
        }
        (open.context.on_event)(Event::Exported {
            target: &task.target.name,
            input: Some(&task.input.name),
            stage,
            reason,
        });
        InputState::Cached
    }

    /// Writes an input's files at once, unless it is a member, whose product must wait for the others.
    fn place(
        &self,
        index: usize,
        state: InputState,
        mut entry: RecordEntry,
        mut product: Product,
    ) -> Result<Slot> {
        if !self.open.tasks[index].is_member() {
            self.open
                .publish_input(index, &std::mem::take(&mut product.bundle), &mut entry)?;
        }
        Ok(Slot {
            state,
            entry: Some(entry.into()),
            product,
        })
    }

    fn receive(&self, index: usize, slot: Result<Slot>) {
        let slot = slot.unwrap_or_else(|error| self.open.failed_slot(index, error));
        lock(&self.slots)[index] = slot;
        if self.awaited.fetch_sub(1, Ordering::AcqRel) == 1 {
            self.finish(false);
        }
    }

    /// Puts back the missing or edited outputs of failed inputs, where the cache still has them.
    fn restore_last_good(&self, slots: &[Slot]) {
        for (index, slot) in slots.iter().enumerate() {
            if let Some(entry) = &slot.entry
                && slot.has_failed()
                && !self.open.tasks[index].is_member()
                && self.open.folder.damage(&entry.outputs).is_some()
                && let Some(product) = self.open.cached(index, entry)
            {
                // Ignore a failure here: the error that made the input fail is the one to report.
                let _ =
                    self.open
                        .publish_input(index, &product.bundle, &mut RecordEntry::clone(entry));
            }
        }
    }

    fn finish(&self, are_joint_files_current: bool) {
        let OpenTarget {
            target,
            tasks,
            folder,
            ..
        } = &self.open;
        let mut slots = std::mem::take(&mut *lock(&self.slots));
        self.restore_last_good(&slots);
        let record = match self.open.has_joint_files() {
            true => self
                .open
                .finish_members(&mut slots, are_joint_files_current),
            false => self.open.record(&slots, None),
        };
        // Frames are freed now, and not when every other target is done. Another thread does that while the record is written.
        let is_watched = Arc::strong_count(&self.open.memory) > 1;
        let memory = (!is_watched).then(|| std::mem::take(&mut *lock(&self.open.memory)));
        let products = slots
            .iter_mut()
            .map(|slot| std::mem::take(&mut slot.product.drawings));
        let drawings = Vec::from_iter(products.flatten());
        rayon::spawn(move || drop((memory, drawings)));
        let commit = folder.commit(&record);
        let inputs = tasks.iter().zip(slots).map(|(task, slot)| InputReport {
            name: task.input.name.clone(),
            path: task.input.path.clone(),
            outputs: slot
                .entry
                .iter()
                .flat_map(|entry| entry.outputs.clone())
                .collect(),
            last_good: slot.has_failed().then_some(slot.entry).flatten(),
            state: slot.state,
        });
        let sizes = budget::sizes(&record);
        let over_budget = budget::check(target, &sizes, &record);
        let report = TargetReport {
            name: target.name.clone(),
            folder: folder.path.clone(),
            inputs: inputs.collect(),
            outputs: record
                .atlas
                .iter()
                .flat_map(|joint| joint.outputs.clone())
                .collect(),
            sizes,
        };
        *lock(&self.finished) = Some(Finished {
            report,
            commit,
            over_budget,
            record,
        });
    }

    /// The record that a build would leave if nothing needed baking.
    pub fn unchanged_record(&self) -> Record {
        let found = &self.open.folder.record;
        let joint = found.atlas.clone().filter(|_| self.open.has_joint_files());
        let mut record = self.open.record(&lock(&self.slots), joint);
        for (name, entry) in &mut record.inputs {
            if let Some(previous) = found.inputs.get(name) {
                Arc::make_mut(entry).keep_outputs_of(previous);
            }
        }
        record
    }

    pub fn into_finished(self) -> Finished {
        let found = self.open.folder.record;
        // Freeing thousands of entries takes longer than comparing them.
        rayon::spawn(move || drop(found));
        lock(&self.finished)
            .take()
            .expect("every needed input has its result")
    }
}
