//! How many texels each texture set gets.

use glam::{Vec2, Vec3};

use super::deposit::Deposit;
use super::material_groups::{MaterialGroup, triangle_count, uv_area};
use super::regions::{self, Region, Sorting, regions};
use super::texture_set::MappedPart;
use crate::effects::Fall;
use crate::limits::{INPUT_PIXELS, TEXTURE_SIZE};
use crate::pixels::has_detail;
use crate::scene::{Scene, triangles};
use crate::settings::{Resolution, TextureMap, TextureSettings, UvMode};

/// Texels for each unit, unless `texels_per_unit` is set.
pub const DEFAULT_DENSITY: f32 = 84.0;
/// The range of texture sides to which the default density is clamped, so that a model in other units still gets a fair size.
const DEFAULT_SIDES: [f32; 2] = [256.0, 2048.0];
/// The range of sides for a runtime map.
const FIELD_SIDES: [f32; 2] = [512.0, 1024.0];
/// The share of its picture that an unwrap usually covers.
pub const USUAL_COVER: f32 = 0.55;
/// The fraction of the texture that an unwrap's charts usually cover when their padding is included.
const PADDED_COVER: f32 = 0.8;
/// Limits on cutting charts into patches: the least texels for each patch, and the most patches for a model in a shared set.
const TEXELS_FOR_A_PATCH: usize = 120;
const MOST_SHARED_PATCHES: usize = 400;
/// A map smaller than this is taken for a stand-in for a constant colour, so its size is not kept.
const PLACEHOLDER_SIDE: u32 = 32;
/// The limit on the total area of a model's texture sets. It is a quarter of the limit for an input, as a set has several maps.
pub const MOST_TEXELS: u64 = INPUT_PIXELS / 4;
/// An unwrap rotates and shifts the source's texels. To stay a crisp square, a nearest-filtered texel gets this many a side.
const TEXELS_PER_SQUARE: f32 = 6.0;

#[derive(Clone, Copy)]
pub struct LayoutRequest<'a> {
    pub settings: &'a TextureSettings,
    pub resolution: Resolution,
    /// Whether the recipe gives different results in different places.
    pub varies: bool,
    /// Whether what the recipe writes to one map depends on another map.
    pub mixes_maps: bool,
    /// The direction of the sky, if the recipe reads surface normals.
    pub up: Option<Vec3>,
    /// Whether the recipe changes normals, so that every material needs tangents.
    pub bends_normals: bool,
    /// The side of the model's square in a shared set.
    pub shared_side: Option<u32>,
    /// Whether the layout is for a runtime map. A shader thresholds that map into a crisp border, so it needs fewer texels.
    pub is_field: bool,
    /// Set if the recipe varies over the surface only through deposits such as snow. Returns their settings, given the
    /// model's size.
    pub falls: Option<&'a (dyn Fn(f32) -> Vec<Fall> + Sync)>,
    /// Set if the snow may be added as an overlay in place of an unwrap.
    pub overlaying: Option<Overlaying>,
}

/// What becomes of a model's own materials under an overlay.
#[derive(Clone, Copy, PartialEq)]
pub enum Overlaying {
    Untouched,
    /// Repainted by the steps before the snow, which are the same everywhere.
    Repainted,
}

impl LayoutRequest<'_> {
    fn given_side(&self) -> Option<u32> {
        self.shared_side.or(self
            .settings
            .size
            .map(|size| self.resolution.pixels(size).max(4)))
    }

    /// The texture side, in texels, that is assumed when checking whether the model's UVs can be kept.
    pub(super) fn nominal_side(&self) -> u32 {
        self.given_side().unwrap_or(1024)
    }

    /// Whether plain faces with no snow may get fewer texels than the rest.
    pub(super) fn spares_bare_faces(&self) -> bool {
        self.settings.uv == UvMode::Auto
            && self.settings.texels_per_unit.is_none()
            && self.shared_side.is_none()
    }

    /// Whether an overlay is allowed, which it is if no setting asks for baked maps.
    pub(super) fn may_overlay(&self) -> bool {
        let names_maps =
            (self.settings.maps.as_ref()).is_some_and(|maps| maps != &[TextureMap::Glb]);
        self.spares_bare_faces() && self.settings.size.is_none() && !names_maps
    }

    /// The regions of an unwrap, as finely sorted and cut as its picture has room for.
    pub(super) fn regions(
        &self,
        scene: &Scene,
        materials: &[MaterialGroup],
        deposits: Option<&[Deposit]>,
    ) -> Vec<Vec<Region>> {
        let most_patches = match self.given_side() {
            _ if self.shared_side.is_some() => MOST_SHARED_PATCHES,
            Some(side) => (side as usize).pow(2) / TEXELS_FOR_A_PATCH,
            None => (DEFAULT_SIDES[1] * self.resolution.0).powi(2) as usize / TEXELS_FOR_A_PATCH,
        };
        let cuts_hard_edges = self.bends_normals && self.settings.uv != UvMode::Second;
        let sortings = [cuts_hard_edges, false].map(|cuts_hard_edges| Sorting {
            deposits,
            cuts_hard_edges,
        });
        let sortings = sortings
            .into_iter()
            .filter(|_| triangle_count(materials) <= regions::MOST_TRIANGLES);
        let fits = |sorted: &Vec<Vec<Region>>| {
            sorted
                .iter()
                .flatten()
                .map(|it| it.patch_count)
                .sum::<usize>()
                <= most_patches
        };
        let sorted = sortings
            .map(|sorting| regions(scene, materials, sorting))
            .find(fits);
        sorted.unwrap_or_else(|| regions(scene, materials, Sorting::default()))
    }

    /// The texture side for which an unwrap's padding is chosen. In a shared set it depends on this model alone, so that
    /// editing another model does not unwrap this one again.
    pub(super) fn unwrap_side(
        &self,
        scene: &Scene,
        materials: &[MaterialGroup],
        regions: &[Vec<Region>],
    ) -> u32 {
        let for_its_charts = (8 * triangle_count(materials).isqrt() as u32)
            .next_power_of_two()
            .clamp(256, 1024);
        match self.given_side() {
            _ if self.shared_side.is_some() => for_its_charts,
            Some(side) => side,
            None => {
                let density = self.settings.texels_per_unit.unwrap_or(DEFAULT_DENSITY);
                let is_cut = regions
                    .iter()
                    .flatten()
                    .any(|region| region.patch_count > 0);
                let filled = if is_cut { PADDED_COVER } else { USUAL_COVER };
                let cover = filled * area(materials) * density * density
                    / regions::texels(regions, density);
                self.side_for(scene, materials, cover)
                    .max(for_its_charts / 2)
            }
        }
    }

    pub(super) fn unwrapped_size(
        &self,
        scene: &Scene,
        materials: &[MaterialGroup],
        regions: &[Vec<Region>],
        parts: &[MappedPart],
    ) -> [u32; 2] {
        // The fraction of the texture that the triangles would cover if every region had full density.
        let cover = cover(parts) * area(materials)
            / regions
                .iter()
                .flatten()
                .map(|region| region.area)
                .sum::<f32>();
        [self.given_side()
            .unwrap_or_else(|| self.side_for(scene, materials, cover)); 2]
    }

    pub(super) fn kept_size<'a>(
        &self,
        scene: &Scene,
        materials: impl Iterator<Item = &'a MaterialGroup<'a>> + Clone,
        parts: &[MappedPart],
    ) -> [u32; 2] {
        let own = largest_map(scene, materials.clone());
        let has_maps = (materials.clone()).any(|group| group.material.maps().next().is_some());
        match self.given_side() {
            // The material has no textures and the recipe is uniform, so the baked maps are flat and become material factors.
            _ if !(self.varies || has_maps) && self.settings.maps.is_none() => [4; 2],
            Some(side) => [side; 2],
            None if self.varies && own[0].max(own[1]) < PLACEHOLDER_SIDE => {
                [self.scaled(
                    self.side_by_density(materials.map(|group| group.area).sum(), cover(parts)),
                ); 2]
            }
            None => own.map(|side| in_whole_blocks(self.resolution.pixels(side)).min(TEXTURE_SIZE)),
        }
    }

    fn side_by_density(&self, area: f32, cover: f32) -> f32 {
        let units = (area / cover.max(0.01)).sqrt();
        self.settings.texels_per_unit.map_or(
            (units * DEFAULT_DENSITY).clamp(DEFAULT_SIDES[0], DEFAULT_SIDES[1]),
            |density| units * density,
        )
    }

    fn side_for(&self, scene: &Scene, materials: &[MaterialGroup], cover: f32) -> u32 {
        if self.is_field && self.settings.texels_per_unit.is_none() {
            let side = self.side_by_density(materials.iter().map(|group| group.area).sum(), cover);
            return self.scaled(side.clamp(FIELD_SIDES[0], FIELD_SIDES[1]));
        }
        let textured = materials
            .iter()
            .filter(|group| self.settings.texels_per_unit.is_none() && is_textured(scene, group));
        let [width, height] = largest_map(scene, textured.clone());
        let wanted = textured
            .clone()
            .map(|group| match group.material.shows_squares {
                true => group.detail * TEXELS_PER_SQUARE.powi(2),
                false => group.detail,
            });
        let has_squares = textured.clone().any(|group| group.material.shows_squares);
        let most = width.max(height).max(if has_squares { 2048 } else { 1024 });
        let as_sharp = (wanted.sum::<f32>() / cover.max(0.01))
            .sqrt()
            .min(most as f32);
        self.scaled(self.side_by_density(area(materials), cover).max(as_sharp))
    }

    fn scaled(&self, side: f32) -> u32 {
        ((side * self.resolution.0).min(TEXTURE_SIZE as f32) as u32)
            .max(1)
            .next_multiple_of(16)
    }
}

fn area(materials: &[MaterialGroup]) -> f32 {
    materials.iter().map(|group| group.area).sum()
}

/// Makes a side a multiple of 4, for block compression. A small side is doubled or quadrupled, to keep its texels sharp.
fn in_whole_blocks(side: u32) -> u32 {
    match side % 4 {
        0 => side,
        _ if side > 256 => side.next_multiple_of(4),
        2 => 2 * side,
        _ => 4 * side,
    }
}

fn largest_map<'a>(
    scene: &Scene,
    materials: impl Iterator<Item = &'a MaterialGroup<'a>>,
) -> [u32; 2] {
    let images = materials
        .flat_map(|group| group.material.maps())
        .map(|map| &scene.images[map.image]);
    images.fold([1, 1], |[width, height], image| {
        [width.max(image.width()), height.max(image.height())]
    })
}

pub fn is_textured(scene: &Scene, group: &MaterialGroup) -> bool {
    group
        .material
        .maps()
        .any(|map| has_detail(&scene.images[map.image]))
}

/// The share of the picture that the triangles take.
fn cover(parts: &[MappedPart]) -> f32 {
    let areas = parts.iter().flat_map(|mapped| {
        triangles(&mapped.part.indices).map(|corners| {
            f64::from(uv_area(
                corners.map(|corner| Vec2::from(mapped.places[corner].uv)),
            ))
        })
    });
    areas.sum::<f64>() as f32
}
