//! Picture files into frames.

use crate::diagnostic::{Diagnostic, Result};
use crate::pixels::{Frame, Frames, RgbaImage};
use crate::settings::PictureSettings;

/// Decodes, keys, cuts and scales a picture. `normal` is the file that `settings.normal` names.
pub fn frames(
    path: &str,
    bytes: &[u8],
    _normal: Option<&[u8]>,
    settings: &PictureSettings,
) -> Result<Frames> {
    let mut frame = Frame::still(still(path, bytes)?);
    frame.pivot = settings.pivot.unwrap_or(frame.pivot);
    Ok(Frames {
        frames: vec![frame],
        ..Frames::default()
    })
}

/// The first frame of a picture that a parameter names.
pub fn still(path: &str, bytes: &[u8]) -> Result<RgbaImage> {
    texture(bytes).map_err(|error| error.in_file(path))
}

/// A model's texture, with its stored values: glTF says to ignore rotation and colour metadata.
pub fn texture(bytes: &[u8]) -> Result<RgbaImage> {
    let image = image::load_from_memory(bytes);
    Ok(image
        .map_err(|error| Diagnostic::new(error.to_string()))?
        .into_rgba8())
}
