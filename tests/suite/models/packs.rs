//! Characters as packs ship them: clips in other files, and gear to attach.

use glam::Affine3A;

use super::*;
use crate::support::gltf::Mesh;

/// A white body of height 2, with a node `hand` at its upper right that holds a green `dagger`.
fn knight() -> Gltf {
    let mut model = Gltf::new();
    let dagger = model.add(
        &Mesh::quad(),
        unlit(Vec3::Y),
        json!({"name": "dagger", "scale": [0.2, 0.2, 0.2]}),
    );
    let hand = model.push(
        "nodes",
        json!({"name": "hand", "translation": [1.5, 1.5, 0], "children": [dagger]}),
    );
    model.add(
        &Mesh::quad().moved(
            Affine3A::from_translation(Vec3::Y) * Affine3A::from_scale(Vec3::new(1.0, 2.0, 1.0)),
        ),
        unlit(Vec3::ONE),
        json!({"name": "body", "children": [hand]}),
    );
    model
}

fn moves(bone: &str, clip: &str) -> Vec<u8> {
    let mut model = Gltf::new();
    model.push("nodes", json!({"name": "spare"}));
    let node = model.push("nodes", json!({"name": bone}));
    model.clip(
        clip,
        node,
        "translation",
        &[(0.0, [1.5, 1.5, 0.0]), (1.0, [1.5, 0.5, 0.0])],
    );
    model.glb()
}

const ARMED: &str = "camera = { height = 40, pitch = 0 }\nattach = [{ path = 'axe.glb', to = 'hand', position = [0, 0.25, 0], rotation = [0, 0, 90], scale = 0.5 }]";

fn armed(keys: &str) -> Project {
    let project = project("atlas", &knight(), &format!("{ARMED}\n{keys}"));
    project.write(
        "axe.glb",
        Gltf::of(
            &Mesh::quad().moved(Affine3A::from_scale(Vec3::new(4.0, 1.0, 1.0))),
            unlit(Vec3::X),
        )
        .glb(),
    );
    project
}

#[test]
fn gear_is_fixed_to_its_node_at_the_casts_scale_and_is_a_tracked_input() {
    for hide in ["'dagger'", "'hand'", "['*', '!body', '!axe']"] {
        let project = armed(&format!("hide = {hide}"));
        project.build();
        let sheet = Sheet::read(&project, "out");
        let (frame, pivot) = (sheet.frame("model/0"), sheet.pivot("model/0"));
        let body = extent(&frame, |pixel| pixel[2] > 200 && pixel[3] > 127).unwrap();
        let axe = extent(&frame, |pixel| is_red(pixel) && pixel[3] > 127).unwrap();
        assert_eq!(
            (body[1] - body[0], axe[1] - axe[0]),
            (Vec2::new(20.0, 40.0), Vec2::new(10.0, 40.0))
        );
        assert!(
            (axe[0].x - body[0].x - 35.0).abs() <= 1.0
                && (pivot.y - axe[0].y - 55.0).abs() <= 1.0
                && frame.height() <= 58
        );
        project.write("axe.glb", Gltf::of(&Mesh::quad(), unlit(Vec3::X)).glb());
        assert_eq!(project.build().finished()["baked"], 1);
    }
}

#[test]
fn clips_from_other_files_move_the_nodes_of_the_same_names() {
    let project = armed("clips_from = 'moves/*.glb'\nposes = 2");
    project.write("moves/chop.glb", moves("hand", "mixamo.com"));
    project.write("moves/more.glb", moves("hand", "Drop"));
    project.build();
    let sheet = Sheet::read(&project, "out");
    for clip in ["chop", "Drop"] {
        let tops = Vec::from_iter(
            sheet
                .played(&format!("model/{clip}/0"))
                .iter()
                .map(|frame| extent(frame, is_red).unwrap()[0].y),
        );
        assert_eq!(tops[1] - tops[0], 20.0);
    }
    project.write("moves/more.glb", moves("tail", "Wag"));
    project
        .run(&["build"])
        .assert_failed(1, &["pipeline.toml:5", "moves/more.glb", "`tail`"]);
}

#[test]
fn a_node_or_a_file_that_is_not_there_is_named() {
    let project = armed("");
    project.write(
        "pipeline.toml",
        project.text("pipeline.toml").replace("'hand'", "'paw'"),
    );
    project
        .run(&["build"])
        .assert_failed(1, &["pipeline.toml:4", "`paw`", "body, dagger, hand"]);
    armed("clips_from = 'moves/*.glb'")
        .run(&["build"])
        .assert_failed(2, &["pipeline.toml:5", "moves"]);
}

#[test]
fn roll_turns_the_picture_and_height_holds_in_perspective() {
    let rolled =
        Sheet::of(&knight(), "camera = { height = 40, pitch = 0, roll = 90 }").frame("model/0");
    let [body, dagger] =
        [255, 0].map(|blue| extent(&rolled, |pixel| pixel[2] == blue && pixel[3] > 127).unwrap());
    assert!(
        body[1] - body[0] == Vec2::new(40.0, 20.0)
            && dagger[0].y < body[0].y
            && dagger[0].x < body[0].x + 20.0
    );
    let [top, bottom] = silhouette(
        &Sheet::of(
            &knight(),
            "camera = { height = 40, pitch = 0, projection = 'perspective' }",
        )
        .frame("model/0"),
    );
    assert!((bottom.y - top.y - 40.0).abs() <= 1.0 && top.min_element() > 0.0);
}
