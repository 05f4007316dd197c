//! A file means what its maker's tool shows.

use image::codecs::gif::{GifEncoder, Repeat};
use image::codecs::png::PngEncoder;
use image::codecs::webp::WebPEncoder;
use image::{ExtendedColorType, ImageEncoder, Rgba, RgbaImage};
use moxcms::ColorProfile;

use super::{SIDE, figure};
use crate::importing::aseprite_file::{AsepriteFile, PLAIN};
use crate::sprites::art::*;
use crate::sprites::atlas::Atlas;
use crate::support::{Project, Random};

const BLACK: Rgba<u8> = Rgba([0, 0, 0, 255]);

#[test]
fn a_nine_patch_is_its_art_with_borders() {
    for seed in 0..4 {
        let mut random = Random(seed);
        let art = speckled(14, 12, seed);
        let borders @ [left, top, right, bottom] = [(); 4].map(|()| random.below(6));
        let mut marked = placed(&art, [1, 1], [16, 14]);
        (1 + left..15 - right).for_each(|x| marked[(x, 0)] = BLACK);
        (1 + top..13 - bottom).for_each(|y| marked[(0, y)] = BLACK);
        let keys = "formats = ['json', 'libgdx']\nresolutions = [1, 0.5]";
        let patch = atlas_project(keys, &[("ok.9", &marked)]);
        let plain = atlas_project(&format!("{keys}\nborders = {borders:?}"), &[("ok", &art)]);
        patch.build();
        plain.build();
        for name in plain.names("a") {
            let path = format!("output/a/{name}");
            assert!(
                patch.read(&path) == plain.read(&path),
                "{name}, seed {seed}"
            );
        }

        (3..12).for_each(|x| marked[(x, 13)] = BLACK);
        patch.write_png("in/ok.9.png", &marked);
        patch.build();
        assert!(
            patch
                .text("output/a/a.atlas")
                .contains(&format!("pad: 2, 3, {top}, {bottom}"))
        );
    }
    let unmarked = atlas_project("", &[("ok.9", &speckled(8, 8, 1))]).run(&["build"]);
    unmarked.assert_failed(1, &["in/ok.9.png", "nine-patch"]);
}

#[test]
fn a_tag_with_a_repeat_count_plays_that_many_passes_and_stops() {
    let mut random = Random(1);
    let mut file = AsepriteFile::new([2, 2]).layer(PLAIN);
    let mut expected = Vec::new();
    for tag in 0..24 {
        let (from, length, repeats) = (random.below(3), 1 + random.below(3), 1 + random.below(4));
        let (name, direction) = (format!("tag{tag}"), tag % 4);
        let span = [from as u16, (from + length - 1) as u16];
        file = file.repeated_tag(&name, span, direction, repeats as u16);
        let (mut pass, mut order) = (Vec::from_iter(from..from + length), Vec::new());
        if direction % 2 == 1 {
            pass.reverse();
        }
        for count in 0..repeats {
            // A ping-pong turns round without showing its end again.
            order.extend(&pass[usize::from(direction >= 2 && count > 0)..]);
            if direction >= 2 {
                pass.reverse();
            }
        }
        expected.push((
            format!("x/{name}"),
            Vec::from_iter(order.iter().map(|at: &u32| format!("x/{at}"))),
        ));
    }
    let project = atlas_project("", &[]);
    project.write(
        "in/x.ase",
        (0..5).fold(file, |file, _| file.end_frame(50)).bytes(),
    );
    let atlas = Atlas::build(&project);
    for (name, frames) in expected {
        assert_eq!(atlas.animation(&name), frames, "{name}");
        assert_eq!(atlas.pages[0].data["loops"][&name], false);
    }
}

#[test]
fn a_gif_plays_as_many_times_as_a_browser_plays_it() {
    for (repeat, length, loops) in [(Repeat::Finite(2), 6, false), (Repeat::Infinite, 2, true)] {
        let mut bytes = Vec::new();
        let mut encoder = GifEncoder::new(&mut bytes);
        encoder.set_repeat(repeat).unwrap();
        encoder
            .encode_frames([RED, BLUE].map(|color| image::Frame::new(solid(2, 2, color))))
            .unwrap();
        drop(encoder);
        let project = atlas_project("", &[]);
        project.write("in/x.gif", bytes);
        let atlas = Atlas::build(&project);
        assert_eq!(atlas.animation("x").len(), length);
        assert_eq!(atlas.pages[0].data["loops"]["x"], loops);
    }
}

#[test]
fn a_palette_has_the_same_colours_in_every_format() {
    let mut colors = Vec::from_iter(speckled(6, 1, 1).pixels().map(|pixel| pixel.0));
    colors.push(BLACK.0);
    let lines = |write: fn([u8; 4]) -> String| {
        String::from_iter(colors.iter().map(|&color| write(color) + "\r\n"))
    };
    let argb = lines(|[r, g, b, _]| format!("FF{r:02X}{g:02X}{b:02X}"));
    let decimal = lines(|[r, g, b, a]| format!("{r} {g} {b} {a}"));
    let palettes = [
        (
            "plain.hex",
            lines(|[r, g, b, _]| format!("{r:02x}{g:02x}{b:02x}")),
        ),
        (
            "web.hex",
            "#00000000\n".to_owned() + &lines(|[r, g, b, _]| format!("#{r:02x}{g:02x}{b:02x}ff")),
        ),
        ("bare.hex", argb.clone()),
        (
            "paint.txt",
            format!("; paint.net Palette File\n00FFFFFF\n{argb}"),
        ),
        (
            "clear.gpl",
            format!("GIMP Palette\nChannels: RGBA\n#\n0 0 0 0 Clear\n{decimal}"),
        ),
        (
            "clear.pal",
            format!("JASC-PAL\n0100\n8\n0 0 0 0\n{decimal}"),
        ),
    ];
    let baked = |name: &str, text: &str| {
        let recipe = format!("recipe = [{{ effect = 'palette', colors = '{name}' }}]");
        let project = atlas_project(
            &recipe,
            &[("x", &strip(&[speckled(8, 8, 2), solid(8, 8, BLACK.0)]))],
        );
        project.write(name, text);
        project
    };
    let results = palettes.map(|(name, text)| (name, Atlas::build(&baked(name, &text)).frame("x")));
    assert!(results[0].1.pixels().all(|pixel| colors.contains(&pixel.0)));
    for (name, result) in &results {
        assert!(*result == results[0].1, "{name}");
    }
    let cut = baked("cut.pal", "JASC-PAL\n0100\n2\n1 2 3\n").run(&["build"]);
    cut.assert_failed(1, &["cut.pal", "1 of its 2"]);
}

fn with_profile(mut encoder: impl ImageEncoder, image: &RgbaImage, profile: &ColorProfile) {
    encoder.set_icc_profile(profile.encode().unwrap()).unwrap();
    let (width, height) = image.dimensions();
    encoder
        .write_image(image, width, height, ExtendedColorType::Rgba8)
        .unwrap();
}

/// By the matrix in CSS Color 4.
fn from_display_p3(image: &RgbaImage) -> RgbaImage {
    const MATRIX: [[f32; 3]; 3] = [
        [1.2249, -0.2249, 0.0],
        [-0.0421, 1.0421, 0.0],
        [-0.0196, -0.0786, 1.0983],
    ];
    let linear = |value: f32| {
        if value <= 0.04045 {
            value / 12.92
        } else {
            ((value + 0.055) / 1.055).powf(2.4)
        }
    };
    let stored = |light: f32| {
        if light <= 0.003_130_8 {
            light * 12.92
        } else {
            1.055 * light.powf(1.0 / 2.4) - 0.055
        }
    };
    let mut image = image.clone();
    for pixel in image.pixels_mut() {
        let light = [0, 1, 2].map(|at| linear(f32::from(pixel[at]) / 255.0));
        for (channel, row) in pixel.0.iter_mut().zip(MATRIX) {
            *channel = (stored((0..3).map(|at| row[at] * light[at]).sum()) * 255.0).round() as u8;
        }
    }
    image
}

#[test]
fn a_profile_is_applied_to_colour_alone_and_srgb_changes_no_byte() {
    let art = figure(&mut Random(1));
    let (wide, srgb) = (ColorProfile::new_display_p3(), ColorProfile::new_srgb());
    let project = Project::new("[atlas.a]\ninput = ['in', { path = 'in/kept.png', icc = false }]");
    for (name, profile) in [
        ("wide", &wide),
        ("kept", &wide),
        ("rock_orm", &wide),
        ("srgb", &srgb),
    ] {
        let mut bytes = Vec::new();
        with_profile(PngEncoder::new(&mut bytes), &art, profile);
        project.write(&format!("in/{name}.png"), bytes);
    }
    let mut webp = Vec::new();
    with_profile(WebPEncoder::new_lossless(&mut webp), &art, &wide);
    project.write("in/web.webp", webp);
    let aseprite = AsepriteFile::new([SIDE; 2])
        .profile(&wide.encode().unwrap())
        .layer(PLAIN);
    project.write(
        "in/ase.ase",
        aseprite.cel(0, [0, 0], 0, &art).end_frame(1).bytes(),
    );

    let atlas = Atlas::build(&project);
    for name in ["kept", "rock_orm", "srgb"] {
        assert!(atlas.frame(name) == art, "{name}");
    }
    for name in ["wide", "web", "ase"] {
        assert!(
            worst_difference(&atlas.frame(name), &from_display_p3(&art)) <= 2,
            "{name}"
        );
    }
}

#[test]
fn a_loose_map_is_baked_as_its_name_and_pixels_say() {
    let stripes =
        |colors: [[u8; 4]; 2]| RgbaImage::from_fn(16, 16, |x, _| Rgba(colors[x as usize % 2]));
    let ridges = stripes([[218, 128, 218, 255], [37, 128, 218, 255]]);
    let (grey, button) = (
        stripes([BLACK.0, WHITE]),
        stripes([[60, 120, 230, 255], [20, 90, 200, 255]]),
    );
    for (name, art, content) in [
        ("rock_normal", &ridges, "normal"),
        ("Rock023_2K_NormalGL", &ridges, "normal"),
        ("rock_nor_gl_1k", &ridges, "normal"),
        ("waves", &ridges, "color"),
        ("button_normal", &button, "color"),
        ("RockAO", &grey, "data"),
        ("rock_metal", &grey, "data"),
        ("floor_metal", &button, "color"),
        ("splat_mask", &button, "data"),
        ("gas_mask", &stripes([RED, CLEAR]), "color"),
        ("roughness_chart", &grey, "color"),
    ] {
        let project = Project::new(&format!(
            "engine = 'bevy'\n[texture.t]\ninput = ['{name}.png', {{ path = 'x.png', content = '{content}' }}]\nscale = 0.5\nfilter = 'smooth'\nimages = ['png', 'bc7']"
        ));
        project.write_png(&format!("{name}.png"), art);
        project.write_png("x.png", art);
        project.build();
        let file = |name: &str| project.read(&format!("output/t/{name}.bc7.ktx2"));
        assert!(file(name) == file("x"), "{name}");
        // Vulkan's numbers for BC7 in sRGB, and for BC7 as it is stored.
        assert_eq!(
            file(name)[12],
            if content == "color" { 146 } else { 145 },
            "{name}"
        );
        let middle = project.image("output/t/x.png")[(4, 4)];
        match content {
            "normal" => assert_eq!(middle[2], 255),
            "data" => assert!(middle[0].abs_diff(art[(0, 0)][0].midpoint(art[(1, 0)][0])) <= 1),
            _ => {}
        }
    }
}
