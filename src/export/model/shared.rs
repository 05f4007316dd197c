//! One set of maps for many models, each of which has a square of it.

use std::borrow::Cow;

use image::imageops;

use super::maps::{MapPage, loose_sets};
use crate::diagnostic::Result;
use crate::export::{Composed, Exporter};
use crate::files::Digest;
use crate::mesh::{Cell, Mapping};
use crate::pixels::{Alpha, Frame, Plane, RgbaImage, is_opaque};
use crate::settings::{GLTF, TextureMap, TextureSettings};

pub(super) fn stem(exporter: &Exporter, suffix: &str) -> String {
    format!("{}_{suffix}", exporter.resolution.stem(exporter.target))
}

/// `id` is a digest of the members' maps and cells.
pub fn shared_files(
    exporter: &Exporter,
    id: Digest,
    members: &[(Cell, &Frame)],
    settings: &TextureSettings,
) -> Result<Composed<'static>> {
    let mut maps = Vec::new();
    for (map, plane, suffix) in TextureMap::PICTURES {
        let squares = Vec::from_iter(members.iter().filter_map(|(cell, frame)| {
            Some((cell, frame.plane(plane).filter(|image| !image.is_empty())?))
        }));
        let is_wanted =
            settings.allows(map) || (plane != Plane::Mask && settings.allows(TextureMap::Glb));
        let Some((first, _)) = squares.first().filter(|_| is_wanted) else {
            continue;
        };
        let [red, green, blue, _] = plane.blank();
        let mut page =
            RgbaImage::from_pixel(first.page, first.page, [red, green, blue, 255].into());
        for (cell, square) in squares {
            imageops::replace(
                &mut page,
                square,
                cell.position[0].into(),
                cell.position[1].into(),
            );
        }
        let alpha = if is_opaque(&page) {
            Alpha::Ignored
        } else {
            Alpha::Blend
        };
        maps.push(MapPage {
            set: 0,
            plane,
            content: plane.content(),
            stem: stem(exporter, suffix),
            image: Cow::Owned(page),
            alpha,
            mapping: Mapping::Unwrapped,
            is_nearest: false,
        });
    }
    // Models name these very files, so they must be packed as glTF says.
    let packing = match settings.allows(TextureMap::Glb) {
        true => &GLTF,
        false => exporter.engine(),
    };
    Ok(loose_sets(exporter, id, maps, packing)?.into())
}
