//! Trimming, duplicates, padding, pages, names and companion maps.

use image::RgbaImage;

use super::art::*;
use super::atlas::Atlas;
use crate::support::{Project, Random};

fn assorted() -> Vec<(String, RgbaImage)> {
    let mut random = Random(3);
    let picture = |seed| {
        let size = [6 + random.below(34), 6 + random.below(34)];
        (format!("{seed}x"), patch(size, seed))
    };
    (0..40).map(picture).collect()
}

fn assorted_project(keys: &str) -> Project {
    let pictures = assorted();
    let pictures: Vec<_> = pictures
        .iter()
        .map(|(name, image)| (&**name, image))
        .collect();
    atlas_project(keys, &pictures)
}

#[test]
fn every_frame_comes_back_exactly_whatever_the_settings() {
    for keys in [
        "",
        "trim = false",
        "padding = 0\nextrude = 0",
        "padding = 9\nextrude = 0",
        "padding = 1\nextrude = 3",
        "max_size = 64",
        "max_size = 64\nrotate = true",
        "max_size = 100\npower_of_two = true",
    ] {
        let atlas = Atlas::build(&assorted_project(keys));
        assert_eq!(atlas.frame_names().len(), 40);
        for (name, image) in assorted() {
            assert!(atlas.frame(&name) == image, "{name} with {keys}");
        }
        assert_eq!(atlas.pages.len() > 1, keys.contains("max_size"));
        let rotated = |name: &&str| atlas.data(name)["rotated"] == true;
        assert_eq!(
            atlas.frame_names().iter().any(rotated),
            keys.contains("rotate")
        );
        if keys.contains("power_of_two") {
            let mut sides = atlas
                .pages
                .iter()
                .flat_map(|page| [page.image.width(), page.image.height()]);
            assert!(sides.all(|side| side.is_power_of_two() && side <= 64));
        }
    }
}

#[test]
fn the_gap_widens_when_extruded_pixels_need_more_than_the_padding() {
    let (red, blue) = (solid(4, 4, RED), solid(4, 4, BLUE));
    for (keys, gap, extrude) in [("padding = 5", 5, 1), ("padding = 1\nextrude = 3", 6, 3)] {
        let atlas = Atlas::build(&atlas_project(keys, &[("red", &red), ("blue", &blue)]));
        let (one, other) = (atlas.rect("red"), atlas.rect("blue"));
        assert_eq!(
            one[0].abs_diff(other[0]) + one[1].abs_diff(other[1]),
            4 + gap
        );
        for ([x, y, ..], color) in [(one, RED), (other, BLUE)] {
            let side = 4 + 2 * extrude;
            let around = crop(
                &atlas.pages[0].image,
                [x - extrude, y - extrude, side, side],
            );
            assert_eq!(around, solid(side, side, color));
        }
    }
}

#[test]
fn frames_with_equal_art_are_stored_once_wherever_it_lies_on_their_canvases() {
    let art = speckled(5, 7, 1);
    let (left, right) = (placed(&art, [0, 1], [9, 9]), placed(&art, [6, 3], [12, 10]));
    let atlas = Atlas::build(&atlas_project("", &[("left", &left), ("right", &right)]));
    assert_eq!(atlas.pages[0].image.dimensions(), (7, 9));
    assert_eq!([atlas.frame("left"), atlas.frame("right")], [left, right]);
}

#[test]
fn the_bytes_depend_neither_on_the_order_of_files_nor_on_the_number_of_threads() {
    let entries: Vec<String> = assorted()
        .iter()
        .rev()
        .map(|(name, _)| format!("in/{name}.png"))
        .collect();
    let outputs =
        [("'in'".to_owned(), "1"), (format!("{entries:?}"), "5")].map(|(input, threads)| {
            let project = assorted_project("");
            project.write(
                "pipeline.toml",
                format!("[atlas.a]\ninput = {input}\nmax_size = 90"),
            );
            let run = project
                .command(&["build"])
                .env("RAYON_NUM_THREADS", threads)
                .output();
            assert!(run.unwrap().status.success());
            let mut outputs = project.outputs();
            outputs.retain(|name, _| !name.contains("/."));
            outputs
        });
    assert!(outputs[0].len() > 2 && outputs[0] == outputs[1]);
}

fn sheets_project(lengths: &[u64], keys: &str) -> Project {
    let project = atlas_project(&format!("cell = [20, 20]\nmax_size = 66\n{keys}"), &[]);
    for (sheet, &length) in (0..).zip(lengths) {
        let frames: Vec<_> = (0..length)
            .map(|frame| speckled(20, 20, sheet * 100 + frame))
            .collect();
        project.write_png(&format!("in/{sheet}x.png"), &strip(&frames));
    }
    project
}

#[test]
fn an_animation_that_fits_a_page_is_on_one_page() {
    // A page holds nine frames.
    let lengths = [5, 6, 7, 9, 4, 2, 3];
    let atlas = Atlas::build(&sheets_project(&lengths, ""));
    assert!(atlas.pages.len() <= 5);
    for (sheet, length) in lengths.into_iter().enumerate() {
        assert_eq!(atlas.animation(&format!("{sheet}x")).len() as u64, length);
    }
}

#[test]
fn an_animation_larger_than_a_page_is_listed_apart_or_refused_by_formats_of_one_page() {
    let atlas = Atlas::build(&sheets_project(&[12, 3], ""));
    assert_eq!(atlas.animation_names(), ["1x"]);
    let names: Vec<String> = (0..12).map(|index| format!("0x/{index}")).collect();
    assert_eq!(
        atlas.pages[0].data["multipage_animations"]["0x"],
        serde_json::json!(names)
    );
    assert_eq!(atlas.frame("0x/11"), speckled(20, 20, 11));

    for format in ["aseprite", "sparrow"] {
        let run = sheets_project(&[12, 3], &format!("formats = ['{format}']")).run(&["build"]);
        run.assert_failed(1, &["in/0x.png", format, "max_size"]);
    }
}

#[test]
fn a_frame_larger_than_a_page_is_an_error_that_names_it() {
    let project = atlas_project("max_size = 32", &[("banner", &solid(40, 4, RED))]);
    project
        .run(&["build"])
        .assert_failed(1, &["in/banner.png", "40 x 4", "max_size"]);
}

#[test]
fn a_frame_as_large_as_a_page_fits_it() {
    let (sky, wide, coin) = (speckled(32, 32, 1), speckled(31, 4, 2), speckled(5, 5, 3));
    let pictures = [("sky", &sky), ("wide", &wide), ("coin", &coin)];
    let project = atlas_project("max_size = 32\nextrude = 2", &pictures);
    let atlas = Atlas::build(&project);
    assert_eq!(atlas.rect("sky"), [0, 0, 32, 32]);
    for (name, picture) in pictures {
        assert_eq!(&atlas.frame(name), picture);
    }
}

#[test]
fn numbered_files_give_way_to_a_sheet_of_their_name() {
    let project = Project::new("[atlas.a]\ninput = ['in', { path = 'in/run.png', cell = 2 }]");
    for name in ["run", "run1", "run2"] {
        project.write_png(&format!("in/{name}.png"), &solid(4, 2, WHITE));
    }
    let atlas = Atlas::build(&project);
    assert_eq!(atlas.animation("run"), ["run/0", "run/1"]);
    assert_eq!(atlas.animation("run_"), ["run1", "run2"]);
}

#[test]
fn a_variant_copies_every_frame_and_animation() {
    let project = Project::new(
        "[atlas.a]\ninput = ['in', { path = 'in/run.png', cell = [2, 2], fps = 20 }]\n\
         variants = { red = [{ effect = 'tint', color = 'red' }] }",
    );
    for (name, width) in [("run", 4), ("idle_1", 2), ("idle_2", 3)] {
        project.write_png(&format!("in/{name}.png"), &solid(width, 2, WHITE));
    }
    let atlas = Atlas::build(&project);
    assert_eq!(
        atlas.animation_names(),
        ["idle", "idle@red", "run", "run@red"]
    );
    assert_eq!(atlas.animation("run@red"), ["run/0@red", "run/1@red"]);
    assert_eq!(atlas.animation("idle@red"), ["idle_1@red", "idle_2@red"]);
    assert_eq!(atlas.frame("run/1@red"), solid(2, 2, RED));
    assert_eq!(atlas.frame("run/1"), solid(2, 2, WHITE));
    assert_eq!(atlas.duration("run/1@red"), 50.0);
}

#[test]
fn only_two_or_more_numbered_files_make_an_animation() {
    let dot = solid(1, 1, RED);
    let names = [
        "jump/01", "jump/02", "level7", "hit 1", "hit 2", "hit1", "hit2",
    ];
    let atlas = Atlas::build(&atlas_project("", &names.map(|name| (name, &dot))));
    assert_eq!(atlas.animation_names(), ["hit", "hit ", "jump"]);
    assert_eq!(atlas.animation("jump"), ["jump/01", "jump/02"]);
}

#[test]
fn two_frames_with_one_name_are_an_error_that_names_both_files() {
    let project = Project::new("[atlas.a]\ninput = ['in', { path = 'in/run.png', cell = [2, 2] }]");
    project.write_png("in/run.png", &solid(4, 2, RED));
    project.write_png("in/run/1.png", &solid(2, 2, BLUE));
    project
        .run(&["build"])
        .assert_failed(1, &["in/run.png", "in/run/1.png"]);
}

#[test]
fn premultiplied_pages_hold_colour_times_alpha_and_no_bleed() {
    let glass = placed(&solid(2, 2, [200, 100, 255, 128]), [1, 1], [4, 4]);
    let atlas = Atlas::build(&atlas_project(
        "premultiply = true\ntrim = false",
        &[("glass", &glass)],
    ));
    let expected = placed(&solid(2, 2, [100, 50, 128, 128]), [2, 2], [6, 6]);
    assert_eq!(atlas.pages[0].image, expected);
}

#[test]
fn companion_pages_share_the_layout_and_frames_with_other_normals_are_not_merged() {
    let project = Project::new(
        "[atlas.a]\nmaps = ['normal', 'depth']\nrotate = true\n\
         input = [{ path = 'in/bumpy.png', normal = 'normals.png' }, 'in/flat.png']",
    );
    let (art, normals) = (
        placed(&speckled(3, 9, 1), [2, 1], [6, 12]),
        speckled(6, 12, 2),
    );
    project.write_png("in/bumpy.png", &art);
    project.write_png("in/flat.png", &art);
    project.write_png("normals.png", &normals);
    let atlas = Atlas::build(&project);

    let page = project.image("output/a/a_normal.png");
    assert_eq!(
        crop(&page, atlas.rect("bumpy")),
        crop(&normals, [2, 1, 3, 9])
    );
    assert_ne!(atlas.rect("flat"), atlas.rect("bumpy"));
    let (width, height) = atlas.pages[0].image.dimensions();
    assert_eq!(
        project.image("output/a/a_depth.png"),
        solid(width, height, [0, 0, 0, 255])
    );
}
