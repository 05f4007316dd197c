//! Where the camera stands, and how it frames a model.

use glam::{Vec2, Vec3};
use serde_json::json;

use super::*;
use crate::support::gltf::Mesh;

/// A white pillar with a small red cube out on its +X side, far from the origin.
fn signpost() -> Gltf {
    let mut model = Gltf::new();
    model.add(
        &Mesh::cube(),
        unlit(Vec3::ONE),
        json!({"name": "pillar", "scale": [1, 4, 1], "translation": [100, 52, 0]}),
    );
    model.add(
        &Mesh::cube(),
        unlit(Vec3::X),
        json!({"name": "Sign [L]", "scale": [0.5, 0.5, 0.5], "translation": [101.5, 53, 0]}),
    );
    model
}

#[test]
fn directions_go_round_the_model_from_its_front_towards_its_plus_x_side() {
    let sheet = Sheet::of(
        &signpost(),
        "camera = { size = 64, directions = 4, pitch = 0 }",
    );
    assert_eq!(sheet.names(), ["model/0", "model/1", "model/2", "model/3"]);
    let sign =
        |name| extent(&sheet.frame(name), is_red).map(|[low, high]| low.midpoint(high).x.round());
    assert!(sign("model/0").unwrap() > 40.0 && sign("model/2").unwrap() < 24.0);
    assert_eq!([sign("model/1"), sign("model/3")], [Some(32.0), None]);
}

#[test]
fn a_model_anywhere_fills_its_frames_with_a_pixel_to_spare() {
    for lens in [
        "",
        ", antialias = false",
        ", projection = \"perspective\", fov = 50",
    ] {
        let sheet = Sheet::of(
            &signpost(),
            &format!("camera = {{ size = 64, directions = 8{lens} }}"),
        );
        let margins = sheet.names().into_iter().map(|name| {
            assert_eq!(sheet.pivot(name), sheet.pivot("model/0"));
            let [low, high] = silhouette(&sheet.frame(name));
            low.min(64.0 - high).min_element()
        });
        let least = margins.fold(64.0, f32::min);
        assert!((1.0..=2.0).contains(&least), "{lens}: {least}");
    }
}

#[test]
fn the_pivot_is_on_the_ground_under_the_model() {
    let mut model = Gltf::new();
    model.add(&Mesh::cube(), json!({}), json!({"translation": [7, -3, 2]}));
    let sheet = Sheet::of(
        &model,
        "pivot = \"ground\"\ncamera = { size = 64, pitch = 30, pixels_per_unit = 20, antialias = false }",
    );
    let ([low, high], pivot) = (silhouette(&sheet.frame("model/0")), sheet.pivot("model/0"));
    // The near bottom edge is half a unit in front of the pivot, so 20 x 0.5 x sin 30 lower.
    assert!(
        pivot.abs_diff_eq(Vec2::new(low.midpoint(high).x, high.y - 5.0), 0.01),
        "{pivot}"
    );
    assert_eq!(high.x - low.x, 20.0);
}

#[test]
fn a_frame_too_small_for_its_scale_grows_and_clips_nothing() {
    let frame = Sheet::of(
        &signpost(),
        "camera = { size = 64, pitch = 0, pixels_per_unit = 20, antialias = false }",
    )
    .frame("model/0");
    let [low, high] = silhouette(&frame);
    assert_eq!((frame.width(), high - low), (64, Vec2::new(45.0, 80.0)));
}

#[test]
fn perspective_follows_the_distance_and_the_field_of_view() {
    let model = Gltf::of(&Mesh::quad(), unlit(Vec3::ONE));
    let camera = "camera = { size = 64, pitch = 0, projection = \"perspective\", fov = 90, distance = 2, antialias = false }";
    assert_eq!(
        silhouette(&Sheet::of(&model, camera).frame("model/0")),
        [Vec2::splat(24.0), Vec2::splat(40.0)]
    );
}

#[test]
fn hide_leaves_out_nodes_with_their_children() {
    let mut model = signpost();
    model.push("nodes", json!({"name": "arm", "children": [1]}));
    for pattern in ["a*", "Sign [L]"] {
        let frame = Sheet::of(
            &model,
            &format!("hide = [\"{pattern}\"]\ncamera = {{ size = 32 }}"),
        )
        .frame("model/0");
        assert_eq!(extent(&frame, is_red), None);
        let [low, high] = silhouette(&frame);
        assert_eq!(low.x + high.x, 32.0);
    }
    let project = project("atlas", &model, "hide = [\"sword\"]");
    project
        .run(&["build"])
        .assert_failed(1, &["sword", "Sign [L], arm, pillar"]);
}

#[test]
fn a_flipbook_turns_a_keyframed_camera() {
    let project = project(
        "flipbook",
        &signpost(),
        "frames = 3\ncamera = { size = 64, pitch = 0, yaw = { from = 0, to = 180 } }",
    );
    project.build();
    let sheet = Sheet::read(&project, "model");
    assert_eq!(sheet.names(), ["model/0", "model/1", "model/2"]);
    let side = |name| {
        let [low, high] = extent(&sheet.frame(name), is_red).unwrap();
        ((low.midpoint(high).x - sheet.pivot(name).x) / 8.0)
            .round()
            .clamp(-1.0, 1.0)
    };
    assert_eq!(
        ["model/0", "model/1", "model/2"].map(side),
        [1.0, 0.0, -1.0]
    );
}

#[test]
fn hard_pixels_have_the_pivot_on_a_corner_however_tight_the_frame() {
    let random = &mut Random(0);
    let entries = (0..24).map(|case| {
        let scale = between(random, 8.0, 20.0);
        let fit = match case % 4 {
            0 => format!("height = {scale}"),
            1 => format!("size = {}, projection = 'perspective'", scale as u32),
            _ => format!("size = {}, pixels_per_unit = {scale}", scale.ceil() as u32 + case % 2),
        };
        let pitch = [0.0, 2.0, 30.0][case as usize % 3];
        format!("{{ path = 'model.glb', name = '{case}', camera = {{ antialias = false, pitch = {pitch}, {fit} }} }},")
    });
    let project = Project::new(&format!(
        "[atlas.out]\ninput = [{}]",
        String::from_iter(entries)
    ));
    let cube = Mesh::cube().moved(glam::Affine3A::from_translation(Vec3::new(0.13, 0.5, 0.0)));
    project.write("model.glb", Gltf::of(&cube, unlit(Vec3::X)).glb());
    project.build();
    let sheet = Sheet::read(&project, "out");
    for name in sheet.names() {
        let pivot = sheet.pivot(name);
        assert!(pivot.abs_diff_eq(pivot.round(), 1e-3), "{name}: {pivot}");
    }
}
