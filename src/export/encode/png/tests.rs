use std::io::{Cursor, Read};

use image::AnimationDecoder;
use image::codecs::png::PngDecoder;

use super::*;
use crate::random::Random;

/// Decodes with every checksum checked.
fn decode(bytes: &[u8]) -> RgbaImage {
    let mut options = png::DecodeOptions::default();
    options.set_ignore_adler32(false);
    let mut decoder = png::Decoder::new_with_options(Cursor::new(bytes), options);
    decoder.set_transformations(png::Transformations::ALPHA);
    let mut reader = decoder.read_info().unwrap();
    let mut image = RgbaImage::new(reader.info().width, reader.info().height);
    reader.next_frame(&mut image).unwrap();
    reader.finish().unwrap();
    image
}

fn noise(x: u32, y: u32) -> [u8; 4] {
    let mixed = (u64::from(x) << 32 | u64::from(y + 1)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    (((mixed ^ mixed >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9) >> 32) as u32).to_le_bytes()
}

type Art = fn(u32, u32) -> [u8; 4];

const SHADED: Art = |x, y| {
    let [grain, ..] = noise(x, y);
    [x + y, 2 * x + u32::from(grain % 3), x * y / 64, y].map(|value| value as u8)
};

const KINDS: [Art; 6] = [
    noise,
    SHADED,
    |_, _| [0; 4],
    |x, y| noise(x / 7, y / 5),
    |x, y| noise(x % 37, y % 3),
    // Values so unevenly common that their codes must be shortened.
    |x, y| {
        [
            u32::from_le_bytes(noise(x, y)).leading_zeros() as u8,
            x as u8 & 1,
            0,
            9,
        ]
    },
];

#[test]
fn every_kind_and_size_of_picture_comes_back_exactly() {
    for (width, height) in [
        (1, 1),
        (2, 1),
        (1, 70),
        (3, 3),
        (67, 41),
        (700, 400),
        (9000, 20),
    ] {
        for (index, art) in KINDS.iter().enumerate() {
            let mut image = RgbaImage::from_fn(width, height, |x, y| art(x, y).into());
            assert!(
                decode(&encode(&image)) == image,
                "{index} at {width} x {height}"
            );
            image.pixels_mut().for_each(|pixel| pixel[3] = 255);
            assert!(
                decode(&encode(&image)) == image,
                "opaque {index} at {width} x {height}"
            );
        }
    }
}

#[test]
fn runs_of_any_length_at_any_period_come_back_exactly() {
    for seed in 0..300 {
        let [width, height, period, run] = noise(seed, 0).map(|byte| u32::from(byte) + 1);
        let art = |x: u32, y: u32| {
            let is_flaw = noise(x + seed, y)[0] < 2;
            noise(x % period / run.min(90), y / 3 + u32::from(is_flaw))
        };
        let image = RgbaImage::from_fn(width, height.div_ceil(8), |x, y| art(x, y).into());
        let shape = Shape {
            period: Some(period),
            ..Shape::rgba(image.dimensions().into())
        };
        let bytes =
            Draft::new(shape, None, |rows, strip| copy_rows(&image, rows, strip)).into_png();
        assert!(decode(&bytes) == image, "seed {seed}");
    }
}

/// Pixels that each copy a run from a usual place or from anywhere, within deflate's window or beyond it.
fn copied_runs(random: &mut Random, [width, height]: [u32; 2], period: u32) -> Vec<[u8; 4]> {
    let (mut pixels, colors) = (vec![[0; 4]], 1 << random.below(12));
    while pixels.len() < (width * height) as usize {
        let anywhere = 1 + random.below(12_000);
        let distance = [1, period, width, anywhere][random.below(4) as usize] as usize;
        let (distance, most) = (distance.min(pixels.len()), 1 << random.below(9));
        for _ in 0..random.below(most) {
            pixels.push(pixels[pixels.len() - distance]);
        }
        pixels.extend((0..random.below(3)).map(|_| noise(random.below(colors), 0)));
    }
    pixels
}

#[test]
fn pixels_that_repeat_at_any_distance_come_back_exactly_from_unfiltered_rows() {
    for seed in 0..400 {
        let random = &mut Random(seed);
        let width = 1 + random.below([4, 140, 700, 12_000][seed as usize % 4]);
        let size = [width, 1 + random.below(40_000 / width).min(99)];
        let (period, channels) = (1 + random.below(width), 3 + random.below(2) as usize);
        let pixels = copied_runs(random, size, period);
        let shape = Shape {
            size,
            channels,
            period: Some(period),
        };
        let (mut strip, mut plain) = (Strip::new(shape, size[1] as usize), Vec::new());
        for (y, row) in (0..size[1] as usize).zip(pixels.chunks(width as usize)) {
            let bytes = Vec::from_iter(row.iter().flat_map(|pixel| &pixel[..channels]).copied());
            strip.row_mut(y).copy_from_slice(&bytes);
            plain.extend([0].into_iter().chain(bytes));
        }
        assert!(inflate(&strip.deflate(false).bytes) == plain, "seed {seed}");
    }
}

#[test]
fn the_bytes_do_not_depend_on_which_strips_waited() {
    let art = |x, y| {
        if y / 200 == 1 {
            SHADED(x, y)
        } else {
            KINDS[3](x, y)
        }
    };
    let image = RgbaImage::from_fn(700, 900, |x, y| art(x, y).into());
    let draw = |rows, strip: &mut Strip| copy_rows(&image, rows, strip);
    for seed in 0..6 {
        let mut draft = Draft::new(Shape::rgba([700, 900]), None, draw);
        draft.deflate(|rows, _| seed == 0 || noise(rows.start as u32, seed)[0] < 128);
        assert!(draft.is_smooth());
        assert!(draft.into_png() == encode(&image), "seed {seed}");
    }
}

#[test]
fn residuals_of_any_size_between_runs_of_any_length_come_back_exactly() {
    for seed in 0..400 {
        let [parts, spread, scale, _] = noise(seed, 0);
        let mut plain = Vec::new();
        for part in 0..=u32::from(parts) {
            let [zeros, literals, ..] = noise(seed, part + 1).map(u32::from);
            plain.resize(plain.len() + (zeros << (scale % 8) >> 4) as usize, 0);
            let residual = |at| (noise(at, part + seed)[0] as i8 >> (spread % 8)) as u8;
            plain.extend((0..literals).map(residual));
        }
        let mut bytes = plain.clone();
        let content = huffman::Content::Residuals(residuals::Residuals::new(&mut bytes));
        assert!(inflate(&huffman::block(&content)) == plain, "seed {seed}");
    }
}

fn inflate(blocks: &[u8]) -> Vec<u8> {
    let mut inflated = Vec::new();
    flate2::read::DeflateDecoder::new(blocks.chain(LAST_BLOCK))
        .read_to_end(&mut inflated)
        .unwrap();
    inflated
}

#[test]
fn indices_that_repeat_at_any_distance_come_back_exactly_however_they_are_parted() {
    for seed in 0..200 {
        let random = &mut Random(seed);
        let length = 1 + random.below([40, 3000, 3000, 150_000][seed as usize % 4]) as usize;
        let reach = [9, 300, 40_000][seed as usize % 3];
        let [stride, period] = [(); 2].map(|()| 1 + random.below(reach) as usize);
        let (mut plain, colors) = (vec![0], 1 << random.below(9));
        while plain.len() < length {
            let anywhere = 1 + random.below(70_000) as usize;
            let distances = [1, stride, period, 32_768, 32_769, anywhere];
            let distance = distances[random.below(6) as usize].min(plain.len());
            let most = 1 << random.below(11);
            for _ in 0..random.below(most) {
                plain.push(plain[plain.len() - distance]);
            }
            plain.push(random.below(colors) as u8);
        }
        let cut = 1 + random.below(plain.len() as u32) as usize;
        let parts = [0..cut, cut..plain.len()];
        let blocks = parts.map(|part| deflate_flipbook(&plain, part, stride, period));
        assert!(inflate(&blocks.concat()) == plain, "seed {seed}");
    }
}

#[test]
fn a_dissolving_flipbook_shrinks_about_as_well_as_with_zlib() {
    let index = |x: u32, y: u32| {
        let is_left = noise(x % 40 / 3, y / 3)[0] > (x / 40 * 16) as u8;
        u8::from(is_left) * (noise(x % 40 / 2, y / 2)[1] % 12)
    };
    let plain = Vec::from_iter((0..640 * 200).map(|at| index(at % 640, at / 640)));
    let mut zlib = flate2::read::DeflateEncoder::new(&plain[..], flate2::Compression::new(6));
    let theirs = zlib.read_to_end(&mut Vec::new()).unwrap();
    let ours = deflate_flipbook(&plain, 0..plain.len(), 640, 40).len();
    assert!(10 * ours <= 11 * theirs, "{ours} against {theirs}");
}

#[test]
fn the_bytes_do_not_depend_on_the_number_of_threads() {
    let image = RgbaImage::from_fn(700, 700, |x, y| SHADED(x, y).into());
    let [one, five] = [1, 5].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
        pool.unwrap().install(|| encode(&image))
    });
    assert!(one == five);
}

#[test]
fn flat_and_shaded_art_both_shrink() {
    for (art, ratio) in [(SHADED, 3), (KINDS[3], 10)] {
        let image = RgbaImage::from_fn(256, 256, |x, y| art(x, y).into());
        assert!(encode(&image).len() * ratio < image.len());
    }
}

#[test]
fn a_glow_is_filtered_even_in_rows_that_are_mostly_clear() {
    for radius in [40.0, 55.0, 100.0] {
        let mut strip = Strip::new(Shape::rgba([1000, 120]), 120);
        for y in 0..120 {
            for (x, pixel) in strip.row_mut(y).as_chunks_mut().0.iter_mut().enumerate() {
                let share = (1.0 - (x as f32 - 500.0).hypot(y as f32 - 20.0) / radius).max(0.0);
                *pixel = [0, 255, 255, (share * share * 255.0) as u8];
            }
        }
        let [chosen, plain, filtered] = [strip.is_smooth(), false, true]
            .map(|is_filtered| strip.clone().deflate(is_filtered).bytes.len());
        assert!(
            10 * chosen <= 11 * plain.min(filtered),
            "{radius}: {chosen} of {plain} and {filtered}"
        );
    }
}

#[test]
fn an_animation_keeps_its_frames_and_their_timing() {
    let images = KINDS.map(|art| RgbaImage::from_fn(9, 7, |x, y| art(x, y).into()));
    let durations = [50.0, 1000.0 / 24.0, 1.0, 20_000.0, 100.0, 100_000.0];
    let timed: Vec<_> = images.iter().zip(durations).collect();
    let bytes = encode_animation(&timed, true);

    let decoder = PngDecoder::new(Cursor::new(bytes)).unwrap().apng().unwrap();
    let frames = decoder.into_frames().collect_frames().unwrap();
    assert_eq!(frames.len(), timed.len());
    for (frame, (image, duration)) in frames.iter().zip(timed) {
        let (numerator, denominator) = frame.delay().numer_denom_ms();
        assert!((numerator as f32 / denominator as f32 - duration).abs() < 0.01);
        assert_eq!(frame.buffer(), image);
    }
}
