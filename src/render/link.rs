//! One image effect of a chain, and the draw of one of its passes.

use std::fmt::Write;

use wgpu::TextureFormat;

use super::Look;
use super::bindings::Bindings;
use super::gpu::Gpu;
use super::page::{Page, Targets, WORKING_FORMAT};
use super::pipelines::Spec;
use super::program::Program;
use super::tile::{Instance, Tile};
use crate::diagnostic::Result;
use crate::effects::{Pass, Step};
use crate::limits::PICTURE_SIDE;

pub struct Link<'a> {
    pub step: &'a Step,
    pub program: Program<'a>,
    pub passes: Vec<Pass>,
    /// The most that any moment grows the canvas by.
    pub reach: u32,
}

/// One distinct result of a step.
#[derive(Clone, Copy)]
pub struct Item {
    /// The first tile that needs it.
    pub tile: Tile,
    pub instance: Instance,
}

impl<'a> Link<'a> {
    pub fn new(gpu: &Gpu, step: &'a Step, look: &Look, times: &[f32]) -> Result<Self> {
        let moments: Vec<_> = times.iter().map(|&time| step.at(time)).collect();
        let passes = (step.effect.behaviour.passes)(&moments);
        let reach = moments
            .iter()
            .map(|values| step.effect.reach(values))
            .max()
            .unwrap_or(0);
        let program = Program::new(
            gpu,
            std::slice::from_ref(step),
            &entry_points(&passes),
            look,
            times,
        )?;
        Ok(Self {
            step,
            program,
            passes,
            reach: reach.min(PICTURE_SIDE),
        })
    }

    /// Draws one pass, or with none `fn image`, to a new page with a rectangle for each item.
    pub fn draw(
        &self,
        gpu: &Gpu,
        pass: Option<&Pass>,
        format: TextureFormat,
        bindings: Bindings,
        items: &[Item],
    ) -> Result<Page> {
        let moment = |item: &Item| self.program.distinct(item.tile.moment);
        let size = |item: &Item| {
            let shrink = pass.map_or([1, 1], |pass| {
                (pass.shrink)(&self.program.values[0][moment(item)])
            });
            [0, 1].map(|axis| item.instance.canvas[axis].div_ceil(shrink[axis]))
        };
        let page = Page::new(gpu, format, &items.iter().map(size).collect::<Vec<_>>());
        let place = |(item, &drawn): (&Item, _)| {
            (
                moment(item),
                Instance {
                    drawn,
                    page_size: page.size(),
                    ..item.instance
                },
            )
        };
        let mut placed: Vec<_> = items.iter().zip(&page.rects).map(place).collect();
        placed.sort_by_key(|&(moment, _)| moment);
        let instances: Vec<Instance> = placed.iter().map(|&(_, instance)| instance).collect();
        let instances = gpu.buffer(wgpu::BufferUsages::VERTEX, bytemuck::cast_slice(&instances));

        let reads_straight = bindings
            .source
            .is_some_and(|source| source.texture.format() != WORKING_FORMAT);
        let fragment = format!("draw_{}", pass.map_or("image", |pass| pass.function));
        let spec = Spec {
            vertex: "place_tile",
            fragment: Some(&fragment),
            constants: vec![
                ("SOURCE_IS_STRAIGHT".into(), reads_straight.into()),
                (
                    "RESULT_IS_STRAIGHT".into(),
                    (format != WORKING_FORMAT).into(),
                ),
                ("WORK_PASSES".into(), self.passes.len() as u32),
            ],
            buffers: &[Some(Instance::LAYOUT)],
            targets: vec![format],
            ..Spec::default()
        };
        let pipeline = self.program.pipeline(gpu, spec)?;
        let group = bindings.group(gpu);
        gpu.submit(|encoder| {
            let mut drawing = Targets {
                colors: &[&page],
                ..Targets::default()
            }
            .begin(encoder);
            drawing.set_pipeline(&pipeline);
            drawing.set_vertex_buffer(0, instances.slice(..));
            let mut start = 0;
            for run in placed.chunk_by(|one, next| one.0 == next.0) {
                drawing.set_bind_group(0, &group, &[self.program.offset(run[0].0), 0]);
                drawing.draw(0..6, start..start + run.len() as u32);
                start += run.len() as u32;
            }
        });
        Ok(page)
    }
}

fn entry_points(passes: &[Pass]) -> String {
    let mut text = include_str!("shaders/tile.wgsl").to_owned();
    for Pass { function, .. } in passes {
        let _ = writeln!(
            text,
            "@fragment fn draw_{function}(in: PlacedTile) -> @location(0) vec4u {{ return step0_{function}(enter(in)); }}"
        );
    }
    text
}
