//! ASTC, through Arm's reference encoder.

use std::cell::RefCell;
use std::ffi::c_void;

use ctt_astcenc::bindings::{astcenc_image, astcenc_type_ASTCENC_TYPE_U8};
use ctt_astcenc::{Context, Flags, Preset, Profile, Swizzle, config_init};

use super::blocks::BLOCK_BYTES;
use super::encoding::Encoding;
use crate::diagnostic::{Diagnostic, Result};
use crate::pixels::RgbaImage;
use crate::settings::Effort;

/// The side of a block, whether it is tagged as sRGB, and the effort.
type Settings = (u32, bool, Option<Effort>);

thread_local! {
    /// Making a context takes as long as encoding a batch, so each thread keeps its last.
    static CONTEXT: RefCell<Option<(Settings, Context)>> = const { RefCell::new(None) };
}

fn failed(error: ctt_astcenc::Error) -> Diagnostic {
    Diagnostic::new(format!("the ASTC codec failed: {error}"))
}

fn settings(encoding: &Encoding) -> Settings {
    let side = encoding.format.block_side().unwrap_or(4);
    (side, encoding.tags_srgb, encoding.format.effort)
}

fn new_context((side, is_srgb, effort): Settings, flags: Flags) -> Result<Context> {
    let preset = match effort {
        Some(Effort::Low) => Preset::Fast,
        None => Preset::Medium,
        Some(Effort::High) => Preset::Thorough,
    };
    let profile = if is_srgb {
        Profile::LdrSrgb
    } else {
        Profile::Ldr
    };
    Context::new(&config_init(profile, side, side, 1, preset, flags).map_err(failed)?)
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
    let mut context = new_context(settings(encoding), Flags::DECOMPRESS_ONLY)?;
    let mut image = RgbaImage::new(size[0], size[1]);
    let mut slice = image.as_mut_ptr().cast();
    context
        .decompress(blocks, &mut describe(size, &mut slice), Swizzle::IDENTITY)
        .map_err(failed)?;
    Ok(image)
}

pub fn encode(image: &RgbaImage, encoding: &Encoding) -> Result<Vec<u8>> {
    let settings @ (side, ..) = settings(encoding);
    let mut context = match CONTEXT.take() {
        Some((known, context)) if known == settings => context,
        _ => new_context(settings, Flags::SELF_DECOMPRESS_ONLY)?,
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
