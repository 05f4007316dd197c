//! The shaders with which an engine plays a target's `runtime` steps.
//!
//! The only text of a user's that goes into them is the target's name, as a file's path in quotes or reduced to an identifier.

pub mod godot;
mod javascript;
mod program;
mod unity;

pub use javascript::PLAYERS;
use program::Program;

use super::OutputFile;
use crate::effects::Surface;
use crate::plan::{Played, ShaderLanguage};

/// A target's shader files.
pub fn shaders(
    target: &str,
    Played {
        runtime,
        surfaces,
        languages,
    }: &Played,
) -> Vec<OutputFile> {
    let program = |&surface: &Surface| (surface, Program::new(runtime, surface));
    let programs = Vec::from_iter(surfaces.iter().map(program));
    let file =
        |ending: &str, text: String| vec![OutputFile::new(format!("{target}{ending}"), text)];
    let files = |language: &ShaderLanguage| match language {
        ShaderLanguage::Godot { is_atlas } => godot::shaders(target, &programs, *is_atlas),
        ShaderLanguage::Javascript => file(".js", javascript::module(&programs)),
        ShaderLanguage::Hlsl => file(".hlsl", unity::custom_functions(target, &programs)),
        ShaderLanguage::Glsl => {
            let texts = programs.iter().map(|(surface, program)| {
                let ending = suffix(*surface, programs.len()) + ".glsl";
                file(&ending, javascript::glsl(*surface, program))
            });
            texts.flatten().collect()
        }
        ShaderLanguage::Workbench => file(".runtime", javascript::for_workbench(&programs)),
    };
    languages.iter().flat_map(files).collect()
}

/// What follows the target's name in a shader's. In a target of both pictures and models, the sprites' shader is `<target>_2d`.
fn suffix(surface: Surface, surfaces: usize) -> String {
    match surface == Surface::Sprite && surfaces > 1 {
        true => "_2d".into(),
        false => String::new(),
    }
}

/// `template` with each `$name` replaced. A line that is only a name gives way to whole lines.
fn filled(template: &str, parts: &[(&str, &str)]) -> String {
    let mut text = with_unix_line_ends(template);
    for (name, part) in parts {
        let line = format!("${name}\n");
        text = text
            .replace(&format!("\t{line}"), &line)
            .replace(&line, part);
        text = text.replace(&format!("${name}"), part);
    }
    text
}

/// Git may have changed the line ends of an included file, and outputs must not depend on that.
fn with_unix_line_ends(text: &str) -> String {
    text.replace("\r\n", "\n")
}
