//! Tells a picture's format by its content, and holds what every decoder shares.

use std::fmt::Display;

use image::ImageFormat;

use super::{aseprite, png, psd, raster};
use crate::diagnostic::{Diagnostic, Result, bail, contain_panic};
use crate::limits;
use crate::pixels::{Animation, Direction, Frame, Frames, RgbaImage};

/// How long a frame shows when its file says no time at all, as in browsers.
const UNTIMED_MS: f32 = 100.0;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Decode {
    AllFrames,
    FirstFrame,
    /// Not turned as its EXIF data asks.
    FirstFrameAsStored,
}

impl Decode {
    /// How many of a file's `count` frames to decode, once they are known to be within the limits.
    pub fn frame_count(self, width: u32, height: u32, count: usize) -> Result<usize> {
        if width == 0 || height == 0 || count == 0 {
            bail!("the picture has no pixels");
        }
        let wanted = if self == Self::AllFrames { count } else { 1 };
        limits::check_frames(width, height, wanted)?;
        Ok(wanted)
    }
}

/// Gives at least one frame, and all are of one size.
pub fn decode(path: &str, bytes: &[u8], how: Decode) -> Result<Frames> {
    contain_panic("the picture is damaged", || match bytes {
        [] => bail!("the file is empty"),
        [0x89, b'P', b'N', b'G', ..] => png::decode(bytes, how),
        [0xff, 0xd8, 0xff, ..] => raster::jpeg(bytes, how),
        [b'G', b'I', b'F', b'8', ..] => raster::gif(bytes, how),
        [
            b'R',
            b'I',
            b'F',
            b'F',
            _,
            _,
            _,
            _,
            b'W',
            b'E',
            b'B',
            b'P',
            ..,
        ] => raster::webp(bytes, how),
        [b'8', b'B', b'P', b'S', ..] => psd::decode(bytes),
        // TGA has no signature, and may begin like those below.
        _ if path.to_ascii_lowercase().ends_with(".tga") => {
            raster::plain(bytes, ImageFormat::Tga, how)
        }
        [_, _, _, _, 0xe0, 0xa5, ..] => aseprite::decode(bytes, how),
        [b'B', b'M', ..] => raster::plain(bytes, ImageFormat::Bmp, how),
        _ => {
            let error = Diagnostic::new("the file is damaged, or is not a picture");
            Err(error.hint(
                "it does not begin as a PNG, JPEG, WebP, GIF, BMP, PSD or Aseprite file does",
            ))
        }
    })
}

pub fn damaged(format: &str, cause: impl Display) -> Diagnostic {
    Diagnostic::new(format!("the {format} file is damaged: {cause}"))
}

pub fn truncated(format: &str) -> Diagnostic {
    Diagnostic::new(format!(
        "the {format} file is truncated: it ends before the picture does"
    ))
}

pub fn single(image: RgbaImage) -> Frames {
    Frames {
        frames: vec![Frame::still(image)],
        ..Frames::default()
    }
}

/// Numbered frames and the animation of them all, from pictures with their durations in milliseconds.
pub fn sequence(pictures: Vec<(RgbaImage, f32)>, looping: bool) -> Frames {
    let whole = Animation {
        name: String::new(),
        frames: (0..pictures.len()).collect(),
        direction: Direction::Forward,
        looping,
    };
    let numbered = pictures.into_iter().enumerate();
    let frames = numbered.map(|(index, (image, duration))| Frame {
        name: index.to_string(),
        duration_ms: Some(if duration > 0.0 { duration } else { UNTIMED_MS }),
        ..Frame::still(image)
    });
    Frames {
        frames: frames.collect(),
        animations: vec![whole],
        sheet_columns: None,
    }
}

/// As [`sequence`], except that a lone frame is a still picture.
pub fn animated(mut pictures: Vec<(RgbaImage, f32)>, looping: bool) -> Frames {
    match pictures.len() {
        1 => single(pictures.swap_remove(0).0),
        _ => sequence(pictures, looping),
    }
}

/// The nearest 8-bit value to a big-endian 16-bit one.
pub fn narrow(sample: [u8; 2]) -> u8 {
    ((u32::from(u16::from_be_bytes(sample)) + 128) / 257) as u8
}
