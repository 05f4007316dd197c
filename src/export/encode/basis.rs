//! Basis Universal's UASTC blocks, through its reference encoder.

use basis_universal::{BasisTextureFormat, ColorSpace, Compressor, CompressorParams, sys};

use super::blocks::BLOCK_BYTES;
use super::encoding::Encoding;
use crate::diagnostic::{Result, bail};
use crate::pixels::RgbaImage;
use crate::settings::Effort;

pub fn encode(image: &RgbaImage, encoding: &Encoding) -> Result<Vec<u8>> {
    let mut compressor = Compressor::new(1);
    let mut params = CompressorParams::new();
    params.set_basis_format(BasisTextureFormat::UASTC4x4);
    let level = match encoding.format.effort {
        Some(Effort::Low) => sys::UastcPackFlags_PackUASTCLevelFaster,
        None => sys::UastcPackFlags_PackUASTCLevelDefault,
        Some(Effort::High) => sys::UastcPackFlags_PackUASTCLevelSlower,
    };
    // The wrapper's own setter only adds bits to the default level.
    // SAFETY: the pointer is that of the parameters above.
    unsafe { sys::compressor_params_set_pack_uastc_flags(params.0, level) };
    params.set_color_space(ColorSpace::Linear);
    params.set_generate_mipmaps(false);
    params.set_print_status_to_stdout(false);
    params
        .source_image_mut(0)
        .init(image, image.width(), image.height(), 4);
    // SAFETY: the parameters are the defaults with one picture, whose sides are within the encoder's limit.
    let is_done = unsafe { compressor.init(&params) && compressor.process().is_ok() };
    // A `.basis` file of one picture ends with its blocks.
    let (file, length) = (
        compressor.basis_file(),
        image.pixels().len() / 16 * BLOCK_BYTES,
    );
    match file.len().checked_sub(length) {
        Some(start) if is_done => Ok(file[start..].to_vec()),
        _ => bail!("cannot encode Basis"),
    }
}
