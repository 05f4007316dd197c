//! A texture or flipbook target, in which each input has files of its own.

use rayon::prelude::*;

use super::product::Product;
use crate::bake::context::Context;
use crate::bake::publish::target::{Composition, OpenTarget, Slot};
use crate::cache::{Record, RecordEntry};
use crate::diagnostic::Result;

pub struct PerInput;

impl Composition for PerInput {
    fn needed(&self, target: &OpenTarget, slots: &mut [Slot]) -> Vec<usize> {
        let is_needed = |(index, slot): (usize, &mut Slot)| {
            (!slot.has_failed() && !keep_outputs(target, index, slot)).then_some(index)
        };
        slots
            .par_iter_mut()
            .enumerate()
            .filter_map(is_needed)
            .collect()
    }

    fn cached(&self, context: &Context, entry: &RecordEntry) -> Option<Product> {
        Some(Product {
            bundle: context.bundle(entry.key)?,
            ..Product::default()
        })
    }

    fn place(
        &self,
        target: &OpenTarget,
        index: usize,
        entry: &mut RecordEntry,
        product: &Product,
    ) -> Result<()> {
        let path = &target.tasks[index].input.path;
        target
            .publish(path, &product.bundle, target.previous(index), entry)
            .map_err(|error| error.in_file(path))
    }

    /// Puts back the missing or edited outputs of failed inputs, where the cache still has them.
    fn finish(&self, target: &OpenTarget, slots: &mut [Slot]) -> Record {
        for (index, slot) in slots
            .iter()
            .enumerate()
            .filter(|(_, slot)| slot.has_failed())
        {
            if let Some(entry) = &slot.entry
                && target.folder.damage(&entry.outputs).is_some()
                && let Some(product) = self.cached(target.context, entry)
            {
                // The input's own error is the one to report.
                let _ = self.place(target, index, &mut entry.clone(), &product);
            }
        }
        target.record(slots, None)
    }

    fn staleness(&self, _: &OpenTarget, _: &[Slot]) -> Option<String> {
        None
    }
}

/// Leaves an input's outputs as they are if they are up to date, and says whether they were.
pub fn keep_outputs(target: &OpenTarget, index: usize, slot: &mut Slot) -> bool {
    let Some((previous, entry)) = target
        .previous(index)
        .filter(|_| target.staleness(index).is_none())
        .zip(slot.entry.as_mut())
    else {
        return false;
    };
    (entry.outputs, entry.sizes) = (previous.outputs.clone(), previous.sizes.clone());
    target
        .folder
        .reserve(&target.tasks[index].input.path, &previous.outputs)
        .is_ok()
}
