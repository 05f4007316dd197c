//! The effects, and recipes of them, as plain data.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::diagnostic::Result;
use crate::keyframe::Keyed;
use crate::shader::{Param, Value};

#[derive(Debug)]
pub struct Effect {
    /// A built-in name, or the path of a studio's shader.
    pub name: String,
    pub description: String,
    pub params: Vec<Param>,
    /// The WGSL, for keys.
    pub text: Arc<str>,
}

impl Effect {
    pub fn built_in_names() -> impl Iterator<Item = &'static str> {
        std::iter::empty()
    }

    pub fn built_in(_name: &str) -> Option<Arc<Self>> {
        todo!()
    }

    /// Checks a studio's shader. An error points at a line of `text`.
    pub fn from_shader(_path: &str, _text: &Arc<str>) -> Result<Arc<Self>> {
        todo!()
    }

    pub fn works_on(&self, _subject: Subject) -> bool {
        todo!()
    }
}

/// What a recipe is applied to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Subject {
    Picture,
    /// A mesh seen through a camera.
    View,
    /// A mesh baked in UV space.
    Texture,
}

#[derive(Clone, Debug)]
pub struct Step {
    pub effect: Arc<Effect>,
    /// The values that the manifest sets, each already checked against its [`Param`].
    pub values: BTreeMap<String, Keyed<Value>>,
}

#[derive(Clone, Debug, Default)]
pub struct Recipe {
    pub steps: Vec<Step>,
}

/// Why a step cannot work where it is.
#[derive(Debug)]
pub struct Misfit {
    pub step: usize,
    pub reason: String,
}

impl Recipe {
    pub fn misfits(&self, _subject: Subject) -> Vec<Misfit> {
        Vec::new()
    }

    /// The pictures that parameters name.
    pub fn pictures(&self) -> Vec<&str> {
        Vec::new()
    }

    /// Labelled facts that decide the result: each step's shader and its resolved parameters.
    pub fn describe(&self) -> Vec<(String, String)> {
        Vec::new()
    }

    /// Whether the result depends on where a point of the surface is or which way it faces.
    pub fn varies_over_surface(&self) -> bool {
        todo!()
    }

    /// Whether it cuts holes, so that an opaque material must become an alpha-masked one.
    pub fn cuts_holes(&self) -> bool {
        todo!()
    }
}
