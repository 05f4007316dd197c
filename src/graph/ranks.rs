//! Histogram equalisation of a pattern over what is visible, so that equal steps of a threshold pass equal shares.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use super::source::Alphas;
use crate::files::lock;
use crate::pixels::Timeline;
use crate::shader::interface::{PATTERN_LEVELS, RANK_LEVELS};

/// The tables of the frames of one run of time, by plane.
///
/// The first frame that is drawn makes each table and the rest use it, so that what a threshold has removed stays gone
/// while the source moves.
#[derive(Default)]
pub struct RankTables(Mutex<HashMap<usize, Arc<Ranks>>>);

impl RankTables {
    /// Empty tables for each run of `timeline`, or none if the recipe does not run over time.
    pub fn for_each_run(timeline: &Timeline) -> Vec<Self> {
        let runs = timeline.specs.iter().map(|spec| spec.run + 1).max();
        let runs = runs.filter(|_| timeline.is_timed).unwrap_or(0);
        (0..runs).map(|_| Self::default()).collect()
    }

    /// Replaces each value of a pattern, a float from 0 to 1, by its rank, which is also a float from 0 to 1.
    /// The pattern has rows of `width`, and `alphas` gives the picture that lies in the middle of it.
    pub fn equalize(
        &self,
        plane: usize,
        pattern: &mut [u32],
        width: usize,
        alphas: impl FnOnce() -> Alphas,
    ) {
        for word in &mut *pattern {
            let level = (f32::from_bits(*word) * PATTERN_LEVELS as f32) as u32;
            *word = level.min(PATTERN_LEVELS as u32 - 1);
        }
        let known = lock(&self.0).get(&plane).cloned();
        let table = known.unwrap_or_else(|| {
            let alphas = alphas();
            let margin = (width - alphas.width) / 2;
            let rows = pattern
                .chunks_exact(width)
                .skip(margin)
                .zip(alphas.bytes.chunks_exact(alphas.width));
            let pixels = rows.flat_map(|(row, alphas)| row[margin..].iter().zip(alphas));
            let is_empty = alphas.bytes.iter().all(|&alpha| alpha == 0);
            let counted = pixels.filter(|&(_, &alpha)| alpha > 0 || is_empty);
            let table = Arc::new(Ranks::new(counted.map(|(&level, _)| level as usize)));
            lock(&self.0).entry(plane).or_insert(table).clone()
        });
        for word in pattern {
            *word = (f32::from(table.of(*word as usize)) / RANK_LEVELS as f32).to_bits();
        }
    }
}

/// The rank of each level of a pattern. Equal levels share the middle of their ranks, so a straight cut stays straight.
pub struct Ranks {
    /// How many pixels lie below each level, and then how many there are in all.
    below: Vec<u32>,
    /// Half of [`RANK_LEVELS`] over the number of pixels, in fixed point.
    scale: u64,
}

impl Ranks {
    pub fn new(levels: impl Iterator<Item = usize>) -> Self {
        let mut below = vec![0u32; PATTERN_LEVELS + 1];
        levels.for_each(|level| below[level % PATTERN_LEVELS] += 1);
        let mut total = 0;
        for count in &mut below {
            total += std::mem::replace(count, total);
        }
        let scale = (u64::from(RANK_LEVELS) << 31) / u64::from(total.max(1));
        Self { below, scale }
    }

    /// A small sprite has fewer pixels than there are levels, so a rank is found only when it is asked for.
    #[inline]
    pub fn of(&self, level: usize) -> u16 {
        let [from, to] = [level, level + 1].map(|level| u64::from(self.below[level]));
        (((from + to) * self.scale) >> 32).min(u64::from(RANK_LEVELS) - 1) as u16
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Random;

    #[test]
    fn a_rank_is_the_share_that_lies_below_the_middle_of_its_level() {
        for seed in 0..20 {
            let random = &mut Random(seed);
            let (spread, last) = (1 << random.below(15), PATTERN_LEVELS - 1);
            let count = 1 + random.below(300);
            let levels = Vec::from_iter((0..count).map(|_| last - random.below(spread) as usize));
            let ranks = Ranks::new(levels.iter().copied());
            for &level in levels.iter().chain(&[0, last]) {
                let halves = |&other: &usize| f64::from(level.cmp(&other) as i8 + 1);
                let share = levels.iter().map(halves).sum::<f64>() / f64::from(2 * count);
                let miss = share * f64::from(RANK_LEVELS) - f64::from(ranks.of(level));
                assert!((-0.001..1.001).contains(&miss), "{seed}");
            }
        }
    }
}
