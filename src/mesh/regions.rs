//! Sorts a surface's triangles by the texels that they need, and says where its charts must be cut.
//!
//! A plain face that no snow reaches, or that snow hides, looks the same with a few texels as with many. A baked normal map jumps at a hard
//! edge, and filtering would draw that jump as a line unless the edge is a seam.

use std::collections::HashMap;

use glam::{Vec2, Vec3, Vec4};
use rayon::prelude::*;

use super::deposit::{Deposit, Showing};
use super::face::{Face, even_points};
use super::material_groups::{Instance, MaterialGroup};
use super::sizing::is_textured;
use crate::disjoint_sets::DisjointSets;
use crate::pixels::linear_to_srgb;
use crate::scene::{Scene, Vertex};

/// The relative texel density of a plain face with no snow, and of one that is wholly covered. Other faces have 1.
const BARE: f32 = 0.2;
const COVERED: f32 = 0.5;
/// The cosine of the least angle between two normals that makes an edge hard.
const HARD: f32 = 0.99;
/// In sRGB: how far a plain face's colour may differ from the interpolation of its corners' colours.
const PLAIN: f32 = 0.03;
/// A model of more triangles has faces of a few texels, which are not worth sorting.
pub const MOST_TRIANGLES: usize = 100_000;

/// Triangles of one surface that get one density of texels.
pub struct Region {
    /// Indices into the surface's triangles, in order.
    pub triangles: Vec<u32>,
    pub density: f32,
    /// A patch id for each triangle, or empty if the region is not cut. A chart never spans two patches.
    pub patches: Vec<u32>,
    /// The region's area and the total length of its patches' outlines, after scaling lengths by `density`.
    pub area: f32,
    pub outline: f32,
    pub patch_count: usize,
}

/// How triangles are to be sorted into regions.
#[derive(Clone, Copy, Default)]
pub struct Sorting<'a> {
    /// Set if these deposits are the only thing that makes the recipe's result vary over the surface.
    pub deposits: Option<&'a [Deposit]>,
    pub cuts_hard_edges: bool,
}

/// The regions of each surface of `materials`, in order.
pub fn regions(scene: &Scene, materials: &[MaterialGroup], sorting: Sorting) -> Vec<Vec<Region>> {
    let of_group = |group: &MaterialGroup| {
        let material = group.material;
        let has_colors_alone =
            material.maps().count() == usize::from(material.base_color_map.is_some());
        let deposits = sorting
            .deposits
            .filter(|_| has_colors_alone && !is_textured(scene, group));
        let cell = deposits
            .into_iter()
            .flatten()
            .fold(f32::INFINITY, |least, deposit| least.min(deposit.cell));
        let of_surface = |surface: &Instance| {
            let showing = |corners| {
                let face = Face::new(scene, group.index, &surface.vertices, corners);
                let most = deposits.and_then(|deposits| {
                    deposits.iter().map(|deposit| deposit.showing(&face)).max()
                });
                most.filter(|&most| most != Showing::InPart && is_plain(&face, cell))
                    .unwrap_or(Showing::InPart)
            };
            let sorted = Vec::from_iter(surface.triangles().map(showing));
            let those = |showing| {
                Vec::from_iter(
                    (0..sorted.len() as u32).filter(|&at| sorted[at as usize] == showing),
                )
            };
            let is_smooth = |one: &Vertex, other: &Vertex| {
                Vec3::from(one.normal).dot(other.normal.into()) > HARD
            };
            let is_one_color = |one: &Vertex, other: &Vertex| {
                let lies_alike =
                    |set: usize| Vec2::from(one.uv[set]).abs_diff_eq(other.uv[set].into(), 1e-3);
                one.color == other.color
                    && material
                        .base_color_map
                        .as_ref()
                        .is_none_or(|map| lies_alike(map.uv_set))
            };
            let snowy = |showing, density| match sorting.cuts_hard_edges {
                true => Region::cut(surface, those(showing), density, is_smooth),
                false => Region::uncut(surface, those(showing), density),
            };
            let bare = Region::cut(surface, those(Showing::Nowhere), BARE, is_one_color);
            [
                snowy(Showing::InPart, 1.0),
                snowy(Showing::AllOver, COVERED),
                bare,
            ]
            .into_iter()
            .filter(|region| !region.triangles.is_empty())
            .collect()
        };
        group
            .instances
            .par_iter()
            .map(of_surface)
            .collect::<Vec<_>>()
    };
    materials.par_iter().flat_map(of_group).collect()
}

/// Whether a face's colour is just an interpolation of its corners' colours. It is tested at points about `spacing` apart.
fn is_plain(face: &Face, spacing: f32) -> bool {
    let Some(map) = &face.material.base_color_map else {
        return true;
    };
    let stored = |point: Vec3| face.base_color(point).map(linear_to_srgb);
    // A corner itself may lie on the line between two colours of a palette.
    let near_corners = Vec3::AXES.map(|corner| stored(corner.lerp(Vec3::splat(1.0 / 3.0), 0.03)));
    let (width, height) = face.scene.images[map.image].dimensions();
    let texels = face
        .corners
        .map(|corner| map.locator()(&corner.uv) * Vec2::new(width as f32, height as f32));
    let span = texels[0]
        .distance(texels[1])
        .max(texels[0].distance(texels[2]));
    let steps = (face.area().sqrt() * 2.0 / spacing).clamp(4.0, 64.0);
    let on_picture =
        texels.map(|texel| ((texel - texels[0]) / (span / steps).max(4.0)).extend(0.0));
    even_points(on_picture).all(|(point, _)| {
        let blended: Vec4 = (0..3)
            .map(|corner| near_corners[corner] * point[corner])
            .sum();
        stored(point).abs_diff_eq(blended, PLAIN)
    })
}

impl Region {
    fn uncut(surface: &Instance, triangles: Vec<u32>, density: f32) -> Self {
        let area: f32 = triangles
            .iter()
            .map(|&triangle| surface.area_of(surface.corners(triangle)))
            .sum();
        Self {
            triangles,
            density,
            patches: Vec::new(),
            area: area * density * density,
            outline: 0.0,
            patch_count: 0,
        }
    }

    /// Cuts the triangles into patches. Two are in one patch if they share an edge, and `are_alike` holds for their
    /// vertices at both ends of it.
    fn cut(
        surface: &Instance,
        triangles: Vec<u32>,
        density: f32,
        are_alike: impl Fn(&Vertex, &Vertex) -> bool,
    ) -> Self {
        let (mut places, mut edges) = (HashMap::new(), Vec::new());
        for (index, &triangle) in triangles.iter().enumerate() {
            let corners = surface.corners(triangle).map(|corner| {
                let place = surface.vertices[corner]
                    .position
                    .map(|at| (at + 0.0).to_bits());
                (*places.entry(place).or_insert(corner), corner)
            });
            for side in 0..3 {
                let (one, other) = (corners[side], corners[(side + 1) % 3]);
                let (from, to) = (one.min(other), one.max(other));
                edges.push(([from.0, to.0], [from.1, to.1], index));
            }
        }
        edges.sort_unstable();
        let (mut sets, mut outline) = (DisjointSets::new(triangles.len()), 0.0);
        for sharing in edges.chunk_by(|one, next| one.0 == next.0) {
            match *sharing {
                [(_, ends, one), (_, others, other)]
                    if (0..2).all(|end| {
                        are_alike(&surface.vertices[ends[end]], &surface.vertices[others[end]])
                    }) =>
                {
                    sets.join(one, other);
                }
                _ => {
                    let [from, to] = sharing[0]
                        .0
                        .map(|end| Vec3::from(surface.vertices[end].position));
                    outline += sharing.len() as f32 * from.distance(to);
                }
            }
        }
        let patches = Vec::from_iter((0..triangles.len()).map(|index| sets.root(index) as u32));
        Self {
            outline: outline * density,
            patch_count: (0..)
                .zip(&patches)
                .filter(|&(index, &root)| index == root)
                .count(),
            patches,
            ..Self::uncut(surface, triangles, density)
        }
    }
}

/// Estimates how many texels the regions take, padding included. `density` is the texels per unit of a full-density region.
pub fn texels(regions: &[Vec<Region>], density: f32) -> f32 {
    let padded = |region: &Region| {
        region.area * density * density
            + 2.5 * region.outline * density
            + 25.0 * region.patch_count as f32
    };
    regions.iter().flatten().map(padded).sum()
}
