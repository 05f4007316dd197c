//! The local cache as one build sees it: entries that are checked on every read, within a size cap.

use std::collections::HashSet;
use std::io;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use super::checksum;
use super::entries::Entries;
use super::outputs::recorded_keys;
use super::state::{CACHE_FOLDER, CACHE_SIZE, State, make_folder, own_folder};
use crate::files::Digest;

pub struct Store<'a> {
    state: &'a State,
    entries: Arc<Entries>,
    /// The cache's size before this build first wrote to it. Unset until that write, and `None` if the size was not known.
    size_before: OnceLock<Option<u64>>,
}

impl<'a> Store<'a> {
    pub fn new(state: &'a State) -> Self {
        let folder = own_folder(&state.folder().join(CACHE_FOLDER));
        Self {
            state,
            entries: Arc::new(Entries::new(folder, state.is_writable())),
            size_before: OnceLock::new(),
        }
    }

    pub fn folder(&self) -> &Path {
        self.entries.folder()
    }

    /// The bytes stored under `key`. A damaged entry is a miss.
    pub fn get(&self, key: Digest) -> Option<Vec<u8>> {
        let mut entry = self.entries.read(key)?;
        entry.stored.truncate(entry.length);
        Some(entry.stored)
    }

    /// Whether there is an entry for `key`. It may still turn out to be damaged.
    pub fn has(&self, key: Digest) -> bool {
        self.entries.has(key)
    }

    /// `parts` are the entries that this one is useless without, which are kept and shared along with it.
    pub fn put(&self, key: Digest, bytes: &[u8], parts: &[Digest]) -> io::Result<()> {
        if !self.state.is_writable() {
            return Ok(());
        }
        let trailer = checksum::trailer(key, bytes, parts);
        self.entries_to_fill().write(key, &[bytes, &trailer])
    }

    pub(super) fn entries(&self) -> &Arc<Entries> {
        &self.entries
    }

    /// The entries, ready to be added to.
    pub(super) fn entries_to_fill(&self) -> &Arc<Entries> {
        self.size_before.get_or_init(|| {
            let size = if self.folder().exists() {
                self.saved_size()
            } else {
                Some(0)
            };
            let _ = make_folder(self.folder());
            size
        });
        &self.entries
    }

    /// Brings the cache within `cap` bytes. The least recently used entries go first. Last go those that this build
    /// has `in_use`, and those behind the outputs of the targets that it left alone.
    pub fn trim(&self, cap: u64, in_use: &HashSet<Digest>) {
        let before = self
            .size_before
            .get()
            .copied()
            .unwrap_or_else(|| self.saved_size());
        let estimate = before.map(|size| size + self.entries.added());
        let in_use = || in_use | &recorded_keys(self.state);
        let size = estimate
            .filter(|&size| size <= cap)
            .unwrap_or_else(|| self.entries.evict(cap, in_use));
        if self.size_before.get().is_some() || before != Some(size) {
            let saved = [&size.to_le_bytes()[..], self.entries.stamp().as_ref()].concat();
            self.state.save(CACHE_SIZE, saved);
        }
    }

    /// Unless the cache has changed since the size was saved, as by a crash or by unpacking an archive over it.
    fn saved_size(&self) -> Option<u64> {
        let saved = self.state.load(CACHE_SIZE)?;
        let (size, stamp) = saved.split_first_chunk()?;
        (stamp == self.entries.stamp().0).then(|| u64::from_le_bytes(*size))
    }
}

impl Drop for Store<'_> {
    fn drop(&mut self) {
        self.entries.close();
    }
}
