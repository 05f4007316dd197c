//! The two formats of a pixel between image effects. Their conversions use no table or branch, so that loops vectorise.

use bytemuck::Pod;
use glam::Vec4;
use multiversion::multiversion;

/// 8-bit sRGB with straight alpha.
pub type Srgb = [u8; 4];
/// Half floats of linear light with premultiplied alpha, which may be brighter than white. None is negative.
pub type Linear = [u32; 2];

/// A half float's bits, moved to a float's place, are this many times too small.
const HALF_BIAS: f32 = (1_u128 << 112) as f32;

/// Linear colours with premultiplied alpha: all the reds, then the greens, the blues and the alphas.
pub struct PlanarColors(Vec<f32>);

impl PlanarColors {
    pub fn new(count: usize) -> Self {
        Self(vec![0.0; 4 * count])
    }

    #[inline(always)]
    pub fn iter(&self) -> impl Iterator<Item = [f32; 4]> {
        let count = self.0.len() / 4;
        let channel = |index: usize| self.0[index * count..][..count].iter();
        channel(0)
            .zip(channel(1))
            .zip(channel(2).zip(channel(3)))
            .map(|((red, green), (blue, alpha))| [*red, *green, *blue, *alpha])
    }

    #[inline(always)]
    pub fn iter_mut(&mut self) -> impl Iterator<Item = [&mut f32; 4]> {
        let count = self.0.len() / 4;
        let (first, second) = self.0.split_at_mut(2 * count);
        let ((reds, greens), (blues, alphas)) =
            (first.split_at_mut(count), second.split_at_mut(count));
        reds.iter_mut()
            .zip(greens)
            .zip(blues.iter_mut().zip(alphas))
            .map(|((red, green), (blue, alpha))| [red, green, blue, alpha])
    }
}

pub trait Texel: Pod + PartialEq + Send + Sync {
    /// From 0 to 255.
    fn alpha(&self) -> u8;
    /// Linear light with premultiplied alpha.
    fn decode(&self) -> [f32; 4];
    /// Clamps and rounds as `draw_image` in `frame.wgsl` does. It overwrites `colors`.
    fn encode(colors: &mut PlanarColors, into: &mut [Self]);
    /// Itself or all zeros.
    fn kept_if(self, is_kept: bool) -> Self;
    /// All zeros if it adds nothing to a picture. Premultiplied light adds to one even with no alpha.
    fn zeroed_if_clear(self) -> Self;
}

impl Texel for Srgb {
    #[inline(always)]
    fn alpha(&self) -> u8 {
        (u32::from_le_bytes(*self) >> 24) as u8
    }

    #[inline(always)]
    fn decode(&self) -> [f32; 4] {
        let share =
            |shift: u32| (u32::from_le_bytes(*self) >> shift & 255) as i32 as f32 * (1.0 / 255.0);
        let alpha = share(24);
        [
            to_linear(share(0)) * alpha,
            to_linear(share(8)) * alpha,
            to_linear(share(16)) * alpha,
            alpha,
        ]
    }

    #[inline(always)]
    fn encode(colors: &mut PlanarColors, into: &mut [Self]) {
        // In one loop, each pixel would wait for its division and its roots in turn.
        for [red, green, blue, alpha] in colors.iter_mut() {
            let scale = 1.0 / greater(lesser(*alpha, 1.0), 1e-3);
            (*red, *green, *blue) = (*red * scale, *green * scale, *blue * scale);
        }
        let count = colors.0.len() / 4;
        for value in &mut colors.0[..3 * count] {
            *value = to_srgb_255(*value);
        }
        for (texel, [red, green, blue, alpha]) in into.iter_mut().zip(colors.iter()) {
            let level = rounded(lesser(greater(alpha, 0.0), 1.0) * 255.0 + 0.001);
            *texel = (rounded(red) | rounded(green) << 8 | rounded(blue) << 16 | level << 24)
                .to_le_bytes()
                .kept_if(level > 0);
        }
    }

    #[inline(always)]
    fn kept_if(self, is_kept: bool) -> Self {
        (u32::from_ne_bytes(self) & u32::from(is_kept).wrapping_neg()).to_ne_bytes()
    }

    #[inline(always)]
    fn zeroed_if_clear(self) -> Self {
        self.kept_if(self.alpha() > 0)
    }
}

impl Texel for Linear {
    #[inline(always)]
    fn alpha(&self) -> u8 {
        rounded(self.decode()[3] * 255.0) as u8
    }

    #[inline(always)]
    fn decode(&self) -> [f32; 4] {
        let float = |half: u32| f32::from_bits((half & 0x7fff) << 13) * HALF_BIAS;
        [
            float(self[0]),
            float(self[0] >> 16),
            float(self[1]),
            float(self[1] >> 16),
        ]
    }

    #[inline(always)]
    fn encode(colors: &mut PlanarColors, into: &mut [Self]) {
        let half = |value: f32, most: f32| {
            ((lesser(greater(value, 0.0), most) * (1.0 / HALF_BIAS)).to_bits() + (1 << 12)) >> 13
        };
        for (texel, [red, green, blue, alpha]) in into.iter_mut().zip(colors.iter()) {
            *texel = [
                half(red, 60000.0) | half(green, 60000.0) << 16,
                half(blue, 60000.0) | half(alpha, 1.0) << 16,
            ];
        }
    }

    #[inline(always)]
    fn kept_if(self, is_kept: bool) -> Self {
        bytemuck::cast(bytemuck::cast::<_, u64>(self) & u64::from(is_kept).wrapping_neg())
    }

    #[inline(always)]
    fn zeroed_if_clear(self) -> Self {
        self
    }
}

/// One instruction, where `f32::min` takes three for the sake of NaN.
#[inline(always)]
pub fn lesser(one: f32, other: f32) -> f32 {
    if one < other { one } else { other }
}

#[inline(always)]
pub fn greater(one: f32, other: f32) -> f32 {
    if one > other { one } else { other }
}

/// Of a number from 0 to 255. Adding 2^23 leaves it rounded in the low bits.
#[inline(always)]
fn rounded(value: f32) -> u32 {
    (value + (1 << 23) as f32).to_bits() & 255
}

/// A polynomial that approximates sRGB decoding, as in the prelude's `decode_source`.
#[inline(always)]
fn to_linear(x: f32) -> f32 {
    let curve = 0.000929
        + x * (0.032427 + x * (0.522076 + x * (0.658177 + x * (-0.294984 + x * 0.081375))));
    if x <= 0.04045 {
        x * (1.0 / 12.92)
    } else {
        curve
    }
}

/// To sRGB from 0 to 255, within 0.02.
#[inline(always)]
fn to_srgb_255(linear: f32) -> f32 {
    let linear = lesser(greater(linear, 0.0), 1.0);
    let square_root = linear.sqrt();
    let fourth_root = square_root.sqrt();
    let curve = -16.5957
        + square_root * 283.5829
        + linear * 19.5056
        + fourth_root * (50.9882 - square_root * 82.4751);
    if linear <= 0.003_130_8 {
        linear * (12.92 * 255.0)
    } else {
        curve
    }
}

#[multiversion(targets("x86_64+avx2"))]
pub fn convert<From: Texel, To: Texel>(from: &[From], to: &mut [To]) {
    let mut colors = PlanarColors::new(from.len());
    for ([red, green, blue, alpha], from) in colors.iter_mut().zip(from) {
        [*red, *green, *blue, *alpha] = from.decode();
    }
    To::encode(&mut colors, to);
}

/// Changes scattered pixels, in batches that vectorise. The last are made when it is dropped.
pub struct BlendQueue<'a, T: Texel> {
    texels: &'a mut [T],
    count: usize,
    places: [usize; BATCH],
    batch: Batch<T>,
}

const BATCH: usize = 64;

struct Batch<T> {
    texels: [T; BATCH],
    kept: [f32; BATCH],
    added: PlanarColors,
}

impl<'a, T: Texel> BlendQueue<'a, T> {
    pub fn new(texels: &'a mut [T]) -> Self {
        Self {
            texels,
            count: 0,
            places: [0; BATCH],
            batch: Batch {
                texels: [T::zeroed(); BATCH],
                kept: [0.0; BATCH],
                added: PlanarColors::new(BATCH),
            },
        }
    }

    /// Of a pixel that has not been blended.
    #[inline(always)]
    pub fn opacity(&self, at: usize) -> f32 {
        self.texels[at].decode()[3]
    }

    /// Multiplies a pixel by `kept` and adds to it, in linear light. No pixel may be given twice.
    #[inline(always)]
    pub fn blend(&mut self, at: usize, kept: f32, added: Vec4) {
        let slot = self.count % BATCH;
        (
            self.places[slot],
            self.batch.texels[slot],
            self.batch.kept[slot],
        ) = (at, self.texels[at], kept);
        for (channel, value) in self
            .batch
            .added
            .0
            .as_chunks_mut::<BATCH>()
            .0
            .iter_mut()
            .zip(added.to_array())
        {
            channel[slot] = value;
        }
        self.count += 1;
        if self.count == BATCH {
            self.flush();
        }
    }

    fn flush(&mut self) {
        blend_batch(&mut self.batch);
        for (&at, &texel) in self
            .places
            .iter()
            .zip(&self.batch.texels)
            .take(std::mem::take(&mut self.count))
        {
            self.texels[at] = texel;
        }
    }
}

impl<T: Texel> Drop for BlendQueue<'_, T> {
    fn drop(&mut self) {
        self.flush();
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn blend_batch<T: Texel>(batch: &mut Batch<T>) {
    for (([red, green, blue, alpha], texel), kept) in
        batch.added.iter_mut().zip(&batch.texels).zip(&batch.kept)
    {
        let color = texel.decode();
        (*red, *green, *blue, *alpha) = (
            *red + color[0] * kept,
            *green + color[1] * kept,
            *blue + color[2] * kept,
            *alpha + color[3] * kept,
        );
    }
    T::encode(&mut batch.added, &mut batch.texels);
}

#[cfg(test)]
mod tests {
    use half::f16;

    use super::*;
    use crate::pixels::{linear_to_srgb, srgb_to_linear};

    fn converted<From: Texel, To: Texel>(texels: &[From]) -> Vec<To> {
        let mut result = vec![To::zeroed(); texels.len()];
        convert(texels, &mut result);
        result
    }

    #[test]
    fn every_level_at_every_alpha_comes_back_exactly_also_through_half_floats() {
        let texels: Vec<Srgb> = (0..=255)
            .flat_map(|level| (1..=255).map(move |alpha| [level, 255 - level, level / 2, alpha]))
            .collect();
        assert!(converted::<_, Srgb>(&texels) == texels);
        assert!(converted::<Linear, Srgb>(&converted(&texels)) == texels);
    }

    #[test]
    fn the_fits_follow_the_srgb_curve() {
        for x in (0..=10_000).map(|step| step as f32 / 10_000.0) {
            assert!(
                (linear_to_srgb(to_linear(x)) - x).abs() * 255.0 < 0.03,
                "{x}"
            );
            assert!(
                (to_srgb_255(srgb_to_linear(x)) - x * 255.0).abs() < 0.02,
                "{x}"
            );
        }
    }

    #[test]
    fn half_floats_have_their_usual_values() {
        for bits in 0..=f16::from_f32(60000.0).to_bits() {
            let (texel, value) = ([u32::from(bits), 0], f16::from_bits(bits).to_f32());
            assert_eq!(
                (texel.decode()[0], converted(&[texel])),
                (value, vec![texel])
            );
        }
    }
}
