//! Writes the source document back with new meshes, materials and textures, and all else kept.

use std::borrow::Cow;
use std::collections::hash_map::Entry;
use std::collections::{BTreeSet, HashMap};

use serde_json::{Value, json};

use super::baked::BakedModel;
use super::binary::{Binary, Column, Purpose};
use super::maps::GlbMaps;
use super::materials::Materials;
use super::pointers::Rewriter;
use super::{additions, meshes, overlay, runtime, textures};
use crate::diagnostic::{Diagnostic, Result};
use crate::scene::Document;
use crate::scene::document::{
    ANIMATION_POINTER, GLOSSINESS, GPU_INSTANCING, PICTURE_EXTENSIONS, index_of, items_mut, list,
    remove, remove_extension,
};

/// Extensions that point into the source's buffers or vertex order in ways of their own.
const LEFT_BEHIND: [&str; 5] = [
    "CESIUM_primitive_outline",
    "EXT_instance_features",
    "EXT_lights_image_based",
    "EXT_mesh_features",
    "EXT_structural_metadata",
];

pub struct Glb {
    pub bytes: Vec<u8>,
    pub video_memory: u64,
    /// What it lacks of the source, for people.
    pub notes: Vec<String>,
}

/// In a shared set, materials that have become one are called `target`. `runtime_map` is the name of that file.
pub fn write(
    model: &BakedModel,
    maps: &GlbMaps,
    target: &str,
    runtime_map: Option<&str>,
) -> Result<Glb> {
    let document = &model.scene.document;
    let mut json = document.json.clone();
    let mut binary = Binary::default();
    let mut materials = Materials::new(model, maps);
    let runtime = runtime::Uvs::new(model);
    let mut mesh_copies = meshes::write(model, &runtime, &mut json, &mut materials, &mut binary)?;
    copy_other_accessors(document, &mut json, &mut binary)?;
    let overlay = overlay::additions(model, &mut materials)?;
    let (materials, material_copies, new_textures) = materials.finish();
    let first_added = materials.len();
    json["materials"] = materials.into();
    let added = overlay.iter().chain(&*model.layout.additions);
    additions::write(
        model.scene,
        added,
        &runtime,
        &mut json,
        &mut mesh_copies,
        &mut binary,
    )?;
    if let Some(map) = runtime_map {
        runtime::number_uv_set(&mut json, map)?;
    }
    let video_memory = textures::write(document, &mut json, &new_textures, &mut binary)?;
    let mut pointers = Rewriter {
        model,
        mesh_copies: &mesh_copies,
        material_copies: &material_copies,
        binary: &mut binary,
        notes: BTreeSet::new(),
    };
    pointers.rewrite(&mut json)?;
    let notes = pointers.notes.into_iter().collect();

    json["buffers"] = json!([{"byteLength": binary.bytes.len()}]);
    json["bufferViews"] = binary.views.into();
    json["accessors"] = binary.accessors.into();
    json["asset"]["version"] = "2.0".into();
    json["asset"]["generator"] = "fxbake".into();
    items_mut(&mut json, "materials").for_each(|material| drop(remove(material, GLOSSINESS)));
    declare_extensions(&mut json);
    if model.cell.is_some() && !model.is_mask_only() {
        merge_materials(&mut json, target, first_added);
    }
    if let Some(members) = json.as_object_mut() {
        members.retain(|key, member| key == "extras" || *member != json!([]));
    }
    let glb = gltf::Glb {
        // The writer works out the length itself.
        header: gltf::binary::Header {
            magic: *b"glTF",
            version: 2,
            length: 0,
        },
        json: Cow::Owned(json.to_string().into_bytes()),
        bin: Some(Cow::Owned(binary.bytes)),
    };
    let bytes = glb
        .to_vec()
        .map_err(|error| Diagnostic::new(format!("the .glb cannot be written: {error}")))?;
    Ok(Glb {
        bytes,
        video_memory,
        notes,
    })
}

/// Copies the data of animations, skins and GPU instances.
fn copy_other_accessors(document: &Document, json: &mut Value, binary: &mut Binary) -> Result<()> {
    let mut copies = HashMap::new();
    let mut copy = |reference: Option<&mut Value>, purpose, bounded| -> Result<()> {
        let Some((index, reference)) = reference.and_then(|found| Some((index_of(found)?, found)))
        else {
            return Ok(());
        };
        if let Entry::Vacant(entry) = copies.entry((index, bounded)) {
            let accessor = document.accessor(index)?;
            binary.check_room(accessor.count * accessor.width * 4)?;
            let column = Column {
                width: accessor.width,
                numbers: accessor.all_numbers(),
            };
            entry.insert(binary.floats(&column, purpose, bounded));
        }
        *reference = copies[&(index, bounded)].into();
        Ok(())
    };
    for sampler in items_mut(json, "animations").flat_map(|clip| items_mut(clip, "samplers")) {
        copy(sampler.get_mut("input"), Purpose::Keys, true)?;
        copy(sampler.get_mut("output"), Purpose::Keys, false)?;
    }
    for skin in items_mut(json, "skins") {
        copy(skin.get_mut("inverseBindMatrices"), Purpose::Other, false)?;
    }
    for node in items_mut(json, "nodes") {
        let attributes = node.pointer_mut(&format!("/extensions/{GPU_INSTANCING}/attributes"));
        for (_, attribute) in attributes
            .and_then(Value::as_object_mut)
            .into_iter()
            .flatten()
        {
            copy(Some(attribute), Purpose::Other, false)?;
        }
    }
    Ok(())
}

/// Keeps one of the materials that differ only in name, unless an extension refers to them by their index.
/// Those from `first_added` on keep their names.
fn merge_materials(json: &mut Value, name: &str, first_added: usize) {
    if list(&json["extensionsUsed"])
        .iter()
        .any(|used| used == ANIMATION_POINTER || used == "KHR_materials_variants")
    {
        return;
    }
    let mut distinct: Vec<Value> = Vec::new();
    let places = Vec::from_iter(items_mut(json, "materials").enumerate().map(
        |(index, material)| {
            if index < first_added {
                remove(material, "name");
            }
            distinct
                .iter()
                .position(|known| known == material)
                .unwrap_or_else(|| {
                    distinct.push(material.take());
                    distinct.len() - 1
                })
        },
    ));
    for (index, material) in distinct.iter_mut().enumerate() {
        if material.get("name").is_some() {
            continue;
        }
        material["name"] = if index == 0 {
            name.into()
        } else {
            format!("{name}_{index}").into()
        };
    }
    json["materials"] = distinct.into();
    for primitive in items_mut(json, "meshes").flat_map(|mesh| items_mut(mesh, "primitives")) {
        if let Some(&place) = index_of(&primitive["material"]).and_then(|index| places.get(index)) {
            primitive["material"] = place.into();
        }
    }
}

/// Lists exactly the extensions that are still there.
fn declare_extensions(json: &mut Value) {
    let mut used = BTreeSet::new();
    gather_extensions(json, &mut used);
    let required = remove(json, "extensionsRequired").unwrap_or_default();
    // A picture in such an extension has no plain one to fall back on.
    let required = list(&required)
        .iter()
        .filter_map(Value::as_str)
        .chain(PICTURE_EXTENSIONS);
    let required: BTreeSet<&str> = required.filter(|name| used.contains(*name)).collect();
    json["extensionsRequired"] = required.into_iter().collect();
    json["extensionsUsed"] = used.into_iter().collect();
}

fn gather_extensions(value: &mut Value, used: &mut BTreeSet<String>) {
    if value.get("extensions").is_some() {
        for name in LEFT_BEHIND {
            remove_extension(value, name);
        }
    }
    match value {
        Value::Array(items) => items
            .iter_mut()
            .for_each(|item| gather_extensions(item, used)),
        Value::Object(members) => {
            for (key, member) in members.iter_mut().filter(|(key, _)| *key != "extras") {
                if let Some(extensions) = member.as_object().filter(|_| key == "extensions") {
                    used.extend(extensions.keys().cloned());
                }
                gather_extensions(member, used);
            }
        }
        _ => {}
    }
}
