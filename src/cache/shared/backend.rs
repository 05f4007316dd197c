//! What each kind of store must do.

use crate::files::Digest;

/// No entry is this large, so a store that sends more is broken.
pub const LARGEST_ENTRY: u64 = 8 << 30;

/// In bytes a second. Anything slower counts as no progress.
pub const SLOWEST_RATE: u64 = 20_000;

/// Called with the number of bytes that a transfer has moved since the last call.
pub type OnProgress<'a> = &'a (dyn Fn(u64) + Sync);

/// Blocking access to a store. Long transfers call `on_progress` whenever they make progress.
pub trait Backend: Send + Sync {
    fn has(&self, key: Digest) -> Result<bool, Failure>;
    fn get(&self, key: Digest, on_progress: OnProgress) -> Result<Option<Vec<u8>>, Failure>;
    fn put(&self, key: Digest, bytes: Vec<u8>, on_progress: OnProgress) -> Result<(), Failure>;
}

/// Why a transfer failed, in our own words, because the message of a library or a server may quote credentials.
#[derive(Clone)]
pub enum Failure {
    /// The store answered, so other requests may still work.
    Refused(String),
    Down(String),
}
