//! The only module that touches a device.

mod adapter;
mod bindings;
mod chain;
mod gpu;
mod gutters;
mod layers;
mod link;
mod materials;
mod meshes;
mod page;
mod pictures;
mod pipelines;
mod prints;
mod program;
mod ranks;
mod skirts;
mod sky;
mod stage;
mod surface;
mod swatches;
mod sweep;
mod texture;
mod tile;
mod transfer;
mod trial;
mod view;

use std::collections::BTreeMap;
use std::sync::Arc;

pub use adapter::adapters;
use gpu::Gpu;
pub use prints::PendingFrames;

use crate::diagnostic::Result;
use crate::effects::Recipe;
use crate::mesh::{Layout, Shoot};
use crate::pixels::{Frames, Plane, RgbaImage};
use crate::scene::Scene;
use crate::settings::{Light, TextureMap};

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
    pub maps: Vec<Plane>,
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
pub struct Renderer {
    gpu: Gpu,
    adapter: String,
}

impl Renderer {
    /// Opens the best adapter, or the best whose name contains `name`.
    pub fn open(name: Option<&str>) -> Result<Self> {
        let (gpu, adapter) = adapter::open(name)?;
        Ok(Self { gpu, adapter })
    }

    /// The adapter's name and back end, for people.
    pub fn adapter(&self) -> &str {
        &self.adapter
    }

    /// Fails unless a tiny bake comes out exactly right.
    pub fn try_out(&self) -> Result<()> {
        trial::run(&self.gpu).map_err(|error| adapter::refused(&self.adapter, &error))
    }

    /// Whether the device has gone, so that a new renderer must be opened.
    pub fn is_lost(&self) -> bool {
        self.gpu.is_lost()
    }

    /// Takes the device away, as a driver that restarts does.
    #[cfg(test)]
    pub fn lose_device(&self) {
        self.gpu.device.destroy();
    }

    /// One result for each job, which does not depend on the other jobs.
    pub fn pictures(&mut self, jobs: Vec<PictureJob>) -> Vec<Result<PendingFrames>> {
        pictures::render(&self.gpu, jobs)
    }

    pub fn view(&mut self, job: &ViewJob) -> Result<Frames> {
        self.gpu.guard(|| view::render(&self.gpu, job))
    }

    /// The maps of each of the layout's sets, with material factors and vertex colours folded in
    /// and gutters filled. Emissive strength is left out.
    pub fn texture(&mut self, job: &TextureJob) -> Result<Vec<BTreeMap<TextureMap, RgbaImage>>> {
        self.gpu.guard(|| texture::render(&self.gpu, job))
    }
}
