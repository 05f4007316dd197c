//! The sheets that Unreal's Paper2D imports: TexturePacker's JSON, with `pivot` in place of `anchor`.
//!
//! Paper2D's Create Flipbooks groups a sheet's sprites by the text before the last number in their names, and plays
//! each group in the order of those numbers. An animation's frames are named so that they make exactly one group.

use serde_json::json;

use super::common::numbered;
use super::json::{FrameData, Point, hash_document, meta};
use crate::diagnostic::Result;
use crate::export::OutputFile;
use crate::export::sprites::naming::refuse_repeats;
use crate::export::sprites::sheet::{Clip, Sheet, SheetFrame};
use crate::settings::Format;

/// The importer warns of any `app` that does not start so.
const APP: &str = "http://www.codeandweb.com/texturepacker (compatible; fxbake)";

struct Listing<'a> {
    name: String,
    entry: &'a SheetFrame<'a>,
    page: usize,
}

pub fn write(sheet: &Sheet) -> Result<Vec<OutputFile>> {
    let listings = listings(sheet);
    let folded = Vec::from_iter(listings.iter().map(|listing| listing.name.to_lowercase()));
    let paths = listings.iter().map(|listing| listing.entry.path);
    refuse_repeats(
        "frames of the `unreal` format, which ignores letter case,",
        folded.iter().map(String::as_str).zip(paths),
    )?;
    let file = |page| {
        let here = listings.iter().filter(|listing| listing.page == page);
        let frames = here.filter_map(|Listing { name, entry, .. }| {
            let mut frame = FrameData::new(entry, entry.place_on(page)?);
            let [x, y] = entry.pivot;
            (frame.anchor, frame.pivot) = (None, Some(Point { x, y }));
            Some((name, frame))
        });
        let mut meta = meta(sheet, page);
        (meta["app"], meta["target"]) = (APP.into(), "paper2d".into());
        OutputFile::new(
            sheet.data_file(page, Format::Unreal),
            hash_document(frames, &json!({ "meta": meta })),
        )
    };
    Ok(sheet.pages().map(file).collect())
}

/// The frames of each animation, and then those that are in none.
fn listings<'a>(sheet: &'a Sheet) -> Vec<Listing<'a>> {
    let mut listings = Vec::new();
    let mut is_played = vec![false; sheet.entries.len()];
    for clip in &sheet.clips {
        let (page, keeps_names) = (clip.page.unwrap_or(0), groups_by_name(sheet, clip));
        listings.extend(numbered(sheet, clip).into_iter().map(|(name, entry)| {
            let name = if keeps_names {
                entry.name.clone()
            } else {
                name
            };
            Listing { name, entry, page }
        }));
        clip.animation
            .frames
            .iter()
            .for_each(|&index| is_played[index] = true);
    }
    let stills = sheet
        .entries
        .iter()
        .zip(is_played)
        .filter(|(_, is_played)| !is_played);
    listings.extend(stills.map(|(entry, _)| Listing {
        name: entry.name.clone(),
        entry,
        page: entry.places[0].page,
    }));
    listings
}

/// Whether the frames' own names already make this animation, under its name and in its order.
fn groups_by_name(sheet: &Sheet, clip: &Clip) -> bool {
    let number = |index: usize| {
        let rest = sheet.entries[index]
            .name
            .strip_prefix(&clip.animation.name)?;
        rest.trim_matches(['/', '_', '-', '.', ' ', '(', ')'])
            .parse::<u32>()
            .ok()
    };
    let numbers: Option<Vec<u32>> = clip.animation.played().into_iter().map(number).collect();
    numbers.is_some_and(|numbers| numbers.is_sorted_by(|one, next| one < next))
}
