//! Outline's reach.

use super::behaviour::Behaviour;
use crate::shader::Values;

pub const BEHAVIOUR: Behaviour = Behaviour {
    reach,
    ..Behaviour::KEEPS_OPACITY
};

fn reach(values: &Values) -> f32 {
    let (width, softness) = (values.number("width"), values.number("softness"));
    if values.is("position", "inside") {
        0.0
    } else if values.is("position", "center") {
        (width / 2.0).ceil() + softness
    } else {
        width + softness
    }
}
