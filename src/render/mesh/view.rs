//! A model through a camera, then through image effects.
//!
//! It is supersampled, which smooths bands, cut-outs and holes as multisampling would not. Only the part of each frame
//! that the model can cover is rasterised, and a resolve then averages the samples.

use super::plane_chain::PlaneChain;
use super::projection::{is_pixel_art, projection_terms};
use super::rasterizer::{GBuffer, RasterSettings, Rasterizer, Shading};
use super::scene_info;
use super::shadows::Shadows;
use super::surface::SurfaceShader;
use super::view_batches::ViewRenderer;
use super::view_effects::ViewEffects;
use super::view_planes::{self, gbuffer_step, resolve_step};
use crate::diagnostic::Result;
use crate::effects::StepContext;
use crate::graph::Setup;
use crate::pixels::{Frames, Plane};
use crate::render::device::gpu::Gpu;
use crate::render::device::program::JobContext;
use crate::render::image::pictures::{most_covered, visible_pixels};
use crate::render::image::steps::{Executor, ImageSteps, check_growth};
use crate::render::jobs::ViewJob;
use crate::scene::{EXTENSION_INPUTS, Part};
use crate::shader::interface::{STYLE_ALPHA_IS_COVERAGE, SceneInfo};

/// How far ambient occlusion reaches, as a share of the model's size.
const OCCLUSION_REACH: f32 = 0.07;

pub fn render(gpu: &Gpu, executor: Executor, job: &ViewJob) -> Result<Frames> {
    draw(gpu, executor, job, Shading::Lit)
}

/// Frames of only the light that the model gives off.
pub fn emission(gpu: &Gpu, executor: Executor, job: &ViewJob) -> Result<Frames> {
    draw(gpu, executor, job, Shading::Emission)
}

/// `shown` is the shading of the colour plane.
fn draw(gpu: &Gpu, executor: Executor, job: &ViewJob, shown: Shading) -> Result<Frames> {
    let (shots, times) = (&job.shots, job.timeline.times());
    let context = JobContext {
        gpu,
        recipe: &job.recipe,
        step_context: job.context,
        times: &times,
    };
    let posed = shots.parts(&job.scene, shots.shots[0].pose);
    let parts: Vec<&Part> = posed.iter().collect();
    let projection = projection_terms(job, &shots.shots[0]);
    // Clip w at a distance d is `constant - slope * d`, so this is a pixel's width halfway through the model.
    let [_, _, slope, constant] = projection.projection;
    let pixel_width = projection.pixel_width
        * (constant - slope * shots.depth_range[0].midpoint(shots.depth_range[1]));
    let scene = SceneInfo {
        ground: shots.ground.y,
        ..scene_info::around(&parts, pixel_width)
    };
    let step_context = StepContext {
        model_size: scene.extent.w,
        ..job.context
    };
    let steps = job.recipe.recipe.prepare(step_context);
    let mut surface = SurfaceShader::new(
        context,
        &job.scene,
        &steps.surface,
        &entry_points(job),
        |_| true,
    )?;
    surface.rank_patterns(gpu, &parts, scene, times.len() / 2)?;

    // Cel shading gets no ambient occlusion, which would spoil its flat bands.
    let occlusion = if surface.writes("bands") {
        0.0
    } else {
        job.light.occlusion
    };
    let samples = projection.samples as u32;
    let setup = Setup {
        times: times.clone(),
        style: if surface.may_be_translucent() {
            0
        } else {
            STYLE_ALPHA_IS_COVERAGE
        },
        samples,
        ..Setup::default()
    };
    let effects = ImageSteps::new(&job.recipe, step_context, &steps.image, setup);
    let effects = ViewEffects::new(gpu, executor, job, effects, &steps.image)?;
    let chain = |plane: Plane| {
        let (lit, plain) = (
            resolve_step(
                samples,
                occlusion,
                (OCCLUSION_REACH * scene.extent.w / pixel_width).max(2.0),
            ),
            resolve_step(samples, 0.0, 0.0),
        );
        let (shading, resolve, takes_effects) = match plane {
            Plane::Normal | Plane::Depth => (Shading::Lit, gbuffer_step(plane), false),
            Plane::Albedo => (Shading::Albedo, plain, true),
            Plane::Emissive => (Shading::Emission, plain, false),
            Plane::Opacity => (Shading::Lit, plain, false),
            _ => (shown, lit, true),
        };
        let effects = (takes_effects && !steps.image.is_empty()).then_some(&effects);
        PlaneChain::new(job, plane, shading, resolve, effects)
    };
    let has_ground = job.light.ground_shadow > 0.0 || job.maps.contains(&Plane::Shadow);
    let carries_maps = effects.steps.moves_art() && !job.maps.is_empty();
    // Coverage before the image effects lets the ground shadow fade with the sprite, and the maps move with it.
    let maps = job
        .maps
        .iter()
        .copied()
        .filter(|&map| map != Plane::Shadow)
        .chain(((has_ground && !steps.image.is_empty()) || carries_maps).then_some(Plane::Opacity));
    let chains: Vec<PlaneChain> = [Plane::Color]
        .into_iter()
        .chain(maps)
        .map(chain)
        .collect::<Result<_>>()?;
    let growth = effects.growth();
    check_growth(
        shots.size,
        growth,
        job.timeline.specs.len() * (1 + job.maps.len()),
    )?;

    let reads_geometry =
        occlusion > 0.0 || job.maps.contains(&Plane::Depth) || effects.steps.reads_geometry();
    let gbuffer = match reads_geometry {
        _ if job.maps.contains(&Plane::Normal) => GBuffer::WithMappedNormal,
        true => GBuffer::DepthAndNormal,
        false => GBuffer::Unused,
    };
    let shadings = [Shading::Lit, Shading::Albedo, Shading::Emission]
        .into_iter()
        .filter(|&shading| chains.iter().any(|chain| chain.shading == shading));
    let settings = |shading| RasterSettings {
        shading,
        gbuffer,
        has_shadows: job.light.shadows,

        is_pixel_art: is_pixel_art(job),
    };
    let views = ViewRenderer {
        context,
        job,
        scene,
        first_pose: &posed,
        surface: &surface,
        rasterizers: shadings
            .map(|shading| Ok((shading, Rasterizer::new(gpu, &surface, settings(shading))?)))
            .collect::<Result<_>>()?,
        shadows: (job.light.shadows || has_ground)
            .then(|| Shadows::new(gpu, &surface))
            .transpose()?,
        environment: job
            .environment
            .as_ref()
            .map(|environment| environment.upload(gpu)),
        has_ground,
        growth,
    };
    let all: Vec<usize> = (0..job.timeline.specs.len()).collect();
    if job.timeline.is_timed && effects.steps.has_ranks() {
        // A chain ranks a run's patterns on the first frame that it draws, so first draw each run's most covered frame.
        let mut coverage = vec![0; all.len()];
        views.draw(
            &all,
            &[chain(Plane::Opacity)?],
            &mut |index, plane, image| {
                if plane == Plane::Opacity {
                    coverage[index] = visible_pixels(&image)
                }
            },
        )?;
        let most_covered = job
            .timeline
            .runs()
            .map(|run| most_covered(run, |index| coverage[index]));
        views.draw(&Vec::from_iter(most_covered), &chains, &mut |_, _, _| ())?;
    }
    let mut result = job.timeline.frames.clone();
    views.draw(&all, &chains, &mut |index, plane, image| match plane {
        Plane::Color => result.frames[index].image = image,
        map => drop(result.frames[index].maps.insert(map, image)),
    })?;
    if carries_maps {
        effects.carry_maps(job, &mut result)?;
    }
    for (index, frame) in result.frames.iter_mut().enumerate() {
        let pivot_depth = -views.shot(index).view.transform_point3(shots.ground).z;
        frame.depth_range = job
            .maps
            .contains(&Plane::Depth)
            .then(|| shots.depth_range.map(|depth| depth - pivot_depth));
        view_planes::close_seams(job, views.shot(index), frame, growth);
        view_planes::finish(job, frame, growth);
    }
    Ok(result)
}

/// The shader text, with only the files that the job needs: a driver translates even code that a constant rules out.
fn entry_points(job: &ViewJob) -> String {
    let has_extensions = job.scene.materials.iter().any(|material| {
        EXTENSION_INPUTS
            .iter()
            .any(|kind| material.extension_input(kind.name).is_some())
    });
    [
        include_str!("shaders/lighting.wgsl"),
        if has_extensions {
            include_str!("shaders/extensions.wgsl")
        } else {
            include_str!("shaders/no_extensions.wgsl")
        },
        if job.environment.is_some() {
            include_str!("shaders/environment.wgsl")
        } else {
            include_str!("shaders/studio.wgsl")
        },
        include_str!("shaders/view.wgsl"),
        include_str!("shaders/shadows.wgsl"),
        include_str!("shaders/pixel_art_resolve.wgsl"),
    ]
    .concat()
}
