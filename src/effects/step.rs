//! An effect with the values that a recipe gives it.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::behaviour::{Canvas, Defaults, Form, StepContext};
use super::effect::Effect;
use super::selection::Selection;
use crate::diagnostic::Diagnostic;
use crate::keyframe::Keyed;
use crate::limits::PICTURE_SIDE;
use crate::shader::{Value, Values};

#[derive(Clone, Debug)]
pub struct Step {
    pub effect: Arc<Effect>,
    /// The values that the manifest sets, each already checked against its parameter.
    pub values: BTreeMap<String, Keyed<Value>>,
    /// Set if it has `where` or `except`.
    pub selection: Option<Selection>,
    /// Points at its line in the manifest.
    pub place: Option<Diagnostic>,
}

/// For each step, the pixels by which it and the steps before it grow every one of `canvases` on each side.
pub fn growths(steps: &[Step], times: &[f32], canvases: &[Canvas]) -> Vec<u32> {
    let sums = steps.iter().scan(0, |sum, step| {
        let grown = |canvas: &Canvas| Canvas {
            size: canvas.size + 2.0 * *sum as f32,
            pivot: canvas.pivot + *sum as f32,
        };
        let overshoot = canvases
            .iter()
            .map(|canvas| step.overshoot(times, grown(canvas)))
            .max();
        *sum += step.reach(times) + overshoot.unwrap_or(0);
        Some(*sum)
    });
    sums.collect()
}

impl Step {
    pub fn with_defaults(effect: Arc<Effect>) -> Self {
        Self {
            effect,
            values: BTreeMap::new(),
            selection: None,
            place: None,
        }
    }

    /// This step with the defaults that it has where it is a recipe's only step.
    pub(super) fn with_defaults_for(&self, context: StepContext) -> Self {
        let mut step = self.clone();
        (self.effect.behaviour.defaults)(&mut Defaults {
            values: &mut step.values,
            before: &[],
            after: &[],
            context,
        });
        step
    }

    pub fn at(&self, time: f32) -> Values<'_> {
        Values::new(&self.effect.params, &self.values, time)
    }

    /// The globs of the materials that it is limited to.
    pub fn materials(&self) -> Option<&[String]> {
        self.values.values().find_map(|value| match value {
            Keyed::Fixed(Value::Globs(globs)) => Some(&globs[..]),
            _ => None,
        })
    }

    /// Points `error` at this step's line.
    pub fn blame(&self, error: Diagnostic) -> Diagnostic {
        match &self.place {
            Some(place) => error.moved_to(place),
            None => error,
        }
    }

    pub(super) fn form(&self) -> Form {
        (self.effect.behaviour.form_on_meshes)(self)
    }

    /// Whether it can run before a mesh is lit and seen.
    pub(super) fn can_precede_camera(&self) -> bool {
        self.effect.works_on_surface() && self.form() != Form::AlwaysImage
    }

    /// Whether it replaces exact colours.
    pub(super) fn is_swap(&self) -> bool {
        self.effect.is_built_in && self.effect.name == "palette" && self.values.contains_key("from")
    }

    fn is_keyed(&self, name: &str) -> bool {
        matches!(self.values.get(name), Some(Keyed::Moving { .. }))
    }

    /// Whether any of its values is keyframed.
    pub fn moves(&self) -> bool {
        self.values.keys().any(|name| self.is_keyed(name))
    }

    pub fn changes_over_time(&self) -> bool {
        self.effect.image().reads("time") || self.effect.surface().reads("time") || self.moves()
    }

    /// Whether each pixel of its picture depends on no other pixel, so that it can run as part of the step before it.
    pub fn is_pointwise(&self) -> bool {
        let usage = self.effect.image();
        let looks_around = ["host_load", "peak_alpha"]
            .iter()
            .any(|function| usage.calls(function));
        !looks_around && !usage.discards && self.effect.analysis().passes.is_empty()
    }

    /// The most that it draws around any canvas at any of `times`.
    pub fn reach(&self, times: &[f32]) -> u32 {
        self.most(times, |values| self.effect.reach(values))
    }

    fn overshoot(&self, times: &[f32], canvas: Canvas) -> u32 {
        match self.effect.moves {
            true => self.most(times, |values| {
                (self.effect.behaviour.overshoot)(values, canvas).ceil() as u32
            }),
            false => 0,
        }
    }

    fn most(&self, times: &[f32], pixels: impl Fn(&Values) -> u32) -> u32 {
        let times = times.iter().take(if self.moves() { usize::MAX } else { 1 });
        times
            .map(|&time| pixels(&self.at(time)))
            .max()
            .unwrap_or(0)
            .min(PICTURE_SIDE)
    }

    /// Multiplies every length in pixels. None falls below one pixel, unless it was less.
    pub(super) fn scale_lengths(&mut self, factor: f32) {
        let scale = |length: f64| {
            (length.abs() * f64::from(factor))
                .max(length.abs().min(1.0))
                .copysign(length)
        };
        for param in self
            .effect
            .params
            .iter()
            .filter(|param| param.is_length && factor != 1.0)
        {
            let Some(value) = self
                .values
                .get(&param.name)
                .cloned()
                .or(param.default.clone().map(Keyed::Fixed))
            else {
                continue;
            };
            let scaled = value.map(|value| match value {
                Value::Number(length) => Value::Number(scale(*length)),
                Value::Vector(axes) => {
                    Value::Vector(axes.iter().map(|&axis| scale(axis.into()) as f32).collect())
                }
                other => other.clone(),
            });
            self.values.insert(param.name.clone(), scaled);
        }
    }
}
