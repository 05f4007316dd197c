//! A team's cache. It only ever fills and drains the local one, so trouble with it can cost time and nothing else.

mod address;
mod backend;
mod folder;
mod lane;
mod link;
#[cfg(feature = "shared-cache")]
mod remote;

use std::collections::HashSet;
use std::fs;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use super::state::State;
use super::store::Store;
use crate::diagnostic::Diagnostic;
use crate::files::{Digest, lock};
pub use address::Address;
use backend::Trouble;
use lane::Lane;
use link::Link;

const DOWNLOADS: usize = 16;
const UPLOADS: usize = 8;

pub struct Shared {
    pub read_only: bool,
    /// How long to wait on a store that makes no progress.
    patience: Duration,
    link: Arc<Link>,
    downloads: Arc<Lane>,
    uploads: Arc<Lane>,
}

impl Shared {
    pub fn new(address: Address, read_only: bool, patience: Duration) -> Self {
        Self {
            read_only,
            patience,
            link: Arc::new(Link::new(address)),
            downloads: Lane::new(DOWNLOADS),
            uploads: Lane::new(UPLOADS),
        }
    }

    pub fn address(&self) -> &Address {
        &self.link.address
    }

    /// Copies those of `keys` that are there into the local cache, checking each.
    pub fn download(&self, keys: impl IntoIterator<Item = Digest>, store: &Store) {
        if lock(&self.link.status).is_down {
            return self.probe();
        }
        let added = Arc::new(AtomicU64::new(0));
        for key in keys.into_iter().collect::<HashSet<_>>() {
            let (link, added, path) = (self.link.clone(), added.clone(), store.path_to_fill(key));
            self.downloads.push(move |beat| {
                if let Some(sealed) = link.download(key, beat) {
                    added.fetch_add(sealed.len() as u64, Ordering::Relaxed);
                    // If the local disk is full, the bake that follows says so.
                    let _ = fs::write(path, sealed);
                }
            });
        }
        self.wait(&self.downloads);
        store.count(added.load(Ordering::Relaxed));
    }

    /// Starts to copy an entry from the local cache, over any that is there.
    pub fn upload(&self, key: Digest, store: &Store) {
        self.start_upload(key, store, true);
    }

    /// Starts to upload those of `keys` that were baked while the cache was not set or not reachable.
    pub fn catch_up(&self, keys: &HashSet<Digest>, store: &Store, state: &State) {
        let saved = state.load(&self.state_name()).unwrap_or_default();
        let mut status = lock(&self.link.status);
        status
            .present
            .extend(saved.as_chunks().0.iter().copied().map(Digest));
        let unknown: Vec<_> = keys.difference(&status.present).copied().collect();
        drop(status);
        for key in unknown.into_iter().filter(|&key| store.path(key).is_file()) {
            self.start_upload(key, store, false);
        }
    }

    pub fn finish_uploads(&self) {
        self.wait(&self.uploads);
    }

    /// Remembers which of `keys` are there, so that the next build need not ask.
    pub fn save_presence(&self, keys: &HashSet<Digest>, state: &State) {
        let mut status = lock(&self.link.status);
        status.present.retain(|key| keys.contains(key));
        let mut present: Vec<_> = status.present.iter().map(|key| key.0).collect();
        present.sort_unstable();
        let present = present.into_flattened();
        if state.load(&self.state_name()).unwrap_or_default() != present {
            state.save(&self.state_name(), present);
        }
    }

    pub fn holds(&self, key: Digest) -> bool {
        lock(&self.link.status).present.contains(&key)
    }

    pub fn is_down(&self) -> bool {
        lock(&self.link.status).is_down
    }

    /// What went wrong, given once until the cache has worked again.
    pub fn take_warning(&self) -> Option<String> {
        let mut status = lock(&self.link.status);
        let (trouble, was_told) = status.trouble.as_mut()?;
        let shown = self.link.address.shown();
        (!std::mem::replace(was_told, true))
            .then(|| format!("the shared cache at {shown} {trouble}"))
    }

    /// The error of a result that had to be stored and was not.
    pub fn upload_error(&self) -> Diagnostic {
        let status = lock(&self.link.status);
        let cause = status
            .upload_trouble
            .as_deref()
            .unwrap_or("the local cache, which uploads go through, cannot be written");
        Diagnostic::new(format!(
            "cannot store results in the shared cache at {}: {cause}",
            self.link.address.shown()
        ))
    }

    fn state_name(&self) -> String {
        format!("shared-{}", Digest::of(self.link.address.shown()).short())
    }

    fn start_upload(&self, key: Digest, store: &Store, replace: bool) {
        if !self.read_only {
            let (link, path) = (self.link.clone(), store.path(key));
            self.uploads
                .push(move |beat| link.upload(key, &path, replace, beat));
        }
    }

    fn wait(&self, lane: &Lane) {
        if !self.is_down() && !lane.wait(self.patience) {
            self.link.note(Trouble::Down(format!(
                "no answer in {} seconds",
                self.patience.as_secs()
            )));
        }
    }

    /// Asks in the background whether the cache is back, so that no later build waits to find out.
    fn probe(&self) {
        if std::mem::replace(&mut lock(&self.link.status).is_probing, true) {
            return;
        }
        let link = self.link.clone();
        self.downloads.push(move |_| link.probe());
    }
}
