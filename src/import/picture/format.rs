//! Tells a picture's format by its content, and hands it to its decoder.

use image::ImageFormat;

use super::decode::{Decode, single};
use super::icc::Conversion;
use super::layers::Choice;
use super::links::Linked;
use super::svg::Svg;
use super::{aseprite, png, psd, raster, zipped};
use crate::diagnostic::{Diagnostic, Result, bail, contain_panic};
use crate::manifest::paths::has_extension;
use crate::pixels::Frames;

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
    Svg,
    /// Krita or OpenRaster.
    Zipped,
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
            [b'P', b'K', 3, 4, ..] => Self::Zipped,
            _ if has_extension(path, &["svg"]) => Self::Svg,
            // TGA has no signature, and may begin like those below.
            _ if has_extension(path, &["tga"]) => Self::Tga,
            _ if aseprite::is_aseprite(bytes) => Self::Aseprite,
            [b'B', b'M', ..] => Self::Bmp,
            _ => {
                let error = Diagnostic::new("the file is damaged, or is not a picture");
                return Err(error.hint(
                    "it does not begin as a PNG, JPEG, WebP, GIF, BMP, PSD, Aseprite or Krita file does",
                ));
            }
        })
    }
}

/// What is wanted of a file.
#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub frames: Decode,
    pub layers: Choice<'a>,
    /// Whether a CMYK file's profile is used as it is decoded. For other files, see [`convert_to_srgb`].
    pub icc: bool,
}

impl From<Decode> for Request<'_> {
    fn from(frames: Decode) -> Self {
        Self {
            frames,
            layers: Choice::default(),
            icc: true,
        }
    }
}

/// A file's sprites, of which there is one unless its layers are taken apart. Each has frames, all of one size.
pub fn decode(path: &str, bytes: &[u8], request: Request) -> Result<Vec<Frames>> {
    let how = request.frames;
    contain_panic("the picture is damaged", || {
        Ok(vec![match Format::of(path, bytes)? {
            Format::Psd => return psd::decode(bytes, request.layers, request.icc),
            Format::Aseprite => return aseprite::decode(bytes, how, request.layers),
            Format::Png => png::decode(bytes, how)?,
            Format::Jpeg => raster::jpeg(bytes, how)?,
            Format::Gif => raster::gif(bytes, how)?,
            Format::Webp => raster::webp(bytes, how)?,
            Format::Tga => raster::tga(bytes, how)?,
            Format::Bmp => raster::bmp(bytes, how)?,
            Format::Zipped => png::decode(&zipped::merged_png(bytes)?, how)?,
            Format::Svg => single(Svg::open(path, bytes, Linked::NONE)?.draw_whole()?),
        }])
    })
}

/// A file with all its layers together.
pub fn decode_whole(path: &str, bytes: &[u8], frames: Decode) -> Result<Frames> {
    Ok(decode(path, bytes, frames.into())?.swap_remove(0))
}

/// Converts the frames that were decoded from a file by its ICC profile, if it has one.
pub fn convert_to_srgb(path: &str, bytes: &[u8], sprites: &mut [Frames]) -> Result<()> {
    contain_panic("the picture's ICC profile is damaged", || {
        let profile = match Format::of(path, bytes)? {
            Format::Png => png::profile(bytes),
            Format::Jpeg => raster::profile(bytes, ImageFormat::Jpeg),
            Format::Webp => raster::profile(bytes, ImageFormat::WebP),
            Format::Bmp => raster::profile(bytes, ImageFormat::Bmp),
            Format::Psd => psd::profile(bytes)?.map(Vec::from),
            Format::Aseprite => aseprite::profile(bytes)?.map(Vec::from),
            Format::Zipped => png::profile(&zipped::merged_png(bytes)?),
            Format::Gif | Format::Tga | Format::Svg => None,
        };
        if let Some(conversion) = profile.and_then(|profile| Conversion::from_profile(&profile)) {
            for frame in sprites.iter_mut().flat_map(|sprite| &mut sprite.frames) {
                conversion.convert(&mut frame.image);
            }
        }
        Ok(())
    })
}
