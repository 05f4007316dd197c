//! Histogram equalisation of a pattern over what is visible, so that equal steps of a threshold pass equal shares.

use crate::shader::interface::{PATTERN_LEVELS, PATTERN_VISIBLE, RANK_LEVELS};

pub struct Ranks {
    /// The rank of each of the pattern's values.
    pub table: Vec<u32>,
}

impl Ranks {
    /// Ranks the visible values of a pattern, or all of them if none is visible. Equal values share
    /// the middle of their ranks, so a straight cut stays straight.
    pub fn of(pattern: &[u32]) -> Self {
        let any_visible = pattern.iter().any(|word| word & PATTERN_VISIBLE != 0);
        let mut table = vec![0; PATTERN_LEVELS];
        let mut total = 0;
        for word in pattern {
            let counts = u32::from(word & PATTERN_VISIBLE != 0 || !any_visible);
            // The remainder drops the flag.
            table[*word as usize % PATTERN_LEVELS] += counts;
            total += u64::from(counts);
        }
        let scale = (u64::from(RANK_LEVELS) << 31) / total.max(1);
        let mut below = 0;
        for entry in &mut table {
            let count = u64::from(*entry);
            // (below + count / 2) / total * RANK_LEVELS, in fixed point.
            *entry = (((2 * below + count) * scale) >> 32).min(u64::from(RANK_LEVELS) - 1) as u32;
            below += count;
        }
        Self { table }
    }

    pub fn apply(&self, pattern: &mut [u32]) {
        for word in pattern {
            *word = self.table[*word as usize % PATTERN_LEVELS];
        }
    }
}
