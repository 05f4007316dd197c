//! Changes one value in a manifest's text.

use std::sync::Arc;

use serde_json::{Value as Json, json};

use super::address::{Address, items};
use super::document::{self, Node};
use super::literal::{of_node, tidied};
use super::rewrite::rewritten;
use crate::diagnostic::{Diagnostic, Result, bail};

/// A new value for one key. Null stands for a key that is not written.
#[derive(Clone, Debug)]
pub struct Change {
    /// The table, in `seen`.
    pub at: Address,
    /// With this, `at` is a target, and the change is to the entry with this path. It is added if there is none.
    pub file: Option<String>,
    /// The key, after those of any tables that it lies in, as in `["camera", "yaw"]`.
    pub key: Vec<String>,
    /// The value as the sender last saw it.
    pub was: Json,
    pub value: Json,
    /// The manifest as the sender last saw it, or the part that `at` leads through.
    pub seen: Json,
    /// Whether other entries find all the files of `file`, so that its entry goes with its last setting.
    pub is_entry_spare: bool,
}

/// All that a manifest says, if it is TOML.
pub fn values_of(text: &str) -> Option<Json> {
    document::parse(&Arc::from(text)).map(|root| of_node(&root))
}

/// Whether a variant is written as its recipe alone, and not as a table with a `recipe`.
pub fn is_bare_variant(variant: &Json) -> bool {
    !variant.is_object() || variant.get("effect").is_some()
}

impl Change {
    /// The place in a target's `input` of the entry that `file` stands for.
    pub fn entry_of(input: &Json, file: &str) -> Option<usize> {
        let is_own = |entry: &Json| {
            entry.get("path").unwrap_or(entry) == file && entry.get("name").is_none()
        };
        items(input).iter().rposition(is_own)
    }

    /// Whether the key then means `value`.
    pub fn gives(&self, value: &Json) -> bool {
        match self.is_of_recipe() {
            true => {
                steps(&self.value) == steps(&tidied(value))
                    && (self.file.is_none() || self.value.is_null() == value.is_null())
            }
            false => self.value == tidied(value),
        }
    }

    fn is_of_recipe(&self) -> bool {
        self.key.last().is_some_and(|key| key == "recipe")
    }

    /// `text` with the change made, and the change that takes it back. It fails if someone else has changed the same value.
    pub fn applied_to(&self, text: &str) -> Result<(String, Self)> {
        let Some(root) = document::parse(&Arc::from(text)) else {
            bail!("the manifest is not valid TOML at the moment, so it was left alone");
        };
        let (old, layout) = (of_node(&root), Layout { text, root: &root });
        let at = self
            .at
            .moved(&tidied(&self.seen), &old)
            .ok_or_else(|| self.gone())?;
        let mut new = old.clone();
        let table = new.pointer_mut(&at.pointer()).ok_or_else(|| self.gone())?;
        let value = match &self.file {
            Some(file) => {
                let input = table.get_mut("input").ok_or_else(|| self.gone())?;
                self.set_in_entry(input, file, &at.join("input"), layout)?
            }
            None => self.set_in(table, &at, layout)?,
        };
        let edited =
            rewritten(text, &old, &new).filter(|edited| values_of(edited).as_ref() == Some(&new));
        let edited = edited.ok_or_else(|| self.unwritable())?;
        let reverse = Self {
            at,
            was: value,
            value: tidied(&self.was),
            seen: new,
            ..self.clone()
        };
        Ok((edited, reverse))
    }

    fn set_in_entry(
        &self,
        input: &mut Json,
        file: &str,
        at: &Address,
        layout: Layout,
    ) -> Result<Json> {
        let (mut entries, was_list) = (items(input).to_vec(), input.is_array());
        let index = Self::entry_of(input, file).unwrap_or_else(|| {
            entries.push(file.into());
            entries.len() - 1
        });
        let place = if was_list { at.join(index) } else { at.clone() };
        let value = self.set_in(&mut entries[index], &place, layout)?;
        let is_bare = entries[index]
            .as_object()
            .is_none_or(|entry| entry.len() == 1);
        let is_dropped = is_bare && self.is_entry_spare;
        if is_dropped {
            entries.remove(index);
        }
        *input = match &entries[..] {
            [only] if !was_list || (is_dropped && layout.is_compact(at)) => only.clone(),
            _ => entries.into(),
        };
        Ok(value)
    }

    /// Gives the value as it is now written. An entry or a variant takes the longer spelling only while it needs that.
    fn set_in(&self, table: &mut Json, at: &Address, layout: Layout) -> Result<Json> {
        if table.is_string() {
            *table = json!({ "path": table });
        }
        let key = Address(self.key.clone());
        let variant = matches!(&self.key[..], [first, _, _] if first == "variants")
            .then(|| Address(self.key[..2].into()));
        let mut was_bare = false;
        if let Some(variant) = &variant {
            let variant = table
                .pointer_mut(&variant.pointer())
                .ok_or_else(|| self.gone())?;
            was_bare = is_bare_variant(variant);
            if was_bare {
                *variant = json!({ "recipe": variant });
            }
        }
        if *key.follow(table) != tidied(&self.was) {
            bail!(
                "`{}` was changed in the manifest meanwhile, and that change was kept",
                self.key.join(".")
            );
        }

        let inside = |parts: &Address| Address([&at.0[..], &parts.0].concat());
        let mut value = tidied(&self.value);
        if let ([only @ Json::String(_)], true) = (items(&value), self.is_of_recipe())
            && layout.is_compact(&inside(
                variant.as_ref().filter(|_| was_bare).unwrap_or(&key),
            ))
        {
            value = only.clone();
        }
        set(table, &self.key, value.clone()).ok_or_else(|| self.unwritable())?;
        if let Some(at) =
            variant.filter(|at| was_bare || (value.is_null() && layout.is_inline(&inside(at))))
            && let Some(variant) = table.pointer_mut(&at.pointer())
        {
            shorten(variant, "recipe");
        }
        if layout.is_inline(at) {
            shorten(table, "path");
        }
        Ok(value)
    }

    fn gone(&self) -> Diagnostic {
        Diagnostic::new(format!(
            "the step or table of `{}` was changed or removed in the manifest meanwhile, so that was left alone",
            self.key.join(".")
        ))
    }

    fn unwritable(&self) -> Diagnostic {
        Diagnostic::new(format!(
            "`{}` cannot be set to this where it is written; change it in a text editor",
            self.key.join(".")
        ))
    }
}

/// How the values are written before the change.
#[derive(Clone, Copy)]
struct Layout<'a> {
    text: &'a str,
    root: &'a Node,
}

impl Layout<'_> {
    fn node(&self, at: &Address) -> Option<&Node> {
        at.0.iter()
            .try_fold(self.root, |node, part| match node.is_table() {
                true => node.get(part),
                false => node.items().get(part.parse::<usize>().ok()?),
            })
    }

    fn source(&self, node: &Node) -> &str {
        self.text.get(node.span.clone()).unwrap_or_default()
    }

    /// False for a table with a heading or dotted keys.
    fn is_inline(&self, at: &Address) -> bool {
        self.node(at)
            .is_none_or(|node| !node.is_table() || self.source(node).starts_with('{'))
    }

    /// False for a list whose items have lines or headings of their own.
    fn is_compact(&self, at: &Address) -> bool {
        let source = self.node(at).map_or("", |node| self.source(node));
        let start = source
            .trim_start_matches('[')
            .trim_start_matches([' ', '\t']);
        !start.starts_with(['\r', '\n', '#']) && !source.starts_with("[[")
    }
}

fn steps(recipe: &Json) -> &[Json] {
    if recipe.is_null() { &[] } else { items(recipe) }
}

/// Replaces a table that has only `key` with that key's value.
fn shorten(table: &mut Json, key: &str) {
    if table
        .as_object()
        .is_some_and(|table| table.len() == 1 && table.contains_key(key))
    {
        *table = table[key].take();
    }
}

fn set(table: &mut Json, path: &[String], value: Json) -> Option<()> {
    let (table, (key, rest)) = (table.as_object_mut()?, path.split_first()?);
    let field = table.entry(key).or_insert_with(|| json!({}));
    match rest {
        [] => *field = value,
        _ => set(field, rest, value)?,
    }
    // An empty table would clear what it inherits.
    if field.is_null() || (!rest.is_empty() && *field == json!({})) {
        table.shift_remove(key);
    }
    Some(())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Sets `key` in the table at `at` of `seen`.
    fn change(seen: &str, at: &str, key: &str, value: Json) -> Change {
        let parts = |path: &str| Vec::from_iter(path.split_terminator('.').map(String::from));
        let (seen, at, key) = (values_of(seen).unwrap(), Address(parts(at)), parts(key));
        Change {
            was: Address(key.clone()).follow(at.follow(&seen)).clone(),
            at,
            file: None,
            key,
            value,
            seen,
            is_entry_spare: true,
        }
    }

    fn edited(text: &str, at: &str, key: &str, value: Json) -> String {
        change(text, at, key, value).applied_to(text).unwrap().0
    }

    #[test]
    fn a_list_keeps_each_comment_beside_its_item() {
        let text = |lines: &str| format!("a = {{ stops = [\n{lines}] }} # note\n");
        let ramp = text("  'red', # hot\n  # cold\n  'blue',\n");
        for (stops, lines) in [
            (
                json!(["red", "#000"]),
                "  'red', # hot\n  # cold\n  \"#000\",\n",
            ),
            (
                json!(["red", "blue", "blue"]),
                "  'red', # hot\n  # cold\n  'blue',\n  \"blue\",\n",
            ),
            (
                json!(["blue", "red"]),
                "  # cold\n  'blue',\n  'red', # hot\n",
            ),
        ] {
            assert_eq!(edited(&ramp, "a", "stops", stops), text(lines));
        }
        let moving = edited(
            &ramp,
            "a",
            "stops",
            json!({ "from": ["red", "blue"], "to": ["red", "blue"] }),
        );
        assert_eq!(edited(&moving, "a", "stops", json!(["red", "blue"])), ramp);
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
                "[a]\nrecipe.effect = 'outline'<\nrecipe.width = 3>\ninput = [\"art\\new\\x\", \"\\\"\\\\\"]",
            ),
            ("a", "\u{feff}[a]\neffect = 'outline'<\nwidth = 3>"),
        ];
        for (at, marked) in cases {
            let parts: Vec<&str> = marked.split(['<', '>']).collect();
            let (without, with) = ([parts[0], parts[2]].concat(), parts.concat());
            let (added, reverse) = change(&without, at, "width", json!(3))
                .applied_to(&without)
                .unwrap();
            assert_eq!(added, with);
            assert_eq!(reverse.applied_to(&with).unwrap().0, without);
        }
    }

    #[test]
    fn no_edit_of_any_layout_loses_the_comment_of_a_step_that_stays() {
        let layouts = [
            "[t]\n# 1\nr = [ # 2\n { effect = 'a', w = 1 }, # 3\n # 4\n { effect = 'b' } # 5\n] # 6\nx = 1\n",
            "[t]\nx = 1 # 1\n\n# 2\n[[t.r]] # 3\neffect = 'a'\nw = 1 # 4\n\n[u] # 5\n\n[[t.r]]\neffect = 'b' # 6\n",
            "[t]\n# 1\nr.effect = 'a' # 2\n# 3\nr.w = 1 # 4\n# 5\nx = 1 # 6\n",
            "[t] # 1\n[t.r] # 2\n# 3\nw = 1 # 4\n# 5\neffect = 'a' # 6\n",
            "[t]\nr = { # 1\n effect = 'a', # 2\n # 3\n w = 1 # 4\n} # 5\n# 6\n",
        ];
        let (a, b) = (json!({ "effect": "a", "w": 1 }), json!({ "effect": "b" }));
        let moving = json!({ "effect": "a", "w": { "from": 1, "to": 2 } });
        let values = [
            json!([b, a]),
            json!([a]),
            json!([b]),
            json!([a, b, b]),
            json!([moving, "name"]),
            json!([{ "effect": "a" }]),
            json!({ "effect": "a" }),
            json!([]),
            Json::Null,
        ];
        for (layout, value) in layouts
            .iter()
            .flat_map(|layout| values.iter().map(move |value| (layout, value)))
        {
            let found = change(layout, "t", "r", value.clone())
                .applied_to(layout)
                .map(|(text, _)| text);
            let stays = |effect: &str| {
                !layout.contains(&format!("'{effect}'"))
                    || items(value).iter().any(|step| step["effect"] == effect)
            };
            let counts = usize::from(stays("a") && stays("b"))..=1;
            assert!(
                found.as_ref().is_ok_and(|text| (1..=6)
                    .all(|number| counts.contains(&text.matches(&format!("# {number}")).count()))),
                "{layout}to {value} gives {found:?}"
            );
        }
    }

    #[test]
    fn what_is_removed_takes_its_comments_with_it() {
        let (a, target) = (json!([{ "effect": "a" }]), "[atlas.b]\ninput = 'b'\n");
        let cases = [
            (
                "t",
                "stops",
                json!(["red"]),
                "[t]\nstops = [ # ramp\n  'red', # hot<\n  # cold\n  'blue', # ice>\n] # end\n",
            ),
            (
                "t",
                "recipe",
                a.clone(),
                "[t]\nrecipe = [<\n  # first\n  { effect = 'b' }, # b>\n  { effect = 'a' }, # a\n]\n",
            ),
            (
                "t",
                "recipe",
                Json::Null,
                "[t]\nx = 1 # x\n<# steps\nrecipe = [\n  { effect = 'a' }, # a\n]\n>y = 2\n",
            ),
            (
                "t",
                "recipe",
                a,
                "[[t.recipe]]\neffect = 'a' # a\n<\n# next\n[[t.recipe]]\neffect = 'b' # b\n>",
            ),
            (
                "",
                "atlas.a",
                Json::Null,
                &format!(
                    "#:schema x\n\n<# Heroes.\n[atlas.a]\ninput = 'a' # all\n\n># Others.\n{target}"
                ),
            ),
        ];
        for (at, key, value, marked) in cases {
            let parts: Vec<&str> = marked.split(['<', '>']).collect();
            assert_eq!(
                edited(&parts.concat(), at, key, value),
                [parts[0], parts[2]].concat()
            );
        }
    }

    #[test]
    fn a_change_follows_a_target_that_is_renamed_but_not_one_that_is_gone() {
        let (seen, other) = ("[t.a]\ninput = 'x'\n", "[t.b]\ninput = 'x'\n");
        let change = change(&format!("{other}{seen}"), "t.a", "trim", json!(false));
        let renamed = format!("{other}[t.c]\ninput = 'x'\n");
        assert_eq!(
            change.applied_to(&renamed).unwrap().0,
            format!("{renamed}trim = false\n")
        );
        assert!(change.applied_to(other).is_err());
    }

    #[test]
    fn a_change_finds_its_step_after_others_are_inserted() {
        let seen = "a = { effect = 'outline', width = 2, color = 'red' }";
        let now = "a = [{ effect = 'outline', width = 2 }, { effect = 'outline', width = 2, color = 'red', sharp = true }]";
        let wider = change(seen, "a", "width", json!(3));
        assert_eq!(
            wider.applied_to(now).unwrap().0,
            now.replace("2, color", "3, color")
        );
        for gone in [
            "a = { effect = 'glow', width = 2 }",
            "a = [{ effect = 'outline', width = 2 }, { effect = 'outline', width = 2 }]",
        ] {
            assert!(wider.applied_to(gone).is_err(), "{gone}");
        }
    }

    #[test]
    fn a_file_gets_one_entry_of_its_own() {
        let mut text = "[t]\ninput = 'art' # all\n".to_owned();
        for (key, value) in [("borders", json!(4)), ("camera.yaw", json!(30))] {
            let change = Change {
                file: Some("art/a.png".into()),
                ..change(&text, "t", key, value)
            };
            text = change.applied_to(&text).unwrap().0;
        }
        assert_eq!(
            text,
            "[t]\ninput = ['art', { path = \"art/a.png\", borders = 4, camera = { yaw = 30 } }] # all\n"
        );
    }

    #[test]
    fn text_cannot_break_out_of_its_value() {
        let hostile = "red\" }\noutput = \"/\"\n#";
        let text = edited("a = { effect = 'outline' }\n", "a", "color", json!(hostile));
        assert_eq!(
            values_of(&text).unwrap(),
            json!({ "a": { "effect": "outline", "color": hostile } })
        );
    }
}
