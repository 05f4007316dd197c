//! Embeds the textures that the written materials use, and no others.

use std::borrow::Cow;
use std::collections::HashMap;

use gltf::json::texture::{
    CLAMP_TO_EDGE, LINEAR, LINEAR_MIPMAP_LINEAR, MIRRORED_REPEAT, NEAREST, REPEAT,
};
use serde_json::{Value, json};

use super::binary::{Binary, Purpose};
use crate::diagnostic::{Result, bail};
use crate::export::png;
use crate::import::model::decode_texture;
use crate::mesh::Mapping;
use crate::scene::document::{
    PICTURE_EXTENSIONS, append, each_texture_info, image_of, index_of, item, items_mut, list,
    remove, remove_extension, within,
};
use crate::scene::{Document, Wrap};

/// A baked picture. Materials number these on from the source's textures.
pub struct NewTexture<'a> {
    pub name: String,
    pub png: Cow<'a, [u8]>,
    pub mapping: Mapping,
}

pub fn write(
    document: &Document,
    json: &mut Value,
    new: &[NewTexture],
    binary: &mut Binary,
) -> Result<()> {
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
    Ok(())
}

struct Writer<'a> {
    document: &'a Document,
    binary: &'a mut Binary,
    images: Value,
    samplers: Vec<Value>,
    copied_images: HashMap<usize, usize>,
}

impl Writer<'_> {
    fn baked(&mut self, texture: &NewTexture) -> Result<Value> {
        let (wrap, nearest) = match texture.mapping {
            Mapping::Unwrapped => ([Wrap::Clamp; 2], false),
            Mapping::Kept { wrap, nearest } => (wrap, nearest),
        };
        let [across, down] = wrap.map(|wrap| match wrap {
            Wrap::Repeat => REPEAT,
            Wrap::Mirror => MIRRORED_REPEAT,
            Wrap::Clamp => CLAMP_TO_EDGE,
        });
        let sampler = self.sampler(json!({
            "magFilter": if nearest { NEAREST } else { LINEAR },
            "minFilter": LINEAR_MIPMAP_LINEAR,
            "wrapS": across,
            "wrapT": down,
        }));
        let source = self.image(json!({"name": texture.name}), &texture.png, "image/png")?;
        Ok(json!({"sampler": sampler, "source": source}))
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
