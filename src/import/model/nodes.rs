//! The node hierarchy, GPU instances and skins.

use std::collections::BTreeMap;

use glam::{Affine3A, Mat4, Vec3, Vec4};
use serde::Deserialize;
use serde_json::Value;

use super::budget::Budget;
use crate::diagnostic::{Result, bail};
use crate::scene::document::{GPU_INSTANCING, index_of, item, list, parse, parse_item, within};
use crate::scene::{Document, Joint, Node, Primitive, Transform};

#[derive(Default, Deserialize)]
#[serde(default)]
struct NodeJson {
    name: String,
    children: Vec<usize>,
    matrix: Option<[f32; 16]>,
    translation: [f32; 3],
    rotation: [f32; 4],
    scale: Option<[f32; 3]>,
    mesh: Option<usize>,
    skin: Option<usize>,
    weights: Option<Vec<f32>>,
}

/// The nodes, and an order of them with parents first.
pub fn read(document: &Document, budget: &Budget) -> Result<(Vec<Node>, Vec<usize>)> {
    let (mut nodes, mut children) = (Vec::new(), Vec::new());
    for (index, json) in list(&document.json["nodes"]).iter().enumerate() {
        let (node, own) = node(document, json, budget).map_err(within("nodes", index))?;
        nodes.push(node);
        children.push(own);
    }
    let order = link(&mut nodes, &children)?;
    show_default_scene(&document.json, &mut nodes, &order)?;
    Ok((nodes, order))
}

fn node(document: &Document, json: &Value, budget: &Budget) -> Result<(Node, Vec<usize>)> {
    if !json.is_object() {
        bail!("it must be an object");
    }
    let read: NodeJson = parse(json)?;
    let matrix = read.matrix.as_ref().map(Mat4::from_cols_array);
    let matrix = matrix.filter(|matrix| *matrix != Mat4::IDENTITY);
    let transform = match matrix {
        Some(matrix) => {
            let (scale, rotation, translation) = matrix.to_scale_rotation_translation();
            Transform::new(translation, rotation.into(), scale)
        }
        None => Transform::new(
            read.translation.into(),
            read.rotation.into(),
            read.scale.map_or(Vec3::ONE, Vec3::from),
        ),
    };
    let matrix = matrix.map(Affine3A::from_mat4);
    if !matrix.unwrap_or(transform.matrix()).is_finite() {
        bail!("its transform is not finite");
    }
    let node = Node {
        name: read.name,
        parent: None,
        shown: false,
        visible: json["extensions"]["KHR_node_visibility"]["visible"] != false,
        is_toggled: false,
        is_attached: false,
        transform,
        matrix,
        mesh: read.mesh,
        skin: read.skin,
        weights: match read.mesh {
            Some(mesh) => weights(item(&document.json, "meshes", mesh)?, read.weights, budget)?,
            None => Vec::new(),
        },
        instances: instances(document, &json["extensions"][GPU_INSTANCING], budget)?,
    };
    Ok((node, read.children))
}

fn weights(mesh: &Value, own: Option<Vec<f32>>, budget: &Budget) -> Result<Vec<f32>> {
    let primitives = list(&mesh["primitives"]).iter();
    let targets = primitives.map(|primitive| list(&primitive["targets"]).len());
    let targets = targets.max().unwrap_or(0);
    budget.spend(targets, 1)?;
    let mut weights = match (own, mesh.get("weights")) {
        (Some(own), _) => own,
        (None, Some(shared)) => parse(shared)?,
        (None, None) => Vec::new(),
    };
    weights.resize(targets, 0.0);
    Ok(weights)
}

fn instances(document: &Document, json: &Value, budget: &Budget) -> Result<Vec<Affine3A>> {
    let Some(attributes) = json.get("attributes") else {
        return Ok(vec![Affine3A::IDENTITY]);
    };
    let mut accessors = BTreeMap::new();
    for (name, index) in parse::<BTreeMap<String, usize>>(attributes)? {
        accessors.insert(name, document.accessor(index)?);
    }
    let count = accessors.values().map(|accessor| accessor.count).min();
    let count = count.unwrap_or(1);
    budget.spend(count, 16)?;
    let read = |name, index, fill: Vec4| {
        let accessor = accessors.get(name);
        accessor.map_or(fill, |accessor| accessor.read(index, fill.into()).into())
    };
    let instance = |index| {
        Transform::new(
            read("TRANSLATION", index, Vec4::ZERO).truncate(),
            read("ROTATION", index, Vec4::W),
            read("SCALE", index, Vec4::ONE).truncate(),
        )
    };
    Ok((0..count).map(|index| instance(index).matrix()).collect())
}

fn link(nodes: &mut [Node], children: &[Vec<usize>]) -> Result<Vec<usize>> {
    for (parent, own) in children.iter().enumerate() {
        for &child in own {
            let Some(node) = nodes.get_mut(child) else {
                bail!("nodes[{parent}] has nodes[{child}] as a child, which does not exist");
            };
            if node.parent.replace(parent).is_some() {
                bail!(
                    "nodes[{child}] is a child twice over, so the nodes form a cycle or are not a tree"
                );
            }
        }
    }
    let roots = (0..nodes.len()).filter(|&node| nodes[node].parent.is_none());
    let mut order: Vec<usize> = roots.collect();
    let mut next = 0;
    while let Some(&node) = order.get(next) {
        order.extend(&children[node]);
        next += 1;
    }
    if order.len() < nodes.len() {
        bail!("the nodes form a cycle: a node is its own ancestor");
    }
    Ok(order)
}

/// A file with no scene shows all of its nodes.
fn show_default_scene(json: &Value, nodes: &mut [Node], order: &[usize]) -> Result<()> {
    let mut listed = vec![json["scenes"].is_null(); nodes.len()];
    if !json["scenes"].is_null() {
        let index = index_of(&json["scene"]).unwrap_or(0);
        for root in list(&item(json, "scenes", index)?["nodes"]) {
            match index_of(root).and_then(|root| listed.get_mut(root)) {
                Some(listed) => *listed = true,
                None => bail!("scenes[{index}] has nodes[{root}], which does not exist"),
            }
        }
    }

    for &index in order {
        let parent = nodes[index].parent;
        listed[index] |= parent.is_some_and(|parent| listed[parent]);
        nodes[index].shown = listed[index];
    }
    Ok(())
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct SkinJson {
    joints: Vec<usize>,
    inverse_bind_matrices: Option<usize>,
}

pub fn skins(
    document: &Document,
    nodes: &[Node],
    meshes: &[Vec<Primitive>],
    budget: &Budget,
) -> Result<Vec<Vec<Joint>>> {
    let mut skins = Vec::new();
    for index in 0..list(&document.json["skins"]).len() {
        let json: SkinJson = parse_item(&document.json, "skins", index)?;
        budget.spend(json.joints.len(), 16)?;
        skins.push(joints(document, &json).map_err(within("skins", index))?);
    }
    for (index, node) in nodes.iter().enumerate() {
        let (Some(mesh), Some(skin)) = (node.mesh, node.skin) else {
            continue;
        };
        item(&document.json, "skins", skin).map_err(within("nodes", index))?;
        let sets = meshes[mesh].iter().flat_map(|part| &part.influences);
        let highest = sets.flatten().flatten().map(|&(joint, _)| joint).max();
        let count = skins[skin].len();
        if let Some(joint) = highest.filter(|&joint| node.shown && usize::from(joint) >= count) {
            bail!("meshes[{mesh}] uses joint {joint}, but skins[{skin}] has only {count}");
        }
    }
    Ok(skins)
}

fn joints(document: &Document, skin: &SkinJson) -> Result<Vec<Joint>> {
    let matrices = skin.inverse_bind_matrices;
    let matrices = matrices.map(|index| document.accessor(index)).transpose()?;
    if (matrices.as_ref()).is_some_and(|all| all.count < skin.joints.len() || all.width != 16) {
        bail!("it does not have an inverse bind matrix for each joint");
    }
    let identity = Mat4::IDENTITY.to_cols_array();
    let joints = skin.joints.iter().enumerate().map(|(index, &node)| {
        item(&document.json, "nodes", node)?;
        let columns = (matrices.as_ref()).map_or(identity, |all| all.read(index, identity));
        Ok(Joint {
            node,
            inverse_bind: Affine3A::from_mat4(Mat4::from_cols_array(&columns)),
        })
    });
    joints.collect()
}
