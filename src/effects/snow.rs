//! Snow's view of the sky, and the defaults that suit a model's size.

use super::behaviour::{Behaviour, Defaults, Fall, Form, SkyVisibility, Subject};
use crate::pixels::Color;
use crate::shader::{Value, Values};

pub const BEHAVIOUR: Behaviour = Behaviour {
    defaults,
    check,
    sky: Some(sky),
    form_on_meshes: |_| Form::AlwaysSurface,
    ..Behaviour::KEEPS_OPACITY
};

const COOL_WHITE: Color = Color([242.0 / 255.0, 246.0 / 255.0, 252.0 / 255.0, 1.0]);
/// In a model's units, which glTF takes for metres.
const PATCH_SIZE: f32 = 0.4;
/// The sizes of the models that share that patch size. A smaller or larger one has its own.
const USUAL_SIZES: [f32; 2] = [0.8, 20.0];
/// As a share of the patch size.
const THICKNESS: f64 = 0.2;

fn defaults(step: &mut Defaults) {
    step.value(
        "color",
        Value::Color(if step.is_set("texture") {
            Color::WHITE
        } else {
            COOL_WHITE
        }),
    );
    step.number("noise", f64::from(u8::from(step.is_set("noise_texture"))));
    if step.context.subject == Subject::Picture || step.is_set("noise_texture") {
        step.number(
            "noise_scale",
            if step.context.is_tileset { 2.0 } else { 7.0 },
        );
    }
    let is_level = step.context.subject != Subject::Picture || step.context.is_tileset;
    step.number("paths", f64::from(u8::from(is_level)));
    let size = step.context.model_size;
    // Modules must agree whatever their own sizes.
    let period = match step.values.get("tile").map(|tile| tile.at(0.0)) {
        Some(Value::Vector(axes)) => axes.into_iter().fold(0.0, f32::max),
        _ => 0.0,
    };
    let patch = if period > 0.0 {
        period / 10.0
    } else {
        let share = size / size.clamp(USUAL_SIZES[0], USUAL_SIZES[1]);
        // Below those it falls quickly to a fifth of the model, so that a bottle is not buried.
        PATCH_SIZE * share * share.clamp(0.4, 1.0)
    };
    step.number("patch_size", patch.into());
    // A smooth, shaded lip would hang over pixel art's squares.
    if step.context.subject == Subject::Texture && step.context.style.has_hard_edges {
        step.number("thickness", 0.0);
    }
    if let Value::Number(patch) = step.values["patch_size"].at(0.0) {
        step.number("thickness", THICKNESS * patch);
    }
}

fn check(values: &Values, _: Subject) -> Option<String> {
    (values.vector("tile").min_element() < 0.0).then(|| "`tile` cannot be negative".into())
}

/// Whether it lies as an opaque layer, and not by the formula.
fn is_layer(values: &Values) -> bool {
    values.number("crumble") > 0.0 || values.number("thickness") > 0.0
}

fn sky(values: &Values, moments: &[Values]) -> Option<SkyVisibility> {
    let up = values.direction("direction");
    if moments.iter().any(is_layer) {
        return Some(SkyVisibility::Deposit(fall(values)));
    }
    if values.get("tile").is_some() {
        // Rays would miss the next module. The formula judges slopes itself, and reads only the shelter of this.
        let fall = Fall {
            steepest: 0.05,
            occlusion: 1.0,
            spares_paths: false,
            ..fall(values)
        };
        return Some(SkyVisibility::Shelter(fall));
    }
    moments
        .iter()
        .any(|values| values.number("occlusion") > 0.0)
        .then_some(SkyVisibility::Rays { up })
}

pub(super) fn fall(values: &Values) -> Fall {
    let (patch_size, half) = (
        values.number("patch_size"),
        0.5_f32.powf(values.number("power").recip()),
    );
    Fall {
        up: values.direction("direction"),
        cell: 0.8 * values.number("thickness").max(0.12 * patch_size),
        steepest: values.number("falloff") * half - values.number("offset"),
        occlusion: values.number("occlusion"),
        crumble: values.number("crumble"),
        patch_size,
        seed: values.number("seed") as u32,
        period: values.vector("tile"),
        spares_paths: values.number("paths") >= 0.5,
        is_unbroken: values.number("amount") == 1.0
            && values.number("noise") == 0.0
            && values.get("texture").is_none(),
    }
}
