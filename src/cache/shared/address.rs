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
    /// A relative folder starts from `base`. No error repeats the text, which may hold a password.
    pub fn parse(text: &str, base: &Path) -> Result<Self> {
        let text = text.trim();
        let (scheme, rest) = text.split_at(text.find([':', '/', '\\']).unwrap_or(0));
        let scheme = scheme.to_ascii_lowercase();
        let is_known = SCHEMES.contains(&scheme.as_str());
        // One letter before a colon is a drive.
        let is_url =
            (scheme.len() > 1 && rest.starts_with(':')) || (is_known && rest.starts_with("//"));
        if !is_url {
            folder(text, base)
        } else if let Some(rest) = rest.strip_prefix(':').filter(|_| scheme == "file") {
            folder(&file_path(rest)?, base)
        } else if is_known && rest.starts_with("://") && !rest.starts_with(":///") {
            Ok(Self::Url(text.into()))
        } else {
            let hint = format!(
                "give a folder, or a URL that starts with {}://",
                SCHEMES.join("://, ")
            );
            Err(Diagnostic::new("the shared cache's address is of no known kind").hint(hint))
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

fn folder(path: &str, base: &Path) -> Result<Address> {
    let path = path.replace('\\', "/");
    let (first, rest) = path.split_once('/').unwrap_or((&path, ""));
    let is_variable = first.starts_with('$') || (first.starts_with('%') && first.ends_with('%'));
    let has_login = path.split('/').any(|part| {
        part.split_once('@')
            .is_some_and(|(login, _)| login.contains(':'))
    });
    if has_login {
        let error = Diagnostic::new("the shared cache's address holds a login, but is not a URL");
        return Err(error.hint("write it as https://user:password@host/path"));
    }
    match std::env::home_dir() {
        Some(home) if first == "~" => Ok(Address::Folder(home.join(rest))),
        _ if first.starts_with('~') || is_variable => {
            let error = Diagnostic::new(format!(
                "the shared cache's address starts with `{first}`, which only a shell can expand"
            ));
            Err(error.hint("write the folder's whole path"))
        }
        _ => Ok(Address::Folder(base.join(path))),
    }
}

/// The path in what follows `file:`.
fn file_path(url: &str) -> Result<String> {
    let url = percent_encoding::percent_decode_str(url)
        .decode_utf8_lossy()
        .replace('\\', "/");
    let Some(rest) = url.strip_prefix("//") else {
        return Ok(url);
    };
    let (host, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
    Ok(match host {
        "" | "localhost" if cfg!(windows) => path.trim_start_matches('/').into(),
        "" | "localhost" => path.into(),
        _ if matches!(host, "." | ".." | "~") || host.ends_with(':') => rest.into(),
        _ if cfg!(windows) => url.clone(),
        _ => {
            let error =
                Diagnostic::new("the shared cache's `file://` address names another computer");
            return Err(error.hint(
                "mount that share, and give its folder here; a local path starts with file:///",
            ));
        }
    })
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
