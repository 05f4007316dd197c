//! Joins: the planes at which a module of a modular kit meets the next. Snow is built past them, and then cut off square.

use glam::{Mat3, Vec2, Vec3, Vec3Swizzles};

use super::sheet::{Sheet, SheetVertex};
use crate::mesh::modules::{EdgeMode, SLACK, edge_mode};
use crate::mesh::pose::Bounds;

/// In cells: how near a point must be to a join to lie on it.
const NEAR: f32 = 0.01;
/// The cosine and sine of 30 degrees.
const TWELFTH_TURN: Vec2 = Vec2::new(0.866_025_4, 0.5);

/// A vertical plane, in the grid's coordinates.
#[derive(Clone, Copy)]
pub struct Join {
    /// Of unit length, towards the neighbour.
    pub normal: Vec3,
    /// The plane's distance from the origin along `normal`.
    pub at: f32,
}

impl Join {
    /// A point's signed distance from the plane: positive in the neighbour, negative in the module itself.
    pub fn past(&self, point: Vec3) -> f32 {
        point.dot(self.normal) - self.at
    }

    pub fn mirror(&self, point: Vec3) -> Vec3 {
        point - 2.0 * self.past(point) * self.normal
    }

    pub fn holds(&self, point: Vec3) -> bool {
        self.past(point).abs() < NEAR
    }
}

/// Finds a module's joins. `corners` are the model's vertices and `bounds` their box, both rotated by `turn` so that z is
/// up. `period` is a module's size along the world's axes.
pub fn joins(
    corners: impl Iterator<Item = Vec3> + Clone,
    bounds: Bounds,
    turn: Mat3,
    period: Vec3,
) -> Vec<Join> {
    let periods = [0, 1].map(|axis| turn.row(axis).abs()).map(|along| {
        if along.max_element() > 0.999 {
            along.dot(period)
        } else {
            0.0
        }
    });
    let mut joins = Vec::new();
    for (axis, period) in periods
        .into_iter()
        .enumerate()
        .filter(|&(_, period)| period > 0.0)
    {
        if let Some(sides) = hexagon(corners.clone(), Vec2::AXES[axis], period) {
            return sides;
        }
        let (low, high) = (bounds.low[axis], bounds.high[axis]);
        for (mode, (end, side)) in edge_mode(low, high, period)
            .into_iter()
            .zip([(low, -1.0), (high, 1.0)])
        {
            let at = match mode {
                EdgeMode::Nothing => continue,
                EdgeMode::Mirror => ((end / period + 0.5).round() - 0.5) * period,
                EdgeMode::Repeat => {
                    low.midpoint(high) + side * ((high - low) / period).round() * period / 2.0
                }
            };
            joins.push(Join {
                normal: Vec3::AXES[axis] * side,
                at: at * side,
            });
        }
    }
    joins
}

/// The six joins of a hexagonal tile, or `None` if the model is not one. The hexagon must be centred on the origin, measure
/// `width` between opposite sides, and have a side that faces along `first`.
fn hexagon(
    corners: impl Iterator<Item = Vec3> + Clone,
    first: Vec2,
    width: f32,
) -> Option<Vec<Join>> {
    let ways = Vec::from_iter(
        std::iter::successors(Some(first), |&way| Some(TWELFTH_TURN.rotate(way))).take(12),
    );
    let reach = |way: Vec2| {
        corners
            .clone()
            .map(|corner| corner.xy().dot(way))
            .fold(f32::MIN, f32::max)
            / width
    };
    let fits = |&[side, corner]: &[Vec2; 2]| {
        (reach(side) - 0.5).abs() < SLACK && reach(corner) > 0.5 + 2.0 * SLACK
    };
    let pairs = ways.as_chunks().0;
    let side = |[way, _]: &[Vec2; 2]| Join {
        normal: way.extend(0.0),
        at: width / 2.0,
    };
    pairs
        .iter()
        .all(fits)
        .then(|| pairs.iter().map(side).collect())
}

/// Moves a point back until it is at least `inset` inside every join.
fn held_within(mut point: Vec3, joins: &[Join], inset: f32) -> Vec3 {
    // At a hexagon's corner, projecting onto one join moves the point off the other, so the projections are repeated.
    let near = Vec::from_iter(joins.iter().filter(|join| join.past(point) > -inset - NEAR));
    for join in near.iter().cycle().take(12) {
        point -= (join.past(point) + inset) * join.normal;
    }
    point
}

/// Removes the triangles past the joins, and projects the outer vertices of those that cross one onto its plane. That keeps
/// the shape, because the snow is level across a join.
pub fn cut(sheet: &mut Sheet, joins: &[Join]) {
    let is_inside = Vec::from_iter(
        sheet
            .vertices
            .iter()
            .map(|it| joins.iter().all(|join| join.past(it.position) < -NEAR)),
    );
    sheet
        .triangles
        .retain(|corners| corners.iter().any(|&it| is_inside[it as usize]));
    for (vertex, _) in sheet
        .vertices
        .iter_mut()
        .zip(is_inside)
        .filter(|(_, is_inside)| !is_inside)
    {
        vertex.position = held_within(vertex.position, joins, 0.0);
        for join in joins.iter().filter(|join| join.holds(vertex.position)) {
            vertex.normal = vertex
                .normal
                .reject_from_normalized(join.normal)
                .normalize_or(Vec3::Z);
        }
    }
}

/// The edges of the sheet's border that lie on a join.
pub fn cut_edges<'a>(
    sheet: &'a Sheet,
    joins: &'a [Join],
) -> impl Iterator<Item = ([SheetVertex; 2], Join)> {
    let border = if joins.is_empty() {
        Vec::new()
    } else {
        sheet.border()
    };
    border.into_iter().filter_map(|edge| {
        let ends = edge.map(|end| sheet.vertices[end as usize]);
        Some((
            ends,
            *joins
                .iter()
                .find(|join| ends.iter().all(|end| join.holds(end.position)))?,
        ))
    })
}

/// Closes each cut with a face down to the model. The face shows when the module has no neighbour, or one of another shape.
/// `foot` gives the point of the model under a vertex's ball.
pub fn close(sheet: &mut Sheet, joins: &[Join], foot: impl Fn(u32) -> Vec3) {
    /// In cells. The face leans inwards by this much, so that it does not z-fight with the module's end face.
    const INSET: f32 = 0.3;
    for (ends, join) in Vec::from_iter(cut_edges(sheet, joins)) {
        let first = sheet.vertices.len() as u32;
        for end in ends {
            let (normal, foot) = ((join.normal + Vec3::Z).normalize(), foot(end.ball));
            let below = foot - (join.past(foot) + INSET) * join.normal - INSET * Vec3::Z;
            let positions = [end.position, held_within(below, joins, INSET)];
            sheet.vertices.extend(positions.map(|position| SheetVertex {
                position,
                normal,
                ..end
            }));
        }
        sheet
            .triangles
            .extend([[2, 0, 1], [2, 1, 3]].map(|corners| corners.map(|corner| first + corner)));
    }
}
