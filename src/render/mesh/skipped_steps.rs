//! Which steps skip which of a model's materials and nodes.

use crate::effects::{Selectors, Step};
use crate::plan::names::NameGlobs;
use crate::scene::{Scene, material_name};

/// A bit for each step that is skipped.
pub struct SkippedSteps {
    pub by_material: Vec<u64>,
    pub by_node: Vec<u64>,
}

/// A step's index, its globs, and `true` if the step acts on what they match or `false` if on the rest.
type Limit = (usize, NameGlobs, bool);

impl SkippedSteps {
    pub fn new(scene: &Scene, steps: &[Step]) -> Self {
        let own = steps
            .iter()
            .enumerate()
            .filter_map(|(bit, step)| Some((bit, NameGlobs::new(step.materials()?), true)));
        let materials = Vec::from_iter(limits(steps, |table| &table.materials).chain(own));
        let nodes = Vec::from_iter(limits(steps, |table| &table.nodes));
        let by_material = scene.materials.iter().enumerate().map(|(index, material)| {
            skipped(&materials, |globs| {
                globs.matches(&material_name(&material.name, index))
            })
        });
        let by_node = (0..scene.nodes.len()).map(|node| {
            let upwards = || std::iter::successors(Some(node), |&node| scene.nodes[node].parent);
            skipped(&nodes, |globs| {
                upwards()
                    .find_map(|node| globs.verdict(&scene.nodes[node].name))
                    .unwrap_or(globs.matches(""))
            })
        });
        Self {
            by_material: by_material.collect(),
            by_node: by_node.collect(),
        }
    }
}

fn limits(
    steps: &[Step],
    globs_of: fn(&Selectors) -> &Option<Vec<String>>,
) -> impl Iterator<Item = Limit> {
    let selections = steps
        .iter()
        .enumerate()
        .filter_map(|(bit, step)| Some((bit, step.selection.as_ref()?)));
    selections.flat_map(move |(bit, selection)| {
        let tables = [(&selection.within, true), (&selection.except, false)].into_iter();
        tables.filter_map(move |(table, acts)| {
            Some((bit, NameGlobs::new(globs_of(table).as_ref()?), acts))
        })
    })
}

fn skipped(limits: &[Limit], matches: impl Fn(&NameGlobs) -> bool) -> u64 {
    limits.iter().fold(0, |bits, (bit, globs, acts)| {
        bits | u64::from(matches(globs) != *acts) << bit
    })
}
