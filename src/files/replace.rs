//! Writing files so that a reader, or a crash, finds each one old or new and never in between.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::RwLock;
use std::time::SystemTime;

use super::stamps::backdate;
use super::{Digest, patiently};

/// Held for reading while temporary files exist.
static WRITING: RwLock<()> = RwLock::new(());

/// Waits for the writes under way and blocks all later ones, so that the process can end cleanly.
pub fn halt_writes() {
    std::mem::forget(WRITING.write());
}

/// The hidden files beside `path` that hold its new contents and its old contents while it is being replaced.
/// The names are fixed, so that a later build can remove what a killed one left.
pub fn temporary_paths(path: &Path) -> [PathBuf; 2] {
    let name = Digest::of(path.file_name().unwrap_or_default().as_encoded_bytes()).short();
    ["tmp", "old"].map(|ending| path.with_file_name(format!(".fxbake-{name}.{ending}")))
}

/// Replaces all of `files` or none. An error comes with the index of the file that it happened to.
///
/// Every file is first written beside its place, so a full disk changes nothing. They are then renamed in order.
/// If a rename fails, as it does on Windows while a game holds the file open, the earlier ones are undone.
///
/// Returns the modification time that each file was given, for [`Files::note_written`](super::Files::note_written).
pub fn replace_files(
    files: &[(PathBuf, &[u8])],
) -> Result<Vec<Option<SystemTime>>, (usize, io::Error)> {
    let _writing = WRITING.read();
    let temporaries: Vec<_> = files
        .iter()
        .map(|(path, _)| temporary_paths(path))
        .collect();
    let steps = || files.iter().zip(&temporaries).enumerate();
    let mut times = Vec::new();
    let mut outcome = steps().try_for_each(|(index, ((_, bytes), [new, _]))| {
        times.push(write_new(new, bytes).map_err(|error| (index, error))?);
        Ok(())
    });

    // Each renamed file, with the copy of what it held if it existed.
    let mut renamed = Vec::new();
    if outcome.is_ok() {
        outcome = steps().try_for_each(|(index, ((path, _), [new, old]))| {
            // Nothing can fail after the last rename, so that one needs no way back.
            let has_old =
                index + 1 < files.len() && keep_old(path, old).map_err(|error| (index, error))?;
            patiently(|| fs::rename(new, path)).map_err(|error| (index, error))?;
            renamed.push((path, has_old.then_some(old)));
            Ok(())
        });
    }
    for (path, old) in renamed.into_iter().rev() {
        let _ = match (&outcome, old) {
            (Ok(()), None) => Ok(()),
            (Ok(()), Some(old)) => fs::remove_file(old),
            (Err(_), None) => fs::remove_file(path),
            (Err(_), Some(old)) => patiently(|| fs::rename(old, path)),
        };
    }
    for temporary in temporaries.iter().flatten().filter(|_| outcome.is_err()) {
        let _ = fs::remove_file(temporary);
    }
    outcome.map(|()| times)
}

/// Keeps the file at `path`, if there is one, under the name `old` too. FAT has no hard links, so there it is copied.
fn keep_old(path: &Path, old: &Path) -> io::Result<bool> {
    if !path.is_file() {
        return Ok(false);
    }
    let _ = fs::remove_file(old);
    fs::hard_link(path, old).or_else(|_| patiently(|| fs::copy(path, old)).map(drop))?;
    Ok(true)
}

fn write_new(path: &Path, bytes: &[u8]) -> io::Result<Option<SystemTime>> {
    let mut file = File::create_new(path).or_else(|error| {
        match error.kind() {
            io::ErrorKind::NotFound => fs::create_dir_all(path.parent().unwrap_or(path))?,
            io::ErrorKind::AlreadyExists => fs::remove_file(path)?,
            _ => return Err(error),
        }
        File::create_new(path)
    })?;
    file.write_all(bytes)?;
    Ok(backdate(&file))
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

    #[test]
    fn a_failed_rename_undoes_the_earlier_ones() {
        let folder = tempfile::tempdir().unwrap();
        let [old, new, blocked] = ["old", "new", "blocked"].map(|name| folder.path().join(name));
        fs::write(&old, "old").unwrap();
        fs::create_dir(&blocked).unwrap();

        let files = [old.clone(), new, blocked].map(|path| (path, &b"new"[..]));
        assert_eq!(replace_files(&files).unwrap_err().0, 2);
        assert_eq!(fs::read(&old).unwrap(), b"old");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 2);
    }
}
