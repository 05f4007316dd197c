//! Picture files into frames.

mod aseprite;
mod decode;
mod format;
mod header;
mod icc;
mod nine_patch;
pub mod palette;
pub mod panorama;
mod png;
mod psd;
mod raster;
mod reader;
mod scale;
mod select;
mod sheet;
mod sprite;

use decode::Decode;
use format::{convert_to_srgb, decode};
pub use header::measure;
pub use select::select;
pub use sheet::Sheet;
pub use sprite::{BytesOf, Picture, evidence_of_still, read};

use crate::diagnostic::Result;
use crate::pixels::{Content, Frames, RgbaImage};
use crate::plan::names::NameGlobs;
use crate::settings::NamedContent;

/// The first frame of a picture that a parameter names, in sRGB unless its name says that it holds data.
pub fn still(path: &str, bytes: &[u8]) -> Result<RgbaImage> {
    let read = || {
        let mut frames = decode(path, bytes, Decode::FirstFrame, &NameGlobs::new(&[]))?;
        let named = NamedContent::of(path);
        if named.is_none_or(|named| named.content(&frames.frames[0].image) == Content::Color) {
            convert_to_srgb(path, bytes, &mut frames)?;
        }
        Result::Ok(first(frames))
    };
    read().map_err(|error: crate::diagnostic::Diagnostic| error.in_file(path))
}

/// A model's texture, with its stored values: glTF says to ignore rotation and colour metadata.
pub fn texture(bytes: &[u8]) -> Result<RgbaImage> {
    decode("", bytes, Decode::FirstFrameAsStored, &NameGlobs::new(&[])).map(first)
}

/// The names of an Aseprite file's layers. Other pictures have none.
pub fn layer_names(bytes: &[u8]) -> Result<Vec<String>> {
    if aseprite::is_aseprite(bytes) {
        aseprite::layer_names(bytes)
    } else {
        Ok(Vec::new())
    }
}

fn first(mut frames: Frames) -> RgbaImage {
    frames.frames.swap_remove(0).image
}
