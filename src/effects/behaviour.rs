//! What an effect's WGSL cannot say: the defaults that depend on the art, and what it needs of a model.

use std::collections::BTreeMap;

use glam::Vec3;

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
}

#[derive(Clone, Copy, Debug)]
pub struct Behaviour {
    /// Fills in the defaults that depend on the art and on the rest of the recipe.
    pub defaults: fn(&mut Defaults),
    /// Why the step's values cannot work on a subject.
    pub check: fn(&Values, Subject) -> Option<String>,
    /// The pixels by which the canvas grows on every side, if `@reach` cannot say it.
    pub reach: fn(&Values) -> f32,
    /// Set for an effect that has a `fn surface_pattern`, whose ranks `surface_rank` then gives.
    pub ranks_surface: bool,
    pub sky: Option<SkyQuery>,
    /// The most surfaces that show through each other, if it limits them.
    pub max_peel_layers: fn(&Values) -> Option<usize>,
    pub form_on_meshes: Form,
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
        ranks_surface: false,
        sky: None,
        max_peel_layers: |_| None,
        form_on_meshes: Form::SurfaceIfFirst,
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
    /// For `relief`: the model's heights, smoothed over `radius`. Along an axis with a `period`, other modules adjoin it.
    Heights { up: Vec3, radius: f32, period: Vec3 },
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
