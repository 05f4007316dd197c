//! Attaches other models: rigid gear to one node, and skinned gear to the bones of the same names.

use std::collections::BTreeSet;

use glam::{Affine3A, DAffine3};

use super::Scene;
use super::alignment::Alignment;
use super::rig::{Node, Transform};
use super::skeleton::{Pair, Skeleton, rotation_of};
use crate::diagnostic::{Diagnostic, Result};

/// A rig of the gear's own, such as a bow's, may by chance share fewer names than this with the model's.
const SHARED_BONES: usize = 3;

impl Scene {
    /// Puts all that `gear` shows under a new node called `name`, a child of the node `to`.
    /// `transform` is along that node's axes, in the world's units.
    pub fn attach(
        &mut self,
        mut gear: Self,
        name: &str,
        to: &str,
        transform: Transform,
    ) -> Result<()> {
        let body = Skeleton::of(self);
        let parent = body.find(to).ok_or_else(|| self.no_node(to, name))?;
        let matrix = unscaled(&body, parent) * transform.matrix();
        let worn = worn_bones(&body, &Skeleton::of(&gear), parent, transform);
        let (holder, first) = (self.nodes.len(), self.nodes.len() + 1);
        self.nodes.push(Node {
            name: name.into(),
            parent: Some(parent),
            shown: true,
            visible: true,
            is_attached: true,
            transform,
            matrix: Some(matrix),
            ..Node::default()
        });
        for node in &mut gear.nodes {
            node.parent = Some(node.parent.map_or(holder, |parent| first + parent));
            node.mesh = node.mesh.map(|mesh| self.meshes.len() + mesh);
            node.skin = node.skin.map(|skin| self.skins.len() + skin);
            (node.is_attached, node.is_toggled) = (true, false);
        }
        for &(pair, matrix) in &worn {
            // What hangs from the gear's bone moves with the model's, and `hide` still knows it by the gear's name.
            let node = &mut gear.nodes[pair.target];
            (node.name, node.parent, node.matrix) = (name.into(), Some(pair.source), Some(matrix));
        }
        for joint in gear.skins.iter_mut().flatten() {
            (joint.node, joint.inverse_bind) =
                match worn.iter().find(|(pair, _)| pair.target == joint.node) {
                    Some((pair, matrix)) => (pair.source, *matrix * joint.inverse_bind),
                    None => (first + joint.node, joint.inverse_bind),
                };
        }
        for primitive in gear.meshes.iter_mut().flatten() {
            primitive.material += self.materials.len();
        }
        for material in &mut gear.materials {
            (material.each_map_mut()).for_each(|map| map.image += self.images.len());
        }
        self.node_order.push(holder);
        (self.node_order).extend(gear.node_order.iter().map(|node| first + node));
        self.nodes.extend(gear.nodes);
        self.skins.extend(gear.skins);
        self.meshes.extend(gear.meshes);
        self.materials.extend(gear.materials);
        self.images.extend(gear.images);
        Ok(())
    }

    fn no_node(&self, wanted: &str, gear: &str) -> Diagnostic {
        let mut names = BTreeSet::from_iter(self.nodes.iter().map(|node| &*node.name));
        names.remove("");
        Diagnostic::new(format!(
            "there is no node `{wanted}` to attach `{gear}` to; the nodes are {}",
            Vec::from_iter(names).join(", ")
        ))
        .about("attach")
    }
}

/// The local matrix that takes a node's scale away from its child.
fn unscaled(body: &Skeleton, node: usize) -> Affine3A {
    let linear = body.rest[node].matrix3;
    let undone = DAffine3::from_mat3(linear.inverse()) * DAffine3::from_quat(rotation_of(linear));
    let is_hidden = |node: usize| body.scene.nodes[node].transform.scale.abs().min_element() == 0.0;
    // A node of no size at rest is one that a clip shows, at a scale that only the clip knows.
    match body.ancestors(node).chain([node]).find(|&it| is_hidden(it)) {
        Some(hidden) if !body.is_bound[node] => {
            let above = body.scene.nodes[hidden].parent;
            above.map_or(Affine3A::IDENTITY, |above| unscaled(body, above))
        }
        _ => undone.as_affine3a(),
    }
}

/// For gear that is skinned to the model's rig: its joints, each with its matrix under the model's bone.
fn worn_bones(
    body: &Skeleton,
    gear: &Skeleton,
    to: usize,
    transform: Transform,
) -> Vec<(Pair, Affine3A)> {
    let mut pairs = gear.pair_with(body);
    pairs.retain(|pair| gear.is_joint[pair.target] && !body.scene.nodes[pair.source].is_attached);
    let joints = gear.is_joint.iter().filter(|&&is_joint| is_joint).count();
    let is_held = body.is_joint[to] && pairs.iter().all(|pair| pair.source != to);
    if pairs.is_empty() || (pairs.len() < SHARED_BONES && (is_held || pairs.len() < joints)) {
        return Vec::new();
    }
    let alignment = Alignment::new(body, gear, &pairs, &vec![false; body.rest.len()]);
    let to_body_units = alignment.same_build.unwrap_or(1.0).recip();
    let placed = alignment.bones.iter().map(|bone| {
        let rest = body.rest[bone.pair.source];
        let nudge = rest.inverse() * transform.matrix().as_daffine3() * rest;
        let matrix = nudge * DAffine3::from_mat3(bone.axes * to_body_units);
        (bone.pair, matrix.as_affine3a())
    });
    placed.collect()
}
