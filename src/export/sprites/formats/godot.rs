//! A Godot 4 `SpriteFrames` resource, with an `AtlasTexture` for each frame.

use super::{apart_from, clip_names, duration_ms, loose_entries, loose_names, pivot_pixels};
use crate::export::OutputFile;
use crate::export::sprites::sheet::{Entry, Sheet};

pub fn write(sheet: &Sheet) -> OutputFile {
    let steps = sheet.pages().len() + sheet.entries.len() + 1;
    let mut text = format!("[gd_resource type=\"SpriteFrames\" load_steps={steps} format=3]\n\n");
    for page in sheet.pages() {
        let path = quoted(&sheet.link(page, ".png"));
        text += &format!("[ext_resource type=\"Texture2D\" path={path} id=\"page_{page}\"]\n");
    }
    for (index, entry) in sheet.entries.iter().enumerate() {
        text += &atlas_texture(index, entry);
    }

    let clips = sheet.clips.iter().map(|clip| &clip.animation);
    let played = clips.map(|clip| animation(sheet, &clip.name, &clip.played(), clip.looping));
    let still_names = apart_from(&clip_names(sheet), &loose_names(sheet));
    let stills = loose_entries(sheet).zip(still_names);
    let stills = stills.map(|((index, _), name)| animation(sheet, &name, &[index], false));
    let animations = played.chain(stills).collect::<Vec<_>>().join(", ");
    text += &format!("\n[resource]\nanimations = [{animations}]\n");
    OutputFile {
        name: sheet.file(0, ".tres"),
        bytes: text.into_bytes(),
    }
}

fn atlas_texture(index: usize, entry: &Entry) -> String {
    let page = entry.places[0].page;
    let [x, y] = entry.places[0].position;
    let [width, height] = entry.trim.size();
    let (left, top) = (entry.trim.x, entry.trim.y);
    let (lost_width, lost_height) = (entry.source_size[0] - width, entry.source_size[1] - height);
    let [pivot_x, pivot_y] = pivot_pixels(entry);
    let mut text = format!(
        "\n[sub_resource type=\"AtlasTexture\" id=\"frame_{index}\"]\n\
         resource_name = {}\n\
         atlas = ExtResource(\"page_{page}\")\n\
         region = Rect2({x}, {y}, {width}, {height})\n\
         margin = Rect2({left}, {top}, {lost_width}, {lost_height})\n\
         metadata/pivot = Vector2({pivot_x}, {pivot_y})\n",
        quoted(&entry.name)
    );
    if let Some(borders) = entry.nine_slice {
        text += &format!(
            "metadata/borders = Vector4i({}, {}, {}, {})\n",
            borders.left, borders.top, borders.right, borders.bottom
        );
    }
    text
}

/// Godot's durations count ticks of `speed`, and the shortest frame is made one tick.
fn animation(sheet: &Sheet, name: &str, frames: &[usize], looping: bool) -> String {
    let duration = |&index: &usize| duration_ms(&sheet.entries[index]);
    let tick = frames.iter().map(duration).fold(f32::INFINITY, f32::min);
    let speed = (1e7 / f64::from(tick)).round() / 1e4;
    let frames = frames.iter().map(|index| {
        let ticks = duration(index) / tick;
        format!("{{\n\"duration\": {ticks:?},\n\"texture\": SubResource(\"frame_{index}\")\n}}")
    });
    format!(
        "{{\n\"frames\": [{}],\n\"loop\": {looping},\n\"name\": &{},\n\"speed\": {speed:?}\n}}",
        frames.collect::<Vec<_>>().join(", "),
        quoted(name)
    )
}

/// Godot reads the same escapes as JSON.
fn quoted(text: &str) -> String {
    super::json::compact(&text)
}
