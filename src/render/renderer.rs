//! Where jobs run: on an open device, or for pictures on the processor.

use super::device::adapter;
use super::device::gpu::Gpu;
use super::image::steps::Executor;
use super::image::{pictures, self_test};
use super::jobs::{PictureJob, TextureJob, ViewJob};
use super::mesh::{uv_bake, view};
use crate::diagnostic::Result;
use crate::pixels::Frames;

/// What `--adapter` and the reports call the processor.
pub const CPU: &str = "cpu";

pub fn is_cpu(name: &str) -> bool {
    name.eq_ignore_ascii_case(CPU)
}

/// False where the system shows no GPU. Asking the drivers would load Mesa's software adapter, which takes longer than
/// outlining hundreds of sprites.
pub fn may_have_gpu() -> bool {
    // The device files of most GPU drivers, of NVIDIA's on desktops, of NVIDIA's on Jetson, and of WSL.
    let devices = ["/dev/dri", "/dev/nvidiactl", "/dev/nvmap", "/dev/dxg"];
    !cfg!(target_os = "linux")
        || devices
            .iter()
            .any(|path| std::path::Path::new(path).exists())
}

/// Runs a job's effects on the calling thread, which for a large picture shares the work with rayon's.
pub fn on_cpu(job: &PictureJob) -> Result<Frames> {
    pictures::render(Executor::Cpu, &[job]).remove(0)
}

/// Fails unless a tiny bake on the processor comes out exactly right.
pub fn test_cpu() -> Result<()> {
    self_test::run(Executor::Cpu)
}

/// An open device. It keeps its compiled shaders. Use it from one thread.
pub struct Renderer {
    gpu: Gpu,
    adapter: String,
    draws_pictures: bool,
}

impl Renderer {
    /// Opens the best adapter, or the best whose name contains `wanted`. For [`CPU`] it opens the best one, for models alone.
    pub fn open(wanted: Option<&str>) -> Result<Self> {
        Ok(Self::new(
            adapter::open(wanted.filter(|name| !is_cpu(name)))?,
            wanted,
        ))
    }

    /// Another device on the adapter that [`Renderer::open`] chose for `wanted`.
    pub fn open_again(adapter: &str, wanted: Option<&str>) -> Result<Self> {
        Ok(Self::new(adapter::open(Some(adapter))?, wanted))
    }

    fn new((gpu, adapter): (Gpu, String), wanted: Option<&str>) -> Self {
        let draws_pictures = wanted.map_or(!gpu.is_software, |name| !is_cpu(name));
        Self {
            gpu,
            adapter,
            draws_pictures,
        }
    }

    /// The adapter's name and back end, for people.
    pub fn adapter(&self) -> &str {
        &self.adapter
    }

    pub fn is_software(&self) -> bool {
        self.gpu.is_software
    }

    /// Whether it runs image effects. A software adapter does only if it was named, since the processor is many times faster.
    pub fn draws_pictures(&self) -> bool {
        self.draws_pictures
    }

    /// Fails unless a tiny bake comes out exactly right.
    pub fn self_test(&self) -> Result<()> {
        self_test::run(Executor::Gpu(&self.gpu))
            .map_err(|error| adapter::refused(&self.adapter, &error))
    }

    /// Whether the device has gone, so that a new renderer must be opened.
    pub fn is_lost(&self) -> bool {
        self.gpu.is_lost()
    }

    fn executor(&self) -> Executor<'_> {
        if self.draws_pictures {
            Executor::Gpu(&self.gpu)
        } else {
            Executor::Cpu
        }
    }

    /// One result for each job, which does not depend on the other jobs.
    pub fn pictures(&mut self, jobs: &[&PictureJob]) -> Vec<Result<Frames>> {
        pictures::render(self.executor(), jobs)
    }

    pub fn view(&mut self, job: &ViewJob) -> Result<Frames> {
        self.gpu
            .guard(|| view::render(&self.gpu, self.executor(), job))
    }

    /// A frame for each of the layout's sets, with material factors and vertex colours folded in.
    /// Emissive strength is left out, and so is any plane that was not asked for.
    /// If a step changes alpha there is an `Opacity` plane too, from 1 for clear to 255.
    pub fn texture(&mut self, job: &TextureJob) -> Result<Frames> {
        self.gpu.guard(|| uv_bake::render(&self.gpu, job))
    }
}
