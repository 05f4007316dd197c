//! Keeps `KHR_animation_pointer` channels pointing at the right things in a written model.

use std::collections::BTreeSet;

use serde_json::Value;

use super::baked::BakedModel;
use super::binary::{Binary, Column, Purpose};
use crate::diagnostic::Result;
use crate::mesh::Mapping;
use crate::scene::document::{ANIMATION_POINTER, MAP_SLOTS, append, index_of, list, pointer_of};
use crate::scene::{FACTORS, MaterialProperty};

/// The index of an item in the source, and that of a copy of it.
pub type Copies = Vec<(usize, usize)>;

pub struct Rewriter<'a> {
    pub model: &'a BakedModel<'a>,
    pub mesh_copies: &'a Copies,
    pub material_copies: &'a Copies,
    pub binary: &'a mut Binary,
    /// The animations that the written model has lost, for people.
    pub notes: BTreeSet<String>,
}

impl Rewriter<'_> {
    /// `json` is the written model, whose accessors have been copied.
    pub fn rewrite(&mut self, json: &mut Value) -> Result<()> {
        let mut animations = Vec::new();
        for (source, written) in list(&self.model.scene.document.json["animations"])
            .iter()
            .zip(list(&json["animations"]))
        {
            let (mut animation, mut channels) = (written.clone(), Vec::new());
            for channel in list(&source["channels"]) {
                channels.extend(self.channels(channel, source, &mut animation["samplers"])?);
            }
            // What holds a property must exist, even where the property has its default.
            channels.retain(|channel| {
                pointer_of(channel).is_none_or(|(kind, index, rest)| {
                    json[kind][index]
                        .pointer(rest.rsplit_once('/').map_or("", |(holder, _)| holder))
                        .is_some()
                        || rest.starts_with("/weights/")
                })
            });
            if !channels.is_empty() {
                animation["channels"] = channels.into();
                animations.push(animation);
            }
        }
        json["animations"] = animations.into();
        Ok(())
    }

    /// The channels that take the place of one of the source's.
    fn channels(
        &mut self,
        channel: &Value,
        source: &Value,
        samplers: &mut Value,
    ) -> Result<Vec<Value>> {
        let (Some((kind, index, rest)), Some(sampler)) =
            (pointer_of(channel), index_of(&channel["sampler"]))
        else {
            return Ok(vec![channel.clone()]);
        };
        let aimed = |index: usize, rest: &str, sampler: usize| {
            let mut copy = channel.clone();
            copy["target"]["extensions"][ANIMATION_POINTER]["pointer"] =
                format!("/{kind}/{index}{rest}").into();
            copy["sampler"] = sampler.into();
            copy
        };
        let values = || -> Result<Column> {
            let accessor =
                self.model.scene.document.accessor(
                    index_of(&source["samplers"][sampler]["output"]).unwrap_or(usize::MAX),
                )?;
            Ok(Column {
                width: accessor.width,
                numbers: accessor.all_numbers(),
            })
        };
        let copies = match kind {
            "meshes" => &self.mesh_copies[..],
            "materials" => self.material_copies,
            _ => &[],
        };
        let mut channels: Vec<_> = copies
            .iter()
            .filter(|(of, _)| *of == index)
            .map(|&(_, copy)| aimed(copy, rest, sampler))
            .collect();
        let set = self.model.set_of(index).filter(|_| kind == "materials");
        match set.zip(MaterialProperty::of_pointer(rest)) {
            // The maps hold the factor at its peak.
            Some((_, property @ MaterialProperty::Factor(factor))) if FACTORS[factor].is_baked => {
                let mut values = values()?;
                values.numbers = relative_to_peak(self.model, index, property, &values.numbers);
                let mut scaled = samplers[sampler].clone();
                scaled["output"] = self.binary.floats(&values, Purpose::Keys, false).into();
                channels.push(aimed(index, rest, append(samplers, scaled)));
            }
            Some((set, MaterialProperty::Transform { slot, part })) => {
                let material = &self.model.scene.document.json["materials"][index];
                let mapping = self.model.layout.sets[set].mapping;
                if mapping == Mapping::Unwrapped {
                    self.notes.insert(format!("the maps of `{}` no longer slide, since it was unwrapped; `uv = \"keep\"` keeps that", self.model.scene.materials[index].name));
                } else {
                    let has_map = |slot: &usize| material.pointer(MAP_SLOTS[*slot]).is_some();
                    let main = (0..MAP_SLOTS.len()).find(has_map);
                    // A repainted map lies as it did, and any other as the main one did.
                    let follows = |baked: &usize| match mapping {
                        Mapping::Repainted if has_map(baked) => *baked == slot,
                        _ => main == Some(slot),
                    };
                    channels.extend((0..MAP_SLOTS.len()).filter(follows).map(|slot| {
                        aimed(
                            index,
                            &MaterialProperty::Transform { slot, part }.pointer(),
                            sampler,
                        )
                    }));
                }
            }
            _ => {
                if rest.ends_with("/visible") {
                    samplers[sampler]["output"] = self.binary.booleans(&values()?).into();
                }
                channels.push(channel.clone());
            }
        }
        Ok(channels)
    }
}

/// Values of a material's property, as shares of the value that was baked.
pub fn relative_to_peak(
    model: &BakedModel,
    material: usize,
    property: MaterialProperty,
    values: &[f32],
) -> Vec<f32> {
    let peak = model.scene.materials[material]
        .clone()
        .numbers_mut(property)
        .to_vec();
    values
        .iter()
        .zip(peak.iter().cycle())
        .map(|(value, &peak)| if peak == 0.0 { 1.0 } else { value / peak })
        .collect()
}
