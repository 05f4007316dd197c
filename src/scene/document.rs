//! A glTF file's JSON with all of its data at hand and uncompressed.

use std::collections::BTreeMap;
use std::ops::{Deref, Range};
use std::sync::Arc;

use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::diagnostic::{Diagnostic, Result};

/// Where a material names the five maps that are baked. The first that it has is its main map.
pub const MAP_SLOTS: [&str; 5] = [
    "/pbrMetallicRoughness/baseColorTexture",
    "/normalTexture",
    "/pbrMetallicRoughness/metallicRoughnessTexture",
    "/emissiveTexture",
    "/occlusionTexture",
];
pub const TEXTURE_TRANSFORM: &str = "KHR_texture_transform";
pub const ANIMATION_POINTER: &str = "KHR_animation_pointer";
pub const TRANSMISSION: &str = "KHR_materials_transmission";
/// A member of our own in a material that was specular-glossiness: the factor of its glossiness map.
pub const GLOSSINESS: &str = "fxbakeGlossiness";
/// A member of our own in an animation that was an FBX's take and only holds a pose.
pub const POSE: &str = "fxbakePose";
pub const GPU_INSTANCING: &str = "EXT_mesh_gpu_instancing";
/// Extensions that name a texture's picture in place of its `source`.
pub const PICTURE_EXTENSIONS: [&str; 2] = ["EXT_texture_webp", "KHR_texture_basisu"];

#[derive(Default)]
pub struct Document {
    pub json: Value,
    /// One for each buffer view.
    pub views: Vec<View>,
    /// The file of each image that a material uses.
    pub pictures: BTreeMap<usize, Bytes>,
}

pub struct View {
    pub bytes: Bytes,
    pub stride: Option<usize>,
}

/// A stretch of a shared buffer.
#[derive(Clone)]
pub struct Bytes {
    buffer: Arc<[u8]>,
    range: Range<usize>,
}

impl Bytes {
    pub fn new(buffer: impl Into<Arc<[u8]>>) -> Self {
        let buffer = buffer.into();
        Self {
            range: 0..buffer.len(),
            buffer,
        }
    }

    pub fn slice(&self, offset: usize, length: usize) -> Option<Self> {
        let end = offset
            .checked_add(length)
            .filter(|&end| end <= self.len())?;
        Some(Self {
            buffer: self.buffer.clone(),
            range: self.range.start + offset..self.range.start + end,
        })
    }
}

impl Deref for Bytes {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.buffer[self.range.clone()]
    }
}

impl Document {
    /// Twice as many as any engine reads.
    pub const MOST_UV_SETS: usize = 16;

    /// The first UV set, from 1, that no primitive has.
    pub fn spare_uv_set(&self) -> usize {
        let meshes = list(&self.json["meshes"]).iter();
        let primitives: Vec<&Value> = meshes.flat_map(|mesh| list(&mesh["primitives"])).collect();
        let used = |set: &usize| {
            let name = format!("TEXCOORD_{set}");
            primitives
                .iter()
                .any(|json| json["attributes"].get(&name).is_some())
        };
        (0..Self::MOST_UV_SETS).rfind(used).unwrap_or(0) + 1
    }

    /// Empty for an image that no material uses.
    pub fn picture(&self, image: usize) -> &[u8] {
        self.pictures.get(&image).map_or(&[], Deref::deref)
    }

    /// Gives the new view's index.
    pub fn add_view(&mut self, bytes: Bytes) -> usize {
        self.views.push(View {
            bytes,
            stride: None,
        });
        self.views.len() - 1
    }

    pub fn view(&self, index: usize) -> Result<&View> {
        self.views
            .get(index)
            .ok_or_else(|| missing("bufferViews", index))
    }
}

/// The items of an array that may be absent.
pub fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// The items of an object's array, which may be absent.
pub fn items_mut<'a>(
    object: &'a mut Value,
    key: &str,
) -> impl Iterator<Item = &'a mut Value> + use<'a> {
    let items = object.get_mut(key).and_then(Value::as_array_mut);
    items.into_iter().flatten()
}

pub fn index_of(value: &Value) -> Option<usize> {
    value.as_u64()?.try_into().ok()
}

/// Adds to an array that may be absent, and gives the new item's index.
pub fn append(array: &mut Value, item: Value) -> usize {
    match array {
        Value::Array(items) => items.push(item),
        _ => *array = Value::Array(vec![item]),
    }
    list(array).len() - 1
}

/// Takes a key out of an object, keeping the order of the rest.
pub fn remove(object: &mut Value, key: &str) -> Option<Value> {
    object.as_object_mut()?.shift_remove(key)
}

/// Takes an extension off an object, leaving no empty `extensions` behind.
pub fn remove_extension(object: &mut Value, name: &str) -> Option<Value> {
    let extensions = object.get_mut("extensions")?.as_object_mut()?;
    let removed = extensions.shift_remove(name);
    if extensions.is_empty() {
        remove(object, "extensions");
    }
    removed
}

/// One item of a top-level array such as `nodes`.
pub fn item<'a>(json: &'a Value, kind: &str, index: usize) -> Result<&'a Value> {
    json[kind].get(index).ok_or_else(|| missing(kind, index))
}

/// One item of a top-level array, as a checked type.
pub fn parse_item<T: DeserializeOwned>(json: &Value, kind: &str, index: usize) -> Result<T> {
    parse(item(json, kind, index)?).map_err(within(kind, index))
}

pub fn parse<T: DeserializeOwned>(value: &Value) -> Result<T> {
    T::deserialize(value).map_err(|error| Diagnostic::new(error.to_string()))
}

/// Says in which item of the file an error lies.
pub fn within(kind: &str, index: usize) -> impl Fn(Diagnostic) -> Diagnostic {
    move |mut error| {
        error.message = format!("{kind}[{index}]: {}", error.message);
        error
    }
}

fn missing(kind: &str, index: usize) -> Diagnostic {
    Diagnostic::new(format!("{kind}[{index}] is named but does not exist"))
}

/// Visits every reference to a texture in a material, those of its extensions included.
pub fn each_texture_info(value: &mut Value, visit: &mut impl FnMut(&mut Value)) {
    for (key, child) in value.as_object_mut().into_iter().flatten() {
        if key.ends_with("Texture") && child["index"].is_u64() {
            visit(child);
        } else if key != "extras" {
            each_texture_info(child, visit);
        }
    }
}

/// Which of a primitive's UV sets a reference to a texture reads.
pub fn uv_set_of(info: &Value) -> usize {
    index_of(&info["extensions"][TEXTURE_TRANSFORM]["texCoord"])
        .or(index_of(&info["texCoord"]))
        .unwrap_or(0)
}

/// The image that a texture shows.
pub fn image_of(texture: &Value) -> Option<usize> {
    let from_extension = |name: &&str| index_of(&texture["extensions"][name]["source"]);
    index_of(&texture["source"]).or_else(|| PICTURE_EXTENSIONS.iter().find_map(from_extension))
}

/// An animation channel's pointer as its top-level array, the index there and the rest.
pub fn pointer_of(channel: &Value) -> Option<(&str, usize, &str)> {
    let pointer = channel["target"]["extensions"][ANIMATION_POINTER]["pointer"].as_str()?;
    let (kind, rest) = pointer.strip_prefix('/')?.split_once('/')?;
    let (index, rest) = rest.split_at(rest.find('/')?);
    Some((kind, index.parse().ok()?, rest))
}
