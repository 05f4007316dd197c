//! What is past a limit is refused before memory is taken for it, or an adapter opened.

use std::process::Command;

use image::RgbaImage;
use serde_json::json;

use super::fixtures::*;
use crate::support::gltf::{Gltf, Mesh};
use crate::support::{Project, Random, Run};

/// Builds with 300 MB of data and 10 seconds of processor time.
fn build_in_little_memory(project: &Project) -> Run {
    let mut command = Command::new("sh");
    command.args([
        "-c",
        "ulimit -d 300000; ulimit -t 10; exec \"$0\" build --json",
        env!("CARGO_BIN_EXE_fxbake"),
    ]);
    Run::from(
        command
            .current_dir(project.path(""))
            .env("RAYON_NUM_THREADS", "2")
            .output()
            .unwrap(),
    )
}

#[track_caller]
fn assert_refused(project: &Project, words: &[&str]) {
    let run = build_in_little_memory(project);
    run.assert_failed(1, words);
    assert!(run.finished()["adapter"].is_null());
}

fn sheet_project(manifest: &str, side: u32) -> Project {
    let project = Project::new(manifest);
    project.write_png("sheet.png", &RgbaImage::new(side, side));
    project
}

#[test]
fn variants_resolutions_and_maps_count_towards_an_inputs_limit() {
    let variants =
        String::from_iter((0..200).map(|index| format!("v{index} = [{{ effect = 'tint' }}]\n")));
    let atlas = "[atlas.a]\ninput = 'sheet.png'\ncell = 512\n";
    for keys in [
        format!("[atlas.a.variants]\n{variants}"),
        "resolutions = [1, 8]".into(),
        "resolutions = [4.5]\nmaps = ['normal']".into(),
        "variants = { slow = { recipe = [{ effect = 'shine' }], frames = 4000 } }".into(),
    ] {
        assert_refused(
            &sheet_project(&format!("{atlas}{keys}"), 4096),
            &["sheet.png", "limit"],
        );
    }
}

#[test]
fn a_flipbook_that_is_too_wide_is_refused_before_it_is_drawn() {
    let manifest = "[flipbook.f]\ninput = 'sheet.png'\nframes = 200\ncolumns = 100\nrecipe = [{ effect = 'dissolve' }]";
    assert_refused(&sheet_project(manifest, 512), &["sheet.png", "16384"]);
}

#[test]
fn a_camera_that_would_make_too_many_pixels_is_refused() {
    let project = Project::new(
        "[atlas.a]\ninput = 'input/box.gltf'\ncamera = { size = 4096, directions = 360 }",
    );
    add_model(&project);
    assert_refused(&project, &["box.gltf", "limit"]);
}

#[test]
fn extrusion_takes_no_memory_for_equal_frames_and_counts_towards_a_limit_for_distinct_ones() {
    let mut random = Random(15);
    for _ in 0..3 {
        let (key, cell) = (
            ["extrude", "padding"][random.below(2) as usize],
            2 + random.below(3),
        );
        let manifest = format!(
            "resolutions = [2]\n[atlas.a]\ninput = 'sheet.png'\ncell = {cell}\n{key} = {}",
            220 + random.below(30)
        );
        let project = Project::new(&manifest);
        project.write("sheet.png", noise(1, 60 * cell));
        assert_refused(&project, &[key, "limit"]);

        project.write_png(
            "sheet.png",
            &RgbaImage::from_pixel(60 * cell, 60 * cell, [255; 4].into()),
        );
        assert_eq!(build_in_little_memory(&project).status, Some(0));
    }
}

#[test]
fn maps_whose_sides_are_chosen_automatically_are_within_the_limits_too() {
    let mut random = Random(15);
    // A shared set, whose side is at least 1024.
    let factor = 9 + random.below(8);
    let project = Project::new(&format!(
        "resolutions = [{factor}]\n[texture.t]\ninput = 'input/box.gltf'\nshared = true"
    ));
    add_model(&project);
    assert_refused(&project, &["box.gltf", "8192"]);

    // Many materials, each of which keeps its own picture, enlarged.
    let mut model = Gltf::new();
    for seed in 0..12 + random.below(8) {
        let picture = image::load_from_memory(&noise(seed.into(), 512))
            .unwrap()
            .into_rgba8();
        let material =
            json!({"pbrMetallicRoughness": {"baseColorTexture": model.texture(&picture)}});
        model.add(
            &Mesh::quad(),
            material,
            json!({"translation": [3 * seed, 0, 0]}),
        );
    }
    project.write("input/many.glb", model.glb());
    project.write(
        "pipeline.toml",
        "resolutions = [16]\n[texture.t]\ninput = 'input/many.glb'\nuv = 'keep'",
    );
    project
        .run(&["build"])
        .assert_failed(1, &["many.glb", "limit"]);
}
