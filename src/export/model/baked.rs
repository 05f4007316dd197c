//! A model with its drawn maps, and which maps a bake needs.

use super::coats::COATS;
use super::shared::Cell;
use crate::effects::Recipe;
use crate::files::Digest;
use crate::mesh::Layout;
use crate::pixels::{Frame, Plane};
use crate::scene::{Material, Scene};
use crate::settings::{TextureMap, TextureSettings, UvMode};

pub struct BakedModel<'a> {
    /// With its animated factors at their peaks.
    pub scene: &'a Scene,
    pub layout: &'a Layout,
    pub settings: &'a TextureSettings,
    /// The key of the maps.
    pub drawing: Digest,
    /// The maps of each of the layout's sets.
    pub sets: &'a [Frame],
    /// Its square, if its one set is part of a shared one.
    pub cell: Option<Cell>,
}

impl BakedModel<'_> {
    /// The materials stay as they are, and the new UVs are a further set.
    pub fn is_mask_only(&self) -> bool {
        self.settings.uv == UvMode::Second
    }

    /// Whether a map says anything of a material.
    pub fn describes(&self, plane: Plane, material: usize) -> bool {
        (plane == Plane::Normal && self.layout.bends_normals)
            || describes(plane, &self.scene.materials[material])
    }

    /// The set whose maps take the place of a material's own.
    pub fn set_of(&self, material: usize) -> Option<usize> {
        let covers = |set: &crate::mesh::TextureSet| {
            set.parts
                .iter()
                .any(|mapped| mapped.part.material == material)
        };
        self.layout
            .sets
            .iter()
            .position(covers)
            .filter(|_| !self.is_mask_only())
    }

    /// The indices of the materials that one set covers.
    pub fn materials(&self, set: usize) -> Vec<usize> {
        let mut materials: Vec<_> = self.layout.sets[set]
            .parts
            .iter()
            .map(|mapped| mapped.part.material)
            .collect();
        materials.sort_unstable();
        materials.dedup();
        materials
    }
}

/// Whether a map says anything of a material, even before a recipe changes it.
fn describes(plane: Plane, material: &Material) -> bool {
    match plane {
        Plane::Normal => material.normal_map.is_some(),
        Plane::Emissive => material.emissive != [0.0; 3],
        _ => true,
    }
}

/// The planes that the export needs for each texture set.
pub fn planes_to_draw(scene: &Scene, settings: &TextureSettings, recipe: &Recipe) -> Vec<Plane> {
    if settings.uv == UvMode::Second {
        return vec![Plane::Mask];
    }
    let materials = || {
        scene
            .meshes
            .iter()
            .flatten()
            .map(|primitive| &scene.materials[primitive.material])
    };
    let in_glb = |plane| match plane {
        Plane::Emissive if recipe.may_emit() => true,
        Plane::Normal if recipe.bends_normals() => true,
        Plane::Mask => {
            materials().any(|material| COATS.iter().any(|coat| coat.of(material).is_some()))
        }
        _ => materials().any(|material| describes(plane, material)),
    };
    let is_needed = |&(map, plane, _): &(TextureMap, Plane, &str)| {
        settings.names(map)
            || (settings.maps.is_none() && plane == Plane::Mask)
            || (settings.allows(TextureMap::Glb) && in_glb(plane))
    };
    TextureMap::PICTURES
        .into_iter()
        .filter(is_needed)
        .map(|(_, plane, _)| plane)
        .collect()
}
