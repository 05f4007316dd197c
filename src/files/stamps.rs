//! Digests remembered by file metadata, which only ever saves a read.

use std::collections::HashMap;
use std::fs::Metadata;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, SystemTime};

use super::{Digest, lock};

/// A second write this soon after the first may leave the same times: FAT counts in steps of 2 seconds.
const TOO_RECENT: Duration = Duration::from_secs(3);

#[derive(Default)]
pub struct Stamps {
    /// The stamp and the digest of the contents, by the digest of the path.
    known: Mutex<HashMap<Digest, [Digest; 2]>>,
    unsaved: AtomicBool,
}

impl Stamps {
    pub fn from_bytes(bytes: &[u8]) -> Self {
        let (digests, _) = bytes.as_chunks::<{ Digest::BYTES }>();
        let rows = digests.as_chunks::<3>().0.iter().map(|row| row.map(Digest));
        let known = rows.map(|[path, stamp, digest]| (path, [stamp, digest]));
        Self {
            known: Mutex::new(known.collect()),
            unsaved: AtomicBool::new(false),
        }
    }

    /// The bytes to save, if anything was learnt since the last call.
    pub fn take_unsaved(&self) -> Option<Vec<u8>> {
        self.unsaved.swap(false, Ordering::Relaxed).then(|| {
            let known = lock(&self.known);
            let rows = known
                .iter()
                .map(|(path, [stamp, digest])| [path.0, stamp.0, digest.0]);
            rows.collect::<Vec<_>>().into_flattened().into_flattened()
        })
    }

    /// Whether any later write is sure to give the file another stamp.
    pub(super) fn can_trust(metadata: &Metadata) -> bool {
        let age = change_time(metadata).and_then(|time| time.elapsed().ok());
        age.is_some_and(|age| age > TOO_RECENT)
    }

    pub(super) fn digest(&self, path: &str, metadata: &Metadata) -> Option<Digest> {
        let path = Digest::of(path);
        let [known_stamp, digest] = *lock(&self.known).get(&path)?;
        (known_stamp == stamp(metadata)).then_some(digest)
    }

    pub(super) fn keep(&self, path: &str, metadata: &Metadata, digest: Digest) {
        let (path, row) = (Digest::of(path), [stamp(metadata), digest]);
        if lock(&self.known).insert(path, row) != Some(row) {
            self.unsaved.store(true, Ordering::Relaxed);
        }
    }
}

pub(super) fn stamp(metadata: &Metadata) -> Digest {
    let nanoseconds = |time: Option<SystemTime>| {
        let since = time.and_then(|time| time.duration_since(SystemTime::UNIX_EPOCH).ok());
        since.map_or(0, |since| since.as_nanos() as u64)
    };
    let fields = [
        metadata.len(),
        nanoseconds(metadata.modified().ok()),
        nanoseconds(change_time(metadata)),
        #[cfg(unix)]
        std::os::unix::fs::MetadataExt::ino(metadata),
    ];
    Digest::of(bytemuck::bytes_of(&fields))
}

/// When the file last changed, by the one clock that programs cannot set.
#[cfg(unix)]
fn change_time(metadata: &Metadata) -> Option<SystemTime> {
    use std::os::unix::fs::MetadataExt;
    let seconds = metadata.ctime().try_into().ok()?;
    SystemTime::UNIX_EPOCH.checked_add(Duration::new(seconds, metadata.ctime_nsec() as u32))
}

/// Without such a clock an edit can keep every time, so files are always read.
#[cfg(not(unix))]
fn change_time(_: &Metadata) -> Option<SystemTime> {
    None
}

#[cfg(all(test, unix))]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn a_file_just_written_is_not_trusted() {
        let file = tempfile::NamedTempFile::new().unwrap();
        file.as_file().set_modified(SystemTime::UNIX_EPOCH).unwrap();
        assert!(!Stamps::can_trust(&file.as_file().metadata().unwrap()));
    }

    #[test]
    fn a_saved_digest_is_given_only_for_the_same_file() {
        let folder = tempfile::tempdir().unwrap();
        let [first, twin] = ["first", "twin"].map(|name| {
            let file = fs::File::create(folder.path().join(name)).unwrap();
            file.set_modified(SystemTime::UNIX_EPOCH).unwrap();
            file.metadata().unwrap()
        });
        let stamps = Stamps::default();
        stamps.keep("a.png", &first, Digest::of("pixels"));
        let loaded = Stamps::from_bytes(&stamps.take_unsaved().unwrap());

        assert_eq!(loaded.digest("a.png", &first), Some(Digest::of("pixels")));
        assert_eq!(loaded.digest("a.png", &twin), None);
        assert_eq!(loaded.digest("b.png", &first), None);
        assert!(stamps.take_unsaved().is_none());
    }
}
