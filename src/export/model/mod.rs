//! A baked model as a `.glb` and its loose maps.

mod alpha;
mod baked;
mod binary;
mod coat_maps;
mod coats;
mod glb;
mod maps;
mod materials;
mod meshes;
mod pointers;
mod primitive;
mod selection;
mod shared;
mod textures;

pub use baked::{BakedModel, planes_to_draw};
pub use shared::{Cell, shared_files};

use super::exporter::{Export, Exporter, OutputFile};
use crate::diagnostic::Result;
use crate::settings::TextureMap;

/// Also gives what the written model lacks, for people.
pub fn files(exporter: &Exporter, name: &str, model: &BakedModel) -> Result<(Export, Vec<String>)> {
    let stem = exporter.resolution.stem(name);
    let pages = selection::pages(model, &stem);
    let (mut export, mut notes) = (Export::default(), Vec::new());
    let in_glb = model.settings.allows(TextureMap::Glb).then(|| {
        exporter
            .delivery
            .gltf_image()
            .unwrap_or(exporter.delivery.images[0])
    });
    for &image in &exporter.delivery.images {
        let loose = pages.loose_files(exporter, image)?;
        let embedded = if in_glb == Some(image) && !model.is_mask_only() {
            pages.embedded(exporter, image)?
        } else {
            Some(Default::default())
        };
        let (Some(loose), Some(mut embedded)) = (loose, embedded) else {
            export.is_incomplete = true;
            continue;
        };
        export.copies.extend(
            loose
                .copies
                .into_iter()
                .chain(embedded.values().filter_map(|map| map.copy)),
        );
        if in_glb == Some(image) {
            if model.cell.is_some() && !model.is_mask_only() {
                embedded.extend(selection::shared_maps(exporter, model, name, image));
            }
            let written = glb::write(model, &embedded, exporter.target)?;
            // A game loads the model, which has its maps inside. Only a mask for a shader of its own is needed beside it.
            if model.is_mask_only() {
                export.add_loaded(exporter, image, loose.pictures, loose.video_memory);
            } else {
                export.files.extend(loose.pictures);
            }
            export.add_loaded(
                exporter,
                image,
                vec![OutputFile::new(format!("{stem}.glb"), written.bytes)],
                written.video_memory,
            );
            notes = written.notes;
        } else {
            export.add_loaded(exporter, image, loose.pictures, loose.video_memory);
        }
        export.files.extend(loose.metas);
    }
    Ok((export, notes))
}
