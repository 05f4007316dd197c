//! What users stored with a release keeps working. `tests/released` has a project as each release left it.

use super::fixtures::*;
use crate::sprites::art::{crop, visible, worst_difference};
use crate::support::{Project, repository};

/// Each release, and the pictures of its project that no later release has had reason to change.
const RELEASES: [(&str, &[&str]); 2] = [
    // Its flipbook is a default `dissolve`, whose look has changed.
    ("0.1.0", &["sheet/sheet", "loose/gem"]),
    ("0.2.0", &["unity/unity", "loose/panel", "book/panel"]),
];

fn released(version: &str) -> Project {
    let project = Project::new("");
    project.copy_in(&repository(&format!("tests/released/{version}")), ".");
    project
}

/// Unity's `.meta` files keep what they had, so they, and the records that note their GUIDs, may differ from a clean build's.
#[track_caller]
fn assert_clean_but_for_meta(project: &Project) {
    let (outputs, clean) = (project.outputs(), clean_outputs(project));
    let mut differing = differences(&outputs, &clean);
    let has_guids = |name: &str| {
        let notes_meta = |bytes: &Vec<u8>| String::from_utf8_lossy(bytes).contains(".png.meta");
        (clean.get(name)).is_some_and(|bytes| name.ends_with(".meta") || notes_meta(bytes))
    };
    differing.retain(|name| !has_guids(name));
    assert_eq!(differing, [""; 0]);
}

#[test]
fn its_manifest_and_shader_give_the_same_pictures_and_its_records_are_replaced() {
    for (version, pictures) in RELEASES {
        let project = released(version);
        let picture = |name: &&str| visible(&project.image(&format!("output/{name}.png")));
        let before = Vec::from_iter(pictures.iter().map(picture));
        assert!(!project.build().stderr.contains("warning"));
        for (name, old) in pictures.iter().zip(before) {
            // A smooth outline places its edge to a 64th of a pixel, which is 4 levels of alpha.
            let allowed = if *name == "sheet/sheet" { 4 } else { 1 };
            // Unity's pages have since been padded to multiples of 4.
            let unit = if *name == "unity/unity" { 4 } else { 1 };
            let ((width, height), new) = (old.dimensions(), picture(name));
            let padded = [width, height].map(|side| side.next_multiple_of(unit));
            assert_eq!([new.width(), new.height()], padded, "{version}: {name}");
            assert!(
                worst_difference(&old, &crop(&new, [0, 0, width, height])) <= allowed,
                "{version}: {name}"
            );
        }
        assert_clean_but_for_meta(&project);
        assert!(!project.path(".fxbake-kept").exists());
        build_with(&project, &["--check"]);
    }
}

#[test]
fn its_records_still_say_which_files_are_ours() {
    for (version, _) in RELEASES {
        let project = released(version);
        project
            .run(&["build", "--check"])
            .assert_failed(1, &["fxbake changed"]);
        project.write("pipeline.toml", "[atlas.other]\ninput = 'input/*.png'");
        project.build();
        assert_clean(&project);
    }
}

/// Scenes and prefabs refer to a sprite by the GUID of its picture and its own ID.
#[test]
fn its_unity_meta_keeps_every_id_and_what_the_user_set() {
    let project = released("0.2.0");
    let paths = ["output/unity/unity.png.meta", "output/loose/panel.png.meta"];
    let edited = project
        .text(paths[0])
        .replace("spritePixelsToUnits: 100", "spritePixelsToUnits: 16");
    project.write(paths[0], edited);
    let ids = |path| {
        let names_an_id = |line: &&str| {
            ["guid:", "spriteID:", "internalID:", "213:"]
                .iter()
                .any(|key| line.contains(key))
        };
        Vec::from_iter(
            project
                .text(path)
                .lines()
                .filter(names_an_id)
                .map(str::to_owned),
        )
    };
    let before = paths.map(ids);
    assert!(before[0].len() > 10 && !before[1].is_empty());

    // Other padding moves every sprite on the page.
    edit_manifest(&project, "[atlas.unity]", "[atlas.unity]\npadding = 6");
    project.build();
    assert_eq!(paths.map(ids), before);
    assert!(project.text(paths[0]).contains("spritePixelsToUnits: 16"));
}
