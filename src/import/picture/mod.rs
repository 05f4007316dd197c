//! Picture files into frames.

mod aseprite;
mod decode;
mod png;
mod psd;
mod raster;
mod reader;
mod scale;
mod sheet;

use decode::{Decode, decode};

use crate::diagnostic::{Diagnostic, Result, bail};
use crate::pixels::{Color, Frames, Plane, RgbaImage};
use crate::settings::{DEFAULT_FPS, PictureSettings};

/// Decodes, keys, cuts and scales a picture. `normal` is the file that `settings.normal` names.
pub fn frames(
    path: &str,
    bytes: &[u8],
    normal: Option<&[u8]>,
    settings: &PictureSettings,
) -> Result<Frames> {
    let prepare = || {
        let mut frames = decode(path, bytes, Decode::AllFrames)?;
        if let Some((path, bytes)) = settings.normal.as_deref().zip(normal) {
            attach_normals(&mut frames, path, bytes)?;
        }
        apply(frames, settings)
    };
    prepare().map_err(|error| error.in_file(path))
}

/// The first frame of a picture that a parameter names.
pub fn still(path: &str, bytes: &[u8]) -> Result<RgbaImage> {
    let frames = decode(path, bytes, Decode::FirstFrame);
    Ok(first(frames.map_err(|error| error.in_file(path))?))
}

/// A model's texture, with its stored values: glTF says to ignore rotation and colour metadata.
pub fn texture(bytes: &[u8]) -> Result<RgbaImage> {
    decode("", bytes, Decode::FirstFrameAsStored).map(first)
}

fn first(mut frames: Frames) -> RgbaImage {
    frames.frames.swap_remove(0).image
}

fn apply(mut frames: Frames, settings: &PictureSettings) -> Result<Frames> {
    if let Some(key) = settings.color_key {
        for frame in &mut frames.frames {
            clear_color(&mut frame.image, key);
        }
    }
    if let Some(cell) = settings.cell {
        frames = sheet::cut(&frames, cell, settings, 1000.0 / DEFAULT_FPS)?;
    }
    if let Some(scale) = settings.scale.filter(|&scale| scale != 1.0) {
        scale::scale(&mut frames.frames, scale)?;
    }
    for frame in &mut frames.frames {
        frame.pivot = settings.pivot.unwrap_or(frame.pivot);
        if let Some((duration, fps)) = frame.duration_ms.as_mut().zip(settings.fps) {
            *duration = 1000.0 / fps;
        }
    }
    Ok(frames)
}

fn clear_color(image: &mut RgbaImage, key: Color) {
    let key = key.0.map(|channel| (channel * 255.0).round() as u8);
    for pixel in image.pixels_mut().filter(|pixel| pixel.0[..3] == key[..3]) {
        pixel.0 = [0; 4];
    }
}

/// A normal map has one frame for each of the picture's, or one for all.
fn attach_normals(frames: &mut Frames, path: &str, bytes: &[u8]) -> Result<()> {
    let normals = decode(path, bytes, Decode::AllFrames).map_err(|error| error.in_file(path))?;
    let (normals, frames) = (normals.frames, &mut frames.frames);
    let (size, wanted) = (normals[0].image.dimensions(), frames[0].image.dimensions());
    if size != wanted {
        let message = format!(
            "it is {} x {} pixels, but its normal map {path} is {} x {}",
            wanted.0, wanted.1, size.0, size.1
        );
        return Err(Diagnostic::new(message).hint("save both at one size"));
    }
    if normals.len() != 1 && normals.len() != frames.len() {
        let (count, wanted) = (normals.len(), frames.len());
        bail!("its normal map {path} has {count} frames, not 1 or {wanted}");
    }
    for (frame, normal) in frames.iter_mut().zip(normals.iter().cycle()) {
        frame.maps.insert(Plane::Normal, normal.image.clone());
    }
    Ok(())
}
