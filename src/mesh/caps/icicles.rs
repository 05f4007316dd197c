//! Icicles, which hang from the snow's lip wherever there is a clear drop below it.

use std::collections::HashSet;

use glam::{IVec3, Vec2, Vec3};

use super::balls::Ball;
use super::noise::{noise, ramp};
use super::sheet::{Sheet, SheetVertex};
use super::terrain::Terrain;
use crate::effects::CapShape;
use crate::mesh::noise::hash;

/// An icicle is a pyramid on this base.
const BASE: [Vec2; 4] = [Vec2::X, Vec2::Y, Vec2::NEG_X, Vec2::NEG_Y];
/// In snow depths: the shortest and longest icicle, the least drop that an icicle needs below it, and the spacing of icicles.
const LENGTHS: [f32; 2] = [0.7, 5.0];
const LEAST_FALL: f32 = 3.6;
const SPACING: f32 = 0.4;

/// Makes at most `budget` triangles. Places are chosen by a hash of the ground's position, so that icicles stay put while
/// the snow grows.
pub fn icicles(terrain: &Terrain, shape: &CapShape, balls: &[Ball], budget: usize) -> Sheet {
    let is_inside = |ball: &Ball| {
        terrain
            .joins
            .iter()
            .all(|join| join.past(ball.centre) < -0.5 * terrain.scale)
    };
    let eaves = (0..)
        .zip(balls)
        .filter(|(_, ball)| shape.icicles > 0.0 && ball.eave.length() > 0.3 && is_inside(ball));
    let mut eaves = Vec::from_iter(
        eaves.map(|(index, ball)| (hash(ball.foot.floor().as_ivec3(), shape.seed), index)),
    );
    eaves.sort_unstable();

    let (mut sheet, mut taken, depth) = (Sheet::default(), HashSet::new(), terrain.depth);
    for (luck, index) in eaves {
        let ball = &balls[index as usize];
        let cell = (ball.foot / (SPACING * terrain.scale).max(1.0))
            .floor()
            .as_ivec3();
        if sheet.triangles.len() + BASE.len() > budget || taken.contains(&cell) {
            continue;
        }
        let world = terrain.to_world.transform_point3(ball.foot);
        let cluster = ramp(
            noise(shape, world, 1.6 * shape.fall.patch_size, 4),
            -0.35,
            0.35,
        );
        let [chance, stretch] = [luck & 0xff, luck >> 8 & 0xff].map(|bits| bits as f32 / 255.0);
        taken.extend((0..27).map(|at| cell + IVec3::new(at % 3, at / 3 % 3, at / 9) - 1));
        if chance > shape.icicles * (0.9 + 1.4 * cluster) {
            continue;
        }
        let heading = ball.eave.normalize();
        let top = ball.centre + (heading * 0.2 * ball.radius).extend(-ball.stretch);
        let lip = top - Vec3::Z * 0.8 * ball.radius;
        let share =
            (0.4 + 0.6 * shape.icicles) * (0.35 + 0.65 * cluster) * (0.1 + 0.9 * stretch * stretch);
        let wanted = depth * (LENGTHS[0] + (LENGTHS[1] - LENGTHS[0]) * share);
        let fall = fall(terrain, lip, 3.0 * LENGTHS[1] * terrain.scale);
        if fall < LEAST_FALL * terrain.scale {
            continue;
        }
        let length = wanted * (fall / (2.0 * LENGTHS[1] * terrain.scale)).min(1.0).sqrt();

        let (first, radius) = (
            sheet.vertices.len() as u32,
            (0.2 * depth + 0.045 * length).min(0.7 * ball.radius),
        );
        let point = |position, normal| SheetVertex {
            position,
            normal,
            ball: index,
        };
        sheet
            .vertices
            .push(point(lip - Vec3::Z * length, heading.extend(0.0)));
        for (side, corner) in (0..).zip(BASE) {
            let outwards = heading.rotate(corner).extend(0.0);
            sheet
                .vertices
                .push(point(top + outwards * radius, outwards));
            sheet.triangles.push([
                first,
                first + 1 + (side + 1) % BASE.len() as u32,
                first + 1 + side,
            ]);
        }
    }
    sheet
}

/// The free distance below a point, limited by `reach` and by the bottom of the model. It is 0 for a point inside the model.
fn fall(terrain: &Terrain, from: Vec3, reach: f32) -> f32 {
    let reach = reach.min(from.z - terrain.bounds.low.z);
    let below = terrain.between(from, from - Vec3::Z * reach);
    below.map_or(reach, |hit| hit.distance * reach * f32::from(hit.is_front))
}
