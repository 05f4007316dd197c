//! Depth maps that tell what blocks a point's view: of the sky above it, or all around, for ambient occlusion.
//!
//! The model is drawn into one depth map for each of many directions. A point is open in a direction if it is the nearest
//! thing in that map. A sky's rays lie around its "up", and each of their maps is sheared so that its ray is vertical.

use glam::{Mat4, Vec3};

use super::meshes::{Mesh, VERTEX_LAYOUT};
use super::scene_info;
use super::surface::SurfaceShader;
use super::viewports::{self, Viewport};
use crate::diagnostic::Result;
use crate::effects::SkyVisibility;
use crate::mesh::basis_with_z_up;
use crate::render::device::batch::BatchTexture;
use crate::render::device::bindings::Bindings;
use crate::render::device::gpu::Gpu;
use crate::render::device::pipelines::{DEPTH_FORMAT, PipelineDescription};
use crate::render::device::render_targets::RenderTargets;
use crate::scene::{AlphaMode, Part};
use crate::shader::interface::{
    AO_COLUMNS, AO_MAPS, AO_SIDE, SKY_COLUMNS, SKY_RAYS, SKY_SIDE, SKY_SPREAD, SceneInfo,
};

/// Draws the maps that `skies` and the steps need, and notes in `scene` how to read them.
pub fn depth_maps(
    gpu: &Gpu,
    surface: &SurfaceShader,
    skies: &[SkyVisibility],
    parts: &[&Part],
    meshes: &[Mesh],
    scene: &mut SceneInfo,
) -> Result<Option<BatchTexture>> {
    // A block is a vertex entry point, a number of maps and their total size. The sky's block must come first, at the top left.
    let (mut blocks, mut rows) = (Vec::new(), 0);
    for (index, sky) in skies.iter().enumerate() {
        if let &SkyVisibility::Rays { up } = sky {
            (scene.to_skies[index], rows) = (
                to_sky(parts, up),
                (index as u32 + 1) * SKY_RAYS / SKY_COLUMNS,
            );
        }
    }
    blocks.extend((rows > 0).then_some((
        "vs_sky_map",
        rows * SKY_COLUMNS,
        [SKY_COLUMNS * SKY_SIDE, rows * SKY_SIDE],
    )));
    if surface.reads("ambient_occlusion") {
        let (low, high) = scene_info::bounds(parts, |vertex| vertex.position.into());
        scene.bounding_sphere = low.midpoint(high).extend(0.52 * low.distance(high));
        blocks.push((
            "vs_ao_map",
            AO_MAPS,
            [AO_COLUMNS * AO_SIDE, AO_MAPS / AO_COLUMNS * AO_SIDE],
        ));
    }
    if blocks.is_empty() {
        return Ok(None);
    }
    let texture = BatchTexture::new(
        gpu,
        "sky maps",
        DEPTH_FORMAT,
        &Vec::from_iter(blocks.iter().map(|block| block.2)),
    );
    gpu.check_side(texture.size()[0].max(texture.size()[1]))?;
    scene.ao_maps = texture.rects[blocks.len() - 1];
    let has_cutouts = surface
        .scene
        .materials
        .iter()
        .any(|material| material.alpha != AlphaMode::Opaque);
    let pipeline = |&(vertex, ..): &(&str, u32, [u32; 2])| {
        surface.pipeline(PipelineDescription {
            vertex,
            culls_back: surface.culls_back(),
            fragment: (has_cutouts || surface.culls_in_shader()).then_some("fs_sky_alpha_test"),
            constants: vec![("SKY_ROWS".into(), rows.max(1))],
            buffers: &[Some(VERTEX_LAYOUT)],
            tests_depth: true,
            ..PipelineDescription::default()
        })
    };
    let pipelines: Vec<_> = blocks.iter().map(pipeline).collect::<Result<_>>()?;
    let viewport = |index: usize| Viewport {
        pipeline: &pipelines[index],
        rect: texture.rects[index],
        scene: *scene,
        moment: 0,
        meshes: Some(meshes),
        instances: blocks[index].1,
    };
    let targets = RenderTargets {
        depth: Some(&texture),
        ..RenderTargets::default()
    };
    viewports::draw(
        gpu,
        "sky maps",
        &surface.program,
        &targets,
        Bindings::default(),
        &Vec::from_iter((0..blocks.len()).map(viewport)),
    );
    Ok(Some(texture))
}

fn to_sky(parts: &[&Part], up: Vec3) -> Mat4 {
    let turn = basis_with_z_up(up);
    let (low, high) = scene_info::bounds(parts, |vertex| turn * Vec3::from(vertex.position));
    let half = (high - low) / 2.0;
    // The shear moves the top and the bottom sideways, and all of that must fit the map.
    let reach = (1.02 * (half.x.max(half.y) + SKY_SPREAD * half.z)).max(f32::MIN_POSITIVE);
    Mat4::from_scale(Vec3::splat(reach.recip()))
        * Mat4::from_translation(-low.midpoint(high))
        * Mat4::from_mat3(turn)
}
