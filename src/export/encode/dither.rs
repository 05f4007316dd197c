//! Hiding the bands that a palette makes of a gentle gradient.
//!
//! The pattern is regular, which deflates far better than diffused error, and it is kept off edges, detail and flat colours.

use glam::Vec4;

use super::quantize::seen;

/// How far a pixel looks along its row and its column for another colour.
const REACH: usize = 32;
/// Bands that are fewer pixels wide than this do not show.
const NARROWEST_BAND: f32 = 4.0;
const BAYER: [[u8; 4]; 4] = [[0, 8, 2, 10], [12, 4, 14, 6], [3, 11, 1, 9], [15, 7, 13, 5]];

/// How a colour lies between its nearest entry of the palette and another.
#[derive(Clone, Copy)]
pub struct Mix {
    pub other: u8,
    /// From 0 at the nearest entry, to a half midway.
    pub share: f32,
    /// The distance between the two entries.
    pub gap: f32,
}

pub struct Dither<'a> {
    pub pixels: &'a [[u8; 4]],
    pub width: usize,
    /// The part of each band that is blended into the next.
    pub strength: f32,
}

impl Dither<'_> {
    /// Whether the pixel takes the other entry of its `mix`, or `None` if it is not dithered.
    pub fn takes_other(&self, [x, y]: [usize; 2], mix: Mix) -> Option<bool> {
        let share = 0.5 - (0.5 - mix.share) / self.strength;
        let threshold = (f32::from(BAYER[y % 4][x % 4]) + 0.5) / 16.0;
        (share > 0.0 && self.is_on_gentle_slope([x, y], mix.gap)).then_some(share > threshold)
    }

    fn is_on_gentle_slope(&self, [x, y]: [usize; 2], gap: f32) -> bool {
        let (at, width) = (y * self.width + x, self.width);
        let height = self.pixels.len() / width;
        let axes =
            [(1, x, width - 1 - x), (width, y, height - 1 - y)].map(|(step, before, after)| {
                [
                    self.first_change(at, (1..=before).map(|count| at - count * step)),
                    self.first_change(at, (1..=after).map(|count| at + count * step)),
                ]
            });
        let is_gentle = |&(change, distance): &(Vec4, f32)| {
            change.length() * NARROWEST_BAND < gap * (distance + 1.0)
        };
        // A flat colour also changes at its edges, but by a large step, or the same way on both sides.
        let is_ramp = |sides: &[Option<(Vec4, f32)>; 2]| matches!(sides, [Some((one, _)), Some((other, _))] if one.dot(*other) < 0.0 && one.length().max(other.length()) < gap);
        axes.iter().any(is_ramp) && axes.as_flattened().iter().flatten().all(is_gentle)
    }

    /// How the first pixel of `way` that differs from the one `at` does so, and how far away it is.
    fn first_change(&self, at: usize, way: impl Iterator<Item = usize>) -> Option<(Vec4, f32)> {
        let own = self.pixels[at];
        let mut others = way.take(REACH).map(|at| self.pixels[at]).zip(1_u8..);
        let (other, distance) = others.find(|(other, _)| *other != own)?;
        Some((seen(other) - seen(own), distance.into()))
    }
}
