//! A target's entries into its files, each with its name and the entries whose settings it takes.

use std::collections::{BTreeSet, HashSet};

use foldhash::{HashMap, HashMapExt};

use super::pattern::{Pattern, is_glob};
use super::search::{Matches, Search, is_model, is_packed};
use super::side_pictures::{mentioned_pictures, side_pictures};
use crate::diagnostic::{Diagnostic, Result};
use crate::manifest::keys::{Family, Key, MODEL, PICTURE, VIEW};
use crate::manifest::paths::{has_extension, join, stem};
use crate::manifest::spelling::{composed, folded};
use crate::manifest::{Entry, Manifest, WrittenTarget};
use crate::sidecar::Sidecar;

/// Stands for an input's usual name, in `name` and in `normal`.
pub const NAME: &str = "{name}";

pub struct Found {
    pub name: String,
    /// Its path below its first entry's fixed folder, without its extension.
    pub usual_name: String,
    pub path: String,
    /// Whether it is a nine-patch, whose `.9` is no part of its name.
    pub has_marks: bool,
    /// Whether it is a packed atlas whose frames keep their names, with nothing before them.
    pub has_own_names: bool,
    /// In order.
    pub entries: Vec<usize>,
}

struct Exclusion {
    entry: usize,
    pattern: Pattern,
}

pub struct Gatherer<'a, 'b> {
    pub manifest: &'a Manifest,
    pub target: &'a WrittenTarget,
    pub search: &'a mut Search<'b>,
    pub errors: &'a mut Vec<Diagnostic>,
    /// The listed art that fxbake cannot read.
    pub unread: &'a mut BTreeSet<String>,
}

impl Gatherer<'_, '_> {
    /// In natural order of name.
    pub fn gather(mut self) -> Vec<Found> {
        let target = self.target;
        let exclusions = self.exclusions();
        let normals: Vec<&str> = target
            .layers()
            .filter_map(|layer| layer.text("normal"))
            .collect();
        let mut found: Vec<Found> = Vec::new();
        let mut places: HashMap<String, usize> = HashMap::new();
        for (index, entry) in target
            .entries
            .iter()
            .enumerate()
            .filter(|(_, entry)| !entry.excludes)
        {
            let matches = self.search.matches(&entry.pattern, target);
            let Some(mut matches) = self.keep(matches, entry) else {
                continue;
            };
            let is_copy = target.family == Family::Copy;
            if is_copy {
                pass_over_sidecars(&mut matches);
                exclude(&mut matches, index, &exclusions);
            } else {
                self.check_keys(entry, &matches);
                self.pass_over_maps(&mut matches, &normals);
                exclude(&mut matches, index, &exclusions);
                pass_over_exported(&mut matches);
            }
            self.keep(refuse_strays(&matches), entry);
            self.unread.extend(
                matches
                    .unread
                    .iter()
                    .map(|file| join(&matches.folder, file)),
            );
            found.reserve(matches.files.len());
            places.reserve(matches.files.len());
            for file in &matches.files {
                let path = join(&matches.folder, file);
                let (usual_name, ending) = match is_copy {
                    true => (composed(stem(file)), composed(&file[stem(file).len()..])),
                    false => (usual_name(file, &matches), String::new()),
                };
                let is_unpacked = is_packed(file) && !is_copy;
                let name = entry
                    .layer
                    .text("name")
                    .map(|name| composed(&name.replace('\\', "/").replace(NAME, &usual_name)));
                let place = match name {
                    Some(_) => found.len(),
                    None => *places.entry(path.clone()).or_insert(found.len()),
                };
                match found.get_mut(place) {
                    // Giving a file settings of its own does not rename it.
                    Some(earlier) => earlier.entries.push(index),
                    None => found.push(Found {
                        has_own_names: name.is_none() && is_unpacked,
                        // With its extension, a data file's name is not that of its page.
                        name: name.unwrap_or_else(|| match is_unpacked {
                            true => composed(file),
                            false => usual_name.clone(),
                        }) + &ending,
                        usual_name,
                        has_marks: nine_patch_stem(file, &matches).is_some(),
                        path,
                        entries: vec![index],
                    }),
                }
            }
        }
        found.sort_by(|one, other| {
            let natural = alphanumeric_sort::compare_str(&one.name, &other.name);
            natural.then_with(|| (&one.name, &one.path).cmp(&(&other.name, &other.path)))
        });
        found
    }

    fn exclusions(&mut self) -> Vec<Exclusion> {
        let mut exclusions = Vec::new();
        for (index, entry) in self.target.entries.iter().enumerate() {
            if entry.excludes
                && let Some(pattern) = self.keep(exclusion(entry, self.target), entry)
            {
                exclusions.push(Exclusion {
                    entry: index,
                    pattern,
                });
            }
        }
        exclusions
    }

    /// Drops normal maps and models' textures, unless the entry names one outright.
    fn pass_over_maps(&self, matches: &mut Matches, normals: &[&str]) {
        let has_only_models =
            matches.unread.is_empty() && matches.files.iter().all(|file| is_model(file));
        if matches.is_file || has_only_models {
            return;
        }
        let path = |file: &String| join(&matches.folder, file);
        let models = matches.files.iter().filter(|file| is_model(file));
        let textures = models.flat_map(|model| side_pictures(self.search.root(), &path(model)));
        let given = self
            .target
            .layers()
            .filter_map(|layer| layer.values.get("textures")?.as_object());
        let given = given
            .flatten()
            .filter_map(|(_, path)| Some(path.as_str()?.to_owned()));
        let mut maps: HashSet<String> = textures.chain(given).map(|path| folded(&path)).collect();
        let all = matches.files.iter().chain(&matches.unread);
        if all.clone().any(|file| is_model(file)) {
            let all = Vec::from_iter(all.map(path));
            maps.extend(mentioned_pictures(self.search.root(), &all).map(|path| folded(path)));
        }
        for normal in normals {
            if normal.contains(NAME) {
                maps.extend(
                    matches
                        .files
                        .iter()
                        .map(|file| folded(&normal.replace(NAME, &usual_name(file, matches)))),
                );
            } else {
                maps.insert(folded(normal));
            }
        }
        if !maps.is_empty() {
            for files in [&mut matches.files, &mut matches.unread] {
                files.retain(|file| !maps.contains(&folded(&path(file))));
            }
            // A model that was half written a moment ago named no textures then.
            self.search
                .files()
                .note_listing(&matches.folder, &self.target.name, &matches.files);
        }
    }

    /// Reports a setting for the other kind of file than the entry's.
    fn check_keys(&mut self, entry: &Entry, matches: &Matches) {
        let models = matches.files.iter().filter(|file| is_model(file)).count();
        let (idle, theirs, ours): (Vec<&Key>, _, _) = if matches.is_unreachable {
            return;
        } else if models == 0 {
            let own_keys = Family::Texture
                .own_keys()
                .iter()
                .filter(|key| self.target.family == Family::Texture && key.name != "maps");
            (
                VIEW.iter().chain(&*MODEL).chain(own_keys).collect(),
                "models",
                "pictures",
            )
        } else if models == matches.files.len() {
            (PICTURE.iter().collect(), "pictures", "models")
        } else {
            return;
        };
        for (name, span) in entry
            .layer
            .keys
            .iter()
            .filter(|(name, _)| idle.iter().any(|key| key.name == *name))
        {
            let message = format!(
                "`{name}` is for {theirs}, but `{}` matches only {ours}",
                entry.pattern
            );
            self.errors.push(self.manifest.error(span, message));
        }
    }

    /// Notes an error at the entry's line and carries on without the value.
    fn keep<T>(&mut self, outcome: Result<T>, entry: &Entry) -> Option<T> {
        let note = |error: Diagnostic| {
            let mut report = self.manifest.error(&entry.span, error.message);
            report.hints = error.hints;
            self.errors.push(report);
        };
        outcome.map_err(note).ok()
    }
}

/// `button` of `button.9.png`, unless that is the ninth frame of an animation.
fn nine_patch_stem<'a>(file: &'a str, matches: &Matches) -> Option<&'a str> {
    let (stem, extension) = file.rsplit_once(".9.")?;
    let has_frame = |number| {
        matches
            .files
            .contains(&format!("{stem}.{number}.{extension}"))
    };
    (extension.eq_ignore_ascii_case("png") && !has_frame(8) && !has_frame(10)).then_some(stem)
}

/// Some exporters call a model `key.gltf.glb`.
fn usual_name(file: &str, matches: &Matches) -> String {
    if let Some(stem) = nine_patch_stem(file, matches) {
        return composed(stem);
    }
    composed(if is_model(file) && is_model(stem(file)) {
        stem(stem(file))
    } else {
        stem(file)
    })
}

/// Drops a working file that lies beside its own export, as `icon.svg` does beside `icon.png`, or `chest.fbx` beside `chest.glb`.
fn pass_over_exported(matches: &mut Matches) {
    let rank = |file: &str| match file {
        _ if has_extension(file, &["obj"]) => 2,
        _ if has_extension(file, &["svg", "kra", "ora", "psb", "fbx"]) => 1,
        _ => 0,
    };
    if matches.files.iter().any(|file| rank(file) > 0) {
        let stem = |file: &str| folded(file.rsplit_once('.').map_or(file, |(stem, _)| stem));
        let key = |file: &str, rank: u8| (stem(file), is_model(file), rank);
        let all: HashSet<_> = (matches.files.iter())
            .map(|file| key(file, rank(file)))
            .collect();
        (matches.files).retain(|file| !(0..rank(file)).any(|rank| all.contains(&key(file, rank))));
    }
}

/// Drops `hit.wav.meta` beside `hit.wav`. An editor keeps the source's identity there, which the copy must not share.
fn pass_over_sidecars(matches: &mut Matches) {
    let all: HashSet<String> = matches.files.iter().cloned().collect();
    let describes_another = |file: &str| {
        let place = format!("{}/", stem(file));
        all.contains(stem(file)) || all.iter().any(|other| other.starts_with(&place))
    };
    (matches.files).retain(|file| Sidecar::named(file).is_none() || !describes_another(file));
}

fn refuse_strays(matches: &Matches) -> Result<()> {
    let Some(stray) = matches.strays.first() else {
        return Ok(());
    };
    let message = format!(
        "`{}` is in a target's output folder, so it cannot be an input, and fxbake did not write it",
        join(&matches.folder, stray)
    );
    Err(Diagnostic::new(message).hint("keep sources apart from outputs: change `output` or the target's name, or move or exclude the file"))
}

/// Without a slash an exclusion applies at any depth. With one it starts from the manifest's folder.
fn exclusion(entry: &Entry, target: &WrittenTarget) -> Result<Pattern> {
    let pattern = &entry.pattern;
    if !pattern.contains('/') {
        return Pattern::new(&format!("**/{pattern}"));
    }
    let may_overlap = |other: &Entry| {
        let parts = pattern.split('/').zip(other.pattern.split('/'));
        let mut fixed = parts.take_while(|(ours, theirs)| !is_glob(ours) && !is_glob(theirs));
        other.pattern == "." || fixed.all(|(ours, theirs)| folded(ours) == folded(theirs))
    };
    let mut others = target.entries.iter().filter(|other| !other.excludes);
    if !others.any(may_overlap) {
        let message = format!("`!{pattern}` matches nothing, as it lies outside every other entry");
        let hint =
            format!("paths start from the manifest's folder; `!**/{pattern}` looks at any depth");
        return Err(Diagnostic::new(message).hint(hint));
    }
    Pattern::new(pattern)
}

/// An exclusion applies to every entry, except a later one that points into what it excludes.
fn exclude(matches: &mut Matches, entry: usize, exclusions: &[Exclusion]) {
    let path = |file: &str| join(&matches.folder, file);
    for Exclusion { entry: at, pattern } in exclusions {
        let covers_folder = || pattern.covers(&format!("{}/", matches.folder));
        let brings_back = *at < entry && (matches.is_file || covers_folder());
        if !brings_back {
            for files in [&mut matches.files, &mut matches.strays, &mut matches.unread] {
                files.retain(|file| !pattern.covers(&path(file)));
            }
        }
    }
}
