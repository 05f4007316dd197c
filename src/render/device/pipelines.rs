//! Compiled shaders, kept for as long as the device.
//!
//! Each is kept under its label and state, so a shader that is saved again under `watch` replaces its old pipelines.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;

use wgpu::{
    BindGroupLayout, Device, RenderPass, RenderPipeline, ShaderModule, TextureFormat,
    VertexBufferLayout,
};

use super::inlining::{EmptyDraw, EmptyDraws};
use crate::diagnostic::Result;
use crate::files::Digest;

/// Editing recipes under `watch` makes new labels without end, so past this many all are dropped.
const KEPT_PIPELINES: usize = 96;

pub const DEPTH_FORMAT: TextureFormat = TextureFormat::Depth32Float;

/// Everything but the shader that identifies a pipeline.
#[derive(Clone, Debug, Default)]
pub struct PipelineDescription<'a> {
    pub vertex: &'a str,
    pub fragment: Option<&'a str>,
    /// The values of `override` constants.
    pub constants: Vec<(String, u32)>,
    pub buffers: &'a [Option<VertexBufferLayout<'a>>],
    pub targets: Vec<TextureFormat>,
    /// Whether it draws a pass of an image effect, which has a bind group of its own.
    pub reads_planes: bool,
    pub uses_material: bool,
    pub tests_depth: bool,
    pub culls_back: bool,
}

pub struct Shader {
    /// Names its effects, for captures and errors.
    pub label: String,
    /// The same for every version of those effects' files.
    pub id: Digest,
    pub text: String,
}

#[derive(Clone)]
pub struct Pipeline {
    compiled: RenderPipeline,
    before_first_draw: Rc<Cell<Option<EmptyDraw>>>,
}

impl Pipeline {
    /// Call it once every bind group is set, just before drawing.
    pub fn set(&self, pass: &mut RenderPass) {
        self.before_first_draw
            .take()
            .inspect(|empty| empty.record(pass));
        pass.set_pipeline(&self.compiled);
    }
}

struct Compiled {
    text: Digest,
    module: ShaderModule,
    pipelines: HashMap<String, Pipeline>,
}

pub struct PipelineCache {
    shaders: RefCell<HashMap<Digest, Compiled>>,
    empty_draws: Option<EmptyDraws>,
}

impl PipelineCache {
    pub fn new(empty_draws: Option<EmptyDraws>) -> Self {
        Self {
            shaders: RefCell::default(),
            empty_draws,
        }
    }

    /// `check` gives the device's error, if there has been one.
    pub fn get(
        &self,
        device: &Device,
        groups: &[Option<&BindGroupLayout>],
        shader: &Shader,
        description: &PipelineDescription,
        check: impl Fn() -> Result<()>,
    ) -> Result<Pipeline> {
        let (mut shaders, text, key) = (
            self.shaders.borrow_mut(),
            Digest::of(&shader.text),
            format!("{description:?}"),
        );
        let current = shaders
            .get(&shader.id)
            .filter(|compiled| compiled.text == text);
        if let Some(pipeline) = current.and_then(|compiled| compiled.pipelines.get(&key)) {
            return Ok(pipeline.clone());
        }
        if shaders
            .values()
            .map(|compiled| compiled.pipelines.len())
            .sum::<usize>()
            >= KEPT_PIPELINES
        {
            shaders.clear();
        }
        let mut compiled = shaders
            .remove(&shader.id)
            .filter(|compiled| compiled.text == text)
            .unwrap_or_else(|| {
                let descriptor = wgpu::ShaderModuleDescriptor {
                    label: Some(&shader.label),
                    source: wgpu::ShaderSource::Wgsl(shader.text.as_str().into()),
                };
                Compiled {
                    text,
                    module: device.create_shader_module(descriptor),
                    pipelines: HashMap::new(),
                }
            });
        let label = format!(
            "{}: {}",
            shader.label,
            description.fragment.unwrap_or(description.vertex)
        );
        dump(&label, shader, description);
        let pipeline = create(
            device,
            &label,
            groups,
            &compiled.module,
            description,
            self.empty_draws.as_ref(),
        );
        // What failed is not kept, so that it fails with its own message each time.
        check()?;
        compiled.pipelines.insert(key, pipeline.clone());
        shaders.insert(shader.id, compiled);
        Ok(pipeline)
    }
}

/// With `FXBAKE_DUMP_SHADERS`, writes the whole shader into that folder, below a line that says how it is compiled.
fn dump(label: &str, shader: &Shader, description: &PipelineDescription) {
    if let Some(folder) = std::env::var_os("FXBAKE_DUMP_SHADERS") {
        let PipelineDescription {
            vertex,
            fragment,
            constants,
            ..
        } = description;
        let text = format!(
            "// {}\n{}",
            serde_json::json!({ "label": label, "vertex": vertex, "fragment": fragment, "constants": constants }),
            shader.text
        );
        let place =
            std::path::Path::new(&folder).join(format!("{}.wgsl", Digest::of(&text).short()));
        let _ = std::fs::create_dir_all(&folder).and_then(|()| std::fs::write(place, text));
    }
}

fn create(
    device: &Device,
    label: &str,
    groups: &[Option<&BindGroupLayout>],
    module: &ShaderModule,
    description: &PipelineDescription,
    empty_draws: Option<&EmptyDraws>,
) -> Pipeline {
    let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
        label: Some(label),
        bind_group_layouts: groups,
        ..Default::default()
    });
    let constants: Vec<(&str, f64)> = description
        .constants
        .iter()
        .map(|(name, value)| (name.as_str(), f64::from(*value)))
        .collect();
    let options = || wgpu::PipelineCompilationOptions {
        constants: &constants,
        ..Default::default()
    };
    let targets: Vec<_> = description
        .targets
        .iter()
        .map(|&format| Some(format.into()))
        .collect();
    let descriptor = wgpu::RenderPipelineDescriptor {
        label: Some(label),
        layout: Some(&layout),
        vertex: wgpu::VertexState {
            module,
            entry_point: Some(description.vertex),
            compilation_options: options(),
            buffers: description.buffers,
        },
        fragment: description.fragment.map(|entry| wgpu::FragmentState {
            module,
            entry_point: Some(entry),
            compilation_options: options(),
            targets: &targets,
        }),
        primitive: wgpu::PrimitiveState {
            cull_mode: description.culls_back.then_some(wgpu::Face::Back),
            ..Default::default()
        },
        depth_stencil: description.tests_depth.then(|| wgpu::DepthStencilState {
            format: DEPTH_FORMAT,
            depth_write_enabled: Some(true),
            depth_compare: Some(wgpu::CompareFunction::LessEqual),
            stencil: Default::default(),
            bias: Default::default(),
        }),
        multisample: Default::default(),
        multiview_mask: None,
        cache: None,
    };
    Pipeline {
        compiled: device.create_render_pipeline(&descriptor),
        before_first_draw: Rc::new(Cell::new(
            empty_draws.map(|draws| draws.like(device, &descriptor)),
        )),
    }
}
