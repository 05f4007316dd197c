//! Real engines draw an atlas in every picture format that they are offered.

use std::process::Command;

use image::imageops;
use serde_json::json;

use super::*;
use crate::sprites::art::{atlas_project, crop, solid};
use crate::sprites::atlas::Atlas;
use crate::support::{Project, output_of, repository};

const CELL: u32 = 48;
const COLUMNS: u32 = 4;
const FRAMES: u32 = 12;

/// `draw` must write `drawn/<format>.png`: every frame of `job.json` in a grid, over grey.
fn assert_drawn(engine: &str, images: &[&str], draw: impl Fn(&Project)) {
    for keys in ["", "mipmaps = true"] {
        let formats = if engine.starts_with("phaser") {
            "['json', 'phaser']"
        } else {
            "['json', 'godot']"
        };
        let project = atlas_project(
            &format!(
                "engine = '{engine}'\nimages = {images:?}\nformats = {formats}\nmax_size = 128\npadding = 24\nanimate = false\n{keys}"
            ),
            &[],
        );
        let names = Vec::from_iter((0..FRAMES).map(|index| format!("blob{index}")));
        let mut expected = solid(
            COLUMNS * CELL,
            FRAMES / COLUMNS * CELL,
            [128, 128, 128, 255],
        );
        let corner = |index: u32| [index % COLUMNS * CELL, index / COLUMNS * CELL];
        for (index, name) in (0..).zip(&names) {
            let (art, [left, top]) = (blob([CELL - index % 3, CELL - 1], index), corner(index));
            project.write_png(&format!("in/{name}.png"), &art);
            imageops::overlay(&mut expected, &art, left.into(), top.into());
        }
        let atlas = Atlas::build(&project);
        assert!(atlas.pages.len() > 1 && atlas.data("blob0")["trimmed"] == true);
        project.write("job.json", json!({"frames": names, "images": images, "cell": CELL, "columns": COLUMNS, "size": [expected.width(), expected.height()]}).to_string());
        project.write("drawn/.keep", "");
        draw(&project);
        for image in images {
            let drawn = project.image(&format!("drawn/{image}.png"));
            for [left, top] in (0..FRAMES).map(corner) {
                let [found, wanted] =
                    [&drawn, &expected].map(|picture| crop(picture, [left, top, CELL, CELL]));
                let (quality, least) = (
                    psnr(&found, &wanted),
                    if matches!(*image, "png" | "webp") {
                        50.0
                    } else {
                        39.0
                    },
                );
                assert!(
                    quality > least,
                    "{engine} drew {image} at {quality:.1} dB with `{keys}`"
                );
            }
        }
    }
}

fn in_browser(engine: &str, images: &[&str]) {
    assert_drawn(engine, images, |project| {
        output_of(
            Command::new("node")
                .arg(repository("tests/clients/draw_formats.js"))
                .arg(project.path(""))
                .arg(engine),
        );
    });
}

#[test]
#[ignore = "needs Node and Chromium"]
fn pixi_draws_every_format() {
    in_browser("pixi", &["png", "webp", "bc7", "astc", "basis"]);
}

#[test]
#[ignore = "needs Node and Chromium"]
fn phaser_3_draws_every_format() {
    in_browser("phaser", &["png", "webp", "bc7", "astc"]);
}

#[test]
#[ignore = "needs Node and Chromium"]
fn phaser_4_draws_every_format() {
    in_browser("phaser4", &["png", "webp", "bc7", "astc"]);
}

#[test]
#[ignore = "needs Node and Chromium"]
fn three_draws_every_format() {
    in_browser("three", &["png", "webp", "bc7", "astc", "basis"]);
}

#[test]
#[ignore = "needs Godot and Xvfb"]
fn godot_draws_every_format() {
    assert_drawn(
        "godot",
        &["png", "webp", "bc7", "astc", "basis"],
        |project| {
            output_of(
                Command::new(repository("tests/clients/godot/run.sh"))
                    .arg(project.path(""))
                    .arg("draw_formats.gd"),
            );
        },
    );
}

#[test]
#[ignore = "needs LÖVE and Xvfb"]
fn love_draws_every_format() {
    assert_drawn("love", &["png", "bc7", "astc"], |project| {
        project.copy_in(&repository("tests/clients/love"), ".");
        output_of(
            Command::new("xvfb-run")
                .args(["--auto-servernum", "love", "."])
                .current_dir(project.path("")),
        );
    });
}
