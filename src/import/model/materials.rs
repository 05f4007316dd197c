//! Materials, and how their maps lie on a surface.

use std::collections::BTreeSet;

use gltf::json::texture::{
    CLAMP_TO_EDGE, LINEAR, MIRRORED_REPEAT, NEAREST, NEAREST_MIPMAP_LINEAR, NEAREST_MIPMAP_NEAREST,
};
use serde_json::{Value, json};

use crate::diagnostic::{Result, bail};
use crate::scene::document::{
    GLOSSINESS, MAP_SLOTS, TEXTURE_TRANSFORM, image_of, index_of, item, list, remove_extension,
    uv_set_of, within,
};
use crate::scene::{
    AlphaMode, Document, EXTENSION_INPUTS, ExtensionInput, Filters, MapRef, Material, Wrap,
};

#[derive(Default)]
pub struct Materials {
    pub list: Vec<Material>,
    /// For each material, which of the file's UV sets go into a vertex's two.
    pub uv_sets: Vec<[usize; 2]>,
    /// The file's image behind each of the scene's.
    pub images: Vec<usize>,
}

/// Only the materials in `used` get their maps. `None` in it asks for glTF's default material.
pub fn read(document: &Document, used: &BTreeSet<Option<usize>>) -> Result<Materials> {
    let mut materials = Materials::default();
    for (index, json) in list(&document.json["materials"]).iter().enumerate() {
        let [a, b, c, d, e] = MAP_SLOTS;
        let c = if json[GLOSSINESS].is_number() {
            "/extensions/KHR_materials_specular/specularColorTexture"
        } else {
            c
        };
        let slots = [
            a,
            b,
            c,
            d,
            e,
            "/extensions/KHR_materials_transmission/transmissionTexture",
        ];
        let infos = slots.map(|slot| json.pointer(slot).filter(|_| used.contains(&Some(index))));
        let added = materials.add(&document.json, json, infos, used.contains(&Some(index)));
        added.map_err(within("materials", index))?;
    }
    if used.contains(&None) {
        materials.add(&document.json, &json!({"name": "default"}), [None; 6], true)?;
    }
    Ok(materials)
}

/// A material that has no maps.
pub fn plain(json: &Value) -> Result<Material> {
    let mut materials = Materials::default();
    materials.add(&Value::Null, json, [None; 6], false)?;
    Ok(materials.list.remove(0))
}

impl Materials {
    fn add(
        &mut self,
        root: &Value,
        json: &Value,
        infos: [Option<&Value>; 6],
        is_used: bool,
    ) -> Result<()> {
        let uv_sets = choose_uv_sets(infos.iter().flatten().map(|info| uv_set_of(info)).collect())?;
        let [
            base_color,
            normal,
            metal_rough,
            emissive,
            occlusion,
            transmission_map,
        ] = infos.map(|info| info.map_or(Ok(None), |info| self.map(root, info, uv_sets)));
        let (pbr, extensions) = (&json["pbrMetallicRoughness"], &json["extensions"]);
        let strength = &extensions["KHR_materials_emissive_strength"]["emissiveStrength"];
        let transmission = &extensions["KHR_materials_transmission"]["transmissionFactor"];
        let fraction = |value: &Value, default| number(value, default).clamp(0.0, 1.0);
        let mut extension_inputs = EXTENSION_INPUTS.map(|kind| ExtensionInput {
            factor: [kind.default; 3],
            map: None,
        });
        for (input, kind) in extension_inputs.iter_mut().zip(&EXTENSION_INPUTS) {
            let member =
                |ending: &str| &extensions[kind.extension][format!("{}{ending}", kind.name)];
            let (factor, info) = (member("Factor"), member("Texture"));
            input.factor = std::array::from_fn(|at| {
                number(
                    factor.get(at).or(info.get("scale")).unwrap_or(factor),
                    kind.default,
                )
                .max(0.0)
            });
            if is_used && info.is_object() && uv_sets.contains(&uv_set_of(info)) {
                input.map = self.map(root, info, uv_sets)?;
            }
        }
        let volume = &extensions["KHR_materials_volume"];
        let absorbed = |at: usize| {
            -fraction(&volume["attenuationColor"][at], 1.0)
                .max(1e-4)
                .ln()
                / number(&volume["attenuationDistance"], f32::MAX).max(1e-9)
        };
        let ior = number(&extensions["KHR_materials_ior"]["ior"], 1.5);
        self.list.push(Material {
            shows_squares: false,
            extension_inputs,
            // 0 stands for no limit.
            ior: if ior < 1.0 { 1e4 } else { ior },
            absorption: std::array::from_fn(absorbed),
            glossiness: json[GLOSSINESS].as_f64().map(|factor| factor as f32),
            name: json["name"].as_str().unwrap_or_default().to_owned(),
            base_color: std::array::from_fn(|at| fraction(&pbr["baseColorFactor"][at], 1.0)),
            metallic: fraction(&pbr["metallicFactor"], 1.0),
            roughness: fraction(&pbr["roughnessFactor"], 1.0),
            emissive: std::array::from_fn(|at| fraction(&json["emissiveFactor"][at], 0.0)),
            emissive_strength: number(strength, 1.0).max(0.0),
            normal_scale: number(&json["normalTexture"]["scale"], 1.0),
            occlusion_strength: fraction(&json["occlusionTexture"]["strength"], 1.0),
            transmission: fraction(transmission, 0.0),
            alpha: match json["alphaMode"].as_str() {
                Some("BLEND") => AlphaMode::Blend,
                Some("MASK") => AlphaMode::Mask {
                    cutoff: number(&json["alphaCutoff"], 0.5),
                },
                _ => AlphaMode::Opaque,
            },
            double_sided: json["doubleSided"] == true,
            unlit: extensions["KHR_materials_unlit"].is_object(),
            base_color_map: base_color?,
            metal_rough_map: metal_rough?,
            normal_map: normal?,
            occlusion_map: occlusion?,
            emissive_map: emissive?,
            transmission_map: transmission_map?,
        });
        self.uv_sets.push(uv_sets);
        Ok(())
    }

    fn map(&mut self, root: &Value, info: &Value, uv_sets: [usize; 2]) -> Result<Option<MapRef>> {
        let Some(index) = index_of(&info["index"]) else {
            bail!("one of its maps names no texture");
        };
        let texture = item(root, "textures", index)?;
        let Some(image) = image_of(texture) else {
            bail!("textures[{index}] has no picture in a format that fxbake reads");
        };
        let sampler = match index_of(&texture["sampler"]) {
            Some(sampler) => item(root, "samplers", sampler)?,
            None => &Value::Null,
        };
        let transform = &info["extensions"][TEXTURE_TRANSFORM];
        let minifies =
            |filters: &[u32]| filters.iter().any(|filter| sampler["minFilter"] == *filter);
        let known = self.images.iter().position(|&known| known == image);
        Ok(Some(MapRef {
            image: known.unwrap_or_else(|| {
                self.images.push(image);
                self.images.len() - 1
            }),
            uv_set: usize::from(uv_set_of(info) != uv_sets[0]),
            offset: [0, 1].map(|axis| number(&transform["offset"][axis], 0.0)),
            rotation: number(&transform["rotation"], 0.0),
            scale: [0, 1].map(|axis| number(&transform["scale"][axis], 1.0)),
            wrap: ["wrapS", "wrapT"].map(|axis| match &sampler[axis] {
                mode if *mode == CLAMP_TO_EDGE => Wrap::Clamp,
                mode if *mode == MIRRORED_REPEAT => Wrap::Mirror,
                _ => Wrap::Repeat,
            }),
            filters: Filters {
                magnifies_nearest: sampler["magFilter"] == NEAREST,
                minifies_nearest: minifies(&[
                    NEAREST,
                    NEAREST_MIPMAP_NEAREST,
                    NEAREST_MIPMAP_LINEAR,
                ]),
                skips_mips: minifies(&[NEAREST, LINEAR]),
            },
        }))
    }
}

fn choose_uv_sets(read: BTreeSet<usize>) -> Result<[usize; 2]> {
    Ok(match *Vec::from_iter(read) {
        [] | [0] => [0, 1],
        [only] => [0, only],
        [first, second] => [first, second],
        _ => bail!("its maps read more than the limit of two UV sets"),
    })
}

fn number(value: &Value, default: f32) -> f32 {
    let number = value.as_f64().map(|number| number as f32);
    number
        .filter(|number| number.is_finite())
        .unwrap_or(default)
}

/// Rewrites a specular-glossiness material as a metal-rough one that looks the same.
pub fn modernise(material: &mut Value) {
    let Some(old) = remove_extension(material, "KHR_materials_pbrSpecularGlossiness") else {
        return;
    };
    // The file's own fallback says the same.
    if material["pbrMetallicRoughness"]["baseColorTexture"].is_object() {
        return;
    }
    let glossiness = number(&old["glossinessFactor"], 1.0).clamp(0.0, 1.0);
    let mut pbr = json!({"metallicFactor": 0, "roughnessFactor": 1.0 - glossiness});
    for (from, to) in [
        ("diffuseFactor", "baseColorFactor"),
        ("diffuseTexture", "baseColorTexture"),
    ] {
        if let Some(value) = old.get(from) {
            pbr[to] = value.clone();
        }
    }
    material["pbrMetallicRoughness"] = pbr;
    // That extension's colour multiplies a dielectric's own reflectance of 0.04.
    let mut specular = json!({"specularColorFactor": ([0, 1, 2].map(|at| number(&old["specularFactor"][at], 1.0).clamp(0.0, 1.0) / 0.04))});
    if let Some(info) = old.get("specularGlossinessTexture") {
        specular["specularColorTexture"] = info.clone();
        material[GLOSSINESS] = glossiness.into();
    }
    if !material["extensions"].is_object() {
        material["extensions"] = json!({});
    }
    material["extensions"]["KHR_materials_specular"] = specular;
}
