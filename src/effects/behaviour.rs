//! What an effect's WGSL cannot say: its defaults in context, its passes, and what it needs beforehand.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::Vec3;

use crate::keyframe::Keyed;
use crate::pixels::working::WorkingFrame;
use crate::pixels::{Ramp, Style};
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
    /// The passes before `fn image`, given the values at every moment. At most four.
    pub passes: fn(&[Values]) -> Vec<Pass>,
    pub ranking: Option<Ranking>,
    /// `fn image` on the CPU, for the steps that end a recipe. Worth having where a software adapter is many times slower.
    pub on_cpu: Option<MakeCpuKernel>,
    pub sky: Option<SkyQuery>,
    /// The most surfaces that show through each other, if it limits them.
    pub max_peel_layers: fn(&Values) -> Option<usize>,
    pub form_on_meshes: Form,
    /// It makes no sense without a camera.
    pub needs_camera: bool,
    /// A promise that it never makes what was solid translucent.
    pub keeps_opacity: bool,
    /// A promise that as a first step it is clear outside the frame's crop, and need not be drawn there.
    pub stays_in_crop: bool,
}

/// What `fn surface` needs to know of what lies above a point, given the values now and at every moment.
type SkyQuery = fn(&Values, &[Values]) -> Option<SkyVisibility>;

/// Takes the values of one moment, and the ramps that they name.
type MakeCpuKernel = fn(&Values, &[Arc<Ramp>]) -> CpuKernel;

/// Its source lies on the canvas that the step has grown.
pub type CpuKernel = Box<dyn Fn(&WorkingFrame, FrameFacts) -> WorkingFrame + Send + Sync>;

/// What a step on the CPU is told of a frame.
#[derive(Clone, Copy)]
pub struct FrameFacts<'a> {
    pub style: Style,
    pub resolution: f32,
    /// What a pattern spans: the canvas, or one cell of a tileset.
    pub pattern_size: [usize; 2],
    /// For a step with a [`Ranking`], whose source then fills its canvas.
    pub ranks: &'a [u16],
    /// Partial alpha means coverage at an edge, and never translucency.
    pub alpha_is_coverage: bool,
    /// No step follows, so light past white need not be kept.
    pub is_last_step: bool,
}

impl Behaviour {
    /// What holds for any shader.
    pub const PLAIN: Self = Self {
        defaults: |_| {},
        check: |_, _| None,
        reach: |_| 0.0,
        passes: |_| Vec::new(),
        ranking: None,
        on_cpu: None,
        sky: None,
        max_peel_layers: |_| None,
        form_on_meshes: Form::SurfaceIfFirst,
        needs_camera: false,
        keeps_opacity: false,
        stays_in_crop: false,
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

/// Histogram equalisation of a pattern, so that equal steps of a threshold pass equal shares of what is visible.
/// The first pass, or on a mesh `fn surface_pattern`, gives the pattern, and the effect then reads its ranks.
/// Such an effect has no reach.
#[derive(Clone, Copy, Debug)]
pub struct Ranking {
    /// The parameters that can change the pattern over time.
    pub depends_on: &'static [&'static str],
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

/// A function `fn(Pixel) -> vec4u` whose result later passes read as `pass0`, `pass1`, ...
#[derive(Clone, Copy)]
pub struct Pass {
    pub function: &'static str,
    /// How many pixels of the canvas each of its own stands for.
    pub shrink: fn(&Values) -> [u32; 2],
    /// Whether all four words are kept, and not only the first.
    pub is_wide: bool,
}

impl Pass {
    pub fn new(function: &'static str) -> Self {
        Self {
            function,
            shrink: |_| [1, 1],
            is_wide: false,
        }
    }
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
