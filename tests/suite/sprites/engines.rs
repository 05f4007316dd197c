//! PixiJS and Phaser, in headless Chromium, draw our atlases.

use std::process::Command;

use serde_json::{Map, Value, json};

use super::art::*;
use super::atlas::Atlas;
use crate::importing::aseprite_file::{AsepriteFile, PLAIN};
use crate::support::{Project, repository};

const CELL: [u32; 2] = [22, 30];
/// The cell after an outline of 2.
const GROWN: [u32; 2] = [26, 34];
const SHEETS: [(&str, u32); 3] = [("long run", 20), ("jump", 4), ("tagged", 4)];

/// Sheets and an Aseprite file, packed by the atlas `a` and left unpacked by the texture target `t`.
fn project(keys: &str) -> Project {
    let shared = "recipe = [{ effect = 'outline', width = 2 }]\npivot = [0.5, 1]";
    let project = Project::new(&format!(
        "[atlas.a]\ninput = ['tagged.aseprite', {{ path = 'in', cell = {CELL:?}, fps = 20 }}]\n{shared}\n{keys}\n\
         [texture.t]\ninput = ['tagged.png', 'in']\ncell = {CELL:?}\n{shared}"
    ));
    for (sheet, (name, length)) in (0..).zip(SHEETS) {
        let frames: Vec<_> = (0..length)
            .map(|index| patch(CELL, sheet * 100 + u64::from(index)))
            .collect();
        if name != "tagged" {
            project.write_png(&format!("in/{name}.png"), &strip(&frames));
            continue;
        }
        project.write_png("tagged.png", &strip(&frames));
        let mut file = AsepriteFile::new(CELL).layer(PLAIN).tag("back", 1, 3, 3);
        for (index, frame) in (1..).zip(&frames) {
            file = file.cel(0, [0, 0], 0, frame).end_frame(index * 100);
        }
        project.write("tagged.aseprite", file.bytes());
    }
    project.build();
    project
}

fn assert_drawn_right(project: &Project, loaders: &[&str]) {
    let mut expected = Map::new();
    for (name, length) in SHEETS {
        let sheet = project.image(&format!("output/t/{name}.png"));
        for index in 0..length {
            let file = format!("expected/{}.png", expected.len());
            project.write_png(
                &file,
                &crop(&sheet, [index * GROWN[0], 0, GROWN[0], GROWN[1]]),
            );
            expected.insert(format!("{name}/{index}"), file.into());
        }
    }
    project.write("expected.json", json!(expected).to_string());

    let mut node = Command::new("node");
    node.arg(repository("tests/clients/draw_atlas.js"))
        .arg(project.path(""));
    let output = node.arg("a").args(loaders).output().unwrap();
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    let reports: Value = serde_json::from_slice(&output.stdout).unwrap();

    let steady = |name: &str, length| {
        (0..length)
            .map(|index| json!([format!("{name}/{index}"), 50]))
            .collect::<Value>()
    };
    let tagged =
        |order: [u32; 4]| order.map(|index| json!([format!("tagged/{index}"), 100 + 100 * index]));
    let animations = json!({
        "long run": steady("long run", 20),
        "jump": steady("jump", 4),
        "tagged": tagged([0, 1, 2, 3]),
        "tagged/back": tagged([3, 2, 1, 2]),
    });
    for loader in loaders {
        assert_eq!(reports[loader]["animations"], animations, "{loader}");
        for name in expected.keys() {
            let frame = &reports[loader]["frames"][name];
            assert_eq!(frame["equal"], true, "{loader} drew {name} wrongly");
            let pivot = [0, 1].map(|axis| {
                (frame["pivot"][axis].as_f64().unwrap() * f64::from(GROWN[axis])).round()
            });
            assert_eq!(pivot, [13.0, 32.0], "{loader}");
        }
    }
}

#[test]
#[ignore = "needs Node and Chromium"]
fn pixi_and_phaser_draw_a_trimmed_outlined_animated_atlas_of_several_pages() {
    let project = project("max_size = 80\nformats = ['json', 'phaser']");
    let atlas = Atlas::read(&project, "output/a", "a");
    assert!(atlas.pages.len() > 2 && atlas.pages[0].data["multipage_animations"].is_object());
    assert!(
        atlas
            .frame_names()
            .iter()
            .any(|name| atlas.data(name)["trimmed"] == true)
    );
    assert_drawn_right(
        &project,
        &["pixi", "phaser-json", "phaser-webgl", "phaser-canvas"],
    );
}

#[test]
#[ignore = "needs Node and Chromium"]
fn pixi_draws_rotated_and_premultiplied_frames() {
    let project = project("max_size = 80\nrotate = true\npremultiply = true");
    let atlas = Atlas::read(&project, "output/a", "a");
    assert!(
        atlas
            .frame_names()
            .iter()
            .any(|name| atlas.data(name)["rotated"] == true)
    );
    assert_drawn_right(&project, &["pixi"]);
}

#[test]
#[ignore = "needs Node and Chromium"]
fn phaser_plays_the_aseprite_format() {
    assert_drawn_right(&project("formats = ['aseprite']"), &["phaser-aseprite"]);
}
