//! The local cache: one file for each key, checked on every read, within a size cap.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, BufWriter, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, SystemTime};

use super::checksum;
use super::state::{CACHE_FOLDER, CACHE_SIZE, State, make_folder, own_folder};
use crate::files::Digest;

/// An entry's modification time stands for its last use. A read renews that time only if it is older than this, which saves most writes.
const USE_RESOLUTION: Duration = Duration::from_secs(600);
/// An entry up to this size is written together with its trailer. A larger one is not copied for that.
const WRITE_BUFFER_BYTES: usize = 32 << 10;

pub struct Store<'a> {
    state: &'a State,
    folder: PathBuf,
    /// The cache's size before this build first wrote to it. Unset until that write, and `None` if the size was not known.
    size_before: OnceLock<Option<u64>>,
    added: AtomicU64,
}

impl<'a> Store<'a> {
    pub fn new(state: &'a State) -> Self {
        Self {
            state,
            folder: own_folder(&state.folder().join(CACHE_FOLDER)),
            size_before: OnceLock::new(),
            added: AtomicU64::new(0),
        }
    }

    fn path(&self, key: Digest) -> PathBuf {
        self.folder.join(key.to_string())
    }

    /// The bytes stored under `key`. A damaged entry is a miss.
    pub fn get(&self, key: Digest) -> Option<Vec<u8>> {
        let mut file = File::open(self.path(key)).ok()?;
        let mut stored = Vec::new();
        file.read_to_end(&mut stored).ok()?;
        let unused_for = file.metadata().ok()?.modified().ok()?.elapsed();
        if self.state.is_writable() && unused_for.is_ok_and(|time| time > USE_RESOLUTION) {
            let file = File::options().write(true).open(self.path(key));
            let _ = file.and_then(|file| file.set_modified(SystemTime::now()));
        }
        checksum::contents(key, stored)
    }

    /// Whether there is a file for `key`. It may still turn out to be damaged.
    pub fn has(&self, key: Digest) -> bool {
        self.path(key).is_file()
    }

    /// `parts` are the entries that this one is useless without, which are kept and shared along with it.
    /// The file is written in place, with no rename: if a crash cuts it short, its checksum shows that.
    pub fn put(&self, key: Digest, bytes: &[u8], parts: &[Digest]) -> io::Result<()> {
        if !self.state.is_writable() {
            return Ok(());
        }
        let trailer = checksum::trailer(key, bytes, parts);
        let path = self.folder_to_fill().join(key.to_string());
        self.count((bytes.len() + trailer.len()) as u64);
        let write = || {
            let mut file = BufWriter::with_capacity(WRITE_BUFFER_BYTES, File::create(&path)?);
            file.write_all(bytes)?;
            file.write_all(&trailer)?;
            file.flush()
        };
        write().inspect_err(|_| drop(fs::remove_file(&path)))
    }

    fn parts(&self, key: Digest) -> Vec<Digest> {
        let stored = fs::read(self.path(key)).unwrap_or_default();
        checksum::verify(key, &stored).unwrap_or_default().1
    }

    pub(super) fn folder(&self) -> &Path {
        &self.folder
    }

    /// Where to write entries, whose size must then be [counted](Store::count).
    pub(super) fn folder_to_fill(&self) -> &Path {
        self.size_before.get_or_init(|| {
            let size = if self.folder.exists() {
                self.saved_size()
            } else {
                Some(0)
            };
            // Forget the saved size until `trim` saves it again, so that the build after a crash counts afresh.
            self.state.forget(CACHE_SIZE);
            let _ = make_folder(&self.folder);
            size
        });
        &self.folder
    }

    pub(super) fn count(&self, bytes: u64) {
        self.added.fetch_add(bytes, Ordering::Relaxed);
    }

    /// Brings the cache within `cap` bytes. The least recently used entries go first, and those `in_use` last.
    pub fn trim(&self, cap: u64, in_use: &HashSet<Digest>) {
        let before = self
            .size_before
            .get()
            .copied()
            .unwrap_or_else(|| self.saved_size());
        let estimate = before.map(|size| size + self.added.load(Ordering::Relaxed));
        let size = estimate
            .filter(|&size| size <= cap)
            .unwrap_or_else(|| self.evict(cap, in_use));
        if self.size_before.get().is_some() || before != Some(size) {
            self.state.save(CACHE_SIZE, size.to_le_bytes().into());
        }
    }

    fn saved_size(&self) -> Option<u64> {
        Some(u64::from_le_bytes(
            self.state.load(CACHE_SIZE)?.try_into().ok()?,
        ))
    }

    /// Removes entries until the cache is within `cap`, and returns its new size.
    fn evict(&self, cap: u64, in_use: &HashSet<Digest>) -> u64 {
        let listing = fs::read_dir(&self.folder).into_iter().flatten().flatten();
        let mut entries: Vec<_> = listing
            .filter_map(|entry| {
                let key = Digest::parse(entry.file_name().to_str()?)?;
                let metadata = entry.metadata().ok()?;
                Some((false, metadata.modified().ok()?, key, metadata.len()))
            })
            .collect();
        let mut size = entries.iter().map(|entry| entry.3).sum();
        if size <= cap {
            return size;
        }
        let parts: HashSet<_> = in_use.iter().flat_map(|&key| self.parts(key)).collect();
        for (is_in_use, _, key, _) in &mut entries {
            *is_in_use = in_use.contains(key) || parts.contains(key);
        }
        entries.sort();
        for (is_in_use, _, key, bytes) in entries {
            // Evict unused entries to an eighth below the cap, so that the next builds need not list the cache again.
            let goal = if is_in_use { cap } else { cap - cap / 8 };
            if size > goal && fs::remove_file(self.path(key)).is_ok() {
                size -= bytes;
            }
        }
        size
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_oldest_entries_go_first_and_those_in_use_last() {
        let folder = tempfile::tempdir().unwrap();
        let state = State::lock(folder.path(), &|| ()).unwrap();
        let store = Store::new(&state);
        let keys = ["in use", "old", "newer", "newest"].map(Digest::of);
        for (age, key) in keys.into_iter().enumerate() {
            store.put(key, &[0; 980], &[]).unwrap();
            let file = File::options().write(true).open(store.path(key)).unwrap();
            let time = SystemTime::UNIX_EPOCH + Duration::from_secs(age as u64);
            file.set_modified(time).unwrap();
        }

        store.trim(2500, &HashSet::from([keys[0]]));
        assert_eq!(
            keys.map(|key| store.get(key).is_some()),
            [true, false, false, true]
        );
    }
}
