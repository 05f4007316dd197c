//! A list of steps: where each runs, and whether it can.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::Effect;
use super::behaviour::{Form, Neighbours};
use crate::keyframe::Keyed;
use crate::limits::SKIES;
use crate::shader::{Value, Values};

/// What a recipe is applied to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Subject {
    Picture,
    /// A mesh seen through a camera.
    View,
    /// A mesh baked in UV space.
    Texture,
}

#[derive(Clone, Debug)]
pub struct Step {
    pub effect: Arc<Effect>,
    /// The values that the manifest sets, each already checked against its parameter.
    pub values: BTreeMap<String, Keyed<Value>>,
}

impl Step {
    pub fn with_defaults(effect: Arc<Effect>) -> Self {
        Self {
            effect,
            values: BTreeMap::new(),
        }
    }

    pub fn at(&self, time: f32) -> Values<'_> {
        Values::new(&self.effect.params, |name| {
            Some(self.values.get(name)?.at(time))
        })
    }

    pub fn is_keyed(&self, name: &str) -> bool {
        matches!(self.values.get(name), Some(Keyed::Moving { .. }))
    }

    pub fn changes_over_time(&self) -> bool {
        self.effect.behaviour.reads_time || self.values.keys().any(|name| self.is_keyed(name))
    }

    pub(super) fn unless_set(&mut self, name: &str, value: Value) {
        self.values
            .entry(name.into())
            .or_insert(Keyed::Fixed(value));
    }
}

#[derive(Clone, Debug, Default)]
pub struct Recipe {
    pub steps: Vec<Step>,
}

/// Why a step cannot work where it is.
#[derive(Debug)]
pub struct Misfit {
    pub step: usize,
    pub reason: String,
}

impl Recipe {
    /// The steps that run on the surface and those that run on the image, with the defaults that
    /// depend on their neighbours filled in.
    pub fn stages(&self, subject: Subject, is_flipbook: bool) -> (Vec<Step>, Vec<Step>) {
        let mut surface = self.steps.clone();
        for (index, step) in surface.iter_mut().enumerate() {
            let neighbours = Neighbours {
                before: &self.steps[..index],
                after: &self.steps[index + 1..],
                is_flipbook,
            };
            (step.effect.behaviour.settle)(step, &neighbours);
        }
        let image = surface.split_off(self.surface_steps(subject));
        (surface, image)
    }

    fn surface_steps(&self, subject: Subject) -> usize {
        match subject {
            Subject::Picture => 0,
            Subject::Texture => self.steps.len(),
            Subject::View => {
                let leading = self
                    .steps
                    .iter()
                    .take_while(|step| step.effect.has_surface)
                    .count();
                let stays = |step: &Step| step.effect.behaviour.form_on_meshes != Form::ImageIfLast;
                self.steps[..leading]
                    .iter()
                    .rposition(stays)
                    .map_or(0, |last| last + 1)
            }
        }
    }

    pub fn misfits(&self, subject: Subject) -> Vec<Misfit> {
        let misfit = |step| {
            Some(Misfit {
                step,
                reason: self.misfit(step, subject)?,
            })
        };
        (0..self.steps.len()).filter_map(misfit).collect()
    }

    fn misfit(&self, index: usize, subject: Subject) -> Option<String> {
        let step = &self.steps[index];
        let Effect {
            name,
            behaviour,
            has_image,
            ..
        } = &*step.effect;
        if !step.effect.works_on(subject) {
            return Some(match (subject, behaviour.needs_camera) {
                (Subject::Picture, _) => format!(
                    "`{name}` cannot work on a picture: it needs a mesh's normals and depth"
                ),
                (_, true) => format!(
                    "`{name}` cannot be baked into a mesh's textures: it depends on the camera, so it belongs in an atlas or a flipbook"
                ),
                (_, false) => format!(
                    "`{name}` cannot be baked into a mesh's textures: it works on a whole picture, and would break at UV seams"
                ),
            });
        }
        let needs_surface = !has_image || behaviour.form_on_meshes == Form::AlwaysSurface;
        if subject == Subject::View
            && needs_surface
            && let Some(earlier) = self.steps[..index]
                .iter()
                .find(|step| !step.effect.has_surface)
        {
            let earlier = &earlier.effect.name;
            return Some(format!(
                "`{name}` must come before `{earlier}`: it works on the mesh's surface, and `{earlier}` on the rendered picture"
            ));
        }
        let skies = self.steps[..=index]
            .iter()
            .filter(|step| step.effect.behaviour.sky.is_some());
        if subject != Subject::Picture && behaviour.sky.is_some() && skies.count() > SKIES {
            return Some(format!(
                "a mesh's recipe is limited to {SKIES} `{name}` steps"
            ));
        }
        (behaviour.misfit)(step, subject).map(String::from)
    }

    /// The pictures that parameters name, sorted.
    pub fn pictures(&self) -> Vec<&str> {
        let values = self.steps.iter().flat_map(|step| step.values.values());
        let mut paths: Vec<&str> = values
            .filter_map(|value| match value {
                Keyed::Fixed(Value::Picture(path)) => Some(path.as_str()),
                _ => None,
            })
            .collect();
        paths.sort_unstable();
        paths.dedup();
        paths
    }

    /// Labelled facts that decide the result: each step's shader and its resolved parameters.
    pub fn describe(&self) -> Vec<(String, String)> {
        let mut facts = Vec::new();
        for (index, step) in self.steps.iter().enumerate() {
            let label = format!("step {} ({})", index + 1, step.effect.name);
            let shader = blake3::hash(step.effect.text.as_bytes()).to_hex();
            facts.push((format!("{label} shader"), shader[..32].to_owned()));
            for param in &step.effect.params {
                let value = step
                    .values
                    .get(&param.name)
                    .cloned()
                    .or(param.default.clone().map(Keyed::Fixed));
                facts.push((
                    format!("{label} {}", param.name),
                    serde_json::json!(value).to_string(),
                ));
            }
        }
        facts
    }

    /// Whether the result depends on where a point of the surface is or which way it faces.
    pub fn varies_over_surface(&self) -> bool {
        self.steps.iter().any(|step| !step.effect.behaviour.is_even)
    }

    /// Whether it cuts holes, so that an opaque material must become an alpha-masked one.
    pub fn cuts_holes(&self) -> bool {
        self.steps
            .iter()
            .any(|step| step.effect.behaviour.cuts_holes)
    }
}
