//! A texture target whose models share one set of maps. Each `.glb` fits only the maps that were laid out with it, so
//! all of them are written together.

use std::collections::HashMap;
use std::sync::Mutex;

use super::bundle::Bundle;
use super::per_input::{PerInput, keep_outputs};
use super::product::Product;
use crate::bake::context::Context;
use crate::bake::encode::encoder::CachedEncoder;
use crate::bake::publish::target::{Composition, OpenTarget, Slot};
use crate::bake::report::{Event, InputState};
use crate::bake::survey::cells::shared_settings;
use crate::bake::survey::explain;
use crate::bake::survey::keys;
use crate::cache::{Record, RecordEntry};
use crate::diagnostic::{Result, contain_panic};
use crate::export::model::shared_files;
use crate::files::{Digest, lock};
use crate::settings::TextureSettings;

pub struct SharedSet<'a> {
    pub settings: &'a TextureSettings,
    /// The files of its models, by their index, until all are ready.
    pub waiting: Mutex<HashMap<usize, Bundle>>,
}

fn is_member(target: &OpenTarget, index: usize) -> bool {
    shared_settings(&target.tasks[index]).is_some()
}

/// The models that have a result.
fn members<'s>(
    target: &'s OpenTarget,
    slots: &'s [Slot],
) -> impl Iterator<Item = (usize, &'s Slot)> {
    slots
        .iter()
        .enumerate()
        .filter(|(index, slot)| is_member(target, *index) && !slot.has_failed())
}

fn maps_entry(target: &OpenTarget, slots: &[Slot]) -> RecordEntry {
    keys::shared_set_entry(
        target.target,
        members(target, slots)
            .filter_map(|(index, _)| Some(target.tasks[index].wanted.as_ref().ok()?.key)),
    )
}

impl Composition for SharedSet<'_> {
    fn needed(&self, target: &OpenTarget, slots: &mut [Slot]) -> Vec<usize> {
        let is_stale = self.staleness(target, slots).is_some();
        (0..slots.len())
            .filter(|&index| {
                !slots[index].has_failed()
                    && ((is_stale && is_member(target, index))
                        || !keep_outputs(target, index, &mut slots[index]))
            })
            .collect()
    }

    fn cached(&self, context: &Context, entry: &RecordEntry) -> Option<Product> {
        let is_member = entry
            .method
            .facts
            .get("texture.shared")
            .is_some_and(|shared| shared == "true");
        let drawings = entry
            .drawings
            .iter()
            .filter(|_| is_member)
            .map(|&key| context.drawing(key).map(Into::into));
        Some(Product {
            drawings: drawings.collect::<Option<_>>()?,
            bundle: context.bundle(entry.key)?,
        })
    }

    fn place(
        &self,
        target: &OpenTarget,
        index: usize,
        entry: &mut RecordEntry,
        product: &Product,
    ) -> Result<()> {
        if !is_member(target, index) {
            return PerInput.place(target, index, entry, product);
        }
        lock(&self.waiting).insert(index, product.bundle.clone());
        Ok(())
    }

    fn finish(&self, target: &OpenTarget, slots: &mut [Slot]) -> Record {
        let broken = (0..slots.len()).find(|&index| {
            is_member(target, index) && slots[index].has_failed() && slots[index].entry.is_some()
        });
        if let Some(index) = broken {
            target.context.warn(format!(
                "the shared set of `{}` is left as it was until {} is fixed",
                target.target.name, target.tasks[index].input.path
            ));
        } else {
            match self.write(target, slots) {
                Ok(maps) => return target.record(slots, maps),
                Err(error) => {
                    let failed = InputState::Failed(target.target.blame(error));
                    (0..slots.len())
                        .filter(|&index| is_member(target, index))
                        .for_each(|index| slots[index].state = failed.clone());
                }
            }
        }
        for (index, slot) in slots
            .iter_mut()
            .enumerate()
            .filter(|(index, _)| is_member(target, *index))
        {
            slot.entry = target.previous(index).cloned();
        }
        target.record(slots, target.folder.record.atlas.clone())
    }

    fn staleness(&self, target: &OpenTarget, slots: &[Slot]) -> Option<String> {
        target.change(
            target.folder.record.atlas.as_ref(),
            &maps_entry(target, slots),
        )
    }
}

impl SharedSet<'_> {
    /// Writes the maps and then the models, and gives the entry of the maps.
    fn write(&self, target: &OpenTarget, slots: &mut [Slot]) -> Result<Option<RecordEntry>> {
        let previous = target.folder.record.atlas.as_ref();
        let mut entry = previous.cloned();
        if let Some(reason) = self.staleness(target, slots) {
            let (encoder, mut bundle, mut maps) = (
                CachedEncoder::new(target.context),
                Bundle::default(),
                maps_entry(target, slots),
            );
            for (level, &resolution) in target.target.delivery.resolutions.iter().enumerate() {
                let squares = members(target, slots).filter_map(|(index, slot)| {
                    Some((
                        target.tasks[index].cell?.at(resolution),
                        &slot.drawings.get(level)?.variants[0].1.frames[0],
                    ))
                });
                let id = Digest::of_parts([maps.key.as_ref(), &level.to_le_bytes()]);
                bundle.add(contain_panic("cannot compose the shared set", || {
                    shared_files(
                        &encoder.exporter(target.target, resolution),
                        id,
                        &Vec::from_iter(squares),
                        self.settings,
                    )
                })?);
            }
            let (name, stage) = (
                &target.target.name,
                explain::stage(previous, &maps, encoder.has_encoded()),
            );
            target.publish(name, &bundle, previous, &mut maps)?;
            (target.context.on_event)(Event::Exported {
                target: name,
                input: None,
                stage,
                reason: &reason,
            });
            entry = Some(maps);
        }
        for (index, bundle) in lock(&self.waiting).drain() {
            if let Some(own) = &mut slots[index].entry {
                target.publish(
                    &target.tasks[index].input.path,
                    &bundle,
                    target.previous(index),
                    own,
                )?;
            }
        }
        Ok(entry)
    }
}
