//! The one description of what makes a result. Keys hash it, and explanations compare it.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::Serialize;
use serde_json::Value;

use crate::bake::report::Stage;
use crate::cache::{Method, RecordEntry};
use crate::export::model::Cell;
use crate::files::Digest;
use crate::plan::{Input, Source, Target, Variant};
use crate::settings::{AtlasSettings, Delivery, TargetKind};

/// The version of the baking code. `build.rs` hashes its source, and the versions of the crates that it uses.
pub const BAKER: &str = concat!(env!("CARGO_PKG_VERSION"), "+", env!("FXBAKE_BAKER"));
/// A longer value, such as a shader's text, is recorded by its digest.
pub const LONGEST_VALUE: usize = 60;

/// The first stage that a fact bears on. Any fact that is not listed is taken to bear on drawing, which is always safe.
pub fn stage_of(label: &str) -> Stage {
    match label {
        "flipbook.columns" | "flipbook.padding" | "flipbook.reverse" | "resolutions" => {
            Stage::Compose
        }
        "images" | "mipmaps" | "engine" | "flipbook.preview" => Stage::Encode,
        "flipbook.formats" | "atlas.formats" => Stage::Describe,
        _ => Stage::Draw,
    }
}

/// The key of something that this version of the baker makes from `parts`.
pub fn key(parts: &[&[u8]]) -> Digest {
    Digest::of_parts([BAKER.as_bytes()].iter().chain(parts))
}

/// What the record has in place of `key` while some of its files are still being encoded.
pub fn unfinished(key: Digest) -> Digest {
    Digest::of_parts([key.as_ref(), b"unfinished"])
}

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

    /// A budget changes no file.
    fn add_delivery(&mut self, delivery: &Delivery) {
        self.add_settings("engine", &delivery.engine);
        self.add_settings("images", &delivery.images);
        self.add_settings("mipmaps", &delivery.mipmaps);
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

/// All the facts that bear on one input, and a digest of those that bear on its drawings.
#[derive(Clone)]
pub struct InputMethod {
    pub whole: Arc<Method>,
    drawing: Digest,
}

impl InputMethod {
    pub fn new(
        delivery: &Delivery,
        kind: &TargetKind,
        source: &Source,
        variants: &[Variant],
    ) -> Self {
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
        facts.add_settings("resolutions", &delivery.resolutions);
        match kind {
            TargetKind::Atlas(settings) => facts.add_settings("atlas.maps", &settings.maps),
            TargetKind::Flipbook(settings) => facts.add_settings("flipbook", settings),
            TargetKind::Texture(_) => {}
        }
        if !matches!(kind, TargetKind::Atlas(_)) {
            facts.add_delivery(delivery);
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
            if variant.name.is_some() {
                facts.add_settings(&owner, &variant.timing);
                facts.add_settings(
                    &format!("{owner}.only"),
                    &Some(&variant.only).filter(|only| !only.is_empty()),
                );
            }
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
        let drawn = facts
            .0
            .iter()
            .filter(|(label, _)| stage_of(label) == Stage::Draw);
        Self {
            drawing: Digest::of_parts(drawn.flat_map(|(label, value)| [label, value])),
            whole: Method::new(facts.0),
        }
    }

    /// An input's entry before it has outputs. Where its files lie is no part of a key, so moving them draws nothing.
    pub fn entry(
        &self,
        target: &Target,
        input: &Input,
        files: Vec<(String, Option<Digest>)>,
        cell: Option<Cell>,
    ) -> RecordEntry {
        let extension = input
            .path
            .rsplit('.')
            .next()
            .unwrap_or_default()
            .to_lowercase();
        let name_if = |matters: bool| if matters { input.name.as_bytes() } else { &[] };
        let selects_by_name = input
            .variants()
            .iter()
            .any(|variant| !variant.only.is_empty());
        let digests = files
            .iter()
            .map(|(_, digest)| digest.as_ref().map_or(&[][..], Digest::as_ref));
        let source = Digest::of_parts(
            [name_if(selects_by_name), extension.as_bytes()]
                .into_iter()
                .chain(digests),
        );
        let drawings = target.delivery.resolutions.iter().map(|resolution| {
            Digest::of_parts([
                self.drawing.as_ref(),
                source.as_ref(),
                &resolution.0.to_le_bytes(),
                &cell.map_or(0, |cell| cell.side).to_le_bytes(),
            ])
        });
        // An atlas names its frames when it packs them. Other targets' files hold the input's name, and a Unity `.meta` or a shared set's model the target's too.
        let name = name_if(!matches!(target.kind, TargetKind::Atlas(_)));
        let owner = if target.delivery.engine().reads_meta() || cell.is_some() {
            target.name.as_bytes()
        } else {
            &[]
        };
        RecordEntry {
            key: Digest::of_parts([
                self.whole.id.as_ref(),
                source.as_ref(),
                name,
                owner,
                format!("{cell:?}").as_bytes(),
            ]),
            method: self.whole.clone(),
            drawings: drawings.collect(),
            files,
            outputs: Vec::new(),
            sizes: Vec::new(),
        }
    }
}

/// An atlas's entry before it has outputs, given the key of each input in it.
pub fn atlas_entry<'a>(
    target: &Target,
    settings: &AtlasSettings,
    members: impl Iterator<Item = (&'a Input, Digest)>,
) -> RecordEntry {
    let mut facts = Facts::new("pages");
    facts.add_settings("atlas", settings);
    facts.add_settings("resolutions", &target.delivery.resolutions);
    facts.add_delivery(&target.delivery);
    let method = Method::new(facts.0);
    let mut parts = Vec::new();
    for (input, key) in members {
        // A budget's error names the path, from the record.
        let folder = input.folder.as_ref().filter(|_| settings.split.is_some());
        parts.extend(key.0);
        serde_json::to_writer(
            &mut parts,
            &(&input.name, &input.path, folder, input.written.sprite),
        )
        .expect("names are plain data");
    }
    RecordEntry {
        key: Digest::of_parts([method.id.as_ref(), target.name.as_bytes(), &parts]),
        method,
        files: Vec::new(),
        outputs: Vec::new(),
        drawings: Vec::new(),
        sizes: Vec::new(),
    }
}

/// A shared set's entry before it has outputs, given the key of each model in it.
pub fn shared_set_entry(target: &Target, members: impl Iterator<Item = Digest>) -> RecordEntry {
    let mut facts = Facts::new("shared set");
    facts.add_settings("resolutions", &target.delivery.resolutions);
    facts.add_delivery(&target.delivery);
    let method = Method::new(facts.0);
    RecordEntry {
        key: Digest::of_parts([method.id].into_iter().chain(members)),
        method,
        files: Vec::new(),
        outputs: Vec::new(),
        drawings: Vec::new(),
        sizes: Vec::new(),
    }
}
