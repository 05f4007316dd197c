//! A table of the manifest against its declared keys, into values that [`crate::settings`] can take.

use serde_json::{Value as Json, json};

use super::document::{Data, Field, Node, Span};
use super::keys::{Family, Key, PIVOT_WORDS, ROOT, Shape};
use super::paths::has_extension;
use super::reader::Reader;
use super::spelling::{composed, nearest, suggest};
use super::written::Values;
use crate::keyframe::Keyed;
use crate::limits::{FRAMES, PICTURE_SIDE};
use crate::settings::AUTO_NORMAL;
use crate::shader::{Bounds, Kind, Value};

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
            Shape::Moving(kind) => {
                let value = self.keyed(name, kind, node)?;
                if matches!(value, Keyed::Moving { .. }) {
                    self.allow_keyframe(&node.span, family?);
                }
                Some(json!(value.map(|value| plain(kind, value.clone()))))
            }
            Shape::Borders => self.numbers_or_one(
                name,
                [0, PICTURE_SIDE],
                4,
                "[left, top, right, bottom], or one number for all",
                node,
            ),
            Shape::Cells => node
                .items()
                .iter()
                .map(|item| self.cell_range(item))
                .collect(),
            Shape::Frame => self.frame_number(name, node),
            Shape::Bytes => self.bytes(name, node),
            Shape::Resolutions => self.resolutions(node),
            Shape::Pivot if node.text().is_some() => {
                let index = self.keep(self.word(name, &PIVOT_WORDS, node))?;
                Some(PIVOT_WORDS[index].into())
            }
            Shape::Pivot => Some(plain(
                &Kind::vector(2),
                self.value(name, &Kind::vector(2), node)?,
            )),
            Shape::Pictures => self.pictures(name, node),
            Shape::Images(keys) => self.images(keys, node),
            Shape::NormalMap => match self.text(name, node)? {
                word if word.eq_ignore_ascii_case(AUTO_NORMAL) => Some(AUTO_NORMAL.into()),
                _ => Some(plain(
                    &Kind::Picture,
                    self.value(name, &Kind::Picture, node)?,
                )),
            },
            Shape::Tables(keys) => self.animations(keys, node),
            Shape::File(extensions) => self.file(name, extensions, node),
            Shape::List(keys) => {
                let items = Vec::from_iter(
                    node.items()
                        .iter()
                        .map(|item| self.list_item(name, keys, item)),
                );
                items.into_iter().collect()
            }
            Shape::Size(limit) => self.numbers_or_one(
                name,
                [1, *limit],
                2,
                "[width, height], or one number for both",
                node,
            ),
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
            Shape::ToggleOrGlobs if let Data::Toggle(is_on) = node.data => Some(is_on.into()),
            Shape::Globs | Shape::ToggleOrGlobs | Shape::Names => {
                let globs = node.items().iter().map(|item| self.text(name, item));
                globs.map(|glob| Some(composed(glob?))).collect()
            }
            Shape::Text => self.text(name, node).map(Json::from),
            Shape::Table(keys) => {
                let keys: Vec<&Key> = keys.iter().collect();
                self.expect_table(name, node)
                    .then(|| self.table(node, &keys, &format!("`{name}`"), family).into())
            }
            Shape::Recipe
            | Shape::Recipes
            | Shape::Variants(_)
            | Shape::Inputs
            | Shape::Targets(_) => None,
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
                "a keyframe works only in a flipbook or in a variant with `frames`, and this one is used in {}",
                a_target(family)
            );
            let report = self.error(span, message);
            self.errors.push(report.hint("give one value in its place"));
        }
    }

    fn file(&mut self, name: &str, extensions: &[&str], node: &Node) -> Option<Json> {
        let path = self.text(name, node)?;
        if !has_extension(path, extensions) {
            self.errors.push(self.mismatch(
                name,
                &format!("a file that ends in .{}", extensions.join(", .")),
                node,
            ));
            return None;
        }
        let located = self.path_on_disk(path, node);
        self.keep(located).map(Json::from)
    }

    fn pictures(&mut self, name: &str, node: &Node) -> Option<Json> {
        let mut pictures = Values::new();
        for field in self.expect_table(name, node).then(|| node.fields())? {
            if field.key.starts_with('!') {
                self.report(
                    &field.key_span,
                    format!("a glob in `{name}` cannot start with `!`"),
                );
            } else if let Some(path) = self.value(name, &Kind::Picture, &field.value) {
                pictures.insert(composed(&field.key), plain(&Kind::Picture, path));
            }
        }
        Some(pictures.into())
    }

    /// A table that must have the first two of `keys`.
    fn list_item(&mut self, name: &str, keys: &[Key], node: &Node) -> Option<Json> {
        let place = format!("an item of `{name}`");
        let values = self
            .expect_table(name, node)
            .then(|| self.table(node, &Vec::from_iter(keys), &place, None))?;
        for key in keys[..2].iter().filter(|key| node.get(key.name).is_none()) {
            self.report(&node.span, format!("{place} needs `{}`", key.name));
        }
        Some(values.into())
    }

    /// `count` whole numbers, or one that stands for them all.
    fn numbers_or_one(
        &mut self,
        name: &str,
        range: [u32; 2],
        count: usize,
        expected: &str,
        node: &Node,
    ) -> Option<Json> {
        let range = range.map(f64::from);
        let kind = Kind::Integer(Bounds {
            range,
            slider: range,
        });
        let items = match &node.data {
            Data::Number(_) => vec![node; count],
            Data::List(items) if items.len() == count => items.iter().collect(),
            _ => {
                self.errors.push(self.mismatch(name, expected, node));
                return None;
            }
        };
        let values: Vec<_> = items
            .into_iter()
            .map(|item| self.value(name, &kind, item))
            .collect();
        values
            .into_iter()
            .map(|value| Some(plain(&kind, value?)))
            .collect()
    }

    /// True stands for the first frame, and false for none.
    fn frame_number(&mut self, name: &str, node: &Node) -> Option<Json> {
        match node.data {
            Data::Toggle(is_set) => Some(json!(is_set.then_some(0))),
            Data::Number(number)
                if number.fract() == 0.0 && (0.0..FRAMES as f64).contains(&number) =>
            {
                Some(json!(number as u32))
            }
            _ => {
                let expected = format!("true, false or a frame's number from 0 to {}", FRAMES - 1);
                self.errors.push(self.mismatch(name, &expected, node));
                None
            }
        }
    }

    /// `3` or `"4-7"`, as its first and last cell.
    fn cell_range(&mut self, node: &Node) -> Option<Json> {
        let text = node
            .text()
            .map_or_else(|| node.description(), str::to_owned);
        let (first, last) = text.split_once(['-', '–']).unwrap_or((&text, &text));
        let ends = [first, last].map(|end| {
            end.trim()
                .parse()
                .ok()
                .filter(|&cell: &usize| cell < FRAMES)
        });
        if let [Some(first), Some(last)] = ends {
            return Some(json!([first, last]));
        }
        let message = format!(
            "`cells` takes numbers from 0 to {}, and ranges such as \"4-7\", but this is {text}",
            FRAMES - 1
        );
        self.report(&node.span, message);
        None
    }

    fn animations(&mut self, keys: &[Key], node: &Node) -> Option<Json> {
        let keys: Vec<&Key> = keys.iter().collect();
        let mut animations = Values::new();
        for field in self
            .expect_table("animations", node)
            .then(|| node.fields())?
        {
            let place = format!("the animation `{}`", field.key);
            if !self.expect_table(&field.key, &field.value) {
                continue;
            }
            let has = |key| {
                field
                    .value
                    .get(key)
                    .is_some_and(|value| !value.items().is_empty())
            };
            if field.key.is_empty() || field.key.contains('@') {
                self.report(
                    &field.key_span,
                    "an animation's name cannot be empty, or hold `@`",
                );
            } else if has("row") && has("column") && has("cells") {
                self.report(
                    &field.key_span,
                    format!(
                        "{place} has `cells`, so it can have a `row` or a `column` but not both"
                    ),
                );
            } else if !(has("row") || has("column") || has("cells"))
                && field
                    .value
                    .fields()
                    .iter()
                    .all(|field| keys.iter().any(|key| key.name == field.key))
            {
                self.report(
                    &field.key_span,
                    format!("{place} needs `cells`, a `row` or a `column`"),
                );
            }
            animations.insert(
                composed(&field.key),
                self.table(&field.value, &keys, &place, None).into(),
            );
        }
        Some(animations.into())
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
        (_, Value::Globs(globs)) => json!(globs),
        (Kind::Direction, Value::Vector(mut numbers)) => {
            numbers.resize(3, 0.0);
            json!(numbers)
        }
        (_, Value::Vector(numbers)) => json!(numbers),
    }
}
