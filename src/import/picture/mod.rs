//! Picture files into frames.

mod aseprite;
mod decode;
mod format;
mod header;
mod icc;
mod layers;
mod links;
mod nine_patch;
mod packed;
pub mod palette;
pub mod panorama;
mod png;
mod psd;
mod raster;
mod reader;
mod scale;
mod select;
mod sheet;
mod source;
mod sprite;
mod svg;
mod xml;
mod zipped;

use decode::Decode;
use format::{Format, convert_to_srgb, decode_whole};
pub use header::measure;
pub use links::{Link, is_absolute};
pub use png::chunks as png_chunks;
pub use select::select;
pub use sheet::Sheet;
pub use source::BytesOf;
pub use sprite::{Picture, evidence_of_still, read};

use crate::diagnostic::Result;
use crate::manifest::paths::{PACKED_EXTENSIONS, has_extension};
use crate::pixels::{Content, RgbaImage};
use crate::settings::NamedContent;

/// The first frame of a picture that a parameter names, in sRGB unless its name says that it holds data.
pub fn still(path: &str, bytes: &[u8]) -> Result<RgbaImage> {
    let named = NamedContent::of(path);
    first_frame(path, bytes, |image| {
        named.is_none_or(|named| named.content(image) == Content::Color)
    })
}

/// `is_color` says whether the file's ICC profile applies.
fn first_frame(
    path: &str,
    bytes: &[u8],
    is_color: impl Fn(&RgbaImage) -> bool,
) -> Result<RgbaImage> {
    let read = || -> Result<RgbaImage> {
        let mut whole = [decode_whole(path, bytes, Decode::FirstFrame)?];
        if is_color(&whole[0].frames[0].image) {
            convert_to_srgb(path, bytes, &mut whole)?;
        }
        Ok(whole[0].frames.swap_remove(0).image)
    };
    read().map_err(|error| error.in_file(path))
}

/// A model's texture, with its stored values: glTF says to ignore rotation and colour metadata.
pub fn texture(path: &str, bytes: &[u8]) -> Result<RgbaImage> {
    let mut whole = decode_whole(path, bytes, Decode::FirstFrameAsStored)?;
    Ok(whole.frames.swap_remove(0).image)
}

/// The names of a Photoshop or Aseprite file's layers. Other pictures have none.
pub fn layer_names(bytes: &[u8]) -> Result<Vec<String>> {
    match Format::of("", bytes) {
        Ok(Format::Aseprite) => aseprite::layer_names(bytes),
        Ok(Format::Psd) => psd::layer_names(bytes),
        _ => Ok(Vec::new()),
    }
}

/// The names of an Aseprite file's slices. Other pictures have none.
pub fn slice_names(bytes: &[u8]) -> Result<Vec<String>> {
    match Format::of("", bytes) {
        Ok(Format::Aseprite) => aseprite::slice_names(bytes),
        _ => Ok(Vec::new()),
    }
}

/// Whether a file of this name can name others.
pub fn may_link(path: &str) -> bool {
    has_extension(path, &PACKED_EXTENSIONS) || has_extension(path, &["svg"])
}

/// The other files that a file names, if it [`may_link`].
pub fn links(path: &str, bytes: &[u8]) -> Result<Vec<Link>> {
    match has_extension(path, &PACKED_EXTENSIONS) {
        true => packed::links(path, bytes),
        false => svg::links(path, bytes),
    }
}
