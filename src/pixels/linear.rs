//! A frame as it is between two image effects, for a last step that runs on the processor.

use std::sync::LazyLock;

use glam::{Vec4, Vec4Swizzles};
use half::f16;
use half::slice::HalfFloatSliceExt;

use super::linear_to_srgb;

/// Enough that a step is under a tenth of an sRGB level, even in the darkest colours.
const STEPS: usize = 1 << 15;

static TO_SRGB: LazyLock<[u8; STEPS]> = LazyLock::new(|| {
    std::array::from_fn(|step| {
        (linear_to_srgb(step as f32 / (STEPS - 1) as f32) * 255.0).round() as u8
    })
});

/// Linear light with premultiplied alpha, on a canvas that is clear around it.
pub struct LinearFrame {
    pub canvas: [usize; 2],
    /// The x, y, width and height of `texels` on the canvas.
    pub rect: [usize; 4],
    pub texels: Vec<[f16; 4]>,
}

impl LinearFrame {
    /// Fills `row`, which is as wide as the canvas.
    pub fn read_row(&self, y: usize, row: &mut [Vec4]) {
        let [left, top, width, height] = self.rect;
        if !(top..top + height).contains(&y) {
            return row.fill(Vec4::ZERO);
        }
        row[..left].fill(Vec4::ZERO);
        row[left + width..].fill(Vec4::ZERO);
        self.texels[(y - top) * width..][..width]
            .as_flattened()
            .convert_to_f32_slice(bytemuck::cast_slice_mut(&mut row[left..][..width]));
    }
}

/// To 8-bit sRGB with straight alpha, rounded as `draw_image` in `frame.wgsl` does. `into` starts clear.
pub fn encode_row(row: &[Vec4], into: &mut [[u8; 4]]) {
    let table = &*TO_SRGB;
    let scale = Vec4::splat((STEPS - 1) as f32).with_w(255.0);
    // Adding 2^23 leaves a number rounded in the low bits.
    let rounding = Vec4::splat((1 << 23) as f32);
    for (color, pixel) in row.iter().zip(into) {
        if color.w * 255.0 >= 0.499 {
            let straight = (*color / color.wwww())
                .with_w(color.w + 0.001 / 255.0)
                .clamp(Vec4::ZERO, Vec4::ONE);
            let [red, green, blue, alpha] = (straight * scale + rounding)
                .to_array()
                .map(|step| step.to_bits() as usize % STEPS);
            *pixel = [table[red], table[green], table[blue], alpha as u8];
        }
    }
}
