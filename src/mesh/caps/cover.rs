//! Which samples have snow: those that are level enough, open to the sky and selected, in patches of some size.

use std::collections::HashMap;

use glam::{Vec2, Vec3};

use super::bvh::Spot;
use super::noise::{noise, ramp, wave};
use super::samples::{Samples, Side, only};
use super::terrain::Terrain;
use crate::diagnostic::Result;
use crate::effects::CapShape;
use crate::mesh::deposit::Ruling;

/// In square snow depths: the smallest patch that is kept on top of something, and the smallest on a ledge beside a wall.
const CRUMBS: [f32; 2] = [0.6, 1.4];
/// In square snow depths: the largest gap in a patch that is filled.
const PINHOLE: f32 = 3.5;
/// In square snow depths: the largest patch that is left bare for being nearly too steep.
const FACET: f32 = 28.0;

/// Removes the samples that stay bare. Returns the snow's depth on each of the rest, as a fraction of the full depth.
pub fn cover(
    samples: &mut Samples,
    terrain: &Terrain,
    shape: &CapShape,
    weights: impl Fn(&[Spot]) -> Result<Vec<f32>>,
) -> Result<Vec<f32>> {
    let rulings = samples.map(|_, it| (terrain.ground.ruling)(it.spot));
    let by_slope = holds_snow(terrain, shape, samples);
    let holds = samples.map(|index, _| match rulings[index] {
        Some(Ruling::Shoulder) => true,
        Some(Ruling::Hem) => false,
        _ => by_slope[index],
    });
    samples.retain(
        &holds,
        |rise| if rise > 0.0 { Side::Wall } else { Side::Drop },
    );
    let chosen = weights(&samples.map(|_, it| it.spot))?;
    let rulings = only(&rulings, &holds);
    let chosen =
        samples.map(|index, _| chosen[index] * f32::from(rulings[index] != Some(Ruling::Path)));
    let is_shoulder = samples.map(|index, _| rulings[index] == Some(Ruling::Shoulder));
    let shares = shares(terrain, shape, samples, &chosen, &is_shoulder);
    let mut has_snow = Vec::from_iter(shares.iter().map(|&share| share > 0.25));
    fill_pinholes(samples, &mut has_snow);
    has_snow
        .iter_mut()
        .zip(chosen)
        .for_each(|(has_snow, chosen)| *has_snow &= chosen > 0.0);
    let kept = without_crumbs(samples, &has_snow, &shares, &is_shoulder);
    samples.retain(&kept, |_| Side::Bare);
    Ok(only(&shares, &kept))
}

/// Whether the surface around each sample is level enough.
fn holds_snow(terrain: &Terrain, shape: &CapShape, samples: &Samples) -> Vec<bool> {
    let leeway = 0.4 * (1.0 - shape.fall.steepest).clamp(0.0, 0.6);
    let (patches, mounds) = mounds(samples, shape.fall.steepest, leeway);
    let favours = samples.map(|index, it| {
        let hem = || 0.45 * shape.fall.crumble * wave(terrain, shape, it.position, 0.8, 0);
        patches[index].map_or(0.0, |patch| mounds[&patch].favour(it.position.z, hem))
    });
    // A steep sample stands for more surface area, so it has more weight in the blur.
    let margins = samples.map(|index, it| {
        let margin = (it.normal.z - shape.fall.steepest + leeway * favours[index]).clamp(-0.2, 0.2);
        Vec2::new(margin, 1.0) / it.normal.z
    });
    let margins = Vec::from_iter(samples.blur(margins, 0.5).iter().map(|sum| sum.x / sum.y));
    let mut holds = samples.map(|index, it| {
        let ragged = || 0.15 * shape.fall.crumble * wave(terrain, shape, it.position, 0.9, 0);
        // A cone's tip is too small to outweigh the bare ring below it.
        let is_tip = favours[index] > 0.5
            && it.normal.z + leeway * favours[index] > shape.fall.steepest + 0.05;
        is_tip || margins[index] > 0.1 || (margins[index] > -0.1 && margins[index] + ragged() > 0.0)
    });
    fill_pinholes(samples, &mut holds);

    // Drop small patches that are barely level enough and face one way, such as a facet of a cliff. They would look stuck on.
    let patches = samples.patches(|one, other| holds[one] == holds[other]);
    let (mut sums, mut is_firm) = (vec![Vec3::ZERO; patches.len()], vec![false; patches.len()]);
    for (index, &patch) in patches.iter().enumerate() {
        sums[patch] += samples.points[index].normal.with_z(1.0);
        is_firm[patch] |= margins[index] > 0.7 * leeway || favours[index] > 1.0;
    }
    samples.map(|index, _| {
        let (facing, area) = (
            sums[patches[index]].truncate().length(),
            sums[patches[index]].z,
        );
        let is_facet = facing > 0.6 * area && area < FACET * samples.scale * samples.scale;
        holds[index] && (is_firm[patches[index]] || !is_facet)
    })
}

/// A connected surface, seen from above, whose faces are level enough for snow or nearly so.
struct Mound {
    /// The minimum, the maximum and the sum of the samples' heights.
    heights: [f32; 3],
    samples: f32,
    /// The number of samples that are too steep or nearly so, and the sum of their normals' horizontal parts.
    steep: f32,
    facing: Vec2,
}

impl Mound {
    /// The bias added to the `normal.z` of a face at this height, in multiples of `leeway`: positive on the mound's upper
    /// part, negative on its lower. A rock has slopes on both sides of the limit, and a pine's tier is just too steep all
    /// round. The bias gives each one cap on top in place of scattered facets.
    fn favour(&self, height: f32, hem: impl Fn() -> f32) -> f32 {
        let ([low, high, sum], steep) = (self.heights, self.steep / self.samples);
        let is_cliff = steep > 0.85 && self.facing.length() > 0.75 * self.steep;
        if steep < 0.06 || is_cliff {
            return 0.0;
        }
        let above =
            (height - (sum / self.samples).min(low.midpoint(high))) / (high - low).max(1.0) + hem();
        (8.0 * above).clamp(-0.8, 1.6) * ramp(steep, 0.06, 0.2)
    }
}

/// Returns the key of each sample's mound, if it lies on one, and the mounds by key.
fn mounds(
    samples: &Samples,
    least_upness: f32,
    leeway: f32,
) -> (Vec<Option<usize>>, HashMap<usize, Mound>) {
    let is_on = samples.map(|_, it| it.is_topmost && it.normal.z + leeway > least_upness);
    let patches = samples.patches(|one, other| {
        let [sample, next] = [&samples.points[one], &samples.points[other]];
        is_on[one]
            && is_on[other]
            && sample.step_to(next) < 1.0
            && sample
                .position
                .truncate()
                .distance_squared(next.position.truncate())
                < 2.0
    });
    let patches = Vec::from_iter(
        patches
            .into_iter()
            .zip(is_on)
            .map(|(patch, is_on)| is_on.then_some(patch)),
    );
    let mut mounds = HashMap::new();
    for (sample, patch) in samples
        .points
        .iter()
        .zip(&patches)
        .filter_map(|(sample, patch)| Some((sample, (*patch)?)))
    {
        let (height, is_steep) = (
            sample.position.z,
            f32::from(sample.normal.z < least_upness + 0.25 * leeway),
        );
        let mound = mounds.entry(patch).or_insert(Mound {
            heights: [height, height, 0.0],
            samples: 0.0,
            steep: 0.0,
            facing: Vec2::ZERO,
        });
        let [low, high, sum] = mound.heights;
        mound.heights = [low.min(height), high.max(height), sum + height];
        mound.samples += 1.0;
        mound.steep += is_steep;
        mound.facing += sample.normal.truncate() * is_steep;
    }
    (patches, mounds)
}

fn fill_pinholes(samples: &Samples, has_snow: &mut [bool]) {
    let (patches, limit) = (
        samples.patches(|one, other| has_snow[one] == has_snow[other]),
        PINHOLE * samples.scale * samples.scale,
    );
    let mut areas = vec![0.0; patches.len()];
    let mut is_enclosed = vec![false; patches.len()];
    for (index, &patch) in patches.iter().enumerate() {
        // Samples beside a drop count extra, so that a bare strip along an edge is not filled as a pinhole.
        let edge = samples.count(index, Side::Drop) / samples.points[index].normal.z;
        areas[patch] += 1.0 + 0.5 * samples.scale * edge;
        is_enclosed[patch] |= samples.around(index, has_snow).contains(&true);
    }
    has_snow
        .iter_mut()
        .zip(patches)
        .for_each(|(has_snow, patch)| *has_snow |= is_enclosed[patch] && areas[patch] < limit);
}

/// The snow's depth on each sample as a fraction of the full depth, after shelter, the selection and bare patches.
fn shares(
    terrain: &Terrain,
    shape: &CapShape,
    samples: &Samples,
    chosen: &[f32],
    is_shoulder: &[bool],
) -> Vec<f32> {
    let facts = samples.map(|index, it| {
        // The tier above does not shelter a shoulder.
        let sky = it.sky.max(f32::from(is_shoulder[index]));
        Vec3::new(sky, f32::from(it.is_topmost), chosen[index])
    });
    let facts = samples.blur(facts, 0.55_f32.max(2.0 / samples.scale));
    samples.map(|index, sample| {
        let [sky, topmost, chosen] = facts[index].to_array();
        let open = sky + 0.35 * topmost;
        let ragged = match open {
            0.05..1.0 => 0.5 * shape.fall.crumble * wave(terrain, shape, sample.position, 0.9, 0),
            _ => 0.0,
        };
        let sheltered = 1.0 - ramp(open + ragged, 0.2, 0.75);
        let mut share = (1.0 - shape.fall.occlusion * sheltered) * ramp(chosen, 0.3, 1.0);
        if shape.bare_patches > 0.0 || terrain.spread < 1.0 {
            let blobs = noise(
                shape,
                terrain.to_world.transform_point3(sample.position),
                2.0 * shape.fall.patch_size,
                3,
            );
            let bareness = 0.75 * shape.bare_patches.sqrt() + 1.2 * (1.0 - terrain.spread).sqrt();
            share *= ramp(blobs + 0.9 - bareness, -0.05, 0.3);
        }
        share
    })
}

#[derive(Clone, Copy, Default)]
struct Patch {
    samples: f32,
    /// The surface area, in square cells.
    area: f32,
    /// The number of links between the patch's samples, counting each link twice.
    links: f32,
    deepest: f32,
    is_ledge: bool,
}

/// Returns `has_snow` without the patches that are tiny, as narrow as a thread, or shallow all over.
fn without_crumbs(
    samples: &Samples,
    has_snow: &[bool],
    shares: &[f32],
    is_shoulder: &[bool],
) -> Vec<bool> {
    let keys = samples.patches(|one, other| has_snow[one] == has_snow[other]);
    let mut patches = vec![Patch::default(); shares.len()];
    for (index, &key) in keys.iter().enumerate() {
        let beside = samples
            .around(index, has_snow)
            .into_iter()
            .zip(samples.sides[index]);
        let patch = &mut patches[key];
        patch.samples += 1.0;
        patch.area += samples.points[index].normal.z.recip();
        patch.links += beside
            .filter(|&(has_snow, side)| has_snow && side == Side::Sample)
            .count() as f32;
        patch.deepest = patch.deepest.max(shares[index]);
        patch.is_ledge |= samples.count(index, Side::Wall) > 0.0 && !is_shoulder[index];
    }
    let [on_top, on_side] = CRUMBS.map(|area| (area * samples.scale * samples.scale).max(8.0));
    samples.map(|index, _| {
        let patch = patches[keys[index]];
        let is_large = if patch.is_ledge {
            patch.samples >= on_side
        } else {
            patch.area >= on_top
        };
        has_snow[index] && is_large && patch.links > 2.2 * patch.samples && patch.deepest > 0.6
    })
}
