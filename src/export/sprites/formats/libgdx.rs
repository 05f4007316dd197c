//! The text form of libGDX's `TextureAtlas`, as read since version 1.9.13.

use super::common::{apart_from, clip_names, loose_entries, loose_names, pivot_pixels};
use crate::export::OutputFile;
use crate::export::sprites::sheet::{Sheet, SheetFrame};
use crate::pixels::{Filter, Plane};
use crate::settings::Format;

pub fn write(sheet: &Sheet) -> OutputFile {
    let mut pages: Vec<String> = sheet.pages().map(|page| header(sheet, page)).collect();
    for (_, entry) in loose_entries(sheet) {
        pages[entry.places[0].page] += &region(&entry.name, None, entry);
    }
    let names = apart_from(&loose_names(sheet), &clip_names(sheet));
    for (clip, name) in sheet.clips.iter().zip(names) {
        for (number, index) in clip.animation.played().into_iter().enumerate() {
            let entry = &sheet.entries[index];
            pages[entry.places[0].page] += &region(&name, Some(number), entry);
            pages[entry.places[0].page] +=
                &format!("  loop: {}\n", u8::from(clip.animation.looping));
        }
    }
    OutputFile::new(sheet.data_file(0, Format::Libgdx), pages.join("\n"))
}

fn header(sheet: &Sheet, page: usize) -> String {
    let [width, height] = sheet.page_sizes[page];
    let filter = match (sheet.filter, sheet.has_mips) {
        (Filter::Nearest, false) => "Nearest, Nearest",
        (Filter::Nearest, true) => "MipMapLinearLinear, Nearest",
        (Filter::Smooth, false) => "Linear, Linear",
        (Filter::Smooth, true) => "MipMapLinearLinear, Linear",
    };
    format!(
        "{}\nsize: {width}, {height}\nformat: RGBA8888\nfilter: {filter}\nrepeat: none\npma: {}\n",
        sheet.picture_link(page, Plane::Color),
        sheet.premultiplied
    )
}

/// Offsets and the pivot are measured from the bottom left.
fn region(name: &str, number: Option<usize>, entry: &SheetFrame) -> String {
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
    for (field, borders) in [("split", entry.nine_slice), ("pad", entry.padding)] {
        if let Some(borders) = borders {
            text += &format!(
                "  {field}: {}, {}, {}, {}\n",
                borders.left, borders.right, borders.top, borders.bottom
            );
        }
    }
    text
}
