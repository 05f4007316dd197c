//! Picks the side of each double-sided face that a texture bake paints, since both sides show the same texels.
//!
//! It is the side that the sky sees, however the face is wound. Faces that the sky does not see follow the surface
//! that they are part of, so that the underside of a solid stays an underside.

use std::collections::HashMap;

use glam::{Affine3A, Mat3, Vec2, Vec3, Vec3Swizzles};

use super::pose::Bounds;
use super::raster::spans;
use super::texture_set::MappedPart;
use crate::disjoint_sets::DisjointSets;
use crate::scene::{Part, Scene, Vertex, area_normal, triangles};

/// The side of the grid on which the model is seen from above.
const GRID: usize = 512;
/// In cells: the height added to faces that point up, so that they win over coplanar faces that point down.
const BIAS: f32 = 0.01;
/// Vertices are welded by rounding their positions to this many steps per cell.
const WELDING_STEPS: f32 = 31.0;
/// A face counts as seen only if the sky sees more than this fraction of its area from above.
const GLIMPSE: f32 = 0.1;

struct Face {
    /// Indices into the welded points.
    corners: [u32; 3],
    is_double_sided: bool,
}

pub fn turn_towards_sky(scene: &Scene, parts: &mut [&mut MappedPart], up: Vec3) {
    let mut turns = facing_away(
        scene,
        &Vec::from_iter(parts.iter().map(|mapped| &mapped.part)),
        up,
    )
    .into_iter();
    for mapped in parts {
        let own = Vec::from_iter(turns.by_ref().take(mapped.part.indices.len() / 3));
        turn_over(mapped, &own, up);
    }
}

/// For each triangle of the parts, whether its back is the side to paint.
pub fn facing_away(scene: &Scene, parts: &[&Part], up: Vec3) -> Vec<bool> {
    let is_double_sided = |part: &Part| scene.materials[part.material].double_sided;
    if !parts.iter().any(|part| is_double_sided(part)) {
        return vec![false; parts.iter().map(|part| part.indices.len() / 3).sum()];
    }
    let (mut points, mut faces, mut welded) = (Vec::new(), Vec::new(), HashMap::new());
    let to_cells = to_cells(parts, up);
    for part in parts {
        let weld = |vertex: &Vertex| {
            let point = to_cells.transform_point3(vertex.position.into());
            let key = (point * WELDING_STEPS).round().as_ivec3();
            *welded.entry(key).or_insert_with(|| {
                points.push(point);
                points.len() as u32 - 1
            })
        };
        let places = Vec::from_iter(part.vertices.iter().map(weld));
        faces.extend(triangles(&part.indices).map(|corners| Face {
            corners: corners.map(|corner| places[corner]),
            is_double_sided: is_double_sided(part),
        }));
    }
    turned_faces(&points, &faces)
}

/// From the world onto the grid, with `up` along z.
fn to_cells(parts: &[&Part], up: Vec3) -> Affine3A {
    let across = up.any_orthonormal_vector();
    let rotation = Mat3::from_cols(across, up.cross(across), up).transpose();
    let vertices = parts.iter().flat_map(|part| &part.vertices);
    let bounds = Bounds::of(vertices.map(|vertex| rotation * Vec3::from(vertex.position)));
    let scale = GRID as f32 / bounds.size().max_element();
    Affine3A::from_mat3_translation(rotation * scale, -bounds.low * scale)
}

fn turned_faces(points: &[Vec3], faces: &[Face]) -> Vec<bool> {
    let corners = |face: &Face| face.corners.map(|corner| points[corner as usize]);
    let normals = Vec::from_iter(faces.iter().map(|face| area_normal(corners(face))));
    // A face gets +1 for each cell in which the sky sees its front, and -1 for each in which the sky sees its back.
    let mut votes = vec![0_i32; faces.len()];
    let mut highest = vec![(f32::NEG_INFINITY, None); GRID * GRID];
    for (index, face) in faces.iter().enumerate() {
        let faces_up = normals[index].z > 0.0;
        if (faces_up || face.is_double_sided) && normals[index].normalize().z.abs() > 0.02 {
            rasterize(corners(face), |cell, height| {
                let height = if faces_up { height + BIAS } else { height };
                if height > highest[cell].0 {
                    highest[cell] = (height, Some(index));
                }
            });
        }
    }
    for face in highest.into_iter().filter_map(|(_, face)| face) {
        votes[face] += normals[face].z.signum() as i32;
    }

    let surfaces = surfaces(faces);
    let mut totals = vec![Surface::default(); faces.len()];
    let mut owners = vec![None; points.len()];
    for (index, (face, &surface)) in faces.iter().zip(&surfaces).enumerate() {
        totals[surface].votes += votes[index];
        totals[surface].rise += normals[index].z;
        totals[surface].area += normals[index].length();
        for corner in face.corners {
            let owner = *owners[corner as usize].get_or_insert(surface);
            if owner != surface {
                (totals[owner].is_joined, totals[surface].is_joined) = (true, true);
            }
        }
    }
    let is_turned = |(index, face): (usize, &Face)| {
        let surface = totals[surfaces[index]];
        // A few cells seen through a crack are not enough to decide a face's side.
        let is_seen = votes[index].abs() as f32 > GLIMPSE * normals[index].z.abs() / 2.0;
        face.is_double_sided
            && match (if is_seen { votes[index] } else { 0 }, surface.votes) {
                // The sky sees none of this surface. Flip it only if it is a loose sheet that faces down, such as a leaf
                // under others.
                (0, 0) => !surface.is_joined && surface.rise < -0.05 * surface.area,
                (0, votes) | (votes, _) => votes < 0,
            }
    };
    let mut turns = Vec::from_iter(faces.iter().enumerate().map(is_turned));
    turn_twins_alike(faces, &normals, &mut turns);
    turns
}

/// Double-sided faces with the same corners are drawn over each other, and would flicker if they were painted differently.
/// So all of them are painted on one side. If they face both ways, that is the side that leans towards the sky.
fn turn_twins_alike(faces: &[Face], normals: &[Vec3], turns: &mut [bool]) {
    let keyed = faces
        .iter()
        .enumerate()
        .filter(|(_, face)| face.is_double_sided);
    let mut keyed = Vec::from_iter(keyed.map(|(index, face)| {
        let mut corners = face.corners;
        corners.sort_unstable();
        (corners, index)
    }));
    keyed.sort_unstable();
    for twins in keyed
        .chunk_by(|one, next| one.0 == next.0)
        .filter(|twins| twins.len() > 1)
    {
        let first = normals[twins[0].1];
        let are_opposed = twins
            .iter()
            .any(|&(_, index)| normals[index].dot(first) < 0.0);
        let is_turned = match are_opposed {
            true => first.z < -1e-3 * first.length(),
            false => twins.iter().all(|&(_, index)| turns[index]),
        };
        let painted = if is_turned { -first } else { first };
        for &(_, index) in twins {
            turns[index] = normals[index].dot(painted) < 0.0;
        }
    }
}

#[derive(Clone, Copy, Default)]
struct Surface {
    votes: i32,
    /// The projected area that faces up, minus the area that faces down. It is 0 for a closed surface.
    rise: f32,
    area: f32,
    /// Whether it shares a vertex with another surface.
    is_joined: bool,
}

/// A surface id for each face. Faces that share an edge and have consistent winding get the same id.
fn surfaces(faces: &[Face]) -> Vec<usize> {
    let mut edges = Vec::with_capacity(3 * faces.len());
    for (index, face) in (0_u32..).zip(faces) {
        let [a, b, c] = face.corners;
        let edge = |(from, to): (u32, u32)| ((from.min(to), from.max(to)), from < to, index);
        edges.extend([(a, b), (b, c), (c, a)].map(edge));
    }
    edges.sort_unstable();
    let mut sets = DisjointSets::new(faces.len());
    for sharing in edges.chunk_by(|one, next| one.0 == next.0) {
        if let [(_, false, one), (_, true, other)] = *sharing {
            sets.join(one as usize, other as usize);
        }
    }
    (0..faces.len()).map(|face| sets.root(face)).collect()
}

/// Visits the cells that a triangle covers, with its height there.
fn rasterize(corners: [Vec3; 3], mut visit: impl FnMut(usize, f32)) {
    let normal = area_normal(corners);
    for cell in spans(corners.map(Vec3::xy), [GRID; 2]).flatten() {
        let centre = Vec2::new((cell % GRID) as f32, (cell / GRID) as f32) + 0.5;
        visit(
            cell,
            corners[0].z - normal.xy().dot(centre - corners[0].xy()) / normal.z,
        );
    }
}

/// Gives the chosen triangles vertices of their own, with the whole tangent frame negated as a viewer negates it
/// for a back face. A normal map is then read and written just as that side shows it.
fn turn_over(mapped: &mut MappedPart, turns: &[bool], up: Vec3) {
    let (part, places) = (&mut mapped.part, &mut mapped.places);
    let mut copies = vec![None; part.vertices.len()];
    let triangles = part.indices.as_chunks_mut::<3>().0.iter_mut();
    for (corners, _) in triangles.zip(turns).filter(|(_, turns)| **turns) {
        let vertices = corners.map(|corner| part.vertices[corner as usize]);
        let face = area_normal(vertices.map(|vertex| vertex.position.into()));
        let shading: Vec3 = vertices.iter().map(|it| Vec3::from(it.normal)).sum();
        // Artists point the normals of leaves upwards, whichever way the cards lie.
        if face.dot(up) < 0.0 && shading.dot(up) > 0.0 {
            continue;
        }
        for corner in corners.iter_mut() {
            let source = *corner as usize;
            *corner = *copies[source].get_or_insert_with(|| {
                let (mut vertex, mut place) = (part.vertices[source], places[source]);
                vertex.normal = vertex.normal.map(|it| -it);
                vertex.tangent = vertex.tangent.map(|it| -it);
                place.tangent = place.tangent.map(|it| -it);
                part.vertices.push(vertex);
                places.push(place);
                places.len() as u32 - 1
            });
        }
        corners.swap(1, 2);
    }
}
