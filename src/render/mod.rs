//! The only module that touches a device.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::diagnostic::Result;
use crate::effects::Recipe;
use crate::mesh::{Layout, Shoot};
use crate::pixels::{Frames, RgbaImage};
use crate::scene::Scene;
use crate::settings::{AtlasMap, Light, TextureMap};

/// A recipe with the pictures that its parameters name. Jobs that share one are drawn together.
#[derive(Default)]
pub struct Look {
    pub recipe: Arc<Recipe>,
    pub pictures: BTreeMap<String, Arc<RgbaImage>>,
}

pub struct PictureJob {
    pub frames: Frames,
    pub look: Arc<Look>,
    /// Makes this many frames over time, named from 0, with an animated source played once across them.
    pub flipbook: Option<u32>,
}

pub struct ViewJob {
    pub scene: Arc<Scene>,
    pub shoot: Shoot,
    pub look: Arc<Look>,
    pub light: Light,
    pub antialias: bool,
    pub maps: Vec<AtlasMap>,
}

pub struct TextureJob {
    pub scene: Arc<Scene>,
    pub layout: Arc<Layout>,
    pub look: Arc<Look>,
    pub size: u32,
    /// The pictures to draw; [`TextureMap::Glb`] is not one.
    pub maps: Vec<TextureMap>,
}

/// An open device with its compiled shaders. Use it from one thread.
pub struct Renderer {}

impl Renderer {
    /// Opens the best adapter, or the best whose name contains `name`.
    pub fn open(_name: Option<&str>) -> Result<Self> {
        todo!()
    }

    /// The adapter's name and back end, for people.
    pub fn adapter(&self) -> &str {
        todo!()
    }

    /// Whether the device has gone, so that a new renderer must be opened.
    pub fn is_lost(&self) -> bool {
        todo!()
    }

    /// One result for each job, which does not depend on the other jobs.
    pub fn pictures(&mut self, _jobs: Vec<PictureJob>) -> Vec<Result<Frames>> {
        todo!()
    }

    pub fn view(&mut self, _job: &ViewJob) -> Result<Frames> {
        todo!()
    }

    /// The maps of each of the layout's sets, with material factors and vertex colours folded in
    /// and gutters filled. Emissive strength is left out.
    pub fn texture(&mut self, _job: &TextureJob) -> Result<Vec<BTreeMap<TextureMap, RgbaImage>>> {
        todo!()
    }
}

/// Every adapter, best first, as [`Renderer::adapter`] names it. With none, the error says what to install.
pub fn adapters() -> Result<Vec<String>> {
    todo!()
}
