//! What the manifest says of the picked target or input, as the sections of the page's panel.

use std::sync::Arc;

use serde_json::{Value as Json, json};

use super::fields::{self, declared};
use super::last_build::LastBuild;
use super::project::{Project, place};
use super::protocol::{
    Control, Field, ListPlace, Panel, Question, Recipe, Role, Section, Slot, Step,
};
use super::scopes::{Scope, scopes, written_key};
use crate::diagnostic::Result;
use crate::manifest::keys::{Family, Key, MODEL, PICTURE, SELECTORS, SPRITE, Shape, VARIANT, VIEW};
use crate::manifest::paths::{LAYERED_EXTENSIONS, PACKED_EXTENSIONS, has_extension};
use crate::manifest::{
    Address, FileSettings, Manifest, Steps, WrittenTarget, can_move, is_bare_variant, literal,
};
use crate::plan::Input;

struct Inspector<'a> {
    manifest: &'a Manifest,
    written: &'a WrittenTarget,
    last: &'a LastBuild,
    root: &'a Json,
    scopes: &'a [Scope],
    /// Every input of the target.
    all: Vec<&'a Input>,
    picked: Vec<&'a Input>,
}

pub fn panel(
    project: &Project,
    text: &str,
    last: &LastBuild,
    question: &Question,
) -> Result<Panel> {
    let (manifest, target) = project.plan_target(text, &question.subject.target)?;
    let written = manifest.target(&target.name).expect("it was just planned");
    let input = place(&question.subject, &target)?.map(|place| &target.inputs[place]);
    let settings = written.settings(input.map_or(&[], |input| &input.written.entries));
    let (root, all) = (manifest.values(), Vec::from_iter(&target.inputs));
    let inspector = Inspector {
        manifest: &manifest,
        written,
        last,
        root: &root,
        scopes: &scopes(&project.root, &root, written, &target, input),
        picked: input.map_or(all.clone(), |input| vec![input]),
        all,
    };

    let parts = Family::ALL.map(Family::name).into_iter().chain(["recipes"]);
    let mut panel = Panel {
        seen: parts
            .filter_map(|part| Some((part, root.get(part)?.clone())))
            .collect(),
        sections: Vec::new(),
        recipes: Vec::new(),
        variants: Vec::new(),
        effects: fields::effects(inspector.picked[0].subject()),
    };
    inspector.add_recipes(&mut panel, &settings);
    inspector.add_settings(&mut panel);
    let former = literal::tidied(question.seen.as_ref().unwrap_or_default());
    for section in &mut panel.sections {
        section.former = section.at.moved(&panel.seen, &former);
    }
    Ok(panel)
}

impl Inspector<'_> {
    /// What one scope writes under `key`.
    fn value(&self, depth: usize, key: &[&str]) -> &Json {
        let table = self.scopes[depth].table.as_ref();
        table.map_or(&Json::Null, |table| {
            path(key).follow(table.follow(self.root))
        })
    }

    /// The last scope that sets `key`, or else the target.
    fn owner(&self, key: &[&str]) -> usize {
        let mut depths = 0..self.scopes.len();
        depths
            .rfind(|&depth| !self.value(depth, key).is_null())
            .unwrap_or(0)
    }

    /// What the scopes before `depth`, or the manifest's top level, set `key` to.
    fn inherited(&self, depth: usize, key: &[&str]) -> Option<&Json> {
        let earlier = (0..depth).rev().map(|depth| self.value(depth, key));
        earlier
            .chain([path(key).follow(self.root)])
            .find(|value| !value.is_null())
    }

    /// The scope at `depth`, and the narrower ones in which the picked input can have a value of its own.
    fn with_narrower(&self, depth: usize) -> Vec<usize> {
        let is_narrower = |&other: &usize| {
            self.all.len() > 1 && matches!(self.scopes[other].role, Role::Input | Role::Series)
        };
        let narrower = (depth + 1..self.scopes.len()).filter(is_narrower);
        narrower.rev().chain([depth]).collect()
    }

    fn slot(&self, depth: usize, key: &[&str], written: &Json) -> Slot {
        let scope = &self.scopes[depth];
        Slot {
            at: scope.at.clone(),
            file: scope.file.clone(),
            key: path(key).0,
            written: written.clone(),
            inherited: Json::Null,
            reach: scope.reach.clone(),
        }
    }

    fn section(&self, depth: usize, fields: Vec<Field>) -> Section {
        let scope = &self.scopes[depth];
        Section {
            role: scope.role,
            title: scope.title.clone(),
            description: String::new(),
            reach: scope.reach.clone(),
            at: scope.at.clone(),
            file: scope.file.clone(),
            former: None,
            fields,
            variant: None,
            step: None,
            whole: None,
        }
    }

    fn add_recipes(&self, panel: &mut Panel, settings: &FileSettings) {
        let keys = self.written.family.target_keys();
        let has = |name| keys.iter().any(|key| key.name == name);
        if !has("recipe") {
            return;
        }
        let list = |depth| Slot {
            inherited: self
                .inherited(depth, &["recipe"])
                .cloned()
                .unwrap_or(json!([])),
            ..self.slot(depth, &["recipe"], self.value(depth, &["recipe"]))
        };
        let owner = self.owner(&["recipe"]);
        let lists = self.with_narrower(owner).into_iter().map(list).collect();
        panel.recipes.push(Recipe {
            variant: None,
            is_runtime: false,
            lists,
        });
        let table = |depth: usize| self.scopes[depth].table.clone().unwrap_or_default();
        let is_timed = self.written.family == Family::Flipbook;
        panel.sections.extend(self.steps(
            &table(owner).join("recipe"),
            &list(owner),
            &settings.steps,
            is_timed,
        ));

        for (name, variant) in &settings.variants {
            let spelled = |depth| written_key(self.value(depth, &["variants"]), name);
            let depth = (0..self.scopes.len())
                .rfind(|&depth| !self.value(depth, &["variants", &spelled(depth)]).is_null());
            let depth = depth.expect("a scope names it");
            let key = spelled(depth);
            let (whole, mut at) = (
                self.value(depth, &["variants", &key]),
                table(depth).join("variants").join(&key),
            );
            let mut fields = self.fields(depth, VARIANT.iter(), &["variants", &key]);
            if is_bare_variant(whole) {
                fields
                    .iter_mut()
                    .for_each(|field| field.written = Json::Null);
            } else {
                at = at.join("recipe");
            }
            panel.sections.push(Section {
                role: Role::Variant,
                title: format!("@{name}"),
                description: "A variant. With `frames` it plays over time.".into(),
                variant: Some(name.clone()),
                whole: Some(self.slot(depth, &["variants", &key], whole)),
                ..self.section(depth, fields)
            });
            let list = self.slot(depth, &["variants", &key, "recipe"], at.follow(self.root));
            for mut section in self.steps(&at, &list, &variant.steps, variant.timing.is_some()) {
                section.variant = Some(name.clone());
                section
                    .step
                    .iter_mut()
                    .for_each(|step| step.index += settings.steps.len());
                panel.sections.push(section);
            }
            panel.recipes.push(Recipe {
                variant: Some(name.clone()),
                is_runtime: false,
                lists: vec![list],
            });
        }
        if has("runtime") {
            let list = self.slot(0, &["runtime"], self.value(0, &["runtime"]));
            for mut section in
                self.steps(&table(0).join("runtime"), &list, &settings.runtime, false)
            {
                section.reach = format!("in the game, {}", section.reach);
                if let Some(step) = &mut section.step {
                    (step.index, step.is_runtime) = (step.index + settings.steps.len(), true);
                }
                panel.sections.push(section);
            }
            panel.recipes.push(Recipe {
                variant: None,
                is_runtime: true,
                lists: vec![list],
            });
        }
        if has("variants") {
            let table = |depth| self.slot(depth, &["variants"], self.value(depth, &["variants"]));
            panel.variants = self.with_narrower(0).into_iter().map(table).collect();
        }
    }

    /// A section for each of `steps`, which are those of the recipe at `at`.
    fn steps(&self, at: &Address, list: &Slot, steps: &Steps, is_timed: bool) -> Vec<Section> {
        let places = self.places(at, list).into_iter().zip(steps).enumerate();
        let sections = places.map(|(index, ((at, lists), written))| {
            let table = at.follow(self.root);
            let effect = written.step.as_ref().ok().map(|step| &step.effect);
            let params = effect.iter().flat_map(|effect| &effect.params);
            let fields = params.map(|param| Field {
                declared: fields::parameter(param),
                key: vec![param.name.clone()],
                written: table[&param.name].clone(),
                is_movable: is_timed && can_move(&param.kind),
                overridden_by: None,
            });
            let selectors = effect.iter().flat_map(|_| self.selectors(table));
            let uses_it = |target: &&WrittenTarget| {
                let own =
                    (target.layers()).flat_map(|layer| layer.steps.iter().chain(&layer.runtime));
                let mut steps = own
                    .chain(target.variants().map(|(_, variant)| &variant.steps))
                    .flatten();
                steps.any(|step| Arc::ptr_eq(step, written))
            };
            let users = Vec::from_iter(
                self.manifest
                    .targets
                    .iter()
                    .filter(uses_it)
                    .map(|target| &*target.name),
            );
            Section {
                role: Role::Step,
                title: table["effect"].as_str().unwrap_or_default().into(),
                description: effect.map_or(String::new(), |effect| effect.description.clone()),
                reach: match lists.len() {
                    1 => list.reach.clone(),
                    _ => format!("recipe {}, in {}", at.0[1], users.join(", ")),
                },
                file: None,
                step: Some(Step {
                    index,
                    line: self.manifest.error(&written.span, "").line(),
                    is_broken: effect.is_none(),
                    is_runtime: false,
                    lists,
                }),
                at: at.clone(),
                ..self.section(0, fields.chain(selectors).collect())
            }
        });
        sections.collect()
    }

    /// The keys of a step's `where` and `except`, less those that cannot pick anything in the picked inputs.
    fn selectors(&self, step: &Json) -> Vec<Field> {
        let is_of_use = |key: &str| {
            self.picked.iter().any(|input| match key {
                "materials" | "nodes" => input.is_model(),
                "cells" => input.written.picture.cell.is_some(),
                _ => true,
            })
        };
        let field = |table: &str, key: &Key| {
            let written = step[table][key.name].clone();
            (!written.is_null() || is_of_use(key.name)).then_some(Field {
                declared: declared(key)?,
                key: path(&[table, key.name]).0,
                written,
                is_movable: false,
                overridden_by: None,
            })
        };
        let keys = |table| SELECTORS.iter().filter_map(move |key| field(table, key));
        keys("where").chain(keys("except")).collect()
    }

    /// Each step of the recipe at `at`, with its place in every list that it lies in, from the innermost.
    fn places(&self, at: &Address, list: &Slot) -> Vec<(Address, Vec<ListPlace>)> {
        let mut all = Vec::new();
        for (index, (at, item)) in at.items(self.root).into_iter().enumerate() {
            let mut steps = vec![(at, Vec::new())];
            if let Some(name) = item.as_str() {
                let (at, name) = (path(&["recipes"]), written_key(&self.root["recipes"], name));
                let named = Slot {
                    at: at.clone(),
                    file: None,
                    ..self.slot(0, &[&name], &self.root["recipes"][&name])
                };
                steps = self.places(&at.join(&name), &named);
            }
            for (_, lists) in &mut steps {
                lists.push(ListPlace {
                    list: list.clone(),
                    index,
                });
            }
            all.extend(steps);
        }
        all
    }

    fn add_settings(&self, panel: &mut Panel) {
        let family = self.written.family;
        let entry_keys = self.applicable(family.entry_keys());
        for depth in (1..self.scopes.len()).rev() {
            let fields = self.fields(depth, entry_keys.iter().copied(), &[]);
            panel.sections.push(self.section(depth, fields));
        }
        let (target_keys, at) = (self.applicable(family.target_keys()), &self.scopes[0].at);
        panel.sections.push(Section {
            whole: Some(Slot {
                at: Address::default(),
                key: at.0.clone(),
                ..self.slot(0, &[], at.follow(self.root))
            }),
            ..self.section(0, self.fields(0, target_keys.iter().copied(), &[]))
        });
        for key in target_keys {
            let Shape::Table(keys) = &key.shape else {
                continue;
            };
            let is_for_entries = entry_keys.iter().any(|known| known.name == key.name);
            let offered = if is_for_entries {
                self.with_narrower(0)
            } else {
                vec![0]
            };
            let is_shown = |&depth: &usize| {
                offered.contains(&depth) || !self.value(depth, &[key.name]).is_null()
            };
            for depth in (0..self.scopes.len()).rev().filter(is_shown) {
                panel.sections.push(Section {
                    role: Role::Table,
                    title: key.name[..1].to_uppercase() + &key.name[1..],
                    description: key.description.into(),
                    ..self.section(depth, self.fields(depth, keys.iter(), &[key.name]))
                });
            }
        }
    }

    /// Leaves out the keys for pictures where there are only models, and the other way round.
    fn applicable(&self, mut keys: Vec<&'static Key>) -> Vec<&'static Key> {
        let has = |is_model| self.picked.iter().any(|input| input.is_model() == is_model);
        let is_in = |key: &Key, group: &[Key]| group.iter().any(|known| known.name == key.name);
        keys.retain(|key| {
            (has(true) || !(is_in(key, &VIEW) || is_in(key, &MODEL)))
                && (has(false) || !(is_in(key, &PICTURE) || is_in(key, &SPRITE)))
        });
        keys
    }

    /// The keys of the scope at `depth`, inside the tables `within`.
    fn fields<'k>(
        &self,
        depth: usize,
        keys: impl Iterator<Item = &'k Key>,
        within: &[&str],
    ) -> Vec<Field> {
        let field = |key: &Key| {
            let (mut declared, parts) = (declared(key)?, [within, &[key.name]].concat());
            // A variant replaces one of the same name whole.
            let inherited = self
                .inherited(depth, &parts)
                .filter(|_| parts[0] != "variants")
                .cloned();
            let implied = || self.implied(depth, &parts);
            declared.default = inherited.or_else(implied).unwrap_or(declared.default);
            // Only a model has an origin, or clips.
            match &mut declared.control {
                _ if self.picked.iter().any(|input| input.is_model()) => {}
                Control::Pivot { words } => words.clear(),
                control if key.name == "loop" => *control = Control::Toggle,
                _ => {}
            }
            let owner = self.owner(&parts);
            Some(Field {
                declared,
                written: self.value(depth, &parts).clone(),
                key: path(&parts).0,
                is_movable: self.written.family == Family::Flipbook
                    && matches!(key.shape, Shape::Moving(_)),
                overridden_by: (owner > depth).then(|| self.scopes[owner].title.clone()),
            })
        };
        keys.filter_map(field).collect()
    }

    /// What holds for a key that nothing sets, where other keys or the inputs decide that.
    fn implied(&self, depth: usize, key: &[&str]) -> Option<Json> {
        let inputs = match &self.scopes[depth] {
            Scope {
                role: Role::Target, ..
            } => &self.all,
            _ => &self.picked,
        };
        let is_isometric = self
            .inherited(depth + 1, &["camera", "isometric"])
            .is_some();
        let may_have_pivot = |input: &&Input| {
            input.is_model()
                || has_extension(&input.path, &LAYERED_EXTENSIONS)
                || has_extension(&input.path, &PACKED_EXTENSIONS)
        };
        match key {
            ["maps"] if self.written.family == Family::Texture => {
                Some(json!(self.last.maps(&self.written.name, inputs)))
            }
            ["pivot"] => (!inputs.iter().any(may_have_pivot)).then(|| json!([0.5, 0.5])),
            ["camera", "yaw"] if is_isometric => Some(json!(45)),
            ["camera", "size"] if is_isometric => Some(Json::Null),
            ["trim"] => inputs
                .iter()
                .all(|input| input.written.picture.is_tileset())
                .then(|| json!(false)),
            &[key @ ("formats" | "max_size")] => {
                let entries =
                    Vec::from_iter(self.scopes[..depth].iter().filter_map(|scope| scope.entry));
                let mut layer = entries
                    .iter()
                    .fold(self.written.layer.clone(), |layer, &entry| {
                        layer.under(&self.written.entries[entry].layer)
                    });
                layer.values.remove(key);
                let family = self.written.family;
                json!(layer.kind(family))[family.name()].get(key).cloned()
            }
            _ => None,
        }
    }
}

fn path(parts: &[&str]) -> Address {
    Address(parts.iter().map(|part| part.to_string()).collect())
}
