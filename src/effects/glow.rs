//! A glow's reach and radius.

use super::behaviour::Behaviour;

pub const BEHAVIOUR: Behaviour = Behaviour {
    defaults: |step| {
        step.number(
            "radius",
            if step.context.style.has_hard_edges {
                3.0
            } else {
                10.0
            },
        )
    },
    reach: |values| {
        if values.is("position", "inside") {
            0.0
        } else {
            values.number("radius")
        }
    },
    ..Behaviour::PLAIN
};
