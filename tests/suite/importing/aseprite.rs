//! Aseprite's layers, tiles, tags and slices.

use image::{RgbaImage, imageops};
use serde_json::json;

use super::aseprite_file::{AsepriteFile, Layer, PLAIN, VISIBLE};
use super::imported;
use crate::sprites::art::*;

const GROUP: Layer = Layer { kind: 1, ..PLAIN };
const CHILD: Layer = Layer { depth: 1, ..PLAIN };

fn drawn(file: AsepriteFile) -> RgbaImage {
    imported("x.aseprite", file.end_frame(100).bytes(), "").frame("x")
}

/// The colour of a picture of one pixel, from each layer's colour and z-index.
fn stacked(flags: u32, layers: &[(Layer, [u8; 4], i16)]) -> [u8; 4] {
    let mut file = AsepriteFile::new([1, 1]);
    file.flags = flags;
    for (index, &(layer, color, z_index)) in (0..).zip(layers) {
        file = file.layer(layer);
        if layer.kind == 0 {
            file = file.cel(index, [0, 0], z_index, &solid(1, 1, color));
        }
    }
    drawn(file)[(0, 0)].0
}

#[test]
fn hidden_layers_hidden_groups_and_reference_layers_are_left_out() {
    let layers = [
        (PLAIN, RED, 0),
        (Layer { flags: 0, ..PLAIN }, BLUE, 0),
        (
            Layer {
                flags: VISIBLE | 64,
                ..PLAIN
            },
            BLUE,
            0,
        ),
        (Layer { flags: 0, ..GROUP }, CLEAR, 0),
        (CHILD, BLUE, 0),
    ];
    assert_eq!(stacked(1, &layers), RED);
}

#[test]
fn a_cels_z_index_moves_it_past_other_layers() {
    for (red, blue, top) in [(0, 0, BLUE), (1, 0, RED), (0, -1, RED), (1, 1, BLUE)] {
        assert_eq!(stacked(1, &[(PLAIN, RED, red), (PLAIN, BLUE, blue)]), top);
    }
}

#[test]
fn a_group_is_blended_as_one_only_in_files_that_say_so() {
    let faded = Layer {
        opacity: 128,
        ..GROUP
    };
    let layers = [(faded, CLEAR, 0), (CHILD, RED, 0), (CHILD, BLUE, 0)];
    assert_eq!(stacked(3, &layers), [0, 0, 255, 128]);
    assert_eq!(stacked(1, &layers), BLUE);

    let difference = Layer { mode: 10, ..GROUP };
    let layers = [(PLAIN, WHITE, 0), (difference, CLEAR, 0), (CHILD, BLUE, 0)];
    assert_eq!(stacked(3, &layers), [255, 255, 0, 255]);
}

#[test]
fn each_blend_mode_follows_its_formula() {
    type Formula = fn(f32, f32) -> f32;
    const HARD_LIGHT: Formula = |back, front| match front {
        ..=0.5 => 2.0 * back * front,
        _ => 1.0 - 2.0 * (1.0 - back) * (1.0 - front),
    };
    let formulas: [(u16, Formula); 14] = [
        (1, |back, front| back * front),
        (2, |back, front| back + front - back * front),
        (3, |back, front| HARD_LIGHT(front, back)),
        (4, f32::min),
        (5, f32::max),
        (6, |back, front| back / (1.0 - front)),
        (7, |back, front| 1.0 - (1.0 - back) / front),
        (8, HARD_LIGHT),
        (9, |back, front| match front {
            ..=0.5 => back - (1.0 - 2.0 * front) * back * (1.0 - back),
            _ => back + (2.0 * front - 1.0) * (back.sqrt() - back),
        }),
        (10, |back, front| (back - front).abs()),
        (11, |back, front| back + front - 2.0 * back * front),
        (16, |back, front| back + front),
        (17, |back, front| back - front),
        (18, |back, front| back / front),
    ];
    let (back, front) = ([200, 90, 120, 255], [100, 180, 30, 255]);
    let by_channel = formulas.map(|(mode, formula)| {
        let channel =
            |at: usize| formula(f32::from(back[at]) / 255.0, f32::from(front[at]) / 255.0);
        (
            mode,
            [0, 1, 2].map(|at| (channel(at) * 255.0).round() as u8),
        )
    });
    // Hue, saturation, colour and luminosity, worked out by the W3C's formulas.
    let whole = [
        (12, [97, 155, 45]),
        (13, [227, 77, 118]),
        (14, [87, 167, 17]),
        (15, [213, 103, 133]),
    ];
    for (mode, [red, green, blue]) in by_channel.into_iter().chain(whole) {
        let found = stacked(1, &[(PLAIN, back, 0), (Layer { mode, ..PLAIN }, front, 0)]);
        let difference =
            worst_difference(&solid(1, 1, found), &solid(1, 1, [red, green, blue, 255]));
        assert!(difference <= 1, "mode {mode} gave {found:?}");
    }
}

#[test]
fn a_cel_is_clipped_to_the_canvas() {
    let art = speckled(6, 6, 1);
    let file = AsepriteFile::new([4, 4])
        .layer(PLAIN)
        .cel(0, [-3, 1], 0, &art);
    assert_eq!(
        drawn(file),
        placed(&crop(&art, [3, 0, 3, 3]), [0, 1], [4, 4])
    );
}

#[test]
fn tiles_are_flipped_as_their_bits_say() {
    let tile = speckled(3, 3, 1);
    let (x, y, diagonal) = (1 << 31, 1 << 30, 1 << 29);
    let file = AsepriteFile::new([15, 3])
        .tileset(&tile)
        .layer(Layer { kind: 2, ..PLAIN });
    let expected = [
        tile.clone(),
        solid(3, 3, CLEAR),
        imageops::flip_horizontal(&tile),
        imageops::flip_vertical(&tile),
        imageops::rotate90(&tile),
    ];
    assert_eq!(
        drawn(file.tilemap_cel(0, &[1, 0, 1 | x, 1 | y, 1 | x | diagonal])),
        strip(&expected)
    );
}

#[test]
fn tags_play_in_all_four_directions_with_each_frames_duration() {
    let mut file = AsepriteFile::new([2, 2]).layer(PLAIN);
    for (direction, name) in (0..).zip(["forward", "reverse", "pingpong", "back"]) {
        file = file.tag(name, 1, 3, direction);
    }
    for index in 0..3 {
        file = file
            .cel(0, [0, 0], 0, &speckled(2, 2, index.into()))
            .end_frame(50 + index);
    }
    let atlas = imported("x.ase", file.linked_cel(0, 1).end_frame(900).bytes(), "");
    assert_eq!(atlas.animation("x"), ["x/0", "x/1", "x/2", "x/3"]);
    assert_eq!(atlas.animation("x/forward"), ["x/1", "x/2", "x/3"]);
    assert_eq!(atlas.animation("x/reverse"), ["x/3", "x/2", "x/1"]);
    assert_eq!(atlas.animation("x/pingpong"), ["x/1", "x/2", "x/3", "x/2"]);
    assert_eq!(atlas.animation("x/back"), ["x/3", "x/2", "x/1", "x/2"]);
    assert_eq!(
        [atlas.duration("x/2"), atlas.duration("x/3")],
        [52.0, 900.0]
    );
    assert_eq!(atlas.frame("x/3"), speckled(2, 2, 1));
}

#[test]
fn a_slice_gives_the_pivot_and_a_nine_slice_that_follow_scale_and_a_grown_canvas() {
    let file = AsepriteFile::new([16, 8])
        .layer(PLAIN)
        .cel(0, [1, 1], 0, &solid(14, 6, RED));
    let bytes = file
        .slice([1, 1, 14, 6], [2, 1, 8, 3], [3, 5])
        .end_frame(100)
        .bytes();
    let atlas = imported("x.ase", &bytes, "");
    assert_eq!(atlas.pivot("x"), [0.25, 0.75]);
    assert_eq!(
        atlas.data("x")["borders"],
        json!({ "left": 3, "top": 2, "right": 5, "bottom": 3 })
    );
    assert_eq!(
        atlas.data("x")["scale9Borders"],
        json!({ "x": 3, "y": 2, "w": 8, "h": 3 })
    );
    assert_eq!(atlas.data("x")["trimmed"], false);

    let atlas = imported(
        "x.ase",
        &bytes,
        "scale = 2\nrecipe = [{ effect = 'outline', width = 4 }]",
    );
    assert_eq!(
        atlas.data("x")["scale9Borders"],
        json!({ "x": 10, "y": 8, "w": 16, "h": 6 })
    );
    let [x, y] = atlas.pivot("x");
    assert_eq!([(x * 40.0).round(), (y * 24.0).round()], [12.0, 16.0]);
}
