//! Pixels that cover a part of the canvas.

use super::blend::{Pixel, multiply};
use crate::pixels::RgbaImage;

/// A rectangle in the canvas's coordinates, which may reach outside the canvas.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Area {
    pub left: i64,
    pub top: i64,
    pub right: i64,
    pub bottom: i64,
}

impl Area {
    pub fn new([left, top]: [i64; 2], [width, height]: [u32; 2]) -> Self {
        Self {
            left,
            top,
            right: left + i64::from(width),
            bottom: top + i64::from(height),
        }
    }

    pub fn size(self) -> [u32; 2] {
        [self.right - self.left, self.bottom - self.top].map(|side| side.max(0) as u32)
    }

    pub fn pixels(self) -> u64 {
        self.size().into_iter().map(u64::from).product()
    }

    pub fn is_empty(self) -> bool {
        self.pixels() == 0
    }

    pub fn overlap(self, other: Self) -> Self {
        let overlap = Self {
            left: self.left.max(other.left),
            top: self.top.max(other.top),
            right: self.right.min(other.right),
            bottom: self.bottom.min(other.bottom),
        };
        if overlap.is_empty() {
            Self::default()
        } else {
            overlap
        }
    }

    pub fn union(self, other: Self) -> Self {
        match (self.is_empty(), other.is_empty()) {
            (true, _) => other,
            (_, true) => self,
            _ => Self {
                left: self.left.min(other.left),
                top: self.top.min(other.top),
                right: self.right.max(other.right),
                bottom: self.bottom.max(other.bottom),
            },
        }
    }

    /// Where row `y` of `part` lies among this area's pixels, row by row.
    pub fn span(self, part: Self, y: i64) -> std::ops::Range<usize> {
        let start = (y - self.top) * (self.right - self.left) + part.left - self.left;
        start as usize..(start + part.right - part.left) as usize
    }
}

#[derive(Clone)]
pub struct Patch {
    pub area: Area,
    /// Row by row.
    pub pixels: Vec<Pixel>,
}

impl Patch {
    pub fn clear(area: Area) -> Self {
        Self {
            area,
            pixels: vec![[0; 4]; area.pixels() as usize],
        }
    }

    /// `pixel` is given a point of the canvas.
    pub fn from_fn(area: Area, pixel: impl Fn(i64, i64) -> Pixel) -> Self {
        let mut pixels = Vec::with_capacity(area.pixels() as usize);
        for y in area.top..area.bottom {
            pixels.extend((area.left..area.right).map(|x| pixel(x, y)));
        }
        Self { area, pixels }
    }

    /// Calls `change` with each pixel that the two have in common: this patch's, and then the other's.
    pub fn merge(&mut self, other: &Self, change: impl Fn(&mut Pixel, Pixel)) {
        let common = self.area.overlap(other.area);
        for y in common.top..common.bottom {
            let ours = &mut self.pixels[self.area.span(common, y)];
            for (ours, &theirs) in ours
                .iter_mut()
                .zip(&other.pixels[other.area.span(common, y)])
            {
                change(ours, theirs);
            }
        }
    }

    pub fn into_image(self) -> RgbaImage {
        let [width, height] = self.area.size();
        RgbaImage::from_raw(width, height, self.pixels.into_flattened()).expect("it fills its area")
    }
}

/// How much of a layer shows at each pixel.
pub struct Mask {
    pub area: Area,
    /// Row by row.
    pub values: Vec<u8>,
    pub outside: u8,
}

impl Mask {
    pub fn at(&self, x: i64, y: i64) -> u8 {
        let point = Area::new([x, y], [1, 1]);
        match self.area.overlap(point).is_empty() {
            true => self.outside,
            false => self.values[self.area.span(point, y).start],
        }
    }

    pub fn apply(&self, patch: &mut Patch) {
        let area = patch.area;
        for y in area.top..area.bottom {
            for (x, pixel) in (area.left..).zip(&mut patch.pixels[area.span(area, y)]) {
                pixel[3] = multiply(pixel[3].into(), self.at(x, y).into()) as u8;
            }
        }
    }
}
