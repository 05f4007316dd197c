//! A finished layout as plain data, which every format is written from.

use crate::export::exporter::{Exporter, without_scale};
use crate::pack::{Grid, Rect};
use crate::pixels::{Animation, Borders, Filter, Frame, Plane};
use crate::settings::{Format, ImageFormat, Resolution};

#[derive(Clone)]
pub struct Sheet<'a> {
    /// The path of the first page, without its resolution and its extension.
    pub name: &'a str,
    pub page_sizes: Vec<[u32; 2]>,
    pub entries: Vec<SheetFrame<'a>>,
    pub clips: Vec<Clip<'a>>,
    pub premultiplied: bool,
    pub maps: &'a [Plane],
    /// A flipbook's grid.
    pub grid: Option<Grid>,
    pub filter: Filter,
    pub has_mips: bool,
    pub names: FileNames,
}

/// What tells one set of a sheet's files from the others.
#[derive(Clone)]
pub struct FileNames {
    pub resolution: Resolution,
    pub image: ImageFormat,
    /// How the pictures' names end.
    pub picture_ending: String,
    /// What comes before the data files' endings: nothing for the first picture format, and `.webp` and so on for the rest.
    pub data_infix: String,
    /// Paper2D looks for a normal page by the name `_Normal`.
    pub capitalises_maps: bool,
    /// The numbers that its pages skip, because another sheet of the target is called, say, `level-1`.
    pub taken_numbers: Vec<usize>,
    /// Whether a picture's name has `@2` in place of `@2x`, which PixiJS would misread.
    pub hides_scale: bool,
}

impl FileNames {
    pub fn new(resolution: Resolution) -> Self {
        Self {
            resolution,
            image: ImageFormat::PNG,
            picture_ending: String::new(),
            data_infix: String::new(),
            capitalises_maps: false,
            taken_numbers: Vec::new(),
            hides_scale: false,
        }
    }

    /// Changes to the names of one of the target's picture formats.
    pub fn choose(&mut self, exporter: &Exporter, image: ImageFormat) {
        self.image = image;
        self.picture_ending = exporter.ending(image);
        self.data_infix = match image == exporter.delivery.images[0] {
            true => String::new(),
            false => format!(".{}", image.codec.name()),
        };
        self.hides_scale = exporter.misreads_scale(image);
    }

    pub fn data_file(&self, stem: &str, format: Format) -> String {
        format!("{stem}{}{}", self.data_infix, format.traits().ending)
    }
}

/// One named frame.
#[derive(Clone)]
pub struct SheetFrame<'a> {
    pub name: String,
    /// The input's file, for errors.
    pub path: &'a str,
    /// Whether it is a whole file, which games look up by name even if it is in an animation.
    pub still: bool,
    pub source_size: [u32; 2],
    /// The part of the source that is stored.
    pub trim: Rect,
    pub pivot: [f32; 2],
    /// False if the pivot is the centre only because nobody gave one.
    pub sets_pivot: bool,
    /// Whether it is a cell of a tileset.
    pub is_tile: bool,
    pub duration_ms: Option<f32>,
    pub nine_slice: Option<Borders>,
    pub padding: Option<Borders>,
    pub depth_range: Option<[f32; 2]>,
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
#[derive(Clone)]
pub struct Clip<'a> {
    pub path: &'a str,
    pub animation: Animation,
    /// The page that holds all of it, if one does.
    pub page: Option<usize>,
}

impl<'a> SheetFrame<'a> {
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
            sets_pivot: frame.pivot != [0.5, 0.5],
            is_tile: false,
            duration_ms: frame.duration_ms,
            nine_slice: frame.nine_slice,
            padding: frame.padding,
            depth_range: frame.depth_range,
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

    /// The colour and then each map.
    pub fn planes(&self) -> impl Iterator<Item = Plane> {
        std::iter::once(Plane::Color).chain(self.maps.iter().copied())
    }

    /// `heroes`, `heroes-1`, `heroes-1@0.5x`.
    fn stem(&self, page: usize) -> String {
        let is_free = |number: &usize| *number == 0 || !self.names.taken_numbers.contains(number);
        self.names
            .resolution
            .stem(&match (0..).filter(is_free).nth(page) {
                Some(number @ 1..) => format!("{}-{number}", self.name),
                _ => self.name.into(),
            })
    }

    pub fn picture_file(&self, page: usize, plane: Plane) -> String {
        let map = match plane {
            Plane::Color => String::new(),
            Plane::Normal if self.names.capitalises_maps => "_Normal".into(),
            map => format!("_{}", map.name()),
        };
        let mut stem = self.stem(page);
        if self.names.hides_scale {
            let file = link(&stem);
            stem.replace_range(stem.len() - file.len().., &without_scale(&file));
        }
        let ending = if plane == Plane::Runtime {
            ".png"
        } else {
            &self.names.picture_ending
        };
        format!("{stem}{map}{ending}")
    }

    pub fn data_file(&self, page: usize, format: Format) -> String {
        self.names.data_file(&self.stem(page), format)
    }

    /// A picture as its neighbours name it.
    pub fn picture_link(&self, page: usize, plane: Plane) -> String {
        link(&self.picture_file(page, plane))
    }
}

pub fn link(file: &str) -> String {
    file.rsplit('/').next().unwrap_or_default().to_owned()
}
