//! Points of the model that face the sky, linked to their neighbours. A column of the grid has one for each storey, such as
//! a roof and the floor under it.

use std::ops::{Add, Mul};

use glam::{IVec2, Vec2, Vec3};
use rayon::prelude::*;

use super::bvh::Spot;
use super::terrain::Terrain;
use crate::disjoint_sets::DisjointSets;

/// The directions to a sample's four neighbours, in opposite pairs.
const SIDES: [IVec2; 4] = [IVec2::X, IVec2::NEG_X, IVec2::Y, IVec2::NEG_Y];
/// In snow depths: the highest step and the widest gap that snow bridges, and the least room that it needs under a ceiling.
const STEP: f32 = 1.05;
const GAP: f32 = 0.5;
const HEADROOM: f32 = 0.8;
/// The cosine of the steepest slope that the grid can follow. Anything steeper is a wall.
const STEEPEST: f32 = 0.17;
/// The cosine of the steepest slope that counts as level ground.
const LEVEL: f32 = 0.95;
/// The tangent of the angle from upright within which snow falls.
const SPREAD: f32 = 0.35;
/// Each sample casts only two rays towards the sky. A square of samples with this side casts the whole set between them.
const RAY_SQUARE: i32 = 3;
/// The cosine and sine of the golden angle, by which rays spread evenly over a disc.
const GOLDEN_TURN: Vec2 = Vec2::new(-0.737_368_9, 0.675_490_3);
/// The fewest items worth a parallel task.
pub const GRAIN: usize = 4096;

/// What lies on one side of a sample.
#[derive(Clone, Copy, PartialEq)]
pub enum Side {
    Sample,
    /// The surface ends, or falls away.
    Drop,
    Wall,
    /// The surface goes on, without snow.
    Bare,
}

#[derive(Clone, Copy)]
pub struct Sample {
    pub position: Vec3,
    pub spot: Spot,
    pub body: u32,
    /// The normal of the side that faces the sky.
    pub normal: Vec3,
    /// Whether nothing lies straight above it.
    pub is_topmost: bool,
    /// The fraction of the sample's two rays that reach the sky.
    pub sky: f32,
}

impl Sample {
    /// The height of the step between two samples: the part of their difference in height that neither one's slope
    /// explains. Across a gap, the whole difference counts.
    pub fn step_to(&self, other: &Self) -> f32 {
        let way = other.position - self.position;
        let off_slope = |sample: &Self| (sample.normal.dot(way) / sample.normal.z).abs();
        match way.truncate().length_squared() < 2.0 {
            true => way.z.abs().min(off_slope(self)).min(off_slope(other)),
            false => way.z.abs(),
        }
    }
}

pub struct Samples {
    pub points: Vec<Sample>,
    /// For each point, in the order of [`SIDES`].
    pub sides: Vec<[Side; 4]>,
    /// The index of the neighbour on each side, or the sample's own index where it has none.
    next: Vec<[u32; 4]>,
    /// The snow's full depth, in cells.
    pub scale: f32,
}

impl Samples {
    pub fn of(terrain: &Terrain) -> Self {
        let ([first, end], scale) = (terrain.columns(), terrain.scale);
        let rays = sky_rays();
        let row = |y: i32| {
            Vec::from_iter((first.x..end.x).flat_map(|x| column(terrain, IVec2::new(x, y), &rays)))
        };
        let rows: Vec<Vec<Sample>> = (first.y..end.y).into_par_iter().map(row).collect();
        let mut starts = vec![0];
        rows.iter()
            .for_each(|row| starts.push(starts[starts.len() - 1] + row.len()));
        let points = rows.concat();
        drop(rows);

        let in_column = |point: &Sample, way: Vec2| {
            let at = point.position + way.extend(0.0);
            let row = usize::try_from(at.y.floor() as i32 - first.y).ok()?;
            let (start, end) = (*starts.get(row)?, *starts.get(row + 1)?);
            let start = start + points[start..end].partition_point(|it| it.position.x < at.x - 0.5);
            let storeys = (start..end).take_while(|&index| points[index].position.x < at.x + 0.5);
            let steps = storeys
                .filter(|&index| points[index].body == point.body)
                .map(|index| (index, point.step_to(&points[index])))
                .filter(|&(_, step)| step <= (STEP * scale).max(2.0));
            // On level ground the highest storey in reach is taken, since a lower one may lie inside a kerb or a parapet.
            let miss = |&(index, step): &(usize, f32)| match point.normal.z > LEVEL {
                true => -points[index].position.z,
                false => step,
            };
            steps
                .min_by(|one, other| miss(one).total_cmp(&miss(other)))
                .map(|(index, _)| index)
        };
        let nearest = |index: usize, side: IVec2| {
            (1..=1 + (GAP * scale).round() as i32)
                .find_map(|away| in_column(&points[index], (side * away).as_vec2()))
        };
        let link = |index: usize, side: IVec2| {
            let here = points[index].position;
            let next = nearest(index, side).filter(|&next| nearest(next, -side) == Some(index));
            let there = next.map_or(here + 1.5 * side.as_vec2().extend(0.0), |next| {
                points[next].position
            });
            let height = here.z.max(there.z) + 0.9 * headroom(terrain);
            match (
                terrain.between(here.with_z(height), there.with_z(height)),
                next,
            ) {
                (Some(_), _) => (Side::Wall, index as u32),
                (None, None) => (Side::Drop, index as u32),
                (None, Some(next)) => (Side::Sample, next as u32),
            }
        };
        let links = (0..points.len())
            .into_par_iter()
            .with_min_len(GRAIN / 8)
            .map(|index| {
                let links = SIDES.map(|side| link(index, side));
                (links.map(|(side, _)| side), links.map(|(_, next)| next))
            });
        let (sides, next) = links.unzip();
        Self {
            points,
            sides,
            next,
            scale,
        }
    }

    /// Removes the samples that are not `kept`. Where a kept sample loses a neighbour, that side becomes `end(rise)`, with
    /// `rise` the height of the neighbour above the sample.
    pub fn retain(&mut self, kept: &[bool], end: impl Fn(f32) -> Side) {
        let places = kept.iter().scan(0, |count, &is_kept| {
            Some(std::mem::replace(count, *count + u32::from(is_kept)))
        });
        let places = Vec::from_iter(places);
        for index in 0..kept.len() {
            for (side, next) in self.sides[index].iter_mut().zip(&mut self.next[index]) {
                if !kept[*next as usize] {
                    *side =
                        end(self.points[*next as usize].position.z - self.points[index].position.z);
                    *next = index as u32;
                }
                *next = places[*next as usize];
            }
        }
        (self.points, self.sides, self.next) = (
            only(&self.points, kept),
            only(&self.sides, kept),
            only(&self.next, kept),
        );
    }

    pub fn map<T: Send>(&self, value: impl Fn(usize, &Sample) -> T + Sync) -> Vec<T> {
        let points = self.points.par_iter().with_min_len(GRAIN).enumerate();
        points.map(|(index, sample)| value(index, sample)).collect()
    }

    /// How many sides of a sample are of this kind.
    pub fn count(&self, index: usize, kind: Side) -> f32 {
        self.sides[index]
            .iter()
            .map(|&side| f32::from(side == kind))
            .sum()
    }

    /// The values of a sample's four neighbours. A missing neighbour gives the sample's own value.
    pub fn around<T: Copy>(&self, index: usize, values: &[T]) -> [T; 4] {
        let [a, b, c, d] = self.next[index];
        [
            values[a as usize],
            values[b as usize],
            values[c as usize],
            values[d as usize],
        ]
    }

    /// Runs `times` passes, rounded up. Each replaces every value with `next(index, value, neighbours' values)`.
    pub fn iterate<T: Copy + Send + Sync>(
        &self,
        mut values: Vec<T>,
        times: f32,
        next: impl Fn(usize, T, [T; 4]) -> T + Sync,
    ) -> Vec<T> {
        let mut spare = values.clone();
        for _ in 0..times.ceil() as usize {
            let slots = spare.par_iter_mut().with_min_len(8 * GRAIN).enumerate();
            slots.for_each(|(index, slot)| {
                *slot = next(index, values[index], self.around(index, &values))
            });
            std::mem::swap(&mut values, &mut spare);
        }
        values
    }

    /// How many passes of a five-point mean give a blur whose standard deviation is `depths` snow depths.
    pub fn passes(&self, depths: f32) -> f32 {
        (depths * self.scale) * (depths * self.scale) / 0.4
    }

    /// Blurs along the surface, with a standard deviation of `depths` snow depths.
    pub fn blur<T>(&self, values: Vec<T>, depths: f32) -> Vec<T>
    where
        T: Copy + Send + Sync + Add<Output = T> + Mul<f32, Output = T>,
    {
        self.iterate(values, self.passes(depths), |_, own, [a, b, c, d]| {
            (own + (a + b) + (c + d)) * 0.2
        })
    }

    /// The gradient of `values` at each sample, per cell along x and y.
    pub fn gradients(&self, values: &[f32]) -> Vec<Vec2> {
        self.map(|index, _| {
            let [right, left, far, near] = self.next[index]
                .map(|next| (values[next as usize], self.points[next as usize].position));
            Vec2::new(
                (right.0 - left.0) / (right.1.x - left.1.x).max(1.0),
                (far.0 - near.0) / (far.1.y - near.1.y).max(1.0),
            )
        })
    }

    /// Labels connected components: returns a patch id for each sample, following only the links for which `belong` is true.
    pub fn patches(&self, belong: impl Fn(usize, usize) -> bool) -> Vec<usize> {
        let mut sets = DisjointSets::new(self.next.len());
        for (index, &[_, left, _, near]) in self.next.iter().enumerate() {
            for next in [left as usize, near as usize]
                .into_iter()
                .filter(|&next| belong(index, next))
            {
                sets.join(next, index);
            }
        }
        (0..self.next.len()).map(|index| sets.root(index)).collect()
    }
}

pub fn only<T: Copy>(items: &[T], kept: &[bool]) -> Vec<T> {
    items
        .iter()
        .zip(kept)
        .filter_map(|(item, is_kept)| is_kept.then_some(*item))
        .collect()
}

/// The least room that snow needs under a ceiling, in cells.
fn headroom(terrain: &Terrain) -> f32 {
    (HEADROOM * terrain.scale).max(2.0)
}

/// The slopes of the rays towards the sky, spread over a disc. A sample casts one of them and its opposite.
fn sky_rays() -> Vec<Vec2> {
    let count = RAY_SQUARE * RAY_SQUARE;
    let headings = std::iter::successors(Some(Vec2::from_array([0.96, 0.28])), |&heading| {
        Some(GOLDEN_TURN.rotate(heading))
    });
    let rays = (0..count).zip(headings);
    rays.map(|(ray, heading)| heading * SPREAD * ((ray as f32 + 0.5) / count as f32).sqrt())
        .collect()
}

fn column(terrain: &Terrain, at: IVec2, rays: &[Vec2]) -> Vec<Sample> {
    let centre = at.as_vec2() + 0.5;
    let place = at.rem_euclid(IVec2::splat(RAY_SQUARE));
    let slope = rays[(place.y * RAY_SQUARE + place.x) as usize];
    let (mut samples, mut ceiling) = (Vec::new(), f32::INFINITY);
    for (height, hit) in terrain.column(centre) {
        let face = terrain.face(&hit);
        if !(hit.is_front || face.is_double_sided) {
            continue;
        }
        let normal = terrain.normal(&hit) * if hit.is_front { 1.0 } else { -1.0 };
        if ceiling - height >= headroom(terrain) && normal.z > STEEPEST {
            let start = centre.extend(height + 0.25 * headroom(terrain));
            let open = [slope, -slope].map(|slope| terrain.is_open(start, slope.extend(1.0)));
            samples.push(Sample {
                position: centre.extend(height),
                spot: terrain.spot(&hit),
                body: face.body,
                normal,
                is_topmost: ceiling == f32::INFINITY,
                sky: f32::from(u8::from(open[0]) + u8::from(open[1])) / 2.0,
            });
        }
        ceiling = height;
    }
    samples
}
