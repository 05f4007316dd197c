//! `fxbake effects`

use std::path::Path;
use std::sync::Arc;

use clap::builder::styling::Style;
use serde_json::{Value as Json, json};

use super::console::Console;
use super::global::Global;
use super::status::Status;
use crate::diagnostic::{Diagnostic, Result};
use crate::effects::{Effect, Subject};
use crate::files::Files;
use crate::manifest::paths::{has_extension, tidy};
use crate::manifest::spelling::{folded, suggest};
use crate::manifest::{expectation, literal};
use crate::shader::Param;

pub const EXAMPLES: &str = "\
Examples:
  fxbake effects                         List the effects
  fxbake effects dissolve                See one effect's parameters
  fxbake effects shaders/hologram.wgsl   Check a shader of your own, and see its parameters";

const NAME: Style = Style::new().bold();
const WIDTH: usize = 100;
const SUBJECTS: [(Subject, &str); 3] = [
    (Subject::Picture, "pictures"),
    (Subject::View, "models seen through a camera"),
    (Subject::Texture, "models' textures"),
];

#[derive(clap::Args)]
pub struct Arguments {
    /// An effect, or the path of a shader [default: list them all]
    name: Option<String>,
}

pub fn run(global: &Global, arguments: &Arguments, console: &Console) -> Result<Status> {
    let effects: Vec<Arc<Effect>> = match &arguments.name {
        Some(name) => vec![find(global, name)?],
        None => Effect::built_in_names()
            .filter_map(Effect::built_in)
            .collect(),
    };
    for effect in &effects {
        match arguments.name {
            _ if console.json => console.event(|| as_json(effect)),
            Some(_) => console.out(&page(effect)),
            None => console.out(&summary(effect)),
        }
    }
    if arguments.name.is_none() && !console.json {
        console.out("\n`fxbake effects NAME` describes an effect's parameters.\n");
    }
    Ok(Status::Done)
}

/// A shader's path starts from here or, as in a recipe, from the manifest's folder.
fn find(global: &Global, name: &str) -> Result<Arc<Effect>> {
    if has_extension(name, &["wgsl"]) {
        let path = tidy(name);
        let manifest = global
            .manifest()
            .ok()
            .filter(|_| !Path::new(&path).exists());
        let root = manifest.as_deref().and_then(Path::parent);
        let text = Files::new(root.unwrap_or(Path::new("."))).read_text(&path)?;
        return Effect::from_shader(&path, &text);
    }
    Effect::built_in(&folded(name)).ok_or_else(|| {
        let names: Vec<&str> = Effect::built_in_names().collect();
        suggest(
            Diagnostic::new(format!("unknown effect `{name}`")),
            name,
            names,
        )
    })
}

fn subjects(effect: &Effect) -> Vec<&'static str> {
    let subjects = SUBJECTS
        .iter()
        .filter(|(subject, _)| effect.works_on(*subject));
    subjects.map(|(_, words)| *words).collect()
}

fn summary(effect: &Effect) -> String {
    let names: Vec<&str> = effect.params.iter().map(|param| &*param.name).collect();
    let sentence = effect
        .description
        .split_inclusive(". ")
        .next()
        .unwrap_or_default();
    let about = wrapped(sentence, 10) + &wrapped(&format!("({})", names.join(", ")), 10);
    format!("{NAME}{:<10}{NAME:#}{}", effect.name, about.trim_start())
}

fn page(effect: &Effect) -> String {
    let works_on = format!("Works on {}.", subjects(effect).join("; "));
    let mut page = format!("{NAME}{}{NAME:#}\n", effect.name);
    page += &(wrapped(&effect.description, 2) + &wrapped(&works_on, 2));
    for param in &effect.params {
        let default =
            default_of(param).map(|default| format!("; default {}", literal::toml(&default)));
        let (name, takes) = (&param.name, expectation(&param.kind));
        page += &format!(
            "\n  {NAME}{name}{NAME:#}: {takes}{}\n",
            default.unwrap_or_default()
        );
        page += &wrapped(&param.description, 6);
    }
    page
}

fn default_of(param: &Param) -> Option<Json> {
    param.default.as_ref().map(literal::of_value)
}

fn as_json(effect: &Effect) -> Json {
    let describe = |param: &Param| {
        let mut json = json!(param);
        json["default"] = default_of(param).into();
        json
    };
    json!({
        "event": "effect",
        "name": effect.name,
        "description": effect.description,
        "works_on": subjects(effect),
        "parameters": Json::from_iter(effect.params.iter().map(describe)),
    })
}

fn wrapped(text: &str, indent: usize) -> String {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split_whitespace() {
        match lines.last_mut() {
            Some(line) if line.len() + word.len() < WIDTH => *line += &format!(" {word}"),
            _ => lines.push(format!("{:indent$}{word}", "")),
        }
    }
    lines.into_iter().map(|line| line + "\n").collect()
}
