//! A change that the page asks for, as a change to the manifest and in words.

use super::project::Project;
use super::{permissions, protocol};
use crate::diagnostic::Result;
use crate::manifest::{Address, Change, literal};

/// A longer value is left out of a description.
const LONGEST_VALUE: usize = 40;

/// `text` with the change made if it is allowed, and the change that takes it back.
pub fn applied(
    project: &Project,
    text: &str,
    asked: &protocol::Change,
) -> Result<(String, Change)> {
    let mut change = Change {
        at: asked.at.clone(),
        file: asked.file.clone(),
        key: asked.key.clone(),
        was: asked.was.clone(),
        value: asked.value.clone(),
        seen: asked.seen.clone(),
        is_entry_spare: false,
    };
    permissions::check(project, &change)?;
    if let Some(file) = &change.file {
        let name = change.at.0.get(1).map_or("", String::as_str);
        let (manifest, target) = project.plan_target(text, name)?;
        let entry = Change::entry_of(&change.at.follow(&manifest.values())["input"], file);
        if entry.is_none() {
            permissions::check_new_entry(project, &target, file)?;
        }
        let mut finders = target.inputs.iter().map(|input| input.written.entries[0]);
        change.is_entry_spare = finders.all(|finder| Some(finder) != entry);
    }
    let (after, reverse) = change.applied_to(text)?;
    if let ([], [_, name], true) = (&change.at.0[..], &change.key[..], change.was.is_null()) {
        permissions::check_new_target(project, &project.plan_target(&after, name)?.1)?;
    }
    Ok((after, reverse))
}

/// Such as "`width = 3` in outline of recipe edge".
pub fn described(change: &protocol::Change) -> String {
    let (key, value) = (change.key.join("."), literal::toml(&change.value));
    let what = match () {
        _ if change.value.is_null() => format!("the removal of `{key}`"),
        _ if value.len() <= LONGEST_VALUE => format!("`{key} = {value}`"),
        _ if change.was.is_null() => format!("the new `{key}`"),
        _ => format!("the change to `{key}`"),
    };
    let step = change.at.follow(&change.seen)["effect"].as_str();
    let owner = match &change.at {
        Address(parts) if parts.len() < 2 => parts.first().cloned(),
        Address(parts) => Some(format!(
            "{} {}",
            parts[0].replace("recipes", "recipe"),
            parts[1]
        )),
    };
    let places = step.into_iter().chain(change.file.as_deref());
    let place = Vec::from_iter(places.chain(owner.as_deref())).join(" of ");
    match place.is_empty() {
        true => what,
        false => format!("{what} in {place}"),
    }
}
