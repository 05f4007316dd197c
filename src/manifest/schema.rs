//! The manifest's JSON Schema, made from the declarations that the reader checks against.

use serde_json::{Map, Value as Json, json};

use super::keys::{Family, Key, ROOT, Shape};
use super::literal;
use super::values::{EASES, can_move};
use crate::effects::Effect;
use crate::limits::{RAMP_STOPS, RECIPE_STEPS};
use crate::shader::{Bounds, Kind};

/// The schema as text. Draft 7 is the newest that Taplo reads.
pub fn schema() -> String {
    let mut definitions = Map::new();
    let mut steps = vec![json!({ "type": "string", "description": "Another recipe's name." })];
    for effect in Effect::built_in_names().filter_map(Effect::built_in) {
        steps.push(reference(&effect.name));
        definitions.insert(effect.name.clone(), step(&effect));
    }
    steps.push(json!({
        "type": "object",
        "description": "A shader of your own, with the parameters that it declares.",
        "properties": { "effect": { "type": "string", "pattern": "\\.[wW][gG][sS][lL]$" } },
        "required": ["effect"],
    }));
    definitions.insert("step".into(), json!({ "anyOf": steps }));
    let list = json!({ "type": "array", "items": reference("step"), "maxItems": RECIPE_STEPS });
    definitions.insert("recipe".into(), either([reference("step"), list]));
    let mut schema = json!({
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "fxbake manifest",
        "description": "What fxbake bakes, and how. Every path is relative to this file.",
    });
    extend(&mut schema, table(&*ROOT, None));
    schema["definitions"] = definitions.into();
    format!("{schema:#}\n")
}

fn extend(schema: &mut Json, more: Json) {
    if let (Json::Object(schema), Json::Object(more)) = (schema, more) {
        schema.extend(more);
    }
}

fn reference(name: &str) -> Json {
    json!({ "$ref": format!("#/definitions/{name}") })
}

fn either(choices: impl IntoIterator<Item = Json>) -> Json {
    json!({ "anyOf": Vec::from_iter(choices) })
}

fn one_or_more(item: Json) -> Json {
    let list = json!({ "type": "array", "items": item });
    either([item, list])
}

fn list(item: Json, least: usize, most: usize) -> Json {
    json!({ "type": "array", "items": item, "minItems": least, "maxItems": most })
}

fn closed(properties: impl Into<Json>) -> Json {
    json!({ "type": "object", "properties": properties.into(), "additionalProperties": false })
}

fn requiring(keys: &[&str], mut table: Json) -> Json {
    table["required"] = json!(keys);
    table
}

fn described(mut schema: Json, description: &str, default: Option<Json>) -> Json {
    schema["description"] = description.into();
    if let Some(default) = default {
        schema["default"] = default;
    }
    schema
}

fn table<'a>(keys: impl IntoIterator<Item = &'a Key>, family: Option<Family>) -> Json {
    let property = |key: &Key| {
        let schema = described(
            shape(&key.shape, family),
            key.description,
            key.default.clone(),
        );
        (key.name.to_owned(), schema)
    };
    closed(Map::from_iter(keys.into_iter().map(property)))
}

fn shape(shape: &Shape, family: Option<Family>) -> Json {
    let text = json!({ "type": "string", "minLength": 1 });
    let by_name = |item: Json| json!({ "type": "object", "additionalProperties": item });
    match shape {
        Shape::Moving(kind) if family == Some(Family::Flipbook) => keyed(kind),
        Shape::Fixed(kind) | Shape::Moving(kind) => value(kind),
        Shape::Size(limit) => {
            let side = json!({ "type": "integer", "minimum": 1, "maximum": limit });
            either([side.clone(), list(side, 2, 2)])
        }
        Shape::Words(words) => one_or_more(json!({ "type": "string", "enum": words })),
        Shape::Globs => one_or_more(text),
        Shape::Text => text,
        Shape::Table(keys) => table(keys, family),
        // Draft 7 ignores a description beside a bare reference.
        Shape::Recipe => either([reference("recipe")]),
        Shape::Recipes => by_name(reference("recipe")),
        Shape::Inputs => {
            let keys = family.map(Family::entry_keys).unwrap_or_default();
            one_or_more(either([text, requiring(&["path"], table(keys, family))]))
        }
        &Shape::Targets(family) => by_name(requiring(
            &["input"],
            table(family.target_keys(), Some(family)),
        )),
    }
}

fn step(effect: &Effect) -> Json {
    let name = json!({ "type": "string", "const": effect.name, "description": effect.description });
    let mut properties = Map::from_iter([("effect".to_owned(), name)]);
    for param in &effect.params {
        let default = param.default.as_ref().map(literal::of_value);
        let schema = described(keyed(&param.kind), &param.description, default);
        properties.insert(param.name.clone(), schema);
    }
    described(
        requiring(&["effect"], closed(properties)),
        &effect.description,
        None,
    )
}

fn keyed(kind: &Kind) -> Json {
    if !can_move(kind) {
        return value(kind);
    }
    let moving_items = value_with(kind, |item| either([item.clone(), keyframe(item)]));
    either([moving_items, keyframe(value(kind))])
}

fn keyframe(end: Json) -> Json {
    let ease = json!({ "type": "string", "enum": EASES.map(|(word, _)| word) });
    let keys = closed(json!({
        "from": described(end.clone(), "The value in a flipbook's first frame.", None),
        "to": described(end, "The value in a flipbook's last frame.", None),
        "ease": described(ease, "How the value speeds up and slows down.", Some(json!("linear"))),
    }));
    requiring(&["from", "to"], keys)
}

fn value(kind: &Kind) -> Json {
    value_with(kind, |item| item)
}

/// `item` makes the schema of a list's items from that of a plain one.
fn value_with(kind: &Kind, item: fn(Json) -> Json) -> Json {
    let ranged = |name: &str, Bounds { range, .. }: &Bounds| {
        let mut schema = json!({ "type": name });
        for (key, end) in ["minimum", "maximum"].into_iter().zip(range) {
            if end.is_finite() {
                schema[key] = literal::tidied(&json!(end));
            }
        }
        schema
    };
    let (number, text) = (json!({ "type": "number" }), json!({ "type": "string" }));
    match kind {
        Kind::Number(bounds) => ranged("number", bounds),
        Kind::Integer(bounds) => ranged("integer", bounds),
        Kind::Toggle => json!({ "type": "boolean" }),
        Kind::Choice { words } => json!({ "type": "string", "enum": words }),
        Kind::Color | Kind::Picture => text,
        Kind::Vector { length } => list(item(number), *length, *length),
        Kind::Direction => list(item(number), 2, 3),
        Kind::Ramp => either([text.clone(), list(item(text), 1, RAMP_STOPS)]),
    }
}
