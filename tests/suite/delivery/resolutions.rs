//! Each resolution is baked at its own size.

use serde_json::json;

use super::*;
use crate::sprites::art::*;
use crate::sprites::atlas::Atlas;
use crate::support::gltf::{Gltf, Mesh};

#[test]
fn a_half_size_outline_equals_one_baked_at_that_size() {
    let art = [("blob", &blob([60, 44], 1))];
    let both = atlas_project(
        "resolutions = [1, 0.5]\nrecipe = [{ effect = 'outline', width = 4 }]",
        &art,
    );
    both.build();
    assert_eq!(
        both.names("a"),
        ["a.json", "a.png", "a@0.5x.json", "a@0.5x.png"]
    );
    let half = Atlas::read(&both, "output/a", "a@0.5x");
    assert_eq!(half.pages[0].data["meta"]["scale"], "0.5");
    assert!(
        half.frame("blob")
            == Atlas::build(&atlas_project(
                "scale = 0.5\nrecipe = [{ effect = 'outline', width = 2 }]",
                &art
            ))
            .frame("blob")
    );
}

#[test]
fn pixel_art_is_never_blurred_and_a_stroke_keeps_a_pixel() {
    let art =
        strip(&[solid(5, 9, RED), solid(4, 9, BLUE)].map(|part| placed(&part, [0, 0], [5, 9])));
    let project = atlas_project(
        "resolutions = [0.3, 1.5]\nrecipe = [{ effect = 'outline', width = 1, color = 'white' }]",
        &[("art", &art)],
    );
    project.build();
    for stem in ["a@0.3x", "a@1.5x"] {
        let frame = Atlas::read(&project, "output/a", stem).frame("art");
        assert!(
            frame
                .pixels()
                .all(|pixel| [RED, BLUE, WHITE, CLEAR].contains(&pixel.0))
                && frame.pixels().any(|pixel| pixel.0 == WHITE)
        );
    }
}

#[test]
fn pivots_and_nine_slices_stay_right_at_odd_sizes() {
    let project = atlas_project(
        "resolutions = [0.5]\npivot = [0.25, 1]\nborders = [7, 1, 4, 10]",
        &[("panel", &blob([33, 27], 2))],
    );
    project.build();
    let half = Atlas::read(&project, "output/a", "a@0.5x");
    assert_eq!(half.pivot("panel"), [0.25, 1.0]);
    assert_eq!(
        half.data("panel")["borders"],
        json!({"left": 4, "top": 1, "right": 2, "bottom": 5})
    );
}

#[test]
fn cameras_flipbooks_and_maps_scale_too() {
    let project = crate::support::Project::new(
        "resolutions = [0.5]\n[atlas.a]\ninput = 'm.glb'\ncamera = { size = 40 }\n[flipbook.f]\ninput = 'm.glb'\nframes = 2\npadding = 0\ncamera = { size = 40 }\n[texture.t]\ninput = 'm.glb'\nsize = 64\nrecipe = [{ effect = 'snow' }]",
    );
    project.write("m.glb", Gltf::of(&Mesh::sphere(8), json!({})).glb());
    project.build();
    assert_eq!(
        Atlas::read(&project, "output/a", "a@0.5x")
            .frame("m/0")
            .dimensions(),
        (20, 20)
    );
    assert_eq!(project.image("output/f/m@0.5x.png").dimensions(), (40, 20));
    assert_eq!(
        project.image("output/t/m@0.5x_basecolor.png").dimensions(),
        (32, 32)
    );
}
