//! Godot, PixiJS and three.js play each effect, and draw the same step as fxbake bakes it beside that.

use std::process::Command;

use image::{Rgba, RgbaImage};
use serde_json::{Value, json};

use super::blob;
use crate::delivery::engines::{in_godot, snippet};
use crate::sprites::art::{crop, strip};
use crate::sprites::atlas::{Atlas, numbers};
use crate::support::{Project, output_of, repository};

const SPRITE_STEPS: &str = "[{ effect = 'adjust' }, { effect = 'fill' }, { effect = 'outline', width = 6, color = 'lime' }, \
    { effect = 'glow', radius = 8, color = 'yellow' }, { effect = 'dissolve', edge_width = 2 }]";
const TEAM_STEP: &str = "effect = 'adjust', where = { hue = [330, 30] }";
const CELL: u32 = 128;
const COLUMNS: u32 = 16;

/// Pairs of cells: one that plays an effect, and one that shows it baked.
struct Scene {
    project: Project,
    cells: Vec<Value>,
    side: u32,
}

impl Scene {
    fn corner(&self, cell: usize) -> [u32; 2] {
        [cell as u32 % COLUMNS, cell as u32 / COLUMNS].map(|at| at * self.side)
    }

    fn add(&mut self, mut cell: Value, [x, y]: [u32; 2]) {
        let [left, top] = self.corner(self.cells.len());
        (cell["x"], cell["y"]) = (json!(left + x), json!(top + y));
        self.cells.push(cell);
    }

    /// Each pair's baked cell, and both pictures.
    fn drawn_by(&self, engine: &str) -> Vec<(Value, [RgbaImage; 2])> {
        let (project, rows) = (&self.project, (self.cells.len() as u32).div_ceil(COLUMNS));
        let job = json!({"size": [COLUMNS * self.side, rows * self.side], "cells": self.cells});
        project.write("job.json", job.to_string());
        if engine == "godot" {
            in_godot(project, &["play.gd"]);
        } else {
            project.write(
                "snippet.js",
                snippet(if engine == "pixi" {
                    "PixiJS"
                } else {
                    "three.js"
                }),
            );
            let script = repository("tests/clients/play.js");
            output_of(
                Command::new("node")
                    .arg(script)
                    .arg(project.path(""))
                    .arg(engine),
            );
        }
        let drawn = project.image("drawn.png");
        let picture = |cell: usize| {
            let [x, y] = self.corner(cell);
            crop(&drawn, [x, y, self.side, self.side])
        };
        let pair = |played: usize| {
            (
                self.cells[played + 1].clone(),
                [played, played + 1].map(picture),
            )
        };
        (0..self.cells.len()).step_by(2).map(pair).collect()
    }
}

/// Two trimmed atlases of several pages, each at two resolutions, and a third with a team colour.
fn sprites() -> Scene {
    let mut cases = Vec::new();
    for (effect, parameter, rest, values) in [
        (
            "dissolve",
            "amount",
            ", edge_width = 2",
            &[0.0, 0.2, 0.5, 0.8, 1.0][..],
        ),
        ("outline", "width", ", color = 'lime'", &[1.0, 3.0, 6.0]),
        ("glow", "radius", ", color = 'yellow'", &[4.0, 8.0]),
        ("fill", "amount", "", &[0.4, 1.0]),
        ("adjust", "hue", "", &[60.0, 200.0]),
    ] {
        for value in values {
            let mut played = json!({"outline_width": 0, "glow_radius": 0});
            played[format!("{effect}_{parameter}")] = json!(value);
            cases.push((
                played,
                format!("effect = '{effect}', {parameter} = {value}{rest}"),
            ));
        }
    }
    let team = [(
        json!({"adjust_hue": 120}),
        format!("{TEAM_STEP}, hue = 120"),
    )];
    let atlases = [
        ("smooth", "smooth", 0.5, SPRITE_STEPS.to_owned(), &cases[..]),
        ("crisp", "crisp", 2.0, SPRITE_STEPS.to_owned(), &cases),
        ("team", "smooth", 0.5, format!("[{{ {TEAM_STEP} }}]"), &team),
    ];
    let (project, mut manifest) = (Project::new(""), String::new());
    for (art, side) in [("smooth", 80), ("crisp", 32)] {
        let frames = [1, 2, 3, 4, 5, 6].map(|seed| blob([side; 2], art == "crisp", seed));
        project.write_png(
            &format!("{art}/still.png"),
            &blob([side; 2], art == "crisp", 9),
        );
        project.write_png(&format!("{art}/run.png"), &strip(&frames));
    }
    for (name, art, resolution, steps, cases) in &atlases {
        let (cell, filter) = if *art == "crisp" {
            (32, "nearest")
        } else {
            (80, "smooth")
        };
        let keys = format!(
            "input = ['{art}/still.png', {{ path = '{art}/run.png', cell = {cell} }}]\npivot = [0, 0]\nfilter = '{filter}'\n\
             formats = ['json', 'godot']\nresolutions = [1, {resolution}]\n"
        );
        manifest += &format!(
            "[atlas.{name}]\n{keys}max_size = {}\nruntime = {steps}\n[atlas.{name}_baked]\n{keys}",
            cell + 64
        );
        for (number, (_, step)) in cases.iter().enumerate() {
            // Over an animation, as the frames of one animation dissolve together.
            manifest += &format!(
                "variants.v{number} = {{ recipe = [{{ {step} }}], frames = 6, loop = false }}\n"
            );
        }
    }
    project.write("pipeline.toml", manifest);
    project.build();
    let played = Atlas::read(&project, "output/smooth", "smooth");
    assert!(played.pages.len() > 2 && played.data("still")["trimmed"] == true);
    let mut scene = Scene {
        project,
        cells: Vec::new(),
        side: CELL,
    };
    for (name, _, resolution, _, cases) in &atlases {
        for suffix in [String::new(), format!("@{resolution}x")] {
            let atlas = Atlas::read(
                &scene.project,
                &format!("output/{name}"),
                &format!("{name}{suffix}"),
            );
            let [width, height] = numbers(&atlas.data("still")["sourceSize"], ["w", "h"]);
            for (number, (values, _)) in cases.iter().enumerate() {
                let index = number % 6;
                for (animation, frame, index) in [
                    ("still", "still".into(), 0),
                    ("run", format!("run/{index}"), index),
                ] {
                    let stem = format!("{name}{suffix}");
                    scene.add(json!({"target": name, "stem": stem, "animation": animation, "frame": frame, "index": index, "values": values}), [28; 2]);
                    let baked = json!({
                        "target": format!("{name}_baked"), "stem": format!("{name}_baked{suffix}"), "values": null,
                        "animation": format!("{animation}@v{number}"), "frame": format!("{animation}/{index}@v{number}"), "index": index,
                        "played": values, "area": width * height,
                    });
                    scene.add(baked, [28; 2]);
                }
            }
        }
    }
    scene
}

/// Our cabin, which burns and takes magenta snow.
fn models() -> Scene {
    let snow = "effect = 'snow', color = '#f0f'";
    let mut manifest = format!(
        "[texture.played]\ninput = 'cabin.glb'\nruntime = [{{ {snow} }}, {{ effect = 'dissolve' }}]\n"
    );
    let mut cases = vec![(
        json!({"snow_amount": 0}),
        "effect = 'tint', color = 'white'".to_owned(),
    )];
    for amount in [0.25, 0.5, 0.75] {
        let step = format!("effect = 'dissolve', amount = {amount}");
        cases.push((json!({"snow_amount": 0, "dissolve_amount": amount}), step));
    }
    cases.extend([0.3, 0.6, 1.0].map(|amount| {
        (
            json!({"snow_amount": amount}),
            format!("{snow}, amount = {amount}"),
        )
    }));
    for (number, (_, step)) in cases.iter().enumerate() {
        manifest += &format!(
            "[texture.baked{number}]\ninput = 'cabin.glb'\nsize = 1024\nmaps = ['glb']\nrecipe = [{{ {step} }}]\n"
        );
    }
    let project = Project::new(&manifest);
    project.copy_in(&repository("input/props/cabin.glb"), "cabin.glb");
    project.build();
    let mut scene = Scene {
        project,
        cells: Vec::new(),
        side: 2 * CELL,
    };
    for (number, (values, _)) in cases.iter().enumerate() {
        let cell = |target: &str, own: &Value| json!({"target": target, "stem": "cabin", "zoom": 28, "values": own, "played": values});
        scene.add(cell("played", values), [CELL, 170]);
        scene.add(cell(&format!("baked{number}"), &Value::Null), [CELL, 170]);
    }
    scene
}

fn count(pictures: &[RgbaImage; 2], holds: impl Fn(&Rgba<u8>, &Rgba<u8>) -> bool) -> usize {
    let pairs = pictures[0].pixels().zip(pictures[1].pixels());
    pairs.filter(|(played, baked)| holds(played, baked)).count()
}

fn is_solid(pixel: &Rgba<u8>) -> bool {
    pixel[3] > 127
}

fn assert_sprites_agree(engine: &str) {
    let (pairs, mut faults) = (sprites().drawn_by(engine), Vec::new());
    let mut area = 0;
    for (cell, pictures) in &pairs {
        let union = count(pictures, |played, baked| played[3] > 0 || baked[3] > 0);
        // Each atlas starts with whole art, against whose area the rest of a dissolve is judged.
        if cell["frame"] == "still/0@v0" {
            area = union;
            assert!(area > 150, "{engine} drew nothing for {cell}");
        }
        let (whole, [played, baked]) = (union.max(area), pictures);
        let differing = count(pictures, |played, baked| {
            is_solid(played) != is_solid(baked)
        });
        let shown =
            |pixel: &Rgba<u8>, at: usize| usize::from(pixel[at]) * usize::from(pixel[3]) / 255;
        let off = |(played, baked): (&Rgba<u8>, &Rgba<u8>)| {
            (0..3)
                .map(|at| shown(played, at).abs_diff(shown(baked, at)))
                .max()
        };
        let color_error = played
            .pixels()
            .zip(baked.pixels())
            .filter_map(off)
            .sum::<usize>()
            / whole;
        let is_near_baked = |x: u32, y: u32| {
            let around = |at: u32| at.saturating_sub(3)..(at + 4).min(CELL);
            around(y).any(|y| around(x).any(|x| baked[(x, y)][3] > 0))
        };
        let strays = played
            .enumerate_pixels()
            .filter(|&(x, y, pixel)| pixel[3] > 32 && !is_near_baked(x, y))
            .count();
        let is_on = |name: &str| cell["played"][name].as_f64() > Some(0.0);
        // The edge of a dissolve is a few bright pixels wide, and its last specks may go one level sooner or later.
        let (most_error, most_strays) = if is_on("dissolve_amount") {
            (32, 2)
        } else {
            (12, 0)
        };
        // A baked glow is a blur, so its contour at half opacity may lie a pixel away. It is judged against the whole frame.
        let judged = if is_on("glow_radius") {
            cell["area"].as_f64().unwrap() as usize
        } else {
            whole
        };
        // Soot and fire lie only beside the cut.
        let is_intact = |x: u32, y: u32| {
            let around = |at: u32| at.saturating_sub(10)..(at + 11).min(CELL);
            around(y).all(|y| around(x).all(|x| baked[(x, y)][3] == 255))
        };
        let stains = played.enumerate_pixels().filter(|&(x, y, pixel)| {
            is_on("dissolve_amount") && off((pixel, &baked[(x, y)])) > Some(24) && is_intact(x, y)
        });
        if let stains @ 9.. = stains.count() {
            faults.push(format!(
                "{cell}: {stains} pixels far from the cut are stained"
            ));
        }
        if differing * 50 > judged || color_error > most_error || strays > most_strays {
            faults.push(format!("{cell}: of {judged} pixels {differing} differ in shape and {strays} are strays. Colours are off by {color_error}"));
        }
    }
    assert!(faults.is_empty(), "{engine}:\n{}", faults.join("\n"));
}

fn assert_models_agree(engine: &str) {
    let (pairs, mut faults) = (models().drawn_by(engine), Vec::new());
    let area = count(&pairs[0].1, |played, _| is_solid(played));
    let is_snow =
        |pixel: &Rgba<u8>| is_solid(pixel) && pixel[0].min(pixel[2]) > pixel[1].saturating_add(110);
    let snowy = Vec::from_iter(
        pairs
            .iter()
            .map(|(_, pictures)| count(pictures, |played, _| is_snow(played))),
    );
    assert!(
        area > 10_000
            && snowy[0] == 0
            && 0 < snowy[4]
            && snowy[4] < snowy[5]
            && snowy[5] < snowy[6],
        "{area} {snowy:?}"
    );
    let recolored = count(&pairs[0].1, |played, baked| {
        (0..3).any(|at| played[at].abs_diff(baked[at]) > 4)
    });
    assert!(
        recolored * 200 < area,
        "{engine} changed {recolored} pixels of a model that plays nothing"
    );
    for (name, pictures) in &pairs {
        let shape = count(pictures, |played, baked| {
            is_solid(played) != is_solid(baked)
        });
        // Mips blur the baked border, so a pixel differs only if its cover does by more than a half.
        let magenta = |pixel: &Rgba<u8>| i32::from(pixel[0].min(pixel[2])) - i32::from(pixel[1]);
        let snow = count(pictures, |played, baked| {
            (magenta(played) - magenta(baked)).abs() > 128
        });
        if shape.max(snow) * 50 > area {
            faults.push(format!(
                "{name}: of {area} pixels {shape} differ in shape, and {snow} in snow"
            ));
        }
    }
    assert!(faults.is_empty(), "{engine}:\n{}", faults.join("\n"));
}

#[test]
#[ignore = "needs Node and Chromium"]
fn pixi_plays_sprites_as_they_are_baked() {
    assert_sprites_agree("pixi");
}

#[test]
#[ignore = "needs Node and Chromium"]
fn three_plays_sprites_as_they_are_baked() {
    assert_sprites_agree("three");
}

#[test]
#[ignore = "needs Godot and Xvfb"]
fn godot_plays_sprites_as_they_are_baked() {
    assert_sprites_agree("godot");
}

#[test]
#[ignore = "needs Node and Chromium"]
fn three_plays_a_model_as_it_is_baked() {
    assert_models_agree("threeModels");
}

#[test]
#[ignore = "needs Godot and Xvfb"]
fn godot_plays_a_model_as_it_is_baked() {
    assert_models_agree("godot");
}

/// Unity itself is not run. Two targets' files go into one shader, as two nodes of one graph do.
#[test]
#[ignore = "needs glslangValidator"]
fn the_custom_functions_for_unity_compile() {
    let project = Project::new(&format!(
        "engine = 'unity'\n[atlas.'9 h\u{e9}roes']\ninput = 'dot.png'\nruntime = {SPRITE_STEPS}\n\
         [atlas.other]\ninput = 'dot.png'\nruntime = [{{ effect = 'outline', position = 'center', softness = 2, where = {{ height = [0, 0.5] }} }}, \
         {{ effect = 'dissolve', edge = 0.1, edge_style = 'pixel' }}]\n\
         [texture.props]\ninput = 'cabin.glb'\nruntime = [{{ effect = 'snow' }}, {{ effect = 'dissolve' }}]"
    ));
    project.write_png("dot.png", &blob([32; 2], false, 1));
    project.copy_in(&repository("input/props/cabin.glb"), "cabin.glb");
    project.build();
    let mut shader = "struct UnityTexture2D { Texture2D tex; SamplerState samplerstate; };\nTexture2D picture;\nSamplerState sampling;\n".to_owned();
    let mut calls = String::new();
    for target in ["9 h\u{e9}roes", "other", "props"] {
        let text = project.text(&format!("output/{target}/{target}.hlsl"));
        let (name, ports) = text
            .rsplit_once("\nvoid ")
            .unwrap()
            .1
            .split_once("(\n")
            .unwrap();
        let ports = ports.lines().take_while(|line| !line.starts_with(')'));
        let (mut outputs, mut sum) = (String::new(), String::new());
        let arguments =
            Vec::from_iter(
                ports.map(|port| {
                    match Vec::from_iter(
                        port.split([' ', ',', '\t']).filter(|word| !word.is_empty()),
                    )[..]
                    {
                        ["out", kind, name, ..] => {
                            outputs += &format!("{kind} {name}; ");
                            sum += &format!("sum += {name}; ");
                            name.to_owned()
                        }
                        ["UnityTexture2D", ..] => "map".into(),
                        [kind, ..] => format!("({kind})uv.x"),
                        [] => panic!("a blank line among the ports"),
                    }
                }),
            );
        calls += &format!("{{ {outputs}{name}({}); {sum}}}\n", arguments.join(", "));
        shader += &text;
    }
    shader += &format!(
        "float4 main(float2 uv : TEXCOORD0) : SV_Target {{\nUnityTexture2D map; map.tex = picture; map.samplerstate = sampling;\n\
         float3 sum = 0;\n{calls}return float4(sum, 1);\n}}\n"
    );
    project.write("graph.frag.hlsl", shader);
    for space in ["-DLINEAR", "-DUNITY_COLORSPACE_GAMMA"] {
        let mut compiler = Command::new("glslangValidator");
        let said = output_of(
            compiler
                .args(["-V", "-e", "main", space, "graph.frag.hlsl"])
                .current_dir(project.path("")),
        );
        assert!(!said.contains("WARNING"), "{said}");
    }
}
