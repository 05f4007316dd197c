//! A shared cache in a folder, and shards.

use std::fs;

use tempfile::{TempDir, tempdir};

use super::fixtures::*;

fn address(folder: &TempDir) -> &str {
    folder.path().to_str().unwrap()
}

#[test]
fn what_one_checkout_baked_another_takes_without_an_adapter() {
    let (first, cache) = (project(OUTLINED), tempdir().unwrap());
    build_with(&first, &["--cache", address(&cache)]);

    let second = checkout(&first, &["input"]);
    edit_manifest(
        &second,
        "[atlas",
        &format!("cache = '{}'\n[atlas", address(&cache)),
    );
    let run = second.build();
    assert_eq!(counts(&run), [0, 3, 0, 2]);
    assert!(run.finished()["adapter"].is_null());
    assert_eq!(differences(&first.outputs(), &second.outputs()), [""; 0]);
}

#[test]
fn results_from_before_the_cache_was_set_are_uploaded_unless_it_is_read_only() {
    let (first, cache) = (built(PLAIN), tempdir().unwrap());
    first.write("input/a.png", sprite(9));
    build_with(&first, &["--cache", address(&cache), "--cache-read-only"]);
    assert_eq!(fs::read_dir(&cache).unwrap().count(), 0);

    build_with(&first, &["--cache", address(&cache)]);
    let run = build_with(
        &checkout(&first, &["input"]),
        &["--cache", address(&cache), "--cache-read-only"],
    );
    assert_eq!(counts(&run)[..2], [0, 6]);
}

#[test]
fn damaged_and_swapped_entries_are_misses_with_one_warning_and_are_mended() {
    let (first, cache) = (project(PLAIN), tempdir().unwrap());
    build_with(&first, &["--cache", address(&cache)]);
    let entries: Vec<_> = fs::read_dir(&cache)
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .collect();
    let sound = fs::read(&entries[0]).unwrap();
    fs::write(&entries[0], &sound[..30]).unwrap();
    entries[1..]
        .iter()
        .for_each(|entry| fs::write(entry, &sound).unwrap());

    for (baked, warnings) in [(6, 1), (0, 0)] {
        let other = checkout(&first, &["input"]);
        let run = build_with(&other, &["--cache", address(&cache)]);
        assert_eq!(
            (counts(&run)[0], run.stderr.matches("warning").count()),
            (baked, warnings)
        );
        assert_eq!(differences(&first.outputs(), &other.outputs()), [""; 0]);
    }
}

#[test]
fn three_shards_bake_a_third_each_and_a_last_build_only_writes() {
    let (project, cache) = (project(PLAIN), tempdir().unwrap());
    add_sprites(&project, "input", 12);
    for (shard, expected) in [
        ("1/3", [10, 0, 0, 0]),
        ("2/3", [10, 0, 0, 0]),
        ("3/3", [10, 0, 0, 0]),
        ("2/3", [0, 10, 0, 0]),
    ] {
        let job = checkout(&project, &["input"]);
        assert_eq!(
            counts(&build_with(
                &job,
                &["--shard", shard, "--cache", address(&cache)]
            )),
            expected
        );
        assert!(!job.path("output").exists());
    }
    assert_eq!(
        counts(&build_with(&project, &["--cache", address(&cache)]))[..2],
        [0, 30]
    );
    assert_clean(&project);
}

#[test]
fn a_shard_uploads_what_it_already_has() {
    let (project, cache) = (built(PLAIN), tempdir().unwrap());
    assert_eq!(
        counts(&build_with(
            &project,
            &["--shard", "1/1", "--cache", address(&cache)]
        )),
        [0, 6, 0, 0]
    );
    let other = checkout(&project, &["input"]);
    assert_eq!(
        counts(&build_with(&other, &["--cache", address(&cache)]))[..2],
        [0, 6]
    );
}

#[test]
fn an_unusable_cache_is_one_warning_for_a_build_and_a_failure_for_a_shard() {
    let project = project(PLAIN);
    let cache = ["--cache", "pipeline.toml/bakes"];
    project
        .run(&[&["build", "--shard", "1/2"][..], &cache].concat())
        .assert_failed(1, &["cannot store"]);
    assert_eq!(
        build_with(&project, &cache)
            .stderr
            .matches("warning")
            .count(),
        1
    );
    assert_clean(&project);
}

#[test]
fn a_manifest_may_not_hold_a_login() {
    let project = project(&format!(
        "cache = 'http://me:hunter2@127.0.0.1:1/bakes'\n{PLAIN}"
    ));
    let run = project.run(&["build", "--json"]);
    run.assert_failed(2, &["FXBAKE_CACHE"]);
    assert!(!(run.stderr + &run.stdout).contains("hunter2"));
}
