//! MikkTSpace tangents, the ones that engines and Blender expect a normal map to be in.

use std::collections::HashMap;

use glam::{Vec2, Vec3};

use super::{Vertex, area_normal, triangles};

/// A vertex whose triangles disagree on its tangent, as on a mirror seam, is split.
pub struct Tangents {
    /// The vertex that each one is a copy of. The given vertices come first, in their order.
    pub origins: Vec<u32>,
    pub indices: Vec<u32>,
    pub tangents: Vec<[f32; 4]>,
}

/// The tangents of triangles whose normal map lies at `uvs`.
pub fn generate(vertices: &[Vertex], uvs: &[Vec2], indices: &[u32]) -> Tangents {
    let corners = corner_tangents(vertices, uvs, indices);
    let mut tangents = vec![None; vertices.len()];
    let mut origins: Vec<u32> = (0..vertices.len() as u32).collect();
    let mut copies = HashMap::new();
    let mut indices = indices.to_vec();
    for (index, tangent) in indices.iter_mut().zip(corners) {
        let Some(tangent) = tangent else { continue };
        if *tangents[*index as usize].get_or_insert(tangent) != tangent {
            let key = (*index, tangent.map(f32::to_bits));
            *index = *copies.entry(key).or_insert_with(|| {
                origins.push(*index);
                tangents.push(Some(tangent));
                origins.len() as u32 - 1
            });
        }
    }
    let tangents = tangents.iter().zip(&origins).map(|(tangent, &origin)| {
        let normal = vertices[origin as usize].normal;
        upright(tangent.unwrap_or_default(), normal.into())
    });
    Tangents {
        tangents: tangents.collect(),
        origins,
        indices,
    }
}

/// `tangent` at unit length and at a right angle to the unit `normal`; any such, if it has no direction.
pub fn upright([x, y, z, sign]: [f32; 4], normal: Vec3) -> [f32; 4] {
    let across = Vec3::new(x, y, z)
        .normalize_or_zero()
        .reject_from_normalized(normal);
    let across = if across.length_squared() > 1e-8 {
        across.normalize()
    } else {
        normal.any_orthonormal_vector()
    };
    across.extend(if sign < 0.0 { -1.0 } else { 1.0 }).into()
}

fn corner_tangents(vertices: &[Vertex], uvs: &[Vec2], indices: &[u32]) -> Vec<Option<[f32; 4]>> {
    // MikkTSpace takes quadratic time over triangles with no area, which nobody sees.
    let has_area = |corners: [usize; 3]| {
        area_normal(corners.map(|corner| vertices[corner].position.into())) != Vec3::ZERO
    };
    let faces = triangles(indices).enumerate();
    let mut surface = Surface {
        faces: faces
            .filter_map(|(face, corners)| has_area(corners).then_some(face))
            .collect(),
        vertices,
        uvs,
        indices,
        corners: vec![None; indices.len()],
    };
    if !surface.faces.is_empty() {
        // Its error type has no values.
        let _ = bevy_mikktspace::generate_tangents(&mut surface);
    }
    surface.corners
}

struct Surface<'a> {
    faces: Vec<usize>,
    vertices: &'a [Vertex],
    uvs: &'a [Vec2],
    indices: &'a [u32],
    corners: Vec<Option<[f32; 4]>>,
}

impl Surface<'_> {
    fn vertex(&self, face: usize, corner: usize) -> usize {
        self.indices[self.faces[face] * 3 + corner] as usize
    }
}

impl bevy_mikktspace::Geometry for Surface<'_> {
    fn num_faces(&self) -> usize {
        self.faces.len()
    }

    fn num_vertices_of_face(&self, _face: usize) -> usize {
        3
    }

    fn position(&self, face: usize, corner: usize) -> [f32; 3] {
        self.vertices[self.vertex(face, corner)].position
    }

    fn normal(&self, face: usize, corner: usize) -> [f32; 3] {
        self.vertices[self.vertex(face, corner)].normal
    }

    /// A glTF normal map's green points up the picture, while v runs down it.
    fn tex_coord(&self, face: usize, corner: usize) -> [f32; 2] {
        let uv = self.uvs[self.vertex(face, corner)];
        [uv.x, 1.0 - uv.y]
    }

    fn set_tangent(
        &mut self,
        space: Option<bevy_mikktspace::TangentSpace>,
        face: usize,
        corner: usize,
    ) {
        self.corners[self.faces[face] * 3 + corner] = space.map(|space| space.tangent_encoded());
    }
}
