//! The materials and pictures of an overlay of snow.
//!
//! glTF takes a material's alpha from the picture that colours it. So snow on leaves needs a white picture with the
//! leaves' alpha.

use std::borrow::Cow;

use serde_json::json;

use super::baked::BakedModel;
use super::maps::{MapPage, Role};
use super::materials::Materials;
use crate::diagnostic::Result;
use crate::mesh::{Layer, Mapping, Overlay};
use crate::pixels::resample::{Kernel, resize};
use crate::pixels::{Alpha, Content, Plane, RgbaImage};
use crate::scene::{Addition, AlphaMode, MapRef, Material, material_name};

const NAME: &str = "Snow layer";
/// The alpha from which a leaf that is blended holds snow.
const BLENDED_CUTOFF: f32 = 0.5;
/// Snow takes the leaf's cutoff times this, so that no green shows around it.
const OVERLAP: f32 = 0.7;

/// The set under which an overlay's pictures are kept.
fn set(model: &BakedModel) -> usize {
    model.layout.sets.len()
}

pub fn pages<'a>(model: &BakedModel, stem: &str) -> Vec<(Role, MapPage<'a>)> {
    let page = |material: usize| MapPage {
        set: set(model),
        plane: Plane::Color,
        content: Content::Color,
        stem: format!("{stem}_holes{material}"),
        image: Cow::Owned(holes(model, material)),
        alpha: Alpha::Cutoff(cutoff(&model.scene.materials[material])),
        mapping: Mapping::Repainted,
        is_nearest: model.scene.materials[material].is_nearest(),
    };
    let cutouts = model.layout.overlay.iter().flat_map(Overlay::cutouts);
    cutouts
        .map(|material| (Role::Holes(material), page(material)))
        .collect()
}

/// The white picture for a material with holes, at half size unless its texels are meant to show.
fn holes(model: &BakedModel, material: usize) -> RgbaImage {
    let material = &model.scene.materials[material];
    let mut picture = RgbaImage::clone(&model.scene.images[map(material).image]);
    if !material.is_nearest() {
        let size = [picture.width(), picture.height()].map(|side| side.div_ceil(8) * 4);
        picture = resize(&picture, size, Content::Data, Alpha::Ignored, Kernel::Area);
    }
    for texel in picture.pixels_mut() {
        texel.0 = [
            255,
            255,
            255,
            (f32::from(texel[3]) * material.base_color[3]).round() as u8,
        ];
    }
    picture
}

fn cutoff(material: &Material) -> f32 {
    OVERLAP
        * if let AlphaMode::Mask { cutoff } = material.alpha {
            cutoff
        } else {
            BLENDED_CUTOFF
        }
}

fn map(material: &Material) -> &MapRef {
    material
        .base_color_map
        .as_ref()
        .expect("a material's holes are in its base colour map")
}

pub fn additions(model: &BakedModel, materials: &mut Materials) -> Result<Vec<Addition>> {
    let Some((overlay, drawn)) = model.layout.overlay.as_ref().zip(model.sets.last()) else {
        return Ok(Vec::new());
    };
    let addition = |Layer {
                        cutout,
                        roughness,
                        primitives,
                    }| {
        let mut material = json!({"name": NAME, "pbrMetallicRoughness": {"metallicFactor": 0, "roughnessFactor": roughness}});
        if let Some(index) = cutout {
            let leaves: &Material = &model.scene.materials[index];
            let texture = materials.texture(
                (set(model), Role::Holes(index)),
                map(leaves).wrap,
                map(leaves).filters,
            );
            material["name"] = format!("{NAME} on {}", material_name(&leaves.name, index)).into();
            material["pbrMetallicRoughness"]["baseColorTexture"] = json!({"index": texture});
            (material["alphaMode"], material["alphaCutoff"]) =
                ("MASK".into(), cutoff(leaves).into());
        }
        Addition {
            material,
            primitives,
        }
    };
    Ok(overlay
        .layers(model.scene, drawn)?
        .into_iter()
        .map(addition)
        .collect())
}
