//! Globs of the names inside a file: its clips, nodes, layers and materials.

use std::collections::BTreeMap;

use globset::GlobBuilder;
use regex_automata::meta::Regex;
use unicode_normalization::UnicodeNormalization;

use super::pattern::by_letters;
use crate::diagnostic::{Diagnostic, Result};

/// More names than this make an error unreadable.
const NAMES_LISTED: usize = 200;

/// A glob that also matches its own text, as names such as `Run [fast]` are not valid globs of themselves.
struct NameGlob {
    text: String,
    glob: Option<Regex>,
}

impl NameGlob {
    fn new(text: &str) -> Self {
        let text: String = text.nfc().collect();
        let glob = GlobBuilder::new(&text).backslash_escape(true).build();
        Self {
            glob: glob
                .ok()
                .and_then(|glob| Regex::new(&by_letters(&glob)).ok()),
            text,
        }
    }

    fn matches(&self, name: &str) -> bool {
        let name: String = name.nfc().collect();
        name == self.text || self.glob.as_ref().is_some_and(|glob| glob.is_match(&name))
    }
}

/// Globs in order. One that starts with `!` takes back what earlier ones matched.
pub struct NameGlobs(Vec<(NameGlob, bool)>);

impl NameGlobs {
    pub fn new(texts: &[String]) -> Self {
        Self(
            texts
                .iter()
                .map(|text| (NameGlob::new(without_mark(text)), !text.starts_with('!')))
                .collect(),
        )
    }

    /// What the last glob that matches `name` says of it, if any does.
    pub fn verdict(&self, name: &str) -> Option<bool> {
        let last = self
            .0
            .iter()
            .rfind(|(glob, _)| !name.is_empty() && glob.matches(name));
        last.map(|(_, is_listed)| *is_listed)
    }

    /// A list that starts with `!` starts from every name.
    pub fn matches(&self, name: &str) -> bool {
        self.verdict(name)
            .unwrap_or(self.0.first().is_some_and(|(_, is_listed)| !is_listed))
    }
}

/// The value of the glob that says most about `name`: the name itself, or else the longest that matches.
pub fn closest_glob<'a, T>(table: &'a BTreeMap<String, T>, name: &str) -> Option<&'a T> {
    let matching = table
        .iter()
        .filter(|(glob, _)| NameGlob::new(glob).matches(name));
    let closest = matching.max_by_key(|(glob, _)| (*glob == name, glob.chars().count()));
    closest.map(|(_, value)| value)
}

/// A name followed by a `/` and a part's name. Either may be empty.
pub fn join(name: &str, part: &str) -> String {
    let slash = if name.is_empty() || part.is_empty() {
        ""
    } else {
        "/"
    };
    format!("{name}{slash}{part}")
}

fn without_mark(text: &str) -> &str {
    text.strip_prefix('!').unwrap_or(text)
}

/// Fails if one of the globs of `key` matches none of `names`, each of which is a `kind`.
pub fn check_globs<'a>(
    key: &str,
    kind: &str,
    patterns: &[String],
    names: impl Iterator<Item = &'a String>,
) -> Result<()> {
    let mut names: Vec<&str> = names.map(String::as_str).collect();
    names.sort_unstable();
    names.dedup();
    let matches_nothing = |text: &&String| {
        let pattern = NameGlob::new(without_mark(text));
        !names.iter().any(|name| pattern.matches(name))
    };
    let unmatched: Vec<String> = (patterns.iter().filter(matches_nothing))
        .map(|text| format!("`{text}`"))
        .collect();
    if unmatched.is_empty() {
        return Ok(());
    }
    let known = match names.len() {
        0 => format!("there is no named {kind}"),
        1..=NAMES_LISTED => format!("the {kind}s are {}", names.join(", ")),
        count => format!(
            "the {kind}s are {} and {} more",
            names[..NAMES_LISTED].join(", "),
            count - NAMES_LISTED
        ),
    };
    let unmatched = unmatched.join(" or ");
    Err(Diagnostic::new(format!(
        "no {kind} matches {unmatched} in `{key}`; {known}"
    )))
}
