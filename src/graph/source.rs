//! One picture on its way into a graph.

use std::borrow::Cow;

use super::ranks::RankTables;
use crate::pixels::{AlphaSummary, Frame, Plane, RgbaImage, texels};
use crate::shader::interface::FrameInfo;

/// The planes that come from outside a graph.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Given {
    Art,
    /// A picture's normal map, a tileset's regions, or a rendered model's G-buffer.
    Aux,
    /// The mask of the selection that has this number.
    Mask(u8),
}

#[derive(Clone)]
pub enum Texels<'a> {
    /// sRGB with straight alpha. A shader reads it in linear light with premultiplied alpha.
    Color(Cow<'a, RgbaImage>),
    /// A shader reads each byte as a whole number.
    Bytes(Cow<'a, RgbaImage>),
    /// A shader reads these words as they are. Each pixel has one, two or four.
    Words { size: [u32; 2], words: Vec<u32> },
}

pub struct Source<'a> {
    pub art: Texels<'a>,
    pub aux: Option<Texels<'a>>,
    /// By their selections' numbers.
    pub masks: Vec<(u8, Texels<'a>)>,
    /// What passes are told of it. Places are in pixels of the art.
    pub info: FrameInfo,
    /// For each step, the pixels by which that step and the ones before it grow the canvas on each side.
    pub growths: &'a [u32],
}

/// One picture that is wanted of a graph.
#[derive(Clone, Copy)]
pub struct FrameSpec<'a> {
    pub source: &'a Source<'a>,
    pub moment: usize,
    /// Set for the frames of a run of time, which share their tables.
    pub ranks: Option<&'a RankTables>,
}

/// A picture's alpha, from 0 to 255.
pub struct Alphas {
    pub bytes: Vec<u8>,
    pub width: usize,
}

impl Texels<'_> {
    pub fn size(&self) -> [u32; 2] {
        match self {
            Self::Color(image) | Self::Bytes(image) => image.dimensions().into(),
            Self::Words { size, .. } => *size,
        }
    }

    pub fn bytes(&self) -> &[u8] {
        match self {
            Self::Color(image) | Self::Bytes(image) => image.as_raw(),
            Self::Words { words, .. } => bytemuck::cast_slice(words),
        }
    }

    pub fn words_per_pixel(&self) -> usize {
        let [width, height] = self.size();
        self.bytes().len() / 4 / (width as usize * height as usize)
    }

    /// Of a picture of colours.
    pub fn alphas(&self) -> Alphas {
        let bytes = match self {
            Self::Color(image) | Self::Bytes(image) => {
                // As a shift of a word, this is vectorised.
                let alpha = |&pixel| (u32::from_le_bytes(pixel) >> 24) as u8;
                texels(image).iter().map(alpha).collect()
            }
            Self::Words { words, .. } => words
                .as_chunks::<4>()
                .0
                .iter()
                .map(|pixel| Alphas::byte(pixel[3]))
                .collect(),
        };
        Alphas {
            bytes,
            width: self.size()[0] as usize,
        }
    }
}

/// The masks among a frame's maps.
pub fn masks_of(frame: &Frame) -> Vec<(u8, Texels<'_>)> {
    let masks = frame.maps.iter().filter_map(|(plane, map)| match *plane {
        Plane::Selection(number) => Some((number, Texels::Color(Cow::Borrowed(map)))),
        _ => None,
    });
    masks.collect()
}

impl Source<'_> {
    pub fn size(&self) -> [u32; 2] {
        self.art.size()
    }

    pub fn given(&self, given: Given) -> Option<&Texels<'_>> {
        match given {
            Given::Art => Some(&self.art),
            Given::Aux => self.aux.as_ref(),
            Given::Mask(number) => self
                .masks
                .iter()
                .find(|(own, _)| *own == number)
                .map(|(_, mask)| mask),
        }
    }
}

impl FrameSpec<'_> {
    /// Whether the two may share each plane that has the same version at both moments.
    pub fn shares_planes(&self, other: &Self) -> bool {
        let address = |ranks: Option<&RankTables>| ranks.map(std::ptr::from_ref);
        std::ptr::eq(self.source, other.source) && address(self.ranks) == address(other.ranks)
    }
}

impl Alphas {
    /// The byte of an alpha from 0 to 1, given as a float's bits.
    #[inline(always)]
    pub fn byte(bits: u32) -> u8 {
        (f32::from_bits(bits) * 255.0 + 0.001 + crate::dataflow::ROUNDER).to_bits() as u8
    }

    pub fn summary(&self, needs_haze: bool) -> AlphaSummary {
        match needs_haze {
            true => AlphaSummary::of(&self.bytes, self.width),
            false => AlphaSummary {
                peak: self.bytes.iter().fold(0, |peak, &alpha| alpha.max(peak)),
                has_haze: false,
            },
        }
    }
}
