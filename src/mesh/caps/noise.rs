//! The noise that shapes the caps. It lies in the world and repeats with a module, as painted snow's does.

use glam::{IVec3, UVec3, Vec3};

use super::terrain::Terrain;
use crate::effects::CapShape;

pub fn hash(cell: IVec3, seed: u32) -> u32 {
    let spread = cell
        .as_uvec3()
        .wrapping_mul(UVec3::new(0x9e37_79b1, 0x85eb_ca77, 0xc2b2_ae3d));
    let start = seed.wrapping_mul(0x27d4_eb2f).wrapping_add(0x1656_67b1);
    let bits = spread.to_array().into_iter().fold(start, u32::wrapping_add);
    let bits = (bits ^ (bits >> 16)).wrapping_mul(0x7feb_352d);
    let bits = (bits ^ (bits >> 15)).wrapping_mul(0x846c_a68b);
    bits ^ (bits >> 16)
}

/// Gradient noise from about -0.6 to 0.6, in blobs of this `side`. Each `layer` is another noise.
pub fn noise(shape: &CapShape, point: Vec3, side: f32, layer: u32) -> f32 {
    let repeats = shape.period.cmpgt(Vec3::ZERO);
    let period = Vec3::select(
        repeats,
        (shape.period / side).round().max(Vec3::ONE),
        Vec3::splat(65536.0),
    );
    let frequency = Vec3::select(repeats, period / shape.period, Vec3::splat(side.recip()));
    let at = point * frequency + Vec3::new(0.37, 0.59, 0.23) * (layer + 1) as f32;
    let (first, inside) = (at.floor().as_ivec3(), at - at.floor());
    let blend = inside * inside * inside * (inside * (inside * 6.0 - 15.0) + 10.0);
    let seed = shape.seed.wrapping_mul(4).wrapping_add(layer);
    let corner = |corner: i32| {
        let step = IVec3::new(corner & 1, corner >> 1 & 1, corner >> 2);
        let bits = hash(first.wrapping_add(step).rem_euclid(period.as_ivec3()), seed);
        let slope =
            UVec3::new(bits & 1023, bits >> 10 & 1023, bits >> 20 & 1023).as_vec3() / 512.0 - 1.0;
        let weight = Vec3::select(step.cmpgt(IVec3::ZERO), blend, 1.0 - blend);
        slope.dot(inside - step.as_vec3()) * weight.element_product()
    };
    (0..8).map(corner).sum()
}

/// From 0 at `from` to 1 at `to`, smoothly.
pub fn ramp(value: f32, from: f32, to: f32) -> f32 {
    let share = ((value - from) / (to - from)).clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}

/// Noise at a point of the grid, in blobs of so many `patches`. It dies away towards a join, so that modules meet whichever way they are turned.
pub fn wave(terrain: &Terrain, shape: &CapShape, point: Vec3, patches: f32, layer: u32) -> f32 {
    let fades = terrain
        .joins
        .iter()
        .map(|join| ramp(-join.past(point) / terrain.scale, 0.7, 4.0));
    let world = terrain.to_world.transform_point3(point);
    // Deep snow has no finer blobs, and the grid shows none.
    let side = (patches * shape.patch_size.max(2.3 * shape.peak_thickness))
        .max(5.0 * terrain.to_world.x_axis.length());
    fades.product::<f32>() * noise(shape, world, side, layer)
}
