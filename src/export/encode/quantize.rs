//! Choosing a palette: boxes of colours are split along their principal axis, and then refined by k-means.
//!
//! Colours are compared with their alpha multiplied in, as they are seen. The libraries that do this well are under the GPL.

use glam::{DVec4, Mat4, Vec4};
use rayon::prelude::*;

use super::clear;
use super::dither::{Dither, Mix};
use super::encoding::Encoding;
use super::few_colors::ColorMap;
use super::indexed::Indexed;
use crate::pixels::{Alpha, RgbaImage, texels};

const REFINEMENTS: usize = 10;
/// Past this many colours, neighbours are merged before the palette is chosen.
const MOST_POINTS: usize = 1 << 16;
/// One entry in this many goes to the clear pixels that keep the art's edges from fringing.
const CLEAR_SHARE: usize = 32;
/// A pixel repeats its neighbour's entry if that adds less than this share of the mean error, which deflate rewards.
const RUN_TOLERANCE: f32 = 0.9;
/// A mix of two entries must divide the squared error by this.
const LEAST_GAIN: f32 = 1.2;
const DEFAULT_DITHER: f32 = 0.7;

#[derive(Clone, Copy)]
struct Point {
    color: Vec4,
    weight: f32,
}

/// Exact in every visible pixel if they have no more than `most` colours, counting clear as one.
pub fn quantize(mut image: RgbaImage, most: usize, encoding: &Encoding) -> Indexed {
    let is_bled = encoding.may_change_hidden_color() && !encoding.premultiplies;
    let flat = if is_bled {
        clear::edge_color(&image)
    } else {
        [0; 3]
    };
    let border = if is_bled {
        clear::border_pixels(&image)
    } else {
        vec![false; image.pixels().len()]
    };
    let uses_alpha = encoding.alpha != Alpha::Ignored;
    if !uses_alpha {
        image.pixels_mut().for_each(|pixel| pixel[3] = 255);
    }
    let pixels = texels(&image);
    let has_clear = pixels.iter().any(|pixel| pixel[3] == 0);
    let visible = histogram(pixels.iter().copied().filter(|pixel| pixel[3] > 0));
    let bled = histogram(
        pixels
            .iter()
            .zip(&border)
            .filter(|(_, is_border)| **is_border)
            .map(|(pixel, _)| opaque(*pixel)),
    );

    let room = most - usize::from(has_clear);
    let clear_room = room
        .checked_sub(visible.len())
        .unwrap_or(most / CLEAR_SHARE)
        .min(bled.len());
    let strength = encoding.format.dither.unwrap_or(DEFAULT_DITHER);
    // Runs widen the bands that dithering is to hide.
    let run_tolerance = RUN_TOLERANCE * (1.0 - 0.8 * strength);
    let (art, edge) = rayon::join(
        || Palette::new(&visible, room - clear_room, run_tolerance),
        || Palette::new(&bled, clear_room, run_tolerance),
    );
    let flat_index = (art.colors.len() + edge.colors.len()) as u8;

    let width = image.width() as usize;
    let mut indices = vec![flat_index; pixels.len()];
    let rows = indices
        .par_chunks_mut(width)
        .zip(pixels.par_chunks(width).zip(border.par_chunks(width)));
    let dither = Dither {
        pixels,
        width,
        strength,
    };
    rows.enumerate()
        .for_each(|(y, (indices, (pixels, border)))| {
            let mut last = None;
            let row = indices.iter_mut().zip(pixels).zip(border);
            for (x, ((index, &pixel), &is_border)) in row.enumerate() {
                let takes_other = |mix| dither.takes_other([x, y], mix);
                last = (pixel[3] > 0).then(|| art.index_after(pixel, last, takes_other));
                if let Some(own) = last {
                    *index = own;
                } else if is_border && clear_room > 0 {
                    *index =
                        art.colors.len() as u8 + edge.index_after(opaque(pixel), None, |_| None);
                }
            }
        });
    let clear_colors = edge
        .colors
        .iter()
        .map(|color| [color[0], color[1], color[2]])
        .chain(has_clear.then_some(flat));
    let palette = art
        .colors
        .iter()
        .copied()
        .chain(clear_colors.map(|[red, green, blue]| [red, green, blue, 0]));
    Indexed {
        size: image.dimensions().into(),
        palette: palette.collect(),
        indices,
    }
}

fn opaque([red, green, blue, _]: [u8; 4]) -> [u8; 4] {
    [red, green, blue, 255]
}

/// Each colour with its count, in order.
fn histogram(pixels: impl Iterator<Item = [u8; 4]>) -> Vec<([u8; 4], u32)> {
    let mut counts = ColorMap::default();
    pixels.for_each(|pixel| *counts.entry(u32::from_le_bytes(pixel)).or_insert(0) += 1);
    let mut counts: Vec<_> = counts.into_iter().collect();
    counts.sort_unstable();
    counts
        .into_iter()
        .map(|(color, count)| (color.to_le_bytes(), count))
        .collect()
}

pub fn seen(pixel: [u8; 4]) -> Vec4 {
    let color = Vec4::from_array(pixel.map(f32::from));
    (color.truncate() * (color.w / 255.0)).extend(color.w)
}

fn stored(seen: Vec4) -> [u8; 4] {
    // What is nearly opaque must be opaque, or the whole sprite would let the background through.
    let alpha = if seen.w > 252.0 {
        255.0
    } else {
        seen.w.round().max(1.0)
    };
    (seen.truncate() * (255.0 / alpha.min(seen.w + 0.5)))
        .extend(alpha)
        .round()
        .to_array()
        .map(|value| value as u8)
}

struct Palette {
    colors: Vec<[u8; 4]>,
    centers: Vec<Vec4>,
    /// For each colour of the picture.
    nearest: ColorMap<Nearest>,
    tolerance: f32,
}

#[derive(Clone, Copy)]
struct Nearest {
    index: u8,
    /// The square of the entry's distance.
    error: f32,
    mix: Option<Mix>,
}

impl Palette {
    fn new(histogram: &[([u8; 4], u32)], size: usize, run_tolerance: f32) -> Self {
        let is_exact = histogram.len() <= size;
        let colors: Vec<[u8; 4]> = match size {
            0 => Vec::new(),
            _ if is_exact => histogram.iter().map(|(color, _)| *color).collect(),
            _ => choose(points(histogram), size)
                .into_iter()
                .map(stored)
                .collect(),
        };
        let centers: Vec<Vec4> = colors.iter().copied().map(seen).collect();
        let search = Search::new(&centers);
        let find = |(index, &(color, _)): (usize, &([u8; 4], u32))| {
            let (index, error) = if is_exact {
                (index, 0.0)
            } else {
                search.nearest(seen(color))
            };
            let stays_opaque =
                |mix: &Mix| color[3] < 255 || colors[usize::from(mix.other)][3] == 255;
            let mix = (error > 0.0).then(|| search.mix(&centers, seen(color), index));
            let nearest = Nearest {
                index: index as u8,
                error,
                mix: mix.flatten().filter(stays_opaque),
            };
            (u32::from_le_bytes(color), nearest)
        };
        let found: Vec<_> = histogram
            .par_iter()
            .enumerate()
            .filter(|_| size > 0)
            .map(find)
            .collect();
        let (errors, count) = found.iter().zip(histogram).fold(
            (0.0, 1.0),
            |(errors, total), ((_, Nearest { error, .. }), (_, count))| {
                (
                    errors + f64::from(*error) * f64::from(*count),
                    total + f64::from(*count),
                )
            },
        );
        Self {
            colors,
            centers,
            nearest: found.into_iter().collect(),
            tolerance: run_tolerance * (errors / count) as f32,
        }
    }

    fn index_after(
        &self,
        pixel: [u8; 4],
        last: Option<u8>,
        takes_other: impl Fn(Mix) -> Option<bool>,
    ) -> u8 {
        let Nearest { index, error, mix } = self.nearest[&u32::from_le_bytes(pixel)];
        if let Some(mix) = mix
            && let Some(takes_other) = takes_other(mix)
        {
            return if takes_other { mix.other } else { index };
        }
        let will_do = |&last: &u8| {
            last != index
                && (pixel[3] < 255 || self.colors[usize::from(last)][3] == 255)
                && self.centers[usize::from(last)].distance_squared(seen(pixel))
                    < error + self.tolerance
        };
        last.filter(will_do).unwrap_or(index)
    }
}

fn points(histogram: &[([u8; 4], u32)]) -> Vec<Point> {
    let mut points: Vec<_> = histogram
        .iter()
        .map(|&(color, count)| Point {
            color: seen(color),
            weight: count as f32,
        })
        .collect();
    let mut step = 1.0;
    while points.len() > MOST_POINTS {
        step *= 2.0;
        let cell = |point: &Point| (point.color / step).to_array().map(|value| value as u8);
        points.sort_by_cached_key(cell);
        points = points
            .chunk_by(|one, next| cell(one) == cell(next))
            .map(mean)
            .collect();
    }
    points
}

fn mean(points: &[Point]) -> Point {
    let weight: f64 = points.iter().map(|point| f64::from(point.weight)).sum();
    let sum: DVec4 = points
        .iter()
        .map(|point| point.color.as_dvec4() * f64::from(point.weight))
        .sum();
    Point {
        color: (sum / weight).as_vec4(),
        weight: weight as f32,
    }
}

fn choose(mut points: Vec<Point>, size: usize) -> Vec<Vec4> {
    // Each box with the best place to split it, and the error that this would save.
    let mut boxes = vec![(0..points.len(), best_split(&mut points))];
    while boxes.len() < size {
        let best =
            (0..boxes.len()).max_by(|&one, &other| boxes[one].1.1.total_cmp(&boxes[other].1.1));
        let Some(best) = best.filter(|&best| boxes[best].1.1 > 0.0) else {
            break;
        };
        let (range, (at, _)) = boxes.swap_remove(best);
        for half in [range.start..range.start + at, range.start + at..range.end] {
            boxes.push((half.clone(), best_split(&mut points[half])));
        }
    }
    let mut centers: Vec<Vec4> = boxes
        .into_iter()
        .map(|(range, _)| mean(&points[range]).color)
        .collect();
    for _ in 0..REFINEMENTS {
        let search = Search::new(&centers);
        let owners: Vec<usize> = points
            .par_iter()
            .map(|point| search.nearest(point.color).0)
            .collect();
        let mut sums = vec![(DVec4::ZERO, 0.0); centers.len()];
        for (point, owner) in points.iter().zip(owners) {
            sums[owner].0 += point.color.as_dvec4() * f64::from(point.weight);
            sums[owner].1 += f64::from(point.weight);
        }
        for (center, (sum, weight)) in centers
            .iter_mut()
            .zip(sums)
            .filter(|(_, (_, weight))| *weight > 0.0)
        {
            *center = (sum / weight).as_vec4();
        }
    }
    centers
}

/// Sorts the points along their principal axis, and finds where a cut saves the most squared error.
fn best_split(points: &mut [Point]) -> (usize, f32) {
    let Point {
        color: center,
        weight: total,
    } = mean(points);
    let spread = points.iter().fold(Mat4::ZERO, |sum, point| {
        let offset = point.color - center;
        let weighted = offset * (point.weight / total);
        sum + Mat4::from_cols(
            offset * weighted.x,
            offset * weighted.y,
            offset * weighted.z,
            offset * weighted.w,
        )
    });
    let axis = (0..8).fold(Vec4::new(0.6, 0.55, 0.45, 0.4), |axis, _| {
        (spread * axis).normalize_or(axis)
    });
    points.sort_by(|one, other| one.color.dot(axis).total_cmp(&other.color.dot(axis)));
    let (mut best, mut sum, mut weight) = ((0, 0.0), DVec4::ZERO, 0.0);
    for (index, point) in points[..points.len() - 1].iter().enumerate() {
        sum += (point.color - center).as_dvec4() * f64::from(point.weight);
        weight += f64::from(point.weight);
        let saved = (sum.length_squared() * f64::from(total)
            / (weight * (f64::from(total) - weight).max(0.5))) as f32;
        if saved > best.1 {
            best = (index + 1, saved);
        }
    }
    best
}

/// Centres sorted by the sum of their channels, which bounds their distance from a colour.
struct Search(Vec<(f32, Vec4, usize)>);

impl Search {
    fn new(centers: &[Vec4]) -> Self {
        let mut sorted: Vec<_> = centers
            .iter()
            .zip(0..)
            .map(|(&center, index)| (center.element_sum() / 2.0, center, index))
            .collect();
        sorted.sort_by(|one, other| one.0.total_cmp(&other.0));
        Self(sorted)
    }

    /// The centre that lies beyond `color` as seen from its `nearest`, if mixing the two comes nearer.
    fn mix(&self, centers: &[Vec4], color: Vec4, nearest: usize) -> Option<Mix> {
        let miss = color - centers[nearest];
        let beyond = [1.0, 3.0, 7.0].into_iter();
        let mut others = beyond.map(|factor| self.nearest(color + miss * factor).0);
        let other = others.find(|&other| other != nearest)?;
        let way = centers[other] - centers[nearest];
        let share = miss.dot(way) / way.length_squared();
        (LEAST_GAIN * (miss - way * share).length_squared() < miss.length_squared()).then(|| Mix {
            other: other as u8,
            share,
            gap: way.length(),
        })
    }

    /// The nearest centre's index, and the square of its distance.
    fn nearest(&self, color: Vec4) -> (usize, f32) {
        let along = color.element_sum() / 2.0;
        let (below, above) = self
            .0
            .split_at(self.0.partition_point(|center| center.0 < along));
        let mut best = (0, f32::MAX);
        let mut visit = |&(place, center, index): &(f32, Vec4, usize)| {
            let distance = center.distance_squared(color);
            if distance < best.1 {
                best = (index, distance);
            }
            (place - along).powi(2) < best.1
        };
        let _ = above.iter().all(&mut visit);
        let _ = below.iter().rev().all(&mut visit);
        best
    }
}
