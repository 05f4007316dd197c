//! The one door to input files. It records what was read or found missing, for keys and for watching.

mod busy;
mod digest;
mod memo;
mod mutex;
mod replace;
mod stamps;

use std::collections::HashSet;
use std::fs::{self, Metadata};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::SystemTime;

pub use busy::{is_being_written, patiently, was_written_within};
pub use digest::Digest;
pub use memo::Memo;
pub use mutex::lock;
pub use replace::{halt_writes, replace_files, temporary_paths};

use foldhash::HashMap;

use crate::diagnostic::{Diagnostic, Result, bail};
use crate::limits;
use stamps::Stamp;
pub use stamps::stamp_of;

/// The hidden file in each target's folder that says what the outputs were made from.
pub const RECORD_NAME: &str = ".fxbake-record";

const LFS_POINTER: &[u8] = b"version https://git-lfs.github.com/spec/";

/// The most that one build holds of files that it has read, and the largest file that it holds. Opening a larger one again costs little beside decoding it.
const MOST_HELD_BYTES: usize = 16 << 20;
const LARGEST_HELD_BYTES: usize = 64 << 10;

/// The project's files as one build sees them. Paths are relative to the manifest, with `/`.
pub struct Files {
    root: PathBuf,
    /// The digest of the file at each path, for as long as its stamp stays the same.
    stamps: Arc<Memo>,
    /// In no order, and with repeats.
    seen: Mutex<Vec<(Box<str>, Sight)>>,
    held: Mutex<Held>,
}

/// Files that were read for their digests, and will probably be read again to be baked.
#[derive(Default)]
struct Held {
    /// By path, each with the id of its stamp.
    files: HashMap<String, (Digest, Loaded)>,
    bytes: usize,
}

/// What a build saw at a path. A file that changes meanwhile is seen in two ways.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Sight {
    Named,
    Missing,
    /// What one search of a folder found.
    Listing(Digest),
    Stamp(Digest),
    Contents(Digest),
}

/// A file's bytes, with the digest of those very bytes.
#[derive(Clone)]
pub struct Contents {
    pub bytes: Arc<[u8]>,
    pub digest: Digest,
}

/// The same before the bytes are copied to be shared.
type Loaded = (Vec<u8>, Digest);

impl From<Loaded> for Contents {
    fn from((bytes, digest): Loaded) -> Self {
        Self {
            bytes: bytes.into(),
            digest,
        }
    }
}

impl Files {
    pub fn new(root: &Path) -> Self {
        Self::with_stamps(root, Arc::default())
    }

    pub fn with_stamps(root: &Path, stamps: Arc<Memo>) -> Self {
        Self {
            root: root.to_owned(),
            stamps,
            seen: Mutex::default(),
            held: Mutex::default(),
        }
    }

    /// The manifest's folder.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// A text file without its byte order mark, with `\n` line ends. Its digest is not remembered, because every build
    /// reads the text anyway, and one new digest means saving them all again.
    pub fn read_text(&self, path: &str) -> Result<Arc<str>> {
        let read = || {
            self.look_at(path)?;
            String::from_utf8(self.read_from_disk(path)?.0)
                .map_err(|error| Diagnostic::new(format!("the file is not UTF-8 text: {error}")))
        };
        let text = read().map_err(|error| error.in_file(path))?;
        let text = text.trim_start_matches('\u{feff}');
        Ok(text.replace("\r\n", "\n").into())
    }

    /// A picture, a model or a model's side file.
    pub fn read(&self, path: &str) -> Result<Contents> {
        // A file that has changed since it was held is as if it had changed just after this call.
        let held = lock(&self.held).files.remove(path);
        let read = || self.load(path, self.look_at_asset(path)?);
        held.filter(|(_, (bytes, _))| !bytes.is_empty())
            .map_or_else(read, |(_, loaded)| Ok(loaded))
            .map(Contents::from)
            .map_err(|error| error.in_file(path))
    }

    /// As [`Files::read`], for a file that may be empty.
    pub fn read_any(&self, path: &str) -> Result<Contents> {
        let read = || self.load(path, self.look_at(path)?.0);
        read()
            .map(Contents::from)
            .map_err(|error| error.in_file(path))
    }

    /// The digest that [`Files::read`] would give, without reading a file that is known to be unchanged.
    pub fn digest(&self, path: &str) -> Result<Digest> {
        let find = || self.find_digest(path, self.look_at_asset(path)?);
        find().map_err(|error| error.in_file(path))
    }

    /// Likewise for [`Files::read_any`].
    pub fn digest_any(&self, path: &str) -> Result<Digest> {
        let find = || self.find_digest(path, self.look_at(path)?.0);
        find().map_err(|error| error.in_file(path))
    }

    fn find_digest(&self, path: &str, stamp: Stamp) -> Result<Digest> {
        let Some(digest) = self.known_digest(path, stamp) else {
            let (bytes, digest) = self.load(path, stamp)?;
            let (length, mut held) = (bytes.len(), lock(&self.held));
            // A file that was saved just now is read again, by when its stamp can probably be trusted.
            if stamp.is_trusted && length <= LARGEST_HELD_BYTES && held.bytes < MOST_HELD_BYTES {
                held.bytes += length;
                held.files
                    .insert(path.to_owned(), (stamp.id, (bytes, digest)));
            }
            return Ok(digest);
        };
        self.see(path, Sight::Contents(digest));
        Ok(digest)
    }

    /// A file's length in bytes, or 0 if it cannot be found. It is not a dependency, so no result may depend on it.
    pub fn length(&self, path: &str) -> u64 {
        let held = lock(&self.held)
            .files
            .get(path)
            .map(|(_, it)| it.0.len() as u64);
        held.unwrap_or_else(|| fs::metadata(self.root.join(path)).map_or(0, |file| file.len()))
    }

    /// The digest of the plain file at an output's path, if one is there. It is not a dependency.
    pub fn output_digest(&self, path: &str) -> Option<Digest> {
        let place = self.root.join(path);
        let metadata = fs::symlink_metadata(&place)
            .ok()
            .filter(Metadata::is_file)?;
        let stamp = Stamp::of(&place, &metadata);
        self.known_digest(path, stamp).or_else(|| {
            let bytes = patiently(|| fs::read(&place)).ok()?;
            let digest = Digest::of_file(path, &bytes);
            if !bytes.starts_with(LFS_POINTER) {
                self.keep_digest(path, stamp, digest);
            }
            Some(digest)
        })
    }

    /// Remembers the digest of an output that [`replace_files`] has just written and given `time`, so that the next build need not read it.
    pub fn note_written(&self, path: &str, time: Option<SystemTime>, digest: Digest) {
        let place = self.root.join(path);
        if let Some((time, metadata)) = time.zip(fs::symlink_metadata(&place).ok()) {
            self.keep_digest(path, Stamp::of_backdated(&place, &metadata, time), digest);
        }
    }

    /// Notes that the result depends on `path`, or on what lies below it, whether or not it exists.
    pub fn depend_on(&self, path: &str) {
        self.see(path, Sight::Named);
    }

    /// Notes the files that `target` found below `folder`. Each target searches at another moment, so a file that
    /// arrives meanwhile may be read for one target and missed by another.
    pub fn note_listing(&self, folder: &str, target: &str, found: &[String]) {
        let parts = found.iter().map(String::as_str).chain([target]);
        self.see(folder, Sight::Listing(Digest::of_parts(parts)));
    }

    /// Every path that was read, listed or found missing, in no order and with repeats.
    pub fn into_dependencies(self) -> Vec<Box<str>> {
        let seen = std::mem::take(&mut *lock(&self.seen));
        seen.into_iter().map(|(path, _)| path).collect()
    }

    /// The files that were read.
    pub fn sources(&self) -> HashSet<String> {
        let seen = lock(&self.seen);
        let read = seen
            .iter()
            .filter(|(_, sight)| matches!(sight, Sight::Stamp(_)));
        read.map(|(path, _)| path.to_string()).collect()
    }

    /// Equal for two builds only if they saw the same files, and none was saved in between.
    pub fn fingerprint(&self) -> Digest {
        let mut seen = lock(&self.seen);
        // The stable sort is quick on long runs that are already in order.
        seen.sort();
        seen.dedup();
        Digest::of_parts(seen.iter().flat_map(|(path, sight)| {
            let sight: &[u8] = match sight {
                Sight::Named => b"named",
                Sight::Missing => b"missing",
                Sight::Listing(digest) | Sight::Stamp(digest) | Sight::Contents(digest) => {
                    digest.as_ref()
                }
            };
            [path.as_bytes(), sight]
        }))
    }

    fn see(&self, path: &str, sight: Sight) {
        let path = path.into();
        lock(&self.seen).push((path, sight));
    }

    fn known_digest(&self, path: &str, stamp: Stamp) -> Option<Digest> {
        Some(Digest(
            self.stamps.get(path, stamp.id)?[..].try_into().ok()?,
        ))
    }

    fn keep_digest(&self, path: &str, stamp: Stamp, digest: Digest) {
        if stamp.is_trusted {
            self.stamps.keep(path, stamp.id, &digest.0);
        }
    }

    /// Also gives its length.
    fn look_at(&self, path: &str) -> Result<(Stamp, u64)> {
        let place = self.root.join(path);
        let metadata = fs::metadata(&place).map_err(|error| {
            self.see(path, Sight::Missing);
            self.broken_link(path)
                .unwrap_or_else(|| cannot_read(&error))
        })?;
        let stamp = Stamp::of(&place, &metadata);
        self.see(path, Sight::Stamp(stamp.id));
        if !metadata.is_file() {
            bail!("this is not a file");
        }
        if metadata.len() > limits::FILE_BYTES {
            let (size, limit) = (metadata.len(), limits::FILE_BYTES);
            bail!("a file of {size} bytes is past the limit of {limit}");
        }
        Ok((stamp, metadata.len()))
    }

    fn broken_link(&self, path: &str) -> Option<Diagnostic> {
        let is_broken = |link: &&Path| is_broken_link(&self.root.join(link));
        let link = Path::new(path).ancestors().find(is_broken)?;
        let target = self.root.join(link).read_link().ok()?;
        let message = format!(
            "it cannot be reached: {} is a link to {}, which does not exist",
            link.display(),
            target.display()
        );
        Some(Diagnostic::new(message).hint("mount that drive, or delete the link"))
    }

    fn look_at_asset(&self, path: &str) -> Result<Stamp> {
        let (stamp, length) = self.look_at(path)?;
        if length == 0 {
            bail!("the file is empty");
        }
        Ok(stamp)
    }

    fn load(&self, path: &str, stamp: Stamp) -> Result<Loaded> {
        let held = lock(&self.held).files.remove(path);
        if let Some((_, loaded)) = held.filter(|(id, _)| *id == stamp.id) {
            return Ok(loaded);
        }
        let (bytes, digest) = self.read_from_disk(path)?;
        self.keep_digest(path, stamp, digest);
        Ok((bytes, digest))
    }

    fn read_from_disk(&self, path: &str) -> Result<Loaded> {
        let bytes =
            patiently(|| fs::read(self.root.join(path))).map_err(|error| cannot_read(&error))?;
        if bytes.starts_with(LFS_POINTER) {
            let error =
                Diagnostic::new("this is a Git LFS pointer, not the file that it stands for");
            return Err(error.hint("run `git lfs pull`; in CI, check out with LFS turned on"));
        }
        let digest = Digest::of_file(path, &bytes);
        self.see(path, Sight::Contents(digest));
        Ok((bytes, digest))
    }
}

fn cannot_read(error: &io::Error) -> Diagnostic {
    Diagnostic::new(match error.kind() {
        io::ErrorKind::NotFound => "the file does not exist".to_owned(),
        _ => format!("cannot read the file: {error}"),
    })
}

/// Whether a file holds nothing, as a power cut leaves one whose data had not reached the disk.
pub fn is_blank(bytes: &[u8]) -> bool {
    bytes.iter().all(|&byte| byte == 0)
}

pub fn is_broken_link(path: &Path) -> bool {
    path.is_symlink() && !path.exists()
}
