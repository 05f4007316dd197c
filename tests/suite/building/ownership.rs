//! What fxbake wrote is restored and removed. Nothing else is ever touched.

use serde_json::json;

use super::fixtures::*;
use crate::support::Project;
use crate::support::gltf::{Gltf, Mesh};

#[test]
fn a_missing_or_edited_output_is_restored_without_baking() {
    let project = built(PLAIN);
    remove(&project, "output/loose/sub");
    project.write("output/sheet/sheet.json", "{}");
    assert_eq!(counts(&project.build()), [0, 6, 0, 2]);
    assert_clean(&project);
}

#[test]
fn a_lost_record_still_leaves_the_outputs_ours() {
    let project = built(PLAIN);
    remove(&project, RECORD);
    project.write("output/loose/.fxbake-record", "garbage");
    project.write("input/a.png", sprite(9));
    remove(&project, "input/b.png");
    project.build();
    assert_clean(&project);
}

#[test]
fn the_outputs_of_removed_inputs_and_targets_are_removed_even_in_a_fresh_clone() {
    let project = checkout(&built(PLAIN), &["input", "output"]);
    remove(&project, "input/sub");
    edit_manifest(&project, "atlas.sheet", "atlas.pages");
    project.build();
    assert_clean(&project);
    assert!(!project.path("output/loose/sub").exists() && !project.path("output/sheet").exists());
}

#[test]
fn a_changed_output_folder_empties_the_old_one_and_globs_pass_over_both() {
    let project = built("[texture.loose]\ninput = '**/*.png'\n");
    edit_manifest(&project, "[texture", "output = 'baked'\n[texture");
    assert_eq!(counts(&project.build()), [0, 3, 0, 3]);
    assert!(project.outputs().is_empty());
    assert!(project.path("baked/loose/input/a.png").exists());
}

#[test]
fn other_peoples_files_survive_builds_and_clean() {
    let project = built(PLAIN);
    project.copy_in(&project.path("output/loose"), "output/loose backup");
    for path in ["notes.txt", "sheet/mine.png", "loose/sub/c.png.meta"] {
        project.write(&format!("output/{path}"), "mine");
    }
    let mut theirs = project.outputs();
    theirs.retain(|name, bytes| name.contains("backup") || bytes == b"mine");

    remove(&project, "input/sub");
    build_with(&project, &["--force"]);
    assert_eq!(project.run(&["clean"]).status, Some(0));
    assert_eq!(differences(&project.outputs(), &theirs), [""; 0]);
    assert!(!project.path(".fxbake").exists() && project.path("input/a.png").exists());
}

#[test]
fn a_file_in_the_way_is_an_error_and_is_not_overwritten() {
    let project = project(PLAIN);
    for path in ["output/loose/a.png", "output/sheet/sheet.json"] {
        project.write(path, "mine");
    }
    for arguments in [&["build"][..], &["build", "--force"]] {
        project.run(arguments).assert_failed(
            1,
            &[
                "output/loose/a.png is in the way",
                "output/sheet/sheet.json",
            ],
        );
    }
    let names: Vec<_> = project
        .outputs()
        .into_keys()
        .filter(|name| !name.ends_with("record"))
        .collect();
    assert_eq!(
        names,
        [
            "loose/a.png",
            "loose/b.png",
            "loose/sub/c.png",
            "sheet/sheet.json"
        ]
    );
    project.run(&["clean"]);
    assert_eq!(
        project.outputs().into_values().collect::<Vec<_>>(),
        [b"mine"; 2]
    );
}

#[test]
fn an_edited_output_of_a_removed_input_is_kept_with_a_warning() {
    let project = built(PLAIN);
    project.write("output/loose/a.png", "painted over");
    remove(&project, "input/a.png");
    assert!(project.build().stderr.contains("output/loose/a.png"));
    assert_eq!(project.read("output/loose/a.png"), b"painted over");
}

#[test]
fn two_manifests_can_share_an_output_folder() {
    let project = built("[atlas.sheet]\ninput = 'input'\n");
    project.write("other.toml", "[texture.loose]\ninput = 'input'\n");
    build_with(&project, &["--manifest", "other.toml"]);
    let both = project.outputs();
    assert!(both.contains_key("sheet/sheet.png") && both.contains_key("loose/a.png"));
    project.build();
    assert_eq!(differences(&project.outputs(), &both), [""; 0]);
}

#[test]
fn two_projects_can_share_an_output_folder_outside_them() {
    let studio = Project::new("");
    for name in ["one", "two"] {
        studio.write(&format!("{name}/a.png"), sprite(1));
        let manifest = format!("output = '../output'\n[texture.{name}]\ninput = 'a.png'\n");
        studio.write(&format!("{name}/pipeline.toml"), manifest);
        build_with(&studio, &["--manifest", name]);
    }
    studio.write(
        "two/pipeline.toml",
        "output = '../output'\n[texture.three]\ninput = 'a.png'\n",
    );
    build_with(&studio, &["--manifest", "two"]);
    let names: Vec<_> = studio
        .outputs()
        .into_keys()
        .filter(|name| name.ends_with("png"))
        .collect();
    assert_eq!(names, ["one/a.png", "three/a.png"]);
}

#[test]
fn outputs_that_are_one_file_on_a_case_blind_disk_are_an_error_naming_both_inputs() {
    let project =
        Project::new("[texture.loose]\ninput = 'input'\nsize = 32\nmaps = ['basecolor']\n");
    project.write("input/rock.glb", Gltf::of(&Mesh::quad(), json!({})).glb());
    project.write("input/Rock_BaseColor.png", sprite(1));
    for _ in 0..2 {
        project.run(&["build"]).assert_failed(
            1,
            &["input/rock.glb", "input/Rock_BaseColor.png", "letter case"],
        );
    }
}

#[test]
fn a_record_cannot_make_a_build_delete_a_source() {
    let project = built(PLAIN);
    project.write("input/keep.txt", project.read("output/loose/a.png"));
    let record = String::from_utf8(project.read("output/loose/.fxbake-record")).unwrap();
    project.write(
        "output/loose/.fxbake-record",
        record.replace("[\"a.png\"", "[\"../../input/keep.txt\""),
    );
    project.build();
    assert!(project.path("input/keep.txt").exists());
    assert_clean(&project);
}

#[cfg(unix)]
#[test]
fn a_link_at_an_outputs_place_does_not_lead_a_write_to_a_source() {
    let project = built(PLAIN);
    remove(&project, "output/loose/a.png");
    std::os::unix::fs::symlink(
        project.path("input/b.png"),
        project.path("output/loose/a.png"),
    )
    .unwrap();
    project.build();
    assert_eq!(project.read("input/b.png"), sprite(1));
    assert_clean(&project);
}
