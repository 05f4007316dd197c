//! What `palette` needs of its two lists.

use super::behaviour::{Behaviour, Form, Subject};
use crate::shader::{Value, Values};

pub const BEHAVIOUR: Behaviour = Behaviour {
    check,
    // Light would change the colours that a swap looks for, while the nearest colours are wanted of the lit picture.
    form_on_meshes: |step| {
        if step.values.contains_key("from") {
            Form::SurfaceIfFirst
        } else {
            Form::AlwaysImage
        }
    },
    ..Behaviour::KEEPS_OPACITY
};

fn check(values: &Values, subject: Subject) -> Option<String> {
    match (values.get("from"), values.get("colors")) {
        (_, None) => Some("`palette` needs `colors`".into()),
        (Some(Value::Stops(from)), Some(Value::Stops(colors))) if from.len() != colors.len() => {
            Some(format!(
                "`from` has {} colours and `colors` has {}, but a swap needs one for each",
                from.len(),
                colors.len()
            ))
        }
        (None, _) if subject == Subject::Texture && values.number("dither") > 0.0 => {
            Some("`dither` works on a picture, and cannot be baked into a mesh's textures".into())
        }
        _ => None,
    }
}
