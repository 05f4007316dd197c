//! `index = true`: what the index holds, and that it is kept as every other output is.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::blob;
use crate::building::fixtures::differences;
use crate::support::{Project, Random};

const TARGETS: &str = "\
[atlas.screens]
input = 'screens'
split = 'folder'
images = ['png', 'webp']
resolutions = [0.5, 1]

[texture.pictures]
input = 'pictures'

[copy.menu]
input = 'files'
";

pub fn project(engine: &str) -> Project {
    let project = Project::new(&format!("engine = '{engine}'\nindex = true\n{TARGETS}"));
    for (seed, name) in (0..).zip([
        "screens/menu/play",
        "screens/level/run_1",
        "screens/level/run_2",
        "pictures/sky #1",
        "pictures/play",
    ]) {
        project.write_png(&format!("{name}.png"), &blob([32, 32], seed));
    }
    project.write("files/text.json", "{\"title\": \"Go\"}");
    project
}

fn assets(project: &Project) -> Vec<Value> {
    let index = project.json("output/index.json");
    let bundles = index["bundles"].as_array().unwrap().iter();
    bundles
        .flat_map(|bundle| bundle["assets"].as_array().unwrap().clone())
        .collect()
}

#[test]
fn each_asset_is_listed_in_every_format_and_resolution_under_names_that_are_its_alone() {
    let project = project("pixi");
    for name in [
        "hit.ogg",
        "hit.mp3",
        "hero.skel",
        "hero.png",
        "Big-Bold.ttf",
    ] {
        project.write(&format!("files/{name}"), name);
    }
    project.write("files/hero.atlas", "hero.png\r\nsize: 4, 4\r\n");
    assert!(
        project.build().finished()["index"]
            .as_str()
            .unwrap()
            .ends_with("index.json")
    );
    let sheet = |name: &str| {
        let source = |ending, format, resolution: Value| json!({ "src": format!("screens/{name}{ending}"), "format": format, "resolution": resolution });
        let sources = [
            source(".json", "png", json!(1)),
            source(".webp.json", "webp", json!(1)),
            source("@0.5x.json", "png", json!(0.5)),
            source("@0.5x.webp.json", "webp", json!(0.5)),
        ];
        json!({ "alias": [name, format!("screens/{name}")], "src": sources })
    };
    let picture = |alias: Value, src| json!({ "alias": alias, "src": [{ "src": src, "format": "png", "resolution": 1 }] });
    let menu = json!([
        {
            "alias": ["Big-Bold", "menu/Big-Bold", "Big-Bold.ttf", "menu/Big-Bold.ttf"],
            "src": [{ "src": "menu/Big-Bold.ttf" }],
            "data": { "family": "Big-Bold" },
        },
        { "alias": ["hero.atlas", "menu/hero.atlas"], "src": [{ "src": "menu/hero.atlas" }] },
        { "alias": ["hero.skel", "menu/hero.skel"], "src": [{ "src": "menu/hero.skel" }] },
        {
            "alias": ["hit", "menu/hit", "hit.mp3", "menu/hit.mp3", "hit.ogg", "menu/hit.ogg"],
            "src": [{ "src": "menu/hit.mp3" }, { "src": "menu/hit.ogg" }],
        },
        { "alias": ["text", "menu/text", "text.json", "menu/text.json"], "src": [{ "src": "menu/text.json" }] },
        sheet("menu"),
    ]);
    let pictures = [
        picture(json!(["play", "pictures/play"]), "pictures/play.png"),
        picture(
            json!(["sky #1", "pictures/sky #1"]),
            "pictures/sky%20%231.png",
        ),
    ];
    assert_eq!(
        project.json("output/index.json")["bundles"],
        json!([
            { "name": "level", "assets": [sheet("level")] },
            { "name": "menu", "assets": menu },
            { "name": "pictures", "assets": pictures },
        ])
    );

    // PixiJS would give a frame and an asset of one name the same place in its cache.
    project.write_png("screens/play.png", &blob([8, 8], 0));
    project.build();
    let play = assets(&project)
        .into_iter()
        .find(|asset| asset["src"][0]["src"] == "pictures/play.png");
    assert_eq!(play.unwrap()["alias"], json!(["pictures/play"]));
}

#[test]
fn after_any_edits_the_index_is_that_of_a_clean_build_and_names_only_files_that_exist() {
    let (project, mut random) = (project("pixi"), Random(7));
    for step in 0..10 {
        let [folder, name, removes, ..] = random.bits().to_le_bytes().map(usize::from);
        let (folder, target) = [
            ("screens/new", "screens"),
            ("pictures", "pictures"),
            ("files", "menu"),
        ][folder % 3];
        let path = format!("{folder}/{}.png", ["new", "a b", "new_2"][name % 3]);
        if removes % 2 == 1 || std::fs::remove_file(project.path(&path)).is_err() {
            project.write_png(&path, &blob([16, 16], step));
        }
        // After the first build, only the target that changed.
        let targets = if step == 0 { &[][..] } else { &[target] };
        assert_eq!(project.run(&[&["build"], targets].concat()).status, Some(0));
        assert_eq!(project.run(&["build", "--check"]).status, Some(0));
        let mut aliases = BTreeSet::new();
        for asset in assets(&project) {
            assert!(
                asset["alias"]
                    .as_array()
                    .unwrap()
                    .iter()
                    .all(|alias| aliases.insert(alias.to_string()))
            );
            for source in asset["src"].as_array().unwrap() {
                let file = percent_encoding::percent_decode_str(source["src"].as_str().unwrap());
                assert!(
                    project
                        .path(&format!("output/{}", file.decode_utf8_lossy()))
                        .is_file()
                );
            }
        }
    }
    let outputs = project.outputs();
    assert_eq!(project.run(&["clean"]).status, Some(0));
    assert!(project.outputs().is_empty());
    project.build();
    assert_eq!(differences(&project.outputs(), &outputs), [""; 0]);
}

#[test]
fn the_index_is_checked_restored_and_removed_as_any_output_is() {
    let project = project("pixi");
    project.write("output/index.json", "mine");
    project
        .run(&["build"])
        .assert_failed(1, &["output/index.json is in the way"]);
    std::fs::remove_file(project.path("output/index.json")).unwrap();
    project.build();
    let index = project.text("output/index.json");

    // As in a fresh clone of committed outputs.
    let forget = || std::fs::remove_dir_all(project.path(".fxbake")).unwrap();
    forget();
    std::fs::remove_file(project.path("output/index.json")).unwrap();
    project
        .run(&["build", "--check"])
        .assert_failed(1, &["output/index.json"]);
    let finished = project.build().finished();
    assert_eq!([&finished["baked"], &finished["written"]], [0, 1]);
    assert_eq!(project.text("output/index.json"), index);

    project.write(
        "pipeline.toml",
        project.text("pipeline.toml") + "index = false",
    );
    project.build();
    assert!(!project.text("output/index.json").contains("text.json"));

    forget();
    project.write("pipeline.toml", format!("engine = 'pixi'\n{TARGETS}"));
    project
        .run(&["build", "--check"])
        .assert_failed(1, &["the index in output"]);
    project.build();
    assert!(project.outputs().keys().all(|name| name.contains('/')));
}

#[test]
fn manifests_may_share_an_output_folder_but_not_its_index() {
    let project = project("pixi");
    project.build();
    // Its input takes in the output folder, whose files are not mistaken for art.
    let other = "[atlas.other]\ninput = '**/play.png'";
    project.write("other.toml", other);
    assert_eq!(
        project.run(&["build", "--manifest", "other.toml"]).status,
        Some(0)
    );
    assert_eq!(project.run(&["build", "--check"]).status, Some(0));
    project.write("other.toml", format!("index = true\n{other}"));
    project
        .run(&["build", "--manifest", "other.toml"])
        .assert_failed(1, &["pipeline.toml", "`index`"]);
}

#[test]
fn a_sheet_that_phaser_cannot_load_from_the_pack_is_named() {
    let project = project("phaser");
    let more =
        "[atlas.level]\ninput = 'pictures'\n[atlas.plain]\ninput = 'pictures'\nformats = ['json']";
    project.write("pipeline.toml", project.text("pipeline.toml") + more);
    let warnings = json!(project.build().events("warning")).to_string();
    assert!(
        warnings.contains("both have a sheet called `level`")
            && warnings.contains("target `plain`"),
        "{warnings}"
    );
}
