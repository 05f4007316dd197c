//! A texture target: each picture as one page, and each model as a `.glb` with its maps.

use super::Piece;
use crate::bake::survey::task::is_redrawn;
use crate::diagnostic::Result;
use crate::export::model::{self, BakedModel};
use crate::export::{Composed, Exporter, sprites};
use crate::listing::{Asset, Listing, Sampling};
use crate::pixels::{Filter, Plane};
use crate::settings::TextureSettings;

pub fn compose<'a>(
    exporter: &Exporter<'a>,
    settings: &'a TextureSettings,
    piece: Piece<'a>,
) -> Result<Composed<'a>> {
    let input = piece.task.input;
    if !input.is_model() {
        let (maps, is_baked) = (input.kind.maps(), is_redrawn(input));
        let mut composed = piece.each_sprite(|name, (key, frames)| {
            let composed = sprites::picture(exporter, name, (key, frames), maps, is_baked)?;
            Ok(listed(exporter, composed, frames.filter))
        })?;
        for colors in composed
            .sets
            .iter_mut()
            .filter_map(|set| set.pictures.first_mut())
        {
            colors.source = piece.source;
        }
        return Ok(composed);
    }
    let (scene, layout) = piece
        .model
        .expect("the draw stage lays out a texture target's models");
    let model = BakedModel {
        scene,
        layout,
        settings,
        drawing: piece.key,
        sets: &piece.frames().frames,
        runtime_map: (piece.drawing.variants.get(1))
            .and_then(|(_, map)| map.frames[0].plane(Plane::Orm)),
        cell: piece.task.cell.map(|cell| cell.at(exporter.resolution)),
    };
    let composed = model::files(exporter, &input.name, model)?;
    Ok(listed(exporter, composed, Filter::Smooth))
}

/// Adds what the index says of the files that a game loads: a `.glb` if there is one, and otherwise each picture.
fn listed<'a>(exporter: &Exporter, mut composed: Composed<'a>, filter: Filter) -> Composed<'a> {
    let has_model = composed.sets.iter().any(|set| set.container.is_some());
    let sampling = Sampling {
        is_nearest: filter == Filter::Nearest,
        has_mips: exporter.delivery.mipmaps == Some(true),
        is_premultiplied: false,
    };
    for set in composed.sets.iter_mut().filter(|_| exporter.delivery.index) {
        let (asset, ending) = match has_model {
            true => (Asset::Model, ".glb".into()),
            false => (Asset::Picture, exporter.ending(set.image)),
        };
        // An animated picture is in `data`, because it is not encoded as a page.
        let files = set.pictures.iter().map(|picture| &picture.name);
        let files = files.chain(set.data.iter().map(|file| &file.name));
        for file in files.chain(set.container.iter().map(|container| &container.name)) {
            if let Some(stem) = file.strip_suffix(&ending) {
                let name = exporter.resolution.plain_stem(stem);
                let listing = exporter.listing(asset, &name, file, set.image);
                set.listings.extend(listing.map(|listing| Listing {
                    sampling,
                    ..listing
                }));
            }
        }
    }
    composed
}
