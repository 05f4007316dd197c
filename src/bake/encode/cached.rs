//! Encoding one page, unless a cache has its file.

use std::cell::LazyCell;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::bake::context::Context;
use crate::bake::survey::keys;
use crate::diagnostic::Result;
use crate::export::encode::{Encoding, Page, encode, smaller_original};
use crate::export::{OutputFile, Picture};
use crate::files::Digest;

/// A page's key in the cache, and its file.
pub type Encoded = (Digest, Vec<u8>);

pub struct Encoder<'a> {
    context: &'a Context<'a>,
    has_encoded: AtomicBool,
}

impl<'a> Encoder<'a> {
    pub fn new(context: &'a Context<'a>) -> Self {
        Self {
            context,
            has_encoded: AtomicBool::new(false),
        }
    }

    /// Whether any page was in no cache.
    pub fn has_encoded(&self) -> bool {
        self.has_encoded.load(Ordering::Relaxed)
    }

    /// `None` if the picture is left to a slow encoder in the background, or if a preview does not show its format.
    pub fn encode(&self, picture: &Picture) -> Result<Option<OutputFile>> {
        let encode = |encoding: &Encoding| self.find_or_encode(&picture.page, encoding);
        let encoded = match &self.context.preview {
            Some(preview) => preview.encode(&picture.page, &picture.encoding, encode)?,
            None => encode(&picture.encoding)?,
        };
        let Some((key, bytes)) = encoded else {
            return Ok(None);
        };
        let source = picture.source.filter(|_| self.context.preview.is_none());
        let original = source.and_then(|source| {
            smaller_original(source, bytes.len(), &picture.page, &picture.encoding)
        });
        Ok(Some(OutputFile {
            page: original.is_none().then_some(key),
            ..OutputFile::new(picture.name.clone(), original.unwrap_or(bytes))
        }))
    }

    fn find_or_encode(&self, page: &Page, encoding: &Encoding) -> Result<Option<Encoded>> {
        let (context, is_slow) = (self.context, encoding.is_slow());
        let composed = LazyCell::new(|| match (page.detached(), context.background) {
            (Some(detached), _) => Arc::new(detached),
            (None, Some(background)) => background.compose(page),
            (None, None) => Arc::new(page.composed()),
        });
        // For a slow encoder, key the cache by the page's pixels, since another recipe or source may give the same ones.
        let known_id = || context.background?.composed_id(page);
        let id = match is_slow && page.own_pixels.is_none() {
            true => known_id().unwrap_or_else(|| composed.id),
            false => page.id,
        };
        let settings =
            serde_json::to_vec(&(encoding, page.needs_alpha)).expect("an encoding is plain data");
        let key = keys::key(&[b"page", id.as_ref(), &settings]);
        if let Some(bytes) = self.find(key, is_slow) {
            return Ok(Some((key, bytes)));
        }

        let bytes = match context.background {
            _ if !is_slow => encode(page, encoding, &|| false)?,
            None => encode(&composed, encoding, &|| false)?,
            Some(background) => match background.encode(key, composed.clone(), *encoding) {
                Some(result) => result?,
                None => return Ok(None),
            },
        };
        self.has_encoded.store(true, Ordering::Relaxed);
        if is_slow {
            context.share(key, || (bytes.clone(), Vec::new()));
        } else if context.keeps_results() {
            context.keep(key, &bytes, &[]);
        }
        Ok(Some((key, bytes)))
    }

    fn find(&self, key: Digest, is_slow: bool) -> Option<Vec<u8>> {
        let context = self.context;
        context.recall(key).or_else(|| {
            // Only slow encodings are looked up in the shared cache. A fast encoder beats the network.
            (is_slow && !context.force).then(|| context.download([key]))?;
            context.recall(key)
        })
    }
}
