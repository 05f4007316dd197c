//! A target's entries into its files, each once, with its name and the entry whose settings it takes.

use std::collections::{HashMap, HashSet};

use super::Planner;
use super::pattern::{Pattern, is_glob};
use super::search::{Matches, is_model};
use super::side_pictures::side_pictures;
use crate::diagnostic::{Diagnostic, Result};
use crate::manifest::keys::{Family, Key, PICTURE, VIEW};
use crate::manifest::paths::join;
use crate::manifest::spelling::{composed, folded};
use crate::manifest::{Entry, WrittenTarget};

pub struct Found {
    pub name: String,
    pub path: String,
    pub entry: usize,
}

struct Exclusion {
    entry: usize,
    pattern: Pattern,
}

impl Planner<'_> {
    /// In natural order of name.
    pub(super) fn gather(&mut self, target: &WrittenTarget) -> Vec<Found> {
        let errors_before = self.errors.len();
        let exclusions = self.exclusions(target);
        let normals = target
            .entries
            .iter()
            .filter_map(|entry| entry.picture.normal.as_deref());
        let normals: HashSet<String> = normals.map(folded).collect();
        let mut found: Vec<Found> = Vec::new();
        let mut places: HashMap<String, usize> = HashMap::new();
        for (index, entry) in target.entries.iter().enumerate() {
            if entry.excludes {
                continue;
            }
            let matches = self.search.matches(&entry.pattern);
            let Some(mut matches) = self.keep(matches, entry) else {
                continue;
            };
            self.check_keys(entry, &matches);
            self.pass_over_maps(&mut matches, &normals);
            exclude(&mut matches, index, &exclusions);
            for file in &matches.files {
                let path = join(&matches.folder, file);
                let place = *places.entry(path.clone()).or_insert(found.len());
                let stem = file.rsplit_once('.').map_or(&**file, |(stem, _)| stem);
                match found.get_mut(place) {
                    // Giving a file settings of its own does not rename it.
                    Some(earlier) => earlier.entry = index,
                    None => found.push(Found {
                        name: composed(stem),
                        path,
                        entry: index,
                    }),
                }
            }
        }
        if found.is_empty() && self.errors.len() == errors_before && self.is_whole {
            let message = format!(
                "target `{}` matches nothing that is not excluded",
                target.name
            );
            self.errors.push(self.manifest.error(&target.span, message));
        }
        found.sort_by(|one, other| {
            let natural = alphanumeric_sort::compare_str(&one.name, &other.name);
            natural.then_with(|| (&one.name, &one.path).cmp(&(&other.name, &other.path)))
        });
        found
    }

    fn exclusions(&mut self, target: &WrittenTarget) -> Vec<Exclusion> {
        let mut exclusions = Vec::new();
        for (index, entry) in target.entries.iter().enumerate() {
            if entry.excludes
                && let Some(pattern) = self.keep(exclusion(entry, target), entry)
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
    fn pass_over_maps(&self, matches: &mut Matches, normals: &HashSet<String>) {
        if matches.is_file || matches.files.iter().all(|file| is_model(file)) {
            return;
        }
        let path = |file: &String| join(&matches.folder, file);
        let models = matches.files.iter().filter(|file| is_model(file));
        let textures = models.flat_map(|model| side_pictures(self.files.root(), &path(model)));
        let mut maps: HashSet<String> = textures.map(|path| folded(&path)).collect();
        maps.extend(normals.iter().cloned());
        if !maps.is_empty() {
            matches
                .files
                .retain(|file| !maps.contains(&folded(&path(file))));
        }
    }

    /// Reports a setting that none of the entry's files can take, which would otherwise do nothing.
    fn check_keys(&mut self, entry: &Entry, matches: &Matches) {
        let models = matches.files.iter().filter(|file| is_model(file)).count();
        let (idle, theirs, ours): (Vec<&Key>, _, _) = if models == 0 {
            let own_keys = Family::Texture.own_keys();
            (VIEW.iter().chain(own_keys).collect(), "models", "pictures")
        } else if models == matches.files.len() {
            (PICTURE.iter().collect(), "pictures", "models")
        } else {
            return;
        };
        for (name, span) in &entry.keys {
            if idle.iter().any(|key| key.name == name) {
                let message = format!(
                    "`{name}` is for {theirs}, but `{}` matches only {ours}",
                    entry.pattern
                );
                self.errors.push(self.manifest.error(span, message));
            }
        }
    }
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
            matches.files.retain(|file| !pattern.covers(&path(file)));
        }
    }
}
