//! The shaders as custom functions for Unity's Shader Graph.

use super::program::{Program, Start, Uniform};
use super::{filled, suffix, with_unix_line_ends};
use crate::effects::Surface;

/// GLSL's words that HLSL has others for.
const WORDS: [(&str, &str); 6] = [
    ("vec2", "float2"),
    ("vec3", "float3"),
    ("vec4", "float4"),
    ("mix", "lerp"),
    ("fract", "frac"),
    ("textureLod", "fx_sample"),
];

pub fn custom_functions(target: &str, programs: &[(Surface, Program)]) -> String {
    let mut text = String::from(
        "// Written by fxbake, which replaces this file in every build. To change the shader, edit a copy.\n\n",
    );
    let mut functions = Vec::new();
    for function in programs.iter().flat_map(|(_, program)| &program.functions) {
        functions.extend((!functions.contains(function)).then_some(*function));
    }
    functions.push(("wrapper", include_str!("shared.hlsl")));
    for (name, function) in functions {
        text += &guarded(name, &translated(&with_unix_line_ends(function)));
    }
    for (surface, program) in programs {
        let name = identifier(target) + &suffix(*surface, programs.len());
        let template = match surface {
            Surface::Sprite => include_str!("sprite.hlsl"),
            Surface::Model => include_str!("model.hlsl"),
        };
        let ports: String = program.uniforms.iter().map(port).collect();
        let body = translated(&program.body);
        let entry = filled(
            template,
            &[("uniforms", &ports), ("body", &body), ("name", &name)],
        );
        text += &guarded(&name, &entry);
    }
    text.trim_end().to_owned() + "\n"
}

/// Shader Graph includes the file once for each node that uses it.
fn guarded(name: &str, code: &str) -> String {
    let guard = format!("FXBAKE_{}", name.to_uppercase());
    format!("#ifndef {guard}\n#define {guard}\n\n{code}\n#endif\n\n")
}

fn port(uniform: &Uniform) -> String {
    let kind = match uniform.start {
        Start::Number { .. } => "float",
        Start::Color(_) => "float4",
    };
    let Uniform {
        name, description, ..
    } = uniform;
    let other =
        (uniform.pixel_art_start).map(|start| format!(", or {} on pixel art", start.numbers()));
    let start = uniform.start.numbers() + &other.unwrap_or_default();
    format!("\t{kind} {name}, // {description} Starts at {start}.\n")
}

/// `Play_` and the target's name, with a letter's number in place of any letter that HLSL does not take.
fn identifier(target: &str) -> String {
    let spelled = |letter: char| match letter {
        _ if letter.is_ascii_alphanumeric() => letter.to_string(),
        _ if letter.is_ascii() => "_".into(),
        _ => format!("u{:x}", u32::from(letter)),
    };
    format!("Play_{}", target.chars().map(spelled).collect::<String>())
}

fn translated(glsl: &str) -> String {
    let is_break = |letter: char| !(letter.is_ascii_alphanumeric() || letter == '_');
    let word = |piece: &str| {
        let word = piece.trim_end_matches(is_break);
        match WORDS.iter().find(|(known, _)| *known == word) {
            Some((_, other)) => piece.replacen(word, other, 1),
            None => piece.to_owned(),
        }
    };
    glsl.split_inclusive(is_break).map(word).collect()
}
