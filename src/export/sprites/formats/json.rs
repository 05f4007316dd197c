//! The TexturePacker hash form that PixiJS and Phaser both read, and its parts that other forms share.

use serde::{Serialize, Serializer};
use serde_json::{Map, Value, json};

use crate::export::OutputFile;
use crate::export::sprites::sheet::{Place, Sheet, SheetFrame, link};
use crate::pack::Rect;
use crate::pixels::{Borders, Plane};
use crate::settings::Format;

const SERIALISES: &str = "plain data with text keys always serialises";

pub fn write(sheet: &Sheet) -> Vec<OutputFile> {
    let file = |page| {
        let frames = sheet.entries.iter().filter_map(|entry| {
            let place = entry.place_on(page)?;
            Some((entry.name.as_str(), FrameData::new(entry, place)))
        });
        let mut rest = json!({ "animations": animations(sheet, |on| on == Some(page)) });
        // PixiJS looks for the frames of `animations` on their own page only, and plays holes.
        let spanning = animations(sheet, |on| on.is_none());
        if page == 0 && !spanning.is_empty() {
            rest["multipage_animations"] = spanning.into();
        }
        let listed = sheet
            .clips
            .iter()
            .filter(|clip| clip.page.unwrap_or(0) == page);
        let loops: Map<_, _> = listed
            .map(|clip| (clip.animation.name.clone(), clip.animation.looping.into()))
            .collect();
        if !loops.is_empty() {
            rest["loops"] = loops.into();
        }
        rest["meta"] = page_meta(sheet, page);
        OutputFile::new(
            sheet.data_file(page, Format::Json),
            hash_document(frames, &rest),
        )
    };
    sheet.pages().map(file).collect()
}

fn page_meta(sheet: &Sheet, page: usize) -> Value {
    let mut meta = meta(sheet, page);
    // Only the first page links: pages that load each other can wait on each other for ever.
    if page == 0 && sheet.pages().len() > 1 {
        let others = sheet.pages().skip(1);
        meta["related_multi_packs"] = others
            .map(|page| link(&sheet.data_file(page, Format::Json)))
            .collect();
    }
    if sheet.premultiplied {
        meta["premultiplied"] = true.into();
    }
    if let Some(grid) = sheet.grid {
        let cell = size(grid.cell);
        meta["grid"] = json!({ "columns": grid.columns, "rows": grid.rows, "cell": cell });
    }
    meta
}

pub fn meta(sheet: &Sheet, page: usize) -> Value {
    let mut meta = json!({
        "app": "fxbake",
        "image": sheet.picture_link(page, Plane::Color),
        "format": "RGBA8888",
        "size": size(sheet.page_sizes[page]),
        "scale": sheet.names.resolution.to_string(),
        "filter": sheet.filter,
    });
    if sheet.has_mips {
        let is_included = sheet.names.image.block_side().is_some();
        meta["mipmaps"] = if is_included { "included" } else { "generate" }.into();
    }
    for &map in sheet.maps {
        meta[format!("{}Map", map.name())] = sheet.picture_link(page, map).into();
    }
    meta
}

/// The frame names of each animation whose page is wanted, in the order that they play.
fn animations(sheet: &Sheet, wanted: impl Fn(Option<usize>) -> bool) -> Map<String, Value> {
    let clips = sheet.clips.iter().filter(|clip| wanted(clip.page));
    clips
        .map(|clip| {
            let played = clip.animation.played().into_iter();
            let names = played.map(|index| sheet.entries[index].name.as_str());
            (clip.animation.name.clone(), names.collect())
        })
        .collect()
}

/// `frames` and then the keys of `rest`, with a line for each frame so that changes read well in a diff.
pub fn hash_document<'a>(
    frames: impl Iterator<Item = (impl Serialize, FrameData<'a>)>,
    rest: &Value,
) -> Vec<u8> {
    let mut text = Vec::from(b"{\n  \"frames\": {\n");
    for (index, (key, frame)) in frames.enumerate() {
        text.extend_from_slice(if index == 0 { b"    " } else { b",\n    " });
        serde_json::to_writer(&mut text, &key).expect(SERIALISES);
        text.extend_from_slice(b": ");
        serde_json::to_writer(&mut text, &frame).expect(SERIALISES);
    }
    text.extend_from_slice(b"\n  },");
    text.extend_from_slice(&serde_json::to_vec_pretty(rest).expect(SERIALISES)[1..]);
    text.push(b'\n');
    text
}

pub fn compact(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect(SERIALISES)
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct FrameData<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub filename: Option<&'a str>,
    frame: Area,
    rotated: bool,
    trimmed: bool,
    sprite_source_size: Area,
    source_size: Size,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub anchor: Option<Point>,
    /// The anchor for Paper2D.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pivot: Option<Point>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub duration: Option<Milliseconds>,
    /// The nine-slice for PixiJS.
    #[serde(skip_serializing_if = "Option::is_none")]
    borders: Option<Borders>,
    /// The nine-slice for Phaser.
    #[serde(skip_serializing_if = "Option::is_none")]
    scale9_borders: Option<Area>,
    #[serde(skip_serializing_if = "Option::is_none")]
    depth_range: Option<[f32; 2]>,
}

impl FrameData<'_> {
    pub fn new(entry: &SheetFrame, place: Place) -> Self {
        let [x, y] = entry.pivot;
        Self {
            filename: None,
            frame: Rect::new(place.position, entry.trim.size()).into(),
            rotated: place.rotated,
            trimmed: entry.trimmed(),
            sprite_source_size: entry.trim.into(),
            source_size: size(entry.source_size),
            // PixiJS would centre a nine-slice on its position, where layouts expect its top left corner.
            anchor: (entry.sets_pivot || entry.nine_slice.is_none()).then_some(Point { x, y }),
            pivot: None,
            duration: entry.duration_ms.map(Milliseconds),
            borders: entry.nine_slice,
            depth_range: entry.depth_range,
            scale9_borders: entry.nine_slice.map(|borders| Area {
                x: borders.left,
                y: borders.top,
                w: entry.source_size[0].saturating_sub(borders.left + borders.right),
                h: entry.source_size[1].saturating_sub(borders.top + borders.bottom),
            }),
        }
    }
}

/// Written without a fraction where it is whole, for loaders that expect an integer.
pub struct Milliseconds(pub f32);

impl Serialize for Milliseconds {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let rounded = (f64::from(self.0) * 1000.0).round() / 1000.0;
        if rounded.fract() == 0.0 {
            serializer.serialize_u64(rounded as u64)
        } else {
            serializer.serialize_f64(rounded)
        }
    }
}

#[derive(Serialize)]
struct Area {
    x: u32,
    y: u32,
    w: u32,
    h: u32,
}

impl From<Rect> for Area {
    fn from(rect: Rect) -> Self {
        Self {
            x: rect.x,
            y: rect.y,
            w: rect.width,
            h: rect.height,
        }
    }
}

#[derive(Serialize)]
pub struct Size {
    w: u32,
    h: u32,
}

pub fn size([w, h]: [u32; 2]) -> Size {
    Size { w, h }
}

#[derive(Serialize)]
pub struct Point {
    pub x: f32,
    pub y: f32,
}
