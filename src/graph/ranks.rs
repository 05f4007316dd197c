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
pub struct RankTables(Mutex<HashMap<usize, Arc<Vec<u16>>>>);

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
        let level = |bits: u32| {
            ((f32::from_bits(bits) * PATTERN_LEVELS as f32) as usize).min(PATTERN_LEVELS - 1)
        };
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
            let table = Arc::new(rank_table(counted.map(|(&bits, _)| level(bits))));
            lock(&self.0).entry(plane).or_insert(table).clone()
        });
        for word in pattern {
            *word = (f32::from(table[level(*word)]) / RANK_LEVELS as f32).to_bits();
        }
    }
}

/// The rank of each level among `levels`. Equal levels share the middle of their ranks, so a straight cut stays straight.
pub fn rank_table(levels: impl Iterator<Item = usize>) -> Vec<u16> {
    let mut counts = vec![0u32; PATTERN_LEVELS];
    let mut total = 0;
    levels.for_each(|level| {
        counts[level % PATTERN_LEVELS] += 1;
        total += 1;
    });
    let scale = (u64::from(RANK_LEVELS) << 31) / u64::max(total, 1);
    let mut below = 0;
    let rank = |count: u32| {
        // (below + count / 2) / total * RANK_LEVELS, in fixed point.
        let rank = ((2 * below + u64::from(count)) * scale) >> 32;
        below += u64::from(count);
        rank.min(u64::from(RANK_LEVELS) - 1) as u16
    };
    counts.into_iter().map(rank).collect()
}
