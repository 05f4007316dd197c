//! `[copy]` targets.

use crate::sprites::art::speckled;
use crate::support::Project;

const FILES: [(&str, &[u8]); 7] = [
    ("LICENSE", b"no extension"),
    ("broken.png", b"not a picture"),
    ("empty.txt", b""),
    ("hit.mp3", b"\xff\xfb\0"),
    ("hit.ogg", b"OggS"),
    ("spine/hero.json", b"{\r\n\"bones\": []}"),
    ("spine/hero.v2.gltf", b"{"),
];

fn project(keys: &str) -> Project {
    let project = Project::new(&format!("[copy.c]\ninput = 'in'\n{keys}"));
    for (name, bytes) in FILES {
        project.write(&format!("in/{name}"), bytes);
    }
    project
}

#[test]
fn files_of_any_type_are_copied_as_they_are_and_only_when_they_change() {
    let project = project("");
    for clutter in [".DS_Store", "hit.ogg.meta", "hit.ogg.import", "spine.meta"] {
        project.write(&format!("in/{clutter}"), "x");
    }
    assert!(project.build().events("warning").is_empty());
    assert_eq!(project.names("c"), FILES.map(|(name, _)| name));
    for (name, bytes) in FILES {
        assert_eq!(project.read(&format!("output/c/{name}")), bytes);
    }
    assert_eq!(project.build().finished()["written"], 0);

    project.write("in/hit.ogg", "OggS, again");
    std::fs::remove_file(project.path("in/hit.mp3")).unwrap();
    project.write("output/c/notes.txt", "mine");
    project
        .run(&["build", "--check"])
        .assert_failed(1, &["hit.ogg", "hit.mp3"]);
    let finished = project.build().finished();
    assert_eq!([&finished["baked"], &finished["written"]], [1, 1]);
    assert_eq!(project.text("output/c/hit.ogg"), "OggS, again");
    assert!(!project.path("output/c/hit.mp3").exists());

    assert_eq!(project.run(&["clean"]).status, Some(0));
    assert_eq!(project.names("c"), ["notes.txt"]);
}

#[test]
fn a_copy_takes_a_name_and_a_budget_and_nothing_about_pictures() {
    let project = project("");
    project.write_png("art.png", &speckled(8, 8, 1));
    let manifest = "engine = 'unity'\nresolutions = [1, 0.5]\n[atlas.a]\ninput = 'art.png'\n\
        [copy.c]\ninput = [{ path = 'in/hit.*', name = 'sfx/{name}_1' }, 'art.png']\n";
    project.write("pipeline.toml", manifest);
    project.build();
    assert_eq!(
        project.names("c"),
        ["art.png", "sfx/hit_1.mp3", "sfx/hit_1.ogg"]
    );

    project.write(
        "pipeline.toml",
        format!("{manifest}budget = {{ download = 20 }}"),
    );
    project
        .run(&["build"])
        .assert_failed(1, &["budget", "art.png"]);
    project.write("pipeline.toml", format!("{manifest}recipe = []"));
    project
        .run(&["build"])
        .assert_failed(2, &["pipeline.toml:7", "`recipe`"]);
    project.write("pipeline.toml", "[copy.c]\ninput = 'in/*.wav'");
    project
        .run(&["build"])
        .assert_failed(2, &["matches no file"]);
}

#[test]
fn a_git_lfs_pointer_is_not_copied() {
    let project = project("");
    project.build();
    project.write("in/hit.ogg", "version https://git-lfs.github.com/spec/v1\n");
    project
        .run(&["build"])
        .assert_failed(1, &["in/hit.ogg", "git lfs pull"]);
    assert_eq!(project.text("output/c/hit.ogg"), "OggS");
}
