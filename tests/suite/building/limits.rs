//! What is past a limit is refused before memory is taken for it, or an adapter opened.

use std::process::Command;

use image::RgbaImage;

use super::fixtures::*;
use crate::support::{Project, Run};

/// Builds with 300 MB of data and 10 seconds of processor time, which no refusal needs.
#[track_caller]
fn assert_refused(project: &Project, words: &[&str]) {
    let mut command = Command::new("sh");
    command.args([
        "-c",
        "ulimit -d 300000; ulimit -t 10; exec \"$0\" build --json",
        env!("CARGO_BIN_EXE_fxbake"),
    ]);
    let run = Run::from(
        command
            .current_dir(project.path(""))
            .env("RAYON_NUM_THREADS", "2")
            .output()
            .unwrap(),
    );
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
