//! One render pass that draws several viewports, each with its own camera.

use super::meshes::Mesh;
use super::scene_info;
use crate::render::device::batch::Rect;
use crate::render::device::bindings::Bindings;
use crate::render::device::gpu::Gpu;
use crate::render::device::pipelines::Pipeline;
use crate::render::device::program::Program;
use crate::render::device::render_targets::RenderTargets;
use crate::shader::interface::SceneInfo;

pub struct Viewport<'a> {
    pub pipeline: &'a Pipeline,
    pub rect: Rect,
    pub scene: SceneInfo,
    pub moment: usize,
    /// With none, one triangle covers the viewport.
    pub meshes: Option<&'a [Mesh]>,
    pub instances: u32,
}

pub fn draw(
    gpu: &Gpu,
    label: &str,
    program: &Program,
    targets: &RenderTargets,
    bindings: Bindings,
    viewports: &[Viewport],
) {
    let scenes = scene_info::upload(
        gpu,
        &Vec::from_iter(viewports.iter().map(|viewport| SceneInfo {
            drawn: viewport.rect,
            ..viewport.scene
        })),
    );
    let group = Bindings {
        scene: Some(&scenes),
        ..bindings
    }
    .group(gpu);
    targets.draw(gpu, label, |pass, [_, top, _, rows]| {
        targets.queries.inspect(|_| pass.begin_occlusion_query(0));
        for (index, viewport) in viewports.iter().enumerate() {
            let [x, y, width, height] = viewport.rect;
            let (first, end) = (y.max(top), (y + height).min(top + rows));
            if first >= end {
                continue;
            }
            program.start(pass);
            pass.set_viewport(x as f32, y as f32, width as f32, height as f32, 0.0, 1.0);
            pass.set_scissor_rect(x, first, width, end - first);
            pass.set_bind_group(
                0,
                &group,
                &[program.offset(viewport.moment), scenes.offset(index)],
            );
            match viewport.meshes {
                Some(meshes) => meshes
                    .iter()
                    .for_each(|mesh| mesh.draw(pass, viewport.pipeline, viewport.instances)),
                None => {
                    viewport.pipeline.set(pass);
                    pass.draw(0..3, 0..1);
                }
            }
        }
        targets.queries.inspect(|_| pass.end_occlusion_query());
    });
}
