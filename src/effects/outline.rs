//! Outline's reach, and the passes that its width needs.

use super::behaviour::{Behaviour, Pass};
use crate::shader::Values;

/// Matches `STRIDE` in the shader.
const STRIDE: u32 = 8;

pub const BEHAVIOUR: Behaviour = Behaviour {
    reach,
    passes,
    on_cpu: Some(|values, _| super::outline_cpu::kernel(values)),
    ..Behaviour::KEEPS_OPACITY
};

fn reach(values: &Values) -> f32 {
    let (width, softness) = (values.number("width"), values.number("softness"));
    if values.is("position", "inside") {
        0.0
    } else if values.is("position", "center") {
        (width / 2.0).ceil() + softness
    } else {
        width + softness
    }
}

fn passes(moments: &[Values]) -> Vec<Pass> {
    let mut passes = vec![Pass::new("cover"), Pass::new("rows")];
    let is_wide =
        |values: &Values| values.number("width").ceil() + values.number("softness") > STRIDE as f32;
    if moments.iter().any(is_wide) {
        passes.extend([
            Pass::new("wide_rows"),
            Pass {
                shrink: |_| [1, STRIDE],
                ..Pass::new("blocks")
            },
        ]);
    }
    passes
}
