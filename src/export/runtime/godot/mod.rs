//! The shaders for Godot, with the materials and scenes that are ready to use.

use super::program::{Program, Start, Uniform, literal};
use super::{filled, suffix};
use crate::effects::Surface;
use crate::export::sprites::godot::{external_texture, header, quoted};
use crate::export::{Exporter, OutputFile};
use crate::manifest::paths::split;
use crate::pixels::Filter;

/// An atlas's map comes with each frame's texture, so that one material serves every page.
const MAP_OF_PAGE: &str = "// The runtime map is the specular texture of the page's CanvasTexture, so it follows an animation from page to page.\n";
const MAP_OF_PICTURE: &str = "uniform sampler2D runtime_map : filter_linear, repeat_disable;\n";

pub(super) fn shaders(
    target: &str,
    programs: &[(Surface, Program)],
    is_atlas: bool,
) -> Vec<OutputFile> {
    let mut files = Vec::new();
    for (surface, program) in programs {
        let uniforms: String = program.uniforms.iter().map(uniform).collect();
        let template = match surface {
            Surface::Sprite => include_str!("sprite.gdshader"),
            Surface::Model => include_str!("model.gdshader"),
        };
        let (map, sampler) = match is_atlas {
            true => (MAP_OF_PAGE, "SPECULAR_SHININESS_TEXTURE"),
            false => (MAP_OF_PICTURE, "runtime_map"),
        };
        let parts = [
            ("uniforms", &*uniforms),
            ("map", map),
            ("functions", &(program.all_functions() + "\n")),
            ("body", &program.body.replace("runtime_map", sampler)),
        ];
        let name = format!("{target}{}.gdshader", suffix(*surface, programs.len()));
        files.push(OutputFile::new(name, filled(template, &parts)));
        if *surface == Surface::Model {
            let properties: String = program.uniforms.iter().map(property).collect();
            let script = filled(
                include_str!("model.gd"),
                &[("properties", &(properties + "\n"))],
            );
            files.push(OutputFile::new(format!("{target}.gd"), script));
        }
    }
    files
}

fn uniform(
    Uniform {
        name,
        description,
        start,
        ..
    }: &Uniform,
) -> String {
    let declaration = match start {
        Start::Number { range, .. } => {
            let range = range.map(literal).join(", ");
            format!("float {name} : hint_range({range}) = {}", start.numbers())
        }
        Start::Color(_) => format!("vec4 {name} : source_color = vec4({})", start.numbers()),
    };
    format!("// {description}\nuniform {declaration};\n")
}

/// A property of the script, which passes its value on to the uniform of the same name.
fn property(
    Uniform {
        name,
        description,
        start,
        ..
    }: &Uniform,
) -> String {
    let declaration = match start {
        Start::Number { range, .. } => {
            let range = range.map(literal).join(", ");
            format!("@export_range({range}) var {name}: float")
        }
        Start::Color(_) => format!("@export var {name}: Color"),
    };
    let start = variant(*start);
    format!(
        "## {description}\n{declaration} = {start}:\n\tset(value):\n\t\t{name} = value\n\t\t_send(\"{name}\", value)\n"
    )
}

fn variant(start: Start) -> String {
    match start {
        Start::Number { .. } => start.numbers(),
        Start::Color(_) => format!("Color({})", start.numbers()),
    }
}

fn external(kind: &str, path: &str, id: &str) -> String {
    format!(
        "[ext_resource type=\"{kind}\" path={} id=\"{id}\"]\n",
        quoted(path)
    )
}

/// The path of one of the target's own files, from the folder of `stem`.
fn of_target(exporter: &Exporter, stem: &str, ending: &str) -> String {
    format!(
        "{}{}{ending}",
        "../".repeat(stem.matches('/').count()),
        exporter.target
    )
}

/// `<stem>.material.tres`. Each instance of a scene gets a copy of it, and so plays the effects by itself.
fn material(
    exporter: &Exporter,
    stem: &str,
    surface: Surface,
    map: Option<&str>,
    values: &[(String, String)],
) -> OutputFile {
    let ending = suffix(surface, exporter.played.surfaces.len()) + ".gdshader";
    let mut text = header("ShaderMaterial")
        + &external("Shader", &of_target(exporter, stem, &ending), "shader");
    text.extend(map.map(|map| external_texture(split(map).1, "map")));
    text += "\n[resource]\nresource_local_to_scene = true\nshader = ExtResource(\"shader\")\n";
    text.extend(map.map(|_| "shader_parameter/runtime_map = ExtResource(\"map\")\n"));
    text.extend(
        values
            .iter()
            .map(|(name, value)| format!("shader_parameter/{name} = {value}\n")),
    );
    OutputFile::new(format!("{stem}.material.tres"), text)
}

/// The material of an atlas, or with its `map` of a picture. `stem` has the resolution in it.
pub fn sprite_material(
    exporter: &Exporter,
    stem: &str,
    filter: Filter,
    map: Option<&str>,
) -> OutputFile {
    let is_pixel_art = filter == Filter::Nearest;
    let start = |uniform: Uniform| {
        let other = uniform.pixel_art_start.filter(|_| is_pixel_art);
        (uniform.name, variant(other.unwrap_or(uniform.start)))
    };
    let setup = [
        ("runtime_resolution", exporter.resolution.0),
        ("runtime_pixel_art", f32::from(is_pixel_art)),
    ];
    let setup = setup.map(|(name, value)| (name.to_owned(), literal(value)));
    let uniforms = Program::new(&exporter.played.runtime, Surface::Sprite).uniforms;
    let values = Vec::from_iter(uniforms.into_iter().map(start).chain(setup));
    material(exporter, stem, Surface::Sprite, map, &values)
}

/// A model's material, and a scene of the model with the script that plays it.
pub fn model_resources(exporter: &Exporter, stem: &str, map: &str) -> [OutputFile; 2] {
    let name = split(stem).1;
    let node = name.replace(['.', ':', '@', '/', '"', '%'], "_");
    let scene = format!(
        "[gd_scene format=3]\n\n{}{}{}
[node name={} instance=ExtResource(\"model\")]
script = ExtResource(\"script\")
material = ExtResource(\"material\")
",
        external("PackedScene", &format!("{name}.glb"), "model"),
        external("Script", &of_target(exporter, stem, ".gd"), "script"),
        external("Material", &format!("{name}.material.tres"), "material"),
        quoted(&node),
    );
    [
        material(exporter, stem, Surface::Model, Some(map), &[]),
        OutputFile::new(format!("{stem}.tscn"), scene),
    ]
}
