//! The files that a picture's own file names: an atlas's pages, and the pictures that an SVG shows.

use std::collections::BTreeMap;

use percent_encoding::percent_decode_str;
use serde::{Deserialize, Serialize};

use super::source::BytesOf;
use crate::diagnostic::{Diagnostic, Result};
use crate::manifest::paths::{join, split, tidy};

/// The places where a named file may lie, relative to the manifest, the likeliest first.
#[derive(Clone, Serialize, Deserialize)]
pub struct Link {
    pub candidates: Vec<String>,
}

/// Whether a path starts from a root, a drive or an address, and so means nothing on another machine.
pub fn is_absolute(path: &str) -> bool {
    path.starts_with(['/', '\\']) || path.contains(':')
}

impl Link {
    /// A file named by `owner`. Packers often write a path of their maker's disk, so its name alone is tried too.
    pub fn near(owner: &str, written: &str) -> Self {
        let (folder, written) = (split(owner).0, tidy(written));
        let as_written = (!is_absolute(&written)).then(|| tidy(&join(folder, &written)));
        let mut candidates = Vec::from_iter(as_written);
        candidates.push(join(folder, split(&written).1));
        candidates.dedup();
        Self { candidates }
    }

    /// A file that `owner` names by a URL. It must lie in the project, or below the folder of `owner`.
    pub fn inside_project(owner: &str, url: &str) -> Result<Self> {
        let written = tidy(&percent_decode_str(url).decode_utf8_lossy());
        let path = tidy(&join(split(owner).0, &written));
        let leaves = |path: &str| path.starts_with("..") || is_absolute(path);
        if is_absolute(&written) || (leaves(&written) && leaves(&path)) {
            let message = format!("it links to `{url}`, which is outside the project");
            return Err(
                Diagnostic::new(message).hint("embed the picture, or put it beside this file")
            );
        }
        Ok(Self {
            candidates: vec![path],
        })
    }

    /// What tells it from a file's other links.
    pub fn key(&self) -> &str {
        &self.candidates[0]
    }
}

/// The files that were found for an input's links.
#[derive(Clone, Copy)]
pub struct Linked<'a> {
    /// By the key of each link.
    pub paths: &'a BTreeMap<String, String>,
    pub bytes_of: BytesOf<'a>,
}

impl<'a> Linked<'a> {
    pub const NONE: Self = Self {
        paths: &BTreeMap::new(),
        bytes_of: &|_| &[],
    };

    pub fn path(self, link: &Link) -> Result<&'a str> {
        let found = self.paths.get(link.key()).map(String::as_str);
        found.ok_or_else(|| {
            Diagnostic::new(format!(
                "it links to {}, which is not read here",
                link.key()
            ))
        })
    }

    pub fn bytes(self, link: &Link) -> Result<&'a [u8]> {
        Ok((self.bytes_of)(self.path(link)?))
    }
}
