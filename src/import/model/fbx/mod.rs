//! FBX and OBJ files, read by ufbx, into a glTF document.

mod builder;
mod clips;
mod geometry;
mod links;
mod maps;
mod materials;
mod morphs;
mod slots;

use std::collections::hash_map::{Entry, HashMap};

use serde_json::{Value, json};
use ufbx::{ErrorType, FileFormat, WarningType};

use super::budget::Budget;
use super::{Purpose, Reading};
use crate::diagnostic::{Diagnostic, Result, bail};
use crate::limits;
use crate::manifest::paths::has_extension;
use crate::scene::Document;
use builder::Builder;
pub use links::{Link, Role, links};
use materials::Materials;

const VISIBILITY: &str = "KHR_node_visibility";

/// Nodes keep the indices that ufbx gives them, so the first is the file's root.
pub fn convert(
    path: &str,
    bytes: &[u8],
    reading: &Reading,
    purpose: Purpose,
    budget: &Budget,
) -> Result<Document> {
    let library = links::Library::of(path, bytes, reading, purpose)?;
    let mut options = options(path, bytes);
    options.obj_mtl_data = library.text.as_slice().into();
    options.ignore_embedded = purpose != Purpose::Drawing;
    let scene = load(bytes, options)?;
    let meshes = scene.nodes.iter().filter_map(|node| node.mesh.as_ref());
    limits::check_triangles(meshes.map(|mesh| mesh.num_triangles).sum())?;
    if purpose == Purpose::Drawing {
        name_losses(&scene, &|loss| reading.warn_of(path, loss));
    }

    let mut builder = Builder::new(budget);
    let mut materials = Materials::new(path, reading, purpose, library.missing);
    let mut converted = HashMap::new();
    for node in &scene.nodes {
        let mut json = bare_node(node, &mut builder);
        if let Some(mesh) = node.mesh.as_deref().filter(|mesh| mesh.num_triangles > 0) {
            let parts = materials.of_parts(node, mesh, &mut builder)?;
            if purpose != Purpose::Names {
                json["mesh"] = json!(match converted.entry((mesh.element.typed_id, parts)) {
                    Entry::Occupied(known) => *known.get(),
                    Entry::Vacant(new) => {
                        let index = geometry::add_mesh(mesh, &new.key().1, &mut builder)?;
                        *new.insert(index)
                    }
                });
                if let Some(skin) = geometry::add_skin(node, mesh, &mut builder)? {
                    json["skin"] = skin.into();
                }
            }
        }
        builder.push("nodes", json);
    }
    let root = scene.root_node.element.typed_id;
    builder.push("scenes", json!({ "nodes": [root] }));
    clips::add_all(path, bytes, &scene, reading.keeps_poses, &mut builder)?;
    Ok(builder.finish())
}

fn allocator(bytes: &[u8]) -> ufbx::AllocatorOpts {
    ufbx::AllocatorOpts {
        memory_limit: limits::parser_bytes(bytes.len()),
        ..Default::default()
    }
}

/// Right-handed, Y up and in metres, with only such transforms as glTF has. ufbx itself opens no file.
fn options<'a>(path: &str, bytes: &[u8]) -> ufbx::LoadOpts<'a> {
    let is_fbx = has_extension(path, &["fbx"]);
    // Blender writes metres, and scales each object by 100. Other tools write centimetres.
    let header = &bytes[..bytes.len().min(1024)];
    let is_from_blender = header.windows(7).any(|word| word == b"Blender");
    ufbx::LoadOpts {
        temp_allocator: allocator(bytes),
        result_allocator: allocator(bytes),
        file_format: match is_fbx {
            true => FileFormat::Fbx,
            false if has_extension(path, &["obj"]) => FileFormat::Obj,
            false => FileFormat::Mtl,
        },
        target_axes: ufbx::CoordinateAxes::right_handed_y_up(),
        target_unit_meters: 1.0,
        obj_axes: ufbx::CoordinateAxes::right_handed_y_up(),
        obj_unit_meters: 1.0,
        space_conversion: match is_from_blender {
            true => ufbx::SpaceConversion::AdjustTransforms,
            false => ufbx::SpaceConversion::ModifyGeometry,
        },
        geometry_transform_handling: ufbx::GeometryTransformHandling::ModifyGeometry,
        inherit_mode_handling: ufbx::InheritModeHandling::Compensate,
        pivot_handling: ufbx::PivotHandling::AdjustToPivot,
        use_blender_pbr_material: true,
        generate_missing_normals: true,
        clean_skin_weights: true,
        // FBX exporters leave stray indices in data that nothing reads. In an OBJ, only some corners may have UVs or normals.
        index_error_handling: match is_fbx {
            true => ufbx::IndexErrorHandling::Clamp,
            false => ufbx::IndexErrorHandling::NoIndex,
        },
        ..Default::default()
    }
}

fn load(bytes: &[u8], options: ufbx::LoadOpts) -> Result<ufbx::SceneRoot> {
    let format = options.file_format;
    let is_binary = bytes.starts_with(b"Kaydara FBX Binary");
    // ufbx takes any other text for an empty FBX.
    if format == FileFormat::Fbx && !is_binary && !bytes.windows(3).any(|word| word == b"FBX") {
        bail!("this is not an FBX model");
    }
    ufbx::load_memory(bytes, options).map_err(|error| failure(&error, bytes))
}

fn failure(error: &ufbx::Error, bytes: &[u8]) -> Diagnostic {
    Diagnostic::new(match error.type_ {
        ErrorType::MemoryLimit => format!(
            "the model unpacks to more than the limit of {} bytes for a file of its size",
            limits::parser_bytes(bytes.len())
        ),
        ErrorType::TruncatedFile => "the file is truncated".into(),
        _ => {
            let cause = error.description.to_lowercase();
            format!("the file is damaged or truncated: {cause}")
        }
    })
}

/// Names what the file holds that no picture of it will show.
fn name_losses(scene: &ufbx::Scene, warn: &dyn Fn(String)) {
    let surfaces = scene.nurbs_surfaces.len() + scene.nurbs_trim_surfaces.len();
    if surfaces > 0 {
        warn("its NURBS surfaces are left out; convert them to polygons".into());
    }
    if !scene.cache_deformers.is_empty() {
        warn("its geometry caches do not play".into());
    }
    for warning in &scene.metadata.warnings {
        let cause = warning.description.to_lowercase();
        let is_damage = matches!(
            warning.type_,
            WarningType::IndexClamped
                | WarningType::TruncatedArray
                | WarningType::MissingGeometryData
        );
        let is_unread = ["smoothing", "crease"]
            .iter()
            .any(|data| cause.contains(data));
        if is_damage && !is_unread {
            warn(format!("a mesh is damaged, and may look wrong: {cause}"));
        }
    }
}

fn bare_node(node: &ufbx::Node, builder: &mut Builder) -> Value {
    let mut json = named(&node.element, json!({}));
    let ufbx::Transform {
        translation,
        rotation,
        scale,
    } = node.local_transform;
    json["translation"] = json!(builder::vector(translation));
    json["rotation"] = json!(builder::quaternion(rotation));
    json["scale"] = json!(builder::vector(scale));
    if !node.children.is_empty() {
        let children = node.children.iter().map(|child| child.element.typed_id);
        json["children"] = children.collect();
    }
    if (!node.visible && may_hide(node)) || is_lower_detail(node) {
        json["extensions"][VISIBILITY] = json!({ "visible": false });
        builder.uses(VISIBILITY);
    }
    json
}

/// Animators hide bones to get them out of the way, and not to hide what they carry. Before version 6, ufbx takes every node as hidden.
fn may_hide(node: &ufbx::Node) -> bool {
    node.bone.is_none() && node.element.scene.metadata.version >= 6000
}

/// Whether it is any level of an LOD group but the first.
fn is_lower_detail(node: &ufbx::Node) -> bool {
    node.parent.as_deref().is_some_and(|parent| {
        parent.attrib_type == ufbx::ElementType::LodGroup
            && parent.children[0].element.typed_id != node.element.typed_id
    })
}

fn named(element: &ufbx::Element, mut json: Value) -> Value {
    if !element.name.is_empty() {
        json["name"] = json!(*element.name);
    }
    json
}
