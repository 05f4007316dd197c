//! A scene's materials on the device: a bind group for each, with its factors, maps and samplers.

use std::collections::{BTreeMap, HashMap};

use glam::{Vec3, Vec4};
use wgpu::{
    AddressMode, BindGroup, BindingResource, FilterMode, Sampler, TextureFormat, TextureView,
};

use super::skipped_steps::SkippedSteps;
use crate::diagnostic::Result;
use crate::effects::{Step, Subject};
use crate::pixels::resample::{Kernel, mip_chain, resize};
use crate::pixels::{Alpha, Content, RgbaImage, has_detail};

use crate::render::device::gpu::Gpu;
use crate::render::device::layouts::bind_group;
use crate::render::device::texture::{describe_texture, view_of};
use crate::render::device::transfer::write_level;
use crate::scene::{AlphaMode, EXTENSION_INPUTS, MapRef, Material, Part, Scene, Wrap};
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
    /// Each material's position in the draw order. Translucent ones come last, so that a decal wins over the face under it.
    pub order: Vec<usize>,
    pub constants: Vec<(String, u32)>,
    /// Bit masks over [`EXTENSION_INPUTS`]: the inputs that any material has, and those that any material has a map for.
    pub extension_bits: u32,
    pub extension_maps: u32,
    skipped: SkippedSteps,
}

impl Materials {
    /// Uploads the materials. A map is skipped unless `is_needed` is true for one of the `Surface` members that it feeds.
    pub fn new(
        gpu: &Gpu,
        scene: &Scene,
        steps: &[Step],
        is_needed: &dyn Fn(&str) -> bool,
        subject: Subject,
    ) -> Result<Self> {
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
            extension_bits: 0,
            extension_maps: 0,
            skipped: SkippedSteps::new(scene, steps),
        };
        let no_extension_maps = upload(gpu, &[(&RgbaImage::new(1, 1), Content::Data); 2], false);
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
                        .or_insert_with(|| upload(gpu, &[(image, slot.content)], has_alpha))
                        .clone();
                }
                bound.push((view, sampler(gpu, map, subject)));
            }
            let layered =
                Vec::from_iter(extension_maps(material).filter(|_| is_needed("specular")));
            for (bit, kind) in EXTENSION_INPUTS.iter().enumerate() {
                materials.extension_bits |=
                    u32::from(material.extension_input(kind.name).is_some()) << bit;
            }
            layered
                .iter()
                .for_each(|(bit, _)| materials.extension_maps |= 1 << bit);
            let mut images = Vec::new();
            for &(bit, map) in &layered {
                let image = &*scene.images[map.image];
                gpu.check_side(image.width().max(image.height()))?;
                images.push((
                    image,
                    if EXTENSION_INPUTS[bit].name.ends_with("Color") {
                        Content::Color
                    } else {
                        Content::Data
                    },
                ));
            }
            // OpenGL would treat an array of one layer as a plain 2D texture, so add a second.
            if images.len() == 1 {
                images.push(images[0]);
            }
            let array = if images.is_empty() {
                no_extension_maps.clone()
            } else {
                upload(gpu, &images, false)
            };
            // The extension maps share one sampler, with the first map's filters. It repeats, and the shader clamps or mirrors.
            let repeating = layered.first().map(|&(_, map)| MapRef {
                wrap: [Wrap::Repeat; 2],
                ..map.clone()
            });
            bound.push((array, sampler(gpu, repeating.as_ref(), subject)));
            materials.maps.push(bound);
            materials
                .groups
                .push(materials.bind(gpu, index, material, 1.0, 0));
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

    /// The bind group of a part's material. `changed` has the materials that a clip has animated, which replace the scene's.
    pub fn group(
        &self,
        gpu: &Gpu,
        scene: &Scene,
        part: &Part,
        changed: &BTreeMap<usize, Material>,
    ) -> BindGroup {
        let (index, own) = (part.material, &scene.materials[part.material]);
        let skipped = self.skipped.by_node.get(part.node).copied().unwrap_or(0);
        // A part needs a separate bind group if its material has a thickness, which scales with the part, or a step skips
        // its node.
        let is_apart = own.extension_input("thickness").is_some() || skipped != 0;
        match changed.get(&index).or(is_apart.then_some(own)) {
            Some(material) => self.bind(gpu, index, material, part.scale, skipped),
            None => self.groups[index].clone(),
        }
    }

    fn bind(
        &self,
        gpu: &Gpu,
        index: usize,
        material: &Material,
        scale: f32,
        skipped: u64,
    ) -> BindGroup {
        let factors = gpu.buffer(
            &material.name,
            wgpu::BufferUsages::UNIFORM,
            bytemuck::bytes_of(&MaterialInfo {
                skipped_steps: bytemuck::cast([self.skipped.by_material[index] | skipped, 0]),
                ..info(material, self.order[index], scale)
            }),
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

/// The material's extension maps, each with its index in `EXTENSION_INPUTS`, in the order of the texture array's layers.
fn extension_maps(material: &Material) -> impl Iterator<Item = (usize, &MapRef)> {
    material
        .extension_inputs
        .iter()
        .enumerate()
        .filter_map(|(index, input)| Some((index, input.map.as_ref()?)))
}

/// `scale` is that of the part, which a volume's thickness follows.
fn info(material: &Material, order: usize, scale: f32) -> MaterialInfo {
    let mut transforms = [Vec4::ZERO; _];
    let maps = MAPS
        .iter()
        .map(|slot| (slot.of)(material))
        .chain(material.extension_inputs.iter().map(|input| &input.map));
    for (rows, map) in transforms.as_chunks_mut::<3>().0.iter_mut().zip(maps) {
        let Some(map) = map else {
            continue;
        };
        let transform = map.transform();
        for (axis, weights) in rows[..2].iter_mut().enumerate() {
            weights.as_mut()[map.uv_set * 2..][..2]
                .copy_from_slice(&transform.matrix2.row(axis).to_array());
        }
        let [across, down] = map.wrap.map(|wrap| match wrap {
            Wrap::Repeat => 0.0,
            Wrap::Clamp => 1.0,
            Wrap::Mirror => 2.0,
        });
        rows[2] = transform.translation.extend(across).extend(down);
    }
    let (mode, cutoff) = match material.alpha {
        AlphaMode::Opaque => (0, 0.0),
        AlphaMode::Mask { cutoff } => (MATERIAL_MASKED, cutoff),
        AlphaMode::Blend => (MATERIAL_BLENDED, 0.0),
    };
    let mut extension_inputs = material
        .extension_inputs
        .each_ref()
        .map(|input| Vec3::from(input.factor).extend(-1.0));
    extension_maps(material)
        .enumerate()
        .for_each(|(place, (index, _))| extension_inputs[index].w = place as f32);
    MaterialInfo {
        base_color: material.base_color,
        extension_inputs,
        volume: (Vec3::from(material.absorption) * scale)
            .extend(((material.ior - 1.0) / (material.ior + 1.0)).powi(2)),
        glossiness: material.glossiness.unwrap_or(-1.0),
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
        ..MaterialInfo::default()
    }
}

fn sampler(gpu: &Gpu, map: Option<&MapRef>, subject: Subject) -> Sampler {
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
    let mut filters = map.map(|map| map.filters).unwrap_or_default();
    // Pixel art is sampled with no filtering at all: the baked map will be magnified too, and must hold no blended colours.
    if subject == Subject::Texture && filters.magnifies_nearest {
        (filters.minifies_nearest, filters.skips_mips) = (true, true);
    }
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

/// Several pictures become the layers of an array, each resized to the largest. The shader decodes their sRGB.
fn upload(gpu: &Gpu, images: &[(&RgbaImage, Content)], has_alpha: bool) -> TextureView {
    let format = if matches!(images, [(_, Content::Color)]) {
        TextureFormat::Rgba8UnormSrgb
    } else {
        TextureFormat::Rgba8Unorm
    };
    let alpha = if has_alpha {
        Alpha::Blend
    } else {
        Alpha::Ignored
    };
    let size = images.iter().fold([1, 1], |[width, height], (image, _)| {
        [width.max(image.width()), height.max(image.height())]
    });
    // A palette needs no mip levels, and in them its colours would run into each other.
    let has_mips = images.iter().any(|(image, _)| has_detail(image));
    let mut descriptor = describe_texture(
        "material map",
        format,
        size,
        if has_mips {
            size[0].max(size[1]).ilog2() + 1
        } else {
            1
        },
        wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST,
    );
    descriptor.size.depth_or_array_layers = images.len() as u32;
    let texture = gpu.device.create_texture(&descriptor);
    for (layer, &(image, content)) in (0..).zip(images) {
        let resized = (image.dimensions() != size.into())
            .then(|| resize(image, size, content, alpha, Kernel::Cubic));
        let image = resized.as_ref().unwrap_or(image);
        let mips = if has_mips {
            mip_chain(image, content, alpha)
        } else {
            Vec::new()
        };
        for (level, image) in (0..).zip(std::iter::once(image).chain(&mips)) {
            write_level(&gpu.queue, &texture, [level, layer], image);
        }
    }
    view_of("material map", &texture)
}
