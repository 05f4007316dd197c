//! Compiled shaders, kept for as long as the device.
//!
//! Each is kept under its label and state, so a shader that is saved again under `watch` replaces its old pipelines.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock};

use wgpu::{
    BindGroupLayout, ComputePipeline, Device, RenderPass, RenderPipeline, ShaderModule,
    TextureFormat, VertexBufferLayout,
};

use super::gpu::Gpu;
use super::inlining::{EmptyDraw, EmptyDraws};
use crate::diagnostic::Result;
use crate::files::{Digest, lock};

/// When this many pipelines are cached, all are dropped. Editing recipes under `watch` would otherwise add them without end.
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
    pub version: Digest,
}

/// The inputs that a render pipeline and a compute pipeline both need.
pub struct Request<'a> {
    pub gpu: &'a Gpu,
    pub shader: &'a Shader,
    pub text: Box<dyn Fn() -> String + 'a>,
    pub groups: Vec<Option<&'a BindGroupLayout>>,
    /// The values of the steps' `override` constants.
    pub constants: &'a [(String, u32)],
}

#[derive(Clone)]
pub struct Pipeline {
    compiled: RenderPipeline,
    before_first_draw: Arc<Mutex<Option<EmptyDraw>>>,
}

impl Pipeline {
    /// Call it once every bind group is set, just before drawing.
    pub fn set(&self, pass: &mut RenderPass) {
        lock(&self.before_first_draw)
            .take()
            .inspect(|empty| empty.record(pass));
        pass.set_pipeline(&self.compiled);
    }
}

/// A thread that finds a cell being filled waits for it, so nothing is compiled twice.
type Pipelines<P> = Mutex<HashMap<String, Arc<OnceLock<Result<P>>>>>;

struct Compiled {
    version: Digest,
    module: OnceLock<ShaderModule>,
    render: Pipelines<Pipeline>,
    compute: Pipelines<ComputePipeline>,
}

pub struct PipelineCache {
    shaders: Mutex<HashMap<Digest, Arc<Compiled>>>,
    empty_draws: Option<EmptyDraws>,
}

/// What the descriptors of both kinds of pipeline share.
struct Common<'a> {
    label: &'a str,
    module: &'a ShaderModule,
    layout: &'a wgpu::PipelineLayout,
    options: wgpu::PipelineCompilationOptions<'a>,
}

impl PipelineCache {
    pub fn new(empty_draws: Option<EmptyDraws>) -> Self {
        Self {
            shaders: Mutex::default(),
            empty_draws,
        }
    }

    pub fn has(&self, shader: &Shader) -> bool {
        let shaders = lock(&self.shaders);
        shaders
            .get(&shader.id)
            .is_some_and(|own| own.version == shader.version)
    }

    pub fn render(&self, request: &Request, description: &PipelineDescription) -> Result<Pipeline> {
        let constants = [&description.constants, request.constants].concat();
        let entries = [
            ("vertex", Some(description.vertex)),
            ("fragment", description.fragment),
        ];
        let create = |common: Common| {
            create(
                &request.gpu.device,
                &common,
                description,
                self.empty_draws.as_ref(),
            )
        };
        let state = format!("{description:?}");
        self.get(
            request,
            |own| &own.render,
            (&state, &constants),
            &entries,
            create,
        )
    }

    pub fn compute(&self, request: &Request, entry: &str) -> Result<ComputePipeline> {
        let create = |common: Common| {
            request
                .gpu
                .device
                .create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                    label: Some(common.label),
                    layout: Some(common.layout),
                    module: common.module,
                    entry_point: Some(entry),
                    compilation_options: common.options,
                    cache: None,
                })
        };
        let entries = [("compute", Some(entry))];
        self.get(
            request,
            |own| &own.compute,
            (entry, request.constants),
            &entries,
            create,
        )
    }

    /// Finds or compiles a pipeline. `entries` has each stage with the name of its entry point.
    fn get<P: Clone>(
        &self,
        request: &Request,
        kind: impl Fn(&Compiled) -> &Pipelines<P>,
        (state, constants): (&str, &[(String, u32)]),
        entries: &[(&str, Option<&str>)],
        create: impl FnOnce(Common) -> P,
    ) -> Result<P> {
        let (Request { gpu, shader, .. }, compiled) = (request, self.compiled(request.shader));
        let key = format!("{state} {constants:?}");
        let cell = lock(kind(&compiled)).entry(key).or_default().clone();
        let compile = || {
            let module = compiled.module.get_or_init(|| {
                gpu.device
                    .create_shader_module(wgpu::ShaderModuleDescriptor {
                        label: Some(&shader.label),
                        source: wgpu::ShaderSource::Wgsl((request.text)().into()),
                    })
            });
            let entry = entries.iter().rev().find_map(|(_, name)| *name);
            let label = format!("{}: {}", shader.label, entry.unwrap_or_default());
            dump(&label, request, entries, constants);
            let layout = gpu
                .device
                .create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
                    label: Some(&label),
                    bind_group_layouts: &request.groups,
                    ..Default::default()
                });
            let constants = constants
                .iter()
                .map(|(name, value)| (name.as_str(), f64::from(*value)));
            let pipeline = create(Common {
                label: &label,
                module,
                layout: &layout,
                options: wgpu::PipelineCompilationOptions {
                    constants: &Vec::from_iter(constants),
                    ..Default::default()
                },
            });
            gpu.check().map(|()| pipeline)
        };
        // A shader that failed is dropped from the cache, so that each attempt reports its error afresh.
        let forget = |_: &_| drop(lock(&self.shaders).remove(&shader.id));
        cell.get_or_init(compile).clone().inspect_err(forget)
    }

    fn compiled(&self, shader: &Shader) -> Arc<Compiled> {
        let mut shaders = lock(&self.shaders);
        if let Some(current) = shaders
            .get(&shader.id)
            .filter(|own| own.version == shader.version)
        {
            return current.clone();
        }
        let count = |own: &Arc<Compiled>| lock(&own.render).len() + lock(&own.compute).len();
        if shaders.values().map(count).sum::<usize>() >= KEPT_PIPELINES {
            shaders.clear();
        }
        let new = Arc::new(Compiled {
            version: shader.version,
            module: OnceLock::new(),
            render: Mutex::default(),
            compute: Mutex::default(),
        });
        shaders.insert(shader.id, new.clone());
        new
    }
}

/// With `FXBAKE_DUMP_SHADERS`, writes the whole shader into that folder, below a line that says how it is compiled.
fn dump(
    label: &str,
    request: &Request,
    entries: &[(&str, Option<&str>)],
    constants: &[(String, u32)],
) {
    if let Some(folder) = std::env::var_os("FXBAKE_DUMP_SHADERS") {
        let mut header = serde_json::json!({ "label": label, "constants": constants });
        for &(stage, name) in entries {
            header[stage] = name.into();
        }
        let text = format!("// {header}\n{}", (request.text)());
        let place =
            std::path::Path::new(&folder).join(format!("{}.wgsl", Digest::of(&text).short()));
        let _ = std::fs::create_dir_all(&folder).and_then(|()| std::fs::write(place, text));
    }
}

fn create(
    device: &Device,
    common: &Common,
    description: &PipelineDescription,
    empty_draws: Option<&EmptyDraws>,
) -> Pipeline {
    let (module, options) = (common.module, || common.options.clone());
    let targets: Vec<_> = description
        .targets
        .iter()
        .map(|&format| Some(format.into()))
        .collect();
    let descriptor = wgpu::RenderPipelineDescriptor {
        label: Some(common.label),
        layout: Some(common.layout),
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
        before_first_draw: Arc::new(Mutex::new(
            empty_draws.map(|draws| draws.like(device, &descriptor)),
        )),
    }
}
