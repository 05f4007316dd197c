//! Compiled shaders, kept for as long as the device.

use std::cell::RefCell;
use std::collections::HashMap;

use wgpu::{RenderPipeline, ShaderModule, TextureFormat, VertexBufferLayout};

use super::gpu::Gpu;
use crate::diagnostic::Result;

/// Editing a shader under `watch` makes new pipelines without end, so past this many all are dropped.
const KEPT_PIPELINES: usize = 128;

pub const DEPTH_FORMAT: TextureFormat = TextureFormat::Depth32Float;

/// Everything but the shader's text that identifies a pipeline.
#[derive(Clone, Debug, Default)]
pub struct Spec<'a> {
    pub vertex: &'a str,
    pub fragment: Option<&'a str>,
    pub constants: Vec<(String, u32)>,
    pub buffers: &'a [Option<VertexBufferLayout<'a>>],
    pub targets: Vec<TextureFormat>,
    pub uses_material: bool,
    pub tests_depth: bool,
    pub culls_back: bool,
}

#[derive(Default)]
pub struct Pipelines {
    modules: RefCell<HashMap<blake3::Hash, ShaderModule>>,
    pipelines: RefCell<HashMap<(blake3::Hash, String), RenderPipeline>>,
}

impl Pipelines {
    pub fn get(&self, gpu: &Gpu, text: &str, spec: &Spec) -> Result<RenderPipeline> {
        let key = (blake3::hash(text.as_bytes()), format!("{spec:?}"));
        let (mut modules, mut pipelines) = (self.modules.borrow_mut(), self.pipelines.borrow_mut());
        if let Some(pipeline) = pipelines.get(&key) {
            return Ok(pipeline.clone());
        }
        if pipelines.len() >= KEPT_PIPELINES {
            modules.clear();
            pipelines.clear();
        }
        let module = modules.get(&key.0).cloned().unwrap_or_else(|| {
            let source = wgpu::ShaderSource::Wgsl(text.into());
            gpu.device
                .create_shader_module(wgpu::ShaderModuleDescriptor {
                    label: None,
                    source,
                })
        });
        let pipeline = create(gpu, &module, spec);
        // What failed is not kept, so that it fails with its own message each time.
        gpu.check()?;
        modules.insert(key.0, module);
        pipelines.insert(key, pipeline.clone());
        Ok(pipeline)
    }
}

fn create(gpu: &Gpu, module: &ShaderModule, spec: &Spec) -> RenderPipeline {
    let groups = [
        Some(&gpu.binder.shared_layout),
        Some(&gpu.binder.material_layout),
    ];
    let layout = gpu
        .device
        .create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            bind_group_layouts: &groups[..1 + usize::from(spec.uses_material)],
            ..Default::default()
        });
    let constants: Vec<(&str, f64)> = spec
        .constants
        .iter()
        .map(|(name, value)| (name.as_str(), f64::from(*value)))
        .collect();
    let options = || wgpu::PipelineCompilationOptions {
        constants: &constants,
        ..Default::default()
    };
    let targets: Vec<_> = spec
        .targets
        .iter()
        .map(|&format| Some(format.into()))
        .collect();
    gpu.device
        .create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: None,
            layout: Some(&layout),
            vertex: wgpu::VertexState {
                module,
                entry_point: Some(spec.vertex),
                compilation_options: options(),
                buffers: spec.buffers,
            },
            fragment: spec.fragment.map(|entry| wgpu::FragmentState {
                module,
                entry_point: Some(entry),
                compilation_options: options(),
                targets: &targets,
            }),
            primitive: wgpu::PrimitiveState {
                cull_mode: spec.culls_back.then_some(wgpu::Face::Back),
                ..Default::default()
            },
            depth_stencil: spec.tests_depth.then(|| wgpu::DepthStencilState {
                format: DEPTH_FORMAT,
                depth_write_enabled: Some(true),
                depth_compare: Some(wgpu::CompareFunction::LessEqual),
                stencil: Default::default(),
                bias: Default::default(),
            }),
            multisample: Default::default(),
            multiview_mask: None,
            cache: None,
        })
}
