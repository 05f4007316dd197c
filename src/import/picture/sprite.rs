//! A picture file and its settings into frames as they were drawn, and those into frames at a resolution.

use rayon::prelude::*;

use super::decode::Decode;
use super::format::{convert_to_srgb, decode};
use super::sheet::{self, Sheet};
use super::{nine_patch, scale};
use crate::diagnostic::{Diagnostic, Result, bail};
use crate::pixels::{Borders, Color, Content, Evidence, Frames, Plane, RgbaImage, Style};
use crate::plan::names::NameGlobs;
use crate::settings::{PictureSettings, Resolution};

/// Gives the bytes of a picture's own file, or of one among [`PictureSettings::files`].
pub type BytesOf<'a> = &'a (dyn Fn(&str) -> &'a [u8] + Sync);

/// One sprite of a file, keyed and cut into cells, at the size that it was drawn.
#[derive(Clone)]
pub struct Picture<'a> {
    pub frames: Frames,
    pub style: Style,
    /// Set if the frames were cut from a sheet.
    pub sheet: Option<Sheet>,
    pub settings: &'a PictureSettings,
}

/// The sprites of one file. They are judged together, so they have one style.
pub fn read<'a>(
    path: &str,
    settings: &'a PictureSettings,
    bytes_of: BytesOf,
) -> Result<Vec<Picture<'a>>> {
    let mut pictures = unjudged(path, settings, bytes_of).map_err(|error| error.in_file(path))?;
    let series_style = settings.implied.series_style;
    let style = (settings.filter.map(Style::of_filter))
        .or(series_style.filter(|_| pictures.iter().all(Picture::is_still)))
        .unwrap_or_else(|| evidence(&pictures).verdict());
    for picture in &mut pictures {
        (picture.style, picture.frames.filter) = (style, style.filter());
    }
    Ok(pictures)
}

/// What a numbered file adds to the test for pixel art on its series. One that moves by itself is no part of a series.
pub fn evidence_of_still(path: &str, settings: &PictureSettings, bytes: &[u8]) -> Result<Evidence> {
    let measured = super::measure(path, bytes, settings, Resolution::FULL);
    if settings.frame.is_none() && measured.is_some_and(|(_, count)| count > 1) {
        return Ok(Evidence::default());
    }
    let alone = PictureSettings {
        normal: None,
        ..settings.clone()
    };
    Ok(evidence(&unjudged(path, &alone, &|_| bytes)?))
}

fn evidence(pictures: &[Picture]) -> Evidence {
    let mut evidence = Evidence::default();
    for picture in pictures {
        let factor = picture.settings.factor(Resolution::FULL);
        for frame in &picture.frames.frames {
            evidence.add_frame(&frame.image, scale::scaled_size(frame.size(), factor));
        }
    }
    evidence
}

fn unjudged<'a>(
    path: &str,
    settings: &'a PictureSettings,
    bytes_of: BytesOf,
) -> Result<Vec<Picture<'a>>> {
    let (bytes, hide) = (bytes_of(path), NameGlobs::new(&settings.hide));
    let mut frames = decode(path, bytes, Decode::AllFrames, &hide)?;
    if let Some(path) = settings.normal_file() {
        attach_normals(&mut frames, path, bytes_of(path))?;
    }
    for frame in &mut frames.frames {
        if settings.implied.has_marks {
            nine_patch::take_marks(frame)?;
        }
        // A key is one of the file's own values, so it comes before the profile.
        if let Some(key) = settings.color_key {
            clear_color(&mut frame.image, key);
        }
    }
    frames.content = settings.content_of(&frames.frames[0].image);
    if settings.icc && frames.content == Content::Color {
        convert_to_srgb(path, bytes, &mut frames)?;
    }
    Ok(vec![Picture::new(frames, settings)?])
}

impl<'a> Picture<'a> {
    fn new(mut frames: Frames, settings: &'a PictureSettings) -> Result<Self> {
        let mut sheet = None;
        if let Some(cell) = settings.cell {
            let (cells, whole) = sheet::cut(frames, cell, settings)?;
            (frames, sheet) = (cells, Some(whole));
        }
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
        Ok(Self {
            frames,
            style: Style::default(),
            sheet,
            settings,
        })
    }

    /// Whether it gives one frame that does not play.
    pub fn is_still(&self) -> bool {
        self.settings.frame.is_some()
            || (self.settings.animations.is_empty()
                && matches!(&self.frames.frames[..], [only] if only.name.is_empty()))
    }

    /// The size of each frame at a resolution.
    pub fn sizes(&self, resolution: Resolution) -> impl Iterator<Item = [u32; 2]> {
        let (frames, factor) = (&self.frames.frames, self.settings.factor(resolution));
        (frames.iter()).map(move |frame| scale::scaled_size(frame.size(), factor))
    }

    /// Resizes every frame by `scale` and by `resolution` at once.
    pub fn resize(&mut self, resolution: Resolution) -> Result<()> {
        let factor = self.settings.factor(resolution);
        if factor == 1.0 {
            return Ok(());
        }
        let (filter, content) = (self.frames.filter, self.frames.content);
        let frames = self.frames.frames.par_iter_mut();
        frames.try_for_each(|frame| scale::scale(frame, factor, filter, content))
    }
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
