//! A model's materials and surface effects, in one fragment shader.
//!
//! `mesh.wgsl` reads a material into a `Surface`, each step changes that in turn, and the caller's entry point lights
//! or bakes it.

use std::fmt::Write;

use glam::{Vec3, Vec4};
use wgpu::{RenderPipeline, TextureFormat};

use super::batch::{BatchTexture, RenderTargets};
use super::bindings::Bindings;
use super::gpu::Gpu;
use super::materials::Materials;
use super::pipelines::PipelineDescription;
use super::program::{JobContext, Program};
use super::ranks::Ranks;
use super::scene_info;
use crate::diagnostic::Result;
use crate::effects::Step;
use crate::scene::{Part, Scene};
use crate::shader::interface::{PATTERN_LEVELS, SceneInfo};
use crate::shader::linked_name;

/// A pattern is ranked over the square of this many points of the surface.
const PROBE_SIDE: u32 = 256;

pub struct SurfaceShader<'a> {
    pub scene: &'a Scene,
    pub materials: Materials,
    pub program: Program<'a>,
    pub steps: &'a [Step],
    /// The steps that look for open sky, in the order of their skies.
    sky_steps: Vec<usize>,
    ranks: Option<BatchTexture>,
}

impl<'a> SurfaceShader<'a> {
    /// `is_shown` says which members of `Surface` the entry points use.
    pub fn new(
        job: JobContext<'a>,
        scene: &'a Scene,
        steps: &'a [Step],
        entry_points: &str,
        is_shown: impl Fn(&str) -> bool,
    ) -> Result<Self> {
        let text = [
            include_str!("shaders/mesh.wgsl"),
            &apply_steps(steps),
            entry_points,
        ]
        .concat();
        let mut program = Program::new(job, steps, &text)?;
        let looks_up = |&index: &usize| {
            steps[index].effect.behaviour.sky.is_some_and(|up| {
                program.values[index]
                    .iter()
                    .any(|values| up(values).is_some())
            })
        };
        let sky_steps: Vec<_> = (0..steps.len()).filter(looks_up).collect();
        for (sky, &step) in (0..).zip(&sky_steps) {
            program.set_constant(step, "SKY", sky);
        }
        let is_needed = |member: &str| {
            is_shown(member) || steps.iter().any(|step| step.effect.surface().reads(member))
        };
        Ok(Self {
            scene,
            materials: Materials::new(job.gpu, scene, &is_needed)?,
            program,
            steps,
            sky_steps,
            ranks: None,
        })
    }

    /// The direction of each sky at a moment.
    pub fn ups(&self, moment: usize) -> Vec<Vec3> {
        let up = |&index: &usize| {
            self.steps[index].effect.behaviour.sky?(
                &self.program.values[index][self.program.distinct(moment)],
            )
        };
        self.sky_steps
            .iter()
            .map(|index| up(index).unwrap_or(Vec3::Y))
            .collect()
    }

    pub fn bindings(&self) -> Bindings<'_> {
        Bindings {
            passes: self.ranks.as_slice(),
            ..self.program.bindings()
        }
    }

    /// A pipeline that draws meshes with their materials.
    pub fn pipeline(&self, mut description: PipelineDescription) -> Result<RenderPipeline> {
        description
            .constants
            .extend(self.materials.constants.iter().cloned());
        self.program.pipeline(PipelineDescription {
            uses_material: true,
            ..description
        })
    }

    /// Ranks each step's pattern over the model's area at rest, by drawing it at points that are spread evenly there.
    /// The steps' tables lie one below the other in one texture.
    pub fn rank_patterns(
        &mut self,
        gpu: &Gpu,
        parts: &[&Part],
        scene: SceneInfo,
        moment: usize,
    ) -> Result<()> {
        if !self.steps.iter().any(is_ranked) {
            return Ok(());
        }
        let size = [PROBE_SIDE; 2];
        let points = spread_points(parts, PROBE_SIDE as usize * PROBE_SIDE as usize);
        let points = BatchTexture::upload(
            gpu,
            "surface points",
            TextureFormat::Rgba32Uint,
            &[(size, bytemuck::cast_slice(&points))],
        );
        let scene = scene_info::upload(gpu, &[scene]);
        let group = Bindings {
            aux: Some(&points),
            scene: Some(&scene),
            ..self.program.bindings()
        }
        .group(gpu);
        let pattern = BatchTexture::new(gpu, "surface pattern", TextureFormat::R32Uint, &[size]);
        let mut tables = vec![0; PATTERN_LEVELS * self.steps.len()];
        for (index, table) in tables
            .chunks_exact_mut(PATTERN_LEVELS)
            .enumerate()
            .filter(|(index, _)| is_ranked(&self.steps[*index]))
        {
            let fragment = format!("probe{index}");
            let pipeline = self.program.pipeline(PipelineDescription {
                vertex: "cover_target",
                fragment: Some(&fragment),
                targets: vec![TextureFormat::R32Uint],
                ..PipelineDescription::default()
            })?;
            gpu.submit("surface pattern", |encoder| {
                let mut pass = RenderTargets {
                    colors: &[&pattern],
                    ..RenderTargets::default()
                }
                .begin("surface pattern", encoder);
                self.program.start(&mut pass, &pipeline);
                pass.set_bind_group(0, &group, &[self.program.offset(moment), 0]);
                pass.draw(0..3, 0..1);
            });
            table.copy_from_slice(
                &Ranks::of(&bytemuck::pod_collect_to_vec(&pattern.download(gpu)?[0])).table,
            );
        }
        let side = PATTERN_LEVELS.isqrt() as u32;
        let size = [side, side * self.steps.len() as u32];
        self.ranks = Some(BatchTexture::upload(
            gpu,
            "surface ranks",
            TextureFormat::R32Uint,
            &[(size, bytemuck::cast_slice(&tables))],
        ));
        Ok(())
    }
}

fn is_ranked(step: &Step) -> bool {
    step.effect.behaviour.ranking.is_some()
}

/// `fn apply_steps`, and an entry point that gives each ranked step's pattern at the points in the auxiliary texture.
fn apply_steps(steps: &[Step]) -> String {
    let (mut calls, mut probes) = (String::new(), String::new());
    for (index, step) in steps.iter().enumerate() {
        let _ = writeln!(calls, "point = {}(point);", linked_name(index, "surface"));
        if is_ranked(step) {
            let pattern = linked_name(index, "surface_pattern");
            let _ = writeln!(probes, "@fragment fn probe{index}(@builtin(position) at: vec4f) -> @location(0) vec4u {{
                return vec4({pattern}(bitcast<vec3f>(textureLoad(aux_texture, vec2i(at.xy), 0).xyz)));
            }}");
        }
    }
    format!(
        "fn apply_steps(start: Surface) -> Surface {{ var point = start;\n{calls}check_loops(); return point; }}\n{probes}"
    )
}

/// Points spread evenly over the area of a model at rest.
fn spread_points(parts: &[&Part], count: usize) -> Vec<Vec4> {
    let triangles = || {
        parts.iter().flat_map(|part| {
            let corners = part.indices.as_chunks::<3>().0.iter();
            corners
                .map(|corners| corners.map(|index| Vec3::from(part.vertices[index as usize].rest)))
        })
    };
    let area = |[a, b, c]: [Vec3; 3]| (b - a).as_dvec3().cross((c - a).as_dvec3()).length();
    let total: f64 = triangles().map(area).sum();
    let mut points = Vec::with_capacity(count);
    let mut passed = 0.0;
    for [a, b, c] in triangles() {
        passed += area([a, b, c]);
        while points.len() < count && (points.len() as f64 + 0.5) * total < passed * count as f64 {
            // The plastic number's sequence fills a square evenly; folding it fills the triangle.
            let [u, v] = [0.754_877_666_246_7, 0.569_840_290_998]
                .map(|step| (points.len() as f64 * step).fract() as f32);
            let (u, v) = if u + v > 1.0 {
                (1.0 - u, 1.0 - v)
            } else {
                (u, v)
            };
            points.push((a + (b - a) * u + (c - a) * v).extend(1.0));
        }
    }
    points.resize(count, points.last().copied().unwrap_or_default());
    points
}
