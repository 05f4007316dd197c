//! What a surface shader is told of the mesh around a point.

use glam::Affine3A;

use super::*;
use crate::models::reader::Model;
use crate::support::gltf::Mesh;

/// A member of `Surface` over a cube of side 2 that stands on a floor of side 8, each with its point's place.
fn measured(value: &str) -> Vec<(Vec3, f32)> {
    let mut model = Gltf::of(
        &Mesh::floor().moved(Affine3A::from_scale(Vec3::splat(8.0))),
        json!({}),
    );
    model.add(
        &Mesh::cube(),
        json!({}),
        json!({"translation": [0, 1, 0], "scale": [2, 2, 2]}),
    );
    let project = model_project(
        "texture",
        &model,
        "size = 1024\nrecipe = [{ effect = 'fx.wgsl' }]",
    );
    project.write("fx.wgsl", format!("fn surface(before: Surface) -> Surface {{ var point = before; point.roughness = {value}; return point; }}"));
    project.build();
    let written = Model::open(&project.path("output/m/m.glb"));
    written
        .points(100_000)
        .iter()
        .map(|point| {
            (
                written
                    .at(point, |corner| corner.position.extend(0.0))
                    .truncate(),
                written.finish(point).x,
            )
        })
        .collect()
}

#[track_caller]
fn assert_near_place(points: &[(Vec3, f32)], place: [f32; 3], expected: f32, tolerance: f32) {
    let near = Vec::from_iter(
        points
            .iter()
            .filter(|(at, _)| {
                ((*at - Vec3::from(place)) * Vec3::new(1.0, 1.0, 0.1)).length() < 0.03
            })
            .map(|(_, value)| value),
    );
    let mean = near.iter().copied().sum::<f32>() / near.len() as f32;
    assert!((mean - expected).abs() < tolerance, "{mean} at {place:?}");
}

#[test]
fn occlusion_is_a_half_at_the_foot_of_a_wall_and_nothing_in_the_open() {
    let points = measured("point.ambient_occlusion * step(0.0, point.smooth_normal.y)");
    assert_near_place(&points, [0.0, 2.0, 0.0], 1.0, 0.02);
    assert_near_place(&points, [1.06, 0.0, 0.0], 0.55, 0.1);
    assert_near_place(&points, [0.0, 0.0, 0.0], 0.0, 0.02);
}

#[test]
fn curvature_is_positive_on_an_edge_negative_in_a_crease_and_0_on_a_face() {
    let points = measured("0.5 + 0.5 * point.curvature");
    assert_near_place(&points, [0.0, 2.0, 0.0], 0.5, 0.02);
    assert_near_place(&points, [1.0, 2.0, 0.0], 0.9, 0.15);
    assert_near_place(&points, [1.04, 0.0, 0.0], 0.25, 0.2);
}

#[test]
fn height_runs_from_the_foot_to_the_top() {
    assert!(
        measured("point.height")
            .iter()
            .all(|(place, height)| (place.y / 2.0 - height).abs() < 0.02)
    );
}
