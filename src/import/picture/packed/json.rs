//! TexturePacker's JSON, as a hash or as an array, with what Aseprite, PixiJS, Phaser and fxbake add to it.

use std::collections::HashMap;

use serde::Deserialize;
use serde_json::{Map, Value};

use super::sheet::{Clip, Page, Region, Sheet, frame_name};
use crate::diagnostic::{Diagnostic, Result, bail};
use crate::import::picture::decode::damaged;
use crate::import::picture::links::Link;
use crate::limits;
use crate::pixels::{Borders, Direction, Filter};

const FORMAT: &str = "atlas's JSON";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct FrameData {
    filename: Option<String>,
    frame: Area,
    #[serde(default)]
    rotated: bool,
    sprite_source_size: Option<Area>,
    source_size: Option<Area>,
    anchor: Option<Point>,
    pivot: Option<Point>,
    duration: Option<f32>,
    borders: Option<Borders>,
    scale9_borders: Option<Area>,
}

/// Packers that scale an atlas write fractions.
#[derive(Clone, Copy, Deserialize)]
struct Area {
    #[serde(default)]
    x: f64,
    #[serde(default)]
    y: f64,
    w: f64,
    h: f64,
}

#[derive(Deserialize)]
struct Point {
    x: f32,
    y: f32,
}

impl Area {
    fn corner(self) -> [u32; 2] {
        [self.x, self.y].map(|at| at as u32)
    }

    fn size(self) -> [u32; 2] {
        [self.w, self.h].map(|side| side as u32)
    }

    /// The borders of a frame of `size` that has this centre.
    fn as_center(self, size: [u32; 2]) -> Borders {
        let [left, top] = self.corner();
        Borders {
            left,
            top,
            right: size[0].saturating_sub((self.x + self.w) as u32),
            bottom: size[1].saturating_sub((self.y + self.h) as u32),
        }
    }
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

pub fn parse(path: &str, text: &str) -> Result<Sheet> {
    let document: Value = serde_json::from_str(text).map_err(|error| damaged(FORMAT, error))?;
    // Phaser's form lists its pages, each with its own frames.
    let pages = match &document["textures"] {
        Value::Array(pages) => pages.iter().map(|page| (&page["frames"], page)).collect(),
        _ => vec![(&document["frames"], &document["meta"])],
    };
    let mut sheet = Sheet::default();
    for (index, (frames, meta)) in pages.into_iter().enumerate() {
        sheet.regions.extend(regions(frames, index)?);
        sheet.filter = Filter::deserialize(&meta["filter"]).ok();
        sheet.pages.push(Page {
            normal_map: meta["normalMap"].as_str().map(|map| Link::near(path, map)),
            is_premultiplied: meta["premultiplied"] == true,
            ..Page::named(path, meta["image"].as_str())
        });
    }
    let meta = &document["meta"];
    let more = list(&meta["related_multi_packs"])
        .iter()
        .filter_map(Value::as_str);
    sheet.more = more.map(|file| Link::near(path, file)).collect();
    mark_by_slices(&mut sheet.regions, list(&meta["slices"]));
    sheet.clips = if let Some(animations) = document["animations"].as_object() {
        let spanning = document["multipage_animations"].as_object();
        let all = animations.iter().chain(spanning.into_iter().flatten());
        Some(
            all.map(|(name, frames)| listed(name, frames, &document["loops"]))
                .collect(),
        )
    } else if let Some(anims) = document["anims"].as_array() {
        Some(phaser_clips(anims, &mut sheet.regions))
    } else if !list(&meta["frameTags"]).is_empty() || meta["app"] == "fxbake" {
        Some(tags(list(&meta["frameTags"]), &sheet.regions)?)
    } else {
        None
    };
    Ok(sheet)
}

fn regions(frames: &Value, page: usize) -> Result<Vec<Region>> {
    let frames: Vec<(&str, &Value)> = match frames {
        Value::Object(frames) => frames.iter().map(|(key, frame)| (&**key, frame)).collect(),
        Value::Array(frames) => frames.iter().map(|frame| ("", frame)).collect(),
        _ => {
            let error = Diagnostic::new("it is not a packed atlas, as it has no `frames`");
            return Err(
                error.hint("TexturePacker's, Aseprite's, PixiJS's and Phaser's JSON are read")
            );
        }
    };
    let region = |(position, (key, frame)): (usize, (&str, &Value))| {
        let data = FrameData::deserialize(frame).map_err(|error| damaged(FORMAT, error))?;
        let name = data
            .filename
            .as_deref()
            .filter(|name| !name.is_empty())
            .unwrap_or(key);
        let mut region = Region {
            name: if name.is_empty() {
                position.to_string()
            } else {
                frame_name(name)
            },
            page,
            corner: data.frame.corner(),
            size: data.frame.size(),
            quarter_turns: data.rotated.into(),
            offset: data
                .sprite_source_size
                .map_or([0; 2], |at| [at.x, at.y].map(|at| i64::from(at as i32))),
            pivot: data.anchor.or(data.pivot).map(|Point { x, y }| [x, y]),
            duration_ms: data.duration,
            ..Region::default()
        };
        region.set_source_size(data.source_size.map(Area::size));
        let around = |center: Area| center.as_center(region.source_size);
        region.borders = data.borders.or(data.scale9_borders.map(around));
        Ok(region)
    };
    frames.into_iter().enumerate().map(region).collect()
}

/// As in an Aseprite file, the first slice with a pivot gives a frame its pivot, and likewise for the nine-slice.
fn mark_by_slices(regions: &mut [Region], slices: &[Value]) {
    let with = |field: &str| {
        slices
            .iter()
            .find(|slice| slice["keys"][0].get(field).is_some())
    };
    for field in ["pivot", "center"] {
        let keys = with(field).map_or(&[][..], |slice| list(&slice["keys"]));
        let mut keys = keys.iter().peekable();
        let mut current = &Value::Null;
        for (index, region) in (0..).zip(&mut *regions) {
            while let Some(key) = keys.next_if(|key| key["frame"].as_u64() <= Some(index)) {
                current = key;
            }
            let Ok(bounds) = Area::deserialize(&current["bounds"]) else {
                continue;
            };
            let [width, height] = region.source_size.map(|side| side as f32);
            if let Ok(mut center) = Area::deserialize(&current[field]) {
                (center.x, center.y) = (center.x + bounds.x, center.y + bounds.y);
                region.borders = Some(center.as_center(region.source_size));
            } else if let Ok(Point { x, y }) = Point::deserialize(&current[field]) {
                region.pivot = Some([
                    (x + bounds.x as f32) / width,
                    (y + bounds.y as f32) / height,
                ]);
            }
        }
    }
}

/// PixiJS's form: the names of the frames.
fn listed(name: &str, frames: &Value, loops: &Value) -> Clip {
    Clip {
        name: name.into(),
        frames: list(frames)
            .iter()
            .filter_map(Value::as_str)
            .map(frame_name)
            .collect(),
        direction: Direction::Forward,
        plays: (loops[name] == false).then_some(1),
    }
}

fn phaser_clips(anims: &[Value], regions: &mut [Region]) -> Vec<Clip> {
    let name = |frame: &Value| frame["frame"].as_str().map(frame_name);
    let mut durations = HashMap::new();
    let clip = |anim: &Value| {
        let frames = list(&anim["frames"]);
        let by_rate = anim["frameRate"].as_f64().map(|rate| 1000.0 / rate);
        for frame in frames {
            let own = frame["duration"]
                .as_f64()
                .filter(|&duration| duration > 0.0);
            durations.extend(name(frame).zip(own.or(by_rate)));
        }
        let repeats = u16::deserialize(anim.get("repeat").unwrap_or(&0.into())).ok();
        Clip {
            name: anim["key"].as_str().unwrap_or("frames").into(),
            frames: frames.iter().filter_map(name).collect(),
            direction: if anim["yoyo"] == true {
                Direction::PingPong
            } else {
                Direction::Forward
            },
            plays: repeats.map(|repeats| repeats.saturating_add(1)),
        }
    };
    let clips = anims.iter().map(clip).collect();
    for region in regions {
        let duration = durations.get(&region.name).map(|&duration| duration as f32);
        region.duration_ms = region.duration_ms.or(duration);
    }
    clips
}

/// Aseprite's form: ranges of the frames in their order.
fn tags(tags: &[Value], regions: &[Region]) -> Result<Vec<Clip>> {
    #[derive(Deserialize)]
    struct Tag {
        name: String,
        from: usize,
        to: usize,
        #[serde(flatten)]
        rest: Map<String, Value>,
    }
    let (mut clips, mut total) = (Vec::new(), 0);
    for tag in tags {
        let tag = Tag::deserialize(tag).map_err(|error| damaged(FORMAT, error))?;
        let Some(frames) = regions.get(tag.from..=tag.to) else {
            bail!(
                "the tag `{}` runs past the last of its {} frames",
                tag.name,
                regions.len()
            );
        };
        total += frames.len();
        limits::check_played(total)?;
        let word = |key: &str| tag.rest.get(key).and_then(Value::as_str);
        let plays = word("repeat").and_then(|count| count.parse().ok());
        clips.push(Clip {
            frames: frames.iter().map(|region| region.name.clone()).collect(),
            direction: match word("direction") {
                Some("reverse") => Direction::Reverse,
                Some("pingpong") => Direction::PingPong,
                Some("pingpong_reverse") => Direction::PingPongReverse,
                _ => Direction::Forward,
            },
            plays: plays.filter(|&plays| plays > 0),
            name: tag.name,
        });
    }
    let names = clips.iter_mut().map(|clip| &mut clip.name);
    crate::import::picture::layers::make_distinct(names, "Tag");
    Ok(clips)
}
