//! Writing files so that a reader, or a crash, finds each one old or new and never in between.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::RwLock;

use super::{Digest, patiently};

/// Held for reading while temporary files exist.
static WRITING: RwLock<()> = RwLock::new(());

/// Waits for the writes under way and blocks all later ones, so that the process can end cleanly.
pub fn halt_writes() {
    std::mem::forget(WRITING.write());
}

/// Where a file is written before it is renamed. The name is fixed, so a later build can remove a leftover.
pub fn temporary_path(path: &Path) -> PathBuf {
    let name = Digest::of(path.file_name().unwrap_or_default().as_encoded_bytes());
    path.with_file_name(format!(".fxbake-{}.tmp", name.short()))
}

/// Writes every file beside its place, then renames them in order. A full disk therefore changes none of them.
/// An error comes with the index of the file that it happened to.
pub fn replace_files(files: &[(PathBuf, &[u8])]) -> Result<(), (usize, io::Error)> {
    let _writing = WRITING.read();
    let temporaries: Vec<_> = files.iter().map(|(path, _)| temporary_path(path)).collect();
    let steps = || files.iter().zip(&temporaries).enumerate();
    let outcome = steps()
        .try_for_each(|(index, ((_, bytes), temporary))| {
            write_new(temporary, bytes).map_err(|error| (index, error))
        })
        .and_then(|()| {
            steps().try_for_each(|(index, ((path, _), temporary))| {
                patiently(|| fs::rename(temporary, path)).map_err(|error| (index, error))
            })
        });
    if outcome.is_err() {
        for temporary in &temporaries {
            let _ = fs::remove_file(temporary);
        }
    }
    outcome
}

fn write_new(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let mut file = File::create_new(path).or_else(|error| {
        match error.kind() {
            io::ErrorKind::NotFound => fs::create_dir_all(path.parent().unwrap_or(path))?,
            io::ErrorKind::AlreadyExists => fs::remove_file(path)?,
            _ => return Err(error),
        }
        File::create_new(path)
    })?;
    file.write_all(bytes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_failed_write_leaves_every_file_as_it_was() {
        let folder = tempfile::tempdir().unwrap();
        let picture = folder.path().join("a.png");
        fs::write(&picture, "old").unwrap();

        let files = [
            (picture.clone(), &b"new"[..]),
            (picture.join("a.json"), b"new"),
        ];
        assert_eq!(replace_files(&files).unwrap_err().0, 1);
        assert_eq!(fs::read(&picture).unwrap(), b"old");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }
}
