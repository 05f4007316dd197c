//! Values that change over a flipbook's time, which runs from 0 to 1.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ease {
    #[default]
    Linear,
    #[serde(rename = "ease_in")]
    In,
    #[serde(rename = "ease_out")]
    Out,
    #[serde(rename = "ease_in_out")]
    InOut,
}

impl Ease {
    pub fn apply(self, time: f32) -> f32 {
        match self {
            Self::Linear => time,
            Self::In => time * time,
            Self::Out => time * (2.0 - time),
            Self::InOut => time * time * (3.0 - 2.0 * time),
        }
    }
}

/// The time of frame `index` of `count`. A lone frame is at the start.
pub fn frame_time(index: u32, count: u32) -> f32 {
    index as f32 / count.saturating_sub(1).max(1) as f32
}

pub trait Mix: Clone {
    /// Exactly `self` at 0 and exactly `other` at 1.
    fn mix(&self, other: &Self, share: f32) -> Self;
}

impl Mix for f32 {
    fn mix(&self, other: &Self, share: f32) -> Self {
        self * (1.0 - share) + other * share
    }
}

impl<const N: usize> Mix for [f32; N] {
    fn mix(&self, other: &Self, share: f32) -> Self {
        std::array::from_fn(|axis| self[axis].mix(&other[axis], share))
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Keyed<T> {
    Fixed(T),
    Moving { from: T, to: T, ease: Ease },
}

impl<T: Mix> Keyed<T> {
    pub fn at(&self, time: f32) -> T {
        match self {
            Self::Fixed(value) => value.clone(),
            Self::Moving { from, to, ease } => from.mix(to, ease.apply(time)),
        }
    }
}
