//! The data that Aseprite exports with a sheet: numbered frames, and tags over ranges of them.

use serde_json::{Value, json};

use super::common::duration_ms;
use super::json::{FrameData, Milliseconds, hash_document, meta};
use crate::export::OutputFile;
use crate::export::sprites::sheet::Sheet;
use crate::pixels::{Animation, Direction};
use crate::settings::Format;

pub fn write(sheet: &Sheet) -> Vec<OutputFile> {
    sheet.pages().map(|page| write_page(sheet, page)).collect()
}

fn write_page(sheet: &Sheet, page: usize) -> OutputFile {
    let on_page = |&index: &usize| sheet.entries[index].place_on(page).is_some();
    let mut timeline: Vec<usize> = (0..sheet.entries.len()).filter(on_page).collect();
    let clips = sheet.clips.iter().filter(|clip| clip.page == Some(page));
    let mut meta = meta(sheet, page);
    meta["frameTags"] = clips
        .map(|clip| tag(&clip.animation, &mut timeline))
        .collect();

    let frames = timeline.iter().enumerate().filter_map(|(number, &index)| {
        let entry = &sheet.entries[index];
        let mut frame = FrameData::new(entry, entry.place_on(page)?);
        frame.filename = Some(&entry.name);
        // Aseprite's durations are whole, and loaders in typed languages insist on that.
        frame.duration = Some(Milliseconds(duration_ms(entry).round().max(1.0)));
        Some((number.to_string(), frame))
    });
    OutputFile::new(
        sheet.data_file(page, Format::Aseprite),
        hash_document(frames, &json!({ "meta": meta })),
    )
}

/// A tag is a range, so frames that the timeline lacks in that order are added to its end.
fn tag(animation: &Animation, timeline: &mut Vec<usize>) -> Value {
    let mut frames = animation.frames.clone();
    let direction = match animation.direction {
        Direction::Forward => "forward",
        Direction::Reverse => "reverse",
        Direction::PingPong => "pingpong",
        // Phaser plays `pingpong_reverse` forwards. This plays alike everywhere.
        Direction::PingPongReverse => {
            frames.reverse();
            "pingpong"
        }
    };
    let found = timeline.windows(frames.len()).position(|run| run == frames);
    let from = found.unwrap_or_else(|| {
        timeline.extend(&frames);
        timeline.len() - frames.len()
    });
    let mut tag = json!({
        "name": animation.name,
        "from": from,
        "to": from + frames.len() - 1,
        "direction": direction,
    });
    if !animation.looping {
        // Aseprite counts each way of a ping-pong as one repeat.
        tag["repeat"] = if direction == "pingpong" { "2" } else { "1" }.into();
    }
    tag
}
