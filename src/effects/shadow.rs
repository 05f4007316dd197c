//! A drop shadow's blur pass, and the defaults that suit the art.

use super::behaviour::{Behaviour, Defaults, Pass};
use crate::shader::Value;

pub const BEHAVIOUR: Behaviour = Behaviour {
    defaults,
    passes: |_| vec![Pass::new("blur")],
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
