//! Starts a pass as a fragment shader: for a model's samples, and wherever `compute` cannot.
//!
//! The quads' data is passed in a texture, since OpenGL 3.3 has no storage buffers.

use wgpu::{BindingResource, TextureFormat};

use super::quads::{self, Quad, Shading};
use crate::diagnostic::Result;
use crate::render::device::batch::{BatchTexture, Rect};
use crate::render::device::gpu::Gpu;
use crate::render::device::layouts::bind_group;
use crate::render::device::pipelines::PipelineDescription;
use crate::render::device::program::Program;
use crate::render::device::render_targets::RenderTargets;

/// The width of the texture of quads.
const QUAD_ROW: usize = 1024;

/// Draws to a new texture, with a frame for each quad.
pub fn draw(gpu: &Gpu, shading: &Shading, quads: &[Quad]) -> Result<BatchTexture> {
    // Derivatives are taken within blocks of 2 x 2, so each frame starts on such a block.
    let sizes = quads::sizes(gpu, quads, 2)?;
    let mut target = BatchTexture::new(gpu, &shading.label(), shading.format, &sizes);
    for (rect, quad) in target.rects.iter_mut().zip(quads) {
        rect[2..].copy_from_slice(&quad.info.size);
    }
    for (order, mut alike) in quads::groups(quads, &target).into_iter().enumerate() {
        alike.sort_by_key(|(quad, _)| quad.moment);
        let targets = RenderTargets {
            colors: &[&target],
            keeps_first: order > 0,
            ..RenderTargets::default()
        };
        draw_alike(gpu, shading, &alike, &targets)?;
    }
    Ok(target)
}

fn draw_alike(
    gpu: &Gpu,
    shading: &Shading,
    quads: &[(&Quad, Rect)],
    targets: &RenderTargets,
) -> Result<()> {
    let first = quads[0].0;
    let text = format!(
        "const QUAD_ROW = {QUAD_ROW}u;\n{}{}",
        include_str!("raster.wgsl"),
        quads::wgsl(shading, first)
    );
    let Shading {
        steps, parameters, ..
    } = *shading;
    let program = Program::new(gpu, steps, parameters, &text, first.info.resolution)?;
    let pipeline = program.pipeline(PipelineDescription {
        vertex: "vs_quad",
        fragment: Some("fs_quad"),
        targets: vec![shading.format],
        reads_planes: true,
        ..PipelineDescription::default()
    })?;

    let mut texels: Vec<[u32; 4]> = quads
        .iter()
        .flat_map(|&(quad, drawn)| quad.texels(drawn, targets.colors[0].size()))
        .collect();
    texels.resize(texels.len().next_multiple_of(QUAD_ROW), [0; 4]);
    let size = [QUAD_ROW as u32, (texels.len() / QUAD_ROW) as u32];
    let infos = BatchTexture::upload(
        gpu,
        "quads",
        TextureFormat::Rgba32Uint,
        &[(size, bytemuck::cast_slice(&texels))],
    );

    let views = [&program.lookups.view, first.floats(gpu), &infos.view]
        .into_iter()
        .chain(first.words(gpu));
    let resources =
        std::iter::once(program.uniforms.resource()).chain(views.map(BindingResource::TextureView));
    let group = bind_group(&gpu.device, "planes", &gpu.layouts.planes, resources);
    targets.draw(gpu, &shading.label(), |pass, _| {
        program.start(pass);
        let mut start = 0;
        for run in quads
            .chunk_by(|one, next| program.offset(one.0.moment) == program.offset(next.0.moment))
        {
            pass.set_bind_group(0, &group, &[program.offset(run[0].0.moment)]);
            pipeline.set(pass);
            pass.draw(0..6, start..start + run.len() as u32);
            start += run.len() as u32;
        }
    });
    Ok(())
}
