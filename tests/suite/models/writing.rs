//! A written `.glb` has all that the original had.

use serde_json::json;

use super::*;
use crate::support::gltf::Mesh;

/// A model with something of everything: a skin, a morph target, a clip, extras, material
/// extensions and variants, GPU instances, lines, a second scene and a node of no size.
pub fn everything() -> Gltf {
    let mut model = Gltf::new();
    let texture = model.texture(&waves());
    let material = json!({
        "name": "paint", "extras": {"lacquer": 2.0}, "doubleSided": true,
        "pbrMetallicRoughness": {"baseColorTexture": texture}, "normalTexture": texture,
        "emissiveFactor": [1, 0, 0],
        "extensions": {
            "KHR_materials_clearcoat": {"clearcoatFactor": 1, "clearcoatTexture": texture},
            "KHR_materials_emissive_strength": {"emissiveStrength": 5},
        },
    });
    let cube = Mesh::cube();
    model.add(
        &cube,
        material,
        json!({"name": "body", "skin": 0, "extras": {"health": 3, "tags": []}}),
    );
    model.push("nodes", json!({"name": "hip", "children": [2]}));
    model.push("nodes", json!({"name": "knee", "translation": [0, 0.5, 0]}));
    let binds = model.accessor(&[glam::Mat4::IDENTITY.to_cols_array(); 2]);
    model.push(
        "skins",
        json!({"name": "rig", "joints": [1, 2], "inverseBindMatrices": binds}),
    );
    model.skin_mesh(0, &[[0, 1, 0, 0]; 24], &[[0.25, 0.75, 0.0, 0.0]; 24]);
    let offsets: Vec<[f32; 3]> = cube
        .positions
        .iter()
        .map(|&[x, y, z]| [y, z, 2.0 * x])
        .collect();
    model.json["meshes"][0]["primitives"][0]["targets"] =
        json!([{"POSITION": model.accessor(&offsets)}]);
    model.json["meshes"][0]["extras"] = json!({"targetNames": ["twist"]});
    let other_paint = model.push("materials", textured(texture));
    let mappings = json!([{"material": other_paint, "variants": [0]}]);
    model.json["meshes"][0]["primitives"][0]["extensions"] =
        json!({"KHR_materials_variants": {"mappings": mappings}});
    model.json["extensions"] = json!({"KHR_materials_variants": {"variants": [{"name": "other"}]}});
    model.clip(
        "kick",
        2,
        "translation",
        &[(0.0, [0.0; 3]), (1.0, [0.0, 1.0, 0.0])],
    );

    let instances =
        json!({"attributes": {"TRANSLATION": model.accessor(&[[3.0, 0.0, 0.0], [5.0, 0.0, 0.0]])}});
    let flat = Mesh {
        normals: Vec::new(),
        uvs: Vec::new(),
        ..Mesh::floor()
    };
    model.add(
        &flat,
        json!({"name": "tile"}),
        json!({"extensions": {"EXT_mesh_gpu_instancing": instances}}),
    );
    let mut wire = model.json["meshes"][1]["primitives"][0].clone();
    wire["mode"] = 1.into();
    model.json["meshes"][1]["primitives"]
        .as_array_mut()
        .unwrap()
        .push(wire);
    model.push(
        "nodes",
        json!({"name": "spark", "mesh": 1, "scale": [0, 0, 0]}),
    );
    model.push("nodes", json!({"name": "spare", "mesh": 1}));
    model.json["scenes"] = json!([{"nodes": [0, 1, 3, 4]}, {"name": "attic", "nodes": [5]}]);
    model.json["extras"] = json!({"made by": "us"});
    model.json["asset"]["copyright"] = "ours".into();
    model
}

#[test]
fn nodes_skins_clips_and_extras_are_as_they_were() {
    let source = everything();
    let baked = bake(&source, HARD_SNOW).model;
    for same in [
        "/nodes/0",
        "/nodes/1",
        "/nodes/2",
        "/scenes",
        "/extras",
        "/extensions",
        "/asset/copyright",
        "/skins/0/joints",
        "/skins/0/name",
        "/animations/0/name",
        "/animations/0/channels",
        "/meshes/0/extras",
        "/materials/0/name",
        "/materials/0/extras",
        "/materials/0/doubleSided",
        "/materials/0/extensions/KHR_materials_emissive_strength",
    ] {
        assert_eq!(
            baked.json.pointer(same),
            Some(source.json.pointer(same).unwrap()),
            "{same}"
        );
    }
    let keys = baked.accessor(&baked.json["animations"][0]["samplers"][0]["output"]);
    assert_eq!(keys.unwrap(), [[0.0; 3], [0.0, 1.0, 0.0]]);
}

#[test]
fn morph_targets_and_weights_follow_their_vertices_through_an_unwrap() {
    let baked = bake(&everything(), HARD_SNOW).model;
    let primitive = &baked.json["meshes"][0]["primitives"][0];
    let column = |reference| baked.accessor(reference).unwrap();
    let offsets: Vec<Vec<f32>> = (column(&primitive["attributes"]["POSITION"]).iter())
        .map(|at| vec![at[1], at[2], 2.0 * at[0]])
        .collect();
    assert_eq!(column(&primitive["targets"][0]["POSITION"]), offsets);
    assert_eq!(
        column(&primitive["attributes"]["WEIGHTS_0"]),
        vec![[0.25, 0.75, 0.0, 0.0]; offsets.len()]
    );
    assert_eq!(
        column(&primitive["attributes"]["JOINTS_0"]),
        vec![[0.0, 1.0, 0.0, 0.0]; offsets.len()]
    );
}

#[test]
fn the_textures_of_extensions_and_variants_still_lie_where_they_did() {
    let baked = bake(&everything(), HARD_SNOW);
    let (before, after) = (Model::open(&baked.project.path("model.glb")), &baked.model);
    let looks = |model: &Model, point: &Point| {
        let variant = model.json.pointer(
            "/meshes/0/primitives/0/extensions/KHR_materials_variants/mappings/0/material",
        );
        let variant = &model.json["materials"][variant.unwrap().as_u64().unwrap() as usize];
        let coat = &model.json["materials"][0]["extensions"]["KHR_materials_clearcoat"]["clearcoatTexture"];
        [coat, &variant["pbrMetallicRoughness"]["baseColorTexture"]]
            .map(|info| model.sample(info, point).unwrap())
    };
    let on_body = before
        .points(500)
        .into_iter()
        .filter(|point| point.triangle < 12);
    let mut astray = 0;
    for point in on_body {
        let ([coat, variant], [old_coat, old_variant]) =
            (looks(after, &point), looks(&before, &point));
        assert_eq!(variant, old_variant);
        astray += usize::from(!coat.abs_diff_eq(old_coat, 0.05) && coat.x > 0.0);
    }
    assert!(astray < 20, "{astray}");
}

#[test]
fn what_is_not_baked_keeps_its_original_material() {
    let baked = bake(&everything(), HARD_SNOW);
    assert!(baked.note.contains("2 of its meshes"), "{}", baked.note);
    let json = baked.model.json;
    let material = |node: usize, slot: usize| {
        let mesh = &json["meshes"][json["nodes"][node]["mesh"].as_u64().unwrap() as usize];
        &json["materials"][mesh["primitives"][slot]["material"].as_u64().unwrap() as usize]
    };
    assert!(material(3, 0)["pbrMetallicRoughness"]["baseColorTexture"].is_object());
    let (lines, of_no_size, in_another_scene) = (material(3, 1), material(4, 0), material(5, 0));
    assert_eq!(
        [lines, of_no_size, in_another_scene],
        [&json!({"name": "tile"}); 3]
    );
}

#[test]
#[ignore = "needs Node and the packages of tests/clients"]
fn every_way_of_baking_passes_the_khronos_validator() {
    let bakes = [
        HARD_SNOW.to_owned(),
        format!("uv = \"second\"\n{HARD_SNOW}"),
        "recipe = [{ effect = \"dissolve\" }]".to_owned(),
        "recipe = [{ effect = \"tint\", color = \"red\" }]".to_owned(),
        "uv = \"unwrap\"".to_owned(),
    ]
    .map(|settings| bake(&everything(), &settings));
    assert_valid(&bakes.each_ref().map(|baked| baked.project.path(WRITTEN)));
}
