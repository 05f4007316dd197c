//! What an effect's WGSL cannot say: its passes, its reach and what it needs beforehand.

use glam::Vec3;

use super::{Step, Subject};
use crate::shader::Values;

#[derive(Clone, Copy, Debug)]
pub struct Behaviour {
    /// Fills in the defaults that depend on the rest of the recipe.
    pub settle: fn(&mut Step, &Neighbours),
    /// Why the step's values cannot work on a subject.
    pub misfit: fn(&Step, Subject) -> Option<&'static str>,
    /// The pixels by which the canvas grows on every side.
    pub reach: fn(&Values) -> f32,
    /// The passes before `fn image`, given the values at every moment. At most four.
    pub passes: fn(&[Values]) -> Vec<Pass>,
    /// If not empty, the first pass (or `fn surface_field`) is a pattern to be replaced by its
    /// ranks, and these are the parameters that can change it over time. A pixel is then clear below
    /// the rank `amount`, and untouched from `amount + edge` on or while `amount` is 0.
    pub ranked_by: &'static [&'static str],
    /// The direction in which `fn surface` looks for open sky, if it does.
    pub sky: Option<fn(&Values) -> Option<Vec3>>,
    pub form_on_meshes: Form,
    pub needs_peak_alpha: bool,
    pub needs_camera: bool,
    pub reads_geometry: bool,
    pub reads_time: bool,
    /// Whether back faces may be seen.
    pub shows_inside: bool,
    /// Whether it may make things translucent.
    pub is_translucent: bool,
    pub cuts_holes: bool,
    /// Whether `fn surface` does the same wherever the point is.
    pub is_even: bool,
}

impl Behaviour {
    pub const PLAIN: Self = Self {
        settle: |_, _| {},
        misfit: |_, _| None,
        reach: |_| 0.0,
        passes: |_| Vec::new(),
        ranked_by: &[],
        sky: None,
        form_on_meshes: Form::SurfaceIfFirst,
        needs_peak_alpha: false,
        needs_camera: false,
        reads_geometry: false,
        reads_time: false,
        shows_inside: false,
        is_translucent: false,
        cuts_holes: false,
        is_even: false,
    };
}

/// Which function runs on a rendered mesh, for an effect that has both.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    AlwaysSurface,
    /// `fn surface`, unless an image effect has already run.
    SurfaceIfFirst,
    /// `fn image`, unless a surface effect is still to run.
    ImageIfLast,
}

/// A function `fn(Pixel) -> vec4u` whose result later passes read as `work0`, `work1`, ...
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

pub struct Neighbours<'a> {
    pub before: &'a [Step],
    pub after: &'a [Step],
    pub is_flipbook: bool,
}
