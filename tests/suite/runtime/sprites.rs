//! A sprite's map, against plain references.

use image::RgbaImage;

use super::blob;
use crate::sprites::art::{crop, placed, strip};
use crate::sprites::atlas::{Atlas, numbers};
use crate::support::{Project, Random};

/// A frame's colours and its map, each on the untrimmed canvas. The map is clear outside the trimmed part.
fn frame_and_map(project: &Project, name: &str) -> [RgbaImage; 2] {
    let atlas = Atlas::read(project, "output/a", "a");
    let mut pages = atlas.pages.iter();
    let page = pages
        .find(|page| page.data["frames"].get(name).is_some())
        .unwrap();
    let map = project.image(&format!(
        "output/a/{}",
        page.data["meta"]["runtimeMap"].as_str().unwrap()
    ));
    assert_eq!(map.dimensions(), page.image.dimensions());
    let data = atlas.data(name);
    let (corner, size) = (
        numbers(&data["spriteSourceSize"], ["x", "y"]),
        numbers(&data["sourceSize"], ["w", "h"]),
    );
    [
        atlas.frame(name),
        placed(&crop(&map, atlas.rect(name)), corner, size),
    ]
}

fn built(art: &RgbaImage, keys: &str) -> Project {
    let project = Project::new(&format!("[atlas.a]\ninput = 'art.png'\n{keys}"));
    project.write_png("art.png", art);
    project.build();
    project
}

#[test]
fn red_leaves_the_pixels_that_the_baked_dissolve_leaves() {
    let mut random = Random(29);
    for seed in 0..8 {
        let size = [(); 2].map(|()| 24 + random.below(100));
        let pattern = ["noise", "direction", "radial"][random.below(3) as usize];
        let (step, amount) = (
            format!("effect = 'dissolve', seed = {seed}, pattern = '{pattern}'"),
            0.1 + 0.1 * seed as f32,
        );
        let art = blob(size, seed % 2 == 0, seed);
        let project = built(
            &art,
            &format!(
                "runtime = [{{ {step} }}]\n[texture.t]\ninput = 'art.png'\nrecipe = [{{ {step}, amount = {amount} }}]"
            ),
        );
        let ([frame, map], baked) = (
            frame_and_map(&project, "art"),
            project.image("output/t/art.png"),
        );
        assert_eq!(frame, art);
        let solid = Vec::from_iter(
            art.enumerate_pixels()
                .filter(|(.., pixel)| pixel[3] == 255)
                .map(|(x, y, _)| (x, y)),
        );
        let is_left = |at: &&(u32, u32)| f32::from(map[**at][0]) / 255.0 >= amount;
        let wrong = solid
            .iter()
            .filter(|at| is_left(at) != (baked[**at][3] > 127))
            .count();
        let left = solid.iter().filter(is_left).count() as f32 / solid.len() as f32;
        assert!(
            wrong * 50 <= solid.len() && (1.0 - left - amount).abs() < 0.05,
            "{step}: {wrong} of {}, {left} left",
            solid.len()
        );
    }
}

#[test]
fn green_is_the_distance_to_the_edge_and_the_trim_keeps_room_for_the_outline() {
    let mut random = Random(30);
    for _ in 0..6 {
        let (width, radius) = (1 + random.below(12), (6 + random.below(20)) as f32);
        let side = 2 * (radius as u32 + 1 + random.below(20));
        let outside = |x: u32, y: u32, side: u32| {
            (x as f32 + 0.5 - side as f32 / 2.0).hypot(y as f32 + 0.5 - side as f32 / 2.0) - radius
        };
        let disc = RgbaImage::from_fn(side, side, |x, y| {
            [90, y as u8, 0, ((0.5 - outside(x, y, side)) * 255.0) as u8].into()
        });
        let project = built(
            &disc,
            &format!("filter = 'smooth'\nruntime = [{{ effect = 'outline', width = {width} }}]"),
        );
        let [_, map] = frame_and_map(&project, "art");
        assert_eq!(map.width(), side + 2 * width);
        for (x, y, pixel) in map.enumerate_pixels() {
            let expected = outside(x, y, map.width());
            if expected.abs() < width as f32 + 0.4 {
                let found = (f32::from(pixel[1]) - 128.0) / 127.0 * (width as f32 + 3.0);
                assert!(
                    pixel[3] == 255 && (found - expected).abs() < 0.5,
                    "{found} for {expected} with {width} and {radius}"
                );
            }
        }
        assert!(
            Atlas::read(&project, "output/a", "a").rect("art")[2]
                <= 2 * (radius as u32 + width + 2)
        );
    }
}

#[test]
fn blue_is_the_selection_in_the_art_as_it_was_drawn() {
    let art = blob([48, 40], true, 3);
    let keys = "recipe = [{ effect = 'adjust', hue = 120 }, { effect = 'outline', width = 2 }]\n\
        runtime = [{ effect = 'fill', where = { hue = [330, 30] } }]";
    let [_, map] = frame_and_map(&built(&art, keys), "art");
    for (x, y, pixel) in art.enumerate_pixels().filter(|(.., pixel)| pixel[3] > 0) {
        assert_eq!(
            map[(x + 2, y + 2)][2],
            if pixel[0] > pixel[2] { 255 } else { 0 },
            "at {x}, {y}"
        );
    }
}

#[test]
fn what_is_gone_stays_gone_as_an_animation_plays() {
    let frames = [1, 2, 3].map(|seed| blob([40; 2], true, seed));
    let project = built(
        &strip(&frames),
        "cell = 40\ntrim = false\nruntime = [{ effect = 'dissolve' }]",
    );
    let maps = [0, 1, 2].map(|index| frame_and_map(&project, &format!("art/{index}"))[1].clone());
    assert!(maps[0] == maps[1] && maps[1] == maps[2]);
    assert!(maps[0].pixels().any(|pixel| pixel[0] != maps[0][(0, 0)][0]));
}
