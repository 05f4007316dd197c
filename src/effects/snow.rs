//! Snow's view of the sky, and its colour's default.

use super::Step;
use super::behaviour::{Behaviour, Form, Neighbours};
use crate::pixels::Color;
use crate::shader::Value;

pub const BEHAVIOUR: Behaviour = Behaviour {
    settle,
    sky: Some(|values| (values.number("occlusion") > 0.0).then(|| values.direction("direction"))),
    form_on_meshes: Form::AlwaysSurface,
    needs_peak_alpha: true,
    ..Behaviour::PLAIN
};

const COOL_WHITE: Color = Color([242.0 / 255.0, 246.0 / 255.0, 252.0 / 255.0, 1.0]);

fn settle(step: &mut Step, _: &Neighbours) {
    let is_textured = step.values.contains_key("texture");
    step.unless_set(
        "color",
        Value::Color(if is_textured {
            Color::WHITE
        } else {
            COOL_WHITE
        }),
    );
}
