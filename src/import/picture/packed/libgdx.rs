//! libGDX's `.atlas`, in its older and its newer form. Spine writes it too.

use std::collections::{BTreeMap, HashMap};

use super::sheet::{Clip, Page, Region, Sheet, frame_name};
use crate::diagnostic::Result;
use crate::import::picture::decode::damaged;
use crate::import::picture::links::Link;
use crate::pixels::{Borders, Direction, Filter};

const FORMAT: &str = "atlas";

/// A line with a name, and the `field: value` lines that follow it.
struct Entry<'a> {
    name: &'a str,
    /// Whether it is the first, or follows a blank line.
    is_page: bool,
    fields: HashMap<&'a str, &'a str>,
}

/// A frame of an animation.
struct Indexed {
    index: u32,
    region: Region,
    plays_once: bool,
}

impl Entry<'_> {
    fn numbers<const N: usize>(&self, field: &str) -> Option<[i32; N]> {
        let values = self.fields.get(field)?.split(',');
        let numbers: Option<Vec<i32>> = values.map(|value| value.trim().parse().ok()).collect();
        numbers?.try_into().ok()
    }

    /// Four numbers under one name in the newer form, or under two names in the older.
    fn two_pairs(&self, newer: &str, older: [&str; 2]) -> [Option<[i32; 2]>; 2] {
        match self.numbers(newer) {
            Some([first, second, third, fourth]) => [Some([first, second]), Some([third, fourth])],
            None => older.map(|field| self.numbers(field)),
        }
    }

    fn borders(&self, field: &str) -> Option<Borders> {
        let [left, right, top, bottom] = self.numbers(field)?.map(|side| side.max(0) as u32);
        Some(Borders {
            left,
            top,
            right,
            bottom,
        })
    }
}

fn entries(text: &str) -> Vec<Entry<'_>> {
    let (mut entries, mut is_page) = (Vec::<Entry>::new(), true);
    for line in text.lines().map(str::trim) {
        match (line.split_once(':'), entries.last_mut()) {
            _ if line.is_empty() => is_page = true,
            (Some((field, value)), Some(entry)) if !is_page => {
                entry.fields.insert(field.trim(), value.trim());
            }
            // Fields before the first page are a header, which says nothing that is needed.
            (Some(_), None) => {}
            _ => entries.push(Entry {
                name: line,
                is_page: std::mem::take(&mut is_page),
                fields: HashMap::new(),
            }),
        }
    }
    entries
}

pub fn parse(path: &str, text: &str) -> Result<Sheet> {
    let mut sheet = Sheet::default();
    let mut series = BTreeMap::<String, Vec<Indexed>>::new();
    for entry in entries(text) {
        if entry.is_page {
            // `Nearest` says little, as it is what libGDX's packer writes unless it is told otherwise.
            let is_smooth = entry
                .fields
                .get("filter")
                .is_some_and(|filter| filter.ends_with("Linear"));
            sheet.filter = is_smooth.then_some(Filter::Smooth);
            sheet.pages.push(Page {
                picture: Link::near(path, entry.name),
                normal_map: None,
                is_premultiplied: entry.fields.get("pma") == Some(&"true"),
            });
            continue;
        }
        let region = region(&entry, sheet.pages.len() - 1)?;
        match entry
            .numbers("index")
            .and_then(|[index]| u32::try_from(index).ok())
        {
            Some(index) => series
                .entry(region.name.clone())
                .or_default()
                .push(Indexed {
                    index,
                    region,
                    plays_once: entry.numbers("loop") == Some([0]),
                }),
            None => sheet.regions.push(region),
        }
    }
    let mut loose = HashMap::<_, Vec<String>>::new();
    for region in sheet.regions.iter().rev() {
        loose
            .entry(place(region))
            .or_default()
            .push(region.name.clone());
    }
    let clips = series.into_iter();
    let clips = clips.map(|(name, frames)| clip(name, frames, &mut loose, &mut sheet.regions));
    sheet.clips = Some(Vec::from_iter(clips)).filter(|clips| !clips.is_empty());
    Ok(sheet)
}

type Place = (usize, [u32; 2], [i64; 2]);

fn place(region: &Region) -> Place {
    (region.page, region.corner, region.offset)
}

/// Regions that share a name are an animation, whose frames are `<name>/<index>`.
/// One that is also listed alone, as `walk_1` is, keeps that name. `loose` has those names, the first last.
fn clip(
    name: String,
    mut frames: Vec<Indexed>,
    loose: &mut HashMap<Place, Vec<String>>,
    regions: &mut Vec<Region>,
) -> Clip {
    frames.sort_by_key(|frame| frame.index);
    let plays = frames[0].plays_once.then_some(1);
    let frame_name = |Indexed { index, region, .. }| {
        let twins = loose.entry(place(&region)).or_default();
        if let Some(twin) = twins
            .iter()
            .rposition(|twin| twin.starts_with(&name) && *twin != name)
        {
            return twins.remove(twin);
        }
        let name = format!("{name}/{index}");
        regions.push(Region {
            name: name.clone(),
            ..region
        });
        name
    };
    Clip {
        frames: frames.into_iter().map(frame_name).collect(),
        name,
        direction: Direction::Forward,
        plays,
    }
}

/// The format measures offsets and the pivot from the bottom left, and turns anticlockwise.
fn region(entry: &Entry, page: usize) -> Result<Region> {
    let flawed = |flaw: &str| damaged(FORMAT, format!("the region `{}` {flaw}", entry.name));
    let [Some(corner), Some(size)] = entry.two_pairs("bounds", ["xy", "size"]) else {
        return Err(flawed("lacks its place or its size"));
    };
    let whole = |pair: [i32; 2]| pair.map(|number| number.max(0) as u32);
    let mut region = Region {
        name: frame_name(entry.name),
        page,
        corner: whole(corner),
        size: whole(size),
        quarter_turns: match entry.fields.get("rotate").copied() {
            None | Some("false" | "0") => 0,
            Some("true" | "90") => 3,
            Some("180") => 2,
            Some("270") => 1,
            Some(_) => return Err(flawed("is turned by no whole number of quarter turns")),
        },
        duration_ms: entry.numbers("duration").map(|[duration]| duration as f32),
        borders: entry.borders("split"),
        padding: entry.borders("pad"),
        ..Region::default()
    };
    let [offset, source_size] = entry.two_pairs("offsets", ["offset", "orig"]);
    region.set_source_size(source_size.map(whole));
    let ([left, bottom], [width, height]) = (offset.unwrap_or_default(), region.source_size);
    let top = i64::from(height) - i64::from(region.size[1]) - i64::from(bottom);
    region.offset = [left.into(), top];
    let share = |[x, y]: [i32; 2]| [x as f32 / width as f32, 1.0 - y as f32 / height as f32];
    region.pivot = entry.numbers("pivot").map(share);
    Ok(region)
}
