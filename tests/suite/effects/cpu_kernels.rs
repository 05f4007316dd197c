//! Effects that end a recipe may run on the CPU. Each must give what its shader does.

use super::*;

/// It changes nothing and has no CPU kernel, so every step before it is drawn.
const LAST: &str = "{ effect = 'tint', color = 'white' }";

/// Light with no alpha, beside the art too.
const SPARKS: &str = "fn image(pixel: Pixel) -> vec4f {
    return pixel.color + select(vec4(0.0), vec4(3.0, 2.0, 1.0, 0.0), all(pixel.at % 7 == vec2(1)));
}";

fn pick<'a>(random: &mut Random, choices: &[&'a str]) -> &'a str {
    choices[random.below(choices.len() as u32) as usize]
}

/// Pixel art, a smooth shape, glass with a rim, and a body on a soft shadow.
fn art(random: &mut Random) -> [RgbaImage; 4] {
    let center = Vec2::new(20.0 + random.below(100) as f32 / 10.0, 21.3);
    let shape = |alpha: &dyn Fn(f32) -> f32| {
        RgbaImage::from_fn(53, 45, |x, y| {
            let distance = Vec2::new(x as f32, y as f32).distance(center);
            Rgba([
                4 * x as u8,
                250 - 5 * y as u8,
                90,
                (alpha(distance) * 255.0) as u8,
            ])
        })
    };
    let edge = |radius: f32, distance: f32| (radius - distance).clamp(0.0, 1.0);
    [
        blocks(random),
        shape(&|distance| edge(22.0, distance) - edge(6.0, distance)),
        shape(&|distance| edge(17.0, distance) - 0.6 * edge(14.0, distance)),
        shape(&|distance| edge(11.0, distance).max(0.5 - distance / 40.0)),
    ]
}

/// Bakes each recipe both ways. `target` starts a table, and `input` is more keys for each picture.
fn assert_same(recipes: &[String], target: &str, input: &str, tolerance: u32, random: &mut Random) {
    let (kind, settings) = target.split_once('\n').unwrap_or((target, ""));
    let mut manifest = String::new();
    for (index, steps) in recipes.iter().enumerate() {
        for (way, last) in [("cpu", ""), ("drawn", LAST)] {
            manifest += &format!(
                "[{kind}.{way}{index}]\ninput = {{ path = 'art/*.png'{input} }}\n{settings}\nrecipe = [{steps}, {last}]\n"
            );
        }
    }
    let (project, mut pictures) = (Project::new(&manifest), art(random));
    if !input.is_empty() {
        pictures = pictures.map(|picture| imageops::resize(&picture, 48, 32, imageops::Nearest));
    }
    for (name, picture) in pictures.iter().enumerate() {
        project.write_png(&format!("art/{name}.png"), picture);
    }
    project.write("sparks.wgsl", SPARKS);
    project.build();
    let shown = |pixel: &Rgba<u8>| {
        [pixel[0], pixel[1], pixel[2], 255]
            .map(|level| i32::from(level) * i32::from(pixel[3]) / 255)
    };
    for (index, steps) in recipes.iter().enumerate() {
        for name in 0..pictures.len() {
            let [cpu, drawn] =
                ["cpu", "drawn"].map(|way| result(&project, &format!("{way}{index}/{name}")));
            assert_eq!(cpu.dimensions(), drawn.dimensions(), "{steps}");
            for ((x, y, cpu), drawn) in cpu.enumerate_pixels().zip(drawn.pixels()) {
                let is_near = shown(cpu)
                    .into_iter()
                    .zip(shown(drawn))
                    .all(|(cpu, drawn)| cpu.abs_diff(drawn) <= tolerance);
                assert!(
                    is_near,
                    "{steps}: picture {name} at {x}, {y} is {cpu:?}, not {drawn:?}"
                );
            }
        }
    }
}

#[test]
fn outlines() {
    let mut random = Random(14);
    let mut recipes = Vec::new();
    for position in ["outside", "inside", "center"] {
        for shape in ["round", "square", "diamond", "cross"] {
            for _ in 0..3 {
                let width = pick(&mut random, &["0", "0.4", "1", "2.6", "3", "8", "13", "33"]);
                let more = pick(
                    &mut random,
                    &[
                        "",
                        "",
                        ", softness = 0.5",
                        ", softness = 4",
                        ", only = true",
                        ", threshold = 0.3",
                        ", antialias = true",
                        ", antialias = false",
                    ],
                );
                let color = pick(&mut random, &["black", "gold", "#20e0ff80"]);
                recipes.push(format!("{{ effect = 'outline', position = '{position}', shape = '{shape}', width = {width}, color = '{color}'{more} }}"));
            }
        }
    }

    recipes.push("{ effect = 'fill', color = 'red' }, { effect = 'outline' }".into());
    assert_same(&recipes, "texture", "", 2, &mut random);
    // The first stroke's alpha is rounded differently, which can move the second's edge by its least step of 1/63.
    let two = "{ effect = 'outline', width = 4, color = 'white' }, { effect = 'outline' }";
    assert_same(&[two.into()], "texture", "", 6, &mut random);
}

fn dissolves_with(random: &mut Random) -> Vec<String> {
    let values = [
        "seed = 3",
        "edge = 0.17, amount = { from = 0.9, to = 0.1, ease = 'ease_in' }",
        "edge = 0",
        "edge = { from = 1, to = 0 }, edge_color = ['#00ff0080', 'white']",
        "edge = 0.3, edge_style = 'pixel', seed = 7",
        "edge_style = 'pixel', pixel_size = 3",
        "direction = [1, 1], noise = { from = 0, to = 1 }, edge_intensity = 3",
    ];
    let recipe = |values| {
        format!(
            "{}{{ effect = 'dissolve', {values} }}",
            pick(random, &["", "{ effect = 'adjust', hue = 40 }, "])
        )
    };
    values.map(recipe).into()
}

#[test]
fn dissolves() {
    let mut random = Random(21);
    assert_same(
        &dissolves_with(&mut random),
        "flipbook\nframes = 12",
        "",
        2,
        &mut random,
    );
}

#[test]
fn tilesets() {
    let mut random = Random(8);
    let mut recipes = dissolves_with(&mut random);
    recipes.retain(|recipe| !recipe.contains("from"));
    recipes.push("{ effect = 'outline', position = 'inside' }".into());
    assert_same(
        &recipes,
        "texture",
        ", cell = 16, tileset = true",
        2,
        &mut random,
    );
}

#[test]
fn blooms_and_what_follows_a_dissolve() {
    let mut recipes = Vec::new();
    for radius in ["0", "2.5", "8", "12", "40", "{ from = 3, to = 21 }"] {
        for (before, values) in [
            ("", "intensity = 1.6"),
            ("{ effect = 'tint' }, ", "on_art = 1"),
            ("{ effect = 'dissolve' }, ", "intensity = 2"),
            ("{ effect = 'dissolve' }, ", "threshold = 0.1, on_art = 0.4"),
        ] {
            recipes.push(format!(
                "{before}{{ effect = 'bloom', radius = {radius}, {values} }}"
            ));
        }
    }
    recipes.push("{ effect = 'bloom', intensity = 4 }, { effect = 'bloom', threshold = 1 }".into());
    recipes.push("{ effect = 'dissolve' }, { effect = 'outline', width = { from = 1, to = 4 } }, { effect = 'bloom' }".into());
    assert_same(&recipes, "flipbook\nframes = 6", "", 2, &mut Random(21));
}

#[test]
fn light_past_white_or_with_no_alpha_is_kept() {
    let recipes = [
        "{ effect = 'bloom', intensity = 5, on_art = 1 }, { effect = 'dissolve', edge = 0.3, edge_color = '#00000080' }",
        "{ effect = 'sparks.wgsl' }, { effect = 'dissolve' }, { effect = 'bloom' }",
        "{ effect = 'sparks.wgsl' }, { effect = 'outline' }, { effect = 'bloom' }",
    ];
    assert_same(&recipes.map(String::from), "texture", "", 2, &mut Random(3));
}

#[test]
fn steps_after_a_camera() {
    for steps in [
        "{ effect = 'outline' }",
        "{ effect = 'rim' }, { effect = 'outline', color = 'white' }, { effect = 'bloom' }",
    ] {
        let [cpu, drawn] = ["", LAST].map(|last| {
            let project = Project::new(&format!("[atlas.m]\ninput = 'm.glb'\ncamera = {{ size = 64, yaw = 30 }}\nrecipe = [{steps}, {last}]"));
            project.write("m.glb", include_bytes!("../../../input/models/robot.glb"));
            project.build();
            frames(&project, "m/m").remove(0)
        });
        assert!(visible(&cpu) > 500 && cpu.dimensions() == drawn.dimensions());
        for (cpu, drawn) in cpu
            .pixels()
            .zip(drawn.pixels())
            .filter(|(cpu, drawn)| cpu[3].max(drawn[3]) > 16)
        {
            assert_near(*cpu, drawn.0, 2);
        }
    }
}
