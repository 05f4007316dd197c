//! Clips: which poses are taken, and where they put each vertex.

use glam::{Affine3A, Mat4, Vec2, Vec3, Vec3Swizzles};
use serde_json::json;

use super::*;
use crate::support::Random;
use crate::support::gltf::Mesh;

const SCALE: f32 = 20.0;
const FRONT: &str =
    "clips = [\"*\"]\ncamera = { size = 160, pitch = 0, pixels_per_unit = 20, antialias = false }";

/// A red unit square, node 0, above a white floor that is 7 wide and stands on the origin.
fn stage() -> Gltf {
    let mut model = Gltf::new();
    model.add(
        &Mesh::quad(),
        unlit(Vec3::X),
        json!({"translation": [0, 1, 0]}),
    );
    model.add(
        &Mesh::quad(),
        unlit(Vec3::ONE),
        json!({"scale": [7, 0.2, 1], "translation": [0, 0.1, -1]}),
    );
    model
}

/// The middle of what is red in each frame of the clip `move`, in the model's units.
fn red_path(model: &Gltf, settings: &str) -> Vec<Vec2> {
    let sheet = Sheet::of(model, &format!("{settings}\n{FRONT}"));
    let pivot = sheet.pivot("model/move/0/0");
    let middle = |frame: &RgbaImage| {
        let [low, high] = extent(frame, is_red).unwrap();
        (low.midpoint(high) - pivot) * Vec2::new(1.0, -1.0) / SCALE
    };
    sheet.played("model/move/0").iter().map(middle).collect()
}

#[track_caller]
fn assert_path(path: &[Vec2], expected: &[[f32; 2]]) {
    let near = path
        .iter()
        .zip(expected)
        .all(|(at, &expected)| at.abs_diff_eq(expected.into(), 0.6 / SCALE));
    assert!(
        path.len() == expected.len() && near,
        "{path:?} is not {expected:?}"
    );
}

fn rising(keys: &[(f32, f32)]) -> Gltf {
    let mut model = stage();
    let keys: Vec<_> = keys
        .iter()
        .map(|&(time, height)| (time, [0.0, height, 0.0]))
        .collect();
    model.clip("move", 0, "translation", &keys);
    model
}

#[test]
fn a_clip_that_plays_once_shows_its_last_pose_and_a_loop_does_not_repeat_its_first() {
    let once = rising(&[(0.0, 1.0), (1.0, 4.0)]);
    let cycle = rising(&[(0.0, 1.0), (0.5, 3.0), (1.0, 1.0)]);
    let upright = |heights: [f32; 4]| heights.map(|height| [0.0, height]);
    assert_path(
        &red_path(&once, "poses = 4"),
        &upright([1.0, 2.0, 3.0, 4.0]),
    );
    assert_path(&red_path(&once, "fps = 3"), &upright([1.0, 2.0, 3.0, 4.0]));
    assert_path(
        &red_path(&cycle, "poses = 4"),
        &upright([1.0, 2.0, 3.0, 2.0]),
    );
    assert_path(&red_path(&cycle, "fps = 4"), &upright([1.0, 2.0, 3.0, 2.0]));
    let sheet = Sheet::of(&cycle, &format!("poses = 4\n{FRONT}"));
    assert_eq!(sheet.json["frames"]["model/move/0/1"]["duration"], 250);
}

#[test]
fn steps_and_cubic_splines_follow_their_formulas() {
    let mut steps = rising(&[(0.0, 1.0), (0.3, 2.0), (0.9, 4.0)]);
    steps.json["animations"][0]["samplers"][0]["interpolation"] = "STEP".into();
    assert_path(
        &red_path(&steps, "poses = 4"),
        &[[0.0, 1.0], [0.0, 2.0], [0.0, 2.0], [0.0, 4.0]],
    );

    // Over two seconds, these tangents give y = 1 + t^3 / 2.
    let mut spline = rising(&[(0.0, 0.0), (2.0, 0.0)]);
    let keys = spline.accessor(&[9.0, 1.0, 0.0, 6.0, 5.0, 9.0].map(|y| [0.0, y, 0.0]));
    spline.json["animations"][0]["samplers"][0]["output"] = keys.into();
    spline.json["animations"][0]["samplers"][0]["interpolation"] = "CUBICSPLINE".into();
    let expected = [0.0_f32, 0.5, 1.0, 1.5, 2.0].map(|time| [0.0, 1.0 + time.powi(3) / 2.0]);
    assert_path(&red_path(&spline, "poses = 5"), &expected);
}

#[test]
fn rotations_turn_evenly_the_short_way_round() {
    let mut model = stage();
    model.json["nodes"][0]["translation"] = json!([2, 0, 0]);
    let arm = model.push("nodes", json!({"translation": [0, 1, 0], "children": [0]}));
    let (sin, cos) = 80_f32.to_radians().sin_cos();
    model.clip(
        "move",
        arm,
        "rotation",
        &[(0.0, [0.0, 0.0, 0.0, 1.0]), (1.0, [0.0, 0.0, -sin, -cos])],
    );
    let expected = [0.0_f32, 40.0, 80.0, 120.0, 160.0]
        .map(|angle| (Vec2::from_angle(angle.to_radians()) * 2.0 + Vec2::Y).into());
    assert_path(&red_path(&model, "poses = 5"), &expected);
}

#[test]
fn a_clip_that_stretches_far_beyond_the_rest_pose_is_not_clipped() {
    let mut model = Gltf::of(&Mesh::cube(), json!({}));
    model.clip(
        "stretch",
        0,
        "scale",
        &[(0.0, [1.0; 3]), (0.5, [2.0, 9.0, 1.0]), (1.0, [1.0; 3])],
    );
    model.clip("idle", 0, "scale", &[(0.0, [1.0; 3]), (1.0, [1.0; 3])]);
    let sheet = Sheet::of(
        &model,
        "clips = [\"*\"]\nposes = 4\ncamera = { size = 64, directions = 3 }",
    );
    assert_eq!(sheet.names().len(), 2 * 3 * 4);
    for name in sheet.names() {
        let [low, high] = silhouette(&sheet.frame(name));
        assert!(
            low.min_element() >= 1.0 && high.max_element() <= 63.0,
            "{name}"
        );
        assert_eq!(sheet.pivot(name), sheet.pivot("model/idle/0/0"));
    }
    assert_eq!(
        sheet.frame("model/stretch/1/0"),
        sheet.frame("model/idle/1/0")
    );
}

#[test]
fn a_walk_whose_root_travels_stays_in_place_and_keeps_its_bounce() {
    let mut model = Gltf::new();
    model.add(
        &Mesh::quad(),
        unlit(Vec3::X),
        json!({"translation": [0, 0.5, 0]}),
    );
    let root = model.push("nodes", json!({"children": [0]}));
    model.clip(
        "move",
        root,
        "translation",
        &[
            (0.0, [0.0; 3]),
            (0.5, [1.0, 1.0, 0.0]),
            (1.0, [6.0, 0.0, 0.0]),
        ],
    );
    assert_path(
        &red_path(&model, "poses = 4"),
        &[[0.0, 0.5], [0.0, 1.0], [0.0, 1.5], [0.0, 1.0]],
    );
    assert_path(
        &red_path(&model, "poses = 3\nroot_motion = true"),
        &[[0.0, 0.5], [1.0, 1.5], [6.0, 0.5]],
    );
}

#[test]
fn a_root_is_held_in_place_even_if_a_planted_foot_stays_behind() {
    let mut model = stage();
    let root = model.push("nodes", json!({"children": [0, 1]}));
    model.clip(
        "move",
        root,
        "translation",
        &[(0.0, [0.0; 3]), (1.0, [2.0, 0.0, 0.0])],
    );
    let planted = model.clip(
        "",
        0,
        "translation",
        &[(0.0, [0.0, 1.0, 0.0]), (1.0, [-2.0, 1.0, 0.0])],
    );
    model.merge_clip(planted);
    assert_path(&red_path(&model, "poses = 2"), &[[0.0, 1.0], [-2.0, 1.0]]);
}

#[test]
fn a_part_that_slides_while_the_rest_stands_is_not_root_motion() {
    let mut model = stage();
    model.clip(
        "move",
        0,
        "translation",
        &[(0.0, [-2.0, 1.0, 0.0]), (1.0, [2.0, 1.0, 0.0])],
    );
    assert_path(
        &red_path(&model, "poses = 3"),
        &[[-2.0, 1.0], [0.0, 1.0], [2.0, 1.0]],
    );
}

#[test]
fn skinned_and_morphed_vertices_match_a_plain_reference() {
    let mut random = Random(7);
    let mut number = |range: f32| (random.below(2001) as f32 / 1000.0 - 1.0) * range;
    let strip = (0..4)
        .map(|row| Mesh::quad().moved(Affine3A::from_translation(Vec3::Y * (1.5 + row as f32))));
    let strip = strip.fold(Mesh::default(), Mesh::join);
    let offsets: Vec<[f32; 3]> = (0..16).map(|_| [number(0.3), number(0.3), 0.0]).collect();
    let shares: Vec<f32> = (0..16).map(|_| 0.5 + number(0.5)).collect();

    let mut model = stage();
    // A skinned mesh's own transform counts for nothing.
    let body = model.add(
        &strip,
        unlit(Vec3::X),
        json!({"skin": 0, "translation": [50, 0, 0]}),
    );
    model.json["nodes"][0] = json!({"translation": [0, 1, 0], "children": [body + 1]});
    let elbow = model.push("nodes", json!({"translation": [0, 2, 0]}));
    let binds = [1.0, 3.0].map(|height| Mat4::from_translation(Vec3::Y * -height));
    let skin = json!({"joints": [0, elbow], "inverseBindMatrices": model.accessor(&binds.map(|bind| bind.to_cols_array()))});
    model.push("skins", skin);
    let weights: Vec<_> = shares
        .iter()
        .map(|share| [*share, 1.0 - share, 0.0, 0.0])
        .collect();
    model.skin_mesh(2, &[[1, 0, 0, 0]; 16], &weights);
    model.json["meshes"][2]["primitives"][0]["targets"] =
        json!([{"POSITION": model.accessor(&offsets)}]);
    let (sin, cos) = 0.6_f32.sin_cos();
    model.clip(
        "move",
        elbow,
        "rotation",
        &[(0.0, [0.0, 0.0, 0.0, 1.0]), (1.0, [0.0, 0.0, sin, cos])],
    );
    let morph = model.clip("", body, "weights", &[(0.0, [0.0]), (1.0, [1.0])]);
    model.merge_clip(morph);

    let sheet = Sheet::of(&model, &format!("poses = 3\n{FRONT}"));
    let pivot = sheet.pivot("model/move/0/0");
    for (frame, time) in sheet.played("model/move/0").iter().zip([0.0, 0.5, 1.0]) {
        let bent =
            Mat4::from_translation(Vec3::Y * 3.0) * Mat4::from_rotation_z(1.2 * time) * binds[1];
        let on_screen = |vertex: u32| {
            let at = vertex as usize;
            let morphed = Vec3::from(strip.positions[at]) + Vec3::from(offsets[at]) * time;
            pivot
                + morphed
                    .lerp(bent.transform_point3(morphed), shares[at])
                    .xy()
                    * Vec2::new(SCALE, -SCALE)
        };
        let covers = |point: Vec2| {
            strip.indices.chunks(3).any(|corners| {
                let [a, b, c] = [0, 1, 2].map(|corner| on_screen(corners[corner]) - point);
                let sides = Vec3::new(a.perp_dot(b), b.perp_dot(c), c.perp_dot(a));
                sides.min_element() >= 0.0 || sides.max_element() <= 0.0
            })
        };
        let wrong = (frame.enumerate_pixels()).filter(|&(x, y, pixel)| {
            (pixel[3] > 0 && is_red(pixel)) != covers(Vec2::new(x as f32, y as f32) + 0.5)
        });
        let wrong = wrong.count();
        assert!(wrong <= 8, "{wrong} pixels are wrong at time {time}");
    }
}

#[test]
fn a_pattern_must_match_a_clip_in_some_model_and_the_others_stand_at_rest() {
    let manifest = |clips: &str| {
        format!(
            "[atlas.out]\ninput = \"*.glb\"\nclips = {clips}\nposes = 2\ncamera = {{ size = 16 }}"
        )
    };
    let project = Project::new(&manifest(r#"["mo*"]"#));
    project.write("lift.glb", rising(&[(0.0, 1.0), (1.0, 2.0)]).glb());
    project.write("still.glb", stage().glb());
    project.build();
    assert_eq!(
        Sheet::read(&project, "out").names(),
        ["lift/move/0/0", "lift/move/0/1", "still/0"]
    );
    project.write("pipeline.toml", manifest(r#"["move", "Walk"]"#));
    project
        .run(&["build"])
        .assert_failed(1, &["`Walk`", "the clips are move"]);
}

#[test]
fn a_flipbook_plays_each_clip_and_direction_across_its_frames() {
    let settings = "frames = 2\nclips = [\"*\"]\ncamera = { size = 16, directions = 2 }";
    let project = project("flipbook", &rising(&[(0.0, 1.0), (1.0, 4.0)]), settings);
    project.build();
    let sheet = Sheet::read(&project, "model");
    assert_eq!(
        sheet.names(),
        [
            "model/move/0/0",
            "model/move/0/1",
            "model/move/1/0",
            "model/move/1/1"
        ]
    );
    let played = sheet.played("model/move/1");
    assert!(silhouette(&played[1])[0].y < silhouette(&played[0])[0].y);
}

#[test]
fn a_clip_with_too_many_frames_is_refused_at_once() {
    let project = project(
        "atlas",
        &rising(&[(0.0, 1.0), (1e9, 2.0)]),
        "clips = [\"*\"]",
    );
    project
        .run(&["build"])
        .assert_failed(1, &["model.glb", "past the limit"]);
}

#[test]
fn poses_alone_plays_every_clip_and_a_glob_counts_letters() {
    let mut model = Gltf::of(&Mesh::cube(), json!({}));
    for name in ["café", "nap"] {
        model.clip(name, 0, "scale", &[(0.0, [1.0; 3]), (1.0, [2.0; 3])]);
    }
    let animations = |settings: &str| {
        let project = Project::new(&format!(
            "[atlas.a]\ninput = 'm.glb'\ncamera = {{ size = 8 }}\nposes = 2\n{settings}"
        ));
        project.write("m.glb", model.glb());
        project.build();
        let data = project.json("output/a/a.json");
        data["animations"]
            .as_object()
            .unwrap()
            .keys()
            .cloned()
            .collect::<Vec<_>>()
    };
    assert_eq!(animations(""), ["m/café/0", "m/nap/0"]);
    assert_eq!(animations("clips = 'caf?'"), ["m/café/0"]);
}
