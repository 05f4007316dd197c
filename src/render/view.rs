//! A model through a camera, then through image effects.
//!
//! It is supersampled, which smooths bands, cut-outs and holes as multisampling would not. Only the part of each frame
//! that the model can cover is rasterised, and a first image step averages the samples.

use std::rc::Rc;

use glam::{Mat4, Vec2, Vec3};
use wgpu::TextureFormat;

use super::batch::{self, BatchTexture, COLOR_FORMAT, Rect};
use super::bindings::Bindings;
use super::frame_input::{FrameInput, ProjectionTerms};
use super::gpu::Gpu;
use super::image_chain::ImageChain;
use super::jobs::ViewJob;
use super::meshes::Mesh;
use super::pending::into_pictures;
use super::pictures::{fullest, visible_pixels};
use super::program::JobContext;
use super::rasterizer::{
    GBuffer, HARD_PIXEL_SAMPLES, MeshView, RasterSettings, Rasterizer, Shading,
};
use super::scene_info;
use super::shadows::{self, Shadows};
use super::surface::SurfaceShader;
use super::surroundings::Surroundings;
use super::view_planes::{self, gbuffer_step, resolve_step};
use crate::diagnostic::Result;
use crate::effects::{Step, StepContext};
use crate::mesh::Shot;
use crate::pixels::{Frames, Plane, RgbaImage};
use crate::scene::Part;
use crate::shader::interface::SceneInfo;

const ENTRY_POINTS: &str = concat!(
    include_str!("shaders/lighting.wgsl"),
    include_str!("shaders/view.wgsl"),
    include_str!("shaders/shadows.wgsl"),
    include_str!("shaders/hard_pixels.wgsl")
);

/// The most vertices that wait on the device for one batch of frames.
const BATCH_VERTICES: usize = 2_000_000;
/// How far ambient occlusion reaches, as a share of the model's size.
const OCCLUSION_REACH: f32 = 0.07;
/// In a larger frame no one looks at single pixels, so one sample does for each.
const LARGEST_PIXEL_ART: u32 = 256;

/// Turns samples into one plane of the result.
struct PlaneChain<'a> {
    plane: Plane,
    shading: Shading,
    chain: ImageChain<'a>,
}

/// Takes a frame's index and one of its planes.
type OnPicture<'a> = &'a mut dyn FnMut(usize, Plane, RgbaImage);

pub fn render(gpu: &Gpu, job: &ViewJob) -> Result<Frames> {
    let (shots, times) = (&job.shots, job.timeline.times());
    let context = JobContext {
        gpu,
        recipe: &job.recipe,
        steps: job.context,
        times: &times,
    };
    let posed = shots.parts(&job.scene, shots.shots[0].pose);
    let parts: Vec<&Part> = posed.iter().collect();
    let projection = projection_terms(job, &shots.shots[0]);
    let [_, _, slope, constant] = projection.terms;
    let pixel_width = projection.pixel_width
        * (constant - slope * shots.depth_range[0].midpoint(shots.depth_range[1]));
    let scene = SceneInfo {
        ground: shots.ground.y,
        ..scene_info::around(&parts, pixel_width)
    };
    let steps = job.recipe.recipe.prepare(StepContext {
        model_size: scene.extent.w,
        ..job.context
    });
    let mut surface =
        SurfaceShader::new(context, &job.scene, &steps.surface, ENTRY_POINTS, |_| true)?;
    surface.rank_patterns(gpu, &parts, scene, times.len() / 2)?;

    // Flat bands take no occlusion.
    let occlusion = if surface.writes("bands") {
        0.0
    } else {
        job.light.occlusion
    };
    let after = |first: Step| [&[first], &steps.image[..]].concat();
    let lit = after(resolve_step(
        occlusion,
        (OCCLUSION_REACH * scene.extent.w / pixel_width).max(2.0),
    ));
    let (unlit, normal, depth) = (
        after(resolve_step(0.0, 0.0)),
        [gbuffer_step(Plane::Normal)],
        [gbuffer_step(Plane::Depth)],
    );
    let chain = |plane: Plane| {
        let (shading, steps, format) = match plane {
            Plane::Normal => (Shading::Lit, &normal[..], TextureFormat::Rgba8Unorm),
            Plane::Depth => (Shading::Lit, &depth[..], TextureFormat::Rgba8Unorm),
            Plane::Albedo => (Shading::Albedo, &unlit[..], COLOR_FORMAT),
            Plane::Emissive => (Shading::Emission, &unlit[..1], COLOR_FORMAT),
            Plane::Opacity => (Shading::Lit, &unlit[..1], COLOR_FORMAT),
            _ => (Shading::Lit, &lit[..], COLOR_FORMAT),
        };
        ImageChain::new(context, steps, true, format).map(|chain| PlaneChain {
            plane,
            shading,
            chain,
        })
    };
    let has_ground = job.light.ground_shadow > 0.0 || job.maps.contains(&Plane::Shadow);
    let maps = job
        .maps
        .iter()
        .copied()
        .filter(|&map| map != Plane::Shadow)
        .chain((has_ground && !steps.image.is_empty()).then_some(Plane::Opacity));
    let mut chains: Vec<PlaneChain> = [Plane::Color]
        .into_iter()
        .chain(maps)
        .map(chain)
        .collect::<Result<_>>()?;
    let growth = chains[0].chain.growth();
    chains[0].chain.grown(
        shots.size,
        job.timeline.samples.len() * (1 + job.maps.len()),
    )?;

    let reads_geometry = occlusion > 0.0
        || job.maps.contains(&Plane::Depth)
        || steps
            .image
            .iter()
            .any(|step| step.effect.image().calls("geometry"));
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
        has_environment: job.environment.is_some(),
        picks_samples: picks_samples(job),
    };
    let views = Views {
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
    let all: Vec<usize> = (0..job.timeline.samples.len()).collect();
    if job.timeline.is_timed
        && steps
            .image
            .iter()
            .any(|step| step.effect.behaviour.ranking.is_some())
    {
        // A chain ranks a run's patterns on the first frame that it is given, which must be the fullest.
        let mut fullness = vec![0; all.len()];
        views.draw(
            &all,
            &mut [chain(Plane::Opacity)?],
            &mut |index, plane, image| {
                if plane == Plane::Opacity {
                    fullness[index] = visible_pixels(&image)
                }
            },
        )?;
        let fullest = job
            .timeline
            .runs()
            .map(|run| fullest(run, |index| fullness[index]));
        views.draw(&Vec::from_iter(fullest), &mut chains, &mut |_, _, _| ())?;
    }
    let mut result = job.timeline.frames.clone();
    views.draw(&all, &mut chains, &mut |index, plane, image| match plane {
        Plane::Color => result.frames[index].image = image,
        map => drop(result.frames[index].maps.insert(map, image)),
    })?;
    for (index, frame) in result.frames.iter_mut().enumerate() {
        let pivot_depth = -views.shot(index).view.transform_point3(shots.ground).z;
        frame.depth_range = job
            .maps
            .contains(&Plane::Depth)
            .then(|| shots.depth_range.map(|depth| depth - pivot_depth));
        view_planes::finish(job, frame, growth);
    }
    Ok(result)
}

/// All that is the same for every frame of a job.
struct Views<'a> {
    context: JobContext<'a>,
    job: &'a ViewJob,
    scene: SceneInfo,
    /// The parts of the first shot.
    first_pose: &'a [Part],
    surface: &'a SurfaceShader<'a>,
    rasterizers: Vec<(Shading, Rasterizer<'a>)>,
    shadows: Option<Shadows<'a>>,
    environment: Option<BatchTexture>,
    has_ground: bool,
    growth: u32,
}

/// A frame that waits for its batch to fill.
struct Queued {
    index: usize,
    /// The pixels that the model can cover.
    crop: Rect,
    view: MeshView,
}

impl Views<'_> {
    fn shot(&self, index: usize) -> &Shot {
        &self.job.shots.shots[self.job.timeline.samples[index].source]
    }

    fn moment(&self, index: usize) -> usize {
        self.context.moment(self.job.timeline.samples[index].time)
    }

    /// Draws the frames of these indices. Each pose is made and uploaded once, for all its directions.
    fn draw(
        &self,
        frames: &[usize],
        chains: &mut [PlaneChain],
        on_picture: OnPicture,
    ) -> Result<()> {
        let (gpu, ViewJob { shots, scene, .. }) = (self.context.gpu, self.job);
        let mut order = frames.to_vec();
        order.sort_by_key(|&index| (self.shot(index).pose, self.moment(index)));
        let (mut queue, mut vertices) = (Vec::new(), 0);
        for indices in order.chunk_by(|&one, &next| self.shot(one).pose == self.shot(next).pose) {
            let pose = self.shot(indices[0]).pose;
            let posed = (pose != shots.shots[0].pose).then(|| shots.parts(scene, pose));
            let mut parts: Vec<&Part> =
                posed.as_deref().unwrap_or(self.first_pose).iter().collect();
            let (materials, changed) = (&self.surface.materials, shots.materials(scene, pose));
            parts.sort_by_key(|part| materials.order[part.material]);
            let meshes: Rc<[Mesh]> = parts
                .iter()
                .flat_map(|part| {
                    Mesh::upload(gpu, part, &[], &materials.group(gpu, scene, part, &changed))
                })
                .collect();
            let skies = |&index: &usize| self.surface.skies(self.moment(index));
            for run in indices.chunk_by(|one, next| skies(one) == skies(next)) {
                let mut scene = self.scene;
                let surroundings = Surroundings::new(
                    gpu,
                    self.surface,
                    &skies(&run[0]),
                    &parts,
                    &meshes,
                    &mut scene,
                )?;
                queue.extend(
                    run.iter()
                        .map(|&index| self.prepare(index, &parts, &meshes, scene)),
                );
                // They belong to this pose alone, so its frames cannot wait for those of the next.
                if !surroundings.is_empty() {
                    self.flush(
                        std::mem::take(&mut queue),
                        &surroundings,
                        chains,
                        on_picture,
                    )?;
                }
            }
            vertices += parts.iter().map(|part| part.vertices.len()).sum::<usize>();
            if vertices > BATCH_VERTICES {
                self.flush(
                    std::mem::take(&mut queue),
                    &Surroundings::default(),
                    chains,
                    on_picture,
                )?;
                vertices = 0;
            }
        }
        self.flush(queue, &Surroundings::default(), chains, on_picture)
    }

    fn prepare(
        &self,
        index: usize,
        parts: &[&Part],
        meshes: &Rc<[Mesh]>,
        scene: SceneInfo,
    ) -> Queued {
        let (job, shot) = (self.job, self.shot(index));
        let to_clip = shot.projection * shot.view;
        let (crop, zoom) = crop(parts, to_clip, job.shots.size);
        let (camera, is_perspective) = (shot.view.inverse(), shot.projection.z_axis.w != 0.0);
        let depth_at = |distance: f32| shot.projection.project_point3(Vec3::NEG_Z * distance).z;
        let middle = job.shots.depth_range[0].midpoint(job.shots.depth_range[1]);
        let mut scene = SceneInfo {
            to_clip: zoom * to_clip,
            to_view: shot.view,
            to_world: to_clip.inverse(),
            // The environment turns with the camera's yaw, and its horizon stays level.
            to_environment: Mat4::from_rotation_y(-shot.yaw) * camera,
            eye: if is_perspective {
                camera.w_axis
            } else {
                camera.z_axis
            },
            depth_gap: depth_at(middle + 2.5 * scene.pixel_width) - depth_at(middle),
            ..scene_info::lit(scene, &job.light, job.timeline.samples[index].time)
        };
        if self.shadows.is_some() {
            shadows::aim(
                &mut scene,
                parts,
                self.scene.pixel_width / if picks_samples(job) { 3.0 } else { 1.5 },
            );
        }
        let per_pixel = if picks_samples(job) {
            HARD_PIXEL_SAMPLES
        } else {
            samples(job)
        };
        Queued {
            index,
            crop,
            view: MeshView {
                meshes: meshes.clone(),
                scene,
                size: [crop[2], crop[3]].map(|side| side * per_pixel),
                moment: self.moment(index),
            },
        }
    }

    /// Rasterises the queue, a batch at a time, and runs each chain on it.
    fn flush(
        &self,
        queue: Vec<Queued>,
        surroundings: &Surroundings,
        chains: &mut [PlaneChain],
        on_picture: OnPicture,
    ) -> Result<()> {
        let job = self.job;
        let room = |one: &Queued| {
            [0, 1].map(|axis| {
                one.view.size[axis]
                    .max(one.view.scene.sun_map[2 + axis])
                    .max(job.shots.size[axis] + 2 * self.growth)
            })
        };
        let batches = batch::batches(self.context.gpu, &Vec::from_iter(queue.iter().map(room)));
        let mut queue = queue.into_iter();
        for range in batches {
            let (frames, mut views): (Vec<_>, Vec<_>) = queue
                .by_ref()
                .take(range.len())
                .map(|one| ((one.index, one.crop), one.view))
                .unzip();
            let mut bindings = surroundings.bindings(self.surface);
            bindings.passes[3] = self.environment.as_ref();
            let sun = self
                .shadows
                .as_ref()
                .map(|shadows| shadows.depth_maps(bindings, &mut views));
            let bindings = Bindings {
                sun: sun.as_ref(),
                ..bindings
            };
            if let Some(shadows) = self.shadows.as_ref().filter(|_| self.has_ground) {
                let pictures =
                    shadows.on_ground(bindings, &views, job.shots.size, !job.antialias)?;
                frames
                    .iter()
                    .zip(pictures)
                    .for_each(|(&(index, _), image)| on_picture(index, Plane::Shadow, image));
            }
            for (shading, rasterizer) in &self.rasterizers {
                let mut chains = chains
                    .iter_mut()
                    .filter(|chain| chain.shading == *shading)
                    .peekable();
                if chains.peek().is_none() {
                    continue;
                }
                let samples = rasterizer.draw(bindings, &views)?;
                let input = |(position, &(index, crop)): (usize, &(usize, Rect))| FrameInput {
                    source: position,
                    aux: Some(position),
                    size: job.shots.size,
                    offset: [crop[0], crop[1]],
                    moment: self.moment(index),
                    rank_group: job
                        .timeline
                        .is_timed
                        .then_some(job.timeline.samples[index].run),
                    style: job.context.style,
                    alpha_is_cover: !rasterizer.peels,
                    projection: projection_terms(job, self.shot(index)),
                    ..FrameInput::default()
                };
                let inputs = Vec::from_iter(frames.iter().enumerate().map(input));
                for PlaneChain { plane, chain, .. } in chains {
                    let pictures = into_pictures(chain.run(
                        &samples.color,
                        samples.gbuffer.as_ref(),
                        &inputs,
                    )?);
                    frames
                        .iter()
                        .zip(pictures)
                        .for_each(|(&(index, _), image)| on_picture(index, *plane, image));
                }
            }
        }
        Ok(())
    }
}

fn picks_samples(job: &ViewJob) -> bool {
    !job.antialias && job.shots.size[0].max(job.shots.size[1]) <= LARGEST_PIXEL_ART
}

/// Samples along each side of a pixel, as image steps get them.
fn samples(job: &ViewJob) -> u32 {
    match job.shots.size[0].max(job.shots.size[1]) {
        _ if !job.antialias => 1,
        ..=1024 => 3,
        _ => 2,
    }
}

fn projection_terms(job: &ViewJob, shot: &Shot) -> ProjectionTerms {
    let Mat4 {
        y_axis,
        z_axis,
        w_axis,
        ..
    } = shot.projection;
    ProjectionTerms {
        samples: samples(job),
        terms: [z_axis.z, w_axis.z, z_axis.w, w_axis.w],
        pixel_width: 2.0 / (y_axis.y * job.shots.size[1] as f32),
        depth_range: job.shots.depth_range,
    }
}

/// The pixels that the parts can cover, and the matrix that makes those fill clip space.
fn crop(parts: &[&Part], to_clip: Mat4, size: [u32; 2]) -> (Rect, Mat4) {
    let (low, high) = scene_info::bounds(parts, |vertex| {
        let clip = to_clip * Vec3::from(vertex.position).extend(1.0);
        Vec3::new(clip.x / clip.w, -clip.y / clip.w, clip.w)
    });
    let size = glam::UVec2::from(size).as_vec2();
    let in_pixels = |point: Vec3| (point.truncate() + 1.0) / 2.0 * size;
    let is_in_front = low.z > 0.0;
    let start = if is_in_front {
        in_pixels(low).floor().clamp(Vec2::ZERO, size - 1.0)
    } else {
        Vec2::ZERO
    };
    let end = if is_in_front {
        in_pixels(high).ceil().clamp(start + 1.0, size)
    } else {
        size
    };
    let scale = size / (end - start);
    let shift = (size - start - end) / (end - start);
    let zoom = Mat4::from_translation(Vec3::new(shift.x, -shift.y, 0.0))
        * Mat4::from_scale(scale.extend(1.0));
    (
        [start.x, start.y, end.x - start.x, end.y - start.y].map(|length| length as u32),
        zoom,
    )
}
