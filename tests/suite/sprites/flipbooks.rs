//! Grids, previews and a texture target's pictures.

use std::io::Cursor;

use image::codecs::{gif::GifDecoder, png::PngDecoder};
use image::{AnimationDecoder, RgbaImage};

use super::art::*;
use super::atlas::Atlas;
use crate::support::Project;

/// A flipbook in which a speckled picture dissolves.
fn dissolving(keys: &str) -> (Project, Atlas) {
    let recipe = "[{ effect = 'dissolve', edge = 0 }]";
    let project = Project::new(&format!(
        "[flipbook.f]\ninput = 'in'\nrecipe = {recipe}\n{keys}"
    ));
    project.write_png("in/props/box.png", &speckled(12, 10, 1));
    project.build();
    let book = Atlas::read(&project, "output/f/props", "box");
    (project, book)
}

fn decoded<'a>(decoder: impl AnimationDecoder<'a>) -> (Vec<RgbaImage>, f64) {
    let frames = decoder.into_frames().collect_frames().unwrap();
    let seconds = frames
        .iter()
        .map(|frame| std::time::Duration::from(frame.delay()).as_secs_f64());
    (
        frames.iter().map(|frame| visible(frame.buffer())).collect(),
        seconds.sum(),
    )
}

#[test]
fn a_flipbook_is_a_uniform_grid_with_a_clear_margin_in_each_cell() {
    for (keys, columns, rows) in [("frames = 32", 8, 4), ("frames = 10\ncolumns = 4", 4, 3)] {
        let (_, book) = dissolving(&format!("{keys}\npadding = 2\nfps = 25"));
        let page = visible(&book.pages[0].image);
        assert_eq!(page.dimensions(), (columns * 16, rows * 14));
        let frames = book.played("props/box");
        assert_eq!(frames[0], speckled(12, 10, 1));
        for index in 0..columns * rows {
            let cell = crop(&page, [index % columns * 16, index / columns * 14, 16, 14]);
            let frame = frames.get(index as usize).cloned().unwrap_or_default();
            assert_eq!(cell, placed(&frame, [2, 2], [16, 14]));
        }
        assert_eq!(book.duration("props/box/3"), 40.0);
    }
}

#[test]
fn a_flipbooks_margin_takes_the_colour_beside_it() {
    let (_, book) = dissolving("");
    let page = &book.pages[0].image;
    let art = speckled(12, 10, 1);
    let beside = |pixel: &image::Rgba<u8>| pixel.0[..3] == page[(0, 5)].0[..3];
    assert_eq!(page[(0, 5)][3], 0);
    assert!(crop(&art, [0, 3, 1, 3]).pixels().any(beside));
}

#[test]
fn reverse_turns_the_grid_itself_round() {
    let mut frames = dissolving("frames = 6").1.played("props/box");
    frames.reverse();
    let (_, book) = dissolving("frames = 6\nreverse = true");
    assert_eq!(book.played("props/box"), frames);
    assert_eq!(book.rect("props/box/0"), [1, 1, 12, 10]);
}

#[test]
fn previews_play_the_flipbooks_frames_at_its_rate() {
    let (project, book) = dissolving("frames = 12\npreview = 'gif'");
    let gif = GifDecoder::new(Cursor::new(project.read("output/f/props/box.gif")));
    let (project, _) = dissolving("frames = 12\npreview = 'apng'");
    let apng = PngDecoder::new(Cursor::new(project.read("output/f/props/box.apng")));
    for (frames, seconds) in [
        decoded(gif.unwrap()),
        decoded(apng.unwrap().apng().unwrap()),
    ] {
        assert!(frames == book.played("props/box"));
        assert!((seconds - 0.5).abs() < 0.001, "{seconds}");
    }
}

#[test]
fn a_flipbook_is_written_in_every_format() {
    let (project, _) =
        dissolving("formats = ['json', 'phaser', 'aseprite', 'godot', 'libgdx', 'sparrow']");
    for ending in [
        "json",
        "phaser.json",
        "aseprite.json",
        "tres",
        "atlas",
        "xml",
    ] {
        let text =
            String::from_utf8(project.read(&format!("output/f/props/box.{ending}"))).unwrap();
        assert!(
            text.contains("box.png") && !text.contains("props/box.png"),
            "{text}"
        );
    }
}

#[test]
fn a_texture_with_no_recipe_keeps_even_the_colour_of_clear_pixels() {
    let project =
        Project::new("[texture.t]\ninput = ['x.png', { path = 'sheet.png', cell = [3, 2] }]");
    let mut image = speckled(9, 4, 1);
    image[(2, 2)][3] = 0;
    project.write_png("x.png", &image);
    project.write_png("sheet.png", &image);
    project.build();
    assert_eq!(project.image("output/t/x.png"), image);
    assert_eq!(project.image("output/t/sheet.png"), image);
}

#[test]
fn a_sheet_in_a_texture_keeps_its_margin_and_spacing() {
    let project = Project::new(
        "[texture.t]\ninput = { path = 'sheet.png', cell = [3, 2], margin = 1, spacing = 4 }",
    );
    let mut sheet = image::RgbaImage::new(12, 10);
    for (seed, (x, y)) in (0..).zip([(1, 1), (8, 1), (1, 7), (8, 7)]) {
        image::imageops::replace(&mut sheet, &speckled(3, 2, seed), x, y);
    }
    project.write_png("sheet.png", &sheet);
    project.build();
    assert_eq!(project.image("output/t/sheet.png"), sheet);
}
