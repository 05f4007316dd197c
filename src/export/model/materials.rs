//! Points materials at the baked maps, and keeps the originals for what was not baked.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap};

use glam::Vec2;
use serde_json::{Value, json};

use super::textures::NewTexture;
use super::{Bake, describes, may_glow};
use crate::diagnostic::Result;
use crate::export::png;
use crate::mesh::Mapping;
use crate::scene::document::{
    MAP_SLOTS, TEXTURE_TRANSFORM, each_texture_info, item, list, remove, remove_extension,
    uv_set_of,
};
use crate::scene::{AlphaMode, triangles};
use crate::settings::TextureMap;

const TRANSMISSION: &str = "KHR_materials_transmission";
/// Baked alpha below this was made translucent by the recipe.
const OPAQUE: u8 = 250;

/// A baked material takes the place of its original. Copies of originals follow at the end.
pub struct Materials<'a> {
    bake: &'a Bake<'a>,
    list: Vec<Value>,
    /// The texture set of each baked material.
    sets: BTreeMap<usize, usize>,
    /// The first UV set that no primitive has. It takes the UVs that an unwrap replaces.
    pub spare_uv_set: usize,
    originals: HashMap<(usize, bool), usize>,
    textures: Vec<NewTexture<'a>>,
}

impl<'a> Materials<'a> {
    pub fn new(bake: &'a Bake<'a>) -> Self {
        let source = &bake.scene.document.json;
        let pieces = bake.layout.pieces.iter().filter(|_| !bake.mask_only);
        let sets = pieces.map(|piece| (piece.placement.primitive(bake.scene).material, piece.set));
        let mut materials = Self {
            bake,
            list: list(&source["materials"]).to_vec(),
            sets: sets.collect(),
            spare_uv_set: bake.scene.document.spare_uv_set(),
            originals: HashMap::new(),
            textures: Vec::new(),
        };
        for (index, set) in materials.sets.clone() {
            if index == materials.list.len() {
                materials
                    .list
                    .push(json!({"name": bake.scene.materials[index].name}));
            }
            let original = materials.list[index].take();
            materials.list[index] = materials.baked(original, index, set);
        }
        materials
    }

    pub fn finish(self) -> (Vec<Value>, Vec<NewTexture<'a>>) {
        (self.list, self.textures)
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
        let original = item(&self.bake.scene.document.json, "materials", index)?;
        if !moved && !self.sets.contains_key(&index) {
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

    fn baked(&mut self, mut json: Value, index: usize, set: usize) -> Value {
        let bake = self.bake;
        let material = &bake.scene.materials[index];
        let main = take_maps(&mut json);
        let lie = match self.bake.layout.sets[set].mapping {
            Mapping::Kept { .. } => main,
            Mapping::Unwrapped => {
                follow_old_uvs(&mut json, self.spare_uv_set);
                json!({})
            }
        };
        let mut map = |map| self.map(set, map, &lie);
        let pbr = &mut json["pbrMetallicRoughness"];
        for factor in ["baseColorFactor", "metallicFactor", "roughnessFactor"] {
            remove(pbr, factor);
        }
        pbr["baseColorTexture"] = map(TextureMap::BaseColor);
        pbr["metallicRoughnessTexture"] = map(TextureMap::Orm);
        if material.occlusion_map.is_some() {
            json["occlusionTexture"] = map(TextureMap::Orm);
        }
        if material.normal_map.is_some() {
            json["normalTexture"] = map(TextureMap::Normal);
        }
        remove(&mut json, "emissiveFactor");
        let glows = describes(TextureMap::Emissive, material) || may_glow(bake.recipe);
        if glows && bake.files.contains_key(&(set, TextureMap::Emissive)) {
            json["emissiveTexture"] = map(TextureMap::Emissive);
            json["emissiveFactor"] = json!([1, 1, 1]);
        }
        if material.transmission > 0.0 {
            self.cover_glass(&mut json["extensions"][TRANSMISSION], index, set, &lie);
        }
        if material.alpha == AlphaMode::Opaque {
            if bake.recipe.cuts_holes() {
                json["alphaMode"] = "MASK".into();
                json["doubleSided"] = true.into();
                remove(&mut json, "alphaCutoff");
            } else if self
                .samples(index, set, TextureMap::BaseColor)
                .any(|texel| texel[3] < OPAQUE)
            {
                json["alphaMode"] = "BLEND".into();
            }
        }
        json
    }

    /// Light does not pass through glass where the mask covers it.
    fn cover_glass(&mut self, transmission: &mut Value, index: usize, set: usize, lie: &Value) {
        let covered = self
            .samples(index, set, TextureMap::Mask)
            .any(|texel| texel[0] > 0);
        if covered && transmission["transmissionTexture"].is_null() {
            let mut clear = self.bake.maps[set][&TextureMap::Mask].clone();
            image::imageops::invert(&mut clear);
            let name = format!("{}_transmission", self.bake.layout.sets[set].name);
            transmission["transmissionTexture"] =
                self.info(name, set, lie, || png::encode(&clear).into());
        }
    }

    /// A baked map's texel in the middle of each triangle of a material.
    fn samples(&self, index: usize, set: usize, map: TextureMap) -> impl Iterator<Item = [u8; 4]> {
        let picture = &self.bake.maps[set][&map];
        let size = Vec2::new(picture.width() as f32, picture.height() as f32);
        let parts = self.bake.layout.sets[set].parts.iter();
        parts
            .filter(move |laid| laid.part.material == index)
            .flat_map(move |laid| {
                triangles(&laid.part.indices).filter_map(move |corners| {
                    let [a, b, c] = corners.map(|corner| Vec2::from(laid.places[corner].uv) * size);
                    // A smaller triangle may have no texel of its own.
                    let texel =
                        ((b - a).perp_dot(c - a).abs() > 4.0).then_some((a + b + c) / 3.0)?;
                    Some(picture.get_pixel_checked(texel.x as u32, texel.y as u32)?.0)
                })
            })
    }

    fn map(&mut self, set: usize, map: TextureMap, lie: &Value) -> Value {
        let file = &self.bake.files[&(set, map)];
        let stem = file
            .name
            .rsplit('/')
            .next()
            .unwrap_or_default()
            .trim_end_matches(".png");
        self.info(stem.to_owned(), set, lie, || Cow::Borrowed(&file.bytes))
    }

    /// A reference to the baked texture of this name, lying as `lie` says.
    fn info(
        &mut self,
        name: String,
        set: usize,
        lie: &Value,
        png: impl FnOnce() -> Cow<'a, [u8]>,
    ) -> Value {
        let known = self
            .textures
            .iter()
            .position(|texture| texture.name == name);
        let index = known.unwrap_or_else(|| {
            self.textures.push(NewTexture {
                name,
                png: png(),
                mapping: self.bake.layout.sets[set].mapping,
            });
            self.textures.len() - 1
        });
        let mut info = lie.clone();
        info["index"] = (list(&self.bake.scene.document.json["textures"]).len() + index).into();
        info
    }
}

/// Removes the maps that are baked, and gives the UV set and transform of the main one.
fn take_maps(material: &mut Value) -> Value {
    let taken = MAP_SLOTS.map(|slot| {
        let (holder, key) = slot.rsplit_once('/')?;
        remove(material.pointer_mut(holder)?, key)
    });
    let mut lie = json!({});
    if let Some(mut main) = taken.into_iter().flatten().next() {
        if let Some(set) = remove(&mut main, "texCoord") {
            lie["texCoord"] = set;
        }
        if let Some(transform) = remove_extension(&mut main, TEXTURE_TRANSFORM) {
            lie["extensions"][TEXTURE_TRANSFORM] = transform;
        }
    }
    lie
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
