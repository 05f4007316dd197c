//! A Godot 4 `SpriteFrames` resource, with an `AtlasTexture` for each frame.

use super::common::{
    apart_from, clip_names, duration_ms, loose_entries, loose_names, pivot_pixels,
};
use crate::export::OutputFile;
use crate::export::sprites::sheet::{Sheet, SheetFrame};
use crate::pixels::{Filter, Plane};
use crate::settings::Format;

pub fn write(sheet: &Sheet) -> OutputFile {
    // Only a `CanvasTexture` holds a normal map or a filter, but shaders and 3D nodes cannot use one.
    let has_normals = sheet.maps.contains(&Plane::Normal);
    let is_wrapped = has_normals || sheet.filter == Filter::Nearest;
    let steps = sheet.pages().len() * (1 + usize::from(has_normals) + usize::from(is_wrapped))
        + sheet.entries.len()
        + 1;
    let mut text = format!("[gd_resource type=\"SpriteFrames\" load_steps={steps} format=3]\n\n");
    for page in sheet.pages() {
        for (plane, id) in [(Plane::Color, "page")]
            .into_iter()
            .chain(has_normals.then_some((Plane::Normal, "normal")))
        {
            let path = quoted(&sheet.picture_link(page, plane));
            text += &format!("[ext_resource type=\"Texture2D\" path={path} id=\"{id}_{page}\"]\n");
        }
    }
    for page in sheet.pages().filter(|_| is_wrapped) {
        text += &canvas_texture(sheet, page, has_normals);
    }
    for (index, entry) in sheet.entries.iter().enumerate() {
        let page = entry.places[0].page;
        let atlas = if is_wrapped {
            format!("SubResource(\"canvas_{page}\")")
        } else {
            format!("ExtResource(\"page_{page}\")")
        };
        text += &atlas_texture(index, entry, &atlas);
    }

    let clips = sheet.clips.iter().map(|clip| &clip.animation);
    let played = clips.map(|clip| animation(sheet, &clip.name, &clip.played(), clip.looping));
    let still_names = apart_from(&clip_names(sheet), &loose_names(sheet));
    let stills = loose_entries(sheet).zip(still_names);
    let stills = stills.map(|((index, _), name)| animation(sheet, &name, &[index], false));
    let animations = played.chain(stills).collect::<Vec<_>>().join(", ");
    text += &format!("\n[resource]\nanimations = [{animations}]\n");
    OutputFile::new(sheet.data_file(0, Format::Godot), text)
}

fn canvas_texture(sheet: &Sheet, page: usize, has_normals: bool) -> String {
    let mut text = format!(
        "\n[sub_resource type=\"CanvasTexture\" id=\"canvas_{page}\"]\ndiffuse_texture = ExtResource(\"page_{page}\")\n"
    );
    if has_normals {
        text += &format!("normal_texture = ExtResource(\"normal_{page}\")\n");
    }
    // `CanvasItem.TextureFilter`: nearest and linear, and then the same with mips.
    let filter = 1 + u8::from(sheet.filter == Filter::Smooth) + 2 * u8::from(sheet.has_mips);
    text + &format!("texture_filter = {filter}\n")
}

fn atlas_texture(index: usize, entry: &SheetFrame, atlas: &str) -> String {
    let [x, y] = entry.places[0].position;
    let [width, height] = entry.trim.size();
    let (left, top) = (entry.trim.x, entry.trim.y);
    let (lost_width, lost_height) = (entry.source_size[0] - width, entry.source_size[1] - height);
    let [pivot_x, pivot_y] = pivot_pixels(entry);
    let mut text = format!(
        "\n[sub_resource type=\"AtlasTexture\" id=\"frame_{index}\"]\n\
         resource_name = {}\n\
         atlas = {atlas}\n\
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
