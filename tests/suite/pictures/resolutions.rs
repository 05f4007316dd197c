//! A resolution changes only size.

use image::{Rgba, RgbaImage};
use serde_json::{Value, json};

use super::{SIDE, figure, sheet};
use crate::sprites::art::*;
use crate::sprites::atlas::{Atlas, numbers};
use crate::support::{Project, Random};

const RESOLUTIONS: &str = "resolutions = [1, 0.25, 0.5, 1.5]";
const OTHERS: [&str; 3] = ["@0.25x", "@0.5x", "@1.5x"];

/// All that a data file says, but for sizes and places.
fn facts(data: &Value) -> Value {
    let frames = data["frames"].as_object().unwrap().iter();
    let frames = frames.map(|(name, frame)| json!([name, frame["duration"], frame["anchor"]]));
    let filter = &data["meta"]["filter"];
    json!([
        Value::from_iter(frames),
        data["animations"],
        data["loops"],
        filter
    ])
}

#[test]
fn names_timing_loops_and_filters_are_the_same_at_every_resolution() {
    let mut random = Random(1);
    let project = Project::new(&format!(
        "{RESOLUTIONS}
        [atlas.a]
        input = [{{ path = 'in', cell = {SIDE} }}, {{ path = 'in', name = 'rows/{{name}}', cell = {SIDE}, animations = {{ top = {{ row = 0 }} }} }}]
        variants.timed = {{ recipe = [], frames = 3 }}
        [flipbook.f]
        input = {{ path = 'in', cell = {SIDE} }}"
    ));
    let names = ["a", "b", "c", "d", "e", "f", "g", "h"];
    for name in names {
        let cell = |index| match random.below(3) {
            0 if index > 0 => solid(SIDE, SIDE, CLEAR),
            1 => figure(&mut random),
            _ => {
                let spark = solid(1, 1, [255, 0, 0, [255, 1][random.below(2) as usize]]);
                placed(&spark, [(); 2].map(|()| random.below(SIDE)), [SIDE; 2])
            }
        };
        let cells: Vec<_> = (0..6).map(cell).collect();
        project.write_png(&format!("in/{name}.png"), &sheet(&cells, 3));
    }
    project.build();
    for stem in names
        .map(|name| format!("f/{name}"))
        .iter()
        .chain([&"a/a".into()])
    {
        let at = |ending: &str| facts(&project.json(&format!("output/{stem}{ending}.json")));
        for ending in OTHERS {
            assert_eq!(at(ending), at(""), "{stem}{ending}");
        }
    }
}

#[test]
fn no_border_leaks_into_a_nine_slices_middle() {
    const FILL: [u8; 4] = [20, 30, 70, 255];
    for (seed, filter) in (0..6).zip(["smooth", "nearest"].iter().cycle()) {
        let mut random = Random(seed);
        let borders @ [left, top, right, bottom] = [(); 4].map(|()| 1 + random.below(9));
        let [width, height] = [(); 2].map(|()| 1 + random.below(4));
        let mut panel: RgbaImage = speckled(left + width + right, top + height + bottom, seed);
        for at in 0..width * height {
            panel[(left + at % width, top + at / width)] = Rgba(FILL);
        }
        let keys = format!("{RESOLUTIONS}\nborders = {borders:?}\nfilter = '{filter}'");
        let project = atlas_project(&keys, &[("panel", &panel)]);
        project.build();
        for ending in OTHERS {
            let atlas = Atlas::read(&project, "output/a", &format!("a{ending}"));
            let middle = numbers(&atlas.data("panel")["scale9Borders"], ["x", "y", "w", "h"]);
            let middle = crop(&atlas.frame("panel"), middle);
            let is_filled = !middle.is_empty() && middle.pixels().all(|pixel| pixel.0 == FILL);
            assert!(is_filled, "{borders:?} {filter} {ending}");
        }
    }
}
