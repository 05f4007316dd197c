//! Whatever the manifest accepts for an engine, the real engine draws right with the code of `docs/engines.md`, and with no warning.

mod matrix;

use std::collections::BTreeSet;
use std::process::Command;

use serde_json::{Value, json};

use matrix::Matrix;

use crate::sprites::art::{atlas_project, crop, speckled};
use crate::support::gltf::{Gltf, Mesh};
use crate::support::{Project, output_of, repository};

/// The first block of code in a section of the manual.
fn snippet(heading: &str) -> String {
    let manual = std::fs::read_to_string(repository("docs/engines.md")).unwrap();
    let section = manual.split_once(&format!("\n## {heading}")).unwrap().1;
    let block = section.split("```").nth(1).unwrap();
    block.split_once('\n').unwrap().1.to_owned()
}

/// `loads` names the formats that the manifest must accept beside PNG and JPEG.
fn bake(engine: &str, loads: &[&str]) -> Matrix {
    let matrix = Matrix::bake(engine);
    let accepted = BTreeSet::from_iter(matrix.cases.iter().map(|case| case.codec()));
    assert_eq!(
        accepted,
        loads.iter().copied().chain(["png", "jpeg"]).collect()
    );
    matrix.assert_varied();
    matrix
}

/// Calls a function of `tests/clients/formats.js`.
fn in_browser(project: &Project, engine: &str, call: &[&str]) -> String {
    let heading = match engine {
        "pixi" => "PixiJS",
        "three" => "three.js",
        _ => "Phaser",
    };
    project.write("snippet.js", snippet(heading));
    let mut node = Command::new("node");
    node.arg(repository("tests/clients/draw_formats.js"));
    output_of(node.arg(project.path("")).arg(engine).args(call))
}

fn in_godot(project: &Project, script: &str) {
    output_of(
        Command::new(repository("tests/clients/godot/run.sh"))
            .arg(project.path(""))
            .arg(script),
    );
}

fn assert_browser_draws(engine: &str, loads: &[&str]) {
    let matrix = bake(engine, loads);
    in_browser(&matrix.project, engine, &["draw", engine]);
    matrix.assert_drawn();
}

#[test]
#[ignore = "needs Node and Chromium"]
fn pixi_draws_every_setting() {
    assert_browser_draws("pixi", &["webp", "bc7", "astc", "basis"]);
}

#[test]
#[ignore = "needs Node and Chromium"]
fn phaser_3_draws_every_setting() {
    assert_browser_draws("phaser", &["webp", "bc7", "astc"]);
}

#[test]
#[ignore = "needs Node and Chromium"]
fn phaser_4_draws_every_setting() {
    assert_browser_draws("phaser4", &["webp", "bc7", "astc"]);
}

#[test]
#[ignore = "needs Node and Chromium"]
fn three_draws_every_setting() {
    assert_browser_draws("three", &["webp", "bc7", "astc", "basis"]);
}

#[test]
#[ignore = "needs Godot and Xvfb"]
fn godot_draws_every_setting() {
    let matrix = bake("godot", &["webp", "bc7", "astc", "basis"]);
    in_godot(&matrix.project, "draw_formats.gd");
    matrix.assert_drawn();
    // Godot has now rewritten each `.import`, which is no edit.
    assert_eq!(matrix.project.run(&["build", "--check"]).status, Some(0));
}

#[test]
#[ignore = "needs LÖVE and Xvfb"]
fn love_draws_every_setting() {
    let matrix = bake("love", &["bc7", "astc"]);
    matrix
        .project
        .copy_in(&repository("tests/clients/love"), ".");
    matrix.project.write("snippet.lua", snippet("LÖVE"));
    let mut love = Command::new("xvfb-run");
    output_of(
        love.args(["--auto-servernum", "love", "."])
            .current_dir(matrix.project.path("")),
    );
    matrix.assert_drawn();
}

/// Writes models with a colour, a normal and an ORM map into `models`.
fn write_models(project: &Project, count: u64) {
    for number in 0..count {
        let mut model = Gltf::new();
        let [color, normal, rough] =
            [0, 1, 2].map(|map| model.texture(&speckled(16, 16, 3 * number + map)));
        let metal_rough = json!({ "baseColorTexture": color, "metallicRoughnessTexture": rough });
        let material = json!({ "normalTexture": normal, "pbrMetallicRoughness": metal_rough });
        model.add(&Mesh::quad(), material, json!({}));
        project.write(&format!("models/m{number}.glb"), model.glb());
    }
}

#[test]
#[ignore = "needs Cargo, and builds Bevy's loaders"]
fn bevy_loads_every_setting_and_compiles_the_constants() {
    let project = bake("bevy", &["webp", "bc7", "astc", "basis"]).project;
    write_models(&project, 2);
    let frames = [1, 2, 3].map(|seed| speckled(30, 20, seed));
    for (name, art) in ["run_1", "run_2", "9 \u{5263}'s"].iter().zip(&frames) {
        project.write_png(
            &format!("heroes/{name}.png"),
            &crate::sprites::art::placed(art, [2, 4], [40, 40]),
        );
    }
    let more = "atlas.heroes = { engine = 'bevy', input = 'heroes', pivot = [0.5, 1], fps = 10, maps = ['normal'] }\n\
        texture.own = { engine = 'bevy', input = 'models', images = ['basis', 'webp', 'jpeg'] }\n\
        texture.kit = { engine = 'bevy', input = 'models', images = ['basis', 'png'], shared = true, size = 64 }";
    project.write("pipeline.toml", project.text("pipeline.toml") + more);
    project.build();
    project.copy_in(&project.path("output/heroes"), "assets/heroes");
    project.write("src/snippet.rs", snippet("Bevy"));
    output_of(Command::new(repository("tools/bevy/run")).arg(project.path("")));
}

#[test]
#[ignore = "needs Node and Chromium"]
fn three_uploads_a_shared_sets_maps_once() {
    for image in ["png", "basis"] {
        let project = Project::new(&format!(
            "engine = 'three'\n[texture.kit]\ninput = 'models'\nshared = true\nsize = 64\nimages = ['{image}']"
        ));
        write_models(&project, 3);
        project.build();
        let call = [
            "countTextures",
            "/output/kit/m0.glb",
            "/output/kit/m1.glb",
            "/output/kit/m2.glb",
        ];
        assert_eq!(in_browser(&project, "three", &call).trim(), "3", "{image}");
    }
}

#[test]
#[ignore = "needs Node and Chromium"]
fn pixi_chooses_the_better_format_and_centres_a_nine_slice_only_if_told() {
    let project = Project::new(
        "engine = 'pixi'\n[atlas.a]\nimages = ['webp', 'png']\nborders = [2, 2, 2, 2]\n\
         input = ['panel.png', { path = 'panel.png', name = 'centred', pivot = [0.5, 0.5] }]",
    );
    project.write_png("panel.png", &speckled(9, 9, 1));
    project.build();
    let call = [
        "chooseAndSlice",
        "/output/a/a.{png,webp}.json",
        "panel",
        "centred",
    ];
    let found: Value = serde_json::from_str(&in_browser(&project, "pixi", &call)).unwrap();
    assert_eq!(found, json!(["a.webp", [0, 0], [0.5, 0.5]]));
}

#[test]
fn what_an_engine_cannot_draw_is_refused_with_what_would_work() {
    let astc = |block| format!("images = [{{ format = 'astc', block = {block} }}]");
    for (engine, keys, words) in [
        ("pixi", astc(6), "it loads `4`, `5`, `8`"),
        (
            "pixi",
            astc(8) + "\nmipmaps = true",
            "with `mipmaps`; it loads `4`",
        ),
        (
            "pixi",
            "images = ['bc7']\npremultiply = true".into(),
            "leave `premultiply` out",
        ),
        ("three", astc(5), "it loads `4`, `6`"),
        ("godot", astc(8), "it loads `4`"),
        (
            "phaser",
            "images = ['bc7']\nmaps = ['normal']".into(),
            "as `png`, `webp`, `jpeg`",
        ),
        (
            "phaser4",
            "formats = ['json']\nrotate = true".into(),
            "leave `rotate` out",
        ),
        (
            "bevy",
            "mipmaps = true".into(),
            "only `bc7`, `astc`, `basis`",
        ),
        (
            "bevy",
            astc(6) + "\npower_of_two = true",
            "a `block` of 4 or 8",
        ),
    ] {
        let project = atlas_project(
            &format!("engine = '{engine}'\n{keys}"),
            &[("art", &speckled(8, 8, 1))],
        );
        project
            .run(&["build"])
            .assert_failed(2, &["pipeline.toml", engine, words]);
    }
    for (engine, input, keys, words) in [
        (
            "bevy",
            "models",
            "images = ['basis']".into(),
            "add one of `png`, `jpeg`",
        ),
        ("bevy", "art.png", astc(6), "multiples of 6"),
        (
            "pixi",
            "art.png",
            "images = ['bc7']\nresolutions = [0.5]".into(),
            "in an atlas",
        ),
        (
            "phaser",
            "art.png",
            "mipmaps = true".into(),
            "powers of two",
        ),
    ] {
        let project = Project::new(&format!(
            "engine = '{engine}'\n[texture.t]\ninput = '{input}'\n{keys}"
        ));
        project.write_png("art.png", &speckled(40, 40, 1));
        write_models(&project, 1);
        project.run(&["build"]).assert_failed(2, &[words]);
    }
}

#[test]
#[ignore = "needs Godot and Xvfb"]
fn godot_draws_a_loose_picture_with_its_filter() {
    let project = Project::new("engine = 'godot'\n[texture.t]\ninput = 'in'\nfilter = 'nearest'");
    let art = speckled(8, 8, 1);
    project.write_png("in/gem.png", &art);
    project.build();
    in_godot(&project, "draw_resources.gd");
    let drawn = project.image("drawn.png");
    let enlarged = image::imageops::resize(&art, 32, 32, image::imageops::Nearest);
    assert!(crop(&drawn, [0, 0, 32, 32]) == enlarged);
}
