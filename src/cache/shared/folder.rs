//! A shared cache in a folder, usually on a network drive.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};

use super::backend::{Backend, Failure, LARGEST_ENTRY, OnProgress};
use crate::files::{Digest, is_broken_link};

/// Small enough that a slow drive still shows progress.
const CHUNK: usize = 256 << 10;

/// Where systems put drives. An empty folder in one of these is a drive that is not mounted.
const MOUNT_FOLDERS: [&str; 4] = ["/mnt", "/media", "/net", "/Volumes"];

pub struct Folder(pub PathBuf);

impl Folder {
    /// Fails if the cache's drive seems to be missing. Only the cache folder itself is ever created: creating its parents
    /// would put the cache on the local disk whenever the drive is not mounted.
    fn check_reachable(&self) -> Result<(), Failure> {
        let above = self
            .0
            .parent()
            .filter(|above| *above != "")
            .unwrap_or(Path::new("."));
        let is_new_drive = !self.0.exists() && is_mount_folder(above);
        if !above.is_dir()
            || is_new_drive
            || is_broken_link(&self.0)
            || self.0.ancestors().any(is_unmounted)
        {
            return Err(Failure::Down(
                "there is no such folder; mount its drive, or make the folder".into(),
            ));
        }
        Ok(())
    }
}

fn is_mount_folder(path: &Path) -> bool {
    MOUNT_FOLDERS.iter().any(|folder| path == *folder)
}

#[cfg(unix)]
fn is_unmounted(path: &Path) -> bool {
    use std::os::unix::fs::MetadataExt;
    let device = |path: &Path| fs::metadata(path).ok().map(|folder| folder.dev());
    path.parent()
        .is_some_and(|above| is_mount_folder(above) && device(above) == device(path))
        && fs::read_dir(path).is_ok_and(|mut names| names.next().is_none())
}

#[cfg(not(unix))]
fn is_unmounted(_: &Path) -> bool {
    false
}

impl Backend for Folder {
    fn has(&self, key: Digest) -> Result<bool, Failure> {
        self.check_reachable()?;
        Ok(self.0.join(key.to_string()).try_exists()?)
    }

    fn get(&self, key: Digest, on_progress: OnProgress) -> Result<Option<Vec<u8>>, Failure> {
        let mut file = match File::open(self.0.join(key.to_string())) {
            Err(error) if error.kind() == ErrorKind::NotFound => {
                return self.check_reachable().map(|()| None);
            }
            file => file?.take(LARGEST_ENTRY),
        };
        let mut bytes = Vec::new();
        while file.by_ref().take(CHUNK as u64).read_to_end(&mut bytes)? == CHUNK {
            on_progress(CHUNK as u64);
        }
        Ok(Some(bytes))
    }

    /// Other machines may be reading or writing the same entry, so it appears whole or not at all.
    fn put(&self, key: Digest, bytes: Vec<u8>, on_progress: OnProgress) -> Result<(), Failure> {
        self.check_reachable()?;
        fs::create_dir_all(&self.0)?;
        // Created with default permissions, and not a temporary file's private ones, so that the rest of the team can read it.
        let mut file = tempfile::Builder::new().make_in(&self.0, |path| File::create_new(path))?;
        for chunk in bytes.chunks(CHUNK) {
            file.write_all(chunk)?;
            on_progress(CHUNK as u64);
        }
        Ok(file
            .into_temp_path()
            .persist(self.0.join(key.to_string()))
            .map_err(io::Error::from)?)
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            ErrorKind::PermissionDenied
            | ErrorKind::ReadOnlyFilesystem
            | ErrorKind::StorageFull
            | ErrorKind::QuotaExceeded
            | ErrorKind::IsADirectory => Self::Refused(error.kind().to_string()),
            kind => Self::Down(kind.to_string()),
        }
    }
}
