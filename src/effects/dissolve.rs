//! Dissolve's defaults, which follow from its other values and from the art.

use super::behaviour::{Behaviour, Defaults, Subject};
use crate::keyframe::Keyed;
use crate::shader::{Value, Values};

pub const BEHAVIOUR: Behaviour = Behaviour {
    defaults,
    check,
    ranks_surface: true,
    ..Behaviour::KEEPS_OPACITY
};

fn defaults(step: &mut Defaults) {
    step.progress("amount");
    let implied = ["texture", "direction"]
        .into_iter()
        .find(|name| step.is_set(name));
    step.value("pattern", Value::Choice(implied.unwrap_or("noise").into()));
    step.value("direction", Value::Vector(vec![0.0, -1.0, 0.0]));
    let is_texture = step.values["pattern"] == Keyed::Fixed(Value::Choice("texture".into()));
    step.number("noise", if is_texture { 0.0 } else { 0.25 });
    step.number(
        "edge_intensity",
        if step.after.contains(&"bloom") {
            4.0
        } else {
            1.0
        },
    );
    // What stays unset, the shader suits to the picture's size.
    if !step.context.style.has_palette {
        step.number("edge", 0.05);
        step.number("scale", 4.0);
    }
    if step.context.subject != Subject::Picture {
        step.number("pixel_size", 4.0);
    }
}

fn check(values: &Values, subject: Subject) -> Option<String> {
    if values.is("pattern", "texture") && values.get("texture").is_none() {
        return Some("the `texture` pattern needs a `texture`".into());
    }
    let is_directed = values.is("pattern", "direction") || values.get("pattern").is_none();
    let is_end_on = values.direction("direction").truncate().length() < 0.01;
    (subject == Subject::Picture && is_directed && is_end_on)
        .then(|| "a picture has no depth, so `direction` needs an x or a y".into())
}
