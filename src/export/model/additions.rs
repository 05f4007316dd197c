//! Adds a recipe's own geometry to the meshes of a written model.

use serde_json::{Value, json};

use super::binary::Binary;
use super::pointers::Copies;
use super::primitive::Geometry;
use super::runtime::Uvs;
use crate::diagnostic::Result;
use crate::scene::document::{GPU_INSTANCING, append, index_of, list};
use crate::scene::{AddedPrimitive, Addition, Scene};

/// Each addition's material goes at the end of `json`'s. A mesh that other nodes use too is copied, and noted in `copies`.
pub fn write<'a>(
    scene: &Scene,
    additions: impl Iterator<Item = &'a Addition>,
    runtime: &Uvs,
    json: &mut Value,
    copies: &mut Copies,
    binary: &mut Binary,
) -> Result<()> {
    let mut users = vec![0; list(&json["meshes"]).len()];
    let nodes = list(&json["nodes"]).iter();
    (nodes.filter_map(|node| index_of(&node["mesh"]))).for_each(|mesh| users[mesh] += 1);
    let mut added_nodes = scene.nodes.len()..;
    for addition in additions {
        let material = append(&mut json["materials"], addition.material.clone());
        for AddedPrimitive { node, primitive } in &addition.primitives {
            let piece = added_nodes
                .next()
                .and_then(|node| runtime.piece(node, 0, 0));
            let own = &json["nodes"][node];
            let Some((mut mesh, source)) = index_of(&own["mesh"]).zip(scene.nodes[*node].mesh)
            else {
                continue;
            };
            if own["extensions"][GPU_INSTANCING].is_object() && primitive.influences.is_empty() {
                let name = &addition.material["name"];
                mesh = append(&mut json["meshes"], json!({"name": name, "primitives": []}));
                let child = append(&mut json["nodes"], json!({"name": name, "mesh": mesh}));
                append(&mut json["nodes"][node]["children"], child.into());
            } else if users.get(mesh).is_some_and(|&users| users > 1) {
                users[mesh] -= 1;
                let copy = json["meshes"][mesh].clone();
                mesh = append(&mut json["meshes"], copy);
                json["nodes"][node]["mesh"] = mesh.into();
                copies.push((source, mesh));
            }
            let primitives = &mut json["meshes"][mesh]["primitives"];
            let targets = list(&primitives[0]["targets"]).len();
            let mut written = json!({"material": material});
            if targets > 0 {
                written["targets"] = vec![Value::Null; targets].into();
            }
            let mut geometry = Geometry::added(primitive, targets, binary)?;
            runtime.add(&mut geometry, piece);
            geometry.write(&mut written, binary);
            append(primitives, written);
        }
    }
    Ok(())
}
