//! Pictures as they pass between modules: 8-bit sRGB with straight alpha.

pub use image::RgbaImage;
use serde::{Deserialize, Serialize};

use crate::keyframe::Mix;

/// What a normal page and a depth page hold where there is nothing.
pub const FLAT_NORMAL: [u8; 4] = [128, 128, 255, 255];
pub const NO_DEPTH: [u8; 4] = [0, 0, 0, 255];

/// Everything that one input gives an atlas or a flipbook.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Frames {
    pub frames: Vec<Frame>,
    pub animations: Vec<Animation>,
    /// How many cells wide the sheet was that these frames were cut from.
    pub sheet_columns: Option<u32>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Frame {
    /// What follows the input's name and a `/`: `3` or `Walk/0/3`. Empty for a still picture.
    pub name: String,
    /// The whole, untrimmed canvas.
    pub image: RgbaImage,
    /// A fraction of the canvas, from its top left.
    pub pivot: [f32; 2],
    /// How long the frame shows. `None` for a still picture.
    pub duration_ms: Option<f32>,
    pub nine_slice: Option<Borders>,
    /// View-space normals (x right, y up) on the same canvas.
    pub normal: Option<RgbaImage>,
    /// Depth on the same canvas, white at the nearest.
    pub depth: Option<RgbaImage>,
}

impl Frame {
    pub fn still(image: RgbaImage) -> Self {
        Self {
            name: String::new(),
            image,
            pivot: [0.5, 0.5],
            duration_ms: None,
            nine_slice: None,
            normal: None,
            depth: None,
        }
    }

    /// This frame of `size` with `growth` pixels added on every side, showing `image`. The pivot
    /// and the nine-slice stay on the same pixels of the art.
    pub fn grown(&self, size: [u32; 2], growth: u32, image: RgbaImage) -> Self {
        let pivot = |axis: usize| {
            let (side, growth) = (f64::from(size[axis]), f64::from(growth));
            ((f64::from(self.pivot[axis]) * side + growth) / (side + 2.0 * growth)) as f32
        };
        let pad = |map: &RgbaImage, blank| {
            let mut padded = RgbaImage::from_pixel(
                size[0] + 2 * growth,
                size[1] + 2 * growth,
                image::Rgba(blank),
            );
            image::imageops::replace(&mut padded, map, growth.into(), growth.into());
            padded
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
            normal: self.normal.as_ref().map(|map| pad(map, FLAT_NORMAL)),
            depth: self.depth.as_ref().map(|map| pad(map, NO_DEPTH)),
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

/// An sRGB colour with straight alpha, each channel from 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Color(pub [f32; 4]);

impl Color {
    pub const WHITE: Self = Self([1.0; 4]);

    /// Reads any CSS colour.
    pub fn parse(css: &str) -> Option<Self> {
        let color = csscolorparser::parse(css).ok()?.to_array();
        color
            .iter()
            .all(|channel| channel.is_finite())
            .then(|| Self(color.map(|channel| channel.clamp(0.0, 1.0))))
    }

    /// Linear light, with straight alpha.
    pub fn linear(self) -> [f32; 4] {
        let [red, green, blue, alpha] = self.0;
        [
            srgb_to_linear(red),
            srgb_to_linear(green),
            srgb_to_linear(blue),
            alpha,
        ]
    }
}

impl Mix for Color {
    /// Mixes in linear light, weighted by alpha, so that a fade from `transparent` is not dark.
    fn mix(&self, other: &Self, share: f32) -> Self {
        if share <= 0.0 || share >= 1.0 {
            return if share <= 0.0 { *self } else { *other };
        }
        let alpha = self.0[3].mix(&other.0[3], share);
        let weight = if alpha > 0.0 {
            other.0[3] * share / alpha
        } else {
            share
        };
        let [red, green, blue, _] = self
            .linear()
            .mix(&other.linear(), weight)
            .map(linear_to_srgb);
        Self([red, green, blue, alpha])
    }
}

pub fn srgb_to_linear(value: f32) -> f32 {
    if value <= 0.04045 {
        value / 12.92
    } else {
        ((value + 0.055) / 1.055).powf(2.4)
    }
}

pub fn linear_to_srgb(value: f32) -> f32 {
    if value <= 0.003_130_8 {
        value * 12.92
    } else {
        1.055 * value.powf(1.0 / 2.4) - 0.055
    }
}

/// Whether alpha is only 0 and 255, which is how pixel art is told from smooth art.
pub fn has_hard_alpha(image: &RgbaImage) -> bool {
    image
        .as_raw()
        .chunks_exact(4)
        .all(|pixel| matches!(pixel[3], 0 | 255))
}
