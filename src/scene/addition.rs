//! Geometry that a recipe adds to a model.

use serde_json::Value;

use super::{Document, Node, Primitive, Scene};

/// Triangles in one new material.
#[derive(Clone)]
pub struct Addition {
    /// As glTF writes it. It may name the source's textures.
    pub material: Value,
    pub primitives: Vec<AddedPrimitive>,
}

#[derive(Clone)]
pub struct AddedPrimitive {
    /// A node that has a mesh.
    pub node: usize,
    /// In the space of that mesh, with the node's skin and morph targets. It is drawn once, even if the node has GPU
    /// instances. Its `slot`, `material` and `sources` are not used.
    pub primitive: Primitive,
}

impl Scene {
    /// A copy to draw from, with one more node for each added primitive, in their order. It has no clips and no file.
    /// An added primitive takes the first material of the node that it lies on, and so is selected along with that.
    pub fn with_added_nodes(&self, additions: &[Addition]) -> Self {
        let mut scene = Self {
            materials: self.materials.clone(),
            images: self.images.clone(),
            nodes: self.nodes.clone(),
            node_order: self.node_order.clone(),
            meshes: self.meshes.clone(),
            skins: self.skins.clone(),
            clips: Vec::new(),
            document: Document::default(),
        };
        for added in additions.iter().flat_map(|addition| &addition.primitives) {
            let under = &self.nodes[added.node];
            let own = under.mesh.and_then(|mesh| self.meshes[mesh].first());
            scene.node_order.push(scene.nodes.len());
            scene.nodes.push(Node {
                mesh: Some(scene.meshes.len()),
                instances: vec![Default::default()],
                ..under.clone()
            });
            scene.meshes.push(vec![Primitive {
                slot: 0,
                material: own.map_or(0, |own| own.material),
                ..added.primitive.clone()
            }]);
        }
        scene
    }
}
