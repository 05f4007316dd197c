//! Whatever the manifest accepts for an engine, the real engine draws right with the code of `docs/engines.md`, and with no warning.

mod matrix;

use std::collections::BTreeSet;
use std::process::Command;

use image::{RgbaImage, imageops};
use serde_json::{Value, json};

use matrix::Matrix;

use crate::sprites::art::{atlas_project, crop, speckled};
use crate::support::gltf::{Gltf, Mesh};
use crate::support::{Project, output_of, repository};

/// The first block of code in a section of the manual.
pub fn snippet(heading: &str) -> String {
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

pub fn in_godot(project: &Project, script_and_arguments: &[&str]) {
    output_of(
        Command::new(repository("tests/clients/godot/run.sh"))
            .arg(project.path(""))
            .args(script_and_arguments),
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
    let matrix = bake("godot", &["webp", "bc7", "astc"]);
    in_godot(&matrix.project, &["draw_formats.gd"]);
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

/// Two red cubes under caps of snow. A clip lifts the left one by its joint, and lowers the right one, which is mirrored.
fn assert_draws_caps(draw: impl Fn(&Project, &str)) {
    let mut model = Gltf::new();
    let red =
        json!({"pbrMetallicRoughness": {"baseColorFactor": [1, 0, 0, 1], "metallicFactor": 0}});
    let left = Mesh::cube().moved(glam::Affine3A::from_translation(glam::Vec3::NEG_X));
    model.add(&left, red.clone(), json!({"name": "left", "skin": 0}));
    model.add(
        &Mesh::cube(),
        red,
        json!({"name": "right", "translation": [1, 0, 0], "scale": [-1, 1, 1]}),
    );
    let joint = model.push("nodes", json!({"name": "joint"}));
    let binds = model.accessor(&[glam::Mat4::IDENTITY.to_cols_array()]);
    model.push(
        "skins",
        json!({"joints": [joint], "inverseBindMatrices": binds}),
    );
    model.skin_mesh(0, &[[0; 4]; 24], &[[1.0, 0.0, 0.0, 0.0]; 24]);
    model.clip(
        "move",
        joint,
        "translation",
        &[(0.0, [0.0; 3]), (2.0, [0.0, 1.0, 0.0])],
    );
    let second = model.clip(
        "move",
        1,
        "translation",
        &[(0.0, [1.0, 0.0, 0.0]), (2.0, [1.0, -1.0, 0.0])],
    );
    model.merge_clip(second);
    let project = Project::new(
        "[texture.winter]\ninput = 'cubes.glb'\nrecipe = [{ effect = 'snow', form = 'mesh', thickness = 0.25 }]",
    );
    project.write("cubes.glb", model.glb());
    project.build();
    draw(&project, "/output/winter/cubes.glb");

    let drawn = project.image("drawn.png");
    let lit_at = |x: f32, y: f32| {
        let [red, green, ..] = drawn[((64.0 + 32.0 * x) as u32, (64.0 - 32.0 * y) as u32)].0;
        [red > 128, green > 128]
    };
    for (x, top) in [(-1.0, 1.0), (1.0, 0.0)] {
        let column = [-0.5, 0.1, 0.6].map(|above| lit_at(x, top + above));
        assert_eq!(
            column,
            [[true, false], [true; 2], [false; 2]],
            "cube, snow and sky at {x}"
        );
    }
}

#[test]
#[ignore = "needs Node and Chromium"]
fn three_draws_caps_that_move_with_their_nodes_and_skins() {
    assert_draws_caps(|project, model| drop(in_browser(project, "three", &["drawModel", model])));
}

#[test]
#[ignore = "needs Godot 4 and Xvfb"]
fn godot_draws_caps_that_move_with_their_nodes_and_skins() {
    assert_draws_caps(|project, model| in_godot(project, &["draw_model.gd", model]));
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

/// A project with an index, in which `blocks` has ASTC beside PNG and `dots` is pixel art.
fn indexed_project(engine: &str) -> Project {
    let project = super::index::project(engine);
    let more = "[atlas.blocks]\ninput = { path = 'screens/level', name = 'block_{name}' }\nimages = ['png', 'astc']\n\
        [atlas.dots]\ninput = { path = 'pictures/play.png', name = 'dot' }\nfilter = 'nearest'";
    project.write("pipeline.toml", project.text("pipeline.toml") + more);
    project.build();
    project
}

#[test]
#[ignore = "needs Node and Chromium"]
fn pixi_loads_every_bundle_of_the_index_in_the_best_format() {
    let found = in_browser(&indexed_project("pixi"), "pixi", &["loadManifest"]);
    let wanted = json!({
        "level/run_1": ["level@0.5x.webp", 32, "linear"],
        "block_run_1": ["blocks.astc.ktx", 32, "linear"],
        "dot": ["dots.png", 32, "nearest"],
        "sky #1": ["sky%20%231.png", 32, "linear"],
        "text": { "title": "Go" },
    });
    assert_eq!(serde_json::from_str::<Value>(&found).unwrap(), wanted);
}

#[test]
#[ignore = "needs Node and Chromium"]
fn phaser_loads_the_whole_pack_or_a_bundle_at_another_resolution() {
    for (engine, section, textures, animations) in [
        (
            "phaser",
            "",
            json!({ "blocks": "blocks.astc.ktx", "dots": "dots.png", "level": "level.webp", "menu": "menu.webp", "play": 32, "sky #1": 32 }),
            json!(["block_run", "level/run"]),
        ),
        (
            "phaser4",
            "level@0.5x",
            json!({ "level": "level@0.5x.webp" }),
            json!(["level/run"]),
        ),
    ] {
        let found = in_browser(&indexed_project(engine), engine, &["loadPack", section]);
        let text = section.is_empty().then(|| json!({ "title": "Go" }));
        assert_eq!(
            serde_json::from_str::<Value>(&found).unwrap(),
            json!([textures, animations, text])
        );
    }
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
        ("godot", "images = ['basis']".into(), "use `bc7` and `astc`"),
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
fn godot_draws_pictures_stills_and_tilesets_with_no_script() {
    let tiles =
        "input = 'tiles.png', cell = 4, margin = 1, spacing = 2, tileset = true, maps = ['normal']";
    let project = Project::new(&format!(
        "engine = 'godot'\n\
         texture.loose = {{ filter = 'nearest', input = 'gem.png' }}\n\
         atlas.stills = {{ filter = 'nearest', input = 'gem.png', pivot = [0.25, 0] }}\n\
         texture.whole = {{ filter = 'nearest', {tiles} }}\n\
         atlas.packed = {{ filter = 'nearest', {tiles}, recipe = [{{ effect = 'tint', color = 'white' }}] }}"
    ));
    let gem = speckled(8, 8, 1);
    project.write_png("gem.png", &gem);
    // Three columns and two rows, of which one cell is blank and two are the same.
    let (mut sheet, mut map) = (RgbaImage::new(18, 12), RgbaImage::new(12, 8));
    for (x, y, seed) in [(0, 0, 2), (2, 0, 3), (0, 1, 4), (1, 1, 2), (2, 1, 5)] {
        imageops::replace(&mut sheet, &speckled(4, 4, seed), 1 + 6 * x, 1 + 6 * y);
        imageops::replace(&mut map, &speckled(4, 4, seed), 4 * x, 4 * y);
    }
    project.write_png("tiles.png", &sheet);
    project.build();
    let rows = [
        ("loose/gem.tres", &gem, [0, 0]),
        ("stills/sprites/gem.tres", &gem, [8, 16]),
        ("whole/tiles.tres", &map, [0, 0]),
        ("packed/tilesets/tiles.tres", &map, [0, 0]),
    ];
    in_godot(
        &project,
        &[&["draw_resources.gd"][..], &rows.map(|(path, ..)| path)].concat(),
    );
    let drawn = project.image("drawn.png");
    for (row, (path, art, [left, top])) in (0..).zip(rows) {
        let [width, height] = [4 * art.width(), 4 * art.height()];
        let enlarged = imageops::resize(art, width, height, imageops::Nearest);
        assert!(
            crop(&drawn, [left, 64 * row + top, width, height]) == enlarged,
            "{path}"
        );
    }
}
