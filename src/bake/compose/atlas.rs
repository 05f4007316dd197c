//! An atlas target: its inputs' drawings packed into pages, with the last good frames of any that failed.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, Mutex};

use rayon::prelude::*;

use super::bundle::Bundle;
use super::product::Product;
use crate::bake::context::Context;
use crate::bake::draw::drawing::Drawing;
use crate::bake::encode::encoder::CachedEncoder;
use crate::bake::publish::target::{Composition, OpenTarget, Slot};
use crate::bake::report::{Event, InputState};
use crate::bake::survey::explain;
use crate::bake::survey::keys;
use crate::cache::{Record, RecordEntry};
use crate::diagnostic::{Diagnostic, Result, contain_panic};
use crate::export::sprites::{self, AtlasMemory, Playback, Sprite};
use crate::files::{Digest, lock};
use crate::plan::{Input, Source, Target};
use crate::settings::AtlasSettings;

/// What one atlas keeps between builds. It holds only what the last build used, so memory stays flat.
#[derive(Default)]
pub struct AtlasCache {
    drawings: HashMap<Digest, Arc<Drawing>>,
    /// One for each resolution.
    memories: Vec<AtlasMemory>,
}

pub struct Atlas<'a> {
    pub settings: &'a AtlasSettings,
    /// Set if there will be another build.
    pub cache: Option<Arc<Mutex<AtlasCache>>>,
}

/// An input with its drawing at each resolution.
pub type Member<'a> = (&'a Input, &'a [Arc<Drawing>]);

pub fn pack(
    encoder: &CachedEncoder,
    target: &Target,
    settings: &AtlasSettings,
    members: &[Member],
    memories: &mut Vec<AtlasMemory>,
) -> Result<Bundle> {
    let mut bundle = Bundle::default();
    memories.resize_with(target.delivery.resolutions.len(), AtlasMemory::default);
    for (index, (&resolution, memory)) in
        target.delivery.resolutions.iter().zip(memories).enumerate()
    {
        let sprites: Vec<Sprite> = members
            .iter()
            .flat_map(|(input, drawings)| sprites(input, &drawings[index], settings))
            .collect();
        bundle.add(contain_panic("cannot pack the atlas", || {
            sprites::atlas(
                &encoder.exporter(target, resolution),
                &sprites,
                settings,
                memory,
            )
        })?);
    }
    Ok(bundle)
}

fn sprites<'a>(
    input: &'a Input,
    drawing: &'a Drawing,
    settings: &AtlasSettings,
) -> impl Iterator<Item = Sprite> + use<'a> {
    let (playback, is_tileset) = match &input.source {
        Source::Picture(picture) => (
            Playback {
                fps: picture.fps,
                looping: picture.looping,
            },
            picture.is_tileset(),
        ),
        Source::Model(view) => (
            Playback {
                fps: view.fps,
                looping: view.looping,
            },
            false,
        ),
    };
    let trims = input
        .written
        .sprite
        .trim
        .unwrap_or(settings.trim && !is_tileset);
    drawing
        .variants
        .iter()
        .filter(|(_, frames)| !frames.frames.is_empty())
        .map(move |(variant, frames)| Sprite {
            name: input.name.clone(),
            path: input.path.clone(),
            folder: input.folder.clone(),
            variant: variant.clone(),
            trims,
            playback: input.written.sprite.animate.then_some(playback),
            frames: frames.clone(),
        })
}

impl Composition for Atlas<'_> {
    fn needed(&self, target: &OpenTarget, slots: &mut [Slot]) -> Vec<usize> {
        let is_stale = self.staleness(target, slots).is_some();
        (0..slots.len())
            .filter(|&index| is_stale && !slots[index].has_failed())
            .collect()
    }

    fn cached(&self, context: &Context, entry: &RecordEntry) -> Option<Product> {
        let in_memory = |key| lock(self.cache.as_ref()?).drawings.get(&key).cloned();
        let drawings = entry
            .drawings
            .iter()
            .map(|&key| in_memory(key).or_else(|| context.drawing(key).map(Arc::new)));
        Some(Product {
            drawings: drawings.collect::<Option<_>>()?,
            ..Product::default()
        })
    }

    fn place(&self, _: &OpenTarget, _: usize, _: &mut RecordEntry, _: &Product) -> Result<()> {
        Ok(())
    }

    /// Pages that cannot be made stay as they are.
    fn finish(&self, target: &OpenTarget, slots: &mut [Slot]) -> Record {
        let mut packed = self.repack(target, slots);
        if let Err(error) = &packed
            && target
                .tasks
                .iter()
                .any(|task| error.file.as_ref() == Some(&task.input.path))
            && self.fail_unpackable(target, slots)
        {
            packed = self.repack(target, slots);
        }
        self.keep_drawings(slots);
        packed.unwrap_or_else(|error| {
            let error = target.target.blame(error);
            slots
                .iter_mut()
                .filter(|slot| !slot.has_failed())
                .for_each(|slot| slot.state = InputState::Failed(error.clone()));
            target.folder.record.clone()
        })
    }

    fn staleness(&self, target: &OpenTarget, slots: &[Slot]) -> Option<String> {
        target.change(
            target.folder.record.atlas.as_ref(),
            &self.entry(target, slots),
        )
    }
}

impl Atlas<'_> {
    fn entry(&self, target: &OpenTarget, slots: &[Slot]) -> RecordEntry {
        let members = target
            .target
            .inputs
            .iter()
            .zip(slots)
            .filter_map(|(input, slot)| Some((input, slot.entry.as_ref()?.key)));
        keys::atlas_entry(target.target, self.settings, members)
    }

    fn repack(&self, target: &OpenTarget, slots: &mut [Slot]) -> Result<Record> {
        let previous = target.folder.record.atlas.as_ref();
        let Some(reason) = self.staleness(target, slots) else {
            return Ok(target.record(slots, previous.cloned()));
        };
        if !self.load_last_good(target, slots) {
            return Ok(target.folder.record.clone());
        }
        if slots.iter().all(|slot| slot.entry.is_none()) {
            return Ok(Record::default());
        }
        let members = target
            .target
            .inputs
            .iter()
            .zip(&*slots)
            .filter(|(_, slot)| slot.entry.is_some());
        let members: Vec<Member> = members
            .map(|(input, slot)| (input, &slot.drawings[..]))
            .collect();
        if !slots.iter().any(Slot::has_failed) {
            check_only(&members)?;
        }
        let encoder = CachedEncoder::new(target.context);
        let mut memories = self
            .cache
            .as_ref()
            .map(|cache| std::mem::take(&mut lock(cache).memories))
            .unwrap_or_default();
        let bundle = pack(
            &encoder,
            target.target,
            self.settings,
            &members,
            &mut memories,
        )?;
        self.cache
            .as_ref()
            .inspect(|cache| lock(cache).memories = memories);
        let (name, mut entry) = (&target.target.name, self.entry(target, slots));
        let stage = explain::stage(previous, &entry, encoder.has_encoded());
        target.publish(name, &bundle, previous, &mut entry)?;
        (target.context.on_event)(Event::Exported {
            target: name,
            input: None,
            stage,
            reason: &reason,
        });
        Ok(target.record(slots, Some(entry)))
    }

    /// Finds the frames that failed inputs had. False if packing would lose some that only the pages on disk still hold.
    fn load_last_good(&self, target: &OpenTarget, slots: &mut [Slot]) -> bool {
        let context = target.context;
        let resolutions = serde_json::to_string(&target.target.delivery.resolutions).ok();
        for (input, slot) in target.target.inputs.iter().zip(slots) {
            let Some(entry) = slot.entry.as_ref().filter(|_| slot.drawings.is_empty()) else {
                continue;
            };
            let found =
                (entry.method.facts.get("resolutions") == resolutions.as_ref()).then(|| {
                    self.cached(context, entry).or_else(|| {
                        context.download(entry.drawings.iter().copied());
                        self.cached(context, entry)
                    })
                });
            if let Some(product) = found.flatten() {
                slot.drawings = product.drawings;
            } else if target
                .folder
                .record
                .atlas
                .as_ref()
                .is_some_and(|pages| target.folder.damage(&pages.outputs).is_none())
            {
                context.warn(format!("atlas `{}` is left as it was until {} is fixed, because its last good frames are in no cache", target.target.name, input.path));
                return false;
            } else {
                slot.entry = None;
            }
        }
        true
    }

    /// Fails each input that cannot be packed even alone, such as one larger than a page. Says whether there was any.
    fn fail_unpackable(&self, target: &OpenTarget, slots: &mut [Slot]) -> bool {
        let error_of =
            |(index, (input, slot)): (usize, (&Input, &Slot))| -> Option<(usize, Diagnostic)> {
                let resolutions = target
                    .target
                    .delivery
                    .resolutions
                    .iter()
                    .zip(&slot.drawings)
                    .filter(|_| !slot.has_failed());
                let mut checks = resolutions.map(|(&resolution, drawing)| {
                    let sprites = Vec::from_iter(sprites(input, drawing, self.settings));
                    sprites::check_atlas(
                        &CachedEncoder::new(target.context).exporter(target.target, resolution),
                        &sprites,
                        self.settings,
                    )
                });
                Some((index, checks.find_map(Result::err)?.in_file(&input.path)))
            };
        let errors: Vec<_> = target
            .target
            .inputs
            .par_iter()
            .zip(&*slots)
            .enumerate()
            .filter_map(error_of)
            .collect();
        for (index, error) in &errors {
            slots[*index] = target.failed_slot(*index, error.clone());
        }
        !errors.is_empty()
    }

    fn keep_drawings(&self, slots: &[Slot]) {
        let Some(mut cache) = self.cache.as_deref().map(lock) else {
            return;
        };
        let mut kept = HashMap::new();
        for (slot, entry) in slots
            .iter()
            .filter_map(|slot| Some((slot, slot.entry.as_ref()?)))
        {
            let drawings = entry.drawings.iter().enumerate();
            kept.extend(drawings.filter_map(|(index, key)| {
                Some((
                    *key,
                    slot.drawings
                        .get(index)
                        .or(cache.drawings.get(key))?
                        .clone(),
                ))
            }));
        }
        cache.drawings = kept;
    }
}

/// Refuses a variant whose `only` picks nothing in any input.
pub fn check_only(members: &[Member]) -> Result<()> {
    let mut picks = BTreeMap::new();
    for (input, drawings) in members {
        for (variant, (_, frames)) in input
            .variants()
            .iter()
            .zip(&drawings[0].variants)
            .filter(|(variant, _)| !variant.only.is_empty())
        {
            *picks
                .entry((variant.name.as_deref().unwrap_or_default(), &variant.only))
                .or_insert(false) |= !frames.frames.is_empty();
        }
    }
    if let Some(((name, only), _)) = picks.into_iter().find(|(_, picks)| !picks) {
        let message = format!(
            "variant `{name}` is `only` for `{}`, which matches no input or animation",
            only.join("`, `")
        );
        return Err(Diagnostic::new(message).about(&format!("variants.{name}")));
    }
    Ok(())
}
