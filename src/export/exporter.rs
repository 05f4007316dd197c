//! What the three kinds of target share once they have composed their pages.

use std::sync::Arc;

use super::encode::{Encoding, Page};
use crate::cache::Size;
use crate::diagnostic::{Diagnostic, Result};
use crate::files::Digest;
use crate::pixels::{Content, Plane};
use crate::settings::{Codec, Delivery, EngineTraits, ImageFormat, Resolution};

/// One output, named relative to its target's folder.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct OutputFile {
    pub name: String,
    pub bytes: Arc<Vec<u8>>,
    /// For an encoded page, the key under which the cache already has these bytes.
    pub page: Option<Digest>,
}

#[derive(Clone)]
pub struct Encoded {
    pub key: Digest,
    pub bytes: Arc<Vec<u8>>,
}

/// Runs the encode stage, or finds its result.
pub trait Encoder: Sync {
    /// `None` if the page is slow to encode, and will be asked for again when it is ready.
    fn encode(&self, page: &Page, encoding: &Encoding) -> Result<Option<Encoded>>;
}

/// Says that a PNG holds a frame's plane exactly, so that the cache need not hold it twice.
#[derive(Clone, Copy)]
pub struct PageCopy {
    pub frame: usize,
    pub plane: Plane,
    pub page: Digest,
    pub position: [u32; 2],
}

/// The files of an atlas, or of one input of another target, at one resolution. Pictures come before the data that names them.
#[derive(Default)]
pub struct Export {
    pub files: Vec<OutputFile>,
    pub sizes: Vec<Size>,
    pub copies: Vec<PageCopy>,
    /// Whether a picture format is left out until its encoder is done.
    pub is_incomplete: bool,
}

#[derive(Clone, Copy)]
pub struct Exporter<'a> {
    pub target: &'a str,
    pub delivery: &'a Delivery,
    pub resolution: Resolution,
    pub encoder: &'a dyn Encoder,
}

impl OutputFile {
    pub fn new(name: String, bytes: impl Into<Vec<u8>>) -> Self {
        Self {
            name,
            bytes: Arc::new(bytes.into()),
            page: None,
        }
    }

    pub fn of_page(name: String, Encoded { key, bytes }: Encoded) -> Self {
        Self {
            name,
            bytes,
            page: Some(key),
        }
    }
}

impl Export {
    /// Adds files that a game loads together, in one of the target's picture formats.
    pub fn add_loaded(
        &mut self,
        exporter: &Exporter,
        image: ImageFormat,
        files: Vec<OutputFile>,
        video_memory: u64,
    ) {
        let image = image.codec.name();
        let known = self.sizes.iter().position(|size| size.image == image);
        let index = known.unwrap_or_else(|| {
            self.sizes.push(Size {
                image: image.into(),
                resolution: exporter.resolution.0,
                download: 0,
                video_memory: 0,
                largest: Vec::new(),
            });
            self.sizes.len() - 1
        });
        self.sizes[index].download += files
            .iter()
            .map(|file| file.bytes.len() as u64)
            .sum::<u64>();
        self.sizes[index].video_memory += video_memory;
        self.files.extend(files);
    }
}

impl Exporter<'_> {
    pub fn engine(&self) -> &'static EngineTraits {
        self.delivery.engine()
    }

    /// What follows the stem in the name of a picture file.
    pub fn ending(&self, image: ImageFormat) -> String {
        image.ending(self.engine().container(image.codec))
    }

    pub fn encode(&self, name: &str, page: &Page, encoding: &Encoding) -> Result<Option<Encoded>> {
        let refuse =
            |message: String, hint: &str| Err(Diagnostic::new(message).hint(hint).about("images"));
        let codec = encoding.format.codec;
        if codec == Codec::Jpeg && page.needs_alpha {
            let what = if page.content == Content::Color {
                "is not opaque"
            } else {
                "holds data in its alpha"
            };
            return refuse(
                format!("`jpeg` has no alpha, and {name} {what}"),
                "use `webp` with a `quality`, or `png` with `colors`",
            );
        }
        let [width, height] = page.size;
        if encoding.needs_whole_blocks && (width % 4, height % 4) != (0, 0) {
            let message = format!(
                "{name} is {width} x {height}, but as `{}` it can be loaded only if its sides are multiples of 4",
                codec.name()
            );
            return refuse(
                message,
                "resize it, put it in an atlas, or use `png` or `webp`",
            );
        }
        if encoding.has_mips
            && self.engine().mips_need_power_of_two
            && !(width.is_power_of_two() && height.is_power_of_two())
        {
            let message = format!(
                "{name} is {width} x {height}, but `{}` loads mip levels only if its sides are powers of two",
                self.engine().name
            );
            return refuse(
                message,
                "resize it, put it in an atlas, or set `mipmaps = false`",
            );
        }
        self.encoder.encode(page, encoding)
    }
}
