//! Where the local cache's entries lie: a small one in one of a few packs, and a large one in a file named for its key.

mod pack;

use std::collections::{HashMap, HashSet};
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::time::UNIX_EPOCH;

use super::checksum;
use crate::files::{Digest, lock, stamp_of};
use pack::{EXTENSIONS, LARGEST_PACKED, Pack, Row};

/// With several packs, workers seldom wait for one another, and a build that changes one input reads only a part of the index.
const PACKS: usize = 16;

/// The threads that transfer to and from a shared cache hold this too, and may outlive the build.
pub struct Entries {
    folder: PathBuf,
    /// Each is opened when it is first needed.
    packs: [Mutex<Option<Pack>>; PACKS],
    is_writable: AtomicBool,
    added: AtomicU64,
    /// The time of last use for every entry that this build reads or writes, as in [`Row::used`].
    now: u64,
}

/// An entry whose checksum is right.
pub struct Entry {
    /// The contents, and then the trailer.
    pub stored: Vec<u8>,
    /// The length of the contents.
    pub length: usize,
    /// The keys of the entries that this one is useless without.
    pub parts: Vec<Digest>,
}

/// The start of a key, which is all that a pack knows of it. An entry's checksum covers the whole key.
fn id(key: Digest) -> u64 {
    bytemuck::cast::<_, [u64; 4]>(key.0)[0]
}

/// Whether the cache gives a file this name.
pub fn is_cache_file(name: &str) -> bool {
    let is_pack = name.split_once('.').is_some_and(|(stem, extension)| {
        EXTENSIONS.contains(&extension) && stem.parse().is_ok_and(|pack: usize| pack < PACKS)
    });
    is_pack || Digest::parse(name).is_some()
}

impl Entries {
    pub fn new(folder: PathBuf, is_writable: bool) -> Self {
        Self {
            folder,
            packs: Default::default(),
            is_writable: is_writable.into(),
            added: AtomicU64::new(0),
            now: UNIX_EPOCH.elapsed().unwrap_or_default().as_micros() as u64,
        }
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// At least as many bytes as the cache has grown by.
    pub fn added(&self) -> u64 {
        self.added.load(Ordering::Relaxed)
    }

    /// Changes whenever the cache's size does, whoever changes it, and takes far less time than adding the size up.
    pub fn stamp(&self) -> Digest {
        let folder = stamp_of(&self.folder).unwrap_or(Digest([0; 32]));
        Digest::of_parts([folder.as_ref(), &self.packed_bytes().to_le_bytes()[..]])
    }

    /// Whether there is an entry for `key`. It may still turn out to be damaged.
    pub fn has(&self, key: Digest) -> bool {
        let row = self.in_pack(id(key), |pack| pack.find(id(key)));
        row.is_some_and(|row| row.is_packed() || self.path(key).is_file())
    }

    /// The entry for `key`, unless it is missing or damaged.
    pub fn read(&self, key: Digest) -> Option<Entry> {
        let packed = self.in_pack(id(key), |pack| {
            let row = pack.find(id(key))?;
            if self.is_writable.load(Ordering::Relaxed) {
                let _ = pack.note_use(row, self.now);
            }
            Some(row.is_packed().then(|| pack.read(row)))
        })?;
        let stored = packed.unwrap_or_else(|| fs::read(self.path(key))).ok()?;
        let (length, parts) = checksum::verify(key, &stored)?;
        Some(Entry {
            stored,
            length,
            parts,
        })
    }

    /// Stores `pieces`, which join into the contents and their trailer. If a crash cuts that short, the checksum shows it.
    pub fn write(&self, key: Digest, pieces: &[&[u8]]) -> io::Result<()> {
        let length: usize = pieces.iter().map(|piece| piece.len()).sum();
        let needs_file = length > LARGEST_PACKED;
        let packed = if needs_file { &[] } else { pieces }.concat();
        let is_listed = self.in_pack(id(key), |pack| {
            let is_writable = self.is_writable.load(Ordering::Relaxed);
            is_writable.then(|| pack.write(id(key), &packed, self.now))
        });
        self.added
            .fetch_add((length + size_of::<Row>()) as u64, Ordering::Relaxed);
        if is_listed.transpose()?.is_some() && needs_file {
            let path = self.path(key);
            let write = |mut file: File| pieces.iter().try_for_each(|piece| file.write_all(piece));
            // A file that is there already may be read-only, or a link.
            let file = File::create_new(&path).or_else(|_| {
                let _ = fs::remove_file(&path);
                File::create_new(&path)
            });
            file.and_then(write)
                .inspect_err(|_| drop(fs::remove_file(&path)))?;
        }
        Ok(())
    }

    /// Ends all writing, since the state's lock is about to be freed.
    pub fn close(&self) {
        self.is_writable.store(false, Ordering::Relaxed);
        for pack in &self.packs {
            lock(pack).iter_mut().for_each(Pack::close);
        }
    }

    /// Removes entries until the cache is within `cap`, and returns its new size. The least recently used go first, and
    /// those that `in_use` names last.
    pub fn evict(&self, cap: u64, in_use: impl FnOnce() -> HashSet<Digest>) -> u64 {
        let listing = fs::read_dir(&self.folder).into_iter().flatten().flatten();
        let mut files: HashMap<_, _> = listing
            .filter_map(|file| {
                let key = Digest::parse(file.file_name().to_str()?)?;
                Some((id(key), (key, file.metadata().ok()?.len())))
            })
            .collect();
        let each_pack = || 0..PACKS as u64;
        let measure = |files: &HashMap<u64, (Digest, u64)>| {
            self.packed_bytes() + files.values().map(|file| file.1).sum::<u64>()
        };
        let size = measure(&files);
        if size <= cap {
            return size;
        }

        // The rows are taken first, since reading an entry to find its parts counts as a use.
        let mut rows = Vec::new();
        for number in each_pack() {
            self.in_pack(number, |pack| rows.extend(pack.rows()));
        }
        let in_use = in_use();
        let parts = in_use.iter().flat_map(|&key| self.read(key));
        let needed = parts.flat_map(|entry| entry.parts);
        let needed: HashSet<_> = needed.chain(in_use.iter().copied()).map(id).collect();
        rows.sort_by_cached_key(|row| (needed.contains(&row.id), row.used, row.id));
        let bytes = |row: &Row| {
            let file = files.get(&row.id).filter(|_| !row.is_packed());
            row.bytes() + file.map_or(0, |file| file.1)
        };
        let mut size: u64 = rows.iter().map(bytes).sum();
        rows.retain(|row| {
            // Evict unused entries to an eighth below the cap, so that the next builds need not list the cache again.
            let is_kept = size <= cap - if needed.contains(&row.id) { 0 } else { cap / 8 };
            size -= if is_kept { 0 } else { bytes(row) };
            is_kept
        });

        let kept: HashMap<_, _> = rows.into_iter().map(|row| (row.id, row)).collect();
        // This also removes the files that no row lists, such as those of a lost index.
        files.retain(|id, (key, _)| {
            kept.get(id).is_some_and(|row| !row.is_packed())
                || fs::remove_file(self.path(*key)).is_err()
        });
        for number in each_pack() {
            let _ = self.in_pack(number, |pack| pack.retain(|id| kept.contains_key(&id)));
        }
        measure(&files)
    }

    fn packed_bytes(&self) -> u64 {
        let bytes = |number| Pack::bytes_at(&self.stem(number));
        (0..PACKS).map(bytes).sum()
    }

    fn stem(&self, pack: usize) -> PathBuf {
        self.folder.join(pack.to_string())
    }

    fn path(&self, key: Digest) -> PathBuf {
        self.folder.join(key.to_string())
    }

    /// Runs `work` on the pack that `id` belongs in.
    fn in_pack<T>(&self, id: u64, work: impl FnOnce(&mut Pack) -> T) -> T {
        let number = id as usize % PACKS;
        let open = || Pack::open(self.stem(number));
        work(lock(&self.packs[number]).get_or_insert_with(open))
    }
}

#[cfg(test)]
mod tests;
