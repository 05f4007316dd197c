//! Rules that hold for every picture. Each test says one thing in two ways, with generated art, and compares the results.

mod animations;
mod loops;
mod meaning;
mod pixel_art;
mod resolutions;
mod sheets;
mod variants;

use image::{Rgba, RgbaImage};

use crate::sprites::art::{crop, placed, solid, speckled};
use crate::sprites::atlas::Atlas;
use crate::support::{Project, Random};

const SIDE: u32 = 16;

/// A frame of pixel art, with at least three clear pixels on every side.
fn figure(random: &mut Random) -> RgbaImage {
    let [width, height] = [(); 2].map(|()| 4 + random.below(4));
    let corner = [(); 2].map(|()| 3 + random.below(3));
    placed(&speckled(width, height, random.bits()), corner, [SIDE; 2])
}

/// Adds a line along the top that fades through `levels` values of alpha.
fn with_fade(mut image: RgbaImage, levels: u32, first_alpha: u8) -> RgbaImage {
    for step in 0..levels {
        image[(3 + step, 2)] = Rgba([255, 200, 0, first_alpha + 20 * step as u8]);
    }
    image
}

/// Cells row by row in a grid, which may have spare cells at its end.
fn sheet(cells: &[RgbaImage], columns: u32) -> RgbaImage {
    let (width, height) = cells[0].dimensions();
    let rows = (cells.len() as u32).div_ceil(columns);
    let blank = solid(width, height, [0; 4]);
    RgbaImage::from_fn(columns * width, rows * height, |x, y| {
        let cell = cells.get((y / height * columns + x / width) as usize);
        cell.unwrap_or(&blank)[(x % width, y % height)]
    })
}

/// The stored part of a frame's normal map, in the atlas `a`.
fn normals(project: &Project, atlas: &Atlas, name: &str) -> RgbaImage {
    crop(&project.image("output/a/a_normal.png"), atlas.rect(name))
}
