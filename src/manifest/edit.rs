//! Changes one value in a manifest's text.

use std::sync::Arc;

use serde::Deserialize;
use serde_json::{Value as Json, json};

use super::address::{Address, items};
use super::document;
use super::literal::{of_node, tidied};
use super::rewrite::rewritten;
use crate::diagnostic::{Diagnostic, Result, bail};

/// A new value for one key. Null stands for a key that is not written.
#[derive(Clone, Debug, Deserialize)]
pub struct Change {
    /// The table, in `seen`.
    pub at: Address,
    /// With this, `at` is a target, and the change is to the entry of this one file. It is added if there is none.
    pub file: Option<String>,
    /// The key, after those of any tables that it lies in, as in `["camera", "yaw"]`.
    pub key: Vec<String>,
    /// The value as the sender last saw it.
    pub was: Json,
    pub value: Json,
    /// The manifest as the sender last saw it, or the part that `at` leads through.
    pub seen: Json,
}

fn values_of(text: &str) -> Option<Json> {
    document::parse(&Arc::from(text)).map(|root| of_node(&root))
}

impl Change {
    /// `text` with the change made, and the change that takes it back. It fails if someone else has changed the same value.
    pub fn applied_to(&self, text: &str) -> Result<(String, Self)> {
        let name = self.key.join(".");
        let Some(old) = values_of(text) else {
            bail!("the manifest is not valid TOML at the moment, so it was left alone");
        };
        let gone = || {
            Diagnostic::new(format!(
                "the step or table of `{name}` was changed or removed in the manifest meanwhile, so that was left alone"
            ))
        };
        let at = self.at.moved(&tidied(&self.seen), &old).ok_or_else(gone)?;
        let mut new = old.clone();
        let mut table = new.pointer_mut(&at.pointer()).ok_or_else(gone)?;
        if let Some(file) = &self.file {
            table = own_entry(table.get_mut("input").ok_or_else(gone)?, file);
        }
        if table.is_string() {
            *table = json!({ "path": table });
        }
        if *Address(self.key.clone()).follow(table) != tidied(&self.was) {
            bail!("`{name}` was changed in the manifest meanwhile, and that change was kept");
        }
        let edited =
            set(table, &self.key, tidied(&self.value)).and_then(|()| rewritten(text, &old, &new));
        let Some(edited) = edited.filter(|edited| values_of(edited).as_ref() == Some(&new)) else {
            bail!("`{name}` cannot be set to this where it is written; change it in a text editor");
        };
        let reverse = Self {
            at,
            file: self.file.clone(),
            key: self.key.clone(),
            was: self.value.clone(),
            value: self.was.clone(),
            seen: new,
        };
        Ok((edited, reverse))
    }
}

fn own_entry<'a>(input: &'a mut Json, file: &str) -> &'a mut Json {
    let mut entries = items(input).to_vec();
    let is_own =
        |entry: &Json| entry.get("path").unwrap_or(entry) == file && entry.get("name").is_none();
    let index = entries.iter().rposition(is_own).unwrap_or_else(|| {
        entries.push(json!({ "path": file }));
        entries.len() - 1
    });
    *input = entries.into();
    &mut input[index]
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
        let parts = |path: &str| Vec::from_iter(path.split('.').map(String::from));
        let (seen, at, key) = (values_of(seen).unwrap(), Address(parts(at)), parts(key));
        Change {
            was: Address(key.clone()).follow(at.follow(&seen)).clone(),
            at,
            file: None,
            key,
            value,
            seen,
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
    fn no_edit_of_any_layout_loses_a_comment() {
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
            assert!(
                found
                    .as_ref()
                    .is_ok_and(|text| (1..=6)
                        .all(|number| text.matches(&format!("# {number}")).count() == 1)),
                "{layout}to {value} gives {found:?}"
            );
        }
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
