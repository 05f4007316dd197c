//! Geometry that a recipe adds to a model.

use serde_json::Value;

use super::Primitive;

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
