//! The flattened picture that a Photoshop document stores after its layers.

use super::decode::{Decode, damaged, narrow, single};
use super::reader::Reader;
use crate::diagnostic::{Diagnostic, Result};
use crate::pixels::{Frames, RgbaImage};

const FORMAT: &str = "PSD";
/// The resource that numbers the extra channels. Transparency is number 0.
const ALPHA_IDENTIFIERS: u16 = 1053;
/// The resource that names the extra channels.
const ALPHA_NAMES: u16 = 1006;
const ICC_PROFILE: u16 = 1039;
/// The resource whose fifth byte says whether the flattened picture is real.
const VERSION_INFO: u16 = 1057;

struct Header {
    channels: usize,
    width: u32,
    height: u32,
    sample_bytes: usize,
    /// How many of the channels hold colour: 1 for grey, 3 for RGB and 4 for CMYK.
    colors: usize,
}

pub fn decode(bytes: &[u8]) -> Result<Frames> {
    let mut file = Reader::new(bytes, FORMAT);
    let header = header(&mut file)?;
    section(&mut file)?;
    let resources = section(&mut file)?;
    let layers = section(&mut file)?;
    if resource(resources, VERSION_INFO)?.and_then(|info| info.get(4)) == Some(&0) {
        let error = Diagnostic::new("the PSD file holds layers but no flattened picture");
        return Err(error.hint("save it with Maximize Compatibility turned on"));
    }

    let translucent = header.channels > header.colors && has_transparency(resources, layers)?;
    let planes = planes(&mut file, &header, header.colors + usize::from(translucent))?;
    let matted = is_matted(&planes, header.colors);
    let image = RgbaImage::from_fn(header.width, header.height, |x, y| {
        let at = y as usize * header.width as usize + x as usize;
        let alpha = planes.get(header.colors).map_or(255, |plane| plane[at]);
        let channel = |index: usize| unmatte(planes[index][at], if matted { alpha } else { 255 });
        let [red, green, blue] = [0, 1, 2].map(|index| match header.colors {
            1 => channel(0),
            3 => channel(index),
            // Inks are stored inverted.
            _ => ((u32::from(channel(index)) * u32::from(channel(3)) + 127) / 255) as u8,
        });
        [red, green, blue, alpha].into()
    });
    Ok(single(image))
}

pub fn profile(bytes: &[u8]) -> Result<Option<&[u8]>> {
    let mut file = Reader::new(bytes, FORMAT);
    header(&mut file)?;
    section(&mut file)?;
    resource(section(&mut file)?, ICC_PROFILE)
}

fn header(file: &mut Reader) -> Result<Header> {
    let unsupported = |what: &str| {
        Diagnostic::new(format!("the PSD file {what}"))
            .hint("save it as a PSD in RGB, greyscale or CMYK, with 8 or 16 bits a channel")
    };
    file.bytes(4)?;
    if file.be16()? != 1 {
        return Err(unsupported("is a large document (PSB), or damaged"));
    }
    file.bytes(6)?;
    let channels = usize::from(file.be16()?);
    let (height, width) = (file.be32()?, file.be32()?);
    Decode::FirstFrame.frame_count(width, height, 1)?;
    let sample_bytes = match file.be16()? {
        8 => 1,
        16 => 2,
        bits => return Err(unsupported(&format!("has {bits} bits a channel"))),
    };
    let colors = match file.be16()? {
        1 => 1,
        3 => 3,
        4 => 4,
        _ => return Err(unsupported("is in a colour mode that cannot be read")),
    };
    if channels < colors {
        return Err(damaged(FORMAT, "it has too few channels"));
    }
    Ok(Header {
        channels,
        width,
        height,
        sample_bytes,
        colors,
    })
}

fn section<'a>(file: &mut Reader<'a>) -> Result<Reader<'a>> {
    let length = file.be32()?;
    file.part(length as usize)
}

fn resource(mut resources: Reader<'_>, wanted: u16) -> Result<Option<&[u8]>> {
    while !resources.rest.is_empty() {
        resources.bytes(4)?;
        let id = resources.be16()?;
        // The name, with its length, and the data are each padded to an even size.
        let name_length = resources.byte()?;
        resources.bytes(usize::from(name_length | 1))?;
        let data = section(&mut resources)?.rest;
        if id == wanted {
            return Ok(Some(data));
        }
        resources.bytes((data.len() % 2).min(resources.rest.len()))?;
    }
    Ok(None)
}

/// Whether the first extra channel is transparency, and not a saved selection.
fn has_transparency(resources: Reader, mut layers: Reader) -> Result<bool> {
    let listed = !layers.rest.is_empty() && layers.be32()? > 0;
    let layer_count = if listed { layers.be16()? as i16 } else { 0 };
    if layer_count != 0 {
        return Ok(layer_count < 0);
    }
    // A 16-bit document keeps its layers elsewhere.
    if let Some(identifiers) = resource(resources, ALPHA_IDENTIFIERS)? {
        return Ok(identifiers.starts_with(&[0; 4]));
    }
    let names = resource(resources, ALPHA_NAMES)?;
    Ok(names.is_none_or(|names| names.starts_with(b"\x0cTransparency")))
}

/// The first `count` channels, in 8 bits.
fn planes(file: &mut Reader, header: &Header, count: usize) -> Result<Vec<Vec<u8>>> {
    let height = header.height as usize;
    let row_bytes = header.width as usize * header.sample_bytes;
    let mut row_lengths = match file.be16()? {
        0 => None,
        1 => Some(file.part(header.channels * height * 2)?),
        _ => return Err(damaged(FORMAT, "its compression is neither raw nor RLE")),
    };
    let mut planes = vec![Vec::new(); count];
    for plane in &mut planes {
        for _ in 0..height {
            match &mut row_lengths {
                Some(lengths) => unpack(file.part(lengths.be16()?.into())?, row_bytes, plane)?,
                None => plane.extend_from_slice(file.bytes(row_bytes)?),
            }
        }
        if header.sample_bytes == 2 {
            *plane = plane.as_chunks().0.iter().copied().map(narrow).collect();
        }
    }
    Ok(planes)
}

/// Appends one PackBits row of `length` bytes.
fn unpack(mut row: Reader, length: usize, plane: &mut Vec<u8>) -> Result<()> {
    let end = plane.len() + length;
    while plane.len() < end {
        match usize::from(row.byte()?) {
            128 => {}
            code @ ..128 => plane.extend_from_slice(row.bytes(code + 1)?),
            code => plane.extend(std::iter::repeat_n(row.byte()?, 257 - code)),
        }
    }
    if plane.len() > end {
        return Err(damaged(FORMAT, "a row is longer than the picture is wide"));
    }
    Ok(())
}

/// Not every program mattes as Photoshop does. A pixel darker than the white that would show
/// through it proves that this one did not.
fn is_matted(planes: &[Vec<u8>], colors: usize) -> bool {
    const ROUNDING: u8 = 3;
    let possible = |(&value, &alpha): (&u8, &u8)| value.saturating_add(alpha) >= 255 - ROUNDING;
    let matted = |alphas| {
        planes[..colors]
            .iter()
            .all(|plane| plane.iter().zip(alphas).all(possible))
    };
    planes.get(colors).is_some_and(matted)
}

/// Takes out the white that Photoshop lays behind translucent pixels.
fn unmatte(value: u8, alpha: u8) -> u8 {
    let (from_white, alpha) = (u32::from(255 - value), u32::from(alpha));
    match (from_white * 255 + alpha / 2).checked_div(alpha) {
        Some(from_white) => 255 - from_white.min(255) as u8,
        None => 0,
    }
}
