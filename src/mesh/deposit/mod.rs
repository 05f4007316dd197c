//! Where falling snow settles on a model, as a smooth density field in 3D.
//!
//! Points are spread over the surface, and each that is open to the sky and level enough holds a *flake*. The flakes are
//! blurred into a grid. Its density is 1 on open ground and a half at the ground's edge, and fades within 2.5 cells.
//! A border that is drawn at one density is therefore smooth whatever the triangles are, and hangs over edges.

mod crumbs;
mod flakes;
mod grid;
mod paths;
mod rulings;
mod spires;
mod top_view;

use glam::{Affine3A, Mat3, Vec3, Vec4, Vec4Swizzles};

use super::face::{Face, blend, even_points, faces};
use super::modules::edge_mode;
use super::pose::Bounds;
use crate::effects::Fall;
use crate::scene::{Part, Scene, area_normal};
pub use grid::Grid;
use grid::Node;
pub use rulings::{Ruling, Rulings};
use top_view::{Heights, TopView};

/// How many times taller than wide a cell is, so that a deposit hangs further than it spreads.
const TALLNESS: f32 = 1.3;
/// In cells: how far the flakes are moved below the surface, so that snow hangs over edges further than it climbs walls.
const SAG: f32 = 0.3;
/// A model smaller than this many times `patch_size` gets proportionally smaller cells.
const FULL_SIZE: f32 = 9.0;
/// The smallest factor by which such a model's cells are scaled.
const LEAST_SCALE: f32 = 0.45;
/// Bounds on the density at which the shader draws the border: a little under the lowest, and a little over the highest.
const BORDER: [f32; 2] = [0.05, 0.5];
/// The limits on the number of cells: along the model's longest side, and over its whole surface.
const MOST_ALONG: f32 = 500.0;
const MOST_OVER: f32 = 250_000.0;
/// In cells: the cell size of the coarse grid on which normals are smoothed.
const WIDE: f32 = 3.5;
/// A narrow deposit, as on a rail, is raised to this density, so that the border's threshold never breaks it into pieces.
const LEAST_DENSITY: f32 = 0.46;

pub struct Deposit {
    /// From world space to the grid's cells.
    pub to_cells: Affine3A,
    /// A cell's width in world units.
    pub cell: f32,
    /// A node's `carried` holds the smoothed normal in `xyz`, and in `w` the density before narrow deposits were raised.
    pub grid: Grid,
    fall: Fall,
    heights: Heights,
}

/// How a deposit shows on a face.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Showing {
    Nowhere,
    AllOver,
    InPart,
}

impl Deposit {
    pub fn new(scene: &Scene, parts: &[&Part], fall: &Fall) -> Self {
        let (top, cell, [low, size]) = top_view(scene, parts, fall);
        let (turn, to_cells, extent) = (basis_with_z_up(fall.up), top.to_cells, top.extent);
        let mut flakes = flakes::settle(faces(scene, parts), &top, fall);
        for axis in 0..2 {
            let along = turn.row(axis).abs();
            if along.max_element() > 0.999 {
                let ends = edge_mode(low[axis], low[axis] + size[axis], along.dot(fall.period));
                flakes::add_neighbours(&mut flakes, (axis, along), ends, extent[axis]);
            }
        }

        let mut grid = Grid::new(extent);
        for flake in &flakes {
            grid.add::<5>(flake.position, flake.area, Vec4::ZERO);
        }
        let flakes = crumbs::sweep(flakes, |flake| grid.at(flake.position).density.w);
        let mut wide = Grid::new(extent / WIDE);
        for (flake, _) in &flakes {
            wide.add::<3>(
                flake.position / WIDE,
                0.0,
                (flake.normal * flake.area).extend(0.0),
            );
        }
        grid = Grid::new(extent);
        for (flake, density) in flakes {
            let normal = wide
                .at(flake.position / WIDE)
                .carried
                .xyz()
                .normalize_or(flake.normal);
            let area = flake.area * (LEAST_DENSITY / density).max(1.0);
            grid.add::<5>(
                flake.position - SAG * Vec3::Z,
                area,
                normal.extend(density.min(1.0)) * area,
            );
        }
        Self {
            to_cells,
            cell,
            grid,
            fall: *fall,
            heights: top.heights(),
        }
    }

    /// One deposit for each `Fall` that `falls` returns. `falls` is given the longest side of the model's bounding box.
    pub fn of_all(scene: &Scene, parts: &[Part], falls: &dyn Fn(f32) -> Vec<Fall>) -> Vec<Self> {
        let bounds = Bounds::of(
            parts
                .iter()
                .flat_map(|part| &part.vertices)
                .map(|vertex| vertex.rest.into()),
        );
        let (falls, parts) = (
            falls(bounds.size().max_element().max(f32::MIN_POSITIVE)),
            Vec::from_iter(parts),
        );
        falls
            .iter()
            .map(|fall| Self::new(scene, &parts, fall))
            .collect()
    }

    /// Whether the deposit may show anywhere on a triangle, whose corners are in world space.
    pub fn reaches(&self, corners: [Vec3; 3]) -> bool {
        let corners = corners.map(|corner| self.to_cells.transform_point3(corner));
        let inside = even_points(corners).map(|(point, _)| blend(corners, point));
        corners
            .into_iter()
            .chain(inside)
            .any(|position| self.grid.at(position).density.w > BORDER[0])
    }

    /// How much of a face the deposit covers. Density on an underside, or on a floor that something else hides, is ignored.
    pub fn showing(&self, face: &Face) -> Showing {
        let corners = face
            .positions()
            .map(|corner| self.to_cells.transform_point3(corner));
        let slope = area_normal(corners).normalize_or_zero();
        let rise = area_normal(face.positions())
            .normalize_or_zero()
            .dot(self.fall.up);
        let (mut is_reached, mut is_covered) = (false, self.fall.is_unbroken);
        for point in Vec3::AXES
            .into_iter()
            .chain(even_points(corners).map(|(point, _)| point))
        {
            let (position, normal) = (
                blend(corners, point),
                blend(face.normals(), point).normalize_or_zero(),
            );
            let Node { density, carried } = self.grid.at(position);
            // Matches `lean` in snow.wgsl.
            let lean =
                normal.dot((carried.xyz().normalize_or_zero() + 1.01 * self.fall.up).normalize());
            let is_hidden = || {
                rise > 0.7
                    && self.fall.occlusion == 1.0
                    && !self.heights.is_near_open(position, slope)
            };
            // The bake turns a double-sided face over if the sky sees its back.
            let may_turn =
                || face.material.double_sided && self.heights.is_near_open(position, slope);
            is_reached |= density.w > BORDER[0] && (lean > -0.62 || may_turn()) && !is_hidden();
            is_covered &= density.w > BORDER[1] && lean > -0.05;
        }
        match (is_reached, is_covered) {
            (false, _) => Showing::Nowhere,
            (true, true) => Showing::AllOver,
            (true, false) => Showing::InPart,
        }
    }
}

/// The model from above, the width of a cell, and the low corner and the size of the model's box with z towards the sky.
fn top_view<'a>(
    scene: &'a Scene,
    parts: &'a [&'a Part],
    fall: &Fall,
) -> (TopView<'a>, f32, [Vec3; 2]) {
    let turn = basis_with_z_up(fall.up);
    let vertices = parts.iter().flat_map(|part| &part.vertices);
    let bounds = Bounds::of(vertices.map(|vertex| turn * Vec3::from(vertex.position)));
    let (low, size) = match bounds.size().is_finite() {
        true => (bounds.low, bounds.size().max(Vec3::ZERO)),
        false => (Vec3::ZERO, Vec3::ZERO),
    };
    let rest = Bounds::of(
        parts
            .iter()
            .flat_map(|part| &part.vertices)
            .map(|vertex| vertex.rest.into()),
    );
    let area: f64 = faces(scene, parts).map(|face| f64::from(face.area())).sum();
    // A small model gets smaller cells, because a full-sized lip of snow would bury its features. Modules are exempt,
    // since neighbours must match whatever their sizes.
    let smallness = match fall.period == Vec3::ZERO {
        true => (rest.size().max_element() / (FULL_SIZE * fall.patch_size)).clamp(LEAST_SCALE, 1.0),
        false => 1.0,
    };
    let cell = (fall.cell * smallness)
        .max(size.max_element() / MOST_ALONG)
        .max((area as f32 / MOST_OVER).sqrt())
        .max(1e-30);
    let scale = 1.0 / Vec3::new(cell, cell, TALLNESS * cell);
    let to_cells =
        Affine3A::from_scale(scale) * Affine3A::from_translation(-low) * Affine3A::from_mat3(turn);
    let extent = size * scale;

    let top = TopView::new(scene, parts, to_cells, extent, fall.up);
    (top, cell, [low, size])
}

/// The rotation from world space to a top-down map seen from `up`: z towards the viewer, and y down the map as in any
/// texture. A face that is counter-clockwise from above is therefore drawn as a front face.
pub fn basis_with_z_up(up: Vec3) -> Mat3 {
    let (across, along) = up.any_orthonormal_pair();
    Mat3::from_cols(across, -along, up).transpose()
}
