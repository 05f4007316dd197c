//! Lists of colours, as Aseprite, GIMP, Paint.NET and Lospec save them: `.gpl`, `.hex`, `.txt`, `.pal` and pictures.

use std::collections::HashSet;

use crate::diagnostic::{Diagnostic, Result, bail};
use crate::limits::PALETTE_COLORS;
use crate::pixels::{Color, RgbaImage};

/// A line that is not blank, with its number.
type Line<'a> = (usize, &'a str);

/// A clear entry, which an indexed sprite has for its background, is no colour and is left out.
pub fn of_file(bytes: &[u8]) -> Result<Vec<Color>> {
    if bytes.starts_with(b"RIFF") {
        return checked(riff(bytes).ok_or_else(|| Diagnostic::new("the palette is damaged"))?);
    }
    let text = String::from_utf8_lossy(bytes);
    let lines = (1..).zip(text.trim_start_matches('\u{feff}').lines().map(str::trim));
    let lines: Vec<Line> = lines.filter(|(_, line)| !line.is_empty()).collect();
    let heading = lines.first().map(|(_, line)| line.to_ascii_lowercase());
    let mut colors = match heading.as_deref() {
        Some("gimp palette") => gimp(&lines)?,
        Some("jasc-pal") => jasc(&lines)?,
        _ => hexadecimal_lines(&lines)?,
    };
    colors.retain(|color| color[3] > 0);
    checked(colors)
}

fn read_lines<'a>(
    lines: impl IntoIterator<Item = &'a Line<'a>>,
    read: impl Fn(&str) -> Option<[u8; 4]>,
) -> Result<Vec<[u8; 4]>> {
    let color = |&(number, line): &Line| {
        read(line).ok_or_else(|| Diagnostic::new(format!("line {number} is not a colour")))
    };
    lines.into_iter().map(color).collect()
}

fn gimp(lines: &[Line]) -> Result<Vec<[u8; 4]>> {
    let is_color =
        |(_, line): &&Line| !line.starts_with(|at: char| at == '#' || at.is_alphabetic());
    let colors = lines.iter().filter(is_color);
    // Aseprite adds alpha under this heading. Otherwise what follows the three numbers is a name.
    if lines.iter().any(|(_, line)| *line == "Channels: RGBA") {
        read_lines(colors, decimal::<4>)
    } else {
        read_lines(colors, decimal::<3>)
    }
}

fn jasc(lines: &[Line]) -> Result<Vec<[u8; 4]>> {
    let stated = lines
        .get(2)
        .and_then(|(_, line)| line.parse::<usize>().ok());
    let Some(stated) = stated else {
        bail!("its third line is not the number of its colours");
    };
    let colors = read_lines(&lines[3..], |line| {
        decimal::<4>(line).or_else(|| decimal::<3>(line))
    })?;
    if colors.len() < stated {
        let count = colors.len();
        bail!("the palette is truncated: it has {count} of its {stated} colours");
    }
    Ok(colors)
}

/// Eight digits are RRGGBBAA on the web and AARRGGBB in Paint.NET, whose files have comments.
/// They are read the way that makes more colours opaque, and a comment settles a tie.
fn hexadecimal_lines(lines: &[Line]) -> Result<Vec<[u8; 4]>> {
    let (comments, colors): (Vec<_>, Vec<_>) =
        lines.iter().partition(|(_, line)| line.starts_with(';'));
    let alpha_last = read_lines(colors.iter().copied(), |line| hexadecimal(line, 0))?;
    let alpha_first = read_lines(colors.iter().copied(), |line| hexadecimal(line, 8))?;
    let opaque = |colors: &[[u8; 4]]| colors.iter().filter(|color| color[3] == 255).count();
    let is_paint_net =
        !comments.is_empty() && !colors.iter().any(|(_, line)| line.starts_with('#'));
    let has_alpha_first = opaque(&alpha_first) + usize::from(is_paint_net) > opaque(&alpha_last);
    Ok(if has_alpha_first {
        alpha_first
    } else {
        alpha_last
    })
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

/// `alpha_bits` is how many bits of alpha come before the colour, if there are eight digits.
fn hexadecimal(line: &str, alpha_bits: u32) -> Option<[u8; 4]> {
    let digits = line.trim_start_matches('#').trim_start_matches("0x");
    let value = u32::from_str_radix(digits, 16).ok()?;
    match digits.len() {
        6 => Some((value << 8 | 255).to_be_bytes()),
        8 => Some(value.rotate_left(alpha_bits).to_be_bytes()),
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
