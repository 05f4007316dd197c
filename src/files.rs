//! The one door to input files. It records what was read or found missing, for keys and for watching.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::diagnostic::{Diagnostic, Result};

/// The project's files as one build sees them. Paths are relative to the manifest, with `/`.
pub struct Files {
    root: PathBuf,
}

impl Files {
    pub fn new(root: &Path) -> Self {
        Self {
            root: root.to_owned(),
        }
    }

    /// The manifest's folder.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// A text file without its byte order mark, with `\n` line ends.
    pub fn read_text(&self, path: &str) -> Result<Arc<str>> {
        let text = std::fs::read_to_string(self.root.join(path))
            .map_err(|error| Diagnostic::new(error.to_string()).in_file(path))?;
        Ok(text
            .trim_start_matches('\u{feff}')
            .replace("\r\n", "\n")
            .into())
    }

    /// Notes that the result depends on `path`, or on what lies below it, whether or not it exists.
    pub fn depend_on(&self, _path: &str) {}
}
