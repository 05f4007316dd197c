//! Turns Draco-compressed primitives into plain ones.

use std::collections::BTreeMap;

use draco_core::{DecodeLimits, DecoderBuffer, Mesh, MeshDecoder};
use serde::Deserialize;
use serde_json::{Value, json};

use super::budget::Budget;
use crate::diagnostic::{Diagnostic, Result, bail};
use crate::limits;
use crate::scene::document::{
    Bytes, View, append, index_of, list, parse, remove_extension, within,
};
use crate::scene::{Component, Document};

pub const EXTENSION: &str = "KHR_draco_mesh_compression";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Packed {
    buffer_view: usize,
    attributes: BTreeMap<String, u32>,
}

pub fn expand(document: &mut Document, budget: &Budget) -> Result<()> {
    for mesh in 0..list(&document.json["meshes"]).len() {
        for slot in 0..list(&document.json["meshes"][mesh]["primitives"]).len() {
            let mut primitive = document.json["meshes"][mesh]["primitives"][slot].take();
            if let Some(packed) = remove_extension(&mut primitive, EXTENSION) {
                parse(&packed)
                    .and_then(|packed| expand_primitive(document, &mut primitive, &packed, budget))
                    .map_err(within("meshes", mesh))?;
            }
            document.json["meshes"][mesh]["primitives"][slot] = primitive;
        }
    }
    Ok(())
}

fn expand_primitive(
    document: &mut Document,
    primitive: &mut Value,
    packed: &Packed,
    budget: &Budget,
) -> Result<()> {
    let mesh = decode(&document.view(packed.buffer_view)?.bytes)?;
    let count = mesh.num_points();
    for (name, &id) in &packed.attributes {
        let Some(index) = index_of(&primitive["attributes"][name]) else {
            continue;
        };
        let Some(attribute) = mesh.attribute_by_unique_id(id) else {
            bail!("its Draco data has no {name}");
        };
        let declared = document.accessor(index)?;
        budget.spend(count, declared.width)?;
        let mut numbers = attribute.read_f32s(count, declared.width);
        if declared.normalized && attribute.data_type().is_integral() {
            let unit = declared.component.unit();
            numbers.iter_mut().for_each(|number| *number /= unit);
        }
        let shape = document.json["accessors"][index]["type"].clone();
        let bytes = numbers.iter().flat_map(|number| number.to_le_bytes());
        primitive["attributes"][name] = add(document, bytes, Component::F32, shape, count);
    }
    budget.spend(mesh.num_faces(), 3)?;
    let corners = mesh.faces().iter().flatten();
    let bytes = corners.flat_map(|corner| corner.0.to_le_bytes());
    let count = 3 * mesh.num_faces();
    primitive["indices"] = add(document, bytes, Component::U32, "SCALAR".into(), count);
    primitive["mode"] = gltf::json::mesh::TRIANGLES.into();
    Ok(())
}

fn decode(stream: &[u8]) -> Result<Mesh> {
    let limits = DecodeLimits::default()
        .with_max_faces(limits::TRIANGLES as u64)
        .with_max_points(3 * limits::TRIANGLES as u64)
        .with_max_decoded_bytes(4 * limits::MODEL_NUMBERS as u64);
    let mut mesh = Mesh::new();
    MeshDecoder::new()
        .decode(
            &mut DecoderBuffer::new(stream).with_limits(limits),
            &mut mesh,
        )
        .map_err(|error| Diagnostic::new(format!("its Draco data cannot be read: {error}")))?;
    Ok(mesh)
}

/// Adds an accessor with a view of its own, and gives its index.
fn add(
    document: &mut Document,
    bytes: impl Iterator<Item = u8>,
    component: Component,
    shape: Value,
    count: usize,
) -> Value {
    let accessor = json!({
        "bufferView": document.views.len(),
        "componentType": component as u32,
        "type": shape,
        "count": count,
    });
    document.views.push(View {
        bytes: Bytes::new(bytes.collect::<Vec<u8>>()),
        stride: None,
    });
    append(&mut document.json["accessors"], accessor).into()
}
