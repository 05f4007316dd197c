//! Several effects joined into one module, each under its own names.

use std::collections::BTreeSet;
use std::fmt::Write;

use super::names::{self, STEPS_UNIFORM, linked_name};
use super::prelude::PRELUDE;
use super::reflect::Analysis;

/// Where every step's `Params` lie.
#[derive(Clone, Copy)]
pub enum Space {
    Uniform,
    /// In a variable that the entry point fills.
    Private,
}

/// Joins effects, each given with the size of its `Params`, to the prelude and to `entry_points`.
/// In `struct Steps` each effect's `Params` start at the next multiple of 16 bytes, and 16 more bytes end it.
pub fn link(effects: &[(&Analysis, usize)], entry_points: &str, space: Space) -> String {
    let (mut text, mut members) = (String::new(), String::new());
    let mut directives = BTreeSet::new();
    for (step, &(analysis, params_size)) in effects.iter().enumerate() {
        let effect = &*analysis.text;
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
    }
    let variable = match space {
        Space::Uniform => "@group(0) @binding(0) var<uniform>",
        Space::Private => "var<private>",
    };
    // The padding gives the struct a member, and a size, when no effect has parameters.
    let uniform =
        format!("struct Steps {{ {members}padding: vec4f }}\n{variable} {STEPS_UNIFORM}: Steps;\n");
    [
        &String::from_iter(directives),
        &text,
        &uniform,
        &*PRELUDE,
        entry_points,
    ]
    .concat()
}
