//! Phong, MTL and physically based materials into metal-rough ones.

use std::collections::HashMap;

use serde_json::{Value, json};
use ufbx::{Material, MaterialMap, ShaderType};

use super::builder::Builder;
use super::geometry::parts;
use super::maps::Maps;
use super::slots::{Pictures, Slots};
use crate::diagnostic::Result;
use crate::import::model::{Purpose, Reading};
use crate::scene::material_name;

const EMISSIVE_STRENGTH: &str = "KHR_materials_emissive_strength";
/// The colour of a material that states none.
const GREY: f64 = 0.8;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct PartMaterial {
    pub index: usize,
    /// Under a colour map they are mostly masks for a shader, and engines do not show them.
    pub shows_vertex_colors: bool,
}

pub struct Materials<'a> {
    pictures: Pictures<'a>,
    purpose: Purpose,
    /// By ufbx's index of the material.
    converted: HashMap<Option<u32>, usize>,
}

pub fn name_of(material: &Material) -> String {
    material_name(&material.element.name, material.element.typed_id as usize)
}

impl<'a> Materials<'a> {
    pub fn new(
        path: &'a str,
        reading: &'a Reading,
        purpose: Purpose,
        missing_library: Option<String>,
    ) -> Self {
        Self {
            pictures: Pictures {
                path,
                reading,
                missing_library,
                images: HashMap::new(),
            },
            purpose,
            converted: HashMap::new(),
        }
    }

    /// The material of each part of `mesh`, where `node` shows it.
    pub fn of_parts(
        &mut self,
        node: &ufbx::Node,
        mesh: &ufbx::Mesh,
        builder: &mut Builder,
    ) -> Result<Vec<PartMaterial>> {
        let of_part = |part: &ufbx::MeshPart| {
            let slot = part.index as usize;
            let material = node.materials.get(slot).or(mesh.materials.get(slot));
            let material = material.map(|material| &**material);
            let name = material.map_or("default".into(), name_of);
            let is_textured = self.pictures.reading.picture_for(&name).is_some()
                || material.is_some_and(|material| Maps::of(material).base_color.is_some());
            let key = material.map(|material| material.element.typed_id);
            if !self.converted.contains_key(&key) {
                let mut json =
                    json!({ "name": name, "pbrMetallicRoughness": { "metallicFactor": 0 } });
                if let Some(material) = material.filter(|_| self.purpose == Purpose::Drawing) {
                    self.describe(material, mesh, &mut json, builder)?;
                }
                if material.is_none() && !is_textured && !mesh.vertex_color.exists {
                    json["pbrMetallicRoughness"]["baseColorFactor"] = json!([GREY, GREY, GREY, 1]);
                }
                self.converted.insert(key, builder.push("materials", json));
            }
            Ok(PartMaterial {
                index: self.converted[&key],
                shows_vertex_colors: mesh.vertex_color.exists && !is_textured,
            })
        };
        parts(mesh).map(of_part).collect()
    }

    fn describe(
        &mut self,
        material: &Material,
        mesh: &ufbx::Mesh,
        json: &mut Value,
        builder: &mut Builder,
    ) -> Result<()> {
        let (pbr, maps) = (&material.pbr, Maps::of(material));
        let mut slots = Slots {
            pictures: &mut self.pictures,
            name: name_of(material),
            mesh,
            builder,
        };
        let (color_map, cut) = slots.base_color(material, &maps)?;
        let metal_rough = slots.metal_rough(material, &maps)?;
        let normal = slots.normal(&maps)?;
        let (emissive, occlusion) = (slots.plain(maps.emissive)?, slots.plain(maps.occlusion)?);

        // A map takes the place of its colour or number, and does not multiply it.
        let [red, green, blue] = match color_map {
            Some(_) => [1.0; 3],
            None => base_color(material),
        };
        let mut alpha = if cut.is_some() {
            1.0
        } else {
            opacity(material)
        };
        if alpha == 0.0 {
            slots.warn("is wholly clear, which exporters write by mistake, so it is drawn opaque");
            alpha = 1.0;
        }
        let [metal, rough] = if metal_rough.is_some() {
            [1.0; 2]
        } else {
            finish(material)
        };
        json["pbrMetallicRoughness"] = json!({
            "baseColorFactor": ([red, green, blue, alpha].map(|value| value.clamp(0.0, 1.0))),
            "metallicFactor": metal,
            "roughnessFactor": rough,
        });
        if let Some(mode) = cut.or((alpha < 1.0).then_some("BLEND")) {
            json["alphaMode"] = mode.into();
        }
        // Leaves and hair are cut out of single sheets.
        if maps.opacity.is_some() || material.features.double_sided.enabled {
            json["doubleSided"] = true.into();
        }
        let glow = emissive
            .as_ref()
            .map(|_| [1.0; 3])
            .or(color(&pbr.emission_color));
        let factor = number(&pbr.emission_factor).unwrap_or(1.0);
        let strength = match material.shader_type {
            // It has no factor, and ufbx makes one of 0 beside a black colour.
            ShaderType::WavefrontMtl => 1.0,
            // In nits.
            ShaderType::OpenpbrMaterial => factor / 1000.0,
            _ => factor,
        };
        add_emission(
            glow.unwrap_or_default().map(|value| value * strength),
            json,
            builder,
        );

        for (key, info) in [
            ("baseColorTexture", color_map),
            ("metallicRoughnessTexture", metal_rough),
        ] {
            if let Some(info) = info {
                json["pbrMetallicRoughness"][key] = info;
            }
        }
        for (key, info) in [
            ("normalTexture", normal),
            ("emissiveTexture", emissive),
            ("occlusionTexture", occlusion),
        ] {
            if let Some(info) = info {
                json[key] = info;
            }
        }
        Ok(())
    }
}

fn number(map: &MaterialMap) -> Option<f64> {
    Some(map.value_vec4.x).filter(|value| map.has_value && value.is_finite())
}

fn color(map: &MaterialMap) -> Option<[f64; 3]> {
    let ufbx::Vec4 { x, y, z, .. } = map.value_vec4;
    let color = if map.value_components == 1 {
        [x; 3]
    } else {
        [x, y, z]
    };
    Some(color).filter(|color| map.has_value && color.iter().all(|value| value.is_finite()))
}

fn property(material: &Material, name: &str) -> Option<f64> {
    ufbx::find_prop(&material.element.props, name).map(|prop| prop.value_vec4.x)
}

pub fn base_color(material: &Material) -> [f64; 3] {
    let stated = color(&material.pbr.base_color).or(color(&material.fbx.diffuse_color));
    stated.unwrap_or([GREY; 3])
}

fn opacity(material: &Material) -> f64 {
    let fbx = &material.fbx;
    let by_tint = || {
        let tint = color(&fbx.transparency_color)?.iter().sum::<f64>() / 3.0;
        Some(1.0 - tint * number(&fbx.transparency_factor)?)
    };
    let stated = number(&material.pbr.opacity).or(property(material, "Opacity"));
    let stated = stated.or(property(material, "Tr").map(|clear| 1.0 - clear));
    stated.or_else(by_tint).unwrap_or(1.0).clamp(0.0, 1.0)
}

/// Metalness and roughness.
pub fn finish(material: &Material) -> [f64; 2] {
    // An `.mtl`'s exponent runs to 1000, and ufbx takes it to run to 100.
    let of_exponent =
        property(material, "Ns").map(|exponent| 1.0 - (exponent.max(0.0) / 1000.0).sqrt());
    let roughness = property(material, "Pr")
        .or(of_exponent)
        .or(number(&material.pbr.roughness));
    [
        number(&material.pbr.metalness).unwrap_or(0.0),
        roughness.unwrap_or(1.0),
    ]
    .map(|value| value.clamp(0.0, 1.0))
}

fn add_emission(light: [f64; 3], json: &mut Value, builder: &mut Builder) {
    let peak = light.into_iter().fold(0.0, f64::max);
    if peak > 0.0 {
        json["emissiveFactor"] = json!(light.map(|value| value.max(0.0) / peak.max(1.0)));
    }
    if peak > 1.0 {
        json["extensions"][EMISSIVE_STRENGTH] = json!({ "emissiveStrength": peak });
        builder.uses(EMISSIVE_STRENGTH);
    }
}
