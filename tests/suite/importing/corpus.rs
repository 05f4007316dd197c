//! Files that other programs wrote.

use std::fs;
use std::path::{Path, PathBuf};

use image::RgbaImage;

use super::{imported, project_of};
use crate::sprites::art::{atlas_project, crop, visible};
use crate::sprites::atlas::Atlas;
use crate::support::{Project, corpus};

fn files(folder: &str, extension: &str) -> Vec<(String, PathBuf)> {
    let paths = fs::read_dir(corpus(folder))
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let paths = paths.filter(|path| path.extension().unwrap() == extension);
    paths
        .map(|path| (path.file_stem().unwrap().to_str().unwrap().to_owned(), path))
        .collect()
}

fn reference(path: &Path) -> RgbaImage {
    visible(&image::open(path).unwrap().into_rgba8())
}

fn packed(folder: &str, extensions: &str) -> Atlas {
    let project = Project::new(&format!("[atlas.a]\ninput = 'in/**/*.{{{extensions}}}'"));
    project.copy_in(&corpus(folder), "in");
    Atlas::build(&project)
}

#[test]
#[ignore = "needs the corpus"]
fn every_valid_pngsuite_file_has_the_right_pixels() {
    let atlas = packed("formats/pngsuite/valid", "png");
    let files = files("formats/pngsuite/valid", "png");
    assert_eq!(files.len(), 161);
    for (name, path) in files {
        assert!(atlas.frame(&name) == reference(&path), "{name}");
        if let Some(kind) = name.strip_prefix("basi") {
            assert!(
                atlas.frame(&name) == atlas.frame(&format!("basn{kind}")),
                "{name}"
            );
        }
    }
}

#[test]
#[ignore = "needs the corpus"]
fn every_invalid_pngsuite_file_is_refused_by_name() {
    let project = atlas_project("", &[]);
    project.copy_in(&corpus("formats/pngsuite/invalid"), "in");
    let run = project.run(&["build", "--json"]);
    assert_eq!(run.finished()["failed"], 14);
    for (name, _) in files("formats/pngsuite/invalid", "png") {
        run.assert_failed(1, &[&format!("in/{name}.png")]);
    }
}

#[test]
#[ignore = "needs the corpus"]
fn every_aseprite_file_equals_its_reference_export() {
    let atlas = packed("aseprite", "ase,aseprite");
    let exports = files("aseprite/asefile", "png");
    assert_eq!(exports.len(), 16);
    // That export is from before Aseprite mended its saturation blend.
    for (name, path) in exports
        .into_iter()
        .filter(|(name, _)| name != "blend_saturation_bug")
    {
        let numbered = name.rsplit_once("_0");
        let frame = match numbered {
            Some((stem, number)) => format!("{stem}/{}", number.parse::<u32>().unwrap() - 1),
            None => name,
        };
        assert!(
            atlas.frame(&format!("asefile/{frame}")) == reference(&path),
            "{frame}"
        );
    }

    let sheet = reference(&corpus("aseprite/ggez/boonga.png"));
    let cells = [0, 16].map(|x| crop(&sheet, [x, 0, 16, 16]));
    assert_eq!(atlas.played("ggez/boonga"), cells);
}

#[test]
#[ignore = "needs the corpus"]
fn every_tga_equals_the_png_of_its_pixels() {
    let atlas = packed("formats/tga", "tga");
    assert_eq!(atlas.frame_names().len(), 5);
    for name in atlas.frame_names() {
        let twin = format!("formats/tga/{}.png", name.rsplitn(3, '_').last().unwrap());
        assert!(atlas.frame(name) == reference(&corpus(&twin)), "{name}");
    }
}

#[test]
#[ignore = "needs the corpus"]
fn real_animations_have_all_their_frames() {
    let atlas = packed("formats", "webp,gif,jpg,bmp,psd");
    assert_eq!(atlas.animation("webp/anim").len(), 6);
    assert_eq!(atlas.animation("webp/random_lossless").len(), 3);
    assert_eq!(packed("formats/apng", "png").animation("ball").len(), 20);
}

#[test]
#[ignore = "needs the corpus"]
fn every_psd_drawn_from_its_layers_equals_its_flat_picture() {
    let all = [files("sources/psd", "psd"), files("sources/psd", "psb")].concat();
    assert_eq!(all.len(), 13);
    for (name, path) in all {
        let mut bytes = fs::read(path).unwrap();
        // It was saved without its flat picture.
        if name == "adjustment-mask" {
            let run = project_of("x.psd", bytes, "").run(&["build"]);
            run.assert_failed(1, &["adjustment layer"]);
            continue;
        }
        let flat = imported("x.psd", &bytes, "").frame("x");
        // A first resource, whose flag says that the flat picture is not real.
        let resource = b"8BIM\x04\x21\0\0\0\0\0\x06\0\0\0\x01\0\0";
        let length = u32::from_be_bytes(bytes[30..34].try_into().unwrap()) + resource.len() as u32;
        bytes.splice(30..34, length.to_be_bytes().into_iter().chain(*resource));
        let drawn = imported("x.psd", bytes, "").frame("x");
        let shown = |pixel: &image::Rgba<u8>, at: usize| match at {
            3 => u32::from(pixel[3]),
            _ => u32::from(pixel[at]) * u32::from(pixel[3]) / 255,
        };
        for (flat, drawn) in flat.pixels().zip(drawn.pixels()) {
            let is_alike = (0..4).all(|at| shown(flat, at).abs_diff(shown(drawn, at)) <= 3);
            assert!(is_alike, "{name}: {drawn:?} for {flat:?}");
        }
    }
}

#[test]
#[ignore = "needs the corpus"]
fn a_real_krita_file_and_a_real_sparrow_atlas_are_read() {
    assert_eq!(
        packed("sources/krita", "kra").frame_names(),
        ["example_RGBA"]
    );
    let project = Project::new("[atlas.a]\ninput = 'in/*.xml'");
    project.copy_in(&corpus("sources/packed"), "in");
    let page = reference(&corpus("sources/packed/spritesheet_enemies.png"));
    assert!(Atlas::build(&project).played("enemyFloating")[1] == crop(&page, [61, 147, 55, 55]));
}
