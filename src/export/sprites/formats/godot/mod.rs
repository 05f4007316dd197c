//! Godot 4's resources: a `SpriteFrames` with an `AtlasTexture` for each frame, and a file for each still.

mod stills;
mod text;
mod tile_set;

pub use stills::portable;
pub use text::{Canvas, external_texture, header, quoted};
pub use tile_set::TileSet;

use super::common::{
    apart_from, clip_names, duration_ms, loose_entries, loose_names, pivot_pixels,
};
use crate::export::sprites::sheet::{Sheet, SheetFrame};
use crate::export::{OutputFile, editors};
use crate::pixels::Plane;
use crate::settings::Format;

pub fn write(sheet: &Sheet) -> Vec<OutputFile> {
    let pictures = sheet.pages().flat_map(|page| {
        sheet
            .planes()
            .map(move |plane| (sheet.picture_file(page, plane), plane))
    });
    let imports = pictures.filter_map(|(picture, plane)| {
        editors::godot_import(
            &picture,
            sheet.names.image,
            sheet.has_mips,
            plane == Plane::Runtime,
        )
    });
    imports
        .chain([sprite_frames(sheet)])
        .chain(stills::write(sheet))
        .collect()
}

fn canvas(sheet: &Sheet, page: usize) -> Canvas {
    let map = |plane| {
        sheet
            .maps
            .contains(&plane)
            .then(|| sheet.picture_link(page, plane))
    };
    Canvas {
        color: sheet.picture_link(page, Plane::Color),
        normal: map(Plane::Normal),
        runtime: map(Plane::Runtime),
        filter: sheet.filter,
        has_mips: sheet.has_mips,
    }
}

fn sprite_frames(sheet: &Sheet) -> OutputFile {
    let canvases = Vec::from_iter(sheet.pages().map(|page| canvas(sheet, page)));
    let mut text = header("SpriteFrames");
    text.extend(sheet.pages().map(|page| canvases[page].externals(page)));
    text.extend(
        sheet
            .pages()
            .filter_map(|page| canvases[page].sub_resource(page)),
    );
    for (index, entry) in sheet.entries.iter().enumerate() {
        let page = entry.places[0].page;
        text += &format!("\n[sub_resource type=\"AtlasTexture\" id=\"frame_{index}\"]\n");
        text += &atlas_texture(entry, &canvases[page].reference(page));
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

/// The size of a canvas whose centre is the frame's pivot, and the pivot's place on it.
/// Godot has no field for a pivot, but its sprites stand on their texture's centre.
fn centred(entry: &SheetFrame) -> ([f32; 2], [f32; 2]) {
    let (size, pivot) = (
        entry.source_size.map(|side| side as f32),
        pivot_pixels(entry),
    );
    // Controls and tiles are placed by their edges.
    if entry.nine_slice.is_some() || entry.is_tile {
        return (size, pivot);
    }
    let size = [0, 1].map(|axis| (2.0 * pivot[axis].max(size[axis] - pivot[axis])).ceil());
    (size, size.map(|side| side / 2.0))
}

/// The properties of a frame's `AtlasTexture`.
fn atlas_texture(entry: &SheetFrame, atlas: &str) -> String {
    let ([x, y], [width, height]) = (entry.places[0].position, entry.trim.size());
    let (([full_width, full_height], [pivot_x, pivot_y]), own_pivot) =
        (centred(entry), pivot_pixels(entry));
    let left = entry.trim.x as f32 + (pivot_x - own_pivot[0]);
    let top = entry.trim.y as f32 + (pivot_y - own_pivot[1]);
    let (lost_width, lost_height) = (full_width - width as f32, full_height - height as f32);
    let mut text = format!(
        "resource_name = {}\n\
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
