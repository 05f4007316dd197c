//! Which values a result needs.

use wgpu::naga::FastHashMap;

use super::flow::{Dataflow, Id, Step};

/// A guard around fewer instructions than this costs more than it saves.
const FEWEST_GUARDED: usize = 5;

/// How often each value is used on the way to some results.
pub struct Uses {
    counts: Vec<u32>,
    /// For each step: whether it is a guard or a loop that is worth keeping.
    is_kept: Vec<bool>,
    /// The masks and values that are assigned to each cell.
    feeds: FastHashMap<Id, Vec<Id>>,
}

impl Uses {
    pub fn of(flow: &Dataflow, results: &[Id]) -> Self {
        let mut uses = Self {
            counts: vec![0; flow.nodes.len()],
            is_kept: vec![false; flow.steps.len()],
            feeds: FastHashMap::default(),
        };
        for step in &flow.steps {
            if let Step::Assign(assignments) = step {
                for one in assignments {
                    uses.feeds
                        .entry(one.cell)
                        .or_default()
                        .extend([one.mask, one.value]);
                }
            }
        }
        uses.mark(flow, results.to_vec());
        // The mask of a loop that is kept may fill a guard that was too small.
        while uses.keep_regions(flow) {}
        uses
    }

    pub fn count(&self, id: Id) -> u32 {
        self.counts[id as usize]
    }

    /// Whether the guard or the loop that starts at this step is to be run.
    pub fn is_kept(&self, step: usize) -> bool {
        self.is_kept[step]
    }

    /// The values that are used, in the order in which they were made.
    pub fn used(&self) -> impl Iterator<Item = Id> {
        (0..self.counts.len() as Id).filter(|&id| self.count(id) > 0)
    }

    fn mark(&mut self, flow: &Dataflow, mut pending: Vec<Id>) {
        while let Some(id) = pending.pop() {
            self.counts[id as usize] += 1;
            if self.count(id) == 1 {
                pending.extend(flow.node(id).operands());
                pending.extend(self.feeds.get(&id).into_iter().flatten());
            }
        }
    }

    /// Keeps each guard that has enough left inside, and every loop, so that one that never ends is always an error.
    /// Says whether it kept any more.
    fn keep_regions(&mut self, flow: &Dataflow) -> bool {
        let (mut open, mut instructions, mut has_kept_more) = (Vec::new(), 0, false);
        for (place, step) in flow.steps.iter().enumerate() {
            match *step {
                Step::Compute(id) => instructions += usize::from(self.count(id) > 0),
                Step::Assign(ref all) => {
                    instructions += all.iter().filter(|one| self.count(one.cell) > 0).count()
                }
                Step::Guard(_) | Step::Loop(..) => open.push((place, instructions)),
                Step::End | Step::Repeat(_) => {
                    let (start, before) = open.pop().expect("a region is open");
                    let inside = instructions - before;
                    let mask = match (&flow.steps[start], step) {
                        (_, &Step::Repeat(mask)) => mask,
                        (&Step::Guard(mask), _)
                            if inside >= FEWEST_GUARDED && flow.optimizations.guard_branches =>
                        {
                            mask
                        }
                        _ => continue,
                    };
                    if !std::mem::replace(&mut self.is_kept[start], true) {
                        self.mark(flow, vec![mask]);
                        has_kept_more = true;
                    }
                }
            }
        }
        has_kept_more
    }
}
