//! Aseprite's slices: as a frame's pivot and borders, and as sprites of their own.

use image::imageops;

use super::document::{Slice, SliceKey};
use crate::diagnostic::Result;
use crate::import::picture::layers::{Area, make_distinct};
use crate::limits::FrameBudget;
use crate::pixels::{Borders, Frame, Frames, RgbaImage};
use crate::plan::names::{NameGlobs, join};

impl Slice {
    /// Its key on a frame, unless it is not shown there.
    fn at(&self, frame: usize) -> Option<&SliceKey> {
        let started = self.keys.iter().filter(|key| key.frame as usize <= frame);
        let latest = started.max_by_key(|key| key.frame);
        latest.filter(|key| !key.area.is_empty())
    }
}

/// The first slice that has a pivot on this frame gives it, and likewise for the nine-slice.
pub fn mark_canvas(frame: &mut Frame, index: usize, slices: &[Slice]) {
    let keys = slices.iter().filter_map(|slice| slice.at(index));
    let pivot = keys.clone().find_map(|key| key.pivot);
    let center = keys.filter_map(|key| key.center).next();
    mark(frame, Area::new([0, 0], frame.size()), pivot, center);
}

/// Sets the pivot and borders of a frame that shows `area` of the canvas.
fn mark(frame: &mut Frame, area: Area, pivot: Option<[i64; 2]>, center: Option<Area>) {
    let [width, height] = area.size();
    let share = |at: i64, side: u32| at as f32 / side as f32;
    frame.pivot = pivot.map_or([0.5; 2], |[x, y]| {
        [share(x - area.left, width), share(y - area.top, height)]
    });
    let inside = |at: i64, side: u32| at.clamp(0, side.into()) as u32;
    frame.nine_slice = center.map(|center| Borders {
        left: inside(center.left - area.left, width),
        top: inside(center.top - area.top, height),
        right: width - inside(center.right - area.left, width),
        bottom: height - inside(center.bottom - area.top, height),
    });
}

/// One sprite for each of `sprites` and each slice that `globs` pick. With no glob, all are picked.
pub fn cut(sprites: &[Frames], mut slices: Vec<Slice>, globs: &[String]) -> Result<Vec<Frames>> {
    let picks = NameGlobs::new(globs);
    slices.retain(|slice| globs.is_empty() || picks.matches(&slice.name));
    make_distinct(slices.iter_mut().map(|slice| &mut slice.name), "Slice");
    let (mut cut, mut budget) = (Vec::new(), FrameBudget::default());
    for (whole, slice) in sprites
        .iter()
        .flat_map(|whole| slices.iter().map(move |slice| (whole, slice)))
    {
        let Some(usual) = slice.keys.iter().find(|key| !key.area.is_empty()) else {
            continue;
        };
        let mut sprite = Frames {
            part: join(&whole.part, &slice.name),
            animations: whole.animations.clone(),
            ..whole.without_frames()
        };
        for (index, frame) in whole.frames.iter().enumerate() {
            let shown = slice.at(index);
            budget.add(shown.unwrap_or(usual).area.size(), 1, 1)?;
            sprite
                .frames
                .push(cut_frame(frame, shown.unwrap_or(usual), shown.is_some()));
        }
        cut.push(sprite);
    }
    Ok(cut)
}

fn cut_frame(whole: &Frame, key: &SliceKey, is_shown: bool) -> Frame {
    let [width, height] = key.area.size();
    let cut = |image: &RgbaImage| {
        let mut part = RgbaImage::new(width, height);
        if is_shown {
            imageops::replace(&mut part, image, -key.area.left, -key.area.top);
        }
        part
    };
    let mut frame = Frame {
        image: cut(&whole.image),
        maps: (whole.maps.iter().map(|(&plane, map)| (plane, cut(map)))).collect(),
        ..whole.without_planes()
    };
    mark(&mut frame, key.area, key.pivot, key.center);
    frame
}
