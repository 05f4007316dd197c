//! The `clips` and `hide` patterns.

use globset::GlobBuilder;
use regex_automata::meta::Regex;
use unicode_normalization::UnicodeNormalization;

use crate::diagnostic::{Diagnostic, Result};
use crate::plan::pattern::by_letters;
use crate::scene::Names;
use crate::settings::ViewSettings;

/// More names than this make an error unreadable.
const NAMES_LISTED: usize = 200;

/// A glob that also matches its own text, as names such as `Run [fast]` are not valid globs of themselves.
pub struct Pattern {
    text: String,
    glob: Option<Regex>,
}

impl Pattern {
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

    /// A test of whether any of `texts` matches a name.
    pub fn any_of(texts: &[String]) -> impl Fn(&str) -> bool {
        let patterns: Vec<Self> = texts.iter().map(|text| Self::new(text)).collect();
        move |name| !name.is_empty() && patterns.iter().any(|pattern| pattern.matches(name))
    }
}

/// Fails if a `clips` or `hide` pattern matches nothing in any of an entry's models.
pub fn check_patterns(view: &ViewSettings, models: &[&Names]) -> Result<()> {
    let clips = models.iter().flat_map(|model| &model.clips);
    check("clips", "clip", &view.clips, clips)?;
    let nodes = models.iter().flat_map(|model| &model.nodes);
    check("hide", "node", &view.hide, nodes)
}

fn check<'a>(
    key: &str,
    kind: &str,
    patterns: &[String],
    names: impl Iterator<Item = &'a String>,
) -> Result<()> {
    let mut names: Vec<&str> = names.map(String::as_str).collect();
    names.sort_unstable();
    names.dedup();
    let matches_nothing = |text: &&String| {
        let pattern = Pattern::new(text);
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
