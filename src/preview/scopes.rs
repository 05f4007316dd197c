//! The tables in which a setting of the picked input can stand, and how far each reaches.

use std::path::Path;

use serde_json::Value as Json;

use super::protocol::Role;
use crate::manifest::keys::Family;
use crate::manifest::paths::join;
use crate::manifest::spelling::{composed, folded};
use crate::manifest::{Address, Change, WrittenTarget};
use crate::plan::pattern::{Pattern, is_glob};
use crate::plan::{Input, Source, Target};

/// The target, or one of its entries.
pub struct Scope {
    pub role: Role,
    pub title: String,
    pub reach: String,
    /// With `file`, where a change is sent.
    pub at: Address,
    pub file: Option<String>,
    /// `None` for an entry that the first change will add.
    pub table: Option<Address>,
    pub entry: Option<usize>,
}

/// A name as the table spells it, whatever the form of its accents.
pub fn written_key(table: &Json, name: &str) -> String {
    let mut keys = table.as_object().into_iter().flat_map(|table| table.keys());
    keys.find(|key| composed(key) == composed(name))
        .map_or(name, |key| key)
        .into()
}

/// In the order in which they are laid over each other, so the target comes first.
pub fn scopes(
    folder: &Path,
    root: &Json,
    written: &WrittenTarget,
    target: &Target,
    input: Option<&Input>,
) -> Vec<Scope> {
    let family = written.family.name();
    let at = Address(vec![
        family.into(),
        written_key(&root[family], &target.name),
    ]);
    let files = Vec::from_iter(target.inputs.iter().filter(|input| !is_joined(input)));
    let mut scopes = vec![Scope {
        role: Role::Target,
        title: "Target".into(),
        reach: match files.len() {
            1 => "the whole target".into(),
            count => format!("all {count} inputs"),
        },
        at: at.clone(),
        file: None,
        table: Some(at.clone()),
        entry: None,
    }];
    let Some(input) = input else {
        return scopes;
    };
    let series = input
        .series
        .as_deref()
        .filter(|_| written.family == Family::Atlas)
        .unwrap_or_default();
    let is_in_series = |other: &&&Input| series.iter().any(|file| file.name == other.name);
    let new = |role, path: &str, count: usize| {
        let (title, reach) = match role {
            Role::Input => ("This input".into(), "this input".into()),
            Role::Series => (
                "Its numbered files".into(),
                format!("{count} numbered files"),
            ),
            _ => (
                format!("Entry {path}"),
                format!("{count} of {} inputs", files.len()),
            ),
        };
        Scope {
            role,
            title,
            reach,
            at: at.clone(),
            file: Some(path.into()),
            table: None,
            entry: None,
        }
    };

    let entries = at.join("input").items(root);
    for &index in &input.written.entries {
        let (table, entry) = &entries[index];
        let path = entry
            .get("path")
            .unwrap_or(entry)
            .as_str()
            .unwrap_or_default();
        let pattern = &written.entries[index].pattern;
        let taken = Vec::from_iter(
            files
                .iter()
                .filter(|other| other.written.entries.contains(&index)),
        );
        let role = if folded(pattern) == folded(&input.path) {
            Role::Input
        } else if is_glob(pattern) && taken.len() == series.len() && taken.iter().all(is_in_series)
        {
            Role::Series
        } else {
            Role::Entry
        };
        let mut scope = Scope {
            table: Some(table.clone()),
            entry: Some(index),
            ..new(role, path, taken.len())
        };
        if Change::entry_of(at.join("input").follow(root), path) != Some(index) {
            (scope.at, scope.file) = (table.clone(), None);
        }
        scopes.push(scope);
    }

    // An entry for the file of a named input would make another input.
    let lacks = |scopes: &[Scope], role| {
        !input.written.keys.contains_key("name") && scopes.iter().all(|scope| scope.role != role)
    };
    if !series.is_empty() && lacks(&scopes, Role::Series) {
        scopes
            .extend(series_glob(folder, input).map(|glob| new(Role::Series, &glob, series.len())));
    }
    if !is_joined(input) && lacks(&scopes, Role::Input) {
        scopes.push(new(Role::Input, &input.path, 1));
    }
    scopes
}

/// Whether it is no file, but holds the timed variants of numbered files.
pub fn is_joined(input: &Input) -> bool {
    matches!(&input.source, Source::Picture(picture) if picture.implied.series.is_some())
}

/// A glob for exactly the numbered files that play with `input`, such as `walk_*.png`.
pub fn series_glob(root: &Path, input: &Input) -> Option<String> {
    let paths = Vec::from_iter(input.series.as_ref()?.iter().map(|file| file.path.as_str()));
    let (mut start, mut end) = (paths[0], paths[0]);
    while !paths.iter().all(|path| path.starts_with(start)) {
        start = &start[..start.floor_char_boundary(start.len() - 1)];
    }
    let start = start.trim_end_matches(|letter: char| letter.is_ascii_digit());
    while !paths.iter().all(|path| path[start.len()..].ends_with(end)) {
        end = &end[end.ceil_char_boundary(1)..];
    }
    let end = end.trim_start_matches(|letter: char| letter.is_ascii_digit());

    let (star, folder) = (
        format!("{start}*{end}"),
        start.rsplit_once('/').map_or("", |(folder, _)| folder),
    );
    let pattern = Pattern::new(&star).ok()?;
    let neighbours = std::fs::read_dir(root.join(folder)).ok()?.flatten();
    let matches = neighbours
        .filter(|entry| pattern.matches(&join(folder, &entry.file_name().to_string_lossy())));
    if matches.count() == paths.len() && paths.iter().all(|path| pattern.matches(path)) {
        return Some(star);
    }
    let middles = Vec::from_iter(
        paths
            .iter()
            .map(|path| &path[start.len()..path.len() - end.len()]),
    );
    let listed = format!("{start}{{{}}}{end}", middles.join(","));
    let pattern = Pattern::new(&listed).ok()?;
    paths
        .iter()
        .all(|path| pattern.matches(path))
        .then_some(listed)
}
