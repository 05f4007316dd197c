//! Finely divided copies of the triangles that snow may reach.
//!
//! Every edge that is too long is halved, whichever triangle it belongs to, so two that adjoin get the same points.

use std::collections::{BTreeMap, HashMap};

use glam::{Vec2, Vec3, Vec4};
use rayon::prelude::*;

use crate::mesh::binding::Anchor;
use crate::mesh::deposit::Deposit;
use crate::mesh::face::has_holes;
use crate::mesh::material_groups::Instance;
use crate::mesh::pose::wound;
use crate::mesh::sides::facing_away;
use crate::scene::{Part, Scene, Vertex, area_normal, direction, triangles};

/// How many times further apart the points of leaves are. A leaf's own outline gives its snow the fine detail.
const LEAF_SPACING: f32 = 2.0;
/// Triangle budgets. One node's leaves may be divided into `LEAF_TRIANGLES`, or 2.5 times their original count if that is
/// more. Solid surfaces share `SOLID_TRIANGLES` by area, on top of 4 times their original count.
const LEAF_TRIANGLES: usize = 3_000;
const SOLID_TRIANGLES: f32 = 300_000.0;
/// Limits on a normal's upward component. Below `UNDERSIDE` a face takes no snow. Within `UPRIGHT` of 0, both sides of a
/// leaf card may take it.
const UNDERSIDE: f32 = -0.8;
const UPRIGHT: f32 = 0.45;

/// The divided triangles of one node that share a `cutout`: the material whose holes they have, or `None` if they are solid.
pub struct Sheet {
    pub node: usize,
    pub cutout: Option<usize>,
    pub points: Vec<Point>,
    /// Counter-clockwise, as seen from the side that has the snow.
    pub triangles: Vec<[u32; 3]>,
}

#[derive(Clone, Copy)]
pub struct Point {
    pub material: usize,
    /// In world space. The tangent is any vector perpendicular to the normal, and does not follow the UVs.
    pub vertex: Vertex,
    pub anchor: Anchor,
    /// The offset that moves the point about one unit away from each face around it.
    pub lift: Vec3,
    /// Whether it lies on the back of a leaf. Each side of one has its own points.
    is_behind: bool,
}

/// An instance and, for each of its triangles, whether the sky sees that triangle's back.
type Surface<'a> = (&'a Instance<'a>, Vec<bool>);

pub struct Ground<'a> {
    scene: &'a Scene,
    /// Keyed by cutout material, if any, and by node.
    surfaces: BTreeMap<(Option<usize>, usize), Vec<Surface<'a>>>,
    deposits: &'a [Deposit],
    up: Vec3,
}

impl<'a> Ground<'a> {
    /// `parts` has the `Part` of each of `instances`, in the same order.
    pub fn new(
        scene: &'a Scene,
        instances: &[&'a Instance<'a>],
        parts: &[Part],
        deposits: &'a [Deposit],
        up: Vec3,
    ) -> Self {
        let cutouts = Vec::from_iter(
            scene
                .materials
                .iter()
                .map(|material| has_holes(scene, material)),
        );
        let mut backs = facing_away(scene, &Vec::from_iter(parts), up).into_iter();
        let mut surfaces = BTreeMap::<_, Vec<_>>::new();
        for (&instance, part) in instances.iter().zip(parts) {
            let own = backs.by_ref().take(part.indices.len() / 3).collect();
            let cutout = cutouts[part.material].then_some(part.material);
            surfaces
                .entry((cutout, part.node))
                .or_default()
                .push((instance, own));
        }
        Self {
            scene,
            surfaces,
            deposits,
            up,
        }
    }

    /// Divides the surfaces until no edge is longer than `spacing`. A sheet that exceeds its budget is redone with wider spacing.
    pub fn sheets(&self, spacing: f32) -> Vec<Sheet> {
        let area = |surfaces: &[Surface]| {
            surfaces
                .iter()
                .map(|(surface, _)| surface.area)
                .sum::<f32>()
        };
        let whole: f32 = self.surfaces.values().map(|surfaces| area(surfaces)).sum();
        let sheets = self.surfaces.par_iter().map(|(&(cutout, node), surfaces)| {
            let own: usize = surfaces.iter().map(|(_, backs)| backs.len()).sum();
            let (mut spacing, most) = match cutout {
                Some(_) => (LEAF_SPACING * spacing, (5 * own / 2).max(LEAF_TRIANGLES)),
                None => (
                    spacing,
                    4 * own + (SOLID_TRIANGLES * area(surfaces) / whole) as usize,
                ),
            };
            loop {
                let sheet = Sheet {
                    node,
                    cutout,
                    points: Vec::new(),
                    triangles: Vec::new(),
                };
                let divider = Divider {
                    deposits: self.deposits,
                    spacing,
                    most,
                    known: HashMap::new(),
                    sheet,
                };
                match self.divide(surfaces, divider) {
                    Some(sheet) => break sheet,
                    None => spacing *= 1.5,
                }
            }
        });
        sheets.filter(|sheet| !sheet.triangles.is_empty()).collect()
    }

    /// `None` if the sheet would exceed its triangle budget.
    fn divide(&self, surfaces: &[Surface], mut divider: Divider) -> Option<Sheet> {
        for (surface, backs) in surfaces {
            let indices = wound(&surface.primitive.indices, surface.deformer.mirrors());
            for (corners, &is_back) in triangles(&indices).zip(backs) {
                for points in self.sides(surface, corners, is_back, divider.sheet.cutout.is_some())
                {
                    divider.add(points)?;
                }
            }
        }
        Some(divider.finish())
    }

    /// The corners of each side of a triangle that may take snow.
    fn sides(
        &self,
        surface: &Instance,
        corners: [usize; 3],
        is_back: bool,
        is_leaf: bool,
    ) -> impl Iterator<Item = [Point; 3]> {
        let material = surface.primitive.material;
        let front = area_normal(surface.positions(corners)).normalize_or_zero();
        let rise = front.dot(self.up);
        let is_card = is_leaf && self.scene.materials[material].double_sided;
        let is_shown = move |&side: &f32| match is_card {
            true => side * rise > -UPRIGHT,
            false => (side < 0.0) == is_back && side * rise > UNDERSIDE,
        };
        let shading: Vec3 = corners
            .iter()
            .map(|&corner| Vec3::from(surface.vertices[corner].normal))
            .sum();
        // Artists point the normals of leaves upwards, whichever way the cards lie.
        let keeps_normals = is_card && shading.dot(self.up) > 0.0;
        [1.0, -1.0]
            .into_iter()
            .filter(move |_| front != Vec3::ZERO)
            .filter(is_shown)
            .map(move |side| {
                let order = if side > 0.0 { [0, 1, 2] } else { [0, 2, 1] };
                order.map(|own| {
                    let mut vertex = surface.vertices[corners[own]];
                    vertex.normal =
                        (Vec3::from(vertex.normal) * if keeps_normals { 1.0 } else { side }).into();
                    let corners =
                        [0, 1, 2].map(|corner| (corners[corner], f32::from(corner == own)));
                    Point {
                        material,
                        vertex,
                        anchor: Anchor {
                            placement: surface.placement,
                            corners,
                        },
                        lift: front * side,
                        is_behind: is_leaf && side < 0.0,
                    }
                })
            })
    }
}

struct Divider<'a> {
    deposits: &'a [Deposit],
    spacing: f32,
    most: usize,
    known: HashMap<(Place, usize, [u32; 2]), u32>,
    sheet: Sheet,
}

impl Divider<'_> {
    fn add(&mut self, corners: [Point; 3]) -> Option<()> {
        let positions = corners.map(|point| Vec3::from(point.vertex.position));
        if !self
            .deposits
            .iter()
            .any(|deposit| deposit.reaches(positions))
        {
            return Some(());
        }
        let lengths = Vec3::from(
            [0, 1, 2].map(|apex| positions[(apex + 1) % 3].distance(positions[(apex + 2) % 3])),
        );
        // Far from the origin, floats may have nothing between two points.
        let least = positions[0].abs().max_element() * 1e-5;
        if lengths.max_element() > self.spacing.max(least) {
            let [apex, left, right] =
                [0, 1, 2].map(|next| corners[(lengths.max_position() + next) % 3]);
            let middle = left.towards(&right, 0.5);
            self.add([apex, left, middle])?;
            return self.add([apex, middle, right]);
        }
        let triangle = corners.map(|point| self.index(point));
        self.sheet.triangles.push(triangle);
        (self.sheet.triangles.len() <= self.most).then_some(())
    }

    /// Adds a point, or returns the index of one with the same position and material. Points of leaves must also match in UV.
    fn index(&mut self, point: Point) -> u32 {
        let uv = self
            .sheet
            .cutout
            .map_or([0; 2], |_| point.vertex.uv[0].map(f32::to_bits));
        let points = &mut self.sheet.points;
        *self
            .known
            .entry((place(&point), point.material, uv))
            .or_insert_with(|| {
                points.push(point);
                points.len() as u32 - 1
            })
    }

    /// Averages the face normals round each point into its `lift`, so that the lifted sheet does not split at a crease.
    fn finish(self) -> Sheet {
        let mut sheet = self.sheet;
        let mut lifts = HashMap::<Place, Vec3>::new();
        for corners in &sheet.triangles {
            let points = corners.map(|corner| &sheet.points[corner as usize]);
            let positions = points.map(|point| Vec3::from(point.vertex.position));
            let normal = area_normal(positions).normalize_or_zero();
            for own in 0..3 {
                let [one, other] = [1, 2]
                    .map(|next| (positions[(own + next) % 3] - positions[own]).normalize_or_zero());
                // The chord stands in for the corner's angle as a weight, because `acos` differs between processors.
                *lifts.entry(place(points[own])).or_default() += normal * one.distance(other);
            }
        }
        for point in &mut sheet.points {
            let mut normal = direction(point.vertex.normal.into());
            // The normals of two back-to-back faces cancel, and the point then keeps its `lift`.
            if let Some(mean) = lifts
                .get(&place(point))
                .filter(|sum| sum.length() > 1e-3)
                .map(|sum| sum.normalize())
            {
                let agreement = mean.dot(point.lift);
                point.lift = mean / agreement.max(0.6);
                normal = if agreement < 0.9 && sheet.cutout.is_none() {
                    mean
                } else {
                    normal
                };
            }
            point.vertex.normal = normal.into();
            point.vertex.tangent = normal.any_orthonormal_vector().extend(1.0).into();
        }
        sheet
    }
}

type Place = ([u32; 3], bool);

fn place(point: &Point) -> Place {
    (
        point.vertex.position.map(|at| (at + 0.0).to_bits()),
        point.is_behind,
    )
}

impl Point {
    /// Interpolates towards `other`. With a `share` of 0.5 the position is exactly the same from either end, so that two
    /// triangles agree on the midpoint of their shared edge.
    pub fn towards(&self, other: &Self, share: f32) -> Self {
        let (one, two) = (&self.vertex, &other.vertex);
        let mixed = |one: [f32; 3], two: [f32; 3]| {
            Vec3::from(one) * (1.0 - share) + Vec3::from(two) * share
        };
        let position = mixed(one.position, two.position).into();
        let mut anchor = if share < 0.5 {
            self.anchor
        } else {
            other.anchor
        };
        let vertices = |point: &Self| {
            (
                point.anchor.placement,
                point.anchor.corners.map(|(corner, _)| corner),
            )
        };
        if vertices(self) == vertices(other) {
            for (corner, (_, weight)) in anchor.corners.iter_mut().enumerate() {
                *weight = self.anchor.corners[corner].1 * (1.0 - share)
                    + other.anchor.corners[corner].1 * share;
            }
        }
        Self {
            material: self.material,
            vertex: Vertex {
                position,
                rest: position,
                normal: mixed(one.normal, two.normal).into(),
                tangent: one.tangent,
                uv: [0, 1].map(|set| {
                    (Vec2::from(one.uv[set]) * (1.0 - share) + Vec2::from(two.uv[set]) * share)
                        .into()
                }),
                color: Vec4::from(one.color).lerp(two.color.into(), share).into(),
            },
            anchor,
            lift: self.lift.lerp(other.lift, share),
            is_behind: self.is_behind,
        }
    }
}
