//! The text form of libGDX's `TextureAtlas`, as read since version 1.9.13.

use super::{apart_from, clip_names, loose_entries, loose_names, pivot_pixels, unwritable};
use crate::diagnostic::Result;
use crate::export::OutputFile;
use crate::export::sprites::sheet::{Entry, Sheet};
use crate::settings::Format;

pub fn write(sheet: &Sheet) -> Result<OutputFile> {
    let clips = sheet.clips.iter().map(|c| (&*c.animation.name, c.path));
    let stills = loose_entries(sheet).map(|(_, entry)| (&*entry.name, entry.path));
    for (name, path) in clips.chain(stills) {
        check_name(name).map_err(|error| error.in_file(path))?;
    }
    check_name(&sheet.link(0, ".png"))?;

    let mut pages: Vec<String> = sheet.pages().map(|page| header(sheet, page)).collect();
    for (_, entry) in loose_entries(sheet) {
        pages[entry.places[0].page] += &region(&entry.name, None, entry);
    }
    let names = apart_from(&loose_names(sheet), &clip_names(sheet));
    for (clip, name) in sheet.clips.iter().zip(names) {
        for (number, index) in clip.animation.played().into_iter().enumerate() {
            let entry = &sheet.entries[index];
            pages[entry.places[0].page] += &region(&name, Some(number), entry);
        }
    }
    Ok(OutputFile {
        name: sheet.file(0, ".atlas"),
        bytes: pages.join("\n").into_bytes(),
    })
}

fn check_name(name: &str) -> Result<()> {
    let reason = if name.contains(':') {
        "a colon is read as a field"
    } else if name.contains(char::is_control) || name.trim() != name {
        "it has a control character, or a space at one end"
    } else {
        return Ok(());
    };
    Err(unwritable(Format::Libgdx, name, reason))
}

fn header(sheet: &Sheet, page: usize) -> String {
    let [width, height] = sheet.page_sizes[page];
    format!(
        "{}\nsize: {width}, {height}\nformat: RGBA8888\nfilter: Linear, Linear\nrepeat: none\npma: {}\n",
        sheet.link(page, ".png"),
        sheet.premultiplied
    )
}

/// Offsets and the pivot are measured from the bottom left.
fn region(name: &str, number: Option<usize>, entry: &Entry) -> String {
    let [x, y] = entry.places[0].position;
    let [width, height] = entry.trim.size();
    let [source_width, source_height] = entry.source_size;
    let (left, bottom) = (entry.trim.x, source_height - entry.trim.bottom());
    let [pivot_x, pivot_y] = pivot_pixels(entry);
    let mut text = format!(
        "{name}\n  bounds: {x}, {y}, {width}, {height}\n  \
         offsets: {left}, {bottom}, {source_width}, {source_height}\n  \
         rotate: {}\n  index: {}\n  pivot: {}, {}\n",
        entry.places[0].rotated,
        number.map_or(-1, |number| number as i64),
        pivot_x.round() as i32,
        (source_height as f32 - pivot_y).round() as i32
    );
    if let Some(duration) = entry.duration_ms {
        text += &format!("  duration: {}\n", duration.round());
    }
    if let Some(borders) = entry.nine_slice {
        text += &format!(
            "  split: {}, {}, {}, {}\n",
            borders.left, borders.right, borders.top, borders.bottom
        );
    }
    text
}
