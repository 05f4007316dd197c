//! Picture files into frames.

mod aseprite;
mod decode;
mod format;
mod header;
pub mod palette;
pub mod panorama;
mod png;
mod psd;
mod raster;
mod reader;
mod scale;
mod select;
mod sheet;

use decode::Decode;
use format::decode;
pub use header::measure;
use rayon::prelude::*;
pub use select::select;

use crate::diagnostic::{Diagnostic, Result, bail};
use crate::pixels::{
    Borders, Color, Filter, Frames, Plane, RgbaImage, Style, has_hard_alpha, normals,
};
use crate::plan::names::NameGlobs;
use crate::settings::{DEFAULT_FPS, PictureSettings, Resolution};

/// A picture's frames as its file has them, keyed and cut into cells.
#[derive(Clone)]
pub struct Picture {
    pub frames: Frames,
    pub style: Style,
}

/// Decodes a file and its normal map, each given with its path.
pub fn read(
    (path, bytes): (&str, &[u8]),
    normal: Option<(&str, &[u8])>,
    settings: &PictureSettings,
) -> Result<Frames> {
    let mut frames = decode(
        path,
        bytes,
        Decode::AllFrames,
        &NameGlobs::new(&settings.hide),
    )
    .map_err(|error| error.in_file(path))?;
    if let Some((normal_path, bytes)) = normal {
        attach_normals(&mut frames, normal_path, bytes).map_err(|error| error.in_file(path))?;
    }
    if let Some(key) = settings.color_key {
        frames
            .frames
            .iter_mut()
            .for_each(|frame| clear_color(&mut frame.image, key));
    }
    Ok(frames)
}

/// The first frames of numbered files, as one animation.
pub fn sequence(files: Vec<(Frames, Option<f32>)>) -> Frames {
    let timed = files
        .into_iter()
        .map(|(file, duration)| (first(file), duration.unwrap_or(1000.0 / DEFAULT_FPS)));
    decode::sequence(timed.collect(), true)
}

impl Picture {
    pub fn new(mut frames: Frames, settings: &PictureSettings) -> Result<Self> {
        let images = frames.frames.iter().map(|frame| &frame.image);
        let (filter, has_colors) = settings
            .filter
            .map_or_else(|| Filter::of(images.clone()), |filter| (filter, true));
        let style = Style {
            has_hard_edges: settings.filter.map_or_else(
                || images.clone().all(has_hard_alpha),
                |filter| filter == Filter::Nearest,
            ),
            has_palette: filter == Filter::Nearest && has_colors,
        };
        if let Some(cell) = settings.cell {
            frames = sheet::cut(&frames, cell, settings, 1000.0 / DEFAULT_FPS)?;
        }
        frames.filter = filter;
        for frame in &mut frames.frames {
            frame.pivot = settings.pivot.unwrap_or(frame.pivot);
            if let Some(borders) = settings.borders {
                frame.nine_slice = Some(fitting_borders(borders, frame.size())?);
            }
            if let Some((duration, fps)) = frame.duration_ms.as_mut().zip(settings.fps) {
                *duration = 1000.0 / fps;
            }
        }
        for animation in &mut frames.animations {
            animation.looping = settings.looping.unwrap_or(animation.looping);
        }
        Ok(Self { frames, style })
    }

    /// Resizes every frame by `scale` and by `resolution` at once.
    pub fn scaled(mut self, settings: &PictureSettings, resolution: Resolution) -> Result<Self> {
        if scale::scale(&mut self.frames, settings, resolution)? == Some(Filter::Smooth)
            && settings.filter.is_none()
        {
            self.style = Style {
                has_hard_edges: self
                    .frames
                    .frames
                    .iter()
                    .all(|frame| has_hard_alpha(&frame.image)),
                has_palette: false,
            };
        }
        Ok(self)
    }
}

/// Gives each frame that has no normal map one made from its shape and shading.
pub fn add_normals(frames: &mut Frames) {
    let filter = frames.filter;
    frames.frames.par_iter_mut().for_each(|frame| {
        frame
            .maps
            .entry(Plane::Normal)
            .or_insert_with(|| normals::from_sprite(&frame.image, filter));
    });
}

/// The first frame of a picture that a parameter names.
pub fn still(path: &str, bytes: &[u8]) -> Result<RgbaImage> {
    decode(path, bytes, Decode::FirstFrame, &NameGlobs::new(&[]))
        .map(first)
        .map_err(|error| error.in_file(path))
}

/// A model's texture, with its stored values: glTF says to ignore rotation and colour metadata.
pub fn texture(bytes: &[u8]) -> Result<RgbaImage> {
    decode("", bytes, Decode::FirstFrameAsStored, &NameGlobs::new(&[])).map(first)
}

/// The names of an Aseprite file's layers. Other pictures have none.
pub fn layer_names(bytes: &[u8]) -> Result<Vec<String>> {
    if aseprite::is_aseprite(bytes) {
        aseprite::layer_names(bytes)
    } else {
        Ok(Vec::new())
    }
}

fn first(mut frames: Frames) -> RgbaImage {
    frames.frames.swap_remove(0).image
}

fn fitting_borders(
    [left, top, right, bottom]: [u32; 4],
    [width, height]: [u32; 2],
) -> Result<Borders> {
    if left + right > width || top + bottom > height {
        let message = format!(
            "`borders` take {} x {} pixels, but a frame is only {width} x {height}",
            left + right,
            top + bottom
        );
        return Err(Diagnostic::new(message).about("borders"));
    }
    Ok(Borders {
        left,
        top,
        right,
        bottom,
    })
}

fn clear_color(image: &mut RgbaImage, key: Color) {
    let key = key.0.map(|channel| (channel * 255.0).round() as u8);
    for pixel in image.pixels_mut().filter(|pixel| pixel.0[..3] == key[..3]) {
        pixel.0 = [0; 4];
    }
}

/// A normal map has one frame for each of the picture's, or one for all.
fn attach_normals(frames: &mut Frames, path: &str, bytes: &[u8]) -> Result<()> {
    let normals = decode(path, bytes, Decode::AllFrames, &NameGlobs::new(&[]))
        .map_err(|error| error.in_file(path))?;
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
