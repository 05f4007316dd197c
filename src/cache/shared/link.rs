//! Single transfers, and what their failures mean for the next ones.

use std::collections::HashSet;
use std::fs;
use std::path::Path;
use std::sync::{Mutex, OnceLock};

use super::address::Address;
use super::backend::{Backend, Trouble};
use super::folder::Folder;
use super::lane::Beat;
use crate::cache::store::is_sealed;
use crate::files::{Digest, lock};

/// The connection and what is known of its health, shared with the threads that transfer.
pub struct Link {
    pub address: Address,
    /// Made on first use, so that a build with nothing to do pays nothing.
    backend: OnceLock<Result<Box<dyn Backend>, Trouble>>,
    pub status: Mutex<Status>,
}

#[derive(Default)]
pub struct Status {
    pub is_down: bool,
    pub is_probing: bool,
    refuses_uploads: bool,
    /// The entries that are known to be there.
    pub present: HashSet<Digest>,
    /// The first trouble since it last worked, and whether people have been told.
    pub trouble: Option<(String, bool)>,
    /// Why an upload last failed.
    pub upload_trouble: Option<String>,
}

impl Link {
    pub fn new(address: Address) -> Self {
        Self {
            address,
            backend: OnceLock::new(),
            status: Mutex::default(),
        }
    }

    /// Forgets the trouble if the store answers again.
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

    fn connect(&self) -> Result<Box<dyn Backend>, Trouble> {
        match &self.address {
            Address::Folder(path) => Ok(Box::new(Folder(path.clone()))),
            #[cfg(feature = "shared-cache")]
            Address::Url(url) => Ok(Box::new(super::remote::Remote::new(url)?)),
            #[cfg(not(feature = "shared-cache"))]
            Address::Url(_) => Err(Trouble::Down(
                "this fxbake was built without the `shared-cache` feature".into(),
            )),
        }
    }

    fn backend(&self) -> Result<&dyn Backend, Trouble> {
        self.backend
            .get_or_init(|| self.connect())
            .as_deref()
            .map_err(Clone::clone)
    }

    pub fn download(&self, key: Digest, beat: Beat) -> Option<Vec<u8>> {
        if lock(&self.status).is_down {
            return None;
        }
        let got = self.backend().and_then(|backend| backend.get(key, beat));
        let sealed = got.map_err(|trouble| self.note(trouble)).ok()??;
        let is_whole = is_sealed(key, &sealed);
        let mut status = lock(&self.status);
        if is_whole {
            status.present.insert(key);
        } else {
            status.trouble.get_or_insert((
                "has a damaged entry, so that input is baked again".into(),
                false,
            ));
        }
        is_whole.then_some(sealed)
    }

    pub fn upload(&self, key: Digest, path: &Path, replace: bool, beat: Beat) {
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
            let sealed = fs::read(path).ok().filter(|sealed| is_sealed(key, sealed));
            sealed.map_or(Ok(false), |sealed| {
                backend.put(key, sealed, beat).map(|()| true)
            })
        });
        match uploaded {
            Ok(is_there) => lock(&self.status).present.extend(is_there.then_some(key)),
            Err(Trouble::Refused(cause)) => {
                let mut status = lock(&self.status);
                let advice = format!("takes no uploads ({cause}); --cache-read-only stops trying");
                status.trouble.get_or_insert((advice, false));
                (status.refuses_uploads, status.upload_trouble) = (true, Some(cause));
            }
            Err(trouble) => self.note(trouble),
        }
    }

    pub fn note(&self, trouble: Trouble) {
        let mut status = lock(&self.status);
        let warning = match trouble {
            Trouble::Refused(cause) => format!("refused a download ({cause})"),
            Trouble::Down(cause) => {
                let warning = format!("cannot be used ({cause})");
                status.is_down = true;
                status.upload_trouble.get_or_insert(cause);
                warning
            }
        };
        status
            .trouble
            .get_or_insert((warning + ", so the build goes on without it", false));
    }
}
