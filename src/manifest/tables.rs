//! A table of the manifest against its declared keys, into values that [`crate::settings`] can take.

use serde_json::{Map, Value as Json, json};

use super::Reader;
use super::document::{Data, Field, Node, Span};
use super::keys::{Family, Key, ROOT, Shape};
use super::spelling::{composed, nearest, suggest};
use crate::keyframe::Keyed;
use crate::shader::{Bounds, Kind, Value};

/// Checked values by their key.
pub type Values = Map<String, Json>;

/// `over` laid on `under`. Tables such as `camera` merge key by key.
pub fn merged(under: &Values, over: &Values) -> Values {
    let mut values = under.clone();
    for (key, value) in over {
        match (values.get_mut(key), value) {
            (Some(Json::Object(table)), Json::Object(over)) => table.extend(over.clone()),
            _ => drop(values.insert(key.clone(), value.clone())),
        }
    }
    values
}

impl Reader<'_> {
    /// Checks every field of `node`, and returns those that are plain settings. `place` names the
    /// table in errors, and `family` is the kind of target that it is in.
    pub(super) fn table(
        &mut self,
        node: &Node,
        keys: &[&Key],
        place: &str,
        family: Option<Family>,
    ) -> Values {
        let mut values = Values::new();
        for field in node.fields() {
            let Some(key) = keys.iter().find(|key| key.name == field.key) else {
                self.unknown_key(field, keys, place);
                continue;
            };
            if let Some(value) = self.setting(key, &field.value, family) {
                values.insert(key.name.into(), value);
            }
        }
        values
    }

    fn setting(&mut self, key: &Key, node: &Node, family: Option<Family>) -> Option<Json> {
        let name = key.name;
        match &key.shape {
            Shape::Fixed(kind) => Some(plain(kind, self.value(name, kind, node)?)),
            Shape::Moving(kind) => match self.keyed(name, kind, node)? {
                Keyed::Fixed(value) => Some(plain(kind, value)),
                Keyed::Moving { from, to, ease } => {
                    self.allow_keyframe(&node.span, family?);
                    Some(json!({ "from": plain(kind, from), "to": plain(kind, to), "ease": ease }))
                }
            },
            Shape::Size(limit) => self.size(name, *limit, node),
            Shape::Words(words) => {
                let mut chosen = Vec::new();
                for item in node.items() {
                    chosen.push(self.keep(self.word(name, words, item)));
                }
                let mut chosen: Vec<usize> = chosen.into_iter().collect::<Option<_>>()?;
                chosen.sort();
                chosen.dedup();
                Some(chosen.into_iter().map(|index| words[index]).collect())
            }
            Shape::Globs => {
                let globs = node.items().iter().map(|item| self.text(name, item));
                globs.map(|glob| Some(composed(glob?))).collect()
            }
            Shape::Text => self.text(name, node).map(Json::from),
            Shape::Table(keys) => {
                let keys: Vec<&Key> = keys.iter().collect();
                self.expect_table(name, node)
                    .then(|| self.table(node, &keys, &format!("`{name}`"), family).into())
            }
            Shape::Recipe | Shape::Recipes | Shape::Inputs | Shape::Targets(_) => None,
        }
    }

    pub(super) fn text<'n>(&mut self, name: &str, node: &'n Node) -> Option<&'n str> {
        match node.text() {
            Some(text) if !text.trim().is_empty() => return Some(text),
            Some(_) => self.report(&node.span, format!("`{name}` cannot be empty")),
            None => (self.errors).push(self.mismatch(name, "text in quotes", node)),
        }
        None
    }

    pub(super) fn expect_table(&mut self, name: &str, node: &Node) -> bool {
        if !node.is_table() {
            self.errors.push(self.mismatch(name, "a table", node));
        }
        node.is_table()
    }

    /// Reports the keyframe at `span` unless it is in a flipbook.
    pub(super) fn allow_keyframe(&mut self, span: &Span, family: Family) {
        if family != Family::Flipbook {
            let message = format!(
                "a keyframe works only in a flipbook, and this one is used in {}",
                a_target(family)
            );
            let report = self.error(span, message);
            self.errors.push(report.hint("give one value in its place"));
        }
    }

    fn size(&mut self, name: &str, limit: u32, node: &Node) -> Option<Json> {
        let range = [1.0, limit.into()];
        let kind = Kind::Integer(Bounds {
            range,
            slider: range,
        });
        let sides = match &node.data {
            Data::Number(_) => [node, node],
            Data::List(sides) if sides.len() == 2 => [&sides[0], &sides[1]],
            _ => {
                let report = self.mismatch(name, "[width, height], or one number for both", node);
                self.errors.push(report);
                return None;
            }
        };
        let [width, height] = sides.map(|side| self.value(name, &kind, side));
        Some(json!([plain(&kind, width?), plain(&kind, height?)]))
    }

    fn unknown_key(&mut self, field: &Field, keys: &[&Key], place: &str) {
        let typed = field.key.as_str();
        let names = || keys.iter().map(|key| key.name);
        let mut report = self.error(&field.key_span, format!("unknown key `{typed}` in {place}"));
        let home = home_of(typed, keys);
        if home.is_none() || nearest(typed, names()).is_some() {
            report = suggest(report, typed, names());
        }
        report.hints.extend(home);
        self.errors.push(report);
    }
}

fn a_target(family: Family) -> String {
    let article = if family == Family::Atlas { "an" } else { "a" };
    format!("{article} {}", family.name())
}

/// Where a key that is not among `keys` does belong.
fn home_of(typed: &str, keys: &[&Key]) -> Option<String> {
    let holds = |keys: &[Key]| keys.iter().any(|key| key.name == typed);
    let inner = keys
        .iter()
        .find(|key| matches!(&key.shape, Shape::Table(keys) if holds(keys)));
    if let Some(Key { name, .. }) = inner {
        return Some(format!("it belongs inside `{name} = {{ {typed} = ... }}`"));
    }
    if holds(&ROOT) {
        return Some(format!(
            "`{typed}` belongs at the top of the file, above the first [heading]"
        ));
    }
    let homes: Vec<String> = Family::ALL
        .into_iter()
        .filter(|family| family.target_keys().iter().any(|key| key.name == typed))
        .map(|family| format!("[{}.<name>]", family.name()))
        .collect();
    (!homes.is_empty()).then(|| format!("`{typed}` belongs directly under {}", homes.join(" or ")))
}

fn plain(kind: &Kind, value: Value) -> Json {
    match (kind, value) {
        (Kind::Integer(_), Value::Number(whole)) => json!(whole as i64),
        (_, Value::Number(number)) => json!(number),
        (_, Value::Toggle(toggle)) => json!(toggle),
        (_, Value::Choice(word)) if word == "none" => Json::Null,
        (_, Value::Choice(text) | Value::Picture(text)) => json!(text),
        (_, Value::Color(color)) => json!(color),
        (_, Value::Stops(stops)) => json!(stops),
        (Kind::Direction, Value::Vector(mut numbers)) => {
            numbers.resize(3, 0.0);
            json!(numbers)
        }
        (_, Value::Vector(numbers)) => json!(numbers),
    }
}
