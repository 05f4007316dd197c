//! `bloom.wgsl` on the processor, with the same passes.

use glam::{Vec2, Vec4, Vec4Swizzles};
use multiversion::multiversion;

use super::behaviour::CpuForm;
use crate::pixels::RgbaImage;
use crate::pixels::linear::{LinearFrame, encode_row};
use crate::shader::Values;

/// The second row through which the round kernel is approximated.
const ROW: f32 = 0.35;

struct Bloom {
    threshold: f32,
    intensity: f32,
    on_art: f32,
    side: usize,
    /// For each of the two separable terms, the weights from the middle outwards. Together they sum to 1 in two dimensions.
    weights: [Vec<f32>; 2],
}

pub fn form(values: &Values, side: u32) -> CpuForm {
    let radius = values.number("radius") / side as f32 + if side == 1 { 1.0 } else { -0.75 };
    let kernel = |x: f32, y: f32| (1.0 - x.hypot(y)).max(0.0).powi(2);
    let factors = |offset: i32| {
        let x = offset as f32 / radius;
        let second = |x| kernel(x, ROW) - kernel(x, 0.0) * kernel(ROW, 0.0);
        Vec2::new(kernel(x, 0.0), second(x) / second(ROW).sqrt())
    };
    let reach = radius as i32;
    let total = (-reach..=reach).map(factors).sum::<Vec2>().length();
    let bloom = Bloom {
        threshold: values.number("threshold"),
        intensity: values.number("intensity"),
        on_art: values.number("on_art"),
        side: side as usize,
        weights: [0, 1].map(|term| {
            (0..=reach)
                .map(|offset| factors(offset)[term] / total)
                .collect()
        }),
    };
    Box::new(move |frame| {
        let columns = frame.canvas[0].div_ceil(bloom.side);
        bloom.image(
            frame,
            &bloom.blur(bloom.bright(frame, columns), columns),
            columns,
        )
    })
}

impl Bloom {
    fn bright(&self, frame: &LinearFrame, columns: usize) -> Vec<Vec4> {
        let [width, height] = frame.canvas;
        let mut cells = vec![Vec4::ZERO; columns * height.div_ceil(self.side)];
        let mut row = vec![Vec4::ZERO; width];
        let [left, top, width, height] = frame.rect;
        let (threshold, share) = (self.threshold * 1.002, 1.0 / (self.side * self.side) as f32);
        for y in top..top + height {
            frame.read_row(y, &mut row);
            let cells = &mut cells[y / self.side * columns..];
            for (x, color) in (left..).zip(&row[left..left + width]) {
                let excess = peak(*color) - color.wwww() * threshold;
                if excess.x > 0.0 {
                    cells[x / self.side] +=
                        *color * excess * share / peak(*color).max(Vec4::splat(1e-6));
                }
            }
        }
        cells
    }

    fn blur(&self, mut cells: Vec<Vec4>, columns: usize) -> Vec<Vec4> {
        let (reach, rows) = (self.weights[0].len() - 1, cells.len() / columns);
        let mut across = [(); 2].map(|()| vec![Vec4::ZERO; cells.len()]);
        let mut padded = vec![Vec4::ZERO; columns + 2 * reach];
        let is_lit = Vec::from_iter(
            cells
                .chunks_exact(columns)
                .map(|row| row.iter().any(|cell| *cell != Vec4::ZERO)),
        );
        for (y, row) in cells
            .chunks_exact(columns)
            .enumerate()
            .filter(|(y, _)| is_lit[*y])
        {
            padded[..reach].fill(row[0]);
            padded[reach..][..columns].copy_from_slice(row);
            padded[reach + columns..].fill(row[columns - 1]);
            for (sums, weights) in across.iter_mut().zip(&self.weights) {
                convolve(
                    &mut sums[y * columns..][..columns],
                    weights,
                    &padded,
                    |offset| reach.wrapping_add_signed(offset),
                );
            }
        }
        cells.fill(Vec4::ZERO);
        for (y, row) in cells.chunks_exact_mut(columns).enumerate() {
            if is_lit[y.saturating_sub(reach)..rows.min(y + reach + 1)].contains(&true) {
                for (sums, weights) in across.iter().zip(&self.weights) {
                    convolve(row, weights, sums, |offset| {
                        y.saturating_add_signed(offset).min(rows - 1) * columns
                    });
                }
            }
        }
        cells
    }

    fn image(&self, frame: &LinearFrame, cells: &[Vec4], columns: usize) -> RgbaImage {
        let [width, height] = frame.canvas;
        // The two cells around a pixel's centre, and the second's share.
        let around = |at: usize, count: usize| {
            let position = ((at as f32 + 0.5) / self.side as f32 - 0.5).max(0.0);
            let low = position as usize;
            (low, (low + 1).min(count - 1), position - low as f32)
        };
        let across = Vec::from_iter((0..width).map(|x| around(x, columns)));
        let mut image = RgbaImage::new(width as u32, height as u32);
        let (mut row, mut light) = (vec![Vec4::ZERO; width], vec![Vec4::ZERO; columns]);
        for (y, pixels) in image.as_chunks_mut().0.chunks_exact_mut(width).enumerate() {
            let (low, high, blend) = around(y, cells.len() / columns);
            let pairs = cells[low * columns..].iter().zip(&cells[high * columns..]);
            for (light, (low, high)) in light.iter_mut().zip(pairs) {
                *light = (low.lerp(*high, blend) * self.intensity).max(Vec4::ZERO);
            }
            frame.read_row(y, &mut row);
            if light.iter().any(|light| *light != Vec4::ZERO) {
                for (color, &(low, high, blend)) in row.iter_mut().zip(&across) {
                    *color = self.add(*color, light[low].lerp(light[high], blend));
                }
            }
            encode_row(&row, pixels);
        }
        image
    }

    #[inline(always)]
    fn add(&self, color: Vec4, glow: Vec4) -> Vec4 {
        let (alpha, on_art) = (color.wwww(), self.on_art);
        let room = (alpha - peak(color)).max(Vec4::ZERO).lerp(alpha, on_art);
        let cover = alpha + (1.0 - alpha) * peak(glow).min(Vec4::ONE);
        Vec4::select(
            glam::BVec4A::new(true, true, true, false),
            color + glow * (1.0 - alpha + room * on_art),
            cover,
        )
    }
}

/// The greatest of red, green and blue, in every lane.
#[inline(always)]
fn peak(color: Vec4) -> Vec4 {
    color.xxxx().max(color.yyyy()).max(color.zzzz())
}

/// Adds the weighted runs of `source` that `start` gives for each offset from the middle.
#[multiversion(targets("x86_64+avx2"))]
fn convolve(sums: &mut [Vec4], weights: &[f32], source: &[Vec4], start: impl Fn(isize) -> usize) {
    let run = |offset| bytemuck::cast_slice::<_, f32>(&source[start(offset)..]);
    let sums = bytemuck::cast_slice_mut::<_, f32>(sums);
    for (offset, &weight) in (0..).zip(weights) {
        let weight = if offset == 0 { weight / 2.0 } else { weight };
        for (sum, (before, after)) in sums.iter_mut().zip(run(-offset).iter().zip(run(offset))) {
            *sum += (before + after) * weight;
        }
    }
}
