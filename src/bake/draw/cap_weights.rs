//! How strongly each point of a model is selected for a step's caps, by the step's selectors and its `noise_texture`.

use std::sync::Arc;

use glam::{UVec2, Vec2, Vec3, Vec3Swizzles, Vec4Swizzles};

use super::masks::{drawn_on_cpu, whiteness};
use crate::diagnostic::Result;
use crate::effects::{Recipe, Selection, Step, Subject};
use crate::mesh::{Bed, SurfacePoint};
use crate::pixels::{Frame, Frames, RgbaImage, Style, linear_to_srgb, srgb_to_linear};
use crate::render::{LoadedRecipe, SkippedSteps};
use crate::scene::Scene;
use crate::shader::Value;

/// The number of colours in each row of the picture that `by_color` builds.
const ROW: usize = 512;

pub fn weights(
    scene: &Scene,
    bed: &Bed,
    step: &Step,
    recipe: &LoadedRecipe,
    points: &[SurfacePoint],
) -> Result<Vec<f32>> {
    let mut weights = match step.selection.as_ref().filter(|it| it.judges_color()) {
        Some(selection) => by_color(selection, points)?,
        None => vec![1.0; points.len()],
    };
    let mut scale = |weight: &dyn Fn(&SurfacePoint) -> f32| {
        weights
            .iter_mut()
            .zip(points)
            .for_each(|(so_far, point)| *so_far *= weight(point));
    };
    let skipped = SkippedSteps::new(scene, std::slice::from_ref(step));
    scale(&|point| {
        f32::from(skipped.by_material[point.material] | skipped.by_node[point.node] == 0)
    });
    for (table, is_picked) in step
        .selection
        .iter()
        .flat_map(|it| [(&it.within, true), (&it.except, false)])
    {
        let side = |share: f32| if is_picked { share } else { 1.0 - share };
        if let Some([from, to]) = table.height {
            scale(&|point| {
                side(f32::from(
                    (from <= 0.0 || point.height >= from) && (to >= 1.0 || point.height <= to),
                ))
            });
        }
        if let Some(picture) = table
            .picture
            .as_ref()
            .and_then(|path| recipe.pictures.get(path))
        {
            scale(&|point| side(white_at(picture, point.uv)));
        }
    }
    let values = step.at(0.0);
    if let Some(Value::Picture(path)) = values.get("noise_texture") {
        let (repeats, tile) = (values.number("noise_scale"), values.vector("tile"));
        let frequency = Vec3::select(
            tile.cmpgt(Vec3::ZERO),
            repeats.round().max(1.0) / tile,
            Vec3::splat(repeats / bed.size()),
        );
        let origin = if tile == Vec3::ZERO {
            bed.centre() - bed.size() / 2.0
        } else {
            Vec3::ZERO
        };
        scale(&|point| {
            let white = white_at(
                &recipe.pictures[path],
                ((point.position - origin) * frequency).xz(),
            );
            let share = (white / values.number("noise_falloff").max(1e-6))
                .min(1.0)
                .powf(values.number("noise_power"));
            1.0 - values.number("noise") * (1.0 - share)
        });
    }
    Ok(weights)
}

/// The picture repeats outside 0 to 1.
fn white_at(picture: &RgbaImage, uv: Vec2) -> f32 {
    let size = UVec2::from(picture.dimensions());
    whiteness(
        picture[(uv.fract_gl() * size.as_vec2())
            .as_uvec2()
            .min(size - 1)
            .into()]
        .0,
    )
}

/// Weighs the points by colour, by running the selection's shader on a picture of their distinct colours. Clear pixels
/// between the colours keep them from blending.
fn by_color(selection: &Selection, points: &[SurfacePoint]) -> Result<Vec<f32>> {
    let stored = |point: &SurfacePoint| {
        point
            .color
            .xyz()
            .to_array()
            .map(|it| (linear_to_srgb(it) * 255.0).round() as u8)
    };
    let mut colors = Vec::from_iter(points.iter().map(stored));
    colors.sort_unstable();
    colors.dedup();
    let place = |index: usize| (2 * (index % ROW) as u32, 2 * (index / ROW) as u32);
    let mut picture = RgbaImage::new(2 * ROW as u32, place(colors.len()).1 + 1);
    for (index, &[red, green, blue]) in colors.iter().enumerate() {
        picture[place(index)].0 = [red, green, blue, 255];
    }
    let bounds = [0.0, 0.0, picture.width() as f32, picture.height() as f32];
    let frames = Frames {
        frames: vec![Frame::still(picture)],
        ..Frames::default()
    };
    let steps = vec![selection.judge(Subject::Picture)];
    let judge = Arc::new(LoadedRecipe::new(Recipe::new(steps), Default::default()));
    let mask = drawn_on_cpu(frames, Style::default(), bounds, &judge)?.remove(0);
    let weight = |point| {
        let index = colors.partition_point(|color| *color < stored(point));
        srgb_to_linear(f32::from(mask[place(index)][0]) / 255.0)
    };
    Ok(points.iter().map(weight).collect())
}
