//! A whole dissolve from a few draws.
//!
//! When only `amount` moves, a pixel is untouched, then edge for a frame or two, then gone. So the
//! shader draws each pixel as it is 1, 2, ... frames before it goes, and once untouched, and the
//! frames are dealt out of those layers by rank.

use std::ops::RangeInclusive;

use rayon::prelude::*;

use super::ranks::RANK_LEVELS;
use crate::effects::Step;
use crate::shader::Values;

pub struct Sweep {
    /// The rank below which pixels are gone, and the moment at which that holds, in rising order.
    cuts: Vec<(u32, usize)>,
    /// How many of `cuts` come from an `amount` of exactly 0, which has no edge.
    untouched: usize,
    /// For each rank, how many of `cuts` leave it.
    lives: Vec<u32>,
    /// The most frames for which any pixel is edge.
    edge_layers: usize,
}

impl Sweep {
    /// `None` unless the step is such a dissolve, and this saves work.
    pub fn of(step: &Step, moments: &[Values]) -> Option<Self> {
        let keyed = step.values.keys().filter(|name| step.is_keyed(name));
        if step.effect.behaviour.ranked_by.is_empty() || !keyed.eq(["amount"]) {
            return None;
        }
        let as_rank = |share: f32| (share * RANK_LEVELS as f32).round_ties_even() as u32;
        let amount = |moment: usize| moments[moment].number("amount");
        let mut order: Vec<usize> = (0..moments.len()).collect();
        order.sort_by(|&one, &other| amount(one).total_cmp(&amount(other)));
        let cuts: Vec<(u32, usize)> = order
            .iter()
            .map(|&moment| (as_rank(amount(moment)), moment))
            .collect();
        let untouched = order.partition_point(|&moment| amount(moment) <= 0.0);

        let width = as_rank(moments[0].number("edge"));
        let within_edge =
            |first: usize| cuts[first..].partition_point(|cut| cut.0 < cuts[first].0 + width);
        let edge_layers = (0..cuts.len()).map(within_edge).max()?;
        let life = |rank: u64| cuts.partition_point(|cut| u64::from(cut.0) <= rank) as u32;
        let lives = (0..RANK_LEVELS).map(life).collect();
        (2 * (edge_layers + 1) <= cuts.len()).then_some(Self {
            lives,
            cuts,
            untouched,
            edge_layers,
        })
    }

    /// The edge layers, then the untouched one.
    pub fn layers(&self) -> RangeInclusive<usize> {
        0..=self.edge_layers
    }

    /// The moment whose parameters draw every layer.
    pub fn drawn_moment(&self) -> usize {
        self.cuts[self.cuts.len() - 1].1
    }

    /// Ranks that lie as far past the drawn moment's cut as the true ones lie past the layer's.
    pub fn ranks_for_layer(&self, layer: usize, ranks: &[Vec<u32>]) -> Vec<Vec<u32>> {
        let drawn_cut = self.cuts[self.cuts.len() - 1].0;
        let shifted = |&rank: &u32| match self.edge_frame(layer, rank) {
            Some(frame) => drawn_cut + rank - self.cuts[frame].0,
            None => drawn_cut + 2 * RANK_LEVELS as u32,
        };
        ranks
            .par_iter()
            .map(|ranks| ranks.iter().map(shifted).collect())
            .collect()
    }

    /// The index into `cuts` of the frame in which a layer shows a pixel of this rank.
    fn edge_frame(&self, layer: usize, rank: u32) -> Option<usize> {
        let frame = (self.lives[rank as usize] as usize).checked_sub(layer + 1)?;
        (layer < self.edge_layers && frame >= self.untouched).then_some(frame)
    }

    /// The pixels of each of `wanted`, which is an item and a moment. `layers` holds each layer's items.
    pub fn frames(
        &self,
        ranks: &[Vec<u32>],
        layers: &[Vec<Vec<u8>>],
        wanted: &[(usize, usize)],
    ) -> Vec<Vec<u8>> {
        let mut frame_of = vec![0; self.cuts.len()];
        self.cuts
            .iter()
            .enumerate()
            .for_each(|(frame, cut)| frame_of[cut.1] = frame);
        let deal = |run: &[(usize, usize)]| {
            let item = run[0].0;
            let layer = |layer: usize| layers[layer][item].as_chunks::<4>().0;
            let start = |&(_, moment): &(usize, usize)| {
                let cut = self.cuts[frame_of[moment]].0;
                let kept = |(&pixel, &rank): (&[u8; 4], &u32)| {
                    (u32::from_ne_bytes(pixel) * u32::from(rank >= cut)).to_ne_bytes()
                };
                layer(self.edge_layers)
                    .iter()
                    .zip(&ranks[item])
                    .map(kept)
                    .collect()
            };
            let mut frames: Vec<Vec<[u8; 4]>> = run.par_iter().map(start).collect();
            let mut slots = vec![None; self.cuts.len()];
            run.iter()
                .enumerate()
                .for_each(|(slot, &(_, moment))| slots[frame_of[moment]] = Some(slot));
            for index in 0..self.edge_layers {
                for (at, (&pixel, &rank)) in layer(index).iter().zip(&ranks[item]).enumerate() {
                    if let Some(slot) = self.edge_frame(index, rank).and_then(|frame| slots[frame])
                    {
                        frames[slot][at] = pixel;
                    }
                }
            }
            frames.into_iter().map(Vec::into_flattened)
        };
        wanted
            .par_chunk_by(|one, next| one.0 == next.0)
            .flat_map_iter(deal)
            .collect()
    }
}
