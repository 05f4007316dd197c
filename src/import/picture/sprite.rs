//! A file's sprites: cut and judged at the size that they were drawn, and then resized.

use rayon::prelude::*;

use super::scale;
use super::sheet::{self, Sheet};
use super::source::{BytesOf, Source};
use super::svg::Svg;
use crate::diagnostic::{Diagnostic, Result};
use crate::pack::visible_bounds;
use crate::pixels::{Borders, Evidence, Frames, Style, joined_bounds};
use crate::settings::{PictureSettings, Resolution};

/// One sprite of a file, keyed and cut into cells, at the size that it was drawn.
#[derive(Clone)]
pub struct Picture<'a> {
    pub frames: Frames,
    pub style: Style,
    /// Set if the frames were cut from a sheet.
    pub sheet: Option<Sheet>,
    /// Set if the frames can be drawn afresh at any size.
    svg: Option<Svg>,
    pub settings: &'a PictureSettings,
}

/// The sprites of one file. They are judged together, so they have one style, unless the file is a packed atlas.
pub fn read<'a>(
    path: &str,
    settings: &'a PictureSettings,
    bytes_of: BytesOf,
) -> Result<Vec<Picture<'a>>> {
    let source = Source::read(path, settings, bytes_of).map_err(|error| error.in_file(path))?;
    let filter = settings.filter.or(source.filter);
    let mut pictures = source.cut(settings).map_err(|error| error.in_file(path))?;
    let series_style = settings.implied.series_style;
    let together = if settings.implied.unpacking.is_some() {
        1
    } else {
        usize::MAX
    };
    for pictures in pictures.chunks_mut(together) {
        let style = (filter.map(Style::of_filter))
            .or(series_style.filter(|_| pictures.iter().all(Picture::is_still)))
            .unwrap_or_else(|| evidence(pictures).verdict());
        for picture in pictures {
            (picture.style, picture.frames.filter) = (style, style.filter());
        }
    }
    Ok(pictures)
}

/// What a numbered file adds to the test for pixel art on its series. An SVG adds nothing, and neither does a file that moves by itself.
pub fn evidence_of_still(path: &str, settings: &PictureSettings, bytes: &[u8]) -> Result<Evidence> {
    let measured = super::measure(path, bytes, settings, Resolution::FULL);
    if measured.is_none_or(|(_, count)| count > 1 && settings.frame.is_none()) {
        return Ok(Evidence::default());
    }
    let alone = PictureSettings {
        normal: None,
        ..settings.clone()
    };
    Ok(evidence(
        &Source::read(path, &alone, &|_| bytes)?.cut(&alone)?,
    ))
}

fn evidence(pictures: &[Picture]) -> Evidence {
    let mut evidence = Evidence::default();
    for picture in pictures {
        let factor = picture.settings.factor(Resolution::FULL);
        evidence.bounds = joined_bounds(evidence.bounds, picture.bounds());
        for frame in &picture.frames.frames {
            evidence.add_frame(&frame.image, scale::scaled_size(frame.size(), factor));
        }
    }
    evidence
}

impl Source {
    fn cut(self, settings: &PictureSettings) -> Result<Vec<Picture<'_>>> {
        let picture = |frames| Picture::new(frames, self.svg.clone(), settings);
        self.sprites.into_iter().map(picture).collect()
    }
}

impl<'a> Picture<'a> {
    fn new(mut frames: Frames, svg: Option<Svg>, settings: &'a PictureSettings) -> Result<Self> {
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
            svg,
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

    /// The left, top, right and bottom of what is visible in any of its frames, or in any numbered file of its series.
    pub fn bounds(&self) -> [u32; 4] {
        let boxes = self
            .frames
            .frames
            .iter()
            .filter_map(|frame| visible_bounds(&frame.image));
        let sides = boxes.map(|rect| [rect.x, rect.y, rect.x + rect.width, rect.y + rect.height]);
        let series = self
            .settings
            .implied
            .series_bounds
            .filter(|&[.., right, bottom]| {
                let [width, height] = self.frames.frames[0].size();
                // Files of different sizes have no box in common.
                self.is_still() && right <= width && bottom <= height
            });
        series.unwrap_or_else(|| sides.fold([0; 4], joined_bounds))
    }

    /// Whether [`Picture::resize`] blends its pixels.
    pub fn is_resampled(&self, resolution: Resolution) -> bool {
        self.svg.is_none() && !self.style.has_hard_edges && self.settings.factor(resolution) != 1.0
    }

    /// Resizes every frame by `scale` and by `resolution` at once.
    pub fn resize(&mut self, resolution: Resolution) -> Result<()> {
        let factor = self.settings.factor(resolution);
        if factor == 1.0 {
            return Ok(());
        }
        let (filter, content) = (self.frames.filter, self.frames.content);
        let frames = self.frames.frames.par_iter_mut().enumerate();
        frames.try_for_each(|(index, frame)| {
            let corner = self
                .sheet
                .as_ref()
                .map_or([0, 0], |sheet| sheet.corner(index));
            let vector = self.svg.as_ref().map(|svg| (svg, corner));
            scale::scale(frame, vector, factor, filter, content)
        })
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
