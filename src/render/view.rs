//! A model through a camera, then through image effects.
//!
//! It is supersampled, which smooths bands, cut-outs and holes as multisampling would not. Only the part of each frame
//! that the model can cover is rasterised, and a first image step averages the samples.

use std::rc::Rc;
use std::sync::{Arc, LazyLock};

use glam::{Mat4, Vec2, Vec3};
use wgpu::TextureFormat;

use super::batch::{self, COLOR_FORMAT, Rect};
use super::frame_input::{FrameInput, ProjectionTerms};
use super::gpu::Gpu;
use super::image_chain::ImageChain;
use super::jobs::ViewJob;
use super::meshes::Mesh;
use super::peeling::{GBuffer, MeshView, Rasterizer};
use super::pending::Readback;
use super::pictures::{fullest, visible_pixels};
use super::program::JobContext;
use super::scene_info;
use super::sky::SkyMaps;
use super::surface::SurfaceShader;
use crate::diagnostic::Result;
use crate::effects::{Behaviour, Effect, Step};
use crate::keyframe::Keyed;
use crate::mesh::Shot;
use crate::pixels::{Frames, Plane, RgbaImage};
use crate::scene::Part;
use crate::shader::Value;
use crate::shader::interface::SceneInfo;

static RESOLVE: LazyLock<Arc<Effect>> = LazyLock::new(|| {
    Effect::own(
        "resolve",
        include_str!("shaders/resolve.wgsl"),
        Behaviour::KEEPS_COVER,
    )
});
static MAPS: LazyLock<Arc<Effect>> =
    LazyLock::new(|| Effect::own("maps", include_str!("shaders/maps.wgsl"), Behaviour::PLAIN));

/// The most vertices that wait on the device for one batch of frames.
const BATCH_VERTICES: usize = 2_000_000;

/// A chain that turns samples into one plane of the result.
type PlaneChain<'a> = (Plane, ImageChain<'a>);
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
    let mut steps = job.recipe.recipe.prepare(job.context);
    steps.image.insert(0, Step::with_defaults(RESOLVE.clone()));
    let color = ImageChain::new(context, &steps.image, true, COLOR_FORMAT)?;
    let growth = color.growth();
    color.grown(
        shots.size,
        job.timeline.samples.len() * (1 + job.maps.len()),
    )?;
    let map_steps: Vec<[Step; 1]> = job.maps.iter().map(|&map| [map_step(map)]).collect();
    let mut chains = vec![(Plane::Color, color)];
    for (&map, step) in job.maps.iter().zip(&map_steps) {
        chains.push((
            map,
            ImageChain::new(context, step, true, TextureFormat::Rgba8Unorm)?,
        ));
    }

    let posed = shots.parts(&job.scene, shots.shots[0].pose);
    let parts: Vec<&Part> = posed.iter().collect();
    let projection = projection_terms(job, &shots.shots[0]);
    let [_, _, slope, constant] = projection.terms;
    let scene = scene_info::around(
        &parts,
        projection.pixel_width
            * (constant - slope * shots.depth_range[0].midpoint(shots.depth_range[1])),
    );
    let mut surface = SurfaceShader::new(
        context,
        &job.scene,
        &steps.surface,
        include_str!("shaders/view.wgsl"),
        |_| true,
    )?;
    surface.rank_patterns(gpu, &parts, scene, times.len() / 2)?;
    let gbuffer = match !job.maps.is_empty()
        || steps
            .image
            .iter()
            .any(|step| step.effect.image().calls("geometry"))
    {
        true if job.maps.contains(&Plane::Normal) => GBuffer::WithMappedNormal,
        true => GBuffer::DepthAndNormal,
        false => GBuffer::Unused,
    };
    let views = Views {
        context,
        job,
        scene,
        first_pose: &posed,
        surface: &surface,
        rasterizer: Rasterizer::new(gpu, &surface, gbuffer)?,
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
        let (mut plain, mut fullness) = (
            [(
                Plane::Color,
                ImageChain::new(context, &steps.image[..1], true, COLOR_FORMAT)?,
            )],
            vec![0; all.len()],
        );
        views.draw(&all, &mut plain, &mut |index, _, image| {
            fullness[index] = visible_pixels(&image)
        })?;
        let fullest = job
            .timeline
            .runs()
            .map(|run| fullest(run, |index| fullness[index]));
        views.draw(
            &Vec::from_iter(fullest),
            &mut chains[..1],
            &mut |_, _, _| (),
        )?;
    }
    let mut result = job.timeline.frames.clone();
    views.draw(&all, &mut chains, &mut |index, plane, image| match plane {
        Plane::Color => result.frames[index].image = image,
        map => drop(result.frames[index].maps.insert(map, image)),
    })?;
    for frame in &mut result.frames {
        let image = std::mem::take(&mut frame.image);
        *frame = frame.grown(shots.size, growth, image);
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
    rasterizer: Rasterizer<'a>,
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
                    Mesh::upload(
                        gpu,
                        part,
                        &[],
                        &materials.group(gpu, part.material, &changed),
                    )
                })
                .collect();
            let ups = |&index: &usize| self.surface.ups(self.moment(index));
            for run in indices.chunk_by(|one, next| ups(one) == ups(next)) {
                let sky = SkyMaps::new(gpu, self.surface, &ups(&run[0]), &parts, meshes.iter())?;
                queue.extend(
                    run.iter()
                        .map(|&index| self.prepare(index, &parts, &meshes, &sky)),
                );
                if sky.texture.is_some() {
                    self.flush(std::mem::take(&mut queue), &sky, chains, on_picture)?;
                }
            }
            vertices += parts.iter().map(|part| part.vertices.len()).sum::<usize>();
            if vertices > BATCH_VERTICES {
                self.flush(
                    std::mem::take(&mut queue),
                    &SkyMaps::default(),
                    chains,
                    on_picture,
                )?;
                vertices = 0;
            }
        }
        self.flush(queue, &SkyMaps::default(), chains, on_picture)
    }

    fn prepare(&self, index: usize, parts: &[&Part], meshes: &Rc<[Mesh]>, sky: &SkyMaps) -> Queued {
        let shot = self.shot(index);
        let to_clip = shot.projection * shot.view;
        let (crop, zoom) = crop(parts, to_clip, self.job.shots.size);
        let (camera, is_perspective) = (shot.view.inverse(), shot.projection.z_axis.w != 0.0);
        let scene = SceneInfo {
            to_clip: zoom * to_clip,
            to_view: shot.view,
            to_skies: sky.to_skies,
            eye: if is_perspective {
                camera.w_axis
            } else {
                camera.z_axis
            },
            ..scene_info::lit(
                self.scene,
                &self.job.light,
                self.job.timeline.samples[index].time,
            )
        };
        let size = [crop[2], crop[3]].map(|side| side * samples(self.job));
        Queued {
            index,
            crop,
            view: MeshView {
                meshes: meshes.clone(),
                scene,
                size,
                moment: self.moment(index),
            },
        }
    }

    /// Rasterises the queue, a batch at a time, and runs each chain on it.
    fn flush(
        &self,
        queue: Vec<Queued>,
        sky: &SkyMaps,
        chains: &mut [PlaneChain],
        on_picture: OnPicture,
    ) -> Result<()> {
        let job = self.job;
        let room = |one: &Queued| {
            [0, 1].map(|axis| one.view.size[axis].max(job.shots.size[axis] + 2 * self.growth))
        };
        for range in batch::batches(
            self.context.gpu,
            &queue.iter().map(room).collect::<Vec<_>>(),
        ) {
            let batch = &queue[range];
            let (color, gbuffer) = self
                .rasterizer
                .draw(sky, &batch.iter().map(|one| &one.view).collect::<Vec<_>>())?;
            let input = |(position, one): (usize, &Queued)| FrameInput {
                source: position,
                aux: Some(position),
                size: job.shots.size,
                offset: [one.crop[0], one.crop[1]],
                moment: one.view.moment,
                rank_group: job
                    .timeline
                    .is_timed
                    .then_some(job.timeline.samples[one.index].run),
                style: job.context.style,
                alpha_is_cover: !self.rasterizer.peels,
                projection: projection_terms(job, self.shot(one.index)),
                ..FrameInput::default()
            };
            let inputs: Vec<FrameInput> = batch.iter().enumerate().map(input).collect();
            for (plane, chain) in chains.iter_mut() {
                let pictures = chain
                    .run(&color, gbuffer.as_ref(), &inputs)?
                    .into_iter()
                    .flat_map(Readback::into_pictures);
                batch
                    .iter()
                    .zip(pictures)
                    .for_each(|(one, image)| on_picture(one.index, *plane, image));
            }
        }
        Ok(())
    }
}

fn map_step(map: Plane) -> Step {
    Step {
        values: [("map".into(), Keyed::Fixed(Value::Choice(map.name().into())))].into(),
        ..Step::with_defaults(MAPS.clone())
    }
}

/// Samples along each side of a pixel.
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
