//! `layers`, `hide` and `slices`, in Photoshop and Aseprite files.

use image::{RgbaImage, imageops};
use serde_json::json;

use super::aseprite_file::{AsepriteFile, Layer, PLAIN};
use super::psd_file::{PsdFile, PsdLayer};
use super::{imported, project_of};
use crate::sprites::art::*;
use crate::support::{Project, Random};

const CANVAS: [u32; 2] = [12, 10];

fn psd(layers: Vec<PsdLayer>) -> Vec<u8> {
    PsdFile::new(CANVAS, layers).bytes()
}

fn square(seed: u64) -> RgbaImage {
    speckled(5, 5, seed)
}

fn squares(placed: &[(u64, [i64; 2])]) -> RgbaImage {
    let mut canvas = RgbaImage::new(CANVAS[0], CANVAS[1]);
    for &(seed, [x, y]) in placed {
        imageops::replace(&mut canvas, &square(seed), x, y);
    }
    canvas
}

/// One figure in both formats: a body, a group of a face and a hidden scar, and a hidden hat.
fn figures() -> [(&'static str, Vec<u8>); 2] {
    let hidden = |layer| PsdLayer {
        is_hidden: true,
        ..layer
    };
    let head = vec![
        PsdLayer::new("face", [3, 1], square(2)),
        hidden(PsdLayer::new("scar", [4, 2], square(3))),
    ];
    let layers = [
        vec![PsdLayer::new("body", [-1, 4], square(1))],
        PsdLayer::empty("head").around(head),
        vec![hidden(PsdLayer::new("hat", [9, -2], square(4)))],
    ];
    let aseprite = AsepriteFile::new(CANVAS)
        .named_layer("body", PLAIN)
        .named_layer("head", Layer { kind: 1, ..PLAIN })
        .named_layer("face", Layer { depth: 1, ..PLAIN })
        .named_layer(
            "scar",
            Layer {
                depth: 1,
                flags: 0,
                ..PLAIN
            },
        )
        .named_layer("hat", Layer { flags: 0, ..PLAIN })
        .cel(0, [-1, 4], 0, &square(1))
        .cel(2, [3, 1], 0, &square(2))
        .cel(3, [4, 2], 0, &square(3))
        .cel(4, [9, -2], 0, &square(4));
    [
        ("x.psd", psd(layers.concat())),
        ("x.ase", aseprite.end_frame(1).bytes()),
    ]
}

#[test]
fn layers_and_hide_pick_alike_in_both_formats() {
    let (body, face, scar, hat) = ((1, [-1, 4]), (2, [3, 1]), (3, [4, 2]), (4, [9, -2]));
    for (keys, sprites) in [
        ("", vec![("x", vec![body, face])]),
        ("hide = ['head', '!hat']", vec![("x", vec![body, hat])]),
        (
            "layers = true",
            vec![("x/body", vec![body]), ("x/head", vec![face])],
        ),
        (
            "layers = '!body'\nhide = '!scar'",
            vec![("x/head", vec![face, scar])],
        ),
        (
            "layers = ['h*', 'scar']\nhide = 'head'",
            vec![("x/hat", vec![hat]), ("x/scar", vec![scar])],
        ),
    ] {
        for (file, bytes) in figures() {
            let atlas = imported(file, bytes, keys);
            assert_eq!(
                atlas.frame_names(),
                Vec::from_iter(sprites.iter().map(|sprite| sprite.0)),
                "{keys}"
            );
            for (name, parts) in &sprites {
                assert!(
                    atlas.frame(name) == squares(parts),
                    "{file}: {name} with {keys}"
                );
            }
        }
    }
    for (file, bytes) in figures() {
        let run = project_of(file, bytes, "layers = 'hta'").run(&["build"]);
        run.assert_failed(1, &["`hta`", "body, face, hat, head, scar"]);
    }
}

#[test]
fn a_layer_has_files_of_its_own_outside_an_atlas() {
    let project = Project::new(
        "[texture.t]\ninput = 'x.psd'\nlayers = true\n[flipbook.f]\ninput = 'x.psd'\nlayers = true",
    );
    project.write("x.psd", &figures()[0].1);
    project.build();
    assert_eq!(
        project.names("f"),
        ["x/body.json", "x/body.png", "x/head.json", "x/head.png"]
    );
    assert!(visible(&project.image("output/t/x/head.png")) == squares(&[(2, [3, 1])]));
    project.write(
        "x.psd",
        psd(vec![PsdLayer::new("../../up", [0, 0], square(1))]),
    );
    project
        .run(&["build"])
        .assert_failed(1, &["x.psd", "another folder"]);
}

#[test]
fn every_way_of_storing_a_layer_gives_its_pixels() {
    let art = patch(CANVAS, 1);
    let project = atlas_project("", &[]);
    for index in 0..16 {
        let file = PsdFile {
            compression: index % 4,
            sample_bytes: 1 + index / 4 % 2,
            is_large: index >= 8,
            ..PsdFile::new(CANVAS, vec![PsdLayer::new("art", [0, 0], art.clone())])
        };
        project.write(
            &format!("in/{index}.{}", if file.is_large { "psb" } else { "psd" }),
            file.bytes(),
        );
    }
    let atlas = crate::sprites::atlas::Atlas::build(&project);
    for index in 0..16 {
        assert!(atlas.frame(&index.to_string()) == art, "{index}");
    }
}

#[test]
fn a_multiply_layer_through_a_mask_and_an_opacity_follows_the_formula() {
    let [width, height] = CANVAS;
    let [ground, paint, mask] = [1, 2, 3].map(|seed| speckled(width, height, seed));
    let opacity = 40 + Random(1).below(200) as u8;
    let unit = |byte: u8| f32::from(byte) / 255.0;
    let expected = RgbaImage::from_fn(width, height, |x, y| {
        let share = unit(opacity) * unit(mask[(x, y)][0]);
        let channel = |at: usize| {
            f32::from(ground[(x, y)][at]) * (1.0 - share + share * unit(paint[(x, y)][at]))
        };
        [0, 1, 2, 3].map(|at| channel(at).round() as u8).into()
    });
    let base = PsdLayer::new("ground", [0, 0], ground.clone());
    let plain = PsdLayer::new("paint", [0, 0], paint.clone());
    let multiply = PsdLayer {
        mode: b"mul ",
        ..plain.clone()
    };
    let weakened = |layer| PsdLayer {
        opacity,
        mask: Some(mask.clone()),
        ..layer
    };
    let group = |mode| {
        weakened(PsdLayer {
            mode,
            ..PsdLayer::empty("group")
        })
    };
    for (way, above) in [
        ("a layer", vec![weakened(multiply.clone())]),
        (
            "a clipped layer",
            vec![PsdLayer {
                is_clipped: true,
                ..weakened(multiply.clone())
            }],
        ),
        ("a group", group(b"mul ").around(vec![plain])),
        (
            "a pass-through group",
            group(b"pass").around(vec![multiply]),
        ),
    ] {
        let drawn = imported("x.psd", psd([vec![base.clone()], above].concat()), "").frame("x");
        assert!(worst_difference(&drawn, &expected) <= 1, "{way}");
    }
}

#[test]
fn a_clipped_layer_keeps_to_its_base_and_is_part_of_its_sprite() {
    let paint = PsdLayer {
        is_clipped: true,
        ..PsdLayer::new("paint", [0, 0], solid(12, 10, RED))
    };
    let base = PsdLayer::new("base", [2, 2], solid(3, 3, [0, 0, 255, 100]));
    let atlas = imported("x.psd", psd(vec![base, paint]), "layers = true");
    assert_eq!(atlas.frame_names(), ["x/base"]);
    assert!(atlas.frame("x/base") == placed(&solid(3, 3, [255, 0, 0, 100]), [2, 2], CANVAS));
}

#[test]
fn a_group_still_blends_with_what_lies_below_when_a_layer_is_clipped_to_it() {
    let ground = PsdLayer::new("ground", [0, 0], solid(12, 10, [0, 255, 255, 255]));
    let shade = PsdLayer {
        mode: b"mul ",
        ..PsdLayer::new("shade", [0, 0], solid(6, 10, [255, 255, 0, 255]))
    };
    let paint = PsdLayer {
        is_clipped: true,
        ..PsdLayer::new("paint", [0, 0], solid(12, 5, RED))
    };
    let group = PsdLayer {
        mode: b"pass",
        ..PsdLayer::empty("group")
    };
    let mut layers = vec![ground];
    layers.extend(group.around(vec![shade]));
    layers.push(paint);
    let drawn = imported("x.psd", psd(layers), "").frame("x");
    let seen = [(0, 0), (0, 9), (11, 0)].map(|at| drawn[at].0);
    assert_eq!(seen, [RED, [0, 255, 0, 255], [0, 255, 255, 255]]);
}

#[test]
fn what_cannot_be_drawn_is_named_unless_the_flat_picture_will_do() {
    let with = |key, data: &[u8], layer| PsdLayer {
        blocks: vec![(key, data.into())],
        ..layer
    };
    let layers = vec![
        PsdLayer::new("art", [0, 0], square(1)),
        with(
            b"lfx2",
            b"enabbool\x01",
            PsdLayer::new("title", [1, 1], square(2)),
        ),
        with(b"curv", b"", PsdLayer::empty("warmer")),
    ];
    let file = PsdFile {
        is_compatible: true,
        flat_picture: speckled(12, 10, 9),
        ..PsdFile::new(CANVAS, layers)
    };
    assert!(imported("x.psd", file.bytes(), "").frame("x") == file.flat_picture);
    let words = [
        "in/x.psd",
        "`title` has a layer style",
        "`warmer` is an adjustment layer",
    ];
    for keys in ["layers = true", "hide = 'art'"] {
        project_of("x.psd", file.bytes(), keys)
            .run(&["build"])
            .assert_failed(1, &words);
    }
    let rest = imported("x.psd", file.bytes(), "hide = ['title', 'warmer']");
    assert!(rest.frame("x") == squares(&[(1, [0, 0])]));
}

#[test]
fn each_slice_is_a_sprite_with_its_own_pivot_borders_and_animations() {
    let frames = [1, 2].map(|seed| speckled(12, 10, seed));
    let file = AsepriteFile::new(CANVAS)
        .layer(PLAIN)
        .tag("back", 0, 1, 1)
        .slice([1, 2, 8, 4], [2, 1, 3, 2], [2, 4])
        .slice([9, 7, 5, 5], [0, 0, 5, 5], [0, 0]);
    let file = frames.iter().fold(file, |file, frame| {
        file.cel(0, [0, 0], 0, frame).end_frame(50)
    });
    let atlas = imported("x.ase", file.bytes(), "slices = true");
    assert!(atlas.played("x/slice/back") == [1, 0].map(|at| crop(&frames[at], [1, 2, 8, 4])));
    assert_eq!(atlas.pivot("x/slice/0"), [0.25, 1.0]);
    assert_eq!(
        atlas.data("x/slice/0")["borders"],
        json!({"left": 2, "top": 1, "right": 3, "bottom": 1})
    );
    assert!(atlas.frame("x/slice_2/1") == placed(&crop(&frames[1], [9, 7, 3, 3]), [0, 0], [5, 5]));
}
