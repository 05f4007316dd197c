//! A recipe's caps of snow, for a texture target and for a camera.

use std::sync::Arc;

use rayon::prelude::*;

use super::cap_weights::weights;
use super::job::LoadedVariant;
use crate::diagnostic::{Result, bail};
use crate::effects::{CAP_MATERIAL, Recipe};
use crate::export;
use crate::import::{self, model::Reading};
use crate::limits::RECIPE_STEPS;
use crate::mesh::{Bed, Caps, Layout};
use crate::plan::names::NameGlobs;
use crate::render::LoadedRecipe;
use crate::scene::{Addition, Scene};
use crate::settings::ViewSettings;

/// Caps that are written beside a texture target's model as extra geometry, and are not baked into its maps.
#[derive(Default)]
pub struct LooseCaps {
    additions: Vec<Addition>,
    note: String,
}

impl LooseCaps {
    pub fn add_to(&self, layout: &mut Layout) {
        let all = layout.additions.iter().chain(&self.additions);
        layout.additions = all.cloned().collect();
        layout.note += &self.note;
    }
}

/// Makes the caps of a texture target's model, and gives what is left of the recipe to bake.
/// Caps that other steps change become part of `scene`, and are baked with it.
pub fn for_texture<'a>(
    scene: &mut Scene,
    loaded: &LoadedVariant<'a>,
) -> Result<(LoadedVariant<'a>, LooseCaps)> {
    let recipe = &loaded.recipe.recipe;
    if !recipe.adds_caps() {
        let same = LoadedVariant {
            variant: loaded.variant,
            recipe: loaded.recipe.clone(),
        };
        return Ok((same, LooseCaps::default()));
    }
    let bed = Bed::new(scene, |_| None)?;
    let steps = recipe.cap_steps(bed.measures());
    let names = material_names(scene, steps.len());
    let (mut additions, mut count) = (Vec::new(), 0);
    for (step, name) in steps.iter().zip(&names) {
        let primitives = bed.caps(&step.cap_shape(0.0), |points| {
            weights(scene, &bed, step, &loaded.recipe, points)
        })?;
        count += primitives
            .iter()
            .map(|added| added.primitive.indices.len() / 3)
            .sum::<usize>();
        additions.extend((!primitives.is_empty()).then(|| Addition {
            material: step.cap_material(name),
            primitives,
        }));
    }
    let note = match count {
        0 => "; no part of it holds a cap of snow".into(),
        count => format!("; added {count} triangles of snow"),
    };
    if !recipe.changes_caps() {
        return Ok((
            with_recipe(loaded, recipe.without_caps())?,
            LooseCaps { additions, note },
        ));
    }
    let glb = export::model::with_additions(scene, additions.into())?;
    let reading = Reading {
        settings: &ViewSettings::default(),
        read: &|path| bail!("{path} is not in the model"),
        warn: &drop,
        keeps_poses: false,
    };
    *scene = import::model::scene("the model with its snow.glb", &glb, &reading)?;
    let caps = LooseCaps {
        additions: Vec::new(),
        note,
    };
    Ok((with_recipe(loaded, recipe.over_caps(&steps, &names))?, caps))
}

/// The caps of one variant of a model that a camera sees.
pub struct ViewCaps {
    /// The caps, each with the time at which they first show.
    pub over_time: Vec<(f32, Caps)>,
    /// The recipe to draw the model and its caps with.
    pub recipe: Arc<LoadedRecipe>,
}

/// Adds a material to the scene for each step that adds caps. The variants share these materials, since each variant's
/// recipe paints them anew.
pub fn add_materials(scene: &mut Scene, variants: &[LoadedVariant]) -> Result<()> {
    for name in material_names(scene, material_count(variants)) {
        let json = serde_json::json!({"name": name, "doubleSided": true});
        scene.materials.push(import::model::plain_material(&json)?);
    }
    Ok(())
}

/// The caps of each variant, or `None` for a variant without any. Call [`add_materials`] on the scene first. `times`
/// returns a variant's frame times, in order.
pub fn for_views(
    scene: &Scene,
    view: &ViewSettings,
    variants: &[LoadedVariant],
    times: impl Fn(&LoadedVariant) -> Result<Vec<f32>>,
) -> Result<Vec<Option<ViewCaps>>> {
    let (hide, first_material) = (
        NameGlobs::new(&view.hide),
        scene.materials.len() - material_count(variants),
    );
    let names = Vec::from_iter(
        scene.materials[first_material..]
            .iter()
            .map(|it| it.name.clone()),
    );
    let bed = (!names.is_empty())
        .then(|| Bed::new(scene, |name| hide.verdict(name)))
        .transpose()?;
    let of_variant = |loaded: &LoadedVariant| {
        let recipe = &loaded.recipe;
        let Some(bed) = bed.as_ref().filter(|_| recipe.recipe.adds_caps()) else {
            return Ok(None);
        };
        let steps = recipe.recipe.cap_steps(bed.measures());
        let shapes = |time: f32| Vec::from_iter(steps.iter().map(|step| step.cap_shape(time)));
        let mut changes = times(loaded)?;
        changes.dedup_by_key(|time| shapes(*time));
        let at = |time: f32| {
            let mut all = Vec::new();
            for (material, step) in (first_material..).zip(&steps) {
                let mut own = bed.caps(&step.cap_shape(time), |points| {
                    weights(scene, bed, step, recipe, points)
                })?;
                own.iter_mut()
                    .for_each(|added| added.primitive.material = material);
                all.append(&mut own);
            }
            Ok((time, all.into()))
        };
        Ok(Some(ViewCaps {
            over_time: changes.into_par_iter().map(at).collect::<Result<_>>()?,
            recipe: with_recipe(loaded, recipe.recipe.over_caps(&steps, &names))?.recipe,
        }))
    };
    variants.iter().map(of_variant).collect()
}

fn material_count(variants: &[LoadedVariant]) -> usize {
    let count = |loaded: &LoadedVariant| {
        loaded
            .recipe
            .recipe
            .steps
            .iter()
            .filter(|step| step.adds_caps())
            .count()
    };
    variants.iter().map(count).max().unwrap_or(0)
}

/// `Snow`, then `Snow_2` and so on, passing over the names that the model has.
fn material_names(scene: &Scene, count: usize) -> Vec<String> {
    let names = std::iter::once(CAP_MATERIAL.to_owned())
        .chain((2..).map(|number| format!("{CAP_MATERIAL}_{number}")));
    let is_free = |name: &String| {
        scene
            .materials
            .iter()
            .all(|material| material.name != *name)
    };
    names.filter(is_free).take(count).collect()
}

fn with_recipe<'a>(loaded: &LoadedVariant<'a>, recipe: Recipe) -> Result<LoadedVariant<'a>> {
    if recipe.steps.len() > RECIPE_STEPS {
        bail!(
            "the recipe is past the limit of {RECIPE_STEPS} steps, as `form = \"both\"` counts as two"
        );
    }
    let recipe = Arc::new(LoadedRecipe::new(recipe, loaded.recipe.pictures.clone()));
    Ok(LoadedVariant {
        variant: loaded.variant,
        recipe,
    })
}
