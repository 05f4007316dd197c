//! Clips that use `KHR_animation_pointer`.

use super::*;
use crate::support::gltf::Mesh;

fn add_clip<const N: usize>(model: &mut Gltf, name: &str, pointer: &str, values: [[f32; N]; 2]) {
    let clip = model.clip(name, 0, "pointer", &[(0.0, values[0]), (1.0, values[1])]);
    model.json["animations"][clip]["channels"][0]["target"] =
        json!({"path": "pointer", "extensions": {"KHR_animation_pointer": {"pointer": pointer}}});
    model.json["extensionsUsed"] = json!(["KHR_animation_pointer"]);
}

#[test]
fn node_morph_and_material_pointers_play() {
    let mut model = Gltf::of(&Mesh::quad(), unlit(Vec3::X));
    model.json["meshes"][0]["primitives"][0]["targets"] =
        json!([{"POSITION": model.accessor(&[[0.0, 1.0, 0.0]; 4])}]);
    add_clip(
        &mut model,
        "node",
        "/nodes/0/translation",
        [[0.0; 3], [0.0, 1.0, 0.0]],
    );
    add_clip(&mut model, "morph", "/nodes/0/weights", [[0.0], [1.0]]);
    add_clip(
        &mut model,
        "paint",
        "/materials/0/pbrMetallicRoughness/baseColorFactor",
        [[1.0, 0.0, 0.0, 1.0], [0.0, 0.0, 1.0, 1.0]],
    );
    let sheet = Sheet::of(&model, "poses = 2\ncamera = { size = 42, pitch = 0 }");
    for clip in ["node", "morph"] {
        let tops = Vec::from_iter(
            sheet
                .played(&format!("model/{clip}/0"))
                .iter()
                .map(|frame| silhouette(frame)[0].y),
        );
        assert_eq!(tops, [21.0, 1.0], "{clip}");
    }
    let colors = Vec::from_iter(
        sheet
            .played("model/paint/0")
            .iter()
            .map(|frame| frame[(21, 30)].0),
    );
    assert_eq!(colors, [[255, 0, 0, 255], [0, 0, 255, 255]]);
}

#[test]
fn a_pointer_that_no_picture_shows_is_named() {
    let mut model = Gltf::of(&Mesh::quad(), unlit(Vec3::X));
    model.push(
        "cameras",
        json!({"type": "perspective", "perspective": {"yfov": 1, "znear": 1}}),
    );
    add_clip(
        &mut model,
        "zoom",
        "/cameras/0/perspective/yfov",
        [[1.0], [0.5]],
    );
    let run = project("atlas", &model, "clips = '*'").build();
    assert!(
        run.events("baked")[0]["note"]
            .as_str()
            .unwrap()
            .contains("/cameras/0/perspective/yfov")
    );
}

#[test]
fn an_animated_colour_gives_the_same_colours_on_a_baked_map() {
    let mut model = Gltf::of(&Mesh::quad(), colored([0.5, 0.5, 0.5]));
    add_clip(
        &mut model,
        "paint",
        "/materials/0/pbrMetallicRoughness/baseColorFactor",
        [[0.2, 0.5, 0.0, 1.0], [0.8, 0.25, 0.0, 1.0]],
    );
    let Baked {
        project,
        model: written,
        ..
    } = bake(&model, NO_SNOW);
    assert_same_colors(&Model::open(&project.path("model.glb")), &written, 0.0);
    let clip = &written.json["animations"][0];
    let keys = written
        .accessor(
            &clip["samplers"][clip["channels"][0]["sampler"].as_u64().unwrap() as usize]["output"],
        )
        .unwrap();
    assert_eq!(keys, [[0.25, 1.0, 0.0, 1.0], [1.0, 0.5, 0.0, 1.0]]);
}
