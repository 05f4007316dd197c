//! What `palette` needs of its two lists.

use super::behaviour::{Behaviour, Subject};
use crate::shader::{Value, Values};

pub const BEHAVIOUR: Behaviour = Behaviour {
    check,
    ..Behaviour::KEEPS_OPACITY
};

fn check(values: &Values, _: Subject) -> Option<String> {
    match (values.get("from"), values.get("colors")) {
        (_, None) => Some("`palette` needs `colors`".into()),
        (Some(Value::Stops(from)), Some(Value::Stops(colors))) if from.len() != colors.len() => {
            Some(format!(
                "`from` has {} colours and `colors` has {}, but a swap needs one for each",
                from.len(),
                colors.len()
            ))
        }
        _ => None,
    }
}
