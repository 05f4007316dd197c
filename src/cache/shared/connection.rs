//! Single transfers, and what their failures mean for the next ones.

use std::collections::HashSet;
use std::sync::{Mutex, OnceLock};

use super::address::Address;
use super::backend::{Backend, Failure, OnProgress};
use super::folder::Folder;
use crate::cache::checksum::verify;
use crate::cache::entries::{Entries, Entry};
use crate::files::{Digest, lock};

/// The connection and what is known of its health, shared with the threads that transfer.
pub struct Connection {
    pub address: Address,
    /// Made on first use, so that a build with nothing to do pays nothing.
    backend: OnceLock<Result<Box<dyn Backend>, Failure>>,
    pub status: Mutex<Status>,
}

#[derive(Default)]
pub struct Status {
    pub is_down: bool,
    pub is_probing: bool,
    refuses_uploads: bool,
    /// The entries that the shared cache is known to have.
    pub present: HashSet<Digest>,
    /// The entries, needed by other entries, that this build has begun to upload.
    pub sent: HashSet<Digest>,
    /// The first failure since the store last worked, and whether a warning has been given.
    pub failure: Option<(String, bool)>,
    /// Why an upload last failed.
    pub upload_failure: Option<String>,
}

impl Connection {
    pub fn new(address: Address) -> Self {
        Self {
            address,
            backend: OnceLock::new(),
            status: Mutex::default(),
        }
    }

    /// Tests whether the store answers again, and if so clears its failure.
    pub fn probe(&self) {
        let is_back = self
            .backend()
            .and_then(|backend| backend.has(Digest::of("")))
            .is_ok();
        let mut status = lock(&self.status);
        status.is_probing = false;
        if is_back {
            *status = Status::default();
        }
    }

    fn connect(&self) -> Result<Box<dyn Backend>, Failure> {
        match &self.address {
            Address::Folder(path) => Ok(Box::new(Folder(path.clone()))),
            #[cfg(feature = "shared-cache")]
            Address::Url(url) => {
                let url = url::Url::parse(url)
                    .map_err(|error| Failure::Down(format!("its address is wrong: {error}")))?;
                Ok(match super::cloud::Cloud::new(&url)? {
                    Some(cloud) => Box::new(cloud),
                    None => Box::new(super::http::Http::new(url)?),
                })
            }
            #[cfg(not(feature = "shared-cache"))]
            Address::Url(_) => Err(Failure::Down(
                "this fxbake was built without the `shared-cache` feature".into(),
            )),
        }
    }

    fn backend(&self) -> Result<&dyn Backend, Failure> {
        self.backend
            .get_or_init(|| self.connect())
            .as_deref()
            .map_err(Clone::clone)
    }

    /// Copies an entry into the local cache, together with the entries that it needs and that are missing there.
    pub fn download(&self, key: Digest, local: &Entries, on_progress: OnProgress) -> Option<()> {
        if lock(&self.status).is_down {
            return None;
        }
        let got = self
            .backend()
            .and_then(|backend| backend.get(key, on_progress));
        let stored = got.map_err(|failure| self.note(failure)).ok()??;
        let Some((_, parts)) = verify(key, &stored) else {
            lock(&self.status).failure.get_or_insert((
                "has a damaged entry, so that input is baked again".into(),
                false,
            ));
            return None;
        };
        for part in parts.into_iter().filter(|&part| local.read(part).is_none()) {
            self.download(part, local, on_progress)?;
        }
        lock(&self.status).present.insert(key);
        // If the local disk is full, the bake that follows says so.
        local.write(key, &[&stored]).ok()
    }

    /// Uploads an entry of the local cache. The entries that it needs go first, so that nobody finds it without them.
    pub fn upload(&self, key: Digest, local: &Entries, replace: bool, on_progress: OnProgress) {
        let is_pointless = |status: &Status| {
            status.is_down || status.refuses_uploads || (!replace && status.present.contains(&key))
        };
        if is_pointless(&lock(&self.status)) {
            return;
        }
        let uploaded = self.backend().and_then(|backend| {
            if !replace && backend.has(key)? {
                return Ok(true);
            }
            let Some(Entry { stored, parts, .. }) = local.read(key) else {
                return Ok(false);
            };
            for part in parts {
                // Two entries often share a part.
                if lock(&self.status).sent.insert(part) {
                    self.upload(part, local, replace, on_progress);
                }
            }
            if is_pointless(&lock(&self.status)) {
                // A part may have failed.
                return Ok(false);
            }
            backend.put(key, stored, on_progress).map(|()| true)
        });
        match uploaded {
            Ok(is_there) => lock(&self.status).present.extend(is_there.then_some(key)),
            Err(Failure::Refused(cause)) => {
                let mut status = lock(&self.status);
                let advice = format!("takes no uploads ({cause}); --cache-read-only stops trying");
                status.failure.get_or_insert((advice, false));
                (status.refuses_uploads, status.upload_failure) = (true, Some(cause));
            }
            Err(failure) => self.note(failure),
        }
    }

    pub fn note(&self, failure: Failure) {
        let mut status = lock(&self.status);
        let warning = match failure {
            Failure::Refused(cause) => format!("refused a download ({cause})"),
            Failure::Down(cause) => {
                let warning = format!("cannot be used ({cause})");
                status.is_down = true;
                status.upload_failure.get_or_insert(cause);
                warning
            }
        };
        status
            .failure
            .get_or_insert((warning + ", so the build goes on without it", false));
    }
}
