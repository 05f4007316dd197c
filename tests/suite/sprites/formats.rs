//! Each format, read back by its engine's rules.

use std::collections::BTreeMap;

use image::{RgbaImage, imageops};

use super::art::*;
use crate::support::Project;

const CELL: [u32; 2] = [14, 30];
const STILL: &str = "Tom & \u{e9}'s";

fn walk() -> Vec<RgbaImage> {
    (0..12).map(|seed| patch(CELL, seed)).collect()
}

/// An animation of twelve frames, and a still picture with an awkward name.
fn built(keys: &str) -> Project {
    let project = Project::new(&format!(
        "[atlas.a]\ninput = ['in', {{ path = 'in/walk.png', cell = {CELL:?}, fps = 20 }}]\n{keys}"
    ));
    project.write_png("in/walk.png", &strip(&walk()));
    project.write_png(&format!("in/{STILL}.png"), &patch([40, 9], 99));
    project.build();
    project
}

fn text(project: &Project, file: &str) -> String {
    String::from_utf8(project.read(&format!("output/a/{file}"))).unwrap()
}

fn list<const N: usize>(text: &str) -> [u32; N] {
    let numbers: Vec<u32> = text
        .split(',')
        .map(|number| number.trim().parse().unwrap())
        .collect();
    numbers.try_into().unwrap()
}

fn between<'a>(text: &'a str, before: &str, after: &str) -> Option<&'a str> {
    Some(text.split_once(before)?.1.split_once(after)?.0)
}

#[test]
fn libgdx_regions_are_turned_anticlockwise_and_offset_from_the_bottom() {
    let project = built("formats = ['libgdx']\nrotate = true\nmax_size = 48");
    let text = text(&project, "a.atlas");
    assert!(text.contains("rotate: true") && text.contains("\n\na-1.png\n"));

    let mut regions = BTreeMap::new();
    for page in text.split("\n\n") {
        let lines: Vec<&str> = page.lines().collect();
        let mut blocks = lines.chunk_by(|_, next| next.contains(':'));
        let image = project.image(&format!("output/a/{}", blocks.next().unwrap()[0]));
        for block in blocks {
            let fields: BTreeMap<_, _> = block
                .iter()
                .filter_map(|line| line.trim().split_once(": "))
                .collect();
            let [x, y, width, height] = list(fields["bounds"]);
            let [left, bottom, full_width, full_height] = list(fields["offsets"]);
            let stored = match fields["rotate"] {
                "true" => imageops::rotate90(&crop(&image, [x, y, height, width])),
                _ => crop(&image, [x, y, width, height]),
            };
            let frame = placed(
                &stored,
                [left, full_height - bottom - height],
                [full_width, full_height],
            );
            regions.insert(
                (block[0], fields["index"].parse::<i32>().unwrap()),
                visible(&frame),
            );
        }
    }
    assert_eq!(regions.remove(&(STILL, -1)), Some(patch([40, 9], 99)));
    assert!(regions.into_values().eq(walk()));
}

#[test]
fn sparrow_frames_sort_as_text_and_names_stay_text() {
    let project = built("formats = ['sparrow']\nrotate = true");
    let (text, page) = (text(&project, "a.xml"), project.image("output/a/a.png"));
    assert!(text.contains("imagePath=\"a.png\"") && text.contains("rotated=\"true\""));

    let mut frames = BTreeMap::new();
    for element in text.split("<SubTexture").skip(1) {
        let attribute = |name: &str| between(element, &format!(" {name}=\""), "\"");
        let number = |name| attribute(name).map(|value| value.parse::<i32>().unwrap());
        let mut frame = crop(
            &page,
            ["x", "y", "width", "height"].map(|name| number(name).unwrap() as u32),
        );
        if attribute("rotated") == Some("true") {
            frame = imageops::rotate270(&frame);
        }
        if let [Some(x), Some(y), Some(width), Some(height)] =
            ["frameX", "frameY", "frameWidth", "frameHeight"].map(number)
        {
            frame = placed(
                &frame,
                [-x as u32, -y as u32],
                [width as u32, height as u32],
            );
        }
        frames.insert(attribute("name").unwrap(), visible(&frame));
    }
    assert_eq!(
        frames.remove(&*STILL.replace('&', "&amp;")),
        Some(patch([40, 9], 99))
    );
    assert!(frames.keys().all(|name| name.starts_with("walk/")));
    assert!(frames.into_values().eq(walk()));
}

#[test]
fn godot_margins_hold_the_offset_and_the_whole_size_trimmed_away() {
    let project = built("formats = ['godot']\nmax_size = 48");
    let text = text(&project, "a.tres");
    let frame = |id: &str| {
        let resource = text.split_once(&format!("id=\"{id}\"]")).unwrap().1;
        // Pixel art has a `CanvasTexture` between the frame and its page, which holds the filter.
        let canvas = between(resource, "atlas = SubResource(\"", "\"").unwrap();
        let canvas = text.split_once(&format!("id=\"{canvas}\"]")).unwrap().1;
        assert!(canvas.contains("texture_filter = 1"));
        let page = between(canvas, "ExtResource(\"", "\"").unwrap();
        let line = text
            .lines()
            .find(|line| line.ends_with(&format!("id=\"{page}\"]")))
            .unwrap();
        let page = project.image(&format!(
            "output/a/{}",
            between(line, "path=\"", "\"").unwrap()
        ));
        let region: [u32; 4] = list(between(resource, "region = Rect2(", ")").unwrap());
        let [left, top, wider, taller] = list(between(resource, "margin = Rect2(", ")").unwrap());
        visible(&placed(
            &crop(&page, region),
            [left, top],
            [region[2] + wider, region[3] + taller],
        ))
    };
    let animation = between(
        &text,
        "animations = [",
        "\"name\": &\"walk\",\n\"speed\": 20.0",
    )
    .unwrap();
    let ids = animation
        .split("SubResource(\"")
        .skip(1)
        .map(|rest| rest.split_once('"').unwrap().0);
    assert!(ids.map(frame).eq(walk()));
    assert_eq!(animation.matches("\"duration\": 1.0,").count(), 12);
    assert!(text.contains(&format!("\"name\": &\"{STILL}\"")));
}

#[test]
fn the_aseprite_format_numbers_its_frames_and_tags_a_range() {
    let data = built("formats = ['aseprite']").json("output/a/a.aseprite.json");
    let tags = serde_json::json!([{ "name": "walk", "from": 1, "to": 12, "direction": "forward" }]);
    assert_eq!(data["meta"]["frameTags"], tags);
    assert_eq!(data["frames"]["12"]["filename"], "walk/11");
    assert_eq!(data["frames"]["12"]["duration"], 50);
    assert!(data["frames"]["0"]["duration"].is_u64());
}

#[test]
fn the_phaser_format_lists_every_page_with_its_normal_map() {
    let project = built("formats = ['phaser']\nmax_size = 48\nmaps = ['normal']");
    let data = project.json("output/a/a.phaser.json");
    let pages = data["textures"].as_array().unwrap();
    let counts = pages
        .iter()
        .map(|page| page["frames"].as_array().unwrap().len());
    assert_eq!(counts.sum::<usize>(), 13);
    assert_eq!(
        [&pages[1]["image"], &pages[1]["normalMap"]],
        ["a-1.png", "a-1_normal.png"]
    );
    assert!(project.path("output/a/a-1_normal.png").exists());
    assert_eq!(data["anims"][0]["duration"], 600);
}

#[test]
fn a_setting_that_a_format_cannot_carry_is_an_error_in_the_manifest() {
    for (key, formats) in [
        ("rotate", "phaser"),
        ("rotate", "godot"),
        ("rotate", "aseprite"),
        ("rotate", "json', 'libgdx"),
        ("premultiply", "phaser"),
        ("premultiply", "sparrow"),
    ] {
        let project = atlas_project(
            &format!("{key} = true\nformats = ['{formats}']"),
            &[("x", &solid(1, 1, RED))],
        );
        project
            .run(&["build"])
            .assert_failed(2, &[key, &formats[..4]]);
    }
}

#[test]
fn a_name_that_a_format_cannot_carry_is_an_error_and_nothing_is_written() {
    let dot = solid(1, 1, RED);
    let colon = "variants = { 'a:b' = [] }\nformats = ['libgdx']";
    for (keys, names, cause) in [(colon, &["x"][..], "colon"), ("", &["__BASE"], "reserves")] {
        let pictures: Vec<_> = names.iter().map(|&name| (name, &dot)).collect();
        let project = atlas_project(keys, &pictures);
        project
            .run(&["build"])
            .assert_failed(1, &[cause, &format!("in/{}.png", names[0])]);
        assert!(!project.path("output/a/a.png").exists());
    }
}

#[test]
fn a_still_and_an_animation_of_one_name_are_both_kept() {
    let dot = solid(1, 1, RED);
    let pictures = ["star", "star_", "star1", "star2"].map(|name| (name, &dot));
    let project = atlas_project("formats = ['godot', 'libgdx']", &pictures);
    project.build();

    let godot = text(&project, "a.tres");
    let names = godot
        .lines()
        .filter_map(|line| line.strip_prefix("\"name\": &"));
    let names: Vec<&str> = names.map(|name| name.trim_matches(['"', ','])).collect();
    assert_eq!(names, ["star", "star__", "star1", "star2", "star_"]);

    let libgdx = text(&project, "a.atlas");
    let regions: Vec<&str> = libgdx
        .lines()
        .filter(|line| line.starts_with("star"))
        .collect();
    assert_eq!(
        regions,
        ["star", "star1", "star2", "star_", "star__", "star__"]
    );
}
