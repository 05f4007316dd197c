//! A baked model's maps as pages: loose, packed as the engine wants them, or for the `.glb`.

use std::borrow::Cow;
use std::collections::BTreeMap;

use rayon::prelude::*;

use super::alpha::{baked_alpha, for_each_texel};
use super::baked::{BakedModel, describes};
use crate::diagnostic::Result;
use crate::export::encode::{Encoding, Page, Pixels, video_memory};
use crate::export::exporter::{Encoded, Exporter, OutputFile, PageCopy};
use crate::export::unity::{self, Import};
use crate::files::Digest;
use crate::mesh::Mapping;
use crate::pixels::{Alpha, Content, Filter, Plane, RgbaImage, is_opaque};
use crate::scene::AlphaMode;
use crate::settings::{EngineTraits, ImageFormat, TextureMap};

/// A map of one texture set. The mask goes into a `.glb` turned over, as how much light passes through glass.
pub struct MapPage<'a> {
    set: usize,
    map: TextureMap,
    plane: Plane,
    stem: String,
    image: &'a RgbaImage,
    alpha: Alpha,
    is_embedded: bool,
}

pub struct MapPages<'a> {
    model: &'a BakedModel<'a>,
    maps: Vec<MapPage<'a>>,
}

#[derive(Default)]
pub struct LooseFiles {
    pub pictures: Vec<OutputFile>,
    pub metas: Vec<OutputFile>,
    pub copies: Vec<PageCopy>,
    pub video_memory: u64,
}

pub struct EmbeddedMap {
    pub name: String,
    pub format: ImageFormat,
    pub encoded: Encoded,
    pub has_mips: bool,
    pub video_memory: u64,
    pub copy: Option<PageCopy>,
}

/// By set and plane.
pub type EmbeddedMaps = BTreeMap<(usize, Plane), EmbeddedMap>;

/// A change to each texel, with a name for the page's key.
type Repack = (&'static str, fn([u8; 4]) -> [u8; 4]);

const INVERTED: Repack = ("inverted", |[mask, ..]| {
    [255 - mask, 255 - mask, 255 - mask, 255]
});
const GREEN_DOWN: Repack = ("green down", |[x, y, z, alpha]| [x, 255 - y, z, alpha]);
const SMOOTHNESS: Repack = ("smoothness", |[occlusion, roughness, metal, _]| {
    [metal, occlusion, 0, 255 - roughness]
});

impl<'a> MapPages<'a> {
    pub fn new(model: &'a BakedModel<'a>, stem: &str) -> Self {
        let mut maps = Vec::new();
        for (set, (layout, planes)) in model.layout.sets.iter().zip(model.sets).enumerate() {
            let stem = if model.sets.len() == 1 {
                stem.to_owned()
            } else {
                format!("{stem}_{}", layout.name)
            };
            let materials = model.materials(set);
            for (map, plane, suffix) in TextureMap::PICTURES {
                let Some(image) = planes.plane(plane).filter(|image| !image.is_empty()) else {
                    continue;
                };
                let is_used = materials
                    .iter()
                    .any(|&index| describes(plane, &model.scene.materials[index]))
                    || (plane == Plane::Emissive
                        && image.pixels().any(|pixel| pixel.0[..3] != [0; 3]));
                if is_used || model.settings.names(map) {
                    let is_embedded = if plane == Plane::Mask {
                        materials
                            .iter()
                            .any(|&index| covers_glass(model, set, index))
                    } else {
                        is_used
                    };
                    let alpha = if plane == Plane::Color {
                        alpha_of_set(model, set)
                    } else {
                        Alpha::Ignored
                    };
                    maps.push(MapPage {
                        set,
                        map,
                        plane,
                        stem: format!("{stem}_{suffix}"),
                        image,
                        alpha,
                        is_embedded,
                    });
                }
            }
        }
        Self { model, maps }
    }

    fn encode(
        &self,
        exporter: &Exporter,
        map: &MapPage,
        image: ImageFormat,
        engine: &EngineTraits,
        repack: Option<Repack>,
    ) -> Result<Option<EmbeddedMap>> {
        let what = format!(
            "{} {:?} {:?}",
            map.set,
            map.plane,
            repack.map(|(name, _)| name)
        );
        let mut pixels = Cow::Borrowed(map.image);
        if let Some((_, change)) = repack {
            pixels
                .to_mut()
                .pixels_mut()
                .for_each(|pixel| pixel.0 = change(pixel.0));
        }
        let needs_alpha = (map.alpha != Alpha::Ignored || map.plane.content() == Content::Data)
            && !is_opaque(&pixels);
        let size = map.image.dimensions().into();
        let page = Page::new(
            Digest::of_parts([self.model.drawing.as_ref(), what.as_bytes()]),
            size,
            map.plane.content(),
            Pixels::Whole(pixels),
        );
        // A surface's colour goes on under its holes, where filtering needs it.
        let page = Page {
            alpha: map.alpha,
            needs_alpha,
            keeps_hidden_color: true,
            ..page
        };
        let has_mips = exporter.delivery.mipmaps.unwrap_or(true);
        let encoding = Encoding {
            premultiplies: false,
            flips: false,
            ..Encoding::new(&page, image, engine, has_mips, false)
        };
        let encoded = exporter.encode(
            &(map.stem.clone() + &exporter.ending(image)),
            &page,
            &encoding,
        )?;
        Ok(encoded.map(|encoded| EmbeddedMap {
            name: map.stem.rsplit('/').next().unwrap_or_default().into(),
            format: image,
            has_mips,
            video_memory: video_memory(size, image, has_mips),
            copy: (repack.is_none() && encoding.is_plain_png()).then_some(PageCopy {
                frame: map.set,
                plane: map.plane,
                page: encoded.key,
                position: [0, 0],
            }),
            encoded,
        }))
    }

    /// `None` until a slow encoder is done.
    pub fn loose_files(
        &self,
        exporter: &Exporter,
        image: ImageFormat,
    ) -> Result<Option<LooseFiles>> {
        let engine = exporter.engine();
        let wanted: Vec<_> = self
            .maps
            .iter()
            .filter(|map| {
                self.model.settings.allows(map.map) && exporter.delivery.images.contains(&image)
            })
            .collect();
        let encode = |map: &&MapPage| {
            let repack = match map.plane {
                Plane::Normal if engine.normals_point_down => Some(GREEN_DOWN),
                Plane::Orm if engine.packs_smoothness => Some(SMOOTHNESS),
                _ => None,
            };
            self.encode(exporter, map, image, engine, repack)
        };
        let encoded: Vec<_> = wanted.par_iter().map(encode).collect();
        let mut files = LooseFiles::default();
        for (map, encoded) in wanted.into_iter().zip(encoded) {
            let Some(encoded) = encoded? else {
                return Ok(None);
            };
            let name = map.stem.clone() + &exporter.ending(image);
            files.metas.extend(
                engine
                    .reads_meta()
                    .then(|| unity::meta(exporter.target, &name, &self.import(exporter, map))),
            );
            files
                .pictures
                .push(OutputFile::of_page(name, encoded.encoded));
            files.copies.extend(encoded.copy);
            files.video_memory += encoded.video_memory;
        }
        Ok(Some(files))
    }

    fn import(&self, exporter: &Exporter, map: &MapPage) -> Import<'static> {
        let mapping = self.model.layout.sets[map.set].mapping;
        let is_nearest =
            matches!(mapping, Mapping::Kept { filters, .. } if filters.magnifies_nearest);
        Import {
            size: map.image.dimensions().into(),
            content: map.plane.content(),
            filter: if is_nearest {
                Filter::Nearest
            } else {
                Filter::Smooth
            },
            has_mips: exporter.delivery.mipmaps.unwrap_or(true),
            repeats: mapping != Mapping::Unwrapped,
            ..Import::default()
        }
    }

    /// `None` until a slow encoder is done.
    pub fn embedded(
        &self,
        exporter: &Exporter,
        image: ImageFormat,
        engine: &EngineTraits,
    ) -> Result<Option<EmbeddedMaps>> {
        let encode = |map: &MapPage| {
            let encoded = self.encode(
                exporter,
                map,
                image,
                engine,
                (map.plane == Plane::Mask).then_some(INVERTED),
            )?;
            Ok(encoded.map(|encoded| ((map.set, map.plane), encoded)))
        };
        let encoded: Vec<Result<_>> = self
            .maps
            .par_iter()
            .filter(|map| map.is_embedded)
            .map(encode)
            .collect();
        Ok(encoded
            .into_iter()
            .collect::<Result<Vec<_>>>()?
            .into_iter()
            .collect())
    }
}

/// Whether the mask lies on glass that has no transmission map of its own.
pub fn covers_glass(model: &BakedModel, set: usize, index: usize) -> bool {
    let (material, mut is_covered) = (&model.scene.materials[index], false);
    if let Some(mask) = model.sets[set]
        .plane(Plane::Mask)
        .filter(|_| material.transmission > 0.0 && material.transmission_map.is_none())
    {
        for_each_texel(model, set, index, mask, |[mask, ..]| is_covered |= mask > 0);
    }
    is_covered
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
