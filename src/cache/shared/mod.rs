//! A team's cache. Entries are only copied between it and the local cache, so a failure of the shared one costs time and nothing else.

mod address;
mod backend;
#[cfg(feature = "shared-cache")]
mod cloud;
mod connection;
mod folder;
#[cfg(feature = "shared-cache")]
mod http;
#[cfg(feature = "shared-cache")]
mod network;
mod queue;

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use super::state::State;
use super::store::Store;
use crate::diagnostic::Diagnostic;
use crate::files::{Digest, lock};
pub use address::Address;
use backend::Failure;
use connection::Connection;
use queue::TransferQueue;

const DOWNLOADS: usize = 16;
const UPLOADS: usize = 8;

pub struct Shared {
    pub read_only: bool,
    /// How long to wait on a store that makes no progress.
    timeout: Duration,
    connection: Arc<Connection>,
    downloads: Arc<TransferQueue>,
    uploads: Arc<TransferQueue>,
}

impl Shared {
    pub fn new(address: Address, read_only: bool, timeout: Duration) -> Self {
        Self {
            read_only,
            timeout,
            connection: Arc::new(Connection::new(address)),
            downloads: TransferQueue::new(DOWNLOADS),
            uploads: TransferQueue::new(UPLOADS),
        }
    }

    pub fn address(&self) -> &Address {
        &self.connection.address
    }

    /// Copies those of `keys` that the shared cache has into the local one, and checks each one's checksum.
    pub fn download(&self, keys: impl IntoIterator<Item = Digest>, store: &Store) {
        if lock(&self.connection.status).is_down {
            return self.probe();
        }
        for key in keys.into_iter().collect::<HashSet<_>>() {
            let (connection, entries) = (self.connection.clone(), store.entries_to_fill().clone());
            self.downloads.push(move |on_progress| {
                connection.download(key, &entries, on_progress);
            });
        }
        self.wait(&self.downloads);
    }

    /// Starts to upload an entry of the local cache. It replaces any that the shared cache has under that key.
    pub fn upload(&self, key: Digest, store: &Store) {
        self.start_upload(key, store, true);
    }

    /// Starts to upload those of `keys` that were baked while the cache was not set or not reachable.
    pub fn catch_up(&self, keys: &HashSet<Digest>, store: &Store, state: &State) {
        let saved = state.load(&self.state_name()).unwrap_or_default();
        let mut status = lock(&self.connection.status);
        status
            .present
            .extend(saved.as_chunks().0.iter().copied().map(Digest));
        let unknown: Vec<_> = keys.difference(&status.present).copied().collect();
        drop(status);
        for key in unknown.into_iter().filter(|&key| store.has(key)) {
            self.start_upload(key, store, false);
        }
    }

    pub fn finish_uploads(&self) {
        self.wait(&self.uploads);
    }

    /// Remembers which of `keys` the shared cache has, so that the next build need not ask.
    pub fn save_presence(&self, keys: &HashSet<Digest>, state: &State) {
        let mut status = lock(&self.connection.status);
        status.present.retain(|key| keys.contains(key));
        status.sent.clear();
        let mut present: Vec<_> = status.present.iter().map(|key| key.0).collect();
        present.sort_unstable();
        let present = present.into_flattened();
        if state.load(&self.state_name()).unwrap_or_default() != present {
            state.save(&self.state_name(), present);
        }
    }

    pub fn holds(&self, key: Digest) -> bool {
        lock(&self.connection.status).present.contains(&key)
    }

    pub fn is_down(&self) -> bool {
        lock(&self.connection.status).is_down
    }

    /// The warning about a failure. It is given once, and not again until the cache has worked in between.
    pub fn take_warning(&self) -> Option<String> {
        let mut status = lock(&self.connection.status);
        let (failure, was_told) = status.failure.as_mut()?;
        let shown = self.connection.address.shown();
        (!std::mem::replace(was_told, true))
            .then(|| format!("the shared cache at {shown} {failure}"))
    }

    /// The error of a result that had to be stored and was not.
    pub fn upload_error(&self) -> Diagnostic {
        let status = lock(&self.connection.status);
        let cause = status
            .upload_failure
            .as_deref()
            .unwrap_or("the local cache, which uploads go through, cannot be written");
        Diagnostic::new(format!(
            "cannot store results in the shared cache at {}: {cause}",
            self.connection.address.shown()
        ))
    }

    fn state_name(&self) -> String {
        format!(
            "shared-{}",
            Digest::of(self.connection.address.shown()).short()
        )
    }

    fn start_upload(&self, key: Digest, store: &Store, replace: bool) {
        if !self.read_only {
            let (connection, entries) = (self.connection.clone(), store.entries().clone());
            self.uploads
                .push(move |on_progress| connection.upload(key, &entries, replace, on_progress));
        }
    }

    fn wait(&self, queue: &TransferQueue) {
        if !self.is_down() && !queue.wait(self.timeout) {
            self.connection.note(Failure::Down(format!(
                "no answer, or only a trickle, in {} seconds",
                self.timeout.as_secs()
            )));
        }
    }

    /// Asks in the background whether the cache is back, so that no later build waits to find out.
    fn probe(&self) {
        if std::mem::replace(&mut lock(&self.connection.status).is_probing, true) {
            return;
        }
        let connection = self.connection.clone();
        self.downloads.push(move |_| connection.probe());
    }
}
