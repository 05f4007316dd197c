//! Maps as pages: loose, packed as the engine wants them, or inside the `.glb`.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;

use crate::diagnostic::Result;
use crate::export::encode::{Encoding, Page, Pixels, video_memory};
use crate::export::unity::Import;
use crate::export::{Exporter, FileSet, OutputFile, Picture, editors};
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
    pub is_nearest: bool,
}

#[derive(Default)]
pub struct MapPages<'a> {
    pub loose: Vec<MapPage<'a>>,
    pub embedded: Vec<(Role, MapPage<'a>)>,
}

/// What a material uses a picture for.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    Map(Plane),
    /// An index into `COATS`.
    Coat(usize),
    /// The alpha of this material, for an overlay on it.
    Holes(usize),
}

pub struct GlbMap {
    pub name: String,
    pub format: ImageFormat,
    pub source: MapSource,
    pub has_mips: bool,
    pub video_memory: u64,
}

pub enum MapSource {
    Embedded(OutputFile),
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

/// The loose maps in each picture format, with their channels packed as `packing` wants them. `drawing` is the key of their pixels.
pub fn loose_sets<'a>(
    exporter: &Exporter,
    drawing: Digest,
    maps: Vec<MapPage<'a>>,
    packing: &EngineTraits,
) -> Result<Vec<FileSet<'a>>> {
    let (engine, images) = (exporter.engine(), &exporter.delivery.images);
    let mut sets: Vec<_> = images.iter().copied().map(FileSet::new).collect();
    for map in maps {
        let (stem, import) = (map.stem.clone(), import(exporter, &map));
        let page = page(drawing, map, packing);
        for set in &mut sets {
            let picture = picture(exporter, &stem, &page, set.image, engine)?;
            set.editor_files.extend(editors::sidecar(
                exporter,
                &picture.name,
                set.image,
                &import,
            ));
            set.pictures.push(picture);
            set.video_memory += video_memory(page.size, set.image, has_mips(exporter));
        }
    }
    Ok(sets)
}

/// The pictures to go inside a `.glb`, and a function that makes the model's maps of them once they are encoded.
pub fn embedded<'a>(
    exporter: &Exporter,
    drawing: Digest,
    maps: Vec<(Role, MapPage<'a>)>,
    format: ImageFormat,
) -> Result<(
    Vec<Picture<'a>>,
    impl FnOnce(Vec<OutputFile>) -> GlbMaps + use<>,
)> {
    let has_mips = has_mips(exporter);
    let (mut pictures, mut uses) = (Vec::new(), Vec::new());
    for (role, map) in maps {
        let (stem, set) = (map.stem.clone(), map.set);
        let page = page(drawing, map, &GLTF);
        pictures.push(picture(exporter, &stem, &page, format, &GLTF)?);
        let name = stem.rsplit('/').next().unwrap_or_default().to_owned();
        uses.push(((set, role), name, video_memory(page.size, format, has_mips)));
    }
    let glb_map = move |((place, name, video_memory), file)| {
        let source = MapSource::Embedded(file);
        (
            place,
            GlbMap {
                name,
                format,
                source,
                has_mips,
                video_memory,
            },
        )
    };
    Ok((pictures, move |files: Vec<OutputFile>| {
        uses.into_iter().zip(files).map(glb_map).collect()
    }))
}

fn page<'a>(drawing: Digest, map: MapPage<'a>, packing: &EngineTraits) -> Arc<Page<'a>> {
    let repack = match map.plane {
        Plane::Normal if packing.normals_point_down => Some(GREEN_DOWN),
        Plane::Orm if packing.packs_smoothness => Some(SMOOTHNESS),
        _ => None,
    };
    let mut pixels = map.image;
    if let Some((_, change)) = repack {
        for pixel in pixels.to_mut().pixels_mut() {
            pixel.0 = change(pixel.0);
        }
    }
    let size: [u32; 2] = pixels.dimensions().into();
    let suffix = map.stem.rsplit('_').next().unwrap_or_default();
    let what = format!(
        "{} {suffix} {size:?} {:?}",
        map.set,
        repack.map(|(name, _)| name)
    );
    let id = Digest::of_parts([drawing.as_ref(), what.as_bytes()]);
    let uses_alpha = map.alpha != Alpha::Ignored || map.content == Content::Data;
    Arc::new(Page {
        alpha: map.alpha,
        needs_alpha: uses_alpha && !is_opaque(&pixels),
        // A surface's colour goes on under its holes, where filtering needs it.
        keeps_hidden_color: true,
        ..Page::new(id, size, map.content, Pixels::Whole(pixels))
    })
}

fn picture<'a>(
    exporter: &Exporter,
    stem: &str,
    page: &Arc<Page<'a>>,
    image: ImageFormat,
    engine: &EngineTraits,
) -> Result<Picture<'a>> {
    let encoding = Encoding {
        premultiplies: false,
        flips: false,
        ..Encoding::new(page, image, engine, has_mips(exporter), false)
    };
    exporter.picture(format!("{stem}{}", exporter.ending(image)), page, encoding)
}

fn import(exporter: &Exporter, map: &MapPage) -> Import<'static> {
    Import {
        size: map.image.dimensions().into(),
        content: map.content,
        filter: if map.is_nearest {
            Filter::Nearest
        } else {
            Filter::Smooth
        },
        has_mips: has_mips(exporter),
        repeats: map.mapping != Mapping::Unwrapped,
        ..Import::default()
    }
}
