//! Resizing any plane: for `scale`, for resolutions and for mip levels.

use std::sync::LazyLock;

use glam::{Vec3, Vec4};
use image::RgbaImage;
use rayon::prelude::*;

use super::color::{linear_to_srgb, srgb_to_linear};
use super::plane::{Alpha, Content};

/// Enough steps of linear light that every sRGB byte has some of its own.
const LINEAR_STEPS: usize = 16_383;
/// Keeps the colour of an area that is wholly clear, and counts for nothing beside a visible pixel.
const LEAST_WEIGHT: f32 = 1e-6;

static DECODE: LazyLock<[f32; 256]> =
    LazyLock::new(|| std::array::from_fn(|byte| srgb_to_linear(byte as f32 / 255.0)));
static ENCODE: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let byte = |step| (linear_to_srgb(step as f32 / LINEAR_STEPS as f32) * 255.0).round() as u8;
    (0..=LINEAR_STEPS).map(byte).collect()
});

#[derive(Clone, Copy, PartialEq)]
pub enum Kernel {
    Nearest,
    /// The mean of the area that a pixel covers, which never reaches past it.
    Area,
    /// Catmull-Rom.
    Cubic,
}

/// The source pixels of one output pixel along one axis.
struct Taps {
    first: usize,
    weights: Vec<f32>,
}

pub fn resize(
    image: &RgbaImage,
    size: [u32; 2],
    content: Content,
    alpha: Alpha,
    kernel: Kernel,
) -> RgbaImage {
    let [width, height] = size;
    if kernel == Kernel::Nearest {
        let source = |at: u32, from: u32, to: u32| (2 * at + 1) * from / (2 * to);
        return RgbaImage::from_fn(width, height, |x, y| {
            image[(
                source(x, image.width(), width),
                source(y, image.height(), height),
            )]
        });
    }
    let (columns, rows) = (
        taps(image.width(), width, kernel),
        taps(image.height(), height, kernel),
    );
    let plain: [f32; 256] = std::array::from_fn(|byte| byte as f32 / 255.0);
    let values = if content == Content::Color {
        &*DECODE
    } else {
        &plain
    };
    let is_weighted = content != Content::Data && alpha != Alpha::Ignored;
    let decode = |&pixel: &[u8; 4]| {
        let [red, green, blue, alpha] = pixel.map(usize::from);
        let color = Vec3::new(values[red], values[green], values[blue]);
        let weight = plain[alpha].max(LEAST_WEIGHT);
        (if is_weighted { color * weight } else { color }).extend(weight)
    };
    let (table, byte) = (&*ENCODE, |value: f32| (value * 255.0 + 0.5) as u8);
    let encode = |sum: Vec4| {
        let color = if is_weighted {
            sum.truncate() / sum.w
        } else {
            sum.truncate()
        };
        let [red, green, blue] = match content {
            Content::Color => color.to_array().map(|value| {
                table[((value * LINEAR_STEPS as f32 + 0.5) as usize).min(LINEAR_STEPS)]
            }),
            Content::Normal => ((color * 2.0 - 1.0).normalize_or(Vec3::Z) * 0.5 + 0.501)
                .to_array()
                .map(byte),
            Content::Data => color.to_array().map(byte),
        };
        [red, green, blue, byte(sum.w)]
    };

    let (pixels, stride) = (image.as_raw().as_chunks::<4>().0, image.width() as usize);
    let mut resized = RgbaImage::new(width, height);
    let lines = resized
        .as_chunks_mut::<4>()
        .0
        .par_chunks_exact_mut(width as usize);
    lines.zip(&rows).with_min_len(16).for_each_init(
        || vec![Vec4::ZERO; stride],
        |sums, (line, rows)| {
            sums.fill(Vec4::ZERO);
            for (row, &weight) in pixels
                .chunks_exact(stride)
                .skip(rows.first)
                .zip(&rows.weights)
            {
                for (sum, pixel) in sums.iter_mut().zip(row) {
                    *sum += decode(pixel) * weight;
                }
            }
            for (pixel, taps) in line.iter_mut().zip(&columns) {
                let terms = sums[taps.first..].iter().zip(&taps.weights);
                *pixel = encode(terms.map(|(sum, weight)| sum * weight).sum());
            }
        },
    );
    resized
}

fn taps(from: u32, to: u32, kernel: Kernel) -> Vec<Taps> {
    let step = f64::from(from) / f64::from(to);
    let of_pixel = |index: u32| {
        let center = (f64::from(index) + 0.5) * step;
        let radius = if kernel == Kernel::Area {
            step / 2.0
        } else {
            2.0 * step.max(1.0)
        };
        let sources =
            (center - radius).max(0.0) as u32..((center + radius).ceil() as u32).min(from);
        let weight = |at: u32| match (kernel, f64::from(at)) {
            (Kernel::Area, at) => (at + 1.0).min(center + radius) - at.max(center - radius),
            (_, at) => catmull_rom((at + 0.5 - center).abs() / step.max(1.0)),
        };
        let total: f64 = sources.clone().map(weight).sum();
        Taps {
            first: sources.start as usize,
            weights: sources.map(|at| (weight(at) / total) as f32).collect(),
        }
    };
    (0..to).map(of_pixel).collect()
}

fn catmull_rom(distance: f64) -> f64 {
    match distance {
        ..1.0 => (1.5 * distance - 2.5) * distance * distance + 1.0,
        ..2.0 => ((2.5 - 0.5 * distance) * distance - 4.0) * distance + 2.0,
        _ => 0.0,
    }
}

/// Every mip level below `image`, down to one pixel.
pub fn mip_chain(image: &RgbaImage, content: Content, alpha: Alpha) -> Vec<RgbaImage> {
    let mut levels: Vec<RgbaImage> = Vec::new();
    for _ in 0..image.width().max(image.height()).ilog2() {
        let above = levels.last().unwrap_or(image);
        let size = [above.width(), above.height()].map(|side| (side / 2).max(1));
        levels.push(resize(above, size, content, alpha, Kernel::Area));
    }
    if let Alpha::Cutoff(cutoff) = alpha {
        let least = (cutoff * 255.0).ceil().clamp(1.0, 255.0) as u8;
        let passing = image.pixels().filter(|pixel| pixel[3] >= least).count();
        let share = passing as f64 / image.pixels().len() as f64;
        levels
            .iter_mut()
            .for_each(|level| keep_coverage(level, least, share));
    }
    levels
}

/// Scales alpha so that `share` of the pixels have at least `least`, after Castaño's "Computing Alpha Mipmaps".
/// An even pattern leaves many pixels equal, and of those an even scatter passes.
fn keep_coverage(level: &mut RgbaImage, least: u8, share: f64) {
    let mut counts = [0_usize; 256];
    level
        .pixels()
        .for_each(|pixel| counts[usize::from(pixel[3])] += 1);
    let mut wanted = (share * level.pixels().len() as f64).round() as usize;
    let mut pivot = 255;
    while pivot > 1 && counts[pivot] < wanted {
        wanted -= counts[pivot];
        pivot -= 1;
    }
    let passing_ties = wanted as f64 / counts[pivot].max(1) as f64;
    let mut ties = 0.0_f64;
    for pixel in level.pixels_mut() {
        let alpha = usize::from(pixel[3]);
        let passes = alpha > pivot
            || (alpha == pivot && {
                ties += 1.0;
                (ties * 0.618_033_988_749_895).fract() < passing_ties
            });
        let scaled = (alpha * usize::from(least) / pivot).min(255) as u8;
        // Clear of the cutoff, so that a block encoder's error does not cross it.
        pixel[3] = if passes {
            scaled.max(least.saturating_add(8))
        } else {
            scaled.min(least.saturating_sub(9))
        };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn stripes(colors: [[u8; 4]; 2]) -> RgbaImage {
        RgbaImage::from_fn(64, 48, |x, _| colors[x as usize % 2].into())
    }

    #[test]
    fn mips_mix_colour_in_linear_light_by_alpha_and_data_as_it_is_stored() {
        let first =
            |colors, content| mip_chain(&stripes(colors), content, Alpha::Blend)[0][(3, 3)].0;
        let black_and_white = [[0, 0, 0, 255], [255; 4]];
        assert_eq!(first(black_and_white, Content::Color), [188, 188, 188, 255]);
        assert_eq!(first(black_and_white, Content::Data), [128, 128, 128, 255]);
        assert_eq!(
            first([[255, 0, 0, 255], [0, 255, 0, 0]], Content::Color),
            [255, 0, 0, 128]
        );
        assert_eq!(
            first([[218, 128, 218, 255], [37, 127, 218, 255]], Content::Normal),
            [128, 128, 255, 255]
        );
    }

    #[test]
    fn a_flat_colour_stays_exact_at_every_size() {
        for byte in 0..=255 {
            let flat = RgbaImage::from_pixel(7, 5, [byte, 255 - byte, 1, 255].into());
            let mut sizes = mip_chain(&flat, Content::Color, Alpha::Blend);
            sizes.push(resize(
                &flat,
                [10, 3],
                Content::Color,
                Alpha::Blend,
                Kernel::Cubic,
            ));
            assert!(
                sizes
                    .iter()
                    .flat_map(|size| size.pixels())
                    .all(|pixel| *pixel == flat[(0, 0)])
            );
        }
    }

    #[test]
    fn a_fence_keeps_its_coverage_in_every_level() {
        let fence = RgbaImage::from_fn(128, 128, |x, _| {
            [9, 9, 9, if x % 8 < 2 { 255 } else { 0 }].into()
        });
        for level in &mip_chain(&fence, Content::Color, Alpha::Cutoff(0.5))[..4] {
            let share = level.pixels().filter(|pixel| pixel[3] > 127).count() as f32
                / level.pixels().len() as f32;
            assert!((share - 0.25).abs() < 0.03, "{share}");
        }
    }
}
