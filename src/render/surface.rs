//! A model's materials and surface effects, chained in one fragment shader.

use std::fmt::Write;

use glam::{Vec3, Vec4};
use wgpu::{RenderPipeline, TextureFormat};

use super::Look;
use super::bindings::Bindings;
use super::gpu::Gpu;
use super::materials::{MapsUsed, Materials};
use super::page::{Page, Targets};
use super::pipelines::Spec;
use super::program::Program;
use super::ranks::{FIELD_LEVELS, Ranks};
use super::stage::Stage;
use crate::diagnostic::Result;
use crate::effects::Step;
use crate::scene::{Part, Scene};

/// A pattern is ranked over the square of this many points of the surface.
const PROBE_SIDE: u32 = 256;

pub struct Surface<'a> {
    pub scene: &'a Scene,
    pub materials: Materials,
    pub program: Program<'a>,
    steps: &'a [Step],
    /// The steps that look for open sky, in the order of their skies.
    sky_steps: Vec<usize>,
    ranks: Option<Page>,
}

/// What a [`Surface`] is made from.
pub struct Subject<'a> {
    pub scene: &'a Scene,
    pub steps: &'a [Step],
    pub look: &'a Look,
    pub times: &'a [f32],
    pub maps_used: MapsUsed,
    /// The entry points that shade or bake it.
    pub entry_points: &'a str,
}

impl<'a> Surface<'a> {
    /// `parts` and `stage` are the model at any one moment, over which patterns are ranked.
    pub fn new(gpu: &Gpu, subject: &Subject<'a>, parts: &[&Part], stage: &Stage) -> Result<Self> {
        let &Subject {
            scene,
            steps,
            look,
            times,
            maps_used,
            entry_points,
        } = subject;
        let text = [
            include_str!("shaders/mesh.wgsl"),
            &chained(steps),
            entry_points,
        ]
        .concat();
        let program = Program::new(gpu, steps, &text, look, times)?;
        let looks_up = |&index: &usize| {
            steps[index].effect.behaviour.sky.is_some_and(|up| {
                program.values[index]
                    .iter()
                    .any(|values| up(values).is_some())
            })
        };
        let sky_steps = (0..steps.len()).filter(looks_up).collect();
        let materials = Materials::new(gpu, scene, maps_used)?;
        let mut surface = Self {
            scene,
            materials,
            program,
            steps,
            sky_steps,
            ranks: None,
        };
        if steps.iter().any(is_ranked) {
            surface.ranks = Some(surface.rank_patterns(gpu, parts, stage, times.len() / 2)?);
        }
        Ok(surface)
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
            work: self.ranks.as_slice(),
            ..self.program.bindings()
        }
    }

    /// A pipeline that draws meshes with their materials.
    pub fn pipeline(&self, gpu: &Gpu, mut spec: Spec) -> Result<RenderPipeline> {
        spec.constants
            .extend(self.materials.constants.iter().cloned());
        spec.constants.extend(
            (0..)
                .zip(&self.sky_steps)
                .map(|(sky, step)| (format!("step{step}_SKY"), sky)),
        );
        self.program.pipeline(
            gpu,
            Spec {
                uses_material: true,
                ..spec
            },
        )
    }

    /// A table of ranks for each step, one below the other.
    fn rank_patterns(
        &self,
        gpu: &Gpu,
        parts: &[&Part],
        stage: &Stage,
        moment: usize,
    ) -> Result<Page> {
        let size = [PROBE_SIDE; 2];
        let points = spread_points(parts, PROBE_SIDE as usize * PROBE_SIDE as usize);
        let points = Page::upload(
            gpu,
            TextureFormat::Rgba32Uint,
            &[(size, bytemuck::cast_slice(&points))],
        );
        let stage = Stage::upload(gpu, &[*stage]);
        let group = Bindings {
            side: Some(&points),
            stage: Some(&stage),
            ..self.program.bindings()
        }
        .group(gpu);
        let field = Page::new(gpu, TextureFormat::R32Uint, &[size]);

        let mut tables = vec![0; FIELD_LEVELS * self.steps.len()];
        for (index, table) in tables.chunks_exact_mut(FIELD_LEVELS).enumerate() {
            if !is_ranked(&self.steps[index]) {
                continue;
            }
            let fragment = format!("probe{index}");
            let spec = Spec {
                vertex: "cover_page",
                fragment: Some(&fragment),
                targets: vec![TextureFormat::R32Uint],
                ..Spec::default()
            };
            let pipeline = self.program.pipeline(gpu, spec)?;
            gpu.submit(|encoder| {
                let mut pass = Targets {
                    colors: &[&field],
                    ..Targets::default()
                }
                .begin(encoder);
                pass.set_pipeline(&pipeline);
                pass.set_bind_group(0, &group, &[self.program.offset(moment), 0]);
                pass.draw(0..3, 0..1);
            });
            table.copy_from_slice(
                &Ranks::of(&bytemuck::pod_collect_to_vec(&field.download(gpu)?[0])).table,
            );
        }
        let side = FIELD_LEVELS.isqrt() as u32;
        let size = [side, side * self.steps.len() as u32];
        Ok(Page::upload(
            gpu,
            TextureFormat::R32Uint,
            &[(size, bytemuck::cast_slice(&tables))],
        ))
    }
}

fn is_ranked(step: &Step) -> bool {
    !step.effect.behaviour.ranked_by.is_empty()
}

fn chained(steps: &[Step]) -> String {
    let mut calls = String::new();
    let mut probes = String::new();
    for (index, step) in steps.iter().enumerate() {
        let _ = writeln!(calls, "point = step{index}_surface(point);");
        if is_ranked(step) {
            let _ = writeln!(
                probes,
                "@fragment fn probe{index}(@builtin(position) at: vec4f) -> @location(0) vec4u {{
                    return vec4(step{index}_surface_field(bitcast<vec3f>(textureLoad(side_page, vec2i(at.xy), 0).xyz)));
                }}"
            );
        }
    }
    format!(
        "fn apply_steps(start: Surface) -> Surface {{ var point = start;\n{calls}return point; }}\n{probes}"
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
