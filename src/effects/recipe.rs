//! A list of steps: where each runs, and whether it can.

use super::behaviour::{Defaults, Fall, Form, SkyVisibility, StepContext, Subject};
use super::effect::Effect;
use super::runtime::Runtime;
use super::selection::{Colors, Selection};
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
    /// The steps that follow in the game. They are in every key, and their files are read, but only their map is drawn.
    pub runtime: Runtime,
}

/// A recipe's steps with their defaults filled in and their lengths scaled.
pub struct PreparedSteps {
    /// Those that run on a mesh before it is lit or baked, and then the [judge](Selection::judge) of each that has a selection.
    pub surface: Vec<Step>,
    pub image: Vec<Step>,
}

impl Recipe {
    pub fn new(steps: Vec<Step>) -> Self {
        Self {
            steps,
            runtime: Runtime::default(),
        }
    }

    /// The steps that are baked, and then those that the game plays.
    pub fn all_steps(&self) -> impl Iterator<Item = &Step> + Clone {
        self.steps.iter().chain(&self.runtime.steps)
    }

    pub fn all_steps_mut(&mut self) -> impl Iterator<Item = &mut Step> {
        self.steps.iter_mut().chain(&mut self.runtime.steps)
    }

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
        let selections = surface.iter().filter_map(|step| step.selection.as_ref());
        surface.extend(Vec::from_iter(
            selections.map(|selection| selection.judge(context.subject)),
        ));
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
                    .take_while(|step| step.can_precede_camera())
                    .count();
                let stays = |step: &Step| step.form() != Form::ImageIfLast;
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
        let baked = self.steps.iter().enumerate().filter_map(error);
        baked.chain(self.runtime.errors(subject)).collect()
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
        let needs_surface = !has_image || step.form() == Form::AlwaysSurface;
        if subject == Subject::View
            && needs_surface
            && let Some(earlier) = self.steps[..index]
                .iter()
                .find(|step| !step.can_precede_camera())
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
        let problem = step
            .selection
            .as_ref()
            .and_then(|selection| selection.problem(subject));
        problem.or_else(|| (behaviour.check)(&step.at(0.0), subject))
    }

    /// With those of the steps that the game plays.
    pub fn all_selections(&self) -> impl Iterator<Item = &Selection> {
        self.all_steps().filter_map(|step| step.selection.as_ref())
    }

    /// A recipe that shows where one step acts. It has no steps if that step acts everywhere.
    pub fn selection_shown(&self, step: usize) -> Self {
        let selection = self
            .all_steps()
            .nth(step)
            .and_then(|step| step.selection.as_ref());
        Self::new(selection.map(Selection::highlight).unwrap_or_default())
    }

    /// The steps that must run before smooth art is resized, since a swap looks for colours that resizing blends, and the rest.
    /// `None` if there is no such step.
    pub fn around_resize(&self) -> Option<[Vec<Step>; 2]> {
        let (mut early, mut late, mut waiting) = (Vec::new(), Vec::new(), Vec::new());
        let mut rest = &self.steps[..];
        while let Some((step, later)) = rest.split_first() {
            let recolors = step.is_pointwise()
                && !step.changes_over_time()
                && !step.effect.image().reads("uv");
            if step.is_swap() && recolors {
                early.append(&mut waiting);
                early.push(step.clone());
            } else if recolors && step.effect.is_built_in && late.is_empty() {
                waiting.push(step.clone());
            } else if step.effect.moves || step.effect.surrounds {
                // The art keeps its colours through such a step, so a swap can pass it.
                late.append(&mut waiting);
                late.push(step.clone());
            } else {
                break;
            }
            rest = later;
        }
        (!early.is_empty()).then(|| [early, [&late[..], &waiting, rest].concat()])
    }

    /// Whether its picture depends on the box around the art.
    pub fn goes_by_art_box(&self) -> bool {
        let asks = |step: &Step| {
            !step.effect.is_built_in
                && ["art_corner", "art_size"]
                    .iter()
                    .any(|name| step.effect.image().calls(name))
        };
        self.suits_size()
            || self.all_selections().any(Selection::judges_place)
            || self.steps.iter().any(asks)
    }

    /// Whether any step's defaults depend on the art's size.
    pub fn suits_size(&self) -> bool {
        self.all_steps()
            .any(|step| step.effect.behaviour.suits_size)
    }

    /// The pictures and palettes that parameters name, sorted.
    pub fn files(&self) -> Vec<&str> {
        let values = self.all_steps().flat_map(|step| step.values.values());
        let mut paths: Vec<&str> = values
            .filter_map(|value| match value {
                Keyed::Fixed(Value::Picture(path)) => Some(path.as_str()),
                _ => None,
            })
            .chain(self.all_selections().flat_map(Selection::files))
            .collect();
        paths.sort_unstable();
        paths.dedup();
        paths
    }

    /// This recipe with the colours of each palette in place of its path, and with its selections numbered.
    pub fn with_palettes(&self, read: impl Fn(&str) -> Result<Vec<Color>>) -> Result<Self> {
        let mut recipe = self.clone();
        for step in recipe.all_steps_mut() {
            if let Some(selection) = &mut step.selection {
                let first = self
                    .all_steps()
                    .position(|other| other.selection.as_ref() == Some(selection));
                selection.number = first.unwrap_or(0) as u8;
                for table in selection.tables_mut() {
                    if let Some(Colors::File(path)) = &table.colors {
                        table.colors = Some(Colors::List(read(path)?));
                    }
                }
            }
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
        for (index, step) in self.all_steps().enumerate() {
            let label = match index.checked_sub(self.steps.len()) {
                Some(index) => format!("runtime step {} ({})", index + 1, step.effect.name),
                None => format!("step {} ({})", index + 1, step.effect.name),
            };
            let shader = blake3::hash(step.effect.text.as_bytes()).to_hex();
            facts.push((format!("{label} shader"), shader[..32].to_owned()));
            facts.push((
                format!("{label} selection"),
                serde_json::json!(step.selection).to_string(),
            ));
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
        self.steps.iter().any(varies_over_surface)
    }

    /// What falls on a model that is baked, if the result depends on a point's place by that alone.
    pub fn falls(&self, context: StepContext) -> Option<Vec<Fall>> {
        let steps = self.prepare(context).surface;
        let fall = |step: &Step| {
            let values = [step.at(0.0)];
            match step.effect.behaviour.sky?(&values[0], &values)? {
                SkyVisibility::Deposit(fall) => Some(Fall {
                    is_unbroken: fall.is_unbroken && step.selection.is_none(),
                    ..fall
                }),
                SkyVisibility::Rays { .. } | SkyVisibility::Shelter(_) => None,
            }
        };
        steps[..self.steps.len()]
            .iter()
            .filter(|step| varies_over_surface(step))
            .map(fall)
            .collect()
    }

    /// If it ends in opaque snow, which could lie over a model as a second layer: the steps before that, and the snow.
    pub fn around_overlay(&self, context: StepContext) -> Option<[Self; 2]> {
        let first = self.steps.iter().position(varies_over_surface)?;
        let [under, over] =
            [&self.steps[..first], &self.steps[first..]].map(|steps| Self::new(steps.to_vec()));
        let is_opaque = |step: &Step| match step.at(0.0).get("color") {
            Some(Value::Color(color)) => color.0[3] == 1.0,
            _ => true,
        };
        let only_falls = over.falls(context)?.len() == over.steps.len();
        let fades = under.steps.iter().any(|step| step.effect.fades_surface());
        (only_falls && !fades && over.steps.iter().all(is_opaque)).then_some([under, over])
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

fn varies_over_surface(step: &Step) -> bool {
    let usage = step.effect.surface();
    step.selection.as_ref().is_some_and(Selection::judges_place)
        || PLACE_MEMBERS
            .iter()
            .any(|member| usage.reads(member) || usage.writes(member))
}
