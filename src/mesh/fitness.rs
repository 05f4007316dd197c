//! Checks whether a mesh's existing UVs can hold a bake: they must not be collapsed, tile or overlap.

use std::fmt;
use std::ops::Range;

use glam::{DMat2, DVec2, DVec3, UVec3, Vec2, Vec3};

use super::material_groups::{Instance, MaterialGroup, uv_area};
use super::raster;
use crate::disjoint_sets::DisjointSets;

/// The share of a material's surface that may be flawed. Hardly any model is flawless.
const TOLERATED: f32 = 0.02;
/// The fraction that may share texels with a part of different slope. It is low because even a pillar's small top would show.
const TOLERATED_ASTRAY: f32 = 0.002;
/// Two triangles slope alike if the upward components of their normals differ by less than this.
const ALIKE: f32 = 0.6;
/// The side of the grid on which overlaps are looked for.
const GRID: usize = 1024;
/// UVs whose total area is over this many times the texture's count as overlapping, without being rasterised on the grid.
const HOPELESS_COVER: f32 = 32.0;
/// A triangle is collapsed if at its density the whole model would get fewer texels than this.
const FEWEST_TEXELS: f32 = 4096.0;

/// Artists shrink the UV islands of parts that are seldom seen. If under `MOST_HIDDEN` of a surface seems collapsed, it is
/// checked again with the least density multiplied by `HIDDEN_DENSITY`.
const MOST_HIDDEN: f32 = 0.3;
const HIDDEN_DENSITY: f32 = 1.0 / 64.0;

/// Why a material's own UVs cannot hold a bake, with the share of its surface at fault.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum UvProblem {
    Missing,
    Copied,
    Collapsed(f32),
    Tiling(f32),
    Overlapping(f32),
}

impl fmt::Display for UvProblem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (share, fault) = match *self {
            Self::Missing => return f.write_str("it has no UVs"),
            Self::Copied => return f.write_str("copies of one mesh overlap in the same UVs"),
            Self::Collapsed(share) => (share, "are collapsed to points or lines, as on a palette"),
            Self::Tiling(share) => (share, "tile, running outside 0 to 1"),
            Self::Overlapping(share) => (share, "overlap"),
        };
        write!(
            f,
            "its UVs {fault}, on {:.0}% of the surface",
            (100.0 * share).clamp(1.0, 100.0)
        )
    }
}

/// Fractions of a material's surface area.
#[derive(Clone, Copy, Default)]
struct Share {
    flawed: f32,
    /// The part of `flawed` that would show texels baked for a quite different part of the surface.
    astray: f32,
}

fn tolerable(shares: &[Share]) -> bool {
    shares.iter().map(|share| share.flawed).sum::<f32>() <= TOLERATED
        && shares.iter().map(|share| share.astray).sum::<f32>() <= TOLERATED_ASTRAY
}

/// A material's own UVs, with each island moved by whole tiles into the picture.
pub struct OwnUvs {
    /// For each surface and vertex.
    pub uvs: Vec<Vec<Vec2>>,
    pub shifted: bool,
}

/// Whether all of a material's maps put each point of the surface in the same place.
pub fn maps_lie_alike(group: &MaterialGroup) -> bool {
    let mut maps = group.material.maps();
    let main = maps.next();
    main.is_none_or(|main| maps.all(|map| map.lies_like(main) && map.wrap == main.wrap))
}

fn has_uvs(group: &MaterialGroup) -> bool {
    let (set, _) = group.own_mapping();
    group
        .instances
        .iter()
        .all(|surface| surface.primitive.has_uv[set])
}

/// The material's UVs, if they give each point of its surface texels of its own.
pub fn judge(group: &MaterialGroup, model_area: f32, size: u32) -> Result<OwnUvs, UvProblem> {
    if !has_uvs(group) {
        return Err(UvProblem::Missing);
    }
    let mut own = OwnUvs {
        uvs: group
            .instances
            .iter()
            .map(|surface| group.own_uvs(surface))
            .collect(),
        shifted: false,
    };
    for (surface, uvs) in group.instances.iter().zip(&mut own.uvs) {
        own.shifted |= shift_islands(surface, uvs);
    }
    let least_cover = (FEWEST_TEXELS / (size as f32).powi(2)).clamp(1.0 / 256.0, 1.0 / 64.0);
    let [mut collapsed, mut outside] = misplaced(group, &own, least_cover / model_area, size);
    if collapsed.flawed < MOST_HIDDEN && !tolerable(&[collapsed]) {
        [collapsed, outside] =
            misplaced(group, &own, HIDDEN_DENSITY * least_cover / model_area, size);
    }
    if !tolerable(&[collapsed, outside]) {
        return Err(if collapsed.flawed > outside.flawed {
            UvProblem::Collapsed(collapsed.flawed)
        } else {
            UvProblem::Tiling(outside.flawed)
        });
    }
    let overlapping = overlaps(&[(group, &own)])[0];
    if tolerable(&[collapsed, outside, overlapping]) {
        return Ok(own);
    }
    let mut primitives: Vec<_> = (group.instances.iter())
        .map(|surface| (surface.placement.mesh, surface.placement.primitive))
        .collect();
    primitives.sort_unstable();
    let copied = primitives.windows(2).any(|pair| pair[0] == pair[1]);
    Err(if copied {
        UvProblem::Copied
    } else {
        UvProblem::Overlapping(overlapping.flawed)
    })
}

/// Measures the surface whose UV density is under `least_density`, and then the surface whose UVs lie outside 0 to 1.
fn misplaced(group: &MaterialGroup, own: &OwnUvs, least_density: f32, size: u32) -> [Share; 2] {
    let [mut collapsed, mut outside] = [Share::default(); 2];
    for (surface, uvs) in group.instances.iter().zip(&own.uvs) {
        let (mut starved, mut well_laid) = (Vec::new(), vec![false; uvs.len()]);
        for corners in surface.triangles() {
            let (share, uvs) = (
                surface.area_of(corners) / group.area,
                corners.map(|corner| uvs[corner]),
            );
            if density(surface.positions(corners), uvs) >= least_density {
                outside.flawed += share * share_outside(uvs, 1.0 / size as f32);
                corners
                    .into_iter()
                    .for_each(|corner| well_laid[corner] = true);
            } else {
                starved.push((corners, share));
            }
        }
        for (corners, share) in starved {
            collapsed.flawed += share;
            // A collapsed triangle that shares a vertex with a sound one shows the texels at that one's edge, which look right.
            if !corners.iter().any(|&corner| well_laid[corner]) {
                collapsed.astray += share;
            }
        }
    }
    outside.astray = outside.flawed;
    [collapsed, outside]
}

/// Whether several materials' UVs avoid overlapping each other, as on an atlas, so that one texture can hold them all.
pub fn share_one_picture(materials: &[(&MaterialGroup, &OwnUvs)]) -> bool {
    overlaps(materials).iter().all(|&share| tolerable(&[share]))
}

fn laid_triangles<'a>(
    group: &'a MaterialGroup,
    own: &'a OwnUvs,
) -> impl Iterator<Item = (&'a Instance<'a>, [usize; 3], [Vec2; 3])> {
    group
        .instances
        .iter()
        .zip(&own.uvs)
        .flat_map(|(surface, uvs)| {
            let lay =
                move |corners: [usize; 3]| (surface, corners, corners.map(|corner| uvs[corner]));
            surface.triangles().map(lay)
        })
}

/// Moves each UV island by whole tiles until its centre lies within 0 to 1. Returns whether any island moved.
fn shift_islands(surface: &Instance, uvs: &mut [Vec2]) -> bool {
    let mut islands = DisjointSets::new(uvs.len());
    for [a, b, c] in surface.triangles() {
        islands.join(a, b);
        islands.join(a, c);
    }
    let mut bounds = vec![(Vec2::INFINITY, Vec2::NEG_INFINITY); uvs.len()];
    for (vertex, &uv) in uvs.iter().enumerate() {
        let (low, high) = &mut bounds[islands.root(vertex)];
        (*low, *high) = (low.min(uv), high.max(uv));
    }
    let mut shifted = false;
    for (vertex, uv) in uvs.iter_mut().enumerate() {
        let (low, high) = bounds[islands.root(vertex)];
        let tile = low.midpoint(high).floor();
        shifted |= tile != Vec2::ZERO;
        *uv -= tile;
    }
    shifted
}

/// UV area per unit of surface area, taking the scale of the triangle's most compressed direction for both axes.
fn density([a, b, c]: [Vec3; 3], [p, q, r]: [Vec2; 3]) -> f32 {
    let (first, second) = ((b - a).as_dvec3(), (c - a).as_dvec3());
    let along = first.normalize();
    let flat = DMat2::from_cols(
        DVec2::new(first.length(), 0.0),
        DVec2::new(second.dot(along), second.cross(along).length()),
    );
    let map = DMat2::from_cols((q - p).as_dvec2(), (r - p).as_dvec2()) * flat.inverse();
    // The smaller singular value, squared.
    let sum = map.x_axis.length_squared() + map.y_axis.length_squared();
    let product = map.determinant().powi(2);
    (2.0 * product / (sum + (sum * sum - 4.0 * product).max(0.0).sqrt())) as f32
}

/// Roughly how much of a triangle lies more than `slack` outside the picture.
fn share_outside([a, b, c]: [Vec2; 3], slack: f32) -> f32 {
    let (low, high) = (a.min(b).min(c), a.max(b).max(c));
    let inside =
        (high.min(Vec2::splat(1.0 + slack)) - low.max(Vec2::splat(-slack))).max(Vec2::ZERO);
    1.0 - (inside / (high - low)).min(Vec2::ONE).element_product()
}

#[derive(Clone, Copy, Default)]
struct Cell {
    triangles: u8,
    /// The upward component of the normal of the last triangle drawn here.
    rise: f32,
}

/// The share of each material's surface whose texels some other triangle covers too.
fn overlaps(materials: &[(&MaterialGroup, &OwnUvs)]) -> Vec<Share> {
    let all = || {
        materials
            .iter()
            .flat_map(|(group, own)| laid_triangles(group, own))
    };
    let cover: f32 = all().map(|(_, _, uvs)| uv_area(uvs).min(1.0)).sum();
    if cover > HOPELESS_COVER {
        return vec![
            Share {
                flawed: 1.0,
                astray: 1.0
            };
            materials.len()
        ];
    }
    let mut grid = vec![Cell::default(); GRID * GRID];
    for (surface, corners, uvs) in all() {
        let rise = surface.rise(corners);
        for span in spans(uvs) {
            for cell in &mut grid[span] {
                *cell = Cell {
                    triangles: cell.triangles.saturating_add(1),
                    rise,
                };
            }
        }
    }
    materials
        .iter()
        .map(|(group, own)| overlap(&grid, group, own))
        .collect()
}

fn overlap(grid: &[Cell], group: &MaterialGroup, own: &OwnUvs) -> Share {
    // Sums over the triangles that cover any cell: total area in `x`, flawed area in `y` and astray area in `z`.
    let mut areas = DVec3::ZERO;
    for (surface, corners, uvs) in laid_triangles(group, own) {
        let (rise, mut cells) = (surface.rise(corners), UVec3::ZERO);
        for span in spans(uvs) {
            cells.x += span.len() as u32;
            for cell in grid[span].iter().filter(|cell| cell.triangles > 1) {
                cells.y += 1;
                cells.z += u32::from((rise - cell.rise).abs() > ALIKE);
            }
        }
        areas += cells.as_dvec3() * f64::from(surface.area_of(corners)) / f64::from(cells.x.max(1));
    }
    let shares = (areas / areas.x.max(f64::MIN_POSITIVE)).as_vec3();
    Share {
        flawed: shares.y,
        astray: shares.z,
    }
}

fn spans(uvs: [Vec2; 3]) -> impl Iterator<Item = Range<usize>> {
    raster::spans(uvs.map(|uv| uv * GRID as f32), [GRID; 2])
}
