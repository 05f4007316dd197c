//! Values as a manifest would write them, for the schema, the manuals and the workbench.

use serde_json::{Map, Value as Json, json};

use super::document::{Data, Node};
use crate::pixels::Color;
use crate::shader::Value;

/// A whole number has no fraction, so that `2` and `2.0` are equal.
fn number(number: f64) -> Json {
    if number.fract() == 0.0 && number.abs() < 1e15 {
        json!(number as i64)
    } else {
        json!(number)
    }
}

/// Through text, so that the `f32` 0.7 does not become 0.699999988.
fn short_number(single: f32) -> Json {
    number(single.to_string().parse().unwrap_or_default())
}

pub fn of_color(color: Color) -> Json {
    let channels = color.0.map(|channel| (channel * 255.0).round() as u8);
    let count = if channels[3] == 255 { 3 } else { 4 };
    let digits = channels[..count].iter().map(|byte| format!("{byte:02x}"));
    json!(format!("#{}", digits.collect::<String>()))
}

pub fn of_value(value: &Value) -> Json {
    match value {
        Value::Number(value) => number(*value),
        Value::Toggle(toggle) => json!(toggle),
        Value::Choice(text) | Value::Picture(text) => json!(text),
        Value::Color(color) => of_color(*color),
        Value::Vector(numbers) => numbers.iter().copied().map(short_number).collect(),
        Value::Globs(globs) => json!(globs),
        Value::Stops(stops) => stops.iter().copied().map(of_color).collect(),
    }
}

pub fn of_node(node: &Node) -> Json {
    match &node.data {
        Data::Text(text) => json!(text),
        Data::Number(value) => number(*value),
        Data::Toggle(toggle) => json!(toggle),
        Data::Date => Json::Null,
        Data::List(items) => items.iter().map(of_node).collect(),
        Data::Table(fields) => {
            let fields = fields.iter();
            Map::from_iter(fields.map(|field| (field.key.clone(), of_node(&field.value)))).into()
        }
    }
}

/// `json` with its numbers in the form that the other functions here give.
pub fn tidied(json: &Json) -> Json {
    match json {
        Json::Number(value) => number(value.as_f64().unwrap_or_default()),
        Json::Array(items) => items.iter().map(tidied).collect(),
        Json::Object(fields) => {
            let fields = fields.iter();
            Map::from_iter(fields.map(|(key, value)| (key.clone(), tidied(value)))).into()
        }
        _ => json.clone(),
    }
}

/// One line of TOML. JSON's strings, numbers and booleans are also TOML's.
pub fn toml(json: &Json) -> String {
    match json {
        Json::Array(items) => format!("[{}]", Vec::from_iter(items.iter().map(toml)).join(", ")),
        Json::Object(fields) => {
            let fields = fields.iter().map(|(key, value)| assignment(key, value));
            format!("{{ {} }}", Vec::from_iter(fields).join(", "))
        }
        _ => tidied(json).to_string(),
    }
}

fn assignment(key: &str, value: &Json) -> String {
    let is_bare = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'_';
    if !key.is_empty() && key.bytes().all(is_bare) {
        format!("{key} = {}", toml(value))
    } else {
        format!("{} = {}", json!(key), toml(value))
    }
}
