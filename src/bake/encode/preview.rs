//! How a preview's pages are encoded.

use super::cached::Encoded;
use crate::diagnostic::Result;
use crate::export::encode::{Encoding, Page, decode, png};
use crate::settings::{EngineTraits, ImageFormat};

/// A preview encodes only plain PNG.
#[derive(Clone, Copy)]
pub struct PreviewFormat {
    /// If set, the pixels are encoded in this format and decoded again, so that the preview shows its compression artefacts.
    pub through: Option<ImageFormat>,
    pub engine: &'static EngineTraits,
    pub premultiply: bool,
    pub has_mips: bool,
    /// Whether the results go into the local cache, because a build is about to need the same ones.
    pub is_kept: bool,
}

impl PreviewFormat {
    pub(super) fn encode(
        &self,
        page: &Page,
        encoding: &Encoding,
        encode: impl Fn(&Encoding) -> Result<Option<Encoded>>,
    ) -> Result<Option<Encoded>> {
        match self.through.filter(|_| !page.is_exact) {
            _ if encoding.format != ImageFormat::PNG => Ok(None),
            None => encode(encoding),
            Some(format) => {
                let lossy =
                    Encoding::new(page, format, self.engine, self.has_mips, self.premultiply);
                let Some((key, bytes)) = encode(&lossy)? else {
                    return Ok(None);
                };
                Ok(Some((
                    key,
                    png::encode(&decode(&bytes, page.size, &lossy)?),
                )))
            }
        }
    }
}
