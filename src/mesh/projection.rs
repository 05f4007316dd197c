//! Splits a dense mesh into nearly flat charts and projects each onto a plane.
//!
//! The unwrapper's own flattening takes a minute for a million triangles. Given these charts it only
//! has to check and pack them, and to flatten the few that fold over themselves.

use std::collections::{HashMap, VecDeque};

use glam::Vec3;

use crate::scene::{area_normal, direction, triangles};

/// The cosine of the largest angle between a face and its chart's plane. It is also the lowest relative texel density.
const STEEPEST: f32 = 0.6;
/// Keeps a chart quick to flatten, should it fold over itself.
const MOST_TRIANGLES: usize = 8_000;

/// The unwrapper's check for overlaps takes cubic time on a fan, so one is cut into wedges of about this many triangles.
const MOST_AT_A_CORNER: u32 = 128;

/// Whether so many triangles meet at one vertex that the unwrapper would be slow without projected charts.
pub fn has_fan(positions: &[[f32; 3]], indices: &[u32]) -> bool {
    let mut counts = HashMap::new();
    indices.iter().any(|&index| {
        let count = counts
            .entry(positions[index as usize].map(f32::to_bits))
            .or_insert(0);
        *count += 1;
        *count > 4 * MOST_AT_A_CORNER
    })
}

/// The same triangles, with each vertex duplicated for every chart that uses it.
#[derive(Default)]
pub struct Projected {
    pub origins: Vec<u32>,
    pub positions: Vec<[f32; 3]>,
    pub uvs: Vec<[f32; 2]>,
    pub indices: Vec<u32>,
}

pub fn project(positions: &[[f32; 3]], indices: &[u32]) -> Projected {
    let mut mesh = Faces::new(positions, indices);
    let mut projected = Projected {
        indices: vec![0; indices.len()],
        ..Projected::default()
    };
    // The latest copy of each vertex. A copy with an index below `first` belongs to an earlier chart.
    let mut copies: Vec<Option<usize>> = vec![None; positions.len()];
    for seed in 0..mesh.normals.len() {
        if mesh.taken[seed] {
            continue;
        }
        let (axis, faces) = mesh.grow(seed);
        let [anchor, second, third] =
            [0, 1, 2].map(|corner| Vec3::from(positions[indices[3 * seed + corner] as usize]));
        // Align the chart with an edge of the seed, so that a fan's thin triangles get tight bounding boxes for the overlap
        // check.
        let longer = std::cmp::max_by(second - anchor, third - anchor, |one, other| {
            one.length().total_cmp(&other.length())
        });
        let across = longer
            .reject_from_normalized(axis)
            .try_normalize()
            .unwrap_or_else(|| axis.any_orthonormal_vector());
        let along = axis.cross(across);
        let first = projected.origins.len();
        for corner in faces.into_iter().flat_map(|face| 3 * face..3 * face + 3) {
            let origin = indices[corner] as usize;
            let copy = copies[origin]
                .filter(|&copy| copy >= first)
                .unwrap_or_else(|| {
                    let offset = Vec3::from(positions[origin]) - anchor;
                    projected.origins.push(origin as u32);
                    projected.positions.push(positions[origin]);
                    projected.uvs.push([offset.dot(across), offset.dot(along)]);
                    projected.origins.len() - 1
                });
            copies[origin] = Some(copy);
            projected.indices[corner] = copy as u32;
        }
    }
    projected
}

struct Faces {
    /// Zero for a face with no area.
    normals: Vec<Vec3>,
    /// The face across each edge of each face.
    neighbours: Vec<[Option<u32>; 3]>,
    /// `corners` has the welded vertices of each face. `crowds` counts the growing chart's faces at each vertex.
    corners: Vec<[u32; 3]>,
    crowds: Vec<u32>,
    taken: Vec<bool>,
}

impl Faces {
    fn new(positions: &[[f32; 3]], indices: &[u32]) -> Self {
        let mut places = HashMap::with_capacity(positions.len());
        let welded: Vec<u32> = (positions.iter().zip(0..))
            .map(|(position, vertex)| {
                *places
                    .entry(position.map(|at| (at + 0.0).to_bits()))
                    .or_insert(vertex)
            })
            .collect();
        let mut edges = Vec::with_capacity(indices.len());
        for (face, corners) in triangles(indices).enumerate() {
            for side in 0..3 {
                let (from, to) = (welded[corners[side]], welded[corners[(side + 1) % 3]]);
                edges.push(((from.min(to), from.max(to)), face as u32, side as u8));
            }
        }
        edges.sort_unstable();
        let mut neighbours = vec![[None; 3]; indices.len() / 3];
        for sharing in edges.chunk_by(|a, b| a.0 == b.0) {
            if let [(_, first, first_side), (_, second, second_side)] = *sharing {
                neighbours[first as usize][usize::from(first_side)] = Some(second);
                neighbours[second as usize][usize::from(second_side)] = Some(first);
            }
        }
        let normal =
            |corners: [usize; 3]| match area_normal(corners.map(|corner| positions[corner].into()))
            {
                normal if normal == Vec3::ZERO => normal,
                normal => direction(normal),
            };
        Self {
            normals: triangles(indices).map(normal).collect(),
            taken: vec![false; neighbours.len()],
            corners: triangles(indices)
                .map(|corners| corners.map(|corner| welded[corner]))
                .collect(),
            crowds: vec![0; positions.len()],
            neighbours,
        }
    }

    /// Grows a chart from `seed`, and returns its normal and its faces. It is grown twice: the seed lies at the rim of what
    /// is left, so the first pass only finds a normal that suits the whole region.
    fn grow(&mut self, seed: usize) -> (Vec3, Vec<usize>) {
        let own = direction(self.normals[seed]);
        let trial = self.flood(seed, own);
        let mean = direction(trial.iter().map(|&face| self.normals[face]).sum());
        trial.iter().for_each(|&face| self.taken[face] = false);
        let axis = if mean.dot(own) >= STEEPEST { mean } else { own };
        (axis, self.flood(seed, axis))
    }

    fn flood(&mut self, seed: usize, axis: Vec3) -> Vec<usize> {
        let (mut faces, mut front) = (Vec::new(), VecDeque::from([seed]));
        self.taken[seed] = true;
        while let Some(face) = front.pop_front() {
            faces.push(face);
            let corners = self.corners[face].map(|corner| corner as usize);
            corners.iter().for_each(|&corner| self.crowds[corner] += 1);
            if corners
                .iter()
                .any(|&corner| self.crowds[corner] > MOST_AT_A_CORNER)
            {
                continue;
            }
            for next in self.neighbours[face]
                .into_iter()
                .flatten()
                .map(|next| next as usize)
            {
                let fits = self.normals[next].dot(axis) >= STEEPEST;
                if fits && !self.taken[next] && faces.len() + front.len() < MOST_TRIANGLES {
                    self.taken[next] = true;
                    front.push_back(next);
                }
            }
        }
        faces
            .iter()
            .flat_map(|&face| self.corners[face])
            .for_each(|corner| self.crowds[corner as usize] = 0);
        faces
    }
}
