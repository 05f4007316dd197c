//! Things that are steep all the way to the top, such as a stylised pine or a spire.
//!
//! By its slope alone such a thing would be bare, or else wholly covered, and its lower tiers would be sheltered. So each
//! *tier*, a ring of steep faces, holds flakes on its upper part and keeps a bare hem. A barrel's belly is as steep, but
//! has a level lid above it. A steep roof faces only two ways.

use std::collections::HashMap;

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::top_view::TopView;
use crate::disjoint_sets::DisjointSets;
use crate::mesh::face::Face;
use crate::scene::area_normal;

/// The cosines of the slopes that count as steep.
const STEEP: std::ops::Range<f32> = 0.1..0.62;
/// How much lower a cosine holds flakes on a spire than elsewhere.
pub const STEEPER: f32 = 0.25;
/// The least share of a spire that is steep, as seen from above.
const STEEP_SHARE: f32 = 0.75;
/// The most by which its faces may favour one heading or one axis, from 0 for a cone to 1 for a wall or a gable.
const LOPSIDED: f32 = 0.5;
/// What sets a tier apart from a twig: its area as seen from above, in square cells and as a share of its sides.
const LEAST_FOOTPRINT: f32 = 4.0;
const LEAST_FLARE: f32 = 0.3;
/// The share of a tier that holds flakes at the steepest slope that holds any elsewhere, and its gain with the cosine.
const COVER: f32 = 0.7;
const GAIN: f32 = 1.0;
/// In cells: how far a deposit hangs below its last flakes, the tallest hem, and the least of a tier that holds flakes.
const HANG: f32 = 1.2;
const MOST_HEM: f32 = 14.0;
const LEAST_COVER: f32 = 1.0;

pub struct Spires {
    /// By face, for those of a spire: the heights between which their tier shows.
    tiers: HashMap<usize, [f32; 2]>,
}

/// Steep faces that share corners.
#[derive(Clone, Copy, Default)]
struct Tier {
    bottom: f32,
    top: f32,
    area: f32,
    /// Sums over its area, of its faces' headings and of their places.
    heading: Vec2,
    place: Vec2,
    /// Twice its area as seen from above.
    footprint: f32,
    /// Its pixels that lie under a steep summit, less the rest.
    votes: i32,
}

impl Tier {
    fn is_ring(&self) -> bool {
        self.heading.length() < LOPSIDED * self.area
            && self.footprint > (2.0 * LEAST_FOOTPRINT).max(LEAST_FLARE * self.area)
    }
}

/// What is joined to a pixel and lies above it.
#[derive(Clone, Copy, Default)]
struct Summit {
    pixels: f32,
    steep: f32,
    /// The sum of the steep pixels' headings, each with its angle doubled so that opposite ones agree.
    axis: Vec2,
}

impl Spires {
    /// `faces` are those that `top` shows, in order.
    pub fn new<'a>(faces: impl Iterator<Item = Face<'a>>, top: &TopView, up: Vec3) -> Self {
        let is_spire = under_steep_summits(top);
        if !is_spire.contains(&true) {
            return Self {
                tiers: HashMap::new(),
            };
        }
        let is_steep = |face: &Face| {
            STEEP.contains(&area_normal(face.positions()).normalize_or_zero().dot(up))
        };
        let steep = faces.enumerate().filter(|(_, face)| is_steep(face));
        let steep = Vec::from_iter(steep.map(|(index, face)| {
            (
                index,
                face.positions()
                    .map(|corner| top.to_cells.transform_point3(corner)),
            )
        }));
        let (mut sets, mut users) = (DisjointSets::new(steep.len()), HashMap::new());
        for (index, (_, corners)) in steep.iter().enumerate() {
            for corner in corners {
                sets.join(
                    *users
                        .entry((corner * 64.0).round().as_ivec3())
                        .or_insert(index),
                    index,
                );
            }
        }
        let roots = Vec::from_iter((0..steep.len()).map(|index| sets.root(index)));
        let mut tiers = vec![
            Tier {
                bottom: f32::INFINITY,
                ..Tier::default()
            };
            steep.len()
        ];
        for ((_, corners), &root) in steep.iter().zip(&roots) {
            let (tier, outwards) = (&mut tiers[root], area_normal(*corners).xy());
            let heights = Vec3::from(corners.map(|corner| corner.z));
            (tier.bottom, tier.top) = (
                tier.bottom.min(heights.min_element()),
                tier.top.max(heights.max_element()),
            );
            tier.area += outwards.length();
            tier.heading += outwards;
            tier.footprint += area_normal(*corners).z.abs();
            tier.place += corners.iter().sum::<Vec3>().xy() / 3.0 * outwards.length();
        }

        let shown = Vec::from_iter(top.pixels.iter().map(|pixel| {
            let found = steep.binary_search_by_key(&(pixel.face as usize), |&(index, _)| index);
            found
                .ok()
                .filter(|_| pixel.height >= 0.0)
                .map(|index| roots[index])
        }));
        for (index, own) in shown
            .iter()
            .enumerate()
            .filter_map(|(index, own)| Some((index, (*own)?)))
        {
            tiers[own].votes += if is_spire[index] { 1 } else { -1 };
            // A tier that is stacked on this one hides what lies above its own hem.
            for other in top.neighbours(index).filter_map(|next| shown[next]) {
                let [lower, upper] = [tiers[own], tiers[other]];
                let radius =
                    (lower.place / lower.area).distance(top.place(index).as_vec2() / top.per_cell);
                let is_stacked =
                    (lower.place / lower.area).distance(upper.place / upper.area) < 0.6 * radius;
                if is_stacked && upper.bottom > lower.bottom + LEAST_COVER {
                    tiers[own].top = lower.top.min(upper.bottom);
                }
            }
        }
        let members = steep
            .iter()
            .zip(roots)
            .map(|(&(face, _), root)| (face, tiers[root]));
        let rings = members.filter(|(_, tier)| tier.votes > 0 && tier.is_ring());
        Self {
            tiers: rings
                .map(|(face, tier)| (face, [tier.bottom, tier.top]))
                .collect(),
        }
    }

    /// For a face of a spire, the height above which it holds flakes. `margin` is the cosine of its slope, less the least
    /// that holds any elsewhere.
    pub fn hem(&self, face: usize, margin: f32) -> Option<f32> {
        let &[bottom, top] = self.tiers.get(&face).filter(|_| margin > -STEEPER)?;
        let bare = (1.0 - COVER - GAIN * margin).max(0.0);
        let hem = (bare * (top - bottom)).min(MOST_HEM) + HANG * (4.0 * bare).min(1.0);
        Some((bottom + hem).min(top - LEAST_COVER))
    }
}

/// For each pixel, whether all that is joined to it from above makes a spire.
fn under_steep_summits(top: &TopView) -> Vec<bool> {
    let (pixels, count) = (&top.pixels, top.pixels.len());
    let steep = pixels
        .iter()
        .filter(|pixel| STEEP.contains(&pixel.normal.z));
    let lowest = steep.fold(f32::INFINITY, |lowest, pixel| lowest.min(pixel.height));
    let mut downwards = Vec::from_iter((0..count).filter(|&index| pixels[index].height >= lowest));
    downwards.sort_by_cached_key(|&index| !pixels[index].height.to_bits());

    let (mut sets, mut summits) = (DisjointSets::new(count), vec![Summit::default(); count]);
    let mut is_spire = vec![false; count];
    for index in downwards {
        let normal = pixels[index].normal;
        let heading = normal.xy().normalize_or_zero();
        let steep = f32::from(normal.z < STEEP.end);
        let mut own = Summit {
            pixels: 1.0,
            steep,
            axis: heading.rotate(heading) * steep,
        };
        for next in top.neighbours(index) {
            let root = sets.root(next);
            if summits[root].pixels > 0.0 {
                let other = std::mem::take(&mut summits[root]);
                own = Summit {
                    pixels: own.pixels + other.pixels,
                    steep: own.steep + other.steep,
                    axis: own.axis + other.axis,
                };
                sets.join(root, index);
            }
        }
        summits[sets.root(index)] = own;
        is_spire[index] =
            own.steep > STEEP_SHARE * own.pixels && own.axis.length() < LOPSIDED * own.steep;
    }
    is_spire
}
