//! The local cache: one file for each key, checked on every read, within a size cap.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::PathBuf;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, SystemTime};

use super::state::{State, make_folder};
use crate::files::Digest;

/// The state file with the cache's size, which saves adding it up after every build.
const SIZE: &str = "cache-size";
/// An entry's time of last use is kept this exactly, which saves a write on most reads.
const USE_RESOLUTION: Duration = Duration::from_secs(600);

pub struct Store<'a> {
    state: &'a State,
    folder: PathBuf,
    /// Set by the first write: the size until then, if known.
    size_before: OnceLock<Option<u64>>,
    added: AtomicU64,
}

impl<'a> Store<'a> {
    pub fn new(state: &'a State) -> Self {
        Self {
            state,
            folder: state.folder().join("cache"),
            size_before: OnceLock::new(),
            added: AtomicU64::new(0),
        }
    }

    pub(super) fn path(&self, key: Digest) -> PathBuf {
        self.folder.join(key.to_string())
    }

    /// The bytes stored under `key`. A damaged entry is a miss.
    pub fn get(&self, key: Digest) -> Option<Vec<u8>> {
        let mut file = File::open(self.path(key)).ok()?;
        let mut sealed = Vec::new();
        file.read_to_end(&mut sealed).ok()?;
        let unused_for = file.metadata().ok()?.modified().ok()?.elapsed();
        if self.state.is_writable() && unused_for.is_ok_and(|time| time > USE_RESOLUTION) {
            let file = File::options().write(true).open(self.path(key));
            let _ = file.and_then(|file| file.set_modified(SystemTime::now()));
        }
        unseal(key, sealed)
    }

    /// Writes in place: the checksum tells an entry that a crash cut short.
    pub fn put(&self, key: Digest, bytes: Vec<u8>) -> io::Result<()> {
        if !self.state.is_writable() {
            return Ok(());
        }
        let (path, sealed) = (self.path_to_fill(key), seal(key, bytes));
        self.count(sealed.len() as u64);
        fs::write(&path, sealed).inspect_err(|_| drop(fs::remove_file(&path)))
    }

    /// Where to write a sealed entry, whose size must then be [counted](Store::count).
    pub(super) fn path_to_fill(&self, key: Digest) -> PathBuf {
        self.size_before.get_or_init(|| {
            let size = self.saved_size();
            // After a crash, the next build must count again.
            self.state.forget(SIZE);
            let _ = make_folder(&self.folder);
            size
        });
        self.path(key)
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
            self.state.save(SIZE, size.to_le_bytes().into());
        }
    }

    fn saved_size(&self) -> Option<u64> {
        Some(u64::from_le_bytes(self.state.load(SIZE)?.try_into().ok()?))
    }

    /// Returns the size that is left.
    fn evict(&self, cap: u64, in_use: &HashSet<Digest>) -> u64 {
        let listing = fs::read_dir(&self.folder).into_iter().flatten().flatten();
        let mut entries: Vec<_> = listing
            .filter_map(|entry| {
                let key = Digest::parse(entry.file_name().to_str()?)?;
                let metadata = entry.metadata().ok()?;
                Some((
                    in_use.contains(&key),
                    metadata.modified().ok()?,
                    key,
                    metadata.len(),
                ))
            })
            .collect();
        entries.sort();

        let mut size = entries.iter().map(|entry| entry.3).sum();
        if size <= cap {
            return size;
        }
        for (is_in_use, _, key, bytes) in entries {
            // Some room to spare, so that the next builds need not list the cache again.
            let goal = if is_in_use { cap } else { cap - cap / 8 };
            if size > goal && fs::remove_file(self.path(key)).is_ok() {
                size -= bytes;
            }
        }
        size
    }
}

/// Appends a checksum that covers the key too, so that an entry under the wrong name is damage as well.
pub(super) fn seal(key: Digest, mut bytes: Vec<u8>) -> Vec<u8> {
    let checksum = blake3::keyed_hash(&key.0, &bytes);
    bytes.reserve_exact(Digest::BYTES);
    bytes.extend(checksum.as_bytes());
    bytes
}

pub(super) fn is_sealed(key: Digest, sealed: &[u8]) -> bool {
    let parts = sealed.split_last_chunk::<{ Digest::BYTES }>();
    parts.is_some_and(|(bytes, checksum)| blake3::keyed_hash(&key.0, bytes) == *checksum)
}

pub(super) fn unseal(key: Digest, mut sealed: Vec<u8>) -> Option<Vec<u8>> {
    is_sealed(key, &sealed).then(|| {
        sealed.truncate(sealed.len() - Digest::BYTES);
        sealed
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_entry_that_is_cut_changed_or_misfiled_is_a_miss() {
        let key = Digest::of("key");
        let sealed = seal(key, b"frames".into());
        assert_eq!(unseal(key, sealed.clone()).unwrap(), b"frames");
        assert_eq!(unseal(Digest::of("other"), sealed.clone()), None);
        for index in 0..sealed.len() {
            let mut changed = sealed.clone();
            changed[index] ^= 1;
            assert_eq!(unseal(key, changed), None);
            assert_eq!(unseal(key, sealed[..index].into()), None);
        }
    }

    #[test]
    fn the_oldest_entries_go_first_and_those_in_use_last() {
        let folder = tempfile::tempdir().unwrap();
        let state = State::lock(folder.path(), &|| ()).unwrap();
        let store = Store::new(&state);
        let keys = ["in use", "old", "newer", "newest"].map(Digest::of);
        for (age, key) in keys.into_iter().enumerate() {
            store.put(key, vec![0; 1000 - Digest::BYTES]).unwrap();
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
