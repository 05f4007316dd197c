//! The job of a model's texture bake.

use std::sync::Arc;

use super::job::{Job, LoadedVariant, Work};
use crate::bake::context::Context;
use crate::bake::survey::keys;
use crate::diagnostic::Result;
use crate::effects::Subject;
use crate::mesh::{self, Cell, Layout, LayoutRequest, planes_to_draw};
use crate::pixels::Style;
use crate::render::TextureJob;
use crate::scene::Scene;
use crate::settings::{Resolution, TextureSettings};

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
    let request = LayoutRequest {
        settings,
        resolution,
        varies: recipe.varies_over_surface(),
        bends_normals: recipe.bends_normals(),
        shared_side: cell.map(|cell| cell.at(resolution).side),
    };
    mesh::layout(scene, &request, &memoize)
}

pub fn work(
    scene: &Arc<Scene>,
    layout: &Arc<Layout>,
    settings: &TextureSettings,
    loaded: &LoadedVariant,
    resolution: Resolution,
) -> Work {
    Work::Draw(Job::Texture(TextureJob {
        scene: scene.clone(),
        layout: layout.clone(),
        recipe: loaded.recipe.clone(),
        context: loaded.context(Subject::Texture, Style::default(), resolution),

        planes: planes_to_draw(scene, settings, &loaded.recipe.recipe),
    }))
}
