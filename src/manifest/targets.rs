//! Reading targets, their entries and their variants.

use std::collections::{BTreeMap, BTreeSet};

use super::document::{Field, Node};
use super::keys::{Family, Key, VARIANT};
use super::paths::tidy;
use super::reader::Reader;
use super::spelling::{composed, folded, nearest, suggest, unportable};
use super::written::{Entry, Layer, Steps, WrittenTarget, WrittenVariant, variant_chains};
use crate::settings::{TargetKind, TextureMap, Timing, UvMode};

impl Reader<'_> {
    /// Reads the targets under `[atlas]` or another kind's heading into `targets`.
    pub(super) fn targets(
        &mut self,
        family: Family,
        node: &Node,
        root: &Layer,
        targets: &mut Vec<WrittenTarget>,
    ) {
        let hint = format!(
            "a target starts with a heading such as [{}.heroes]",
            family.name()
        );
        let is_unnamed = node
            .get("input")
            .is_some_and(|input| input.get("input").is_none());
        if !node.is_table() || is_unnamed {
            let report = self.error(&node.span, format!("this {} has no name", family.name()));
            return self.errors.push(report.hint(hint));
        }
        for field in node.fields() {
            if field.value.is_table() {
                self.check_name(field, targets);
                targets.push(self.target(family, field, root));
            } else {
                let report = self.mismatch(&field.key, "a table", &field.value);
                self.errors.push(report.hint(&hint));
            }
        }
    }

    fn check_name(&mut self, field: &Field, others: &[WrittenTarget]) {
        let name = &field.key;
        let hidden = || name.starts_with('.').then(|| "a dot would hide it".into());
        let twin = others
            .iter()
            .find(|other| match other.name.is_ascii() && name.is_ascii() {
                true => other.name.eq_ignore_ascii_case(name),
                false => folded(&other.name) == folded(name),
            });
        if let Some(reason) = unportable(name).or_else(hidden) {
            let message =
                format!("the target name `{name}` cannot name its output folder: {reason}");
            self.report(&field.key_span, message);
        } else if let Some(twin) = twin {
            let line = self.error(&twin.span, "").line().unwrap_or_default();
            let message = format!(
                "target `{name}` would share its output folder with target `{}` on line {line}",
                twin.name
            );
            let hint = "each target's name must be unique, in more than its letter case";
            self.errors
                .push(self.error(&field.key_span, message).hint(hint));
        }
    }

    fn target(&mut self, family: Family, field: &Field, root: &Layer) -> WrittenTarget {
        let node = &field.value;
        let place = format!("{} `{}`", family.name(), field.key);
        let layer =
            root.clone()
                .under(&self.layer(node, &family.target_keys(), &place, Some(family)));
        let is_misspelled = |field: &Field| nearest(&field.key, ["input"]).is_some();
        match node.get("input") {
            None if node.fields().iter().any(is_misspelled) => {}
            None => {
                self.report_missing(self.error(&field.key_span, format!("{place} has no `input`")))
            }
            Some(input) if input.items().iter().all(is_exclusion) => {
                self.report(
                    &input.span,
                    format!("the `input` of {place} names no files"),
                );
            }
            Some(_) => {}
        }
        for (key, message) in layer.delivery(family).conflicts() {
            self.report(layer.keys.get(key).unwrap_or(&field.key_span), message);
        }
        let items = node.get("input").map_or(&[][..], Node::items);
        let entries = items
            .iter()
            .filter_map(|item| self.entry(item, family, &layer))
            .collect();
        let target = WrittenTarget {
            name: composed(&field.key),
            span: field.key_span.clone(),
            family,
            layer,
            entries,
        };
        self.check_over(&target);
        target
    }

    /// Reports each name in `over` that is not another variant of the target or of one of its entries.
    fn check_over(&mut self, target: &WrittenTarget) {
        let names = BTreeSet::from_iter(target.variants().map(|(name, _)| name.as_str()));
        for (name, variant) in target.variants() {
            for (other, span) in &variant.over {
                if other == name {
                    self.report(span, format!("variant `{name}` cannot be `over` itself"));
                } else if !names.contains(other.as_str()) {
                    let message = format!("target `{}` has no variant `{other}`", target.name);
                    let others = names.iter().copied().filter(|known| known != name);
                    self.report_missing(suggest(self.error(span, message), other, others));
                }
            }
        }
    }

    /// Checks a table against `keys`. `place` names it in errors, and `family` is the kind of target that it is in.
    pub(super) fn layer(
        &mut self,
        node: &Node,
        keys: &[&Key],
        place: &str,
        family: Option<Family>,
    ) -> Layer {
        let declared = |name| {
            node.get(name)
                .filter(|_| keys.iter().any(|key| key.name == name))
        };
        let mut spans = BTreeMap::new();
        // Every target inherits the top level's keys, so those leave out the targets themselves.
        let is_setting = |field: &&Field| {
            field.key != "path" && Family::ALL.iter().all(|family| family.name() != field.key)
        };
        for field in node.fields().iter().filter(is_setting) {
            spans.insert(field.key.clone(), field.key_span.clone());
            for inner in field.value.fields() {
                spans.insert(
                    format!("{}.{}", field.key, composed(&inner.key)),
                    inner.key_span.clone(),
                );
            }
        }
        Layer {
            values: self.table(node, keys, place, family),
            steps: declared("recipe")
                .zip(family)
                .map(|(recipe, family)| self.steps(recipe, family)),
            runtime: declared("runtime").map(|runtime| self.runtime(runtime)),
            variants: declared("variants").map(|variants| self.variants(variants)),
            keys: spans,
        }
    }

    fn steps(&mut self, recipe: &Node, family: Family) -> Steps {
        let steps = self.recipe(recipe);
        for span in steps.iter().flat_map(|step| &step.keyframes) {
            self.allow_keyframe(span, family);
        }
        steps
    }

    fn runtime(&mut self, node: &Node) -> Steps {
        let steps = self.steps_of("runtime", node);
        for span in steps.iter().flat_map(|step| &step.keyframes) {
            let error = self.error(
                span,
                "`runtime` takes no keyframes, since the game sets its values",
            );
            self.errors
                .push(error.hint("give the value that it starts at"));
        }
        steps
    }

    fn variants(&mut self, node: &Node) -> BTreeMap<String, WrittenVariant> {
        self.expect_table("variants", node);
        let mut variants = BTreeMap::new();
        for field in node.fields() {
            let name = composed(&field.key);
            let is_odd = |letter: char| letter.is_control() || "/\\@".contains(letter);
            if name.is_empty() || name.contains(is_odd) {
                self.report(
                    &field.key_span,
                    "a variant's name cannot be empty, or hold `@` or a slash",
                );
            }
            let variant = self.variant(&field.value);
            if variants.insert(name, variant).is_some() {
                self.report(
                    &field.key_span,
                    format!("there are two variants called `{}`", field.key),
                );
            }
        }
        variants
    }

    fn variant(&mut self, node: &Node) -> WrittenVariant {
        if !node.is_table() || node.get("effect").is_some() {
            return WrittenVariant {
                steps: self.steps(node, Family::Atlas),
                ..WrittenVariant::default()
            };
        }
        // With `frames` it runs over time, as a flipbook does.
        let is_timed = node.get("frames").is_some();
        let family = if is_timed {
            Family::Flipbook
        } else {
            Family::Atlas
        };
        let layer = self.layer(node, &Vec::from_iter(&*VARIANT), "a variant", Some(family));
        if layer.steps.is_none() {
            self.report_missing(self.error(&node.span, "this variant has no `recipe`"));
        }
        for (key, span) in layer
            .keys
            .iter()
            .filter(|(key, _)| !is_timed && matches!(key.as_str(), "fps" | "loop" | "hold"))
        {
            self.warnings.push(self.error(
                span,
                format!("`{key}` does nothing in a variant that has no `frames`"),
            ));
        }
        let only = layer
            .values
            .get("only")
            .and_then(|only| serde_json::from_value(only.clone()).ok());
        let others = node.get("over").map_or(&[][..], Node::items).iter();
        let over = others.filter_map(|other| Some((composed(other.text()?), other.span.clone())));
        WrittenVariant {
            over: over.collect(),
            timing: Some(layer.settings::<Timing>()).filter(|timing| timing.frames.is_some()),
            only: only.unwrap_or_default(),
            steps: layer.steps.unwrap_or_default(),
        }
    }

    fn entry(&mut self, node: &Node, family: Family, target: &Layer) -> Option<Entry> {
        let keys = if node.is_table() {
            family.entry_keys()
        } else {
            Vec::new()
        };
        let layer = self.layer(node, &keys, "an entry of `input`", Some(family));
        let path = self.entry_path(node)?;
        let excluded = path.text()?.strip_prefix('!');
        let entry = Entry {
            pattern: tidy(excluded.or(path.text())?),
            span: path.span.clone(),
            excludes: excluded.is_some(),
            layer,
        };
        self.check_conflicts(&entry, family, target);
        Some(entry)
    }

    fn entry_path<'n>(&mut self, entry: &'n Node) -> Option<&'n Node> {
        if entry.is_table() && entry.get("path").is_none() {
            self.report(&entry.span, "this entry has no `path`");
            return None;
        }
        let path = entry.get("path").unwrap_or(entry);
        let name = if entry.is_table() { "path" } else { "input" };
        self.text(name, path).map(|_| path)
    }

    /// Reports settings that are each valid but cannot go together.
    fn check_conflicts(&mut self, entry: &Entry, family: Family, target: &Layer) {
        if entry.excludes {
            if let Some((key, span)) = entry.layer.keys.first_key_value() {
                self.report(span, format!("an exclusion cannot have a `{key}`"));
            }
            return;
        }
        let layer = target.clone().under(&entry.layer);
        let (kind, mut conflicts) = (layer.kind(family), Vec::new());
        match &kind {
            TargetKind::Atlas(atlas) => conflicts = atlas.conflicts(),
            TargetKind::Texture(texture) => {
                if texture.shared && texture.uv == UvMode::Keep {
                    conflicts.push((
                        "shared",
                        "a `shared` set needs new UVs, so `uv` cannot be \"keep\"".into(),
                    ));
                }
                let is_material =
                    |map: &TextureMap| !matches!(map, TextureMap::Mask | TextureMap::Glb);
                match &texture.maps {
                    Some(maps) if maps.is_empty() => {
                        conflicts.push(("maps", "with no `maps` there is nothing to write".into()))
                    }
                    Some(maps) if texture.uv == UvMode::Second && maps.iter().any(is_material) => {
                        let message = "`uv = \"second\"` leaves the materials alone, so `maps` can only be `mask` and `glb`";
                        conflicts.push(("maps", message.into()));
                    }
                    _ => {}
                }
            }
            TargetKind::Flipbook(_) | TargetKind::Copy => {}
        }
        if conflicts.is_empty() {
            conflicts = layer.delivery(family).sheet_conflicts(&kind);
        }
        let is_odd =
            |part: &str| matches!(part, "" | "." | "..") || part.contains(char::is_control);
        if layer
            .text("name")
            .is_some_and(|name| name.split(['/', '\\']).any(is_odd))
        {
            conflicts.push((
                "name",
                "no part of a `name` may be empty, `.` or `..`, or hold a control character".into(),
            ));
        }
        for (key, message) in conflicts {
            self.report(layer.keys.get(key).unwrap_or(&entry.span), message);
        }
        let own_steps = layer.steps.as_ref().map_or(0, Vec::len);
        for chain in layer.variants.iter().flat_map(variant_chains) {
            let added: usize = chain.iter().map(|(_, variant)| variant.steps.len()).sum();
            let (name, _) = chain[chain.len() - 1];
            self.allow_length(own_steps + added, &layer.keys[&format!("variants.{name}")]);
        }
    }
}

fn is_exclusion(entry: &Node) -> bool {
    let path = entry.get("path").unwrap_or(entry);
    path.text().is_some_and(|path| path.starts_with('!'))
}
