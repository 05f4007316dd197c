//! The bind group that the prelude declares, filled in for one draw of a model.

use wgpu::{BindGroup, BindingResource, BufferUsages};

use super::batch::BatchTexture;
use super::gpu::Gpu;
use super::layouts::{UNIFORM_ALIGNMENT, bind_group};

/// Several values of one uniform struct, chosen between by a dynamic offset.
pub struct Uniforms {
    buffer: wgpu::Buffer,
    size: usize,
}

impl Uniforms {
    pub fn new(
        gpu: &Gpu,
        label: &str,
        size: usize,
        count: usize,
        mut fill: impl FnMut(usize, &mut [u8]),
    ) -> Self {
        let stride = size.next_multiple_of(UNIFORM_ALIGNMENT);
        let mut bytes = vec![0; stride * count];
        bytes
            .chunks_exact_mut(stride)
            .enumerate()
            .for_each(|(index, value)| fill(index, &mut value[..size]));
        Self {
            buffer: gpu.buffer(label, BufferUsages::UNIFORM, &bytes),
            size,
        }
    }

    pub fn offset(&self, index: usize) -> u32 {
        (self.size.next_multiple_of(UNIFORM_ALIGNMENT) * index) as u32
    }

    pub fn resource(&self) -> BindingResource<'_> {
        BindingResource::Buffer(wgpu::BufferBinding {
            buffer: &self.buffer,
            offset: 0,
            size: wgpu::BufferSize::new(self.size as u64),
        })
    }
}

/// What a draw reads. Anything left out is bound to a blank.
#[derive(Clone, Copy, Default)]
pub struct Bindings<'a> {
    /// Every step's parameters.
    pub steps: Option<&'a Uniforms>,
    /// The pictures, ramps and palettes that parameters name.
    pub lookups: Option<&'a BatchTexture>,
    /// The colour in front of a depth-peeled layer.
    pub source: Option<&'a BatchTexture>,
    /// The G-buffer of a mesh.
    pub aux: Option<&'a BatchTexture>,
    /// Unsigned integer textures. The first holds the ranks of patterns.
    pub passes: [Option<&'a BatchTexture>; 4],
    pub scene: Option<&'a Uniforms>,
    pub visibility_maps: Option<&'a BatchTexture>,
    pub shadow_maps: Option<&'a BatchTexture>,
}

/// Indices into [`Bindings::passes`].
pub const CURVATURE_SLOT: usize = 1;
pub const DEPOSITS_SLOT: usize = 2;
pub const ENVIRONMENT_SLOT: usize = 3;

impl<'a> Bindings<'a> {
    pub fn with_passes(self, passes: &'a [BatchTexture]) -> Self {
        Self {
            passes: std::array::from_fn(|index| passes.get(index)),
            ..self
        }
    }

    /// Makes the bind group. It takes two dynamic offsets: into `steps` and into `scene`.
    pub fn group(&self, gpu: &'a Gpu) -> BindGroup {
        let layouts = &gpu.layouts;
        let floats = |texture: Option<&'a BatchTexture>| {
            BindingResource::TextureView(texture.map_or(&layouts.white, |texture| &texture.view))
        };
        let words = |texture: Option<&'a BatchTexture>| {
            BindingResource::TextureView(texture.map_or(&layouts.zeros, |texture| &texture.view))
        };
        let uniforms = |uniforms: Option<&'a Uniforms>| {
            uniforms.map_or(
                layouts.blank_uniforms.as_entire_binding(),
                Uniforms::resource,
            )
        };
        let resources = [
            uniforms(self.steps),
            floats(self.lookups),
            floats(self.source),
            words(self.aux),
        ]
        .into_iter()
        .chain(self.passes.map(words))
        .chain([
            uniforms(self.scene),
            floats(self.visibility_maps),
            floats(self.shadow_maps),
        ]);
        bind_group(&gpu.device, "prelude", &layouts.prelude, resources)
    }
}
