//! Maps as pages: loose, packed as the engine wants them, or inside the `.glb`.

use std::borrow::Cow;
use std::collections::BTreeMap;

use rayon::prelude::*;

use crate::diagnostic::Result;
use crate::export::encode::{Encoding, Page, Pixels, video_memory};
use crate::export::exporter::{Encoded, Exporter, OutputFile, PageCopy};
use crate::export::unity::{self, Import};
use crate::files::Digest;
use crate::mesh::Mapping;
use crate::pixels::{Alpha, Content, Filter, Plane, RgbaImage, is_opaque};
use crate::settings::{EngineTraits, GLTF, ImageFormat};

#[derive(Clone)]
pub struct MapPage<'a> {
    pub set: usize,
    pub plane: Plane,
    pub content: Content,
    pub stem: String,
    /// Borrowed if it is the drawing's own plane.
    pub image: Cow<'a, RgbaImage>,
    pub alpha: Alpha,
    pub mapping: Mapping,
}

pub struct MapPages<'a> {
    /// A digest of the drawing.
    pub id: Digest,
    pub loose: Vec<MapPage<'a>>,
    pub embedded: Vec<(Role, MapPage<'a>)>,
    /// Whether loose maps take the engine's own packing.
    pub repacks: bool,
}

/// What a material uses a picture for.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    Map(Plane),
    /// An index into `COATS`.
    Coat(usize),
}

#[derive(Default)]
pub struct LooseFiles {
    pub pictures: Vec<OutputFile>,
    pub metas: Vec<OutputFile>,
    pub copies: Vec<PageCopy>,
    pub video_memory: u64,
}

pub struct GlbMap {
    pub name: String,
    pub format: ImageFormat,
    pub source: MapSource,
    pub has_mips: bool,
    pub video_memory: u64,
    pub copy: Option<PageCopy>,
}

pub enum MapSource {
    Embedded(Encoded),
    Uri(String),
}

/// By set.
pub type GlbMaps = BTreeMap<(usize, Role), GlbMap>;

/// A change to each texel, with a name for the page's key.
type Repack = (&'static str, fn([u8; 4]) -> [u8; 4]);

const GREEN_DOWN: Repack = ("green down", |[x, y, z, alpha]| [x, 255 - y, z, alpha]);
const SMOOTHNESS: Repack = ("smoothness", |[occlusion, roughness, metal, _]| {
    [metal, occlusion, 0, 255 - roughness]
});

pub fn has_mips(exporter: &Exporter) -> bool {
    exporter.delivery.mipmaps.unwrap_or(true)
}

impl MapPages<'_> {
    /// Also gives its video memory, and says whether the file holds the drawing's plane exactly.
    fn encode(
        &self,
        exporter: &Exporter,
        map: &MapPage,
        image: ImageFormat,
        engine: &EngineTraits,
        repack: Option<Repack>,
    ) -> Result<Option<(Encoded, u64, Option<PageCopy>)>> {
        let size: [u32; 2] = map.image.dimensions().into();
        let what = format!(
            "{} {} {size:?} {:?}",
            map.set,
            map.stem.rsplit('_').next().unwrap_or_default(),
            repack.map(|(name, _)| name)
        );
        let mut pixels = Cow::Borrowed(&*map.image);
        if let Some((_, change)) = repack {
            pixels
                .to_mut()
                .pixels_mut()
                .for_each(|pixel| pixel.0 = change(pixel.0));
        }
        let needs_alpha =
            (map.alpha != Alpha::Ignored || map.content == Content::Data) && !is_opaque(&pixels);
        let page = Page::new(
            Digest::of_parts([self.id.as_ref(), what.as_bytes()]),
            size,
            map.content,
            Pixels::Whole(pixels),
        );
        // A surface's colour goes on under its holes, where filtering needs it.
        let page = Page {
            alpha: map.alpha,
            needs_alpha,
            keeps_hidden_color: true,
            ..page
        };
        let encoding = Encoding {
            premultiplies: false,
            flips: false,
            ..Encoding::new(&page, image, engine, has_mips(exporter), false)
        };
        let is_copy =
            repack.is_none() && encoding.is_plain_png() && matches!(map.image, Cow::Borrowed(_));
        Ok(exporter
            .encode(
                &(map.stem.clone() + &exporter.ending(image)),
                &page,
                &encoding,
            )?
            .map(|encoded| {
                let copy = is_copy.then_some(PageCopy {
                    frame: map.set,
                    plane: map.plane,
                    page: encoded.key,
                    position: [0, 0],
                });
                (encoded, video_memory(size, image, has_mips(exporter)), copy)
            }))
    }

    /// `None` until a slow encoder is done.
    pub fn loose_files(
        &self,
        exporter: &Exporter,
        image: ImageFormat,
    ) -> Result<Option<LooseFiles>> {
        let engine = exporter.engine();
        let encode = |map: &MapPage| {
            let repack = match map.plane {
                Plane::Normal if engine.normals_point_down => Some(GREEN_DOWN),
                Plane::Orm if engine.packs_smoothness => Some(SMOOTHNESS),
                _ => None,
            };
            self.encode(
                exporter,
                map,
                image,
                engine,
                repack.filter(|_| self.repacks),
            )
        };
        let encoded: Vec<_> = self.loose.par_iter().map(encode).collect();
        let mut files = LooseFiles::default();
        for (map, encoded) in self.loose.iter().zip(encoded) {
            let Some((encoded, memory, copy)) = encoded? else {
                return Ok(None);
            };
            let name = map.stem.clone() + &exporter.ending(image);
            files.metas.extend(
                engine
                    .reads_meta()
                    .then(|| unity::meta(exporter.target, &name, &import(exporter, map))),
            );
            files.pictures.push(OutputFile::of_page(name, encoded));
            files.copies.extend(copy);
            files.video_memory += memory;
        }
        Ok(Some(files))
    }

    /// `None` until a slow encoder is done.
    pub fn embedded(&self, exporter: &Exporter, format: ImageFormat) -> Result<Option<GlbMaps>> {
        let encode = |(role, map): &(Role, MapPage)| {
            Ok(self.encode(exporter, map, format, &GLTF, None)?.map(
                |(encoded, video_memory, copy)| {
                    let name = map.stem.rsplit('/').next().unwrap_or_default().into();
                    (
                        (map.set, *role),
                        GlbMap {
                            name,
                            format,
                            source: MapSource::Embedded(encoded),
                            has_mips: has_mips(exporter),
                            video_memory,
                            copy,
                        },
                    )
                },
            ))
        };
        let encoded: Vec<Result<_>> = self.embedded.par_iter().map(encode).collect();
        Ok(encoded
            .into_iter()
            .collect::<Result<Vec<_>>>()?
            .into_iter()
            .collect())
    }
}

fn import(exporter: &Exporter, map: &MapPage) -> Import<'static> {
    let is_nearest =
        matches!(map.mapping, Mapping::Kept { filters, .. } if filters.magnifies_nearest);
    Import {
        size: map.image.dimensions().into(),
        content: map.content,
        filter: if is_nearest {
            Filter::Nearest
        } else {
            Filter::Smooth
        },
        has_mips: has_mips(exporter),
        repeats: map.mapping != Mapping::Unwrapped,
        ..Import::default()
    }
}
