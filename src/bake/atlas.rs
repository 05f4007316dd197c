//! Packing a target's inputs into pages, with the last good frames of any that failed.

use std::collections::HashMap;
use std::sync::Arc;

use rayon::prelude::*;

use super::describe;
use super::product::Product;
use super::report::InputState;
use super::target::{Slot, TargetBuild};
use crate::cache::{Entry, Record};
use crate::diagnostic::{Diagnostic, Result, contain_panic};
use crate::export::OutputFile;
use crate::export::sprites::{self, AtlasMemory, Sprite};
use crate::files::{Digest, lock};
use crate::plan::{Input, Source};
use crate::settings::AtlasSettings;

/// What one atlas keeps between builds. It holds only what the last build used, so memory stays flat.
#[derive(Default)]
pub struct Warm {
    pub products: HashMap<Digest, Arc<Product>>,
    memory: AtlasMemory,
}

pub struct Atlas<'a> {
    pub build: &'a TargetBuild<'a>,
    pub settings: &'a AtlasSettings,
}

/// Packs the frames of some inputs.
pub fn pack<'a>(
    target: &str,
    settings: &AtlasSettings,
    members: impl IntoIterator<Item = (&'a Input, &'a Product)>,
    memory: &mut AtlasMemory,
) -> Result<Vec<OutputFile>> {
    let mut sprites = Vec::new();
    for (input, product) in members {
        sprites.extend(product.variants.iter().map(|(variant, frames)| Sprite {
            name: input.name.clone(),
            path: input.path.clone(),
            variant: variant.clone(),
            fps: rate(input),
            frames: frames.clone(),
        }));
    }
    contain_panic("cannot pack the atlas", || {
        sprites::atlas(target, &sprites, settings, memory)
    })
}

fn rate(input: &Input) -> Option<f32> {
    match &input.source {
        Source::Picture(settings) => settings.fps,
        Source::Model(view) => view.fps,
    }
}

impl Atlas<'_> {
    fn members<'s>(&'s self, slots: &'s [Slot]) -> impl Iterator<Item = (&'s Input, &'s Slot)> {
        self.build.target.inputs.iter().zip(slots)
    }

    fn entry(&self, slots: &[Slot]) -> Entry {
        let members = self.members(slots);
        let members = members.filter_map(|(input, slot)| {
            Some((&*input.name, slot.entry.as_ref()?.key, rate(input)))
        });
        describe::atlas_entry(&self.build.target.name, self.settings, members)
    }

    /// Why the pages on disk will not do for `slots`.
    pub fn staleness(&self, slots: &[Slot]) -> Option<String> {
        let previous = self.build.folder.record.atlas.as_ref();
        let change = describe::change(previous, &self.entry(slots));
        let reason = change.or_else(|| self.build.folder.damage(&previous?.outputs));
        reason.or_else(|| self.build.context.force.then(|| "it was forced".into()))
    }

    /// Gives the record of pages that are up to date.
    pub fn keep(&self, slots: &[Slot]) -> Record {
        self.keep_warm(slots);
        self.with_same_pages(slots)
    }

    fn with_same_pages(&self, slots: &[Slot]) -> Record {
        let pages = self.build.folder.record.atlas.clone();
        self.build.record(slots, pages)
    }

    /// Writes the pages if they must change, and gives the record. Pages that cannot be made stay as they are.
    pub fn finish(&self, slots: &mut [Slot]) -> Record {
        let mut packed = self.repack(slots);
        if let Err(error) = &packed
            && self
                .members(slots)
                .any(|(input, _)| error.file.as_ref() == Some(&input.path))
            && self.fail_misfits(slots)
        {
            packed = self.repack(slots);
        }
        self.keep_warm(slots);
        packed.unwrap_or_else(|error| {
            for slot in slots
                .iter_mut()
                .filter(|slot| !matches!(slot.state, InputState::Failed(_)))
            {
                slot.state = InputState::Failed(error.clone());
            }
            self.build.folder.record.clone()
        })
    }

    fn repack(&self, slots: &mut [Slot]) -> Result<Record> {
        let build = self.build;
        if self.staleness(slots).is_none() {
            return Ok(self.with_same_pages(slots));
        }
        if !self.load_last_good(slots) {
            return Ok(build.folder.record.clone());
        }
        if slots.iter().all(|slot| slot.entry.is_none()) {
            return Ok(Record::default());
        }

        let mut memory = lock(&build.warm)
            .as_mut()
            .map(|warm| std::mem::take(&mut warm.memory))
            .unwrap_or_default();
        let members = self
            .members(slots)
            .filter_map(|(input, slot)| Some((input, slot.product.as_deref()?)));
        let files = pack(&build.target.name, self.settings, members, &mut memory)?;
        if let Some(warm) = &mut *lock(&build.warm) {
            warm.memory = memory;
        }
        let mut entry = self.entry(slots);
        entry.outputs = build.write(&build.target.name, &files)?;
        Ok(build.record(slots, Some(entry)))
    }

    /// Finds the frames that failed inputs had. False if packing would lose some that only the pages on disk still hold.
    fn load_last_good(&self, slots: &mut [Slot]) -> bool {
        let build = self.build;
        for (input, slot) in build.target.inputs.iter().zip(slots) {
            let Some(entry) = slot.entry.as_ref().filter(|_| slot.product.is_none()) else {
                continue;
            };
            slot.product = build.product(entry.key).or_else(|| {
                build
                    .context
                    .shared?
                    .download([entry.key], build.context.store);
                build.product(entry.key)
            });
            if slot.product.is_some() {
                continue;
            }
            let pages = build.folder.record.atlas.as_ref();
            if pages.is_some_and(|pages| build.folder.damage(&pages.outputs).is_none()) {
                build.context.warn(format!(
                    "atlas `{}` is left as it was until {} is fixed, because its last good frames are in no cache",
                    build.target.name, input.path
                ));
                return false;
            }
            slot.entry = None;
        }
        true
    }

    /// Fails each input that cannot be packed even alone, such as one larger than a page. Says whether there was any.
    fn fail_misfits(&self, slots: &mut [Slot]) -> bool {
        let target = self.build.target;
        let misfit =
            |(index, (input, slot)): (usize, (&Input, &Slot))| -> Option<(usize, Diagnostic)> {
                let product = slot
                    .product
                    .as_deref()
                    .filter(|_| !matches!(slot.state, InputState::Failed(_)))?;
                let error = pack(
                    &target.name,
                    self.settings,
                    [(input, product)],
                    &mut AtlasMemory::default(),
                )
                .err()?;
                Some((index, error.in_file(&input.path)))
            };
        let misfits: Vec<_> = target
            .inputs
            .par_iter()
            .zip(&*slots)
            .enumerate()
            .filter_map(misfit)
            .collect();
        for (index, error) in &misfits {
            slots[*index] = self.build.failed_slot(*index, error.clone());
        }
        !misfits.is_empty()
    }

    fn keep_warm(&self, slots: &[Slot]) {
        if let Some(warm) = &mut *lock(&self.build.warm) {
            let kept = slots.iter().filter_map(|slot| {
                let key = slot.entry.as_ref()?.key;
                Some((
                    key,
                    slot.product.as_ref().or(warm.products.get(&key))?.clone(),
                ))
            });
            warm.products = kept.collect();
        }
    }
}
