//! What every step of one build shares: the files, the caches and the listener.

use std::collections::HashSet;
use std::sync::Mutex;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::draw::drawing::Drawing;
use super::encode::Background;
use super::encode::Bundle;
use super::encode::PreviewFormat;
use super::report::{Event, OnEvent};
use super::survey::keys;
use crate::cache::{Shared, Store};
use crate::diagnostic::{Result, contain_panic};
use crate::files::{Digest, Files, Memo, lock};
use crate::manifest::paths::Disk;

pub struct Context<'a> {
    pub files: &'a Files,
    pub store: &'a Store<'a>,
    /// What [`Context::remember`] has found.
    findings: &'a Memo,
    pub shared: Option<&'a Shared>,
    /// Where slow encoders run, if the build must not wait for them.
    pub background: Option<&'a Background>,
    /// Whether a quick PNG or WebP stands in for a slow one until that is ready.
    pub writes_drafts: bool,
    /// `--force`: nothing that an earlier build made may be used, except a failed input's last good result.
    pub force: bool,
    /// Set for a workbench preview, which writes no outputs.
    pub preview: Option<PreviewFormat>,
    pub on_event: OnEvent<'a>,
    pub warnings: Mutex<Vec<String>>,
    /// The cache entries that this build has made. Even a forced build may use these.
    made: Mutex<HashSet<Digest>>,
    disk: Mutex<Disk>,
}

impl<'a> Context<'a> {
    pub fn new(
        files: &'a Files,
        store: &'a Store<'a>,
        findings: &'a Memo,
        on_event: OnEvent<'a>,
    ) -> Self {
        Self {
            files,
            store,
            findings,
            shared: None,
            background: None,
            writes_drafts: false,
            force: false,
            preview: None,
            on_event,
            warnings: Mutex::default(),
            made: Mutex::default(),
            disk: Mutex::new(Disk::new(files.root())),
        }
    }

    /// Gives a warning, unless this build already has.
    pub fn warn(&self, warning: String) {
        let mut warnings = lock(&self.warnings);
        if !warnings.contains(&warning) {
            (self.on_event)(Event::Warning(&warning));
            warnings.push(warning);
        }
    }

    pub fn warn_about_shared_cache(&self) {
        if let Some(warning) = self.shared.and_then(Shared::take_warning) {
            self.warn(warning);
        }
    }

    /// A path as it is spelled on disk, which may differ from `path` in letter case or Unicode normalisation.
    pub fn locate(&self, path: &str) -> Result<String> {
        Ok(lock(&self.disk).locate(path)?.path())
    }

    /// Puts an entry in the local cache. `parts` are the keys of the other entries that it refers to.
    pub fn keep(&self, key: Digest, bytes: &[u8], parts: &[Digest]) {
        lock(&self.made).insert(key);
        if let Err(error) = self.store.put(key, bytes, parts) {
            self.warn(format!(
                "cannot write to the local cache, {}, so later builds will be slower: {error}",
                self.store.folder().display()
            ));
        }
    }

    pub fn keeps_results(&self) -> bool {
        self.preview.is_none_or(|preview| preview.is_kept)
    }

    /// Puts a result in both caches.
    pub fn share(&self, key: Digest, encode: impl FnOnce() -> (Vec<u8>, Vec<Digest>)) {
        if self.keeps_results() {
            let (bytes, parts) = encode();
            self.keep(key, &bytes, &parts);
            self.shared.inspect(|shared| shared.upload(key, self.store));
        }
    }

    /// Reads an entry of the local cache. A forced build finds only the entries that it made itself.
    pub fn recall(&self, key: Digest) -> Option<Vec<u8>> {
        (!self.force || lock(&self.made).contains(&key)).then(|| self.store.get(key))?
    }

    /// Copies those of `keys` that the shared cache has into the local one.
    pub fn download(&self, keys: impl IntoIterator<Item = Digest>) {
        self.shared
            .inspect(|shared| shared.download(keys, self.store));
    }

    /// Runs `find` on a file's bytes. The result is kept under `what` and the path, so an unchanged file is not read again.
    pub fn remember<T: Serialize + DeserializeOwned>(
        &self,
        what: &str,
        path: &str,
        digest: Digest,
        find: impl Fn(&[u8]) -> Result<T>,
    ) -> Result<T> {
        let question = [what, "\0", path].concat();
        // Another version of fxbake may find something else in the same bytes.
        let version = |digest: Digest| keys::key(&[&digest.0]);
        let known = self.findings.get(&question, version(digest));
        if let Some(known) = known.and_then(|bytes| serde_json::from_slice(&bytes).ok()) {
            return Ok(known);
        }
        let contents = self.files.read(path)?;
        let found = contain_panic("cannot read it", || find(&contents.bytes))?;
        let answer = serde_json::to_vec(&found).expect("names are plain data");
        self.findings
            .keep(&question, version(contents.digest), &answer);
        Ok(found)
    }

    pub fn drawing(&self, key: Digest) -> Option<Drawing> {
        Drawing::decode(&self.store.get(key)?, |page| self.store.get(page))
    }

    pub fn bundle(&self, key: Digest) -> Option<Bundle> {
        Bundle::decode(&self.store.get(key)?, |page| self.store.get(page))
    }
}
