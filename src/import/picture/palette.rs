//! Lists of colours, as Aseprite, GIMP and Lospec save them: `.gpl`, `.hex`, `.pal` and pictures.

use std::collections::HashSet;

use crate::diagnostic::{Diagnostic, Result, bail};
use crate::limits::PALETTE_COLORS;
use crate::pixels::{Color, RgbaImage};

pub fn of_file(bytes: &[u8]) -> Result<Vec<Color>> {
    if bytes.starts_with(b"RIFF") {
        return checked(riff(bytes).ok_or_else(|| Diagnostic::new("the palette is damaged"))?);
    }
    let text = String::from_utf8_lossy(bytes);
    let mut lines = (1..)
        .zip(text.trim_start_matches('\u{feff}').lines().map(str::trim))
        .filter(|(_, line)| !line.is_empty())
        .peekable();
    type ReadColor = fn(&str) -> Option<[u8; 4]>;
    let heading = lines
        .peek()
        .map(|(_, line)| line.to_ascii_lowercase())
        .unwrap_or_default();
    let (lines, read): (Vec<_>, ReadColor) = match heading.as_str() {
        "gimp palette" => {
            let is_color = |(_, line): &(usize, &str)| {
                !line.starts_with('#') && !line.starts_with(char::is_alphabetic)
            };
            // Aseprite adds alpha under this heading. Otherwise what follows the three numbers is a name.
            (
                lines.filter(is_color).collect(),
                if text.contains("Channels: RGBA") {
                    decimal::<4>
                } else {
                    decimal::<3>
                },
            )
        }
        "jasc-pal" => (lines.skip(3).collect(), |line| {
            decimal::<4>(line).or_else(|| decimal::<3>(line))
        }),
        _ => (
            lines.filter(|(_, line)| !line.starts_with(';')).collect(),
            hexadecimal,
        ),
    };
    let color = |(number, line): (usize, &str)| {
        read(line).ok_or_else(|| Diagnostic::new(format!("line {number} is not a colour")))
    };
    checked(lines.into_iter().map(color).collect::<Result<_>>()?)
}

/// A strip of square swatches gives one colour for each, and any other picture each of its colours once, as they come.
pub fn of_picture(image: &RgbaImage) -> Result<Vec<Color>> {
    let side = image.width().min(image.height());
    let is_strip = image.width().max(image.height()) / side <= PALETTE_COLORS as u32
        && image
            .enumerate_pixels()
            .all(|(x, y, pixel)| *pixel == image[(x - x % side, y - y % side)]);
    let mut seen = HashSet::new();
    let pixels = image.enumerate_pixels().filter(|(x, y, pixel)| {
        pixel[3] > 0
            && if is_strip {
                x % side == 0 && y % side == 0
            } else {
                seen.insert(pixel.0)
            }
    });
    checked(pixels.map(|(_, _, pixel)| pixel.0).collect())
}

fn checked(colors: Vec<[u8; 4]>) -> Result<Vec<Color>> {
    if !(1..=PALETTE_COLORS).contains(&colors.len()) {
        bail!(
            "it has {} colours, and a palette has from 1 to {PALETTE_COLORS}",
            colors.len()
        );
    }
    Ok(colors
        .into_iter()
        .map(|color| Color(color.map(|byte| f32::from(byte) / 255.0)))
        .collect())
}

fn decimal<const CHANNELS: usize>(line: &str) -> Option<[u8; 4]> {
    let (mut color, mut words) = ([255; 4], line.split_whitespace());
    for channel in &mut color[..CHANNELS] {
        *channel = words.next()?.parse().ok()?;
    }
    Some(color)
}

fn hexadecimal(line: &str) -> Option<[u8; 4]> {
    let digits = line.trim_start_matches('#');
    let value = u32::from_str_radix(digits, 16).ok()?;
    match digits.len() {
        6 => Some((value << 8 | 255).to_be_bytes()),
        8 => Some(value.to_be_bytes()),
        _ => None,
    }
}

/// Microsoft's binary `.pal`.
fn riff(bytes: &[u8]) -> Option<Vec<[u8; 4]>> {
    let count = u16::from_le_bytes(*bytes.get(22..)?.first_chunk()?);
    let entries = bytes
        .get(24..24 + 4 * usize::from(count))
        .filter(|_| &bytes[8..16] == b"PAL data")?;
    Some(
        entries
            .as_chunks()
            .0
            .iter()
            .map(|&[red, green, blue, _]| [red, green, blue, 255])
            .collect(),
    )
}
