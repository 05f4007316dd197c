//! The manifest's declarations as the kinds of control that the page has.

use serde_json::{Value as Json, json};

use crate::effects::{Effect, Subject};
use crate::manifest::keys::{Key, Shape};

macro_rules! pictures {
    ($($name:literal)+) => {
        &[$(($name, include_bytes!(concat!("../../docs/images/effects/", $name, ".png"))),)+]
    };
}

pub const EFFECT_PICTURES: &[(&str, &[u8])] = pictures! {
    "adjust" "bloom" "dissolve" "fill" "glass" "glow" "ink" "outline" "palette" "rim" "shadow" "shine" "snow" "tint" "toon" "vignette"
};

/// The built-in effects that work on `subject`.
pub fn effects(subject: Subject) -> Json {
    let effects = Effect::built_in_names()
        .filter_map(Effect::built_in)
        .filter(|effect| effect.works_on(subject));
    effects
        .map(|effect| json!({ "name": effect.name, "description": effect.description }))
        .collect()
}

/// `None` for a key that has no control of its own.
pub fn field(key: &Key) -> Option<Json> {
    let fields = |keys: &[Key]| Json::from_iter(keys.iter().filter_map(field));
    let kind = match &key.shape {
        _ if matches!(key.name, "path" | "name") && matches!(key.shape, Shape::Text) => {
            return None;
        }
        Shape::Fixed(kind) | Shape::Moving(kind) => json!(kind),
        Shape::Size(limit) => json!({ "type": "sides", "labels": ["w", "h"], "range": [1, limit] }),
        Shape::Borders => {
            json!({ "type": "sides", "labels": ["l", "t", "r", "b"], "range": [0, crate::limits::PICTURE_SIDE] })
        }
        Shape::Cells | Shape::Resolutions => json!({ "type": "numbers" }),
        Shape::Globs | Shape::Names => json!({ "type": "globs" }),
        Shape::ToggleOrGlobs => json!({ "type": "toggle_or_globs" }),
        Shape::Frame => json!({ "type": "frame", "range": [0, crate::limits::FRAMES - 1] }),
        Shape::Bytes | Shape::Text | Shape::NormalMap | Shape::File(_) => json!({ "type": "text" }),
        Shape::Words(words) => json!({ "type": "words", "words": words }),
        Shape::Images(keys) => json!({ "type": "list", "fields": fields(keys), "required": 1 }),
        Shape::List(keys) => json!({ "type": "list", "fields": fields(keys), "required": 2 }),
        Shape::Tables(keys) => json!({ "type": "named", "fields": fields(keys) }),
        Shape::Table(_)
        | Shape::Recipe
        | Shape::Recipes
        | Shape::Variants(_)
        | Shape::Inputs
        | Shape::Targets(_) => return None,
    };
    Some(
        json!({ "name": key.name, "description": key.description, "kind": kind, "default": key.default }),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_effect_has_its_picture() {
        let mut names = Vec::from_iter(Effect::built_in_names());
        names.sort_unstable();
        assert_eq!(
            names,
            Vec::from_iter(EFFECT_PICTURES.iter().map(|(name, _)| *name))
        );
    }
}
