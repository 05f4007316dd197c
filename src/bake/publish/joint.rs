//! Writing the files that a target's members have in common: an atlas's pages, a shared set's maps, or the shaders for `runtime`.
//!
//! Each model of a shared set also has files to itself. These fit only the maps that were laid out with them, so the
//! models' files and the maps are written together.

use std::sync::Arc;

use rayon::prelude::*;

use super::target::{OpenTarget, Publication, Slot};
use crate::bake::encode::Bundle;
use crate::bake::product::{self, Member};
use crate::bake::report::{Event, InputState};
use crate::bake::survey::task::Task;
use crate::bake::survey::{explain, keys};
use crate::cache::{Record, RecordEntry};
use crate::diagnostic::{Diagnostic, Result};
use crate::files::lock;

impl OpenTarget<'_> {
    pub fn has_joint_files(&self) -> bool {
        self.tasks.iter().any(Task::is_member) || !self.target.played.runtime.is_empty()
    }

    /// Why the joint files must be made again, if they must.
    pub fn joint_staleness(&self, slots: &[Slot]) -> Option<String> {
        let wanted = self.has_joint_files().then(|| self.joint_entry(slots))?;
        self.change(self.folder.record.atlas.as_ref(), &wanted)
    }

    /// Writes the joint files once every member has its result, and gives the target's new record.
    /// Files that cannot be made stay as they are. `are_current` says that they are already known to be up to date.
    pub fn finish_members(&self, slots: &mut [Slot], are_current: bool) -> Record {
        let mut written = self.write_members(slots, are_current);
        if let Err(error) = &written
            && self.fail_culprits(error, slots)
        {
            written = self.write_members(slots, false);
        }
        if !self.tasks.iter().any(Task::has_own_files) {
            lock(&self.memory).keep_drawings(slots);
        }
        match written {
            Ok(Some(record)) => record,
            Ok(None) => self.leave_members(slots),
            Err(error) => {
                let failure = InputState::Failed(self.target.blame(error).into());
                for (task, slot) in self.tasks.iter().zip(&mut *slots) {
                    if task.is_member() && !slot.has_failed() {
                        slot.state = failure.clone();
                    }
                }
                self.leave_members(slots)
            }
        }
    }

    /// The members that have a result, which for a failed one is its last good result.
    fn members<'s>(&'s self, slots: &'s [Slot]) -> impl Iterator<Item = (usize, Member<'s>)> {
        let member = |(index, (task, slot)): (usize, (&'s Task, &'s Slot))| {
            let entry = slot.entry.as_deref().filter(|_| task.is_member())?;
            Some((
                index,
                Member {
                    task,
                    entry,
                    drawings: &slot.product.drawings,
                },
            ))
        };
        self.tasks.iter().zip(slots).enumerate().filter_map(member)
    }

    fn joint_entry(&self, slots: &[Slot]) -> RecordEntry {
        let members = self
            .members(slots)
            .map(|(_, member)| (member.task.input, member.entry.key));
        keys::joint_entry(self.target, members)
    }

    /// `None` if a failed member keeps the files from being made.
    fn write_members(&self, slots: &mut [Slot], are_current: bool) -> Result<Option<Record>> {
        let (name, previous) = (&self.target.name, self.folder.record.atlas.as_ref());
        let Some(reason) = (!are_current)
            .then(|| self.joint_staleness(slots))
            .flatten()
        else {
            self.publish_members(slots, None)?;
            return Ok(Some(self.record(slots, previous.cloned())));
        };
        if !self.load_last_good(slots) {
            return Ok(None);
        }
        let members: Vec<_> = self.members(slots).map(|(_, member)| member).collect();
        if members.is_empty() && self.tasks.iter().any(Task::is_member) {
            return Ok(Some(self.record(slots, None)));
        }
        let has_all = !slots.iter().any(Slot::has_failed);
        // The lock is not held during the call, since rayon may run other work that needs it on this thread.
        let mut atlases = std::mem::take(&mut lock(&self.memory).atlases);
        let bundle =
            product::joint_files(self.context, self.target, &members, has_all, &mut atlases)?;
        lock(&self.memory).atlases = atlases;

        let mut entry = self.joint_entry(slots);
        let stage = explain::stage(previous, &entry, bundle.has_encoded);
        self.publish_members(slots, Some((&bundle, &mut entry)))?;
        (self.context.on_event)(Event::Exported {
            target: name,
            input: None,
            stage,
            reason: &reason,
        });
        Ok(Some(self.record(slots, Some(entry))))
    }

    /// Writes the joint files, if they are new, together with the members' own files that have been waiting.
    fn publish_members(
        &self,
        slots: &mut [Slot],
        joint: Option<(&Bundle, &mut RecordEntry)>,
    ) -> Result<()> {
        let mut publications = Vec::from_iter(joint.map(|(bundle, entry)| Publication {
            source: &self.target.name,
            bundle,
            previous: self.folder.record.atlas.as_ref(),
            entry,
        }));
        for (index, (task, slot)) in self.tasks.iter().zip(slots).enumerate() {
            let is_waiting = task.has_own_files() && !slot.product.drawings.is_empty();
            if let Some(entry) = slot.entry.as_mut().filter(|_| is_waiting) {
                publications.push(Publication {
                    source: &task.input.path,
                    bundle: &slot.product.bundle,
                    previous: self.previous(index),
                    entry: Arc::make_mut(entry),
                });
            }
        }
        self.publish(
            &mut publications,
            self.tasks.iter().any(Task::has_own_files),
        )
    }

    fn last_good_joint(&self) -> Option<&RecordEntry> {
        let folder = &self.folder;
        folder
            .record
            .atlas
            .as_ref()
            .or(folder.salvaged.atlas.as_ref())
    }

    /// The record of a build that changed no file of any member.
    fn leave_members(&self, slots: &mut [Slot]) -> Record {
        let mut record = self.folder.record.clone();
        record.atlas = self.last_good_joint().cloned();
        if self.tasks.iter().any(Task::has_own_files) {
            for (index, slot) in slots.iter_mut().enumerate() {
                if self.tasks[index].is_member() {
                    slot.entry = self.last_good(index);
                }
            }
            return self.record(slots, record.atlas);
        }
        for (index, task) in self.tasks.iter().enumerate() {
            let name = || task.input.name.clone();
            record
                .inputs
                .extend(self.last_good(index).map(|entry| (name(), entry)));
        }
        record
    }

    /// Loads the last good drawings of failed members. Returns false if the files on disk should be left as they are,
    /// because making them without those drawings would spoil them.
    fn load_last_good(&self, slots: &mut [Slot]) -> bool {
        let (context, target) = (self.context, self.target);
        for (index, (task, slot)) in self.tasks.iter().zip(slots).enumerate() {
            let is_missing = task.is_member() && slot.product.drawings.is_empty();
            let Some(entry) = slot.entry.as_ref().filter(|_| is_missing) else {
                continue;
            };
            let (name, path) = (&target.name, &task.input.path);
            if task.has_own_files() {
                // The model's last good file has UVs for its old square, which another model may now be given.
                context.warn(format!(
                    "the shared set of `{name}` is left as it was until {path} is fixed"
                ));
                return false;
            }
            let download = || {
                context.download(entry.drawings.iter().copied());
                self.cached(index, entry)
            };
            let fits = keys::has_resolutions_of(entry, target);
            let pages = self.last_good_joint();
            if let Some(product) = fits
                .then(|| self.cached(index, entry).or_else(download))
                .flatten()
            {
                slot.product = product;
            } else if pages.is_some_and(|pages| self.folder.damage(&pages.outputs).is_none()) {
                context.warn(format!("atlas `{name}` is left as it was until {path} is fixed, because its last good frames are in no cache"));
                return false;
            } else {
                slot.entry = None;
            }
        }
        true
    }

    /// If `error` blames an input, fails each member that cannot be composed even alone, such as a frame larger than a page.
    /// Says whether there was any.
    fn fail_culprits(&self, error: &Diagnostic, slots: &mut [Slot]) -> bool {
        let blames =
            |error: &Diagnostic, task: &Task| error.file.as_ref() == Some(&task.input.path);
        if !self.tasks.iter().any(|task| blames(error, task)) {
            return false;
        }
        let suspects = self
            .members(slots)
            .filter(|(index, _)| !slots[*index].has_failed());
        let culprits: Vec<_> = Vec::from_iter(suspects)
            .into_par_iter()
            .filter_map(|(index, member)| {
                let error = member.compose_alone().err()?;
                blames(&error, member.task).then_some((index, error))
            })
            .collect();
        for (index, error) in &culprits {
            slots[*index] = self.failed_slot(*index, error.clone());
        }
        !culprits.is_empty()
    }
}
