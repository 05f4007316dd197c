//! The model in the grid's coordinates, ready for ray casts. The unit is one cell, and z points to the sky.

use glam::{Affine3A, IVec2, Mat3, Vec2, Vec3, Vec3Swizzles};

use super::build::{Face, Ground};
use super::bvh::{Bvh, Hit, Spot};
use super::joins::{Join, joins};
use crate::effects::CapShape;
use crate::mesh::pose::Bounds;
use crate::scene::area_normal;

/// The snow's full depth in cells: the least that still makes a layer, the usual value, and the most.
const DEPTH_CELLS: [f32; 3] = [1.5, 4.0, 6.5];
/// A model that would have fewer samples than this gets finer cells, for its thin parts.
const FEW_SAMPLES: f32 = 20_000.0;
/// How many surface samples each triangle of the budget allows, and the range to which that allowance is clamped.
const SAMPLES_PER_TRIANGLE: f32 = 16.0;
const SAMPLES: [f32; 2] = [150_000.0, 600_000.0];
const MOST_CELLS: f32 = 3000.0;
/// How many cells past a join are sampled, for the filters to read.
const APRON: f32 = 24.0;

pub struct Terrain<'a> {
    pub ground: &'a Ground<'a>,
    /// The ground's triangles, and then their mirror images past each join.
    bvh: Bvh,
    /// For each triangle of `bvh`: its index in `ground`, and whether mirroring swapped its last two corners.
    sources: Vec<(u32, bool)>,
    pub to_world: Affine3A,
    pub joins: Vec<Join>,
    /// The box in which snow may lie.
    pub bounds: Bounds,
    /// The snow's full depth in cells: on open, level ground, once it has finished growing.
    pub scale: f32,
    /// The snow's current depth in cells, which is less than `scale` while it grows.
    pub depth: f32,
    /// Under 1 while the snow is too thin for the grid. It then lies in patches, which spread until they meet.
    pub spread: f32,
}

impl<'a> Terrain<'a> {
    pub fn new(ground: &'a Ground, shape: &CapShape, budget: usize) -> Self {
        let across = [Vec3::X, Vec3::Z][usize::from(shape.fall.up.x.abs() > 0.9)];
        let across = across.reject_from_normalized(shape.fall.up).normalize();
        let turn = Mat3::from_cols(across, shape.fall.up.cross(across), shape.fall.up).transpose();
        let corners = ground
            .triangles
            .as_flattened()
            .iter()
            .map(|&corner| turn * corner);
        let bounds = Bounds::of(corners.clone());
        let seen = ground
            .triangles
            .iter()
            .zip(ground.faces)
            .map(|(&corners, face)| {
                let area = area_normal(corners).dot(shape.fall.up) / 2.0;
                f64::from(if face.is_double_sided {
                    area.abs() / 2.0
                } else {
                    area.max(0.0)
                })
            });
        let samples = (SAMPLES_PER_TRIANGLE * budget as f32).clamp(SAMPLES[0], SAMPLES[1]);
        let seen = seen.sum::<f64>() as f32;
        let [finest, usual] = [2, 1].map(|index| shape.peak_thickness / DEPTH_CELLS[index]);
        // A module's cell size ignores its area here, so that neighbouring modules get the same grid.
        let cell = if shape.fall.period == Vec3::ZERO {
            (seen / FEW_SAMPLES).sqrt().clamp(finest, usual)
        } else {
            usual
        };
        let cell = cell
            .max((seen / samples).sqrt())
            .max(bounds.size().max_element() / MOST_CELLS);
        let scale = (shape.peak_thickness / cell).max(DEPTH_CELLS[0]);
        // The origin is snapped to whole cells in world space, so that all modules are sampled at the same places.
        let origin = (bounds.centre() / cell).round() * cell;
        let to_cells = |point: Vec3| (point - origin) / cell;

        let in_cells = |corners: &[Vec3; 3]| corners.map(|corner| to_cells(turn * corner));
        let mut triangles = Vec::from_iter(ground.triangles.iter().map(in_cells));
        let mut sources = Vec::from_iter((0..triangles.len() as u32).map(|index| (index, false)));
        let mut joins = joins(corners, bounds, turn, shape.fall.period);
        let own = Bounds::of([bounds.low, bounds.high].map(to_cells));
        // A square module also has diagonal neighbours, so its mirror images are mirrored again. A hexagon has none.
        let (mut bounds, mirrored) = (
            own,
            if joins.len() > 4 {
                triangles.len()
            } else {
                usize::MAX
            },
        );
        for join in &mut joins {
            join.at = -join.past(origin) / cell;
            for index in 0..triangles.len().min(mirrored) {
                let ([a, b, c], (source, is_swapped)) = (triangles[index], sources[index]);
                if [a, b, c].iter().any(|&it| join.past(it) > -2.0 * APRON) {
                    triangles.push([a, c, b].map(|corner| join.mirror(corner)));
                    sources.push((source, !is_swapped));
                }
            }
            bounds = bounds.join(Bounds::of(
                [own.low, own.high].map(|end| end + join.normal * APRON),
            ));
        }
        let depth = scale * shape.thickness / shape.peak_thickness;
        Self {
            ground,
            bvh: Bvh::new(triangles),
            sources,
            to_world: Affine3A::from_mat3_translation(
                turn.transpose() * cell,
                turn.transpose() * origin,
            ),
            joins,
            bounds,
            scale,
            depth: depth.max(DEPTH_CELLS[0]),
            spread: (depth / DEPTH_CELLS[0]).min(1.0),
        }
    }

    /// The first column, and the one after the last.
    pub fn columns(&self) -> [IVec2; 2] {
        [self.bounds.low.floor(), self.bounds.high.ceil()].map(|end| end.xy().as_ivec2())
    }

    pub fn face(&self, hit: &Hit) -> Face {
        self.ground.faces[self.sources[hit.spot.triangle as usize].0 as usize]
    }

    pub fn normal(&self, hit: &Hit) -> Vec3 {
        area_normal(self.bvh.triangles[hit.spot.triangle as usize]).normalize_or_zero()
    }

    /// Converts a hit, which may be on a mirror image, to a spot on the ground's original triangle.
    pub fn spot(&self, hit: &Hit) -> Spot {
        let (triangle, is_swapped) = self.sources[hit.spot.triangle as usize];
        Spot {
            triangle,
            weights: if is_swapped {
                hit.spot.weights.xzy()
            } else {
                hit.spot.weights
            },
        }
    }

    fn is_solid(&self, hit: &Hit) -> bool {
        !self.face(hit).has_holes || (self.ground.is_solid)(self.spot(hit))
    }

    /// The hits of a ray that falls through the whole model, from the top down, each with its height.
    pub fn column(&self, at: Vec2) -> Vec<(f32, Hit)> {
        let (top, mut hits) = (self.bounds.high.z + 1.0, Vec::new());
        self.bvh.cast(at.extend(top), Vec3::NEG_Z, f32::MAX, |hit| {
            hits.extend(self.is_solid(&hit).then_some((top - hit.distance, hit)));
            f32::MAX
        });
        hits.sort_by(|one, other| other.0.total_cmp(&one.0));
        hits
    }

    /// Whether a ray from `point` along `way` reaches the sky. A single-sided face whose back is to the sky does not block it.
    pub fn is_open(&self, point: Vec3, way: Vec3) -> bool {
        let mut is_open = true;
        self.bvh.cast(point, way, f32::MAX, |hit| {
            is_open = (hit.is_front && !self.face(&hit).is_double_sided) || !self.is_solid(&hit);
            if is_open { f32::MAX } else { 0.0 }
        });
        is_open
    }

    /// The first solid hit on the segment from `from` to `to`. Its `distance` is a fraction of the segment.
    pub fn between(&self, from: Vec3, to: Vec3) -> Option<Hit> {
        self.bvh
            .nearest(from, to - from, 1.0, |hit| self.is_solid(hit))
    }
}
