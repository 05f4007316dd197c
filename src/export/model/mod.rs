//! A baked model as a `.glb` and its loose maps.

mod binary;
mod glb;
mod materials;
mod meshes;
mod primitive;
mod textures;

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::{OutputFile, png};
use crate::diagnostic::Result;
use crate::effects::Recipe;
use crate::mesh::{Layout, TextureSet};
use crate::pixels::RgbaImage;
use crate::scene::{Material, Scene};
use crate::settings::{TextureMap, TextureSettings, UvMode};

const PICTURES: [(TextureMap, &str); 5] = [
    (TextureMap::BaseColor, "basecolor"),
    (TextureMap::Mask, "mask"),
    (TextureMap::Normal, "normal"),
    (TextureMap::Orm, "orm"),
    (TextureMap::Emissive, "emissive"),
];

/// The maps of one texture set.
type Maps = BTreeMap<TextureMap, RgbaImage>;

/// The files of each set's maps.
type Encoded = BTreeMap<(usize, TextureMap), OutputFile>;

/// Everything that the `.glb` is made from.
struct Bake<'a> {
    scene: &'a Scene,
    layout: &'a Layout,
    recipe: &'a Recipe,
    maps: &'a [Maps],
    files: &'a Encoded,
    /// The materials stay as they are, and the new UVs are a further set.
    mask_only: bool,
}

/// Whether a map says anything of a material, even before a recipe changes it.
fn describes(map: TextureMap, material: &Material) -> bool {
    match map {
        TextureMap::Normal => material.normal_map.is_some(),
        TextureMap::Emissive => material.emissive != [0.0; 3],
        _ => true,
    }
}

/// A dissolve's edge lights up what had no emission, and so may a studio's shader.
fn may_glow(recipe: &Recipe) -> bool {
    let mut names = recipe.steps.iter().map(|step| step.effect.name.as_str());
    names.any(|name| !matches!(name, "snow" | "tint"))
}

/// The maps that [`files`] needs for each texture set.
pub fn maps_to_draw(scene: &Scene, settings: &TextureSettings, recipe: &Recipe) -> Vec<TextureMap> {
    if settings.uv == UvMode::Second {
        return vec![TextureMap::Mask];
    }
    let materials =
        || (scene.meshes.iter().flatten()).map(|primitive| &scene.materials[primitive.material]);
    let in_glb = |map| match map {
        TextureMap::Emissive if may_glow(recipe) => true,
        TextureMap::Mask => materials().any(|material| material.transmission > 0.0),
        _ => materials().any(|material| describes(map, material)),
    };
    let needed = |&map: &TextureMap| match &settings.maps {
        None => map == TextureMap::Mask || in_glb(map),
        Some(maps) => maps.contains(&map) || (maps.contains(&TextureMap::Glb) && in_glb(map)),
    };
    PICTURES
        .map(|(map, _)| map)
        .into_iter()
        .filter(needed)
        .collect()
}

/// `baked` has the maps of each of the layout's sets, drawn with `recipe`.
pub fn files(
    name: &str,
    scene: &Scene,
    layout: &Layout,
    baked: &[Maps],
    settings: &TextureSettings,
    recipe: &Recipe,
) -> Result<Vec<OutputFile>> {
    let named = |map| {
        settings
            .maps
            .as_ref()
            .is_some_and(|maps| maps.contains(&map))
    };
    let wanted = |map| settings.maps.is_none() || named(map);
    let files = encode(name, layout, baked, |set, map, picture| {
        let mut materials = set
            .parts
            .iter()
            .map(|laid| &scene.materials[laid.part.material]);
        named(map)
            || materials.any(|material| describes(map, material))
            || (map == TextureMap::Emissive && picture.pixels().any(|pixel| pixel.0[..3] != [0; 3]))
    });
    let bake = Bake {
        scene,
        layout,
        recipe,
        maps: baked,
        files: &files,
        mask_only: settings.uv == UvMode::Second,
    };
    let glb = wanted(TextureMap::Glb)
        .then(|| glb::write(&bake))
        .transpose()?;
    let glb = glb.map(|bytes| OutputFile {
        name: format!("{name}.glb"),
        bytes,
    });
    let loose = files.into_iter().filter(|&((_, map), _)| wanted(map));
    Ok(loose.map(|(_, file)| file).chain(glb).collect())
}

fn encode(
    name: &str,
    layout: &Layout,
    baked: &[Maps],
    applies: impl Fn(&TextureSet, TextureMap, &RgbaImage) -> bool,
) -> Encoded {
    let mut pictures = Vec::new();
    for (index, (set, maps)) in layout.sets.iter().zip(baked).enumerate() {
        let stem = match baked.len() {
            1 => name.to_owned(),
            _ => format!("{name}_{}", set.name),
        };
        for (map, suffix) in PICTURES {
            if let Some(picture) = maps.get(&map).filter(|picture| applies(set, map, picture)) {
                pictures.push(((index, map), format!("{stem}_{suffix}.png"), picture));
            }
        }
    }
    let files = pictures.into_par_iter().map(|(key, name, picture)| {
        let bytes = png::encode(picture);
        (key, OutputFile { name, bytes })
    });
    files.collect()
}
