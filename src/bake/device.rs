//! The renderer, opened when first needed and again after it is lost.

use std::collections::BTreeMap;

use super::report::{Event, OnEvent};
use crate::diagnostic::{Diagnostic, Result, contain_panic};
use crate::pixels::{Frames, RgbaImage};
use crate::render::{PendingFrames, PictureJob, Renderer, TextureJob, ViewJob};
use crate::scene::Scene;
use crate::settings::TextureMap;

pub enum Draw {
    /// A picture with no recipe passes through.
    Nothing(Frames),
    Picture(PictureJob),
    View(Box<ViewJob>),
    Texture(TextureJob),
}

pub enum Drawn {
    Frames(PendingFrames),
    Maps(TextureJob, Vec<BTreeMap<TextureMap, RgbaImage>>),
}

impl Draw {
    /// About how much memory it holds once it is drawn.
    pub fn bytes(&self) -> usize {
        let pixels = |frames: &Frames| {
            frames
                .frames
                .iter()
                .map(|frame| frame.image.len())
                .sum::<usize>()
        };
        let textures = |scene: &Scene| scene.images.iter().map(|image| image.len()).sum::<usize>();
        match self {
            Self::Nothing(frames) => pixels(frames),
            Self::Picture(job) => {
                let count = job.frames.frames.len().max(1);
                pixels(&job.frames) / count
                    * job
                        .flipbook
                        .map_or(count, |frames| count.max(frames as usize))
            }
            Self::View(job) => {
                let [width, height] = job.shoot.size.map(|side| side as usize);
                textures(&job.scene)
                    + width * height * 4 * job.shoot.shots.len() * (1 + job.maps.len())
            }
            Self::Texture(job) => {
                textures(&job.scene)
                    + (job.size as usize).pow(2) * 4 * job.maps.len() * job.layout.sets.len()
            }
        }
    }

    /// The result, if no device is needed for it.
    pub fn passed_through(self) -> Option<Drawn> {
        match self {
            Self::Nothing(frames) => Some(Drawn::Frames(frames.into())),
            _ => None,
        }
    }
}

#[derive(Default)]
pub struct Device {
    /// Part of the adapter's name, if one was asked for.
    choice: Option<String>,
    /// A failure to open lasts for one build.
    renderer: Option<Result<Renderer>>,
    /// No build will follow this one.
    pub is_last_build: bool,
    /// Whether the listener has been told of the open device.
    is_announced: bool,
    /// The adapter that this build has used.
    used: Option<String>,
    /// Stands in for a shader that loses the device.
    #[cfg(test)]
    pub is_fatal: Option<fn(&Draw) -> bool>,
}

impl Device {
    pub fn new(choice: Option<String>) -> Self {
        Self {
            choice,
            ..Self::default()
        }
    }

    #[cfg(test)]
    pub fn choose(&mut self, choice: &str) {
        self.choice = Some(choice.into());
    }

    /// Ends a build, and says which adapter it used.
    pub fn finish_build(&mut self) -> Option<String> {
        self.renderer.take_if(|renderer| renderer.is_err());
        self.used.take()
    }

    /// Closing a GPU takes tens of milliseconds, which cost nothing while workers are still encoding.
    pub fn finish_drawing(&mut self) {
        self.renderer.take_if(|_| self.is_last_build);
    }

    /// Opens the device ahead of need. It counts as used, and a failure is told, only when a build asks for it.
    pub fn prepare(&mut self) {
        self.renderer
            .get_or_insert_with(|| open_renderer(self.choice.as_deref()));
        self.renderer.take_if(|renderer| renderer.is_err());
    }

    pub fn open(&mut self, on_event: OnEvent) -> Result<&mut Renderer> {
        self.renderer
            .take_if(|renderer| renderer.as_ref().is_ok_and(Renderer::is_lost));
        let renderer = self.renderer.get_or_insert_with(|| {
            self.is_announced = false;
            open_renderer(self.choice.as_deref())
        });
        let renderer = renderer.as_mut().map_err(|error| error.clone())?;
        if !std::mem::replace(&mut self.is_announced, true) {
            on_event(Event::Adapter {
                name: renderer.adapter(),
            });
        }
        self.used = Some(renderer.adapter().to_owned());
        Ok(renderer)
    }

    /// One result for each draw. An error means that the device failed, not the inputs, and a new one may do better.
    pub fn draw(&mut self, draws: Vec<Draw>, on_event: OnEvent) -> Result<Vec<Result<Drawn>>> {
        #[cfg(test)]
        if self
            .is_fatal
            .is_some_and(|is_fatal| draws.iter().any(is_fatal))
        {
            self.renderer = None;
            return Err(Diagnostic::new("lost"));
        }
        let renderer = self.open(on_event)?;
        let drawn = contain_panic("the graphics driver failed", || {
            let drawn = draw_all(renderer, draws);
            if renderer.is_lost() {
                let cause = drawn.into_iter().find_map(Result::err);
                return Err(
                    cause.unwrap_or_else(|| Diagnostic::new("the graphics device was lost"))
                );
            }
            Ok(drawn)
        });
        drawn.inspect_err(|_| self.renderer = None)
    }
}

fn open_renderer(choice: Option<&str>) -> Result<Renderer> {
    contain_panic("cannot open an adapter", || Renderer::open(choice))
}

/// Draws all the pictures in one call.
fn draw_all(renderer: &mut Renderer, draws: Vec<Draw>) -> Vec<Result<Drawn>> {
    let mut pictures = Vec::new();
    let mut draw_one = |draw| match draw {
        Draw::Nothing(frames) => Some(Ok(Drawn::Frames(frames.into()))),
        Draw::View(job) => Some(
            renderer
                .view(&job)
                .map(|frames| Drawn::Frames(frames.into())),
        ),
        Draw::Texture(job) => Some(renderer.texture(&job).map(|maps| Drawn::Maps(job, maps))),
        Draw::Picture(job) => {
            pictures.push(job);
            None
        }
    };
    let others: Vec<_> = draws.into_iter().map(&mut draw_one).collect();
    let pictures = if pictures.is_empty() {
        Vec::new()
    } else {
        renderer.pictures(pictures)
    };
    let mut pictures = pictures.into_iter().map(|frames| frames.map(Drawn::Frames));
    let mut next_picture = || pictures.next().expect("each job has a result");
    others
        .into_iter()
        .map(|drawn| drawn.unwrap_or_else(&mut next_picture))
        .collect()
}
