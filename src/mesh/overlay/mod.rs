//! Snow as a second layer of triangles, for leaves and tiling textures, which an unwrap would blur.
//!
//! | File | Job |
//! | --- | --- |
//! | `sheet` | Copies the triangles that snow may reach, and divides them finely |
//! | `mod` | Lays out the *probes*, a texture with one texel for each point of the copies. The recipe is drawn on it |
//! | `trim` | Cuts the copies along the border that was drawn, and simplifies what is left |

mod sheet;
mod trim;

use glam::{Vec2, Vec3};
use rayon::prelude::*;

use super::deposit::Deposit;
use super::face::has_holes;
use super::grouping::SetPlan;
use super::material_groups::{Instance, MaterialGroup};
use super::motion::Pose;
use super::repaint::one_texel_each;
use super::sizing::is_textured;
use super::texture_set::TextureSet;
use crate::diagnostic::Result;
use crate::effects::Fall;
use crate::pixels::{Color, Frame, Plane, texels};
use crate::scene::{AddedPrimitive, Part, Scene, Wrap};
use sheet::Sheet;
use trim::Sample;

/// A texture counts as repeated if the surface uses its texels more times than this. A mirrored character uses them twice.
const REPEATS: f32 = 2.5;
/// The least fraction of a model's area that must be leaves or tiling textures for it to get an overlay.
const LEAST_SHARE: f32 = 0.03;
/// In cells of the deposit: a sheet's longest edge, if its triangle budget allows, and its height above the surface.
const SPACING: f32 = 1.5;
const LIFT: f32 = 0.1;

pub struct Overlay {
    /// The whole model, from which the recipe takes its measurements.
    pub surface: Vec<Part>,
    /// A texel for each point of each sheet, in order.
    pub probes: TextureSet,
    /// The width of the deposit's cells.
    pub cell: f32,
    sheets: Vec<Sheet>,
}

/// The triangles of an overlay that take one material.
pub struct Layer {
    /// The material whose alpha cutout the layer shares, if any. The layer's first UV set then addresses that base colour map.
    pub cutout: Option<usize>,
    pub roughness: f32,
    pub primitives: Vec<AddedPrimitive>,
}

/// Whether these sets would unwrap leaves or a tiling texture.
pub fn would_blur(scene: &Scene, sets: &[SetPlan]) -> bool {
    let is_repeated = |group: &&MaterialGroup| {
        let tiles = |surface: &Instance| {
            let uvs = group.own_uvs(surface);
            let [low, high] = [Vec2::min, Vec2::max]
                .map(|pick| uvs.iter().copied().reduce(pick).unwrap_or_default());
            (high - low).max_element() > 1.5
        };
        let wraps = group
            .material
            .maps()
            .next()
            .is_some_and(|map| map.wrap != [Wrap::Clamp; 2]);
        (wraps && group.texels > 1 && group.instances.iter().any(tiles))
            || (group.detail > REPEATS * group.texels as f32 && is_textured(scene, group))
            || has_holes(scene, group.material)
    };
    let unwrapped = sets
        .iter()
        .filter(|set| matches!(set, SetPlan::Unwrapped(_)));
    let repeated = unwrapped.flat_map(SetPlan::materials).filter(is_repeated);
    let whole: f32 = sets
        .iter()
        .flat_map(SetPlan::materials)
        .map(|group| group.area)
        .sum();
    repeated.map(|group| group.area).sum::<f32>() > LEAST_SHARE * whole
}

impl Overlay {
    /// The planes that must be drawn on `probes`.
    pub const PLANES: [Plane; 4] = [Plane::Mask, Plane::Color, Plane::Normal, Plane::Orm];

    /// `falls` is given the model's size.
    pub(super) fn new(
        scene: &Scene,
        surfaces: &[&Instance],
        falls: &dyn Fn(f32) -> Vec<Fall>,
        up: Vec3,
    ) -> Self {
        let surface = Vec::from_iter(surfaces.iter().map(|surface| surface.part()));
        let deposits = Deposit::of_all(scene, &surface, falls);
        let cell = deposits
            .iter()
            .map(|deposit| deposit.cell)
            .fold(f32::INFINITY, f32::min);
        let sheets =
            sheet::Ground::new(scene, surfaces, &surface, &deposits, up).sheets(SPACING * cell);
        let points = sheets.iter().flat_map(|sheet| &sheet.points);
        let probes =
            one_texel_each(&Vec::from_iter(points.map(|point| {
                ((point.material, point.anchor.placement.node), point.vertex)
            })));
        Self {
            surface,
            probes,
            cell,
            sheets,
        }
    }

    /// Cuts the sheets into layers. `drawn` is the recipe's result on `probes`. The layer without a cutout comes first.
    pub fn layers(&self, scene: &Scene, drawn: &Frame) -> Result<Vec<Layer>> {
        let [masks, colors, normals, orms] =
            Self::PLANES.map(|plane| texels(drawn.plane(plane).expect("each is drawn")));
        let share = |byte: u8| f32::from(byte) / 255.0;
        let sample = |index: usize, point: &sheet::Point| {
            let (mask, vertex) = (share(masks[index][0]), point.vertex);
            let (normal, tangent) = (Vec3::from(vertex.normal), Vec3::from_slice(&vertex.tangent));
            let [x, y, z, _] = normals[index].map(|byte| 2.0 * share(byte) - 1.0);
            Sample {
                mask,
                // The colour was drawn over black, so it is premultiplied by the mask.
                color: (Vec3::from_slice(&Color(colors[index].map(share)).linear())
                    / mask.max(0.01))
                .min(Vec3::ONE),
                normal: (tangent * x + normal.cross(tangent) * y + normal * z).normalize_or(normal),
            }
        };
        let starts = self.sheets.iter().scan(0, |next, sheet| {
            Some(std::mem::replace(next, *next + sheet.points.len()))
        });
        let pose = Pose::rest(scene);
        let trimmed = self
            .sheets
            .par_iter()
            .zip(Vec::from_iter(starts))
            .map(|(sheet, start)| {
                let samples = Vec::from_iter(
                    (start..)
                        .zip(&sheet.points)
                        .map(|(index, point)| sample(index, point)),
                );
                trim::trim(scene, &pose, sheet, &samples, LIFT * self.cell)
            });
        let trimmed: Vec<Option<AddedPrimitive>> = trimmed.collect::<Result<_>>()?;

        let deepest = (0..masks.len())
            .max_by_key(|&index| masks[index][0])
            .unwrap_or_default();
        let mut layers: Vec<Layer> = Vec::new();
        for (sheet, primitive) in self.sheets.iter().zip(trimmed) {
            let Some(primitive) = primitive else { continue };
            match layers
                .last_mut()
                .filter(|layer| layer.cutout == sheet.cutout)
            {
                Some(layer) => layer.primitives.push(primitive),
                None => layers.push(Layer {
                    cutout: sheet.cutout,
                    roughness: share(orms[deepest][1]),
                    primitives: vec![primitive],
                }),
            }
        }
        Ok(layers)
    }

    /// The materials with holes that snow may lie on.
    pub fn cutouts(&self) -> Vec<usize> {
        let mut materials = Vec::from_iter(self.sheets.iter().filter_map(|sheet| sheet.cutout));
        materials.dedup();
        materials
    }
}
