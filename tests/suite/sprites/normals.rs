//! Normal maps made from a sprite's shape and shading.

use glam::{Vec2, Vec3};
use image::{Rgba, RgbaImage};

use super::art::*;
use super::atlas::Atlas;
use crate::support::Project;

fn normals(project: &Project, name: &str) -> impl Fn(u32, u32) -> Vec3 + use<> {
    let [left, top, ..] = Atlas::build(project).rect(name);
    let page = project.image("output/a/a_normal.png");
    move |x, y| {
        Vec3::from([0, 1, 2].map(|axis| f32::from(page[(left + x, top + y)][axis]))) / 127.5 - 1.0
    }
}

#[test]
fn a_discs_normals_lean_outwards_and_have_unit_length() {
    let from_centre = |x: u32, y: u32| Vec2::new(x as f32 - 31.5, 31.5 - y as f32);
    let disc = RgbaImage::from_fn(64, 64, |x, y| {
        Rgba([
            200,
            80,
            40,
            ((31.9 - from_centre(x, y).length()) * 255.0) as u8,
        ])
    });
    let normal = normals(
        &atlas_project("maps = ['normal']\ntrim = false", &[("disc", &disc)]),
        "disc",
    );
    assert!(normal(32, 32).z > 0.98);
    for (x, y, _) in disc
        .enumerate_pixels()
        .filter(|&(x, y, _)| (26.0..30.0).contains(&from_centre(x, y).length()))
    {
        let (found, outwards) = (normal(x, y), from_centre(x, y).normalize());
        assert!(
            (found.length() - 1.0).abs() < 0.02
                && found.truncate().dot(outwards) > 0.25
                && found.truncate().normalize().dot(outwards) > 0.95,
            "{found} at {x}, {y}"
        );
    }
}

#[test]
fn a_dark_line_is_a_groove() {
    let wall = RgbaImage::from_fn(32, 32, |x, _| {
        Rgba(if x == 16 {
            [30, 30, 30, 255]
        } else {
            [180, 180, 180, 255]
        })
    });
    let normal = normals(
        &atlas_project("maps = ['normal']", &[("wall", &wall)]),
        "wall",
    );
    assert!(normal(15, 16).x > 0.1 && normal(17, 16).x < -0.1);
}

#[test]
fn a_path_with_the_inputs_name_finds_its_own_map() {
    let lean = solid(4, 4, [218, 128, 218, 255]);
    let project = atlas_project(
        "maps = ['normal']\nnormal = 'in/{name}_n.png'",
        &[
            ("rock", &speckled(4, 4, 1)),
            ("rock_n", &lean),
            ("tree", &speckled(4, 4, 2)),
        ],
    );
    assert!(normals(&project, "rock")(1, 1).distance(Vec3::new(0.71, 0.0, 0.71)) < 0.02);
    assert_eq!(Atlas::build(&project).frame_names(), ["rock", "tree"]);
}
