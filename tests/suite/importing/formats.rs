//! Still and animated files of each format.

use image::{ImageFormat, RgbaImage, imageops};

use super::files::{self, Psd, RGB_PSD, encoded};
use super::{imported, project_of};
use crate::sprites::art::*;
use crate::sprites::atlas::Atlas;
use crate::support::Project;

fn row(pixels: &[[u8; 4]]) -> RgbaImage {
    RgbaImage::from_raw(pixels.len() as u32, 1, pixels.concat()).unwrap()
}

#[test]
fn lossless_formats_come_back_exactly_in_any_letter_case_and_under_a_wrong_extension() {
    let image = patch([13, 9], 1);
    for (file, format) in [
        ("x.PNG", ImageFormat::Png),
        ("x.Tga", ImageFormat::Tga),
        ("x.bmp", ImageFormat::Bmp),
        ("x.webp", ImageFormat::WebP),
        ("x.png", ImageFormat::WebP),
        ("x.tga", ImageFormat::Png),
    ] {
        assert_eq!(
            imported(file, encoded(&image, format), "").frame("x"),
            image,
            "{file}"
        );
    }
}

#[test]
fn a_folders_other_files_are_passed_over() {
    let project = atlas_project("", &[("x", &solid(1, 1, RED))]);
    for file in [
        "Thumbs.db",
        "x.png.meta",
        "._x.png",
        ".DS_Store",
        "x.png~",
        "notes.txt",
    ] {
        project.write(&format!("in/{file}"), "not a picture");
    }
    assert_eq!(Atlas::build(&project).frame_names(), ["x"]);
}

#[test]
fn a_jpeg_is_turned_as_its_exif_data_says() {
    let plain = encoded(
        &strip(&[solid(8, 8, RED), solid(8, 8, BLUE)]),
        ImageFormat::Jpeg,
    );
    let exif =
        b"\xff\xe1\0\x22Exif\0\0MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0";
    let turned = [&plain[..2], exif, &plain[2..]].concat();
    let upright = imageops::rotate90(&imported("x.jpg", plain, "").frame("x"));
    assert_eq!(imported("x.jpeg", turned, "").frame("x"), upright);
}

#[test]
fn gif_and_webp_animations_keep_their_timing_unless_fps_is_set() {
    for (file, bytes) in [("x.gif", files::gif()), ("x.webp", files::webp())] {
        let atlas = imported(file, &bytes, "");
        assert_eq!(atlas.played("x"), [solid(4, 2, RED), solid(4, 2, BLUE)]);
        assert_eq!(
            [atlas.duration("x/0"), atlas.duration("x/1")],
            [50.0, 200.0]
        );
        assert_eq!(imported(file, &bytes, "fps = 10").duration("x/1"), 100.0);
    }
}

#[test]
fn an_apng_is_blended_and_disposed_of_and_its_default_picture_is_no_frame() {
    let tinted = [204, 0, 51, 255];
    let frames = [
        [RED; 3],
        [tinted, RED, RED],
        [RED, tinted, RED],
        [RED, CLEAR, tinted],
    ];
    let atlas = imported("x.png", files::apng(), "");
    assert_eq!(atlas.played("x"), frames.map(|pixels| row(&pixels)));
    assert_eq!(atlas.duration("x/3"), 250.0);
}

#[test]
fn an_animation_in_a_texture_target_is_written_as_an_apng() {
    let project = Project::new("[texture.t]\ninput = 'x.gif'");
    project.write("x.gif", files::gif());
    project.build();
    let atlas = imported("x.png", project.read("output/t/x.png"), "");
    assert_eq!(atlas.played("x"), [solid(4, 2, RED), solid(4, 2, BLUE)]);
    assert_eq!(atlas.duration("x/1"), 200.0);
}

#[test]
fn a_psd_loses_its_white_matte_however_it_is_stored() {
    for (bits, packed) in [(8, true), (8, false), (16, true), (16, false)] {
        let frame = imported(
            "x.psd",
            Psd {
                bits,
                packed,
                ..RGB_PSD
            }
            .bytes(),
            "",
        )
        .frame("x");
        assert_eq!(frame, row(&[[255, 0, 0, 128], [10, 20, 30, 255]]));
    }
}

#[test]
fn a_psd_that_was_never_matted_keeps_its_colours() {
    let channels = &[[200, 10], [40, 20], [150, 30], [128, 255]];
    let frame = imported(
        "x.psd",
        Psd {
            channels,
            ..RGB_PSD
        }
        .bytes(),
        "",
    )
    .frame("x");
    assert_eq!(frame, row(&[[200, 40, 150, 128], [10, 20, 30, 255]]));
}

#[test]
fn a_psds_saved_selection_or_black_ink_is_not_taken_for_alpha() {
    let drawn = |psd: Psd| imported("x.psd", psd.bytes(), "").frame("x");
    let selection = Psd {
        layer_count: 1,
        ..RGB_PSD
    };
    assert_eq!(
        drawn(selection),
        row(&[[255, 127, 127, 255], [10, 20, 30, 255]])
    );
    let inks = Psd {
        mode: 4,
        channels: &[[255, 255], [0, 255], [0, 255], [255, 0]],
        ..RGB_PSD
    };
    assert_eq!(drawn(inks), row(&[RED, [0, 0, 0, 255]]));
    let grey = Psd {
        mode: 1,
        channels: &[[255, 255], [255, 0]],
        ..RGB_PSD
    };
    assert_eq!(drawn(grey), row(&[WHITE, CLEAR]));

    let lab = project_of("x.psd", Psd { mode: 9, ..RGB_PSD }.bytes(), "");
    lab.run(&["build"])
        .assert_failed(1, &["in/x.psd", "colour mode"]);
}
