//! A scene's materials and their maps on the device.

use std::collections::HashMap;
use std::sync::LazyLock;

use bytemuck::{Pod, Zeroable};
use rayon::prelude::*;
use wgpu::{AddressMode, BindGroup, BindingResource, FilterMode, TextureFormat, TextureView};

use super::bindings::{self, MATERIAL_MAPS};
use super::gpu::Gpu;
use super::page::describe_texture;
use super::transfer::write_level;
use crate::diagnostic::Result;
use crate::pixels::{RgbaImage, linear_to_srgb, srgb_to_linear};
use crate::scene::{AlphaMode, MapRef, Material, Scene, Wrap};

/// The shader's constant that says whether any material has each map, and whether it holds colours.
const MAPS: [(&str, bool); MATERIAL_MAPS as usize] = [
    ("HAS_BASE_COLOR", true),
    ("HAS_METAL_ROUGH", false),
    ("HAS_NORMAL", false),
    ("HAS_OCCLUSION", false),
    ("HAS_EMISSIVE", true),
];

/// Which maps the result can depend on, in the order of [`MAPS`].
pub type MapsUsed = [bool; MATERIAL_MAPS as usize];

pub struct Materials {
    pub groups: Vec<BindGroup>,
    /// The order in which to draw each, so that a decal wins over the opaque face that it lies on.
    pub order: Vec<usize>,
    pub constants: Vec<(String, u32)>,
}

/// `struct Material` in `mesh.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Factors {
    base_color: [f32; 4],
    emissive: [f32; 3],
    emissive_strength: f32,
    metallic: f32,
    roughness: f32,
    normal_scale: f32,
    occlusion_strength: f32,
    transmission: f32,
    cutoff: f32,
    flags: u32,
    order: u32,
    /// For each map: the weights of both UV sets in u, their weights in v, and the offset.
    transforms: [[[f32; 4]; 3]; MATERIAL_MAPS as usize],
}

impl Materials {
    pub fn new(gpu: &Gpu, scene: &Scene, used: MapsUsed) -> Result<Self> {
        let mut sorted: Vec<usize> = (0..scene.materials.len()).collect();
        sorted.sort_by_key(|&index| is_translucent(&scene.materials[index]));
        let mut order = vec![0; sorted.len()];
        sorted
            .iter()
            .enumerate()
            .for_each(|(place, &index)| order[index] = place);

        let mut views = HashMap::new();
        let mut present = [false; MATERIAL_MAPS as usize];
        let mut groups = Vec::new();
        for (material, &place) in scene.materials.iter().zip(&order) {
            let mut bound = Vec::new();
            for (slot, map) in maps(material).into_iter().enumerate() {
                let map = map.filter(|_| used[slot]);
                present[slot] |= map.is_some();
                let mut view = gpu.binder.white.clone();
                if let Some(map) = map {
                    let image = &scene.images[map.image];
                    gpu.check_side(image.width().max(image.height()))?;
                    let is_color = MAPS[slot].1;
                    view = views
                        .entry((map.image, is_color))
                        .or_insert_with(|| upload(gpu, image, is_color))
                        .clone();
                }
                bound.push((view, sampler(gpu, map)));
            }
            let factors = gpu.buffer(
                wgpu::BufferUsages::UNIFORM,
                bytemuck::bytes_of(&factors(material, place)),
            );
            let maps = bound.iter().flat_map(|(view, sampler)| {
                [
                    BindingResource::TextureView(view),
                    BindingResource::Sampler(sampler),
                ]
            });
            let resources = std::iter::once(factors.as_entire_binding()).chain(maps);
            groups.push(bindings::group(
                &gpu.device,
                &gpu.binder.material_layout,
                resources,
            ));
        }
        let constants = MAPS
            .iter()
            .zip(present)
            .map(|(&(name, _), is_present)| (name.into(), is_present.into()));
        Ok(Self {
            groups,
            order,
            constants: constants.collect(),
        })
    }
}

pub fn is_translucent(material: &Material) -> bool {
    material.alpha == AlphaMode::Blend || material.transmission > 0.0
}

fn maps(material: &Material) -> [Option<&MapRef>; MATERIAL_MAPS as usize] {
    [
        &material.base_color_map,
        &material.metal_rough_map,
        &material.normal_map,
        &material.occlusion_map,
        &material.emissive_map,
    ]
    .map(Option::as_ref)
}

fn factors(material: &Material, order: usize) -> Factors {
    let transform = |map: Option<&MapRef>| {
        let Some(MapRef {
            transform, uv_set, ..
        }) = map
        else {
            return [[0.0; 4]; 3];
        };
        let weights = |row| {
            let mut weights = [0.0; 4];
            weights[uv_set * 2..][..2].copy_from_slice(&transform.matrix2.row(row).to_array());
            weights
        };
        [
            weights(0),
            weights(1),
            [transform.translation.x, transform.translation.y, 0.0, 0.0],
        ]
    };
    let cutoff = match material.alpha {
        AlphaMode::Mask { cutoff } => Some(cutoff),
        _ => None,
    };
    let flags = [
        cutoff.is_some(),
        material.alpha == AlphaMode::Blend,
        material.double_sided,
        material.unlit,
    ];
    Factors {
        base_color: material.base_color,
        emissive: material.emissive,
        emissive_strength: material.emissive_strength,
        metallic: material.metallic,
        roughness: material.roughness,
        normal_scale: material
            .normal_map
            .as_ref()
            .map_or(0.0, |_| material.normal_scale),
        occlusion_strength: material.occlusion_strength,
        transmission: material.transmission,
        cutoff: cutoff.unwrap_or(0.0),
        flags: flags
            .iter()
            .enumerate()
            .map(|(bit, &is_set)| u32::from(is_set) << bit)
            .sum(),
        order: order.min(255) as u32,
        transforms: maps(material).map(transform),
    }
}

fn sampler(gpu: &Gpu, map: Option<&MapRef>) -> wgpu::Sampler {
    let address = |axis: usize| match map.map(|map| map.wrap[axis]) {
        Some(Wrap::Mirror) => AddressMode::MirrorRepeat,
        Some(Wrap::Clamp) => AddressMode::ClampToEdge,
        _ => AddressMode::Repeat,
    };
    gpu.device.create_sampler(&wgpu::SamplerDescriptor {
        address_mode_u: address(0),
        address_mode_v: address(1),
        mag_filter: if map.is_some_and(|map| map.nearest) {
            FilterMode::Nearest
        } else {
            FilterMode::Linear
        },
        min_filter: FilterMode::Linear,
        ..Default::default()
    })
}

fn upload(gpu: &Gpu, image: &RgbaImage, is_color: bool) -> TextureView {
    let format = if is_color {
        TextureFormat::Rgba8UnormSrgb
    } else {
        TextureFormat::Rgba8Unorm
    };
    let levels = image.width().max(image.height()).ilog2() + 1;
    let usage = wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST;
    let texture = gpu.device.create_texture(&describe_texture(
        format,
        image.dimensions().into(),
        levels,
        usage,
    ));
    write_level(&gpu.queue, &texture, 0, image);
    let mut smaller = None;
    for level in 1..levels {
        let halved = halve(smaller.as_ref().unwrap_or(image), is_color);
        write_level(&gpu.queue, &texture, level, &halved);
        smaller = Some(halved);
    }
    texture.create_view(&Default::default())
}

/// The next mip level; colours are averaged in linear light.
fn halve(image: &RgbaImage, is_color: bool) -> RgbaImage {
    const LEVELS: usize = 8191;
    static DECODE: LazyLock<[u16; 256]> = LazyLock::new(|| {
        std::array::from_fn(|byte| {
            (srgb_to_linear(byte as f32 / 255.0) * LEVELS as f32).round() as u16
        })
    });
    static ENCODE: LazyLock<[u8; LEVELS + 1]> = LazyLock::new(|| {
        std::array::from_fn(|level| {
            (linear_to_srgb(level as f32 / LEVELS as f32) * 255.0).round() as u8
        })
    });
    let (decode, encode) = (&*DECODE, &*ENCODE);
    let (width, height) = image.dimensions();
    let average = |corners: [[u8; 4]; 4]| {
        std::array::from_fn(|channel| {
            let bytes = corners.map(|corner| usize::from(corner[channel]));
            match is_color && channel < 3 {
                true => {
                    encode[(bytes
                        .iter()
                        .map(|&byte| usize::from(decode[byte]))
                        .sum::<usize>()
                        + 2)
                        / 4]
                }
                false => ((bytes.iter().sum::<usize>() + 2) / 4) as u8,
            }
        })
    };
    let row = |y: usize| {
        &image.as_chunks::<4>().0[y.min(height as usize - 1) * width as usize..][..width as usize]
    };
    let mut halved = RgbaImage::new((width / 2).max(1), (height / 2).max(1));
    let columns = halved.width() as usize;
    let lines = halved
        .as_chunks_mut::<4>()
        .0
        .par_chunks_exact_mut(columns)
        .enumerate();
    lines.with_min_len(16).for_each(|(y, line)| {
        let (upper, lower) = (row(2 * y), row(2 * y + 1));
        for (x, texel) in line.iter_mut().enumerate() {
            let right = (2 * x + 1).min(upper.len() - 1);
            *texel = average([upper[2 * x], upper[right], lower[2 * x], lower[right]]);
        }
    });
    halved
}
