//! What a target costs a game.

use super::*;
use crate::sprites::art::{atlas_project, speckled};

#[test]
fn sizes_are_told_for_each_format_and_resolution_even_when_nothing_was_baked() {
    let project = atlas_project(
        "images = ['png', 'bc7']\nresolutions = [1, 0.5]",
        &[("blob", &blob([64, 64], 1))],
    );
    let (first, again) = (
        project.build().events("sizes"),
        project.build().events("sizes"),
    );
    assert!(first.len() == 4 && first == again);
    let page = project.image("output/a/a@0.5x.png");
    let half = first
        .iter()
        .find(|event| event["image"] == "bc7" && event["resolution"] == 0.5)
        .unwrap();
    assert_eq!(half["video_memory"], page.width() * page.height());
    assert_eq!(
        half["download"],
        project.read("output/a/a@0.5x.bc7.dds").len()
            + project.read("output/a/a@0.5x.bc7.json").len()
    );
    project.run(&["build"]).assert_failed(0, &["bc7", "kB"]);
}

#[test]
fn past_a_budget_the_outputs_are_written_and_the_largest_inputs_named() {
    for kind in ["atlas", "texture", "flipbook"] {
        let project = atlas_project(
            "",
            &[
                ("small", &speckled(4, 4, 1)),
                ("large", &speckled(64, 64, 2)),
            ],
        );
        project.write("pipeline.toml", format!("[{kind}.a]\ninput = 'in'\nbudget = {{ download = '10 kB', video_memory = '1 MiB' }}"));
        for arguments in [&["build"][..], &["build"], &["build", "--check"]] {
            project
                .run(arguments)
                .assert_failed(1, &["`download` budget", "are in/large.png"]);
        }
        assert!(project.names("a").len() >= 2);
    }
}
