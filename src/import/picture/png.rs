//! PNG and APNG. Every chunk that bears on the pixels must be whole, and the rest are passed over.

use std::io::{Cursor, Read};

use image::imageops;
use png::{
    BitDepth, BlendOp, DecodeOptions, DecodingError, DisposeOp, FrameControl, Transformations,
};

use super::decode::{Decode, animated, damaged, narrow, single, truncated};
use super::icc::PROFILE_BYTES;
use crate::diagnostic::{Diagnostic, Result};
use crate::pixels::{Frames, RgbaImage};

type Reader<'a> = png::Reader<Cursor<&'a [u8]>>;

const SIGNATURE_LENGTH: usize = 8;
const END: &[u8] = b"\0\0\0\0IEND\xae\x42\x60\x82";
const PIXEL_CHUNKS: [&[u8]; 7] = [
    b"IHDR", b"PLTE", b"tRNS", b"IDAT", b"acTL", b"fcTL", b"fdAT",
];

/// The whole chunks before the end, each with its length, type and checksum.
pub fn chunks(file: &[u8]) -> impl Iterator<Item = &[u8]> {
    let mut rest = file.get(SIGNATURE_LENGTH..).unwrap_or_default();
    let next = move || {
        let length = u32::from_be_bytes(*rest.first_chunk()?) as usize;
        rest.split_off(..length.checked_add(12)?)
    };
    std::iter::from_fn(next).take_while(|chunk| &chunk[4..8] != b"IEND")
}

pub fn profile(file: &[u8]) -> Option<Vec<u8>> {
    let chunk = chunks(file).find(|chunk| &chunk[4..8] == b"iCCP")?;
    // The profile follows its name, a zero and the method of compression.
    let name_length = chunk[8..].iter().position(|&byte| byte == 0)?;
    let decoder = flate2::bufread::ZlibDecoder::new(chunk.get(8 + name_length + 2..)?);
    let mut profile = Vec::new();
    decoder.take(PROFILE_BYTES).read_to_end(&mut profile).ok()?;
    Some(profile)
}

/// The file with only the chunks that a decoder may not pass over, and with an end.
fn essentials(file: &[u8]) -> Result<Vec<u8>> {
    let is_essential = |kind: &[u8]| {
        kind.first().is_some_and(u8::is_ascii_uppercase) || PIXEL_CHUNKS.contains(&kind)
    };
    let whole = SIGNATURE_LENGTH + chunks(file).map(<[u8]>::len).sum::<usize>();
    let cut_short = file
        .get(whole + 4..whole + 8)
        .is_some_and(|kind| PIXEL_CHUNKS.contains(&kind));
    if cut_short || !chunks(file).any(|chunk| &chunk[4..8] == b"IDAT") {
        return Err(truncated("PNG"));
    }
    let kept = chunks(file).filter(|chunk| is_essential(&chunk[4..8]));
    let parts: Vec<_> = [&file[..SIGNATURE_LENGTH]]
        .into_iter()
        .chain(kept)
        .chain([END])
        .collect();
    Ok(parts.concat())
}

pub fn decode(bytes: &[u8], how: Decode) -> Result<Frames> {
    let bytes = &essentials(bytes)?[..];
    let mut options = DecodeOptions::default();
    options.set_ignore_adler32(false);
    // A damaged tRNS chunk would otherwise be passed over, and the picture come out opaque.
    options.set_skip_ancillary_crc_failures(false);

    let mut decoder = png::Decoder::new_with_options(Cursor::new(bytes), options);
    decoder.set_transformations(Transformations::EXPAND | Transformations::ALPHA);
    let (width, height) = decoder.read_header_info().map_err(explain)?.size();
    how.frame_count(width, height, 1)?;

    let mut reader = decoder.read_info().map_err(explain)?;
    let frames = match reader.info().animation_control {
        Some(control) => {
            let count = how.frame_count(width, height, control.num_frames as usize)?;
            let pictures = play(&mut reader, count).map_err(explain)?;
            animated(pictures, Some(control.num_plays))
        }
        None => single(next_picture(&mut reader).map_err(explain)?),
    };
    reader.finish().map_err(explain)?;
    Ok(frames)
}

fn explain(error: DecodingError) -> Diagnostic {
    match error {
        DecodingError::IoError(_) => truncated("PNG"),
        other => damaged("PNG", other),
    }
}

fn next_picture(reader: &mut Reader) -> Result<RgbaImage, DecodingError> {
    let size = reader.output_buffer_size();
    let mut samples = vec![0; size.ok_or(DecodingError::LimitsExceeded)?];
    let info = reader.next_frame(&mut samples)?;
    samples.truncate(info.buffer_size());
    if info.bit_depth == BitDepth::Sixteen {
        samples = samples.as_chunks().0.iter().copied().map(narrow).collect();
    }
    if info.color_type == png::ColorType::GrayscaleAlpha {
        let pairs = samples.as_chunks().0.iter();
        let pixels: Vec<[u8; 4]> = pairs
            .map(|&[grey, alpha]| [grey, grey, grey, alpha])
            .collect();
        samples = pixels.into_flattened();
    }
    RgbaImage::from_raw(info.width, info.height, samples).ok_or(DecodingError::LimitsExceeded)
}

/// The first `count` frames as they are seen, with their durations in milliseconds.
fn play(reader: &mut Reader, count: usize) -> Result<Vec<(RgbaImage, f32)>, DecodingError> {
    let mut first = reader.info().frame_control;
    let mut canvas = RgbaImage::new(reader.info().width, reader.info().height);
    let mut pictures = Vec::new();
    while pictures.len() < count {
        // A default picture with no control chunk is for viewers that cannot animate, and is skipped.
        let control = match first.take() {
            Some(control) => control,
            None => *reader.next_frame_info()?,
        };
        let patch = next_picture(reader)?;
        let mut shown = canvas.clone();
        draw(&mut shown, &patch, &control);

        if control.dispose_op != DisposeOp::Previous {
            canvas.clone_from(&shown);
        }
        if control.dispose_op == DisposeOp::Background {
            let clear = RgbaImage::new(patch.width(), patch.height());
            imageops::replace(
                &mut canvas,
                &clear,
                control.x_offset.into(),
                control.y_offset.into(),
            );
        }
        let ticks_a_second = if control.delay_den == 0 {
            100
        } else {
            control.delay_den
        };
        pictures.push((
            shown,
            f32::from(control.delay_num) * 1000.0 / f32::from(ticks_a_second),
        ));
    }
    Ok(pictures)
}

fn draw(canvas: &mut RgbaImage, patch: &RgbaImage, control: &FrameControl) {
    for (x, y, source) in patch.enumerate_pixels() {
        let pixel = canvas.get_pixel_mut(x + control.x_offset, y + control.y_offset);
        pixel.0 = match control.blend_op {
            BlendOp::Source => source.0,
            BlendOp::Over => over(source.0, pixel.0),
        };
    }
}

fn over(source: [u8; 4], backdrop: [u8; 4]) -> [u8; 4] {
    let front = u32::from(source[3]) * 255;
    let back = u32::from(backdrop[3]) * u32::from(255 - source[3]);
    let total = front + back;
    if total == 0 {
        return [0; 4];
    }
    let mix = |at: usize| u32::from(source[at]) * front + u32::from(backdrop[at]) * back;
    let [red, green, blue] = [0, 1, 2].map(|at| ((mix(at) + total / 2) / total) as u8);
    [red, green, blue, ((total + 127) / 255) as u8]
}
