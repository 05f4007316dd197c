//! The renderer, opened when first needed and again after it is lost.

use super::Job;
use super::recipes::RecipeMemory;
use crate::bake::report::{Event, OnEvent};
use crate::diagnostic::{Diagnostic, Result, contain_panic};
use crate::pixels::Frames;
use crate::render::{self, Renderer};

/// What a build needs of a renderer.
pub trait Draws {
    fn adapter(&self) -> &str;
    fn is_software(&self) -> bool;
    fn is_lost(&self) -> bool;
    /// One result for each job.
    fn draw(&mut self, jobs: &[&Job]) -> Vec<Result<Frames>>;
}

impl Draws for Renderer {
    fn adapter(&self) -> &str {
        self.adapter()
    }

    fn is_software(&self) -> bool {
        self.is_software()
    }

    fn is_lost(&self) -> bool {
        self.is_lost()
    }

    /// All the pictures are drawn in one call, so that they share batches.
    fn draw(&mut self, jobs: &[&Job]) -> Vec<Result<Frames>> {
        let pictures = jobs.iter().copied().filter_map(Job::as_picture);
        let mut pictures = self.pictures(&Vec::from_iter(pictures)).into_iter();
        let draw = |job: &&Job| match job {
            Job::Picture(_) => pictures.next().expect("each job has a result"),
            Job::View(job) => self.view(job),
            Job::Texture(job) => self.texture(job),
        };
        jobs.iter().map(draw).collect()
    }
}

type Open = Box<dyn Fn() -> Result<Box<dyn Draws>>>;

pub struct Device {
    open: Open,
    /// The adapter that the user has named.
    wanted: Option<String>,
    /// `None` until it is opened. An error is kept until the build ends, so that opening is not tried for every input.
    renderer: Option<Result<Box<dyn Draws>>>,
    /// Like the renderer's shaders, these are kept from build to build.
    pub(super) recipes: RecipeMemory,
    /// No build will follow this one.
    pub is_last_build: bool,
    /// Whether the listener has been told of the open device.
    is_announced: bool,
    /// Whether the listener has been told that the processor runs image effects.
    is_cpu_announced: bool,
    /// The adapter that this build has used.
    used: Option<String>,
}

impl Device {
    pub fn new(
        wanted: Option<String>,
        open: impl Fn() -> Result<Box<dyn Draws>> + 'static,
    ) -> Self {
        let open = Box::new(move || contain_panic("cannot open an adapter", &open));
        Self {
            open,
            wanted,
            renderer: None,
            recipes: RecipeMemory::default(),
            is_cpu_announced: false,
            is_last_build: false,
            is_announced: false,
            used: None,
        }
    }

    /// Ends a build, and says which adapter it used.
    pub fn finish_build(&mut self) -> Option<String> {
        self.renderer.take_if(|renderer| renderer.is_err());
        self.used.take()
    }

    /// Returns a function that opens a second device on the same adapter, for another thread, if that would be faster.
    ///
    /// A software device compiles each shader, and runs every vertex shader, on one core while the rest wait. A watcher
    /// gets no second device, because that one would lose its compiled shaders after every build.
    pub fn second(&self) -> Option<impl FnOnce() -> Self + Send + use<>> {
        let renderer = self.renderer.as_ref()?.as_ref().ok()?;
        let (name, wanted) = (renderer.adapter().to_owned(), self.wanted.clone());
        (renderer.is_software() && self.is_last_build && rayon::current_num_threads() > 1)
            .then_some(|| {
                Self::new(None, move || {
                    Ok(Box::new(Renderer::open_again(&name, wanted.as_deref())?))
                })
            })
    }

    /// Whether it is known, without loading any driver, that the processor runs image effects.
    pub fn is_cpu_certain(&self) -> bool {
        self.wanted
            .as_deref()
            .map_or_else(|| !render::may_have_gpu(), render::is_cpu)
    }

    /// Whether image effects run on the processor: either the user asked for that, or named no adapter and no GPU works.
    pub fn leaves_pictures_to_cpu(&mut self, on_event: OnEvent) -> bool {
        let is_left = self.is_cpu_certain() || {
            let has_no_gpu = self
                .opened()
                .map_or(true, |renderer| renderer.is_software());
            self.wanted.is_none() && has_no_gpu
        };
        if is_left {
            if !std::mem::replace(&mut self.is_cpu_announced, true) {
                on_event(Event::Adapter { name: render::CPU });
            }
            self.used.get_or_insert_with(|| render::CPU.into());
        }
        is_left
    }

    /// Closes the device if no build follows. That takes tens of milliseconds, which are free while workers are still encoding.
    pub fn finish_drawing(&mut self) {
        self.renderer.take_if(|_| self.is_last_build);
    }

    /// Opens the device ahead of need. It is not reported as used, nor is a failure reported, until a build asks for it.
    pub fn prepare(&mut self, has_models: bool) {
        if !has_models && self.is_cpu_certain() {
            return;
        }
        self.renderer.get_or_insert_with(&self.open);
        self.renderer.take_if(|renderer| renderer.is_err());
    }

    fn opened(&mut self) -> Result<&mut Box<dyn Draws>> {
        self.renderer
            .take_if(|renderer| renderer.as_ref().is_ok_and(|renderer| renderer.is_lost()));
        let renderer = self.renderer.get_or_insert_with(|| {
            self.is_announced = false;
            (self.open)()
        });
        renderer.as_mut().map_err(|error| error.clone())
    }

    pub fn open(&mut self, on_event: OnEvent) -> Result<&mut Box<dyn Draws>> {
        let name = self.opened()?.adapter().to_owned();
        if !std::mem::replace(&mut self.is_announced, true) {
            on_event(Event::Adapter { name: &name });
        }
        let is_cpu_wanted = self.wanted.as_deref().is_some_and(render::is_cpu);
        self.used = Some(if is_cpu_wanted {
            render::CPU.into()
        } else {
            name
        });
        self.opened()
    }

    /// One result for each job. An error means that the device failed, not the inputs, and a new one may do better.
    pub fn draw(&mut self, jobs: &[&Job], on_event: OnEvent) -> Result<Vec<Result<Frames>>> {
        let renderer = self.open(on_event)?;
        let drawn = contain_panic("the graphics driver failed", || {
            let drawn = renderer.draw(jobs);
            if renderer.is_lost() {
                return Err(drawn
                    .into_iter()
                    .find_map(Result::err)
                    .unwrap_or_else(|| Diagnostic::new("the graphics device was lost")));
            }
            Ok(drawn)
        });
        drawn.inspect_err(|_| self.renderer = None)
    }
}
