//! Cutting, keying and scaling.

use image::{ImageFormat, Rgba, RgbaImage, imageops};

use super::files::{self, encoded};
use super::{imported, project_of};
use crate::sprites::art::*;
use crate::sprites::atlas::Atlas;
use crate::support::Project;

fn import(image: &RgbaImage, keys: &str) -> Atlas {
    imported("x.png", encoded(image, ImageFormat::Png), keys)
}

fn checkers(side: u32, colors: [[u8; 4]; 2]) -> RgbaImage {
    RgbaImage::from_fn(side, side, |x, y| Rgba(colors[(x + y) as usize % 2]))
}

#[test]
fn a_sheet_is_cut_row_by_row_with_or_without_its_far_margin() {
    // Three columns and two rows of 4 x 3.
    for (width, height) in [(26, 19), (20, 13)] {
        let sheet = speckled(width, height, 1);
        let atlas = import(&sheet, "cell = [4, 3]\nmargin = 6\nspacing = 1");
        let cells = (0..6).map(|index| crop(&sheet, [6 + index % 3 * 5, 6 + index / 3 * 4, 4, 3]));
        assert_eq!(atlas.played("x"), cells.collect::<Vec<_>>());
    }
}

#[test]
fn each_cell_is_outlined_on_its_own() {
    let sheet = strip(&[solid(3, 3, RED), solid(3, 3, CLEAR)]);
    let atlas = import(
        &sheet,
        "cell = [3, 3]\nrecipe = [{ effect = 'outline', width = 1, color = 'blue' }]",
    );
    assert_eq!(atlas.frame("x/0")[(4, 2)].0, BLUE);
    assert_eq!(atlas.frame("x/1"), solid(5, 5, CLEAR));
}

#[test]
fn cells_that_would_leave_art_out_are_an_error_but_spare_clear_space_is_not() {
    let art = speckled(10, 4, 1);
    for cell in ["[4, 4]", "[11, 4]"] {
        let project = atlas_project(&format!("cell = {cell}"), &[("x", &art)]);
        project
            .run(&["build"])
            .assert_failed(1, &["in/x.png", "10 x 4", "cell"]);
    }
    assert_eq!(
        import(&placed(&art, [0, 0], [13, 6]), "cell = [5, 4]")
            .animation("x")
            .len(),
        2
    );
    let animated = project_of("x.gif", files::gif(), "cell = [2, 2]");
    animated
        .run(&["build"])
        .assert_failed(1, &["in/x.gif", "2 frames"]);
}

#[test]
fn a_colour_key_clears_exactly_its_colour() {
    let (key, near) = ([0x5e, 0x81, 0xa2, 255], [0x5e, 0x81, 0xa3, 255]);
    let frame = import(&checkers(4, [key, near]), "color_key = '#5E81A2'").frame("x");
    assert_eq!(frame, checkers(4, [CLEAR, near]));
}

#[test]
fn pixel_art_is_scaled_without_blur() {
    for art in [
        speckled(5, 4, 1),
        placed(&speckled(30, 30, 2), [1, 1], [32, 32]),
    ] {
        let large = RgbaImage::from_fn(art.width() * 3, art.height() * 3, |x, y| {
            art[(x / 3, y / 3)]
        });
        assert!(import(&art, "scale = 3").frame("x") == large);
        assert!(import(&large, "scale = 0.33333").frame("x") == art);
    }
}

#[test]
fn smooth_art_is_scaled_in_linear_light_and_hidden_colour_does_not_show() {
    let centre = |image: &RgbaImage| crop(&import(image, "scale = 0.5").frame("x"), [2, 2, 4, 4]);
    let grey = centre(&checkers(16, [WHITE, [0, 0, 0, 255]]));
    assert!(worst_difference(&grey, &solid(4, 4, [188, 188, 188, 255])) <= 1);
    let veil = centre(&checkers(16, [[0, 200, 0, 200], [255, 0, 255, 0]]));
    assert_eq!(veil, solid(4, 4, [0, 200, 0, 100]));
}

#[test]
fn a_normal_map_is_scaled_as_directions_and_must_be_the_pictures_size() {
    let project = Project::new(
        "[atlas.a]\nmaps = ['normal']\ninput = { path = 'x.png', normal = 'n.png', scale = 0.5 }",
    );
    project.write_png("x.png", &solid(16, 16, [9, 9, 9, 200]));
    let ridges = checkers(16, [[218, 128, 218, 255], [37, 128, 218, 255]]);
    project.write_png("n.png", &ridges);
    let [x, y, ..] = Atlas::build(&project).rect("x");
    let centre = crop(
        &project.image("output/a/a_normal.png"),
        [x + 2, y + 2, 4, 4],
    );
    assert!(worst_difference(&centre, &solid(4, 4, [128, 128, 255, 255])) <= 1);

    project.write_png("n.png", &imageops::thumbnail(&ridges, 8, 8));
    project
        .run(&["build"])
        .assert_failed(1, &["x.png", "n.png", "8 x 8"]);
}
