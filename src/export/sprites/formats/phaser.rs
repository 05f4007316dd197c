//! Phaser's multi-atlas: every page in one file, with animations in the form of `anims.fromJSON`.

use serde::Serialize;
use serde_json::{Value, json};

use super::common::duration_ms;
use super::json::{FrameData, Milliseconds, meta};
use crate::export::OutputFile;
use crate::export::sprites::sheet::{Clip, Sheet};
use crate::settings::Format;

#[derive(Serialize)]
struct Document<'a> {
    textures: Vec<Texture<'a>>,
    anims: Vec<Value>,
}

#[derive(Serialize)]
struct Texture<'a> {
    #[serde(flatten)]
    meta: Value,
    frames: Vec<FrameData<'a>>,
}

pub fn write(sheet: &Sheet) -> OutputFile {
    let document = Document {
        textures: sheet.pages().map(|page| texture(sheet, page)).collect(),
        anims: sheet.clips.iter().map(|clip| anim(sheet, clip)).collect(),
    };
    let text = serde_json::to_string_pretty(&document).expect("plain data always serialises");
    OutputFile::new(sheet.data_file(0, Format::Phaser), text + "\n")
}

fn texture<'a>(sheet: &'a Sheet, page: usize) -> Texture<'a> {
    let here = sheet.entries.iter().filter(|e| e.places[0].page == page);
    let frames = here.map(|entry| {
        let mut frame = FrameData::new(entry, entry.places[0]);
        frame.filename = Some(&entry.name);
        frame
    });
    Texture {
        meta: meta(sheet, page),
        frames: frames.collect(),
    }
}

/// Each frame names the texture's key, so the game must load the atlas under the sheet's name.
fn anim(sheet: &Sheet, clip: &Clip) -> Value {
    let played = clip.animation.played();
    let entries = played.iter().map(|&index| &sheet.entries[index]);
    let frames = entries.clone().map(|entry| {
        let duration = Milliseconds(duration_ms(entry));
        json!({ "key": sheet.name, "frame": entry.name, "duration": duration })
    });
    json!({
        "key": clip.animation.name,
        "duration": Milliseconds(entries.map(duration_ms).sum()),
        "repeat": if clip.animation.looping { -1 } else { 0 },
        "frames": frames.collect::<Value>(),
    })
}
