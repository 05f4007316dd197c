//! What the manifest says of the picked target or input, as the sections of the page's panel.

use serde::Deserialize;
use serde_json::{Value as Json, json};

use super::fields::{effects, field};
use super::project::{Project, Subject};
use crate::diagnostic::Result;
use crate::manifest::keys::{Family, Key, PICTURE, SPRITE, Shape, VARIANT, VIEW};
use crate::manifest::spelling::composed;
use crate::manifest::{Address, FileSettings, Manifest, Steps, WrittenTarget, can_move, literal};
use crate::plan::Input;

#[derive(Deserialize)]
pub struct Question {
    #[serde(flatten)]
    subject: Subject,
    /// From the last answer, so that each section can say where it was then.
    #[serde(default)]
    seen: Json,
}

struct Panel<'a> {
    manifest: &'a Manifest,
    written: &'a WrittenTarget,
    root: Json,
    /// The target, then each entry that the input takes settings from.
    layers: Vec<Address>,
    inputs: &'a [Input],
    sections: Vec<Json>,
    recipes: Vec<Json>,
}

pub fn panel(project: &Project, question: &Question) -> Result<Json> {
    let (manifest, target) = project.plan_target(&project.read()?, &question.subject.target)?;
    let written = manifest.target(&target.name).expect("it was just planned");
    let input = question
        .subject
        .place(&target)?
        .map(|place| &target.inputs[place]);
    let settings = written.settings(input.map_or(&[], |input| &input.written.entries));
    let (root, family) = (manifest.values(), written.family.name());
    let name = written_key(&root[family], &target.name);
    let seen = json!({ "recipes": root["recipes"], family: { &name: root[family][&name] } });
    let at = Address(vec![family.into(), name]);
    let entries = at.join("input").items(&root);
    let layers = [at]
        .into_iter()
        .chain(
            settings
                .entries
                .iter()
                .map(|&index| entries[index].0.clone()),
        )
        .collect();
    let inputs = input.map_or(&target.inputs[..], std::slice::from_ref);

    let mut panel = Panel {
        manifest: &manifest,
        written,
        root,
        layers,
        inputs,
        sections: Vec::new(),
        recipes: Vec::new(),
    };
    panel.add_recipes(&settings);
    panel.add_settings(input);
    for section in &mut panel.sections {
        let at = Address::deserialize(&section["at"]).unwrap_or_default();
        section["former"] = json!(at.moved(&seen, &literal::tidied(&question.seen)));
    }
    let subject = inputs[0].subject();
    Ok(
        json!({ "seen": seen, "sections": panel.sections, "recipes": panel.recipes, "effects": effects(subject) }),
    )
}

/// A name as the table spells it, whatever the form of its accents.
fn written_key(table: &Json, name: &str) -> String {
    let mut keys = table.as_object().into_iter().flat_map(|table| table.keys());
    keys.find(|key| composed(key) == composed(name))
        .map_or(name, |key| key)
        .into()
}

impl Panel<'_> {
    fn at(&self, address: &Address) -> &Json {
        address.follow(&self.root)
    }

    /// The last layer that sets `key`, or else the target.
    fn owner(&self, key: &str) -> usize {
        self.layers
            .iter()
            .rposition(|layer| self.at(layer).get(key).is_some())
            .unwrap_or(0)
    }

    fn add_recipes(&mut self, settings: &FileSettings) {
        let own = self.layers[self.owner("recipe")].clone();
        self.add_recipe(
            &own,
            "recipe",
            &settings.steps,
            None,
            self.written.family == Family::Flipbook,
        );
        for (name, variant) in &settings.variants {
            let tables = self.layers.iter().rev().map(|layer| layer.join("variants"));
            let mut places = tables.map(|table| (written_key(self.at(&table), name), table));
            let (key, table) = places
                .find(|(key, table)| self.at(table).get(key).is_some())
                .expect("a layer names it");
            let at = table.join(&key);
            if self.at(&at).get("recipe").is_some() {
                self.add_recipe(
                    &at,
                    "recipe",
                    &variant.steps,
                    Some(name),
                    variant.timing.is_some(),
                );
                let fields = self.fields(std::slice::from_ref(&at), VARIANT.iter(), &[]);
                self.sections.push(
                    json!({ "title": "Timing", "at": at, "variant": name, "fields": fields }),
                );
            } else {
                self.add_recipe(&table, &key, &variant.steps, Some(name), false);
            }
        }
    }

    fn add_recipe(
        &mut self,
        table: &Address,
        key: &str,
        steps: &Steps,
        variant: Option<&str>,
        is_timed: bool,
    ) {
        self.recipes.push(json!({ "at": table, "key": [key], "written": self.at(table)[key], "variant": variant }));
        for ((at, lists), written) in self.places(table, key).into_iter().zip(steps) {
            let effect = written.step.as_ref().ok().map(|step| &step.effect);
            let fields = effect
                .iter()
                .flat_map(|effect| &effect.params)
                .map(|param| {
                    json!({
                        "name": param.name,
                        "key": [param.name],
                        "description": param.description,
                        "kind": param.kind,
                        "default": param.default.as_ref().map(literal::of_value),
                        "written": self.at(&at)[&param.name],
                        "movable": is_timed && can_move(&param.kind),
                    })
                });
            let section = json!({
                "title": self.at(&at)["effect"],
                "at": at,
                "description": effect.map_or("", |effect| &effect.description),
                "line": self.manifest.error(&written.span, "").line(),
                "variant": variant,
                "broken": effect.is_none(),
                "lists": lists,
                "fields": Vec::from_iter(fields),
            });
            self.sections.push(section);
        }
    }

    /// Each step of the recipe under `key`, with its place in every list that it lies in, from the innermost.
    fn places(&self, table: &Address, key: &str) -> Vec<(Address, Vec<Json>)> {
        let mut all = Vec::new();
        for (index, (at, item)) in table.join(key).items(&self.root).into_iter().enumerate() {
            let mut steps = match item.as_str() {
                Some(name) => self.places(
                    &Address(vec!["recipes".into()]),
                    &written_key(&self.root["recipes"], name),
                ),
                None => vec![(at, Vec::new())],
            };
            let list = json!({ "at": table, "key": [key], "written": self.at(table)[key], "index": index });
            steps
                .iter_mut()
                .for_each(|(_, lists)| lists.push(list.clone()));
            all.extend(steps);
        }
        all
    }

    fn add_settings(&mut self, input: Option<&Input>) {
        let family = self.written.family;
        let entry_keys = self.applicable(family.entry_keys());
        let mut has_own = false;
        let mut sections = Vec::new();
        for (depth, at) in self.layers.iter().enumerate().skip(1).rev() {
            let entry = self.at(at);
            let path = entry
                .get("path")
                .unwrap_or(entry)
                .as_str()
                .unwrap_or_default();
            let is_alone = input.is_some_and(|input| {
                composed(&crate::manifest::paths::tidy(path)).eq_ignore_ascii_case(&input.path)
            });
            let is_own =
                depth + 1 == self.layers.len() && (is_alone || entry.get("name").is_some());
            has_own |= is_own;
            let title = if is_alone && is_own {
                "This input".into()
            } else {
                format!("Entry {path}")
            };
            sections.push(json!({ "title": title, "at": at, "own": is_own, "fields": self.fields(&self.layers[..=depth], entry_keys.iter().copied(), &[]) }));
        }
        if let Some(input) = input.filter(|_| !has_own) {
            let layers = [&self.layers[..], &[Address(vec![String::new()])]].concat();
            let fields = self.fields(&layers, entry_keys.iter().copied(), &[]);
            sections.insert(0, json!({ "title": "This input", "at": self.layers[0], "file": input.path, "own": true, "fields": fields }));
        }

        let target_keys = self.applicable(family.target_keys());
        let layers = [Address::default(), self.layers[0].clone()];
        sections.push(json!({ "title": "Target", "at": layers[1], "fields": self.fields(&layers, target_keys.iter().copied(), &[]) }));
        for key in target_keys {
            if let Shape::Table(keys) = &key.shape {
                let layers =
                    [&[Address::default()], &self.layers[..=self.owner(key.name)]].concat();
                let title = key.name[..1].to_uppercase() + &key.name[1..];
                sections.push(json!({ "title": title, "at": layers.last(), "description": key.description, "fields": self.fields(&layers, keys.iter(), &[key.name]) }));
            }
        }
        self.sections.extend(sections);
    }

    /// Leaves out the keys for pictures where there are only models, and the other way round.
    fn applicable(&self, mut keys: Vec<&'static Key>) -> Vec<&'static Key> {
        let has = |is_model| self.inputs.iter().any(|input| input.is_model() == is_model);
        let is_in = |key: &Key, group: &[Key]| group.iter().any(|known| known.name == key.name);
        keys.retain(|key| {
            (has(true) || !is_in(key, &VIEW))
                && (has(false) || !(is_in(key, &PICTURE) || is_in(key, &SPRITE)))
        });
        keys
    }

    /// The keys of the last of `layers`, inside the table `within`. What the others set stands as their defaults.
    fn fields<'k>(
        &self,
        layers: &[Address],
        keys: impl Iterator<Item = &'k Key>,
        within: &[&str],
    ) -> Json {
        let describe = |key: &Key| {
            let mut field = field(key)?;
            let path = Address(
                within
                    .iter()
                    .chain([&key.name])
                    .map(|part| part.to_string())
                    .collect(),
            );
            let mut values = layers.iter().rev().map(|layer| path.follow(self.at(layer)));
            field["written"] = values.next()?.clone();
            if let Some(inherited) = values.find(|value| !value.is_null()) {
                field["default"] = inherited.clone();
            }
            field["movable"] = json!(
                self.written.family == Family::Flipbook && matches!(key.shape, Shape::Moving(_))
            );
            field["key"] = json!(path);
            Some(field)
        };
        keys.filter_map(describe).collect()
    }
}
