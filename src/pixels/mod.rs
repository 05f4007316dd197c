//! Pictures as they pass between modules: 8 bits a channel, with straight alpha.

mod art;
mod color;
mod frame;
pub mod normals;
mod panorama;
mod plane;
mod ramp;
pub mod regions;
pub mod resample;
mod style;
mod timeline;

pub use art::{AlphaSummary, has_detail, joined_bounds};
pub use color::{Color, linear_to_srgb, srgb_to_linear};
pub use frame::{Animation, Borders, Direction, Frame, Frames, TileGrid};
pub use image::RgbaImage;
pub use panorama::Panorama;
pub use plane::{Alpha, Content, Plane};
pub use ramp::Ramp;
pub use style::{Evidence, Filter, Style};
pub use timeline::{FrameSpec, Timeline};

pub fn texels(image: &RgbaImage) -> &[[u8; 4]] {
    image.as_raw().as_chunks().0
}

pub fn is_empty(image: &RgbaImage) -> bool {
    texels(image).iter().all(|pixel| pixel[3] == 0)
}

pub fn is_opaque(image: &RgbaImage) -> bool {
    let is_opaque = |run: &[[u8; 4]]| run.iter().fold(255, |all, pixel| all & pixel[3]) == 255;
    texels(image).chunks(1 << 10).all(is_opaque)
}

/// The part of `image` of `size` at `corner`, which must lie inside it.
pub fn crop(image: &RgbaImage, corner: [u32; 2], [width, height]: [u32; 2]) -> RgbaImage {
    let row = |y: u32| {
        let start = (y as usize * image.width() as usize + corner[0] as usize) * 4;
        &image.as_raw()[start..][..width as usize * 4]
    };
    let rows: Vec<_> = (corner[1]..corner[1] + height).map(row).collect();
    RgbaImage::from_raw(width, height, rows.concat()).expect("every row is whole")
}
