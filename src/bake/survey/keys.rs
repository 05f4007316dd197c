//! The keys under which results are cached and recorded. Whatever shapes a result must be in its key.

use std::sync::Arc;

use super::facts::{Facts, RESOLUTIONS, stage_of};
use super::task::has_own_files;
use crate::bake::report::Stage;
use crate::cache::{Method, RecordEntry};
use crate::diagnostic::Result;
use crate::effects::Recipe;
use crate::files::Digest;
use crate::manifest::paths::split;
use crate::mesh::Cell;
use crate::plan::{Input, Source, Target, Variant};

/// The version of the baking code. `build.rs` hashes its source, and the versions of the crates that it uses.
pub const BAKER: &str = concat!(env!("CARGO_PKG_VERSION"), "+", env!("FXBAKE_BAKER"));

/// The key of something that this version of the baker makes from `parts`.
pub fn key(parts: &[&[u8]]) -> Digest {
    Digest::of_parts([BAKER.as_bytes()].iter().chain(parts))
}

/// What the record has in place of `key` while some of its files are still being encoded.
pub fn unfinished(key: Digest) -> Digest {
    key.and(["unfinished"])
}

/// All the facts that affect one input, and a digest of just those that affect its drawings.
pub struct InputMethod {
    whole: Arc<Method>,
    drawing: Digest,
}

impl InputMethod {
    pub fn new(target: &Target, input: &Input) -> Result<Self> {
        let mut facts = Facts::new();
        match &input.source {
            Source::Model(view) => facts.add_settings("model", &**view),
            Source::Picture(settings) => facts.add_settings("picture", &**settings),
            Source::File => {}
        }
        if has_own_files(target) {
            facts.add_settings("", &*input.kind);
            facts.add_delivery(&target.delivery);
            facts.add_shaders(&target.played);
        } else {
            // The rest of an atlas's settings are in the key of its pages.
            facts.add_settings("atlas.maps", &input.kind.maps());
            facts.add_settings(RESOLUTIONS, &target.delivery.resolutions);
        }
        let variants = input.variants.clone()?;
        let names = variants.iter().filter_map(|variant| variant.name.as_ref());
        facts.add_settings("variants", &Vec::from_iter(names));
        // Taken apart with no `..`, so that a new field cannot be left out of the key.
        for Variant {
            name,
            recipe,
            timing,
            only,
        } in variants.iter()
        {
            let owner = name
                .as_ref()
                .map_or("recipe".into(), |name| format!("variant {name}"));
            if name.is_some() {
                facts.add_settings(&owner, timing);
                facts.add_settings(&format!("{owner}.only"), only);
            }
            facts.add_recipe(&owner, recipe);
        }
        let drawn = facts
            .0
            .iter()
            .filter(|(label, _)| stage_of(label) == Stage::Draw);
        Ok(Self {
            drawing: Digest::of_parts(drawn.flat_map(|(label, value)| [label, value])),
            whole: Method::new(facts.0),
        })
    }

    /// An input's entry before it has outputs. `files` are all that it reads, with their digests.
    pub fn entry(
        &self,
        target: &Target,
        input: &Input,
        files: Vec<(String, Option<Digest>)>,
        cell: Option<Cell>,
    ) -> RecordEntry {
        let digests = files
            .iter()
            .map(|(_, digest)| digest.as_ref().map_or(&[][..], Digest::as_ref));
        let said = said_by_names(input);
        let source = Digest::of_parts(said.iter().map(String::as_bytes).chain(digests));
        let drawings = target.delivery.resolutions.iter().map(|resolution| {
            self.drawing.and([
                source.as_ref(),
                &resolution.0.to_le_bytes(),
                &cell.map_or(0, |cell| cell.side).to_le_bytes(),
            ])
        });
        // An atlas names its frames when it packs them. Other targets' files hold the names of the input and the target.
        let names = has_own_files(target).then_some((&target.name, &input.name));
        let place = format!("{names:?} {cell:?}");
        RecordEntry {
            drawings: drawings.collect(),
            files: files.into(),
            ..RecordEntry::new(
                self.whole.id.and([source.as_ref(), place.as_bytes()]),
                self.whole.clone(),
            )
        }
    }
}

/// The parts of an input's name and path that affect its drawing. The rest is left out of the keys, so that
/// moving a file or renaming a picture draws nothing again.
fn said_by_names(input: &Input) -> [String; 2] {
    let mut variants = input.variants().iter();
    let selects_by_name = variants.any(|variant| !variant.only.is_empty());
    let path = match &input.source {
        // The extension identifies a TGA, which has no signature. Whatever else a file's name implies is already in the settings.
        Source::Picture(_) => input
            .path
            .rsplit('.')
            .next()
            .unwrap_or_default()
            .to_lowercase(),
        Source::File => String::new(),
        Source::Model(view) => {
            // Two things depend on a model's path: `clips_from` skips the model itself, and some parts are named after the file.
            let own_place = view.clips_from.iter().position(|path| *path == input.path);
            format!("{own_place:?} {}", split(&input.path).1)
        }
    };
    [
        if selects_by_name {
            input.name.clone()
        } else {
            String::new()
        },
        path,
    ]
}

/// The entry of an atlas's pages, a shared set's maps or a target's shaders before it has outputs, given the key of each member.
pub fn joint_entry<'a>(
    target: &Target,
    members: impl Iterator<Item = (&'a Input, Digest)>,
) -> RecordEntry {
    let mut facts = Facts::new();
    facts.add_settings("", &target.kind);
    facts.add_delivery(&target.delivery);
    facts.add_shaders(&target.played);
    facts.add_recipe(
        "recipe",
        &Recipe {
            steps: Vec::new(),
            runtime: target.played.runtime.clone(),
        },
    );
    let method = Method::new(facts.0);
    let members = Vec::from_iter(members);
    // Neighbours mostly have the same settings, which are then written once.
    let runs = members.chunk_by(|(one, _), (next, _)| one.written.sprite == next.written.sprite);
    let settings = Vec::from_iter(runs.map(|run| (run.len(), run[0].0.written.sprite)));
    let settings = serde_json::to_vec(&settings).expect("settings are plain data");
    let own = members.iter().flat_map(|(input, key)| {
        // The path is here because the record names the largest inputs by path, for a budget's error.
        let folder = input.folder.as_deref().unwrap_or_default();
        [
            key.as_ref(),
            input.name.as_bytes(),
            input.path.as_bytes(),
            folder.as_bytes(),
        ]
    });
    let key = method
        .id
        .and([target.name.as_bytes(), &settings].into_iter().chain(own));
    RecordEntry::new(key, method)
}

/// Whether `entry` was drawn at the resolutions that `target` has now.
pub fn has_resolutions_of(entry: &RecordEntry, target: &Target) -> bool {
    let mut now = Facts::new();
    now.add_settings(RESOLUTIONS, &target.delivery.resolutions);
    entry.method.facts.get(RESOLUTIONS) == now.0.get(RESOLUTIONS)
}
