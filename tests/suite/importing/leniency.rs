//! Files with harmless flaws, and art whose kind must be guessed.

use image::{Rgba, RgbaImage};

use super::aseprite_file::{AsepriteFile, Layer, PLAIN};
use super::imported;
use crate::sprites::art::*;
use crate::sprites::atlas::Atlas;

fn encoded(image: &RgbaImage, format: image::ImageFormat) -> Vec<u8> {
    let mut file = std::io::Cursor::new(Vec::new());
    image.write_to(&mut file, format).unwrap();
    file.into_inner()
}

#[test]
fn a_file_whose_pixels_are_whole_is_read() {
    let art = speckled(5, 4, 1);
    let png = encoded(&art, image::ImageFormat::Png);
    let (body, end) = png.split_at(png.len() - 12);
    let wrong_checksum = b"\0\0\0\x03tEXta\0b\0\0\0\0";
    for bytes in [
        [&png[..33], wrong_checksum, &png[33..]].concat(),
        [body, wrong_checksum, end].concat(),
        body.to_vec(),
    ] {
        assert!(imported("a.png", bytes, "").frame("a") == art);
    }
    let gif = encoded(&solid(3, 3, RED), image::ImageFormat::Gif);
    assert!(imported("a.gif", &gif[..gif.len() - 1], "").frame("a") == solid(3, 3, RED));
}

#[test]
fn a_tga_or_bmp_that_declares_no_alpha_is_opaque() {
    let tga = [
        &[0, 0, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 1, 0, 32, 0][..],
        &[0, 0, 255, 0],
    ]
    .concat();
    let words: [u32; 14] = [
        58,
        0,
        54,
        40,
        1,
        1,
        32 << 16 | 1,
        0,
        4,
        0,
        0,
        0,
        0,
        0x00ff_0000,
    ];
    let bmp = [b"BM", bytemuck::cast_slice(&words)].concat();
    for (name, bytes) in [("a.tga", tga), ("a.bmp", bmp)] {
        assert!(
            imported(name, bytes, "").frame("a") == solid(1, 1, RED),
            "{name}"
        );
    }
}

#[test]
fn numbers_before_a_bracket_a_scale_or_a_delay_make_animations() {
    let dot = solid(1, 1, RED);
    let names = [
        "Jump (1)",
        "Jump (10)",
        "Jump (2)",
        "idle_1@2x",
        "idle_2@2x",
        "frame_00_delay-0.1s",
        "frame_01_delay-0.25s",
    ];
    let atlas = Atlas::build(&atlas_project("", &names.map(|name| (name, &dot))));
    assert_eq!(atlas.animation_names(), ["Jump", "frame", "idle@2x"]);
    assert_eq!(
        atlas.animation("Jump"),
        ["Jump (1)", "Jump (2)", "Jump (10)"]
    );
    assert_eq!(atlas.duration("frame_01_delay-0.25s"), 250.0);
}

fn four_frames(file: AsepriteFile) -> Vec<u8> {
    (0..4)
        .fold(file, |file, seed| {
            file.cel(0, [0, 0], 0, &speckled(2, 2, seed)).end_frame(100)
        })
        .bytes()
}

#[test]
fn tags_that_share_a_name_all_play() {
    let atlas = imported(
        "a.ase",
        four_frames(
            AsepriteFile::new([2, 2])
                .layer(PLAIN)
                .tag("walk", 0, 1, 0)
                .tag("walk", 2, 3, 0),
        ),
        "",
    );
    let played = Vec::from_iter(
        atlas
            .animation_names()
            .into_iter()
            .map(|name| atlas.animation(name)),
    );
    assert!(
        played.contains(&vec!["a/0", "a/1"]) && played.contains(&vec!["a/2", "a/3"]),
        "{played:?}"
    );
}

#[test]
fn a_ping_pong_tag_that_repeats_once_plays_one_way() {
    let mut bytes = four_frames(AsepriteFile::new([2, 2]).layer(PLAIN).tag("there", 0, 3, 2));
    let name = bytes
        .windows(5)
        .position(|window| window == b"there")
        .unwrap();
    bytes[name - 14] = 1;
    let atlas = imported("a.ase", bytes, "");
    assert_eq!(atlas.animation("a/there"), ["a/0", "a/1", "a/2", "a/3"]);
    assert_eq!(atlas.pages[0].data["loops"]["a/there"], false);
}

#[test]
fn hue_and_saturation_blend_as_aseprite_now_does() {
    for (mode, below, above, expected) in [
        (13, [128, 128, 128, 255], RED, [128, 128, 128, 255]),
        (
            12,
            [60, 90, 200, 255],
            [200, 100, 100, 255],
            [191, 51, 51, 255],
        ),
    ] {
        let file = AsepriteFile::new([1, 1])
            .layer(PLAIN)
            .layer(Layer { mode, ..PLAIN })
            .cel(0, [0, 0], 0, &solid(1, 1, below))
            .cel(1, [0, 0], 0, &solid(1, 1, above));
        assert_eq!(
            imported("a.ase", file.end_frame(100).bytes(), "").frame("a")[(0, 0)].0,
            expected
        );
    }
}

#[test]
fn hide_leaves_out_a_layer_or_shows_one_that_the_file_hid() {
    let file = |flags| {
        AsepriteFile::new([1, 1])
            .layer(Layer { flags, ..PLAIN })
            .cel(0, [0, 0], 0, &solid(1, 1, RED))
            .end_frame(100)
            .bytes()
    };
    assert_eq!(
        imported("a.ase", file(1), "hide = 'lay*'").frame("a")[(0, 0)].0,
        CLEAR
    );
    assert_eq!(
        imported("a.ase", file(0), "hide = '!layer'").frame("a")[(0, 0)].0,
        RED
    );
    super::project_of("a.ase", file(1), "hide = 'sketch'")
        .run(&["build"])
        .assert_failed(1, &["`sketch`", "layer"]);
}

#[test]
fn pixel_art_with_a_soft_shadow_stays_crisp_and_a_painted_cut_out_stays_smooth() {
    let mut pixel_art = placed(
        &strip(&[solid(2, 4, RED), solid(2, 4, BLUE)]),
        [1, 0],
        [6, 6],
    );
    (0..6).for_each(|x| pixel_art[(x, 5)] = Rgba([0, 0, 0, 90]));
    let larger = Atlas::build(&atlas_project("scale = 4", &[("a", &pixel_art)])).frame("a");
    assert!(
        larger
            .enumerate_pixels()
            .all(|(x, y, pixel)| *pixel == pixel_art[(x / 4, y / 4)])
    );

    let painted = RgbaImage::from_fn(64, 64, |x, y| {
        Rgba(if x + y < 70 {
            [3 * x as u8, 2 * y as u8, 99, 255]
        } else {
            CLEAR
        })
    });
    let soft_pixels = |keys| {
        Atlas::build(&atlas_project(keys, &[("a", &painted)]))
            .frame("a")
            .pixels()
            .filter(|pixel| (1..255).contains(&pixel[3]))
            .count()
    };
    assert!(soft_pixels("scale = 0.49") > 20);
    assert_eq!(soft_pixels("scale = 0.49\nfilter = 'nearest'"), 0);
}
