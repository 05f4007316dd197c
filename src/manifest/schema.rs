//! The manifest's JSON Schema, made from the declarations that the reader checks against.

use serde_json::{Map, Value as Json, json};

use super::keyframes::EASES;
use super::keys::{Family, Key, PIVOT_WORDS, SELECTORS, Shape, root_keys};
use super::literal;
use super::values::can_move;
use crate::effects::{Effect, SELECTION_KEYS};
use crate::limits::{KEYS, PALETTE_COLORS, RAMP_STOPS, RECIPE_STEPS, RESOLUTIONS};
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
    definitions.insert("selectors".into(), table(&*SELECTORS, None));
    definitions.insert("step".into(), json!({ "anyOf": steps }));
    let list = json!({ "type": "array", "items": reference("step"), "maxItems": RECIPE_STEPS });
    definitions.insert("recipe".into(), either([reference("step"), list]));
    let mut schema = json!({
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "fxbake manifest",
        "description": "What fxbake bakes, and how. Every path is relative to this file.",
    });
    extend(&mut schema, table(root_keys(), None));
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
    let whole = json!({ "type": "integer", "minimum": 0 });
    let by_name = |item: Json| json!({ "type": "object", "additionalProperties": item });
    match shape {
        Shape::Moving(kind) if family == Some(Family::Flipbook) => keyed(kind),
        Shape::Fixed(kind) | Shape::Moving(kind) => value(kind),
        Shape::Size(limit) => {
            let side = json!({ "type": "integer", "minimum": 1, "maximum": limit });
            either([side.clone(), list(side, 2, 2)])
        }
        Shape::Words(words) => one_or_more(json!({ "type": "string", "enum": words })),
        Shape::Globs | Shape::Names => one_or_more(text),
        Shape::ToggleOrGlobs => either([json!({ "type": "boolean" }), one_or_more(text)]),
        Shape::Pivot => either([
            value(&Kind::vector(2)),
            json!({ "type": "string", "enum": PIVOT_WORDS }),
        ]),
        Shape::Pictures => by_name(text),
        Shape::Frame => either([json!({ "type": "boolean" }), whole]),
        Shape::Text | Shape::NormalMap | Shape::File(_) => text,
        Shape::List(keys) => one_or_more(requiring(
            &[keys[0].name, keys[1].name],
            table(keys, family),
        )),
        Shape::Borders => either([whole.clone(), list(whole, 4, 4)]),
        Shape::Cells => one_or_more(either([
            whole,
            json!({ "type": "string", "pattern": "^ *[0-9]+ *(- *[0-9]+ *)?$" }),
        ])),
        Shape::Bytes => either([
            whole,
            json!({ "type": "string", "pattern": "^ *[0-9.]+ *[a-zA-Z]* *$" }),
        ]),
        Shape::Resolutions => {
            let factor = json!({ "type": "number", "exclusiveMinimum": 0 });
            either([factor.clone(), list(factor, 1, RESOLUTIONS)])
        }
        Shape::Images(keys) => one_or_more(either([
            self::shape(&keys[0].shape, None),
            requiring(&["format"], table(keys, None)),
        ])),
        Shape::Tables(keys) => by_name(table(keys, family)),
        Shape::Variants(keys) => by_name(either([
            reference("recipe"),
            requiring(&["recipe"], table(keys, family)),
        ])),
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
    let purpose = "A step acts where all the selectors of `where` hold, and none of `except` does.";
    let selectors = described(reference("selectors"), purpose, None);
    properties.extend(SELECTION_KEYS.map(|key| (key.to_owned(), selectors.clone())));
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

fn keyframe(value: Json) -> Json {
    let ease = json!({ "type": "string", "enum": EASES.map(|(word, _)| word) });
    let time = json!({ "type": "number", "minimum": 0, "maximum": 1 });
    let key = json!({ "type": "array", "items": [time, value], "minItems": 2, "maxItems": 2 });
    let mut keyframe = closed(json!({
        "from": described(value.clone(), "The value at the start.", None),
        "to": described(value, "The value at the end.", None),
        "keys": described(list(key, 2, KEYS), "Times from 0 to 1, each with a value, in place of `from` and `to`.", None),
        "start": described(time.clone(), "The time at which it starts to move.", Some(json!(0))),
        "end": described(time, "The time at which it stops.", Some(json!(1))),
        "ease": described(ease, "How the value speeds up and slows down.", Some(json!("linear"))),
    }));
    keyframe["oneOf"] = json!([{ "required": ["from", "to"] }, { "required": ["keys"] }]);
    keyframe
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
        Kind::Vector {
            length,
            is_whole: true,
            ..
        } => list(item(json!({ "type": "integer" })), *length, *length),
        &Kind::Vector {
            length: length @ 2..=3,
            ..
        } => either([number.clone(), list(item(number), length, length)]),
        Kind::Materials => one_or_more(text),
        Kind::Vector { length, .. } => list(item(number), *length, *length),
        Kind::Palette => either([text.clone(), list(item(text), 1, PALETTE_COLORS)]),
        Kind::Direction => list(item(number), 2, 3),
        Kind::Ramp => either([text.clone(), list(item(text), 1, RAMP_STOPS)]),
    }
}
