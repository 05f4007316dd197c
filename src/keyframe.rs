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
    /// At least two keys, each a time and a value, in order of time. `ease` shapes each step between two.
    Moving {
        keys: Vec<(f32, T)>,
        ease: Ease,
    },
}

impl<T> Keyed<T> {
    pub fn between(from: T, to: T) -> Self {
        Self::Moving {
            keys: vec![(0.0, from), (1.0, to)],
            ease: Ease::Linear,
        }
    }

    pub fn map<U>(&self, convert: impl Fn(&T) -> U) -> Keyed<U> {
        match self {
            Self::Fixed(value) => Keyed::Fixed(convert(value)),
            Self::Moving { keys, ease } => Keyed::Moving {
                keys: keys
                    .iter()
                    .map(|(time, value)| (*time, convert(value)))
                    .collect(),
                ease: *ease,
            },
        }
    }
}

impl<T: Mix> Keyed<T> {
    /// It holds still before its first key and after its last.
    pub fn at(&self, time: f32) -> T {
        match self {
            Self::Fixed(value) => value.clone(),
            Self::Moving { keys, ease } => {
                let next = keys.partition_point(|(start, _)| *start <= time);
                match (&keys[next.saturating_sub(1)], keys.get(next)) {
                    ((start, from), Some((end, to))) if next > 0 => {
                        from.mix(to, ease.apply((time - start) / (end - start)))
                    }
                    ((_, held), _) => held.clone(),
                }
            }
        }
    }
}
