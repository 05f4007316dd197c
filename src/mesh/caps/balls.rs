//! The snow's shape, as one ball of snow on each sample that has any.

use glam::{Vec2, Vec3, Vec3Swizzles, Vec4};

use super::bvh::Spot;
use super::noise::{ramp, wave};
use super::samples::{Samples, Side};
use super::terrain::Terrain;
use crate::effects::CapShape;

/// In cells. The grid cannot resolve a smaller ball, and shallower snow would graze the model.
const LEAST_RADIUS: f32 = 1.5;
const LEAST_DEPTH: f32 = 1.5;

/// A ball that is stretched upwards into a capsule, where the snow bridges a dip.
#[derive(Clone, Copy)]
pub struct Ball {
    /// The centre of the capsule's upper end.
    pub centre: Vec3,
    /// How far the centre of the lower end is below `centre`, in cells.
    pub stretch: f32,
    pub radius: f32,
    /// The point of the model that it rests on.
    pub foot: Vec3,
    pub spot: Spot,
    pub body: u32,
    /// From 0 at the border of its patch to 1 well inside.
    pub inside: f32,
    /// Whether the model is meant to be bare close by.
    pub borders_bare: bool,
    /// Points out over the nearest drop. Its length is how much water drips here, from 0 to 1, and is greatest on the level
    /// or lower edge of a broad patch.
    pub eave: Vec2,
}

impl Ball {
    pub fn top(&self) -> f32 {
        self.centre.z + self.radius
    }
}

/// How clear a sample is of each kind of border: from near 0 beside one to 1 far from any.
#[derive(Clone, Copy)]
struct Clearance {
    /// The clearance of drops and bare ground together. The other fields are for one kind of border each.
    edge: f32,
    drop: f32,
    bare: f32,
    wall: f32,
}

impl From<Vec4> for Clearance {
    fn from(values: Vec4) -> Self {
        let [edge, drop, bare, wall] = values.to_array();
        Self {
            edge,
            drop,
            bare,
            wall,
        }
    }
}

/// One ball for each sample. `shares` is the snow's depth on each sample, as a fraction of the full depth.
pub fn balls(terrain: &Terrain, shape: &CapShape, samples: &Samples, shares: &[f32]) -> Vec<Ball> {
    let ground = samples.map(|_, it| it.position.z);
    let upnesses = samples.map(|_, it| it.normal.z);
    let heights = bridged_heights(samples, &ground, terrain.depth);
    let slopes = samples.blur(samples.gradients(&heights), 0.3);
    // Blurring the positions removes the grid's stair steps along a slanting edge.
    let places = samples.blur(samples.map(|_, it| it.position.xy()), 1.3 / samples.scale);
    let [near, far] = clearances(samples);
    let inwards = samples.gradients(&samples.map(|index, _| near[index].drop));
    let breadths = breadths(samples, &near, &far);

    samples.map(|index, sample| {
        let (near, far, breadth, share) = (near[index], far[index], breadths[index], shares[index]);
        let wave = |patches: f32, layer| wave(terrain, shape, sample.position, patches, layer);
        // Snow is shallower on a narrow patch, such as a rail, than on a broad one, such as a roof.
        let size = terrain.depth * (0.36 + 0.34 * breadth.x.sqrt() + 0.3 * breadth.y.sqrt());
        let drift = 1.0 + 0.6 * wave(2.6, 2) + 0.3 * shape.fall.crumble * wave(1.1, 0);
        let shoulder = 1.0 - 0.22 * (1.0 - far.edge) * (1.0 - far.edge);
        let bank = 0.85
            * (1.0 - far.wall)
            * (1.0 - far.wall)
            * ramp(far.drop, 0.3, 0.9)
            * far.bare
            * share;
        let taper = 0.4 + 0.6 * share * far.bare.sqrt();
        let depth = (size * (drift * shoulder + bank) * taper).max(LEAST_DEPTH);

        // Along a drop the snow swells, leans out and sags in lobes.
        let lip = ramp(1.0 - near.drop, 0.0, 0.75) * breadth.x * near.bare;
        let lobe = if lip > 0.0 {
            2.0 * shape.fall.crumble * wave(0.9, 1)
        } else {
            0.0
        };
        let radius = (0.58 * size.min(depth) * (1.0 + 0.35 * lip * lobe)).max(LEAST_RADIUS);
        let sag = size * lip * (0.08 + 0.4 * lobe).max(0.0);
        let outwards = -(inwards[index] * samples.scale).clamp_length_max(1.0);
        let shift = places[index] - sample.position.xy()
            + outwards * (0.9 + size * lip * (0.05 + 0.2 * lobe));
        let rise = slopes[index].dot(shift);
        // The tip of a spike falls between samples and is higher than all of them, so the ball is raised to cover it.
        let is_summit = samples
            .around(index, &ground)
            .iter()
            .all(|&next| next <= ground[index] + 1.0);
        let upness = samples
            .around(index, &upnesses)
            .into_iter()
            .fold(upnesses[index], f32::max);
        let spike = (upness.recip() - 1.5).max(0.0)
            * if is_summit {
                1.3
            } else {
                0.7 * (1.0 - breadth.x)
            };
        let top = heights[index] + rise + spike + depth - radius - 0.5 * sag;
        // On a steep face the capsule reaches down towards the next ball, to leave no gap.
        let floor = samples
            .around(index, &ground)
            .into_iter()
            .fold(ground[index], |floor, next| floor.min(next + 1.0));
        let bottom = floor + rise + (0.5 * radius).min(depth - radius) - sag;

        let heading = outwards.normalize_or_zero();
        let drips = ramp(
            0.35 - slopes[index].dot(heading) - 0.5 * slopes[index].length(),
            -0.2,
            0.2,
        );
        Ball {
            centre: (sample.position.xy() + shift).extend(top),
            stretch: (top - bottom).max(0.0),
            radius,
            foot: sample.position,
            spot: sample.spot,
            body: sample.body,
            inside: near.edge,
            borders_bare: near.bare < 0.8,
            eave: heading * samples.count(index, Side::Drop).min(1.0) * lip * drips,
        }
    })
}

/// Each sample's clearance at two ranges: about one snow depth, and about three. All values start at 1 and are diffused,
/// with the borders as sinks.
fn clearances(samples: &Samples) -> [Vec<Clearance>; 2] {
    let kept = samples.map(|index, _| {
        let [drops, bare, walls] =
            [Side::Drop, Side::Bare, Side::Wall].map(|kind| samples.count(index, kind));
        1.0 - Vec4::new(drops + bare, drops, bare, walls)
    });
    let drain = |values, depths| {
        samples.iterate(
            values,
            samples.passes(depths),
            |index, own: Vec4, [a, b, c, d]| (own * kept[index] + (a + b) + (c + d)) * 0.2,
        )
    };
    let near = drain(vec![Vec4::ONE; kept.len()], 0.6);
    let far = drain(near.clone(), 1.2);
    [near, far].map(|values| values.into_iter().map(Clearance::from).collect())
}

/// How broad the patch around each sample is, from 0 to 1: `x` by the near clearance and `y` by the far one. The clearances
/// are dilated, so that a sample at the border of a broad patch counts as broad too.
fn breadths(samples: &Samples, near: &[Clearance], far: &[Clearance]) -> Vec<Vec2> {
    let breadths =
        samples.map(|index, _| Vec2::new(near[index].edge, far[index].edge).max(Vec2::ZERO));
    let breadths = samples.iterate(breadths, 1.5 * samples.scale, |_, own, around| {
        around.into_iter().fold(own, Vec2::max)
    });
    // A steep patch is broader than it looks from above.
    let breadths = samples.map(|index, it| {
        let steepness = (1.2 * (1.0 - it.normal.z)).min(1.0);
        breadths[index].lerp(Vec2::ONE, steepness * ramp(breadths[index].x, 0.35, 0.85))
    });
    samples.blur(breadths, 0.5)
}

/// The height of a membrane that is draped over the surface, and so spans the dips between tiles and stones.
fn bridged_heights(samples: &Samples, ground: &[f32], depth: f32) -> Vec<f32> {
    // An axis is smoothed only where the sample has neighbours on both sides. Otherwise the edges of a slope would curl.
    let spans = samples.map(|index, _| {
        let [right, left, far, near] =
            samples.sides[index].map(|side| f32::from(side == Side::Sample));
        Vec2::new(right * left, far * near) * 0.22
    });
    let level = |index: usize, own: f32, [right, left, far, near]: [f32; 4]| {
        own + spans[index].dot(Vec2::new(right + left, far + near) - 2.0 * own)
    };
    let draped = samples.iterate(
        ground.to_vec(),
        samples.passes(1.1),
        |index, own, around| {
            level(index, own, around)
                .max(ground[index])
                .min(ground[index] + 0.9 * depth)
        },
    );
    samples.iterate(draped, samples.passes(0.7), |index, own, around| {
        level(index, own, around).max(ground[index] - 0.3 * depth)
    })
}
