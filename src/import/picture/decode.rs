//! What every decoder shares.

use std::fmt::Display;
use std::io::Read;

use crate::diagnostic::{Diagnostic, Result, bail};
use crate::limits;
use crate::pixels::{Animation, Direction, Frame, Frames, RgbaImage};

/// How long a frame shows when its file says no time at all, as in browsers.
const UNTIMED_MS: f32 = 100.0;
/// Tools write a higher count than this, such as 65535, to mean for ever.
const MOST_PLAYS: u32 = 16;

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
/// `plays` says how many times it plays, if not for ever.
pub fn sequence(pictures: Vec<(RgbaImage, f32)>, plays: Option<u32>) -> Frames {
    let mut whole = Animation {
        name: String::new(),
        frames: (0..pictures.len()).collect(),
        direction: Direction::Forward,
        looping: true,
    };
    if let Some(plays @ 1..=MOST_PLAYS) = plays {
        whole.stop_after(plays as usize);
    }
    let numbered = pictures.into_iter().enumerate();
    let frames = numbered.map(|(index, (image, duration))| Frame {
        name: index.to_string(),
        duration_ms: Some(if duration > 0.0 { duration } else { UNTIMED_MS }),
        ..Frame::still(image)
    });
    Frames {
        frames: frames.collect(),
        animations: vec![whole],
        ..Frames::default()
    }
}

/// As [`sequence`], except that a lone frame is a still picture.
pub fn animated(mut pictures: Vec<(RgbaImage, f32)>, plays: Option<u32>) -> Frames {
    match pictures.len() {
        1 => single(pictures.swap_remove(0).0),
        _ => sequence(pictures, plays),
    }
}

/// The nearest 8-bit value to a big-endian 16-bit one.
pub fn narrow(sample: [u8; 2]) -> u8 {
    ((u32::from(u16::from_be_bytes(sample)) + 128) / 257) as u8
}

/// Unpacks zlib data of a known length. Memory grows only as data comes, so a false `length` costs nothing.
pub fn inflate(format: &str, data: &[u8], length: usize) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    // Asking for one more byte reads on to the checksum.
    let mut decoder = flate2::bufread::ZlibDecoder::new(data).take(length as u64 + 1);
    match decoder.read_to_end(&mut bytes) {
        Ok(count) if count == length => Ok(bytes),
        Ok(_) => Err(damaged(format, "a layer has the wrong number of pixels")),
        Err(error) => Err(damaged(format, error)),
    }
}
