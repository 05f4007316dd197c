//! Which shaders a target with `runtime` steps gets.

use serde::Serialize;

use super::Input;
use crate::effects::{Runtime, Surface};
use crate::settings::{Delivery, Engine, Format, TargetKind};

/// All of it is empty for a target with no `runtime`.
#[derive(Clone, Default, Serialize)]
pub struct Played {
    /// Each input's recipe has the steps too, which puts them in the keys.
    #[serde(skip)]
    pub runtime: Runtime,
    /// What the target's inputs are to an engine.
    pub surfaces: Vec<Surface>,
    pub languages: Vec<ShaderLanguage>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum ShaderLanguage {
    Godot {
        is_atlas: bool,
    },
    /// For PixiJS and three.js.
    Javascript,
    /// For Unity's Shader Graph.
    Hlsl,
    /// For the engines that have no wrapper.
    Glsl,
    /// Only in a preview.
    Workbench,
}

impl Played {
    pub(super) fn new(kind: &TargetKind, delivery: &Delivery, inputs: &[Input]) -> Self {
        let mut variants = inputs.iter().flat_map(Input::variants);
        let Some(recipe) = variants
            .next()
            .map(|variant| &variant.recipe)
            .filter(|recipe| !recipe.runtime.is_empty())
        else {
            return Self::default();
        };
        let mut surfaces = Vec::from_iter(inputs.iter().map(|input| Surface::of(input.subject())));
        surfaces.sort();
        surfaces.dedup();
        let (is_atlas, formats) = match kind {
            TargetKind::Atlas(atlas) => (true, &atlas.formats[..]),
            _ => (false, &[][..]),
        };
        let is_for = |engines: &[Engine]| {
            delivery
                .engine
                .is_none_or(|engine| engines.contains(&engine))
        };
        let wanted = [
            (
                ShaderLanguage::Godot { is_atlas },
                is_for(&[Engine::Godot]) || formats.contains(&Format::Godot),
            ),
            (
                ShaderLanguage::Javascript,
                is_for(&[Engine::Pixi, Engine::Three]),
            ),
            (
                ShaderLanguage::Hlsl,
                is_for(&[Engine::Unity]) || formats.contains(&Format::Unity),
            ),
            (
                ShaderLanguage::Glsl,
                !is_for(&[Engine::Godot, Engine::Pixi, Engine::Three, Engine::Unity]),
            ),
        ];
        Self {
            runtime: recipe.runtime.clone(),
            surfaces,
            languages: wanted
                .into_iter()
                .filter_map(|(language, is_wanted)| is_wanted.then_some(language))
                .collect(),
        }
    }

    pub fn is_for_godot(&self) -> bool {
        self.languages
            .iter()
            .any(|language| matches!(language, ShaderLanguage::Godot { .. }))
    }
}
