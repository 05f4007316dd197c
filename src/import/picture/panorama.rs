//! An environment's picture, which may be Radiance HDR.

use glam::Vec3;

use super::still;
use crate::diagnostic::{Diagnostic, Result};
use crate::pixels::{Panorama, srgb_to_linear};

/// As sharp as a reflection on a sprite needs.
const WIDTH: usize = 256;
/// Keeps sums within a float.
const BRIGHTEST: f32 = 1e6;

pub fn read(path: &str, bytes: &[u8]) -> Result<Panorama> {
    if bytes.starts_with(b"#?") {
        let decoded = image::load_from_memory_with_format(bytes, image::ImageFormat::Hdr);
        let image = decoded
            .map_err(|error| {
                Diagnostic::new(format!("the HDR picture cannot be read: {error}")).in_file(path)
            })?
            .into_rgb32f();
        if !image.is_empty() {
            return Ok(Panorama::new(
                [image.width(), image.height()].map(|side| side as usize),
                WIDTH,
                |x, y| Vec3::from(image[(x as u32, y as u32)].0).min(Vec3::splat(BRIGHTEST)),
            ));
        }
    }
    let image = still(path, bytes).map_err(|error| error.in_file(path))?;
    let linear: [f32; 256] = std::array::from_fn(|byte| srgb_to_linear(byte as f32 / 255.0));
    let pixel = |x, y| {
        Vec3::from_slice(
            &image[(x as u32, y as u32)]
                .0
                .map(|byte| linear[usize::from(byte)]),
        )
    };
    Ok(Panorama::new(
        [image.width(), image.height()].map(|side| side as usize),
        WIDTH,
        pixel,
    ))
}
