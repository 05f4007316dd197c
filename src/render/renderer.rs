//! An open device, which runs jobs.

use super::device::adapter;
use super::device::gpu::Gpu;
use super::image::pending::PendingFrames;
use super::image::pictures;
use super::image::self_test;
use super::jobs::{PictureJob, TextureJob, ViewJob};
use super::mesh::uv_bake;
use super::mesh::view;
use crate::diagnostic::Result;
use crate::pixels::Frames;

/// It keeps its compiled shaders. Use it from one thread.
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

    pub fn is_software(&self) -> bool {
        self.gpu.is_software
    }

    /// Fails unless a tiny bake comes out exactly right.
    pub fn self_test(&self) -> Result<()> {
        self_test::run(&self.gpu).map_err(|error| adapter::refused(&self.adapter, &error))
    }

    /// Whether the device has gone, so that a new renderer must be opened.
    pub fn is_lost(&self) -> bool {
        self.gpu.is_lost()
    }

    /// One result for each job, which does not depend on the other jobs.
    pub fn pictures(&mut self, jobs: &[&PictureJob]) -> Vec<Result<PendingFrames>> {
        pictures::render(&self.gpu, jobs)
    }

    pub fn view(&mut self, job: &ViewJob) -> Result<Frames> {
        self.gpu.guard(|| view::render(&self.gpu, job))
    }

    /// A frame for each of the layout's sets, with material factors and vertex colours folded in.
    /// Emissive strength is left out, and so is any plane that was not asked for.
    /// If a step changes alpha there is an `Opacity` plane too, from 1 for clear to 255.
    pub fn texture(&mut self, job: &TextureJob) -> Result<Frames> {
        self.gpu.guard(|| uv_bake::render(&self.gpu, job))
    }
}
