//! Targets and their entries.

use std::sync::Arc;

use serde::de::DeserializeOwned;

use super::Reader;
use super::document::{Field, Node, Span};
use super::keys::Family;
use super::paths::tidy;
use super::recipes::Steps;
use super::spelling::{composed, folded, nearest, unportable};
use super::tables::{Values, merged};
use crate::settings::{PictureSettings, TargetKind, TextureMap, UvMode, ViewSettings};

pub struct WrittenTarget {
    pub name: String,
    pub span: Span,
    pub kind: TargetKind,
    pub entries: Vec<Entry>,
    /// The steps that each variant adds, sorted by its name.
    pub variants: Vec<(String, Steps)>,
}

/// One item of a target's `input`, with the target's settings under its own.
pub struct Entry {
    /// A tidy path or glob.
    pub pattern: String,
    pub span: Span,
    pub excludes: bool,
    pub kind: Arc<TargetKind>,
    pub picture: Arc<PictureSettings>,
    pub view: Arc<ViewSettings>,
    pub steps: Steps,
    /// The keys that the entry itself sets.
    pub keys: Vec<(String, Span)>,
}

/// What a target hands down to its entries.
struct Defaults<'a> {
    family: Family,
    node: &'a Node,
    values: Values,
    steps: Steps,
}

impl Reader<'_> {
    /// Reads the targets under `[atlas]`, `[texture]` or `[flipbook]` into `targets`.
    pub(super) fn targets(
        &mut self,
        family: Family,
        node: &Node,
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
                targets.push(self.target(family, field));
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
            .find(|other| folded(&other.name) == folded(name));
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

    fn target(&mut self, family: Family, field: &Field) -> WrittenTarget {
        let node = &field.value;
        let place = format!("{} `{}`", family.name(), field.key);
        let defaults = Defaults {
            family,
            node,
            values: self.table(node, &family.target_keys(), &place, Some(family)),
            steps: self.steps(node.get("recipe"), family).unwrap_or_default(),
        };
        let is_misspelled = |field: &Field| nearest(&field.key, ["input"]).is_some();
        match node.get("input") {
            None if node.fields().iter().any(is_misspelled) => {}
            None => self.report(&field.key_span, format!("{place} has no `input`")),
            Some(input) if input.items().iter().all(is_exclusion) => {
                self.report(
                    &input.span,
                    format!("the `input` of {place} names no files"),
                );
            }
            Some(_) => {}
        }
        let items = node.get("input").map_or(&[][..], Node::items);
        let entries = items.iter().filter_map(|item| self.entry(item, &defaults));
        let entries: Vec<Entry> = entries.collect();
        let variants = node.get("variants").filter(|_| family == Family::Atlas);
        WrittenTarget {
            name: composed(&field.key),
            span: field.key_span.clone(),
            kind: kind(family, &defaults.values),
            variants: variants.map_or(Vec::new(), |node| self.variants(node, &entries)),
            entries,
        }
    }

    fn steps(&mut self, recipe: Option<&Node>, family: Family) -> Option<Steps> {
        let steps = self.recipe(recipe?);
        for span in steps.iter().flat_map(|step| &step.keyframes) {
            self.allow_keyframe(span, family);
        }
        Some(steps)
    }

    fn variants(&mut self, node: &Node, entries: &[Entry]) -> Vec<(String, Steps)> {
        self.expect_table("variants", node);
        let longest = entries.iter().map(|entry| entry.steps.len()).max();
        let mut variants: Vec<(String, Steps)> = Vec::new();
        for field in node.fields() {
            let name = composed(&field.key);
            let is_odd = |letter: char| letter.is_control() || "/\\@".contains(letter);
            if name.is_empty() || name.contains(is_odd) {
                let message = "a variant's name cannot be empty, or hold `@` or a slash";
                self.report(&field.key_span, message);
            } else if variants.iter().any(|(other, _)| *other == name) {
                self.report(
                    &field.key_span,
                    format!("there are two variants called `{name}`"),
                );
            }
            let steps = self
                .steps(Some(&field.value), Family::Atlas)
                .unwrap_or_default();
            self.allow_length(steps.len() + longest.unwrap_or(0), &field.key_span);
            variants.push((name, steps));
        }
        variants.sort_by(|one, other| one.0.cmp(&other.0));
        variants
    }

    fn entry(&mut self, node: &Node, defaults: &Defaults) -> Option<Entry> {
        let family = defaults.family;
        let keys = if node.is_table() {
            family.entry_keys()
        } else {
            Vec::new()
        };
        let own = self.table(node, &keys, "an entry of `input`", Some(family));
        let steps = self.steps(node.get("recipe"), family);
        let mut values = merged(&defaults.values, &own);
        let kind = kind(family, &values);
        if family == Family::Flipbook {
            values.remove("fps");
        }
        let path = self.entry_path(node)?;
        let excluded = path.text()?.strip_prefix('!');
        let keys = node.fields().iter().filter(|field| field.key != "path");
        let entry = Entry {
            pattern: tidy(excluded.or(path.text())?),
            span: path.span.clone(),
            excludes: excluded.is_some(),
            kind: Arc::new(kind),
            picture: Arc::new(settings(&values)),
            view: Arc::new(settings(&values)),
            steps: steps.unwrap_or_else(|| defaults.steps.clone()),
            keys: keys
                .map(|field| (field.key.clone(), field.key_span.clone()))
                .collect(),
        };
        self.check_conflicts(&entry, [node, defaults.node]);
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

    /// Reports settings that are each valid but cannot go together. `tables` are the entry and its target.
    fn check_conflicts(&mut self, entry: &Entry, tables: [&Node; 2]) {
        if entry.excludes {
            if let Some((key, span)) = entry.keys.first() {
                self.report(span, format!("an exclusion cannot have a `{key}`"));
            }
            return;
        }
        let mut conflicts = match &*entry.kind {
            TargetKind::Atlas(atlas) => atlas.conflicts(),
            _ => Vec::new(),
        };
        if tables.iter().all(|table| table.get("cell").is_none()) {
            let sheet_keys = [
                ("margin", entry.picture.margin),
                ("spacing", entry.picture.spacing),
            ];
            for (key, pixels) in sheet_keys {
                if pixels > 0 && tables[0].get(key).is_some() {
                    conflicts.push((
                        key,
                        format!("`{key}` describes a sheet, so it needs a `cell`"),
                    ));
                }
            }
        }
        if let TargetKind::Texture(texture) = &*entry.kind
            && let Some(maps) = &texture.maps
        {
            let is_material = |map| !matches!(map, &TextureMap::Mask | &TextureMap::Glb);
            if maps.is_empty() {
                conflicts.push(("maps", "with no `maps` there is nothing to write".into()));
            } else if texture.uv == UvMode::Second && maps.iter().any(is_material) {
                let message = "`uv = \"second\"` leaves the materials alone, so `maps` can only be `mask` and `glb`";
                conflicts.push(("maps", message.into()));
            }
        }
        for (key, message) in conflicts {
            let field = tables.iter().find_map(|table| table.field(key));
            self.report(field.map_or(&entry.span, |field| &field.key_span), message);
        }
    }
}

fn is_exclusion(entry: &Node) -> bool {
    let path = entry.get("path").unwrap_or(entry);
    path.text().is_some_and(|path| path.starts_with('!'))
}

fn kind(family: Family, values: &Values) -> TargetKind {
    match family {
        Family::Atlas => TargetKind::Atlas(settings(values)),
        Family::Texture => TargetKind::Texture(settings(values)),
        Family::Flipbook => TargetKind::Flipbook(settings(values)),
    }
}

fn settings<T: DeserializeOwned>(values: &Values) -> T {
    T::deserialize(values).expect("each key is declared with the shape of its field")
}
