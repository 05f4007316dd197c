//! `outline.wgsl` on the CPU: a separable distance transform, which that file's comments explain.
//!
//! `Shape::covers` is the shader's `cover`, `Seeds::new` its passes over rows and blocks, and `stroke_row` its searches.

use std::array::from_fn;

use glam::Vec4;
use multiversion::multiversion;
use rayon::prelude::*;

use super::behaviour::{CpuKernel, FrameFacts};
use crate::pixels::AlphaSummary;
use crate::pixels::texel::{BlendQueue, Texel, lesser};
use crate::pixels::working::{MIN_PARALLEL_PIXELS, Texels, WorkingFrame};
use crate::shader::{Value, Values};

/// The columns that are searched together, and the rows of a block.
const LANES: usize = 8;
/// `cover` looks this far.
const MARGIN: usize = 2;
/// The cover of a wholly covered pixel.
const FULL: u16 = 63;
/// A seed is this times its distance along the row, plus how far its cover falls short.
const STEP_COST: u16 = 64;
const NO_SEED: u16 = u16::MAX;
/// A pixel's cover is in the low bits of a word, then this flag, and in the high byte how much of the stroke shows behind it.
const HAZE: u16 = 128;

#[derive(Clone, Copy, PartialEq)]
enum Brush {
    Round,
    Square,
    Diamond,
    Cross,
}

struct Outline {
    /// Outwards and inwards from the edge, for each side that has a stroke.
    widths: [Option<f32>; 2],
    softness: f32,
    paint: Vec4,
    brush: Brush,
    only: bool,
    is_smooth: bool,
    threshold: Option<f32>,
}

pub fn kernel(values: &Values) -> CpuKernel {
    let width = values.number("width");
    let brushes = [
        ("square", Brush::Square),
        ("diamond", Brush::Diamond),
        ("cross", Brush::Cross),
    ];
    let [crisp, smooth] = [false, true].map(|is_smooth| {
        let half = if is_smooth {
            width / 2.0
        } else {
            (width / 2.0).ceil()
        };
        let color = match values.get("color") {
            Some(Value::Color(color)) => Vec4::from(color.linear()),
            _ => Vec4::ZERO,
        };
        Outline {
            widths: match () {
                () if values.is("position", "inside") => [None, Some(width)],
                () if values.is("position", "center") => [Some(half), Some(width - half)],
                () => [Some(width), None],
            },
            softness: values.number("softness"),
            paint: color.with_w(1.0) * color.w,
            brush: brushes
                .iter()
                .find(|(name, _)| values.is("shape", name))
                .map_or(Brush::Round, |named| named.1),
            only: values.toggle("only") == Some(true),
            is_smooth,
            threshold: values.get("threshold").map(|_| values.number("threshold")),
        }
    });
    let antialias = values.toggle("antialias");
    Box::new(move |frame, facts| {
        let outline = if antialias.unwrap_or(!facts.style.has_hard_edges) {
            &smooth
        } else {
            &crisp
        };
        let texels = match &frame.texels {
            Texels::Srgb(texels) => Texels::Srgb(outline.draw(frame, texels, facts)),
            Texels::Linear(texels) => Texels::Linear(outline.draw(frame, texels, facts)),
        };
        WorkingFrame::new(frame.canvas, texels)
    })
}

impl Outline {
    fn draw<T: Texel>(&self, frame: &WorkingFrame, source: &[T], facts: FrameFacts) -> Vec<T> {
        let width = frame.canvas[0];
        let radius =
            (self.widths.into_iter().flatten().fold(0.0, f32::max) + self.softness).ceil() as usize;
        // With this much between rows, each can be searched past its ends and find nothing of the next.
        let stride = (width + radius.max(MARGIN)).next_multiple_of(LANES);
        let covers = Shape::new(self, frame, source, stride, facts).covers();
        let seeds = [0, 1].map(|side| {
            Some((
                self.widths[side]?,
                Seeds::new(&covers, stride, radius, side == 1),
            ))
        });

        let mut texels = frame.on_canvas(source);
        let band = (MIN_PARALLEL_PIXELS / 4 / width).max(1);
        texels
            .par_chunks_mut(band * width)
            .enumerate()
            .for_each(|(index, texels)| {
                let (rows, mut blends) = (texels.len() / width, BlendQueue::new(texels));
                let mut strokes = [(); 2].map(|()| vec![0.0; width.next_multiple_of(LANES)]);
                for (row, y) in (0..rows).zip(MARGIN + index * band..) {
                    for (stroke, seeds) in strokes.iter_mut().zip(&seeds) {
                        if let Some((width, seeds)) = seeds {
                            stroke_row(self, *width, seeds, y, stroke);
                        }
                    }
                    self.image(
                        &mut blends,
                        row * width,
                        &covers[y * stride..][..width],
                        &strokes,
                    );
                }
            });
        texels
    }

    /// For the row of the pixels from `start` on.
    fn image<T: Texel>(
        &self,
        blends: &mut BlendQueue<T>,
        start: usize,
        covers: &[u16],
        [outers, inners]: &[Vec<f32>; 2],
    ) {
        let [widest_fringe, widest_inner] = self
            .widths
            .map(|width| width.map_or(0.0, |width| (width + self.softness).min(1.0)));
        for ((at, &cover), (&outer, &inner)) in (start..).zip(covers).zip(outers.iter().zip(inners))
        {
            let is_solid = cover != 0 && cover & HAZE == 0;
            let is_untouched = if is_solid {
                cover >> 8 == 0 && inner == 0.0
            } else {
                outer == 0.0
            };
            if is_untouched && !self.only {
                continue;
            }
            // How much of the pixel the stroke lies over, and how much of the stroke shows.
            let (over, shown) = if is_solid {
                let (gap, inner) = (f32::from(cover >> 8) / 255.0, inner * widest_inner);
                (inner, inner * (1.0 - gap) + lesser(gap, widest_fringe))
            } else if cover == 0 {
                (0.0, outer * (1.0 - blends.opacity(at)))
            } else {
                let over_haze = outer * (1.0 - f32::from(cover & FULL) / f32::from(FULL));
                (over_haze, over_haze)
            };
            blends.blend(
                at,
                if self.only {
                    0.0
                } else {
                    1.0 - over * self.paint.w
                },
                self.paint * shown,
            );
        }
    }

    #[inline(always)]
    fn seed_distances(&self, seeds: [u16; LANES], dy: usize) -> [f32; LANES] {
        let (dx, dy) = (seeds.map(|seed| f32::from(seed / STEP_COST)), dy as f32);
        let bias = if self.is_smooth { 0.0 } else { 0.75 };
        let brush: [f32; LANES] = match self.brush {
            Brush::Round => from_fn(|at| (dx[at] * dx[at] + (dy * dy + bias)).sqrt()),
            Brush::Square => from_fn(|at| if dx[at] > dy { dx[at] } else { dy }),
            Brush::Diamond => from_fn(|at| dx[at] + dy),
            Brush::Cross => from_fn(|at| if dx[at] * dy == 0.0 { dx[at] + dy } else { 1e6 }),
        };
        from_fn(|at| brush[at] - 1.0 + f32::from(seeds[at] & FULL) * (1.0 / f32::from(FULL)))
    }
}

/// The canvas's alphas, in rows of `stride` with clear pixels around them.
struct Shape {
    alphas: Vec<u8>,
    stride: usize,
    width: usize,
    solid: i32,
    /// The least alpha of the body, if there is haze around one.
    body: Option<i32>,
    is_smooth: bool,
    alpha_is_coverage: bool,
}

impl Shape {
    fn new<T: Texel>(
        outline: &Outline,
        frame: &WorkingFrame,
        source: &[T],
        stride: usize,
        facts: FrameFacts,
    ) -> Self {
        let [left, top, width, _] = frame.rect;
        let own = Vec::from_iter(source.iter().map(|texel| texel.alpha()));
        let summary = if facts.alpha_is_coverage {
            AlphaSummary::SOLID
        } else {
            AlphaSummary::of(&own, width)
        };
        let mut alphas = vec![0; stride * (frame.canvas[1] + 2 * MARGIN)];
        for (to, from) in alphas
            .chunks_exact_mut(stride)
            .skip(MARGIN + top)
            .zip(own.chunks_exact(width))
        {
            to[left..][..width].copy_from_slice(from);
        }
        let peak = f32::from(summary.peak) / 255.0;
        let solid = outline.threshold.map_or(peak * 25.5 + 0.94, |threshold| {
            (threshold * 255.0 - 0.01).ceil()
        });
        Self {
            alphas,
            stride,
            width: frame.canvas[0],
            solid: (solid as i32).max(1),
            body: (summary.has_haze && outline.threshold.is_none())
                .then_some((peak * 250.0) as i32),
            is_smooth: outline.is_smooth,
            alpha_is_coverage: facts.alpha_is_coverage,
        }
    }

    /// Laid out as the alphas are.
    fn covers(&self) -> Vec<u16> {
        let solid = self.solid as u8;
        let mut covers = Vec::from_iter(
            self.alphas
                .iter()
                .map(|&alpha| if alpha >= solid { FULL } else { 0 }),
        );
        // Only partial alpha needs a closer look, and beside haze also what is clear.
        let least = if self.body.is_some() { 0 } else { solid };
        let is_partial = |alpha: &u8| alpha.wrapping_sub(least) < 255 - least;
        for start in
            (MARGIN * self.stride..covers.len() - MARGIN * self.stride).step_by(self.stride)
        {
            for at in (start..start + self.width).step_by(LANES) {
                let run = &self.alphas[at..at + LANES];
                if run.iter().fold(false, |any, alpha| any | is_partial(alpha)) {
                    for (at, _) in (at..start + self.width)
                        .zip(run)
                        .filter(|(_, alpha)| is_partial(alpha))
                    {
                        covers[at] = self.cover(at);
                    }
                }
            }
        }
        covers
    }

    fn headings(&self) -> [isize; 4] {
        [1, self.stride as isize, -1, -(self.stride as isize)]
    }

    fn alpha_at(&self, at: usize, offset: isize) -> i32 {
        self.alphas[at.wrapping_add_signed(offset)].into()
    }

    /// The least and the greatest alpha of a pixel's neighbours.
    fn around(&self, at: usize) -> (i32, i32) {
        let [right, below, left, above] = self.headings().map(|heading| self.alpha_at(at, heading));
        (
            right.min(below).min(left).min(above),
            right.max(below).max(left).max(above),
        )
    }

    /// Haze is a soft shadow or glow, which fades to nothing in some direction. Glass ends in an edge in all four.
    fn is_haze(&self, at: usize, alpha: i32, body: i32) -> bool {
        let fades = |heading: isize| {
            let (mut offset, mut next, mut fall) = (0, alpha, 0);
            while (self.solid..body).contains(&next) {
                offset += heading;
                let last = std::mem::replace(&mut next, self.alpha_at(at, offset));
                if next > last + 24 || (last - next > 2 * fall + 20 && offset != heading) {
                    return false;
                }
                fall = (last - next).max(0);
            }
            (1..self.solid).contains(&next) && self.around(at.wrapping_add_signed(offset)).0 > 0
        };
        alpha < self.solid || (alpha < body && self.headings().into_iter().any(fades))
    }

    fn cover(&self, at: usize) -> u16 {
        let (alpha, solid, full) = (self.alpha_at(at, 0), self.solid, i32::from(FULL));
        let (lowest, highest) = self.around(at);
        if let Some(body) = self.body.filter(|&body| self.is_haze(at, alpha, body)) {
            if highest < body || !self.is_smooth {
                return HAZE;
            }
            return HAZE
                | ((alpha - lowest) * full / (highest - lowest).max(1)).clamp(0, full) as u16;
        }
        let (lowest, highest) = (lowest.min(alpha), highest.max(alpha));
        let (mut interior, mut is_fringe) = (highest, self.alpha_is_coverage);
        for heading in self.headings() {
            let (near, far) = (self.alpha_at(at, heading), self.alpha_at(at, 2 * heading));
            interior = interior.max(far);
            is_fringe |= (near < solid) | ((near < alpha) & (far < solid));
        }
        if !(is_fringe && self.is_smooth) {
            return FULL;
        }
        let whole = if self.alpha_is_coverage {
            255
        } else {
            interior
        };
        let is_gentle = lowest > 0 && highest - lowest < 2 * solid;
        let (part, of) = if is_gentle {
            (alpha - solid + 1, (highest - alpha).max(1))
        } else {
            (alpha, whole)
        };
        ((part * full / of).clamp(1, full) | ((whole - alpha) * 255 / whole) << 8) as u16
    }
}

/// For each pixel, the nearest one of its row that is in the shape, or for the inner side out of it.
struct Seeds {
    rows: Vec<[u16; LANES]>,
    /// The least distance along the row in each run of `LANES` rows.
    blocks: Vec<[u16; LANES]>,
    runs_in_row: usize,
    radius: usize,
}

impl Seeds {
    fn new(covers: &[u16], stride: usize, radius: usize, is_inner: bool) -> Self {
        let seed = |cover: &u16| {
            let shortfall = if is_inner {
                cover & FULL
            } else {
                FULL - (cover & FULL)
            };
            if shortfall == FULL {
                NO_SEED
            } else {
                shortfall
            }
        };
        let mut seeds = Vec::from_iter(covers.iter().map(seed));
        // Each round doubles the distance that has been searched.
        for step in (0..)
            .map(|round| 1 << round)
            .take_while(|&step| step <= radius)
        {
            let (before, cost) = (seeds.clone(), STEP_COST.saturating_mul(step as u16));
            let reach =
                |(seed, other): (&mut u16, &u16)| *seed = other.saturating_add(cost).min(*seed);
            seeds.iter_mut().zip(&before[step..]).for_each(reach);
            seeds[step..].iter_mut().zip(&before).for_each(reach);
        }
        let mut blocks = vec![NO_SEED; seeds.len().div_ceil(stride * LANES) * stride];
        for (block, rows) in blocks
            .chunks_exact_mut(stride)
            .zip(seeds.chunks(stride * LANES))
        {
            for row in rows.chunks_exact(stride) {
                block
                    .iter_mut()
                    .zip(row)
                    .for_each(|(least, seed)| *least = (seed & !FULL).min(*least));
            }
        }
        Self {
            rows: seeds.as_chunks().0.into(),
            blocks: blocks.as_chunks().0.into(),
            runs_in_row: stride / LANES,
            radius,
        }
    }
}

/// How much of each pixel of row `y` lies in one side's stroke.
#[multiversion(targets("x86_64+avx2"))]
fn stroke_row(outline: &Outline, width: f32, seeds: &Seeds, y: usize, strokes: &mut [f32]) {
    let (reach, enough, softness) = (width + outline.softness, width - 1.0, outline.softness);

    let rows = y.saturating_sub(seeds.radius)
        ..(y + seeds.radius + 1).min(seeds.rows.len() / seeds.runs_in_row);
    let (own, first, last) = (y / LANES, rows.start / LANES, (rows.end - 1) / LANES);
    for (column, strokes) in strokes.as_chunks_mut::<LANES>().0.iter_mut().enumerate() {
        let mut nearest = outline
            .seed_distances(seeds.rows[y * seeds.runs_in_row + column], 0)
            .map(|distance| lesser(distance, reach));
        for turn in 0..=2 * (own - first).max(last - own) {
            let block = if turn % 2 == 0 {
                own + turn / 2
            } else {
                own.wrapping_sub(turn.div_ceil(2))
            };
            if !(first..=last).contains(&block) {
                continue;
            }
            let near = rows.start.max(block * LANES)..rows.end.min((block + 1) * LANES);
            let best = outline.seed_distances(
                seeds.blocks[block * seeds.runs_in_row + column],
                y.abs_diff(y.clamp(near.start, near.end - 1)),
            );
            if (0..LANES).fold(false, |any, at| {
                any | ((best[at] < nearest[at]) & (nearest[at] > enough))
            }) {
                for row in near {
                    let found = outline.seed_distances(
                        seeds.rows[row * seeds.runs_in_row + column],
                        y.abs_diff(row),
                    );
                    nearest = from_fn(|at| lesser(found[at], nearest[at]));
                }
            }
        }
        *strokes = from_fn(|at| {
            let fade = lesser((reach - nearest[at]) / (1.0 + softness), 1.0);
            let soft = fade + (fade * fade - fade) * lesser(softness, 1.0);
            let is_full = !outline.is_smooth & (width - nearest[at] > 0.5);
            if is_full {
                1.0
            } else if outline.is_smooth | (softness > 0.0) {
                soft
            } else {
                0.0
            }
        });
    }
}
