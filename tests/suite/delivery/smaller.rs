//! `effort`, `dither`, and pictures that pass through.

use std::io::Cursor;

use image::codecs::jpeg::JpegEncoder;
use image::imageops;

use super::*;
use crate::sprites::art::{solid, visible};
use crate::support::{Project, Random};

/// Bakes `art` once for each item of `images`, into the targets `t0`, `t1`, ...
fn baked(art: &RgbaImage, images: &[&str]) -> Project {
    let target = |(index, image)| {
        format!("texture.t{index} = {{ input = 'art.png', images = [{{ {image} }}] }}\n")
    };
    let project = Project::new(&images.iter().enumerate().map(target).collect::<String>());
    project.write_png("art.png", art);
    project.build();
    project
}

#[test]
fn a_higher_effort_gives_the_same_pixels_in_fewer_bytes() {
    let art = blob([96, 80], 3);
    for (format, efforts, ending) in [
        ("format = 'png'", ["", ", effort = 'high'"], "png"),
        (
            "format = 'png', colors = 32",
            ["", ", effort = 'high'"],
            "png",
        ),
        (
            "format = 'webp'",
            [", effort = 'low'", ", effort = 'high'"],
            "webp",
        ),
    ] {
        let images = efforts.map(|effort| format!("{format}{effort}"));
        let project = baked(&art, &[&images[0], &images[1]]);
        let paths = [0, 1].map(|index| format!("output/t{index}/art.{ending}"));
        assert!(
            project.image(&paths[0]) == project.image(&paths[1]),
            "{format}"
        );
        assert!(
            project.read(&paths[1]).len() < project.read(&paths[0]).len(),
            "{format}"
        );
    }
}

#[test]
fn a_higher_effort_brings_blocks_nearer_to_the_art() {
    let (mut art, mut random) = (blob([48, 48], 3), Random(2));
    for pixel in art.pixels_mut().filter(|pixel| pixel[3] > 0) {
        let noise = random.bits().to_le_bytes();
        (0..3).for_each(|at| pixel[at] = pixel[at].saturating_add(noise[at] / 8));
    }
    let quality = |project: &Project, path: String| {
        let bytes = project.read(&path);
        let pixels = match path.ends_with("dds") {
            true => {
                let mut pixels = vec![0; art.len()];
                let view = dds::ImageViewMut::new(
                    &mut pixels,
                    dds::Size::new(48, 48),
                    dds::ColorFormat::RGBA_U8,
                );
                dds::Decoder::new(Cursor::new(bytes))
                    .unwrap()
                    .read_surface(view.unwrap())
                    .unwrap();
                pixels
            }
            false => basisu::Transcoder::new(&bytes)
                .unwrap()
                .transcode(0, basisu::TargetFormat::Rgba32, basisu::DecodeFlags::NONE)
                .unwrap(),
        };
        psnr(&RgbaImage::from_raw(48, 48, pixels).unwrap(), &art)
    };
    for (format, ending) in [("bc7", "dds"), ("basis", "ktx2")] {
        let images =
            ["low", "high"].map(|effort| format!("format = '{format}', effort = '{effort}'"));
        let project = baked(&art, &[&images[0], &images[1]]);
        let [low, high] =
            [0, 1].map(|index| quality(&project, format!("output/t{index}/art.{format}.{ending}")));
        assert!(30.0 < low && low < high, "{format}: {low} and {high} dB");
    }
}

#[test]
fn dithering_hides_a_gradients_bands_and_leaves_flat_colours_flat() {
    let mut art = RgbaImage::from_fn(256, 96, |x, y| {
        Rgba([
            40 + (x / 2) as u8,
            60 + (y / 32) as u8,
            200 - (x / 3) as u8,
            255,
        ])
    });
    for (left, color) in [(20, [70, 62, 180, 255]), (150, [131, 75, 140, 255])] {
        imageops::replace(&mut art, &solid(24, 24, color), left, 60);
    }
    let project = baked(
        &art,
        &[
            "format = 'png', colors = 8, dither = 0",
            "format = 'png', colors = 8",
        ],
    );
    let [banded, dithered] = [0, 1].map(|index| project.image(&format!("output/t{index}/art.png")));
    // The eye averages a fine pattern, and not a band.
    let from_afar =
        |image: &RgbaImage| psnr(&imageops::blur(image, 2.0), &imageops::blur(&art, 2.0));
    assert!(
        from_afar(&dithered) > from_afar(&banded) + 2.0,
        "{} and {} dB",
        from_afar(&dithered),
        from_afar(&banded)
    );
    for left in [20, 150] {
        let patch = imageops::crop_imm(&dithered, left + 1, 61, 22, 22).to_image();
        assert!(
            patch.pixels().all(|pixel| *pixel == patch[(21, 0)]),
            "at {left}"
        );
    }

    project.write(
        "pipeline.toml",
        "images = [{ format = 'png', dither = 1 }]\ntexture.t.input = 'art.png'",
    );
    project
        .run(&["build"])
        .assert_failed(2, &["`dither` needs `colors`"]);
}

#[test]
fn a_picture_that_passes_through_never_grows_and_loses_its_metadata() {
    let art = blob([64, 64], 1);
    let grey = image::DynamicImage::from(art.clone()).into_luma8();
    let small_png = |image: image::DynamicImage| {
        let mut bytes = Cursor::new(Vec::new());
        image.write_to(&mut bytes, image::ImageFormat::Png).unwrap();
        oxipng::optimize_from_memory(bytes.get_ref(), &oxipng::Options::default()).unwrap()
    };
    let mut jpeg = Vec::new();
    JpegEncoder::new_with_quality(&mut jpeg, 40)
        .encode_image(&art)
        .unwrap();
    let webp = baked(&art, &["format = 'webp', quality = 40"]).read("output/t0/art.webp");
    let sources = [
        ("png", "art.png", small_png(art.clone().into())),
        ("png", "grey.png", small_png(grey.into())),
        ("jpeg", "photo.jpg", jpeg),
        ("webp", "soft.webp", webp),
    ];
    for (format, name, bytes) in &sources {
        let target = |name: &str, keys: &str| {
            format!("texture.{name} = {{ input = 'in', images = ['{format}']{keys} }}\n")
        };
        let mut manifest = target("same", "") + &target("half", ", scale = 0.5");
        if *name == "grey.png" {
            manifest += &target("libgdx", ", engine = 'libgdx'");
        }
        let project = Project::new(&manifest);
        let commented = [&bytes[..2], b"\xff\xfe\0\x08secret", &bytes[2..]].concat();
        project.write(
            &format!("in/{name}"),
            if *format == "jpeg" { &commented } else { bytes },
        );
        project.build();
        let path = |target: &str| format!("output/{target}/{name}");
        assert!(project.read(&path("same")) == *bytes, "{name}");
        assert_eq!(project.image(&path("half")).width(), 32);
        if *name == "grey.png" {
            assert_ne!(project.read(&path("libgdx"))[25] & 2, 0, "the colour type");
            assert!(
                visible(&project.image(&path("libgdx"))) == visible(&project.image(&path("same")))
            );
        }
    }
}
