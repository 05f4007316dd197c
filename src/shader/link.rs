//! Several effects joined into one module, each under its own names.

use std::fmt::Write;

use super::{PRELUDE, names};

/// A module's text. Effect `n` declares its names as `step{n}_...`.
pub struct Linked {
    pub text: String,
    /// Where each effect's `Params` lie in the one uniform buffer, and last its size.
    pub offsets: Vec<usize>,
}

/// Joins effects, each given with the size of its `Params`, to the prelude and to `entry_points`.
pub fn link(effects: &[(&str, usize)], entry_points: &str) -> Linked {
    let mut text = String::new();
    let mut members = String::new();
    let mut offsets = vec![0];
    for (step, &(effect, params_size)) in effects.iter().enumerate() {
        let own = names::declared(effect);
        text += &names::rename(effect, |name| match name {
            _ if own.contains(&name) => Some(format!("step{step}_{name}")),
            "params" if params_size > 0 => Some(format!("steps.step{step}")),
            "STEP" => Some(step.to_string()),
            _ => None,
        });
        text.push('\n');
        if params_size > 0 {
            let _ = write!(members, "@align(16) step{step}: step{step}_Params, ");
        }
        offsets.push(offsets[step] + params_size.next_multiple_of(16));
    }
    // The padding gives the struct a member, and a size, when no effect has parameters.
    offsets[effects.len()] += 16;
    let _ = write!(
        text,
        "struct Steps {{ {members}padding: vec4f }}\n@group(0) @binding(0) var<uniform> steps: Steps;\n{PRELUDE}{entry_points}"
    );
    Linked { text, offsets }
}
