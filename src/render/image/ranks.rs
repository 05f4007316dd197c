//! Histogram equalisation of a pattern over what is visible, so that equal steps of a threshold pass equal shares.

use std::sync::{Arc, OnceLock};

use crate::shader::interface::{PATTERN_LEVELS, PATTERN_VISIBLE, RANK_LEVELS};

/// The order of one frame's pattern. It is found when first needed, so that the thread that draws can leave it to others.
pub struct Ranks {
    pattern: Arc<Vec<u32>>,
    table: OnceLock<Vec<u16>>,
}

impl Ranks {
    pub fn new(pattern: Arc<Vec<u32>>) -> Self {
        Self {
            pattern,
            table: OnceLock::new(),
        }
    }

    /// The rank of each pixel of that pattern, or of another frame's.
    pub fn apply(&self, pattern: &[u32]) -> Vec<u16> {
        let table = self.table.get_or_init(|| rank_table(&self.pattern));
        pattern
            .iter()
            .map(|&word| table[word as usize % PATTERN_LEVELS])
            .collect()
    }
}

/// The rank of each value among the visible ones of a pattern, or all of them if none is visible. Equal values share
/// the middle of their ranks, so a straight cut stays straight.
pub fn rank_table(pattern: &[u32]) -> Vec<u16> {
    let any_visible = pattern.iter().any(|word| word & PATTERN_VISIBLE != 0);
    let mut counts = vec![0; PATTERN_LEVELS];
    let mut total = 0;
    for word in pattern {
        let is_counted = u32::from(word & PATTERN_VISIBLE != 0 || !any_visible);
        // The remainder drops the flag.
        counts[*word as usize % PATTERN_LEVELS] += is_counted;
        total += u64::from(is_counted);
    }
    let scale = (u64::from(RANK_LEVELS) << 31) / total.max(1);
    let mut below = 0;
    let rank = |count: u32| {
        // (below + count / 2) / total * RANK_LEVELS, in fixed point.
        let rank = ((2 * below + u64::from(count)) * scale) >> 32;
        below += u64::from(count);
        rank.min(u64::from(RANK_LEVELS) - 1) as u16
    };
    counts.into_iter().map(rank).collect()
}
