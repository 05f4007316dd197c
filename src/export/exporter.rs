//! For whom pages are composed, and the pictures that they cannot load.

use std::sync::Arc;

use super::Picture;
use super::encode::{Encoding, Page};
use crate::diagnostic::{Diagnostic, Result};
use crate::listing::{Asset, Listing};
use crate::pixels::Content;
use crate::plan::Played;
use crate::settings::{Codec, Delivery, EngineTraits, ImageFormat, Resolution};

/// One resolution of a target.
#[derive(Clone, Copy)]
pub struct Exporter<'a> {
    pub target: &'a str,
    pub delivery: &'a Delivery,
    pub played: &'a Played,
    pub resolution: Resolution,
}

impl Exporter<'_> {
    pub fn engine(&self) -> &'static EngineTraits {
        self.delivery.engine()
    }

    /// What follows the stem in the name of a picture file.
    pub fn ending(&self, image: ImageFormat) -> String {
        image.ending(self.engine().container(image.codec))
    }

    /// Whether the engine cannot load a picture of this format under a name that holds `@2x`.
    pub fn misreads_scale(&self, image: ImageFormat) -> bool {
        self.engine().misreads_scale_in_name && image.block_side().is_some()
    }

    /// What the index says of `file`, which is the asset `name` in one picture format. `None` if the target is not in the index.
    pub fn listing(
        &self,
        asset: Asset,
        name: &str,
        file: &str,
        image: ImageFormat,
    ) -> Option<Listing> {
        self.delivery.index.then(|| Listing {
            codec: Some(image.codec),
            resolution: self.resolution.0,
            ..Listing::new(asset, name, file.into())
        })
    }

    /// The format and the mips of a page, in the set of files whose colours are `image`.
    pub fn format_of(
        &self,
        page: &Page,
        image: ImageFormat,
        has_mips: bool,
    ) -> (ImageFormat, bool) {
        match page.is_exact {
            true => (self.exact_format(), false),
            false => (image, has_mips),
        }
    }

    /// Lossless PNG, with as much effort as the target's own PNG.
    fn exact_format(&self) -> ImageFormat {
        let png = self
            .delivery
            .images
            .iter()
            .find(|image| image.codec == Codec::Png);
        ImageFormat {
            effort: png.and_then(|png| png.effort),
            ..ImageFormat::PNG
        }
    }

    /// Refuses a page that the format cannot hold, or that the engine could not load.
    pub fn picture<'a>(
        &self,
        name: String,
        page: &Arc<Page<'a>>,
        encoding: Encoding,
    ) -> Result<Picture<'a>> {
        let refusal = lost_alpha(&name, page, &encoding)
            .or_else(|| {
                self.wrong_size(&name, page.size, &encoding)
                    .filter(|_| !page.is_exact)
            })
            .or_else(|| self.wrong_name(&name, encoding.format))
            .or_else(|| {
                self.engine()
                    .refusal(encoding.format, encoding.has_mips)
                    .map(Diagnostic::new)
            });
        match refusal {
            Some(refusal) => Err(refusal.about("images")),
            None => Ok(Picture {
                name,
                page: page.clone(),
                encoding,
                is_loaded: true,
                source: None,
            }),
        }
    }

    fn wrong_size(&self, name: &str, size: [u32; 2], encoding: &Encoding) -> Option<Diagnostic> {
        let ([width, height], unit) = (size, encoding.side_unit);
        let has_mips = encoding.has_mips || self.delivery.mipmaps == Some(true);
        let (need, hint) = if size.iter().any(|side| side % unit != 0) {
            let codec = encoding.format.codec.name();
            let need =
                format!("as `{codec}` it can be loaded only if its sides are multiples of {unit}");
            (need, "use `png` or `webp`")
        } else if has_mips
            && self.engine().mips_need_power_of_two
            && !size.iter().all(|side| side.is_power_of_two())
        {
            let engine = self.engine().name;
            let need = format!("`{engine}` loads mip levels only if its sides are powers of two");
            (need, "set `mipmaps = false`")
        } else {
            return None;
        };
        let refusal = Diagnostic::new(format!("{name} is {width} x {height}, but {need}"));
        Some(refusal.hint(format!("resize it, put it in an atlas, or {hint}")))
    }

    fn wrong_name(&self, name: &str, image: ImageFormat) -> Option<Diagnostic> {
        let path = format!("{}/{name}", self.target);
        (self.misreads_scale(image) && without_scale(&path) != path).then(|| {
            let message = format!(
                "`{}` cannot load {path}: it gets the size of `{}` wrong if a scale such as `@2x` is in the path",
                self.engine().name,
                image.codec.name()
            );
            Diagnostic::new(message).hint("put the picture in an atlas, or use `png` or `webp`")
        })
    }
}

fn lost_alpha(name: &str, page: &Page, encoding: &Encoding) -> Option<Diagnostic> {
    (encoding.format.codec == Codec::Jpeg && page.needs_alpha).then(|| {
        let what = match page.content {
            Content::Color => "is not opaque",
            _ => "holds data in its alpha",
        };
        Diagnostic::new(format!("`jpeg` has no alpha, and {name} {what}"))
            .hint("use `webp` with a `quality`, or `png` with `colors`")
    })
}

/// `hero@0.5x` as `hero@0.5`, in which PixiJS finds no scale.
pub fn without_scale(name: &str) -> String {
    let mut parts = name.split('@');
    let start = parts.next().unwrap_or_default().to_owned();
    parts.fold(start, |name, part| {
        let rest = part.trim_start_matches(|letter: char| letter.is_ascii_digit() || letter == '.');
        let factor = &part[..part.len() - rest.len()];
        let rest = rest
            .strip_prefix('x')
            .filter(|_| !factor.is_empty())
            .unwrap_or(rest);
        format!("{name}@{factor}{rest}")
    })
}
