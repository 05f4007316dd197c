//! A grid from which a shader reads the centroid of the surface around any point.
//!
//! The centroid lies in the surface on a flat face, behind it at a convex edge, and in front of it in a crease. Unlike the
//! angles between triangles, this needs no welded mesh, and finds the crease where two parts pass through each other.

use glam::{Vec3, Vec4};
use wgpu::TextureFormat;

use super::scene_info;
use crate::render::device::batch::BatchTexture;
use crate::render::device::gpu::Gpu;
use crate::scene::{Part, spread_points};
use crate::shader::interface::{GRID_TEXTURE_WIDTH, SceneInfo};

/// The number of cells along the model's longest side.
const CELLS: f32 = 96.0;
const BORDER: f32 = 3.0;
const POINTS: usize = 1 << 19;

/// Each cell holds the sum of the points near it, in cells from the grid's corner, and their number.
pub fn grid(gpu: &Gpu, parts: &[&Part], scene: &mut SceneInfo) -> BatchTexture {
    let (low, high) = scene_info::bounds(parts, |vertex| vertex.position.into());
    let side = ((high - low).max_element() / CELLS).max(f32::MIN_POSITIVE);
    let corner = low - BORDER * side;
    let size = ((high - corner) / side + BORDER + 1.0).as_uvec3();
    let strides = [1, size.x as usize, (size.x * size.y) as usize];
    let mut cells =
        vec![Vec4::ZERO; size.element_product().next_multiple_of(GRID_TEXTURE_WIDTH) as usize];
    for point in spread_points(parts, POINTS, |vertex| vertex.position) {
        let place = ((point.truncate() - corner) / side).max(Vec3::ZERO);
        let cell = place.round().as_uvec3().min(size - 1);
        cells[(0..3)
            .map(|axis| cell[axis] as usize * strides[axis])
            .sum::<usize>()] += place.extend(1.0);
    }
    // Two passes of a 1-2-1 filter on each axis approximate a Gaussian. The empty border keeps rows from bleeding together.
    for stride in strides.repeat(2) {
        let near = |at: usize| cells.get(at).copied().unwrap_or_default();
        cells = (0..cells.len())
            .map(|at| (near(at.wrapping_sub(stride)) + near(at + stride)) / 4.0 + cells[at] / 2.0)
            .collect();
    }
    (scene.grid_corner, scene.grid_size) = (corner.extend(side), size.extend(0).into());
    BatchTexture::upload(
        gpu,
        "curvature",
        TextureFormat::Rgba32Uint,
        &[(
            [GRID_TEXTURE_WIDTH, cells.len() as u32 / GRID_TEXTURE_WIDTH],
            bytemuck::cast_slice(&cells),
        )],
    )
}
