//! The sample project's 2D game, played in Godot.

use std::process::Command;

use super::art::crop;
use crate::support::{Project, output_of, repository};

#[test]
#[ignore = "needs Godot and Xvfb"]
fn godot_plays_the_sheet_stretches_the_panel_lays_the_tiles_and_lights_a_sprite() {
    let project = Project::new("");
    project.copy_in(&repository("pipeline.toml"), "pipeline.toml");
    project.copy_in(&repository("input"), "input");
    assert_eq!(project.run(&["build", "game", "lit"]).status, Some(0));
    project.write("input/.gdignore", "");
    let run = |arguments: &[&str]| {
        output_of(
            Command::new(repository("tests/clients/godot/run.sh"))
                .arg(project.path(""))
                .args(arguments),
        )
    };
    run(&["check.gd", "res://output/game/game"]);
    run(&["play_sample.gd"]);
    let drawn = project.image("drawn.png");
    assert!(
        crop(&drawn, [0, 0, 32, 32])
            .pixels()
            .filter(|pixel| pixel[2] > 150 && pixel[2] > pixel[1])
            .count()
            > 40,
        "the team colour"
    );
    assert!(
        crop(&drawn, [32, 0, 32, 32])
            .pixels()
            .all(|pixel| pixel.0 == [0, 0, 0, 255]),
        "the end of the death"
    );
    let panel = project.image("input/game/panel.png");
    assert_eq!(
        [drawn[(92, 76)], drawn[(48, 34)]],
        [
            panel[(panel.width() - 4, panel.height() - 4)],
            panel[(12, 2)]
        ]
    );
    let grass = crop(&project.image("input/game/tiles.png"), [0, 0, 16, 16]);
    assert!((0..6).all(|index| crop(&drawn, [16 * index, 96, 16, 16]) == grass));
    let coin = project.image("input/icons/coin.png");
    let gain = |x: u32| {
        f32::from(drawn[(192 - coin.width() / 2 + x, 64)][2])
            / f32::from(coin[(x, coin.height() / 2)][2])
    };
    let solid =
        Vec::from_iter((0..coin.width()).filter(|&x| coin[(x, coin.height() / 2)][3] == 255));
    let (left, right) = (gain(solid[2]), gain(solid[solid.len() - 3]));
    assert!(left > 1.3 && right < 1.1, "{left} and {right}");
}
