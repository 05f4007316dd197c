//! One image effect, and the draw of one of its passes.
//!
//! Each frame is an instanced quad, whose [`FrameInfo`] reaches the fragment shader as flat attributes. That needs no
//! storage buffer, which OpenGL 3.3 lacks.

use std::fmt::Write;

use wgpu::TextureFormat;

use super::frame_input::FrameInput;
use crate::diagnostic::Result;
use crate::effects::{Pass, Step};
use crate::render::device::batch::{BatchTexture, WORKING_FORMAT};
use crate::render::device::bindings::Bindings;
use crate::render::device::gpu::Gpu;
use crate::render::device::pipelines::PipelineDescription;
use crate::render::device::program::{JobContext, Program};
use crate::render::device::render_targets::RenderTargets;
use crate::shader::interface::{FRAME_HAS_HAZE, FrameInfo, declare};
use crate::shader::linked_name;

pub struct ImageStep<'a> {
    gpu: &'a Gpu,
    pub step: &'a Step,
    pub program: Program<'a>,
    pub passes: Vec<Pass>,
    /// The pixels by which it grows the canvas on each side.
    pub reach: u32,
}

/// One distinct result of a step.
#[derive(Clone, Copy)]
pub struct Quad {
    /// The first frame that needs it.
    pub input: FrameInput,
    /// The index of its rectangle in the step's source.
    pub source: usize,
    pub info: FrameInfo,
}

impl<'a> ImageStep<'a> {
    pub fn new(job: JobContext<'a>, step: &'a Step, may_grow: bool) -> Result<Self> {
        let moments: Vec<_> = job.times.iter().map(|&time| step.at(time)).collect();
        let passes = (step.effect.behaviour.passes)(&moments);
        let program = Program::new(job, std::slice::from_ref(step), &entry_points(&passes))?;
        Ok(Self {
            gpu: job.gpu,
            step,
            program,
            passes,
            reach: if may_grow { step.reach(job.times) } else { 0 },
        })
    }

    /// False only for a ranked step whose pattern is the same at every moment.
    pub fn pattern_moves(&self) -> bool {
        let ranking = self.step.effect.behaviour.ranking;
        ranking.is_none_or(|ranking| {
            ranking
                .depends_on
                .iter()
                .any(|name| self.step.is_keyed(name))
        })
    }

    /// Moments with the same result share the passes before `fn image`. It is 0 if those never change.
    pub fn pass_moment(&self, moment: usize) -> usize {
        if self.pattern_moves() {
            self.program.value_index(moment)
        } else {
            0
        }
    }

    pub fn draw_pass(
        &self,
        pass: &Pass,
        bindings: Bindings,
        quads: &[Quad],
    ) -> Result<BatchTexture> {
        self.draw(
            Some(pass),
            if pass.is_wide {
                TextureFormat::Rgba32Uint
            } else {
                TextureFormat::R32Uint
            },
            bindings,
            quads,
        )
    }

    pub fn draw_image(
        &self,
        format: TextureFormat,
        bindings: Bindings,
        quads: &[Quad],
    ) -> Result<BatchTexture> {
        self.draw(None, format, bindings, quads)
    }

    /// Draws to a new texture with a rectangle for each quad.
    fn draw(
        &self,
        pass: Option<&Pass>,
        format: TextureFormat,
        bindings: Bindings,
        quads: &[Quad],
    ) -> Result<BatchTexture> {
        let (gpu, function) = (self.gpu, pass.map_or("image", |pass| pass.function));
        let label = format!("{}: {function}", self.step.effect.name);
        let moment = |quad: &Quad| self.program.value_index(quad.input.moment);
        let size = |quad: &Quad| {
            let shrink = pass.map_or([1, 1], |pass| {
                (pass.shrink)(&self.program.values[0][moment(quad)])
            });
            [0, 1].map(|axis| quad.info.canvas[axis].div_ceil(shrink[axis]))
        };
        let target = BatchTexture::new(
            gpu,
            &label,
            format,
            &quads.iter().map(size).collect::<Vec<_>>(),
        );
        let [width, height] = target.size();
        let place = |(quad, &drawn): (&Quad, _)| {
            (
                moment(quad),
                FrameInfo {
                    drawn,
                    target_and_cell_size: [width, height, quad.input.cell[0], quad.input.cell[1]],
                    ..quad.info
                },
            )
        };
        let mut placed: Vec<_> = quads.iter().zip(&target.rects).map(place).collect();
        placed.sort_by_key(|&(moment, _)| moment);
        let instances: Vec<FrameInfo> = placed.iter().map(|&(_, info)| info).collect();
        let buffer = gpu.buffer(
            "frames",
            wgpu::BufferUsages::VERTEX,
            bytemuck::cast_slice(&instances),
        );

        let attributes = (0..)
            .zip(FrameInfo::fields())
            .filter_map(|(shader_location, field)| {
                Some(wgpu::VertexAttribute {
                    format: field.vertex_format?,
                    offset: field.offset as u64,
                    shader_location,
                })
            });
        let layout = wgpu::VertexBufferLayout {
            array_stride: size_of::<FrameInfo>() as u64,
            step_mode: wgpu::VertexStepMode::Instance,
            attributes: &Vec::from_iter(attributes),
        };
        let reads_straight = bindings
            .source
            .is_some_and(|source| source.texture.format() != WORKING_FORMAT);
        // Only a first pass reads `HAS_HAZE` (a soft halo around opaque art), so the others need one variant.
        let has_haze = bindings.passes[0].is_none()
            && pass.is_some()
            && instances
                .iter()
                .any(|info| info.aux_origin_samples_flags[3] & FRAME_HAS_HAZE != 0);
        let is_tileset = quads[0].input.cell[0] > 0 && self.step.effect.image().calls("is_tileset");
        // See `MAY_DISCARD`. The step that stays in its crop, a view's resolve, runs often enough to be worth the second variant.
        let may_discard = gpu.is_software && !self.step.effect.behaviour.stays_in_crop;
        let pipeline = self.program.pipeline(PipelineDescription {
            vertex: "vs_quad",
            fragment: Some(&format!("draw_{function}")),
            constants: vec![
                ("SOURCE_IS_STRAIGHT".into(), reads_straight.into()),
                (
                    "RESULT_IS_STRAIGHT".into(),
                    (format != WORKING_FORMAT).into(),
                ),
                ("PASS_COUNT".into(), self.passes.len() as u32),
                ("HAS_HAZE".into(), has_haze.into()),
                ("IS_TILESET".into(), is_tileset.into()),
                ("MAY_DISCARD".into(), may_discard.into()),
            ],
            buffers: &[Some(layout)],
            targets: vec![format],
            ..PipelineDescription::default()
        })?;
        let group = bindings.group(gpu);
        let targets = RenderTargets {
            colors: &[&target],
            ..RenderTargets::default()
        };
        targets.draw(gpu, &label, |pass, _| {
            self.program.start(pass);
            pass.set_vertex_buffer(0, buffer.slice(..));
            let mut start = 0;
            for run in placed.chunk_by(|one, next| one.0 == next.0) {
                pass.set_bind_group(0, &group, &[self.program.offset(run[0].0), 0]);
                pipeline.set(pass);
                pass.draw(0..6, start..start + run.len() as u32);
                start += run.len() as u32;
            }
        });
        Ok(target)
    }
}

/// `frame.wgsl`, with what it needs to carry a [`FrameInfo`] from the vertex buffer to the effect.
fn entry_points(passes: &[Pass]) -> String {
    let fields = FrameInfo::fields();
    let members = String::from_iter(fields.iter().map(|field| format!("in.{}, ", field.name)));
    let mut text = include_str!("frame.wgsl").to_owned();
    text += &declare("QuadInstance", &fields, |index| {
        format!("@location({index})")
    });
    text += &declare("QuadVertex", &fields, |index| {
        format!("@location({index}) @interpolate(flat, either)")
    })
    .replace('}', "@builtin(position) position: vec4f }");
    let _ = writeln!(
        text,
        "fn quad_vertex(in: QuadInstance, position: vec4f) -> QuadVertex {{ return QuadVertex({members}position); }}"
    );
    let _ = writeln!(
        text,
        "fn frame_info(in: QuadVertex) -> FrameInfo {{ return FrameInfo({members}); }}"
    );
    let _ = writeln!(
        text,
        "fn apply_step(pixel: Pixel) -> vec4f {{ return {}(pixel); }}",
        linked_name(0, "image")
    );
    for Pass { function, .. } in passes {
        let call = linked_name(0, function);
        let _ = writeln!(
            text,
            "@fragment fn draw_{function}(in: QuadVertex) -> @location(0) vec4u {{ let words = {call}(enter(in)); check_loops(); return words; }}"
        );
    }
    text
}
