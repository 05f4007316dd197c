//! Polygons into indexed triangles, and skins.

use std::collections::HashMap;

use glam::Mat4;
use serde_json::{Value, json};

use super::builder::{Builder, vector};
use super::materials::PartMaterial;
use super::{morphs, named};
use crate::diagnostic::{Result, bail};
use crate::pixels::srgb_to_linear;
use crate::scene::direction;

pub const MOST_UV_SETS: usize = 8;
/// The joints that move one vertex. ufbx lists the strongest first.
const MOST_INFLUENCES: usize = 12;
/// How many earlier corners of a vertex are tried for an equal one. The tip of a cone may have thousands.
const MOST_TRIED: usize = 16;
const NONE: u32 = u32::MAX;

/// `materials` has one for each of the mesh's parts that has triangles.
pub fn add_mesh(
    mesh: &ufbx::Mesh,
    materials: &[PartMaterial],
    builder: &mut Builder,
) -> Result<usize> {
    if (mesh.vertex_indices.iter()).any(|&index| index as usize >= mesh.num_vertices) {
        bail!("a face's index is out of range for the vertices, so the file may be truncated");
    }
    let (skin, shapes) = (Skin::of(mesh)?, morphs::shapes(mesh));
    let mut welder = Welder::new(mesh);
    let mut primitives = Vec::new();
    for (part, material) in parts(mesh).zip(materials) {
        let (corners, indices) = welder.weld(part);
        if indices.is_empty() {
            continue;
        }
        let vertices = Vec::from_iter(corners.iter().map(|&at| mesh.vertex_indices[at]));
        let mut attributes = surface(mesh, &corners, material.shows_vertex_colors, builder);
        if let Some(skin) = &skin {
            skin.add_influences(&vertices, &mut attributes, builder)?;
        }
        let mut primitive = json!({
            "attributes": attributes,
            "indices": builder.accessor(&indices, 1),
            "material": material.index,
        });
        if !shapes.is_empty() {
            let targets = shapes.iter();
            primitive["targets"] = targets
                .map(|shape| morphs::target(shape, &vertices, builder))
                .collect::<Result<_>>()?;
        }
        primitives.push(primitive);
    }
    let mut json = named(&mesh.element, json!({ "primitives": primitives }));
    if !shapes.is_empty() {
        json["weights"] = json!(morphs::weights(mesh, |channel| channel.weight));
        let names = shapes.iter().map(|shape| &*shape.element.name);
        json["extras"]["targetNames"] = names.collect();
    }
    Ok(builder.push("meshes", json))
}

/// The faces of each material that has any.
pub fn parts(mesh: &ufbx::Mesh) -> impl Iterator<Item = &ufbx::MeshPart> {
    (mesh.material_parts.iter()).filter(|part| part.num_triangles > 0)
}

/// Joins the corners of polygons that are the same vertex with the same normal, UVs and colour.
struct Welder<'a> {
    mesh: &'a ufbx::Mesh,
    /// For each of the mesh's vertices, the last welded vertex that came from it.
    latest: Vec<u32>,
    triangles: Vec<u32>,
}

impl<'a> Welder<'a> {
    fn new(mesh: &'a ufbx::Mesh) -> Self {
        Self {
            mesh,
            latest: vec![NONE; mesh.num_vertices],
            triangles: vec![0; mesh.max_face_triangles * 3],
        }
    }

    /// A corner for each welded vertex, and three of those vertices for each triangle.
    fn weld(&mut self, part: &ufbx::MeshPart) -> (Vec<usize>, Vec<u32>) {
        let mesh = self.mesh;
        let (mut corners, mut earlier) = (Vec::new(), Vec::<u32>::new());
        let mut indices = Vec::with_capacity(part.num_triangles * 3);
        for &face in &part.face_indices {
            let face = mesh.faces[face as usize];
            let count = ufbx::triangulate_face(&mut self.triangles, mesh, face) as usize;
            for &corner in &self.triangles[..count * 3] {
                let corner = corner as usize;
                let latest = &mut self.latest[mesh.vertex_indices[corner] as usize];
                let known = |at: u32| (at != NONE).then_some(at);
                let equal =
                    std::iter::successors(known(*latest), |&at| known(earlier[at as usize]))
                        .take(MOST_TRIED)
                        .find(|&at| are_alike(mesh, corners[at as usize], corner));
                indices.push(equal.unwrap_or_else(|| {
                    earlier.push(std::mem::replace(latest, corners.len() as u32));
                    corners.push(corner);
                    *latest
                }));
            }
        }
        for &corner in &corners {
            self.latest[mesh.vertex_indices[corner] as usize] = NONE;
        }
        (corners, indices)
    }
}

fn are_alike(mesh: &ufbx::Mesh, one: usize, other: usize) -> bool {
    normal(mesh, one) == normal(mesh, other)
        && color(mesh, one) == color(mesh, other)
        && uv_sets(mesh).all(|uvs| uv(uvs, one) == uv(uvs, other))
}

fn uv_sets(mesh: &ufbx::Mesh) -> impl Iterator<Item = &ufbx::VertexVec2> {
    let sets = mesh.uv_sets.iter().map(|set| &set.vertex_uv);
    sets.filter(|uvs| uvs.exists).take(MOST_UV_SETS)
}

/// A corner's value of an attribute, which it or the whole mesh may lack.
fn value_at<T: Copy>(values: &[T], indices: &[u32], corner: usize) -> Option<T> {
    values.get(*indices.get(corner)? as usize).copied()
}

fn normal(mesh: &ufbx::Mesh, corner: usize) -> [f32; 3] {
    let all = &mesh.vertex_normal;
    value_at(&all.values, &all.indices, corner).map_or([0.0; 3], vector)
}

/// glTF counts V from the top.
fn uv(all: &ufbx::VertexVec2, corner: usize) -> [f32; 2] {
    let ufbx::Vec2 { x, y } = value_at(&all.values, &all.indices, corner).unwrap_or_default();
    [x as f32, (1.0 - y) as f32]
}

fn color(mesh: &ufbx::Mesh, corner: usize) -> [f32; 4] {
    let all = &mesh.vertex_color;
    value_at(&all.values, &all.indices, corner).map_or([1.0; 4], |ufbx::Vec4 { x, y, z, w }| {
        [x, y, z, w].map(|value| (value as f32).clamp(0.0, 1.0))
    })
}

fn surface(mesh: &ufbx::Mesh, corners: &[usize], has_colors: bool, builder: &mut Builder) -> Value {
    fn gather<const N: usize>(corners: &[usize], of: impl Fn(usize) -> [f32; N]) -> Vec<f32> {
        Vec::from_iter(corners.iter().map(|&corner| of(corner))).into_flattened()
    }
    let positions = gather(corners, |at| vector(mesh.vertex_position[at]));
    let mut attributes = json!({ "POSITION": builder.bounded_accessor(&positions, 3) });
    if corners.iter().any(|&at| normal(mesh, at) != [0.0; 3]) {
        // A normal of no length stays so, and is later taken from its triangle.
        let unit = |at| match normal(mesh, at) {
            [0.0, 0.0, 0.0] => [0.0; 3],
            normal => direction(normal.into()).into(),
        };
        attributes["NORMAL"] = builder.accessor(&gather(corners, unit), 3).into();
    }
    for (set, uvs) in uv_sets(mesh).enumerate() {
        let uvs = gather(corners, |at| uv(uvs, at));
        attributes[format!("TEXCOORD_{set}")] = builder.accessor(&uvs, 2).into();
    }
    if has_colors {
        let colors = gather(corners, |at| {
            let [red, green, blue, alpha] = color(mesh, at);
            let [red, green, blue] = [red, green, blue].map(srgb_to_linear);
            [red, green, blue, alpha]
        });
        attributes["COLOR_0"] = builder.accessor(&colors, 4).into();
    }
    attributes
}

/// A mesh's skin with each bone once, as glTF has it.
struct Skin<'a> {
    deformer: &'a ufbx::SkinDeformer,
    /// Each joint's node and inverse bind matrix.
    joints: Vec<(u32, ufbx::Matrix)>,
    /// The joint of each of the deformer's clusters.
    of_cluster: Vec<u16>,
}

impl<'a> Skin<'a> {
    fn of(mesh: &'a ufbx::Mesh) -> Result<Option<Self>> {
        let mut deformers = (&mesh.skin_deformers).into_iter();
        let Some(deformer) = deformers.find(|skin| !skin.weights.is_empty()) else {
            return Ok(None);
        };
        if deformer.clusters.len() >= usize::from(u16::MAX) {
            bail!("a skin's bones are past the limit of {}", u16::MAX - 1);
        }
        let (mut joints, mut of_cluster, mut places) = (Vec::new(), Vec::new(), HashMap::new());
        for cluster in &deformer.clusters {
            let Some(bone) = &cluster.bone_node else {
                bail!("the skin of `{}` lacks a bone", mesh.element.name);
            };
            of_cluster.push(*places.entry(bone.element.typed_id).or_insert_with(|| {
                joints.push((bone.element.typed_id, cluster.geometry_to_bone));
                joints.len() as u16 - 1
            }));
        }
        Ok(Some(Self {
            deformer,
            joints,
            of_cluster,
        }))
    }

    fn weights(&self, vertex: usize) -> &[ufbx::SkinWeight] {
        self.deformer.vertices.get(vertex).map_or(&[], |vertex| {
            let (first, count) = (vertex.weight_begin as usize, vertex.num_weights as usize);
            &(*self.deformer.weights)[first..][..count.min(MOST_INFLUENCES)]
        })
    }

    /// A vertex that no bone moves gets one more joint, which is the mesh's own node.
    fn add_influences(
        &self,
        vertices: &[u32],
        attributes: &mut Value,
        builder: &mut Builder,
    ) -> Result<()> {
        let most = (self.deformer.max_weights_per_vertex).clamp(1, MOST_INFLUENCES);
        builder.spend(vertices.len(), 2 * most)?;
        let size = vertices.len() * 4;
        let mut sets = vec![(vec![0_u16; size], vec![0.0_f32; size]); most.div_ceil(4)];
        let mut pulls: Vec<(u16, f64)> = Vec::new();
        for (place, &vertex) in vertices.iter().enumerate() {
            pulls.clear();
            for weight in self.weights(vertex as usize) {
                let joint = self.of_cluster[weight.cluster_index as usize];
                match pulls.iter_mut().find(|(known, _)| *known == joint) {
                    Some((_, sum)) => *sum += weight.weight,
                    None => pulls.push((joint, weight.weight)),
                }
            }
            if pulls.is_empty() {
                pulls.push((self.joints.len() as u16, 1.0));
            }
            let total: f64 = pulls.iter().map(|(_, weight)| weight).sum();
            for (rank, &(joint, weight)) in pulls.iter().enumerate() {
                let ((joints, weights), at) = (&mut sets[rank / 4], place * 4 + rank % 4);
                (joints[at], weights[at]) = (joint, (weight / total) as f32);
            }
        }
        for (set, (joints, weights)) in sets.iter().enumerate() {
            attributes[format!("JOINTS_{set}")] = builder.accessor(joints, 4).into();
            attributes[format!("WEIGHTS_{set}")] = builder.accessor(weights, 4).into();
        }
        Ok(())
    }
}

/// The skin of `mesh` where `node` shows it, if it has one.
pub fn add_skin(
    node: &ufbx::Node,
    mesh: &ufbx::Mesh,
    builder: &mut Builder,
) -> Result<Option<usize>> {
    let Some(skin) = Skin::of(mesh)? else {
        return Ok(None);
    };
    builder.spend(skin.joints.len(), 16)?;
    let joints = skin
        .joints
        .iter()
        .map(|(node, bind)| (*node, columns(bind)));
    let is_loose = |&vertex: &u32| skin.weights(vertex as usize).is_empty();
    let own = (node.element.typed_id, Mat4::IDENTITY.to_cols_array());
    let own = mesh.vertex_indices.iter().any(is_loose).then_some(own);
    let (joints, binds): (Vec<u32>, Vec<[f32; 16]>) = joints.chain(own).unzip();
    let binds = builder.accessor(binds.as_flattened(), 16);
    let json = json!({ "joints": joints, "inverseBindMatrices": binds });
    Ok(Some(builder.push("skins", json)))
}

#[rustfmt::skip]
fn columns(matrix: &ufbx::Matrix) -> [f32; 16] {
    let &ufbx::Matrix { m00, m10, m20, m01, m11, m21, m02, m12, m22, m03, m13, m23 } = matrix;
    [m00, m10, m20, 0.0, m01, m11, m21, 0.0, m02, m12, m22, 0.0, m03, m13, m23, 1.0].map(|value| value as f32)
}
