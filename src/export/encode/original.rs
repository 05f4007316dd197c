//! Writing a picture's own source in place of a larger file with the same pixels.

use std::collections::HashSet;

use super::encoding::Encoding;
use super::page::Page;
use super::png::{SIGNATURE, chunk};
use crate::import::picture::png_chunks;
use crate::settings::Codec;

/// `source` less its metadata, if that is a file of the wanted format that is shorter than `length` and has exactly the page's pixels.
pub fn smaller_original(
    source: &[u8],
    length: usize,
    page: &Page,
    encoding: &Encoding,
) -> Option<Vec<u8>> {
    let bare = match encoding.format.codec {
        Codec::Png => bare_png(source, encoding.allows_grey),
        Codec::Jpeg => bare_jpeg(source, encoding.allows_grey),
        Codec::Webp => bare_webp(source),
        _ => None,
    };
    let bare = bare.filter(|bare| bare.len() < length)?;
    let image = image::load_from_memory(&bare).ok()?.into_rgba8();
    let has_few_enough = |most: u16| {
        let mut colors = HashSet::new();
        image
            .pixels()
            .all(|pixel| !colors.insert(pixel) || colors.len() <= most.into())
    };
    (image == *page.image() && encoding.format.colors.is_none_or(has_few_enough)).then_some(bare)
}

/// `None` for 16 bits a channel, which some engines keep as they are.
fn bare_png(source: &[u8], allows_grey: bool) -> Option<Vec<u8>> {
    let &[depth, color_type] = source.strip_prefix(SIGNATURE)?.get(16..)?.first_chunk()?;
    let is_grey = color_type & 2 == 0;
    if depth > 8 || (is_grey && !allows_grey) {
        return None;
    }
    let mut file = SIGNATURE.to_vec();
    for chunk in png_chunks(source) {
        if matches!(&chunk[4..8], b"IHDR" | b"PLTE" | b"tRNS" | b"IDAT") {
            file.extend(chunk);
        }
    }
    chunk(&mut file, b"IEND", &[]);
    Some(file)
}

/// `None` for CMYK, and for the rare kinds of JPEG that not every decoder reads.
fn bare_jpeg(source: &[u8], allows_grey: bool) -> Option<Vec<u8>> {
    let mut rest = source.strip_prefix(b"\xff\xd8")?;
    let mut file = source[..2].to_vec();
    loop {
        let &[0xff, marker, high, low] = rest.first_chunk()? else {
            return None;
        };
        // The first scan.
        if marker == 0xda {
            return Some([&file, rest].concat());
        }
        let segment = rest.split_off(..2 + usize::from(u16::from_be_bytes([high, low])))?;
        match (marker, segment.get(9)) {
            // A frame's header, with its number of channels.
            (0xc0..=0xc2, Some(3)) => file.extend(segment),
            (0xc0..=0xc2, Some(1)) if allows_grey => file.extend(segment),
            // Tables, the restart interval, and JFIF's and Adobe's headers, which say what the channels are.
            (0xc4 | 0xdb | 0xdd | 0xe0 | 0xee, _) => file.extend(segment),
            (0xe1..=0xef | 0xfe, _) => {}
            _ => return None,
        }
    }
}

/// `None` if it has metadata or an animation.
fn bare_webp(source: &[u8]) -> Option<Vec<u8>> {
    const HAS_ALPHA: u8 = 0x10;
    let is_bare = match source.get(8..16)? {
        b"WEBPVP8 " | b"WEBPVP8L" => true,
        b"WEBPVP8X" => source.get(20)? & !HAS_ALPHA == 0,
        _ => false,
    };
    is_bare.then(|| source.to_vec())
}
