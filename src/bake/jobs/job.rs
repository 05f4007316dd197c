//! One variant of one input at one resolution, on its way to being frames.

use std::sync::Arc;

use super::tileset::Tileset;
use crate::effects::{StepContext, Subject};
use crate::pixels::{Frames, Style};
use crate::plan::Variant;
use crate::render::{LoadedRecipe, PictureJob, TextureJob, ViewJob};
use crate::scene::Scene;
use crate::settings::Resolution;

pub enum Job {
    Picture(PictureJob),
    View(Box<ViewJob>),
    Texture(TextureJob),
}

pub enum Work {
    /// It needs no device.
    Done(Frames),
    Draw(Job),
    /// The job draws whole sheets, which are then cut into tiles.
    Tileset(Job, Tileset),
}

/// A variant with its recipe loaded.
pub struct LoadedVariant<'a> {
    pub variant: &'a Variant,
    pub recipe: Arc<LoadedRecipe>,
}

impl LoadedVariant<'_> {
    pub fn context(&self, subject: Subject, style: Style, resolution: Resolution) -> StepContext {
        StepContext {
            subject,
            is_timed: self.variant.timing.is_some(),
            style,
            resolution: resolution.0,
            ..StepContext::default()
        }
    }
}

impl Work {
    pub fn job(&self) -> Option<&Job> {
        match self {
            Self::Done(_) => None,
            Self::Draw(job) | Self::Tileset(job, _) => Some(job),
        }
    }

    /// About how much memory it holds once it is drawn.
    pub fn bytes(&self) -> usize {
        let textures = |scene: &Scene| scene.images.iter().map(|image| image.len()).sum::<usize>();
        match (self, self.job()) {
            (Self::Done(frames), _) => frames.frames.iter().map(|frame| frame.image.len()).sum(),
            (_, Some(Job::Picture(job))) => job
                .timeline
                .samples
                .iter()
                .map(|sample| job.source.frames[sample.source].image.len())
                .sum(),
            (_, Some(Job::View(job))) => {
                let [width, height] = job.shots.size.map(|side| side as usize);
                textures(&job.scene)
                    + width * height * 4 * job.timeline.samples.len() * (1 + job.maps.len())
            }
            (_, Some(Job::Texture(job))) => {
                textures(&job.scene)
                    + job
                        .layout
                        .sets
                        .iter()
                        .map(|set| set.texels() as usize)
                        .sum::<usize>()
                        * 4
                        * job.planes.len()
            }
            (_, None) => 0,
        }
    }
}
