//! Sparrow's XML, for Starling and HaxeFlixel. They play the frames that share a prefix: Starling sorts
//! them as text, and HaxeFlixel by the number that follows it.

use super::common::{loose_entries, numbered, pivot_pixels};
use crate::diagnostic::Result;
use crate::export::OutputFile;
use crate::export::sprites::naming::refuse_repeats;
use crate::export::sprites::sheet::{Clip, Place, Sheet, SheetFrame};
use crate::pixels::Plane;
use crate::settings::Format;

pub fn write(sheet: &Sheet) -> Result<Vec<OutputFile>> {
    sheet.pages().map(|page| write_page(sheet, page)).collect()
}

fn write_page(sheet: &Sheet, page: usize) -> Result<OutputFile> {
    let mut frames: Vec<(String, &SheetFrame)> = loose_entries(sheet)
        .filter(|(_, entry)| entry.place_on(page).is_some())
        .map(|(_, entry)| (entry.name.clone(), entry))
        .collect();
    let clips = sheet.clips.iter().filter(|clip| clip.page == Some(page));
    for clip in clips.filter(|clip| !sorts_by_name(sheet, clip)) {
        frames.extend(numbered(sheet, clip));
    }
    // Files named `walk/0` and `walk/1` already have the names that their animation gives them.
    frames.sort_by(|a, b| a.0.cmp(&b.0));
    frames.dedup_by(|a, b| a.0 == b.0 && std::ptr::eq(a.1, b.1));
    let names = frames.iter().map(|(name, entry)| (&**name, entry.path));
    refuse_repeats("frames of the `sparrow` format", names)?;

    let mut text = format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<TextureAtlas imagePath=\"{}\">\n",
        escaped(&sheet.picture_link(page, Plane::Color))
    );
    for (name, entry) in frames {
        let name = escaped(&name);
        let place = entry.place_on(page);
        text.extend(place.map(|place| sub_texture(&name, entry, place)));
    }
    text += "</TextureAtlas>\n";
    Ok(OutputFile::new(
        sheet.data_file(page, Format::Sparrow),
        text,
    ))
}

/// Whether an animation is of loose files whose own names already sort in the right order.
fn sorts_by_name(sheet: &Sheet, clip: &Clip) -> bool {
    let played = clip.animation.played();
    let entries = played.iter().map(|&index| &sheet.entries[index]);
    let plain = |entry: &SheetFrame| entry.still && entry.name.starts_with(&clip.animation.name);
    entries.clone().all(plain) && entries.is_sorted_by_key(|entry| &entry.name)
}

fn sub_texture(name: &str, entry: &SheetFrame, place: Place) -> String {
    let [x, y] = place.position;
    let [width, height] = match entry.trim.size() {
        [width, height] if place.rotated => [height, width],
        upright => upright,
    };
    let mut text = format!(
        "  <SubTexture name=\"{name}\" x=\"{x}\" y=\"{y}\" width=\"{width}\" height=\"{height}\""
    );
    if entry.trimmed() {
        let [left, top] = [entry.trim.x, entry.trim.y].map(|at| -i64::from(at));
        let [width, height] = entry.source_size;
        text += &format!(
            " frameX=\"{left}\" frameY=\"{top}\" frameWidth=\"{width}\" frameHeight=\"{height}\""
        );
    }
    if place.rotated {
        text += " rotated=\"true\"";
    }
    let [pivot_x, pivot_y] = pivot_pixels(entry);
    text + &format!(" pivotX=\"{pivot_x}\" pivotY=\"{pivot_y}\"/>\n")
}

fn escaped(text: &str) -> String {
    let text = text.replace('&', "&amp;").replace('"', "&quot;");
    text.replace('<', "&lt;").replace('>', "&gt;")
}
