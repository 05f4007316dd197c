//! The noise that shapes the caps. Like painted snow's, it is in world space and tiles with a module's period.

use glam::Vec3;

use super::terrain::Terrain;
use crate::effects::CapShape;
use crate::mesh::noise::Noise;

/// See [`Noise::at`].
pub fn noise(shape: &CapShape, point: Vec3, side: f32, layer: u32) -> f32 {
    let (period, seed) = (shape.fall.period, shape.seed);
    Noise { period, seed }.at(point, side, layer)
}

/// Smoothstep: 0 at `from` and 1 at `to`.
pub fn ramp(value: f32, from: f32, to: f32) -> f32 {
    let share = ((value - from) / (to - from)).clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}

/// Noise at a point in grid coordinates, with features `patches` times the patch size. It fades to 0 towards a join, so
/// that modules match however they are rotated.
pub fn wave(terrain: &Terrain, shape: &CapShape, point: Vec3, patches: f32, layer: u32) -> f32 {
    let fades = terrain
        .joins
        .iter()
        .map(|join| ramp(-join.past(point) / terrain.scale, 0.7, 4.0));
    let world = terrain.to_world.transform_point3(point);
    // Features have a least size: deep snow smooths out finer ones, and the grid cannot resolve them.
    let side = (patches * shape.fall.patch_size.max(2.3 * shape.peak_thickness))
        .max(5.0 * terrain.to_world.x_axis.length());
    fades.product::<f32>() * noise(shape, world, side, layer)
}
