//! One set of maps for many models, each of which has a square of it.

use std::borrow::Cow;

use image::imageops;
use serde::Serialize;

use super::maps::{MapPage, MapPages};
use crate::diagnostic::Result;
use crate::export::exporter::{Export, Exporter};
use crate::files::Digest;
use crate::mesh::Mapping;
use crate::pixels::{Alpha, Frame, Plane, RgbaImage, is_opaque};
use crate::settings::{Resolution, TextureMap, TextureSettings};

/// A model's square in a shared set.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Cell {
    /// The side of the whole set.
    pub page: u32,
    pub position: [u32; 2],
    pub side: u32,
}

impl Cell {
    pub fn at(self, resolution: Resolution) -> Self {
        let down = |length: u32| (length as f32 * resolution.0) as u32;
        Self {
            page: resolution.pixels(self.page),
            position: self.position.map(down),
            side: down(self.side).max(1),
        }
    }

    /// UVs over the square as UVs over the set.
    pub(super) fn place(self, uv: [f32; 2]) -> [f32; 2] {
        [0, 1].map(|axis| {
            (self.position[axis] as f32 + uv[axis] * self.side as f32) / self.page as f32
        })
    }
}

pub(super) fn stem(exporter: &Exporter, suffix: &str) -> String {
    format!("{}_{suffix}", exporter.resolution.stem(exporter.target))
}

/// `id` is a digest of the members' maps and cells.
pub fn shared_files(
    exporter: &Exporter,
    id: Digest,
    members: &[(Cell, &Frame)],
    settings: &TextureSettings,
) -> Result<Export> {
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
        });
    }
    // Models name these very files, so they must be packed as glTF says.
    let pages = MapPages {
        id,
        loose: maps,
        embedded: Vec::new(),
        repacks: !settings.allows(TextureMap::Glb),
    };
    let mut export = Export::default();
    for &image in &exporter.delivery.images {
        match pages.loose_files(exporter, image)? {
            Some(files) => {
                export.add_loaded(exporter, image, files.pictures, files.video_memory);
                export.files.extend(files.metas);
            }
            None => export.is_incomplete = true,
        }
    }
    Ok(export)
}
