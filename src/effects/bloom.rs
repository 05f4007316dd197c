//! Bloom's coarse passes, and the defaults that depend on what it follows.

use super::behaviour::{Behaviour, Defaults, Pass};
use crate::shader::Values;

pub const BEHAVIOUR: Behaviour = Behaviour {
    defaults,
    passes: |_| {
        let coarse = |function| Pass {
            shrink: |values| [cell_side(values); 2],
            is_wide: true,
            ..Pass::new(function)
        };
        vec![coarse("bright"), coarse("blur_across"), coarse("blur_down")]
    },
    on_cpu: Some(|values, _| super::bloom_cpu::kernel(values, cell_side(values))),
    ..Behaviour::PLAIN
};

fn cell_side(values: &Values) -> u32 {
    ((values.number("radius") as u32 + 3) / 6).max(1)
}

fn defaults(step: &mut Defaults) {
    let follows_light = step
        .before
        .iter()
        .any(|name| matches!(*name, "dissolve" | "rim"));
    let spares_art = !follows_light && !step.is_set("threshold") && !step.is_set("on_art");
    step.number("on_art", if spares_art { 0.1 } else { 1.0 });
    step.number("intensity", if spares_art { 1.6 } else { 0.8 });
    step.number("threshold", if follows_light { 1.0 } else { 0.5 });
}
