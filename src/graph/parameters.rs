//! The values of some steps' parameters at every moment, laid out as `shader::link` declares them.

use super::lookups::{Lookups, Pictures};
use crate::diagnostic::Result;
use crate::effects::Step;
use crate::shader::Values;

pub struct Parameters {
    pub lookups: Lookups,
    /// The word at which each step's `Params` start.
    pub starts: Vec<usize>,
    /// For each step, the `override` constants that its parameters set.
    pub constants: Vec<Vec<(String, u32)>>,
    /// For each moment, or one for all if no value is keyframed.
    words: Vec<Vec<u32>>,
}

impl Parameters {
    pub fn new(steps: &[Step], times: &[f32], pictures: &Pictures) -> Result<Self> {
        let times = if steps.iter().any(Step::moves) {
            times
        } else {
            &times[..1]
        };
        let values: Vec<Vec<Values>> = steps
            .iter()
            .map(|step| times.iter().map(|&time| step.at(time)).collect())
            .collect();
        let lookups = Lookups::new(values.iter().flatten().flat_map(Values::lookups), pictures)?;
        let mut starts = vec![0];
        for (index, step) in steps.iter().enumerate() {
            starts.push(starts[index] + step.effect.params_size.next_multiple_of(16) / 4);
        }
        let pack = |moment: usize| {
            let mut words = vec![0u32; starts[steps.len()] + 4];
            for (moments, &start) in values.iter().zip(&starts) {
                moments[moment].pack(bytemuck::cast_slice_mut(&mut words[start..]), |lookup| {
                    lookups.locate(lookup)
                });
            }
            words
        };
        let constants = |(index, (step, moments)): (usize, (&Step, &Vec<Values>))| {
            let value = |name: &String| {
                let own = moments
                    .iter()
                    .filter_map(|values| values.specialisation(name))
                    .max();
                (
                    name.clone(),
                    own.unwrap_or(if name == "STEP" { index as u32 } else { 0 }),
                )
            };
            step.effect.overrides.iter().map(value).collect()
        };
        Ok(Self {
            words: (0..times.len()).map(pack).collect(),
            constants: steps
                .iter()
                .zip(&values)
                .enumerate()
                .map(constants)
                .collect(),
            lookups,
            starts,
        })
    }

    /// How many moments have words of their own.
    pub fn moments(&self) -> usize {
        self.words.len()
    }

    pub fn at(&self, moment: usize) -> &[u32] {
        &self.words[moment.min(self.words.len() - 1)]
    }

    /// Whether a word differs between moments.
    pub fn moves(&self, word: usize) -> bool {
        self.words
            .iter()
            .any(|words| words[word] != self.words[0][word])
    }
}
