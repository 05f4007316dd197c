//! A picture on its way to an encoder. Its pixels are composed only if an encoder asks for them.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;

use super::png::Reuse;
use super::rows::{Band, Rows};
use crate::files::Digest;
use crate::pixels::{Alpha, Content, RgbaImage};

/// The rows composed at once, when a page is wanted whole.
const BAND_ROWS: usize = 128;
/// What one core hashes at a time.
const HASHED_BYTES: usize = 1 << 20;

type DrawRows<'a> = Arc<dyn Fn(Range<usize>, &mut dyn Rows) + Send + Sync + 'a>;

#[derive(Clone)]
pub enum Pixels<'a> {
    Whole(Cow<'a, RgbaImage>),
    /// Draws the rows that it is asked for, so that the page need never be whole in memory.
    Rows(DrawRows<'a>),
}

pub struct Page<'a> {
    /// The compose stage's key: pages with the same one have the same pixels.
    pub id: Digest,
    pub size: [u32; 2],
    pub content: Content,
    pub alpha: Alpha,
    /// False if nothing that a game draws from it needs its alpha.
    pub needs_alpha: bool,
    /// Whether the colour under clear pixels is the artist's, and not ours to choose.
    pub keeps_hidden_color: bool,
    /// Whether it is always a lossless PNG with no mips, whatever the target's picture formats are.
    pub is_exact: bool,
    /// How many pixels to the left a near copy lies, as it does in a flipbook.
    pub period: Option<u32>,
    pub pixels: Pixels<'a>,
    pub reuse: Option<Reuse<'a>>,
    /// See [`Page::detachable`].
    pub own_pixels: Option<Pixels<'static>>,
}

impl<'a> Page<'a> {
    pub fn new(id: Digest, size: [u32; 2], content: Content, pixels: Pixels<'a>) -> Self {
        let is_color = content == Content::Color;
        Self {
            id,
            size,
            content,
            alpha: if is_color {
                Alpha::Blend
            } else {
                Alpha::Ignored
            },
            needs_alpha: is_color,
            keeps_hidden_color: false,
            is_exact: false,
            period: None,
            reuse: None,
            own_pixels: None,
            pixels,
        }
    }

    /// Some of its rows, one after another.
    pub fn rows(&self, rows: Range<usize>) -> Cow<'_, [u8]> {
        let stride = self.size[0] as usize * 4;
        match &self.pixels {
            Pixels::Whole(image) => image.as_raw()[rows.start * stride..rows.end * stride].into(),
            Pixels::Rows(draw) => {
                let mut bytes = vec![0; rows.len() * stride];
                draw(
                    rows,
                    &mut Band {
                        bytes: &mut bytes,
                        stride,
                    },
                );
                bytes.into()
            }
        }
    }

    pub fn image(&self) -> Cow<'_, RgbaImage> {
        let draw = match &self.pixels {
            Pixels::Whole(image) => return Cow::Borrowed(image),
            Pixels::Rows(draw) => draw,
        };
        let mut image = RgbaImage::new(self.size[0], self.size[1]);
        let stride = self.size[0] as usize * 4;
        image
            .par_chunks_mut(BAND_ROWS * stride)
            .enumerate()
            .for_each(|(band, bytes)| {
                draw(
                    band * BAND_ROWS..band * BAND_ROWS + bytes.len() / stride,
                    &mut Band { bytes, stride },
                );
            });
        Cow::Owned(image)
    }

    /// A copy that can outlive the build, if one can be had without composing it.
    pub fn detached(&self) -> Option<Page<'static>> {
        Some(Page {
            pixels: self.own_pixels.clone()?,
            reuse: None,
            own_pixels: None,
            ..*self
        })
    }

    /// A copy that owns its pixels, and whose id is their digest.
    pub fn composed(&self) -> Page<'static> {
        let image = self.image().into_owned();
        let bands: Vec<Digest> = image.par_chunks(HASHED_BYTES).map(Digest::of).collect();
        let id = Digest::of_parts(
            bands
                .iter()
                .map(Digest::as_ref)
                .chain([bytemuck::bytes_of(&self.size)]),
        );
        Page {
            id,
            pixels: Pixels::Whole(Cow::Owned(image)),
            reuse: None,
            own_pixels: None,
            ..*self
        }
    }
}

impl Page<'static> {
    /// For a page whose id depends only on its pixels. A slow encoder then need not compose it to find its file.
    pub fn detachable(self) -> Self {
        Self {
            own_pixels: Some(self.pixels.clone()),
            ..self
        }
    }
}
