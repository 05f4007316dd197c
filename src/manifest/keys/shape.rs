//! What a key of the manifest takes.

use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use crate::manifest::literal;
use crate::pixels::Color;
use crate::shader::{Bounds, Kind};

#[derive(Clone)]
pub struct Key {
    pub name: &'static str,
    pub description: &'static str,
    pub shape: Shape,
    pub default: Option<Json>,
}

#[derive(Clone)]
pub enum Shape {
    /// What an effect's parameter of this kind takes.
    Fixed(Kind),
    /// The same, or in a flipbook a keyframe.
    Moving(Kind),
    /// Width and height up to this limit, or one number for both.
    Size(u32),
    /// Left, top, right and bottom, or one number for all.
    Borders,
    /// Numbers of cells, and ranges of them.
    Cells,
    /// A frame's number, or true for the first frame.
    Frame,
    /// A size such as `"2 MB"`.
    Bytes,
    Resolutions,
    /// Two numbers, or one of [`PIVOT_WORDS`].
    Pivot,
    /// Pictures' paths, by glob.
    Pictures,
    /// Picture formats, each a word or a table of these keys.
    Images(Vec<Key>),
    /// A picture's path, which may hold `{name}`, or `auto`.
    NormalMap,
    /// The path of a file with one of these extensions.
    File(Vec<&'static str>),
    /// Tables of these keys, of which the first two must be set.
    List(Vec<Key>),
    /// One of these words, or a list of them.
    Words(Vec<&'static str>),
    /// One glob, or a list of them.
    Globs,
    /// The same, or true or false.
    ToggleOrGlobs,
    /// One name, or a list of them.
    Names,
    Text,
    Table(Vec<Key>),
    /// Tables of these keys, by name.
    Tables(Vec<Key>),
    Recipe,
    /// Recipes by name.
    Recipes,
    /// By name, each a recipe or a table of these keys.
    Variants(Vec<Key>),
    Inputs,
    Targets(Family),
}

impl Shape {
    /// A number whose slider offers only this part of its range.
    pub fn slider(mut self, least: f64, greatest: f64) -> Self {
        if let Self::Fixed(Kind::Number(bounds) | Kind::Integer(bounds))
        | Self::Moving(Kind::Number(bounds)) = &mut self
        {
            bounds.slider = [least, greatest];
        }
        self
    }
}

pub const PIVOT_WORDS: [&str; 2] = ["origin", "ground"];

/// A kind of target.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    Atlas,
    Texture,
    Flipbook,
    Copy,
}

impl Family {
    pub const ALL: [Self; 4] = [Self::Atlas, Self::Texture, Self::Flipbook, Self::Copy];

    pub fn name(self) -> &'static str {
        match self {
            Self::Atlas => "atlas",
            Self::Texture => "texture",
            Self::Flipbook => "flipbook",
            Self::Copy => "copy",
        }
    }
}

pub type Keys = std::sync::LazyLock<Vec<Key>>;

type Row = (&'static str, Shape, &'static str);

pub fn declare(defaults: impl Serialize, rows: impl IntoIterator<Item = Row>) -> Vec<Key> {
    // Through text, so that the `f32` 0.7 does not become 0.699999988.
    let defaults = serde_json::to_string(&defaults).unwrap_or_default();
    let defaults: Json = serde_json::from_str(&defaults).unwrap_or_default();
    let key = |(name, shape, description): Row| Key {
        name,
        description,
        default: match (&shape, &defaults[name]) {
            (_, Json::Null | Json::Object(_)) => None,
            (Shape::Moving(Kind::Color), color) => {
                Color::deserialize(color).ok().map(literal::of_color)
            }
            (_, default) => Some(literal::tidied(default)),
        },
        shape,
    };
    rows.into_iter().map(key).collect()
}

fn between(least: f64, greatest: f64) -> Bounds {
    Bounds {
        range: [least, greatest],
        slider: [least, greatest],
    }
}

pub fn whole(least: u32, greatest: u32) -> Shape {
    Shape::Fixed(Kind::Integer(between(least.into(), greatest.into())))
}

pub fn number(least: f64, greatest: f64) -> Shape {
    Shape::Fixed(Kind::Number(between(least, greatest)))
}

pub fn moving(least: f64, greatest: f64) -> Shape {
    Shape::Moving(Kind::Number(between(least, greatest)))
}

pub fn choice(words: &[&str]) -> Shape {
    let words = words.iter().map(|word| word.to_string()).collect();
    Shape::Fixed(Kind::Choice { words })
}

pub fn rate() -> Shape {
    number(0.01, 1000.0).slider(1.0, 60.0)
}

pub const TOGGLE: Shape = Shape::Fixed(Kind::Toggle);
