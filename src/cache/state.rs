//! The folder of disposable state, and the lock by which builds take turns.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};

use super::store::{seal, unseal};
use crate::diagnostic::{Diagnostic, Result};
use crate::files::{Digest, replace_files};

/// The state's folder, beside the manifest.
pub const STATE_FOLDER: &str = ".fxbake";
const LOCK: &str = "lock";

/// The state folder, locked for as long as this lives. The system frees the lock of a process that dies.
pub struct State {
    folder: PathBuf,
    writable: bool,
    _lock: Option<File>,
}

impl State {
    /// Takes the lock, calling `on_wait` first if another build holds it.
    pub fn lock(folder: &Path, on_wait: &dyn Fn()) -> Result<Self> {
        let path = folder.join(LOCK);
        let acquire = || loop {
            make_folder(folder)?;
            if path.is_dir() {
                fs::remove_dir_all(&path)?;
            }
            let file = match File::options()
                .append(true)
                .read(true)
                .create(true)
                .open(&path)
            {
                Err(error) if error.kind() == io::ErrorKind::NotFound && !folder.exists() => {
                    continue;
                }
                file => file?,
            };
            take_turn(&file, on_wait)?;
            // `clean` may have removed the file while we waited for it.
            if is_at(&file, &path) {
                return io::Result::Ok(file);
            }
        };
        let lock = acquire()
            .map_err(|error| Diagnostic::new(format!("cannot lock {}: {error}", path.display())))?;
        let ignore = folder.join(".gitignore");
        if !ignore.exists() {
            let _ = replace_files(&[(ignore, b"*\n")]);
        }
        Ok(Self {
            folder: folder.to_owned(),
            writable: true,
            _lock: Some(lock),
        })
    }

    /// Waits for a running build, but creates and changes nothing.
    pub fn read_only(folder: &Path, on_wait: &dyn Fn()) -> Self {
        let lock = File::open(folder.join(LOCK)).ok();
        Self {
            folder: folder.to_owned(),
            writable: false,
            _lock: lock.filter(|file| take_turn(file, on_wait).is_ok()),
        }
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn is_writable(&self) -> bool {
        self.writable
    }

    /// What [`State::save`] saved, unless it has been damaged since.
    pub fn load(&self, name: &str) -> Option<Vec<u8>> {
        unseal(Digest::of(name), fs::read(self.folder.join(name)).ok()?)
    }

    /// Saves a file if it can. Every build is right without it.
    pub fn save(&self, name: &str, bytes: Vec<u8>) {
        if self.writable {
            let _ = replace_files(&[(self.folder.join(name), &seal(Digest::of(name), bytes))]);
        }
    }

    pub fn forget(&self, name: &str) {
        if self.writable {
            let _ = fs::remove_file(self.folder.join(name));
        }
    }

    /// The saved files whose names start with `prefix`, in order.
    pub fn names(&self, prefix: &str) -> Vec<String> {
        let entries = fs::read_dir(&self.folder).into_iter().flatten().flatten();
        let names = entries.filter_map(|entry| entry.file_name().into_string().ok());
        let mut names: Vec<_> = names.filter(|name| name.starts_with(prefix)).collect();
        names.sort();
        names
    }

    /// Removes the whole folder. The lock goes last, so that no build starts in what is left.
    pub fn remove(self) -> Result<()> {
        let others = self.names("").into_iter().filter(|name| name != LOCK);
        for path in others
            .chain([LOCK.to_owned()])
            .map(|name| self.folder.join(name))
        {
            let removed = fs::remove_file(&path).or_else(|_| fs::remove_dir_all(&path));
            removed.map_err(|error| {
                Diagnostic::new(format!("cannot remove {}: {error}", path.display()))
            })?;
        }
        drop(self._lock);
        // A waiting build may already have made a new lock there.
        let _ = fs::remove_dir(&self.folder);
        Ok(())
    }
}

/// Makes a folder of the state, in place of a file that damage left under its name.
pub(super) fn make_folder(folder: &Path) -> io::Result<()> {
    if folder.is_dir() {
        return Ok(());
    }
    let _ = fs::remove_file(folder);
    fs::create_dir(folder).or_else(|error| if folder.is_dir() { Ok(()) } else { Err(error) })
}

fn take_turn(file: &File, on_wait: &dyn Fn()) -> io::Result<()> {
    match file.try_lock() {
        Ok(()) => Ok(()),
        Err(TryLockError::Error(error)) => Err(error),
        Err(TryLockError::WouldBlock) => {
            on_wait();
            file.lock()
        }
    }
}

#[cfg(unix)]
fn is_at(file: &File, path: &Path) -> bool {
    use std::os::unix::fs::MetadataExt;
    let inode = |metadata: io::Result<fs::Metadata>| metadata.ok().map(|metadata| metadata.ino());
    inode(file.metadata()) == inode(fs::metadata(path))
}

#[cfg(not(unix))]
fn is_at(_: &File, path: &Path) -> bool {
    path.exists()
}
