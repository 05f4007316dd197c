//! The defaults of `transform`, `wave`, `shatter` and `flames`, which suit the art's size, and how far they move it.

use glam::{Mat2, Vec2};

use super::behaviour::{Behaviour, Canvas, Defaults, Subject};
use crate::keyframe::Keyed;
use crate::shader::{Value, Values};

const SUITS_SIZE: Behaviour = Behaviour {
    suits_size: true,
    ..Behaviour::PLAIN
};

pub const TRANSFORM: Behaviour = Behaviour {
    overshoot,
    ..Behaviour::PLAIN
};

pub const WAVE: Behaviour = Behaviour {
    defaults: wave_defaults,
    check: |values, _| {
        let is_end_on = values.direction("direction").truncate().length() < 0.01;
        is_end_on.then(|| "a wave crosses a picture, so `direction` needs an x or a y".into())
    },
    ..SUITS_SIZE
};

pub const SHATTER: Behaviour = Behaviour {
    defaults: shatter_defaults,
    reach: |values| values.number("force") + values.extent("gravity"),
    ..SUITS_SIZE
};

pub const FLAMES: Behaviour = Behaviour {
    defaults: |step| step.length("height", 0.5, 4.0),
    ..SUITS_SIZE
};

/// How far the canvas's corners come to lie outside the canvas.
fn overshoot(values: &Values, Canvas { size, pivot }: Canvas) -> f32 {
    let pair = |name| values.vector(name).truncate();
    let matrix = Mat2::from_angle(values.number("rotation").to_radians())
        * Mat2::from_diagonal(pair("scale"));
    let beyond = |corner: Vec2| {
        let moved = pivot + pair("offset") + matrix * (corner * size - pivot);
        (-moved).max(moved - size).max_element()
    };
    let farthest = [Vec2::ZERO, Vec2::X, Vec2::Y, Vec2::ONE]
        .map(beyond)
        .into_iter()
        .fold(f32::MIN, f32::max);
    // A quarter turn's sines are not exact.
    farthest + values.number("shake") - 1e-3
}

fn wave_defaults(step: &mut Defaults) {
    let anchor = match step.values.get("anchor") {
        Some(Keyed::Fixed(Value::Choice(side))) => side.clone(),
        _ => "none".into(),
    };
    let away = match &*anchor {
        "top" => [0.0, -1.0],
        "left" => [1.0, 0.0],
        "right" => [-1.0, 0.0],
        _ => [0.0, 1.0],
    };
    step.value("direction", Value::Vector(away.into()));
    step.length("amplitude", 0.05, 1.0);
    step.length(
        "length",
        if anchor == "none" { 2.0 / 3.0 } else { 3.0 },
        8.0,
    );
}

fn shatter_defaults(step: &mut Defaults) {
    step.progress("amount");
    // A model covers less of its frame than a sprite does of its box.
    let pieces = match step.context.subject {
        Subject::Picture => (2.2 * step.context.art_size.sqrt())
            .round()
            .clamp(9.0, 24.0),
        _ => 32.0,
    };
    step.number("pieces", pieces.into());
    step.length("force", 0.4, 2.0);
    step.length("gravity", 1.0 / 3.0, 2.0);
}
