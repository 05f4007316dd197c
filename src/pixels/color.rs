//! Colours, and conversion between sRGB and linear light.

use serde::{Deserialize, Serialize};

use crate::keyframe::Mix;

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
