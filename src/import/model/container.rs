//! The bytes of a `.gltf` or `.glb` into JSON that is safe to walk.

use std::borrow::Cow;

use serde_json::Value;

use super::{buffers, draco, materials};
use crate::diagnostic::{Diagnostic, Result, bail};
use crate::scene::document::{
    ANIMATION_POINTER, GPU_INSTANCING, PICTURE_EXTENSIONS, TEXTURE_TRANSFORM, items_mut, list,
};

/// What a model may require, beside the extensions that have a constant of their own.
const ALSO_UNDERSTOOD: [&str; 18] = [
    "KHR_lights_punctual",
    "KHR_materials_anisotropy",
    "KHR_materials_clearcoat",
    "KHR_materials_diffuse_transmission",
    "KHR_materials_dispersion",
    "KHR_materials_emissive_strength",
    "KHR_materials_ior",
    "KHR_materials_iridescence",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_sheen",
    "KHR_materials_specular",
    "KHR_materials_transmission",
    "KHR_materials_unlit",
    "KHR_materials_variants",
    "KHR_materials_volume",
    "KHR_mesh_quantization",
    "KHR_node_visibility",
    "KHR_xmp_json_ld",
];

/// Keys that must hold an object, and keys that must hold a list of them, wherever they are.
const OBJECTS: [&str; 4] = ["asset", "attributes", "extensions", "pbrMetallicRoughness"];
const LISTS: [&str; 15] = [
    "accessors",
    "animations",
    "bufferViews",
    "buffers",
    "channels",
    "images",
    "mappings",
    "materials",
    "meshes",
    "primitives",
    "samplers",
    "scenes",
    "skins",
    "targets",
    "textures",
];

/// The JSON, and a `.glb`'s binary chunk.
pub fn open(bytes: &[u8]) -> Result<(Value, Option<Cow<'_, [u8]>>)> {
    let (text, binary) = if bytes.starts_with(b"glTF") {
        let glb = split(bytes)?;
        (glb.json, glb.bin)
    } else {
        (Cow::Borrowed(bytes), None)
    };
    let mut json = parse(&text)?;
    tidy(&mut json, true)?;
    check_version(&json)?;
    check_extensions(&json)?;
    items_mut(&mut json, "materials").for_each(materials::modernise);
    Ok((json, binary))
}

fn split(bytes: &[u8]) -> Result<gltf::Glb<'_>> {
    let word = |at: usize| Some(u32::from_le_bytes(*bytes.get(at..)?.first_chunk()?) as usize);
    let (Some(version), Some(length @ 20..)) = (word(4), word(8)) else {
        bail!("the .glb header is damaged or truncated");
    };
    if version != 2 {
        bail!("it is glTF version {version}; only version 2 can be read");
    }
    let Some(whole) = bytes.get(..length) else {
        bail!(
            "the file is truncated: it has {} of its {length} bytes",
            bytes.len()
        );
    };
    gltf::Glb::from_slice(whole)
        .map_err(|error| Diagnostic::new(format!("the .glb is damaged: {error}")))
}

fn parse(text: &[u8]) -> Result<Value> {
    if text.is_empty() {
        bail!("the file is empty");
    }
    if text.starts_with(b"version https://git-lfs") {
        let error = Diagnostic::new("this is a Git LFS pointer, not the model itself");
        return Err(error.hint("run `git lfs pull`"));
    }
    // Some exporters write names in a legacy code page, or pad the JSON with zeros.
    let text = String::from_utf8_lossy(text);
    let text = text.trim_start_matches('\u{feff}').trim_end_matches('\0');
    if !text.trim_start().starts_with('{') {
        bail!("this is not a glTF model: it is neither JSON nor a .glb");
    }
    serde_json::from_str(text).map_err(|error| {
        let fault = if error.is_eof() {
            "truncated"
        } else {
            "damaged"
        };
        Diagnostic::new(format!("the JSON is {fault}: {error}"))
    })
}

/// Mends harmless flaws: nulls, empty lists and `3.0` for 3. Where `core` holds, also checks the
/// shape of what is later edited in place.
fn tidy(value: &mut Value, core: bool) -> Result<()> {
    match value {
        Value::Number(number) if number.is_f64() => {
            let whole = |real: &f64| real.fract() == 0.0 && real.abs() < 1e15;
            if let Some(whole) = number.as_f64().filter(whole) {
                *number = (whole as i64).into();
            }
        }
        Value::Array(items) => items.iter_mut().try_for_each(|item| tidy(item, core))?,
        Value::Object(members) => {
            let absent = |member: &Value| member.as_array().map_or(member.is_null(), Vec::is_empty);
            members.retain(|key, member| key == "extras" || !core || !absent(member));
            for (key, member) in members.iter_mut().filter(|(key, _)| *key != "extras") {
                if core {
                    check_shape(key, member)?;
                }
                tidy(member, core && key != "extensions")?;
            }
        }
        _ => {}
    }
    Ok(())
}

fn check_shape(key: &str, member: &Value) -> Result<()> {
    let all_objects = |items: &Vec<Value>| items.iter().all(Value::is_object);
    if OBJECTS.contains(&key) && !member.is_object() {
        bail!("`{key}` must be an object");
    }
    if LISTS.contains(&key) && !member.as_array().is_some_and(all_objects) {
        bail!("`{key}` must be a list of objects");
    }
    Ok(())
}

fn check_version(json: &Value) -> Result<()> {
    match json["asset"]["version"].as_str() {
        Some(version) if !version.starts_with('2') => {
            bail!("it is glTF version {version}; only version 2 can be read")
        }
        _ => Ok(()),
    }
}

fn check_extensions(json: &Value) -> Result<()> {
    let understood = |name: &&str| {
        [
            TEXTURE_TRANSFORM,
            GPU_INSTANCING,
            ANIMATION_POINTER,
            draco::EXTENSION,
        ]
        .contains(name)
            || PICTURE_EXTENSIONS.contains(name)
            || buffers::MESHOPT.contains(name)
            || ALSO_UNDERSTOOD.contains(name)
    };
    let required = list(&json["extensionsRequired"]).iter();
    let unknown: Vec<&str> = required
        .filter_map(Value::as_str)
        .filter(|name| !understood(name))
        .collect();
    if unknown.is_empty() {
        return Ok(());
    }
    let names = unknown.join(", ");
    let error = Diagnostic::new(format!("it requires {names}, which fxbake cannot read"));
    Err(error.hint("export the model again without that extension"))
}
