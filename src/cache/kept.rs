//! Copies of edited outputs, made before they are restored. Nothing ever removes them.

use std::fs::{self, File};
use std::io;
use std::path::Path;

use super::outputs::Outputs;
use super::state::hide_from_git;
use crate::files::{Digest, replace_files};

/// Backs up an edited output, and returns the copy's path. The name holds a hash of the contents, so no copy replaces another.
pub fn keep(outputs: &Outputs, target: &str, name: &str, bytes: &[u8]) -> io::Result<String> {
    let (stem, extension) = name.rsplit_once('.').unwrap_or((name, ""));
    let path_for = |digest: Digest| {
        format!(
            "{}/{target}/{stem}.{}.{extension}",
            outputs.kept_folder,
            &digest.short()[..8]
        )
    };
    // The user may have edited an earlier copy since, so a name is reused only if its file still has these bytes.
    let is_free =
        |path: &String| fs::read(outputs.place(path)).map_or(true, |found| found == bytes);
    let digests = std::iter::successors(Some(Digest::of(bytes)), |digest| Some(Digest::of(digest)));
    let path = digests
        .map(path_for)
        .find(is_free)
        .expect("only so many names are taken");

    let place = outputs.place(&path);
    replace_files(&[(place.clone(), bytes)]).map_err(|(_, error)| error)?;
    flush(&place)?;
    hide_from_git(&outputs.place(&outputs.kept_folder));
    Ok(path)
}

/// Syncs the copy to disk. The original is about to be overwritten, so the copy must survive a power cut.
fn flush(path: &Path) -> io::Result<()> {
    File::options().append(true).open(path)?.sync_all()
}
