//! The shaders for PixiJS and three.js: GLSL inside the module `players.js`.

use serde_json::{Map, Value, json};

use super::program::{Program, Start, Uniform};
use super::with_unix_line_ends;
use crate::effects::Surface;

/// The module with no shaders in it. The workbench gives it those of [`for_workbench`].
pub const PLAYERS: &str = include_str!("players.js");

const SPRITE_ENTRY: [&str; 2] = [
    "// Takes and gives linear light with straight alpha. `uv` is on the page.
vec4 fx_play(vec4 art, vec2 uv) {
	vec2 texel = 1.0 / vec2(textureSize(runtime_map, 0));
	vec4 color = fx_premultiply(art);
",
    "\treturn fx_unpremultiply(color);\n}\n",
];

const MODEL_ENTRY: [&str; 2] = [
    "// `uv` is in the model's last UV set. Multiply metal and the normal map's strength by `bare`, and discard where `left` is 0.
// Where `shows_inside` is 1, draw back faces too.
void fx_play(vec2 uv, inout vec3 color, inout vec3 light, inout float rough, out float bare, out float left, out float shows_inside) {
",
    "\tshows_inside = opened;\n}\n",
];

fn key(surface: Surface) -> &'static str {
    match surface {
        Surface::Sprite => "sprite",
        Surface::Model => "model",
    }
}

/// Declarations and functions for a fragment shader in GLSL 3.30 or GLSL ES 3.00.
pub fn glsl(surface: Surface, program: &Program) -> String {
    let declare = |Uniform {
                       name,
                       description,
                       start,
                       ..
                   }: &Uniform| {
        let kind = match start {
            Start::Number { .. } => "float",
            Start::Color(_) => "vec4",
        };
        format!(
            "uniform {kind} {name}; // {} Starts at {}.\n",
            description.replace('`', ""),
            start.numbers()
        )
    };
    let uniforms: String = program.uniforms.iter().map(declare).collect();
    let ([open, close], setup) = match surface {
        Surface::Sprite => (
            SPRITE_ENTRY,
            "uniform float runtime_resolution; // 1, or 0.5 for the files with @0.5x.\nuniform float runtime_pixel_art; // 1 for pixel art, and otherwise 0.\n",
        ),
        Surface::Model => (MODEL_ENTRY, ""),
    };
    let text = format!(
        "{uniforms}{setup}uniform sampler2D runtime_map;

{}
// The uniforms' colours are sRGB.
vec4 fx_color(vec4 color) {{
	return vec4(fx_from_srgb(color.rgb), color.a);
}}

{open}{}{close}",
        program.all_functions(),
        program.body
    );
    // A backtick would end the string that holds this text.
    text.replace('`', "")
}

fn starts(program: &Program, start_of: impl Fn(&Uniform) -> Option<Start>) -> Map<String, Value> {
    let entry = |uniform: &Uniform| {
        let text = match start_of(uniform)? {
            start @ Start::Number { .. } => start.numbers(),
            start @ Start::Color(_) => format!("[{}]", start.numbers()),
        };
        Some((uniform.name.clone(), serde_json::from_str(&text).ok()?))
    };
    program.uniforms.iter().filter_map(entry).collect()
}

pub fn module(programs: &[(Surface, Program)]) -> String {
    let object = |values: Map<String, Value>| {
        let lines = values
            .iter()
            .map(|(name, value)| format!("\n      {name}: {value},"));
        format!("{{{}\n    }}", lines.collect::<String>())
    };
    let shader = |(surface, program): &(Surface, Program)| {
        format!(
            "  {}: {{\n    start: {},\n    pixelArtStart: {},\n    code: `\n{}`,\n  }},\n",
            key(*surface),
            object(starts(program, |uniform| Some(uniform.start))),
            object(starts(program, |uniform| uniform.pixel_art_start)),
            glsl(*surface, program)
        )
    };
    let shaders: String = programs.iter().map(shader).collect();
    with_unix_line_ends(PLAYERS).replace("SHADERS = {}", &format!("SHADERS = {{\n{shaders}}}"))
}

/// The same shaders as JSON, with the range of each number's slider.
pub fn for_workbench(programs: &[(Surface, Program)]) -> String {
    let range = |uniform: &Uniform| match uniform.start {
        Start::Number { range, .. } => Some((uniform.name.clone(), json!(range))),
        Start::Color(_) => None,
    };
    let shader = |(surface, program): &(Surface, Program)| {
        let shader = json!({
            "start": starts(program, |uniform| Some(uniform.start)),
            "pixelArtStart": starts(program, |uniform| uniform.pixel_art_start),
            "code": glsl(*surface, program),
            "ranges": Map::from_iter(program.uniforms.iter().filter_map(range)),
        });
        (key(*surface).to_owned(), shader)
    };
    Value::from(Map::from_iter(programs.iter().map(shader))).to_string()
}
