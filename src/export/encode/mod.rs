//! The encode stage: one page into one file's bytes.

#[cfg(feature = "astc")]
mod astc;
#[cfg(feature = "basis")]
mod basis;
mod bc7;
mod bc7_mode6;
mod blocks;
mod clear;
mod containers;
mod decode;
mod dither;
mod encoding;
mod few_colors;
mod indexed;
mod original;
mod page;
pub mod png;
mod quantize;
mod rows;
#[cfg(feature = "webp")]
mod webp;

pub use decode::decode;
pub use encoding::{Encoding, ShouldStop, video_memory};
use few_colors::FewColors;
use image::codecs::jpeg::JpegEncoder;
pub use original::smaller_original;
pub use page::{Page, Pixels};
pub use rows::Rows;

use crate::diagnostic::{Diagnostic, Result, bail};
use crate::pixels::{Content, RgbaImage};
use crate::settings::{Codec, Effort};

const JPEG_QUALITY: u8 = 90;
/// In an indexed PNG of this many times its palette's bytes, the palette counts for little.
const FILE_TO_PALETTE: usize = 8;

/// A slow encoder asks `stop` now and then, and ends early with an error.
pub fn encode(page: &Page, encoding: &Encoding, stop: ShouldStop) -> Result<Vec<u8>> {
    match encoding.format.codec {
        Codec::Png if encoding.format.effort == Some(Effort::High) => {
            smallest_png(&encode_png(page, encoding), encoding)
        }
        Codec::Png => Ok(encode_png(page, encoding)),
        Codec::Jpeg => jpeg(
            &page.image(),
            encoding.format.quality.unwrap_or(JPEG_QUALITY),
        ),
        #[cfg(feature = "webp")]
        Codec::Webp => webp::encode(page.image().into_owned(), encoding, stop),
        Codec::Bc7 => blocks::encode(&page.image(), encoding, bc7::encode, stop),
        #[cfg(feature = "astc")]
        Codec::Astc => blocks::encode(&page.image(), encoding, astc::encode, stop),
        #[cfg(feature = "basis")]
        Codec::Basis => blocks::encode(&page.image(), encoding, basis::encode, stop),
        #[allow(unreachable_patterns, reason = "it depends on the features")]
        codec => bail!("this fxbake was built without `{}`", codec.name()),
    }
}

/// A colour picture that has few colours is indexed, unless RGBA proves to be smaller.
fn encode_png(page: &Page, encoding: &Encoding) -> Vec<u8> {
    if let Some(colors) = encoding.format.colors {
        return indexed::encode(
            &[quantize::quantize(
                page.image().into_owned(),
                colors.into(),
                encoding,
            )],
            page.period,
            encoding,
        );
    }
    let few_colors = (page.content == Content::Color).then(|| FewColors::new(page));
    let mut draft = match &page.pixels {
        Pixels::Rows(draw) if !encoding.premultiplies && page.needs_alpha => {
            let shape = png::Shape {
                period: page.period,
                ..png::Shape::rgba(page.size)
            };
            let draw = |rows, strip: &mut png::Strip| draw(rows, strip);
            Some(png::Draft::new(shape, page.reuse.as_ref(), draw))
        }
        _ => None,
    };
    if let (Some(draft), Some(few_colors)) = (&mut draft, &few_colors) {
        draft.deflate(|rows, strip| few_colors.see(rows, strip));
    }
    let mut indexed = None;
    if let Some(exact) = few_colors.and_then(FewColors::finish) {
        let file = indexed::encode(&exact, page.period, encoding);
        // Unfiltered RGBA has the same repeats as the indices in more bytes, so only the palette's size could make it win.
        let is_flat = draft.as_ref().is_some_and(|draft| !draft.is_smooth());
        if is_flat && file.len() > FILE_TO_PALETTE * size_of_val(&*indexed::joint_palette(&exact)) {
            return file;
        }
        indexed = Some(file);
    }
    let direct = match draft {
        Some(draft) => draft.into_png(),
        None if encoding.premultiplies => {
            png::encode(&clear::premultiplied(page.image().into_owned()))
        }
        None => png::encode(&page.image()),
    };
    indexed
        .filter(|indexed| indexed.len() < direct.len())
        .unwrap_or(direct)
}

/// The same pixels, those under clear ones included, in the fewest bytes that oxipng finds.
fn smallest_png(file: &[u8], encoding: &Encoding) -> Result<Vec<u8>> {
    let options = oxipng::Options {
        grayscale_reduction: encoding.allows_grey,
        ..oxipng::Options::default()
    };
    oxipng::optimize_from_memory(file, &options)
        .map_err(|error| Diagnostic::new(format!("cannot shrink the PNG: {error}")))
}

fn jpeg(image: &RgbaImage, quality: u8) -> Result<Vec<u8>> {
    let mut file = Vec::new();
    let encoded = JpegEncoder::new_with_quality(&mut file, quality).encode_image(image);
    encoded.map_err(|error| Diagnostic::new(format!("cannot make the JPEG: {error}")))?;
    Ok(file)
}
