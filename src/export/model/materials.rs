//! Points materials at the baked maps, and keeps the originals for what was not baked.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use super::alpha::baked_alpha;
use super::baked::BakedModel;
use super::coat_maps::is_covered;
use super::maps::{GlbMaps, Role};
use super::pointers::{Copies, relative_to_peak};
use super::textures::NewTexture;
use crate::diagnostic::Result;
use crate::mesh::Mapping;
use crate::pixels::{Color, Plane};
use crate::scene::coats::COATS;
use crate::scene::document::{
    MAP_SLOTS, TEXTURE_TRANSFORM, each_texture_info, item, list, parse, remove, remove_extension,
    uv_set_of,
};
use crate::scene::{AlphaMode, FACTORS, MaterialProperty, Property};

/// A baked material takes the place of its original. Copies of originals follow at the end.
pub struct Materials<'a> {
    model: &'a BakedModel<'a>,
    maps: &'a GlbMaps,
    list: Vec<Value>,
    baked: BTreeSet<usize>,
    /// The first UV set that no primitive has. It takes the UVs that an unwrap replaces.
    pub spare_uv_set: usize,
    originals: BTreeMap<(usize, bool), usize>,
}

impl<'a> Materials<'a> {
    pub fn new(model: &'a BakedModel<'a>, maps: &'a GlbMaps) -> Self {
        let mut materials = Self {
            model,
            maps,
            list: list(&model.scene.document.json["materials"]).to_vec(),
            baked: BTreeSet::new(),
            spare_uv_set: model.scene.document.spare_uv_set(),
            originals: BTreeMap::new(),
        };
        for (index, material) in model.scene.materials.iter().enumerate() {
            let Some(set) = model.set_of(index) else {
                continue;
            };
            if index == materials.list.len() {
                materials.list.push(json!({"name": material.name}));
            }
            let original = materials.list[index].take();
            materials.list[index] = materials.bake(original, index, set);
            materials.baked.insert(index);
        }
        materials
    }

    pub fn finish(self) -> (Vec<Value>, Copies, Vec<NewTexture<'a>>) {
        let textures = self.maps.iter().map(|(&(set, _), map)| NewTexture {
            map,
            mapping: self.model.layout.sets[set].mapping,
        });
        (
            self.list,
            self.originals
                .into_iter()
                .map(|((index, _), copy)| (index, copy))
                .collect(),
            textures.collect(),
        )
    }

    /// A material that draws nothing.
    pub fn invisible(&mut self) -> usize {
        let material = json!({"name": "invisible", "alphaMode": "MASK", "pbrMetallicRoughness": {"baseColorFactor": [0, 0, 0, 0]}});
        self.list
            .iter()
            .position(|known| *known == material)
            .unwrap_or_else(|| {
                self.list.push(material);
                self.list.len() - 1
            })
    }

    pub fn has_normal_map(&self, index: usize) -> bool {
        self.list[index]["normalTexture"].is_object()
    }

    /// Whether a written material reads the UVs that an unwrap replaced.
    pub fn reads_old_uvs(&mut self, index: usize) -> bool {
        let mut reads = false;
        each_texture_info(&mut self.list[index], &mut |info| {
            reads |= uv_set_of(info) == self.spare_uv_set;
        });
        reads
    }

    /// A material as the source has it, for a primitive whose first UV set has `moved` or not.
    pub fn original(&mut self, index: usize, moved: bool) -> Result<usize> {
        let original = item(&self.model.scene.document.json, "materials", index)?;
        if !moved && !self.baked.contains(&index) {
            return Ok(index);
        }
        Ok(*self.originals.entry((index, moved)).or_insert_with(|| {
            let mut copy = original.clone();
            if moved {
                follow_old_uvs(&mut copy, self.spare_uv_set);
            }
            self.list.push(copy);
            self.list.len() - 1
        }))
    }

    fn bake(&self, mut json: Value, index: usize, set: usize) -> Value {
        let (model, material) = (self.model, &self.model.scene.materials[index]);
        let resting = self.resting_factors(&json, index);
        let mut placement = take_maps(&mut json);
        if model.layout.sets[set].mapping == Mapping::Unwrapped {
            follow_old_uvs(&mut json, self.spare_uv_set);
            placement = json!({});
        }
        let picture = |role| {
            let mut info = placement.clone();
            info["index"] = (list(&model.scene.document.json["textures"]).len()
                + self.maps.keys().position(|key| *key == (set, role))?)
            .into();
            Some(info)
        };
        let texture = |plane| picture(Role::Map(plane));
        // A map that is left out is the same everywhere.
        let texel = |plane| {
            model.sets[set]
                .plane(plane)
                .and_then(|image| image.pixels().next())
                .map(|texel| texel.0.map(|byte| f32::from(byte) / 255.0))
        };
        for factor in ["baseColorFactor", "metallicFactor", "roughnessFactor"] {
            remove(&mut json["pbrMetallicRoughness"], factor);
        }
        remove(&mut json, "emissiveFactor");
        if let Some(info) = texture(Plane::Color) {
            json["pbrMetallicRoughness"]["baseColorTexture"] = info;
        } else if let Some(color) = texel(Plane::Color) {
            json["pbrMetallicRoughness"]["baseColorFactor"] = json!(Color(color).linear());
        }
        if let Some(info) = texture(Plane::Orm) {
            let is_occluded = model.sets[set]
                .plane(Plane::Orm)
                .is_some_and(|orm| orm.pixels().any(|texel| texel[0] < 255));
            if is_occluded || material.occlusion_map.is_some() || model.cell.is_some() {
                json["occlusionTexture"] = info.clone();
            }
            json["pbrMetallicRoughness"]["metallicRoughnessTexture"] = info;
        } else if let Some([_, roughness, metal, _]) = texel(Plane::Orm) {
            json["pbrMetallicRoughness"]["roughnessFactor"] = roughness.into();
            json["pbrMetallicRoughness"]["metallicFactor"] = metal.into();
        }
        if let Some(info) = texture(Plane::Normal).filter(|_| model.describes(Plane::Normal, index))
        {
            json["normalTexture"] = info;
        }
        if let Some(info) = texture(Plane::Emissive) {
            json["emissiveTexture"] = info;
            json["emissiveFactor"] = json!([1, 1, 1]);
        } else if let Some(color) = texel(Plane::Emissive).filter(|color| color[..3] != [0.0; 3]) {
            json["emissiveFactor"] = json!(Color(color).linear()[..3]);
        }
        for (number, coat) in COATS.iter().enumerate() {
            let Some(mut info) =
                picture(Role::Coat(number)).filter(|_| is_covered(coat, model, set, index))
            else {
                continue;
            };
            if let Some(cell) = model.cell {
                // This picture spans the model's square alone.
                let side = cell.side as f32;
                info["extensions"][TEXTURE_TRANSFORM] = json!({"offset": cell.position.map(|at| -(at as f32) / side), "scale": ([cell.page as f32 / side; 2])});
            }
            json["extensions"][coat.extension][format!("{}Texture", coat.name)] = info;
        }
        for (pointer, value) in resting {
            let Some((holder, key)) = pointer.rsplit_once('/') else {
                continue;
            };
            if let Some(holder) = json.pointer_mut(holder) {
                holder[key] = value;
            }
        }
        let alpha = baked_alpha(model, set, index);
        if alpha.mode != material.alpha {
            remove(&mut json, "alphaCutoff");
            json["alphaMode"] = if alpha.mode == AlphaMode::Blend {
                "BLEND"
            } else {
                "MASK"
            }
            .into();
            if let AlphaMode::Mask { cutoff } = alpha.mode {
                json["alphaCutoff"] = cutoff.into();
            }
        }
        if alpha.has_holes {
            json["doubleSided"] = true.into();
        }
        json
    }

    /// What each animated factor must be for the material to look as it did at rest.
    fn resting_factors(&self, json: &Value, index: usize) -> BTreeMap<&'static str, Value> {
        let channels = self
            .model
            .scene
            .clips
            .iter()
            .flat_map(|clip| &clip.channels)
            .filter(|channel| channel.target == index);
        let resting = channels.filter_map(|channel| {
            let Property::Material(property @ MaterialProperty::Factor(factor)) = channel.property
            else {
                return None;
            };
            let pointer = FACTORS[factor].pointer;
            let values = match json.pointer(pointer) {
                Some(Value::Number(number)) => vec![number.as_f64()? as f32],
                Some(values) => parse(values).ok()?,
                None => {
                    vec![f32::from(u8::from(pointer != "/emissiveFactor")); channel.value(0).len()]
                }
            };
            let values = relative_to_peak(self.model, index, property, &values);
            FACTORS[factor].is_baked.then(|| {
                (
                    pointer,
                    if let [one] = values[..] {
                        json!(one)
                    } else {
                        json!(values)
                    },
                )
            })
        });
        resting.collect()
    }
}

/// Removes the maps that are baked, and gives the UV set and transform of the main one.
fn take_maps(material: &mut Value) -> Value {
    let taken = MAP_SLOTS.map(|slot| {
        let (holder, key) = slot.rsplit_once('/')?;
        remove(material.pointer_mut(holder)?, key)
    });
    let mut placement = json!({});
    if let Some(mut main) = taken.into_iter().flatten().next() {
        if let Some(set) = remove(&mut main, "texCoord") {
            placement["texCoord"] = set;
        }
        if let Some(transform) = remove_extension(&mut main, TEXTURE_TRANSFORM) {
            placement["extensions"][TEXTURE_TRANSFORM] = transform;
        }
    }
    placement
}

fn follow_old_uvs(material: &mut Value, spare_uv_set: usize) {
    each_texture_info(material, &mut |info| {
        if uv_set_of(info) == 0 {
            info["texCoord"] = spare_uv_set.into();
            if let Some(transform) = info.pointer_mut(&format!("/extensions/{TEXTURE_TRANSFORM}")) {
                remove(transform, "texCoord");
            }
        }
    });
}
