//! A list of steps: where each runs, and whether it can.

use super::behaviour::{Defaults, Form, StepContext, Subject};
use super::effect::Effect;
use super::step::Step;
use crate::diagnostic::{Diagnostic, Result};
use crate::keyframe::Keyed;
use crate::limits::SKIES;
use crate::pixels::Color;
use crate::shader::{Kind, Value};

/// The members of `Surface` that differ from one point of a material's picture to another use of that point.
const PLACE_MEMBERS: [&str; 9] = [
    "position",
    "rest",
    "normal",
    "smooth_normal",
    "view",
    "uv",
    "ambient_occlusion",
    "curvature",
    "height",
];

#[derive(Clone, Debug, Default)]
pub struct Recipe {
    pub steps: Vec<Step>,
}

/// A recipe's steps with their defaults filled in and their lengths scaled.
pub struct PreparedSteps {
    /// Those that run on a mesh before it is lit or baked.
    pub surface: Vec<Step>,
    pub image: Vec<Step>,
}

impl PreparedSteps {
    /// The pixels by which every canvas grows on each side.
    pub fn growth(&self, times: &[f32]) -> u32 {
        self.image.iter().map(|step| step.reach(times)).sum()
    }
}

impl Recipe {
    pub fn prepare(&self, context: StepContext) -> PreparedSteps {
        let names: Vec<&str> = self.steps.iter().map(|step| &*step.effect.name).collect();
        let mut surface = self.steps.clone();
        for (index, step) in surface.iter_mut().enumerate() {
            (step.effect.behaviour.defaults)(&mut Defaults {
                values: &mut step.values,
                before: &names[..index],
                after: &names[index + 1..],
                context,
            });
            step.scale_lengths(context.resolution);
        }
        let image = surface.split_off(self.surface_steps(context.subject));
        PreparedSteps { surface, image }
    }

    fn surface_steps(&self, subject: Subject) -> usize {
        match subject {
            Subject::Picture => 0,
            Subject::Texture => self.steps.len(),
            Subject::View => {
                let leading = self
                    .steps
                    .iter()
                    .take_while(|step| step.effect.can_precede_camera())
                    .count();
                let stays = |step: &Step| step.effect.behaviour.form_on_meshes != Form::ImageIfLast;
                self.steps[..leading]
                    .iter()
                    .rposition(stays)
                    .map_or(0, |last| last + 1)
            }
        }
    }

    /// One for each step that cannot work where it is.
    pub fn errors(&self, subject: Subject) -> Vec<Diagnostic> {
        let error = |(index, step): (usize, &Step)| {
            let mut error = step.place.clone().unwrap_or_else(|| Diagnostic::new(""));
            error.message = self.check(index, subject)?;
            Some(error)
        };
        self.steps.iter().enumerate().filter_map(error).collect()
    }

    fn check(&self, index: usize, subject: Subject) -> Option<String> {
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
                .find(|step| !step.effect.can_precede_camera())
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
        (behaviour.check)(&step.at(0.0), subject)
    }

    /// The pictures and palettes that parameters name, sorted.
    pub fn files(&self) -> Vec<&str> {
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

    /// This recipe with the colours of each palette in place of its path.
    pub fn with_palettes(&self, read: impl Fn(&str) -> Result<Vec<Color>>) -> Result<Self> {
        let mut recipe = self.clone();
        for step in &mut recipe.steps {
            for param in step
                .effect
                .params
                .iter()
                .filter(|param| param.kind == Kind::Palette)
            {
                if let Some(Keyed::Fixed(value)) = step.values.get_mut(&param.name)
                    && let Value::Picture(path) = value
                {
                    *value = Value::Stops(read(path)?);
                }
            }
        }
        Ok(recipe)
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
        self.steps
            .iter()
            .map(|step| step.effect.surface())
            .any(|usage| {
                PLACE_MEMBERS
                    .iter()
                    .any(|member| usage.reads(member) || usage.writes(member))
            })
    }

    pub fn bends_normals(&self) -> bool {
        self.steps
            .iter()
            .any(|step| step.effect.surface().writes("normal"))
    }

    /// Whether it may make a surface glow that did not.
    pub fn may_emit(&self) -> bool {
        self.steps
            .iter()
            .any(|step| step.effect.surface().sets("emission"))
    }
}
