//! Whether time 1 gives the picture of time 0, so that a loop would show that picture twice.

use crate::effects::{Step, StepContext, Subject};
use crate::keyframe::{Keyed, Mix};
use crate::render::{Ends, LoadedRecipe};
use crate::settings::ViewSettings;

/// Whether the recipe draws the same at times 0 and 1. One that draws nothing at both times is taken to play once, and
/// counts as cyclic only if it `must_loop`.
pub fn recipe_is_cyclic(loaded: &LoadedRecipe, subject: Subject, must_loop: bool) -> bool {
    let context = StepContext {
        subject,
        is_timed: true,
        resolution: 1.0,
        ..StepContext::default()
    };
    let steps = loaded.recipe.prepare(context);
    let mut unsure = steps
        .surface
        .iter()
        .chain(&steps.image)
        .filter(|step| !has_equal_ends(step));
    if rests_early(loaded) || !unsure.all(|step| step.effect.works_on(Subject::Picture)) {
        return false;
    }
    let is_still = !steps
        .surface
        .iter()
        .chain(&steps.image)
        .any(Step::changes_over_time);
    is_still || loaded.ends() == Ends::Alike || (must_loop && loaded.ends() == Ends::Empty)
}

/// Whether the recipe's keyframes all end before time 1, as a flash's do. The pause is intended, so its frames are not retimed.
fn rests_early(loaded: &LoadedRecipe) -> bool {
    let values = loaded
        .recipe
        .steps
        .iter()
        .flat_map(|step| step.values.values());
    let ends = values.filter_map(|value| match value {
        Keyed::Moving { keys, .. } => keys.last().map(|(time, _)| *time),
        Keyed::Fixed(_) => None,
    });
    ends.reduce(f32::max).is_some_and(|end| end < 1.0)
}

fn has_equal_ends(step: &Step) -> bool {
    let reads_time = step.effect.image().reads("time") || step.effect.surface().reads("time");
    !reads_time && step.values.values().all(ends_as_it_starts)
}

pub fn view_is_cyclic(ViewSettings { camera, light, .. }: &ViewSettings) -> bool {
    let turns_fully = |angle: &Keyed<f32>| (angle.at(1.0) - angle.at(0.0)) % 360.0 == 0.0;
    let numbers = [&camera.pitch, &camera.fov, &light.intensity, &light.ambient];
    let optional = camera.distance.iter().chain(&camera.pixels_per_unit);
    turns_fully(&camera.yaw)
        && turns_fully(&camera.roll)
        && numbers.into_iter().chain(optional).all(ends_as_it_starts)
        && ends_as_it_starts(&light.direction)
        && ends_as_it_starts(&light.color)
        && ends_as_it_starts(&light.ambient_color)
}

fn ends_as_it_starts<T: Mix + PartialEq>(value: &Keyed<T>) -> bool {
    value.at(0.0) == value.at(1.0)
}
