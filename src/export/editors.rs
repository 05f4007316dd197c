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
    godot_import(picture, image, import.has_mips, import.is_exact).filter(|_| engine.is_godot())
}

/// Godot makes mip levels only if the picture's `.import` asks for them, and compresses a picture once a 3D scene uses it
/// unless that file says not to. It fills in the rest of the file itself. A block picture holds its own levels, and is loaded with no import.
pub fn godot_import(
    picture: &str,
    image: ImageFormat,
    has_mips: bool,
    is_exact: bool,
) -> Option<OutputFile> {
    let params = match is_exact {
        true => "compress/mode=0\ndetect_3d/compress_to=0",
        false if has_mips && image.block_side().is_none() => "mipmaps/generate=true",
        false => return None,
    };
    let text = format!(
        "[remap]\n\nimporter=\"texture\"\ntype=\"CompressedTexture2D\"\n\n[params]\n\n{params}\n"
    );
    Some(OutputFile::new(format!("{picture}.import"), text))
}
