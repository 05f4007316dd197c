//! The keys of a step's `where` and `except`.

use std::sync::LazyLock;

use super::shape::{Keys, Shape, declare, number};
use crate::shader::{Bounds, Kind};

fn from_and_to(range: [f64; 2], slider: [f64; 2]) -> Shape {
    Shape::Fixed(Kind::Vector {
        length: 2,
        is_whole: false,
        bounds: Some(Bounds { range, slider }),
    })
}

#[rustfmt::skip]
pub static SELECTORS: Keys = LazyLock::new(|| declare((), [
    ("colors", Shape::Fixed(Kind::Palette), "These colours of the art as it was drawn: a list, or a palette's file."),
    ("tolerance", number(0.0, 1.0), "How far a colour may be from one of `colors`, where 1 is from black to white. Unless set, 0 on pixel art, and otherwise 0.05."),
    ("hue", from_and_to([-360.0, 720.0], [0.0, 360.0]), "Coloured pixels from one hue up to another, in degrees: `[340, 20]` is the reds. Never greys."),
    ("picture", Shape::Fixed(Kind::Picture), "What is white in this picture, in whose path `{name}` stands for the input's name. On a model it lies in the first UV set."),
    ("height", from_and_to([0.0, 1.0], [0.0, 1.0]), "From one height to another, where 0 is the foot of the art or model and 1 its top."),
    ("cells", Shape::Cells, "A sheet's cells, as numbers and ranges."),
    ("materials", Shape::Globs, "A model's materials."),
    ("nodes", Shape::Globs, "A model's nodes, with their children."),
]));
