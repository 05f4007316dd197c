//! The formats that `image` decodes, with the checks of size and completeness that it leaves out.

use std::io::Cursor;

use image::codecs::gif::GifDecoder;
use image::codecs::webp::WebPDecoder;
use image::metadata::LoopCount;
use image::{AnimationDecoder, DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader};

use super::decode::{Decode, animated, damaged, single, truncated};
use super::reader::Reader;
use crate::diagnostic::{Diagnostic, Result};
use crate::limits::PICTURE_SIDE;
use crate::pixels::{Frames, RgbaImage};

/// A picture of one frame.
fn plain(bytes: &[u8], format: ImageFormat, how: Decode) -> Result<Frames> {
    let explain = |error| explain(format, error);
    let mut reader = ImageReader::with_format(Cursor::new(bytes), format);
    reader.no_limits();
    let mut decoder = reader.into_decoder().map_err(explain)?;
    let (width, height) = decoder.dimensions();
    how.frame_count(width, height, 1)?;

    let orientation = decoder.orientation().map_err(explain)?;
    let mut image = DynamicImage::from_decoder(decoder).map_err(explain)?;
    if how != Decode::FirstFrameAsStored {
        image.apply_orientation(orientation);
    }
    Ok(single(image.into_rgba8()))
}

pub fn profile(bytes: &[u8], format: ImageFormat) -> Option<Vec<u8>> {
    let reader = ImageReader::with_format(Cursor::new(bytes), format);
    reader.into_decoder().ok()?.icc_profile().ok()?
}

fn explain(format: ImageFormat, error: ImageError) -> Diagnostic {
    let name = format!("{format:?}").to_uppercase();
    match error {
        ImageError::IoError(_) => truncated(&name),
        other => damaged(&name, other),
    }
}

/// The decoder fills what is missing with grey, so the end marker is looked for first.
pub fn jpeg(bytes: &[u8], how: Decode) -> Result<Frames> {
    const END: u8 = 0xd9;
    let mut reader = Reader::new(bytes, "JPEG");
    loop {
        let distance = reader.rest.iter().position(|&byte| byte == 0xff);
        reader.bytes(distance.unwrap_or(reader.rest.len()) + 1)?;
        match reader.rest.first() {
            Some(&END) => return plain(bytes, ImageFormat::Jpeg, how),
            // Stuffing, fill and markers that have no length.
            Some(0x00 | 0x01 | 0xd0..=0xd8 | 0xff) => {}
            // A segment is stepped over whole: a thumbnail in it has an end marker of its own.
            _ => {
                reader.byte()?;
                let length = reader.be16()?;
                reader.bytes(usize::from(length).saturating_sub(2))?;
            }
        }
    }
}

pub struct GifSurvey {
    pub frames: usize,
    size: [u16; 2],
    plays: Option<u32>,
}

/// Browsers show a GIF that lacks its last byte, the trailer. One that is cut anywhere else still fails.
fn with_trailer(bytes: &[u8]) -> Vec<u8> {
    const TRAILER: u8 = b';';
    [bytes, &[TRAILER]].concat()
}

pub fn survey_gif(bytes: &[u8]) -> Result<GifSurvey> {
    let explain = |error| match error {
        gif::DecodingError::Io(_) | gif::DecodingError::UnexpectedEof => truncated("GIF"),
        other => damaged("GIF", other),
    };
    let mut options = gif::DecodeOptions::new();
    options.skip_frame_decoding(true);
    let mut survey = options
        .read_info(Cursor::new(with_trailer(bytes)))
        .map_err(explain)?;
    let mut frames = 0;
    while let Some(frame) = survey.next_frame_info().map_err(explain)? {
        if u32::from(frame.width.max(frame.height)) > PICTURE_SIDE {
            return Err(damaged("GIF", "a frame is larger than any picture may be"));
        }
        frames += 1;
    }
    Ok(GifSurvey {
        frames,
        size: [survey.width(), survey.height()],
        plays: match survey.repeat() {
            gif::Repeat::Finite(repeats) => Some(u32::from(repeats) + 1),
            gif::Repeat::Infinite => None,
        },
    })
}

pub fn gif(bytes: &[u8], how: Decode) -> Result<Frames> {
    let GifSurvey {
        frames,
        size: [width, height],
        plays,
    } = survey_gif(bytes)?;
    let count = how.frame_count(width.into(), height.into(), frames)?;
    let decoder = GifDecoder::new(Cursor::new(with_trailer(bytes)))
        .map_err(|error| explain(ImageFormat::Gif, error))?;
    Ok(animated(play(decoder, count, ImageFormat::Gif)?, plays))
}

/// The fourth byte of a pixel is alpha only if the file declares alpha bits, and its extension area does not deny it.
pub fn tga(bytes: &[u8], how: Decode) -> Result<Frames> {
    const FOOTER: &[u8] = b"TRUEVISION-XFILE.\0";
    const ATTRIBUTES_TYPE: usize = 494;
    let mut frames = plain(bytes, ImageFormat::Tga, how)?;
    let attributes_type = || {
        let (_, offsets) = bytes.strip_suffix(FOOTER)?.split_last_chunk::<8>()?;
        let extension = u32::from_le_bytes(*offsets.first_chunk()?) as usize;
        bytes
            .get(extension + ATTRIBUTES_TYPE)
            .filter(|_| extension > 0)
    };
    let has_alpha = match attributes_type() {
        Some(kind) => *kind >= 3,
        None => bytes[17] & 0x0f > 0,
    };
    if !has_alpha {
        frames.frames[0]
            .image
            .pixels_mut()
            .for_each(|pixel| pixel[3] = 255);
    }
    Ok(frames)
}

pub fn bmp(bytes: &[u8], how: Decode) -> Result<Frames> {
    plain(bytes, ImageFormat::Bmp, how)
}

pub fn webp(bytes: &[u8], how: Decode) -> Result<Frames> {
    let count = count_webp_frames(bytes)?;
    let explain = |error| explain(ImageFormat::WebP, error);
    let decoder = WebPDecoder::new(Cursor::new(bytes)).map_err(explain)?;
    if !decoder.has_animation() {
        return plain(bytes, ImageFormat::WebP, how);
    }
    let (width, height) = decoder.dimensions();
    let count = how.frame_count(width, height, count)?;
    let plays = match decoder.loop_count() {
        LoopCount::Finite(plays) => Some(plays.get()),
        LoopCount::Infinite => None,
    };
    Ok(animated(play(decoder, count, ImageFormat::WebP)?, plays))
}

pub fn count_webp_frames(bytes: &[u8]) -> Result<usize> {
    let mut file = Reader::new(bytes, "WebP");
    file.bytes(4)?;
    let length = file.le32()?;
    let mut chunks = file.part(length as usize)?;
    chunks.bytes(4)?;
    let mut count = 0;
    while !chunks.rest.is_empty() {
        count += usize::from(&chunks.array()? == b"ANMF");
        let length = chunks.le32()? as usize;
        chunks.bytes(length)?;
        chunks.bytes((length % 2).min(chunks.rest.len()))?;
    }
    Ok(count)
}

/// The first `count` frames as they are seen, with their durations in milliseconds.
fn play<'a>(
    decoder: impl AnimationDecoder<'a>,
    count: usize,
    format: ImageFormat,
) -> Result<Vec<(RgbaImage, f32)>> {
    let mut frames = decoder.into_frames();
    let next = |_| {
        let missing = || {
            Err(ImageError::IoError(
                std::io::ErrorKind::UnexpectedEof.into(),
            ))
        };
        let frame = frames.next().unwrap_or_else(missing);
        let frame = frame.map_err(|error| explain(format, error))?;
        let (numerator, denominator) = frame.delay().numer_denom_ms();
        Ok((frame.into_buffer(), numerator as f32 / denominator as f32))
    };
    (0..count).map(next).collect()
}
