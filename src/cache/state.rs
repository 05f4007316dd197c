//! The folder of disposable state, and the lock by which builds take turns.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};

use super::checksum;
use super::entries::is_cache_file;
use crate::diagnostic::{Diagnostic, Result};
use crate::files::{Digest, is_blank, replace_files};

/// The state's folder, beside the manifest.
pub const STATE_FOLDER: &str = ".fxbake";
const LOCK: &str = "lock";
const IGNORE: &str = ".gitignore";
pub(super) const CACHE_FOLDER: &str = "cache";
/// The file that holds the cache's size in bytes and its stamp at that size, which saves adding it up after every build.
pub(super) const CACHE_SIZE: &str = "cache-size";
/// If the state's folder is a link, the state goes in a folder of this name inside the link's target.
const NESTED: &str = "fxbake-state";

/// The state folder, locked for as long as this lives. The system frees the lock of a process that dies.
pub struct State {
    folder: PathBuf,
    writable: bool,
    _lock: Option<File>,
}

impl State {
    /// The file that maps each source's size and times to its content hash, so that an unchanged source is not read again.
    pub const STAMPS: &str = "stamps";
    /// The file that holds what was found in sources, such as the names of a model's clips, for the same reason.
    pub const FINDINGS: &str = "findings";
    /// The file that holds the secret in the workbench's address.
    pub const SECRET: &str = "secret";

    /// Takes the lock, calling `on_wait` first if another build holds it.
    pub fn lock(folder: &Path, on_wait: &dyn Fn()) -> Result<Self> {
        if folder.is_symlink() && !folder.is_dir() {
            let error = Diagnostic::new(format!(
                "{} is a link to a folder that cannot be reached",
                folder.display()
            ));
            return Err(error.hint("mount its drive, or delete the link"));
        }
        let folder = &own_folder(folder);
        let path = folder.join(LOCK);
        let acquire = || loop {
            make_folder(folder)?;
            if path.is_dir() {
                fs::remove_dir(&path)?;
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
        hide_from_git(folder);
        Ok(Self {
            folder: folder.to_owned(),
            writable: true,
            _lock: Some(lock),
        })
    }

    /// Waits for a running build, but creates and changes nothing.
    pub fn read_only(folder: &Path, on_wait: &dyn Fn()) -> Self {
        let folder = &own_folder(folder);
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
        checksum::contents(Digest::of(name), fs::read(self.folder.join(name)).ok()?)
    }

    /// Saves a file if it can. A failure is ignored, because the state only saves time.
    pub fn save(&self, name: &str, mut bytes: Vec<u8>) {
        if self.writable {
            bytes.extend(checksum::trailer(Digest::of(name), &bytes, &[]));
            // Replacing a file makes ext4 write it to disk at once. If a crash cuts this short, the checksum shows that.
            self.forget(name);
            let _ = fs::write(self.folder.join(name), bytes);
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

    /// Removes the files that builds put here, and the folders if that empties them.
    /// The lock goes last, so that no build starts in what is left.
    pub fn remove(self) -> Result<()> {
        let cache = own_folder(&self.folder.join(CACHE_FOLDER));
        let entries = fs::read_dir(&cache).into_iter().flatten().flatten();
        let entries = entries.filter(|entry| is_cache_file(&entry.file_name().to_string_lossy()));
        let saved = self
            .names("")
            .into_iter()
            .filter(|name| is_state_file(name));
        let saved = saved
            .chain([IGNORE.into(), LOCK.into()])
            .map(|name| self.folder.join(name));
        for path in entries
            .map(|entry| entry.path())
            .chain(saved)
            .filter(|path| path.is_file())
        {
            fs::remove_file(&path).map_err(|error| {
                Diagnostic::new(format!("cannot remove {}: {error}", path.display()))
            })?;
        }
        let _ = fs::remove_dir(cache);
        drop(self._lock);
        // A waiting build may already have made a new lock there.
        let _ = fs::remove_dir(&self.folder);
        Ok(())
    }
}

/// Whether a build gives a file this name: one of the fixed names, or a prefix such as `record-` and then a short digest.
fn is_state_file(name: &str) -> bool {
    let (kind, id) = name
        .trim_end_matches(".tmp")
        .rsplit_once('-')
        .unwrap_or_default();
    let is_digest = id.len() == 16 && id.bytes().all(|digit| digit.is_ascii_hexdigit());
    [
        State::STAMPS,
        State::FINDINGS,
        State::SECRET,
        CACHE_SIZE,
        CACHE_FOLDER,
    ]
    .contains(&name)
        || (is_digest
            && ["record-", "shared", ".fxbake"]
                .iter()
                .any(|known| kind.starts_with(known)))
}

/// The folder to use for `path`. A symlink may lead to a folder with other people's files, so a subfolder of it is used.
pub(super) fn own_folder(path: &Path) -> PathBuf {
    if path.is_symlink() {
        path.join(NESTED)
    } else {
        path.to_owned()
    }
}

pub(super) fn hide_from_git(folder: &Path) {
    let path = folder.join(IGNORE);
    // A power cut may have emptied it.
    if !fs::read(&path).is_ok_and(|bytes| !is_blank(&bytes)) {
        let _ = replace_files(&[(path, b"*\n")]);
    }
}

/// Creates a folder of the state, first removing any plain file that has its name.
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
