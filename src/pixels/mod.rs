//! Pictures as they pass between modules: 8 bits a channel, with straight alpha.

mod color;
mod frame;
mod plane;

pub use color::{Color, linear_to_srgb, srgb_to_linear};
pub use frame::{Animation, Borders, Direction, Frame, Frames};
pub use image::RgbaImage;
pub use plane::{Content, Plane};

/// Whether alpha is only 0 and 255, which is how pixel art is told from smooth art.
pub fn has_hard_alpha(image: &RgbaImage) -> bool {
    image
        .as_raw()
        .chunks_exact(4)
        .all(|pixel| matches!(pixel[3], 0 | 255))
}
