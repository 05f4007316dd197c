//! Settings as labelled facts, such as `picture.scale = 2`. Keys are hashes of the facts, and `--explain` compares them.
//!
//! Settings are taken whole through serde, so a new field is in the key without anyone listing it.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::Value;

use super::keys::BAKER;
use crate::bake::report::Stage;
use crate::effects::Recipe;
use crate::files::Digest;
use crate::plan::Played;
use crate::settings::Delivery;

/// A longer value, such as a shader's text, is recorded by its digest.
pub const LONGEST_VALUE: usize = 60;
/// The label of fxbake's own version.
pub const VERSION: &str = "fxbake";
pub const RESOLUTIONS: &str = "resolutions";
/// What serde wraps the value of an effect's parameter in. A label reads better without it.
const TYPE_TAGS: [&str; 5] = ["number", "toggle", "choice", "color", "vector"];

/// The first stage that a fact affects. A fact that is not listed is taken to affect drawing, which is always safe.
pub fn stage_of(label: &str) -> Stage {
    match label {
        "flipbook.columns" | "flipbook.padding" | "flipbook.reverse" | RESOLUTIONS => {
            Stage::Compose
        }
        "images" | "mipmaps" | "engine" | "flipbook.preview" => Stage::Encode,
        "flipbook.formats" | "atlas.formats" | "index" | "shaders.surfaces"
        | "shaders.languages" => Stage::Describe,
        _ => Stage::Draw,
    }
}

pub struct Facts(pub BTreeMap<String, String>);

impl Facts {
    pub fn new() -> Self {
        Self([(VERSION.into(), BAKER.into())].into())
    }

    /// Adds one fact for each setting that is set. With an empty `label`, the fields' own names are the labels.
    pub fn add_settings(&mut self, label: &str, settings: &impl Serialize) {
        // Through text, so that a 32-bit 0.1 is not widened to 0.10000000149.
        let text = serde_json::to_string(settings).expect("settings are plain data");
        self.add_value(
            label,
            serde_json::from_str(&text).expect("it was just written"),
        );
    }

    pub fn add_delivery(&mut self, delivery: &Delivery) {
        self.add_settings("", delivery);
        // A budget changes no file.
        self.0.retain(|label, _| !label.starts_with("budget"));
    }

    pub fn add_shaders(&mut self, played: &Played) {
        if !played.runtime.is_empty() {
            self.add_settings("shaders", played);
        }
    }

    pub fn add_recipe(&mut self, owner: &str, recipe: &Recipe) {
        for (label, text) in recipe.describe() {
            let value = match serde_json::from_str(&text) {
                Ok(Value::Object(fields)) => {
                    match TYPE_TAGS.iter().find_map(|tag| fields.get(*tag)) {
                        Some(value) if fields.len() == 1 => value.clone(),
                        _ => Value::Object(fields),
                    }
                }
                Ok(Value::Null) => Value::Null,
                _ => Value::String(text),
            };
            self.add_value(&format!("{owner}: {label}"), value);
        }
    }

    fn add_value(&mut self, label: &str, value: Value) {
        match value {
            Value::Null => {}
            // A table with nothing set, such as an animation that takes every frame, still counts by being there.
            Value::Object(fields) if fields.values().all(Value::is_null) => {
                self.add(label, "{}".into())
            }
            Value::Object(fields) => {
                for (name, value) in fields {
                    self.add_value(format!("{label}.{name}").trim_start_matches('.'), value);
                }
            }
            Value::String(word) => self.add(label, word),
            value => self.add(label, value.to_string()),
        }
    }

    fn add(&mut self, label: &str, mut value: String) {
        // Users' names may contain dots, so two settings can get the same label.
        let mut label = label.to_owned();
        while self.0.contains_key(&label) {
            label.push('\'');
        }
        if value.len() > LONGEST_VALUE {
            value = Digest::of(value).to_string();
        }
        self.0.insert(label, value);
    }
}
