//! A shared cache's address, which may hold credentials that must never be shown.

use std::path::{Path, PathBuf};

use crate::diagnostic::{Diagnostic, Result};

const SCHEMES: [&str; 5] = ["s3", "gs", "az", "https", "http"];

/// Where a shared cache is.
#[derive(Clone, PartialEq)]
pub enum Address {
    Folder(PathBuf),
    Url(String),
}

impl Address {
    /// A relative folder starts from `base`.
    pub fn parse(text: &str, base: &Path) -> Result<Self> {
        let Some((scheme, rest)) = text.split_once("://") else {
            return Ok(Self::Folder(base.join(text)));
        };
        match scheme.to_ascii_lowercase().as_str() {
            "file" => {
                let path = percent_encoding::percent_decode_str(rest).decode_utf8_lossy();
                Ok(Self::Folder(base.join(if cfg!(windows) {
                    path.trim_start_matches('/')
                } else {
                    &path
                })))
            }
            scheme if SCHEMES.contains(&scheme) => Ok(Self::Url(text.into())),
            _ => Err(
                Diagnostic::new("the shared cache's address is of no known kind").hint(format!(
                    "give a folder, or a URL that starts with {}://",
                    SCHEMES.join("://, ")
                )),
            ),
        }
    }

    /// Whether it holds a password or a query, where tokens go.
    pub fn has_secret(&self) -> bool {
        matches!(self, Self::Url(url) if url.contains(['@', '?']))
    }

    /// The address without anything that may be secret.
    pub(super) fn shown(&self) -> String {
        match self {
            Self::Folder(path) => path.display().to_string(),
            Self::Url(url) => {
                let (scheme, rest) = url.split_once("://").unwrap_or_default();
                let has_query_with_at = rest
                    .split_once('?')
                    .is_some_and(|(_, query)| query.contains('@'));
                let rest = if has_query_with_at {
                    ""
                } else {
                    rest.rsplit('@').next().unwrap_or_default()
                };
                format!(
                    "{scheme}://{}",
                    rest.split(['?', '#']).next().unwrap_or_default()
                )
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_is_shown_without_its_secrets() {
        for url in [
            "https://me:hunter2@host/a",
            "https://me:hunter2/#x@host/a",
            "https://host/a?sig=hunter2",
            "https://host/a?x@hunter2",
        ] {
            let address = Address::parse(url, Path::new("")).unwrap();
            assert!(
                address.has_secret() && !address.shown().contains("hunter2"),
                "{url}"
            );
        }
        let plain = Address::parse("s3://bucket/art", Path::new("")).unwrap();
        assert!(!plain.has_secret() && plain.shown() == "s3://bucket/art");
    }
}
