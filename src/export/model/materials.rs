//! Points materials at the baked maps, and keeps the originals for what was not baked.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use super::alpha::baked_alpha;
use super::baked::BakedModel;
use super::coat_maps::is_covered;
use super::maps::{GlbMaps, Role};
use super::pointers::{Copies, relative_to_peak};
use super::selection::even_emission;
use super::textures::NewTexture;
use super::vertex_colors;
use crate::diagnostic::Result;
use crate::mesh::Mapping;
use crate::pixels::{Color, Plane};
use crate::scene::coats::COATS;
use crate::scene::document::{
    MAP_SLOTS, TEXTURE_TRANSFORM, each_texture_info, item, list, parse, remove, remove_extension,
    uv_set_of,
};
use crate::scene::{AlphaMode, FACTORS, Filters, MaterialProperty, Property, Wrap};

/// The baked map that replaces each of [`MAP_SLOTS`].
const SLOT_PLANES: [Plane; MAP_SLOTS.len()] = [
    Plane::Color,
    Plane::Normal,
    Plane::Orm,
    Plane::Emissive,
    Plane::Orm,
];

/// A material, its texture set, and how its own maps lay.
struct Laid {
    material: usize,
    set: usize,
    placements: [Option<Value>; MAP_SLOTS.len()],
}

/// A baked material takes the place of its original. Copies of originals follow at the end.
pub struct Materials<'a> {
    model: &'a BakedModel<'a>,
    maps: &'a GlbMaps,
    list: Vec<Value>,
    baked: BTreeSet<usize>,
    /// The first UV set that no primitive has. It takes the UVs that an unwrap replaces.
    pub spare_uv_set: usize,
    originals: BTreeMap<(usize, bool), usize>,
    /// The baked pictures, once for each way in which they are sampled.
    textures: Vec<NewTexture<'a>>,
    /// The materials that are white, since their vertex colours hold all of their colour.
    pub white: BTreeSet<usize>,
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
            textures: Vec::new(),
            white: BTreeSet::new(),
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
        (
            self.list,
            self.originals
                .into_iter()
                .map(|((index, _), copy)| (index, copy))
                .collect(),
            self.textures,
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

    /// The UV sets that a written material's textures read.
    pub fn uv_sets(&mut self, index: usize) -> BTreeSet<usize> {
        let mut sets = BTreeSet::new();
        each_texture_info(&mut self.list[index], &mut |info| {
            sets.insert(uv_set_of(info));
        });
        sets
    }

    /// Whether a written material reads the UVs that an unwrap replaced.
    pub fn reads_old_uvs(&mut self, index: usize) -> bool {
        self.uv_sets(index).contains(&self.spare_uv_set)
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

    /// A reference to a baked picture, for the map of a material in one of [`MAP_SLOTS`].
    fn texture_info(&mut self, laid: &Laid, role: Role, slot: usize) -> Option<Value> {
        let (scene, mapping) = (self.model.scene, self.model.layout.sets[laid.set].mapping);
        let material = &scene.materials[laid.material];
        let (wrap, filters) = mapping.sampling(material, material.slots()[slot]);
        let texture = self.texture((laid.set, role), wrap, filters)?;
        let main = laid.placements.iter().flatten().next();
        let placement = match mapping {
            Mapping::Unwrapped => None,
            Mapping::Kept { .. } => main,
            Mapping::Repainted => laid.placements[slot].as_ref().or(main),
        };
        let mut info = placement.cloned().unwrap_or_else(|| json!({}));
        info["index"] = texture.into();
        Some(info)
    }

    /// The index of a texture that samples one of the baked pictures in this way.
    pub fn texture(
        &mut self,
        picture: (usize, Role),
        wrap: [Wrap; 2],
        filters: Filters,
    ) -> Option<usize> {
        let map = self.maps.get(&picture)?;
        let is_same = |known: &NewTexture| {
            std::ptr::eq(known.map, map) && (known.wrap, known.filters) == (wrap, filters)
        };
        let place = self.textures.iter().position(is_same).unwrap_or_else(|| {
            self.textures.push(NewTexture { map, wrap, filters });
            self.textures.len() - 1
        });
        Some(list(&self.model.scene.document.json["textures"]).len() + place)
    }

    fn bake(&mut self, mut json: Value, index: usize, set: usize) -> Value {
        let (model, material) = (self.model, &self.model.scene.materials[index]);
        let resting = self.resting_factors(&json, index);
        let laid = Laid {
            material: index,
            set,
            placements: take_maps(&mut json),
        };
        if model.layout.sets[set].mapping == Mapping::Unwrapped {
            follow_old_uvs(&mut json, self.spare_uv_set);
        }
        let even_glow = even_emission(model, set, index);
        let [color, normal, metal_rough, emissive, occlusion] = std::array::from_fn(|slot| {
            let plane = SLOT_PLANES[slot];
            let is_needed = plane != Plane::Emissive || even_glow.is_none();
            is_needed.then(|| self.texture_info(&laid, Role::Map(plane), slot))?
        });
        // A map that is left out is the same everywhere.
        let texel = |plane| {
            model.sets[set]
                .plane(plane)
                .and_then(|image| image.pixels().next())
                .map(|texel| {
                    even_glow
                        .filter(|_| plane == Plane::Emissive)
                        .unwrap_or(texel.0)
                        .map(|byte| f32::from(byte) / 255.0)
                })
        };
        for factor in ["baseColorFactor", "metallicFactor", "roughnessFactor"] {
            remove(&mut json["pbrMetallicRoughness"], factor);
        }
        remove(&mut json, "emissiveFactor");
        if let Some(info) = color {
            json["pbrMetallicRoughness"]["baseColorTexture"] = info;
        } else if let Some(mut color) = texel(Plane::Color) {
            if vertex_colors::are_changed(model, index) {
                color[..3].fill(1.0);
                self.white.insert(index);
            }
            json["pbrMetallicRoughness"]["baseColorFactor"] = json!(Color(color).linear());
        }
        if let Some((info, occlusion)) = metal_rough.zip(occlusion) {
            let is_occluded = model.sets[set]
                .plane(Plane::Orm)
                .is_some_and(|orm| orm.pixels().any(|texel| texel[0] < 255));
            if is_occluded || material.occlusion_map.is_some() || model.cell.is_some() {
                json["occlusionTexture"] = occlusion;
            }
            json["pbrMetallicRoughness"]["metallicRoughnessTexture"] = info;
        } else if let Some([_, roughness, metal, _]) = texel(Plane::Orm) {
            json["pbrMetallicRoughness"]["roughnessFactor"] = roughness.into();
            json["pbrMetallicRoughness"]["metallicFactor"] = metal.into();
        }
        if let Some(info) = normal.filter(|_| model.describes(Plane::Normal, index)) {
            json["normalTexture"] = info;
        }
        if let Some(info) = emissive {
            json["emissiveTexture"] = info;
            json["emissiveFactor"] = json!([1, 1, 1]);
        } else if let Some(color) = texel(Plane::Emissive).filter(|color| color[..3] != [0.0; 3]) {
            json["emissiveFactor"] = json!(Color(color).linear()[..3]);
        }
        for (number, coat) in COATS.iter().enumerate() {
            let Some(mut info) = self
                .texture_info(&laid, Role::Coat(number), 0)
                .filter(|_| is_covered(coat, model, set, index))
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

/// Removes the maps that are baked, and gives the UV set and transform of each.
fn take_maps(material: &mut Value) -> [Option<Value>; MAP_SLOTS.len()] {
    MAP_SLOTS.map(|slot| {
        let (holder, key) = slot.rsplit_once('/')?;
        let mut info = remove(material.pointer_mut(holder)?, key)?;
        let mut placement = json!({});
        if let Some(set) = remove(&mut info, "texCoord") {
            placement["texCoord"] = set;
        }
        if let Some(transform) = remove_extension(&mut info, TEXTURE_TRANSFORM) {
            placement["extensions"][TEXTURE_TRANSFORM] = transform;
        }
        Some(placement)
    })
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
