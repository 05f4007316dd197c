//! A scene's materials on the device: a bind group for each, with its factors, maps and samplers.

use std::collections::{BTreeMap, HashMap};

use glam::Vec4;
use wgpu::{
    AddressMode, BindGroup, BindingResource, FilterMode, Sampler, TextureFormat, TextureView,
};

use super::gpu::Gpu;
use super::layouts::{bind_group, describe_texture, view_of};
use super::transfer::write_level;
use crate::diagnostic::Result;
use crate::pixels::resample::mip_chain;
use crate::pixels::{Alpha, Content, RgbaImage};
use crate::scene::{AlphaMode, MapRef, Material, Scene, Wrap};
use crate::shader::interface::{
    MATERIAL_BLENDED, MATERIAL_DOUBLE_SIDED, MATERIAL_MAPS, MATERIAL_MASKED, MATERIAL_UNLIT,
    MaterialInfo,
};

struct MapSlot {
    /// The shader's constant that says whether any material has this map.
    constant: &'static str,
    content: Content,
    /// The members of `Surface` that it decides.
    members: &'static [&'static str],
    of: fn(&Material) -> &Option<MapRef>,
}

/// In the order of their bindings in `mesh.wgsl`.
#[rustfmt::skip]
const MAPS: [MapSlot; MATERIAL_MAPS] = [
    MapSlot { constant: "HAS_BASE_COLOR", content: Content::Color, members: &["color", "alpha"], of: |material| &material.base_color_map },
    MapSlot { constant: "HAS_METAL_ROUGH", content: Content::Data, members: &["metallic", "roughness"], of: |material| &material.metal_rough_map },
    MapSlot { constant: "HAS_NORMAL", content: Content::Data, members: &["normal"], of: |material| &material.normal_map },
    MapSlot { constant: "HAS_OCCLUSION", content: Content::Data, members: &["occlusion"], of: |material| &material.occlusion_map },
    MapSlot { constant: "HAS_EMISSIVE", content: Content::Color, members: &["emission"], of: |material| &material.emissive_map },
    MapSlot { constant: "HAS_TRANSMISSION", content: Content::Data, members: &["transmission"], of: |material| &material.transmission_map },
];

pub struct Materials {
    groups: Vec<BindGroup>,
    maps: Vec<Vec<(TextureView, Sampler)>>,
    /// Each one's place in the order of drawing, so that a decal wins over the opaque face that it lies on.
    pub order: Vec<usize>,
    pub constants: Vec<(String, u32)>,
}

impl Materials {
    /// A map is left out unless one of the members that it decides `is_needed`.
    pub fn new(gpu: &Gpu, scene: &Scene, is_needed: &dyn Fn(&str) -> bool) -> Result<Self> {
        let mut sorted: Vec<usize> = (0..scene.materials.len()).collect();
        sorted.sort_by_key(|&index| scene.materials[index].is_translucent());
        let mut order = vec![0; sorted.len()];
        sorted
            .iter()
            .enumerate()
            .for_each(|(place, &index)| order[index] = place);

        let mut views = HashMap::new();
        let mut present = [false; MATERIAL_MAPS];
        let mut materials = Self {
            groups: Vec::new(),
            maps: Vec::new(),
            order,
            constants: Vec::new(),
        };
        for (index, material) in scene.materials.iter().enumerate() {
            let mut bound = Vec::new();
            for (position, slot) in MAPS.iter().enumerate() {
                let map = (slot.of)(material)
                    .as_ref()
                    .filter(|_| slot.members.iter().any(|member| is_needed(member)));
                present[position] |= map.is_some();
                let mut view = gpu.layouts.white.clone();
                if let Some(map) = map {
                    let image = &scene.images[map.image];
                    gpu.check_side(image.width().max(image.height()))?;
                    let has_alpha = position == 0 && material.alpha != AlphaMode::Opaque;
                    view = views
                        .entry((map.image, slot.content == Content::Color, has_alpha))
                        .or_insert_with(|| upload(gpu, image, slot.content, has_alpha))
                        .clone();
                }
                bound.push((view, sampler(gpu, map)));
            }
            materials.maps.push(bound);
            materials.groups.push(materials.bind(gpu, index, material));
        }
        let has_cutouts = scene
            .materials
            .iter()
            .any(|material| matches!(material.alpha, AlphaMode::Mask { .. }));
        let constants = MAPS
            .iter()
            .map(|slot| slot.constant)
            .zip(present)
            .chain([("HAS_CUTOUTS", has_cutouts)]);
        materials.constants = constants
            .map(|(name, is_set)| (name.into(), is_set.into()))
            .collect();
        Ok(materials)
    }

    /// The group of a material, as it is in `changed` if a clip has changed it.
    pub fn group(&self, gpu: &Gpu, index: usize, changed: &BTreeMap<usize, Material>) -> BindGroup {
        changed.get(&index).map_or_else(
            || self.groups[index].clone(),
            |material| self.bind(gpu, index, material),
        )
    }

    fn bind(&self, gpu: &Gpu, index: usize, material: &Material) -> BindGroup {
        let factors = gpu.buffer(
            &material.name,
            wgpu::BufferUsages::UNIFORM,
            bytemuck::bytes_of(&info(material, self.order[index])),
        );
        let maps = self.maps[index].iter().flat_map(|(view, sampler)| {
            [
                BindingResource::TextureView(view),
                BindingResource::Sampler(sampler),
            ]
        });
        bind_group(
            &gpu.device,
            &material.name,
            &gpu.layouts.material,
            std::iter::once(factors.as_entire_binding()).chain(maps),
        )
    }
}

fn info(material: &Material, order: usize) -> MaterialInfo {
    let mut transforms = [Vec4::ZERO; _];
    for (rows, slot) in transforms.as_chunks_mut::<3>().0.iter_mut().zip(&MAPS) {
        let Some(map) = (slot.of)(material) else {
            continue;
        };
        let transform = map.transform();
        for (axis, weights) in rows[..2].iter_mut().enumerate() {
            weights.as_mut()[map.uv_set * 2..][..2]
                .copy_from_slice(&transform.matrix2.row(axis).to_array());
        }
        rows[2] = transform.translation.extend(0.0).extend(0.0);
    }
    let (mode, cutoff) = match material.alpha {
        AlphaMode::Opaque => (0, 0.0),
        AlphaMode::Mask { cutoff } => (MATERIAL_MASKED, cutoff),
        AlphaMode::Blend => (MATERIAL_BLENDED, 0.0),
    };
    MaterialInfo {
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
        cutoff,
        flags: mode
            + MATERIAL_DOUBLE_SIDED * u32::from(material.double_sided)
            + MATERIAL_UNLIT * u32::from(material.unlit),
        order: order.min(255) as u32,
        transforms,
    }
}

fn sampler(gpu: &Gpu, map: Option<&MapRef>) -> Sampler {
    let address = |axis: usize| match map.map(|map| map.wrap[axis]) {
        Some(Wrap::Mirror) => AddressMode::MirrorRepeat,
        Some(Wrap::Clamp) => AddressMode::ClampToEdge,
        _ => AddressMode::Repeat,
    };
    let filter = |is_nearest| {
        if is_nearest {
            FilterMode::Nearest
        } else {
            FilterMode::Linear
        }
    };
    let filters = map.map(|map| map.filters).unwrap_or_default();
    gpu.device.create_sampler(&wgpu::SamplerDescriptor {
        label: Some("material map"),
        address_mode_u: address(0),
        address_mode_v: address(1),
        mag_filter: filter(filters.magnifies_nearest),
        min_filter: filter(filters.minifies_nearest),
        // Just above 0, so that the minifying filter is still chosen.
        lod_max_clamp: if filters.skips_mips { 0.25 } else { 32.0 },
        ..Default::default()
    })
}

fn upload(gpu: &Gpu, image: &RgbaImage, content: Content, has_alpha: bool) -> TextureView {
    let format = if content == Content::Color {
        TextureFormat::Rgba8UnormSrgb
    } else {
        TextureFormat::Rgba8Unorm
    };
    let mips = mip_chain(
        image,
        content,
        if has_alpha {
            Alpha::Blend
        } else {
            Alpha::Ignored
        },
    );
    let usage = wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST;
    let texture = gpu.device.create_texture(&describe_texture(
        "material map",
        format,
        image.dimensions().into(),
        mips.len() as u32 + 1,
        usage,
    ));
    for (level, image) in (0..).zip(std::iter::once(image).chain(&mips)) {
        write_level(&gpu.queue, &texture, level, image);
    }
    view_of("material map", &texture)
}
