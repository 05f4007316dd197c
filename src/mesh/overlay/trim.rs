//! Cuts a sheet along the snow's border, and simplifies what lies inside.

use std::collections::HashMap;

use glam::Vec3;

use super::sheet::{Point, Sheet};
use crate::diagnostic::Result;
use crate::mesh::binding::{BoundVertex, bind};
use crate::mesh::motion::Pose;
use crate::mesh::simplify::{Simplification, simplified};
use crate::scene::{AddedPrimitive, Scene};

/// In multiples of the lift: the simplifier's error limit, and the position error that equals a normal turned by one radian.
const TOLERANCE: f32 = 0.6;
const NORMAL_WEIGHT: f32 = 2.5;

/// What the recipe drew at one point of a sheet.
#[derive(Clone, Copy)]
pub struct Sample {
    /// The snow's coverage. It falls linearly across the border, and is 0.5 on it.
    pub mask: f32,
    pub color: Vec3,
    pub normal: Vec3,
}

/// `samples` has one entry for each point of the sheet, and `lift` is in world units. Returns `None` if no snow is left.
pub fn trim(
    scene: &Scene,
    pose: &Pose,
    sheet: &Sheet,
    samples: &[Sample],
    lift: f32,
) -> Result<Option<AddedPrimitive>> {
    let (points, indices) = clip(sheet, samples);
    if indices.is_empty() {
        return Ok(None);
    }
    let vertices = Vec::from_iter(points.iter().map(|(point, sample)| BoundVertex {
        anchor: point.anchor,
        position: Vec3::from(point.vertex.position) + point.lift * lift,
        normal: sample.normal,
    }));
    // On a skinned or morphed mesh, lock the original vertices. Without them the surface would poke through as it deforms.
    let node = &scene.nodes[sheet.node];
    let bends = node.skin.is_some() || !node.weights.is_empty();
    let is_own = |vertex: &BoundVertex| {
        bends
            && vertex
                .anchor
                .corners
                .iter()
                .any(|&(_, weight)| weight == 1.0)
    };
    let indices = simplified(
        &indices,
        &Simplification {
            positions: &Vec::from_iter(vertices.iter().map(|vertex| vertex.position.to_array())),
            normals: &Vec::from_iter(vertices.iter().map(|vertex| vertex.normal.to_array())),
            locked: &Vec::from_iter(vertices.iter().map(is_own)),
            triangles: 0,
            tolerance: TOLERANCE * lift,
            normal_weight: NORMAL_WEIGHT * lift,
        },
    )?;
    let Some((mut added, used)) = bind(scene, pose, sheet.node, &vertices, indices) else {
        return Ok(None);
    };
    let holes = sheet
        .cutout
        .and_then(|material| scene.materials[material].base_color_map.as_ref());
    added.primitive.has_uv[0] = holes.is_some();
    for (vertex, index) in added.primitive.vertices.iter_mut().zip(used) {
        let (point, sample) = &points[index as usize];
        vertex.color = sample
            .color
            .extend(holes.map_or(1.0, |_| point.vertex.color[3]))
            .into();
        vertex.uv[0] = holes.map_or([0.0; 2], |map| map.locator()(&point.vertex.uv).into());
    }
    Ok(Some(added))
}

/// The parts of the triangles in which the mask is over a half.
fn clip(sheet: &Sheet, samples: &[Sample]) -> (Vec<(Point, Sample)>, Vec<u32>) {
    let (mut points, mut indices, mut known) = (Vec::new(), Vec::new(), HashMap::new());
    let is_inside = |corner: u32| samples[corner as usize].mask > 0.5;
    // The output index of the point `inner` if both arguments are equal, or else of where their edge crosses the border.
    let mut index = |inner: u32, outer: u32| {
        *known.entry((inner, outer)).or_insert_with(|| {
            let [(point, mut sample), (end, beyond)] =
                [inner, outer].map(|at| (&sheet.points[at as usize], samples[at as usize]));
            if inner == outer {
                points.push((*point, sample));
            } else {
                let share = ((sample.mask - 0.5) / (sample.mask - beyond.mask)).clamp(0.02, 0.98);
                // A sample with hardly any snow has no reliable colour or normal, so it gets less weight.
                let trusted = share * (8.0 * beyond.mask - 0.5).clamp(0.0, 1.0);
                sample.color = sample.color.lerp(beyond.color, trusted);
                sample.normal = sample
                    .normal
                    .lerp(beyond.normal, trusted)
                    .normalize_or(sample.normal);
                points.push((point.towards(end, share), sample));
            }
            points.len() as u32 - 1
        })
    };
    let mut outline = Vec::new();
    for corners in &sheet.triangles {
        outline.clear();
        for (from, to) in (0..3).map(|side| (corners[side], corners[(side + 1) % 3])) {
            match (is_inside(from), is_inside(to)) {
                (true, true) => outline.push(index(from, from)),
                (true, false) => outline.extend([index(from, from), index(from, to)]),
                (false, true) => outline.push(index(to, from)),
                (false, false) => {}
            }
        }
        indices.extend(
            (2..outline.len()).flat_map(|last| [outline[0], outline[last - 1], outline[last]]),
        );
    }
    (points, indices)
}
