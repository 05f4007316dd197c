//! Files for the editors of Unity, Unreal and Godot.

use std::process::Command;

use serde_json::{Value, json};

use super::*;
use crate::sprites::art::*;
use crate::sprites::atlas::Atlas;
use crate::support::gltf::{Gltf, Mesh};
use crate::support::{Project, output_of, repository};

const META: &str = "output/a/a.png.meta";

fn unity_project() -> Project {
    let project = atlas_project(
        "engine = 'unity'\npivot = [0.5, 1]\nmaps = ['normal']",
        &[
            (
                "hero: \"one\"",
                &placed(&speckled(4, 5, 1), [1, 2], [10, 10]),
            ),
            ("tree", &blob([20, 30], 2)),
        ]
        .map(|(name, art)| (if cfg!(windows) { &name[..4] } else { name }, art)),
    );
    project.build();
    project
}

#[test]
fn a_meta_folds_trim_into_the_pivot_and_imports_a_normal_page_as_data() {
    let project = unity_project();
    assert!(
        project.text(META).contains("pivot: {x: 1, y: -0.6}")
            && project.text(META).contains("textureType: 8")
    );
    let normal = project.text("output/a/a_normal.png.meta");
    assert!(normal.contains("sRGBTexture: 0") && normal.contains("textureType: 1"));
    let guid = normal
        .lines()
        .find_map(|line| line.strip_prefix("guid: "))
        .unwrap();
    assert!(project.text(META).contains(guid));
}

#[test]
fn what_unity_or_a_user_changed_in_a_meta_survives_and_is_no_edit() {
    let project = unity_project();
    let ours = project.text(META);
    let guid = ours.lines().nth(1).unwrap();
    let id = ours
        .lines()
        .find_map(|line| line.strip_prefix("      tree: "))
        .unwrap();
    project.write(
        META,
        ours.replace(guid, "guid: 0123456789abcdef0123456789abcdef")
            .replace(id, "21300002")
            .replace("aniso: 1", "aniso: 8\n    futureSetting: 3"),
    );
    assert_eq!(project.run(&["build", "--check"]).status, Some(0));
    project.write_png("in/bush.png", &blob([30, 30], 3));
    assert!(!project.build().stderr.contains("warning") && !project.path(".fxbake-kept").exists());
    let merged = project.text(META);
    for kept in [
        "guid: 0123456789abcdef0123456789abcdef",
        "aniso: 8\n    futureSetting: 3",
        "internalID: 21300002",
        "213: 21300002",
        "name: bush",
    ] {
        assert!(merged.contains(kept), "no {kept} in {merged}");
    }
}

#[test]
#[ignore = "needs Node and the packages of tests/clients"]
fn phasers_parser_of_unitys_format_finds_every_sprite() {
    let project = atlas_project(
        "engine = 'unity'",
        &[
            ("bush", &blob([30, 20], 1)),
            ("tree", &blob([20, 30], 2)),
            ("rock", &blob([9, 9], 3)),
        ],
    );
    let atlas = Atlas::build(&project);
    let height = atlas.pages[0].image.height().to_string();
    let found: Value = serde_json::from_str(&output_of(
        Command::new("node")
            .arg(repository("tests/clients/read_meta.js"))
            .arg(project.path(META))
            .arg(height),
    ))
    .unwrap();
    for name in atlas.frame_names() {
        assert_eq!(found[name], json!(atlas.rect(name)));
    }
}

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

#[test]
#[ignore = "needs Mono"]
fn the_editor_script_makes_a_clip_of_each_animation() {
    let project = atlas_project(
        "engine = 'unity'\nmax_size = 24\nfps = 10\nloop = false",
        &[
            ("run_1", &speckled(16, 16, 1)),
            ("run_2", &speckled(16, 16, 2)),
        ],
    );
    project.build();
    let sources = [
        "examples/unity/FxbakeClips.cs",
        "tests/clients/UnityMock.cs",
    ]
    .map(repository);
    output_of(
        Command::new("mcs")
            .args([
                "-warn:4",
                "-warnaserror",
                "-r:System.Runtime.Serialization",
                "-out:clips.exe",
            ])
            .args(sources)
            .current_dir(project.path("")),
    );
    let clips = output_of(
        Command::new("mono")
            .args(["clips.exe", "output/a/a.json"])
            .current_dir(project.path("")),
    );
    assert_eq!(clips.trim(), "output/a/a.run.anim False run_1=0 run_2=100");
}
