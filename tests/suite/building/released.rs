//! What users stored with a release keeps working. `tests/released` is a project as 0.1.0 left it.

use super::fixtures::*;
use crate::support::{Project, repository};

fn released() -> Project {
    let project = Project::new("");
    project.copy_in(&repository("tests/released"), ".");
    project
}

#[test]
fn its_manifest_and_shader_give_the_same_pictures_and_its_records_are_replaced() {
    let project = released();
    let before = ["sheet/sheet", "loose/gem", "book/gem"]
        .map(|name| (name, project.image(&format!("output/{name}.png"))));
    assert!(!project.build().stderr.contains("warning"));
    for (name, old) in before {
        let (new, visible) = (
            project.image(&format!("output/{name}.png")),
            crate::sprites::art::visible,
        );
        assert!(
            crate::sprites::art::worst_difference(&visible(&old), &visible(&new)) <= 1,
            "{name}"
        );
    }
    assert_clean(&project);
    assert!(!project.path(".fxbake-kept").exists());
}

#[test]
fn its_records_still_say_which_files_are_ours() {
    let project = released();
    project
        .run(&["build", "--check"])
        .assert_failed(1, &["fxbake changed"]);
    project.write("pipeline.toml", "[atlas.other]\ninput = 'input/gem.png'");
    project.build();
    assert_clean(&project);
}
