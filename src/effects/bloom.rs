//! Bloom's coarse passes, and its threshold's default.

use super::Step;
use super::behaviour::{Behaviour, Neighbours, Pass};
use crate::shader::{Value, Values};

pub const BEHAVIOUR: Behaviour = Behaviour {
    settle,
    reach: |values| values.number("radius"),
    passes: |_| {
        let coarse = |function| Pass {
            shrink: |values| [cell_side(values); 2],
            is_wide: true,
            ..Pass::new(function)
        };
        vec![coarse("bright"), coarse("blur")]
    },
    is_translucent: true,
    ..Behaviour::PLAIN
};

fn cell_side(values: &Values) -> u32 {
    ((values.number("radius") as u32 + 3) / 6).max(1)
}

fn settle(step: &mut Step, neighbours: &Neighbours) {
    let follows_light = neighbours
        .before
        .iter()
        .any(|step| matches!(&*step.effect.name, "dissolve" | "rim"));
    step.unless_set(
        "threshold",
        Value::Number(if follows_light { 1.0 } else { 0.5 }),
    );
}
