//! A recipe's steps into stages: pointwise steps are fused, and a step with a selection gains the stages that limit it.

use super::lookups::Pictures;
use super::parameters::Parameters;
use super::source::Given;
use super::{Setup, Stage, Wire};
use crate::diagnostic::Result;
use crate::effects::{Mixing, Selection, Step};
use crate::shader::interface::{
    PLANE_BEFORE_STEP, PLANE_MASK, PLANE_MOVED_MASK, PLANE_RANKED, PLANE_SOURCE,
    STYLE_ALPHA_IS_COVERAGE,
};

struct Wiring<'a> {
    steps: &'a [Step],
    pictures: &'a Pictures,
    setup: &'a Setup,
    stages: Vec<Stage>,
    /// The masks that have been moved: each with the step that it is ready for.
    moved: Vec<((Given, usize), Wire)>,
}

pub fn stages(steps: &[Step], pictures: &Pictures, setup: &Setup) -> Result<Vec<Stage>> {
    let fuses = |before: &Step, step: &Step| {
        // Fused to a step that moves, a step that stands still would have to run at every moment too.
        let keeps_rest = before.changes_over_time() || !step.changes_over_time();
        let is_pointwise = step.is_pointwise() && step.reach(&setup.times) == 0;
        let is_plain = before.selection.is_none()
            && step.selection.is_none()
            && !before.effect.image().discards;
        setup.optimizations.fuse_steps && is_pointwise && keeps_rest && is_plain
    };
    let mut wiring = Wiring {
        steps,
        pictures,
        setup,
        stages: Vec::new(),
        moved: Vec::new(),
    };
    let (mut picture, mut first_step) = (Wire::Given(Given::Art), 0);
    for own in steps.chunk_by(fuses) {
        picture = wiring.apply(own, first_step, picture)?;
        first_step += own.len();
    }
    Ok(wiring.stages)
}

impl Wiring<'_> {
    /// Adds the stages that take `input` through some fused steps, and gives their result.
    fn apply(&mut self, own: &[Step], first_step: usize, input: Wire) -> Result<Wire> {
        let Some(selection) = &own[0].selection else {
            return self.add(own, first_step, vec![(PLANE_SOURCE, input)]);
        };
        let moved = self.moved_mask(selection, first_step)?;
        let mix = |this: &mut Self, mixing, source| {
            let mask = Wire::Given(Given::Mask(selection.number));
            let wires = vec![
                (PLANE_SOURCE, source),
                (PLANE_BEFORE_STEP, input),
                (PLANE_MASK, mask),
                (PLANE_MOVED_MASK, moved),
            ];
            this.add(&[selection.mix(mixing)], first_step, wires)
        };
        let selected = mix(self, Mixing::Cut, input)?;
        let (shape, mixing) = match own[0].effect.surrounds {
            true => (selected, Mixing::Surround),
            false => (input, Mixing::Blend),
        };
        let result = self.add(
            own,
            first_step,
            vec![(PLANE_SOURCE, shape), (PLANE_RANKED, selected)],
        )?;
        mix(self, mixing, result)
    }

    /// A mask, after the steps before `step` that move the art.
    fn moved_mask(&mut self, selection: &Selection, step: usize) -> Result<Wire> {
        let (steps, given) = (self.steps, Given::Mask(selection.number));
        let Some(mover) = steps[..step].iter().rposition(|step| step.effect.moves) else {
            return Ok(Wire::Given(given));
        };
        if let Some(&(_, known)) = self.moved.iter().find(|(key, _)| *key == (given, mover)) {
            return Ok(known);
        }
        let before = self.moved_mask(selection, mover)?;
        let moved = self.apply(&steps[mover..=mover], mover, before)?;
        self.moved.push(((given, mover), moved));
        Ok(moved)
    }

    fn add(&mut self, steps: &[Step], first_step: usize, wires: Vec<(u32, Wire)>) -> Result<Wire> {
        let keeps_opacity = self.steps[..first_step]
            .iter()
            .all(|step| step.effect.behaviour.keeps_opacity);
        let is_coverage = keeps_opacity && steps[0].selection.is_none();
        self.stages.push(Stage {
            steps: steps.to_vec(),
            first_step,
            wires,
            parameters: Parameters::new(steps, &self.setup.times, self.pictures)?,
            style: self.setup.style & !(STYLE_ALPHA_IS_COVERAGE * u32::from(!is_coverage)),
        });
        Ok(Wire::Stage(self.stages.len() - 1))
    }
}
