//! A shine's progress over time.

use super::behaviour::Behaviour;

pub const BEHAVIOUR: Behaviour = Behaviour {
    defaults: |step| step.progress("position"),
    ..Behaviour::KEEPS_OPACITY
};
