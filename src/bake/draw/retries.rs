//! Decides which tasks are tried again after the device is lost.

use std::collections::{HashMap, HashSet};

use crate::files::Digest;

/// How many retries with one recipe may lose the device before its other inputs fail untried. Each loss may restart the
/// graphics driver, so a bad shader must not be tried on hundreds of inputs.
const MOST_LOSSES: usize = 3;

/// Each task of a lost batch is drawn once more, alone, so that only those at fault fail.
#[derive(Default)]
pub struct Retries {
    tasks: HashSet<usize>,
    /// How many second tries were lost, by the id of their method.
    losses: HashMap<Digest, usize>,
}

impl Retries {
    pub fn is_second_try(&self, task: usize) -> bool {
        self.tasks.contains(&task)
    }

    /// Records that the device was lost while it drew `task`. Returns whether to retry the task.
    pub fn note_loss(&mut self, task: usize, method: Digest) -> bool {
        let is_first = self.tasks.insert(task);
        if !is_first {
            *self.losses.entry(method).or_default() += 1;
        }
        is_first
    }

    /// Whether `MOST_LOSSES` retries with this method have lost the device, so that no more of its tasks are drawn.
    pub fn has_given_up(&self, method: Digest) -> bool {
        self.losses.get(&method) >= Some(&MOST_LOSSES)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_method_that_keeps_losing_the_device_is_given_up() {
        let [harmful, harmless] = ["harmful", "harmless"].map(Digest::of);
        let mut retries = Retries::default();
        for task in 0..20 {
            let method = if task < 10 { harmful } else { harmless };
            assert!(retries.note_loss(task, method) && retries.is_second_try(task));
        }
        for task in 0..MOST_LOSSES {
            assert!(!retries.has_given_up(harmful));
            assert!(!retries.note_loss(task, harmful));
        }
        assert!(retries.has_given_up(harmful) && !retries.has_given_up(harmless));
        assert!(!retries.is_second_try(20));
    }
}
