//! `where` and `except`.

use super::*;
use crate::support::gltf::Mesh;

const GREY: Rgba<u8> = Rgba([120, 120, 120, 255]);
const GREEN: Rgba<u8> = Rgba([0, 255, 0, 255]);
const MARK: &str = "effect = 'fill', color = 'lime'";

fn hue(Rgba([red, green, blue, _]): Rgba<u8>) -> Option<f32> {
    let [red, green, blue] = [red, green, blue].map(f32::from);
    let (high, low) = (red.max(green).max(blue), red.min(green).min(blue));
    let sector = match high {
        _ if high == low => return None,
        _ if high == red => (green - blue) / (high - low),
        _ if high == green => (blue - red) / (high - low) + 2.0,
        _ => (red - green) / (high - low) + 4.0,
    };
    Some((sector * 60.0).rem_euclid(360.0))
}

#[test]
fn a_step_acts_where_all_of_where_hold_and_none_of_except() {
    let mut random = Random(1);
    let palette = [
        RED,
        BLUE,
        GREY,
        Rgba([240, 200, 30, 255]),
        Rgba([200, 20, 160, 255]),
        Rgba([10, 190, 170, 255]),
    ];
    let art = RgbaImage::from_fn(12, 20, |_, _| palette[random.below(6) as usize]);
    let mask = RgbaImage::from_fn(12, 20, |_, _| Rgba([255 * random.below(2) as u8; 4]));
    type Holds = Box<dyn Fn(u32, u32) -> bool>;
    let selector = |random: &mut Random, kind: u32| -> (String, Holds) {
        let (art, mask) = (art.clone(), mask.clone());
        match kind {
            0 => {
                let picked = [0; 2].map(|_| palette[random.below(6) as usize]);
                let names = picked
                    .map(|Rgba([red, green, blue, _])| format!("#{red:02x}{green:02x}{blue:02x}"));
                (
                    format!("colors = {names:?}"),
                    Box::new(move |x, y| picked.contains(&art[(x, y)])),
                )
            }
            1 => {
                let [from, to] = [0; 2].map(|_| 30.0 * random.below(12) as f32 + 7.0);
                let is_within =
                    move |hue: f32| (hue - from).rem_euclid(360.0) <= (to - from).rem_euclid(360.0);
                (
                    format!("hue = [{from}, {to}]"),
                    Box::new(move |x, y| hue(art[(x, y)]).is_some_and(is_within)),
                )
            }
            2 => {
                let (from, to) = (random.below(10), 11 + random.below(10));
                (
                    format!("height = [{}, {}]", from as f32 / 20.0, to as f32 / 20.0),
                    Box::new(move |_, y| (from..to).contains(&(19 - y))),
                )
            }
            _ => (
                "picture = '{name}_mask.png'".into(),
                Box::new(move |x, y| mask[(x, y)][0] > 0),
            ),
        }
    };
    let (mut manifest, mut cases) = (String::new(), Vec::new());
    for index in 0..16 {
        let tables = [0; 2].map(|_| {
            let kinds = random.below(16) & random.below(16);
            Vec::from_iter(
                (0..4)
                    .filter(|kind| kinds >> kind & 1 != 0)
                    .map(|kind| selector(&mut random, kind)),
            )
        });
        let [within, except] = tables
            .each_ref()
            .map(|table| Vec::from_iter(table.iter().map(|(text, _)| &**text)).join(", "));
        // The first step shows that colours are judged before any step.
        manifest += &format!(
            "[texture.t{index}]\ninput = 'in.png'\nrecipe = [{{ effect = 'fill', color = 'red' }}, {{ {MARK}, where = {{ {within} }}, except = {{ {except} }} }}]\n"
        );
        cases.push(tables);
    }
    let project = Project::new(&manifest);
    project.write_png("in.png", &art);
    project.write_png("in_mask.png", &mask);
    let results = on_both(&project, |project| {
        (0..16)
            .map(|index| result(project, &format!("t{index}/in")))
            .collect()
    });
    for (index, (result, [within, except])) in results.iter().zip(&cases).enumerate() {
        let acts = |x, y| {
            within.iter().all(|(_, holds)| holds(x, y))
                && !except.iter().any(|(_, holds)| holds(x, y))
        };
        assert!(
            *result == RgbaImage::from_fn(12, 20, |x, y| if acts(x, y) { GREEN } else { RED }),
            "t{index} of\n{manifest}"
        );
    }
}

/// A red disc on a grey one, both antialiased.
fn badge(color: Rgba<u8>) -> RgbaImage {
    let (inner, outer) = (disc(48, 12.3), disc(48, 23.0));
    RgbaImage::from_fn(48, 48, |x, y| {
        let share = f32::from(inner[(x, y)][3]) / 255.0;
        let [red, green, blue] = [0, 1, 2].map(|at| {
            (f32::from(color[at]) * share + f32::from(GREY[at]) * (1.0 - share)).round() as u8
        });
        if outer[(x, y)][3] == 0 {
            CLEAR
        } else {
            Rgba([red, green, blue, outer[(x, y)][3]])
        }
    })
}

#[test]
fn a_border_on_smooth_art_is_as_soft_as_it_was_drawn() {
    let marked = bake(
        &badge(RED),
        "{ effect = 'tint', color = 'transparent', where = { colors = 'red' } }",
    );
    for ((x, y, pixel), inner) in marked.enumerate_pixels().zip(disc(48, 12.3).pixels()) {
        assert!(
            pixel[3].abs_diff(badge(RED)[(x, y)][3] - inner[3]) <= 40,
            "at {x}, {y}"
        );
    }
}

#[test]
fn a_swap_and_a_selection_are_decided_before_a_resize() {
    let swap = "{ effect = 'palette', from = 'red', colors = '#143cc8' }";
    let stripes =
        |color| RgbaImage::from_fn(48, 48, |x, y| if (x + y) % 3 == 0 { color } else { GREY });
    let half = |art: &RgbaImage, recipe: &str| {
        let project = Project::new(&format!(
            "[texture.t]\ninput = 'in.png'\nfilter = 'smooth'\nresolutions = [0.5]\nrecipe = [{recipe}]"
        ));
        project.write_png("in.png", art);
        project.build();
        result(&project, "t/in@0.5x")
    };
    let outline = "{ effect = 'outline', color = 'white' }";
    assert!(half(&stripes(RED), swap) == half(&stripes(BLUE), ""));
    assert!(half(&stripes(RED), &format!("{outline}, {swap}")) == half(&stripes(BLUE), outline));
    let faded = half(
        &stripes(RED),
        "{ effect = 'tint', color = 'transparent', where = { colors = 'red' } }",
    );
    assert!(faded[(12, 12)][3].abs_diff(170) < 12);
}

#[test]
fn an_effect_that_draws_around_a_shape_takes_the_selected_part_as_its_shape() {
    let art = RgbaImage::from_fn(12, 12, |x, y| {
        if (4..8).contains(&x) && y < 6 {
            RED
        } else {
            GREY
        }
    });
    let outlined = bake(
        &art,
        "{ effect = 'outline', width = 1, shape = 'square', color = 'lime', where = { hue = [340, 20] } }",
    );
    let expected = |x: u32, y: u32| match (x.checked_sub(1), y.checked_sub(1)) {
        (Some(4..8), Some(0..6)) => RED,
        _ if (4..10).contains(&x) && y < 8 => GREEN,
        (Some(0..12), Some(0..12)) => GREY,
        _ => CLEAR,
    };
    assert!(outlined == RgbaImage::from_fn(14, 14, expected));
}

#[test]
fn a_selection_follows_art_that_has_moved() {
    let art = RgbaImage::from_fn(10, 10, |x, y| if x < 3 && y < 7 { RED } else { BLUE });
    let (turn, mark) = (
        "{ effect = 'transform', rotation = 90, offset = [2, 1] }",
        format!("{{ {MARK}, where = {{ colors = 'red', height = [0.5, 1] }} }}"),
    );
    let marked_last = bake(&art, &format!("{turn}, {mark}"));
    assert!(marked_last == bake(&art, &format!("{mark}, {turn}")));
    assert_eq!(
        marked_last
            .pixels()
            .filter(|&&pixel| pixel == GREEN)
            .count(),
        15
    );
}

#[test]
fn cells_are_picked_in_a_sheet_and_in_a_tileset() {
    for tileset in [false, true] {
        let project = Project::new(&format!(
            "[texture.t]\ninput = {{ path = 'in.png', cell = 4, tileset = {tileset} }}\nrecipe = [{{ {MARK}, where = {{ cells = ['1-4'] }}, except = {{ cells = 2 }} }}]"
        ));
        project.write_png("in.png", &RgbaImage::from_pixel(12, 8, RED));
        project.build();
        assert!(
            result(&project, "t/in")
                == RgbaImage::from_fn(12, 8, |x, y| if [1, 3, 4].contains(&(y / 4 * 3 + x / 4)) {
                    GREEN
                } else {
                    RED
                })
        );
    }
}

/// A red square, and a blue one above it that hangs below a node called `roof`.
fn tower() -> Gltf {
    let named = |name: &str, color| {
        let mut material = unlit(color);
        material["name"] = name.into();
        material
    };
    let mut model = Gltf::of(&Mesh::quad(), named("brick", [1.0, 0.0, 0.0, 1.0]));
    let tiles = model.add(
        &Mesh::quad(),
        named("slate", [0.0, 0.0, 1.0, 1.0]),
        json!({"name": "tiles"}),
    );
    model.push(
        "nodes",
        json!({"name": "roof", "children": [tiles], "translation": [0, 1, 0]}),
    );
    model
}

#[test]
fn every_selector_picks_the_same_part_of_a_model_through_a_camera_and_in_its_textures() {
    const CAMERA: &str = "camera = { size = 32, pitch = 0 }";
    let selectors = [
        "where = { materials = 'sl*' }",
        "where = { nodes = 'roof' }",
        "where = { hue = [200, 280] }",
        "where = { height = [0.5, 1] }",
        "except = { colors = 'red' }",
    ];
    for selector in selectors {
        let recipe = |first: &str| format!("recipe = [{first}{{ {MARK}, {selector} }}]");
        let baked = model_project("texture", &tower(), &format!("size = 64\n{}", recipe("")));
        baked.build();
        baked.write("m.glb", baked.read("output/m/m.glb"));
        baked.write(
            "pipeline.toml",
            format!("[atlas.m]\ninput = 'm.glb'\n{CAMERA}"),
        );
        baked.build();
        let on_picture = view(&tower(), &format!("{CAMERA}\n{}", recipe("")));
        for frame in [on_picture, frames(&baked, "m/m").remove(0)] {
            assert_near(frame[(16, 8)], GREEN.0, 2);
            assert_near(frame[(16, 24)], RED.0, 2);
        }
    }
}

#[test]
fn a_palette_swaps_a_models_colours() {
    let project = model_project(
        "texture",
        &tower(),
        "recipe = [{ effect = 'palette', from = 'blue', colors = 'lime' }]",
    );
    project.build();
    project.write("m.glb", project.read("output/m/m.glb"));
    project.write(
        "pipeline.toml",
        "[atlas.m]\ninput = 'm.glb'\ncamera = { size = 32, pitch = 0 }",
    );
    project.build();
    let frame = frames(&project, "m/m").remove(0);
    assert_eq!([frame[(16, 8)], frame[(16, 24)]], [GREEN, RED]);
}

#[test]
fn a_selector_that_cannot_apply_is_an_error_at_its_line() {
    let cases = [
        ("in.png", "where = { nodes = 'a' }", 2, "a picture has none"),
        ("m.glb", "except = { cells = 1 }", 2, "a model has none"),
        ("in.png", "where = { tolerance = 0.1 }", 2, "needs `colors`"),
        ("in.png", "where = { height = [0.8, 0.2] }", 2, "must rise"),
        (
            "in.png",
            "where = { color = 'red' }",
            2,
            "did you mean `colors`",
        ),
        ("in.png", "where = { cells = 1 }", 1, "has no `cell`"),
        (
            "in.png",
            "where = { picture = 'small.png' }",
            1,
            "of 4 x 4 pixels, but the input is 8 x 8",
        ),
        (
            "m.glb",
            "where = { nodes = 'door' }",
            1,
            "no node matches `door`",
        ),
        (
            "m.glb",
            "except = { materials = 'glass' }",
            1,
            "the materials are brick, slate",
        ),
    ];
    for (input, selector, status, cause) in cases {
        let project = Project::new(&format!(
            "[atlas.a]\ninput = '{input}'\nrecipe = [\n{{ {MARK}, {selector} }},\n]"
        ));
        project.write_png("in.png", &disc(8, 3.0));
        project.write_png("small.png", &disc(4, 2.0));
        project.write("m.glb", tower().glb());
        project
            .run(&["build"])
            .assert_failed(status, &["pipeline.toml:4", cause]);
    }
}

#[test]
fn a_dissolve_takes_an_even_share_of_its_selection() {
    let art = RgbaImage::from_fn(40, 40, |_, y| if y < 10 { RED } else { BLUE });
    let frames = flipbook(
        &art,
        "frames = 6\nrecipe = [{ effect = 'dissolve', direction = [0, -1], noise = 0, where = { colors = 'red' } }]",
    );
    assert_eq!(
        Vec::from_iter(frames.iter().map(visible)),
        [1600, 1520, 1440, 1360, 1280, 1200]
    );
}
