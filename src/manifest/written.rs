//! Targets and their entries as the manifest has them, and the settings that those add up to for one file.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::de::DeserializeOwned;
use serde_json::{Map, Value as Json, json};

use super::document::Span;
use super::keys::Family;
use crate::diagnostic::Result;
use crate::effects::Step;
use crate::keyframe::Keyed;
use crate::limits::PICTURE_SIDE;
use crate::settings::{
    Delivery, Format, PictureSettings, SpriteSettings, TargetKind, Timing, ViewSettings,
};

/// Checked values by their key.
pub type Values = Map<String, Json>;

#[derive(Debug)]
pub struct WrittenStep {
    /// An error when it names a studio's shader that is missing or does not compile.
    pub step: Result<Step>,
    /// Of the effect's name.
    pub span: Span,
    pub(super) keyframes: Vec<Span>,
}

pub type Steps = Vec<Arc<WrittenStep>>;

#[derive(Clone, Default)]
pub struct WrittenVariant {
    /// The steps that it adds.
    pub steps: Steps,
    pub timing: Option<Timing>,
    /// Globs of names.
    pub only: Vec<String>,
    /// The other variants that it also runs after, each with where it is named.
    pub over: Vec<(String, Span)>,
}

/// What one table sets: the top level, a target or an entry.
#[derive(Clone, Default)]
pub struct Layer {
    pub values: Values,
    pub steps: Option<Steps>,
    pub runtime: Option<Steps>,
    pub variants: Option<BTreeMap<String, WrittenVariant>>,
    /// Where each key stands. One inside a table is named as `camera.fov` is.
    pub keys: BTreeMap<String, Span>,
}

pub struct WrittenTarget {
    pub name: String,
    pub span: Span,
    pub family: Family,
    /// With the top level's under it.
    pub layer: Layer,
    pub entries: Vec<Entry>,
}

/// One item of a target's `input`.
pub struct Entry {
    /// A tidy path or glob.
    pub pattern: String,
    pub span: Span,
    pub excludes: bool,
    pub layer: Layer,
}

/// The settings of the files that some entries all match.
pub struct FileSettings {
    /// Their places in the target's `input`.
    pub entries: Vec<usize>,
    pub kind: Arc<TargetKind>,
    pub picture: Arc<PictureSettings>,
    pub view: Arc<ViewSettings>,
    pub sprite: SpriteSettings,
    pub steps: Steps,
    pub runtime: Steps,
    pub variants: BTreeMap<String, WrittenVariant>,
    pub keys: BTreeMap<String, Span>,
}

impl Layer {
    /// This with `over` laid on it. Tables such as `camera` and `variants` merge key by key, but an empty one clears.
    pub fn under(mut self, over: &Self) -> Self {
        for (key, value) in &over.values {
            match (self.values.get_mut(key), value) {
                (Some(Json::Object(table)), Json::Object(over)) if !over.is_empty() => {
                    table.extend(over.clone())
                }
                _ => drop(self.values.insert(key.clone(), value.clone())),
            }
        }
        match &over.variants {
            Some(none) if none.is_empty() => self.variants = None,
            Some(more) => self.variants.get_or_insert_default().extend(more.clone()),
            None => {}
        }
        self.steps = over.steps.clone().or(self.steps);
        self.runtime = over.runtime.clone().or(self.runtime);
        self.keys.extend(over.keys.clone());
        self
    }

    pub fn text(&self, key: &str) -> Option<&str> {
        self.values.get(key)?.as_str()
    }

    pub fn settings<T: DeserializeOwned>(&self) -> T {
        T::deserialize(&self.values).expect("each key is declared with the shape of its field")
    }

    pub fn kind(&self, family: Family) -> TargetKind {
        let mut values = self.values.clone();
        values.retain(|key, value| !is_for_models(key, value));
        values
            .entry("formats")
            .or_insert_with(|| json!(self.settings::<Delivery>().engine().formats));
        // Unity finds a sprite by its page, so with several pages a new sprite could take others out of their scenes.
        let formats = values["formats"].as_array();
        if formats.is_some_and(|formats| formats.contains(&json!(Format::Unity))) {
            values.entry("max_size").or_insert(PICTURE_SIDE.into());
        }
        let layer = Self {
            values,
            ..Self::default()
        };
        match family {
            Family::Atlas => TargetKind::Atlas(layer.settings()),
            Family::Texture => TargetKind::Texture(layer.settings()),
            Family::Flipbook => TargetKind::Flipbook(layer.settings()),
            Family::Copy => TargetKind::Copy,
        }
    }

    /// A copy takes nothing about pictures from the top level.
    pub fn delivery(&self, family: Family) -> Delivery {
        let all: Delivery = self.settings();
        match family {
            Family::Copy => Delivery {
                budget: all.budget,
                index: all.index,
                ..Delivery::default()
            },
            _ => all,
        }
    }
}

/// Whether a key that pictures share with models has a form that only models take.
fn is_for_models(key: &str, value: &Json) -> bool {
    (key == "pivot" && value.is_string()) || (key == "loop" && value.is_array())
}

/// The variants that are baked, each as the written variants that run in turn: one, or one and another that is `over` it.
pub fn variant_chains(
    variants: &BTreeMap<String, WrittenVariant>,
) -> Vec<Vec<(&String, &WrittenVariant)>> {
    let mut chains = Vec::from_iter(variants.iter().map(|variant| vec![variant]));
    for (name, variant) in variants {
        let is_under =
            |(other, _): &(&String, _)| variant.over.iter().any(|(named, _)| named == *other);
        let others = variants.iter().filter(is_under);
        chains.extend(others.map(|other| vec![other, (name, variant)]));
    }
    chains
}

impl WrittenTarget {
    pub fn kind(&self) -> TargetKind {
        self.layer.kind(self.family)
    }

    /// The target's settings under those of each of `entries` in turn.
    pub fn settings(&self, entries: &[usize]) -> FileSettings {
        let over = entries.iter().map(|&index| &self.entries[index].layer);
        let mut layer = over.fold(self.layer.clone(), Layer::under);
        let kind = Arc::new(layer.kind(self.family));
        if self.family == Family::Flipbook {
            // There they are the flipbook's, and not its source's.
            layer
                .values
                .retain(|key, value| (key != "fps" && key != "loop") || is_for_models(key, value));
        }
        if let Some(Json::Object(camera)) = layer.values.get_mut("camera")
            && camera.contains_key("isometric")
        {
            camera.entry("yaw").or_insert(json!(Keyed::Fixed(45.0)));
            camera.entry("size").or_insert(json!([1, 1]));
        }
        let view = Arc::new(layer.settings());
        layer.values.retain(|key, value| !is_for_models(key, value));
        FileSettings {
            entries: entries.into(),
            kind,
            picture: Arc::new(layer.settings()),
            view,
            sprite: layer.settings(),
            steps: layer.steps.unwrap_or_default(),
            runtime: layer.runtime.unwrap_or_default(),
            variants: layer.variants.unwrap_or_default(),
            keys: layer.keys,
        }
    }

    pub fn layers(&self) -> impl Iterator<Item = &Layer> {
        std::iter::once(&self.layer).chain(self.entries.iter().map(|entry| &entry.layer))
    }

    pub fn variants(&self) -> impl Iterator<Item = (&String, &WrittenVariant)> {
        self.layers()
            .flat_map(|layer| layer.variants.iter().flatten())
    }
}
