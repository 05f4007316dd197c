//! The largest inputs that fxbake accepts. Anything past them is refused before it is allocated.

use crate::diagnostic::{Result, bail};

/// The width or height of any picture, read or written.
pub const PICTURE_SIDE: u32 = 16_384;
/// The area of one frame that goes through effects, grown canvas included.
pub const EFFECT_PIXELS: u64 = 8192 * 8192;
/// The area of all of one input's frames, or of all of one model's textures.
pub const INPUT_PIXELS: u64 = 1 << 29;
/// The area that extrusion and padding add around the frames of one atlas target, at one resolution.
pub const GAP_PIXELS: u64 = 1 << 29;
/// The area of all of an Aseprite or Photoshop file's visible layers, over all its frames.
pub const LAYER_PIXELS: u64 = 1 << 32;
/// An Aseprite file's tags times its frames, and the frames that all of one file's animations play.
pub const TAGGED_FRAMES: usize = 1 << 24;
/// The layers and groups of one file. Photoshop allows as many.
pub const LAYERS: usize = 8000;
/// How deep groups of layers may be nested.
pub const GROUP_DEPTH: usize = 32;
/// How deep an SVG's elements may be nested.
pub const SVG_DEPTH: usize = 128;
/// The frames of one input.
pub const FRAMES: usize = 65_536;
/// The triangles of one model, counting each instance.
pub const TRIANGLES: usize = 10_000_000;
/// The numbers that one model's morph targets, skins and keyframes unpack to.
pub const MODEL_NUMBERS: usize = 1 << 28;
/// The side of a mesh's baked texture.
pub const TEXTURE_SIZE: u32 = 8192;
/// The side of a frame seen through a camera.
pub const CAMERA_SIZE: u32 = 4096;
/// The steps of one recipe, nested recipes included.
pub const RECIPE_STEPS: usize = 64;
/// The passes of one shader, and how many times smaller than the canvas a pass may be.
pub const PASSES: usize = 32;
pub const PASS_SHRINK: u32 = 64;
/// The planes that one pass reads: the source, the original, earlier passes, and each distinct blur and distance.
pub const PASS_INPUTS: usize = 12;
/// The iterations that all the loops of one pixel make on the processor.
pub const ITERATIONS: u32 = 1_000_000;
/// The steps of one recipe for a mesh that look for open sky.
pub const SKIES: usize = 4;
/// The colours of one ramp.
pub const RAMP_STOPS: usize = 16;
/// The colours of one palette.
pub const PALETTE_COLORS: usize = 256;
/// The keys of one keyframe.
pub const KEYS: usize = 256;
/// The resolutions of one target.
pub const RESOLUTIONS: usize = 8;
/// The size of one input file.
pub const FILE_BYTES: u64 = 2 << 30;

/// Refuses `count` frames of `width` x `height` when they are past a limit.
pub fn check_frames(width: u32, height: u32, count: usize) -> Result<()> {
    if width.max(height) > PICTURE_SIDE {
        bail!("{width} x {height} pixels is past the limit of {PICTURE_SIDE} a side");
    }
    if count > FRAMES {
        bail!("{count} frames are past the limit of {FRAMES} for one input");
    }
    if u64::from(width) * u64::from(height) * count as u64 > INPUT_PIXELS {
        bail!(
            "{count} frames of {width} x {height} are past the limit of {INPUT_PIXELS} pixels for one input"
        );
    }
    Ok(())
}

pub fn check_triangles(count: usize) -> Result<()> {
    if count > TRIANGLES {
        bail!("{count} triangles are past the limit of {TRIANGLES}");
    }
    Ok(())
}

/// The memory that the parser of an FBX or OBJ file of this length may take for its work, and again for its result.
pub fn parser_bytes(file: usize) -> usize {
    file.saturating_mul(100)
        .saturating_add(256 << 20)
        .min(u32::MAX as usize)
}

pub fn check_layers(count: usize, depth: usize) -> Result<()> {
    if count > LAYERS {
        bail!("its layers are past the limit of {LAYERS}");
    }
    if depth > GROUP_DEPTH {
        bail!("groups are nested past the limit of {GROUP_DEPTH}");
    }
    Ok(())
}

/// `count` is the frames that all of a file's animations play, with their repeats.
pub fn check_played(count: usize) -> Result<()> {
    if count > TAGGED_FRAMES {
        bail!("its animations and their repeats are past the limit of {TAGGED_FRAMES} frames");
    }
    Ok(())
}

/// Counts the frames of one input over all its variants, maps and resolutions, and refuses too many.
#[derive(Default)]
pub struct FrameBudget {
    frames: usize,
    pixels: u64,
}

impl FrameBudget {
    pub fn add(&mut self, [width, height]: [u32; 2], count: usize, planes: usize) -> Result<()> {
        check_frames(width, height, count)?;
        self.frames += count;
        self.pixels += u64::from(width) * u64::from(height) * (count * planes) as u64;
        let Self { frames, pixels } = *self;
        if frames > FRAMES {
            bail!(
                "with its variants and resolutions it has {frames} frames or more, past the limit of {FRAMES} for one input"
            );
        }
        if pixels > INPUT_PIXELS {
            bail!(
                "with its variants, maps and resolutions it has {pixels} pixels or more, past the limit of {INPUT_PIXELS} for one input"
            );
        }
        Ok(())
    }
}

pub fn check_effect_area([width, height]: [u32; 2]) -> Result<()> {
    if u64::from(width) * u64::from(height) > EFFECT_PIXELS {
        bail!(
            "a frame of {width} x {height} is past the limit of {EFFECT_PIXELS} pixels for effects"
        );
    }
    Ok(())
}

pub fn check_texture_size(size: u32) -> Result<()> {
    if size > TEXTURE_SIZE {
        bail!(
            "with its resolution, the maps' `size` comes to {size}, past the limit of {TEXTURE_SIZE}"
        );
    }
    Ok(())
}
