//! `fn image` of `dissolve.wgsl` on the CPU. A frame is its source with a few pixels changed, so this does in a
//! copy what the shader does for every pixel of every frame.

use std::sync::Arc;

use glam::Vec4;
use multiversion::multiversion;

use super::behaviour::{CpuKernel, FrameFacts};
use crate::pixels::Ramp;
use crate::pixels::texel::{BlendQueue, Texel};
use crate::pixels::working::{Texels, WorkingFrame};
use crate::shader::Values;
use crate::shader::interface::RANK_LEVELS;

/// The pixels that are searched for the edge at once.
const RUN: usize = 64;

struct Dissolve {
    /// The rank below which pixels are gone.
    cut: u32,
    /// How many ranks are edge. `None` for a line of whole pixels.
    band: Option<u32>,
    ramp: Arc<Ramp>,
    intensity: Vec4,
    /// Set only for `edge_style = "pixel"`.
    seed: Option<u32>,
    pixel_size: Option<usize>,
}

pub fn kernel(values: &Values, ramps: &[Arc<Ramp>]) -> CpuKernel {
    let ranks = |name| (values.number(name) * RANK_LEVELS as f32).round_ties_even() as u32;
    let dissolve = Dissolve {
        cut: ranks("amount"),
        band: values.get("edge").map(|_| {
            if values.number("amount") > 0.0 {
                ranks("edge")
            } else {
                0
            }
        }),
        ramp: ramps[0].clone(),
        intensity: Vec4::splat(values.number("edge_intensity")),
        seed: values
            .whole("seed")
            .filter(|_| values.is("edge_style", "pixel")),
        pixel_size: values.whole("pixel_size").map(|side| side as usize),
    };
    Box::new(move |frame, facts| {
        let texels = match &frame.texels {
            Texels::Srgb(texels) => Texels::Srgb(dissolve.image(texels, frame.canvas[0], facts)),
            Texels::Linear(texels) => {
                Texels::Linear(dissolve.image(texels, frame.canvas[0], facts))
            }
        };
        WorkingFrame::new(frame.canvas, texels)
    })
}

impl Dissolve {
    fn image<T: Texel>(&self, source: &[T], width: usize, facts: FrameFacts) -> Vec<T> {
        let longest = facts.pattern_size[0].max(facts.pattern_size[1]);
        let suited = (longest / 16).clamp(1, ((4.0 * facts.resolution + 0.5) as usize).max(1));
        let side = self.seed.map_or(1, |_| self.pixel_size.unwrap_or(suited));
        let mut texels = Vec::from_iter(
            source
                .iter()
                .zip(facts.ranks)
                .map(|(texel, &rank)| texel.kept_if(u32::from(rank) >= self.cut)),
        );
        let mut blends = BlendQueue::new(&mut texels);
        let mut burn = |at: usize, edge: Vec4| {
            blends.blend(
                at,
                1.0 - edge.w,
                (edge * self.intensity).with_w(1.0) * (edge.w * blends.opacity(at)),
            )
        };
        match self.band {
            Some(band) => {
                let is_lit = |at: usize| {
                    self.seed.is_none_or(|seed| {
                        hash_cell(
                            [at % width / side, at / width / side],
                            seed.wrapping_add(99),
                        ) & 256
                            != 0
                    })
                };
                for at in in_band(facts.ranks, self.cut, band)
                    .into_iter()
                    .filter(|&at| source[at] != T::zeroed() && is_lit(at))
                {
                    let along = (u32::from(facts.ranks[at]) - self.cut) as f32 / band as f32;
                    burn(
                        at,
                        if facts.style.has_palette {
                            self.ramp.stop(along)
                        } else {
                            self.ramp.sample(along)
                        },
                    );
                }
            }
            None => {
                let line = ((longest / side + 8) / 24).clamp(1, 3) as u8;
                let distances = self.distances_to_cut(source, facts.ranks, width, side, line);
                for (at, distance) in distances.into_iter().enumerate().filter(|&(at, distance)| {
                    (1..=line).contains(&distance) && u32::from(facts.ranks[at]) >= self.cut
                }) {
                    burn(
                        at,
                        self.ramp
                            .stop((f32::from(distance) - 0.5) / f32::from(line)),
                    );
                }
            }
        }
        drop(blends);
        texels
    }

    /// The steps of `side` pixels, across and down, from each pixel to art that has gone. Past `most` they are not exact.
    fn distances_to_cut<T: Texel>(
        &self,
        source: &[T],
        ranks: &[u16],
        width: usize,
        side: usize,
        most: u8,
    ) -> Vec<u8> {
        let start = |(texel, &rank): (&T, &u16)| {
            if u32::from(rank) < self.cut && texel.alpha() > 0 {
                0
            } else {
                most + 1
            }
        };
        let mut distances = Vec::from_iter(source.iter().zip(ranks).map(start));
        let spread = |to: &mut [u8], from: &[u8], offset: usize| {
            let step = |(to, from): (&mut u8, &u8)| *to = (from + 1).min(*to);
            to.iter_mut().zip(from.iter().skip(offset)).for_each(step);
            to.iter_mut().skip(offset).zip(from).for_each(step);
        };
        for _ in 0..most {
            let before = distances.clone();
            spread(&mut distances, &before, side * width);
            distances
                .chunks_mut(width)
                .zip(before.chunks(width))
                .for_each(|(to, from)| spread(to, from, side));
        }
        distances
    }
}

/// The indices of the `band` of ranks from `cut` up.
#[multiversion(targets("x86_64+avx2+bmi1"))]
fn in_band(ranks: &[u16], cut: u32, band: u32) -> Vec<usize> {
    let mut found = Vec::with_capacity(ranks.len() / 8);
    let Some(span) = band.min(RANK_LEVELS.saturating_sub(cut)).checked_sub(1) else {
        return found;
    };
    let mut flags = vec![0; ranks.len().next_multiple_of(RUN)];
    for (flag, rank) in flags.iter_mut().zip(ranks) {
        *flag = u8::from(rank.wrapping_sub(cut as u16) <= span as u16);
    }
    for (start, run) in (0..).step_by(RUN).zip(flags.as_chunks::<RUN>().0) {
        // The product gathers the lowest bit of each byte in its highest byte.
        let gather = |bits: u64, eight: &[u8; 8]| {
            bits << 8 | u64::from_le_bytes(*eight).wrapping_mul(0x0102_0408_1020_4080) >> 56
        };
        let mut bits = run.as_chunks().0.iter().rev().fold(0, gather);
        while bits != 0 {
            found.push(start + bits.trailing_zeros() as usize);
            bits &= bits - 1;
        }
    }
    found
}

/// Must match `hash_cell` in `prelude/common.wgsl`.
fn hash_cell([x, y]: [usize; 2], seed: u32) -> u32 {
    let terms = [
        (x as u32, 0x9e37_79b1),
        (y as u32, 0x85eb_ca77),
        (seed, 0x27d4_eb2f),
    ];
    let sum = terms
        .into_iter()
        .fold(0x1656_67b1_u32, |sum, (value, factor)| {
            sum.wrapping_add(value.wrapping_mul(factor))
        });
    let bits = (sum ^ sum >> 16).wrapping_mul(0x7feb_352d);
    let bits = (bits ^ bits >> 15).wrapping_mul(0x846c_a68b);
    bits ^ bits >> 16
}
