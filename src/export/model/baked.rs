//! A model with its drawn maps.

use crate::files::Digest;
use crate::mesh::{Cell, Layout, describes};
use crate::pixels::{Frame, Plane, RgbaImage};
use crate::scene::Scene;
use crate::settings::{TextureSettings, UvMode};

#[derive(Clone, Copy)]
pub struct BakedModel<'a> {
    /// With its animated factors at their peaks.
    pub scene: &'a Scene,
    pub layout: &'a Layout,
    pub settings: &'a TextureSettings,
    /// The key of the maps.
    pub drawing: Digest,
    /// The maps of each of the layout's sets.
    pub sets: &'a [Frame],
    pub runtime_map: Option<&'a RgbaImage>,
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
