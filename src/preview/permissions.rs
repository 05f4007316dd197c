//! What the page may not write.

use std::path::Path;

use serde_json::Value as Json;

use super::project::Project;
use super::scopes::series_glob;
use crate::diagnostic::{Result, bail};
use crate::manifest::Change;
use crate::manifest::keys::Family;
use crate::manifest::paths::tidy;
use crate::plan::Target;

/// Refuses a change outside the recipes and targets, to which files a target bakes, or that would read outside the project.
pub fn check(project: &Project, change: &Change) -> Result<()> {
    let root = &project.root;
    let name = change.key.first().map_or("", String::as_str);
    let is_allowed = match &change.at.0[..] {
        // A whole target comes or goes.
        [] => {
            Family::ALL.iter().any(|family| family.name() == name)
                && change.key.len() == 2
                && change.was.is_null() != change.value.is_null()
        }
        [table] => table == "recipes",
        _ => !["input", "path", "name", "effect"].contains(&name),
    };
    if !is_allowed || (change.file.is_some() && change.at.0.len() != 2) {
        bail!("the workbench does not change `{name}`; use a text editor");
    }
    let known = texts(&change.was);
    if let Some(path) = texts(&change.value)
        .into_iter()
        .find(|text| !known.contains(text) && leads_outside(root, text))
    {
        return refuse(path);
    }
    Ok(())
}

/// Refuses an entry for anything but an input, or the numbered files that play with one.
pub fn check_new_entry(project: &Project, target: &Target, file: &str) -> Result<()> {
    let mut firsts = target.inputs.iter().filter(|input| {
        input
            .series
            .as_ref()
            .is_some_and(|files| files[0].name == input.name)
    });
    if target.inputs.iter().all(|input| input.path != file)
        && firsts.all(|input| series_glob(&project.root, input).as_deref() != Some(file))
    {
        bail!("`{file}` is not an input of `{}`", target.name);
    }
    Ok(())
}

/// A folder inside the project may hold links that lead out of it.
pub fn check_new_target(project: &Project, target: &Target) -> Result<()> {
    let mut paths = target.inputs.iter().map(|input| &input.path);
    paths
        .find(|path| !is_inside(&project.root, path))
        .map_or(Ok(()), |path| refuse(path))
}

fn refuse(path: &str) -> Result<()> {
    bail!("`{path}` is outside the project's folder; to use it, write it in a text editor")
}

/// Every string in `json`.
pub fn texts(json: &Json) -> Vec<&str> {
    match json {
        Json::String(text) => vec![text],
        Json::Array(items) => items.iter().flat_map(texts).collect(),
        Json::Object(fields) => fields.values().flat_map(texts).collect(),
        _ => Vec::new(),
    }
}

/// Whether it would, read as a path or a glob.
fn leads_outside(root: &Path, text: &str) -> bool {
    let path = tidy(text);
    let is_rooted = |start: &str| start.starts_with(['/', '~']) || start.get(1..2) == Some(":");
    if path.split(['{', ',']).any(is_rooted)
        || path.split(['/', '{', ',', '}']).any(|part| part == "..")
    {
        return true;
    }
    // Through the disk's own spelling, since another letter case finds the same link.
    let located = crate::manifest::paths::Disk::new(root)
        .locate(&path)
        .map_or(path, |found| found.path());
    !is_inside(root, &located)
}

fn is_inside(root: &Path, path: &str) -> bool {
    let real = root
        .join(path)
        .ancestors()
        .find_map(|place| place.canonicalize().ok());
    real.zip(root.canonicalize().ok())
        .is_some_and(|(real, root)| real.starts_with(root))
}
