//! Choosing a build's shared cache, and uploading to it.

use std::collections::HashSet;
use std::path::Path;

use super::context::Context;
use super::options::Options;
use crate::cache::{Address, State};
use crate::diagnostic::{Diagnostic, Result};
use crate::files::Digest;
use crate::manifest::Manifest;

/// The shared cache's address: from `options` if set there, and otherwise from the manifest, relative to `root`.
pub fn address(options: &Options, manifest: &Manifest, root: &Path) -> Result<Option<Address>> {
    match (options.cache.as_deref(), manifest.cache.as_deref()) {
        (Some(""), _) | (None, None | Some("")) => Ok(None),
        (Some(text), _) => Address::parse(text, Path::new("")).map(Some),
        (None, Some(text)) => match Address::parse(text, root)? {
            // The error does not quote the manifest's line, which would show the secret.
            address if address.has_secret() => {
                let error = Diagnostic::new("the manifest's `cache` holds a login or a token");
                Err(error.hint("put that address in FXBAKE_CACHE instead"))
            }
            address => Ok(Some(address)),
        },
    }
}

/// Uploads every entry `in_use` that the shared cache lacks, including those that earlier builds baked.
pub fn share(context: &Context, state: &State, in_use: &HashSet<Digest>, wait: bool) {
    let Some(shared) = context.shared.filter(|shared| !shared.read_only) else {
        return;
    };
    let finish = || wait.then(|| shared.finish_uploads());
    finish();
    shared.catch_up(in_use, context.store, state);
    finish();
    shared.save_presence(in_use, state);
    context.warn_about_shared_cache();
}
