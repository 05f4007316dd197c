//! Stops Mesa's software Vulkan adapter from compiling a shader again for every draw.
//!
//! In Mesa 22.3, lavapipe inlines the uniforms that decide branches into a shader each time they are bound. It stops for
//! good once a pipeline is drawn with uniforms that are not newly bound. So before a pipeline's first draw, an empty draw
//! is made with the same bindings and a pipeline that does nothing.

use wgpu::{Buffer, Device, RenderPass, RenderPipeline, RenderPipelineDescriptor, ShaderModule};

const SHADER: &str = "@vertex fn vs_nothing() -> @builtin(position) vec4f { return vec4f(); } @fragment fn fs_nothing() {}";

const LABEL: Option<&str> = Some("empty draw");

/// What all empty draws share.
pub struct EmptyDraws {
    module: ShaderModule,
    /// Indirect draw arguments, all zeros. The draw is indirect because wgpu skips a direct draw of no vertices.
    arguments: Buffer,
}

pub struct EmptyDraw {
    pipeline: RenderPipeline,
    arguments: Buffer,
}

impl EmptyDraws {
    pub fn new(device: &Device) -> Self {
        Self {
            module: device.create_shader_module(wgpu::ShaderModuleDescriptor {
                label: LABEL,
                source: wgpu::ShaderSource::Wgsl(SHADER.into()),
            }),
            arguments: device.create_buffer(&wgpu::BufferDescriptor {
                label: LABEL,
                size: size_of::<wgpu::util::DrawIndirectArgs>() as u64,
                usage: wgpu::BufferUsages::INDIRECT,
                mapped_at_creation: false,
            }),
        }
    }

    pub fn like(&self, device: &Device, real: &RenderPipelineDescriptor) -> EmptyDraw {
        let targets = real
            .fragment
            .iter()
            .flat_map(|fragment| fragment.targets)
            .flatten();
        let targets = Vec::from_iter(targets.map(|target| {
            Some(wgpu::ColorTargetState {
                write_mask: wgpu::ColorWrites::empty(),
                ..target.clone()
            })
        }));
        let pipeline = device.create_render_pipeline(&RenderPipelineDescriptor {
            label: LABEL,
            vertex: wgpu::VertexState {
                module: &self.module,
                entry_point: None,
                compilation_options: Default::default(),
                buffers: &[],
            },
            fragment: Some(wgpu::FragmentState {
                module: &self.module,
                entry_point: None,
                compilation_options: Default::default(),
                targets: &targets,
            }),
            ..real.clone()
        });
        EmptyDraw {
            pipeline,
            arguments: self.arguments.clone(),
        }
    }
}

impl EmptyDraw {
    pub fn record(&self, pass: &mut RenderPass) {
        pass.set_pipeline(&self.pipeline);
        pass.draw_indirect(&self.arguments, 0);
    }
}
