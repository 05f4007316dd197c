//! One value of the manifest against the kind that its key or parameter declares.

use std::collections::BTreeSet;

use super::Reader;
use super::document::{Data, Node};
use super::paths::{PICTURE_EXTENSIONS, has_extension, tidy};
use super::spelling::{nearest, squashed, suggest};
use crate::diagnostic::{Diagnostic, Result};
use crate::keyframe::{Ease, Keyed};
use crate::limits;
use crate::pixels::Color;
use crate::shader::{Bounds, Kind, Value};

pub const EASES: [(&str, Ease); 4] = [
    ("linear", Ease::Linear),
    ("ease_in", Ease::In),
    ("ease_out", Ease::Out),
    ("ease_in_out", Ease::InOut),
];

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
        Kind::Vector { length } => format!("a list of {length} numbers"),
        Kind::Direction => "a direction, [x, y] or [x, y, z]".into(),
        Kind::Ramp => "a colour, a list of colours or a picture".into(),
        Kind::Picture => "a picture's path".into(),
    }
}

/// Whether a value of this kind can be a keyframe.
pub fn can_move(kind: &Kind) -> bool {
    !matches!(kind, Kind::Toggle | Kind::Choice { .. } | Kind::Picture)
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

    /// A value or a keyframe.
    pub(super) fn keyed(&mut self, name: &str, kind: &Kind, node: &Node) -> Option<Keyed<Value>> {
        if matches!(kind, Kind::Vector { .. } | Kind::Direction | Kind::Ramp)
            && let Data::List(items) = &node.data
            && let Some(first) = items.iter().find(|item| item.is_table())
        {
            let whole = self.keyframe_of_lists(node, first);
            let whole = self.keep(whole)?;
            return self.keyed(name, kind, &whole);
        }
        if !node.is_table() || !can_move(kind) {
            return self.value(name, kind, node).map(Keyed::Fixed);
        }
        let mut has_typo = false;
        for field in node.fields() {
            const KEYS: [&str; 3] = ["from", "to", "ease"];
            if !KEYS.contains(&field.key.as_str()) {
                let message = format!("a keyframe has no key `{}`", field.key);
                let report = self.error(&field.key_span, message);
                self.errors.push(suggest(report, &field.key, KEYS));
                has_typo = true;
            }
        }
        let [from, to] = ["from", "to"].map(|end| {
            if node.get(end).is_none() && !has_typo {
                self.report(&node.span, format!("this keyframe has no `{end}`"));
            }
            self.value(name, kind, node.get(end)?)
        });
        let ease = node.get("ease").map(|ease| self.ease(ease));
        let ease = self.keep(ease.unwrap_or(Ok(Ease::Linear)))?;
        let Some([from, to]) = matched_ends(from?, to?) else {
            let message =
                "a keyframe's ends must be numbers or colours, as many in one as in the other";
            self.report(&node.span, message);
            return None;
        };
        Some(Keyed::Moving { from, to, ease })
    }

    /// `[{ from = a, to = b }, c]` as `{ from = [a, c], to = [b, c] }`. `first` is the list's first keyframe.
    fn keyframe_of_lists(&self, list: &Node, first: &Node) -> Result<Node> {
        let manner = |keyframe: &Node| {
            let ease = keyframe.get("ease").map(|ease| self.ease(ease));
            let others = keyframe.fields().iter().filter(|field| field.key != "ease");
            let keys: BTreeSet<String> = others.map(|field| field.key.clone()).collect();
            ease.unwrap_or(Ok(Ease::Linear)).map(|ease| (ease, keys))
        };
        for keyframe in list.items().iter().filter(|item| item.is_table()) {
            if manner(keyframe)? != manner(first)? {
                let message = "the keyframes of one list must have the same keys and `ease`";
                return Err(self.error(&keyframe.span, message));
            }
        }
        let mut fields = first.fields().to_vec();
        for field in fields.iter_mut().filter(|field| field.key != "ease") {
            let end = |item: &Node| item.get(&field.key).unwrap_or(item).clone();
            field.value = Node {
                span: list.span.clone(),
                data: Data::List(list.items().iter().map(end).collect()),
            };
        }
        Ok(Node {
            span: first.span.clone(),
            data: Data::Table(fields),
        })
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
            (Kind::Vector { length }, Data::List(items)) if items.len() == *length => {
                Value::Vector(self.numbers(name, items)?)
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

    fn ease(&self, node: &Node) -> Result<Ease> {
        let short = squashed(node.text().unwrap_or_default());
        Ok(
            match short.replace("quadratic", "").replace("quad", "").as_str() {
                "in" | "easein" => Ease::In,
                "out" | "easeout" => Ease::Out,
                "inout" | "ease" | "smooth" | "smoothstep" => Ease::InOut,
                _ => EASES[self.word("ease", &EASES.map(|(word, _)| word), node)?].1,
            },
        )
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

/// The two ends of a keyframe in one form, so that they can be mixed.
fn matched_ends(from: Value, to: Value) -> Option<[Value; 2]> {
    let in_space =
        |vector: Vec<f32>| Value::Vector(vector.into_iter().chain([0.0]).take(3).collect());
    match (from, to) {
        (Value::Picture(_), _) | (_, Value::Picture(_)) => None,
        (Value::Stops(from), Value::Stops(to)) if from.len() != to.len() => None,
        (Value::Color(from), Value::Stops(to)) => {
            Some([vec![from; to.len()], to].map(Value::Stops))
        }
        (Value::Stops(from), Value::Color(to)) => {
            let to = vec![to; from.len()];
            Some([from, to].map(Value::Stops))
        }
        (Value::Vector(from), Value::Vector(to)) if from.len() != to.len() => {
            Some([from, to].map(in_space))
        }
        ends => Some(ends.into()),
    }
}
