//! A loop never shows a frame twice.

use image::RgbaImage;

use super::figure;
use crate::sprites::art::*;
use crate::sprites::atlas::Atlas;
use crate::support::{Project, Random};

const PULSE: &str = "fn image(pixel: Pixel) -> vec4f {
    return vec4(pixel.color.rgb * (0.6 + 0.4 * sin(pixel.time * 6.2831853)), pixel.color.a);
}";
const FADE: &str = "fn image(pixel: Pixel) -> vec4f {
    return vec4(pixel.color.rgb * (1.0 - 0.5 * pixel.time), pixel.color.a);
}";

/// The frames of a flipbook with these keys, which a timed variant with the same keys must give too.
fn played(step: &str, keys: &str) -> Vec<RgbaImage> {
    let recipe = format!("recipe = [{{ {step} }}]");
    let project = Project::new(&format!(
        "[flipbook.f]\ninput = 'x.png'\n{recipe}\n{keys}\n[atlas.a]\ninput = 'x.png'\n[atlas.a.variants.v]\n{recipe}\n{keys}"
    ));
    project.write_png("x.png", &figure(&mut Random(1)));
    project.write("pulse.wgsl", PULSE);
    project.write("fade.wgsl", FADE);
    let frames = Atlas::build(&project).played("x@v");
    assert!(
        frames == Atlas::read(&project, "output/f", "x").played("x"),
        "{step}"
    );
    frames
}

fn assert_alike(one: &[RgbaImage], other: &[RgbaImage], step: &str) {
    assert_eq!(one.len(), other.len());
    let mut differences = one
        .iter()
        .zip(other)
        .map(|(one, other)| worst_difference(one, other));
    assert!(differences.all(|difference| difference <= 1), "{step}");
}

#[test]
fn a_loop_is_the_run_that_has_one_more_frame_without_its_last() {
    let mut random = Random(1);
    for step in [
        "effect = 'fill', amount = { keys = [[0, 0.1], [0.5, 1], [1, 0.1]] }",
        "effect = 'adjust', hue = { keys = [[0, 10], [0.3, 90], [1, 10]] }",
    ] {
        let count = 3 + random.below(6) as usize;
        let once = played(step, &format!("frames = {}\nloop = false", count + 1));
        assert_alike(
            &played(step, &format!("frames = {count}")),
            &once[..count],
            step,
        );
    }
}

#[test]
fn a_recipe_that_ends_elsewhere_or_in_nothing_reaches_its_end() {
    for step in [
        "effect = 'adjust', hue = { from = 0, to = 350 }",
        "effect = 'fade.wgsl'",
        "effect = 'dissolve'",
    ] {
        assert_alike(
            &played(step, "frames = 5"),
            &played(step, "frames = 5\nloop = false"),
            step,
        );
    }
}
