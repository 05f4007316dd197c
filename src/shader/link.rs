//! Several effects joined into one module, each under its own names.

use std::collections::BTreeSet;
use std::fmt::Write;

use super::names::{self, STEPS_UNIFORM, linked_name};
use super::prelude::PRELUDE;
use super::reflect::Analysis;

pub struct Linked {
    pub text: String,
    /// Where each effect's `Params` lie in the one uniform buffer, and last its size.
    pub offsets: Vec<usize>,
}

/// Joins effects, each given with the size of its `Params`, to the prelude and to `entry_points`.
pub fn link(effects: &[(&str, &Analysis, usize)], entry_points: &str) -> Linked {
    let (mut text, mut members, mut offsets) = (String::new(), String::new(), vec![0]);
    let mut directives = BTreeSet::new();
    for (step, &(effect, analysis, params_size)) in effects.iter().enumerate() {
        let hoisted = names::directives(effect);
        directives.extend(hoisted.iter().map(|span| &effect[span.clone()]));
        let mut edits = names::renames(effect, step);
        edits.extend(
            hoisted
                .into_iter()
                .chain(names::override_ids(effect))
                .map(|span| (span, String::new())),
        );
        edits.extend(
            analysis
                .params_uses
                .iter()
                .map(|span| (span.clone(), format!("{STEPS_UNIFORM}.step{step}"))),
        );
        edits.sort_by_key(|(span, _)| span.start);
        text += &(names::apply(effect, &edits) + "\n");
        if params_size > 0 {
            let _ = write!(
                members,
                "@align(16) step{step}: {}, ",
                linked_name(step, "Params")
            );
        }
        offsets.push(offsets[step] + params_size.next_multiple_of(16));
    }
    // The padding gives the struct a member, and a size, when no effect has parameters.
    offsets[effects.len()] += 16;
    let uniform = format!(
        "struct Steps {{ {members}padding: vec4f }}\n@group(0) @binding(0) var<uniform> {STEPS_UNIFORM}: Steps;\n"
    );
    Linked {
        text: [
            &String::from_iter(directives),
            &text,
            &uniform,
            &*PRELUDE,
            entry_points,
        ]
        .concat(),
        offsets,
    }
}
