//! Which of a model's maps are written, and which its `.glb` can do without or hold at half size.

use std::borrow::Cow;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use super::alpha::{baked_alpha, for_each_texel};
use super::baked::BakedModel;
use super::coat_maps::masked_map;
use super::maps::{GlbMap, GlbMaps, MapPage, MapPages, MapSource, Role, has_mips};
use super::{overlay, shared};
use crate::export::Exporter;
use crate::mesh::Mapping;
use crate::pixels::resample::{Kernel, resize};
use crate::pixels::{Alpha, Content, Plane, RgbaImage, texels};
use crate::scene::coats::COATS;
use crate::scene::{AlphaMode, Material, Property};
use crate::settings::{ImageFormat, TextureMap};

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'_').remove(b'-').remove(b'.');

pub fn pages<'a>(model: &BakedModel<'a>, stem: &str) -> MapPages<'a> {
    let mut pages = MapPages::default();
    let fills_glb = model.settings.allows(TextureMap::Glb) && !model.is_mask_only();
    for (set, (layout, planes)) in model.layout.sets.iter().zip(model.sets).enumerate() {
        let stem = if model.layout.sets.len() == 1 {
            stem.to_owned()
        } else {
            format!("{stem}_{}", layout.name)
        };
        let materials = model.materials(set).into_iter();
        let mut materials = materials.map(|index| &model.scene.materials[index]);
        let keeps_nearest =
            |material: &Material| layout.mapping.sampling(material, None).1.magnifies_nearest;
        let is_nearest = !model.is_mask_only() && materials.clone().all(keeps_nearest);
        let has_only_factors = layout.mapping == Mapping::Repainted
            && materials.all(|material| material.maps().next().is_none());
        let page = |plane: Plane, suffix: &str, image| MapPage {
            set,
            plane,
            content: plane.content(),
            stem: format!("{stem}_{suffix}"),
            image,
            alpha: Alpha::Ignored,
            mapping: layout.mapping,
            is_nearest,
        };
        for (map, plane, suffix) in TextureMap::PICTURES
            .into_iter()
            .filter(|_| model.cell.is_none())
        {
            let Some(image) = planes.plane(plane).filter(|image| !image.is_empty()) else {
                continue;
            };
            let mut page = page(plane, suffix, Cow::Borrowed(image));
            if plane == Plane::Color {
                page.alpha = alpha_of_set(model, set);
            }
            let is_used = is_used(model, set, plane);
            if fills_glb
                && is_used
                && plane != Plane::Mask
                && !is_a_factor(model, set, plane, image)
            {
                let image =
                    halved(model, set, plane, image).map_or(Cow::Borrowed(image), Cow::Owned);
                pages.embedded.push((
                    Role::Map(plane),
                    MapPage {
                        image,
                        ..page.clone()
                    },
                ));
            }
            pages.loose.extend(
                (model.settings.names(map)
                    || (is_used && !has_only_factors && model.settings.allows(map)))
                .then_some(page),
            );
        }
        for (index, coat) in COATS.iter().enumerate().filter(|_| fills_glb) {
            pages
                .embedded
                .extend(masked_map(coat, model, set).map(|image| {
                    (
                        Role::Coat(index),
                        MapPage {
                            content: coat.content,
                            ..page(Plane::Mask, coat.name, Cow::Owned(image))
                        },
                    )
                }));
        }
    }
    pages.embedded.extend(overlay::pages(model, stem));
    pages
}

/// The maps of a shared set, as the model called `name` refers to them.
pub fn shared_maps(
    exporter: &Exporter,
    model: &BakedModel,
    name: &str,
    format: ImageFormat,
) -> GlbMaps {
    let used = TextureMap::PICTURES
        .into_iter()
        .filter(|&(_, plane, _)| plane != Plane::Mask && is_used(model, 0, plane));
    used.map(|(_, plane, suffix)| {
        let stem = shared::stem(exporter, suffix);
        let uri = format!(
            "{}{}{}",
            "../".repeat(name.matches('/').count()),
            utf8_percent_encode(&stem, ESCAPED),
            exporter.ending(format)
        );
        (
            (0, Role::Map(plane)),
            GlbMap {
                name: stem,
                format,
                source: MapSource::Uri(uri),
                has_mips: has_mips(exporter),
                video_memory: 0,
            },
        )
    })
    .collect()
}

fn is_used(model: &BakedModel, set: usize, plane: Plane) -> bool {
    model.sets[set].plane(plane).is_some_and(|image| {
        !image.is_empty()
            && (model
                .materials(set)
                .into_iter()
                .any(|material| model.describes(plane, material))
                || (plane == Plane::Emissive && image.pixels().any(|pixel| pixel.0[..3] != [0; 3])))
    })
}

/// Whether a map is the same everywhere, and a material's factors can say as much.
fn is_a_factor(model: &BakedModel, set: usize, plane: Plane, image: &RgbaImage) -> bool {
    let (texels, materials) = (texels(image), model.materials(set));
    let is_even = || {
        (plane != Plane::Orm || texels[0][0] == 255)
            && texels.iter().all(|texel| *texel == texels[0])
    };
    let glows_evenly = || {
        materials
            .iter()
            .all(|&material| even_emission(model, set, material).is_some())
    };
    plane != Plane::Normal
        && !materials
            .iter()
            .any(|&material| is_animated(model, material))
        && (is_even() || (plane == Plane::Emissive && glows_evenly()))
}

fn is_animated(model: &BakedModel, material: usize) -> bool {
    let mut channels = model.scene.clips.iter().flat_map(|clip| &clip.channels);
    channels.any(|channel| {
        matches!(channel.property, Property::Material(_)) && channel.target == material
    })
}

/// A material's emission if that is the same all over it, as with a lit window, so that it needs no map.
/// The materials of a shared set keep the map, which lets them become one.
pub fn even_emission(model: &BakedModel, set: usize, material: usize) -> Option<[u8; 4]> {
    let image = model.sets[set]
        .plane(Plane::Emissive)
        .filter(|image| !image.is_empty())?;
    if model.cell.is_some() || is_animated(model, material) {
        return None;
    }
    let (mut first, mut is_even) = (None, true);
    for_each_texel(model, set, material, image, |texel| {
        is_even &= *first.get_or_insert(texel) == texel
    });
    first.filter(|_| is_even)
}

/// Roughness and metal at half size, if no `size` is set, no picture gave them, and they change seldom.
fn halved(model: &BakedModel, set: usize, plane: Plane, image: &RgbaImage) -> Option<RgbaImage> {
    let mut materials = model
        .materials(set)
        .into_iter()
        .map(|index| &model.scene.materials[index]);
    let size = [image.width(), image.height()];
    let may_shrink = plane == Plane::Orm
        && model.settings.size.is_none()
        && size.iter().all(|&side| side >= 128 && side % 8 == 0)
        && materials
            .all(|material| material.metal_rough_map.is_none() && material.occlusion_map.is_none());
    let steps = || {
        texels(image)
            .chunks_exact(2)
            .filter(|pair| (0..3).any(|at| pair[0][at].abs_diff(pair[1][at]) > 8))
            .count()
    };
    (may_shrink && steps() * 16 < texels(image).len()).then(|| {
        resize(
            image,
            size.map(|side| side / 2),
            Content::Data,
            Alpha::Ignored,
            Kernel::Area,
        )
    })
}

fn alpha_of_set(model: &BakedModel, set: usize) -> Alpha {
    let modes = model
        .materials(set)
        .into_iter()
        .map(|material| baked_alpha(model, set, material).mode);
    modes.fold(Alpha::Ignored, |alpha, mode| match (alpha, mode) {
        (Alpha::Ignored, AlphaMode::Mask { cutoff }) => Alpha::Cutoff(cutoff),
        (_, AlphaMode::Blend) => Alpha::Blend,
        _ => alpha,
    })
}
