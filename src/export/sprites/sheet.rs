//! A finished layout as plain data, which every format is written from.

use crate::pack::{Grid, Rect};
use crate::pixels::{Animation, Borders, Frame, Plane};

pub struct Sheet<'a> {
    /// The path of the first page, without its extension.
    pub name: &'a str,
    pub page_sizes: Vec<[u32; 2]>,
    pub entries: Vec<Entry<'a>>,
    pub clips: Vec<Clip<'a>>,
    pub premultiplied: bool,
    pub maps: &'a [Plane],
    /// A flipbook's grid.
    pub grid: Option<Grid>,
}

/// One named frame.
pub struct Entry<'a> {
    pub name: String,
    /// The input's file, for errors.
    pub path: &'a str,
    /// Whether it is a whole file, which games look up by name even if it is in an animation.
    pub still: bool,
    pub source_size: [u32; 2],
    /// The part of the source that is stored.
    pub trim: Rect,
    pub pivot: [f32; 2],
    pub duration_ms: Option<f32>,
    pub nine_slice: Option<Borders>,
    /// Where it is stored: once, unless animations on different pages share it.
    pub places: Vec<Place>,
}

#[derive(Clone, Copy)]
pub struct Place {
    pub page: usize,
    pub position: [u32; 2],
    pub rotated: bool,
}

/// One named animation. Its frames are indices into [`Sheet::entries`].
pub struct Clip<'a> {
    pub path: &'a str,
    pub animation: Animation,
    /// The page that holds all of it, if one does.
    pub page: Option<usize>,
}

impl<'a> Entry<'a> {
    /// An untrimmed frame that has no place yet.
    pub fn new(name: String, path: &'a str, frame: &Frame) -> Self {
        let source_size = frame.image.dimensions().into();
        Self {
            name,
            path,
            still: false,
            source_size,
            trim: Rect::new([0, 0], source_size),
            pivot: frame.pivot,
            duration_ms: frame.duration_ms,
            nine_slice: frame.nine_slice,
            places: Vec::new(),
        }
    }

    pub fn trimmed(&self) -> bool {
        self.trim.size() != self.source_size
    }

    pub fn place_on(&self, page: usize) -> Option<Place> {
        self.places.iter().copied().find(|place| place.page == page)
    }
}

impl Sheet<'_> {
    pub fn pages(&self) -> std::ops::Range<usize> {
        0..self.page_sizes.len()
    }

    /// The path of one of a page's files: `heroes.png`, `heroes-1.json`, `heroes-1_normal.png`.
    pub fn file(&self, page: usize, ending: &str) -> String {
        match page {
            0 => format!("{}{ending}", self.name),
            _ => format!("{}-{page}{ending}", self.name),
        }
    }

    /// That file as its neighbours name it.
    pub fn link(&self, page: usize, ending: &str) -> String {
        let file = self.file(page, ending);
        file.rsplit('/').next().unwrap_or_default().to_owned()
    }
}

/// How the name of a page's picture ends.
pub fn picture_ending(plane: Plane) -> String {
    match plane {
        Plane::Color => ".png".into(),
        map => format!("_{}.png", map.name()),
    }
}
