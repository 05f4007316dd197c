//! The keys of an entry: cutting sheets, names, nine-slices and folders.

use image::{RgbaImage, imageops};
use serde_json::json;

use super::art::*;
use super::atlas::Atlas;
use crate::support::Project;

pub fn cell(index: u32) -> RgbaImage {
    speckled(8, 8, index.into())
}

/// An atlas `a` of `input`, beside `hero.png`: three columns of four rows, whose last cell is blank.
pub fn sheet_project(input: &str, keys: &str) -> Project {
    let project = Project::new(&format!("[atlas.a]\ninput = [{input}]\n{keys}"));
    let mut sheet = RgbaImage::new(24, 32);
    (0..11).for_each(|index| {
        imageops::replace(
            &mut sheet,
            &cell(index),
            i64::from(index % 3 * 8),
            i64::from(index / 3 * 8),
        )
    });
    project.write_png("hero.png", &sheet);
    project
}

#[test]
fn animations_are_cut_by_row_column_and_cells() {
    let animations = "{ down = { column = 2 }, side = { row = 1, fps = 5 }, hit = { cells = [4, '7-9', 4], loop = false } }";
    let project = sheet_project(
        &format!("{{ path = 'hero.png', cell = 8, animations = {animations} }}"),
        "formats = ['json', 'phaser', 'godot']",
    );
    let atlas = Atlas::build(&project);
    assert_eq!(
        atlas.animation_names(),
        ["hero/down", "hero/hit", "hero/side"]
    );
    for (name, cells) in [
        ("down", &[2, 5, 8][..]),
        ("side", &[3, 4, 5]),
        ("hit", &[4, 7, 8, 9, 4]),
    ] {
        assert!(
            atlas
                .played(&format!("hero/{name}"))
                .into_iter()
                .eq(cells.iter().copied().map(cell)),
            "{name}"
        );
    }
    assert_eq!(atlas.duration("hero/side/0"), 200.0);
    assert_eq!(
        atlas.pages[0].data["loops"],
        json!({"hero/down": true, "hero/hit": false, "hero/side": true})
    );
    assert_eq!(
        project.json("output/a/a.phaser.json")["anims"][1]["repeat"],
        0
    );
    assert!(
        project
            .text("output/a/a.tres")
            .contains("\"loop\": false,\n\"name\": &\"hero/hit\"")
    );
}

#[test]
fn a_named_entry_is_an_input_of_its_own_and_others_merge() {
    let entries = "{ path = 'hero.png', cell = 8 }, { path = '*.png', fps = 4 }, { path = 'hero.png', name = 'ui/{name}_face', cell = 8, frame = 7 }";
    let atlas = Atlas::build(&sheet_project(entries, ""));
    assert!(atlas.frame("ui/hero_face") == cell(7) && atlas.frame("hero/3") == cell(3));
    assert_eq!(
        (atlas.duration("hero/3"), atlas.animation_names()),
        (250.0, vec!["hero"])
    );
}

#[test]
fn a_nine_slice_is_never_trimmed_or_turned() {
    let project = atlas_project(
        "rotate = true\nmax_size = 44\nformats = ['libgdx']\nborders = [1, 2, 3, 4]",
        &[
            ("wide", &placed(&speckled(36, 8, 1), [2, 1], [40, 10])),
            ("tall", &speckled(10, 28, 2)),
        ],
    );
    project.build();
    let text = project.text("output/a/a.atlas");
    assert!(
        !text.contains("rotate: true")
            && text.contains(", 40, 10\n  offsets: 0, 0, 40, 10")
            && text.contains("split: 1, 3, 2, 4"),
        "{text}"
    );
}

#[test]
fn trim_variants_and_animate_may_be_set_for_some_files() {
    let art = placed(&speckled(4, 4, 1), [2, 2], [8, 8]);
    let project = atlas_project(
        "",
        &[
            ("run_1", &art),
            ("run_2", &art),
            ("door_1", &art),
            ("door_2", &art),
        ],
    );
    project.write("pipeline.toml", "[atlas.a]\ninput = ['in', { path = 'in/door*', animate = false, trim = false, variants = { lit = [{ effect = 'fill' }] } }]");
    let atlas = Atlas::build(&project);
    assert_eq!(atlas.animation_names(), ["run"]);
    assert_eq!(
        atlas.frame_names(),
        [
            "door_1",
            "door_1@lit",
            "door_2",
            "door_2@lit",
            "run_1",
            "run_2"
        ]
    );
    assert_eq!(["door_1", "run_1"].map(|name| atlas.rect(name)[2]), [8, 4]);
}

#[test]
fn split_makes_an_atlas_of_each_folder() {
    let project = atlas_project(
        "split = 'folder'",
        &[
            ("loose", &cell(0)),
            ("ui/ok", &cell(1)),
            ("ui/deep/no", &cell(2)),
            ("map/tree", &cell(3)),
        ],
    );
    project.build();
    assert_eq!(
        project.names("a"),
        [
            "a.json", "a.png", "map.json", "map.png", "ui.json", "ui.png"
        ]
    );
    let ui = Atlas::read(&project, "output/a", "ui");
    assert!(ui.frame_names() == ["ui/deep/no", "ui/ok"] && ui.frame("ui/ok") == cell(1));
}

#[test]
fn a_tileset_gives_untrimmed_stills() {
    let atlas = Atlas::build(&sheet_project(
        "{ path = 'hero.png', cell = 8, tileset = true }",
        "recipe = [{ effect = 'outline', color = 'red' }]",
    ));
    assert!(atlas.animation_names().is_empty() && atlas.frame("hero/4") == cell(4));
    assert_eq!(
        (atlas.frame("hero/11")[(0, 4)].0, atlas.rect("hero/11")[2]),
        (RED, 8)
    );
}

#[test]
fn mistakes_are_told_with_their_line_and_numbers() {
    for (keys, status, words) in [
        (
            "cell = 8, animations = { x = { cells = ['9-12'] } }",
            1,
            &["has 12", "12 cells"][..],
        ),
        (
            "cell = 8, animations = { x = { row = 4 } }",
            1,
            &["`row` is 4", "4 rows"],
        ),
        ("cell = 8, frame = 12", 1, &["`frame` is 12"]),
        ("borders = [20, 0, 10, 0]", 1, &["`borders`", "24"]),
        (
            "name = 'x' }, { path = 'hero.png', name = 'x'",
            2,
            &["both called `x`"],
        ),
        (
            "margin = 2",
            0,
            &["warning", "`margin` does nothing without `cell`"],
        ),
    ] {
        sheet_project(&format!("{{ path = 'hero.png', {keys} }}"), "")
            .run(&["build"])
            .assert_failed(status, &[words, &["pipeline.toml:2"]].concat());
    }
}
