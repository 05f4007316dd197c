//! One variant of one input at one resolution, on its way to being frames.

use std::sync::Arc;

use super::tileset::Tileset;
use crate::effects::{StepContext, Subject};
use crate::pixels::{Frames, Style};
use crate::plan::Variant;
use crate::render::{LoadedRecipe, PictureJob, TextureJob, ViewJob};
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
        match (self, self.job()) {
            (Self::Done(frames), _) => frames.frames.iter().map(|frame| frame.image.len()).sum(),
            (_, Some(Job::Picture(job))) => job
                .timeline
                .specs
                .iter()
                .map(|spec| job.source.frames[spec.source].image.len())
                .sum(),
            (_, Some(Job::View(job))) => {
                let [width, height] = job.shots.size.map(|side| side as usize);
                job.scene.bytes()
                    + width * height * 4 * job.timeline.specs.len() * (1 + job.maps.len())
            }
            (_, Some(Job::Texture(job))) => {
                job.scene.bytes()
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
