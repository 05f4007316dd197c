//! How many texels each texture set gets.

use glam::{Vec2, Vec3};

use super::material_groups::{MaterialGroup, uv_area};
use super::texture_set::MappedPart;
use crate::limits::{INPUT_PIXELS, TEXTURE_SIZE};
use crate::pixels::has_detail;
use crate::scene::{Scene, triangles};
use crate::settings::{Resolution, TextureSettings};

/// Texels for each unit, unless `texels_per_unit` is set.
pub const DEFAULT_DENSITY: f32 = 84.0;
/// The sides between which that default holds, so that a model in other units still gets a fair size.
const DEFAULT_SIDES: [f32; 2] = [256.0, 2048.0];
/// The same for a runtime map.
const FIELD_SIDES: [f32; 2] = [512.0, 1024.0];
/// The share of its picture that an unwrap usually covers.
pub const USUAL_COVER: f32 = 0.55;
/// A map smaller than this only stands in for a factor, and its size says nothing.
const PLACEHOLDER_SIDE: u32 = 32;
/// The area of all of a model's texture sets, each of which has several maps.
pub const MOST_TEXELS: u64 = INPUT_PIXELS / 4;
/// An unwrap turns and shifts a picture's texels. One that must stay a square gets this many new ones a side.
const TEXELS_PER_SQUARE: f32 = 6.0;

#[derive(Clone, Copy)]
pub struct LayoutRequest<'a> {
    pub settings: &'a TextureSettings,
    pub resolution: Resolution,
    /// Whether the recipe gives different results in different places.
    pub varies: bool,
    /// Whether what it writes to one map depends on another.
    pub mixes_maps: bool,
    /// Where the sky is, if it asks which way a surface faces.
    pub up: Option<Vec3>,
    /// Whether it bends normals, so that every material needs tangents.
    pub bends_normals: bool,
    /// The side of the model's square in a shared set.
    pub shared_side: Option<u32>,
    /// Whether it is a runtime map. A shader draws a crisp border through that, so it needs fewer texels than a picture.
    pub is_field: bool,
}

impl LayoutRequest<'_> {
    fn given_side(&self) -> Option<u32> {
        self.shared_side.or(self
            .settings
            .size
            .map(|size| self.resolution.pixels(size).max(4)))
    }

    /// The side at which UVs are judged.
    pub(super) fn nominal_side(&self) -> u32 {
        self.given_side().unwrap_or(1024)
    }

    /// The side that an unwrap is padded for. In a shared set it depends on the model alone, so that no other's edit unwraps it again.
    pub(super) fn unwrap_side(&self, scene: &Scene, materials: &[MaterialGroup]) -> u32 {
        let triangles: usize = materials
            .iter()
            .flat_map(|group| &group.instances)
            .map(|instance| instance.primitive.indices.len() / 3)
            .sum();
        let for_its_charts = (8 * triangles.isqrt() as u32)
            .next_power_of_two()
            .clamp(256, 1024);
        match self.given_side() {
            _ if self.shared_side.is_some() => for_its_charts,
            Some(side) => side,
            None => self
                .side_for(scene, materials, USUAL_COVER)
                .max(for_its_charts / 2),
        }
    }

    pub(super) fn unwrapped_size(
        &self,
        scene: &Scene,
        materials: &[MaterialGroup],
        parts: &[MappedPart],
    ) -> [u32; 2] {
        [self.given_side()
            .unwrap_or_else(|| self.side_for(scene, materials, cover(parts))); 2]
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
            // Its maps only become factors.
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
            .map(|group| match group.material.is_nearest() {
                true => group.detail * TEXELS_PER_SQUARE.powi(2),
                false => group.detail,
            });
        let has_squares = textured.clone().any(|group| group.material.is_nearest());
        let most = width.max(height).max(if has_squares { 2048 } else { 1024 });
        let as_sharp = (wanted.sum::<f32>() / cover.max(0.01))
            .sqrt()
            .min(most as f32);
        self.scaled(
            self.side_by_density(materials.iter().map(|group| group.area).sum(), cover)
                .max(as_sharp),
        )
    }

    fn scaled(&self, side: f32) -> u32 {
        ((side * self.resolution.0).min(TEXTURE_SIZE as f32) as u32)
            .max(1)
            .next_multiple_of(16)
    }
}

/// A small picture is multiplied, so that each of its texels stays whole.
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
