//! An effect's parameters, and the values that they take.

use serde::Serialize;

use crate::keyframe::Mix;
use crate::pixels::Color;

/// One member of a shader's `struct Params`.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Param {
    pub name: String,
    pub description: String,
    pub kind: Kind,
    /// `None` when the effect decides, as the description says.
    pub default: Option<Value>,
    #[serde(skip)]
    pub(super) offset: usize,
    /// Whether a picture holds values and not colours.
    #[serde(skip)]
    pub(super) is_data: bool,
    /// Whether it is in pixels, and so scales with the resolution.
    #[serde(skip)]
    pub is_length: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Kind {
    /// Takes [`Value::Number`].
    Number(Bounds),
    /// Takes a whole [`Value::Number`].
    Integer(Bounds),
    /// Takes [`Value::Toggle`].
    Toggle,
    /// Takes [`Value::Choice`].
    Choice { words: Vec<String> },
    /// Takes [`Value::Color`].
    Color,
    /// Takes a [`Value::Vector`] of this length.
    Vector {
        length: usize,
        is_whole: bool,
        /// Of each number, if the shader states any.
        bounds: Option<Bounds>,
    },
    /// Takes a [`Value::Vector`] of two or three numbers that are not all zero.
    Direction,
    /// Takes [`Value::Color`], [`Value::Stops`] or [`Value::Picture`].
    Ramp,
    /// Takes [`Value::Stops`], or the path of a file of colours as a [`Value::Picture`].
    Palette,
    /// Takes [`Value::Picture`].
    Picture,
    /// Takes [`Value::Globs`]. The step passes over the materials that they do not match.
    Materials,
}

impl Kind {
    pub const fn vector(length: usize) -> Self {
        Self::Vector {
            length,
            is_whole: false,
            bounds: None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Bounds {
    /// The least and greatest value allowed.
    pub range: [f64; 2],
    /// The part of the range that a slider offers.
    pub slider: [f64; 2],
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Value {
    Number(f64),
    Toggle(bool),
    Choice(String),
    Color(Color),
    Vector(Vec<f32>),
    Stops(Vec<Color>),
    /// A path relative to the manifest.
    Picture(String),
    Globs(Vec<String>),
}

impl Mix for Value {
    fn mix(&self, other: &Self, share: f32) -> Self {
        match (self, other) {
            (Self::Number(from), Self::Number(to)) => {
                Self::Number(from * (1.0 - f64::from(share)) + to * f64::from(share))
            }
            (Self::Color(from), Self::Color(to)) => Self::Color(from.mix(to, share)),
            (Self::Vector(from), Self::Vector(to)) if from.len() == to.len() => Self::Vector(
                from.iter()
                    .zip(to)
                    .map(|(from, to)| from.mix(to, share))
                    .collect(),
            ),
            (Self::Stops(from), Self::Stops(to)) if from.len() == to.len() => Self::Stops(
                from.iter()
                    .zip(to)
                    .map(|(from, to)| from.mix(to, share))
                    .collect(),
            ),
            _ => if share < 0.5 { self } else { other }.clone(),
        }
    }
}
