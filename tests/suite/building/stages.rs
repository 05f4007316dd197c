//! A change runs only the stages that it bears on.

use tempfile::tempdir;

use super::fixtures::*;
use crate::support::{Project, Run};

fn targets() -> [String; 3] {
    ["atlas", "flipbook", "texture"].map(|kind| {
        format!("[{kind}.t]\ninput = 'input/a.png'\nrecipe = [{{ effect = 'dissolve' }}]\n")
    })
}

fn add_line(project: &Project, line: &str) {
    project.write("pipeline.toml", project.text("pipeline.toml") + line + "\n");
}

/// The stage from which the one input's files were made again, with no adapter.
#[track_caller]
fn stage(run: &Run) -> String {
    assert!(run.finished()["adapter"].is_null() && run.events("baked").is_empty());
    run.events("exported")[0]["stage"].as_str().unwrap().into()
}

#[test]
fn another_data_format_is_only_described() {
    for manifest in &targets()[..2] {
        let project = built(manifest);
        add_line(&project, "formats = ['json', 'libgdx']");
        let run = project.build();
        assert_eq!((&*stage(&run), counts(&run)[3]), ("describe", 1));
        assert_clean(&project);
    }
}

#[cfg(feature = "webp")]
#[test]
fn another_picture_format_mips_or_a_budget_draw_nothing() {
    for manifest in targets() {
        let project = built(&manifest);
        add_line(&project, "images = ['png', 'webp']");
        assert_eq!(stage(&project.build()), "encode");
        for line in ["mipmaps = true", "budget = { download = '1 MB' }"] {
            add_line(&project, line);
            assert!(project.build().finished()["adapter"].is_null());
            assert_clean(&project);
        }
    }
}

#[test]
fn a_models_maps_are_encoded_anew_without_an_adapter() {
    let project = Project::new(
        "[texture.t]\ninput = 'input/box.gltf'\nsize = 64\nrecipe = [{ effect = 'snow' }]\n",
    );
    add_model(&project);
    project.build();
    add_line(&project, "images = ['jpeg', 'bc7']");
    assert_eq!(stage(&project.build()), "encode");
    assert_clean(&project);
}

#[test]
fn explain_names_the_stage() {
    let project = built(&targets()[1]);
    add_line(&project, "columns = 2");
    project
        .run(&["build", "--explain"])
        .assert_failed(0, &["columns", "compose stage"]);
    project.write("input/a.png", sprite(9));
    project
        .run(&["build", "--explain"])
        .assert_failed(0, &["input/a.png changed", "draw stage"]);
}

#[test]
fn the_shared_cache_holds_slow_pages_and_a_page_with_the_same_pixels_is_not_encoded_again() {
    let (first, cache) = (
        project("[atlas.t]\ninput = 'input'\nimages = ['bc7']\n"),
        tempdir().unwrap(),
    );
    let shared = ["--cache", cache.path().to_str().unwrap()];
    assert_ne!(
        build_with(&first, &shared).events("exported")[0]["stage"],
        "describe"
    );
    let second = checkout(&first, &["input"]);
    assert_eq!(stage(&build_with(&second, &shared)), "describe");
    add_line(&second, "pivot = [0, 0]");
    assert_eq!(second.build().events("exported")[0]["stage"], "describe");
}

#[test]
fn a_watcher_writes_the_fast_formats_first_and_ends_with_the_last_save() {
    let project = project("[atlas.t]\ninput = 'input'\nimages = ['png', 'bc7']\n");
    let watcher = Running::start(&project, &["watch"]);
    assert_eq!(watcher.wait_for("encoding")["pages"], 1);
    // The PNG and its JSON.
    assert_eq!(watcher.wait_for("finished")["written"], 2);
    assert!(project.path("output/t/t.png").exists());
    for seed in 20..24 {
        project.write("input/a.png", noise(seed, 200));
    }
    watcher.wait_until_clean(&project);
}
