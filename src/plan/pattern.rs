//! Globs that also fit real file names, which have brackets, braces, accents and capitals.

use globset::{Glob, GlobBuilder};
use percent_encoding::percent_decode_str;
use regex_automata::meta::Regex;

use crate::diagnostic::{Diagnostic, Result};
use crate::manifest::spelling::folded;

pub fn is_glob(text: &str) -> bool {
    text.contains(['*', '?', '[', '{'])
}

pub struct Pattern(Regex);

impl Pattern {
    /// Brackets and braces are tried both as glob syntax and as part of a name.
    pub fn new(glob: &str) -> Result<Self> {
        let glob = folded(glob);
        let as_names: String = glob
            .chars()
            .map(|letter| match letter {
                '[' | ']' | '{' | '}' => format!("\\{letter}"),
                _ => letter.into(),
            })
            .collect();
        let mut readings = vec![glob, as_names];
        readings.dedup();
        let mut set = Vec::new();
        for reading in &readings {
            let mut builder = GlobBuilder::new(reading);
            builder
                .literal_separator(true)
                .backslash_escape(true)
                .empty_alternates(true);
            if let Ok(glob) = builder.build() {
                set.push(by_letters(&glob));
            }
        }
        Regex::new_many(&set)
            .map(Self)
            .map_err(|error| Diagnostic::new(format!("this glob cannot be used: {error}")))
    }

    pub fn matches(&self, path: &str) -> bool {
        self.0.is_match(&folded(path))
    }

    /// Whether it matches `path` or a folder above it.
    pub fn covers(&self, path: &str) -> bool {
        let path = folded(path);
        let mut ends = path.match_indices('/').map(|(end, _)| end);
        self.0.is_match(&path) || ends.any(|end| self.0.is_match(&path[..end]))
    }
}

/// A glob's regular expression over letters. Its own is over bytes, where `?` is half of an `é`.
pub fn by_letters(glob: &Glob) -> String {
    let over_bytes = glob.regex().replacen("(?-u)", "(?s)", 1);
    let escaped = over_bytes.replace('%', "%25").replace("\\x", "%");
    percent_decode_str(&escaped).decode_utf8_lossy().into()
}
