//! A baked model as a `.glb` and its loose maps.

mod additions;
mod alpha;
mod baked;
mod binary;
mod coat_maps;
mod glb;
mod maps;
mod materials;
mod meshes;
mod overlay;
mod pointers;
mod primitive;
mod runtime;
mod selection;
mod shared;
mod textures;
mod vertex_colors;

pub use baked::BakedModel;
pub use glb::Glb;
pub use shared::shared_files;

use std::sync::Arc;

use super::{Composed, Container, Exporter};
use crate::diagnostic::Result;
use crate::files::Digest;
use crate::mesh::Layout;
use crate::scene::{Addition, Scene};
use crate::settings::{TextureMap, TextureSettings};

/// A `.glb` of the model as it is, and `additions`.
pub fn with_additions(scene: &Scene, additions: Arc<[Addition]>) -> Result<Vec<u8>> {
    let model = BakedModel {
        scene,
        layout: &Layout {
            additions,
            ..Layout::untouched()
        },
        settings: &TextureSettings::default(),
        drawing: Digest::of(""),
        sets: &[],
        runtime_map: None,
        cell: None,
    };
    Ok(glb::write(&model, &maps::GlbMaps::new(), "", None)?.bytes)
}

/// The loose maps in each picture format, and the `.glb` in the first format that it can hold.
pub fn files<'a>(
    exporter: &Exporter<'a>,
    name: &str,
    model: BakedModel<'a>,
) -> Result<Composed<'a>> {
    let stem = exporter.resolution.stem(name);
    let pages = selection::pages(&model, &stem);
    let mut sets = maps::loose_sets(exporter, model.drawing, pages.loose, exporter.engine())?;
    if !model.settings.allows(TextureMap::Glb) {
        return Ok(sets.into());
    }
    let in_glb = exporter.delivery.gltf_image();
    let place = sets.iter().position(|set| Some(set.image) == in_glb);
    let set = &mut sets[place.unwrap_or(0)];
    let mut shared_maps = maps::GlbMaps::new();
    // A game loads the model, which has its maps inside. Only a mask, for a shader of the game's own, is loaded beside it.
    if !model.is_mask_only() {
        set.video_memory = 0;
        for picture in &mut set.pictures {
            picture.is_loaded = false;
        }
        if model.cell.is_some() {
            shared_maps = selection::shared_maps(exporter, &model, name, set.image);
        }
    }
    let map = runtime::add_files(exporter, &model, &stem, set)?;
    let (pictures, glb_maps) = maps::embedded(exporter, model.drawing, pages.embedded, set.image)?;
    let target = exporter.target;
    set.container = Some(Container {
        name: format!("{stem}.glb"),
        pictures,
        write: Box::new(move |files| {
            let mut maps = glb_maps(files);
            maps.extend(shared_maps);
            glb::write(&model, &maps, target, map.as_deref())
        }),
    });
    Ok(sets.into())
}
