//! A recipe with its files read, and all that is worked out from it once for every input.

use std::sync::{Arc, OnceLock};

use super::image::steps::Graphs;
use super::image::test_card::{self, Ends};
use crate::effects::{Recipe, Step, Subject};
use crate::graph::Pictures;

/// Jobs that share one are drawn together.
pub struct LoadedRecipe {
    pub recipe: Recipe,
    /// The pictures that its parameters and selectors name.
    pub pictures: Pictures,
    pub(super) graphs: Graphs,
    judges: OnceLock<Vec<(Step, Arc<Self>)>>,
    around_resize: OnceLock<Option<[Arc<Self>; 2]>>,
    ends: OnceLock<Ends>,
    runtime: OnceLock<RuntimeRecipes>,
}

/// The recipes that draw the channels of a sprite's runtime map. Each is `None` if no runtime step reads its channel.
pub struct RuntimeRecipes {
    pub order: Option<Arc<LoadedRecipe>>,
    /// For smooth art, and for pixel art.
    pub distances: [Option<Arc<LoadedRecipe>>; 2],
    /// Draws the selection's weights. It starts from the source and not the finished frames, as selectors test the original art.
    pub weighing: Option<Arc<LoadedRecipe>>,
}

impl LoadedRecipe {
    pub fn new(recipe: Recipe, pictures: Pictures) -> Self {
        Self {
            recipe,
            pictures,
            graphs: Graphs::default(),
            judges: OnceLock::new(),
            around_resize: OnceLock::new(),
            ends: OnceLock::new(),
            runtime: OnceLock::new(),
        }
    }

    /// A recipe of other steps that shares this one's pictures.
    pub fn with_steps(&self, steps: Vec<Step>) -> Arc<Self> {
        Arc::new(Self::new(Recipe::new(steps), self.pictures.clone()))
    }

    /// For each distinct selection: the first step that has it, and the recipe that draws its mask from a picture.
    pub fn judges(&self) -> &[(Step, Arc<Self>)] {
        self.judges.get_or_init(|| {
            let judge = |(index, step): (usize, &Step)| {
                let selection = step
                    .selection
                    .as_ref()
                    .filter(|own| usize::from(own.number) == index)?;
                Some((
                    step.clone(),
                    self.with_steps(vec![selection.judge(Subject::Picture)]),
                ))
            };
            self.recipe
                .steps
                .iter()
                .enumerate()
                .filter_map(judge)
                .collect()
        })
    }

    /// The steps that must run before a picture is resized, and those that run after. `None` if none must run before.
    pub fn around_resize(&self) -> Option<&[Arc<Self>; 2]> {
        let split = || {
            Some(
                self.recipe
                    .around_resize()?
                    .map(|steps| self.with_steps(steps)),
            )
        };
        self.around_resize.get_or_init(split).as_ref()
    }

    pub fn runtime(&self) -> &RuntimeRecipes {
        self.runtime.get_or_init(|| {
            let Recipe { steps, runtime } = &self.recipe;
            let alone = |step: Step| self.with_steps(vec![step]);
            RuntimeRecipes {
                order: runtime.order().map(alone),
                distances: [false, true]
                    .map(|is_pixel_art| runtime.distance(is_pixel_art).map(alone)),
                weighing: runtime
                    .weighing(steps)
                    .map(|recipe| self.with_steps(recipe.steps)),
            }
        })
    }

    /// How its image steps' picture at time 1 compares with that at time 0.
    pub fn ends(&self) -> Ends {
        *self.ends.get_or_init(|| test_card::ends(self))
    }
}
