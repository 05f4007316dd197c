//! What a picture will come to, from its header alone, so that limits hold before memory is taken.

use std::io::Cursor;

use image::metadata::Orientation;
use image::{ImageDecoder, ImageFormat, ImageReader};

use super::format::Format;
use super::{raster, scale, sheet, zipped};
use crate::diagnostic::contain_panic;
use crate::settings::{PictureSettings, Resolution};

/// The size and the number of its frames, once they are cut and scaled. `None` if the header does not tell.
pub fn measure(
    path: &str,
    bytes: &[u8],
    settings: &PictureSettings,
    resolution: Resolution,
) -> Option<([u32; 2], usize)> {
    if settings.slices.globs().is_some() {
        return None;
    }
    let (mut size, mut count) = contain_panic("", || Ok(stated(path, bytes))).ok()??;
    if let Some(cell) = settings.cell {
        let [columns, rows] = sheet::grid(size, cell, settings);
        (size, count) = (cell, columns as usize * rows as usize);
    }
    Some((scale::scaled_size(size, settings.factor(resolution)), count))
}

fn stated(path: &str, bytes: &[u8]) -> Option<([u32; 2], usize)> {
    let of_decoder = |format| {
        let mut reader = ImageReader::with_format(Cursor::new(bytes), format);
        reader.no_limits();
        let mut decoder = reader.into_decoder().ok()?;
        let (width, height) = decoder.dimensions();
        use Orientation::{Rotate90, Rotate90FlipH, Rotate270, Rotate270FlipH};
        let is_turned = matches!(
            decoder.orientation().ok()?,
            Rotate90 | Rotate270 | Rotate90FlipH | Rotate270FlipH
        );
        Some(if is_turned {
            [height, width]
        } else {
            [width, height]
        })
    };
    let le16 = |at: usize| {
        Some(u32::from(u16::from_le_bytes(
            *bytes.get(at..)?.first_chunk()?,
        )))
    };
    let be32 = |at: usize| Some(u32::from_be_bytes(*bytes.get(at..)?.first_chunk()?));
    Some(match Format::of(path, bytes).ok()? {
        Format::Png => {
            let control = super::png::chunks(bytes)
                .take_while(|chunk| &chunk[4..8] != b"IDAT")
                .find(|chunk| &chunk[4..8] == b"acTL");
            let count = control
                .and_then(|chunk| chunk[8..].first_chunk())
                .map_or(1, |count| u32::from_be_bytes(*count));
            ([be32(16)?, be32(20)?], count as usize)
        }
        Format::Gif => ([le16(6)?, le16(8)?], raster::survey_gif(bytes).ok()?.frames),
        Format::Webp => (
            of_decoder(ImageFormat::WebP)?,
            raster::count_webp_frames(bytes).ok()?.max(1),
        ),
        Format::Aseprite => ([le16(8)?, le16(10)?], le16(6)? as usize),
        Format::Psd => ([be32(18)?, be32(14)?], 1),
        Format::Zipped => stated(path, &zipped::png_header(bytes).ok()?)?,
        // Its size is known only once all of it is parsed.
        Format::Svg => return None,
        Format::Jpeg => (of_decoder(ImageFormat::Jpeg)?, 1),
        Format::Tga => (of_decoder(ImageFormat::Tga)?, 1),
        Format::Bmp => (of_decoder(ImageFormat::Bmp)?, 1),
    })
}
