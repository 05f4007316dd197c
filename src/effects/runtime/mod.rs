//! The steps that are left to the game's engine, and the steps of fxbake's own that draw the map which they read.

use std::sync::{Arc, LazyLock};

use serde::Serialize;

use super::selection::{Selection, step};
use super::{Behaviour, Effect, Recipe, Step, StepContext, Subject};
use crate::diagnostic::Diagnostic;
use crate::keyframe::Keyed;
use crate::pixels::Style;
use crate::shader::Value;

const ON_SPRITES: [&str; 5] = ["dissolve", "outline", "glow", "fill", "adjust"];
const ON_MODELS: [&str; 2] = ["dissolve", "snow"];

/// The longest stride of the rays with which a sprite's dissolve looks for the cut, in pixels at resolution 1.
pub const RAY_STEP: f32 = 3.0;
/// One shader plays sprites of every size, so its defaults are those of art of these sizes: smooth, and pixel art.
const USUAL_SIZES: [f32; 2] = [128.0, 32.0];
/// The share of a model that is a dissolve's edge, unless that is set.
const MODEL_EDGE: f64 = 0.1;

type Own = LazyLock<Arc<Effect>>;
static ORDER: Own = Own::new(|| derived("dissolve", include_str!("order.wgsl")));
static ARRIVAL: Own = Own::new(|| derived("snow", include_str!("arrival.wgsl")));
static DISTANCE: Own = Own::new(|| plain("distance", include_str!("distance.wgsl")));
static WEIGHT: Own = Own::new(|| plain("weight", include_str!("weight.wgsl")));
static SURFACE_WEIGHT: Own = Own::new(|| plain("weight", include_str!("surface_weight.wgsl")));

/// What an engine plays the steps on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Surface {
    Sprite,
    Model,
}

#[derive(Clone, Debug, Default)]
pub struct Runtime {
    pub steps: Vec<Step>,
}

fn plain(name: &str, text: &str) -> Arc<Effect> {
    Effect::own(name, text, Behaviour::PLAIN)
}

/// A built-in effect's shader with other entry points, so that a map and a bake have the same pattern.
fn derived(name: &str, entry_points: &str) -> Arc<Effect> {
    let effect = Effect::built_in(name).expect("it is in the table");
    let text = (effect.text.replace("\nfn image(", "\nfn own_image("))
        .replace("\nfn surface(", "\nfn own_surface(");
    Effect::own(name, &(text + entry_points), effect.behaviour)
}

impl Surface {
    pub fn of(subject: Subject) -> Self {
        match subject {
            Subject::Texture => Self::Model,
            Subject::Picture | Subject::View => Self::Sprite,
        }
    }

    /// The effects that an engine can play on it.
    pub fn effects(self) -> &'static [&'static str] {
        match self {
            Self::Sprite => &ON_SPRITES,
            Self::Model => &ON_MODELS,
        }
    }
}

impl Runtime {
    pub fn is_empty(&self) -> bool {
        self.steps.is_empty()
    }

    pub fn step(&self, name: &str) -> Option<&Step> {
        self.steps.iter().find(|step| step.effect.name == name)
    }

    /// The outline, or else the glow: the step whose shape the map's distances are measured from.
    pub fn shape_step(&self) -> Option<&Step> {
        self.step("outline").or(self.step("glow"))
    }

    /// Whether the glow starts at the outline's outer side, as it would in a recipe.
    pub fn glows_around_outline(&self) -> bool {
        let place = |name| self.steps.iter().position(|step| step.effect.name == name);
        let is_outside = |glow: &Step| !glow.at(0.0).is("position", "inside");
        place("outline").is_some()
            && place("outline") < place("glow")
            && self.step("glow").is_some_and(is_outside)
    }

    /// One for each step that cannot be played on `subject`.
    pub fn errors(&self, subject: Subject) -> Vec<Diagnostic> {
        let error = |(index, step): (usize, &Step)| {
            Some(step.blame(Diagnostic::new(self.problem(index, subject)?)))
        };
        self.steps.iter().enumerate().filter_map(error).collect()
    }

    fn problem(&self, index: usize, subject: Subject) -> Option<String> {
        let (step, earlier) = (&self.steps[index], &self.steps[..index]);
        let (name, values, surface) = (&step.effect.name, step.at(0.0), Surface::of(subject));
        if !step.effect.is_built_in || !surface.effects().contains(&&**name) {
            let [sprites, models] = [&ON_SPRITES[..], &ON_MODELS].map(|names| names.join("`, `"));
            let what = match surface {
                Surface::Sprite => "a sprite",
                Surface::Model => "a model",
            };
            return Some(format!(
                "`{name}` cannot be left to the engine on {what}. `runtime` takes `{sprites}` on sprites, and `{models}` on a texture target's models"
            ));
        }
        let differs = |other: &&Step| other.selection != step.selection;
        let is_limited = |other: &&Step| other.selection.is_some() && step.selection.is_some();
        let share_shape = |other: &&Step| other.effect.surrounds && step.effect.surrounds;
        let is_zero = |name| values.get(name) == Some(&Value::Number(0.0));
        let is_sprite = surface == Surface::Sprite;
        let problems = [
            (
                earlier.iter().any(|other| other.effect.name == *name),
                "is in `runtime` twice, and the shader has one set of values for it",
            ),
            (
                is_sprite
                    && earlier
                        .iter()
                        .filter(is_limited)
                        .any(|other| differs(&other)),
                "has another `where` or `except` than an earlier step of `runtime`, and the map holds only one selection",
            ),
            (
                earlier
                    .iter()
                    .filter(share_shape)
                    .any(|other| differs(&other)),
                "needs the same `where` and `except` as the other of `outline` and `glow`, since the map holds the distance to one shape",
            ),
            (
                step.effect.surrounds && ["width", "radius"].into_iter().any(is_zero),
                "needs room in `runtime`: its `width` or `radius` is the most that the game can set. To hide it at first, set its value to 0 in the game",
            ),
            (
                values.number("embers") > 0.0,
                "cannot have `embers` in `runtime`: bake the sparks in a timed variant, or use the engine's particles",
            ),
            (
                matches!(values.get("edge_color"), Some(Value::Picture(_))),
                "needs a list of colours as its `edge_color` in `runtime`, since each colour becomes one of the shader's values",
            ),
            (
                !is_sprite && values.get("edge_width").is_some(),
                "has no pixels to measure `edge_width` in on a model in `runtime`: set `edge`",
            ),
            (
                name == "snow" && values.get("texture").is_some(),
                "cannot have a `texture` in `runtime`, where snow has one colour",
            ),
            (
                values.is("form", "mesh") || values.is("form", "both"),
                "can only be paint in `runtime`, since a shader adds no geometry",
            ),
        ];
        let own = problems.into_iter().find(|(holds, _)| *holds);
        let drawn_on = if is_sprite { Subject::Picture } else { subject };
        own.map(|(_, problem)| format!("`{name}` {problem}"))
            .or_else(|| step.selection.as_ref()?.problem(subject))
            .or_else(|| (step.effect.behaviour.check)(&values, drawn_on))
    }

    /// The steps as a sprite's shader plays them, each with its starting values at resolution 1.
    pub fn on_sprites(&self, is_pixel_art: bool) -> Vec<Step> {
        self.played(StepContext {
            style: Style {
                has_hard_edges: is_pixel_art,
                has_palette: is_pixel_art,
            },
            art_size: USUAL_SIZES[usize::from(is_pixel_art)],
            ..StepContext::default()
        })
    }

    pub fn on_models(&self) -> Vec<Step> {
        let mut steps = self.played(StepContext {
            subject: Subject::Texture,
            model_size: 1.0,
            ..StepContext::default()
        });
        for step in steps
            .iter_mut()
            .filter(|step| step.effect.name == "dissolve")
        {
            let edge = Keyed::Fixed(Value::Number(MODEL_EDGE));
            step.values.entry("edge".into()).or_insert(edge);
        }
        steps
    }

    fn played(&self, context: StepContext) -> Vec<Step> {
        let mut steps = self.steps.clone();
        let place = |steps: &[Step], name| steps.iter().position(|step| step.effect.name == name);
        if let Some((glow, outline)) = place(&steps, "glow").zip(place(&steps, "outline"))
            && glow < outline
        {
            // A stroke lies over a glow, and each is drawn behind what is there.
            steps.swap(glow, outline);
        }
        // Otherwise an outline would stay where the art is gone.
        steps.sort_by_key(|step| step.effect.name == "dissolve");
        for step in &mut steps {
            // At their usual defaults, these two would hide the art until the game sets them.
            if matches!(&*step.effect.name, "dissolve" | "fill") {
                let none = Keyed::Fixed(Value::Number(0.0));
                step.values.entry("amount".into()).or_insert(none);
            }
            *step = step.with_defaults_for(StepContext {
                resolution: 1.0,
                ..context
            });
        }
        steps
    }

    /// The greatest distance to the edge that any sprite's map holds, in pixels at resolution 1.
    pub fn distance_range(&self) -> f32 {
        let lengths = |step: &Step| {
            let values = step.at(0.0);
            values.number("width") + values.number("softness") + values.number("radius")
        };
        self.on_sprites(false)
            .iter()
            .map(lengths)
            .sum::<f32>()
            .ceil()
    }

    /// The step that draws a sprite's red.
    pub fn order(&self) -> Option<Step> {
        self.step("dissolve").map(|dissolve| Step {
            effect: ORDER.clone(),
            selection: None,
            ..dissolve.clone()
        })
    }

    /// The step that draws a sprite's green. It grows the canvas by as much as the outline and the glow would.
    pub fn distance(&self, is_pixel_art: bool) -> Option<Step> {
        let (shape, played) = (self.shape_step()?, self.on_sprites(is_pixel_art));
        let reach = |name: &str| {
            let step = played.iter().find(|step| step.effect.name == name);
            let pixels = step.map(|step| (step.effect.behaviour.reach)(&step.at(0.0)));
            Value::Number(pixels.unwrap_or(0.0).into())
        };
        let lengths = [
            ("stroke", reach("outline")),
            ("halo", reach("glow")),
            ("range", Value::Number(self.distance_range().into())),
        ];
        let brush = ["shape", "antialias", "threshold"]
            .into_iter()
            .filter_map(|name| Some((name, shape.values.get(name)?.at(0.0))));
        Some(Step {
            place: shape.place.clone(),
            ..step(&DISTANCE, lengths.into_iter().chain(brush))
        })
    }

    /// `recipe`, and then steps that replace its picture by the weight of the selection. `None` if no step has one.
    pub fn weighing(&self, recipe: &[Step]) -> Option<Recipe> {
        let limited = self.steps.iter().find(|step| step.selection.is_some())?;
        Some(weighed(recipe, &WEIGHT, limited))
    }

    /// The recipe that draws a model's map as that model's occlusion, roughness and metal.
    pub fn model_map(&self) -> Recipe {
        let dissolve = self.step("dissolve");
        let mut recipe = match dissolve.filter(|step| step.selection.is_some()) {
            Some(limited) => weighed(&[], &SURFACE_WEIGHT, limited),
            None => Recipe::new(vec![level(&SURFACE_WEIGHT, 1.0)]),
        };
        recipe.steps.extend(self.order());
        recipe.steps.extend(self.step("snow").map(|snow| Step {
            effect: ARRIVAL.clone(),
            ..snow.clone()
        }));
        recipe
    }
}

fn level(effect: &Arc<Effect>, level: f64) -> Step {
    step(effect, [("level", Value::Number(level))])
}

fn weighed(before: &[Step], effect: &Arc<Effect>, limited: &Step) -> Recipe {
    let selected = Step {
        selection: limited.selection.clone().map(|selection| Selection {
            number: before.len() as u8 + 1,
            ..selection
        }),
        place: limited.place.clone(),
        ..level(effect, 1.0)
    };
    Recipe::new([before, &[level(effect, 0.0), selected]].concat())
}
