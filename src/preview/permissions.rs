//! What the page may not write.

use std::path::Path;

use serde_json::Value as Json;

use super::project::Project;
use crate::diagnostic::{Result, bail};
use crate::manifest::Change;
use crate::manifest::paths::tidy;

/// Refuses a change outside the recipes and targets, to which files are baked, or that would read outside the project.
pub fn check(project: &Project, text: &str, change: &Change) -> Result<()> {
    let root = &project.root;
    let (name, depth) = (
        change.key.first().map_or("", String::as_str),
        change.at.0.len(),
    );
    let is_allowed = match change.at.0.last().map(String::as_str) {
        Some("recipes") if depth == 1 => true,
        Some("variants") if depth > 2 => true,
        _ => depth >= 2 && !["input", "path", "name", "effect"].contains(&name),
    };
    if !is_allowed {
        bail!("the workbench does not change `{name}`; use a text editor");
    }
    if let Some(file) = &change.file {
        let (_, target) =
            project.plan_target(text, change.at.0.get(1).map_or("", String::as_str))?;
        if depth != 2 || target.inputs.iter().all(|input| input.path != *file) {
            bail!("`{file}` is not an input of `{}`", target.name);
        }
    }
    let known = texts(&change.was);
    if let Some(path) = texts(&change.value)
        .into_iter()
        .find(|text| !known.contains(text) && leads_outside(root, text))
    {
        bail!("`{path}` is outside the project's folder; to use it, write it in a text editor");
    }
    Ok(())
}

fn texts(json: &Json) -> Vec<&str> {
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
    let real = root
        .join(located)
        .ancestors()
        .find_map(|place| place.canonicalize().ok());
    !real
        .zip(root.canonicalize().ok())
        .is_some_and(|(real, root)| real.starts_with(root))
}
