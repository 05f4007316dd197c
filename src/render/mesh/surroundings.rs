//! What surface effects know of the rest of the model in one pose. Each part is measured only if a step reads it.

use glam::UVec4;
use wgpu::TextureFormat;

use super::curvature;
use super::heights;
use super::heights::Heights;
use super::meshes::Mesh;
use super::surface::SurfaceShader;
use super::visibility_maps;
use crate::diagnostic::Result;
use crate::effects::SkyVisibility;
use crate::render::device::batch::BatchTexture;
use crate::render::device::bindings::{Bindings, CURVATURE_SLOT, HEIGHTS_SLOT};
use crate::render::device::gpu::Gpu;
use crate::scene::Part;
use crate::shader::interface::SceneInfo;

#[derive(Default)]
pub struct Surroundings {
    depth_maps: Option<BatchTexture>,
    heights: Option<BatchTexture>,
    curvature: Option<BatchTexture>,
}

impl Surroundings {
    /// Submits the first draws. The closure that it returns finishes the maps, and notes in a scene how to read them.
    pub fn start<'a>(
        gpu: &'a Gpu,
        surface: &'a SurfaceShader,
        skies: &'a [SkyVisibility],
        parts: &'a [&Part],
        meshes: &'a [Mesh],
    ) -> Result<impl FnOnce(&mut SceneInfo) -> Result<Self> + 'a> {
        let mut started = Vec::new();
        for (index, sky) in skies.iter().enumerate() {
            if let &SkyVisibility::Heights { up, radius, period } = sky {
                started.push((
                    index,
                    heights::measure(gpu, surface, parts, meshes, (up, radius, period))?,
                ));
            }
        }
        Ok(move |scene: &mut SceneInfo| {
            let measured = started
                .into_iter()
                .map(|(index, finish)| Ok((index, finish()?)))
                .collect::<Result<Vec<_>>>()?;
            Ok(Self {
                heights: upload_heights(gpu, &measured, scene),
                depth_maps: visibility_maps::depth_maps(gpu, surface, skies, parts, meshes, scene)?,
                curvature: surface
                    .reads("curvature")
                    .then(|| curvature::grid(gpu, parts, scene)),
            })
        })
    }

    pub fn is_empty(&self) -> bool {
        self.depth_maps.is_none() && self.heights.is_none() && self.curvature.is_none()
    }

    pub fn bindings<'a>(&'a self, surface: &'a SurfaceShader) -> Bindings<'a> {
        let mut bindings = Bindings {
            visibility_maps: self.depth_maps.as_ref(),
            ..surface.bindings()
        };
        (
            bindings.passes[CURVATURE_SLOT],
            bindings.passes[HEIGHTS_SLOT],
        ) = (self.curvature.as_ref(), self.heights.as_ref());
        bindings
    }
}

/// Each is given with the index of its sky.
fn upload_heights(
    gpu: &Gpu,
    measured: &[(usize, Heights)],
    scene: &mut SceneInfo,
) -> Option<BatchTexture> {
    let maps = Vec::from_iter(
        measured
            .iter()
            .map(|(_, heights)| (heights.size, bytemuck::cast_slice(&heights.texels))),
    );
    let heights = (!maps.is_empty())
        .then(|| BatchTexture::upload(gpu, "smoothed heights", TextureFormat::Rgba32Uint, &maps));
    for ((index, measured), &rect) in measured
        .iter()
        .zip(heights.iter().flat_map(|texture| &texture.rects))
    {
        (scene.to_heights[*index], scene.height_maps[*index]) =
            (measured.to_cells, UVec4::from(rect).as_vec4());
    }
    heights
}
