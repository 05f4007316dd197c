//! Files for the editors of Unreal and Godot, and the packing of loose maps.

use serde_json::json;

use super::*;
use crate::sprites::art::*;
use crate::support::Project;
use crate::support::gltf::{Gltf, Mesh};

#[test]
fn paper2d_gets_pivots_and_a_normal_page_with_green_down() {
    let [unreal, plain] = ["engine = 'unreal'", ""].map(|engine| {
        atlas_project(
            &format!("{engine}\npivot = [0.5, 1]\nmaps = ['normal']"),
            &[("blob", &blob([30, 30], 1))],
        )
    });
    let _ = (unreal.build(), plain.build());
    assert_eq!(
        unreal.names("a"),
        ["a.paper2dsprites", "a.png", "a_Normal.png"]
    );
    assert_eq!(
        unreal.json("output/a/a.paper2dsprites")["frames"]["blob"]["pivot"],
        json!({"x": 0.5, "y": 1.0})
    );
    let (down, up) = (
        unreal.image("output/a/a_Normal.png"),
        plain.image("output/a/a_normal.png"),
    );
    assert!(
        down != up
            && down
                .pixels()
                .zip(up.pixels())
                .all(|(down, up)| down[1].abs_diff(255 - up[1]) <= 1 && down[0] == up[0])
    );
}

#[test]
fn loose_maps_are_packed_for_the_engine_and_the_glb_as_gltf_says() {
    let baked = |engine: &str| {
        let project = Project::new(&format!("{engine}\n[texture.t]\ninput = 'm.glb'\nsize = 8"));
        let mut model = Gltf::new();
        let material = json!({"normalTexture": model.texture(&solid(8, 8, [128, 218, 218, 255])), "pbrMetallicRoughness": {"metallicFactor": 0.2, "roughnessFactor": 0.4}});
        model.add(&Mesh::quad(), material, json!({}));
        project.write("m.glb", model.glb());
        project.build();
        (
            ["orm", "normal"].map(|map| project.image(&format!("output/t/m_{map}.png"))[(0, 0)].0),
            project.read("output/t/m.glb"),
        )
    };
    let (plain, unity, unreal) = (
        baked(""),
        baked("engine = 'unity'"),
        baked("engine = 'unreal'"),
    );
    assert_eq!(
        (unity.0[0], unreal.0[0]),
        ([51, 255, 0, 153], [255, 102, 51, 255])
    );
    assert_eq!((unity.0[1][1], unreal.0[1][1]), (218, 37));
    assert!(plain.1 == unity.1 && plain.1 == unreal.1);
}

#[test]
fn godot_gets_the_normal_page_and_the_filter() {
    let project = atlas_project(
        "engine = 'godot'\nmaps = ['normal']\nfilter = 'nearest'",
        &[("blob", &blob([30, 30], 1))],
    );
    project.build();
    let text = project.text("output/a/a.tres");
    assert!(
        text.contains("path=\"a_normal.png\"")
            && text.contains("normal_texture = ")
            && text.contains("texture_filter = 1")
    );
}
