//! The import settings that an engine's editor needs beside a picture.

use super::unity::{self, Import};
use super::{Exporter, OutputFile};
use crate::settings::ImageFormat;

/// For a picture that belongs to no sheet.
pub fn sidecar(
    exporter: &Exporter,
    picture: &str,
    image: ImageFormat,
    import: &Import,
) -> Option<OutputFile> {
    let engine = exporter.engine();
    if engine.reads_meta() {
        return Some(unity::meta(picture, import));
    }
    godot_import(picture, image, import.has_mips).filter(|_| engine.is_godot())
}

/// Godot makes mip levels only if the picture's `.import` asks for them. It fills in the rest of that file itself.
/// A block picture holds its own levels, and is loaded with no import.
pub fn godot_import(picture: &str, image: ImageFormat, has_mips: bool) -> Option<OutputFile> {
    const TEXT: &str = "\
[remap]

importer=\"texture\"
type=\"CompressedTexture2D\"

[params]

mipmaps/generate=true
";
    let is_needed = has_mips && image.block_side().is_none();
    is_needed.then(|| OutputFile::new(format!("{picture}.import"), TEXT))
}
