//! Bloom's defaults, which depend on the steps before it.

use super::behaviour::{Behaviour, Defaults};

pub const BEHAVIOUR: Behaviour = Behaviour {
    defaults,
    ..Behaviour::PLAIN
};

fn defaults(step: &mut Defaults) {
    let follows_light = step
        .before
        .iter()
        .any(|name| matches!(*name, "dissolve" | "rim"));
    let spares_art = !follows_light && !step.is_set("threshold") && !step.is_set("on_art");
    if step.context.style.has_palette {
        step.number("on_art", f64::from(u8::from(step.is_set("threshold"))));
        step.number("radius", 3.0);
    }
    step.number("radius", 12.0);
    step.number("on_art", if spares_art { 0.1 } else { 1.0 });
    step.number("intensity", if spares_art { 1.6 } else { 0.8 });
    step.number("threshold", if follows_light { 1.0 } else { 0.5 });
}
