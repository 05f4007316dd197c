//! The job of a model's texture bake.

use std::sync::Arc;

use glam::Vec3;

use super::job::{Job, LoadedVariant, Work};
use crate::bake::context::Context;
use crate::bake::survey::keys;
use crate::diagnostic::Result;
use crate::effects::{Recipe, Selection, Step, Subject};
use crate::mesh::{self, Cell, Layout, LayoutRequest, planes_to_draw};
use crate::pixels::Style;
use crate::render::TextureJob;
use crate::scene::Scene;
use crate::settings::{Resolution, TextureSettings, UvMode};
use crate::shader::Usage;

/// An unwrap is cached by the mesh alone, so that another recipe does not pay for it again.
pub fn layout(
    context: &Context,
    scene: &Scene,
    settings: &TextureSettings,
    loaded: &LoadedVariant,
    resolution: Resolution,
    cell: Option<Cell>,
) -> Result<Layout> {
    let memoize = |key: &str, make: &dyn Fn() -> Result<Vec<u8>>| {
        let key = keys::key(&[b"unwrap", key.as_bytes()]);
        context.recall(key).map_or_else(
            || make().inspect(|bytes| context.keep(key, bytes.clone(), &[])),
            Ok,
        )
    };
    let recipe = &loaded.recipe.recipe;
    if settings.uv == UvMode::Second && !any_step(recipe, |usage| writes(usage, &["mask", "gone"]))
    {
        context.warn(
            "`uv = \"second\"` bakes only the mask, which stays black: no step of the recipe covers or cuts the surface".into(),
        );
    }
    let request = LayoutRequest {
        settings,
        resolution,
        varies: recipe.varies_over_surface(),
        mixes_maps: recipe.steps.iter().any(mixes_maps),
        up: up(recipe),
        bends_normals: recipe.bends_normals(),
        shared_side: cell.map(|cell| cell.at(resolution).side),
    };
    mesh::layout(scene, &request, &memoize)
}

fn any_step(recipe: &Recipe, holds: impl Fn(&Usage) -> bool) -> bool {
    recipe.steps.iter().any(|step| holds(step.effect.surface()))
}

fn writes(usage: &Usage, members: &[&str]) -> bool {
    members.iter().any(|member| usage.writes(member))
}

/// Whether a step reads what one of a material's maps gives and writes what another gives.
fn mixes_maps(step: &Step) -> bool {
    let (usage, judges_color) = (
        step.effect.surface(),
        step.selection.as_ref().is_some_and(Selection::judges_color),
    );
    const MAPS: [&[&str]; 4] = [
        &["color", "alpha", "gone"],
        &["metallic", "roughness"],
        &["occlusion"],
        &["emission"],
    ];
    let reads = |members: &[&str]| {
        members
            .iter()
            .any(|&member| usage.reads(member) || (judges_color && member == "color"))
    };
    let feeds_another = |read| MAPS.iter().any(|map| map != read && writes(usage, map));
    MAPS.iter().any(|map| reads(map) && feeds_another(map))
}

/// Where the sky is, if the recipe asks which way a surface faces.
fn up(recipe: &Recipe) -> Option<Vec3> {
    let mut skyward = (recipe.steps.iter()).filter(|step| step.effect.behaviour.sky.is_some());
    let up = (skyward.next()).map_or(Vec3::Y, |step| step.at(0.0).direction("direction"));
    any_step(recipe, |usage| {
        usage.reads("normal") || usage.reads("smooth_normal")
    })
    .then_some(up)
}

pub fn work(
    scene: &Arc<Scene>,
    layout: &Arc<Layout>,
    settings: &TextureSettings,
    loaded: &LoadedVariant,
    resolution: Resolution,
) -> Work {
    let style = Style {
        has_hard_edges: scene.is_pixel_art(),
        ..Style::default()
    };
    Work::Draw(Job::Texture(TextureJob {
        scene: scene.clone(),
        layout: layout.clone(),
        recipe: loaded.recipe.clone(),
        context: loaded.context(Subject::Texture, style, 0.0, resolution),

        planes: planes_to_draw(scene, settings, &loaded.recipe.recipe),
    }))
}
