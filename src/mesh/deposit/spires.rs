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
/// How far below the usual limit the cosine of a spire's slope may be, and still hold flakes.
pub const STEEPER: f32 = 0.25;
/// The least fraction of a spire's pixels in the top view that must be steep.
const STEEP_SHARE: f32 = 0.75;
/// The limit on how much a spire's faces may favour one direction or axis. A cone measures 0, and a wall or a gable 1.
const LOPSIDED: f32 = 0.5;
/// The least area that a tier must cover from above, so that a twig is not taken for one: in square cells, and as a
/// fraction of the area of its sides.
const LEAST_FOOTPRINT: f32 = 4.0;
const LEAST_FLARE: f32 = 0.3;
/// `COVER` is the fraction of a tier's height that holds flakes when its slope is just at the usual limit. The fraction
/// grows by `GAIN` for each unit that the slope's cosine is above that limit.
const COVER: f32 = 0.7;
const GAIN: f32 = 1.0;
/// In cells: how far a deposit hangs below its lowest flakes, the tallest bare hem, and the least height of a tier's cover.
const HANG: f32 = 1.2;
const MOST_HEM: f32 = 14.0;
const LEAST_COVER: f32 = 1.0;

pub struct Spires {
    /// Maps the number of each face on a spire to the bottom and top heights of the visible part of its tier.
    tiers: HashMap<usize, [f32; 2]>,
}

/// Steep faces that share corners.
#[derive(Clone, Copy, Default)]
struct Tier {
    bottom: f32,
    top: f32,
    area: f32,
    /// Area-weighted sums of the faces' horizontal directions, and of their horizontal positions.
    heading: Vec2,
    place: Vec2,
    /// Twice its area as seen from above.
    footprint: f32,
    /// The number of the tier's pixels that lie under a steep summit, minus the number that do not.
    votes: i32,
}

impl Tier {
    fn is_ring(&self) -> bool {
        self.heading.length() < LOPSIDED * self.area
            && self.footprint > (2.0 * LEAST_FOOTPRINT).max(LEAST_FLARE * self.area)
    }
}

/// Totals for a connected region of the top view: a pixel, and all the higher pixels that it connects to.
#[derive(Clone, Copy, Default)]
struct Summit {
    pixels: f32,
    steep: f32,
    /// The sum of the steep pixels' headings, each with its angle doubled so that opposite ones agree.
    axis: Vec2,
}

impl Spires {
    /// `faces` must be all the faces that `top` was drawn from, in the same order.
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
            // Where another tier is stacked on this one, this one is only visible up to the other's bottom.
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

    /// The height in cells above which a face holds flakes, or `None` if it is not on a spire or is too steep even for one.
    /// `margin` is the cosine of the face's slope minus the usual limit.
    pub fn hem(&self, face: usize, margin: f32) -> Option<f32> {
        let &[bottom, top] = self.tiers.get(&face).filter(|_| margin > -STEEPER)?;
        let bare = (1.0 - COVER - GAIN * margin).max(0.0);
        let hem = (bare * (top - bottom)).min(MOST_HEM) + HANG * (4.0 * bare).min(1.0);
        Some((bottom + hem).min(top - LEAST_COVER))
    }
}

/// For each pixel, whether the connected region at or above its height is a spire: mostly steep, and facing all round.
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
