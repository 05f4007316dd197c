//! The one set of bindings that the prelude declares, for every pipeline.

use wgpu::{
    BindGroup, BindGroupLayout, BindingResource, BindingType, BufferUsages, Device, TextureFormat,
    TextureView,
};

use super::gpu::Gpu;
use super::page::{Page, describe_texture};
use super::transfer::write_level;

/// The maps of a material, each with a sampler.
pub const MATERIAL_MAPS: u32 = 5;
/// No adapter asks for coarser offsets into a uniform buffer.
const UNIFORM_ALIGNMENT: usize = 256;

/// Several values of one uniform struct, chosen between by offset.
pub struct Uniforms {
    buffer: wgpu::Buffer,
    size: usize,
}

impl Uniforms {
    pub fn new(
        gpu: &Gpu,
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
            buffer: gpu.buffer(BufferUsages::UNIFORM, &bytes),
            size,
        }
    }

    pub fn offset(&self, index: usize) -> u32 {
        (self.size.next_multiple_of(UNIFORM_ALIGNMENT) * index) as u32
    }

    fn resource(&self) -> BindingResource<'_> {
        let size = wgpu::BufferSize::new(self.size as u64);
        BindingResource::Buffer(wgpu::BufferBinding {
            buffer: &self.buffer,
            offset: 0,
            size,
        })
    }
}

/// What a draw reads. Anything left out is bound to a blank.
#[derive(Clone, Copy, Default)]
pub struct Bindings<'a> {
    pub steps: Option<&'a Uniforms>,
    pub swatches: Option<&'a Page>,
    pub source: Option<&'a Page>,
    pub side: Option<&'a Page>,
    pub work: &'a [Page],
    pub stage: Option<&'a Uniforms>,
    pub sky: Option<&'a Page>,
}

pub struct Binder {
    pub shared_layout: BindGroupLayout,
    pub material_layout: BindGroupLayout,
    /// One white texel.
    pub white: TextureView,
    /// One texel of zeros.
    zeros: TextureView,
    no_uniforms: Uniforms,
}

impl Binder {
    pub fn new(device: &Device, queue: &wgpu::Queue) -> Self {
        let uniform = |has_dynamic_offset| BindingType::Buffer {
            ty: wgpu::BufferBindingType::Uniform,
            has_dynamic_offset,
            min_binding_size: None,
        };
        let texture = |sample_type| BindingType::Texture {
            sample_type,
            view_dimension: wgpu::TextureViewDimension::D2,
            multisampled: false,
        };
        let floats = |filterable| texture(wgpu::TextureSampleType::Float { filterable });
        let words = texture(wgpu::TextureSampleType::Uint);
        let shared = [
            uniform(true),
            floats(false),
            floats(false),
            words,
            words,
            words,
            words,
            words,
            uniform(true),
            floats(false),
        ];
        let map = [
            floats(true),
            BindingType::Sampler(wgpu::SamplerBindingType::Filtering),
        ];
        let material = [&[uniform(false)], &map.repeat(MATERIAL_MAPS as usize)[..]].concat();

        let blank = |format, texel: [u8; 4]| {
            let usage = wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST;
            let texture = device.create_texture(&describe_texture(format, [1, 1], 1, usage));
            write_level(queue, &texture, 0, &texel);
            texture.create_view(&Default::default())
        };
        let buffer = device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: UNIFORM_ALIGNMENT as u64,
            usage: BufferUsages::UNIFORM,
            mapped_at_creation: false,
        });
        Self {
            shared_layout: layout(device, &shared),
            material_layout: layout(device, &material),
            white: blank(TextureFormat::Rgba8Unorm, [255; 4]),
            zeros: blank(TextureFormat::R32Uint, [0; 4]),
            no_uniforms: Uniforms {
                buffer,
                size: UNIFORM_ALIGNMENT,
            },
        }
    }
}

impl<'a> Bindings<'a> {
    /// Set it with two offsets: into `steps` and into `stage`.
    pub fn group(&self, gpu: &'a Gpu) -> BindGroup {
        let binder = &gpu.binder;
        let floats = |page: Option<&'a Page>| {
            BindingResource::TextureView(page.map_or(&binder.white, |page| &page.view))
        };
        let words = |page: Option<&'a Page>| {
            BindingResource::TextureView(page.map_or(&binder.zeros, |page| &page.view))
        };
        let uniforms =
            |uniforms: Option<&'a Uniforms>| uniforms.unwrap_or(&binder.no_uniforms).resource();
        let resources = [
            uniforms(self.steps),
            floats(self.swatches),
            floats(self.source),
            words(self.side),
        ]
        .into_iter()
        .chain((0..4).map(|index| words(self.work.get(index))))
        .chain([uniforms(self.stage), floats(self.sky)]);
        group(&gpu.device, &binder.shared_layout, resources)
    }
}

pub fn group<'a>(
    device: &Device,
    layout: &BindGroupLayout,
    resources: impl Iterator<Item = BindingResource<'a>>,
) -> BindGroup {
    let entries: Vec<_> = (0..)
        .zip(resources)
        .map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource })
        .collect();
    device.create_bind_group(&wgpu::BindGroupDescriptor {
        label: None,
        layout,
        entries: &entries,
    })
}

fn layout(device: &Device, types: &[BindingType]) -> BindGroupLayout {
    let visibility = wgpu::ShaderStages::VERTEX_FRAGMENT;
    let entry = |(binding, &ty)| wgpu::BindGroupLayoutEntry {
        binding,
        visibility,
        ty,
        count: None,
    };
    let entries: Vec<_> = (0..).zip(types).map(entry).collect();
    device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
        label: None,
        entries: &entries,
    })
}
