//! What a game sees when it loads one of our files, for the workbench to show.

use super::encoding::Encoding;
use super::{bc7, containers};
use crate::diagnostic::{Diagnostic, Result};
use crate::pixels::RgbaImage;
use crate::settings::Codec;

/// The largest level, upright and with straight alpha.
pub fn decode(file: &[u8], size: [u32; 2], encoding: &Encoding) -> Result<RgbaImage> {
    let failed = || Diagnostic::new("cannot decode the picture");
    let blocks = || containers::first_level(file, encoding).ok_or_else(failed);
    let mut image = match encoding.format.codec {
        Codec::Bc7 => bc7::decode(blocks()?, size)?,
        #[cfg(feature = "astc")]
        Codec::Astc => super::astc::decode(blocks()?, size, encoding)?,
        Codec::Basis => {
            let pixels = basisu::Transcoder::new(file).and_then(|texture| {
                texture.transcode(0, basisu::TargetFormat::Rgba32, basisu::DecodeFlags::NONE)
            });
            pixels
                .ok()
                .and_then(|pixels| RgbaImage::from_raw(size[0], size[1], pixels))
                .ok_or_else(failed)?
        }
        _ => image::load_from_memory(file)
            .map_err(|_| failed())?
            .into_rgba8(),
    };
    if encoding.flips {
        image::imageops::flip_vertical_in_place(&mut image);
    }
    for pixel in image.pixels_mut().filter(|_| encoding.premultiplies) {
        let alpha = u32::from(pixel[3].max(1));
        for value in &mut pixel.0[..3] {
            *value = ((u32::from(*value) * 255 + alpha / 2) / alpha).min(255) as u8;
        }
    }
    Ok(image)
}
