//! Morphs, skins and places primitives in the world.

use std::cell::LazyCell;

use glam::{Affine3A, Mat3A, Vec3, Vec3A, Vec4};

use super::motion::Pose;
use crate::diagnostic::{Result, bail};
use crate::scene::{
    AddedPrimitive, MorphTarget, Part, Primitive, Scene, Vertex, area_normal, direction, tangents,
    triangles,
};

/// Past this, products of coordinates no longer fit a float.
const FARTHEST: f32 = 1e12;

/// Identifies one drawn copy of a primitive: its node, and which of that node's GPU instances.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Placement {
    pub node: usize,
    pub instance: usize,
    pub mesh: usize,
    /// An index into the mesh's [`Primitive`]s.
    pub primitive: usize,
}

impl Placement {
    /// Every placement in the default scene that may be seen. `hides` is given a node's name, and returns `Some(true)` to
    /// leave the node out, `Some(false)` to keep it, or `None` to follow its parent and the file.
    pub fn all(scene: &Scene, hides: impl Fn(&str) -> Option<bool>) -> Vec<Self> {
        let mut left_out = vec![false; scene.nodes.len()];
        for &index in &scene.node_order {
            let node = &scene.nodes[index];
            let by_default = !(node.visible || node.is_toggled)
                || node.parent.is_some_and(|above| {
                    left_out[above] && scene.nodes[above].is_attached == node.is_attached
                });
            left_out[index] = hides(&node.name).unwrap_or(by_default);
        }
        let mut placements = Vec::new();
        for (index, node) in scene.nodes.iter().enumerate() {
            let Some(mesh) = node.mesh.filter(|_| node.shown && !left_out[index]) else {
                continue;
            };
            for primitive in 0..scene.meshes[mesh].len() {
                placements.extend((0..node.instances.len()).map(|instance| Self {
                    node: index,
                    instance,
                    mesh,
                    primitive,
                }));
            }
        }
        placements
    }

    pub fn primitive(self, scene: &Scene) -> &Primitive {
        &scene.meshes[self.mesh][self.primitive]
    }
}

/// Transforms one primitive's vertices to world space, with morphs and skinning.
pub struct Deformer<'a> {
    primitive: &'a Primitive,
    /// The targets that have any weight.
    morphs: Vec<(&'a MorphTarget, f32)>,
    /// Empty when the primitive is rigid.
    joints: Vec<Affine3A>,
    rigid: Affine3A,
}

impl<'a> Deformer<'a> {
    pub fn new(scene: &'a Scene, pose: &Pose, placement: Placement) -> Self {
        let mut deformer = Self::of_added(scene, pose, placement.node, placement.primitive(scene));
        deformer.rigid *= scene.nodes[placement.node].instances[placement.instance];
        deformer
    }

    /// A deformer for a primitive that is added to a node. It ignores the node's GPU instances.
    pub fn of_added(scene: &Scene, pose: &Pose, node: usize, primitive: &'a Primitive) -> Self {
        let weights = pose.weights[node].iter().copied();
        let morphs = primitive.targets.iter().zip(weights);
        let skin = scene.nodes[node]
            .skin
            .filter(|_| !primitive.influences.is_empty());
        let joints = skin.into_iter().flat_map(|skin| &scene.skins[skin]);
        Self {
            primitive,
            morphs: morphs.filter(|&(_, weight)| weight != 0.0).collect(),
            joints: joints
                .map(|joint| pose.world[joint.node] * joint.inverse_bind)
                .collect(),
            rigid: pose.world[node],
        }
    }

    pub fn matrix(&self, vertex: usize) -> Affine3A {
        if self.joints.is_empty() {
            return self.rigid;
        }
        let mut blend = Affine3A::ZERO;
        for set in &self.primitive.influences {
            for &(joint, weight) in set[vertex].iter().filter(|(_, weight)| *weight != 0.0) {
                let joint = &self.joints[usize::from(joint)];
                blend.matrix3 += joint.matrix3 * weight;
                blend.translation += joint.translation * weight;
            }
        }
        blend
    }

    /// Whether it turns the primitive inside out, so that its triangles must be wound the other way.
    pub fn mirrors(&self) -> bool {
        handedness(&self.matrix(0).matrix3) < 0.0
    }

    fn morphed(&self, vertex: usize, base: Vec3, offsets: fn(&MorphTarget) -> &[Vec3]) -> Vec3 {
        self.morphs.iter().fold(base, |sum, &(target, weight)| {
            sum + offsets(target)
                .get(vertex)
                .map_or(Vec3::ZERO, |offset| offset * weight)
        })
    }

    fn position(&self, vertex: usize, matrix: &Affine3A) -> Vec3 {
        let base = self.primitive.vertices[vertex].position.into();
        matrix.transform_point3(self.morphed(vertex, base, |target| &target.positions))
    }

    pub fn positions(&self) -> impl Iterator<Item = Vec3> {
        (0..self.primitive.vertices.len()).map(|vertex| self.position(vertex, &self.matrix(vertex)))
    }

    fn vertex(&self, index: usize) -> Vertex {
        let (source, matrix) = (&self.primitive.vertices[index], self.matrix(index));
        let position = self.position(index, &matrix).into();
        let normal = self.morphed(index, source.normal.into(), |target| &target.normals);
        let normal = carry_normal(&matrix.matrix3, normal);
        let tangent = Vec4::from(source.tangent);
        let along = self.morphed(index, tangent.truncate(), |target| &target.tangents);
        Vertex {
            position,
            rest: position,
            normal: normal.into(),
            tangent: carry_tangent(&matrix.matrix3, along.extend(tangent.w), normal),
            ..*source
        }
    }

    /// The primitive's vertices in the world, each with its own position as `rest`.
    pub fn vertices(&self) -> Vec<Vertex> {
        let count = self.primitive.vertices.len();
        let mut vertices: Vec<Vertex> = (0..count).map(|index| self.vertex(index)).collect();
        if self.primitive.flat && !(self.morphs.is_empty() && self.joints.is_empty()) {
            let side = if self.mirrors() { -1.0 } else { 1.0 };
            for corners in triangles(&self.primitive.indices) {
                let face = area_normal(corners.map(|corner| vertices[corner].position.into()));
                let normal = direction(face * side);
                for corner in corners {
                    let vertex = &mut vertices[corner];
                    vertex.normal = normal.into();
                    vertex.tangent = tangents::upright(vertex.tangent, normal);
                }
            }
        }
        vertices
    }

    /// The primitive as a node draws it, given its positions at rest and whether it is mirrored there.
    pub fn part(&self, pose: &Pose, node: usize, (rest, mirrored): &(Vec<Vec3>, bool)) -> Part {
        let mut vertices = self.vertices();
        for (vertex, rest) in vertices.iter_mut().zip(rest) {
            vertex.rest = rest.to_array();
        }
        Part {
            material: self.primitive.material,
            node,
            vertices,
            scale: self.matrix(0).matrix3.determinant().abs().cbrt(),
            indices: if pose.hidden[node] {
                Vec::new()
            } else {
                wound(&self.primitive.indices, *mirrored)
            },
        }
    }
}

/// Added primitives in a pose.
pub fn added_parts(scene: &Scene, pose: &Pose, added: &[AddedPrimitive]) -> Vec<Part> {
    let part = |AddedPrimitive { node, primitive }: &AddedPrimitive, at_rest: &Pose| {
        let rest = Deformer::of_added(scene, at_rest, *node, primitive);
        let rest = (rest.positions().collect(), rest.mirrors());
        Deformer::of_added(scene, pose, *node, primitive).part(pose, *node, &rest)
    };
    let at_rest = LazyCell::new(|| Pose::rest(scene));
    added.iter().map(|added| part(added, &at_rest)).collect()
}

/// -1 for a matrix that mirrors, otherwise 1.
pub fn handedness(matrix: &Mat3A) -> f32 {
    if matrix.determinant() < 0.0 {
        -1.0
    } else {
        1.0
    }
}

/// Transforms a normal. Uses the cofactor matrix in place of the inverse transpose, which a singular matrix does not have.
pub fn carry_normal(matrix: &Mat3A, normal: Vec3) -> Vec3 {
    let (x, y, z) = (matrix.x_axis, matrix.y_axis, matrix.z_axis);
    let cofactors = Mat3A::from_cols(y.cross(z), z.cross(x), x.cross(y));
    direction((cofactors * Vec3A::from(normal) * handedness(matrix)).into())
}

/// Transforms a tangent, and makes it perpendicular to `normal`, which must already be transformed.
pub fn carry_tangent(matrix: &Mat3A, tangent: Vec4, normal: Vec3) -> [f32; 4] {
    let along = direction(*matrix * tangent.truncate());
    tangents::upright(along.extend(tangent.w * handedness(matrix)).into(), normal)
}

/// `indices`, with each triangle's winding reversed if `mirrored`.
pub fn wound(indices: &[u32], mirrored: bool) -> Vec<u32> {
    let mut indices = indices.to_vec();
    if mirrored {
        indices
            .chunks_exact_mut(3)
            .for_each(|corners| corners.swap(1, 2));
    }
    indices
}

pub fn check_reach(points: impl IntoIterator<Item = Vec3>) -> Result<()> {
    let near = |point: Vec3| point.abs().cmplt(Vec3::splat(FARTHEST)).all();
    if !points.into_iter().all(near) {
        bail!("a vertex lies past the limit of {FARTHEST:e} units from the origin");
    }
    Ok(())
}

/// The parts of a model that a camera sees.
pub struct VisibleParts {
    placements: Vec<Placement>,
    /// Each placement's positions at rest, and whether it is mirrored there.
    rest: Vec<(Vec<Vec3>, bool)>,
}

impl VisibleParts {
    pub fn new(scene: &Scene, hides: impl Fn(&str) -> Option<bool>) -> Result<Self> {
        let placements = Placement::all(scene, hides);
        if placements.is_empty() {
            bail!("`hide`, or the file itself, leaves nothing of the model to draw");
        }
        let pose = Pose::rest(scene);
        let rest = placements.iter().map(|&placement| {
            let deformer = Deformer::new(scene, &pose, placement);
            (deformer.positions().collect(), deformer.mirrors())
        });
        let rest: Vec<(Vec<Vec3>, bool)> = rest.collect();
        check_reach(rest.iter().flat_map(|(points, _)| points).copied())?;
        Ok(Self { placements, rest })
    }

    /// The position of every vertex, always in the same order.
    pub fn points(&self, scene: &Scene, pose: &Pose) -> Vec<Vec3> {
        let mut points = Vec::with_capacity(self.rest.iter().map(|(rest, _)| rest.len()).sum());
        for &placement in &self.placements {
            points.extend(Deformer::new(scene, pose, placement).positions());
        }
        points
    }

    /// The model's own height at rest, without its attachments.
    pub fn height(&self, scene: &Scene) -> f32 {
        let own = self
            .placements
            .iter()
            .zip(&self.rest)
            .filter(|(placement, _)| !scene.nodes[placement.node].is_attached);
        Bounds::of(own.flat_map(|(_, (points, _))| points).copied())
            .size()
            .y
    }

    /// The box around the model's own skinned meshes at rest, if it has any.
    pub fn figure(&self, scene: &Scene) -> Option<Bounds> {
        let skinned = self
            .placements
            .iter()
            .zip(&self.rest)
            .filter(|(placement, _)| {
                let node = &scene.nodes[placement.node];
                node.skin.is_some() && !node.is_attached
            });
        let bounds = skinned.map(|(_, (points, _))| Bounds::of(points.iter().copied()));
        bounds.reduce(Bounds::join)
    }

    /// For each node, the bounding box of the vertices on which it has the largest skin weight, or of its rigid mesh.
    pub fn bounds_by_node(&self, scene: &Scene, pose: &Pose) -> Vec<Bounds> {
        let mut bounds = vec![Bounds::EMPTY; scene.nodes.len()];
        for &placement in &self.placements {
            let joints = scene.nodes[placement.node]
                .skin
                .zip(placement.primitive(scene).influences.first());
            for (vertex, point) in Deformer::new(scene, pose, placement)
                .positions()
                .enumerate()
            {
                let heaviest = joints.and_then(|(skin, influences)| {
                    let (joint, _) = influences[vertex]
                        .iter()
                        .max_by(|one, other| one.1.total_cmp(&other.1))?;
                    Some(scene.skins[skin][usize::from(*joint)].node)
                });
                let node = heaviest.unwrap_or(placement.node);
                bounds[node] = bounds[node].join(Bounds::of([point]));
            }
        }
        bounds
    }

    /// For each node, whether its descendants move all of the geometry and it moves none directly, as with a rig's root bone.
    pub fn carriers(&self, scene: &Scene) -> Vec<bool> {
        let mut holds = vec![false; scene.nodes.len()];
        for placement in &self.placements {
            let influences = &placement.primitive(scene).influences;
            match scene.nodes[placement.node]
                .skin
                .filter(|_| !influences.is_empty())
            {
                None => holds[placement.node] = true,
                Some(skin) => {
                    for &(joint, weight) in influences.iter().flatten().flatten() {
                        holds[scene.skins[skin][usize::from(joint)].node] |= weight > 0.0;
                    }
                }
            }
        }
        let mut below = vec![0; holds.len()];
        for &node in scene.node_order.iter().rev() {
            if let Some(parent) = scene.nodes[node].parent {
                below[parent] += below[node] + usize::from(holds[node]);
            }
        }
        let all = holds.iter().filter(|&&holds| holds).count();
        below.into_iter().map(|count| count == all).collect()
    }

    pub fn parts(&self, scene: &Scene, pose: &Pose) -> Vec<Part> {
        let parts = self.placements.iter().zip(&self.rest);
        let parts = parts.map(|(&placement, rest)| {
            Deformer::new(scene, pose, placement).part(pose, placement.node, rest)
        });
        parts.collect()
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Bounds {
    pub low: Vec3,
    pub high: Vec3,
}

impl Bounds {
    pub const EMPTY: Self = Self {
        low: Vec3::INFINITY,
        high: Vec3::NEG_INFINITY,
    };

    pub fn of(points: impl IntoIterator<Item = Vec3>) -> Self {
        let around = |point| Self {
            low: point,
            high: point,
        };
        points.into_iter().map(around).fold(Self::EMPTY, Self::join)
    }

    pub fn join(self, other: Self) -> Self {
        Self {
            low: self.low.min(other.low),
            high: self.high.max(other.high),
        }
    }

    pub fn centre(self) -> Vec3 {
        (self.low + self.high) / 2.0
    }

    pub fn size(self) -> Vec3 {
        self.high - self.low
    }
}
