//! Tells a picture's format by its content, and hands it to its decoder.

use image::ImageFormat;

use super::decode::Decode;
use super::icc::Conversion;
use super::{aseprite, png, psd, raster};
use crate::diagnostic::{Diagnostic, Result, bail, contain_panic};
use crate::pixels::Frames;
use crate::plan::names::NameGlobs;

#[derive(Clone, Copy)]
pub enum Format {
    Png,
    Jpeg,
    Gif,
    Webp,
    Psd,
    Tga,
    Aseprite,
    Bmp,
}

impl Format {
    pub fn of(path: &str, bytes: &[u8]) -> Result<Self> {
        Ok(match bytes {
            [] => bail!("the file is empty"),
            [0x89, b'P', b'N', b'G', ..] => Self::Png,
            [0xff, 0xd8, 0xff, ..] => Self::Jpeg,
            [b'G', b'I', b'F', b'8', ..] => Self::Gif,
            [b'R', b'I', b'F', b'F', ..] if bytes.get(8..12) == Some(b"WEBP") => Self::Webp,
            [b'8', b'B', b'P', b'S', ..] => Self::Psd,
            // TGA has no signature, and may begin like those below.
            _ if path.to_ascii_lowercase().ends_with(".tga") => Self::Tga,
            _ if aseprite::is_aseprite(bytes) => Self::Aseprite,
            [b'B', b'M', ..] => Self::Bmp,
            _ => {
                let error = Diagnostic::new("the file is damaged, or is not a picture");
                return Err(error.hint(
                    "it does not begin as a PNG, JPEG, WebP, GIF, BMP, PSD or Aseprite file does",
                ));
            }
        })
    }
}

/// Gives at least one frame, and all are of one size. `hide` names layers.
pub fn decode(path: &str, bytes: &[u8], how: Decode, hide: &NameGlobs) -> Result<Frames> {
    contain_panic("the picture is damaged", || {
        match Format::of(path, bytes)? {
            Format::Png => png::decode(bytes, how),
            Format::Jpeg => raster::jpeg(bytes, how),
            Format::Gif => raster::gif(bytes, how),
            Format::Webp => raster::webp(bytes, how),
            Format::Psd => psd::decode(bytes),
            Format::Tga => raster::tga(bytes, how),
            Format::Aseprite => aseprite::decode(bytes, how, hide),
            Format::Bmp => raster::bmp(bytes, how),
        }
    })
}

/// Converts the frames that were decoded from a file by its ICC profile, if it has one.
pub fn convert_to_srgb(path: &str, bytes: &[u8], frames: &mut Frames) -> Result<()> {
    contain_panic("the picture's ICC profile is damaged", || {
        let profile = match Format::of(path, bytes)? {
            Format::Png => png::profile(bytes),
            Format::Jpeg => raster::profile(bytes, ImageFormat::Jpeg),
            Format::Webp => raster::profile(bytes, ImageFormat::WebP),
            Format::Bmp => raster::profile(bytes, ImageFormat::Bmp),
            Format::Psd => psd::profile(bytes)?.map(Vec::from),
            Format::Aseprite => aseprite::profile(bytes)?.map(Vec::from),
            Format::Gif | Format::Tga => None,
        };
        if let Some(conversion) = profile.and_then(|profile| Conversion::from_profile(&profile)) {
            for frame in &mut frames.frames {
                conversion.convert(&mut frame.image);
            }
        }
        Ok(())
    })
}
