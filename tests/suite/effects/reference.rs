//! The effects reference and its pictures, which are also what each effect is compared with.
//!
//! `FXBAKE_UPDATE_DOCS=1` writes both anew.

use std::fmt::Write;

use super::*;
use crate::support::repository;

const INTRODUCTION: &str = include_str!("introduction.md");

/// The worst difference allowed in a pixel, in premultiplied linear light. One step of sRGB near
/// white is 0.009. On a mesh, rasterisers may disagree about two of an edge pixel's nine samples.
const ON_PICTURES: f32 = 0.01;
const AT_MESH_EDGES: f32 = 0.25;

fn is_updating() -> bool {
    std::env::var_os("FXBAKE_UPDATE_DOCS").is_some()
}

fn effects() -> Vec<Value> {
    let listed = Project::new("").run(&["effects", "--json"]).stdout;
    let effects: Vec<Value> = listed
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();
    assert!(!effects.is_empty());
    effects
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

fn items(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

fn difference((one, other): (&Rgba<u8>, &Rgba<u8>)) -> f32 {
    let light = |pixel: &Rgba<u8>| {
        glam::Vec4::new(
            to_linear(pixel[0]),
            to_linear(pixel[1]),
            to_linear(pixel[2]),
            1.0,
        ) * f32::from(pixel[3])
            / 255.0
    };
    (light(one) - light(other)).abs().max_element()
}

#[test]
fn every_effect_matches_its_reference_picture() {
    let project = Project::new(include_str!("gallery.toml"));
    project.copy_in(&repository("input"), "input");
    project.build();
    let outputs = project.outputs();
    for effect in effects() {
        let name = text(&effect["name"]);
        let is_its_picture =
            |path: &&String| path.starts_with(&format!("{name}/")) && path.ends_with(".png");
        let path = outputs
            .keys()
            .find(is_its_picture)
            .unwrap_or_else(|| panic!("gallery.toml has no `{name}`"));
        let reference = repository(&format!("docs/images/effects/{name}.png"));
        if is_updating() {
            std::fs::write(&reference, &outputs[path]).unwrap();
        }
        let (baked, reference) = (
            project.image(&format!("output/{path}")),
            image::open(reference).unwrap().into_rgba8(),
        );
        assert_eq!(baked.dimensions(), reference.dimensions(), "{name}");
        let mut differences: Vec<f32> = baked
            .pixels()
            .zip(reference.pixels())
            .map(difference)
            .collect();
        differences.sort_by(f32::total_cmp);
        let (typical, worst) = (
            differences[differences.len() * 98 / 100],
            differences[differences.len() - 1],
        );
        let is_mesh = outputs.contains_key(&format!("{name}/{name}.json"));
        assert!(
            worst <= if is_mesh { AT_MESH_EDGES } else { ON_PICTURES },
            "{name} differs by {worst}"
        );
        assert!(
            typical <= 2.0 * ON_PICTURES,
            "2% of {name} differs by {typical}"
        );
    }
}

fn takes(kind: &Value) -> String {
    let range = || match [0, 1].map(|end| kind["range"][end].as_f64().unwrap()) {
        [least, most] if most >= 1e9 => format!("{least} or more"),
        [least, most] => format!("{least} to {most}"),
    };
    match text(&kind["type"]) {
        "number" => range(),
        "integer" => format!("whole, {}", range()),
        "choice" => items(&kind["words"])
            .iter()
            .map(|word| format!("`{}`", text(word)))
            .collect::<Vec<_>>()
            .join(", "),
        "toggle" => "true, false".into(),
        "color" => "colour".into(),
        "materials" => "globs".into(),
        "palette" => "colours, or a palette's file".into(),
        "vector" => format!("{} numbers", kind["length"]),
        other => other.into(),
    }
}

#[test]
fn the_reference_says_what_the_shaders_declare() {
    let mut page = INTRODUCTION.replace("\r\n", "\n");
    for effect in effects() {
        let (name, description) = (text(&effect["name"]), text(&effect["description"]));
        let works_on = items(&effect["works_on"])
            .iter()
            .map(text)
            .collect::<Vec<_>>()
            .join("; ");
        write!(page, "\n## {name}\n\n![{name}](images/effects/{name}.png)\n\n{description}\n\nWorks on {works_on}.\n\n").unwrap();
        page += "| Parameter | Takes | Default | Meaning |\n| --- | --- | --- | --- |\n";
        for param in items(&effect["parameters"]) {
            let default = if param["default"].is_null() {
                String::new()
            } else {
                format!("`{}`", param["default"]).replace(',', ", ")
            };
            writeln!(
                page,
                "| `{}` | {} | {default} | {} |",
                text(&param["name"]),
                takes(&param["kind"]),
                text(&param["description"])
            )
            .unwrap();
        }
    }
    let path = repository("docs/effects.md");
    if is_updating() {
        std::fs::write(&path, &page).unwrap();
    }
    assert!(
        std::fs::read_to_string(path).unwrap().replace("\r\n", "\n") == page,
        "run this test with FXBAKE_UPDATE_DOCS=1"
    );
}

#[test]
fn every_effect_bakes_with_all_its_numbers_at_either_limit() {
    let mut manifest = String::new();
    for effect in effects() {
        let name = text(&effect["name"]);
        let is_for_pictures = items(&effect["works_on"]).contains(&json!("pictures"));
        let limits = items(&effect["parameters"])
            .iter()
            .filter(|param| matches!(text(&param["kind"]["type"]), "number" | "integer"))
            .map(|param| {
                let [least, most] = [0, 1].map(|end| param["kind"]["range"][end].as_f64().unwrap());
                format!(
                    ", {} = {{ from = {least}, to = {most} }}",
                    text(&param["name"])
                )
            });
        let (input, camera) = if is_for_pictures {
            ("in.png", "")
        } else {
            ("m.glb", "camera = { size = 8 }")
        };
        let required = if name == "palette" {
            ", colors = ['red']"
        } else {
            ""
        };
        let step = format!(
            "{{ effect = '{name}'{required}{} }}",
            limits.collect::<String>()
        );
        writeln!(
            manifest,
            "[flipbook.{name}]\ninput = '{input}'\nframes = 2\nrecipe = [{step}]\n{camera}"
        )
        .unwrap();
    }
    let project = Project::new(&manifest);
    project.write_png("in.png", &disc(8, 3.0));
    project.write(
        "m.glb",
        Gltf::of(&crate::support::gltf::Mesh::cube(), matte([1.0; 4])).glb(),
    );
    assert_eq!(project.build().finished()["baked"], effects().len());
    let disc = frames(&project, "outline/in").remove(1);
    assert!(disc.width() == 8 + 4 * 256 && disc[(516, 270)][3] == 255 && disc[(0, 0)][3] == 0);
}
