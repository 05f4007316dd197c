//! The device, with its errors turned into results.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use wgpu::util::DeviceExt;
use wgpu::{Buffer, BufferUsages, BufferView, CommandEncoder};

use super::breadcrumbs::Breadcrumbs;
use super::inlining::EmptyDraws;
use super::layouts::Layouts;
use super::loop_guard::LoopGuard;
use super::pipelines::PipelineCache;
use super::spares::Spares;
use crate::diagnostic::{Diagnostic, Result, bail, contain_panic};
use crate::files::lock;

/// Transfers are cut into pieces of this size, a quarter of the lowest buffer limit that an adapter may have.
pub const BUFFER_BYTES: usize = 64 << 20;

/// The size of wgpu's suballocation blocks. A texture that fits one needs no new memory from the system.
const MEMORY_BLOCK: u64 = 32 << 20;
/// The pixels drawn in one batch: for a software adapter what fits the CPU's cache, for a GPU enough to hide a round trip.
const SOFTWARE_BATCH_PIXELS: u64 = 1 << 19;
const HARDWARE_BATCH_PIXELS: u64 = 1 << 22;

/// One drawing thread for this many cores, since recording and reading back a batch is much quicker than encoding it.
const CORES_PER_THREAD: usize = 2;
const MOST_THREADS: usize = 8;
/// How long to wait for a buffer's map callback, which another thread's poll may be the one to run.
const MAPPING_PATIENCE: Duration = Duration::from_secs(30);

const AVOID_FXC: &str = "use a build of fxbake with the `static-dxc` feature, or put dxcompiler.dll beside this one, or set WGPU_BACKEND=vulkan";

pub struct Gpu {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub layouts: Layouts,
    pub pipelines: PipelineCache,
    pub loop_guard: Option<LoopGuard>,
    pub is_software: bool,
    pub batch_pixels: u64,
    /// A larger target is drawn in bands, each in a submission of its own, which keeps them under Windows' watchdog of 2 s.
    pub band_pixels: u64,
    /// How many threads should draw pictures on it at once.
    pub threads: usize,
    pub spare_textures: Spares<wgpu::Texture>,
    spare_readbacks: Spares<Buffer>,
    /// Locked from recording to submitting, so that markers are submitted in their order.
    breadcrumbs: Mutex<Breadcrumbs>,
    errors: Arc<DeviceErrors>,
}

/// What wgpu's callbacks have reported.
#[derive(Default)]
struct DeviceErrors {
    first_error: Mutex<Option<String>>,
    is_lost: AtomicBool,
}

impl Gpu {
    pub fn open(adapter: &wgpu::Adapter) -> Result<Self> {
        let descriptor = wgpu::DeviceDescriptor {
            label: Some("fxbake"),
            required_limits: adapter.limits(),
            memory_hints: wgpu::MemoryHints::Manual {
                suballocated_device_memory_block_size: MEMORY_BLOCK..MEMORY_BLOCK,
            },
            ..Default::default()
        };
        let (device, queue) = pollster::block_on(adapter.request_device(&descriptor))
            .map_err(|error| Diagnostic::new(error.to_string()))?;

        let errors = Arc::new(DeviceErrors::default());
        let on_error = errors.clone();
        device.on_uncaptured_error(Arc::new(move |error: wgpu::Error| {
            lock(&on_error.first_error).get_or_insert_with(|| error.to_string());
        }));
        let on_loss = errors.clone();
        device.set_device_lost_callback(move |_, _| on_loss.is_lost.store(true, Ordering::Relaxed));

        let is_software = adapter.get_info().device_type == wgpu::DeviceType::Cpu;
        let is_llvmpipe = adapter.get_info().name.contains("llvmpipe");
        let is_lavapipe = is_llvmpipe && adapter.get_info().backend == wgpu::Backend::Vulkan;
        // Compute shaders are never used on OpenGL, which may lack them, or claim them for a GLSL version that has none.
        let has_compute = adapter.get_info().backend != wgpu::Backend::Gl;
        let gpu = Self {
            layouts: Layouts::new(&device, &queue, has_compute),
            pipelines: PipelineCache::new(is_lavapipe.then(|| EmptyDraws::new(&device))),
            breadcrumbs: Mutex::new(Breadcrumbs::new(&device)),
            // OpenGL serves one thread at a time.
            threads: match has_compute {
                true => (rayon::current_num_threads() / CORES_PER_THREAD).clamp(1, MOST_THREADS),
                false => 1,
            },
            spare_textures: Spares::default(),
            spare_readbacks: Spares::default(),
            band_pixels: match adapter.get_info().device_type {
                wgpu::DeviceType::Cpu => 1 << 23,
                wgpu::DeviceType::DiscreteGpu => 1 << 22,
                _ => 1 << 19,
            },
            loop_guard: is_llvmpipe.then(|| LoopGuard::new(&device, has_compute)),
            is_software,
            batch_pixels: if is_software {
                SOFTWARE_BATCH_PIXELS
            } else {
                HARDWARE_BATCH_PIXELS
            },
            device,
            queue,
            errors,
        };
        gpu.check()?;
        Ok(gpu)
    }

    pub fn is_lost(&self) -> bool {
        self.errors.is_lost.load(Ordering::Relaxed)
    }

    /// Runs one job. Any device error fails the job, and is then cleared so that it does not fail the next.
    pub fn guard<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let outcome = contain_panic("the adapter failed", || {
            let result = work();
            self.check_loops().and(result)
        });
        if outcome.is_err() {
            // wgpu may tell of a lost device only when it is next polled.
            let _ = contain_panic("", || Ok(self.device.poll(wgpu::PollType::Poll)));
        }
        let outcome = self.check().and(outcome);
        *lock(&self.errors.first_error) = None;
        outcome
    }

    fn check_loops(&self) -> Result<()> {
        let Some(guard) = self
            .loop_guard
            .as_ref()
            .filter(|guard| guard.is_used.swap(false, Ordering::Relaxed))
        else {
            return Ok(());
        };
        let take_flag = |encoder: &mut CommandEncoder, buffers: &[Buffer]| {
            encoder.copy_buffer_to_buffer(&guard.buffer, 4, &buffers[0], 0, 4);
            encoder.clear_buffer(&guard.buffer, 4, None);
        };
        if self.read_back([4], take_flag, |views| *views[0] == [0; 4])? {
            return Ok(());
        }
        let error = Diagnostic::new(
            "a shader's loops make more than 65,535 iterations for one pixel, where Mesa's software adapter stops them",
        );
        Err(error.hint(
            "make fewer iterations, as by splitting the effect into two steps, or bake on a GPU",
        ))
    }

    pub fn check(&self) -> Result<()> {
        if self.is_lost() {
            bail!("the adapter was lost, as when its driver restarts or a shader runs too long");
        }
        match &*lock(&self.errors.first_error) {
            Some(error) if error.contains("FXC") => {
                let message = format!(
                    "FXC, Direct3D's old compiler, refused a valid shader: {}",
                    error.trim()
                );
                Err(Diagnostic::new(message).hint(AVOID_FXC))
            }
            Some(error) => bail!("the adapter refused the work: {}", error.trim()),
            None => Ok(()),
        }
    }

    /// Refuses a picture that this adapter cannot hold.
    pub fn check_side(&self, side: u32) -> Result<()> {
        let limit = self.device.limits().max_texture_dimension_2d;
        if side > limit {
            bail!("a side of {side} pixels is past this adapter's limit of {limit}");
        }
        Ok(())
    }

    pub fn submit(&self, label: &str, record: impl FnOnce(&mut CommandEncoder)) {
        let mut breadcrumbs = lock(&self.breadcrumbs);
        self.submit_without_marker(label, |encoder| {
            record(encoder);
            breadcrumbs.write_marker(encoder);
        });
    }

    fn submit_without_marker(
        &self,
        label: &str,
        record: impl FnOnce(&mut CommandEncoder),
    ) -> Option<wgpu::SubmissionIndex> {
        let mut encoder = self
            .device
            .create_command_encoder(&wgpu::CommandEncoderDescriptor { label: Some(label) });
        record(&mut encoder);
        self.queue.submit([encoder.finish()])
    }

    pub fn buffer(&self, label: &str, usage: BufferUsages, contents: &[u8]) -> Buffer {
        self.device
            .create_buffer_init(&wgpu::util::BufferInitDescriptor {
                label: Some(label),
                contents,
                usage,
            })
    }

    /// Has `copy` fill a buffer of at least each size, waits for all work so far, and shows their bytes to `read`.
    pub fn read_back<T>(
        &self,
        sizes: impl IntoIterator<Item = usize>,
        copy: impl FnOnce(&mut CommandEncoder, &[Buffer]),
        read: impl FnOnce(&[BufferView]) -> T,
    ) -> Result<T> {
        let mut sizes = Vec::from_iter(sizes.into_iter().map(|size| size as u64));
        let mut buffers = Vec::from_iter(sizes.iter().map(|&size| self.readback_buffer(size)));
        let (count, mut breadcrumbs) = (buffers.len(), lock(&self.breadcrumbs));
        sizes.push(breadcrumbs.bytes() as u64);
        buffers.push(self.readback_buffer(sizes[count]));
        let submission = self.submit_without_marker("readback", |encoder| {
            copy(encoder, &buffers[..count]);
            breadcrumbs.copy_markers(encoder, &buffers[count]);
        });
        drop(breadcrumbs);

        let (sender, outcomes) = std::sync::mpsc::channel();
        for (buffer, &size) in buffers.iter().zip(&sizes) {
            let sender = sender.clone();
            buffer.map_async(wgpu::MapMode::Read, ..size, move |outcome| {
                drop(sender.send(outcome))
            });
        }
        let waited = self.device.poll(wgpu::PollType::Wait {
            submission_index: submission,
            timeout: None,
        });
        self.check()?;
        let view = |(buffer, &size): (&Buffer, &u64)| buffer.get_mapped_range(..size).ok();
        let is_mapped = |_| matches!(outcomes.recv_timeout(MAPPING_PATIENCE), Ok(Ok(())));
        let are_mapped = waited.is_ok() && buffers.iter().all(is_mapped);
        let views: Option<Vec<_>> = are_mapped
            .then(|| buffers.iter().zip(&sizes).map(view).collect())
            .flatten();
        let Some(views) = views else {
            bail!("the adapter did not return the result");
        };
        if !Breadcrumbs::are_complete(&views[count]) {
            // A submission did not run, so the device's contents can no longer be trusted.
            self.errors.is_lost.store(true, Ordering::Relaxed);
        }
        let result = self.check().map(|()| read(&views[..count]));
        drop(views);
        // Keep the buffers for reuse, except on a software adapter, where they are plain memory and cheap to allocate.
        let spent = Spares::default();
        for buffer in buffers.into_iter().filter(|_| !self.is_software) {
            buffer.unmap();
            spent.add(buffer);
        }
        self.spare_readbacks.take_over(spent);
        result
    }

    fn readback_buffer(&self, size: u64) -> Buffer {
        let spare = self
            .spare_readbacks
            .take(|spare| (size..=4 * size).contains(&spare.size()));
        spare.unwrap_or_else(|| {
            self.device.create_buffer(&wgpu::BufferDescriptor {
                label: Some("readback"),
                size: if self.is_software {
                    size
                } else {
                    size.next_power_of_two()
                },
                usage: BufferUsages::COPY_DST | BufferUsages::MAP_READ,
                mapped_at_creation: false,
            })
        })
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_submission_that_did_not_run_fails_the_readback() {
        let (gpu, _) = super::super::adapter::open(None).unwrap();
        gpu.submit("ran", |_| ());
        assert!(gpu.read_back([], |_, _| (), |_| ()).is_ok());
        crate::files::lock(&gpu.breadcrumbs)
            .write_marker(&mut gpu.device.create_command_encoder(&Default::default()));
        gpu.submit("ran", |_| ());
        assert!(gpu.read_back([], |_, _| (), |_| ()).is_err() && gpu.is_lost());
    }
}
