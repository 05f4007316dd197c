//! Moves generated geometry from world space into a node's local space, and gives it the skin weights and morph targets of
//! the surface under it.

use std::collections::BTreeMap;

use glam::Vec3;

use super::motion::Pose;
use super::pose::{Deformer, Placement, carry_normal, wound};
use crate::scene::{AddedPrimitive, Influence, MorphTarget, Primitive, Scene, Vertex};

/// A point of the model's own surface.
#[derive(Clone, Copy)]
pub struct Anchor {
    pub placement: Placement,
    /// The indices of three vertices in the placement's primitive, each with its barycentric weight.
    pub corners: [(usize, f32); 3],
}

/// A generated vertex, in world space and the rest pose.
#[derive(Clone, Copy)]
pub struct BoundVertex {
    /// The surface point that the vertex moves with.
    pub anchor: Anchor,
    pub position: Vec3,
    pub normal: Vec3,
}

/// Makes a primitive in `node`'s local space from `indices` into `all`. Also returns the index in `all` of each of its
/// vertices. `pose` is the rest pose. Returns `None` if there are no triangles, or if the node's transform has no inverse.
pub fn bind(
    scene: &Scene,
    pose: &Pose,
    node: usize,
    all: &[BoundVertex],
    mut indices: Vec<u32>,
) -> Option<(AddedPrimitive, Vec<u32>)> {
    let mut used = indices.clone();
    used.sort_unstable();
    used.dedup();
    used.first()?;
    for index in &mut indices {
        *index = used.partition_point(|other| other < index) as u32;
    }
    let own = Vec::from_iter(used.iter().map(|&index| all[index as usize]));
    let sources = Vec::from_iter(own.iter().map(|vertex| {
        (
            vertex.anchor.placement.primitive(scene),
            vertex.anchor.corners,
        )
    }));
    let holder = &scene.nodes[node];
    let mut primitive = Primitive::default();
    if holder.skin.is_some()
        && sources
            .iter()
            .any(|(source, _)| !source.influences.is_empty())
    {
        primitive.influences = vec![
            sources
                .iter()
                .map(|&(source, corners)| influence(source, corners))
                .collect(),
        ];
    }
    for target in (0..holder.weights.len()).filter(|_| holder.instances.len() == 1) {
        let offset = |&(source, corners): &(&Primitive, [(usize, f32); 3])| {
            let offsets = source
                .targets
                .get(target)
                .map_or(&[][..], |it| &it.positions);
            corners
                .iter()
                .filter_map(|&(corner, weight)| Some(offsets.get(corner)? * weight))
                .sum::<Vec3>()
        };
        primitive.targets.push(MorphTarget {
            positions: sources.iter().map(offset).collect(),
            normals: Vec::new(),
            tangents: Vec::new(),
        });
    }

    let deformer = Deformer::of_added(scene, pose, node, &primitive);
    let local = |(index, vertex): (usize, &BoundVertex)| {
        let inverse = deformer.matrix(index).inverse();
        let morphs = primitive.targets.iter().zip(&holder.weights);
        let morphed: Vec3 = morphs
            .map(|(target, weight)| target.positions[index] * weight)
            .sum();
        let position = inverse.transform_point3(vertex.position) - morphed;
        position.is_finite().then(|| Vertex {
            position: position.into(),
            normal: carry_normal(&inverse.matrix3, vertex.normal).into(),
            color: [1.0; 4],
            ..Vertex::default()
        })
    };
    let vertices = own.iter().enumerate().map(local).collect::<Option<_>>()?;
    (primitive.indices, primitive.vertices) = (wound(&indices, deformer.mirrors()), vertices);
    Some((AddedPrimitive { node, primitive }, used))
}

/// The four joints that weigh most at a point of a triangle.
fn influence(primitive: &Primitive, corners: [(usize, f32); 3]) -> Influence {
    let mut weights: BTreeMap<u16, f32> = BTreeMap::new();
    for (corner, share) in corners {
        for &(joint, weight) in primitive.influences.iter().flat_map(|set| &set[corner]) {
            *weights.entry(joint).or_default() += share * weight;
        }
    }
    let mut heaviest = Vec::from_iter(weights.into_iter().filter(|&(_, weight)| weight > 0.0));
    heaviest.sort_by(|one, other| other.1.total_cmp(&one.1));
    if heaviest.is_empty() {
        heaviest.push((0, 1.0));
    }
    heaviest.resize(4, (0, 0.0));
    let total: f32 = heaviest.iter().map(|(_, weight)| weight).sum();
    std::array::from_fn(|at| (heaviest[at].0, heaviest[at].1 / total))
}
