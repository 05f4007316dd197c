//! ASTC, through Arm's reference encoder.

use std::cell::RefCell;
use std::ffi::c_void;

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

fn failed(error: ctt_astcenc::Error) -> Diagnostic {
    Diagnostic::new(format!("the ASTC codec failed: {error}"))
}

fn new_context(side: u32, is_srgb: bool, flags: Flags) -> Result<Context> {
    let profile = if is_srgb {
        Profile::LdrSrgb
    } else {
        Profile::Ldr
    };
    Context::new(&config_init(profile, side, side, 1, Preset::Medium, flags).map_err(failed)?)
        .map_err(failed)
}

fn describe([width, height]: [u32; 2], slice: &mut *mut c_void) -> astcenc_image {
    astcenc_image {
        dim_x: width,
        dim_y: height,
        dim_z: 1,
        data_type: astcenc_type_ASTCENC_TYPE_U8,
        data: slice,
    }
}

pub fn decode(blocks: &[u8], size: [u32; 2], encoding: &Encoding) -> Result<RgbaImage> {
    let mut context = new_context(
        encoding.format.block_side().unwrap_or(4),
        encoding.tags_srgb,
        Flags::DECOMPRESS_ONLY,
    )?;
    let mut image = RgbaImage::new(size[0], size[1]);
    let mut slice = image.as_mut_ptr().cast();
    context
        .decompress(blocks, &mut describe(size, &mut slice), Swizzle::IDENTITY)
        .map_err(failed)?;
    Ok(image)
}

pub fn encode(image: &RgbaImage, encoding: &Encoding) -> Result<Vec<u8>> {
    let settings @ (side, is_srgb) = (
        encoding.format.block_side().unwrap_or(4),
        encoding.tags_srgb,
    );
    let mut context = match CONTEXT.take() {
        Some((known, context)) if known == settings => context,
        _ => new_context(side, is_srgb, Flags::SELF_DECOMPRESS_ONLY)?,
    };
    // The encoder only reads through this.
    let mut slice = image.as_ptr().cast_mut().cast();
    let mut source = describe(image.dimensions().into(), &mut slice);
    let mut blocks = vec![0; image.pixels().len() / (side * side) as usize * BLOCK_BYTES];
    context
        .compress(&mut source, Swizzle::IDENTITY, &mut blocks)
        .map_err(failed)?;
    context.compress_reset().map_err(failed)?;
    CONTEXT.set(Some((settings, context)));
    Ok(blocks)
}
