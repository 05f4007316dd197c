//! One sprite of a picture at one resolution, ready for its recipes.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use rayon::prelude::*;

use super::masks;
use super::tileset::Tileset;
use crate::diagnostic::Result;
use crate::import::picture::{Picture, Sheet, select};

use crate::pixels::{
    Animation, Content, Direction, Frame, Frames, Plane, RgbaImage, Style, Timeline, joined_bounds,
    normals,
};
use crate::plan::numbering::Numbered;
use crate::plan::{Input, Source};
use crate::render::LoadedRecipe;
use crate::settings::{AUTO_NORMAL, PictureSettings, Resolution, TargetKind};

#[derive(Clone)]
pub struct Sprite<'a> {
    pub source: Arc<Frames>,
    /// The frames that the settings pick from `source`, before a variant or a flipbook times them.
    pub timeline: Timeline,
    pub style: Style,
    /// The left, top, right and bottom of what is visible in any frame, in pixels before any resizing.
    pub bounds: [u32; 4],
    /// For a tileset: which cells belong to one object, found before any resizing.
    pub regions: Option<Arc<RgbaImage>>,
    /// Whether it has been through the steps that run [before a resize](LoadedRecipe::around_resize).
    pub is_recolored: bool,
    pub sheet: Option<Sheet>,
    pub settings: &'a PictureSettings,
}

impl<'a> Sprite<'a> {
    /// If `recipe` is given, its masks and early colour steps are applied, and the sprite suits that recipe only.
    pub fn new(
        mut picture: Picture<'a>,
        kind: &TargetKind,
        recipe: Option<&LoadedRecipe>,
        resolution: Resolution,
    ) -> Result<Self> {
        let mut is_recolored = false;
        // Frames are picked before they are resized, so that every resolution has the same ones.
        let mut timeline = select(&picture)?;
        let bounds = picture.bounds();
        let sheet = picture
            .sheet
            .as_ref()
            .filter(|_| picture.settings.is_tileset());
        let regions = sheet.map(|sheet| {
            Arc::new(
                Tileset::new(&picture.frames, sheet.columns(), Timeline::default())
                    .regions(&picture.frames),
            )
        });
        if let Some(recipe) = recipe {
            masks::add_masks(&mut picture, recipe)?;
            if let Some([early, _]) = recipe
                .around_resize()
                .filter(|_| picture.is_resampled(resolution))
            {
                masks::recolor(&mut picture, early)?;
                is_recolored = true;
            }
        }
        picture.resize(resolution)?;
        for (frame, spec) in timeline.frames.frames.iter_mut().zip(&timeline.specs) {
            let resized = &picture.frames.frames[spec.source];
            (frame.nine_slice, frame.padding) = (resized.nine_slice, resized.padding);
        }
        let is_loose_map =
            picture.frames.content != Content::Color && matches!(kind, TargetKind::Texture(_));
        if picture.settings.normal.as_deref() == Some(AUTO_NORMAL)
            || (kind.maps().contains(&Plane::Normal) && !is_loose_map)
        {
            add_normals(&mut picture, regions.as_deref());
        }
        Ok(Self {
            source: Arc::new(picture.frames),
            timeline,
            style: picture.style,
            bounds,
            regions,
            is_recolored,
            sheet: picture.sheet,
            settings: picture.settings,
        })
    }

    /// The longest side of what is visible, at resolution 1.
    pub fn art_size(&self) -> f32 {
        let [left, top, right, bottom] = self.bounds;
        (right - left).max(bottom - top) as f32 * self.settings.factor(Resolution::FULL) as f32
    }

    pub fn largest_size(&self) -> [u32; 2] {
        let sizes = self.source.frames.iter().map(Frame::size);
        let area = |&[width, height]: &[u32; 2]| u64::from(width) * u64::from(height);
        sizes.max_by_key(area).unwrap_or_default()
    }

    fn is_still(&self) -> bool {
        matches!(&self.timeline.frames.frames[..], [only] if only.name.is_empty())
    }
}

/// Gives frames that have no normal map one made from their shape and shading.
fn add_normals(picture: &mut Picture, regions: Option<&RgbaImage>) {
    let (frames, filter) = (&mut picture.frames, picture.style.filter());
    if frames.frames[0].maps.contains_key(&Plane::Normal) {
        return;
    }
    match picture.sheet.as_ref().zip(regions) {
        Some((sheet, regions)) => {
            Tileset::new(frames, sheet.columns(), Timeline::default()).add_normals(frames, regions)
        }
        _ => frames.frames.par_iter_mut().for_each(|frame| {
            let map = normals::from_sprite(&frame.image, filter);
            frame.maps.insert(Plane::Normal, map);
        }),
    }
}

/// The sprites as a timed variant sees them: each series of numbered stills is one moving sprite.
pub fn join_numbered<'a>(input: &Input, sprites: &[Sprite<'a>]) -> Vec<Sprite<'a>> {
    let mut joined = Vec::new();
    let mut series = BTreeMap::<_, Vec<_>>::new();
    for sprite in sprites {
        let numbered = Numbered::new(&sprite.source.part);
        if numbered.has_number() && sprite.is_still() && !sprite.settings.implied.stays_apart {
            let members = series.entry(numbered.series).or_default();
            members.push((numbered, sprite));
        } else {
            joined.push(sprite.clone());
        }
    }
    let planned_name = match &input.source {
        Source::Picture(settings) => settings.implied.series.as_ref().map(|series| &series.name),
        _ => None,
    };
    let parts = sprites.iter().map(|sprite| sprite.source.part.clone());
    let mut taken: HashSet<String> = parts.collect();
    for mut members in series.into_values() {
        members.sort_by_key(|(numbered, _)| *numbered);
        let mut names = members[0].0.animation_names("frames");
        let free_name = || names.find(|name| taken.insert(name.clone()));
        let name = planned_name.cloned().or_else(free_name);
        joined.push(match &members[..] {
            [(_, alone)] => (*alone).clone(),
            _ => animation(name.expect("only so many names are taken"), &members),
        });
    }
    joined
}

/// Stills as the frames of one animation. Each keeps its own size, pivot, borders and maps.
fn animation<'a>(name: String, stills: &[(Numbered, &Sprite<'a>)]) -> Sprite<'a> {
    let first = stills[0].1;
    let mut source = Frames {
        part: name,
        ..first.source.without_frames()
    };
    let mut timeline = Timeline::of(&source);
    for (index, (numbered, still)) in stills.iter().enumerate() {
        let frame = &still.source.frames[still.timeline.specs[0].source];
        let timed = Frame {
            name: index.to_string(),
            duration_ms: Some(numbered.duration_ms(still.settings.fps)),
            ..frame.without_planes()
        };
        timeline.push(timed, index);
        source.frames.push(frame.clone());
    }
    timeline.frames.animations.push(Animation {
        name: String::new(),
        frames: (0..stills.len()).collect(),
        direction: Direction::Forward,
        looping: first.settings.looping.unwrap_or(true),
    });
    Sprite {
        source: Arc::new(source),
        timeline,
        style: first.style,
        bounds: stills
            .iter()
            .map(|(_, still)| still.bounds)
            .fold([0; 4], joined_bounds),
        regions: None,
        is_recolored: first.is_recolored,
        sheet: None,
        settings: first.settings,
    }
}
