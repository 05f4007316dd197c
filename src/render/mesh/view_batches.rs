//! Poses a model for each of a job's frames, and draws them in batches.

use std::rc::Rc;

use glam::{Mat4, Vec3};

use super::meshes::Mesh;
use super::plane_chain::{PlaneChain, Rendered};
use super::projection::{crop, is_pixel_art, supersampling};
use super::rasterizer::{MeshView, PIXEL_ART_SAMPLES, Rasterizer, Shading};
use super::scene_info;
use super::shadows::{self, Shadows};
use super::surface::SurfaceShader;
use super::surroundings::Surroundings;
use crate::diagnostic::Result;
use crate::mesh::Shot;
use crate::pixels::{Plane, RgbaImage};
use crate::render::device::batch::{self, BatchTexture, Rect};
use crate::render::device::bindings::{Bindings, ENVIRONMENT_SLOT};
use crate::render::device::program::JobContext;
use crate::render::jobs::ViewJob;
use crate::scene::Part;
use crate::shader::interface::SceneInfo;

/// The most vertices that wait on the device for one batch of frames.
const BATCH_VERTICES: usize = 2_000_000;

/// Takes a frame's index and one of its planes.
type OnPicture<'a> = &'a mut dyn FnMut(usize, Plane, RgbaImage);

/// All that is the same for every frame of a job.
pub struct ViewRenderer<'a> {
    pub context: JobContext<'a>,
    pub job: &'a ViewJob,
    pub scene: SceneInfo,
    /// The parts of the first shot.
    pub first_pose: &'a [Part],
    pub surface: &'a SurfaceShader<'a>,
    pub rasterizers: Vec<(Shading, Rasterizer<'a>)>,
    pub shadows: Option<Shadows<'a>>,
    pub environment: Option<BatchTexture>,
    pub has_ground: bool,
    pub growth: u32,
}

/// A frame that waits for its batch to fill.
struct Queued {
    index: usize,
    /// The pixels that the model can cover.
    crop: Rect,
    view: MeshView,
}

impl ViewRenderer<'_> {
    pub fn shot(&self, index: usize) -> &Shot {
        &self.job.shots.shots[self.job.timeline.specs[index].source]
    }

    fn moment(&self, index: usize) -> usize {
        self.context.moment(self.job.timeline.specs[index].time)
    }

    /// Draws the frames of these indices. Each pose is made and uploaded once, for all its directions.
    pub fn draw(
        &self,
        frames: &[usize],
        chains: &[PlaneChain],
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
            let skies = |&index: &usize| self.surface.sky_queries(self.moment(index));
            for run in indices.chunk_by(|one, next| skies(one) == skies(next)) {
                let mut scene = self.scene;
                let surroundings = Surroundings::measure(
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
                // The surroundings belong to this pose alone, so its frames cannot share a batch with the next pose's.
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
            clip_to_world: to_clip.inverse(),
            // The environment turns with the camera's yaw, and its horizon stays level.
            to_environment: Mat4::from_rotation_y(-shot.yaw) * camera,
            eye: if is_perspective {
                camera.w_axis
            } else {
                camera.z_axis
            },
            // Surfaces further apart than this count as separate.
            depth_gap: depth_at(middle + 2.5 * scene.pixel_width) - depth_at(middle),
            ..scene_info::lit(scene, &job.light, job.timeline.specs[index].time)
        };
        if self.shadows.is_some() {
            let texels_per_pixel = if is_pixel_art(job) { 3.0 } else { 1.5 };
            shadows::fit_shadow_map(&mut scene, parts, self.scene.pixel_width / texels_per_pixel);
        }
        let per_pixel = if is_pixel_art(job) {
            PIXEL_ART_SAMPLES
        } else {
            supersampling(job)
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
        chains: &[PlaneChain],
        on_picture: OnPicture,
    ) -> Result<()> {
        let job = self.job;
        let room = |one: &Queued| {
            [0, 1].map(|axis| {
                one.view.size[axis]
                    .max(one.view.scene.shadow_map_rect[2 + axis])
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
            bindings.passes[ENVIRONMENT_SLOT] = self.environment.as_ref();
            let sun = self
                .shadows
                .as_ref()
                .map(|shadows| shadows.depth_maps(bindings, &mut views));
            let bindings = Bindings {
                shadow_maps: sun.as_ref(),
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
                    .iter()
                    .filter(|chain| chain.shading == *shading)
                    .peekable();
                if chains.peek().is_none() {
                    continue;
                }
                let samples = rasterizer.draw(bindings, &views)?;
                let rendered: Vec<Rendered> = frames
                    .iter()
                    .map(|&(index, crop)| Rendered {
                        index,
                        crop,
                        moment: self.moment(index),
                    })
                    .collect();
                for chain in chains {
                    let (plane, pictures) = (
                        &chain.plane,
                        chain.run(self.context.gpu, &samples, &rendered)?,
                    );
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
