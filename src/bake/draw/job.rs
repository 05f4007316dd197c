//! The work that produces the frames of one variant of one input at one resolution.

use std::sync::Arc;

use super::cycle::recipe_is_cyclic;
use super::picture::PictureWork;
use super::runtime_map::MapWork;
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

impl Job {
    pub fn as_picture(&self) -> Option<&PictureJob> {
        match self {
            Self::Picture(job) => Some(job),
            _ => None,
        }
    }
}

pub enum Work {
    /// Finished frames, which need no drawing.
    Done(Frames),
    Draw(Job),
    Picture(Box<PictureWork>),
    /// A model through a camera, whose frames then get a runtime map.
    Played(Job, Box<MapWork>),
}

/// A variant with its recipe loaded.
pub struct LoadedVariant<'a> {
    pub variant: &'a Variant,
    pub recipe: Arc<LoadedRecipe>,
}

impl LoadedVariant<'_> {
    /// Whether its recipe gives the same picture at times 0 and 1.
    pub fn is_cyclic(&self, subject: Subject) -> bool {
        let must_loop = self
            .variant
            .timing
            .is_some_and(|timing| timing.looping == Some(true));
        recipe_is_cyclic(&self.recipe, subject, must_loop)
    }

    /// `art_size` is the art's longest side at resolution 1.
    pub fn context(
        &self,
        subject: Subject,
        style: Style,
        art_size: f32,
        resolution: Resolution,
    ) -> StepContext {
        // Rounded to a power of √2, so that hundreds of sprites share a few compiled recipes, and a walk's frames get one size.
        let rough_size = ((art_size.max(1.0).log2() * 2.0).round() / 2.0)
            .exp2()
            .round();
        StepContext {
            subject,
            is_timed: self.variant.timing.is_some(),
            style,
            resolution: resolution.0,
            art_size: if self.recipe.recipe.suits_size() {
                rough_size
            } else {
                0.0
            },
            ..StepContext::default()
        }
    }
}

impl Work {
    /// The job that draws the frames, and then the job, if any, that draws the selection's weights for a runtime map.
    pub fn jobs(&self) -> impl Iterator<Item = &Job> {
        let jobs = match self {
            Self::Done(_) => [None, None],
            Self::Draw(job) => [Some(job), None],
            Self::Picture(work) => work.jobs(),
            Self::Played(job, map) => [Some(job), map.weighing.as_ref()],
        };
        jobs.into_iter().flatten()
    }

    /// About how much memory it holds once it is drawn.
    pub fn bytes(&self) -> usize {
        match (self, self.jobs().next()) {
            (Self::Done(frames), _) => frames.frames.iter().map(|frame| frame.image.len()).sum(),
            (Self::Picture(work), _) => work.bytes(),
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
            _ => 0,
        }
    }
}
