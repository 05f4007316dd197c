//! Reading values that change over time.

use std::collections::BTreeSet;

use super::document::{Data, Node};
use super::reader::Reader;
use super::spelling::{squashed, suggest};
use super::values::can_move;
use crate::diagnostic::Result;
use crate::keyframe::{Ease, Keyed};
use crate::limits;
use crate::shader::{Bounds, Kind, Value};

pub const EASES: [(&str, Ease); 4] = [
    ("linear", Ease::Linear),
    ("ease_in", Ease::In),
    ("ease_out", Ease::Out),
    ("ease_in_out", Ease::InOut),
];

const FIELDS: [&str; 6] = ["from", "to", "keys", "start", "end", "ease"];
const TIME: Kind = Kind::Number(Bounds {
    range: [0.0, 1.0],
    slider: [0.0, 1.0],
});

impl Reader<'_> {
    /// A value or a keyframe.
    pub(super) fn keyed(&mut self, name: &str, kind: &Kind, node: &Node) -> Option<Keyed<Value>> {
        if matches!(
            kind,
            Kind::Vector { .. } | Kind::Direction | Kind::Ramp | Kind::Palette
        ) && let Data::List(items) = &node.data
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
        for field in node
            .fields()
            .iter()
            .filter(|field| !FIELDS.contains(&field.key.as_str()))
        {
            let report = self.error(
                &field.key_span,
                format!("a keyframe has no key `{}`", field.key),
            );
            self.errors.push(suggest(report, &field.key, FIELDS));
            has_typo = true;
        }
        let keys = match node.get("keys") {
            Some(keys) => self.key_list(name, kind, node, keys),
            None => self.ends(name, kind, node, has_typo),
        };
        let ease = node.get("ease").map(|ease| self.ease(ease));
        let ease = self.keep(ease.unwrap_or(Ok(Ease::Linear)));
        let [start, end] = [("start", 0.0), ("end", 1.0)].map(|(key, default)| {
            node.get(key)
                .map_or(Some(default), |time| self.time(key, time))
        });
        let (mut keys, start, end) = (keys?, start?, end?);
        if start > end {
            self.report(
                &node.span,
                format!("this keyframe's `start`, {start}, is after its `end`, {end}"),
            );
        } else if !make_alike(&mut keys) {
            self.report(
                &node.span,
                "a keyframe's ends must be numbers or colours, as many in one as in the other",
            );
        } else {
            keys.iter_mut()
                .for_each(|(time, _)| *time = start * (1.0 - *time) + end * *time);
            return Some(Keyed::Moving { keys, ease: ease? });
        }
        None
    }

    fn time(&mut self, name: &str, node: &Node) -> Option<f32> {
        match self.value(name, &TIME, node)? {
            Value::Number(time) => Some(time as f32),
            _ => None,
        }
    }

    fn ends(
        &mut self,
        name: &str,
        kind: &Kind,
        node: &Node,
        has_typo: bool,
    ) -> Option<Vec<(f32, Value)>> {
        let [from, to] = ["from", "to"].map(|end| {
            if node.get(end).is_none() && !has_typo {
                self.report(&node.span, format!("this keyframe has no `{end}`"));
            }
            self.value(name, kind, node.get(end)?)
        });
        Some(vec![(0.0, from?), (1.0, to?)])
    }

    fn key_list(
        &mut self,
        name: &str,
        kind: &Kind,
        keyframe: &Node,
        list: &Node,
    ) -> Option<Vec<(f32, Value)>> {
        if let Some(end) = keyframe.field("from").or(keyframe.field("to")) {
            self.report(
                &end.key_span,
                format!("a keyframe with `keys` cannot have a `{}`", end.key),
            );
        }
        if !(2..=limits::KEYS).contains(&list.items().len()) {
            self.errors.push(self.mismatch(
                "keys",
                &format!("a list of 2 to {} keys", limits::KEYS),
                list,
            ));
            return None;
        }
        let mut keys: Vec<(f32, Value)> = Vec::new();
        for item in list.items() {
            let [time, value] = item.items() else {
                self.report(
                    &item.span,
                    "each of `keys` is a time from 0 to 1 and a value, as in [0.2, \"red\"]",
                );
                return None;
            };
            let key = (self.time("time", time)?, self.value(name, kind, value)?);
            if let Some((earlier, _)) = keys.last().filter(|(earlier, _)| *earlier > key.0) {
                self.report(
                    &time.span,
                    format!(
                        "`keys` must be in order of time, but {} comes after {earlier}",
                        key.0
                    ),
                );
                return None;
            }
            keys.push(key);
        }
        Some(keys)
    }

    /// `[{ from = a, to = b }, c]` as `{ from = [a, c], to = [b, c] }`. `first` is the list's first keyframe.
    fn keyframe_of_lists(&self, list: &Node, first: &Node) -> Result<Node> {
        let manner = |keyframe: &Node| {
            let ease = keyframe.get("ease").map(|ease| self.ease(ease));
            let span = ["start", "end"].map(|key| keyframe.get(key).map(Node::description));
            let others = keyframe.fields().iter().filter(|field| field.key != "ease");
            let keys: BTreeSet<String> = others.map(|field| field.key.clone()).collect();
            ease.unwrap_or(Ok(Ease::Linear))
                .map(|ease| (ease, keys, span))
        };
        for keyframe in list.items().iter().filter(|item| item.is_table()) {
            if manner(keyframe)? != manner(first)? {
                let message =
                    "the keyframes of one list must have the same keys, `ease`, `start` and `end`";
                return Err(self.error(&keyframe.span, message));
            }
        }
        if let Some(keys) = first.field("keys") {
            return Err(self.error(
                &keys.key_span,
                "`keys` must stand for the whole list, as in { keys = [[0, [1, 2]], [1, [3, 4]]] }",
            ));
        }
        let mut fields = first.fields().to_vec();
        for field in fields
            .iter_mut()
            .filter(|field| matches!(field.key.as_str(), "from" | "to"))
        {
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
}

/// Puts all values in one form, so that they can be mixed. False if they have none.
fn make_alike(keys: &mut [(f32, Value)]) -> bool {
    let length = |value: &Value| match value {
        Value::Stops(stops) => stops.len(),
        Value::Vector(vector) => vector.len(),
        _ => 0,
    };
    let longest = keys
        .iter()
        .map(|(_, value)| length(value))
        .max()
        .unwrap_or(0);
    keys.iter_mut().all(|(_, value)| {
        match value {
            Value::Picture(_) => return false,
            Value::Color(color) if longest > 0 => *value = Value::Stops(vec![*color; longest]),
            // A direction may leave out its z.
            Value::Vector(vector) => vector.resize(longest, 0.0),
            _ => {}
        }
        length(value) == longest
    })
}
