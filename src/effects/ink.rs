//! Ink's reach and width.

use super::behaviour::Behaviour;

pub const BEHAVIOUR: Behaviour = Behaviour {
    defaults: |step| {
        step.number(
            "width",
            if step.context.style.has_hard_edges {
                1.0
            } else {
                1.5
            },
        )
    },
    reach: |values| {
        values
            .number("width")
            .max(values.number("width_far"))
            .max(1.0)
            / 2.0
    },
    needs_camera: true,
    ..Behaviour::KEEPS_OPACITY
};
