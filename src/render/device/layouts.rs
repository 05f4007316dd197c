//! The bind group layouts that every pipeline shares, and the blanks that fill unused slots.

use wgpu::util::DeviceExt;
use wgpu::{BindGroupLayout, BindingType, Device, TextureFormat, TextureView};

use super::texture::{describe_texture, view_of};
use crate::limits::PASS_INPUTS;
use crate::shader::interface::MATERIAL_MAPS;

/// The largest alignment that any adapter requires of offsets into a uniform buffer.
pub const UNIFORM_ALIGNMENT: usize = 256;

/// The binding of the first input texture in [`Layouts::planes`].
pub const FIRST_INPUT_BINDING: usize = 4;

pub struct Layouts {
    /// Group 0: the bindings that the prelude declares.
    pub prelude: BindGroupLayout,
    /// Group 0 of an image effect's pass: parameters, lookups, a texture of floats, the quads, and then each input.
    pub planes: BindGroupLayout,
    /// `None` where image effects cannot run as compute shaders.
    pub compute: Option<ComputeLayouts>,
    /// Group 1: a material's factors, then each map and its sampler, then the array of its layers' maps and a sampler.
    pub material: BindGroupLayout,
    /// One white texel.
    pub white: TextureView,
    /// One texel of an unsigned integer texture, set to 0.
    pub zeros: TextureView,
    pub blank_uniforms: wgpu::Buffer,
}

/// The formats that a pass can store, with their names in WGSL.
const STORED_FORMATS: [(TextureFormat, &str); 3] = [
    (TextureFormat::R32Uint, "r32uint"),
    (TextureFormat::Rg32Uint, "rg32uint"),
    (TextureFormat::Rgba32Uint, "rgba32uint"),
];

/// Group 0 of a pass that runs as a compute shader: parameters, lookups, the texture that it draws, the quads, and then each input.
pub struct ComputeLayouts([BindGroupLayout; STORED_FORMATS.len()]);

impl ComputeLayouts {
    /// For a pass that draws this format: the format's name in WGSL, and the layout.
    pub fn of(&self, format: TextureFormat) -> (&'static str, &BindGroupLayout) {
        let index = STORED_FORMATS.iter().position(|(own, _)| *own == format);
        let index = index.expect("a plane holds whole words");
        (STORED_FORMATS[index].1, &self.0[index])
    }
}

impl Layouts {
    pub fn new(device: &Device, queue: &wgpu::Queue, has_compute: bool) -> Self {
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
        let prelude = [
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
            floats(false),
        ];
        let map = [
            floats(true),
            BindingType::Sampler(wgpu::SamplerBindingType::Filtering),
        ];
        let array = BindingType::Texture {
            sample_type: wgpu::TextureSampleType::Float { filterable: true },
            view_dimension: wgpu::TextureViewDimension::D2Array,
            multisampled: false,
        };
        // With the prelude's that is 16 textures, the most that OpenGL allows.
        let material = [
            &[uniform(false)],
            &map.repeat(MATERIAL_MAPS)[..],
            &[array, map[1]],
        ]
        .concat();
        let blank = |label, format, texel: [u8; 4]| {
            let descriptor = describe_texture(
                label,
                format,
                [1, 1],
                1,
                wgpu::TextureUsages::TEXTURE_BINDING,
            );
            view_of(
                label,
                &device.create_texture_with_data(queue, &descriptor, Default::default(), &texel),
            )
        };
        let compute = |(format, _)| {
            let storage = BindingType::Buffer {
                ty: wgpu::BufferBindingType::Storage { read_only: true },
                has_dynamic_offset: false,
                min_binding_size: None,
            };
            let drawn = BindingType::StorageTexture {
                access: wgpu::StorageTextureAccess::WriteOnly,
                format,
                view_dimension: wgpu::TextureViewDimension::D2,
            };
            let types = [
                &[storage, floats(false), drawn, storage][..],
                &[words; PASS_INPUTS],
            ];
            layout(
                device,
                "planes",
                wgpu::ShaderStages::COMPUTE,
                &types.concat(),
            )
        };
        let visibility = wgpu::ShaderStages::VERTEX_FRAGMENT;
        Self {
            prelude: layout(device, "prelude", visibility, &prelude),
            planes: layout(
                device,
                "planes",
                visibility,
                &[&prelude[..FIRST_INPUT_BINDING], &[words; PASS_INPUTS]].concat(),
            ),
            compute: has_compute.then(|| ComputeLayouts(STORED_FORMATS.map(compute))),
            material: layout(device, "material", visibility, &material),
            white: blank("white", TextureFormat::Rgba8Unorm, [255; 4]),
            zeros: blank("zeros", TextureFormat::R32Uint, [0; 4]),
            blank_uniforms: device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
                label: Some("blank uniforms"),
                contents: &[0; UNIFORM_ALIGNMENT],
                usage: wgpu::BufferUsages::UNIFORM,
            }),
        }
    }
}

/// Its bindings are numbered from 0.
pub fn layout(
    device: &Device,
    label: &str,
    visibility: wgpu::ShaderStages,
    types: &[BindingType],
) -> BindGroupLayout {
    let entry = |(binding, &ty)| wgpu::BindGroupLayoutEntry {
        binding,
        visibility,
        ty,
        count: None,
    };
    let entries: Vec<_> = (0..).zip(types).map(entry).collect();
    device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
        label: Some(label),
        entries: &entries,
    })
}

pub fn bind_group<'a>(
    device: &Device,
    label: &str,
    layout: &BindGroupLayout,
    resources: impl IntoIterator<Item = wgpu::BindingResource<'a>>,
) -> wgpu::BindGroup {
    let entries: Vec<_> = (0..)
        .zip(resources)
        .map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource })
        .collect();
    device.create_bind_group(&wgpu::BindGroupDescriptor {
        label: Some(label),
        layout,
        entries: &entries,
    })
}
