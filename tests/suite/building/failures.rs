//! One bad input is named, costs nothing that was good, and stops nothing else.

use super::fixtures::*;
use crate::support::Random;

#[test]
fn a_corrupt_input_fails_on_every_run_and_the_rest_are_baked() {
    let project = project(PLAIN);
    let good = clean_outputs(&project);
    project.write("input/bad.png", &sprite(5)[..40]);
    for expected in [[6, 0, 2, 5], [0, 6, 2, 0]] {
        let run = project.run(&["build", "--json"]);
        run.assert_failed(1, &["input/bad.png"]);
        assert_eq!(counts(&run), expected);
        assert_eq!(differences(&project.outputs(), &good), [""; 0]);
    }
}

#[test]
fn empty_files_and_lfs_pointers_are_named_as_such() {
    let project = project(PLAIN);
    project.write("input/empty.png", "");
    project.write(
        "input/lfs.glb",
        "version https://git-lfs.github.com/spec/v1\r\noid sha256:00\r\nsize 9\r\n",
    );
    let words = [
        "input/empty.png: the file is empty",
        "input/lfs.glb: this is a Git LFS pointer",
        "git lfs pull",
    ];
    project.run(&["build"]).assert_failed(1, &words);
}

#[test]
fn a_failed_input_keeps_its_last_good_output_while_others_change() {
    let project = built(PLAIN);
    project.write("input/b.png", sprite(9));
    let with_old_a = clean_outputs(&project);
    project.write("input/a.png", "not a picture");
    remove(&project, "output/loose/a.png");
    for _ in 0..2 {
        project.run(&["build"]).assert_failed(1, &["input/a.png"]);
        assert_eq!(differences(&project.outputs(), &with_old_a), [""; 0]);
    }

    project.write("input/a.png", sprite(8));
    project.build();
    assert_clean(&project);
}

#[test]
fn an_atlas_stays_as_it_is_when_only_its_pages_hold_a_failed_inputs_frames() {
    let project = built("[atlas.sheet]\ninput = 'input'\n");
    let before = project.outputs();
    remove(&project, ".fxbake");
    project.write("input/a.png", "not a picture");
    project.write("input/b.png", sprite(9));
    project
        .run(&["build"])
        .assert_failed(1, &["input/a.png", "left as it was"]);
    assert_eq!(differences(&project.outputs(), &before), [""; 0]);
}

#[test]
fn a_failed_input_keeps_its_last_good_output_however_its_record_is_damaged() {
    let mut random = Random(1);
    for round in 0..24 {
        let project = built(PLAIN);
        let pictures = || {
            let mut outputs = project.outputs();
            outputs.retain(|name, _| !name.ends_with(".fxbake-record"));
            outputs
        };
        let before = pictures();
        // Without the state's copy, only a line that can still be read tells whose the outputs are.
        let has_copy = round % 2 == 0;
        for path in [RECORD, "output/loose/.fxbake-record"] {
            let text = project.text(path);
            let damaged = match random.below(if has_copy { 5 } else { 2 }) {
                0 => text.replace("\"download\":", "\"download\":1"),
                1 => text.replace("\"fxbake\":\"", "\"fxbake\":\"1"),
                2 => text[..random.below(text.len() as _) as usize].into(),
                3 => text.replace('\n', "\r"),
                _ => String::new(),
            };
            assert_ne!(damaged, text);
            project.write(path, damaged);
        }
        if !has_copy {
            remove(&project, ".fxbake");
        }
        project.write("input/b.png", "not a picture");
        for _ in 0..2 {
            project.run(&["build"]).assert_failed(1, &["input/b.png"]);
            assert_eq!(differences(&pictures(), &before), [""; 0], "round {round}");
        }

        project.write("input/b.png", sprite(9));
        project.build();
        assert_clean(&project);
    }
}

#[test]
fn frames_larger_than_a_page_fail_alone() {
    let project = project("[atlas.sheet]\ninput = 'input'\nmax_size = 64\n");
    let good = clean_outputs(&project);
    project.write("input/huge.png", noise(1, 80));
    project.write("input/vast.png", noise(2, 90));
    for _ in 0..2 {
        let run = project.run(&["build", "--json"]);
        run.assert_failed(1, &["input/huge.png", "input/vast.png"]);
        assert_eq!(counts(&run)[2], 2);
        assert_eq!(differences(&project.outputs(), &good), [""; 0]);
    }
}

#[test]
fn a_missing_adapter_is_one_error_and_inputs_that_need_none_are_baked() {
    let project = project(&format!("{OUTLINED}[texture.loose]\ninput = 'input'\n"));
    let run = project.run(&["build", "--json", "--adapter", "no such adapter"]);
    run.assert_failed(1, &["no such adapter"]);
    assert_eq!(counts(&run), [3, 0, 3, 3]);
    assert_eq!(
        run.stderr.matches("no such adapter").count(),
        1,
        "{}",
        run.stderr
    );
}

#[test]
fn a_wrong_manifest_changes_no_output() {
    let project = built(PLAIN);
    let before = project.outputs();
    edit_manifest(&project, "[texture.loose]", "[textur.loose]");
    for command in ["build", "clean"] {
        project.run(&[command]).assert_failed(2, &["textur"]);
        assert_eq!(differences(&project.outputs(), &before), [""; 0]);
    }
}
