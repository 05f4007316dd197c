//! The `textures` key. An FBX or OBJ takes its pictures as it is converted, since they stand in for files that it lacks.

use std::collections::{BTreeSet, HashMap};

use serde_json::json;

use super::Reading;
use crate::diagnostic::Result;
use crate::scene::document::{append, index_of, items_mut, list};
use crate::scene::{Document, Scene, material_name};

/// Gives each material the picture that `textures` has for it. A new map lies and is filtered as the old one was.
pub fn paint(document: &mut Document, reading: &Reading) -> Result<()> {
    if reading.picture_for("default").is_some() {
        add_default_material(document);
    }
    let mut images = HashMap::new();
    for index in 0..list(&document.json["materials"]).len() {
        let name = document.json["materials"][index]["name"].as_str();
        let Some(path) = reading.picture_for(&material_name(name.unwrap_or_default(), index))
        else {
            continue;
        };
        if !images.contains_key(path) {
            images.insert(path, reading.picture(path)?.add_to(document)?);
        }
        let json = &mut document.json;
        let mut texture = json!({ "source": images[path] });
        let old = &json["materials"][index]["pbrMetallicRoughness"]["baseColorTexture"];
        let old = index_of(&old["index"]);
        if let Some(sampler) = old.and_then(|old| json["textures"][old].get("sampler")) {
            texture["sampler"] = sampler.clone();
        }
        let texture = append(&mut json["textures"], texture);
        let pbr = &mut json["materials"][index]["pbrMetallicRoughness"];
        if old.is_none() {
            // The colour stood in for a map, and is no tint for one.
            let alpha = pbr["baseColorFactor"][3].as_f64().unwrap_or(1.0);
            pbr["baseColorFactor"] = json!([1, 1, 1, alpha]);
            pbr["baseColorTexture"] = json!({});
        }
        pbr["baseColorTexture"]["index"] = texture.into();
    }
    Ok(())
}

/// Without UVs, all of a surface shows one texel of its picture.
pub fn warn_without_uvs(scene: &Scene, path: &str, reading: &Reading) {
    let unmapped = scene.meshes.iter().flatten().filter(|part| !part.has_uv[0]);
    for index in BTreeSet::from_iter(unmapped.map(|part| part.material)) {
        let name = material_name(&scene.materials[index].name, index);
        if let Some(picture) = reading.picture_for(&name) {
            let what = format!(
                "material `{name}` is on a mesh with no UVs, where {picture} from `textures` cannot lie"
            );
            reading.warn_of(path, what);
        }
    }
}

/// Gives the primitives that have no material one called `default`.
fn add_default_material(document: &mut Document) {
    let (index, mut is_used) = (list(&document.json["materials"]).len(), false);
    let meshes = items_mut(&mut document.json, "meshes");
    for primitive in meshes.flat_map(|mesh| items_mut(mesh, "primitives")) {
        if primitive.get("material").is_none() {
            (primitive["material"], is_used) = (index.into(), true);
        }
    }
    if is_used {
        let material =
            json!({ "name": "default", "pbrMetallicRoughness": { "metallicFactor": 0 } });
        append(&mut document.json["materials"], material);
    }
}
