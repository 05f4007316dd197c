//! What an effect's WGSL cannot say: the defaults that depend on the art, and what it needs of a model.

use std::collections::BTreeMap;

use glam::{Vec2, Vec3};

use super::step::Step;

use crate::keyframe::Keyed;
use crate::pixels::Style;
use crate::shader::{Value, Values};

/// What a recipe is applied to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Subject {
    #[default]
    Picture,
    /// A mesh seen through a camera.
    View,
    /// A mesh baked in UV space.
    Texture,
}

/// What a step's defaults and lengths depend on, beside its neighbours.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct StepContext {
    pub subject: Subject,
    /// Whether the recipe runs over time, as in a flipbook.
    pub is_timed: bool,
    pub style: Style,
    pub resolution: f32,
    pub is_tileset: bool,
    /// The longest side of a model at rest, once the renderer knows it.
    pub model_size: f32,
    /// The art's longest side in pixels at resolution 1, roughly. It is 0 unless a step [suits it](Behaviour::suits_size).
    pub art_size: f32,
    /// How many pixels each of enlarged pixel art's own has become, along a side. 0 counts as 1.
    pub pixel_side: u32,
}

/// A frame's size and its pivot, in pixels.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Canvas {
    pub size: Vec2,
    pub pivot: Vec2,
}

impl Canvas {
    /// `pivot` is a fraction of `size`.
    pub fn new(size: [u32; 2], pivot: [f32; 2]) -> Self {
        let size = Vec2::from(size.map(|side| side as f32));
        Self {
            size,
            pivot: size * Vec2::from(pivot),
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Behaviour {
    /// Fills in the defaults that depend on the art and on the rest of the recipe.
    pub defaults: fn(&mut Defaults),
    /// Why the step's values cannot work on a subject.
    pub check: fn(&Values, Subject) -> Option<String>,
    /// The pixels by which the canvas grows on every side, if `@reach` cannot say it.
    pub reach: fn(&Values) -> f32,
    /// The pixels by which it moves art off a canvas, for an effect whose reach depends on that canvas.
    pub overshoot: fn(&Values, Canvas) -> f32,
    /// Whether its defaults read [`StepContext::art_size`].
    pub suits_size: bool,
    /// Set for an effect that has a `fn surface_pattern`, whose ranks `surface_rank` then gives.
    pub ranks_surface: bool,
    pub sky: Option<SkyQuery>,
    /// The most surfaces that show through each other, if it limits them.
    pub max_peel_layers: fn(&Values) -> Option<usize>,
    pub form_on_meshes: fn(&Step) -> Form,
    /// It makes no sense without a camera.
    pub needs_camera: bool,
    /// A promise that it never makes what was solid translucent.
    pub keeps_opacity: bool,
}

/// What `fn surface` needs to know of what lies above a point, given the values now and at every moment.
type SkyQuery = fn(&Values, &[Values]) -> Option<SkyVisibility>;

impl Behaviour {
    /// What holds for any shader.
    pub const PLAIN: Self = Self {
        defaults: |_| {},
        check: |_, _| None,
        reach: |_| 0.0,
        overshoot: |_, _| 0.0,
        suits_size: false,
        ranks_surface: false,
        sky: None,
        max_peel_layers: |_| None,
        form_on_meshes: |_| Form::SurfaceIfFirst,
        needs_camera: false,
        keeps_opacity: false,
    };

    pub const KEEPS_OPACITY: Self = Self {
        keeps_opacity: true,
        ..Self::PLAIN
    };
}

/// How an effect finds what of the model lies between a point and the sky.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SkyVisibility {
    /// For `sky_seen`.
    Rays { up: Vec3 },
    /// For `deposit_at`, by an effect that changes nothing where the deposit does not reach.
    Deposit(Fall),
    /// For `deposit_at`, by an effect that only reads from it where the sky is open.
    Shelter(Fall),
}

/// How something falls from the sky onto a model. Lengths are in the model's units.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Fall {
    pub up: Vec3,
    /// The scale of its rounded edges.
    pub cell: f32,
    /// The cosine of the steepest slope that holds it.
    pub steepest: f32,
    pub occlusion: f32,
    pub crumble: f32,
    pub patch_size: f32,
    pub seed: u32,
    /// A module's size along each axis, or 0. Along an axis that has one, other modules adjoin the model.
    pub period: Vec3,
    /// Whether the roads and the water of a piece of ground stay bare.
    pub spares_paths: bool,
    /// Whether the effect draws no border and no fine pattern where the deposit is dense.
    pub is_unbroken: bool,
}

/// Which function runs on a mesh seen through a camera, for an effect that has both.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    AlwaysSurface,
    /// `fn surface`, unless an image effect has already run.
    SurfaceIfFirst,
    /// `fn image`, unless a surface effect is still to run.
    ImageIfLast,
    AlwaysImage,
}

/// One step's values, while their defaults are filled in.
pub struct Defaults<'a> {
    pub values: &'a mut BTreeMap<String, Keyed<Value>>,
    /// The names of the effects before and after it.
    pub before: &'a [&'a str],
    pub after: &'a [&'a str],
    pub context: StepContext,
}

impl Defaults<'_> {
    pub fn is_set(&self, name: &str) -> bool {
        self.values.contains_key(name)
    }

    pub fn value(&mut self, name: &str, value: Value) {
        self.values
            .entry(name.into())
            .or_insert(Keyed::Fixed(value));
    }

    pub fn number(&mut self, name: &str, number: f64) {
        self.value(name, Value::Number(number));
    }

    /// A share of the art's size, in whole pixels.
    pub fn length(&mut self, name: &str, share: f32, least: f32) {
        self.number(
            name,
            (share * self.context.art_size).round().max(least).into(),
        );
    }

    /// From 0 to 1 over time, or halfway where there is none.
    pub fn progress(&mut self, name: &str) {
        if self.context.is_timed {
            self.values
                .entry(name.into())
                .or_insert(Keyed::between(Value::Number(0.0), Value::Number(1.0)));
        }
        self.number(name, 0.5);
    }
}
