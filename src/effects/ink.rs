//! Ink's pass and reach.

use super::behaviour::{Behaviour, Pass};

pub const BEHAVIOUR: Behaviour = Behaviour {
    reach: |values| {
        values
            .number("width")
            .max(values.number("width_far"))
            .max(1.0)
            / 2.0
    },
    passes: |_| vec![Pass::new("find_steps")],
    needs_camera: true,
    reads_geometry: true,
    ..Behaviour::PLAIN
};
