//! The encode stage behind the caches: a page is encoded only if no cache has its file.

use std::cell::LazyCell;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::bake::context::Context;
use crate::bake::survey::keys;
use crate::diagnostic::Result;
use crate::export::encode::{Encoding, Page, encode};
use crate::export::{Encoded, Encoder, Exporter};
use crate::files::Digest;
use crate::plan::Target;
use crate::settings::Resolution;

pub struct CachedEncoder<'a> {
    context: &'a Context<'a>,
    has_encoded: AtomicBool,
}

impl<'a> CachedEncoder<'a> {
    pub fn new(context: &'a Context<'a>) -> Self {
        Self {
            context,
            has_encoded: AtomicBool::new(false),
        }
    }

    pub fn exporter(&'a self, target: &'a Target, resolution: Resolution) -> Exporter<'a> {
        Exporter {
            target: &target.name,
            delivery: &target.delivery,
            resolution,
            encoder: self,
        }
    }

    /// Whether any page was in no cache.
    pub fn has_encoded(&self) -> bool {
        self.has_encoded.load(Ordering::Relaxed)
    }

    fn find(&self, key: Digest, is_slow: bool) -> Option<Vec<u8>> {
        let context = self.context;
        context.recall(key).or_else(|| {
            // Asking the team's cache would take longer than a fast encoder does.
            (is_slow && !context.force).then(|| context.download([key]))?;
            context.recall(key)
        })
    }
}

impl Encoder for CachedEncoder<'_> {
    fn encode(&self, page: &Page, encoding: &Encoding) -> Result<Option<Encoded>> {
        match &self.context.preview {
            Some(preview) => preview.encode(page, encoding, |encoding| {
                self.find_or_encode(page, encoding)
            }),
            None => self.find_or_encode(page, encoding),
        }
    }
}

impl CachedEncoder<'_> {
    fn find_or_encode(&self, page: &Page, encoding: &Encoding) -> Result<Option<Encoded>> {
        // For a slow encoder the pixels are worth hashing, since another recipe or source may give the same ones.
        let (context, is_slow) = (self.context, encoding.is_slow());
        let composed = LazyCell::new(|| match (page.detached(), context.background) {
            (Some(detached), _) => Arc::new(detached),
            (None, Some(background)) => background.compose(page),
            (None, None) => Arc::new(page.composed()),
        });
        let known_id = || context.background?.composed_id(page);
        let id = if is_slow && page.own_pixels.is_none() {
            known_id().unwrap_or_else(|| composed.id)
        } else {
            page.id
        };
        let settings =
            serde_json::to_vec(&(encoding, page.needs_alpha)).expect("an encoding is plain data");
        let key = keys::key(&[b"page", id.as_ref(), &settings]);

        if let Some(bytes) = self.find(key, is_slow) {
            return Ok(Some(Encoded {
                key,
                bytes: Arc::new(bytes),
            }));
        }
        let bytes = match context.background {
            Some(background) if is_slow => background
                .encode(key, composed.clone(), *encoding)
                .transpose()?,
            _ => Some(encode(
                if is_slow { &composed } else { page },
                encoding,
                &|| false,
            )?),
        };
        let Some(bytes) = bytes else { return Ok(None) };
        self.has_encoded.store(true, Ordering::Relaxed);
        if is_slow {
            context.share(key, || (bytes.clone(), Vec::new()));
        } else if context.preview.is_none() {
            context.keep(key, bytes.clone(), &[]);
        }
        Ok(Some(Encoded {
            key,
            bytes: Arc::new(bytes),
        }))
    }
}
