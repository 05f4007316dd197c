//! A shared cache in a folder, usually on a network drive.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Write};
use std::path::PathBuf;

use super::backend::{Backend, LARGEST_ENTRY, Trouble};
use super::lane::Beat;
use crate::files::Digest;

/// Small enough that a slow drive still shows progress.
const CHUNK: usize = 256 << 10;

pub struct Folder(pub PathBuf);

impl Backend for Folder {
    fn has(&self, key: Digest) -> Result<bool, Trouble> {
        Ok(self.0.join(key.to_string()).try_exists()?)
    }

    fn get(&self, key: Digest, beat: Beat) -> Result<Option<Vec<u8>>, Trouble> {
        let mut file = match File::open(self.0.join(key.to_string())) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            file => file?.take(LARGEST_ENTRY),
        };
        let mut bytes = Vec::new();
        while file.by_ref().take(CHUNK as u64).read_to_end(&mut bytes)? == CHUNK {
            beat();
        }
        Ok(Some(bytes))
    }

    /// Other machines may be reading or writing the same entry, so it appears whole or not at all.
    fn put(&self, key: Digest, bytes: Vec<u8>, beat: Beat) -> Result<(), Trouble> {
        fs::create_dir_all(&self.0)?;
        // Made as any other file is, so that the rest of the team may read it.
        let mut file = tempfile::Builder::new().make_in(&self.0, |path| File::create_new(path))?;
        for chunk in bytes.chunks(CHUNK) {
            file.write_all(chunk)?;
            beat();
        }
        Ok(file
            .into_temp_path()
            .persist(self.0.join(key.to_string()))
            .map_err(io::Error::from)?)
    }
}

impl From<io::Error> for Trouble {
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
