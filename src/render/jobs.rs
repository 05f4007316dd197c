//! What there is to draw.

use std::sync::Arc;

use super::mesh::environment::Environment;
use super::recipe::LoadedRecipe;
use crate::effects::StepContext;

use crate::mesh::{Layout, ShotList};
use crate::pixels::{Frames, Plane, RgbaImage, Timeline};
use crate::scene::Scene;
use crate::settings::Light;

pub struct PictureJob {
    pub source: Arc<Frames>,
    pub timeline: Timeline,
    pub recipe: Arc<LoadedRecipe>,
    pub context: StepContext,
    /// Whether effects see the source's normal maps.
    pub shows_normals: bool,
    /// The cell size, if the source is a whole tileset. Its canvas then does not grow, and patterns repeat with the cell.
    pub cell: Option<[u32; 2]>,
    /// For a tileset: a pixel for each cell, as `pixels::regions` gives it.
    pub regions: Option<Arc<RgbaImage>>,
    /// The left, top, right and bottom of what is visible in any frame.
    pub art_bounds: [f32; 4],
}

#[derive(Clone)]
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
