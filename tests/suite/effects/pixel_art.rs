//! Defaults that suit small art of few colours.

use std::collections::BTreeSet;

use super::*;
use crate::sprites::art::{placed, solid, strip};

fn sprite() -> RgbaImage {
    RgbaImage::from_fn(16, 16, |x, y| {
        Rgba([0, 30 * ((x / 2 + y / 3) % 7) as u8, 200, 255])
    })
}

#[test]
fn a_dissolve_adds_only_its_ramps_stops_as_a_line_along_the_cut() {
    let stops = BTreeSet::from([
        [0xff, 0xe9, 0xa0, 255],
        [0xff, 0x8a, 0x1c, 255],
        [0xc9, 0x2a, 0x08, 255],
    ]);
    for frame in &flipbook(&sprite(), "frames = 8\nrecipe = [{ effect = 'dissolve' }]")[1..7] {
        for (x, y, pixel) in frame.enumerate_pixels().filter(|(.., pixel)| pixel[3] > 0) {
            let around = [
                (x + 1, y),
                (x.wrapping_sub(1), y),
                (x, y + 1),
                (x, y.wrapping_sub(1)),
            ];
            let is_at_cut = around.iter().any(|&(x, y)| {
                frame
                    .get_pixel_checked(x, y)
                    .is_some_and(|near| near[3] == 0)
            });
            assert!(
                if is_at_cut {
                    stops.contains(&pixel.0)
                } else {
                    *pixel == sprite()[(x, y)]
                },
                "{pixel:?} at {x}, {y}"
            );
        }
    }
}

#[test]
fn blocks_of_a_small_sprite_are_single_pixels() {
    let [blocks, plain] = ["edge_style = 'pixel'", "seed = 0"]
        .map(|setting| bake(&sprite(), &format!("{{ effect = 'dissolve', {setting} }}")));
    assert!(
        blocks
            .pixels()
            .map(|pixel| pixel[3])
            .eq(plain.pixels().map(|pixel| pixel[3]))
    );
}

#[test]
fn a_moving_source_is_ranked_on_its_fullest_frame() {
    let speck = placed(&solid(2, 2, BLUE.0), [0, 0], [32, 32]);
    let sheet = strip(&[
        speck.clone(),
        speck.clone(),
        speck.clone(),
        solid(32, 32, BLUE.0),
        speck,
    ]);
    let frames = flipbook(&sheet, "cell = 32\nrecipe = [{ effect = 'dissolve' }]");
    assert!(
        visible(&frames[3]).abs_diff(256) < 8,
        "{}",
        visible(&frames[3])
    );
}

#[test]
fn a_tilesets_effects_see_it_whole_keep_its_grid_and_repeat_with_the_cell() {
    let bake_tiles = |sheet: &RgbaImage, step: &str| {
        let project = Project::new(&format!(
            "[texture.t]\ninput = {{ path = 'in.png', cell = 16, tileset = true }}\nrecipe = [{{ effect = {step} }}]"
        ));
        project.write_png("in.png", sheet);
        project.build();
        result(&project, "t/in")
    };
    let tree = placed(&solid(20, 20, BLUE.0), [6, 6], [32, 32]);
    assert!(
        bake_tiles(&tree, "'outline', width = 1, position = 'inside'")
            == bake(
                &tree,
                "{ effect = 'outline', width = 1, position = 'inside' }"
            )
    );
    assert_eq!(bake_tiles(&tree, "'outline'").dimensions(), (32, 32));
    let eaten = bake_tiles(&solid(48, 32, BLUE.0), "'dissolve', edge = 0");
    assert!(
        visible(&eaten) > 600
            && eaten
                .enumerate_pixels()
                .all(|(x, y, pixel)| *pixel == eaten[(x % 16, y % 16)])
    );
}
