//! The pictures that materials use.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Cursor;
use std::sync::Arc;

use basisu::{DecodeFlags, TargetFormat, Transcoder};
use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use rayon::prelude::*;
use serde_json::{Value, json};

use super::buffers::{Source, is_data};
use crate::diagnostic::{Diagnostic, Result, bail, contain_panic};
use crate::import::picture;
use crate::limits;
use crate::manifest::paths::split;
use crate::pixels::RgbaImage;
use crate::scene::Document;
use crate::scene::document::{Bytes, append, each_texture_info, image_of, index_of, item, within};

const KTX2: &[u8] = b"\xabKTX 20\xbb";

/// A picture that a model gets from elsewhere than a glTF file.
#[derive(Clone)]
pub struct TextureFile {
    pub path: String,
    bytes: Arc<[u8]>,
}

impl TextureFile {
    pub fn new(path: &str, bytes: Arc<[u8]>) -> Self {
        Self {
            path: path.into(),
            bytes,
        }
    }

    pub fn of_pixels(name: &str, pixels: &RgbaImage) -> Result<Self> {
        let mut png = Vec::new();
        let encoder = PngEncoder::new_with_quality(&mut png, CompressionType::Fast, FilterType::Up);
        let failed = |error| Diagnostic::new(format!("cannot pack {name}: {error}"));
        pixels.write_with_encoder(encoder).map_err(failed)?;
        Ok(Self::new(&format!("{name}.png"), png.into()))
    }

    pub fn decode(&self) -> Result<RgbaImage> {
        picture::texture(&self.path, &self.bytes).map_err(|mut error| {
            error.message = format!("{}: {}", self.path, error.message);
            error
        })
    }

    /// Gives its index among the document's images.
    pub fn add_to(self, document: &mut Document) -> Result<usize> {
        let name = split(&self.path).1.to_owned();
        // An image has no extension by which to tell a TGA or an SVG.
        let file = match image::guess_format(&self.bytes) {
            Ok(image::ImageFormat::Png | image::ImageFormat::Jpeg) => self,
            _ => Self::of_pixels(&self.path, &self.decode()?)?,
        };
        let image =
            json!({ "name": name, "bufferView": document.add_view(Bytes::new(file.bytes)) });
        Ok(append(&mut document.json["images"], image))
    }
}

/// The images of every texture that a material names. Any other may be missing or unreadable.
pub fn used_images(json: &Value) -> Result<BTreeSet<usize>> {
    let mut textures = BTreeSet::new();
    let mut materials = json["materials"].clone();
    for material in materials.as_array_mut().into_iter().flatten() {
        each_texture_info(material, &mut |info| {
            textures.extend(index_of(&info["index"]));
        });
    }
    let images = textures.iter();
    images
        .filter_map(|&texture| item(json, "textures", texture).map(image_of).transpose())
        .collect()
}

/// The bytes of each used image.
pub fn files(document: &Document, source: &Source) -> Result<BTreeMap<usize, Bytes>> {
    let mut files = BTreeMap::new();
    for index in used_images(&document.json)? {
        let image = item(&document.json, "images", index)?;
        let bytes = match (image["uri"].as_str(), index_of(&image["bufferView"])) {
            (Some(uri), _) => source.fetch(uri),
            (None, Some(view)) => document.view(view).map(|view| view.bytes.clone()),
            (None, None) => Err(Diagnostic::new("it has neither a URI nor a buffer view")),
        };
        files.insert(index, bytes.map_err(within("images", index))?);
    }
    Ok(files)
}

pub fn decode_all(document: &Document, images: &[usize]) -> Result<Vec<Arc<RgbaImage>>> {
    let file = |image: usize| document.picture(image);
    let sizes = images.iter().filter_map(|&image| stated_size(file(image)));
    let areas = sizes.map(|(width, height)| u64::from(width) * u64::from(height));
    let pixels = areas.fold(0, u64::saturating_add);
    if pixels > limits::INPUT_PIXELS {
        bail!(
            "its textures have {pixels} pixels, past the limit of {} for one input",
            limits::INPUT_PIXELS
        );
    }
    let decoded: Vec<_> = images
        .par_iter()
        .map(|&image| decode(file(image)))
        .collect();
    let named = decoded.into_iter().zip(images).map(|(picture, &image)| {
        picture.map(Arc::new).map_err(|mut error| {
            let json = &document.json["images"][image];
            let uri = json["uri"].as_str().filter(|uri| !is_data(uri));
            if let Some(name) = uri.or(json["name"].as_str()) {
                error.message = format!("{name}: {}", error.message);
            }
            within("images", image)(error)
        })
    });
    named.collect()
}

/// A texture in any format that a model may hold.
pub fn decode(bytes: &[u8]) -> Result<RgbaImage> {
    if bytes.starts_with(KTX2) {
        contain_panic("the Basis texture is damaged", || decode_basis(bytes))
    } else {
        picture::texture("", bytes)
    }
}

fn stated_size(bytes: &[u8]) -> Option<(u32, u32)> {
    if bytes.starts_with(KTX2) {
        let word = |at: usize| Some(u32::from_le_bytes(*bytes.get(at..)?.first_chunk()?));
        return Some((word(20)?, word(24)?));
    }
    let reader = image::ImageReader::new(Cursor::new(bytes));
    reader.with_guessed_format().ok()?.into_dimensions().ok()
}

fn decode_basis(bytes: &[u8]) -> Result<RgbaImage> {
    let (width, height) = stated_size(bytes).unwrap_or_default();
    limits::check_frames(width, height, 1)?;
    let pixels = Transcoder::new(bytes)
        .and_then(|texture| texture.transcode(0, TargetFormat::Rgba32, DecodeFlags::NONE))
        .map_err(|error| {
            Diagnostic::new(format!(
                "the KTX2 texture is damaged, or is not Basis Universal ({error:?})"
            ))
        })?;
    RgbaImage::from_raw(width, height, pixels)
        .filter(|picture| !picture.is_empty())
        .ok_or_else(|| Diagnostic::new("the Basis texture is damaged"))
}
