//! Dissolve's ranked pattern, and the defaults that follow from its other values.

use super::behaviour::{Behaviour, Neighbours, Pass};
use super::{Step, Subject};
use crate::keyframe::{Ease, Keyed};
use crate::shader::Value;

pub const BEHAVIOUR: Behaviour = Behaviour {
    settle,
    misfit,
    passes: |_| vec![Pass::new("field")],
    ranked_by: &["direction", "scale", "noise", "seed", "pixel_size"],
    shows_inside: true,
    cuts_holes: true,
    ..Behaviour::PLAIN
};

fn settle(step: &mut Step, neighbours: &Neighbours) {
    let amount = match neighbours.is_flipbook {
        true => Keyed::Moving {
            from: Value::Number(0.0),
            to: Value::Number(1.0),
            ease: Ease::Linear,
        },
        false => Keyed::Fixed(Value::Number(0.5)),
    };
    step.values.entry("amount".into()).or_insert(amount);

    let implied = ["texture", "direction"]
        .into_iter()
        .find(|&name| step.values.contains_key(name));
    step.unless_set("pattern", Value::Choice(implied.unwrap_or("noise").into()));
    step.unless_set("direction", Value::Vector(vec![0.0, -1.0, 0.0]));
    let is_texture = step.at(0.0).is("pattern", "texture");
    step.unless_set("noise", Value::Number(if is_texture { 0.0 } else { 0.25 }));

    let glows = neighbours
        .after
        .iter()
        .any(|step| step.effect.name == "bloom");
    step.unless_set(
        "edge_intensity",
        Value::Number(if glows { 4.0 } else { 1.0 }),
    );
}

fn misfit(step: &Step, subject: Subject) -> Option<&'static str> {
    let values = step.at(0.0);
    if values.is("pattern", "texture") && values.get("texture").is_none() {
        return Some("the `texture` pattern needs a `texture`");
    }
    let is_directed = values.is("pattern", "direction") || values.get("pattern").is_none();
    let is_end_on = values.direction("direction").truncate().length() < 0.01;
    (subject == Subject::Picture && is_directed && is_end_on)
        .then_some("a picture has no depth, so `direction` needs an x or a y")
}
