//! An input's frames and animations.

use std::collections::BTreeMap;

use image::RgbaImage;
use serde::{Deserialize, Serialize};

use super::plane::{Content, Plane};
use super::style::Filter;

/// One sprite of an input, which is usually all that it gives a target. For a model's textures, each frame is a texture set.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Frames {
    pub frames: Vec<Frame>,
    pub animations: Vec<Animation>,
    /// Which of an input's several sprites this is, such as a layer's name. Empty if it has only one.
    pub part: String,
    pub filter: Filter,
    /// What the frames' own pictures hold. A loose normal map is not colour.
    pub content: Content,
    /// Set for a tileset, whether its frames are the cells or the one sheet.
    pub tiles: Option<TileGrid>,
}

/// Where the cells of a tileset lie on its sheet.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct TileGrid {
    pub columns: u32,
    pub rows: u32,
    pub cell: [u32; 2],
    pub margin: u32,
    pub spacing: u32,
}

impl Frames {
    /// A copy with no frames and no animations.
    pub fn without_frames(&self) -> Self {
        Self {
            frames: Vec::new(),
            animations: Vec::new(),
            part: self.part.clone(),
            ..*self
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Frame {
    /// What follows the input's name and a `/`: `3` or `Walk/0/3`. Empty for a still picture.
    pub name: String,
    /// The colour plane: the whole, untrimmed canvas.
    pub image: RgbaImage,
    /// A fraction of the canvas, from its top left.
    pub pivot: [f32; 2],
    /// How long the frame shows. `None` for a still picture.
    pub duration_ms: Option<f32>,
    pub nine_slice: Option<Borders>,
    /// The distance from each side to a nine-slice's content, such as a button's text.
    pub padding: Option<Borders>,
    /// What white and the darkest grey of its depth map stand for: distances behind the pivot, in the model's units.
    pub depth_range: Option<[f32; 2]>,
    /// Its other planes, on the same canvas.
    pub maps: BTreeMap<Plane, RgbaImage>,
}

impl Frame {
    pub fn still(image: RgbaImage) -> Self {
        Self {
            name: String::new(),
            image,
            pivot: [0.5, 0.5],
            duration_ms: None,
            nine_slice: None,
            padding: None,
            depth_range: None,
            maps: BTreeMap::new(),
        }
    }

    /// A copy with no pixels.
    pub fn without_planes(&self) -> Self {
        Self {
            name: self.name.clone(),
            image: RgbaImage::default(),
            maps: BTreeMap::new(),
            ..*self
        }
    }

    pub fn size(&self) -> [u32; 2] {
        self.image.dimensions().into()
    }

    /// The colour, then each map.
    pub fn planes(&self) -> impl Iterator<Item = (Plane, &RgbaImage)> {
        let maps = self.maps.iter().map(|(&plane, image)| (plane, image));
        std::iter::once((Plane::Color, &self.image)).chain(maps)
    }

    pub fn plane(&self, plane: Plane) -> Option<&RgbaImage> {
        match plane {
            Plane::Color => Some(&self.image),
            map => self.maps.get(&map),
        }
    }

    /// Whether a pixel shows anything, or may once the game plays an outline or a glow.
    pub fn may_show(&self, x: u32, y: u32) -> bool {
        let is_near = |map: &RgbaImage| map[(x, y)][1] < Plane::Runtime.blank()[1];
        self.image[(x, y)][3] > 0 || self.maps.get(&Plane::Runtime).is_some_and(is_near)
    }

    /// This frame of `size` with `growth` pixels added on every side, showing `image`. The pivot
    /// and the nine-slice stay on the same pixels of the art.
    pub fn grown(&self, size: [u32; 2], growth: u32, image: RgbaImage) -> Self {
        let pivot = |axis: usize| {
            let (side, growth) = (f64::from(size[axis]), f64::from(growth));
            ((f64::from(self.pivot[axis]) * side + growth) / (side + 2.0 * growth)) as f32
        };
        let pad = |(&plane, map): (&Plane, &RgbaImage)| {
            let mut padded = RgbaImage::from_pixel(
                size[0] + 2 * growth,
                size[1] + 2 * growth,
                plane.blank().into(),
            );
            // A map that a recipe has moved has grown already.
            let margin = (padded.width() - map.width()) / 2;
            image::imageops::replace(&mut padded, map, margin.into(), margin.into());
            (plane, padded)
        };
        let widen = |Borders {
                         left,
                         top,
                         right,
                         bottom,
                     }| Borders {
            left: left + growth,
            top: top + growth,
            right: right + growth,
            bottom: bottom + growth,
        };
        Self {
            name: self.name.clone(),
            image,
            pivot: [pivot(0), pivot(1)],
            duration_ms: self.duration_ms,
            nine_slice: self.nine_slice.map(widen),
            padding: self.padding.map(widen),
            depth_range: self.depth_range,
            maps: self.maps.iter().map(pad).collect(),
        }
    }
}

/// The distance from each side of the canvas to a nine-slice's stretching centre.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Borders {
    pub left: u32,
    pub top: u32,
    pub right: u32,
    pub bottom: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Animation {
    /// What follows the input's name and a `/`. Empty for the whole of a sheet or animated file.
    pub name: String,
    /// Indices into [`Frames::frames`], in forward order whatever the direction.
    pub frames: Vec<usize>,
    pub direction: Direction,
    pub looping: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Direction {
    #[default]
    Forward,
    Reverse,
    PingPong,
    PingPongReverse,
}

impl Animation {
    /// Spells out `count` passes through its frames, after which it stops. Each way of a ping-pong is one pass.
    pub fn stop_after(&mut self, count: usize) {
        let cycle = self.played();
        let length = match self.direction {
            Direction::Forward | Direction::Reverse => count * cycle.len(),
            _ => count * (self.frames.len() - 1) + 1,
        };
        self.looping = false;
        if count == 1 {
            self.direction = match self.direction {
                Direction::Forward | Direction::PingPong => Direction::Forward,
                Direction::Reverse | Direction::PingPongReverse => Direction::Reverse,
            };
        } else {
            self.frames = cycle.into_iter().cycle().take(length).collect();
            self.direction = Direction::Forward;
        }
    }

    /// The frames of one cycle as they are played. A ping-pong shows neither end twice.
    pub fn played(&self) -> Vec<usize> {
        let mut order = self.frames.clone();
        if matches!(
            self.direction,
            Direction::Reverse | Direction::PingPongReverse
        ) {
            order.reverse();
        }
        if matches!(
            self.direction,
            Direction::PingPong | Direction::PingPongReverse
        ) {
            let way_back: Vec<usize> = order.iter().skip(1).rev().skip(1).copied().collect();
            order.extend(way_back);
        }
        order
    }
}
