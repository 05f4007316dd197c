//! Embeds the textures that the written materials use, and no others.

use std::collections::HashMap;

use gltf::json::texture::{
    CLAMP_TO_EDGE, LINEAR, LINEAR_MIPMAP_LINEAR, MIRRORED_REPEAT, NEAREST, NEAREST_MIPMAP_LINEAR,
    REPEAT,
};
use serde_json::{Value, json};

use super::binary::{Binary, Purpose};
use super::maps::{GlbMap, MapSource};
use crate::diagnostic::{Result, bail};
use crate::export::encode::{png, video_memory};
use crate::files::Digest;
use crate::import::model::decode_texture;
use crate::scene::document::{
    PICTURE_EXTENSIONS, append, each_texture_info, image_of, index_of, item, items_mut, list,
    remove, remove_extension, within,
};
use crate::scene::{Document, Filters, Wrap};
use crate::settings::{Codec, ImageFormat};

/// A baked picture. Materials number these on from the source's textures.
pub struct NewTexture<'a> {
    pub map: &'a GlbMap,
    pub wrap: [Wrap; 2],
    pub filters: Filters,
}

/// Gives the video memory that the textures take.
pub fn write(
    document: &Document,
    json: &mut Value,
    new: &[NewTexture],
    binary: &mut Binary,
) -> Result<u64> {
    let mut used = Vec::new();
    for material in items_mut(json, "materials") {
        each_texture_info(material, &mut |info| {
            let index = index_of(&info["index"]).unwrap_or_default();
            let known = used.iter().position(|&known| known == index);
            info["index"] = known.unwrap_or(used.len()).into();
            used.extend(known.is_none().then_some(index));
        });
    }
    let mut writer = Writer {
        document,
        binary,
        images: json!([]),
        samplers: Vec::new(),
        copied_images: HashMap::new(),
        baked_images: HashMap::new(),
        video_memory: 0,
    };
    let first_new = list(&document.json["textures"]).len();
    let textures = used
        .iter()
        .map(|&index| match index.checked_sub(first_new) {
            Some(index) => writer.baked(&new[index]),
            None => writer.copied(index),
        });
    json["textures"] = textures.collect::<Result<_>>()?;
    json["images"] = writer.images;
    json["samplers"] = writer.samplers.into();
    Ok(writer.video_memory)
}

struct Writer<'a> {
    document: &'a Document,
    binary: &'a mut Binary,
    images: Value,
    samplers: Vec<Value>,
    copied_images: HashMap<usize, usize>,
    baked_images: HashMap<Digest, usize>,
    video_memory: u64,
}

impl Writer<'_> {
    fn baked(&mut self, texture: &NewTexture) -> Result<Value> {
        let NewTexture { wrap, filters, .. } = *texture;
        let minifies = match (
            filters.minifies_nearest,
            filters.skips_mips || !texture.map.has_mips,
        ) {
            (false, false) => LINEAR_MIPMAP_LINEAR,
            (true, false) => NEAREST_MIPMAP_LINEAR,
            (false, true) => LINEAR,
            (true, true) => NEAREST,
        };
        let [across, down] = wrap.map(|wrap| match wrap {
            Wrap::Repeat => REPEAT,
            Wrap::Mirror => MIRRORED_REPEAT,
            Wrap::Clamp => CLAMP_TO_EDGE,
        });
        let sampler = self.sampler(json!({
            "magFilter": if filters.magnifies_nearest { NEAREST } else { LINEAR },
            "minFilter": minifies,
            "wrapS": across,
            "wrapT": down,
        }));
        let map = texture.map;
        let Some(mime_type) = map.format.codec.traits().in_gltf else {
            bail!("a .glb cannot hold `{}`", map.format.codec.name())
        };
        // Materials that shared a picture still do, if the recipe made the same of it.
        let digest = match &map.source {
            MapSource::Embedded(encoded) => Digest::of(&encoded.bytes[..]),
            MapSource::Uri(uri) => Digest::of(uri),
        };
        let source = match (self.baked_images.get(&digest), &map.source) {
            (Some(&known), _) => known,
            (None, MapSource::Embedded(encoded)) => {
                self.video_memory += map.video_memory;
                self.image(json!({"name": map.name}), &encoded.bytes, mime_type)?
            }
            (None, MapSource::Uri(uri)) => append(
                &mut self.images,
                json!({"name": map.name, "uri": uri, "mimeType": mime_type}),
            ),
        };
        self.baked_images.insert(digest, source);
        let [webp, basis] = PICTURE_EXTENSIONS;
        let extension = match map.format.codec {
            Codec::Webp => Some(webp),
            Codec::Basis => Some(basis),
            _ => None,
        };
        Ok(match extension {
            Some(extension) => {
                json!({"sampler": sampler, "extensions": {extension: {"source": source}}})
            }
            None => json!({"sampler": sampler, "source": source}),
        })
    }

    fn copied(&mut self, index: usize) -> Result<Value> {
        let mut texture = item(&self.document.json, "textures", index)?.clone();
        let Some(image) = image_of(&texture) else {
            bail!("textures[{index}] has no picture in a format that fxbake reads");
        };
        texture["source"] = self
            .copied_image(image)
            .map_err(within("images", image))?
            .into();
        if let Some(sampler) = index_of(&texture["sampler"]) {
            let sampler = item(&self.document.json, "samplers", sampler)?;
            texture["sampler"] = self.sampler(sampler.clone()).into();
        }
        for name in PICTURE_EXTENSIONS {
            remove_extension(&mut texture, name);
        }
        Ok(texture)
    }

    /// PNG and JPEG files stay as they are. Any other becomes a PNG, which needs no extension.
    fn copied_image(&mut self, index: usize) -> Result<usize> {
        if let Some(&copy) = self.copied_images.get(&index) {
            return Ok(copy);
        }
        let mut image = item(&self.document.json, "images", index)?.clone();
        remove(&mut image, "uri");
        let file = self.document.picture(index);
        let copy = match image::guess_format(file) {
            Ok(image::ImageFormat::Png) => self.image(image, file, "image/png"),
            Ok(image::ImageFormat::Jpeg) => self.image(image, file, "image/jpeg"),
            _ => self.image(image, &png::encode(&decode_texture(file)?), "image/png"),
        }?;
        self.copied_images.insert(index, copy);
        let size = image::ImageReader::new(std::io::Cursor::new(file))
            .with_guessed_format()
            .ok()
            .and_then(|reader| reader.into_dimensions().ok());
        let size = size.map_or_else(|| decode_texture(file).map(|image| image.dimensions()), Ok)?;
        self.video_memory += video_memory(size.into(), ImageFormat::PNG, true);
        Ok(copy)
    }

    fn image(&mut self, mut image: Value, file: &[u8], mime_type: &str) -> Result<usize> {
        self.binary.check_room(file.len())?;
        let (view, _) = self.binary.add(file.iter().copied(), Purpose::Other);
        image["bufferView"] = view.into();
        image["mimeType"] = mime_type.into();
        Ok(append(&mut self.images, image))
    }

    fn sampler(&mut self, sampler: Value) -> usize {
        let known = self.samplers.iter().position(|known| *known == sampler);
        known.unwrap_or_else(|| {
            self.samplers.push(sampler);
            self.samplers.len() - 1
        })
    }
}
