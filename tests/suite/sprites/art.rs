//! Small pictures to pack, and ways to compare them.

use image::{GenericImageView, Rgba, RgbaImage, imageops};

use crate::support::{Project, Random};

pub const RED: [u8; 4] = [255, 0, 0, 255];
pub const BLUE: [u8; 4] = [0, 0, 255, 255];
pub const WHITE: [u8; 4] = [255; 4];
pub const CLEAR: [u8; 4] = [0; 4];

pub fn solid(width: u32, height: u32, color: [u8; 4]) -> RgbaImage {
    RgbaImage::from_pixel(width, height, Rgba(color))
}

/// Opaque pixels of random colours, so that any shift or turn shows.
pub fn speckled(width: u32, height: u32, seed: u64) -> RgbaImage {
    let mut random = Random(seed);
    RgbaImage::from_fn(width, height, |_, _| {
        Rgba((random.bits() as u32 | 0xff00_0000).to_le_bytes())
    })
}

/// `art` at a point on a clear canvas.
pub fn placed(art: &RgbaImage, [x, y]: [u32; 2], [width, height]: [u32; 2]) -> RgbaImage {
    let mut canvas = RgbaImage::new(width, height);
    imageops::replace(&mut canvas, art, x.into(), y.into());
    canvas
}

/// A patch of random colour and alpha, somewhere on a clear canvas.
pub fn patch([width, height]: [u32; 2], seed: u64) -> RgbaImage {
    let mut random = Random(seed);
    let [x, y, right, below] = [width, height, width, height].map(|side| random.below(side / 3));
    let mut art = speckled(width - x - right, height - y - below, seed);
    for pixel in art.pixels_mut() {
        pixel[3] = [0, 1, 128, 255, 255, 255][random.below(6) as usize];
    }
    visible(&placed(&art, [x, y], [width, height]))
}

/// Frames of one size, side by side.
pub fn strip(frames: &[RgbaImage]) -> RgbaImage {
    let (width, height) = frames[0].dimensions();
    RgbaImage::from_fn(width * frames.len() as u32, height, |x, y| {
        frames[(x / width) as usize][(x % width, y)]
    })
}

pub fn crop(image: &RgbaImage, [x, y, width, height]: [u32; 4]) -> RgbaImage {
    image.view(x, y, width, height).to_image()
}

/// Without the colour that clear pixels hide.
pub fn visible(image: &RgbaImage) -> RgbaImage {
    let mut image = image.clone();
    for pixel in image.pixels_mut().filter(|pixel| pixel[3] == 0) {
        pixel.0 = CLEAR;
    }
    image
}

/// The largest difference in any channel between two pictures of one size.
#[track_caller]
pub fn worst_difference(one: &RgbaImage, other: &RgbaImage) -> u8 {
    assert_eq!(one.dimensions(), other.dimensions());
    let differences = one.iter().zip(other.iter()).map(|(a, b)| a.abs_diff(*b));
    differences.max().unwrap()
}

/// A project whose atlas `a` packs the folder `in`, with more of the target's keys in `keys`.
pub fn atlas_project(keys: &str, pictures: &[(&str, &RgbaImage)]) -> Project {
    let project = Project::new(&format!("[atlas.a]\ninput = 'in'\n{keys}"));
    for (name, image) in pictures {
        project.write_png(&format!("in/{name}.png"), image);
    }
    project
}
