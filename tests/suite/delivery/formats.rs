//! Each picture format, read back by a decoder that shares no code with its encoder.

use std::collections::BTreeSet;

use basisu::{DecodeFlags, TargetFormat, Transcoder};
use serde_json::json;

use super::*;
use crate::building::fixtures::differences;
use crate::sprites::art::*;
use crate::sprites::atlas::Atlas;
use crate::support::Project;
use crate::support::gltf::{Gltf, Mesh};

fn blobs(keys: &str) -> Project {
    let project = atlas_project(keys, &[]);
    (0..6).for_each(|seed| {
        project.write_png(&format!("in/blob{seed}x.png"), &blob([37 + seed, 45], seed))
    });
    project.build();
    project
}

fn basis_level(project: &Project, path: &str, level: u32) -> RgbaImage {
    let bytes = project.read(path);
    let header = ktx2::Reader::new(&bytes).unwrap().header();
    let pixels = Transcoder::new(&bytes)
        .unwrap()
        .transcode(level as _, TargetFormat::Rgba32, DecodeFlags::NONE)
        .unwrap();
    RgbaImage::from_raw(
        (header.pixel_width >> level).max(1),
        (header.pixel_height >> level).max(1),
        pixels,
    )
    .unwrap()
}

#[test]
fn every_format_has_its_own_files_in_one_layout_and_the_same_bytes_on_any_number_of_threads() {
    let project = blobs("images = ['png', 'webp', 'bc7', 'astc', 'basis']\nmipmaps = true");
    assert_eq!(
        project.names("a"),
        [
            "a.astc.json",
            "a.astc.ktx2",
            "a.basis.json",
            "a.basis.ktx2",
            "a.bc7.dds",
            "a.bc7.json",
            "a.json",
            "a.png",
            "a.webp",
            "a.webp.json"
        ]
    );
    let (first, later) = (
        project.json("output/a/a.json"),
        project.json("output/a/a.bc7.json"),
    );
    assert_eq!(
        (&first["frames"], &later["meta"]["image"]),
        (&later["frames"], &json!("a.bc7.dds"))
    );
    let page = project.image("output/a/a.png");
    assert!(visible(&project.image("output/a/a.webp")) == visible(&page));
    assert!(psnr(&basis_level(&project, "output/a/a.basis.ktx2", 0), &page) > 38.0);
    let before = project.outputs();
    for threads in ["1", "5"] {
        assert!(
            project
                .command(&["build", "--force"])
                .env("RAYON_NUM_THREADS", threads)
                .output()
                .unwrap()
                .status
                .success()
        );
        assert_eq!(differences(&project.outputs(), &before), [""; 0]);
    }
}

#[test]
fn an_indexed_png_has_no_more_colours_than_asked_and_data_is_never_quantised() {
    let [full, indexed] = ["'png'", "{ format = 'png', colors = 64 }"]
        .map(|image| blobs(&format!("maps = ['normal']\nimages = [{image}]")));
    let page = indexed.image("output/a/a.png");
    assert!(
        BTreeSet::from_iter(page.pixels().map(|pixel| pixel.0)).len() <= 64
            && psnr(&page, &full.image("output/a/a.png")) > 28.0
    );
    assert!(indexed.image("output/a/a_normal.png") == full.image("output/a/a_normal.png"));
}

#[test]
fn art_of_few_colours_is_indexed_by_itself_and_stays_exact() {
    let mut art = speckled(64, 64, 1);
    art.pixels_mut().for_each(|pixel| {
        pixel.0 = [RED, BLUE, WHITE, [9, 9, 9, 100], CLEAR][usize::from(pixel[0] % 5)]
    });
    let project = atlas_project("", &[("art", &art)]);
    assert!(Atlas::build(&project).frame("art") == art);
    assert_eq!(project.read("output/a/a.png")[25], 3, "the colour type");
}

#[test]
fn lossy_webp_keeps_alpha_and_draws_no_fringe() {
    let mut white = blob([64, 64], 0);
    white
        .pixels_mut()
        .filter(|pixel| pixel[3] > 0)
        .for_each(|pixel| pixel.0[..3].fill(255));
    let project = atlas_project(
        "images = [{ format = 'webp', quality = 60 }]",
        &[("white", &white)],
    );
    let frame = Atlas::build(&project).frame("white");
    assert!(
        frame
            .pixels()
            .zip(white.pixels())
            .all(|(found, source)| found[3] == source[3] && (found[3] == 0 || found[1] > 245))
    );
}

#[test]
fn frames_stay_apart_through_blocks_and_mips_down_to_an_eighth() {
    let sprites = Vec::from_iter((0..12).map(|index| {
        (
            format!("s{index}x"),
            solid(9 + index, 21 - index, [RED, BLUE][index as usize % 2]),
        )
    }));
    let project = atlas_project(
        "images = ['png', 'basis']\nmipmaps = true",
        &Vec::from_iter(sprites.iter().map(|(name, art)| (name.as_str(), art))),
    );
    let atlas = Atlas::build(&project);
    for level in 0..=3 {
        let page = basis_level(&project, "output/a/a.basis.ktx2", level);
        for (name, art) in &sprites {
            let ([left, top, ..], other) =
                (atlas.rect(name), if art[(0, 0)].0 == RED { 2 } else { 0 });
            // A bilinear filter reads half a texel to each side.
            for (x, y, _) in art.enumerate_pixels() {
                for [dx, dy] in [[-0.49, -0.49], [0.49, 0.49]] {
                    let texel = |pixel: u32, shift: f32, side: u32| {
                        (((pixel as f32 + 0.5) / (1 << level) as f32 + shift) as u32).min(side - 1)
                    };
                    let found = page[(
                        texel(left + x, dx, page.width()),
                        texel(top + y, dy, page.height()),
                    )];
                    assert!(
                        u32::from(found[other]) * u32::from(found[3]) < 40 * 255,
                        "{name} has {found:?} at level {level}"
                    );
                }
            }
        }
    }
}

#[test]
fn an_engines_own_mips_draw_no_dark_fringe() {
    let mut white = blob([64, 64], 0);
    white
        .pixels_mut()
        .filter(|pixel| pixel[3] > 0)
        .for_each(|pixel| pixel.0[..3].fill(255));
    let project = atlas_project("padding = 32\nextrude = 16", &[("white", &white)]);
    project.build();
    let page = project.image("output/a/a.png");
    for (left, top) in
        (0..page.width() / 8).flat_map(|x| (0..page.height() / 8).map(move |y| (8 * x, 8 * y)))
    {
        let block = crop(&page, [left, top, 8, 8]);
        assert!(
            block.pixels().all(|pixel| pixel[3] == 0)
                || block.pixels().all(|pixel| pixel[0] == 255),
            "at {left}, {top}"
        );
    }
}

#[test]
fn mips_mix_light_by_alpha_and_keep_normals_at_unit_length() {
    let checks = |one, other| {
        RgbaImage::from_fn(16, 16, move |x, y| {
            Rgba(if (x + y) % 2 == 0 { one } else { other })
        })
    };
    let project = Project::new(
        "images = ['basis']\nmipmaps = true\n[texture.t]\ninput = 'in'\n[flipbook.f]\ninput = 'in/grey.png'\nframes = 1\npadding = 0\nnormal = 'bumps.png'\nmaps = ['normal']",
    );
    project.write_png("in/grey.png", &checks(WHITE, [0, 0, 0, 255]));
    project.write_png("in/veil.png", &checks(RED, [0, 255, 0, 0]));
    project.write_png(
        "bumps.png",
        &checks([218, 128, 218, 255], [37, 128, 218, 255]),
    );
    project.build();
    for (name, expected) in [
        ("t/grey", [188, 188, 188, 255]),
        ("t/veil", [255, 0, 0, 128]),
        ("f/grey_normal", [128, 128, 255, 255]),
    ] {
        let level = basis_level(&project, &format!("output/{name}.basis.ktx2"), 1);
        let found = level[(level.width() / 2, level.height() / 2)];
        assert!(
            (0..4).all(|at| found[at].abs_diff(expected[at]) <= 3),
            "{name}: {found:?}"
        );
    }
}

fn model_project(keys: &str) -> Project {
    let project = Project::new(&format!(
        "[texture.t]\ninput = 'm.glb'\nsize = 64\nrecipe = [{{ effect = 'snow' }}]\n{keys}"
    ));
    let mut model = Gltf::new();
    let grass = RgbaImage::from_fn(64, 64, |x, y| {
        Rgba([
            40,
            160,
            40,
            if (x * 7 + y * y / 9) % 23 < 6 { 255 } else { 0 },
        ])
    });
    let material = json!({"alphaMode": "MASK", "pbrMetallicRoughness": {"baseColorTexture": model.texture(&grass)}});
    model.add(&Mesh::quad(), material, json!({}));
    project.write("m.glb", model.glb());
    project
}

#[test]
fn a_cut_outs_mips_keep_its_coverage() {
    let project = model_project("images = ['basis']");
    project.build();
    let covers = [0, 1, 2, 3]
        .map(|level| basis_level(&project, "output/t/m_basecolor.basis.ktx2", level))
        .map(|level| {
            level.pixels().filter(|pixel| pixel[3] >= 128).count() as f32
                / level.pixels().len() as f32
        });
    assert!(
        covers.iter().all(|cover| (cover - covers[0]).abs() < 0.08),
        "{covers:?}"
    );
}

#[test]
#[ignore = "needs Node and the packages of tests/clients"]
fn a_model_with_webp_or_basis_inside_passes_the_khronos_validator() {
    for (image, extension) in [
        ("webp", "EXT_texture_webp"),
        ("basis", "KHR_texture_basisu"),
    ] {
        let project = model_project(&format!("images = ['bc7', '{image}']"));
        project.build();
        let bytes = project.read("output/t/m.glb");
        let json: serde_json::Value =
            serde_json::from_slice(&gltf::Glb::from_slice(&bytes).unwrap().json).unwrap();
        assert_eq!(json["extensionsRequired"], json!([extension]));
        crate::models::assert_valid(&[project.path("output/t/m.glb")]);
    }
}

#[test]
fn a_format_that_cannot_work_is_an_error_that_says_what_would() {
    model_project("images = ['bc7']")
        .run(&["build"])
        .assert_failed(2, &["pipeline.toml:5", "`basis`"]);
    let sprite = [("blob", &blob([20, 20], 0))];
    atlas_project("images = ['jpeg']", &sprite)
        .run(&["build"])
        .assert_failed(2, &["pipeline.toml:3", "no alpha", "`webp`"]);
    atlas_project("engine = 'unity'\nimages = ['bc7']", &sprite)
        .run(&["build"])
        .assert_failed(2, &["pipeline.toml:4", "it loads `png`"]);
}

#[test]
fn an_opaque_picture_may_be_a_jpeg() {
    let (project, art) = (
        Project::new("images = ['jpeg']\n[texture.t]\ninput = 'sky.png'"),
        RgbaImage::from_fn(40, 30, |x, y| Rgba([4 * x as u8, 5 * y as u8, 200, 255])),
    );
    project.write_png("sky.png", &art);
    project.build();
    assert!(psnr(&project.image("output/t/sky.jpg"), &art) > 38.0);
}
