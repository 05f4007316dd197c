//! `bloom.wgsl` on the CPU, with the same passes.

use glam::{Vec2, Vec4};
use multiversion::multiversion;

use super::behaviour::CpuKernel;
use crate::pixels::texel::{PlanarColors, Texel, greater, lesser};
use crate::pixels::working::{Texels, WorkingFrame};
use crate::shader::Values;

/// The round kernel is a sum of two separable terms, which are exact at y = 0 and at this y.
const ROW: f32 = 0.35;
/// Rows of pixels are padded to a multiple of this, which leaves a vectorised loop no remainder.
const LANES: usize = 8;
/// The cells that are blurred at once.
const RUN: usize = 8;

type Run = [f32; 4 * RUN];

struct Bloom {
    threshold: f32,
    intensity: f32,
    on_art: f32,
    side: usize,
    /// Both terms' weights by distance. The centre's are halved, because it is read twice.
    weights: Vec<Vec2>,
}

pub fn kernel(values: &Values, side: u32) -> CpuKernel {
    let radius = values.number("radius") / side as f32 + if side == 1 { 1.0 } else { -0.75 };
    let falloff = |x: f32, y: f32| (1.0 - x.hypot(y)).max(0.0).powi(2);
    let factors = |offset: i32| {
        let x = offset as f32 / radius;
        let second = |x| falloff(x, ROW) - falloff(x, 0.0) * falloff(ROW, 0.0);
        Vec2::new(falloff(x, 0.0), second(x) / second(ROW).sqrt())
    };
    let reach = radius as i32;
    let total = (-reach..=reach).map(factors).sum::<Vec2>().length();
    let bloom = Bloom {
        threshold: values.number("threshold"),
        intensity: values.number("intensity"),
        on_art: values.number("on_art"),
        side: side as usize,
        weights: (0..=reach)
            .map(|offset| factors(offset) / total * if offset == 0 { 0.5 } else { 1.0 })
            .collect(),
    };
    Box::new(move |frame, facts| {
        let texels = match (&frame.texels, facts.is_last_step) {
            (Texels::Srgb(texels), true) => Texels::Srgb(bloom.draw(frame, texels)),
            (Texels::Srgb(texels), false) => Texels::Linear(bloom.draw(frame, texels)),
            (Texels::Linear(texels), true) => Texels::Srgb(bloom.draw(frame, texels)),
            (Texels::Linear(texels), false) => Texels::Linear(bloom.draw(frame, texels)),
        };
        WorkingFrame::new(frame.canvas, texels)
    })
}

/// Light on the coarse grid, in rows of whole runs.
struct Cells {
    size: [usize; 2],
    stride: usize,
    light: Vec<Vec4>,
    /// For each row, whether it may have any.
    is_lit: Vec<bool>,
}

impl Cells {
    fn row(&self, y: usize) -> &[Vec4] {
        &self.light[y * self.stride..][..self.size[0]]
    }
}

impl Bloom {
    fn draw<From: Texel, To: Texel>(&self, frame: &WorkingFrame, source: &[From]) -> Vec<To> {
        let mut cells = self.bright(frame, source);
        self.blur(&mut cells);
        self.image(frame, source, &cells)
    }

    fn bright<T: Texel>(&self, frame: &WorkingFrame, source: &[T]) -> Cells {
        let (size, [left, top, width, _]) = (
            frame.canvas.map(|side| side.div_ceil(self.side)),
            frame.rect,
        );
        let stride = size[0].next_multiple_of(RUN);
        let mut cells = Cells {
            size,
            stride,
            light: bytemuck::zeroed_vec(stride * size[1]),
            is_lit: vec![false; size[1]],
        };
        let mut row = vec![T::zeroed(); width.next_multiple_of(LANES)];
        let mut light = vec![Vec4::ZERO; (left + row.len()).max(size[0] * self.side)];
        for (y, texels) in (top..).zip(source.chunks_exact(width)) {
            row[..width].copy_from_slice(texels);
            if excess_light(
                &row,
                self.threshold * 1.002,
                bytemuck::cast_slice_mut(&mut light[left..]),
            ) {
                cells.is_lit[y / self.side] = true;
                let sums = &mut cells.light[y / self.side * stride..][..size[0]];
                for offset in 0..self.side {
                    sums.iter_mut()
                        .zip(light.chunks_exact(self.side))
                        .for_each(|(sum, run)| *sum += run[offset]);
                }
            }
        }
        cells
    }

    fn blur(&self, cells: &mut Cells) {
        let (reach, [columns, rows], stride) = (self.weights.len() - 1, cells.size, cells.stride);
        // Each row's two sums. Rows past the ends repeat the first and the last.
        let mut across: Vec<[Run; 2]> = bytemuck::zeroed_vec(stride / RUN * (rows + 2 * reach));
        let mut padded = vec![Vec4::ZERO; stride + 2 * reach];
        for (y, sums) in across.chunks_exact_mut(stride / RUN).enumerate() {
            let y = y.saturating_sub(reach).min(rows - 1);
            if cells.is_lit[y] {
                let row = cells.row(y);
                padded[..reach].fill(row[0]);
                padded[reach..][..columns].copy_from_slice(row);
                padded[reach + columns..].fill(row[columns - 1]);
                blur_across(bytemuck::cast_slice(&padded), &self.weights, sums);
            }
        }
        cells.is_lit = (0..rows)
            .map(|y| cells.is_lit[y.saturating_sub(reach)..rows.min(y + reach + 1)].contains(&true))
            .collect();
        // Means over the cells, at the glow's strength.
        let gain = self.intensity / (self.side * self.side) as f32;
        for (y, row) in cells
            .light
            .chunks_exact_mut(stride)
            .enumerate()
            .filter(|(y, _)| cells.is_lit[*y])
        {
            blur_down(
                &across[y * stride / RUN..],
                &self.weights,
                gain,
                bytemuck::cast_slice_mut(row),
            );
        }
    }

    fn image<From: Texel, To: Texel>(
        &self,
        frame: &WorkingFrame,
        source: &[From],
        cells: &Cells,
    ) -> Vec<To> {
        let ([width, height], [left, top, own_width, own_height]) = (frame.canvas, frame.rect);
        // The two cells around a pixel's centre, and the second's share.
        let around = |at: usize, count: usize| {
            let position = ((at as f32 + 0.5) / self.side as f32 - 0.5).max(0.0);
            let low = position as usize;
            (low, (low + 1).min(count - 1), position - low as f32)
        };
        let across = Vec::from_iter((0..width).map(|x| around(x, cells.size[0])));
        let padded = width.next_multiple_of(LANES);
        // A row's last run spills into the next, which is written after it.
        let mut texels: Vec<To> = bytemuck::zeroed_vec(width * height + LANES);
        let (mut row, mut colors) = (vec![From::zeroed(); padded], PlanarColors::new(padded));
        // The last even and the last odd row of cells, stretched to the canvas's width.
        let mut stretched = [(); 2].map(|()| (usize::MAX, PlanarColors::new(padded)));
        for y in 0..height {
            let (low, high, blend) = around(y, cells.size[1]);
            let is_own = (top..top + own_height).contains(&y);
            if !(is_own || cells.is_lit[low] || cells.is_lit[high]) {
                continue;
            }
            for index in [low, high] {
                let (held, light) = &mut stretched[index % 2];
                if std::mem::replace(held, index) != index {
                    let cells = cells.row(index);
                    for ([red, green, blue, _], &(low, high, blend)) in
                        light.iter_mut().zip(&across)
                    {
                        [*red, *green, *blue, _] = cells[low].lerp(cells[high], blend).to_array();
                    }
                }
            }
            match is_own {
                true => row[left..][..own_width]
                    .copy_from_slice(&source[(y - top) * own_width..][..own_width]),
                false => row.fill(From::zeroed()),
            }
            let glows = [low, high].map(|index| &stretched[index % 2].1);
            add_glow(
                &row,
                glows,
                blend,
                self.on_art,
                &mut colors,
                &mut texels[y * width..][..padded],
            );
        }
        texels.truncate(width * height);
        texels
    }
}

#[inline(always)]
fn peak([red, green, blue, _]: [f32; 4]) -> f32 {
    greater(greater(red, green), blue)
}

/// Says whether there is any.
#[multiversion(targets("x86_64+avx2"))]
fn excess_light<T: Texel>(row: &[T], threshold: f32, light: &mut [[f32; 4]]) -> bool {
    let mut any = 0;
    for (light, texel) in light.iter_mut().zip(row) {
        let color = texel.decode();
        let share = greater(peak(color) - threshold * color[3], 0.0) / greater(peak(color), 1e-6);
        *light = [color[0] * share, color[1] * share, color[2] * share, 0.0];
        any |= share.to_bits();
    }
    any != 0
}

#[multiversion(targets("x86_64+avx2"))]
fn blur_across(padded: &[f32], weights: &[Vec2], sums: &mut [[Run; 2]]) {
    let reach = weights.len() - 1;
    for (index, sums) in sums.iter_mut().enumerate() {
        let run = |cell: usize| &padded[4 * (index * RUN + cell)..][..4 * RUN];
        let mut totals = [[0.0; 4 * RUN]; 2];
        for (offset, weight) in weights.iter().enumerate() {
            let (before, after) = (run(reach - offset), run(reach + offset));
            for at in 0..4 * RUN {
                totals[0][at] += (before[at] + after[at]) * weight.x;
                totals[1][at] += (before[at] + after[at]) * weight.y;
            }
        }
        *sums = totals;
    }
}

/// `across` starts at the first row that reaches this one.
#[multiversion(targets("x86_64+avx2"))]
fn blur_down(across: &[[Run; 2]], weights: &[Vec2], gain: f32, row: &mut [Run]) {
    let (reach, runs) = (weights.len() - 1, row.len());
    for (index, light) in row.iter_mut().enumerate() {
        let mut total = [0.0; 4 * RUN];
        for (offset, weight) in weights.iter().enumerate() {
            let (above, below) = (
                &across[(reach - offset) * runs + index],
                &across[(reach + offset) * runs + index],
            );
            for at in 0..4 * RUN {
                total[at] += (above[0][at] + below[0][at]) * weight.x
                    + (above[1][at] + below[1][at]) * weight.y;
            }
        }
        light
            .iter_mut()
            .zip(total)
            .for_each(|(light, total)| *light = greater(total * gain, 0.0));
    }
}

/// The glow is `blend` of the way between two rows.
#[multiversion(targets("x86_64+avx2"))]
fn add_glow<From: Texel, To: Texel>(
    row: &[From],
    glows: [&PlanarColors; 2],
    blend: f32,
    on_art: f32,
    colors: &mut PlanarColors,
    into: &mut [To],
) {
    for (([red, green, blue, cover], texel), (low, high)) in colors
        .iter_mut()
        .zip(row)
        .zip(glows[0].iter().zip(glows[1].iter()))
    {
        let mixed = |channel: usize| low[channel] + (high[channel] - low[channel]) * blend;
        let (color, glow) = (texel.decode(), [mixed(0), mixed(1), mixed(2), 0.0]);
        let (alpha, to_white) = (color[3], greater(color[3] - peak(color), 0.0));
        let share = 1.0 - alpha + (to_white + (alpha - to_white) * on_art) * on_art;
        let lit = |channel: usize| color[channel] + glow[channel] * share;
        (*red, *green, *blue, *cover) = (
            lit(0),
            lit(1),
            lit(2),
            alpha + (1.0 - alpha) * lesser(peak(glow), 1.0),
        );
    }
    To::encode(colors, into);
}
