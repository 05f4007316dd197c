//! Recipes, with the recipes that they name spelled out into steps.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::document::{Data, Node, Span};
use super::keys::SELECTORS;
use super::paths::has_extension;
use super::reader::Reader;
use super::spelling::{composed, folded, suggest};
use super::written::{Steps, WrittenStep};
use crate::diagnostic::{Diagnostic, Result};
use crate::effects::{Effect, SELECTION_KEYS, Selection, Selectors, Step};
use crate::keyframe::Keyed;
use crate::limits::RECIPE_STEPS;

impl<'a> Reader<'a> {
    /// Reads the `[recipes]` table, so that even a recipe that nothing uses is checked.
    pub(super) fn named_recipes(&mut self, node: &'a Node) {
        self.expect_table("recipes", node);
        for field in node.fields() {
            let name = composed(&field.key);
            if self.recipes.written.insert(name, &field.value).is_some() {
                let message = format!("there are two recipes called `{}`", field.key);
                self.report(&field.key_span, message);
            }
        }
        for field in node.fields() {
            self.named_recipe(&field.key, &field.key_span);
        }
    }

    pub(super) fn recipe(&mut self, node: &Node) -> Steps {
        self.steps_of("recipe", node)
    }

    /// A recipe's name, one step, or a list of both.
    pub(super) fn steps_of(&mut self, key: &str, node: &Node) -> Steps {
        let mut steps = Steps::new();
        for item in node.items() {
            match &item.data {
                Data::Text(name) => steps.extend(self.named_recipe(name, &item.span)),
                Data::Table(_) => steps.extend(self.step(item).map(Arc::new)),
                _ => {
                    let expected =
                        "a recipe's name or a list of steps such as { effect = \"outline\" }";
                    self.errors.push(self.mismatch(key, expected, item));
                }
            }
            if !self.allow_length(steps.len(), &item.span) {
                return Steps::new();
            }
        }
        steps
    }

    pub(super) fn allow_length(&mut self, steps: usize, span: &Span) -> bool {
        if steps > RECIPE_STEPS {
            let message = format!("this takes the recipe past the limit of {RECIPE_STEPS} steps");
            self.report(span, message);
        }
        steps <= RECIPE_STEPS
    }

    fn named_recipe(&mut self, name: &str, span: &Span) -> Steps {
        let name = composed(name);
        if let Some(steps) = self.recipes.read.get(&name) {
            return steps.clone();
        }
        let open = &self.recipes.open;
        let report = if let Some(start) = open.iter().position(|open| *open == name) {
            let cycle = open[start..].join(" -> ");
            let message = format!("recipe `{name}` includes itself, in a cycle: {cycle} -> {name}");
            self.error(span, message)
        } else if open.len() > RECIPE_STEPS {
            let message = format!("recipes are nested past the limit of {RECIPE_STEPS} deep");
            self.error(span, message)
        } else if let Some(&node) = self.recipes.written.get(&name) {
            self.recipes.open.push(name.clone());
            let steps = self.recipe(node);
            self.recipes.open.pop();
            self.recipes.read.insert(name, steps.clone());
            return steps;
        } else {
            self.report_missing(self.unknown_recipe(&name, span));
            return Steps::new();
        };
        self.errors.push(report);
        Steps::new()
    }

    fn unknown_recipe(&self, name: &str, span: &Span) -> Diagnostic {
        let report = self.error(span, format!("unknown recipe `{name}`"));
        if Effect::built_in_names().any(|effect| effect == name) || is_shader(name) {
            report.hint(format!("for the effect, write {{ effect = \"{name}\" }}"))
        } else if self.recipes.written.is_empty() {
            report.hint("recipes get their names in a [recipes] table, and this file has none")
        } else {
            suggest(
                report,
                name,
                self.recipes.written.keys().map(String::as_str),
            )
        }
    }

    fn step(&mut self, node: &Node) -> Option<WrittenStep> {
        let Some(name) = node.get("effect") else {
            let report = self.error(&node.span, "this step has no `effect`");
            let hint =
                "a step is { effect = \"outline\", width = 2 }, or a recipe's name in quotes";
            self.errors.push(report.hint(hint));
            return None;
        };
        let mut keyframes = Vec::new();
        let step = self.effect(name)?.map(|effect| Step {
            values: self.parameters(&effect, node, &mut keyframes),
            effect,
            selection: self.selection(node),
            place: Some(self.error(&name.span, "")),
        });
        Some(WrittenStep {
            step,
            span: name.span.clone(),
            keyframes,
        })
    }

    /// `None` if the step has no selector.
    fn selection(&mut self, step: &Node) -> Option<Selection> {
        let [within, except] = SELECTION_KEYS.map(|key| {
            let node = step.get(key).filter(|node| self.expect_table(key, node));
            let values = node.map(|node| {
                self.table(
                    node,
                    &Vec::from_iter(&*SELECTORS),
                    &format!("`{key}`"),
                    None,
                )
            });
            serde_json::from_value::<Selectors>(values.unwrap_or_default().into())
                .expect("each key is declared with the shape of its field")
        });
        Some(Selection {
            within,
            except,
            number: 0,
        })
        .filter(|selection| *selection != Selection::default())
    }

    fn parameters(
        &mut self,
        effect: &Effect,
        step: &Node,
        keyframes: &mut Vec<Span>,
    ) -> BTreeMap<String, Keyed<crate::shader::Value>> {
        let mut values = BTreeMap::new();
        for field in step
            .fields()
            .iter()
            .filter(|field| field.key != "effect" && !SELECTION_KEYS.contains(&&*field.key))
        {
            let Some(param) = effect.params.iter().find(|param| param.name == field.key) else {
                let message = format!("unknown key `{}` for effect `{}`", field.key, effect.name);
                let names = effect
                    .params
                    .iter()
                    .map(|param| param.name.as_str())
                    .chain(SELECTION_KEYS);
                let report = suggest(self.error(&field.key_span, message), &field.key, names);
                self.errors.push(report);
                continue;
            };
            if let Some(value) = self.keyed(&param.name, &param.kind, &field.value) {
                if matches!(value, Keyed::Moving { .. }) {
                    keyframes.push(field.value.span.clone());
                }
                values.insert(param.name.clone(), value);
            }
        }
        values
    }

    /// `None` when the manifest is at fault, and an error when a shader is.
    fn effect(&mut self, node: &Node) -> Option<Result<Arc<Effect>>> {
        let typed = self.text("effect", node)?;
        if let Some(effect) = self.recipes.effects.get(typed) {
            return Some(effect.clone());
        }
        let effect = if is_shader(typed) {
            let path = self.path_on_disk(typed, node);
            let path = self.keep(path)?;
            let text = self.files.read_text(&path);
            text.and_then(|text| Effect::from_shader(&path, &text))
        } else {
            let effect = Effect::built_in(&folded(typed));
            Ok(self.keep(effect.ok_or_else(|| self.unknown_effect(typed, &node.span)))?)
        };
        self.recipes.effects.insert(typed.into(), effect.clone());
        Some(effect)
    }

    fn unknown_effect(&self, typed: &str, span: &Span) -> Diagnostic {
        let report = self.error(span, format!("unknown effect `{typed}`"));
        if self.recipes.written.contains_key(&composed(typed)) {
            report.hint(format!(
                "for the recipe, write the step as \"{typed}\" alone"
            ))
        } else if typed.contains(['/', '\\', '.']) {
            report.hint("a shader of your own is a file that ends in .wgsl")
        } else {
            let names: Vec<&str> = Effect::built_in_names().collect();
            suggest(report, typed, names)
        }
    }
}

fn is_shader(name: &str) -> bool {
    has_extension(name, &["wgsl"])
}
