//! Colours along a line, in linear light with straight alpha.

use glam::Vec4;

use super::{Color, RgbaImage};
use crate::keyframe::Mix;

/// Entries between two stops.
const STEPS: usize = 16;

pub struct Ramp {
    pub smooth: Vec<Vec4>,
    /// As long as `smooth`, but not interpolated: each stop fills an equal span.
    pub stepped: Vec<Vec4>,
}

impl Ramp {
    pub fn of_stops(stops: &[Color]) -> Self {
        // In sRGB, as a CSS gradient is: in linear light the brighter stop swamps the other.
        let between = |pair: &[Color]| {
            let (from, to) = (pair[0].0, pair[1].0);
            (0..STEPS).map(move |step| Color(from.mix(&to, step as f32 / STEPS as f32)))
        };
        Self::new(
            &Vec::from_iter(
                stops
                    .windows(2)
                    .flat_map(between)
                    .chain(stops.last().copied()),
            ),
            stops,
        )
    }

    /// Along the middle of its longer side.
    pub fn of_picture(image: &RgbaImage) -> Self {
        let (width, height) = image.dimensions();
        let middle = |along| {
            if width >= height {
                (along, height / 2)
            } else {
                (width / 2, along)
            }
        };
        let color = |along| {
            Color(
                image[middle(along)]
                    .0
                    .map(|channel| f32::from(channel) / 255.0),
            )
        };
        let colors: Vec<_> = (0..width.max(height)).map(color).collect();
        Self::new(&colors, &colors)
    }

    fn new(smooth: &[Color], stops: &[Color]) -> Self {
        let stop = |index: usize| stops[index * stops.len() / smooth.len()].linear().into();
        Self {
            smooth: smooth.iter().map(|color| color.linear().into()).collect(),
            stepped: (0..smooth.len()).map(stop).collect(),
        }
    }
}
