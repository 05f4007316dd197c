//! Ways in which a file could be lost, or an output go stale without a word.

use std::fs;

use super::fixtures::*;
use crate::support::Project;

fn kept_files(project: &Project) -> Vec<Vec<u8>> {
    let entries = walkdir::WalkDir::new(project.path(".fxbake-kept"))
        .sort_by_file_name()
        .into_iter()
        .flatten();
    let copies =
        entries.filter(|entry| entry.file_type().is_file() && entry.file_name() != ".gitignore");
    copies
        .map(|entry| fs::read(entry.path()).unwrap())
        .collect()
}

#[cfg(unix)]
#[test]
fn clean_leaves_a_users_files_in_a_folder_that_the_state_links_to() {
    let (project, elsewhere) = (project(PLAIN), Project::new("mine"));
    for name in ["notes.txt", "cache/photo.png", "records/2026.txt"] {
        elsewhere.write(name, "mine");
    }
    std::os::unix::fs::symlink(elsewhere.path(""), project.path(".fxbake")).unwrap();
    project.build();
    assert_eq!(project.run(&["clean"]).status, Some(0));
    let left = walkdir::WalkDir::new(elsewhere.path(""))
        .into_iter()
        .flatten()
        .filter(|entry| entry.file_type().is_file());
    assert_eq!(
        Vec::from_iter(left.map(|entry| fs::read(entry.path()).unwrap())),
        [b"mine"; 4]
    );
}

#[test]
fn each_edit_of_an_output_is_kept_for_good_before_it_is_restored() {
    let project = built(PLAIN);
    for edit in ["first coat", "second coat"] {
        project.write("output/loose/a.png", edit);
        project
            .build()
            .assert_failed(0, &["output/loose/a.png", ".fxbake-kept/loose/a."]);
        assert_clean(&project);
    }
    project.run(&["clean"]);
    let mut kept = kept_files(&project);
    kept.sort();
    assert_eq!(kept, [&b"first coat"[..], b"second coat"]);
    assert_eq!(project.text(".fxbake-kept/.gitignore").trim(), "*");
}

#[test]
fn an_empty_output_or_one_from_another_commit_is_no_edit() {
    let project = built(PLAIN);
    let other = checkout(&project, &["input"]);
    other.write("input/a.png", sprite(9));
    other.build();
    project.copy_in(&other.path("output"), "output");
    project.write("output/loose/b.png", "");
    project.build();
    assert_clean(&project);
    assert!(!project.path(".fxbake-kept").exists());
}

#[test]
fn a_source_inside_a_targets_folder_is_refused_and_not_skipped() {
    let project = project("output = 'input'\n[atlas.sub]\ninput = 'input'\n");
    project
        .run(&["build"])
        .assert_failed(2, &["input/sub/c.png", "output folder"]);
    assert_eq!(project.read("input/sub/c.png"), sprite(2));
}

#[cfg(unix)]
#[test]
fn inputs_behind_a_link_to_nowhere_fail_and_keep_their_outputs() {
    let (project, drive) = (project(PLAIN), Project::new(""));
    drive.write("art/far.png", sprite(5));
    std::os::unix::fs::symlink(drive.path("art"), project.path("input/nas")).unwrap();
    project.build();
    let before = project.outputs();
    rename(&drive, "art", "unmounted");
    for arguments in [&["build"][..], &["build", "--check"]] {
        project.run(arguments).assert_failed(1, &["input/nas"]);
    }
    assert_eq!(differences(&project.outputs(), &before), [""; 0]);
}

#[test]
fn a_second_manifest_with_the_same_target_is_refused_and_names_the_first() {
    let project = built(PLAIN);
    let before = project.outputs();
    project.write("other.toml", "[texture.loose]\ninput = 'input/sub'\n");
    project
        .run(&["build", "--manifest", "other.toml"])
        .assert_failed(1, &["pipeline.toml", "loose"]);
    project.run(&["clean", "--manifest", "other.toml"]);
    assert_eq!(differences(&project.outputs(), &before), [""; 0]);
}

#[test]
fn a_removed_target_outside_the_project_is_not_stranded_by_a_fresh_clone_or_a_rename() {
    for folder in ["game", "renamed"] {
        let studio = Project::new("");
        studio.write("game/input/a.png", sprite(1));
        studio.write(
            "game/pipeline.toml",
            format!("output = '../output'\n{PLAIN}"),
        );
        build_with(&studio, &["--manifest", "game"]);
        remove(&studio, "game/.fxbake");
        studio.write(
            "game/pipeline.toml",
            "output = '../output'\n[atlas.sheet]\ninput = 'input'\n",
        );
        rename(&studio, "game", folder);
        studio
            .run(&["build", "--check", "--manifest", folder])
            .assert_failed(1, &["loose"]);
        build_with(&studio, &["--manifest", folder]);
        assert!(
            !studio.path("output/loose").exists() && studio.path("output/sheet/sheet.png").exists()
        );
    }
}

#[test]
fn a_depfile_never_replaces_another_file() {
    let project = built(PLAIN);
    project.write("notes.txt", "mine");
    for path in [
        "input/a.png",
        "pipeline.toml",
        "output/loose/a.png",
        "notes.txt",
    ] {
        let before = project.read(path);
        project
            .run(&["build", "--depfile", path])
            .assert_failed(2, &[path]);
        assert_eq!(project.read(path), before);
    }
}

#[cfg(unix)]
#[test]
fn a_mistyped_cache_address_makes_no_folder() {
    let (project, home) = (project(PLAIN), Project::new(""));
    for address in [
        "http:/me:secret@host/x",
        "https//me:secret@host",
        "file://nas/x",
        "$HOME/bakes",
    ] {
        let run = project.run(&["build", "--cache", address]);
        run.assert_failed(2, &["shared cache"]);
        assert!(!run.stderr.contains("secret"));
    }
    let unmounted = home.path("drive/team/bakes");
    build_with(&project, &["--cache", unmounted.to_str().unwrap()]).assert_failed(0, &["warning"]);
    assert!(!home.path("drive").exists());
    assert!(
        project
            .command(&["build", "--cache", "~/bakes"])
            .env("HOME", home.path(""))
            .status()
            .unwrap()
            .success()
    );
    assert!(fs::read_dir(home.path("bakes")).unwrap().count() > 0);
    let mut names = Vec::from_iter(
        fs::read_dir(project.path(""))
            .unwrap()
            .map(|entry| entry.unwrap().file_name()),
    );
    names.sort();
    assert_eq!(names, [".fxbake", "input", "output", "pipeline.toml"]);
}

#[test]
fn a_plain_build_heals_a_power_cut_and_a_damaged_method_line() {
    let project = built(PLAIN);
    for entry in ["output", ".fxbake"]
        .into_iter()
        .flat_map(|folder| walkdir::WalkDir::new(project.path(folder)))
        .flatten()
    {
        if entry.file_type().is_file() {
            fs::write(entry.path(), "").unwrap();
        }
    }
    project.build();
    assert_clean(&project);
    let record = project.text(RECORD);
    assert!(record.contains("\"atlas.padding\":\"2\""), "{record}");
    project.write(
        RECORD,
        record.replace("\"atlas.padding\":\"2\"", "\"atlas.padding\":\"7\""),
    );
    project.build();
    assert_clean(&project);
}

#[cfg(target_os = "linux")]
#[test]
fn a_read_only_record_is_an_error_that_says_what_to_do() {
    let project = built(PLAIN);
    let mut permissions = fs::metadata(project.path(RECORD)).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(project.path(RECORD), permissions).unwrap();
    project.write("input/a.png", sprite(9));
    // Root may write anything, unless it gives that up.
    let script = "[ $(id -u) = 0 ] && exec setpriv --bounding-set=-dac_override \"$0\" build; exec \"$0\" build";
    let output = std::process::Command::new("sh")
        .args(["-c", script, env!("CARGO_BIN_EXE_fxbake")])
        .current_dir(project.path(""))
        .output();
    crate::support::Run::from(output.unwrap()).assert_failed(1, &[RECORD, "read-only", "check"]);
}

#[test]
fn a_syntax_error_hides_no_other_error() {
    let project =
        project("[atlas.a]\ninput = 'input'\npadding = \n[atlas.b]\ninput = 'input'\nextrud = 1\n");
    project
        .run(&["build"])
        .assert_failed(2, &["pipeline.toml:3", "pipeline.toml:6", "`extrude`"]);
}

#[test]
fn side_files_are_found_in_any_letter_case_and_a_doubled_extension_is_dropped() {
    let project = Project::new("[texture.loose]\ninput = 'input/*.gl*'\nsize = 16\nmaps = ['glb']");
    add_model(&project);
    rename(&project, "input/paint.png", "input/Paint.PNG");
    project.build();
    project.write("input/Paint.PNG", sprite(8));
    assert_eq!(counts(&project.build())[0], 1);
    project.write("input/key.gltf.glb", project.read("output/loose/box.glb"));
    project.build();
    assert_eq!(project.names("loose"), ["box.glb", "key.glb"]);
}

#[cfg(unix)]
#[test]
fn a_watcher_follows_a_change_in_the_middle_of_a_chain_of_links() {
    let (project, drive) = (project(PLAIN), Project::new(""));
    let link = |to: std::path::PathBuf, at: std::path::PathBuf| {
        std::os::unix::fs::symlink(to, at).unwrap()
    };
    drive.write("v1/far.png", sprite(5));
    drive.write("v2/far.png", sprite(6));
    drive.write("links/readme", "");
    link(drive.path("v1/far.png"), drive.path("links/current.png"));
    link(
        drive.path("links/current.png"),
        project.path("input/far.png"),
    );
    let watcher = Running::start(&project, &["watch"]);
    watcher.wait_for("finished");
    link(drive.path("v2/far.png"), drive.path("links/next.png"));
    rename(&drive, "links/next.png", "links/current.png");
    assert_eq!(watcher.wait_for("baked")["input"], "far");
}
