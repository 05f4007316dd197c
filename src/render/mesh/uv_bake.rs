//! A model's surface baked into maps.
//!
//! Its triangles are rasterised at their UVs, to one render target for each map, and the gaps are then dilated.

use std::collections::BTreeMap;
use std::fmt::Write;

use glam::{Vec2, Vec3};
use wgpu::TextureFormat;

use crate::render::device::batch::{BatchTexture, COLOR_FORMAT};
use crate::render::device::render_targets::RenderTargets;

use super::conservative;
use super::meshes::{BAKE_VERTEX_LAYOUT, Mesh, VERTEX_LAYOUT};
use super::scene_info;
use super::surface::SurfaceShader;
use super::surroundings::Surroundings;
use super::viewports::{self, Viewport};
use crate::diagnostic::Result;
use crate::effects::{Recipe, StepContext};
use crate::mesh::{MappedPart, Mapping, Overlay, TextureSet};
use crate::pixels::{Frame, Frames, Plane};
use crate::render::device::gpu::Gpu;
use crate::render::device::pipelines::PipelineDescription;
use crate::render::device::program::JobContext;
use crate::render::device::transfer::read_rows;
use crate::render::jobs::TextureJob;
use crate::scene::{Dilation, Material, Part};

/// A render target. The member of the shader's `Maps` that fills it has the plane's name.
struct MapTarget {
    plane: Plane,
    wgsl_type: &'static str,
    format: TextureFormat,
    /// The members of `Surface` that it shows.
    members: &'static [&'static str],
}

/// Together they take 26 of the 32 bytes that every adapter allows a sample.
#[rustfmt::skip]
const MAPS: [MapTarget; 5] = [
    // Its second byte is 0 between the triangles, and otherwise 1 plus the opacity out of 254.
    MapTarget { plane: Plane::Mask, wgsl_type: "vec4u", format: TextureFormat::R16Uint, members: &["alpha"] },
    MapTarget { plane: Plane::Color, wgsl_type: "vec4f", format: COLOR_FORMAT, members: &["color"] },
    MapTarget { plane: Plane::Normal, wgsl_type: "vec4u", format: TextureFormat::Rgba8Uint, members: &["normal"] },
    MapTarget { plane: Plane::Orm, wgsl_type: "vec4u", format: TextureFormat::Rgba8Uint, members: &["occlusion", "roughness", "metallic"] },
    MapTarget { plane: Plane::Emissive, wgsl_type: "vec4f", format: COLOR_FORMAT, members: &["emission"] },
];

/// Texture sets that are drawn with one recipe.
struct Bake<'a> {
    recipe: &'a Recipe,
    sets: Vec<&'a TextureSet>,
    planes: &'a [Plane],
    /// The geometry that the steps take measurements from, and the width of a texel on it in world units.
    parts: Vec<&'a Part>,
    texel_width: f32,
    /// Whether the steps start from a black surface, and not from the material.
    is_overlay: bool,
}

pub fn render(gpu: &Gpu, job: &TextureJob) -> Result<Frames> {
    let (layout, whole) = (&job.layout, &job.recipe.recipe);
    let halves = layout.overlay.as_ref().and_then(|_| {
        whole.around_overlay(StepContext {
            model_size: 1.0,
            ..job.context
        })
    });
    let mut bakes = vec![Bake {
        recipe: halves.as_ref().map_or(whole, |[under, _]| under),
        sets: layout.drawn_sets().collect(),
        planes: &job.planes,
        parts: layout
            .sets
            .iter()
            .flat_map(|set| &set.parts)
            .map(|mapped| &mapped.part)
            .collect(),
        texel_width: texel_width(&layout.sets),
        is_overlay: false,
    }];
    bakes.extend(
        layout
            .overlay
            .as_ref()
            .zip(halves.as_ref())
            .map(|(overlay, [_, over])| Bake {
                recipe: over,
                sets: vec![&overlay.probes],
                planes: &Overlay::PLANES,
                parts: overlay.surface.iter().collect(),
                // A wide texel makes the shader draw the border as a ramp, so that its position can be interpolated between
                // points.
                texel_width: 3.0 * overlay.cell,
                is_overlay: true,
            }),
    );
    let mut frames = Frames::default();
    for bake in bakes.into_iter().filter(|bake| !bake.sets.is_empty()) {
        frames.frames.append(&mut draw(gpu, job, bake)?);
    }
    Ok(frames)
}

fn draw(gpu: &Gpu, job: &TextureJob, bake: Bake) -> Result<Vec<Frame>> {
    let Bake {
        recipe,
        sets,
        planes,
        parts,
        texel_width,
        is_overlay,
    } = bake;
    (sets.iter()).try_for_each(|set| gpu.check_side(set.size[0].max(set.size[1])))?;
    // The mask is always drawn, as it also tells which texels are covered.
    let targets: Vec<_> = MAPS
        .iter()
        .filter(|map| map.plane == Plane::Mask || planes.contains(&map.plane))
        .collect();

    let mut scene = scene_info::around(&parts, texel_width);
    let steps = recipe
        .prepare(StepContext {
            model_size: scene.extent.w,
            ..job.context
        })
        .surface;
    let context = JobContext {
        gpu,
        recipe: &job.recipe,
        step_context: job.context,
        times: &[0.0],
    };
    let is_shown = |member: &str| targets.iter().any(|map| map.members.contains(&member));
    let mut surface = SurfaceShader::new(
        context,
        &job.scene,
        &steps,
        &entry_points(&targets),
        is_shown,
    )?;
    surface.rank_patterns(gpu, &parts, scene, 0)?;

    let repainted = repainted_materials(job);
    let upload = |mapped: &MappedPart| {
        let material = (surface.materials).group(gpu, &job.scene, &mapped.part, &repainted);
        Mesh::upload(gpu, &mapped.part, &mapped.places, &material)
    };
    let meshes: Vec<Vec<Mesh>> = (sets.iter())
        .map(|set| set.parts.iter().flat_map(upload).collect())
        .collect();
    let (skies, all_meshes) = (surface.sky_queries(0), meshes.concat());
    let surroundings =
        Surroundings::measure(gpu, &surface, &skies, &parts, &all_meshes, &mut scene)?;
    let pipeline = surface.pipeline(PipelineDescription {
        vertex: "vs_uv_space",
        fragment: Some("bake"),
        buffers: &[Some(VERTEX_LAYOUT), Some(BAKE_VERTEX_LAYOUT)],
        targets: targets.iter().map(|map| map.format).collect(),
        constants: vec![("IS_OVERLAY".into(), is_overlay.into())],
        ..PipelineDescription::default()
    })?;

    let changes_alpha = steps
        .iter()
        .any(|step| step.effect.fades_surface() || step.effect.surface().writes("gone"));
    let bake = |(set, meshes): (&TextureSet, &Vec<Mesh>)| {
        let strips = (set.mapping != Mapping::Repainted)
            .then(|| conservative::around_thin_triangles(set).flat_map(|strips| upload(&strips)));
        let strips = strips.into_iter().flatten();
        let meshes = Vec::from_iter(strips.chain(meshes.iter().cloned()));
        let textures = Vec::from_iter(
            targets
                .iter()
                .map(|map| BatchTexture::new(gpu, map.plane.name(), map.format, &[set.size])),
        );
        let viewport = Viewport {
            pipeline: &pipeline,
            rect: textures[0].rects[0],
            scene,
            moment: 0,
            meshes: Some(&meshes),
            instances: 1,
        };
        let colors = &Vec::from_iter(&textures);
        viewports::draw(
            gpu,
            "bake",
            &surface.program,
            &RenderTargets {
                colors,
                ..RenderTargets::default()
            },
            surroundings.bindings(&surface),
            &[viewport],
        );
        read_maps(
            gpu,
            planes,
            changes_alpha,
            targets.iter().map(|map| map.plane).zip(textures),
        )
    };
    sets.into_iter().zip(&meshes).map(bake).collect()
}

/// The materials that are repainted, with their texture transforms removed so that each map lies 1:1 on the baked texture.
fn repainted_materials(job: &TextureJob) -> BTreeMap<usize, Material> {
    let sets = job.layout.sets.iter();
    let repainted = sets.filter(|set| set.mapping == Mapping::Repainted);
    let untransformed = |mapped: &MappedPart| {
        let mut material = job.scene.materials[mapped.part.material].clone();
        for map in material.each_map_mut() {
            (map.offset, map.rotation, map.scale) = ([0.0; 2], 0.0, [1.0; 2]);
        }
        (mapped.part.material, material)
    };
    (repainted.flat_map(|set| &set.parts).map(untransformed)).collect()
}

/// The wanted planes, dilated. The first texture is the mask.
fn read_maps(
    gpu: &Gpu,
    planes: &[Plane],
    with_opacity: bool,
    mut textures: impl Iterator<Item = (Plane, BatchTexture)>,
) -> Result<Frame> {
    let mut maps = BTreeMap::new();
    let (_, mask) = textures.next().expect("the mask is always drawn");
    let grey = |value| [value, value, value, 255];
    let dilation = read_rows(gpu, &mask.texture, |rows| {
        let dilation = Dilation::around(rows, |[_, opacity]| opacity != 0);
        if planes.contains(&Plane::Mask) {
            maps.insert(Plane::Mask, dilation.fill(rows, |[mask, _]| grey(mask)));
        }
        if with_opacity {
            maps.insert(
                Plane::Opacity,
                dilation.fill(rows, |[_, opacity]| grey(opacity)),
            );
        }
        dilation
    })?;
    drop(mask);
    for (plane, texture) in textures {
        maps.insert(
            plane,
            read_rows(gpu, &texture.texture, |rows| {
                dilation.fill(rows, |texel| texel)
            })?,
        );
    }
    let color = maps.remove(&Plane::Color).unwrap_or_default();
    Ok(Frame {
        maps,
        ..Frame::still(color)
    })
}

/// `texture.wgsl`, with the struct of this bake's render targets.
fn entry_points(targets: &[&MapTarget]) -> String {
    let (mut declared, mut chosen) = (String::new(), String::new());
    for (
        location,
        MapTarget {
            plane, wgsl_type, ..
        },
    ) in targets.iter().enumerate()
    {
        let _ = write!(
            declared,
            "@location({location}) {}: {wgsl_type}, ",
            plane.name()
        );
        let _ = write!(chosen, "maps.{}, ", plane.name());
    }
    let shared = include_str!("shaders/texture.wgsl");
    format!(
        "{shared}struct Targets {{ {declared}}}\nfn to_targets(maps: Maps) -> Targets {{ return Targets({chosen}); }}"
    )
}

/// The mean width of a texel on the model.
fn texel_width(sets: &[TextureSet]) -> f32 {
    let (mut in_world, mut in_texture) = (0.0, 0.0);
    for (set, mapped) in sets
        .iter()
        .flat_map(|set| set.parts.iter().map(move |mapped| (set, mapped)))
    {
        for corners in mapped.part.indices.as_chunks::<3>().0 {
            let [a, b, c] = corners
                .map(|index| Vec3::from(mapped.part.vertices[index as usize].position).as_dvec3());
            in_world += (b - a).cross(c - a).length();
            let [a, b, c] = corners.map(|index| Vec2::from(mapped.places[index as usize].uv));
            in_texture += f64::from((b - a).perp_dot(c - a).abs()) * set.texels() as f64;
        }
    }
    ((in_world / in_texture.max(1e-12)).sqrt() as f32).max(f32::MIN_POSITIVE)
}
