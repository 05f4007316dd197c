//! Sweeps away the flakes that would show as specks and hairlines on an upright face.
//!
//! Flakes in adjoining cells make a *patch*, which is kept or removed as a whole. A ledge of even width is therefore never
//! drawn in dashes. A small patch is kept on a summit, such as the top of a post, and removed on a ledge.

use std::collections::HashMap;

use glam::IVec3;

use super::flakes::{Flake, Site};
use crate::disjoint_sets::DisjointSets;

/// A flake on a ledge is removed below the density `NARROW`. A patch on a ledge is removed unless some flake exceeds `BROAD`.
const NARROW: f32 = 0.2;
const BROAD: f32 = 0.36;
/// The density below which any flake is removed.
const FAINT: f32 = 0.05;
/// In square cells: the least area of a patch on a ledge, on a ridge and on a summit.
const LEDGE_AREA: f32 = 24.0;
const RIDGE_AREA: f32 = 5.0;
const SUMMIT_AREA: f32 = 0.4;

#[derive(Clone, Copy, Default)]
struct Patch {
    area: f32,
    /// The area that is not on a ledge, and the area that is on summits.
    free: f32,
    on_summits: f32,
    densest: f32,
}

/// The flakes that stay, each with its density.
pub fn sweep(flakes: Vec<Flake>, density: impl Fn(&Flake) -> f32) -> Vec<(Flake, f32)> {
    let judged = flakes.into_iter().map(|flake| (flake, density(&flake)));
    let judged = Vec::from_iter(judged.filter(|&(flake, density)| {
        density
            > if flake.site == Site::Ledge {
                NARROW
            } else {
                FAINT
            }
    }));

    let (mut sets, mut cells) = (DisjointSets::new(judged.len()), HashMap::new());
    for (index, (flake, _)) in judged.iter().enumerate() {
        let cell = flake.position.floor().as_ivec3();
        if let Some(known) = cells.insert(cell, index) {
            sets.join(known, index);
            continue;
        }
        for step in (0..27).map(|step| IVec3::new(step % 3, step / 3 % 3, step / 9) - 1) {
            cells
                .get(&(cell + step))
                .inspect(|&&near| sets.join(near, index));
        }
    }
    let mut patches = vec![Patch::default(); judged.len()];
    for (index, &(flake, density)) in judged.iter().enumerate() {
        let patch = &mut patches[sets.root(index)];
        patch.area += flake.area;
        patch.on_summits += flake.area * f32::from(flake.site == Site::Summit);
        patch.free += flake.area * f32::from(flake.site != Site::Ledge);
        patch.densest = patch.densest.max(density);
    }
    let stays = |patch: Patch| {
        (patch.area > LEDGE_AREA && patch.densest > BROAD)
            || (patch.free > patch.area / 2.0
                && (patch.free > RIDGE_AREA || patch.on_summits > SUMMIT_AREA))
    };
    let kept =
        (judged.into_iter().enumerate()).filter(|&(index, _)| stays(patches[sets.root(index)]));
    kept.map(|(_, judged)| judged).collect()
}
