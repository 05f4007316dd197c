//! Faults that other sprite tools have shipped, each reduced to a small picture.

use image::{Rgba, RgbaImage};
use png::{BitDepth, ColorType};

use super::art::*;
use super::atlas::Atlas;

fn outline(width: u32) -> String {
    format!("recipe = [{{ effect = 'outline', width = {width}, color = 'blue' }}]\n")
}

fn packed(keys: &str, image: &RgbaImage) -> Atlas {
    Atlas::build(&atlas_project(keys, &[("x", image)]))
}

/// Packs a 3 x 1 PNG whose kind `configure` sets.
fn packed_png(
    keys: &str,
    samples: &[u8],
    configure: impl Fn(&mut png::Encoder<&mut Vec<u8>>),
) -> RgbaImage {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, 3, 1);
    configure(&mut encoder);
    encoder
        .write_header()
        .unwrap()
        .write_image_data(samples)
        .unwrap();
    let project = atlas_project(keys, &[]);
    project.write("in/x.png", bytes);
    Atlas::build(&project).frame("x")
}

#[test]
fn a_sprite_that_touches_its_edges_gets_a_full_ring_and_keeps_its_pivot() {
    let atlas = packed(&(outline(3) + "pivot = [0.25, 1]"), &solid(4, 4, RED));
    let frame = atlas.frame("x");
    assert_eq!(frame.dimensions(), (10, 10));
    assert_eq!(crop(&frame, [3, 3, 4, 4]), solid(4, 4, RED));
    for side in [[3, 0, 4, 3], [3, 7, 4, 3], [0, 3, 3, 4], [7, 3, 3, 4]] {
        assert_eq!(crop(&frame, side), solid(side[2], side[3], BLUE));
    }
    assert_eq!(
        atlas.pivot("x").map(|share| (share * 1000.0).round()),
        [400.0, 700.0]
    );
}

#[test]
fn a_wide_outline_of_a_dot_is_a_solid_round_disc() {
    let disc = RgbaImage::from_fn(41, 41, |x, y| {
        match x.abs_diff(20).pow(2) + y.abs_diff(20).pow(2) {
            0 => Rgba(RED),
            1..420 => Rgba(BLUE),
            _ => Rgba(CLEAR),
        }
    });
    assert!(packed(&outline(20), &solid(1, 1, RED)).frame("x") == disc);
}

#[test]
fn an_outline_follows_the_shape_of_a_palette_picture_whose_clear_index_is_not_0() {
    let frame = packed_png(&outline(1), &[3, 0, 3], |encoder| {
        encoder.set_color(ColorType::Indexed);
        encoder.set_palette(&[255, 0, 0, 1, 1, 1, 2, 2, 2, 9, 9, 9][..]);
        encoder.set_trns(&[255, 255, 255, 0][..]);
    });
    let row: Vec<_> = (0..5).map(|x| frame[(x, 1)].0).collect();
    assert_eq!(row, [CLEAR, BLUE, RED, BLUE, CLEAR]);
}

#[test]
fn hidden_magenta_is_gone_and_clear_neighbours_take_the_sprites_colour() {
    let mut image = solid(11, 11, [255, 0, 255, 0]);
    image[(5, 5)].0 = [0, 200, 0, 255];
    for keys in ["trim = false", "extrude = 0\ntrim = false"] {
        let atlas = packed(keys, &image);
        let ([x, y, ..], page) = (atlas.rect("x"), &atlas.pages[0].image);
        assert!(page.pixels().all(|pixel| pixel[0] == 0 && pixel[2] == 0));
        assert!(
            crop(page, [x + 4, y + 4, 3, 3])
                .pixels()
                .all(|pixel| pixel[1] == 200)
        );
    }
}

#[test]
fn the_extruded_border_of_a_trimmed_white_square_is_opaque_white() {
    let atlas = packed(
        "extrude = 2",
        &placed(&solid(4, 4, WHITE), [3, 2], [10, 10]),
    );
    assert_eq!(atlas.pages[0].image, solid(8, 8, WHITE));
}

#[test]
fn trimming_keeps_thin_and_faint_pixels() {
    let mut image = placed(&solid(6, 6, RED), [7, 12], [20, 20]);
    (2..12).for_each(|y| image[(9, y)].0 = RED);
    image[(1, 15)].0 = [9, 9, 9, 1];
    let atlas = packed("", &image);
    assert_eq!(atlas.rect("x")[2..], [12, 16]);
    assert_eq!(atlas.frame("x"), image);
}

#[test]
fn a_dot_stands_still_through_frames_of_different_bounds() {
    let frames = [(0, 1), (10, 7)].map(|corner| {
        let mut frame = placed(&solid(1, 1, RED), [4, 4], [11, 9]);
        frame[corner].0 = BLUE;
        frame
    });
    let atlas = Atlas::build(&atlas_project(
        "",
        &[("f1", &frames[0]), ("f2", &frames[1])],
    ));
    assert_eq!(atlas.played("f"), frames);
    assert_eq!(atlas.pivot("f1"), atlas.pivot("f2"));
}

#[test]
fn numbered_files_play_in_numeric_order() {
    let dot = solid(1, 1, RED);
    let atlas = Atlas::build(&atlas_project(
        "",
        &[("a_10", &dot), ("a_2", &dot), ("a_1", &dot)],
    ));
    assert_eq!(atlas.animation("a"), ["a_1", "a_2", "a_10"]);
}

#[test]
fn one_file_name_in_two_folders_is_two_frames_but_with_two_extensions_is_an_error() {
    let (red, blue) = (solid(2, 2, RED), solid(2, 2, BLUE));
    let project = atlas_project("", &[("x", &red), ("sub/x", &blue)]);
    let atlas = Atlas::build(&project);
    assert_eq!(
        [atlas.frame("x"), atlas.frame("sub/x")],
        [red, blue.clone()]
    );

    blue.save(project.path("in/x.tga")).unwrap();
    project
        .run(&["build"])
        .assert_failed(2, &["x.png", "x.tga"]);
}

#[test]
fn translucent_white_stays_white() {
    let mist = solid(3, 3, [255, 255, 255, 128]);
    for keys in ["", "recipe = [{ effect = 'tint', color = 'white' }]"] {
        assert_eq!(packed(keys, &mist).frame("x"), mist);
    }
}

#[test]
fn grey_gamma_and_16_bit_files_keep_their_stored_values() {
    let grey = solid(3, 1, [128, 128, 128, 255]);
    assert_eq!(packed_png("", &[128; 3], |_| {}), grey);
    let linear = packed_png("", &[128; 3], |encoder| {
        encoder.set_source_gamma(png::ScaledFloat::new(1.0))
    });
    assert_eq!(linear, grey);
    let deep = packed_png(
        "",
        &[128, 128, 128, 128, 128, 128, 255, 255].repeat(3),
        |encoder| {
            encoder.set_color(ColorType::Rgba);
            encoder.set_depth(BitDepth::Sixteen);
        },
    );
    assert_eq!(deep, grey);
}

#[test]
fn a_grey_picture_keeps_its_transparent_shade() {
    let frame = packed_png("", &[7, 255, 7], |encoder| encoder.set_trns(&[0, 7][..]));
    assert_eq!(frame, placed(&solid(1, 1, WHITE), [1, 0], [3, 1]));
}

#[test]
fn faint_glass_gets_an_outline_and_its_inside_is_unchanged() {
    let glass = [120, 200, 255, 100];
    let frame = packed(&outline(2), &solid(12, 12, glass)).frame("x");
    assert_eq!(crop(&frame, [4, 4, 8, 8]), solid(8, 8, glass));
    let [red, green, blue, alpha] = frame[(1, 8)].0;
    assert!(
        [red, green, blue] == [0, 0, 255] && alpha >= 100,
        "{:?}",
        frame[(1, 8)]
    );
}

#[test]
fn an_empty_picture_is_a_clear_frame_of_its_size() {
    let atlas = packed("", &solid(7, 5, CLEAR));
    assert_eq!(atlas.rect("x")[2..], [1, 1]);
    assert_eq!(atlas.frame("x"), solid(7, 5, CLEAR));
}
