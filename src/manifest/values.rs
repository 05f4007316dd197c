//! One value of the manifest against the kind that its key or parameter declares.

use super::document::{Data, Node};
use super::paths::{PALETTE_EXTENSIONS, PICTURE_EXTENSIONS, has_extension, tidy};
use super::reader::Reader;
use super::spelling::{composed, nearest, squashed, suggest};
use crate::diagnostic::{Diagnostic, Result};

use crate::limits;
use crate::pixels::Color;
use crate::shader::{Bounds, Kind, Value};

/// Far past any real use, and far short of where 32-bit arithmetic overflows.
const LARGEST_COMPONENT: f64 = 1e9;

/// What a kind takes, in words.
pub fn expectation(kind: &Kind) -> String {
    let range = |Bounds { range, .. }: &Bounds| match range.map(|end| end.abs() < 1e30) {
        [true, true] => format!(" from {} to {}", range[0], range[1]),
        [true, false] => format!(" of at least {}", range[0]),
        [false, true] => format!(" of at most {}", range[1]),
        [false, false] => String::new(),
    };
    match kind {
        Kind::Number(bounds) => format!("a number{}", range(bounds)),
        Kind::Integer(bounds) => format!("a whole number{}", range(bounds)),
        Kind::Toggle => "true or false".into(),
        Kind::Choice { words } => format!("one of `{}`", words.join("`, `")),
        Kind::Color => "a CSS colour".into(),
        Kind::Vector {
            length,
            is_whole,
            bounds:
                Some(Bounds {
                    range: [least, most],
                    ..
                }),
        } if *most - *least < 2e9 => format!(
            "a list of {length} {}numbers from {least} to {most}",
            if *is_whole { "whole " } else { "" }
        ),
        Kind::Vector {
            length,
            is_whole: false,
            ..
        } => format!("a list of {length} numbers"),
        Kind::Vector { length, .. } => format!("a list of {length} whole numbers"),
        Kind::Palette => format!(
            "up to {} colours: a list, a picture, or a .{} file",
            limits::PALETTE_COLORS,
            PALETTE_EXTENSIONS.join(", .")
        ),
        Kind::Direction => "a direction, [x, y] or [x, y, z]".into(),
        Kind::Ramp => "a colour, a list of colours or a picture".into(),
        Kind::Picture => "a picture's path".into(),
        Kind::Materials => "globs of materials".into(),
    }
}

/// Whether a value of this kind can be a keyframe.
pub fn can_move(kind: &Kind) -> bool {
    !matches!(
        kind,
        Kind::Toggle | Kind::Choice { .. } | Kind::Picture | Kind::Materials
    )
}

impl Reader<'_> {
    pub(super) fn mismatch(&self, name: &str, expected: &str, node: &Node) -> Diagnostic {
        let found = node.description();
        let report = self.error(
            &node.span,
            format!("`{name}` must be {expected}, but this is {found}"),
        );
        match node.text().map(str::trim) {
            Some(text) if text.parse::<f64>().is_ok() || text.parse::<bool>().is_ok() => {
                report.hint(format!("write {text} without quotes"))
            }
            _ => report,
        }
    }

    pub(super) fn value(&mut self, name: &str, kind: &Kind, node: &Node) -> Option<Value> {
        let value = self.checked(name, kind, node);
        self.keep(value)
    }

    fn checked(&mut self, name: &str, kind: &Kind, node: &Node) -> Result<Value> {
        let within = |bounds: &Bounds, number: f64| {
            (number as f32).is_finite() && (bounds.range[0]..=bounds.range[1]).contains(&number)
        };
        Ok(match (kind, &node.data) {
            // Adding zero turns -0 into 0, so that both have one key.
            (Kind::Number(bounds), &Data::Number(number)) if within(bounds, number) => {
                Value::Number(number + 0.0)
            }
            (Kind::Integer(bounds), &Data::Number(number))
                if within(bounds, number) && number.fract() == 0.0 =>
            {
                Value::Number(number + 0.0)
            }
            (Kind::Toggle, &Data::Toggle(toggle)) => Value::Toggle(toggle),
            (Kind::Choice { words }, Data::Text(_)) => {
                let words: Vec<&str> = words.iter().map(String::as_str).collect();
                Value::Choice(words[self.word(name, &words, node)?].into())
            }
            (Kind::Picture, Data::Text(path)) => self.picture(name, path, node)?,
            (Kind::Ramp, Data::Text(path)) if has_extension(path, &PICTURE_EXTENSIONS) => {
                self.picture(name, path, node)?
            }
            (Kind::Color, _) | (Kind::Ramp, Data::Text(_)) => Value::Color(self.color(name, node)?),
            (Kind::Ramp, Data::List(stops)) if (1..=limits::RAMP_STOPS).contains(&stops.len()) => {
                let stops = stops.iter().map(|stop| self.color(name, stop));
                Value::Stops(stops.collect::<Result<_>>()?)
            }
            (Kind::Ramp, Data::List(_)) => {
                let expected = format!("from 1 to {} colours", limits::RAMP_STOPS);
                return Err(self.mismatch(name, &expected, node));
            }
            (Kind::Palette, Data::Text(path))
                if has_extension(path, &PALETTE_EXTENSIONS)
                    || has_extension(path, &PICTURE_EXTENSIONS) =>
            {
                Value::Picture(self.path_on_disk(path, node)?)
            }
            (Kind::Palette, Data::Text(_) | Data::List(_))
                if (1..=limits::PALETTE_COLORS).contains(&node.items().len()) =>
            {
                Value::Stops(
                    node.items()
                        .iter()
                        .map(|item| self.color(name, item))
                        .collect::<Result<_>>()?,
                )
            }
            (
                Kind::Vector {
                    length,
                    is_whole,
                    bounds,
                },
                Data::List(_) | Data::Number(_),
            ) if node.items().len() == *length
                || (*length <= 3
                    && !is_whole
                    && !matches!(name, "pivot" | "hue" | "height")
                    && matches!(node.data, Data::Number(_))) =>
            {
                let numbers = self.numbers(name, node.items())?;
                let is_outside = |item: &Node| matches!((bounds, &item.data), (Some(bounds), Data::Number(number)) if !within(bounds, *number));
                if node.items().iter().any(is_outside)
                    || (*is_whole && numbers.iter().any(|number| number.fract() != 0.0))
                {
                    return Err(self.error(
                        &node.span,
                        format!("`{name}` must be {}", expectation(kind)),
                    ));
                }
                // One number stands for every axis, except where the numbers are no axes or seldom equal.
                Value::Vector(numbers.repeat(length / numbers.len()))
            }

            (Kind::Materials, _)
                if !node.items().is_empty()
                    && node.items().iter().all(|item| item.text().is_some()) =>
            {
                Value::Globs(
                    node.items()
                        .iter()
                        .filter_map(Node::text)
                        .map(composed)
                        .collect(),
                )
            }
            (Kind::Direction, Data::List(items)) if (2..=3).contains(&items.len()) => {
                let numbers = self.numbers(name, items)?;
                if numbers.iter().all(|number| number.abs() < 1e-9) {
                    let message = format!("`{name}` points nowhere, as all its numbers are zero");
                    return Err(self.error(&node.span, message));
                }
                Value::Vector(numbers)
            }
            _ => return Err(self.mismatch(name, &expectation(kind), node)),
        })
    }

    /// Which of `words` this is.
    pub(super) fn word(&self, name: &str, words: &[&str], node: &Node) -> Result<usize> {
        let expected = || format!("one of `{}`", words.join("`, `"));
        let typed = node
            .text()
            .ok_or_else(|| self.mismatch(name, &expected(), node))?;
        let exact = words.iter().position(|word| *word == typed);
        let alike = || (words.iter()).position(|word| squashed(word) == squashed(typed));
        exact.or_else(alike).ok_or_else(|| {
            let report = self.error(&node.span, format!("`{name}` cannot be `{typed}`"));
            suggest(report, typed, words.iter().copied())
        })
    }

    fn color(&self, name: &str, node: &Node) -> Result<Color> {
        const FORMS: &str =
            "write a name such as \"gold\", or \"#ff7a00\", or \"rgb(255 122 0 / 50%)\"";
        let Some(typed) = node.text() else {
            return Err(self.mismatch(name, "a CSS colour", node).hint(FORMS));
        };
        Color::parse(typed).ok_or_else(|| {
            let report = self.error(
                &node.span,
                format!("`{name}` cannot be `{typed}`, which is not a colour"),
            );
            let names = csscolorparser::NAMED_COLORS
                .keys()
                .map(|name| name.as_str());
            match nearest(typed, names) {
                Some(name) => report.hint(format!("did you mean `{name}`?")),
                None => report.hint(FORMS),
            }
        })
    }

    fn numbers(&self, name: &str, items: &[Node]) -> Result<Vec<f32>> {
        let number = |item: &Node| match item.data {
            Data::Number(number) if number.abs() <= LARGEST_COMPONENT => Ok(number as f32 + 0.0),
            _ => Err(self.mismatch(name, "a list of numbers within a billion of zero", item)),
        };
        items.iter().map(number).collect()
    }

    fn picture(&mut self, name: &str, path: &str, node: &Node) -> Result<Value> {
        if !has_extension(path, &PICTURE_EXTENSIONS) {
            let message = format!("`{name}` must name a picture, but this is `{path}`");
            let hint = format!("pictures end in .{}", PICTURE_EXTENSIONS.join(", ."));
            return Err(self.error(&node.span, message).hint(hint));
        }
        self.path_on_disk(path, node).map(Value::Picture)
    }

    /// A file's path as the disk spells it. One that is missing fails later, with the inputs that need it.
    pub(super) fn path_on_disk(&mut self, path: &str, node: &Node) -> Result<String> {
        let located = self.disk.locate(&tidy(path));
        let located = located.map_err(|error| self.error(&node.span, error.message))?;
        self.files.depend_on(&located.path());
        Ok(located.path())
    }
}
