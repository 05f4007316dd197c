//! What a packed atlas's data file says, whatever its format.

use crate::diagnostic::{Result, bail};
use crate::import::picture::links::Link;
use crate::manifest::paths::{PICTURE_EXTENSIONS, has_extension};
use crate::manifest::spelling::composed;
use crate::pixels::{Borders, Direction, Filter};

#[derive(Default)]
pub struct Sheet {
    pub pages: Vec<Page>,
    pub regions: Vec<Region>,
    /// `None` if the file has no list of animations.
    pub clips: Option<Vec<Clip>>,
    pub filter: Option<Filter>,
    /// The data files of further pages.
    pub more: Vec<Link>,
}

pub struct Page {
    pub picture: Link,
    pub normal_map: Option<Link>,
    pub is_premultiplied: bool,
}

#[derive(Clone, Default)]
pub struct Region {
    pub name: String,
    pub page: usize,
    pub corner: [u32; 2],
    /// Of the stored part, upright.
    pub size: [u32; 2],
    /// How far the stored part was turned clockwise.
    pub quarter_turns: u8,
    pub is_flipped: [bool; 2],
    /// Of the stored part, from the top left of the whole frame.
    pub offset: [i64; 2],
    pub source_size: [u32; 2],
    /// A fraction of the whole frame, from its top left.
    pub pivot: Option<[f32; 2]>,
    pub duration_ms: Option<f32>,
    pub borders: Option<Borders>,
    pub padding: Option<Borders>,
}

pub struct Clip {
    pub name: String,
    /// The names of its frames.
    pub frames: Vec<String>,
    pub direction: Direction,
    /// How many times it plays, if not for ever.
    pub plays: Option<u16>,
}

impl Sheet {
    /// Adds the pages of another data file of the same atlas.
    pub fn add(&mut self, other: Self) {
        let first_page = self.pages.len();
        self.pages.extend(other.pages);
        self.regions
            .extend(other.regions.into_iter().map(|region| Region {
                page: first_page + region.page,
                ..region
            }));
        if let Some(clips) = other.clips {
            self.clips.get_or_insert_default().extend(clips);
        }
    }
}

impl Page {
    /// The page that a data file names. Games often load it by the data file's own name, so that is tried too.
    pub fn named(data_path: &str, written: Option<&str>) -> Self {
        let stem = data_path
            .rsplit_once('.')
            .map_or(data_path, |(stem, _)| stem);
        let named = written.map(|written| Link::near(data_path, written).candidates);
        let mut candidates = named.unwrap_or_default();
        candidates.push(format!("{stem}.png"));
        Self {
            picture: Link { candidates },
            normal_map: None,
            is_premultiplied: false,
        }
    }
}

impl Region {
    pub fn stored_size(&self) -> [u32; 2] {
        let [width, height] = self.size;
        if self.quarter_turns % 2 == 1 {
            [height, width]
        } else {
            [width, height]
        }
    }

    /// Sets the size of the whole frame. Without one nothing was trimmed, and an empty frame is one clear pixel.
    pub fn set_source_size(&mut self, size: Option<[u32; 2]>) {
        let stated = size.filter(|size| !size.contains(&0));
        self.source_size = stated.unwrap_or(self.size).map(|side| side.max(1));
    }

    pub fn check(&self) -> Result<()> {
        let [width, height] = self.source_size;
        let fits = |borders: &Borders| {
            borders.left.saturating_add(borders.right) <= width
                && borders.top.saturating_add(borders.bottom) <= height
        };
        if self.name.is_empty() {
            bail!("a frame has no name");
        }
        if !self.borders.iter().chain(&self.padding).all(fits) {
            bail!(
                "the borders of the frame `{}` are wider than it is",
                self.name
            );
        }
        if !self
            .pivot
            .iter()
            .flatten()
            .chain(&self.duration_ms)
            .all(|number| number.is_finite())
        {
            bail!(
                "the frame `{}` has a pivot or a duration that is not a number",
                self.name
            );
        }
        Ok(())
    }
}

/// A frame's name, less a picture's extension.
pub fn frame_name(written: &str) -> String {
    let stem = written
        .rsplit_once('.')
        .filter(|_| has_extension(written, &PICTURE_EXTENSIONS));
    composed(stem.map_or(written, |(stem, _)| stem))
}
