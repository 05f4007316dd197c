//! Committed outputs: `build --check`, and the record in other checkouts.

use super::fixtures::*;
use crate::support::{Project, Run};

const EVERY_FORMAT: &str = "[atlas.sheet]\ninput = 'input'\nrecipe = [{ effect = 'outline' }]\n\
    formats = ['json', 'godot', 'libgdx', 'sparrow']\n";

fn check(project: &Project) -> Run {
    project.run(&["build", "--check", "--json", "--adapter", "no such adapter"])
}

#[test]
fn a_fresh_clone_with_converted_line_ends_is_up_to_date_without_an_adapter() {
    let clone = checkout(&built(EVERY_FORMAT), &["input", "output"]);
    for (name, bytes) in clone
        .outputs()
        .into_iter()
        .filter(|(name, _)| !name.ends_with(".png"))
    {
        clone.write(
            &format!("output/{name}"),
            String::from_utf8(bytes).unwrap().replace('\n', "\r\n"),
        );
    }
    let before = clone.outputs();

    let run = check(&clone);
    assert_eq!(
        (run.status, counts(&run)),
        (Some(0), [0, 3, 0, 0]),
        "{}",
        run.stderr
    );
    assert!(!clone.path(".fxbake").exists());
    assert_eq!(
        counts(&build_with(&clone, &["--adapter", "no such adapter"])),
        [0, 3, 0, 0]
    );
    assert_eq!(differences(&clone.outputs(), &before), [""; 0]);
}

#[test]
fn a_check_says_what_is_out_of_date_and_changes_nothing() {
    type Change = fn(&Project);
    let changes: [(Change, &str); 8] = [
        (
            |clone| clone.write("input/a.png", sprite(9)),
            "input/a.png changed",
        ),
        (
            |clone| clone.write("input/new.png", sprite(9)),
            "new: it is new",
        ),
        (
            |clone| remove(clone, "input/sub"),
            "sub/c is no longer an input",
        ),
        (
            |clone| remove(clone, "output/loose/b.png"),
            "output/loose/b.png is missing",
        ),
        (
            |clone| clone.write("output/sheet/sheet.json", "{}"),
            "sheet.json was edited",
        ),
        (
            |clone| edit_manifest(clone, "[atlas.sheet]", "[atlas.sheet]\npadding = 5"),
            "padding changed from 2 to 5",
        ),
        (
            |clone| edit_manifest(clone, "[texture.loose]\ninput = 'input'", ""),
            "output/loose belongs to no target",
        ),
        (
            |clone| clone.write(RECORD, [clone.read(RECORD), b"=======\n".into()].concat()),
            "record must be written again",
        ),
    ];
    let original = built(PLAIN);
    for (change, message) in changes {
        let clone = checkout(&original, &["input", "output"]);
        change(&clone);
        let before = clone.outputs();
        check(&clone).assert_failed(1, &[message]);
        assert_eq!(differences(&clone.outputs(), &before), [""; 0]);
        clone.build();
        assert_eq!(check(&clone).status, Some(0), "{message}");
    }
}

#[test]
fn changes_to_neighbouring_inputs_merge_into_the_right_record() {
    let record = "output/loose/.fxbake-record";
    let base = built("[texture.loose]\ninput = 'input'\n");
    let [ours, theirs] = [("a", 8), ("b", 9)].map(|(name, seed)| {
        let branch = checkout(&base, &["input", "output"]);
        branch.write(&format!("input/{name}.png"), sprite(seed));
        branch.build();
        branch
    });
    let mut merge = std::process::Command::new("git");
    merge
        .arg("merge-file")
        .args([&ours, &base, &theirs].map(|branch| branch.path(record)));
    assert!(merge.status().unwrap().success());
    for path in ["input/b.png", "output/loose/b.png"] {
        ours.write(path, theirs.read(path));
    }
    assert_eq!(check(&ours).status, Some(0));
}

#[test]
fn a_record_from_a_newer_version_is_not_overwritten() {
    let project = built(PLAIN);
    let newer = String::from_utf8(project.read(RECORD))
        .unwrap()
        .replace("\"version\":1", "\"version\":2");
    project.write(RECORD, &newer);
    project.run(&["build"]).assert_failed(1, &["newer version"]);
    assert_eq!(project.read(RECORD), newer.as_bytes());
}
