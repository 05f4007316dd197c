//! A model's materials and surface effects, in one fragment shader.
//!
//! `mesh.wgsl` reads a material into a `Surface`, each step changes that in turn, and the caller's entry point lights
//! or bakes it.

use std::fmt::Write;

use wgpu::TextureFormat;

use super::materials::Materials;
use super::scene_info;
use crate::diagnostic::Result;
use crate::effects::{SkyVisibility, Step};
use crate::graph::{Parameters, Ranks};
use crate::render::device::batch::BatchTexture;
use crate::render::device::bindings::Bindings;
use crate::render::device::gpu::Gpu;
use crate::render::device::pipelines::{Pipeline, PipelineDescription};
use crate::render::device::program::{JobContext, Program};
use crate::render::device::render_targets::RenderTargets;
use crate::scene::{Material, Part, Scene, spread_points};
use crate::shader::interface::{PATTERN_LEVELS, SceneInfo};
use crate::shader::{Values, WITHOUT_PLANES, linked_name};

/// A pattern is ranked at `PROBE_SIDE` squared points of the surface.
const PROBE_SIDE: u32 = 256;

pub struct SurfaceShader<'a> {
    pub scene: &'a Scene,
    pub materials: Materials,
    pub program: Program<'a>,
    pub steps: &'a [Step],
    /// Each step's values at each moment; only at the first if none is keyframed.
    values: Vec<Vec<Values<'a>>>,
    /// The steps that ask what lies above a point. A shader knows each by its index here.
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
            include_str!("shaders/surroundings.wgsl"),
            WITHOUT_PLANES,
            &apply_steps(steps),
            entry_points,
        ]
        .concat();
        let subject = job.step_context.subject;
        let parameters = Parameters::new(steps, job.times, &job.recipe.pictures)?;
        let mut program = Program::new(
            job.gpu,
            steps,
            &parameters,
            &text,
            job.step_context.resolution,
        )?;
        let at_moments = |step: &'a Step| {
            job.times[..parameters.moments()]
                .iter()
                .map(|&time| step.at(time))
                .collect()
        };
        let values: Vec<Vec<Values>> = steps.iter().map(at_moments).collect();
        let looks_up = |&index: &usize| {
            let moments = &values[index];
            steps[index]
                .effect
                .behaviour
                .sky
                .is_some_and(|sky| sky(&moments[0], moments).is_some())
        };
        let sky_steps: Vec<_> = (0..steps.len()).filter(looks_up).collect();
        for (sky, &step) in (0..).zip(&sky_steps) {
            program.set_constant(step, "SKY", sky);
        }
        let is_needed = |member: &str| {
            is_shown(member)
                || (member == "color" && steps.iter().any(|step| step.selection.is_some()))
                || steps.iter().any(|step| step.effect.surface().reads(member))
        };
        Ok(Self {
            scene,
            materials: Materials::new(job.gpu, scene, steps, &is_needed, subject)?,
            program,
            steps,
            values,
            sky_steps,
            ranks: None,
        })
    }

    /// What each of the steps that look at the sky needs at a moment.
    pub fn sky_queries(&self, moment: usize) -> Vec<SkyVisibility> {
        let sky = |&index: &usize| {
            let moments = &self.values[index];
            self.steps[index].effect.behaviour.sky?(
                &moments[moment.min(moments.len() - 1)],
                moments,
            )
        };
        self.sky_steps.iter().filter_map(sky).collect()
    }

    /// Whether any step reads this member of `Surface`.
    pub fn reads(&self, member: &str) -> bool {
        self.steps
            .iter()
            .any(|step| step.effect.surface().reads(member))
    }

    pub fn writes(&self, member: &str) -> bool {
        self.steps
            .iter()
            .any(|step| step.effect.surface().writes(member))
    }

    /// Whether no back face can show, so that the rasteriser may drop them all.
    pub fn culls_back(&self) -> bool {
        !self.writes("culled") && self.scene.materials.iter().all(|it| !it.double_sided)
    }

    /// Whether only some materials show their back faces, so that a fragment shader must drop the others'.
    pub fn culls_in_shader(&self) -> bool {
        !self.culls_back() && self.scene.materials.iter().any(|it| !it.double_sided)
    }

    pub fn may_be_translucent(&self) -> bool {
        self.scene
            .peak_materials()
            .iter()
            .any(Material::is_translucent)
            || self.steps.iter().any(|step| step.effect.fades_surface())
    }

    pub fn may_transmit(&self) -> bool {
        self.scene
            .peak_materials()
            .iter()
            .any(|material| material.transmission > 0.0)
    }

    /// The most surfaces that the steps let show through each other, if they limit that.
    pub fn max_peel_layers(&self) -> Option<usize> {
        let limit = |(step, moments): (&Step, &Vec<Values>)| {
            moments
                .iter()
                .filter_map(step.effect.behaviour.max_peel_layers)
                .max()
        };
        self.steps.iter().zip(&self.values).filter_map(limit).min()
    }

    pub fn bindings(&self) -> Bindings<'_> {
        self.program.bindings().with_passes(self.ranks.as_slice())
    }

    /// A pipeline that draws meshes with their materials.
    pub fn pipeline(&self, mut description: PipelineDescription) -> Result<Pipeline> {
        description
            .constants
            .extend(self.materials.constants.iter().cloned());
        description.constants.extend(
            [
                ("MEASURES_OCCLUSION", "ambient_occlusion"),
                ("MEASURES_CURVATURE", "curvature"),
            ]
            .map(|(name, member)| (name.into(), self.reads(member).into())),
        );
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
        let points = spread_points(parts, PROBE_SIDE as usize * PROBE_SIDE as usize, |vertex| {
            vertex.rest
        });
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
                vertex: "vs_fullscreen",
                fragment: Some(&fragment),
                targets: vec![TextureFormat::R32Uint],
                ..PipelineDescription::default()
            })?;
            RenderTargets {
                colors: &[&pattern],
                ..RenderTargets::default()
            }
            .draw(gpu, "surface pattern", |pass, _| {
                self.program.start(pass);
                pass.set_bind_group(0, &group, &[self.program.offset(moment), 0]);
                pipeline.set(pass);
                pass.draw(0..3, 0..1);
            });
            let levels = &pattern.download::<u32>(gpu)?[0];
            let ranks = Ranks::new(levels.iter().map(|&level| level as usize));
            for (level, word) in table.iter_mut().enumerate() {
                *word = ranks.of(level).into();
            }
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
    step.effect.behaviour.ranks_surface
}

/// `fn apply_steps`, and an entry point that gives each ranked step's pattern at the points in the auxiliary texture.
fn apply_steps(steps: &[Step]) -> String {
    let (mut calls, mut probes) = (String::new(), String::new());
    let mut judges = (0..steps.len()).filter(|&index| !steps[index].effect.works_on_surface());
    for (index, step) in steps.iter().enumerate() {
        if !step.effect.works_on_surface() {
            continue;
        }
        let mut changed = format!("{}(point)", linked_name(index, "surface"));
        if step.selection.is_some() {
            let judge = judges.next().expect("each selection has its judge");
            changed = format!(
                "mix_surfaces(point, {changed}, {}(start))",
                linked_name(judge, "surface_weight")
            );
        }
        calls += &match step.materials().is_some() || step.selection.is_some() {
            true => format!("if takes_step({index}u) {{ point = {changed}; }}\n"),
            false => format!("point = {changed};\n"),
        };
        if is_ranked(step) {
            let pattern = linked_name(index, "surface_pattern");
            let _ = writeln!(probes, "@fragment fn probe{index}(@builtin(position) at: vec4f) -> @location(0) vec4u {{
                return vec4({pattern}(bitcast<vec3f>(textureLoad(aux_texture, vec2i(at.xy), 0).xyz)));
            }}");
        }
    }
    format!(
        "fn apply_steps(start: Surface) -> Surface {{ var point = measured(start);\n{calls}check_loops(); return point; }}\n{probes}"
    )
}
