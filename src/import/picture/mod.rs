//! Picture files into frames.

use crate::diagnostic::Result;
use crate::pixels::{Frames, RgbaImage};
use crate::settings::PictureSettings;

/// Decodes, keys, cuts and scales a picture. `normal` is the file that `settings.normal` names.
pub fn frames(
    _path: &str,
    _bytes: &[u8],
    _normal: Option<&[u8]>,
    _settings: &PictureSettings,
) -> Result<Frames> {
    todo!()
}

/// The first frame of a picture that a parameter names.
pub fn still(_path: &str, _bytes: &[u8]) -> Result<RgbaImage> {
    todo!()
}

/// A model's texture, with its stored values: glTF says to ignore rotation and colour metadata.
pub fn texture(_bytes: &[u8]) -> Result<RgbaImage> {
    todo!()
}
