//! Explains why a result must be made again, for `--explain`.

use std::collections::BTreeSet;

use super::facts::{LONGEST_VALUE, VERSION, stage_of};
use super::keys;
use crate::bake::report::Stage;
use crate::cache::{Method, RecordEntry};

/// The most changes that one explanation names.
const MOST_CHANGES: usize = 4;

/// The first stage that had to run to make files from drawings that were already in a cache.
pub fn stage(before: Option<&RecordEntry>, now: &RecordEntry, has_encoded: bool) -> Stage {
    let is_delivery_alone = |before: &RecordEntry| {
        let labels = before.method.facts.keys().chain(now.method.facts.keys());
        let mut changed = labels
            .filter(|label| before.method.facts.get(*label) != now.method.facts.get(*label))
            .peekable();
        (changed.peek().is_some() || before.key == keys::unfinished(now.key))
            && changed.all(|label| stage_of(label) >= Stage::Encode)
    };
    match has_encoded {
        false => Stage::Describe,
        true if before.is_some_and(is_delivery_alone) => Stage::Encode,
        true => Stage::Compose,
    }
}

/// Says why the result that `before` records will not do, or `None` if it will.
pub fn change(before: Option<&RecordEntry>, now: &RecordEntry) -> Option<String> {
    let Some(before) = before else {
        return Some("it is new".into());
    };
    if before.key == now.key {
        return None;
    }
    if before.key == keys::unfinished(now.key) {
        return Some("its slow formats were still being encoded".into());
    }
    let [old, new] = [before, now].map(|entry| entry.method.facts.get(VERSION));
    if let Some((old, new)) = old.zip(new).filter(|(old, new)| old != new) {
        // Another version has other facts, so comparing the rest would mislead.
        return Some(format!("{VERSION} changed from {old} to {new}"));
    }
    let mut changes: Vec<_> = changed_files(before, now)
        .chain(changed_facts(&before.method, &now.method))
        .collect();
    if changes.len() > MOST_CHANGES {
        let rest = changes.drain(MOST_CHANGES..).count();
        changes.push(format!("and {rest} more"));
    }
    Some(if changes.is_empty() {
        "its inputs changed".into()
    } else {
        changes.join("; ")
    })
}

fn changed_files<'a>(
    before: &'a RecordEntry,
    now: &'a RecordEntry,
) -> impl Iterator<Item = String> + 'a {
    now.files
        .iter()
        .filter(|file| !before.files.contains(file))
        .map(|(path, digest)| match digest {
            None => format!("{path} cannot be read"),
            Some(_) if before.files.iter().any(|(known, _)| known == path) => {
                format!("{path} changed")
            }
            Some(_) => format!("{path} is now used"),
        })
}

fn changed_facts<'a>(before: &'a Method, now: &'a Method) -> impl Iterator<Item = String> + 'a {
    let labels: BTreeSet<_> = before.facts.keys().chain(now.facts.keys()).collect();
    labels.into_iter().filter_map(move |label| {
        let values = [before, now].map(|method| method.facts.get(label));
        let is_digest = values
            .iter()
            .flatten()
            .any(|value| value.len() > LONGEST_VALUE);
        Some(match values {
            [old, new] if old == new => return None,
            [_, None] => format!("{label} is no longer set"),
            _ if is_digest => format!("{label} changed"),
            [None, Some(new)] => format!("{label} is now {new}"),
            [Some(old), Some(new)] => format!("{label} changed from {old} to {new}"),
        })
    })
}
