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
use crate::mesh::Layout;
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

/// Everything that the `.glb` is made from.
struct Bake<'a> {
    scene: &'a Scene,
    layout: &'a Layout,
    maps: &'a [Maps],
    /// Each of `maps` as a PNG file, with its name.
    files: &'a BTreeMap<(usize, TextureMap), OutputFile>,
    /// The materials stay as they are, and the new UVs are a further set.
    mask_only: bool,
    cuts_holes: bool,
}

/// The maps that [`files`] needs for each texture set.
pub fn maps_to_draw(scene: &Scene, settings: &TextureSettings) -> Vec<TextureMap> {
    if settings.uv == UvMode::Second {
        return vec![TextureMap::Mask];
    }
    let any = |has: fn(&Material) -> bool| {
        let mut primitives = scene.meshes.iter().flatten();
        primitives.any(|primitive| has(&scene.materials[primitive.material]))
    };
    let in_glb = |map| match map {
        TextureMap::Normal => any(|material| material.normal_map.is_some()),
        TextureMap::Emissive => any(|material| material.emissive != [0.0; 3]),
        TextureMap::Mask => any(|material| material.transmission > 0.0),
        _ => true,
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

/// `baked` has the maps of each of the layout's sets. `cuts_holes` says that the recipe clears texels.
pub fn files(
    name: &str,
    scene: &Scene,
    layout: &Layout,
    baked: &[Maps],
    settings: &TextureSettings,
    cuts_holes: bool,
) -> Result<Vec<OutputFile>> {
    let listed = |map| {
        settings
            .maps
            .as_ref()
            .is_none_or(|maps| maps.contains(&map))
    };
    let files = encode(name, layout, baked);
    let bake = Bake {
        scene,
        layout,
        maps: baked,
        files: &files,
        mask_only: settings.uv == UvMode::Second,
        cuts_holes,
    };
    let glb = listed(TextureMap::Glb)
        .then(|| glb::write(&bake))
        .transpose()?;
    let glb = glb.map(|bytes| OutputFile {
        name: format!("{name}.glb"),
        bytes,
    });
    let loose = files.into_iter().filter(|&((_, map), _)| listed(map));
    Ok(loose.map(|(_, file)| file).chain(glb).collect())
}

fn encode(
    name: &str,
    layout: &Layout,
    baked: &[Maps],
) -> BTreeMap<(usize, TextureMap), OutputFile> {
    let mut pictures = Vec::new();
    for (set, maps) in baked.iter().enumerate() {
        let stem = match baked.len() {
            1 => name.to_owned(),
            _ => format!("{name}_{}", layout.sets[set].name),
        };
        for (map, suffix) in PICTURES {
            let picture = maps.get(&map);
            pictures.extend(
                picture.map(|picture| ((set, map), format!("{stem}_{suffix}.png"), picture)),
            );
        }
    }
    let files = pictures.into_par_iter().map(|(key, name, picture)| {
        let bytes = png::encode(picture);
        (key, OutputFile { name, bytes })
    });
    files.collect()
}
