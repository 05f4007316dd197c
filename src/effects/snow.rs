//! Snow's view of the sky, and its colour's default.

use super::behaviour::{Behaviour, Defaults, Form};
use crate::pixels::Color;
use crate::shader::Value;

pub const BEHAVIOUR: Behaviour = Behaviour {
    defaults,
    sky: Some(|values| (values.number("occlusion") > 0.0).then(|| values.direction("direction"))),
    form_on_meshes: Form::AlwaysSurface,
    ..Behaviour::KEEPS_COVER
};

const COOL_WHITE: Color = Color([242.0 / 255.0, 246.0 / 255.0, 252.0 / 255.0, 1.0]);

fn defaults(step: &mut Defaults) {
    step.value(
        "color",
        Value::Color(if step.is_set("texture") {
            Color::WHITE
        } else {
            COOL_WHITE
        }),
    );
}
