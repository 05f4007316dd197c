//! A drop shadow's defaults, which suit the art.

use super::behaviour::{Behaviour, Defaults};
use crate::shader::Value;

pub const BEHAVIOUR: Behaviour = Behaviour {
    defaults,
    ..Behaviour::PLAIN
};

fn defaults(step: &mut Defaults) {
    let (offset, softness) = if step.context.style.has_hard_edges {
        ([1.0, 1.0], 0.0)
    } else {
        ([3.0, 4.0], 4.0)
    };
    step.value("offset", Value::Vector(offset.into()));
    step.number("softness", softness);
}
