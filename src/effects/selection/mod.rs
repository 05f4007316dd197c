//! Where a step acts: its `where` and `except`, and the steps of fxbake's own that carry them out.

use std::sync::{Arc, LazyLock};

use serde::{Deserialize, Serialize};

use super::{Behaviour, Effect, Step, Subject};
use crate::keyframe::Keyed;
use crate::pixels::{Color, Plane};
use crate::shader::Value;

/// The keys of a step that hold selectors.
pub const SELECTION_KEYS: [&str; 2] = ["where", "except"];

type Own = LazyLock<Arc<Effect>>;
static SELECT: Own =
    Own::new(|| Effect::own("select", include_str!("select.wgsl"), Behaviour::PLAIN));
static MIX: Own = Own::new(|| Effect::own("mix", include_str!("mix.wgsl"), Behaviour::PLAIN));
static PAINT: Own = Own::new(|| Effect::own("paint", include_str!("paint.wgsl"), Behaviour::PLAIN));

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Selectors {
    pub colors: Option<Colors>,
    pub tolerance: Option<f32>,
    pub hue: Option<[f32; 2]>,
    pub picture: Option<String>,
    pub height: Option<[f32; 2]>,
    /// The first and the last of each range.
    pub cells: Option<Vec<[u32; 2]>>,
    pub materials: Option<Vec<String>>,
    pub nodes: Option<Vec<String>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Colors {
    File(String),
    List(Vec<Color>),
}

/// A step acts where all of `within` hold and none of `except` does.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Selection {
    pub within: Selectors,
    pub except: Selectors,
    /// Tells the masks of one recipe apart. It is set when the recipe's files are read.
    #[serde(skip)]
    pub number: u8,
}

/// The parts that `mix.wgsl` plays.
#[derive(Clone, Copy)]
pub enum Mixing {
    Blend,
    Cut,
    Surround,
}

impl Selectors {
    fn judges_color(&self) -> bool {
        self.colors.is_some() || self.hue.is_some()
    }

    /// Whether two uses of one texel of a material may be judged differently.
    fn judges_place(&self) -> bool {
        self.picture.is_some() || self.height.is_some() || self.nodes.is_some()
    }

    fn problem(&self, key: &str, subject: Subject) -> Option<String> {
        let is_model = subject != Subject::Picture;
        let problems = [
            (
                self.tolerance.is_some() && self.colors.is_none(),
                "tolerance",
                "needs `colors`",
            ),
            (
                self.height.is_some_and(|[from, to]| from >= to),
                "height",
                "must rise, as `[0, 0.5]` does",
            ),
            (
                is_model && self.cells.is_some(),
                "cells",
                "picks cells of a sheet, and a model has none",
            ),
            (
                !is_model && self.materials.is_some(),
                "materials",
                "picks parts of a model, and a picture has none",
            ),
            (
                !is_model && self.nodes.is_some(),
                "nodes",
                "picks parts of a model, and a picture has none",
            ),
        ];
        let (_, selector, problem) = problems.into_iter().find(|(holds, ..)| *holds)?;
        Some(format!("`{key}.{selector}` {problem}"))
    }
}

impl Selection {
    /// Each table, with its key.
    pub fn tables(&self) -> [(&'static str, &Selectors); 2] {
        [
            (SELECTION_KEYS[0], &self.within),
            (SELECTION_KEYS[1], &self.except),
        ]
    }

    pub fn tables_mut(&mut self) -> [&mut Selectors; 2] {
        [&mut self.within, &mut self.except]
    }

    pub fn judges_color(&self) -> bool {
        self.within.judges_color() || self.except.judges_color()
    }

    pub fn judges_place(&self) -> bool {
        self.within.judges_place() || self.except.judges_place()
    }

    /// Why it cannot work on a subject.
    pub fn problem(&self, subject: Subject) -> Option<String> {
        self.tables()
            .into_iter()
            .find_map(|(key, table)| table.problem(key, subject))
    }

    /// The pictures and palettes that it names.
    pub fn files(&self) -> impl Iterator<Item = &str> {
        self.tables().into_iter().flat_map(|(_, table)| {
            let palette = match &table.colors {
                Some(Colors::File(path)) => Some(path.as_str()),
                _ => None,
            };
            palette.into_iter().chain(table.picture.as_deref())
        })
    }

    /// The map of a frame that holds its mask while a recipe runs.
    pub fn plane(&self) -> Plane {
        Plane::Selection(self.number)
    }

    /// The step that judges colours and heights, and on a model pictures too. On a picture it draws a mask.
    pub fn judge(&self, subject: Subject) -> Step {
        let range = |[from, to]: [f32; 2]| Value::Vector(vec![from, to, 1.0]);
        let values = self.tables().into_iter().flat_map(|(key, table)| {
            let colors = match &table.colors {
                Some(Colors::List(colors)) => Some(Value::Stops(colors.clone())),
                _ => None,
            };
            let picture = table
                .picture
                .clone()
                .filter(|_| subject != Subject::Picture);
            let values = [
                ("colors", colors),
                (
                    "tolerance",
                    table.tolerance.map(|share| Value::Number(share.into())),
                ),
                ("hue", table.hue.map(range)),
                ("height", table.height.map(range)),
                ("picture", picture.map(Value::Picture)),
            ];
            values
                .into_iter()
                .filter_map(move |(name, value)| Some((format!("{key}_{name}"), value?)))
        });
        step(&SELECT, values)
    }

    pub fn mix(&self, mixing: Mixing) -> Step {
        let part = match mixing {
            Mixing::Blend => "blend",
            Mixing::Cut => "cut",
            Mixing::Surround => "surround",
        };
        let is_open = |is_limited: bool| Value::Number(f64::from(u8::from(!is_limited)));
        let values = [
            ("part", Value::Choice(part.into())),
            ("colorless", is_open(self.within.judges_color())),
            ("placeless", is_open(self.within != Selectors::default())),
        ];
        step(&MIX, values)
    }

    /// Steps after which a model's emission is its mask.
    pub fn paint(&self) -> Vec<Step> {
        let paint = |weight| step(&PAINT, [("weight", Value::Number(weight))]);
        vec![paint(0.0), self.limit(paint(1.0))]
    }

    /// Steps that show the selected part in magenta, and the rest in grey.
    pub fn highlight(&self) -> Vec<Step> {
        let built_in = |name| Effect::built_in(name).expect("it is in the table");
        let grey = [
            ("saturation", Value::Number(0.0)),
            ("brightness", Value::Number(0.7)),
        ];
        let magenta = [("color", Value::Color(Color([1.0, 0.1, 0.8, 0.7])))];
        vec![
            step(&built_in("adjust"), grey),
            self.limit(step(&built_in("fill"), magenta)),
        ]
    }

    fn limit(&self, step: Step) -> Step {
        Step {
            selection: Some(self.clone()),
            ..step
        }
    }
}

/// A step of one of fxbake's own effects.
pub(super) fn step<Name: Into<String>>(
    effect: &Arc<Effect>,
    values: impl IntoIterator<Item = (Name, Value)>,
) -> Step {
    let values = values
        .into_iter()
        .map(|(name, value)| (name.into(), Keyed::Fixed(value)));
    Step {
        values: values.collect(),
        ..Step::with_defaults(effect.clone())
    }
}
