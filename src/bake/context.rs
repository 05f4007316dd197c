//! What every step of one build shares: the files, the caches and the listener.

use std::sync::Mutex;

use super::describe::BAKER;
use super::pipeline::Baked;
use super::product::Product;
use super::report::{Event, OnEvent};
use super::survey::Task;
use crate::cache::{Shared, Store};
use crate::files::{Digest, Files, lock};

pub struct Context<'a> {
    pub files: &'a Files,
    pub store: &'a Store<'a>,
    pub shared: Option<&'a Shared>,
    /// Nothing that was made before may be used, except a failed input's last good result.
    pub force: bool,
    pub on_event: OnEvent<'a>,
    pub warnings: Mutex<Vec<String>>,
}

impl<'a> Context<'a> {
    pub fn new(
        files: &'a Files,
        store: &'a Store<'a>,
        shared: Option<&'a Shared>,
        force: bool,
        on_event: OnEvent<'a>,
    ) -> Self {
        Self {
            files,
            store,
            shared,
            force,
            on_event,
            warnings: Mutex::default(),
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

    pub fn product(&self, key: Digest) -> Option<Product> {
        Product::decode(&self.store.get(key)?)
    }

    pub fn warn_about_shared_cache(&self) {
        if let Some(warning) = self.shared.and_then(Shared::take_warning) {
            self.warn(warning);
        }
    }

    /// Puts a result in the caches and announces it.
    pub fn keep_baked(&self, task: &Task, baked: &Baked, reason: &str) {
        self.keep(baked.entry.key, baked.product.encode());
        if let Some(shared) = self.shared {
            shared.upload(baked.entry.key, self.store);
        }
        (self.on_event)(Event::Baked {
            target: &task.target.name,
            input: &task.input.name,
            path: &task.input.path,
            reason,
            note: baked.note.as_deref(),
        });
    }

    pub fn keep(&self, key: Digest, bytes: Vec<u8>) {
        if let Err(error) = self.store.put(key, bytes) {
            self.warn(format!(
                "cannot write to the local cache, so later builds will be slower: {error}"
            ));
        }
    }

    /// The key of something that this version of the baker makes from `parts`.
    pub fn key(parts: &[&[u8]]) -> Digest {
        Digest::of_parts([BAKER.as_bytes()].iter().chain(parts))
    }

    /// What [`Context::keep`] kept, unless everything must be made again.
    pub fn recall(&self, key: Digest) -> Option<Vec<u8>> {
        if self.force {
            None
        } else {
            self.store.get(key)
        }
    }
}
