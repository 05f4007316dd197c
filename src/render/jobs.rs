//! What there is to draw.

use std::sync::Arc;

use super::image::steps::Graphs;
use super::mesh::environment::Environment;
use crate::effects::{Recipe, StepContext};
use crate::graph::Pictures;
use crate::mesh::{Layout, ShotList};
use crate::pixels::{Frames, Plane, Timeline};
use crate::scene::Scene;
use crate::settings::Light;

/// A recipe with the pictures that its parameters name. Jobs that share one are drawn together.
pub struct LoadedRecipe {
    pub recipe: Recipe,
    pub pictures: Pictures,
    pub(super) graphs: Graphs,
}

impl LoadedRecipe {
    pub fn new(recipe: Recipe, pictures: Pictures) -> Self {
        Self {
            recipe,
            pictures,
            graphs: Graphs::default(),
        }
    }
}

pub struct PictureJob {
    pub source: Arc<Frames>,
    pub timeline: Timeline,
    pub recipe: Arc<LoadedRecipe>,
    pub context: StepContext,
    /// Whether effects see the source's normal maps.
    pub shows_normals: bool,
    /// Set for a whole tileset, whose canvas does not grow and whose patterns repeat with this.
    pub cell: Option<[u32; 2]>,
}

pub struct ViewJob {
    pub scene: Arc<Scene>,
    pub shots: Arc<ShotList>,
    /// Each frame's `source` is an index into `shots`.
    pub timeline: Timeline,
    pub recipe: Arc<LoadedRecipe>,
    pub context: StepContext,
    pub light: Light,
    pub environment: Option<Arc<Environment>>,
    pub antialias: bool,
    pub maps: Vec<Plane>,
}

pub struct TextureJob {
    pub scene: Arc<Scene>,
    pub layout: Arc<Layout>,
    pub recipe: Arc<LoadedRecipe>,
    pub context: StepContext,

    pub planes: Vec<Plane>,
}
