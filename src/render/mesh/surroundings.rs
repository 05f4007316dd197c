//! What surface effects know of the rest of the model in one pose. Each part is measured only if a step reads it.

use glam::UVec4;
use wgpu::TextureFormat;

use super::curvature;
use super::meshes::Mesh;
use super::surface::SurfaceShader;
use super::visibility_maps;
use crate::diagnostic::Result;
use crate::effects::SkyVisibility;
use crate::mesh::Deposit;
use crate::render::device::batch::BatchTexture;
use crate::render::device::bindings::{Bindings, CURVATURE_SLOT, DEPOSITS_SLOT};
use crate::render::device::gpu::Gpu;
use crate::scene::Part;
use crate::shader::interface::{GRID_TEXTURE_WIDTH, SceneInfo};

#[derive(Default)]
pub struct Surroundings {
    depth_maps: Option<BatchTexture>,
    deposits: Option<BatchTexture>,
    curvature: Option<BatchTexture>,
}

impl Surroundings {
    /// Measures what the steps need, and writes into `scene` how the shader is to read the results.
    pub fn measure(
        gpu: &Gpu,
        surface: &SurfaceShader,
        skies: &[SkyVisibility],
        parts: &[&Part],
        meshes: &[Mesh],
        scene: &mut SceneInfo,
    ) -> Result<Self> {
        Ok(Self {
            deposits: deposits(gpu, surface, skies, parts, scene)?,
            depth_maps: visibility_maps::depth_maps(gpu, surface, skies, parts, meshes, scene)?,
            curvature: surface
                .reads("curvature")
                .then(|| curvature::grid(gpu, parts, scene)),
        })
    }

    pub fn is_empty(&self) -> bool {
        self.depth_maps.is_none() && self.deposits.is_none() && self.curvature.is_none()
    }

    pub fn bindings<'a>(&'a self, surface: &'a SurfaceShader) -> Bindings<'a> {
        let mut bindings = Bindings {
            visibility_maps: self.depth_maps.as_ref(),
            ..surface.bindings()
        };
        (
            bindings.passes[CURVATURE_SLOT],
            bindings.passes[DEPOSITS_SLOT],
        ) = (self.curvature.as_ref(), self.deposits.as_ref());
        bindings
    }
}

/// Builds the deposit of each sky that has one, and uploads them one below the other in one texture.
fn deposits(
    gpu: &Gpu,
    surface: &SurfaceShader,
    skies: &[SkyVisibility],
    parts: &[&Part],
    scene: &mut SceneInfo,
) -> Result<Option<BatchTexture>> {
    let (mut texels, mut rows) = (Vec::new(), 0);
    for (index, sky) in skies.iter().enumerate() {
        if let SkyVisibility::Deposit(fall) | SkyVisibility::Shelter(fall) = sky {
            let Deposit {
                to_cells,
                cell,
                grid,
                ..
            } = Deposit::new(surface.scene, parts, fall);
            scene.to_deposits[index] = to_cells.into();
            scene.deposit_grids[index] = grid.size.as_vec3().extend(cell);
            scene.deposit_corners[index] = UVec4::new(0, rows, 0, 0).as_vec4();
            texels.append(&mut grid.texels());
            rows = (texels.len() as u32).div_ceil(GRID_TEXTURE_WIDTH);
            texels.resize((rows * GRID_TEXTURE_WIDTH) as usize, [0; 4]);
        }
    }
    gpu.check_side(rows)?;
    let whole = ([GRID_TEXTURE_WIDTH, rows], bytemuck::cast_slice(&texels));
    Ok((rows > 0)
        .then(|| BatchTexture::upload(gpu, "deposits", TextureFormat::Rgba32Uint, &[whole])))
}
