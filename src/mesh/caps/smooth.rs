//! Softens the skin, as settling does, and gives it its normals.

use glam::{Vec3, Vec3A};
use rayon::prelude::*;

use super::balls::Ball;
use super::noise::ramp;
use super::samples::GRAIN;
use super::sheet::Sheet;
use crate::scene::area_normal;

/// Laplacian smoothing that fills creases and notches, but shrinks bulges less, and thin ones not at all. `scale` is the
/// snow's depth in cells.
pub fn smooth(sheet: &mut Sheet, balls: &[Ball], scale: f32) {
    let rings = sheet.rings();
    let means = |values: &[Vec3A]| -> Vec<Vec3A> {
        let mean = |ring: &[u32]| {
            ring.iter()
                .map(|&next| values[next as usize])
                .sum::<Vec3A>()
                / ring.len() as f32
        };
        (0..values.len())
            .into_par_iter()
            .with_min_len(GRAIN)
            .map(|vertex| mean(rings.of(vertex)))
            .collect()
    };
    let mut positions = Vec::from_iter(sheet.vertices.iter().map(|it| Vec3A::from(it.position)));
    let give = Vec::from_iter(
        sheet
            .vertices
            .iter()
            .map(|it| 0.4 * ramp(balls[it.ball as usize].radius, 1.5, 3.5)),
    );
    for _ in 0..(0.15 * scale * scale).ceil() as usize {
        let normals = means(&normals(sheet, &positions));
        for _ in 0..4 {
            let targets = means(&positions);
            for (index, position) in positions.iter_mut().enumerate() {
                let (pull, normal) = (
                    targets[index] - *position,
                    normals[index].normalize_or_zero(),
                );
                *position += pull - normal * pull.dot(normal).min(0.0) * (1.0 - give[index]);
            }
        }
    }
    let normals = means(&means(&normals(sheet, &positions)));
    for ((vertex, position), normal) in sheet.vertices.iter_mut().zip(positions).zip(normals) {
        (vertex.position, vertex.normal) =
            (position.into(), Vec3::from(normal).normalize_or(Vec3::Z));
    }
}

fn normals(sheet: &Sheet, positions: &[Vec3A]) -> Vec<Vec3A> {
    let mut normals = vec![Vec3A::ZERO; positions.len()];
    for triangle in &sheet.triangles {
        let normal = Vec3A::from(area_normal(
            triangle.map(|it| positions[it as usize].into()),
        ));
        triangle
            .iter()
            .for_each(|&it| normals[it as usize] += normal);
    }
    normals
}
