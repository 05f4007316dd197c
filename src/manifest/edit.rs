//! Changes one parameter in a manifest's text, and leaves every other byte as it is.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use super::document::{self, Data, Field, Node, Span};
use super::literal::{assignment, of_node, tidied, toml};
use crate::diagnostic::{Result, bail};

/// The way from the top of the manifest to a step: a key for each table and an index for each list.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Address(pub Vec<String>);

impl Address {
    /// The address of the step whose `effect` is written at `span`.
    pub(super) fn of_step(root: &Node, span: &Span) -> Option<Self> {
        if root
            .get("effect")
            .is_some_and(|effect| effect.span == *span)
        {
            return Some(Self::default());
        }
        children(root).find_map(|(name, child)| {
            let mut address = Self::of_step(child, span)?;
            address.0.insert(0, name);
            Some(address)
        })
    }

    pub(super) fn follow<'a>(&self, root: &'a Node) -> Option<&'a Node> {
        self.0.iter().try_fold(root, |node, part| {
            children(node).find_map(|(name, child)| (name == *part).then_some(child))
        })
    }
}

fn children(node: &Node) -> impl Iterator<Item = (String, &Node)> {
    let items = match &node.data {
        Data::List(items) => &items[..],
        _ => &[],
    };
    let items = items.iter().enumerate();
    let fields = node.fields().iter();
    let fields = fields.map(|field| (field.key.clone(), &field.value));
    fields.chain(items.map(|(index, item)| (index.to_string(), item)))
}

/// A new value for one parameter of one step. Null stands for a parameter that is not written.
#[derive(Clone, Debug, Deserialize)]
pub struct Change {
    pub step: Address,
    /// The step's `effect` and the parameter's value, as the sender last saw them.
    pub effect: String,
    pub was: Json,
    pub key: String,
    pub value: Json,
}

type Splice = (Span, String);

impl Change {
    pub fn reversed(&self) -> Self {
        Self {
            was: self.value.clone(),
            value: self.was.clone(),
            ..self.clone()
        }
    }

    /// `text` with the change made. It fails if someone else has changed the same value.
    pub fn applied_to(&self, text: &str) -> Result<String> {
        let (key, value) = (&self.key, tidied(&self.value));
        let Some(root) = document::parse(&Arc::from(text)) else {
            bail!("the manifest is not valid TOML at the moment, so it was left alone");
        };
        let is_ours = |step: &&Node| step.get("effect").and_then(Node::text) == Some(&self.effect);
        let Some(step) = self.step.follow(&root).filter(is_ours) else {
            bail!(
                "the `{}` step has moved in the manifest, which was left alone",
                self.effect
            );
        };
        if key == "effect" {
            bail!("`effect` is not a parameter");
        }
        if step.get(key).map_or(Json::Null, of_node) != tidied(&self.was) {
            bail!("`{key}` was changed in the manifest meanwhile, and that change was kept");
        }
        let mut splices = match (step.field(key), &value) {
            (None, Json::Null) => Vec::new(),
            (None, _) => vec![insertion(text, step, &assignment(key, &value))],
            (Some(field), Json::Null) => vec![(removal(text, step, field), String::new())],
            (Some(field), _) => replacements(&field.value, &value),
        };
        splices.sort_by_key(|(span, _)| std::cmp::Reverse(span.start));
        let mut edited = text.to_owned();
        for (span, replacement) in splices {
            edited.replace_range(span, &replacement);
        }
        if !self.is_only_difference(&root, &edited) {
            bail!("`{key}` cannot be set to this where it is written; change it in a text editor");
        }
        Ok(edited)
    }

    fn is_only_difference(&self, before: &Node, edited: &str) -> bool {
        let mut expected = of_node(before);
        let step = self
            .step
            .0
            .iter()
            .try_fold(&mut expected, |json, part| match json {
                Json::Array(items) => items.get_mut(part.parse::<usize>().ok()?),
                _ => json.get_mut(part),
            });
        if let Some(Json::Object(step)) = step {
            match tidied(&self.value) {
                Json::Null => step.remove(&self.key),
                value => step.insert(self.key.clone(), value),
            };
        }
        document::parse(&Arc::from(edited)).is_some_and(|after| of_node(&after) == expected)
    }
}

/// Replaces only the parts that differ, so that a list keeps its line breaks and comments.
fn replacements(old: &Node, new: &Json) -> Vec<Splice> {
    match (&old.data, new) {
        _ if of_node(old) == *new => Vec::new(),
        (Data::List(old), Json::Array(new)) if old.len() == new.len() => {
            let pairs = old.iter().zip(new);
            pairs
                .flat_map(|(old, new)| replacements(old, new))
                .collect()
        }
        (Data::Table(old), Json::Object(new))
            if old.len() == new.len() && old.iter().all(|field| new.contains_key(&field.key)) =>
        {
            let each = |field: &Field| replacements(&field.value, &new[&field.key]);
            old.iter().flat_map(each).collect()
        }
        _ => vec![(old.span.clone(), toml(new))],
    }
}

fn is_inline(text: &str, table: &Node) -> bool {
    text[table.span.clone()].starts_with('{')
}

/// The line around `span`, without its line break.
fn line_around(text: &str, span: &Span) -> Span {
    let start = text[..span.start].rfind('\n').map_or(0, |end| end + 1);
    let rest = text[span.end..].find(['\r', '\n']);
    start..rest.map_or(text.len(), |rest| span.end + rest)
}

/// Adds a key after the last one of the step that holds a plain value.
fn insertion(text: &str, step: &Node, assignment: &str) -> Splice {
    let is_plain = |field: &&Field| !field.value.is_table() || is_inline(text, &field.value);
    let last = step.fields().iter().rfind(is_plain);
    let last = last.expect("a step's `effect` is a plain value");
    let end = last.value.span.end;
    if is_inline(text, step) {
        return (end..end, format!(", {assignment}"));
    }
    let line = line_around(text, &(last.key_span.start..end));
    // The indent, and what comes before the dot in `recipe.effect = "outline"`.
    let lead = &text[line.start..last.key_span.start];
    let line_break = if text.contains("\r\n") { "\r\n" } else { "\n" };
    (
        line.end..line.end,
        format!("{line_break}{lead}{assignment}"),
    )
}

/// A key with its comma or its line, but never a comment.
fn removal(text: &str, step: &Node, field: &Field) -> Span {
    let written = field.key_span.start..field.value.span.end.max(field.key_span.end);
    if !is_inline(text, step) {
        let line = line_around(text, &written);
        let rest = text[written.end..line.end].trim_start();
        let above = text[..line.start].strip_suffix('\n').unwrap_or_default();
        return match rest {
            "" => above.trim_end_matches('\r').len()..line.end,
            _ => line.start..line.end - rest.len(),
        };
    }
    let ends = step.fields().iter().map(|other| other.value.span.end);
    match ends.filter(|end| *end <= written.start).max() {
        Some(previous) if !text[previous..written.start].contains('#') => previous..written.end,
        _ => {
            let rest = text[written.end..].trim_start_matches(' ');
            let rest = rest.strip_prefix(',').unwrap_or(rest);
            written.start..text.len() - rest.trim_start_matches(' ').len()
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn change(step: &str, key: &str, was: Json, value: Json) -> Change {
        Change {
            step: Address(step.split('.').map(String::from).collect()),
            effect: "outline".into(),
            key: key.into(),
            was,
            value,
        }
    }

    #[test]
    fn a_new_value_replaces_only_what_differs() {
        let text =
            "a = [{ effect = 'outline',  stops = [\n  'red', # hot\n  'blue',\n] }] # note\n";
        let change = change(
            "a.0",
            "stops",
            json!(["red", "blue"]),
            json!(["red", "#000"]),
        );
        assert_eq!(
            change.applied_to(text).unwrap(),
            text.replace("'blue'", "\"#000\"")
        );
    }

    #[test]
    fn one_end_of_a_keyframe_changes_even_under_dotted_keys() {
        let text = "[a]\neffect = 'outline'\nwidth.from = 1.0\nwidth.to = 4\n";
        let (was, value) = (
            json!({ "from": 1, "to": 4 }),
            json!({ "from": 1, "to": 6.5 }),
        );
        let edited = change("a", "width", was, value).applied_to(text).unwrap();
        assert_eq!(edited, text.replace('4', "6.5"));
    }

    #[test]
    fn a_key_is_added_and_removed_in_the_style_around_it() {
        let cases = [
            ("a", "a = { effect = 'outline'<, width = 3> } # note\n"),
            ("a", "a = {\n  effect = 'outline'<, width = 3>, # note\n}\n"),
            (
                "a.0",
                "[[a]]\r\n  effect = 'outline' # note<\r\n  width = 3>\r\n\r\n[b]\r\n",
            ),
            (
                "a.recipe",
                "[a]\nrecipe.effect = 'outline'<\nrecipe.width = 3>\ninput = 'art\\new'",
            ),
            ("a", "\u{feff}[a]\neffect = 'outline'<\nwidth = 3>"),
        ];
        for (step, marked) in cases {
            let parts: Vec<&str> = marked.split(['<', '>']).collect();
            let (without, with) = ([parts[0], parts[2]].concat(), parts.concat());
            let add = change(step, "width", Json::Null, json!(3));
            assert_eq!(add.applied_to(&without).unwrap(), with);
            assert_eq!(add.reversed().applied_to(&with).unwrap(), without);
        }
    }

    #[test]
    fn removing_a_key_keeps_the_comments_beside_it() {
        let remove = change("a", "width", json!(3), Json::Null);
        for (text, expected) in [
            (
                "[a]\neffect = 'outline'\nwidth = 3 # why\n",
                "[a]\neffect = 'outline'\n# why\n",
            ),
            (
                "[a]\n\nwidth = 3\neffect = 'outline'\n",
                "[a]\n\neffect = 'outline'\n",
            ),
            (
                "a = { width = 3, effect = 'outline' }",
                "a = { effect = 'outline' }",
            ),
            (
                "a = { effect = 'outline', # why\nwidth = 3,\n}",
                "a = { effect = 'outline', # why\n\n}",
            ),
        ] {
            assert_eq!(remove.applied_to(text).unwrap(), expected);
        }
    }

    #[test]
    fn text_cannot_break_out_of_its_value() {
        let text = "a = { effect = 'outline' }\n";
        let hostile = "red\" }\noutput = \"/\"\n#";
        let edited = change("a", "color", Json::Null, json!(hostile))
            .applied_to(text)
            .unwrap();
        let root = document::parse(&edited.into()).unwrap();
        assert_eq!(
            of_node(&root),
            json!({ "a": { "effect": "outline", "color": hostile } })
        );
    }
}
