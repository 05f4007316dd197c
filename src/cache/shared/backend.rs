//! What each kind of store must do.

use super::lane::Beat;
use crate::files::Digest;

/// No entry is this large, so a store that sends more is broken.
pub const LARGEST_ENTRY: u64 = 8 << 30;

/// Blocking access to a store. Long transfers call `beat` whenever they make progress.
pub trait Backend: Send + Sync {
    fn has(&self, key: Digest) -> Result<bool, Trouble>;
    fn get(&self, key: Digest, beat: Beat) -> Result<Option<Vec<u8>>, Trouble>;
    fn put(&self, key: Digest, bytes: Vec<u8>, beat: Beat) -> Result<(), Trouble>;
}

/// Each cause is in our own words: a library's or a server's may quote credentials.
#[derive(Clone)]
pub enum Trouble {
    /// It answered, so other requests may still work.
    Refused(String),
    Down(String),
}
