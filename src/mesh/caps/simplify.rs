//! Brings the skin within its budget of triangles.

use glam::Vec3;
use meshoptimizer_rs::{
    AttributesMut, Positions, PositionsMut, SimplifyOptions, SimplifySettings, VertexFlags,
    Workspace, simplify_scale, simplify_with_update,
};

use super::balls::Ball;
use super::bvh::Bvh;
use super::joins;
use super::sheet::Sheet;
use super::terrain::Terrain;
use crate::diagnostic::{Diagnostic, Result};

/// In snow depths. The skin is simplified up to this error even if the budget would allow more triangles.
const TOLERANCE: f32 = 0.045;
/// A normal that turns by one radian counts as a position error of this many snow depths.
const NORMAL_WEIGHT: f32 = 0.2;
/// The fewest triangles to budget for each piece. With fewer it would look like a shard, so a small budget keeps fewer pieces.
const PIECE_TRIANGLES: usize = 40;

/// Simplifies to at most `budget` triangles, counting those that `joins::close` will add.
pub fn simplify(sheet: &mut Sheet, terrain: &Terrain, budget: usize) -> Result<()> {
    let mut pieces = keep_largest(sheet, (budget / PIECE_TRIANGLES).max(1));
    let error = collapse(sheet, terrain, budget, f32::MAX)?;
    if error < TOLERANCE {
        collapse(sheet, terrain, 0, TOLERANCE - error)?;
    }
    loop {
        let count = sheet.triangles.len();
        let all = count + 2 * joins::cut_edges(sheet, &terrain.joins).count();
        if all <= budget {
            return Ok(());
        }
        collapse(sheet, terrain, count * budget / all, f32::MAX)?;
        if sheet.triangles.len() == count {
            pieces = keep_largest(sheet, pieces * 3 / 4);
        }
    }
}

/// Keeps the `count` pieces of largest area, and returns how many are left.
fn keep_largest(sheet: &mut Sheet, count: usize) -> usize {
    let (pieces, areas) = sheet.pieces(Vec3::length);
    let mut order = Vec::from_iter((0..areas.len()).filter(|&piece| areas[piece] > 0.0));
    order.sort_by(|&one, &other| areas[other].total_cmp(&areas[one]));
    let mut is_kept = vec![false; areas.len()];
    order
        .iter()
        .take(count)
        .for_each(|&piece| is_kept[piece] = true);
    sheet
        .triangles
        .retain(|corners| is_kept[pieces[corners[0] as usize]]);
    sheet.compact();
    count.min(order.len())
}

/// Collapses edges until only `triangles` are left, or the error would pass `tolerance`. Returns the error reached. Both
/// errors are in snow depths.
fn collapse(sheet: &mut Sheet, terrain: &Terrain, triangles: usize, tolerance: f32) -> Result<f32> {
    if sheet.triangles.len() <= triangles {
        return Ok(0.0);
    }
    let mut positions = Vec::from_iter(sheet.vertices.iter().map(|it| it.position.to_array()));
    let mut normals = Vec::from_iter(sheet.vertices.iter().flat_map(|it| it.normal.to_array()));
    let is_joined = |position: Vec3| terrain.joins.iter().any(|join| join.holds(position));
    let flags = positions.iter().map(|&it| {
        if is_joined(it.into()) {
            VertexFlags::PRIORITY
        } else {
            VertexFlags::EMPTY
        }
    });
    let flags = Vec::from_iter(flags);
    let mut run = || {
        let depth = terrain.scale / simplify_scale(Positions::from_packed(&positions))?;
        let settings = SimplifySettings {
            target_index_count: 3 * triangles,
            target_error: (tolerance * depth).min(1.0),
            options: SimplifyOptions::EMPTY,
        };
        let result = simplify_with_update(
            sheet.triangles.as_flattened_mut(),
            &mut PositionsMut::from_packed(&mut positions),
            Some(&mut AttributesMut::from_interleaved(
                &mut normals,
                flags.len(),
                3,
                3,
                0,
            )?),
            &[NORMAL_WEIGHT * depth; 3],
            Some(&flags),
            settings,
            &mut Workspace::default(),
        );
        result.map(|result| (result.index_count / 3, result.error / depth))
    };
    let (count, error) = run()
        .map_err(|error| Diagnostic::new(format!("its snow cannot be simplified: {error}")))?;
    sheet.triangles.truncate(count);
    for ((vertex, position), normal) in sheet
        .vertices
        .iter_mut()
        .zip(positions)
        .zip(normals.as_chunks().0)
    {
        if !is_joined(vertex.position) {
            (vertex.position, vertex.normal) = (
                position.into(),
                Vec3::from(*normal).normalize_or(vertex.normal),
            );
        }
    }
    sheet.compact();
    Ok(error)
}

/// Raises the triangles that have sunk so far that the model would show through them.
pub fn raise(sheet: &mut Sheet, balls: &[Ball]) {
    let bvh = Bvh::new(
        sheet
            .triangles
            .iter()
            .map(|&it| sheet.corners(it))
            .collect(),
    );
    let mut lifts = vec![0.0_f32; sheet.vertices.len()];
    for ball in balls.iter().filter(|ball| ball.inside > 0.3) {
        let depth = ball.top() - ball.foot.z;
        let (start, least) = (ball.foot + Vec3::Z * 2.0 * depth, 0.25 * depth);
        if let Some(hit) = bvh.nearest(start, Vec3::NEG_Z, (2.0 + ball.inside) * depth, |hit| {
            hit.is_front
        }) {
            let (lack, weights) = (least - (2.0 * depth - hit.distance), hit.spot.weights);
            for (corner, weight) in sheet.triangles[hit.spot.triangle as usize]
                .into_iter()
                .zip(weights.to_array())
            {
                let lift = &mut lifts[corner as usize];
                *lift = lift.max(lack * weight / weights.length_squared());
            }
        }
    }
    sheet
        .border()
        .iter()
        .for_each(|&[end, _]| lifts[end as usize] = 0.0);
    sheet
        .vertices
        .iter_mut()
        .zip(lifts)
        .for_each(|(vertex, lift)| vertex.position.z += lift);
}
