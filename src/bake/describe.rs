//! The one description of what makes a result. Keys hash it, and explanations compare it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde::Serialize;
use serde_json::Value;

use crate::cache::{Entry, Method};
use crate::files::Digest;
use crate::plan::{Input, Source, Target, Variant};
use crate::settings::{AtlasSettings, TargetKind};

/// The version of the baking code. `build.rs` hashes its source.
pub const BAKER: &str = concat!(env!("CARGO_PKG_VERSION"), "+", env!("FXBAKE_BAKER"));
/// A longer value, such as a shader's text, is recorded by its digest.
const LONGEST_VALUE: usize = 60;
/// The most changes that one explanation names.
const MOST_CHANGES: usize = 4;

struct Facts(BTreeMap<String, String>);

impl Facts {
    fn new(kind: &str) -> Self {
        let facts = [("fxbake", BAKER), ("kind", kind)];
        Self(
            facts
                .map(|(label, value)| (label.into(), value.into()))
                .into(),
        )
    }

    fn add(&mut self, mut label: String, value: String) {
        while self.0.contains_key(&label) {
            label.push('\'');
        }
        let is_long = value.len() > LONGEST_VALUE;
        self.0.insert(
            label,
            if is_long {
                Digest::of(value).to_string()
            } else {
                value
            },
        );
    }

    /// Adds one fact for each setting that is set.
    fn add_settings(&mut self, label: &str, settings: &impl Serialize) {
        // Through text, so that a 32-bit 0.1 is not widened to 0.10000000149.
        let text = serde_json::to_string(settings).expect("settings are plain data");
        self.add_value(
            label,
            serde_json::from_str(&text).expect("it was just written"),
        );
    }

    fn add_value(&mut self, label: &str, value: Value) {
        match value {
            Value::Null => {}
            Value::Object(fields) => {
                // A lone field is only the tag of a value's type, such as `number`.
                let is_tag = fields.len() == 1;
                for (name, value) in fields {
                    self.add_value(
                        &if is_tag {
                            label.into()
                        } else {
                            format!("{label}.{name}")
                        },
                        value,
                    );
                }
            }
            Value::String(word) => self.add(label.into(), word),
            value => self.add(label.into(), value.to_string()),
        }
    }
}

/// The settings and recipes that bear on one input, and no others.
pub fn method(kind: &TargetKind, source: &Source, variants: &[Variant]) -> Arc<Method> {
    let mut facts = Facts::new(match kind {
        TargetKind::Atlas(_) => "atlas",
        TargetKind::Texture(_) => "texture",
        TargetKind::Flipbook(_) => "flipbook",
    });
    match (kind, source) {
        (TargetKind::Texture(settings), Source::Model(_)) => {
            facts.add_settings("texture", settings)
        }
        (_, Source::Model(view)) => facts.add_settings("model", &**view),
        (_, Source::Picture(settings)) => facts.add_settings("picture", &**settings),
    }
    match (kind, source) {
        (TargetKind::Flipbook(settings), _) => facts.add_settings("flipbook", settings),
        (TargetKind::Atlas(settings), Source::Model(_)) => {
            facts.add_settings("atlas.maps", &settings.maps)
        }
        _ => {}
    }
    let names: Vec<_> = variants
        .iter()
        .filter_map(|variant| variant.name.as_ref())
        .collect();
    facts.add_settings("variants", &names);
    for variant in variants {
        let owner = variant
            .name
            .as_ref()
            .map_or("recipe".into(), |name| format!("variant {name}"));
        for (label, value) in variant.recipe.describe() {
            let data = serde_json::from_str(&value)
                .ok()
                .filter(|data: &Value| data.is_object() || data.is_null());
            facts.add_value(
                &format!("{owner}: {label}"),
                data.unwrap_or(Value::String(value)),
            );
        }
    }
    Method::new(facts.0)
}

/// The files that an input needs besides its own and a model's side files.
pub fn named_files<'a>(
    source: &'a Source,
    variants: &'a [Variant],
) -> impl Iterator<Item = &'a str> {
    let normal = match source {
        Source::Picture(settings) => settings.normal.as_deref(),
        Source::Model(_) => None,
    };
    normal.into_iter().chain(
        variants
            .iter()
            .flat_map(|variant| variant.recipe.pictures()),
    )
}

/// An input's entry before it has outputs. Where its files lie is no part of the key, so moving them bakes nothing.
pub fn input_entry(
    target: &Target,
    input: &Input,
    method: &Arc<Method>,
    files: Vec<(String, Option<Digest>)>,
) -> Entry {
    // An atlas names its frames when it packs them. Other targets' files hold the name.
    let name = if matches!(target.kind, TargetKind::Atlas(_)) {
        ""
    } else {
        &input.name
    };
    let extension = input
        .path
        .rsplit('.')
        .next()
        .unwrap_or_default()
        .to_lowercase();
    let contents = files
        .iter()
        .map(|(_, digest)| digest.as_ref().map_or(&[][..], Digest::as_ref));
    let parts = [method.id.as_ref(), name.as_bytes(), extension.as_bytes()];
    Entry {
        key: Digest::of_parts(parts.into_iter().chain(contents)),
        method: method.clone(),
        files,
        outputs: Vec::new(),
    }
}

/// An atlas's entry before it has outputs, given the name, key and rate of each input in it.
pub fn atlas_entry<'a>(
    target: &str,
    settings: &AtlasSettings,
    members: impl Iterator<Item = (&'a str, Digest, Option<f32>)>,
) -> Entry {
    let mut facts = Facts::new("pages");
    facts.add_settings("atlas", settings);
    let method = Method::new(facts.0);

    let mut parts = vec![method.id.0.to_vec(), target.into()];
    for (name, key, fps) in members {
        parts.push(
            [
                &key.0[..],
                &fps.unwrap_or(0.0).to_le_bytes(),
                name.as_bytes(),
            ]
            .concat(),
        );
    }
    Entry {
        key: Digest::of_parts(parts),
        method,
        files: Vec::new(),
        outputs: Vec::new(),
    }
}

/// Says why the result that `before` records will not do, or `None` if it will.
pub fn change(before: Option<&Entry>, now: &Entry) -> Option<String> {
    let Some(before) = before else {
        return Some("it is new".into());
    };
    if before.key == now.key {
        return None;
    }
    let mut changes: Vec<_> = changed_files(before, now)
        .chain(changed_facts(&before.method, &now.method))
        .collect();
    if changes.len() > MOST_CHANGES {
        let rest = changes.drain(MOST_CHANGES..).count();
        changes.push(format!("and {rest} more"));
    }
    Some(if changes.is_empty() {
        "its inputs changed".into()
    } else {
        changes.join("; ")
    })
}

fn changed_files<'a>(before: &'a Entry, now: &'a Entry) -> impl Iterator<Item = String> + 'a {
    now.files
        .iter()
        .filter(|file| !before.files.contains(file))
        .map(|(path, digest)| match digest {
            None => format!("{path} cannot be read"),
            Some(_) if before.files.iter().any(|(known, _)| known == path) => {
                format!("{path} changed")
            }
            Some(_) => format!("{path} is now used"),
        })
}

fn changed_facts<'a>(before: &'a Method, now: &'a Method) -> impl Iterator<Item = String> + 'a {
    let labels: BTreeSet<_> = before.facts.keys().chain(now.facts.keys()).collect();
    labels.into_iter().filter_map(move |label| {
        let values = [before, now].map(|method| method.facts.get(label));
        let is_digest = values
            .iter()
            .flatten()
            .any(|value| value.len() > LONGEST_VALUE);
        Some(match values {
            [old, new] if old == new => return None,
            [_, None] => format!("{label} is no longer set"),
            _ if is_digest => format!("{label} changed"),
            [None, Some(new)] => format!("{label} is now {new}"),
            [Some(old), Some(new)] => format!("{label} changed from {old} to {new}"),
        })
    })
}
