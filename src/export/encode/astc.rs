//! ASTC, through Arm's reference encoder.

use std::cell::RefCell;

use ctt_astcenc::bindings::{astcenc_image, astcenc_type_ASTCENC_TYPE_U8};
use ctt_astcenc::{Context, Flags, Preset, Profile, Swizzle, config_init};

use super::blocks::BLOCK_BYTES;
use super::encoding::Encoding;
use crate::diagnostic::{Diagnostic, Result};
use crate::pixels::RgbaImage;

thread_local! {
    /// Making a context takes as long as encoding a batch, so each thread keeps its last.
    static CONTEXT: RefCell<Option<((u32, bool), Context)>> = const { RefCell::new(None) };
}

pub fn encode(image: &RgbaImage, encoding: &Encoding) -> Result<Vec<u8>> {
    let failed =
        |error: ctt_astcenc::Error| Diagnostic::new(format!("cannot encode ASTC: {error}"));
    let settings @ (side, is_srgb) = (
        encoding.format.block_side().unwrap_or(4),
        encoding.tags_srgb,
    );
    let mut context = match CONTEXT.take() {
        Some((known, context)) if known == settings => context,
        _ => {
            let profile = if is_srgb {
                Profile::LdrSrgb
            } else {
                Profile::Ldr
            };
            let config = config_init(
                profile,
                side,
                side,
                1,
                Preset::Medium,
                Flags::SELF_DECOMPRESS_ONLY,
            );
            Context::new(&config.map_err(failed)?).map_err(failed)?
        }
    };
    // The encoder only reads through this.
    let mut slice = image.as_ptr().cast_mut().cast();
    let mut source = astcenc_image {
        dim_x: image.width(),
        dim_y: image.height(),
        dim_z: 1,
        data_type: astcenc_type_ASTCENC_TYPE_U8,
        data: &raw mut slice,
    };
    let mut blocks = vec![0; image.pixels().len() / (side * side) as usize * BLOCK_BYTES];
    context
        .compress(&mut source, Swizzle::IDENTITY, &mut blocks)
        .map_err(failed)?;
    context.compress_reset().map_err(failed)?;
    CONTEXT.set(Some((settings, context)));
    Ok(blocks)
}
