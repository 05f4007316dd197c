//! Finding the folders of targets, and of an index, that the manifest no longer has.

use std::collections::BTreeSet;
use std::fs;

use super::folder::TargetFolder;
use super::outputs::Outputs;
use super::owner::{Owner, is_same_file, owner};
use super::record::holds_index;
use crate::files::RECORD_NAME;

#[derive(Default)]
pub struct Abandoned<'a> {
    /// This manifest wrote them, for other targets or under an earlier `output`.
    pub ours: Vec<TargetFolder<'a>>,
    /// Folders whose manifest cannot be found. It may be this manifest before it was moved, or another project's.
    pub unclaimed: Vec<TargetFolder<'a>>,
}

/// Finds the abandoned folders. Call it before the records of `targets` are replaced, as they tell where the manifest used to be.
pub fn abandoned<'a>(
    outputs: &'a Outputs<'a>,
    targets: &[String],
    has_index: bool,
) -> Abandoned<'a> {
    let current: Vec<_> = targets
        .iter()
        .map(|target| outputs.path_of(target))
        .chain(has_index.then(|| outputs.folder.to_owned()))
        .collect();
    let remembered = outputs.remembered(&current);
    let names: BTreeSet<_> = targets.iter().map(String::as_str).collect();
    let listing = fs::read_dir(outputs.place(outputs.folder))
        .into_iter()
        .flatten()
        .flatten();
    let recorded = listing
        .filter_map(|entry| entry.file_name().into_string().ok())
        .filter(|name| !names.contains(name.as_str()))
        .map(|name| outputs.path_of(&name))
        .filter(|path| outputs.place(path).join(RECORD_NAME).is_file());
    let index = (!has_index && holds_index(&outputs.place(outputs.folder)))
        .then(|| outputs.folder.to_owned());
    let candidates: BTreeSet<_> = recorded
        .chain(index)
        .chain(remembered.iter().cloned())
        .collect();

    let is_current = |path: &str| {
        current
            .iter()
            .any(|other| is_same_file(&outputs.place(path), &outputs.place(other)))
    };
    let was_this_manifest = |way_back: &Option<String>| {
        let folders = current
            .iter()
            .filter_map(|path| TargetFolder::read(outputs, path.clone()).ok());
        way_back.is_some()
            && folders
                .filter_map(|folder| folder.found_header)
                .any(|header| header.manifest == *way_back)
    };
    let mut found = Abandoned::default();
    for path in candidates.into_iter().filter(|path| !is_current(path)) {
        let is_remembered = remembered.contains(&path);
        let Ok(folder) = TargetFolder::read(outputs, path) else {
            continue;
        };
        match &folder.found_header {
            None if is_remembered => found.ours.push(folder),
            // A folder whose name differs from its header's is a user's copy of a target's folder, and is left alone.
            Some(header) if header.target == folder.target() => {
                match owner(outputs, &folder.path, header) {
                    Owner::This => found.ours.push(folder),
                    Owner::Other(_) => {}
                    Owner::Unknown
                        if outputs.ever_wrote(&folder.path)
                            || was_this_manifest(&header.manifest) =>
                    {
                        found.ours.push(folder)
                    }
                    // Do not report an index as unclaimed: the warning would advise deleting the whole output folder.
                    Owner::Unknown if folder.record.is_of_index() => {}
                    Owner::Unknown => found.unclaimed.push(folder),
                }
            }
            _ => {}
        }
    }
    found
}
