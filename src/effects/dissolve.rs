//! Dissolve's defaults, which follow from its other values and from the art.

use super::behaviour::{Behaviour, Defaults, Form, Subject};
use super::step::Step;
use crate::keyframe::Keyed;
use crate::shader::{Value, Values};

pub const BEHAVIOUR: Behaviour = Behaviour {
    defaults,
    check,
    reach: |values| {
        if values.number("embers") > 0.0 {
            EMBER_RISE * values.number("edge_width").max(1.0)
        } else {
            0.0
        }
    },
    // Sparks leave the surface, so they are drawn on the rendered picture.
    form_on_meshes: |step| {
        if has_embers(step) {
            Form::AlwaysImage
        } else {
            Form::SurfaceIfFirst
        }
    },
    ranks_surface: true,
    suits_size: true,
    ..Behaviour::KEEPS_OPACITY
};

/// How high sparks rise, in widths of the edge.
const EMBER_RISE: f32 = 9.0;

fn has_embers(step: &Step) -> bool {
    step.values
        .get("embers")
        .is_some_and(|embers| *embers != Keyed::Fixed(Value::Number(0.0)))
}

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
    let (is_pixel_art, size) = (
        step.context.style.has_hard_edges,
        f64::from(step.context.art_size),
    );
    let has_blocks =
        step.values.get("edge_style") == Some(&Keyed::Fixed(Value::Choice("pixel".into())));
    if has_blocks && !step.context.style.has_palette {
        step.number("edge", 0.05);
    }
    step.number(
        "char",
        if is_pixel_art || step.is_set("edge") {
            0.0
        } else {
            0.85
        },
    );
    // What stays unset, the shader suits to the picture's or the model's size.
    if step.context.subject != Subject::Texture {
        let width = match is_pixel_art {
            true => ((size + 8.0) / 24.0).floor().clamp(1.0, 3.0),
            false => (3.0 * (size / 128.0).powf(0.7)).max(1.5),
        };
        step.number("edge_width", width);
    }
    if !step.context.style.has_palette {
        // A model's holes also show the holes behind them, so it takes fewer.
        let blobs = match step.context.subject {
            Subject::Picture => (size / 14.0).sqrt(),
            Subject::View => (size / 24.0).sqrt(),
            Subject::Texture => 4.0,
        };
        step.number("scale", blobs.clamp(2.0, 4.0));
    }
    if step.context.subject != Subject::Picture {
        step.number("pixel_size", 4.0);
    }
}

fn check(values: &Values, subject: Subject) -> Option<String> {
    if values.is("pattern", "texture") && values.get("texture").is_none() {
        return Some("the `texture` pattern needs a `texture`".into());
    }
    if subject == Subject::Texture && values.number("embers") > 0.0 {
        return Some(
            "`embers` leave the surface, so they cannot be baked into a mesh's textures".into(),
        );
    }
    let is_directed = values.is("pattern", "direction") || values.get("pattern").is_none();
    let is_end_on = values.direction("direction").truncate().length() < 0.01;
    (subject == Subject::Picture && is_directed && is_end_on)
        .then(|| "a picture has no depth, so `direction` needs an x or a y".into())
}
