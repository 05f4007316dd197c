//! The job of a model's texture bake.

use std::sync::Arc;

use glam::Vec3;

use super::job::{Job, LoadedVariant, Work};
use crate::bake::context::Context;
use crate::bake::survey::keys;
use crate::diagnostic::{Diagnostic, Result};
use crate::effects::{Recipe, Selection, Step, StepContext, Subject};
use crate::mesh::{self, Cell, Layout, LayoutRequest, Overlaying, planes_to_draw};
use crate::pixels::{Frames, Plane, Style};
use crate::render::TextureJob;
use crate::scene::Scene;
use crate::settings::{Resolution, TextureMap, TextureSettings, UvMode};
use crate::shader::Usage;

pub fn layout(
    context: &Context,
    scene: &Scene,
    settings: &TextureSettings,
    loaded: &LoadedVariant,
    resolution: Resolution,
    cell: Option<Cell>,
) -> Result<Layout> {
    if loaded.variant.recipe.only_adds_caps() {
        if !settings.allows(TextureMap::Glb) {
            let message =
                "snow with `form = \"mesh\"` goes only into the `.glb`, which `maps` leaves out";
            return Err(Diagnostic::new(message)
                .about("maps")
                .hint("add \"glb\" to `maps`, or set `form = \"both\"`"));
        }
        return Ok(Layout::untouched());
    }
    let recipe = &loaded.recipe.recipe;
    let asks_for_maps = settings.maps.is_some() || settings.shared || settings.uv != UvMode::Auto;
    if recipe.steps.is_empty() && !recipe.runtime.is_empty() && !asks_for_maps {
        return Ok(Layout::untouched());
    }
    if settings.uv == UvMode::Second && !any_step(recipe, |usage| writes(usage, &["mask", "gone"]))
    {
        context.warn(
            "`uv = \"second\"` bakes only the mask, which stays black: no step of the recipe covers or cuts the surface".into(),
        );
    }
    let falls = |model_size| {
        recipe.falls(StepContext {
            model_size,
            ..step_context(scene, loaded, resolution)
        })
    };
    let around_overlay = recipe.around_overlay(StepContext {
        model_size: 1.0,
        ..step_context(scene, loaded, resolution)
    });
    let known_falls = |model_size| falls(model_size).unwrap_or_default();
    let request = LayoutRequest {
        settings,
        resolution,
        varies: recipe.varies_over_surface(),
        mixes_maps: recipe.steps.iter().any(mixes_maps),
        up: up(recipe),
        bends_normals: recipe.bends_normals(),
        shared_side: cell.map(|cell| cell.at(resolution).side),
        is_field: false,
        falls: falls(1.0)
            .is_some_and(|falls| !falls.is_empty())
            .then_some(&known_falls),
        // An overlay is made too late to get a place on a runtime map.
        overlaying: around_overlay
            .filter(|_| recipe.runtime.is_empty())
            .map(|[under, _]| match under.steps.is_empty() {
                true => Overlaying::Untouched,
                false => Overlaying::Repainted,
            }),
    };
    cached_layout(context, scene, &request)
}

/// Lays the model out, caching the unwrap by its mesh and regions, so that changing a recipe's colours does not unwrap again.
fn cached_layout(context: &Context, scene: &Scene, request: &LayoutRequest) -> Result<Layout> {
    let memoize = |key: &str, make: &dyn Fn() -> Result<Vec<u8>>| {
        let key = keys::key(&[b"unwrap", key.as_bytes()]);
        context
            .recall(key)
            .map_or_else(|| make().inspect(|bytes| context.keep(key, bytes, &[])), Ok)
    };
    mesh::layout(scene, request, &memoize)
}

/// If the game plays effects on the model, gives `layout` the UV set of the runtime map, and plans that map's drawing.
pub fn add_runtime(
    context: &Context,
    scene: &Arc<Scene>,
    layout: &mut Layout,
    settings: &TextureSettings,
    loaded: &LoadedVariant,
    resolution: Resolution,
) -> Result<Option<Work>> {
    let runtime = &loaded.recipe.recipe.runtime;
    if runtime.is_empty() {
        return Ok(None);
    }
    if !settings.allows(TextureMap::Glb) {
        let message = "`runtime` gives a model another UV set, so `maps` must include `glb`";
        return Err(Diagnostic::new(message).about("maps"));
    }
    let scene = match layout.additions.is_empty() {
        true => scene.clone(),
        false => Arc::new(scene.with_added_nodes(&layout.additions)),
    };
    let recipe = loaded.recipe.with_steps(runtime.model_map().steps);
    let request = LayoutRequest {
        settings: &TextureSettings {
            uv: UvMode::Second,
            size: settings.size.filter(|_| !settings.shared),
            ..settings.clone()
        },
        resolution,
        varies: true,
        mixes_maps: false,
        up: up(&recipe.recipe),
        bends_normals: false,
        shared_side: None,
        is_field: true,
        falls: None,
        overlaying: None,
    };
    let own = Arc::new(cached_layout(context, &scene, &request)?);
    layout.runtime = Some(own.clone());
    Ok(Some(Work::Draw(Job::Texture(TextureJob {
        scene,
        layout: own,
        recipe,
        context: loaded.context(Subject::Texture, Style::default(), 0.0, resolution),
        planes: vec![Plane::Orm],
    }))))
}

fn any_step(recipe: &Recipe, holds: impl Fn(&Usage) -> bool) -> bool {
    recipe.steps.iter().any(|step| holds(step.effect.surface()))
}

fn writes(usage: &Usage, members: &[&str]) -> bool {
    members.iter().any(|member| usage.writes(member))
}

/// Whether a step reads from one of a material's maps and writes to another.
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

/// The direction of the sky, if the recipe reads surface normals.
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
    if layout.sets.is_empty() && layout.overlay.is_none() {
        return Work::Done(Frames::default());
    }
    Work::Draw(Job::Texture(TextureJob {
        scene: scene.clone(),
        layout: layout.clone(),
        recipe: loaded.recipe.clone(),
        context: step_context(scene, loaded, resolution),

        planes: planes_to_draw(scene, settings, &loaded.recipe.recipe),
    }))
}

fn step_context(scene: &Scene, loaded: &LoadedVariant, resolution: Resolution) -> StepContext {
    let style = Style {
        has_hard_edges: scene.is_pixel_art(),
        ..Style::default()
    };
    loaded.context(Subject::Texture, style, 0.0, resolution)
}
