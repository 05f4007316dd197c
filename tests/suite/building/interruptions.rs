//! Kills, second builds, a full disk and damaged state leave nothing half-made.

use std::fs::{self, File};

use super::fixtures::*;
use crate::support::Project;

/// Returns with a build under way that has written some of many new outputs.
fn halfway(project: &Project) -> Running {
    add_sprites(project, "input/many", 150);
    project.write("input/a.png", sprite(9));
    let build = Running::start(project, &["build", "loose"]);
    for _ in 0..20 {
        build.wait_for("baked");
    }
    build
}

fn revert(project: &Project) {
    remove(project, "input/many");
    project.write("input/a.png", sprite(0));
}

#[test]
fn a_killed_build_then_reverted_sources_equal_a_clean_build_even_without_the_state() {
    let project = built(PLAIN);
    drop(halfway(&project));
    revert(&project);
    remove(&project, ".fxbake");
    project.build();
    assert_clean(&project);
    assert!(!project.path("output/loose/many").exists());
}

#[cfg(unix)]
#[test]
fn ctrl_c_leaves_only_whole_files() {
    let project = built(PLAIN);
    let mut build = halfway(&project);
    signal(&build.child, "INT");
    assert!(matches!(build.status(), Some(130 | 0)));
    for (name, bytes) in project.outputs() {
        assert!(
            name.ends_with("record")
                || name.ends_with("json")
                || (name.ends_with("png") && image::load_from_memory(&bytes).is_ok()),
            "{name}"
        );
    }
    revert(&project);
    project.build();
    assert_clean(&project);
}

#[test]
fn a_second_build_during_the_first_equals_a_clean_build() {
    let project = built(PLAIN);
    let mut first = halfway(&project);
    project.build();
    assert_eq!(first.status(), Some(0));
    assert_clean(&project);
}

#[test]
fn a_build_waits_for_its_turn_and_then_reads_the_sources() {
    let project = built(PLAIN);
    let lock = File::options()
        .write(true)
        .open(project.path(".fxbake/lock"))
        .unwrap();
    lock.lock().unwrap();
    let mut build = Running::start(&project, &["build"]);
    build.wait_for("waiting");
    edit_manifest(&project, "atlas.sheet", "atlas.pages");
    drop(lock);
    assert_eq!(build.status(), Some(0));
    assert_clean(&project);
}

#[test]
fn a_result_is_cached_under_the_bytes_that_were_baked() {
    let project = project(PLAIN);
    add_sprites(&project, "input/many", 300);
    let mut build = Running::start(&project, &["build"]);
    build.wait_for("baking");
    project.write("replacement", sprite(9));
    rename(&project, "replacement", "input/sub/c.png");
    assert_eq!(build.status(), Some(0));

    project.write("input/sub/c.png", sprite(2));
    project.build();
    assert_clean(&project);
}

#[cfg(unix)]
#[test]
fn a_full_disk_keeps_the_last_good_outputs() {
    let project = built(PLAIN);
    let before = project.outputs();
    project.write("input/a.png", noise(9, 200));
    let mut limited = std::process::Command::new("sh");
    limited.args([
        "-c",
        "trap '' XFSZ; ulimit -f 32; exec \"$0\" build",
        env!("CARGO_BIN_EXE_fxbake"),
    ]);
    let run = crate::support::Run::from(
        limited
            .current_dir(project.path(""))
            .env_remove("FXBAKE_CACHE")
            .output()
            .unwrap(),
    );
    run.assert_failed(
        1,
        &[
            "cannot write output/sheet/sheet.png",
            "cannot write output/loose/a.png",
        ],
    );
    assert_eq!(differences(&project.outputs(), &before), [""; 0]);

    project.build();
    assert_clean(&project);
}

#[cfg(target_os = "linux")]
#[test]
fn a_watcher_writes_again_once_the_disk_has_room() {
    use std::process::Command;
    let project = built(PLAIN);
    project.write("input/a.png", noise(9, 200));
    let mut limited = Command::new("sh");
    limited.args([
        "-c",
        "trap '' XFSZ; ulimit -S -f 32; exec \"$0\" watch \"$@\"",
        env!("CARGO_BIN_EXE_fxbake"),
    ]);
    limited
        .current_dir(project.path(""))
        .env_remove("FXBAKE_CACHE");
    let watcher = Running::spawn(limited);
    assert_ne!(watcher.wait_for("finished")["failed"], 0);
    crate::support::output_of(Command::new("prlimit").args([
        "--fsize=unlimited:",
        "--pid",
        &watcher.child.id().to_string(),
    ]));
    watcher.wait_until_clean(&project);
}

#[test]
fn damaged_state_costs_only_time() {
    let each_file = |project: &Project, damage: fn(Vec<u8>) -> Vec<u8>| {
        let entries = walkdir::WalkDir::new(project.path(".fxbake"))
            .into_iter()
            .flatten();
        for entry in entries.filter(|entry| entry.file_type().is_file()) {
            fs::write(entry.path(), damage(fs::read(entry.path()).unwrap())).unwrap();
        }
    };
    let file_at = |project: &Project, path| {
        remove(project, path);
        project.write(path, "a file");
    };
    let damages: [&dyn Fn(&Project); 4] = [
        &|project| each_file(project, |bytes| bytes[..bytes.len() / 2].into()),
        &|project| {
            each_file(project, |bytes| {
                bytes
                    .iter()
                    .enumerate()
                    .map(|(at, byte)| byte ^ u8::from(at == bytes.len() * 2 / 3))
                    .collect()
            })
        },
        &|project| file_at(project, ".fxbake/cache"),
        &|project| file_at(project, ".fxbake"),
    ];
    for damage in damages {
        let project = built(PLAIN);
        damage(&project);
        project.write("input/a.png", sprite(9));
        assert!(!project.build().stderr.contains("warning"));
        assert_clean(&project);
    }
}
