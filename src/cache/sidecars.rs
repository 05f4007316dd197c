//! Keeps the GUIDs and sprites in Unity's `.meta` files stable, so that a scene never loses a picture or a sprite.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashSet};
use std::fs;
use std::path::Path;

use super::folder::{NewFile, TargetFolder};
use super::owner::normalized;
use super::record::{Output, RecordEntry};
use crate::diagnostic::{Diagnostic, Result};
use crate::files::Digest;
use crate::sidecar::{Sidecar, unity};

const META: &str = ".meta";

impl NewFile<'_> {
    pub(super) fn text(&self) -> Cow<'_, str> {
        String::from_utf8_lossy(&self.bytes)
    }

    fn name(&self) -> &str {
        &self.output.name
    }

    fn is_meta(&self) -> bool {
        self.sidecar == Some(Sidecar::Unity)
    }
}

fn metas<'a>(files: &'a [NewFile<'a>]) -> impl Iterator<Item = &'a NewFile<'a>> {
    files.iter().filter(|file| file.is_meta())
}

impl TargetFolder<'_> {
    fn text(&self, name: &str) -> Option<String> {
        Some(String::from_utf8_lossy(&fs::read(self.place(name)).ok()?).into())
    }

    pub(super) fn is_current_sidecar(&self, output: &Output) -> bool {
        let is_current = || {
            let written = output.written.as_ref()?;
            Some(Sidecar::named(&output.name)?.is_current(&self.text(&output.name)?, written))
        };
        is_current().unwrap_or(false)
    }

    /// Replaces every provisional GUID in the `.meta` files of one input or atlas. A `.meta` that exists keeps its GUID.
    /// References are replaced too, so that a colour page names its normal page's real GUID.
    pub fn assign_guids(&self, files: &mut [NewFile]) {
        self.follow_rename(files);
        let guids = Vec::from_iter(metas(files).filter_map(|file| {
            let existing = self.text(file.name()).unwrap_or_default();
            let lasting =
                unity::guid(&existing).map_or_else(|| self.new_guid(file.name()), str::to_owned);
            Some((unity::guid(&file.text())?.to_owned(), lasting))
        }));
        let replace = |text: String, (provisional, lasting): &(String, String)| {
            text.replace(provisional, lasting)
        };
        for file in files.iter_mut().filter(|file| file.is_meta()) {
            let text = guids.iter().fold(file.text().into(), replace);
            *file = NewFile::new(file.name(), text.into_bytes(), file.sidecar);
        }
    }

    /// Derives a GUID from the file's path in its Unity project, which is unique there and the same in every clone.
    fn new_guid(&self, name: &str) -> String {
        let place = normalized(&self.place(name));
        let digest = match unity_project(&place).and_then(|top| place.strip_prefix(top).ok()) {
            Some(path) => Digest::of_parts(path.iter().map(|part| part.as_encoded_bytes())),
            None => Digest::of_parts([self.outputs.manifest, &self.path_of(name)]),
        };
        // A `.meta` that moved with a renamed source still has the GUID of its old path.
        let candidates = std::iter::successors(Some(digest), |digest| Some(Digest::of(digest)));
        let mut guids = candidates.map(|digest| digest.to_string()[..32].to_owned());
        let free = guids.find(|guid| !self.recorded_guids().contains(guid));
        free.expect("the record has only so many")
    }

    fn recorded_guids(&self) -> &HashSet<String> {
        self.guids.get_or_init(|| {
            let written = self
                .record
                .outputs()
                .filter(|output| self.place(&output.name).exists());
            written
                .filter_map(|output| output.written.as_ref()?.get(unity::GUID).cloned())
                .collect()
        })
    }

    /// If the source of `files` was only renamed or moved, its `.meta` files move along, with their GUIDs and settings.
    /// A rename is detected when a recorded source is gone, and its picture had exactly the bytes of a new one.
    fn follow_rename(&self, files: &[NewFile]) {
        let is_gone = |entry: &RecordEntry| {
            let source = entry.files.first();
            source.is_some_and(|(path, _)| !self.outputs.place(path).exists())
        };
        for meta in metas(files).filter(|meta| !self.place(meta.name()).exists()) {
            let name = meta.name().strip_suffix(META);
            let Some(picture) = files.iter().find(|file| Some(file.name()) == name) else {
                continue;
            };
            let digest = picture.output.digest;
            for entry in self.record.inputs.values() {
                let twin = entry.outputs.iter().find(|old| old.digest == digest);
                if let Some(twin) = twin.filter(|_| is_gone(entry))
                    && self
                        .rename(&(twin.name.clone() + META), meta.name())
                        .is_ok()
                {
                    break;
                }
            }
        }
    }

    /// Refuses `files` if they would move a sprite out of the `.meta` that lists it and into another.
    /// A scene finds a sprite by its page's GUID, so it would lose that sprite.
    pub fn refuse_moved_sprites(&self, previous: &[Output], files: &[NewFile]) -> Result<()> {
        let names_in = |text: &str| HashSet::from_iter(unity::sprite_names(text));
        let after: BTreeMap<&str, HashSet<String>> = metas(files)
            .map(|file| (file.name(), names_in(&file.text())))
            .collect();
        let old_names = previous.iter().map(|output| &*output.name);
        let before: BTreeMap<&str, HashSet<String>> = old_names
            .filter(|name| name.ends_with(META) && !after.is_empty())
            .chain(after.keys().copied())
            .filter_map(|name| Some((name, names_in(&self.text(name)?))))
            .collect();
        let (left, entered) = (only_in(&before, &after), only_in(&after, &before));
        let mut moves = left
            .iter()
            .filter_map(|(sprite, from)| Some((sprite, from, entered.get(sprite)?)));
        let Some((sprite, from, to)) = moves.next() else {
            return Ok(());
        };
        let others = match moves.count() {
            0 => String::new(),
            count => format!(" and {count} more"),
        };
        let [from, to] = [from, to].map(|meta| self.path_of(meta.trim_end_matches(META)));
        let message = format!(
            "the sprite `{sprite}`{others} would move to another page, from {from} to {to}, and Unity's scenes would lose them"
        );
        Err(Diagnostic::new(message).hint(
            "keep the pages as they were, with the old `max_size` and with new sprites in another atlas; or build with `--force`, and assign the sprites again in Unity",
        ))
    }
}

/// The sprites that a file lists in `these` and not in `those`, each with that file's name.
fn only_in<'a>(
    these: &'a BTreeMap<&str, HashSet<String>>,
    those: &BTreeMap<&str, HashSet<String>>,
) -> BTreeMap<&'a str, &'a str> {
    let mut found = BTreeMap::new();
    for (&file, sprites) in these {
        let is_missing = |sprite: &&String| {
            those
                .get(file)
                .is_none_or(|others| !others.contains(*sprite))
        };
        found.extend(
            sprites
                .iter()
                .filter(is_missing)
                .map(|sprite| (sprite.as_str(), file)),
        );
    }
    found
}

/// The folder that holds the `Assets` or `Packages` in which `file` lies. Either may also be the name of a subfolder.
fn unity_project(file: &Path) -> Option<&Path> {
    let is_top = |folder: &&Path| folder.ends_with("Assets") || folder.ends_with("Packages");
    let candidates = || file.ancestors().filter(is_top).filter_map(Path::parent);
    let with_settings = candidates().find(|folder| folder.join("ProjectSettings").is_dir());
    with_settings.or_else(|| candidates().next())
}
