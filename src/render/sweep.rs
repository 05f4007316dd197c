//! The fast path for an effect that eats a picture away over time, and so declares a `Ranking`: a few images are drawn
//! once, and every frame is made from them by comparing each pixel's rank with that frame's threshold.
//!
//! When only the threshold moves, a pixel is untouched, then in the band above the threshold for a frame or two, then
//! clear. So the shader draws each pixel as it is 1, 2, ... frames before it goes, and once untouched. The CPU then
//! composes each frame by copying from those layers, by rank.

use std::ops::{Range, RangeInclusive};
use std::sync::Arc;

use half::f16;
use rayon::prelude::*;

use crate::effects::Step;
use crate::pixels::RgbaImage;
use crate::shader::interface::RANK_LEVELS;

/// Composing fewer pixels than this is not worth handing to another core.
pub const LEAST_SHARED_PIXELS: usize = 1 << 20;

pub struct Sweep {
    /// The rank below which pixels are gone, and the moment at which that holds, in rising order.
    cuts: Vec<(u32, usize)>,
    /// How many of `cuts` come from a threshold of exactly 0, which has no band.
    untouched: usize,
    /// For each rank, how many of `cuts` leave it.
    frames_survived: Vec<u32>,
    /// The most frames for which any pixel is in the band.
    band_layers: usize,
}

impl Sweep {
    /// `None` unless the last step is ranked, nothing but its threshold moves, and this saves work.
    pub fn of(steps: &[Step], times: &[f32]) -> Option<Self> {
        let (step, earlier) = steps.split_last()?;
        let keyed = step.values.keys().filter(|name| step.is_keyed(name));
        let ranking = step.effect.behaviour.ranking?;
        let moments = Vec::from_iter(times.iter().map(|&time| step.at(time)));
        if earlier.iter().any(Step::changes_over_time)
            || !keyed.eq([ranking.threshold])
            || moments[0].get(ranking.band).is_none()
        {
            return None;
        }
        let as_rank = |share: f32| (share * RANK_LEVELS as f32).round_ties_even() as u32;
        let threshold = |moment: usize| moments[moment].number(ranking.threshold);
        let mut order: Vec<usize> = (0..moments.len()).collect();
        order.sort_by(|&one, &other| threshold(one).total_cmp(&threshold(other)));
        let cuts: Vec<(u32, usize)> = order
            .iter()
            .map(|&moment| (as_rank(threshold(moment)), moment))
            .collect();
        let untouched = order.partition_point(|&moment| threshold(moment) <= 0.0);

        let width = as_rank(moments[0].number(ranking.band));
        let within_band =
            |first: usize| cuts[first..].partition_point(|cut| cut.0 < cuts[first].0 + width);
        let band_layers = (0..cuts.len()).map(within_band).max()?;
        let mut frames_survived = Vec::with_capacity(RANK_LEVELS as usize);
        for (survived, ranks) in (0..).zip(ranks_by_survival(&cuts)) {
            frames_survived.resize(ranks.end as usize, survived);
        }
        (2 * (band_layers + 1) <= cuts.len()).then_some(Self {
            frames_survived,
            cuts,
            untouched,
            band_layers,
        })
    }

    pub fn pays(&self, sources: usize, frames: usize) -> bool {
        sources * self.layers().count() <= frames
    }

    /// The layers of the band, then the untouched one.
    pub fn layers(&self) -> RangeInclusive<usize> {
        0..=self.band_layers
    }

    /// The moment whose parameters draw every layer.
    pub fn drawn_moment(&self) -> usize {
        self.cuts[self.cuts.len() - 1].1
    }

    /// For each rank, one that lies as far past the drawn moment's cut as it lies past the layer's.
    pub fn ranks_for_layer(&self, layer: usize) -> Vec<u32> {
        let drawn_cut = self.cuts[self.cuts.len() - 1].0;
        let mut shifted = Vec::with_capacity(RANK_LEVELS as usize);
        for (survived, ranks) in ranks_by_survival(&self.cuts).enumerate() {
            let shift = match self.band_frame(layer, survived) {
                Some(frame) => drawn_cut - self.cuts[frame].0,
                // Far past the band, so it is drawn untouched.
                None => drawn_cut + 2 * RANK_LEVELS,
            };
            shifted.extend(ranks.map(|rank| rank + shift));
        }
        shifted
    }

    /// The index into `cuts` of the frame in which a layer shows a pixel that survives this many frames.
    fn band_frame(&self, layer: usize, survived: usize) -> Option<usize> {
        let frame = survived.checked_sub(layer + 1)?;
        (layer < self.band_layers && frame >= self.untouched).then_some(frame)
    }
}

/// The ranks that no cut leaves, then those that one leaves, and so on.
fn ranks_by_survival(cuts: &[(u32, usize)]) -> impl Iterator<Item = Range<u32>> {
    let last = RANK_LEVELS;
    let ends = cuts.iter().map(move |cut| cut.0.min(last)).chain([last]);
    ends.scan(0, |start, end| Some(std::mem::replace(start, end)..end))
}

/// One picture's layers and ranks, from which the CPU composes each of its frames.
pub struct SweepLayers {
    pub sweep: Arc<Sweep>,
    pub size: [u32; 2],
    pub ranks: Vec<u32>,
    /// The pixels of each of [`Sweep::layers`].
    pub layers: Vec<Vec<u8>>,
    /// The moment of each wanted frame. No two are the same.
    pub moments: Vec<usize>,
}

impl SweepLayers {
    /// One frame of layers that hold half floats.
    pub fn compose_f16(&self, moment: usize) -> Vec<[f16; 4]> {
        let sweep = &*self.sweep;
        let frame = sweep
            .cuts
            .iter()
            .position(|cut| cut.1 == moment)
            .expect("each moment has a cut");
        let layers = Vec::from_iter(self.layers.iter().map(|layer| layer.as_chunks::<8>().0));
        let kept = |(texel, &rank): (&[u8; 8], &u32)| {
            u64::from_ne_bytes(*texel) & u64::from(rank >= sweep.cuts[frame].0).wrapping_neg()
        };
        let untouched = layers[sweep.band_layers].iter().zip(&self.ranks);
        let mut texels = Vec::from_iter(untouched.map(kept).map(bytemuck::cast));
        if frame >= sweep.untouched {
            let end = sweep
                .cuts
                .get(frame + sweep.band_layers)
                .map_or(u32::MAX, |cut| cut.0);
            let band = sweep.cuts[frame].0..end;
            for (at, &rank) in self
                .ranks
                .iter()
                .enumerate()
                .filter(|(_, rank)| band.contains(rank))
            {
                let layer = sweep.frames_survived[rank as usize] as usize - frame - 1;
                texels[at] = bytemuck::cast(layers[layer][at]);
            }
        }
        texels
    }
    pub fn compose(&self) -> Vec<RgbaImage> {
        let sweep = &*self.sweep;
        let layer = |layer: usize| {
            self.layers[layer]
                .as_chunks::<4>()
                .0
                .iter()
                .zip(&self.ranks)
        };
        let mut frame_of = vec![0; sweep.cuts.len()];
        for (frame, &(_, moment)) in sweep.cuts.iter().enumerate() {
            frame_of[moment] = frame;
        }
        let without_band = |&moment: &usize| {
            let cut = sweep.cuts[frame_of[moment]].0;
            let kept = |(&pixel, &rank): (&[u8; 4], &u32)| {
                let mask = u32::from(rank >= cut).wrapping_neg();
                (u32::from_ne_bytes(pixel) & mask).to_ne_bytes()
            };
            layer(sweep.band_layers).map(kept).collect()
        };
        let share = LEAST_SHARED_PIXELS / self.ranks.len().max(1);
        let moments = self.moments.par_iter().with_min_len(share);
        let mut frames: Vec<Vec<[u8; 4]>> = moments.map(without_band).collect();
        let mut slots = vec![None; sweep.cuts.len()];
        for (slot, &moment) in self.moments.iter().enumerate() {
            slots[frame_of[moment]] = Some(slot);
        }
        for index in 0..sweep.band_layers {
            let slot_of = |survived| slots[sweep.band_frame(index, survived)?];
            let slots: Vec<_> = (0..=sweep.cuts.len()).map(slot_of).collect();
            for (at, (&pixel, &rank)) in layer(index).enumerate() {
                if let Some(slot) = slots[sweep.frames_survived[rank as usize] as usize] {
                    frames[slot][at] = pixel;
                }
            }
        }
        let [width, height] = self.size;
        let picture = |pixels: Vec<[u8; 4]>| {
            RgbaImage::from_raw(width, height, pixels.into_flattened())
                .expect("a layer is a whole frame")
        };
        frames.into_iter().map(picture).collect()
    }
}
