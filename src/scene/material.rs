//! Materials, how their maps lie, and what of them a clip can animate.

use std::slice::from_mut;

use glam::{Affine2, Vec2};

use super::document::{MAP_SLOTS, TEXTURE_TRANSFORM};

/// glTF's metal-rough material. Factors are linear.
#[derive(Clone, Debug, PartialEq)]
pub struct Material {
    pub name: String,
    pub base_color: [f32; 4],
    pub metallic: f32,
    pub roughness: f32,
    pub emissive: [f32; 3],
    pub emissive_strength: f32,
    pub normal_scale: f32,
    pub occlusion_strength: f32,
    pub transmission: f32,
    pub alpha: AlphaMode,
    pub double_sided: bool,
    pub unlit: bool,
    pub base_color_map: Option<MapRef>,
    pub metal_rough_map: Option<MapRef>,
    pub normal_map: Option<MapRef>,
    pub occlusion_map: Option<MapRef>,
    pub emissive_map: Option<MapRef>,
    pub transmission_map: Option<MapRef>,
    /// In the order of [`EXTENSION_INPUTS`].
    pub extension_inputs: [ExtensionInput; EXTENSION_INPUTS.len()],
    pub ior: f32,
    /// The share of each colour that its volume absorbs, for each unit of the way through, as an exponent.
    pub absorption: [f32; 3],
    /// Set if roughness is 1 less this times the alpha of `metal_rough_map`.
    pub glossiness: Option<f32>,
    /// Whether its texels are meant to show as squares, as in pixel art.
    pub shows_squares: bool,
}

impl Material {
    pub fn is_translucent(&self) -> bool {
        self.alpha == AlphaMode::Blend || self.transmission > 0.0
    }

    /// The input of that name in [`EXTENSION_INPUTS`], unless it is as a material without its extension has it.
    pub fn extension_input(&self, name: &str) -> Option<&ExtensionInput> {
        let (input, kind) = self
            .extension_inputs
            .iter()
            .zip(&EXTENSION_INPUTS)
            .find(|(_, kind)| kind.name == name)?;
        (input.factor != [kind.default; 3] || (input.map.is_some() && kind.default != 0.0))
            .then_some(input)
    }

    /// The map in whose UVs tangents must be made.
    pub fn tangent_map(&self) -> Option<&MapRef> {
        self.normal_map
            .as_ref()
            .or_else(|| self.extension_input("clearcoatNormal")?.map.as_ref())
    }

    pub fn each_map_mut(&mut self) -> impl Iterator<Item = &mut MapRef> {
        let own = [
            &mut self.base_color_map,
            &mut self.normal_map,
            &mut self.metal_rough_map,
            &mut self.emissive_map,
            &mut self.occlusion_map,
            &mut self.transmission_map,
        ];
        own.into_iter()
            .chain(self.extension_inputs.iter_mut().map(|input| &mut input.map))
            .flatten()
    }

    /// The numbers of a property. There are none if the material lacks it.
    pub fn numbers_mut(&mut self, property: MaterialProperty) -> &mut [f32] {
        let (slot, part) = match property {
            MaterialProperty::Factor(index) => return (FACTORS[index].numbers)(self),
            MaterialProperty::Transform { slot, part } => (slot, part),
        };
        let maps = [
            &mut self.base_color_map,
            &mut self.normal_map,
            &mut self.metal_rough_map,
            &mut self.emissive_map,
            &mut self.occlusion_map,
        ];
        let Some(Some(map)) = maps.into_iter().nth(slot) else {
            return &mut [];
        };
        match TRANSFORM_PARTS[part] {
            "offset" => &mut map.offset,
            "scale" => &mut map.scale,
            _ => from_mut(&mut map.rotation),
        }
    }

    /// Whether its main map is filtered by the nearest texel.
    pub fn is_nearest(&self) -> bool {
        (self.maps().next()).is_some_and(|main| main.filters.magnifies_nearest)
    }

    /// The maps of it that are baked, in the order of [`MAP_SLOTS`].
    pub fn slots(&self) -> [Option<&MapRef>; MAP_SLOTS.len()] {
        [
            &self.base_color_map,
            &self.normal_map,
            &self.metal_rough_map,
            &self.emissive_map,
            &self.occlusion_map,
        ]
        .map(Option::as_ref)
    }

    /// Those of [`Material::slots`] that it has. The first is its main map.
    pub fn maps(&self) -> impl Iterator<Item = &MapRef> {
        self.slots().into_iter().flatten()
    }
}

/// A property that a material extension gives as a factor and a map.
#[derive(Clone, Debug, PartialEq)]
pub struct ExtensionInput {
    /// A number is there three times.
    pub factor: [f32; 3],
    pub map: Option<MapRef>,
}

pub struct ExtensionInputKind {
    pub extension: &'static str,
    /// Its keys are this and `Factor` or `Texture`.
    pub name: &'static str,
    pub default: f32,
}

/// The shader numbers them in this order.
#[rustfmt::skip]
pub const EXTENSION_INPUTS: [ExtensionInputKind; 8] = [
    ExtensionInputKind { extension: "KHR_materials_clearcoat", name: "clearcoat", default: 0.0 },
    ExtensionInputKind { extension: "KHR_materials_clearcoat", name: "clearcoatRoughness", default: 0.0 },
    ExtensionInputKind { extension: "KHR_materials_clearcoat", name: "clearcoatNormal", default: 1.0 },
    ExtensionInputKind { extension: "KHR_materials_sheen", name: "sheenColor", default: 0.0 },
    ExtensionInputKind { extension: "KHR_materials_sheen", name: "sheenRoughness", default: 0.0 },
    ExtensionInputKind { extension: "KHR_materials_specular", name: "specular", default: 1.0 },
    ExtensionInputKind { extension: "KHR_materials_specular", name: "specularColor", default: 1.0 },
    ExtensionInputKind { extension: "KHR_materials_volume", name: "thickness", default: 0.0 },
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum AlphaMode {
    Opaque,
    Mask { cutoff: f32 },
    Blend,
}

#[derive(Clone, Debug, PartialEq)]
pub struct MapRef {
    /// An index into the scene's images.
    pub image: usize,
    /// Which of a vertex's two UV sets it reads.
    pub uv_set: usize,
    pub offset: [f32; 2],
    pub rotation: f32,
    pub scale: [f32; 2],
    pub wrap: [Wrap; 2],
    pub filters: Filters,
}

impl MapRef {
    pub fn transform(&self) -> Affine2 {
        // The angle is counter-clockwise as seen on the picture, where v runs down.
        Affine2::from_scale_angle_translation(self.scale.into(), -self.rotation, self.offset.into())
    }

    /// Where a vertex with these UV sets lies on the picture, before wrapping.
    pub fn locator(&self) -> impl Fn(&[[f32; 2]; 2]) -> Vec2 + Copy + use<> {
        let (transform, set) = (self.transform(), self.uv_set);
        move |uvs| transform.transform_point2(uvs[set].into())
    }

    /// The texel at a place on a picture of this size, after wrapping.
    pub fn texel(&self, place: Vec2, size: [u32; 2]) -> [u32; 2] {
        [0, 1].map(|axis| {
            let share = match self.wrap[axis] {
                Wrap::Repeat => place[axis].rem_euclid(1.0),
                Wrap::Mirror => 1.0 - (place[axis].rem_euclid(2.0) - 1.0).abs(),
                Wrap::Clamp => place[axis],
            };
            ((share * size[axis] as f32) as u32).min(size[axis] - 1)
        })
    }

    /// Whether both maps put each vertex in the same place.
    pub fn lies_like(&self, other: &Self) -> bool {
        (self.uv_set, self.transform()) == (other.uv_set, other.transform())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Wrap {
    Repeat,
    Mirror,
    Clamp,
}

/// A sampler's filters. The default is smooth, with mip levels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Filters {
    pub magnifies_nearest: bool,
    pub minifies_nearest: bool,
    pub skips_mips: bool,
}

pub struct Factor {
    /// Its JSON pointer within a material.
    pub pointer: &'static str,
    /// Whether a bake multiplies it into a map.
    pub is_baked: bool,
    numbers: fn(&mut Material) -> &mut [f32],
}

#[rustfmt::skip]
pub const FACTORS: [Factor; 9] = [
    Factor { pointer: "/pbrMetallicRoughness/baseColorFactor", is_baked: true, numbers: |material| &mut material.base_color },
    Factor { pointer: "/pbrMetallicRoughness/metallicFactor", is_baked: true, numbers: |material| from_mut(&mut material.metallic) },
    Factor { pointer: "/pbrMetallicRoughness/roughnessFactor", is_baked: true, numbers: |material| from_mut(&mut material.roughness) },
    Factor { pointer: "/emissiveFactor", is_baked: true, numbers: |material| &mut material.emissive },
    Factor { pointer: "/normalTexture/scale", is_baked: true, numbers: |material| from_mut(&mut material.normal_scale) },
    Factor { pointer: "/occlusionTexture/strength", is_baked: true, numbers: |material| from_mut(&mut material.occlusion_strength) },
    Factor { pointer: "/extensions/KHR_materials_emissive_strength/emissiveStrength", is_baked: false, numbers: |material| from_mut(&mut material.emissive_strength) },
    Factor { pointer: "/extensions/KHR_materials_transmission/transmissionFactor", is_baked: false, numbers: |material| from_mut(&mut material.transmission) },
    Factor { pointer: "/alphaCutoff", is_baked: false, numbers: cutoff },
];

const TRANSFORM_PARTS: [&str; 3] = ["offset", "rotation", "scale"];

fn cutoff(material: &mut Material) -> &mut [f32] {
    match &mut material.alpha {
        AlphaMode::Mask { cutoff } => from_mut(cutoff),
        _ => &mut [],
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum MaterialProperty {
    /// An index into [`FACTORS`].
    Factor(usize),
    /// The offset, rotation or scale of one of [`MAP_SLOTS`].
    Transform { slot: usize, part: usize },
}

impl MaterialProperty {
    pub fn of_pointer(pointer: &str) -> Option<Self> {
        let transforms = (0..MAP_SLOTS.len()).flat_map(|slot| {
            (0..TRANSFORM_PARTS.len()).map(move |part| Self::Transform { slot, part })
        });
        (0..FACTORS.len())
            .map(Self::Factor)
            .chain(transforms)
            .find(|property| property.pointer() == pointer)
    }

    /// Its JSON pointer within a material.
    pub fn pointer(self) -> String {
        match self {
            Self::Factor(index) => FACTORS[index].pointer.into(),
            Self::Transform { slot, part } => format!(
                "{}/extensions/{TEXTURE_TRANSFORM}/{}",
                MAP_SLOTS[slot], TRANSFORM_PARTS[part]
            ),
        }
    }
}

/// What globs know a material by.
pub fn material_name(name: &str, index: usize) -> String {
    if name.is_empty() {
        format!("material{index}")
    } else {
        name.into()
    }
}
