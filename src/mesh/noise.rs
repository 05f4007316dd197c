//! Gradient noise in world space, which tiles with the modules of a kit.

use glam::{IVec3, UVec3, Vec3};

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

#[derive(Clone, Copy)]
pub struct Noise {
    /// A module's size along each axis, or 0 on an axis where the noise need not tile.
    pub period: Vec3,
    pub seed: u32,
}

impl Noise {
    /// Noise from about -0.6 to 0.6, with features about `side` world units across. Each `layer` is an independent noise.
    pub fn at(self, point: Vec3, side: f32, layer: u32) -> f32 {
        let repeats = self.period.cmpgt(Vec3::ZERO);
        let period = Vec3::select(
            repeats,
            (self.period / side).round().max(Vec3::ONE),
            Vec3::splat(65536.0),
        );
        let frequency = Vec3::select(repeats, period / self.period, Vec3::splat(side.recip()));
        let at = point * frequency + Vec3::new(0.37, 0.59, 0.23) * (layer + 1) as f32;
        let (first, inside) = (at.floor().as_ivec3(), at - at.floor());
        let blend = inside * inside * inside * (inside * (inside * 6.0 - 15.0) + 10.0);
        let seed = self.seed.wrapping_mul(4).wrapping_add(layer);
        let corner = |corner: i32| {
            let step = IVec3::new(corner & 1, corner >> 1 & 1, corner >> 2);
            let bits = hash(first.wrapping_add(step).rem_euclid(period.as_ivec3()), seed);
            let slope = UVec3::new(bits & 1023, bits >> 10 & 1023, bits >> 20 & 1023).as_vec3()
                / 512.0
                - 1.0;
            let weight = Vec3::select(step.cmpgt(IVec3::ZERO), blend, 1.0 - blend);
            slope.dot(inside - step.as_vec3()) * weight.element_product()
        };
        (0..8).map(corner).sum()
    }
}
