//! Atlases that are packed already: a data file and its pages, back into whole frames.

mod json;
mod libgdx;
mod sheet;
mod sparrow;

use std::collections::{BTreeMap, HashMap, HashSet};

use image::imageops;
use rayon::prelude::*;

use super::links::{Link, Linked};
use crate::diagnostic::{Diagnostic, Result, bail};
use crate::disjoint_sets::DisjointSets;
use crate::limits::{self, FrameBudget};
use crate::manifest::paths::has_extension;
use crate::pixels::{Animation, Direction, Filter, Frame, Frames, Plane, RgbaImage, crop};
use crate::plan::numbering::Numbered;
use crate::settings::{DEFAULT_FPS, PictureSettings};
use sheet::{Clip, Page, Region, Sheet};

fn parse(path: &str, bytes: &[u8]) -> Result<Sheet> {
    let text = String::from_utf8_lossy(bytes);
    let text = text.trim_start_matches('\u{feff}');
    let sheet = match path {
        _ if has_extension(path, &["json"]) => json::parse(path, text),
        _ if has_extension(path, &["xml"]) => sparrow::parse(path, text),
        _ => libgdx::parse(path, text),
    };
    sheet.map_err(|error| error.in_file(path))
}

/// The pages and further data files that a data file names.
pub fn links(path: &str, bytes: &[u8]) -> Result<Vec<Link>> {
    let sheet = parse(path, bytes)?;
    let pages = sheet.pages.into_iter();
    let pictures =
        pages.flat_map(|page| [Some(page.picture), page.normal_map].into_iter().flatten());
    Ok(pictures.chain(sheet.more).collect())
}

/// Every frame on its whole canvas, under its own name, and the filter that the data file asks for.
pub fn read(
    path: &str,
    settings: &PictureSettings,
    linked: Linked,
) -> Result<(Frames, Option<Filter>)> {
    let mut sheet = parse(path, (linked.bytes_of)(path))?;
    for link in std::mem::take(&mut sheet.more) {
        sheet.add(parse(linked.path(&link)?, linked.bytes(&link)?)?);
    }
    // A frame that animations on two pages share is stored on both.
    let mut names = HashSet::new();
    sheet
        .regions
        .retain(|region| names.insert(region.name.clone()));
    if sheet.regions.is_empty() {
        bail!("the atlas has no frames");
    }
    let mut budget = FrameBudget::default();
    for region in &sheet.regions {
        region.check()?;
        budget.add(region.source_size, 1, 1)?;
    }

    let mut frames = vec![None; sheet.regions.len()];
    for (index, page) in sheet.pages.iter().enumerate() {
        let page = page_picture(page, settings, linked)?;
        let places = frames.par_iter_mut().zip(&sheet.regions);
        let here = places.filter(|(_, region)| region.page == index);
        here.for_each(|(frame, region)| *frame = Some(unpacked(region, &page)));
    }
    let mut frames = Frames {
        frames: frames.into_iter().flatten().collect::<Result<_>>()?,
        ..Frames::default()
    };
    let clips = match sheet.clips {
        Some(clips) => clips,
        None if settings.implied.stays_apart => Vec::new(),
        None => numbered_clips(&frames.frames),
    };
    animate(&mut frames, clips)?;
    Ok((frames, sheet.filter))
}

fn page_picture(page: &Page, settings: &PictureSettings, linked: Linked) -> Result<Frame> {
    let path = linked.path(&page.picture)?;
    let mut frame = Frame::still(super::first_frame(
        path,
        linked.bytes(&page.picture)?,
        |_| settings.icc,
    )?);
    if page.is_premultiplied {
        frame
            .image
            .pixels_mut()
            .for_each(|pixel| straighten(&mut pixel.0));
    }
    let own_normals = page.normal_map.as_ref().map(|link| linked.path(link));
    if let Some(path) = settings.normal_file().or(own_normals.transpose()?) {
        let map = super::first_frame(path, (linked.bytes_of)(path), |_| false)?;
        if map.dimensions() != frame.image.dimensions() {
            bail!("its normal map {path} is not the size of its page");
        }
        frame.maps.insert(Plane::Normal, map);
    }
    Ok(frame)
}

fn straighten(pixel: &mut [u8; 4]) {
    let alpha = u32::from(pixel[3]).max(1);
    for value in &mut pixel[..3] {
        *value = ((u32::from(*value) * 255 + alpha / 2) / alpha).min(255) as u8;
    }
}

fn unpacked(region: &Region, page: &Frame) -> Result<Frame> {
    let (corner, stored_size) = (region.corner, region.stored_size());
    let fits = |axis: usize| corner[axis].saturating_add(stored_size[axis]) <= page.size()[axis];
    if !fits(0) || !fits(1) {
        let (name, [width, height]) = (&region.name, page.size());
        let message = format!("the frame `{name}` lies outside its page of {width} x {height}");
        return Err(
            Diagnostic::new(message).hint("the page may have been resized since it was packed")
        );
    }
    let whole = |page: &RgbaImage| {
        let stored = crop(page, corner, stored_size);
        let mut upright = match region.quarter_turns {
            0 => stored,
            1 => imageops::rotate270(&stored),
            2 => imageops::rotate180(&stored),
            _ => imageops::rotate90(&stored),
        };
        if region.is_flipped[0] {
            imageops::flip_horizontal_in_place(&mut upright);
        }
        if region.is_flipped[1] {
            imageops::flip_vertical_in_place(&mut upright);
        }
        let mut canvas = RgbaImage::new(region.source_size[0], region.source_size[1]);
        imageops::replace(&mut canvas, &upright, region.offset[0], region.offset[1]);
        canvas
    };
    Ok(Frame {
        name: region.name.clone(),
        pivot: region.pivot.unwrap_or([0.5; 2]),
        duration_ms: region.duration_ms,
        nine_slice: region.borders,
        padding: region.padding,
        maps: (page.maps.iter().map(|(&plane, map)| (plane, whole(map)))).collect(),
        ..Frame::still(whole(&page.image))
    })
}

/// In a format that lists no animations, numbered frames play as numbered files do.
fn numbered_clips(frames: &[Frame]) -> Vec<Clip> {
    let mut series = BTreeMap::<_, Vec<_>>::new();
    for frame in frames {
        let numbered = Numbered::new(&frame.name);
        if numbered.has_number() {
            series
                .entry(numbered.series)
                .or_default()
                .push((numbered, &frame.name));
        }
    }
    let mut taken = HashSet::new();
    let clip = |mut members: Vec<(Numbered, &String)>| {
        members.sort();
        let mut names = members[0].0.animation_names("frames");
        let name = names.find(|name| taken.insert(name.clone()));
        Clip {
            name: name.expect("only so many names are taken"),
            frames: members.into_iter().map(|(_, name)| name.clone()).collect(),
            direction: Direction::Forward,
            plays: None,
        }
    };
    series
        .into_values()
        .filter(|members| members.len() > 1)
        .map(clip)
        .collect()
}

/// Adds the animations. A frame in none of them is a still.
fn animate(
    Frames {
        frames, animations, ..
    }: &mut Frames,
    clips: Vec<Clip>,
) -> Result<()> {
    let places: HashMap<&str, usize> = frames.iter().map(|frame| &*frame.name).zip(0..).collect();
    let mut total = 0;
    for clip in clips.into_iter().filter(|clip| !clip.frames.is_empty()) {
        total += clip.frames.len() * usize::from(clip.plays.unwrap_or(1));
        limits::check_played(total)?;
        let place = |name: &String| match places.get(name.as_str()) {
            Some(&place) => Ok(place),
            None => bail!(
                "the animation `{}` plays `{name}`, which is not a frame",
                clip.name
            ),
        };
        let mut animation = Animation {
            frames: clip.frames.iter().map(place).collect::<Result<_>>()?,
            name: clip.name,
            direction: clip.direction,
            looping: true,
        };
        clip.plays
            .inspect(|&plays| animation.stop_after(plays.into()));
        animations.push(animation);
    }
    let played: HashSet<usize> = animations
        .iter()
        .flat_map(|one| one.frames.clone())
        .collect();
    for (index, frame) in frames.iter_mut().enumerate() {
        let duration_ms = frame.duration_ms.filter(|&duration| duration > 0.0);
        frame.duration_ms =
            (played.contains(&index)).then(|| duration_ms.unwrap_or(1000.0 / DEFAULT_FPS));
    }
    Ok(())
}

/// An atlas's unrelated frames as sprites of their own, with the names that they had. Animations that share a frame stay together.
pub fn unrelated_sprites(mut atlas: Frames) -> Vec<Frames> {
    let frames = std::mem::take(&mut atlas.frames);
    let mut related = DisjointSets::new(frames.len());
    for pair in atlas
        .animations
        .iter()
        .flat_map(|one| one.frames.windows(2))
    {
        related.join(pair[0], pair[1]);
    }
    let animations = std::mem::take(&mut atlas.animations);
    let (mut sprites, mut of_set, mut places) = (Vec::new(), HashMap::new(), Vec::new());
    for (index, frame) in frames.into_iter().enumerate() {
        let sprite = *of_set.entry(related.root(index)).or_insert_with(|| {
            sprites.push(atlas.without_frames());
            sprites.len() - 1
        });
        places.push((sprite, sprites[sprite].frames.len()));
        sprites[sprite].frames.push(frame);
    }
    for mut animation in animations {
        let (sprite, _) = places[animation.frames[0]];
        (animation.frames.iter_mut()).for_each(|frame| *frame = places[*frame].1);
        sprites[sprite].animations.push(animation);
    }
    sprites
}

/// An atlas's frames as sprites of their own, for a target that gives each sprite its own files.
/// With `keeps_animations`, each animation is one sprite.
pub fn take_apart(atlas: &Frames, keeps_animations: bool) -> Vec<Frames> {
    let sprite = |name: &str, frames: Vec<Frame>, animations| Frames {
        frames,
        animations,
        part: name.into(),
        ..atlas.without_frames()
    };
    let animated = atlas
        .animations
        .iter()
        .filter(|_| keeps_animations)
        .map(|animation| {
            let frames = animation
                .frames
                .iter()
                .enumerate()
                .map(|(position, &index)| Frame {
                    name: position.to_string(),
                    ..atlas.frames[index].clone()
                });
            let whole = Animation {
                name: String::new(),
                frames: (0..animation.frames.len()).collect(),
                ..*animation
            };
            sprite(&animation.name, frames.collect(), vec![whole])
        });
    let is_loose = |frame: &&Frame| !keeps_animations || frame.duration_ms.is_none();
    let stills = atlas.frames.iter().filter(is_loose).map(|frame| {
        let still = Frame {
            name: String::new(),
            duration_ms: None,
            ..frame.clone()
        };
        sprite(&frame.name, vec![still], Vec::new())
    });
    animated.chain(stills).collect()
}
