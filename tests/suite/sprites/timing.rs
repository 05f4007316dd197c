//! Timed variants, keyframes, and the time of a flipbook.

use serde_json::json;

use super::art::*;
use super::atlas::Atlas;
use super::inputs::{cell, sheet_project};
use crate::support::Project;
use crate::support::gltf::{Gltf, Mesh};

const FLASH: &str = "recipe = [{ effect = 'fill', color = 'red', amount = { keys = [[0, 0], [0.25, 1], [0.5, 0]] } }], frames = 5";

#[test]
fn a_timed_variant_runs_over_a_still_and_over_a_source_that_plays_on() {
    let entries = "{ path = 'hero.png', cell = 8, fps = 10, animations = { idle = { row = 0 }, walk = { row = 1 } } }, { path = 'hero.png', name = 'shield', cell = 8, frame = 9 }";
    let variants = format!(
        "variants = {{ hit = {{ {FLASH}, only = ['*/idle', 'shield'] }}, death = {{ recipe = [{{ effect = 'dissolve' }}], frames = 4, only = 'shield' }} }}"
    );
    let atlas = Atlas::build(&sheet_project(entries, &variants));
    assert_eq!(
        atlas.animation_names(),
        [
            "hero/idle",
            "hero/idle@hit",
            "hero/walk",
            "shield@death",
            "shield@hit"
        ]
    );
    assert!(
        atlas.played("hero/idle@hit") == [cell(0), solid(8, 8, RED), cell(2), cell(0), cell(1)]
    );
    assert_eq!(
        (
            atlas.animation("shield@death")[0],
            atlas.duration("hero/idle/3@hit")
        ),
        ("shield/0@death", 100.0)
    );
    assert_eq!(
        ["shield@death", "shield@hit"].map(|name| atlas.pages[0].data["loops"][name] == true),
        [false, true]
    );
}

#[test]
fn numbered_files_play_on_through_a_timed_variant() {
    let atlas = Atlas::build(&atlas_project(
        &format!("variants = {{ hit = {{ {FLASH} }} }}"),
        &[("run_1", &cell(1)), ("run_2", &cell(2))],
    ));
    assert!(atlas.played("run@hit") == [cell(1), solid(8, 8, RED), cell(1), cell(2), cell(1)]);
}

#[test]
fn a_model_takes_a_timed_variant() {
    let project = atlas_project(
        &format!("camera = {{ size = 16, directions = 2 }}\nvariants = {{ hit = {{ {FLASH} }} }}"),
        &[],
    );
    project.write("in/box.glb", Gltf::of(&Mesh::cube(), json!({})).glb());
    let atlas = Atlas::build(&project);
    let played = atlas.played("box/1@hit");
    let mut levels = played[0].iter().zip(atlas.frame("box/1").into_raw());
    assert!(levels.all(|(played, plain)| played.abs_diff(plain) <= 1));
    assert!(played[1][(8, 8)].0 == RED && played[4] == played[0]);
}

#[test]
fn a_variant_that_is_only_for_nothing_is_an_error() {
    sheet_project(
        "'hero.png'",
        "variants = { hit = { recipe = [{ effect = 'fill' }], only = 'villain' } }",
    )
    .run(&["build"])
    .assert_failed(1, &["pipeline.toml:3", "`villain`"]);
}

fn flipbook(keys: &str) -> Atlas {
    let project = Project::new(&format!(
        "[flipbook.f]\ninput = 'run.png'\npadding = 0\n{keys}"
    ));
    project.write_png("run.png", &strip(&[0, 1, 2, 3, 4].map(cell)));
    project.build();
    Atlas::read(&project, "output/f", "run")
}

#[test]
fn a_flipbook_keeps_a_moving_sources_frames_and_timing_and_a_dissolve_plays_once() {
    let kept = flipbook("cell = 8");
    assert!(
        kept.played("run") == [0, 1, 2, 3, 4].map(cell)
            && (kept.duration("run/0") - 1000.0 / 12.0).abs() < 0.01
    );
    for (keys, loops) in [
        ("", true),
        ("recipe = [{ effect = 'dissolve' }]", false),
        ("recipe = [{ effect = 'dissolve' }]\nloop = true", true),
    ] {
        assert_eq!(
            flipbook(keys).pages[0].data["loops"]["run"],
            loops,
            "{keys}"
        );
    }
}

#[test]
fn a_keyframe_moves_only_between_its_start_and_its_end() {
    let faded = flipbook(
        "frames = 9\nrecipe = [{ effect = 'tint', color = { from = 'white', to = 'transparent', start = 0.25, end = 0.75 } }]",
    );
    assert_eq!(
        Vec::from_iter(faded.played("run").iter().map(|frame| frame[(0, 0)][3])),
        [255, 255, 255, 191, 128, 64, 0, 0, 0]
    );
}
