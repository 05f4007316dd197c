//! Snow as geometry: what a step asks of its caps, and what is left of a recipe for the renderer.

use std::sync::{Arc, LazyLock};

use serde_json::json;

use super::behaviour::{Behaviour, Fall, Form, StepContext, Subject};
use super::{Effect, Recipe, Step, snow};
use crate::keyframe::Keyed;
use crate::pixels::Color;
use crate::shader::Value;

/// What the caps of a recipe's first step are made of.
pub const CAP_MATERIAL: &str = "Snow";

static CAP: LazyLock<Arc<Effect>> = LazyLock::new(|| {
    let behaviour = Behaviour {
        form_on_meshes: |_| Form::AlwaysSurface,
        ..Behaviour::KEEPS_OPACITY
    };
    Effect::own("cap", include_str!("cap.wgsl"), behaviour)
});

/// What the default depth of caps goes by.
#[derive(Clone, Copy)]
pub struct Measures {
    /// The longest side of the model's box.
    pub size: f32,
    pub height: f32,
    pub triangles: usize,
}

/// A step's values at one moment. Lengths are in the model's units.
#[derive(Clone, Debug, PartialEq)]
pub struct CapShape {
    /// What the step shares with painted snow, such as its direction and its steepest slope.
    pub fall: Fall,
    pub thickness: f32,
    /// The most that `thickness` ever is. It sets the scale of detail, which must hold still while the snow grows.
    pub peak_thickness: f32,
    pub bare_patches: f32,
    pub icicles: f32,
    pub seed: u32,
    pub triangles: Option<usize>,
}

impl Step {
    pub fn is_snow(&self) -> bool {
        self.effect.is_built_in && self.effect.name == "snow"
    }

    fn has_form(&self, form: &str) -> bool {
        self.is_snow() && self.values.get("form") == Some(&Keyed::Fixed(Value::Choice(form.into())))
    }

    pub fn adds_caps(&self) -> bool {
        self.has_form("both") || self.only_adds_caps()
    }

    pub fn only_adds_caps(&self) -> bool {
        self.has_form("mesh")
    }

    /// Each parameter that it sets and that only some forms of snow use, with why it does nothing on `subject`, if so.
    pub fn idle_parameters(
        &self,
        subject: Subject,
    ) -> impl Iterator<Item = (&'static str, Option<&'static str>)> {
        let names = [
            "form",
            "triangles",
            "icicles",
            "texture",
            "texture_scale",
            "depth",
            "view",
        ]
        .into_iter();
        let set = names.filter(|name| self.is_snow() && self.values.contains_key(*name));
        set.map(move |name| {
            let reason = match (name, subject) {
                ("texture" | "texture_scale" | "depth" | "view", Subject::Picture) => None,
                ("depth", _) => Some("for models, where `thickness` says how deep snow is"),
                ("view", _) => Some("for models"),
                ("texture" | "texture_scale", _) => self
                    .only_adds_caps()
                    .then_some("with `form = \"mesh\"`, which adds no picture"),
                ("form", _) if subject != Subject::Picture || !self.adds_caps() => None,
                (_, Subject::Picture) => Some("for pictures"),
                _ => (!self.adds_caps()).then_some("unless `form` is `mesh` or `both`"),
            };
            (name, reason)
        })
    }

    /// For one of [`Recipe::cap_steps`].
    pub fn cap_shape(&self, time: f32) -> CapShape {
        // The colour's alpha thins the snow.
        let thickness_at = |time: f32| {
            let values = self.at(time);
            values.number("thickness") * values.number("amount") * self.cap_color(time).0[3]
        };
        let keys = ["thickness", "amount", "color"]
            .into_iter()
            .flat_map(|name| match self.values.get(name) {
                Some(Keyed::Moving { keys, .. }) => &keys[..],
                _ => &[],
            });
        let values = self.at(time);
        let mut fall = snow::fall(&values);
        // The rulings must hold still while the snow grows.
        (fall.cell, fall.is_unbroken) = (0.16 * fall.patch_size, false);
        CapShape {
            fall,
            // It dwindles as `offset` leaves ever less that is level enough, and does not vanish at once.
            thickness: thickness_at(time) * ((1.0 - fall.steepest) / 0.25).clamp(0.0, 1.0),
            peak_thickness: keys.fold(thickness_at(time), |peak, (time, _)| {
                peak.max(thickness_at(*time))
            }),
            bare_patches: if values.get("noise_texture").is_some() {
                0.0
            } else {
                values.number("noise")
            },
            icicles: values.number("icicles"),
            seed: match values.get("seed") {
                Some(Value::Number(seed)) => *seed as u32,
                _ => 0,
            },
            triangles: values
                .get("triangles")
                .map(|_| values.number("triangles") as usize),
        }
    }

    fn cap_color(&self, time: f32) -> Color {
        match self.at(time).get("color") {
            Some(Value::Color(color)) => *color,
            _ => Color::WHITE,
        }
    }

    /// The glTF material of one of [`Recipe::cap_steps`]. A cap is open underneath, so it casts its shadow with both sides.
    pub fn cap_material(&self, name: &str) -> serde_json::Value {
        let [red, green, blue, _] = self.cap_color(0.0).linear();
        json!({
            "name": name,
            "doubleSided": true,
            "pbrMetallicRoughness": {
                "baseColorFactor": [red, green, blue, 1],
                "metallicFactor": 0,
                "roughnessFactor": self.at(0.0).number("roughness"),
            },
        })
    }
}

impl Recipe {
    pub fn adds_caps(&self) -> bool {
        self.steps.iter().any(Step::adds_caps)
    }

    /// Whether it leaves a model's own surface as it is.
    pub fn only_adds_caps(&self) -> bool {
        self.adds_caps() && self.steps.iter().all(Step::only_adds_caps)
    }

    /// The steps that add caps, with the defaults for this model.
    pub fn cap_steps(&self, model: Measures) -> Vec<Step> {
        let mut steps = Vec::from_iter(self.steps.iter().filter(|step| step.adds_caps()).cloned());
        for step in steps
            .iter_mut()
            .filter(|step| !step.values.contains_key("patch_size"))
        {
            let usual = usual_thickness(model, step.at(0.0).vector("tile").max_element());
            step.values
                .entry("thickness".into())
                .or_insert(Keyed::Fixed(Value::Number(usual.into())));
        }
        let context = StepContext {
            subject: Subject::View,
            resolution: 1.0,
            model_size: model.size,
            ..StepContext::default()
        };
        let mut steps = Self::new(steps).prepare(context).surface;
        steps.retain(Step::adds_caps);
        steps
    }

    /// Whether another step shows on the caps: any after them, and one before them that cuts the surface.
    pub fn changes_caps(&self) -> bool {
        let first = self
            .steps
            .iter()
            .position(Step::adds_caps)
            .unwrap_or(usize::MAX);
        let mut others = self
            .steps
            .iter()
            .enumerate()
            .filter(|(_, step)| !step.is_snow());
        self.adds_caps()
            && others.any(|(index, step)| index > first || step.effect.surface().writes("gone"))
    }

    /// The steps for a surface that does not include the caps.
    pub fn without_caps(&self) -> Self {
        let steps = self.steps.iter().filter(|step| !step.only_adds_caps());
        Self {
            steps: steps.cloned().collect(),
            runtime: self.runtime.clone(),
        }
    }

    /// The steps for a surface that includes the caps. `caps` are [`Recipe::cap_steps`], and `materials` names theirs.
    pub fn over_caps(&self, caps: &[Step], materials: &[String]) -> Self {
        let globs = |globs| Keyed::Fixed(Value::Globs(globs));
        let mut caps = caps.iter().zip(materials);
        let mut steps = Vec::new();
        for step in &self.steps {
            if !step.only_adds_caps() {
                let mut step = step.clone();
                if step.is_snow() {
                    let own = step.materials().unwrap_or_default().iter().cloned();
                    let limited = own
                        .chain(materials.iter().map(|name| format!("!{name}")))
                        .collect();
                    step.values.insert("materials".into(), globs(limited));
                }
                steps.push(step);
            }
            if let Some((cap, material)) = step.adds_caps().then(|| caps.next()).flatten() {
                let mut values = cap.values.clone();
                values.retain(|name, _| name == "color" || name == "roughness");
                values.insert("materials".into(), globs(vec![material.clone()]));
                steps.push(Step {
                    values,
                    ..Step::with_defaults(CAP.clone())
                });
            }
        }
        Self {
            steps,
            runtime: self.runtime.clone(),
        }
    }
}

/// A cap is deeper than painted snow looks, and deeper on a house than on a stone. Modules must agree whatever their own sizes.
fn usual_thickness(model: Measures, period: f32) -> f32 {
    if period > 0.0 {
        return period / 30.0;
    }
    let Measures {
        size,
        height,
        triangles,
    } = model;
    let by_size = (0.055 * size.powf(0.55)).clamp(size / 60.0, size / 12.0);
    // Thin snow would follow each facet of a small, coarse thing such as a rock.
    let coarseness = (400.0 / triangles.max(1) as f32).sqrt().min(2.0);
    // A whole level is wide, but what stands on it is not.
    by_size
        .max((by_size * coarseness).min(0.1))
        .min((height / 20.0).max(0.3))
}
