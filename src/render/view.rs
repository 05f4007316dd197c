//! A model through a camera, then through image effects.

use std::rc::Rc;
use std::sync::{Arc, LazyLock};

use glam::{Mat4, Vec2, Vec3};
use wgpu::TextureFormat;

use super::ViewJob;
use super::chain::Chain;
use super::gpu::Gpu;
use super::layers::{Layers, Take};
use super::meshes::Mesh;
use super::page::{self, COLOR_FORMAT, Rect};
use super::prints::Print;
use super::sky::Sky;
use super::stage::{self, Stage};
use super::surface::{self, Surface};
use super::tile::{Lens, Tile};
use crate::diagnostic::Result;
use crate::effects::{Behaviour, Effect, Step, Subject};
use crate::keyframe::Keyed;
use crate::mesh::Shot;
use crate::pixels::{Frame, Frames, Plane, RgbaImage};
use crate::scene::Part;
use crate::shader::Value;

static RESOLVE: LazyLock<Arc<Effect>> = LazyLock::new(|| {
    Effect::own(
        "resolve",
        include_str!("shaders/resolve.wgsl"),
        Behaviour::PLAIN,
    )
});
static MAPS: LazyLock<Arc<Effect>> =
    LazyLock::new(|| Effect::own("maps", include_str!("shaders/maps.wgsl"), Behaviour::PLAIN));

/// The vertices that wait on the device for one batch of frames.
const BATCH_VERTICES: usize = 2_000_000;

pub fn render(gpu: &Gpu, job: &ViewJob) -> Result<Frames> {
    let shoot = &job.shoot;
    let Some(first) = shoot.shots.first() else {
        return Ok(Frames::default());
    };
    let (surface_steps, mut image_steps) =
        job.look.recipe.stages(Subject::View, first.time.is_some());
    image_steps.insert(0, Step::with_defaults(RESOLVE.clone()));
    let map_steps: Vec<[Step; 1]> = job.maps.iter().map(|&map| [map_step(map)]).collect();
    let mut times: Vec<f32> = shoot.shots.iter().map(time).collect();
    times.sort_by(f32::total_cmp);
    times.dedup();

    let color = Chain::new(gpu, &image_steps, &job.look, &times, COLOR_FORMAT)?;
    color.grown(shoot.size, shoot.shots.len() * (1 + job.maps.len()))?;
    let maps = map_steps
        .iter()
        .map(|step| Chain::new(gpu, step, &job.look, &times, TextureFormat::Rgba8Unorm));

    let posed = shoot.pose(&job.scene, first.pose);
    let parts: Vec<&Part> = posed.iter().collect();
    let middle_depth = shoot.depth_range[0].midpoint(shoot.depth_range[1]);
    let [_, _, slope, constant] = lens(job, first).terms;
    let stage = Stage::around(
        &parts,
        lens(job, first).pixel_width * (constant - slope * middle_depth),
    );
    let subject = surface::Subject {
        scene: &job.scene,
        steps: &surface_steps,
        look: &job.look,
        times: &times,
        maps_used: [true; _],
        entry_points: include_str!("shaders/view.wgsl"),
    };
    let surface = Surface::new(gpu, &subject, &parts, &stage)?;
    let reads_geometry = !job.maps.is_empty()
        || image_steps
            .iter()
            .any(|step| step.effect.behaviour.reads_geometry);
    let layers = Layers::new(
        gpu,
        &surface,
        &surface_steps,
        reads_geometry,
        job.maps.contains(&Plane::Normal),
    )?;

    let blank = |shot: &Shot| Frame {
        name: shot.name.clone(),
        pivot: shoot.pivot,
        duration_ms: shot.duration_ms,
        ..Frame::still(RgbaImage::default())
    };
    let mut studio = Studio {
        gpu,
        job,
        times: &times,
        stage,
        surface: &surface,
        layers,
        color,
        maps: maps.collect::<Result<_>>()?,
        waiting: Vec::new(),
        frames: shoot.shots.iter().map(blank).collect(),
    };
    studio.shoot(posed)?;
    Ok(Frames {
        frames: studio.frames,
        animations: shoot.animations.clone(),
        sheet_columns: None,
    })
}

/// Takes the shots pose by pose, a pageful at a time.
struct Studio<'a> {
    gpu: &'a Gpu,
    job: &'a ViewJob,
    times: &'a [f32],
    stage: Stage,
    surface: &'a Surface<'a>,
    layers: Layers<'a>,
    color: Chain<'a>,
    maps: Vec<Chain<'a>>,
    waiting: Vec<Waiting>,
    frames: Vec<Frame>,
}

struct Waiting {
    shot: usize,
    /// The pixels of the frame that the model can cover; only they are drawn.
    crop: Rect,
    take: Take,
}

impl Studio<'_> {
    fn shoot(&mut self, first_pose: Vec<Part>) -> Result<()> {
        let ViewJob { shoot, scene, .. } = self.job;
        let mut order: Vec<usize> = (0..shoot.shots.len()).collect();
        order.sort_by_key(|&index| (shoot.shots[index].pose, self.moment(&shoot.shots[index])));
        let mut first_pose = Some(first_pose);
        let mut vertices = 0;
        for indices in order.chunk_by(|&one, &next| shoot.shots[one].pose == shoot.shots[next].pose)
        {
            let pose = shoot.shots[indices[0]].pose;
            let posed = first_pose
                .take_if(|_| pose == shoot.shots[0].pose)
                .unwrap_or_else(|| shoot.pose(scene, pose));
            let mut parts: Vec<&Part> = posed.iter().collect();
            parts.sort_by_key(|part| self.surface.materials.order[part.material]);
            let meshes: Rc<[Mesh]> = parts
                .iter()
                .flat_map(|part| Mesh::upload(self.gpu, part, &[]))
                .collect();

            let ups = |&index: &usize| self.surface.ups(self.moment(&shoot.shots[index]));
            let runs: Vec<_> = indices
                .chunk_by(|one, next| ups(one) == ups(next))
                .map(|run| (run, ups(&run[0])))
                .collect();
            for (run, ups) in runs {
                let sky = Sky::new(self.gpu, self.surface, &ups, &parts, meshes.iter())?;
                for &shot in run {
                    self.waiting.push(self.prepare(shot, &parts, &meshes, &sky));
                }
                if sky.page.is_some() {
                    self.develop(&sky)?;
                }
            }
            vertices += parts.iter().map(|part| part.vertices.len()).sum::<usize>();
            if vertices > BATCH_VERTICES {
                self.develop(&Sky::default())?;
                vertices = 0;
            }
        }
        self.develop(&Sky::default())
    }

    fn moment(&self, shot: &Shot) -> usize {
        self.times.partition_point(|&earlier| earlier < time(shot))
    }

    fn prepare(&self, index: usize, parts: &[&Part], meshes: &Rc<[Mesh]>, sky: &Sky) -> Waiting {
        let shot = &self.job.shoot.shots[index];
        let to_clip = shot.projection * shot.view;
        let (crop, zoom) = crop(parts, to_clip, self.job.shoot.size);
        let camera = shot.view.inverse();
        let is_perspective = shot.projection.z_axis.w != 0.0;
        let stage = Stage {
            to_clip: zoom * to_clip,
            to_view: shot.view,
            to_skies: sky.frames,
            eye: if is_perspective {
                camera.w_axis
            } else {
                camera.z_axis
            },
            ..self.stage.lit_by(&self.job.light, time(shot))
        };
        let size = [crop[2], crop[3]].map(|side| side * samples(self.job));
        Waiting {
            shot: index,
            crop,
            take: Take {
                meshes: meshes.clone(),
                stage,
                size,
                moment: self.moment(shot),
            },
        }
    }

    /// Draws what is waiting and runs the image effects on it.
    fn develop(&mut self, sky: &Sky) -> Result<()> {
        let (job, waiting) = (self.job, std::mem::take(&mut self.waiting));
        let growth = self.color.growth();
        let room = |one: &Waiting| {
            [0, 1].map(|axis| one.take.size[axis].max(job.shoot.size[axis] + 2 * growth))
        };
        for batch in page::batches(self.gpu, &waiting.iter().map(room).collect::<Vec<_>>()) {
            let batch = &waiting[batch];
            let (color, geometry) = self
                .layers
                .draw(sky, &batch.iter().map(|one| &one.take).collect::<Vec<_>>())?;
            let tile = |(index, one): (usize, &Waiting)| Tile {
                source: index,
                side: Some(index),
                size: job.shoot.size,
                offset: [one.crop[0], one.crop[1]],
                moment: one.take.moment,
                ranking: job.shoot.shots[one.shot].time.map(|_| 0),
                has_hard_alpha: !job.antialias,
                alpha_is_cover: !self.layers.peels,
                peak_alpha: 1.0,
                lens: lens(job, &job.shoot.shots[one.shot]),
                ..Tile::default()
            };
            let tiles: Vec<Tile> = batch.iter().enumerate().map(tile).collect();
            let pictures = |chain: &mut Chain| -> Result<_> {
                let prints = chain.run(&color, geometry.as_ref(), &tiles)?;
                Ok(batch
                    .iter()
                    .zip(prints.into_iter().flat_map(Print::into_pictures)))
            };
            for (map, chain) in job.maps.iter().zip(&mut self.maps) {
                for (one, image) in pictures(chain)? {
                    self.frames[one.shot].maps.insert(*map, image);
                }
            }
            for (one, image) in pictures(&mut self.color)? {
                self.frames[one.shot] = self.frames[one.shot].grown(job.shoot.size, growth, image);
            }
        }
        Ok(())
    }
}

fn time(shot: &Shot) -> f32 {
    shot.time.unwrap_or(0.0)
}

fn map_step(map: Plane) -> Step {
    Step {
        effect: MAPS.clone(),
        values: [("map".into(), Keyed::Fixed(Value::Choice(map.name().into())))].into(),
    }
}

/// Samples along each side of a pixel. Shading each of them smooths bands, cut-outs and holes too.
fn samples(job: &ViewJob) -> u32 {
    match job.shoot.size[0].max(job.shoot.size[1]) {
        _ if !job.antialias => 1,
        ..=1024 => 3,
        _ => 2,
    }
}

fn lens(job: &ViewJob, shot: &Shot) -> Lens {
    let Mat4 {
        y_axis,
        z_axis,
        w_axis,
        ..
    } = shot.projection;
    Lens {
        samples: samples(job),
        terms: [z_axis.z, w_axis.z, z_axis.w, w_axis.w],
        pixel_width: 2.0 / (y_axis.y * job.shoot.size[1] as f32),
        depth_range: job.shoot.depth_range,
    }
}

/// The pixels that the parts can cover, and the matrix that makes those fill clip space.
fn crop(parts: &[&Part], to_clip: Mat4, size: [u32; 2]) -> (Rect, Mat4) {
    let (low, high) = stage::bounds(parts, |vertex| {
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
